"""How a lecturer's own derivation is read and printed."""

import pytest

import exactreg as er
from exactreg.derivation.checking import StepError

STEP = "chain H*H\n  = H\n\n"
HALD = er.datasets.load("hald")


def flowing(source, **options):
    return " ".join(str(er.derive(source, **options)).split())


@pytest.mark.parametrize(
    "source",
    [
        "\\begin{align*}\ntr(M) &= n - k && \\text{substituting for } M\n\\end{align*}\n",
        "\\begin{eqnarray*}\ntr(M) &=& n - tr(H) \\\\\n &=& n - k\n\\end{eqnarray*}\n",
        "\\begin{eqnarray}\nn & \\geq & n - tr(H) \\\\\n & = & n - k\n\\end{eqnarray}\n",
        "\\begin{align}\ntr(M) &= n - k \\tag{a projection}\n\\end{align}\n",
        "\\begin{align}\ntr(M) &= n - k. \\qedhere\n\\end{align}\n",
        "chain tr(M)\n  = n - k   dividing by nothing\n",
        "\\newcommand{\\eq}[1]{tr(#1)}\nchain \\eq{M}\n  = n - k\n",
    ],
)
def test_a_step_is_read_and_checked(source):
    assert "n - k" in flowing(source)
    with pytest.raises(StepError, match="is wrong"):
        er.derive(source.replace("n - k", "n + k"))


def test_a_factor_after_two_spaces_is_no_reason():
    with pytest.raises(StepError, match="is wrong"):
        er.derive("chain tr(H)\n  = k  sigma\n")


def test_a_macro_keeps_the_numbers_of_lines():
    with pytest.raises(StepError) as caught:
        er.derive("\\newcommand{\\T}{\n  ^\\top\n}\nchain X\\T H\n  = 2 X\\T\n")
    assert caught.value.line == 5


@pytest.mark.parametrize(
    ("paragraph", "printed"),
    [
        ("So $$tr(H) = k,$$ and $$tr(M) = n - k$$.", "So tr(H) = k, and tr(M) = n - k. exactreg"),
        ("So $$tr(H) = k \\,.$$ \\label{a}", "So tr(H) = k. (1)"),
        ("So \\[ a_1, a_2, ... \\] go on.", "... go on."),
        ("chain tr(M)\n  = n - k.   because it is", "tr(M) = n - k. it is"),
        ("chain tr(M)\n  = n - k,\nso $s2$ is fair.", "= n - k, so s² is fair."),
        ("Recall that tr(M) = n - k, and go on.", "tr(M) = n - k, and go on. exactreg"),
        ("By contrast, Var(e) = sigma^2*M, which is singular.", "Var(e) = σ²M, which"),
        ("Recall that tr(M) = n + k, and go on.", "go on. (not checked)"),
        ("We know that 2 tr(H) = k, and go on.", "go on. (not checked)"),
        ("We know that twice tr(H) = k, and go on.", "go on. (not checked)"),
        (
            "chain H*H*H\n  = H \\quad \\text{(as } H \\text{ is a projection)}",
            "H as H is a projection exactreg",
        ),
        ("Call it $\\lambda_{\\max}$ now.", "Call it λ_max now."),
        ("Recall that $(AB)^-1 = B^-1*A^-1$.", "(AB)⁻¹ = B⁻¹A⁻¹†"),
        ("Use $E(Z^2) >= 0$, which holds for any variable.", "E(Z²) ≥ 0†"),
        ("c: scalar\nTake it for $0 \\le c \\le 1$.", "0 ≤ c ≤ 1†"),
        ("Let $b^* = 2b$, so that $b^* - b = b$.", "b* - b = b"),
        ("## Next\n\nThe residuals obey $X'e = 0$.", "---- The residuals obey X'e = 0. Here b = "),
    ],
)
def test_sentences(paragraph, printed):
    assert printed in flowing(STEP + paragraph + "\n")


def test_the_authors_spelling_needs_no_second_name():
    text = flowing("chain E(\\hat\\beta)\n  = \\beta\n")
    assert "β̂ = (X'X)⁻¹X'y" in text and " b " not in text


def test_groups_are_counted_in_words():
    text = flowing("use oneway\nchain sum_i(n_i)\n  = n\n")
    assert "Group i has n_i observations." in text and "Σ_j 1" not in text
    assert "Σ_j 1" not in str(er.verify("sum_i(n_i) = n", model="oneway"))


def test_a_worked_fraction_is_not_repeated():
    data = {"x": [1, 2, 3, 4, 5, 6, 8], "y": [1, 3, 2, 5, 4, 7, 7]}
    page = er.derive("use simple\nworked xbar = sum(x_i)/n\n", data, "y ~ x")
    assert "= 29/7 ≈ 4.14286\n" in str(page)
    assert str(page.styled(fractions=True)).count("29/7") == 1


def test_the_settings_are_shorthands_for_a_notation():
    settings = {"transpose": "T", "bold": True, "estimator": "betahat"}
    styled = er.derive("unbiasedness").styled(notation=er.Notation(**settings))
    assert er.derive("unbiasedness", **settings).to_latex() == styled.to_latex()
    assert "SSE = yᵀMy" in flowing(["SSE", "y'*M*y"], transpose="T")


def test_a_styled_fit_passes_its_style_on():
    book = er.Notation(names={"rss": "SSE"})
    small, big = er.ols("y ~ x1", HALD), er.ols("y ~ x1 + x2", HALD)
    compared = er.compare(small, big.styled(notation=book))
    assert str(compared) == str(er.compare(small, big).styled(notation=book)) != str(er.compare(small, big))
    assert "SSE" in str(er.derive("worked rss = e'*e\n", big.styled(notation=book)))


def test_a_given_binary_is_as_good_as_a_declared_one():
    for claim in ("x_i^2 = x_i", "x_i >= 0"):
        verdict = er.verify(claim, model="simple", given=["binary(x)"])
        assert verdict.status == "proved" and "only the values 0 and 1" in " ".join(str(verdict).split())
        assert er.verify(claim, model="simple").status == "refuted"
    assert er.verify("y_i^2 = y_i", model="simple", given=["binary(x)"]).status == "refuted"


def test_a_numbered_entry_gets_advice():
    with pytest.raises(er.ExactregError, match=r"For an entry, write y\[n\]"):
        er.derive("use simple\nchain y_n\n  = ybar\n")


def test_a_matrix_is_bold_above_its_declaration():
    source = "Take $Z$.\n\nchain H*H\n  = H\n\nZ: n x k\n\nSo $H*H*Z = H*Z$.\n"
    assert r"Take $\mathbf{Z}$" in er.derive("use standard\n" + source, bold=True).to_latex()


def test_a_styled_exercise_saves_its_bank_and_its_data(tmp_path):
    homework = er.exercise(seed=1).styled(notation=er.Notation(names={"rss": "SSE"}))
    homework.save(tmp_path / "quiz.xml")
    homework.save(tmp_path / "data.csv")
    assert (
        (tmp_path / "quiz.xml").read_text("utf-8") == homework.to_moodle() != er.exercise(seed=1).to_moodle()
    )
    assert (tmp_path / "data.csv").read_bytes() == homework.to_csv().encode()
