"""Seeded mutations of valid input: each is accepted, or refused with an ExactregError.

EXACTREG_FUZZ multiplies the number of cases, for a longer run.
"""

import json
import os
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
from reference import CASES

import exactreg as er
from exactreg.derivation import catalogue as topics
from exactreg.numbers.text import parse_number
from exactreg.proof.language.files import parse_claims

SCALE = int(os.environ.get("EXACTREG_FUZZ", "1"))
ODD = [*"()[]{}`'\"\\,.:;=<>|~^*/+-%#$@!_ \n\t\0²٣½−é\u202e\ud800", "0", "-1", "1/0", "1e999", "1e-999"]
ODD += ["1e999999999", "9" * 30, "9" * 5000, "(" * 200, "^2000", "^0.5", "^-1", "nan", "inf", "**", ""]
MADE_UP = {
    "y": [3, 1, 4, 1, 5, 9, 2, 6],
    "x": ["0.5", 2, 3, 5, 7, 11, 13, 17],
    "z": [0, -1, 2, None, 1, 3, -2, 4],
    "g": list("abcabcab"),
}
FORMULAS = [
    "y ~ x + I(x^2) - 1",
    "log(y) ~ (x + z)^2 + factor(g)",
    "y ~ poly(x, 2, raw=TRUE) + g:z",
    "y ~ . - g + offset(z)",
    "sqrt(y) ~ I(x > 2) + exp(z/10) + `x`",
    "y ~ g/x + I(1/x) + abs(z)",
]
CLAIMS = [
    "tr(M) = n - k",
    "inv(X'*X)*X'*y = b",
    "E(e'*e) = (n - k)*sigma^2",
    "Var(b) >= 0",
    "det(I(k) + X'*X) > 0",
    "rank(H^2) = k",
    "pinv(X)*X = I(k)",
]
TEXTBOOK_CLAIMS = {
    "standard": [
        "sum(h_ii) = k",
        "X[i,:]*b + e_i = y[i]",
        "det(X[-i]'X[-i]) >= b[2:k]'b[2:k]",
        "Corr(b[1], ybar | X) <= abs(log(sigma))^(2/n)",
        "argmin((y - X*beta)'(y - X*beta), beta) = b",
        r"\frac{\partial}{\partial \beta} \|y - X\beta\|^2 = 0",
    ],
    "simple": [r"\sum_{i=1}^n (x_i - \bar{x})\hat{y}_i = S_{xy}", r"b1/\sqrt{s^2/Sxx} \sim t_{n-2}"],
    "oneway": [r"\sum_{j=1}^{n_i} y_{ij} = n_i \bar{y}_{i\cdot}", "independent(ybar_i, mean_ij(e_ij^2))"],
    "twoway": ["E(sum_ijk((ybar_ij - gamma_ij)^2)) = n*mu", "rss/sigma^2 ~ chi2(n - a*b)"],
}
CERTIFICATES = sorted((Path(__file__).parent / "proof" / "certificates").glob("*.json"))


def mutated(rng, samples):
    """A sample with up to three of its tokens replaced, dropped or added to."""
    tokens, others = (re.findall(r"\w+|\W", rng.choice(samples)) for _ in range(2))
    for _ in range(rng.choice([1, 1, 2, 3])):
        at = rng.randrange(len(tokens) + 1)
        tokens[at : at + rng.randrange(2)] = [rng.choice(rng.choice([ODD, others or ODD]))]
    return "".join(tokens)


def mutated_json(rng, node):
    """A copy with one value, at any depth, changed or removed."""
    if isinstance(node, dict | list) and node and rng.random() < 0.93:
        copy, key = node.copy(), rng.choice(list(node if isinstance(node, dict) else range(len(node))))
        copy[key] = mutated_json(rng, node[key])
        if rng.random() < 0.05:
            del copy[key]
        return copy
    if isinstance(node, str) and rng.random() < 0.6:
        return mutated(rng, [node])
    return rng.choice([None, True, -1, 0, 10**30, 0.5, float("nan"), "", "X", [], [[]], {}, {"a": {}}])


def fuzz(cases, generate, read):
    crashes, refused = {}, 0
    for seed in range(cases * SCALE):
        case = generate(random.Random(seed))
        try:
            read(case)
        except er.ExactregError:
            refused += 1
        except Exception as error:
            crashes.setdefault(repr(error)[:100], (seed, repr(case)[:200]))
    assert not crashes
    assert 0 < refused < cases * SCALE, "The cases should fall on both sides."


def test_numbers():
    def read(text):
        value = parse_number(text)
        if re.fullmatch(r"[-+0-9.e]+", text):
            assert value == Fraction(text)

    fuzz(2000, lambda rng: mutated(rng, ["-1.50e3", "1/3", ".5", "+2.E-07", "1.5/-2e1"]), read)


def test_formulas():
    fuzz(300, lambda rng: mutated(rng, FORMULAS), lambda text: er.ols(text, MADE_UP).rank)


def test_hypotheses():
    fit = er.ols("y ~ x + I(x^2) + g", MADE_UP)
    samples = ["x = 0", "2*x - I(x^2)/3 = 1.5", "(Intercept) + gb = gc", "`x` = gb = -(1 + gc)"]
    fuzz(300, lambda rng: mutated(rng, samples), lambda text: fit.test(text).statistic)


def test_claims():
    fuzz(200, lambda rng: mutated(rng, CLAIMS), lambda text: str(er.verify(text, timeout=0.2)))


@pytest.mark.parametrize("model", TEXTBOOK_CLAIMS)
def test_textbook_claims(model):
    def read(text):
        str(er.verify(text, model=model, timeout=0.2))

    fuzz(100, lambda rng: mutated(rng, TEXTBOOK_CLAIMS[model]), read)


def test_textbook_declarations():
    def read(text):
        return [entry.claim.understood for entry in parse_claims(text).entries]

    lines = (CASES / "textbook" / "statements.jsonl").read_text("utf-8").splitlines()
    texts = [text for line in lines if (text := json.loads(line)["text"])]
    fuzz(400, lambda rng: mutated(rng, texts), read)


def test_claim_files():
    text = (Path(er.__file__).parent / "proof" / "catalogue.claims").read_text("utf-8")
    sections = ["version 1\n" + part.partition("\n")[2] for part in text.split("\nsection ")[1:]]
    fuzz(100, lambda rng: mutated(rng, sections), parse_claims)


def test_claim_records():
    lines = (Path(__file__).parent / "cases" / "claims" / "claims.jsonl").read_text("utf-8").splitlines()
    fuzz(300, lambda rng: json.dumps(mutated_json(rng, json.loads(rng.choice(lines)))), parse_claims)


def test_derivation_files(tmp_path):
    def read(text):
        (path := tmp_path / "mine.derivation").write_bytes(text.encode(errors="surrogatepass"))
        er.derive(path, timeout=0.2).to_latex()

    folder = Path(topics.__file__).parent / "topics"
    samples = [(folder / f"{name}.derivation").read_text("utf-8") for name in ("unbiasedness", "weighted")]
    fuzz(15, lambda rng: mutated(rng, samples), read)


def test_certificates():
    samples = [json.loads(path.read_text("utf-8")) for path in CERTIFICATES]
    fuzz(200, lambda rng: mutated_json(rng, rng.choice(samples)), er.check)


@pytest.mark.parametrize(
    "text", ["[" * 100_000, '{"steps": ' + "9" * 5000 + "}", b"\xff\xfe{", "a\0b", "~none/x"]
)
def test_broken_certificate_text(text):
    with pytest.raises(er.ExactregError):
        er.check(text)
