"""A notation governs every kind of result, and never makes a line false or ambiguous."""

import json
import pickle
import re
from fractions import Fraction
from functools import cache

import pytest
import sympy
from click.testing import CliRunner

import exactreg as er
from exactreg import document as doc
from exactreg.cli import main
from exactreg.derivation.catalogue import titles
from exactreg.reports.symbols import K, N

BOOK = er.Notation(
    transpose="T", bold=True, estimator="betahat", columns="p+1", names={"rss": "SSE", "ess": "SSR"}
)
WOOLDRIDGE = er.Notation(
    estimator="betahat",
    columns="k+1",
    names={"rss": "SSR", "ess": "SSE", "tss": "SST", "e": "uhat", "eps": "u", "s2": "sigmahat2", "H": "P"},
)
TOML = """transpose = "T"
bold = true
estimator = "betahat"
columns = "p+1"
[names]
rss = "SSE"
ess = "SSR"
"""
SCALAR = {"scalar": True}
# A prime after a word is an apostrophe.
DEFAULT = re.compile(
    r"\b(?:RSS|ESS|rss|ess)|\b[bk](?![a-zA-Z₁₂\d])|\bb[₀-₉\d_]|′|(?<![a-z]{2})'(?!s\b)|This keeps"
)


def flowed(result, notation=BOOK):
    return " ".join(str(result.styled(notation=notation)).split())


@cache
def hald():
    return er.ols("y ~ x1 + x2", er.datasets.load("hald"))


RESULTS = {
    "proof": lambda: er.verify("tss = ess + rss"),
    "full proof": lambda: er.verify("rss/sigma^2 ~ chi2(n - k)", given="normal(y)").proof(full=True),
    "spellings": lambda: er.verify("E(RSS) + E(bhat)'*beta = (n - k)*sigma^2 + beta'*beta"),
    "sums": lambda: er.verify("Var(b1) = sigma^2/Sxx", model="simple"),
    "counterexample": lambda: er.verify("Var(b) <= sigma^2*I(k)"),
    "summary": lambda: hald(),
    "anova": lambda: hald().anova(),
    "comparison": lambda: er.compare(er.ols("y ~ x1", er.datasets.load("hald")), hald()),
    "covariance": lambda: hald().cov_params(),
    "equations": lambda: hald().normal_equations("modern"),
    "fisher": lambda: hald().normal_equations("fisher"),
    "doolittle": lambda: hald().worksheet("doolittle"),
    "audit": lambda: hald().audit(),
    "subsets": lambda: er.best_subsets("y ~ x1 + x2", er.datasets.load("hald")),
    "stepwise": lambda: er.stepwise("y ~ x1 + x2", er.datasets.load("hald")),
    "lasso": lambda: er.lasso("y ~ x1 + x2", er.datasets.load("hald"), 1),
    "scalar model": lambda: er.symbolic.model("y ~ x"),
    "matrix model": lambda: er.symbolic.matrix_model(),
    "question": lambda: er.exercise().question,
    "key": lambda: er.exercise().solution,
    "key by elimination": lambda: er.exercise(predictors=3).solution,
    "worked topic": lambda: er.derive("sums-of-squares", hald()),
    **{
        name: lambda name=name: er.derive(name)
        for name in ("gauss-markov", "normal-equations", "t-and-f-tests")
    },
}


@pytest.mark.parametrize("kind", RESULTS)
def test_nothing_of_the_default_is_left(kind):
    result = RESULTS[kind]()
    before = str(result)
    text = flowed(result)
    assert [text[max(0, m.start() - 20) : m.end() + 20] for m in DEFAULT.finditer(text)] == []
    for format in ("latex", "markdown", "html"):
        assert not re.search(
            r"RSS|ESS|\bb_|<mi>b<", result.styled(notation=BOOK).render(format, standalone=True)
        )
    assert str(result) == before


def test_topics_use_the_default_names():
    from exactreg.derivation.catalogue import source

    for name in titles():
        assert not re.search(r"(?m)^let (betahat|SS[ERT])\b", source(name)), name


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        (N - K, "n - p - 1"),
        (K - 1, "p"),
        (N - K - 1, "n - p - 2"),
        (N - K + 1, "n - p"),
        (N - doc.Fenced(K - 1), "n - p"),
        (N - (N - K), "n - (n - p - 1)"),
        (2 * K, "2 (p + 1)"),
        (K**2, "(p + 1)²"),
        (-K, "-(p + 1)"),
        (K / N, "(p + 1)/n"),
        (N / (K - 1), "n/p"),
        (doc.Symbol("I").sub(K), "I_(p + 1)"),
        (doc.Relation(K, "≥", 2), "p ≥ 1"),
        (doc.equals(K, 3, N), "p + 1 = 3 = n"),
        (doc.equals(K, Fraction(3)), "p + 1 = 3"),
        (doc.Symbol("k") + 1, "k + 1"),
    ],
)
def test_columns_are_substituted_as_algebra(expression, printed):
    assert flowed(doc.Document("", [doc.Equation(expression)])) == printed


