"""No line of a derivation passes for checked unless it is. Inline data are made up."""

import pytest

import exactreg as er
from exactreg.derivation.checking import StepError

CHAIN = "chain tr(M)\n  = n - tr(H)   because the trace is linear\n"
DEPENDENT = {"a": [1, 2, 4, 7, 8], "c": [2, 4, 8, 14, 16], "y": [1, 3, 4, 9, 7]}
HAT = "X: n x k\nlet H = X*inv(X'X)*X'\n"


def flowing(*arguments, **options):
    return " ".join(str(er.derive(*arguments, **options)).split())


@pytest.mark.parametrize("indent", ["  ", ""])
@pytest.mark.parametrize(
    ("start", "sign"),
    [
        *(
            (start, "≥")
            for start in ("⩾", "⪰", "≽", r"\geq", r"\ge", r"&\geq", "tr(M) >=", r"tr(M) &\succeq")
        ),
        *((start, "=") for start in ("&=", "& =", "tr(M) =", "tr( M ) &=", "n - tr(H) =")),
    ],
)
def test_a_step_is_checked_however_it_starts(indent, start, sign):
    assert f"{sign} n - k counting" in flowing(f"{CHAIN}{indent}{start} n - k because counting\n")
    with pytest.raises(StepError, match="Line 3 is wrong"):
        er.derive(f"{CHAIN}{indent}{start} n + 1\n")


def test_steps_in_a_list_and_rows_of_latex():
    assert "≥ 0" in flowing(["e'e", r"\geq 0"])
    assert "= n - k" in flowing("chain tr(M)\n  &= n - tr(H) \\\\\n  &= n - k\n")


@pytest.mark.parametrize(
    "line",
    [
        *(
            "≈ n - 1",
            "≡ n - 1",
            r"\approx n - 1",
            r"\geqslant n",
            "⇒ n = 1",
            "=> n = 1",
            ":= n",
            "~ n",
            "+ 1",
        ),
        *("- 1", "n - 1 because of this", "trace(M) = n - 1", "rank(M) = n - 1 because so", "tr(M) = dof"),
    ],
)
def test_a_mistyped_step_is_no_reason(line):
    with pytest.raises(er.ExactregError, match="Line 3"):
        er.derive(f"{CHAIN}  {line}\n")


def test_a_left_side_is_not_repeated_across_an_inequality():
    with pytest.raises(er.ExactregError, match="After an inequality"):
        er.derive("chain n\n  >= tr(M)\n  n = n - k\n")


@pytest.mark.parametrize(
    "form",
    [
        *("tr(M) = {}", "tr(M) = {}.", "Hence tr(M) = {}.", "$tr(M)$ = ${}$", "$tr(M)$ = {}", "- tr(M) = {}"),
        *(
            "The trace is\ntr(M) = {}\nas we saw.",
            "tr(M) = {} because of the trace",
            r"\mathrm{{tr}}(M) \leq {}",
        ),
    ],
)
def test_a_line_that_is_only_a_relation_is_checked(form):
    assert "not checked" not in flowing(f"{CHAIN}\n{form.format('n - k')}\n")
    with pytest.raises(StepError, match="is wrong"):
        er.derive(f"{CHAIN}\n{form.format('n - k - 1')}\n")


@pytest.mark.parametrize(
    "paragraph", ["idempotent(G)", "tr(M) = n - q", "tr(M) ≈ n", "$$ tr(M) = n $$", "⩾ n", "X beta = y_true"]
)
def test_a_paragraph_of_mathematics_is_never_prose(paragraph):
    with pytest.raises(er.ExactregError, match="Line 4"):
        er.derive(f"{CHAIN}\n{paragraph}\n")


def test_a_reason_that_is_only_a_relation_is_checked():
    assert "HH = H" in flowing(["M*M", ("M", "H*H = H")])
    with pytest.raises(StepError, match="is wrong"):
        er.derive(["M*M", ("M", "since H*H = M")])


def test_a_relation_among_words_is_marked():
    assert "Our data have n = 13 rows. (not checked)" in flowing(f"{CHAIN}\nOur data have n = 13 rows.\n")
    assert "have n = 13. (not checked)" in flowing(f"{CHAIN}\nOur data have\nn = 13.\n")
    assert "variance >= 0 (not checked)" in flowing(["e'e", (">= 0", "variance >= 0")])
    assert "not checked" not in flowing(f"{CHAIN}\nPlain words, and $tr(H) = k$.\n")


def test_a_reason_may_run_on():
    text = flowing(f"{CHAIN}    (see above), and $tr(H)\n    = k$ as it\n    holds because $H*H = H$\n")
    assert "linear (see above), and tr(H) = k as it holds because HH = H" in text


def test_worked_lines_test_their_provisos():
    source = HAT + "worked tr(H) = k\n"
    assert "tr(H) = k = 2" in flowing(source, DEPENDENT, "y ~ a")
    with pytest.raises(er.ExactregError, match=r"X'\*X has no inverse"):
        er.derive(source, DEPENDENT, "y ~ a + c")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("X: n x k\nA: k x k\nworked tr(X*inv(A)*A*X') = tr(X'X)\n", "data cannot show"),
        ("X: n x k\nA: k x n\ngiven A*X = I\nworked tr(A*X) = k\n", "test neither"),
        ("X: n x k\nX1: n x m\nworked tr(X1*inv(X1'X1)*X1') + 0*tr(X'X) = m\n", "no inverse"),
        ("X: n x k\nworked tr(X'X) + ones(n-9)'ones(n-9) = tr(X'X) + n - 9\n", "would be -4 by 1"),
        ("X: n x k\nworked k = k\nworked tr(X'X) + tr(I(n-9))\n", "would be -4 by -4"),
    ],
)
def test_a_worked_line_that_the_data_do_not_bear_out_is_refused(source, message):
    with pytest.raises(er.ExactregError, match=message):
        er.derive(source, DEPENDENT, "y ~ a + c + I(a^2)")


def test_a_worked_line_may_rest_on_the_law_of_the_errors():
    assert "= G =" in flowing("worked Var(b)/sigma^2 = G\n", DEPENDENT, "y ~ a")


def test_a_worked_line_defines_its_left_side():
    assert "H = X(X'X)⁻¹X'" in flowing(
        HAT + "chain tr(X'X)\n  = tr(X*X')\nworked tr(H) = k\n", DEPENDENT, "y ~ a"
    )


def test_a_size_that_may_be_below_one_is_a_proviso():
    text = flowing(["n - k - 5", "ones(n-k-5)'ones(n-k-5)", ">= 0"])
    assert "This holds provided that n - k - 5 ≥ 1." in text
    text = flowing(["n - k", "ones(n-k)'ones(n-k)", ">= 0"])
    assert "n > k" in text and "provided" not in text


def test_a_proviso_stands_at_every_chain_that_needs_it():
    source = "A: n x n\nchain inv(A)*A\n  = I\n\n## Later\nchain A*inv(A)\n  = I\n"
    assert flowing(source).count("provided that A is invertible") == 2
    assert "which forces n = 1" in flowing("x: n x 1\nchain inv(x*x')\n  = I/(x'x)\n")


def test_ridge_shrinks_the_length_and_not_each_coefficient():
    text = flowing("ridge")
    assert "towards zero" not in text and "β'β - E(b_λ)' E(b_λ)" in text
