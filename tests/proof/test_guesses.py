"""The readings that only lecture notes justify. All of these texts are made up."""

import pickle
import random
import re

import pytest

import exactreg as er
from exactreg.proof.language.claim import declare
from exactreg.proof.language.faults import fault_of
from exactreg.proof.language.files import parse_claims
from exactreg.proof.language.guessing.guesses import MAX_READINGS, name_of, readings

SIMPLE = "use simple; let k_i = (x_i - xbar)/Sxx"
STANDARD = "use standard; a: k x 1"
ROWS = "use standard; let x_i = X[i,:]"


def model(lines):
    return parse_claims(lines.replace("; ", "\n") + "\n1 = 1").entries[-1].claim


def meanings(lines, text):
    claim = model(lines)
    return [declare(each.text, **claim.declared).understood for each in readings(text, claim.namespace)]


GUESSED = [
    (SIMPLE, r"\sum_{i=1}^N X_iY_i = N\bar X\bar Y", "sum_i(x_i*y_i) = n*xbar*ybar"),
    (SIMPLE + "; let N = n", r"\sum_{n=1}^N x_ny_n = 0", "sum_i(x_i*y_i) = 0"),
    (SIMPLE, r"\sum_{t=1}^T \hat u_t = 0", "sum_i(e_i) = 0"),
    (SIMPLE, r"\sum xy = \sum X", "sum_i(x_i*y_i) = sum_i(x_i)"),
    (SIMPLE, r"y = \beta_0 + \beta_1 X", "y = beta0*ones(n) + beta1*x"),
    (SIMPLE, r"1/n \sum x_i = \hat\alpha", "1/n*sum_i(x_i) = b0"),
    (SIMPLE, r"\hat\beta = Cov(x,y)/Var(x)", "b1 = Sxy/(n - 1)/(Sxx/(n - 1))"),
    (SIMPLE, r"\sigma^2\{b_1\} = s^2\{b_1\}", "Var(b1) = s2/sigma^2*Var(b1)"),
    (SIMPLE, r"(b_0, b_1)^t = (X^tX)^{-1}X^tY", "hstack(b0,b1)' = inv(X'*X)*X'*y"),
    (SIMPLE, r"e_1^2 + e_2^2 + ... + e_n^2 = SSR", "sum_i(e_i^2) = ess"),
    (SIMPLE, r"E(Y_i | x_1, \ldots, x_n) = EY_i", "E(y_i | x) = E(y_i | x)"),
    (STANDARD, r"\sum x_ix_i^T = X^TX", "sum_i(X[i,:]'*X[i,:]) = X'*X"),
    (STANDARD, r"\hat y_i = x_i\hat\beta", "yhat_i = X[i,:]*betahat"),
    (ROWS, r"\hat y_i = x_i'\hat\beta", "yhat_i = x_i''*betahat"),
    (STANDARD, r"y^{(i)} = x^{(i)T}\hat\theta", "y_i = X[i,:]*betahat"),
    (STANDARD, r"E[x_{i}e_{i} | x_i] = 0", "E(X[i,:]'*e_i | X) = zeros(k,1)"),
    (SIMPLE, r"\text{Bias}(\hat\beta_1) = \bar u", "E(betahat1) - beta1 = mean_i(eps_i)"),
    (
        STANDARD,
        r"\frac{\partial RSS}{\partial \beta} = 0",
        "diff((y - X*beta)'*(y - X*beta), beta) = zeros(k,1)",
    ),
    (SIMPLE + "; let f(β_0) = β_0^2", r"\frac{df}{d\beta_0} = 0", "diff(f(beta0), beta0) = 0"),
    (STANDARD, r"\nabla (a'X'y) = X'y", "diff(a'*X'*y, a) = X'*y"),
    (ROWS, "e'x_j = 0", "e'*X[:,j] = 0"),
    (STANDARD, r"1'e = {\bf i}'u", "ones(n)'*e = ones(n)'*eps"),
    (STANDARD, "tr(I) = tr(I_{p})", "tr(I(n)) = tr(I(k))"),
    (STANDARD, r"|e|^2 = e \cdot e", "e'*e = e'*e"),
    (STANDARD, r"E(y_i - \bar y)^2 = E(y_i)^2", "E((y_i - ybar)^2) = E(y_i)^2"),
    (STANDARD, r"\mathbb{E}\,ee' = M_X", "E(e*e') = M"),
    (STANDARD, r"Y_1 = \hat\sigma^2", "y[1] = s2"),
]


@pytest.mark.parametrize(("lines", "text", "meaning"), GUESSED)
def test_the_likeliest_reading(lines, text, meaning):
    assert meanings(lines, text)[0] == meaning


@pytest.mark.parametrize(
    "text", ["N = n", "Y = y", "1'e = 0", "x_i'b = yhat_i", "y - ybar = Cy", "SSR = ess"]
)
def test_verify_makes_no_guess(text):
    assert meanings(STANDARD, text)
    with pytest.raises(er.ExactregError):
        er.verify(text)


def test_a_declared_name_wins():
    assert meanings("use standard; N: scalar; u: n x 1", "N u = u") == ["N*u = u"]


def test_a_name_on_which_books_differ_gives_unsure_readings():
    found = list(readings(r"N\hat\sigma^2 = 1", model(STANDARD).namespace))
    assert [(each.guesses, each.is_sure) for each in found] == [
        (("N as n", "σ_hat^2 as s2"), False),
        (("N as n", "σ_hat^2 as rss/n"), False),
    ]


