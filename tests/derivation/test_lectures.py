"""Lecture derivations in the textbook notation, typed from the docs alone."""

import pytest

import exactreg as er
from exactreg.derivation.checking import StepError

HALD = er.datasets.load("hald")
LECTURES = {
    "slope": r"""use simple
given normal(y)
let c_i = (x_i - \bar{x})/S_{xx}
chain \hat{\beta}_1
  = \sum_{i=1}^n c_i y_i   because the deviations sum to zero
  \sim N(\beta_1, \sigma^2 \sum c_i^2)
  = N(\beta_1, \sigma^2/S_{xx})

Hence $(b1 - beta1)/sqrt(s2/Sxx) ~ t(n-2)$.
""",
    "origin": """x_i, y_i: data
given sum(x_i^2) > 0
a: scalar
let Q(a) = sum((y_i - a*x_i)^2)
chain diff(Q(a), a)
  = -2*sum(x_i*y_i) + 2*a*sum(x_i^2)
chain argmin(Q(a), a)
  = sum(x_i*y_i)/sum(x_i^2)
""",
    "leverage": """chain h_ii
  = sum_j(h_ij^2)   because $H$ is idempotent
  >= h_ii^2

So $0 <= h_ii <= 1$, and $sum(h_ii) = k$.
""",
    "anova": """use oneway
chain tss
  = sum_ij(((y_ij - ybar_i) + (ybar_i - ybar))^2)
  = rss + sum_i(n_i*(ybar_i - ybar)^2)   because $sum_j(y_ij - ybar_i) = 0$

Each residual has $E(y_ij - ybar_i) = 0$.
""",
    "prediction": """use simple
x0: scalar
y0: random, mean beta0 + beta1*x0, var sigma^2
chain Var(y0 - b0 - b1*x0)
  = Var(y0) + Var(b0 + b1*x0)   because the new response is uncorrelated with the old
  = sigma^2*(1 + 1/n + (x0 - xbar)^2/Sxx)
""",
    "variance": """given normal(y)
chain (n - k)*s2/sigma^2
  = eps'*M*eps/sigma^2   because $e = M*eps$
  ~ chi2(n - k)          because $M$ is a projection

Also $independent(b, s2)$, and $E(b | X) = beta$.
""",
}


@pytest.mark.parametrize("name", LECTURES)
def test_a_lecture_goes_through(name):
    assert "not checked" not in str(er.derive(LECTURES[name]))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("variance", "chi2(n - k)", "chi2(n - 1)"),
        ("slope", r"\sigma^2/S_{xx})", r"\sigma^2/n)"),
        ("origin", "= sum(x_i*y_i)/sum(x_i^2)", "= sum(x_i*y_i)/n"),
    ],
)
def test_a_wrong_law_or_optimum_is_refuted(name, right, wrong):
    with pytest.raises(StepError, match="is wrong"):
        er.derive(LECTURES[name].replace(right, wrong))


def test_a_function_is_printed_as_it_was_typed():
    assert "Q(a) = Σ_i (y_i - a" in str(er.derive(LECTURES["origin"]))


def test_a_given_about_one_row_is_not_used_for_all():
    source = "x_i: data\ngiven x_i = 0\nchain x_i + sum(x_i)\n  = sum(x_i)\n  = 0\n"
    with pytest.raises(er.ExactregError, match="for all i"):
        er.derive(source)
    assert er.derive(source.replace("x_i = 0", "x_i = 0 for all i"))


def test_a_list_takes_a_model():
    assert "Σ" in str(er.derive(["sum(x_i*e_i)", "0"], model="simple"))


def test_a_formula_in_prose_is_words():
    assert "not checked" not in str(er.derive("y ~ x1 + x2\n\nchain H*H\n  = H\n"))


def test_worked_lines_take_sums_and_entries():
    source = "use simple\nworked Sxx = sum((x_i - xbar)^2)\nworked b1 = Sxy/Sxx\nworked H[1,1]\nworked e_i\n"
    text = str(er.derive(source, HALD, "y ~ x4"))
    assert "3362" in text and "-0.738162" in text and "0.344621" in text  # 1/13 + 30²/3362


def test_distinct_rows_are_assumed_only_where_given():
    chain = "chain Cov(e_i, e_j)\n  = sigma^2*M[i,j]\n  = -sigma^2*h_ij\n"
    assert "Assume i ≠ j." in str(er.derive(f"given i != j\n{chain}\nchain tr(H)\n  = k\n"))
    with pytest.raises(StepError, match="Line 3 is wrong"):
        er.derive(chain)


@pytest.mark.parametrize(
    "step",
    [
        "chain sum(x_i*e_i)/Sxx\n  = 0\n\nchain sum(x_i*y_i)/Sxx\n  = b1",
        "chain sum(e_i)\n  = 0\n\nchain (n - 7)*sum(e_i^2)\n  = abs(n - 7)*rss",
        "chain sum(e_i)\n  = 0\n\nchain sum(e_i^2)\n  = rss + (n - 3)*(n - 4)*(n - 5)*(n - 6)",
    ],
)
def test_what_steps_share_proves_no_false_one(step):
    with pytest.raises(StepError, match="Line 6 is wrong"):
        er.derive(f"use simple\n{step}\n")
