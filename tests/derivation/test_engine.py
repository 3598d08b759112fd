"""Users' own derivations: reading, checking, notation and worked numbers. Inline data are made up."""

import pickle
from fractions import Fraction

import pytest
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main
from exactreg.derivation.binding import bindings
from exactreg.derivation.checking import StepError
from exactreg.derivation.deriving import checked
from exactreg.derivation.evaluating import FitEvaluator, holds
from exactreg.derivation.parts import Worked
from exactreg.proof.language.claim import declare

HALD = er.datasets.load("hald")
MODEL = "y ~ x1 + x2"
RESIDUALS = """title Residuals
chain M*X
  = X - H*X   because definition of $M$
  = 0         because $H*X = X$
"""
SQUARE = {"shape": ["n", "n"]}


def results(source, fit):
    return [part.result.value for part in checked(source, fit).parts if isinstance(part, Worked)]


def test_a_chain_prints_with_what_it_uses():
    text = str(er.derive(RESIDUALS))
    assert "MX = X - HX    definition of M" in text
    assert "X has full column rank" in text and "M = I - H" in text
    assert "intercept" not in text


def test_text_path_and_list_agree(tmp_path):
    (tmp_path / "r.derivation").write_text(RESIDUALS)
    steps = ["M*X", ("X - H*X", "definition of $M$"), "= 0 because $H*X = X$"]
    assert str(er.derive(RESIDUALS)) == str(er.derive(tmp_path / "r.derivation"))
    assert str(er.derive(RESIDUALS)) == str(er.derive(steps, title="Residuals"))


def test_the_first_wrong_step_has_its_line_and_a_counterexample():
    with pytest.raises(StepError, match="Line 3 is wrong") as caught:
        er.derive(["A*(B + I)", "A*B + A", "B*A + A", "0"], symbols={"A": SQUARE, "B": SQUARE})
    error = pickle.loads(pickle.dumps(caught.value))
    (a, b), (c, d) = error.counterexample.values["A"]
    (e, f), (g, h) = error.counterexample.values["B"]
    assert (b * g, a * f + b * h, c * e + d * g) != (f * c, e * b + f * d, g * a + h * c)


@pytest.mark.parametrize(
    "text",
    [
        "We know that $H = M$.\n",
        "chain H*H\n  = H because $M*X = X$\n",
        "A paragraph with no blank line after it\nchain H*H\n  = M\n",
        "chain H\n  <= M\n",
        "chain H*H\n  = H\nworked b = X'*y\n",
        "gradient beta of e'*e + beta'*X'*X*beta\n  = X'*X*beta\n",
        "gradient y of rss\n  = 0\n",
        "A: n x n\ngiven A = I\nchain A\n  = I\n\nsection Next\nA: n x n\nchain A\n  = I\n",
        "chain tr(H)\n  = k\nlet H = M\nchain tr(H)\n  = k\n",
    ],
)
def test_nothing_false_passes(text):
    with pytest.raises(StepError, match="is wrong"):
        er.derive(text)


def test_an_undecided_step_is_refused_as_such():
    with pytest.raises(StepError, match="Line 3 is neither proved nor refuted"):
        er.derive(RESIDUALS, timeout=1e-9)


def test_a_gradient_sees_through_abbreviations():
    assert "∂" in str(er.derive("gradient y of rss\n  = 2*M*y\n"))


def test_provisos_are_printed():
    assert "provided that A is invertible" in str(er.derive(["inv(A)*A", "I"], symbols={"A": SQUARE}))


def test_a_citation_is_marked_and_not_checked():
    text = str(er.derive(RESIDUALS + "\ncite A theorem: then $0 <= b'*b < 1$.\n"))
    assert "A theorem (cited, not checked): then 0 ≤ b'b < 1." in text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gauss-markoff", "Did you mean 'gauss-markov'"),
        ("Only prose.\n", "no step to check"),
        ("chain H\n\nSo far.\n", "Line 1: Put each step"),
        (RESIDUALS + "\nSo\n  = M\n", "Line 7: This step is in no chain"),
        ("chain H\n  = H = M\n", "Line 2 is wrong"),
        ("It costs $5.\n", "not closed"),
        (RESIDUALS + "given n > 3\n", "Nothing follows"),
        (["H"], "a start and its steps"),
        (["H", 3], "A step is a text"),
        (3, "not int"),
    ],
)
def test_bad_input(source, message):
    with pytest.raises(er.ExactregError, match=message):
        er.derive(source)