def test_sizes_and_counterexamples_follow():
    text = flowed(er.verify("tr(M) = k"))
    dims = er.verify("tr(M) = k").counterexample.dims
    assert (
        "X is n by (p + 1)" in text
        and f"and p = {dims['k'] - 1}," in text
        and f"p + 1 = {dims['k']} so" in text
    )
    assert "tr(M) = n - k - 1" in flowed(er.verify("tr(M) = n - k"), WOOLDRIDGE)


def test_sums_of_squares_swap_their_names_at_once():
    text = flowed(er.verify("SST = ess + SSE"), WOOLDRIDGE)
    assert "SST = SSE + SSR" in text and "SSR = û'û" in text


def test_other_names():
    assert "P_ii ≤ 1" in flowed(er.verify("H[i,i] <= 1"), WOOLDRIDGE)
    assert "E(σ̂²) = σ²" in flowed(er.verify("E(s2) = sigma^2"), WOOLDRIDGE)
    assert er.Notation(names={"e": "û", "s2": "σ̂²"}).names == {"e": "uhat", "s2": "σhat²"}
    normal = flowed(er.verify("b ~ N(beta, sigma^2*G)", given="normal(y)"), er.Notation(names={"n": "N"}))
    assert "X is N by k" in normal and "b ~ N(" in normal
    other = er.Notation(names={"s2": "MSE", "rss": "SS_res", "y": "Y"})
    text = flowed(hald().normal_equations("fisher"), other)
    assert "MSE = SS_res/10" in text and "√MSE" in text and "Ȳ" in text


@pytest.mark.parametrize(
    ("claim", "name", "kept"),
    [
        ("p*tr(H) = p*k", "p", "p tr(H) = pk"),
        ("SSR*ess = ess*SSR", "SSR", "SSR ESS = ESS SSR"),
        ("betahat1*b = b*betahat1", "betahat1", "β̂₁b"),
    ],
)
def test_a_taken_symbol_keeps_its_meaning(claim, name, kept):
    verdict = er.verify(claim, symbols={name: SCALAR}, standard=True)
    assert kept in flowed(verdict) and flowed(verdict).count("This keeps") == 1
    both = flowed(er.handout("Two", verdict, er.verify("tr(M) = n - k")))
    assert kept in both and "tr(M) = n - p - 1" in both


def test_a_free_b_and_a_k_that_counts_groups_stay():
    symbols = {"X": {"shape": ["n", "k"]}, "y": {"shape": ["n", "1"]}, "b": {"shape": ["k", "1"]}}
    claim = "diff((y - X*b)'*(y - X*b), b) = 2*X'*X*b - 2*X'*y"
    assert "β̂" not in flowed(er.verify(claim, symbols=symbols))
    assert "Xᵀ(y - Xβ̂) = 0" in flowed(er.verify("X'*(y - X*b) = 0", symbols=symbols, given="X'*X*b = X'*y"))
    assert "SSE/(n - k)" in flowed(er.verify("s2 = rss/(n - k)", model="oneway"))


def test_an_objective_keeps_its_b_beside_the_estimator():
    opening = "X: n x k, full_column_rank\ny: n x 1\nb: k x 1\nlet e = y - X*b\n"
    text = flowed(
        er.derive(opening + "let betahat = inv(X'*X)*X'*y\n\nSo $e = y - X*betahat + X*(betahat - b)$.\n")
    )
    assert "e = y - Xβ̂ + X(β̂ - b)" in text and "(p + 1) by 1" in text


def test_two_spellings_that_differ_stay_apart():
    verdict = er.verify("rss + RSS = RSS + rss", symbols={"rss": SCALAR, "RSS": SCALAR})
    assert "rss + RSS = RSS + rss" in flowed(verdict)


