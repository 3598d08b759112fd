"""What is printed is what was checked: renames, sizes, and names that look alike."""

import random
import re
from contextlib import suppress

import pytest
import sympy
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main
from exactreg.document import Document, Equation
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import UndefinedError
from exactreg.proof.language.claim import declare
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.lettering import Lettering
from tests.tex import assert_compiles

SQUARE = {"shape": ["n", "n"]}


def lettered(claim, **renamed):
    return er.verify(claim).lettered(renamed=renamed)


@pytest.mark.parametrize(
    ("claim", "renamed", "shown"),
    [
        ("tr(M) = n - k", {"k": "p+1"}, "tr(M) = n - (p + 1)"),
        ("tr(M) = n - k", {"k": "k + 1"}, "tr(M) = n - (k + 1)"),
        ("n*tr(H) = n*k", {"k": "p−1"}, "n tr(H) = n(p - 1)"),
        ("tr(H)^2 = k^2", {"k": "2p"}, "= (2 p)²"),
        ("tr(H)/k = 1", {"k": "2*p"}, "tr(H)/(2 p) = 1"),
        ("tr(I(k)) = k", {"k": "p+1"}, "tr(I_(p + 1)) = p + 1"),
        ("tr(I(n-k)) = n-k", {"k": "p+1"}, "I_(n - (p + 1))"),
        ("H' = H", {"H": "A*B"}, "(AB)' = AB"),
        ("tr(M) = n - k", {"k": "rank(Z) + 1"}, "n - (rank(Z) + 1)"),
        ("H*M = 0", {"H": "M", "M": "H"}, "MH = 0"),
        ("H*H = H", {"H": "P"}, "PP = P"),
        ("E(s2) = sigma^2", {"sigma": "s"}, "E(s₂) = s²"),
    ],
)
def test_a_rename_is_algebra(claim, renamed, shown):
    assert shown in str(lettered(claim, **renamed))


def test_a_rename_is_algebra_in_every_format_and_in_derivations():
    page = lettered("tr(M) = n - k", k="p+1")
    assert "n - (p + 1)" in page.to_latex() and "n - (p + 1)" in page.to_markdown()
    assert "n−(p+1)" in re.sub(r"<[^>]*>|\s", "", page.to_html())
    assert "σ²(n - (p + 1))" in str(er.derive("error-variance", names={"k": "p+1"}))
    assert "(m + 1)" in str(er.derive("simple-regression", names={"n": "m+1"}))