def test_notation():
    steps = ["b", ("G*X'*y", "definition")]
    text = str(er.derive(steps, transpose="T", estimator="betahat", names={"X": "A"}))
    assert "β̂ = GAᵀy" in text
    assert er.derive(steps, bold=True).to_latex() != er.derive(steps).to_latex()


@pytest.mark.parametrize(
    ("topic", "fit"),
    [
        ("normal-equations", er.ols(MODEL, HALD)),
        ("normal-equations", er.ols("y ~ x1 + offset(x2)", HALD, arithmetic="float")),
        ("weighted", er.wls("y ~ x", {"x": [1, 2, 4, 5], "y": [1, 3, 4, 9]}, [1, 0, 2, 3])),
        ("ridge", er.ridge(MODEL, HALD, k="0.1")),
        ("two-stage", er.iv("y ~ x1 + x2 | x1 + x3 + x4", HALD)),
    ],
)
def test_worked_coefficients_are_the_fits(topic, fit):
    fit = fit.in_exact_arithmetic()
    assert results(topic, fit)[0] == [[value] for value in fit.params.values()]


def test_worked_generalised_coefficients_are_the_fits():
    fit = er.gls(MODEL, HALD, er.ar1("0.5"))
    assert [[value] for value in fit.params.values()] in results("generalized", fit)


def test_worked_numbers_take_long_and_irrational_data():
    filip = er.datasets.describe("filip")
    fit = er.ols(filip.formula, filip.path)
    assert results(RESIDUALS + "worked R2\n", fit) == [[[fit.rsquared]]]
    assert "first 16 rows of e" in str(er.derive(RESIDUALS + "worked e\n", fit=fit))
    fit = er.ols("y ~ log(x1)", HALD)
    assert er.to_decimal(results(RESIDUALS + "worked s2\n", fit)[0][0][0], 30) == er.to_decimal(fit.scale, 30)


def test_a_bar_within_brackets_names_no_instruments():
    formula = "y ~ I(x1 > 3 | x2 > 50)"
    assert str(er.derive("normal-equations", HALD, formula)) == str(
        er.derive("normal-equations", er.ols(formula, HALD))
    )


def test_irrational_data_must_meet_the_assumptions_too():
    source = "X: n x k\ny: n x 1\ngiven X'*X = I\nlet b = inv(X'*X)*X'*y\nworked b = X'*y\n"
    with pytest.raises(er.ExactregError, match="do not meet the assumption"):
        er.derive(source, HALD, "y ~ log(x1)")
    assert "Worked numbers" in str(
        er.derive(source, {"x": ["1/2", "1/3", "1/6"], "y": [1, 3, 4]}, "y ~ 0 + sqrt(x)")
    )


LOGS = {"x": [2, 3, 5, 7], "y": [1, 3, 4, 4]}
PROJECTING = "X: n x k\nu: n x 1\nlet S = X'*X\nlet H = X*inv(S)*X'\ngiven {}\nworked u'*H*u = u'*H'*u\n"