def test_a_sum_may_have_lost_its_brackets():
    assert meanings(SIMPLE, r"\sum x_i^2 - 2x_i + 1 = 0") == [
        "sum_i(x_i^2) - 2*x_i + 1 = 0",
        "sum_i(x_i^2 - 2*x_i + 1) = 0",
    ]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (r"y = \begin{pmatrix} y_1 \\ y_2 \\ \vdots \\ y_n \end{pmatrix}", "proved"),
        (r"\text{tr}(\text{diag}(e_1^2, \ldots, e_n^2)) = e'e", "proved"),
        (r"\operatorname{Cov}(y_i, y_j) = \sigma^2\delta_{ij}", "proved"),
        (r"e = (y_1, \dots, y_n)^T", "refuted"),
        (
            r"X = \begin{bmatrix} x_{11} & \cdots & x_{1k} \\ \vdots & & \vdots \\"
            r" x_{n1} & \cdots & x_{nk} \end{bmatrix}",
            "proved",
        ),
        (r"\hat y_i = h_{i1}y_1 + \dots + h_{in}y_n", "proved"),
    ],
)
def test_dots(text, status):
    assert er.verify(next(readings(text, model(STANDARD).namespace)).text).status == status


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Aw = y", ("name", "Aw", "")),
        ("AY = b", ("name", "A", "")),
        (r"\sum w_i y_i = 0", ("name", "w", "i")),
        (r"X'\Sigma X = G", ("name", "Σ", "")),
        (r"\hat\beta_{(i)} = b", ("name", "betahat", "(i)")),
        ("XY = b", ("shapes", "", "")),
        (r"\frac{d}{db} b'b = 2b", ("variable", "b", "")),
        (r"\int y = 0", ("notation", r"\int", "")),
        (r"e_1 + e_3 + \dots + e_n = 0", ("notation", "…", "")),
        (r"e_1 - e_2 + \dots + e_n = 0", ("notation", "…", "")),
        (r"e_2 + \dots + e_n = 0", ("notation", "…", "")),
    ],
)
def test_an_error_says_what_is_missing(text, fault):
    with pytest.raises(er.ExactregError) as caught:
        meanings(STANDARD, text)
    assert fault_of(pickle.loads(pickle.dumps(caught.value)))[:3] == fault


def test_the_fault_of_a_definition_is_found():
    with pytest.raises(er.ExactregError) as caught:
        declare("c = 0", let={"c": r"\sum w_i y_i"})
    assert fault_of(caught.value)[:3] == ("name", "w", "i")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (r"\hat{\sigma^2}", "σ_hat2"),
        (r"s^2_x", "s_x2"),
        (r"\overline{R}^{2}", "R_bar2"),
        (r"\hat\beta_1^{\text{ridge}}", "β_hat_ridge_1"),
        (r"V^{\texttt{lm}}_{\hat\beta}", "V_lm_βhat"),
        (r"\mathbf{V}_{\hat\beta}", "V_βhat"),
        (r"\hat\beta_{-i}", "β_hat_(i)"),
        (r"\text{VIF}", "VIF"),
        (r"\widehat{\mathrm{Var}}(\hat\beta)", "Var_hat_βhat"),
    ],
)
def test_a_defined_name_reads_back(text, key):
    assert name_of(text, model(STANDARD).namespace).key == key
    body = "e_i" if "(i)" in key else "rss"
    [reading] = readings(f"{text} = 0", model(f"use standard; let {key} = {body}").namespace)
    assert not reading.guesses


def test_heads():
    scope = model(STANDARD).namespace
    assert name_of(r"\ell(\beta, \sigma^2 \mid y)", scope).key == "l(β, σ2)"
    assert name_of("c_n", scope, ["the index n as i"]).key == "c_i"
    for text in (
        "X'X",
        "Ay",
        r"X\beta",
        "P^2",
        "I",
        "AX",
        "HHY",
        r"\text{Var}(b)",
        "H(y)",
        "x_iy_i",
        r"n\bar x",
        "",
        "{",
    ):
        assert name_of(text, scope) is None


@pytest.mark.parametrize(
    "text",
    [
        "{" * 2400 + "}" * 2400,
        r"\hat" * 1200,
        r"\frac{" * 800,
        "e_{" * 1600,
        "SSR + p + s + " * 300 + "W",
        "x" * 6000,
    ],
    ids=lambda text: text[:6],
)
def test_limits(text):
    with pytest.raises(er.ExactregError):
        meanings(STANDARD, f"{text} = 0")


def test_damaged_text_is_read_or_refused():
    rng, read = random.Random(16), 0
    pieces = [piece for _, text, _ in GUESSED for piece in re.findall(r"\\[a-zA-Z]+|.", text)]
    pieces += [
        r"\begin{pmatrix}",
        r"\end{pmatrix}",
        "&",
        r"\\",
        r"\over",
        r"\nabla",
        r"\prod",
        r"\langle",
    ] * 3
    claims = {lines: model(lines) for lines, _, _ in GUESSED}
    for _ in range(600):
        lines, text, _ = rng.choice(GUESSED)
        parts = re.findall(r"\\[a-zA-Z]+|.", text)
        at = rng.randrange(len(parts))
        parts[at : at + rng.randrange(2)] = rng.choices(pieces, k=rng.randrange(3))
        name_of("".join(parts).partition("=")[0], claims[lines].namespace)
        try:
            found = list(readings("".join(parts), claims[lines].namespace))
        except er.ExactregError:
            continue
        assert 0 < len(found) <= MAX_READINGS
        read += 1
    assert read > 100