@pytest.mark.parametrize(
    "arguments",
    [
        *(["verify", "M = I - H", "--rename", new] for new in ("H=M", "H=I", "k=n-1", "H=2*M", "k=3")),
        ["verify", "E(e) = 0", "--rename", "e=E"],
        ["verify", "E(b) = beta", "--rename", "b=β"],
        ["verify", "H*M = 0", "--rename", "H=A", "--rename", "M=A"],
        ["verify", "H*M = 0", "M*M = M", "--proofs", "--rename", "H=M"],
        ["derive", "hat-matrix", "--rename", "H=M"],
        ["derive", "hat-matrix", "--bold", "--rename", "H=h"],
        ["derive", "ridge", "--rename", "lam=k"],
        *(["derive", "simple-regression", "--rename", new] for new in ("x=y", "b=beta", "y=e")),
        ["derive", "lasso", "--rename", "lam=n"],
    ],
)
def test_a_clash_is_refused(arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2 and re.search("clash|needs a letter", result.output)


def test_renames_that_do_not_clash():
    assert "λ" not in str(er.derive("ridge", names={"lam": "k", "k": "p"}))
    assert "a + b" in str(er.derive("simple-regression", names={"b0": "a", "b1": "b"}))
    assert "age²" in str(er.derive("two-predictors", names={"x1": "age", "x2": "age^2"}))
    assert "house price" in str(er.derive("simple-regression", names={"y": "house price", "x": "land price"}))


@pytest.mark.parametrize("renamed", [{"k": 3}, {"k": ""}, "k=p", [("k", "p")]])
def test_bad_renames(renamed):
    with pytest.raises(er.ExactregError, match="maps each name"):
        er.verify("tr(H) = k").lettered(renamed=renamed)


def printed(claim, term, **renamed):
    shown = Formulas(claim, Lettering(renamed=renamed)).term(term)
    return " ".join(str(Document("", [Equation(shown)])).split())


def test_different_terms_print_differently():
    names = ["A", "B", "AB", "R", "beta", "β", "X1", "X₁", "x_1", "x1"]
    symbols = {**dict.fromkeys(names, SQUARE), "R2": {"scalar": True}}
    claim = declare("1 = 1", ["n", "k"], symbols)
    ones = ["ones(n)", "ones(k)", "ones(2)", "ones(n,n)", "ones(n,k)", "ones(1,n)", "ones(n+1)", "1"]
    texts = [*symbols, *ones, "A*B", "A*B'", "AB'", "R^2"]
    assert len({printed(claim, claim.term(text)) for text in texts}) == len(texts)


def test_a_size_that_nothing_else_shows_is_printed():
    assert "A = 2 I_k" in str(er.verify("tr(A) = k", let={"A": "2*I(k)"}))


def test_a_users_s2_is_no_square():
    assert "s²" not in str(er.symbolic.model(formula="y ~ s1 + s2"))
    fit = er.ols("y ~ x", {"x": [0, 1, 3], "y": [*sympy.symbols("s1 s2 s3")]})
    assert "s₂" in str(fit.params) and "s²" not in str(fit.params)
    with pytest.raises(er.ExactregError, match="printed alike"):
        str(er.symbolic.model(formula="y ~ x1 + x_1"))


def random_text(rng, kind, depth):
    """An expression that is a square matrix (M), a column (V) or a scalar (S)."""
    forms = {
        "M": ["AB", "M*M", "M+M", "M-M", "-M", "M'", "M^2", "inv(M)", "S*M", "M*S", "M/S", "V*V'"],
        "V": ["uv", "M*V", "V-V", "-V", "S*V", "V*S", "V/S"],
        "S": ["ac23", "S*S", "S+S", "S-S", "-S", "S/S", "S^2", "inv(S)", "V'*V", "V'*M*V", "tr(M)"],
    }[kind]
    if not depth or rng.random() < 0.15:
        return rng.choice(forms[0])
    return re.sub("[MVS]", lambda part: f"({random_text(rng, part[0], depth - 1)})", rng.choice(forms[1:]))


def test_printed_terms_read_back_with_the_same_value():
    shapes = {"AB": SQUARE, "uv": {"shape": ["n", "1"]}, "apq": {"scalar": True}}
    symbols = {name: shape for names, shape in shapes.items() for name in names}
    claim = declare("c = c + 0*tr(A + B + u*v')*a", symbols=symbols, let={"c": "p - q"}, given=["n >= 2"])
    scope = declare("1 = 1", symbols={**symbols, "c": {"scalar": True}})
    instances, rng, compared = examine(claim, Budget(10)).instances[-3:], random.Random(5), 0
    for _ in range(300):
        text = random_text(rng, rng.choice("MVS"), 3)
        shown = printed(scope, scope.term(text), c="p-q")
        statement = claim.statements(f"{text} = {shown}")[0]
        for instance in instances:
            with suppress(UndefinedError):
                assert instance.holds(statement), (text, shown)
                compared += 1
    assert compared > 500


def test_a_list_of_verdicts_shows_each_claim_as_understood():
    output = CliRunner().invoke(main, ["verify", "P^T = P", "HH = H"]).output
    assert "P^T = P, read as P' = P" in output and output.count("read as") == 1
    assert er.verify("HH = H").understood == "H*H = H"


@pytest.mark.parametrize(
    ("formula", "line"),
    [
        ("y ~ log(x)", "ū = (Σln(x_i))/n"),
        ("log(y) ~ x", "ū = (Σln(y_i))/n"),
        ("y ~ x2 + x1", "b₀ = ȳ - b₁ū₁ - b₂ū₂"),
        ("y ~ x1 + x2", "b₀ = ȳ - b₁x̄₁ - b₂x̄₂"),
    ],
)
def test_a_bar_over_a_variable_is_its_mean(formula, line):
    assert line in str(er.symbolic.model(formula=formula))


def test_a_matrix_named_like_a_mean_is_set_apart():
    verdict = er.verify("E*(y + e) = E*y + E*e", symbols={"E": SQUARE}, standard=True)
    assert "E · (y + e)" in str(verdict)


def test_a_counterexample_takes_no_letter_of_the_claim():
    verdict = er.verify("v*v' >= I", symbols={"v": {"shape": ["n", "1"]}})
    assert "v₁'Δv₁" in str(verdict)


def test_sizes_and_renames_compile():
    steps = ["ones(2)'ones(2)*tr(ones(k,k))", "2*ones(k)'ones(k)", "2*tr(I(k))"]
    page = er.derive(steps, names={"k": "p+1"}, bold=True)
    assert "𝟏₂'𝟏₂ tr(𝟏_(p + 1, p + 1))" in str(page)
    assert_compiles(page.to_latex())