@pytest.mark.parametrize(
    ("met", "broken"),
    [
        ("symmetric(H)", "symmetric(H*u*u')"),
        ("idempotent(H)", "idempotent(S)"),
        ("orthogonal(I - 2*H)", "orthogonal(S)"),
        ("diagonal(S*inv(S))", "diagonal(S)"),
        ("invertible(S)", "invertible(H)"),
        ("full_column_rank(X)", "full_column_rank(hstack(X, X*X'*u))"),
        ("full_row_rank(X')", "full_row_rank(X)"),
        ("positive_definite(S)", "positive_definite(H)"),
        ("positive_semidefinite(H)", "positive_semidefinite(H - u*u')"),
        ("H <= I", "S <= I"),
        ("positive(det(S))", "positive(1 - tr(S))"),
        ("basis_vector(H*u + (I - H)*u)", "basis_vector(tr(S)*u)"),
    ],
)
def test_properties_are_tested_on_irrational_data(met, broken):
    symbols = {"X": {"shape": ["n", "k"]}, "u": {"shape": ["n", "1"]}}
    claim = declare("1 = 1", symbols=symbols, let={"S": "X'*X", "H": "X*inv(S)*X'"})
    evaluator = FitEvaluator(claim, bindings(er.ols("y ~ log(x)", LOGS), symbols))
    assert [holds(claim.statement(text), evaluator) for text in (met, broken)] == [True, False]


def test_no_numbers_are_worked_from_a_property_that_irrational_data_lack():
    with pytest.raises(er.ExactregError, match=r"do not meet the assumption idempotent"):
        results("X: n x k\nlet S = X'*X\ngiven idempotent(S)\nworked S*S = S\n", er.ols("y ~ log(x)", LOGS))


def test_a_large_irrational_matrix_is_tested_only_if_diagonal():
    made_up = {"x": range(2, 62), "y": [i * i % 7 for i in range(60)]}
    assert results("weighted", er.wls("y ~ x", made_up, weights="log(x)"))
    with pytest.raises(er.ExactregError, match=r"cannot be tested: .* over 50 rows"):
        results(PROJECTING.format("idempotent(H)"), er.ols("y ~ log(x)", made_up))


def test_an_assumption_outside_the_formula_cannot_give_a_wrong_number():
    with pytest.raises(er.ExactregError, match="do not meet the assumption"):
        results("y: n x 1\ngiven y'*y = 1\nworked y'*y = 1\n", er.ols("y ~ x", LOGS))
    source = "use standard\nc: k x 1\ngiven y = X*c\nworked rss = 0\n"
    assert results(source, er.ols("y ~ x", {"x": [1, 2, 4], "y": [3, 5, 9]})) == [[[0]]]
    with pytest.raises(er.ExactregError, match="two sides differ"):
        results(source, er.ols("y ~ x", LOGS))


def test_data_and_a_formula():
    data = {"x": [1, 2, 4], "y": [1, 3, 4]}
    assert results("normal-equations", er.ols("y ~ x", data))[0] == [[Fraction(1, 2)], [Fraction(13, 14)]]
    assert str(er.derive("normal-equations", data, "y ~ x")) == str(
        er.derive("normal-equations", er.ols("y ~ x", data))
    )


@pytest.mark.parametrize(
    ("topic", "fit", "message"),
    [
        ("weighted", er.ols(MODEL, HALD), "no value for W"),
        ("normal-equations", er.wls(MODEL, HALD, "x4"), "not be the fit's"),
        ("normal-equations", er.lasso(MODEL, HALD, lam="0.5"), "not be the fit's"),
        ("normal-equations", er.ols(MODEL, HALD).restrict("x1 = x2"), "not be the fit's"),
        ("covariance", er.ols(MODEL, HALD).robust(), "not be the fit's"),
        ("normal-equations", er.ols("y ~ x1 + I(2*x1)", HALD), "full_column_rank"),
        (RESIDUALS + "worked R2\n", er.ols("y ~ 0 + x1", HALD), "intercept"),
        (RESIDUALS, er.ols(MODEL, HALD), "no 'worked' line"),
    ],
)
def test_numbers_that_would_not_be_the_fits_are_refused(topic, fit, message):
    with pytest.raises(er.ExactregError, match=message):
        er.derive(topic, fit=fit)


def test_command():
    run = CliRunner().invoke
    assert "52.5773" in run(main, ["derive", "normal-equations", "hald", MODEL]).output
    assert run(main, ["derive", "--list"]).output.startswith("simple-regression ")
    wrong = run(main, ["derive", "-"], input=RESIDUALS.replace("= 0 ", "= X "))
    assert wrong.exit_code == 1 and "Line 4 is wrong" in wrong.output
    assert run(main, ["derive"]).exit_code == 2
