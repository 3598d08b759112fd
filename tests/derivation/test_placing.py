"""Where a page puts its declarations, provisos and marks, and that none is lost by waiting."""

import pytest

import exactreg as er

SQUARE = "A, B: n x n\n"
STEP = "chain H*H\n  = H\n\n"


def flowing(source):
    return " ".join(str(er.derive(source)).split())


def test_a_proviso_waits_for_the_end_of_its_sentence():
    text = flowing(SQUARE + "We have $inv(A)*A = I$, and so\n\nchain inv(B)*B\n  = I\n")
    assert "and so B⁻¹B = I All this holds provided that A is invertible and B is invertible." in text


@pytest.mark.parametrize(
    "after",
    [
        "",
        "## More\n\n$A = A$.\n",
        "theorem\n  $A' = A'$\n",
        "section Other\n" + STEP,
        "let C = A'\n\n$C' = A$.\n",
        "given A = B\n\nso $A' = B'$.\n",
        "cite Cholesky: there is a factor.\n",
        "worked A\n",
        "and\n\n" * 20 + "so on\n",
    ],
)
def test_a_proviso_is_stated_whatever_follows_an_open_sentence(after):
    text = flowing(SQUARE + "We have $inv(A)*A = I$, and\n\n" + after)
    assert text.count("provided that A is invertible") == 1


def test_a_proviso_is_in_its_simplest_form():
    assert "provided that S_yy ≠ 0." in flowing("use simple\nchain rss\n  = Syy*(1 - r^2)\n")


def test_a_symbol_is_not_declared_within_a_sentence():
    text = flowing("use standard\n" + STEP + "For any constant,\n\na: scalar\nchain tr(a*H)\n  = a*k\n")
    assert "For any constant, tr(aH) = ak" in text and "Let a be a scalar." in text


def test_definitions_follow_the_sentence_that_announces_them():
    source = "use standard\n" + STEP + "Double the design:\n\nlet Z = 2*X\n\nThen $H*Z = Z$.\n"
    assert "Double the design: Write Z = 2" in flowing(source)


def test_a_theorem_does_not_assume_what_only_later_remarks_need():
    source = "theorem\n  $H*X = X$\nproof\n" + STEP + "qed\n\nAlso $Var(e) = sigma^2*M$.\n"
    theorem, later = flowing(source).split("□")
    assert "Var(y)" not in theorem and "Var(y) = σ²I" in later


def test_a_relation_among_words_is_marked_at_the_end_of_its_sentence():
    text = flowing(STEP + "Code the treated as (z = 1). What happens? Put (w < 2) too. We shall see.\n")
    assert (
        "(z = 1). (not checked) What happens? Put (w < 2) too. (not checked) We shall see. exactreg" in text
    )


def test_both_coefficients_are_spelt_alike():
    text = flowing("use simple\nchain rss\n  = Syy - \\hat\\beta_1^2 Sxx\n")
    assert "β̂₀ = " in text and "b₀" not in text


def test_a_decomposition_keeps_its_brackets():
    text = flowing("use simple\nchain y_i - ybar\n  = (y_i - yhat_i) + (yhat_i - ybar)\n")
    assert "= (y_i - ŷ_i) + (ŷ_i - ȳ)" in text