def test_the_names_of_data_stay():
    fit = er.ols(
        "RSS ~ b + k + e",
        {
            "RSS": [1, 4, 2, 8, 5, 7],
            "b": [1, 2, 3, 4, 5, 7],
            "k": [0, 1, 1, 0, 2, 1],
            "e": [3, 1, 4, 1, 5, 9],
        },
    )
    for result in (fit.params, fit.equation(), fit.normal_equations("gauss")):
        assert flowed(result, WOOLDRIDGE) == " ".join(str(result).split())
    in_symbols = er.ols("y ~ x", {"x": [0, 1, 2], "y": list(sympy.symbols("b k e"))}).params
    assert flowed(in_symbols, WOOLDRIDGE) == " ".join(str(in_symbols).split())


def test_bold_is_for_vectors_and_not_their_entries():
    latex = er.verify("e[i] = y[i] - X[i,:]*b").styled(notation=BOOK).to_latex()
    assert r"e_{i} = y_{i} - \mathbf{x}_{i}^{\mathsf{T}}\,\hat{\boldsymbol{\beta}}" in latex


def test_a_styled_result_keeps_its_members():
    verdict = er.verify("X'*e = 0").styled(notation=BOOK)
    assert verdict and verdict.status == "proved" and "Xᵀe" in str(verdict.proof(full=True))
    variants = er.variants(2).styled(notation=BOOK)
    assert len(variants) == 2 and all("SSE" in str(each.solution) for each in (variants[0], *variants))
    assert (
        "<mi>b</mi>" not in variants.to_moodle()
        and "<mi>b</mi>" not in er.exercise().styled(notation=BOOK).to_html()
    )
    fit = hald().styled(digits=3).styled(notation=BOOK)
    assert fit.rss == hald().rss and str(fit.summary()) == str(hald().summary(3).styled(notation=BOOK))
    assert json.loads(fit.to_json()).keys() == json.loads(hald().to_json()).keys()
    assert str(pickle.loads(pickle.dumps(variants))) == str(variants)


def test_a_part_inherits_the_notation_unless_it_has_its_own():
    verdict = er.verify("rss = y'*M*y")
    text = flowed(er.handout("Notes", verdict, verdict.styled(notation=WOOLDRIDGE)))
    assert "Proved: SSE = yᵀMy" in text and "Proved: SSR = y'My" in text
    assert "Proved: SSE" in str(er.handout("Notes", er.handout("Inner", verdict.styled(notation=BOOK))))


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"hats": True}, "hats"),
        ({"transpose": "t"}, "transpose"),
        ({"bold": "yes"}, "bold"),
        ({"estimator": "beta"}, "estimator"),
        ({"columns": "p-1"}, "columns"),
        ({"columns": "n"}, "clash"),
        ({"names": ["SSE"]}, "names"),
        ({"names": {"rrs": "SSE"}}, "rrs"),
        ({"names": {"k": "p"}}, "columns"),
        ({"names": {"rss": 3}}, "rss"),
        ({"names": {"rss": r"\input{x}"}}, "rss"),
        ({"names": {"y": "yhat"}}, "y"),
        ({"names": {"rss": "ESS"}}, "ESS would stand for both rss and ess"),
        ({"names": {"rss": "SSR", "ess": "SSR"}}, "SSR would stand for both"),
        ({"names": {"e": "betahat"}, "estimator": "betahat"}, "clash"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, named):
    with pytest.raises(er.ExactregError, match=named):
        er.Notation(**settings)


def test_the_command_line(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--notation", str(book)])

    (book := tmp_path / "book.txt").write_text(TOML, encoding="utf-8-sig")
    assert er.Notation.read(book) == BOOK and hash(er.Notation.read(book)) == hash(BOOK)
    assert "n - p - 1" in run("verify", "tr(M) = n - k").output
    assert "SSE" in run("exercise", "--key").output and "β̂" in run("equations", "hald").output
    assert "is the input file" in run("fit", "hald", "-o", str(book)).output
    for text, named in (
        ("hats = true", "hats"),
        ("bold = ", "not valid TOML"),
        ("[names]\nbold = true", "outside"),
    ):
        book.write_text(text)
        assert (result := run("fit", "hald")).exit_code == 2 and named in result.output


def test_an_inverse_is_written_out_unless_the_claim_names_it():
    assert "G" not in str(er.verify("Var(b) = sigma^2*inv(X'*X)"))
    assert "G = (X'X)⁻¹" in str(er.verify("Var(b) = sigma^2*G"))


def test_a_sum_that_leaves_out_a_row():
    verdict = er.verify("sum_{j!=i}(y_j) = n*ybar - y_i")
    assert "Σ[j ≠ i] y_j = nȳ - y_i" in str(verdict)


def test_every_command_takes_a_notation():
    for name in main.list_commands(None):
        assert "--notation" in CliRunner().invoke(main, [name, "--help"]).output, name
