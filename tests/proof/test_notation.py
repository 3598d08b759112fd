"""Textbook notation: what it means, what is refused, and how it is worded back."""

import json
import random
import re

import pytest
from reference import CASES

from exactreg.errors import ExactregError
from exactreg.proof.language.claim import declare
from exactreg.proof.language.files import parse_claims
from exactreg.proof.syntax.spelling import spell

SIMPLE, ONEWAY, TWOWAY, NORMAL = "use simple; ", "use oneway; ", "use twoway; ", "given normal(y); "


def read(lines):
    page = parse_claims(lines.replace("; ", "\n"))
    assert not page.bad_lines
    return page.entries[-1].claim


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("e_i = h_ij", "row(i@n)'*e = row(i@n)'*H*row(j@n)"),
        ("X[i,:] b = y[i]", "(row(i@n)'*X)*b = row(i@n)'*y"),
        ("X[:,j]'e = 0", "(X*row(j@k))'*e = 0"),
        ("b[2:k] = 0", "span(1,k-1,0)'*b = zeros(k-1,1)"),
        ("G[1,k] = 0", "span(0,1,k-1)'*G*span(k-1,1,0) = 0"),
        ("X[-i] = 0", "without(i@n)'*X = zeros(n-1,k)"),
        ("sum_j(b_j) = sum(1)", "sum(row(j:k)'*b,j:k) = sum(1,i:n)"),
        ("mean(b_i) = e_i", "sum(row(i:k)'*b,i:k)/k = row(i@n)'*e"),
        ("let c_i = sum_j(h_ij)*b; c_j = b", "sum(row(j@n)'*H*row(j1:n),j1:n)*b = b"),
        ("let f(a) = sum(a*e_i); sum(f(y_i)) = 0", "sum(sum((row(i:n)'*y)*(row(i1:n)'*e),i1:n),i:n) = 0"),
        ("abs(rss) = SD(ybar)", "sqrt(rss^2) = sqrt(Var(ybar))"),
        ("rss^(2/n) = rss^(-1/2)", "exp(2/n*log(rss)) = 1/sqrt(rss)"),
        ("diff(yhat_i, y_i) = h_i", "row(i@n)'*diff(row(i@n)'*yhat,y) = row(i@n)'*H*row(i@n)"),
        (ONEWAY + "sum_j(y_lj) = n_l", "sum((row(j:n)'*Z*row(l@k))*(row(j:n)'*y),j:n) = row(l@k)'*n_i"),
        (ONEWAY + "sum_i(1) = mu_i", "sum(1,i:k) = row(i@k)'*mu"),
        (TWOWAY + "y_ijk = ybar_j", "row(i@a,j@b,k@m)'*y = row(j@b)'*ybar_j"),
    ],
)
def test_meanings(text, canonical):
    assert spell(read(text).goals[0]) == canonical


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("given e_i = 0; e_i = 0", "row(i@n)'*e = 0"),
        ("given e_i = 0; rss = 0", "row(i:n)'*e = 0"),
        ("given e_i = 0 for all i; y_i = 0", "row(i:n)'*e = 0"),
        ("given h_ij = 0, for all i, j; y_i = 0", "row(i:n)'*H*row(j:n) = 0"),
        ("x_i: data, positive; x_i > 1", "row(i:n)'*x > 0"),
        ("given i != j; e_i = e_j", "row(i@n)'*row(j@n) = 0"),
        ("given normal(eps); b = b", "normal(y)"),
        (SIMPLE + "given normal(eps); b1 = 0", "normal(y)"),
        ("given y ~ N(X beta, sigma^2 I); b = b", "normal(y)"),
        ("given eps ~ N(0, sigma^2 I); b = b", "normal(y)"),
        (ONEWAY + "y_ij = 0", "row(j@n)'*Z*row(i@k) = 1"),
        (
            ONEWAY + "given y_ij = 0; ybar_i = 0",
            "(row(j:n)'*Z*row(i@k))*(row(j:n)'*y) = (row(j:n)'*Z*row(i@k))*0",
        ),
    ],
)
def test_givens(text, canonical):
    assert spell(read(text).given[-1]) == canonical


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        # Declarations win.
        ("x_i, l, pi: scalar; x_i + l = pi", "x_i + l = pi"),
        ("p, i: scalar; pi = π", "p*i = π"),
        ("let u_i = X'y; u_i = b", "u_i = b"),
        ("Σ: n x n; x: n x 1; Σx = x", "Σ*x = x"),
        # Abbreviations with indices.
        ("let u = r'r; let r_i = e_i/s2; u = r_j", "u = r_j"),
        ("let x_i = X[i,:]'; x_j'G x_i = h_ij", "x_j'*G*x_i = h_ij"),
        ("let b_i = b - G*X[i,:]'*e_i; b_j = b", "b_j = b"),
        ("let s2_i = s2 - e_i^2; s2_j <= s2", "s2 >= s2_j"),
        ("let b_(i) = pinv(X[-i])*y[-i]; b_{(i)} = b_{-j}", "b_(i) = b_(j)"),
        ("let bi = pinv(X[-i])*y[-i]; sum(bi) = bi", "sum_i(bi) = bi"),
        ("let d_ij = y_i - y_j; d_ji = d_ll", "d_ji = d_ll"),
        (SIMPLE + "let xbar = 2; Sxx = xbar", "Sxx = xbar"),
        (ONEWAY + "let ybar_i = mean_j(y_ij); ybar_l = ybar", "ybar_l = ybar"),
        (ONEWAY + "let yhat_ij = ybar_i; let r_ij = y_ij - yhat_ij; sum_j(r_lj) = 0", "sum_j(r_lj) = 0"),
        (ONEWAY + "x_ij: data; let xbar_i = mean_j(x_ij); xbar_i = x_ij", "xbar_i = x_ij"),
        (TWOWAY + "let a_i = ybar_i - ybar; let b_j = ybar_j; sum_i(a_i) = b_j", "sum_i(a_i) = b_j"),
        ("let ei = e_i/(1 - h_ii); ei = e_i", "ei = e[i]"),
        (SIMPLE + "xi: scalar; xi = x_i", "xi = x[i]"),
        ("let h_i = H[i,i]; h_i = h_ii", "h_i = h_ii"),
        (ONEWAY + "let d = sum(mu_i)/k; let mu = d; mu = mu_l", "mu = mu_l"),
        (TWOWAY + "gamma: scalar; gamma_ij = gamma + eps_ijk", "gamma_ij = gamma + eps_ijk"),
        (r"(Hy)_i = (X'X)^{-1}_{jj} + [G]_{j,j}", "(H*y)[i] = inv(X'*X)[j,j] + G[j,j]"),
        (r"h_{ii} \le 1, \quad i = 1, \ldots, n", "1 >= h_ii"),
        (r"h_{ii} \le 1 \quad \forall i", "1 >= h_ii"),
        ("∑ᵢ₌₁ⁿ eᵢ = 0", "sum_i(e_i) = 0"),
        (
            r"u, v: scalar; \frac{\partial^2 u v}{\partial u \partial v} = ∂²u/∂u²",
            "diff(diff(u*v, v), u) = diff(diff(u, u), u)",
        ),
        # Sums.
        (SIMPLE + "sum(x_i - xbar)^2 = 0", "sum_i(x_i - xbar)^2 = 0"),
        (SIMPLE + "sum_{i=1}^n (x_i - xbar)^2 = Sxx", "sum_i((x_i - xbar)^2) = Sxx"),
        (SIMPLE + "sum_t(x_t) = sum x_iy_i", "sum_t(x_t) = sum_i(x_i*y_i)"),
        (SIMPLE + r"\sum_{i=1}^{n} x_i y_i - n\bar{x}\bar{y} = S_{xy}", "sum_i(x_i*y_i) - n*xbar*ybar = Sxy"),
        (
            SIMPLE + r"\sum(x_i-\bar x)(y_i-\bar y) = \sum\limits^n_{i=1} x^2_i",
            "sum_i((x_i - xbar)*(y_i - ybar)) = sum_i(x_i^2)",
        ),
        (SIMPLE + r"\sum x_i \sum y_i / \sum x_i^2 = 1", "sum_i(x_i)*sum_i(y_i)/sum_i(x_i^2) = 1"),
        (SIMPLE + "Σ(xᵢ − x̄)² = ∑ᵢ ŷᵢ + √n", "sum_i((x_i - xbar)^2) = sum_i(yhat_i) + sqrt(n)"),
        (r"\sum_{j \neq i} h_{ij}^2 = h_{ii}(1 - h_{i,i})", "sum_{j!=i}(h_ij^2) = h_ii*(1 - h_ii)"),
        (r"\sum_{j=1}^k 1 = k", "(sum_{j=1}^{k} (1)) = k"),
        (
            ONEWAY + r"\sum_{i=1}^k\sum_{j=1}^{n_i} (y_{ij} - \bar{y}_{i\cdot})^2 = \bar{y}_{\cdot\cdot}",
            "sum_i(sum_j((y_ij - ybar_i)^2)) = ybar",
        ),
        (TWOWAY + r"\bar{y}_{ij.} - \bar y_{.j.} = ybar_i.. - ȳ_...", "ybar_ij - ybar_j = ybar_i - ybar"),
        (TWOWAY + r"\sum_{i,j} \gamma_{ij} = 0", "sum_ij(gamma_ij) = 0"),
        # Names, functions and calculus.
        (SIMPLE + r"\hat{\beta}_0 + \hat\beta_1 x_i = \hat{y}_i", "betahat0 + betahat1*x_i = yhat_i"),
        (SIMPLE + r"\hat{\beta_1} = \hat{y_i} - \overline{y}", "betahat1 = yhat_i - ybar"),
        (SIMPLE + r"let \tilde{\beta}_1 = b1; \tilde\beta_1 = 0", "β_tilde_1 = 0"),
        (r"X_{(i)}'X_{(i)} = X_{-i}'X_{-i}", "X[-i]'*X[-i] = X[-i]'*X[-i]"),
        (
            r"\ln(2\pi\sigma^2) = \log \sigma - \sqrt{n}\exp\{k\}",
            "log(2*pi*sigma^2) = log(sigma) - sqrt(n)*exp(k)",
        ),
        (r"\|e\|^2 = 2|e_i| + \lvert G \rvert", "e'*e = 2*abs(e_i) + det(G)"),
        ("a: scalar; e^{a} = a^a", "exp(a) = a^(a)"),
        (
            r"use standard; a: k x 1; let Q(a) = a'a; \frac{\partial Q}{\partial a} = 2a",
            "diff(Q(a), a) = 2*a",
        ),
        (r"a: scalar; \frac{\partial}{\partial a} a^2 + 1 = ∂(a^3)/∂a", "diff(a^2, a) + 1 = diff(a^3, a)"),
        (r"b = \arg\min_{\beta} \|y - X\beta\|^2", "argmin((y - X*beta)'*(y - X*beta), beta) = b"),
        (
            r"u, v: scalar; \underset{u,v}{\operatorname{argmax}} -u^2 - v^2 = (0, 0)",
            "argmax(-u^2 - v^2, u, v) = (0, 0)",
        ),
        # Chance.
        (r"\mathbb{E}[b \mid X] = \beta", "E(b | X) = beta"),
        (SIMPLE + "z_i: data; b1 | x, z ~ N(beta1, 1)", "b1 | x, z ~ N(beta1, 1)"),
        (r"b \sim \mathcal{N}_k(\beta, \sigma^2 G)", "b ~ N(beta, sigma^2*G)"),
        (r"rss \sim \chi^2_{n-k}", "rss ~ chi2(n - k)"),
        (r"rss \sim \chi_{n-k}^{2}", "rss ~ chi2(n - k)"),
        ("rss ∼ χ²ₙ₋ₖ", "rss ~ chi2(n - k)"),
        (r"ybar \sim t_n", "ybar ~ t(n)"),
        (r"$ybar \sim F_{1, n-2}$.", "ybar ~ F(1, n - 2)"),
        (r"R^2 \sim \text{Beta}(1, n)", "R2 ~ Beta(1, n)"),
        (r"b \perp s^2", "independent(b, s2)"),
        (r"e \perp\!\!\!\perp \hat{y}", "independent(e, yhat)"),
        (NORMAL + "Var(s2) = Corr(b_j, ybar)", "Var(s2) = Corr(b_j, ybar)"),
    ],
)
def test_readings(text, understood):
    claim = read(text)
    assert claim.understood == understood
    assert read(text.rpartition("; ")[0] + "; " + understood).goals == claim.goals


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b[0] = 0", "from 1 to k"),
        ("b[k+1] = 0", "from 1 to k"),
        ("b_i = e_i", "ranges over k"),
        ("X_i = 0", r"the row X\[i,:\]"),
        ("X[1] = 0", "two parts"),
        ("x_i = 0", "x_i: data"),
        ("c_jj = 0", "Unknown name"),
        ("rss_i = 0", "no entries"),
        ("b_{(i)} = b", "Books differ"),
        ("sum(e) = 0", "does not hold"),
        ("sum(b_j) = 0", "does not hold"),
        ("sum(i) = 0", "only be a subscript"),
        ("sum(e_i)(y_i) = 0", "unclear"),
        (r"\sum_{i=2}^n e_i = 0", "whole range"),
        (r"\sum_{i=1}^{n-1} e_i = 0", "whole range"),
        (r"\sum_{k=1}^n e_k = 0", "cannot be an index"),
        (r"\sqrt[3]{n} = 1", "another root"),
        (r"\log 2\pi = 1", "unclear"),
        (r"\log n/2 = 1", "unclear"),
        (r"1/\sum e_i^2 \cdot n = 1", "how much divides"),
        (r"\sigma^2\{ybar\} = 1", "an argument"),
        ("e_i(b) = 0", "an argument"),
        (SIMPLE + "let x_i = 2*y_i; Sxx = 0", "an entry of x"),
        (TWOWAY + "let alpha_i = ybar_i; rss = 0", "an entry of alpha"),
        ("G^{-1}_{jj} = 0", "Unexpected"),
        ("e_i = 0 for i = 1, ..., k", "whole range"),
        ("u: scalar; ∂²u/∂u = 0", "order"),
        ("sqrt(G) = G", "scalar"),
        ("given i != j; rss = 0", "both are free"),
        ("E(b | y) = b", "fixed symbols"),
        ("E(b | X = X) = b", "Expected"),
        ("b ~ N(b, G)", "must be fixed"),
        ("b ~ Exp(1)", "comes a distribution"),
        ("Var(s2) = 0", r"given normal\(y\)"),
        (NORMAL + "E(rss^3) = 0", "degree"),
        ("u, v: random, mean 0, var 1; given normal(u), normal(v); Var(u*v) = 1", r"normal\(u, v\)"),
        ("given normal(e); b = b", "Only random symbols"),
        ("given y ~ N(0, I); b = b", "cannot be given"),
        ("given independent(b, e); b = b", "cannot be given"),
        ("given e_i = 0; rss ~ chi2(n)", "The hypothesis e_i = 0 restricts"),
        ("u_i: random, mean u_i, var 1; u = u", "must be fixed"),
        ("x_i: data; u: random, mean x_i, var 1; u = u", "depends on the index i"),
        ("e ⊥ yhat", "orthogonal or independent"),
        ("a: scalar; given a > 1; argmin(a^2, a) = 1", "varies over"),
        ("a: scalar; argmin(a^2, a) = a", "cannot depend"),
        ("argmin(rss, b) = beta", "declared symbols"),
        ("diff(rss, b) = 0", "declared symbol"),
        ("diff(E(ybar), beta) = 0", "cannot be varied"),
        ("let Q(beta) = eps'eps; Q(b) = rss", "eps depends on beta"),
        ("let f(a) = f(a); f(1) = 1", "circular"),
        ("let f(a) = a; f(1, 2) = 1", "is a function"),
        ("let d_i = y_i; let d_j = e_j; d_i = 0", "defined already"),
        ("let d_j = y_i; d_j = 0", "free indices are i"),
        (ONEWAY + "y_ij = y_lj", "one group"),
        (ONEWAY + "sum_i(y_ij) = 0", "one group"),
        (ONEWAY + "y_j = 0", "follows it"),
        (TWOWAY + "sum(alpha_i) = 0", "names its indices"),
        (TWOWAY + "y_ij = 0", "does not fit|needs 3"),
        (SIMPLE + "x_i: data; x = x", "belongs to the simple model"),
        (SIMPLE + ONEWAY + "n = n", "simple already"),
        ("use simpel; n = n", "simple"),
        # Limits.
        ("sum(" * 7 + "e_i" + ")" * 7 + " = 0", "At most 6"),
        ("√" * 2000 + "n = 0", "too deep"),
        ("∂" * 2000 + "n = 0", "too deep"),
        ("let f(a) = a*a*a*a; " + "f(" * 20 + "n" + ")" * 20 + " = 0", "too large"),
        (
            "let f0(a) = 1; "
            + "".join(f"let f{i + 1}(a) = f{i}(f{i}(a)); " for i in range(25))
            + "f25(1) = 1",
            "too large",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(text, message):
    with pytest.raises((ExactregError, AssertionError), match=message):
        page = parse_claims(text.replace("; ", "\n"))
        assert not page.bad_lines, page.bad_lines[0].message


def test_errors_point_into_the_latex():
    with pytest.raises(ExactregError) as caught:
        declare(r"\sum_{i=1}^n \hat{z}_i = 0")
    *_, line, marks = str(caught.value).split("\n")
    assert line[marks.index("^") : len(marks)] == r"\hat{z}_i"


def test_records_and_arguments_declare_as_files_do():
    lines = read(SIMPLE + "w_i: data, positive; u_i: random, mean 0, var 1/w_i; let f(a) = a^2; f(u_i) >= 0")
    record = {
        "claim": "f(u_i) >= 0",
        "model": "simple",
        "symbols": {
            "w_i": {"data": True, "assume": ["positive"]},
            "u_i": {"random": {"mean": 0, "var": "1/w_i"}},
        },
        "let": {"f(a)": "a^2"},
    }
    assert parse_claims(json.dumps(record)).entries[0].claim == lines
    assert spell(lines.symbols["u"].cov) == "sum(1/(row(i:n)'*w)*row(i:n)*row(i:n)',i:n)"


def test_remarks_in_files_are_not_notation():
    assert read("Fit of y ~ x: HH = H").text == "HH = H"
    assert read('{"claim": "HH = H", "model": "multiple regression"}').model == "standard"
    with pytest.raises(ExactregError, match="Did you mean 'oneway'"):
        read('{"claim": "n > 1", "model": "one-way"}')


def test_one_text_may_hold_several_givens():
    assert declare("e_i = e_j", given="normal(y), i != j") == declare(
        "e_i = e_j", given=["normal(y)", "i != j"]
    )


def test_every_textbook_statement_is_read_and_worded_back():
    lines = (CASES / "textbook" / "statements.jsonl").read_text(encoding="utf-8").splitlines()
    for text in filter(None, (json.loads(line)["text"] for line in lines)):
        claim = read(text)
        assert declare(claim.text, **json.loads(json.dumps(claim.declarations()))) == claim
        for goal in claim.goals:
            assert not re.search(r"row\(|span\(|@", claim.worded(goal))
            assert declare(claim.worded(goal), **claim.declarations()).goals == (goal,)


LEAVES = {
    "standard": "y_i e_j e[l] h_ij H[j,l] b[1] G[2,k] X[i,:]*b y[-i]'e[-i] b[2:k]'b[2:k] rss n 2 pi (X'y)[1]",
    "simple": "x_i y_j yhat_i h_ii X[i,2] xbar b1 n 3",
    "oneway": "y_ij e_ij y_lj ybar_i ybar_l n_i mu_l ybar k",
    "twoway": "y_ijk ybar_ij ybar_j alpha_i gamma_ij e_ijk m",
}
FORMS = [
    "({}+{})",
    "({}-{})",
    "{}*{}",
    "({})/({})",
    "({})^2",
    "({})^(2/n)",
    "-({})",
    "sqrt({})",
    "log({})",
    "abs({})",
    "f({},{})",
    "E({}|sigma)",
]
FORMS += [
    "sum_i({})",
    "sum_j({})",
    "sum_ij({})",
    "mean_i({})",
    "mean_j({})",
    "sum_{{l!=i}}({})",
    "diff({},sigma)",
]


@pytest.mark.parametrize("model", LEAVES)
def test_random_claims_are_worded_back(model):
    rng, accepted = random.Random(15), 0

    def text(depth):
        if not depth:
            return rng.choice(LEAVES[model].split())
        return rng.choice(FORMS).format(text(rng.randrange(depth)), text(depth - 1))

    for _ in range(300):
        declarations = {"model": model, "let": {"f(u, v)": "u*sum_i(v + 1)"}}
        try:
            claim = declare(f"{text(3)} = {text(2)}", **declarations)
        except ExactregError:
            continue
        accepted += 1
        again = declare(claim.understood, **declarations)
        assert spell(again.goals[0]) == spell(claim.goals[0]), claim.text
    assert accepted > 100
