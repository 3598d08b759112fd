"""Instances and counterexamples for sums, chance and calculus. The expected numbers are worked by hand."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq, fmpq_mat

import exactreg as er
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.files import read_claims

LINES = (
    (Path(__file__).parent / "claims" / "textbook-evidence.jsonl").read_text(encoding="utf-8").splitlines()
)
NORMALS = "u, v, w, z: random, mean 0, var 1; given normal(u, v, w, z); "


@pytest.fixture
def path(tmp_path):
    def write(text):
        (tmp_path / "a.claims").write_text(text.replace("; ", "\n") + "\n", encoding="utf-8")
        return tmp_path / "a.claims"

    return write


@pytest.fixture
def read(path):
    return lambda text: read_claims(path(text)).entries[0].claim


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("b1", fmpq(11, 10)),
        ("rss", fmpq(27, 10)),
        ("sum_ij((x_i - x_j)^2)", 40),
        ("sum(H[i,i])", 2),
        ("sum(sum_j(x[-i]'*x[-i]))", 4 * 3 * 14),
        ("y[2:3]'*x[3:4]", 12),
        ("E(b1^2)", 9 + fmpq(4, 5)),
        ("Var(s2)", 16),
        ("Cov(rss, ess)", 0),
        ("E((b1 - beta1)^4)", 3 * fmpq(4, 5) ** 2),
        ("Var(sqrt(Sxx)*b1)", 4),
        ("SD(2*ybar)", 2),
        ("diff(sum((y_i - beta0 - beta1*x_i)^2), beta1)", 52),
        ("diff(diff(log(sigma), sigma), sigma)", fmpq(-1, 4)),
        ("diff(det(sigma*X'*X), sigma)", 80),
    ],
)
def test_values_on_a_line(read, term, expected):
    claim = read(f"use simple; given normal(y); {term} = 0")
    columns = {"x": [0, 1, 2, 3], "y": [1, 3, 2, 5], "beta0": [1], "beta1": [3], "sigma": [2]}
    values = {name: fmpq_mat(len(column), 1, column) for name, column in columns.items()}
    instance = Instance(Profiles(claim), {"n": 4}, values, Budget(10))
    assert instance.value(claim.goals[0].sides[0]) == fmpq_mat([[expected]])


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("sqrt(2)*sqrt(3) = sqrt(6)", None),
        ("sqrt(2)^2 > 2", None),
        ("sqrt(9/4) = 3/2", True),
        ("pi < 22/7", True),
        ("exp(pi*sqrt(163)) = 262537412640768744", False),
    ],
)
def test_only_a_certain_difference_decides(read, text, answer):
    claim = read(f"a: scalar; {text}")
    assert Instance(Profiles(claim), {}, {}, Budget(10)).decide(claim.goals[0]) is answer


def test_a_fourth_moment_needs_normality(read):
    claim = read("u: random, mean 0, var 1; given normal(u); E(u^4) = 3")
    with pytest.raises(UndefinedError, match="do not settle"):
        Instance(Profiles(replace(claim, given=())), {}, {}, Budget(10)).holds(claim.goals[0])


@pytest.mark.parametrize("record", [r for r in map(json.loads, LINES) if r["truth"]], ids=lambda r: r["id"])
def test_true_statements_have_instances_and_no_counterexample(read, record):
    evidence = examine(read(record["text"]), Budget(60))
    assert evidence.instances and not evidence.counterexample


@pytest.mark.parametrize(
    ("claim", "quantity", "sides"),
    [
        ("u^2 + 2*v^2 ~ chi2(3)", "variance", [10, 6]),
        ("(u^2 - 1) ~ N(0, 2)", "third cumulant", [8, 0]),
        ("u*v ~ N(0, 1)", "fourth cumulant", [6, 0]),
        ("u^2/(v^2 + w^2) ~ F(1, 2)", "mean", [Fraction(1, 2), 1]),
        ("u^2/(v^2 + w^2) ~ F(1, 3)", "rank", [2, 3]),
        ("2*u^2/(v^2 + (w + 1)^2) ~ F(1, 2)", "mean", [Fraction(3, 2), 1]),
        ("2*(u + v)^2/(v^2 + 4*w^2) ~ F(1, 2)", "tail", None),
        ("u^2/(u^2 + v^2) ~ F(1, 2)", "bounded", []),
        ("u*w/v^2 ~ F(1, 1)", "negative", []),
        ("abs(u)/abs(v) ~ t(1)", "one sign", []),
        ("abs(u) ~ N(0, 1)", "one sign", []),
        ("sqrt(u^2 + v^2) ~ chi2(2)", "mean square", [2, 8]),
        ("u/v ~ N(0, 1)", "heavy tails", []),
        ("u ~ t(3)", "light tails", []),
        ("u/abs(u) ~ t(1)", "constant", []),
        ("u^2 ~ Beta(1, 1)", "polynomial", []),
        ("independent(u, u*v)", "covariance", [2, 0]),
        ("independent(u^2/v^2, v^2)", "first quotient", [1, Fraction(1, 3)]),
    ],
)
def test_a_false_law_names_what_differs(path, claim, quantity, sides):
    verdict = er.verify_file(path(NORMALS + claim))[0]
    example = verdict.counterexample
    assert example.flaw.quantity == quantity
    assert sides is None or [rows[0][0] for rows in example.sides] == sides
    assert "Refuted" in str(verdict) and verdict.to_latex()


@pytest.mark.parametrize(
    "claim",
    [
        "(u + v)/(u - v) ~ t(1)",
        "2*u*v/sqrt(u^2 + v^2) ~ N(0, 1)",
        "(u*v + w*z)/sqrt(v^2 + z^2) ~ N(0, 1)",
        "4*u^2*v^2/(u^2 + v^2) ~ chi2(1)",
        "(u + v)^2/(2*u^2 + 2*v^2) ~ Beta(1/2, 1/2)",
        "1/2 + u*v/(u^2 + v^2) ~ Beta(1/2, 1/2)",
        "independent(u/v, u^2 + v^2)",
        "independent(u/abs(u), u^2)",
    ],
)
def test_a_true_law_in_an_unusual_form_is_not_refuted(read, claim):
    evidence = examine(read(NORMALS + claim), Budget(60))
    assert evidence.instances and not evidence.counterexample


def test_without_normality_only_two_moments_refute(path):
    assert er.verify("b1 ~ N(beta1, sigma^2)", model="simple").status == "refuted"
    verdict = er.verify("b1 ~ N(beta1, sigma^2/Sxx)", model="simple")
    assert verdict.status == "unknown" and "normal" in verdict.reason


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("u: scalar; argmin((u - 1000)^2, u) = 1000 + 1/1000", "is no minimum"),
        ("u: scalar; argmin((u^2 - 81)^2, u) = 9", "no unique minimum"),
        ("v: scalar, positive; argmin((v + 1)^2, v) = -1", "outside the domain"),
    ],
)
def test_a_false_optimum_has_a_rival(path, claim, words):
    assert words in " ".join(str(er.verify_file(path(claim))[0]).split())


def test_some_layouts_have_a_variance_in_each_of_several_groups(read):
    text = "use oneway; let v_i = sum_j((y_ij - ybar_i)^2)/(n_i - 1); rss = sum_i((n_i - 1)*v_i)"
    assert any(instance.dims["k"] > 1 for instance in examine(read(text), Budget(60)).instances)


def test_a_one_way_counterexample_is_a_layout():
    page = str(er.verify("ybar = sum_i(ybar_i)/k", model="oneway"))
    assert "n_i" in page and "y_ij" in page and "Z" not in page


def test_a_counterexample_does_not_depend_on_the_time_allowed():
    examples = [er.verify("h_ij >= 0", timeout=timeout).counterexample for timeout in (30, 300)]
    assert examples[0] == examples[1] and examples[0].indices["i"] != examples[0].indices["j"]
