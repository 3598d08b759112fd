"""Parsing, shapes, declarations and limits."""

import json
import random
import re
import subprocess
import sys

import pytest
from reference import CASES

from exactreg.errors import ExactregError
from exactreg.proof.language.claim import declare
from exactreg.proof.syntax.spelling import spell, spell_shape

SCALAR = {"scalar": True}
SYMBOLS = {
    **{name: {"shape": ["n", "n"]} for name in "AB"},
    **{name: {"shape": ["n", 1]} for name in "uv"},
    "X": {"shape": ["n", "k"]},
    "lam": SCALAR,
}
LAW = {"shape": ["n", 1], "random": {"mean": "0", "cov": "I"}}


def read(text, **declarations):
    return "; ".join(map(spell, declare(text, **declarations).goals))


@pytest.mark.parametrize("name", ["claims.jsonl", "traps.jsonl"])
def test_corpus_survives_spelling(name):
    path = CASES / "claims" / name
    for record in map(json.loads, path.read_text().splitlines()):
        claim = declare(record["claim"], *(record.get(key) for key in ("dims", "symbols", "let", "given")))
        assert declare(spell(claim.goals[0]), **claim.declarations()).goals == claim.goals
        assert declare(claim.text, **json.loads(json.dumps(claim.declarations()))) == claim


@pytest.mark.parametrize(
    "text",
    [
        "(X'X)^-1",
        "(X^TX)^{-1}",
        "(X.T @ X)**-1",
        "(XᵀX)⁻¹",
        "(X′·X)^(−1)",
        "inv(X’ X)",
        "[X^{\\top}X]^-1",
        "inv(t(X)X)",
    ],
)
def test_ways_to_type_an_inverse(text):
    assert read(f"{text} == G") == "inv(X'*X) = G"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("HH = H H", "H*H = H*H"),
        ("2b'X'y ≥ 0.25", "2*b'*X'*y >= 1/4"),
        ("M(y - Xβ) = Mε", "M*(y - X*beta) = M*eps"),
        ("Xinv(X'X)X' = XX^+", "X*inv(X'*X)*X' = X*pinv(X)"),
        ("yb' = 0", "y*b' = zeros(n,k)"),
        ("0 = MX", "zeros(n,k) = M*X"),
        ("var(β̂) = σ²G", "Var(betahat) = sigma^2*G"),
        ("E[ŷ] = y_hat", "E(yhat) = yhat"),
        ("0 ≤ R² < 1", "R2 >= 0; 1 > R2"),
        ("s^2 ≠ trace(H)", "s2 != tr(H)"),
        ("G^-2 = G^0 - G^1", "inv(G)^2 = G^0 - G"),
        ("-G^2 = G^-T", "-G^2 = inv(G)'"),
        ("Var(b) = sigma^2*I", "Var(b) = sigma^2*I(k)"),
        ("I_n - In = Iₙ + I_{n}", "I(n) - I(n) = I(n) + I(n)"),
        ("C = I - ones ones'/n", "C = I(n) - ones(n)*ones(n)'/n"),
        ("(I + 2I)X = X I", "(I(n) + 2*I(n))*X = X*I(k)"),
        ("hstack(I, 0) vstack(b, y) = b", "hstack(I(k),zeros(k,n))*vstack(b,y) = b"),
        ("tr(I(n-k)) = tr(I (2k+1))", "tr(I(n-k)) = tr(I(2*k+1))"),
        ("H y'y H = H*y'/2*y", "H*(y'*y)*H = H*(y'/2*y)"),
        ("1/2*X = X/n/k", "1/2*X = X/n/k"),
        ("idempotent(H)", "idempotent(H)"),
    ],
)
def test_readings(text, meaning):
    assert read(text) == meaning


@pytest.mark.parametrize(
    ("text", "message", "marked"),
    [
        ("H + 1 = M", "not broadcast", "+"),
        ("X*X = H", "Cannot multiply n by k and n by k", "*"),
        ("H*y' = H", "Cannot multiply n by n and 1 by n", "*"),
        ("b = y", "left is k by 1 and the right is n by 1", "="),
        ("inv(X) = X", "square", "inv"),
        ("y >= 0", "square", ">="),
        ("H != M", "scalars", "!="),
        ("y/y = 1", "Only a scalar", "/"),
        ("1/2 X = X", "unclear", "X"),
        ("tr(I) = n", "cannot be inferred", "I"),
        ("betta = b", "Did you mean 'beta'", "betta"),
        ("ssr = 0", "Books differ", "ssr"),
        ("X_b = y", "Unknown name", "X_b"),
        ("1'e = 0", "write ones", "1"),
        ("X'1 = 0", "write ones", "1"),
        ("G^-1/2 = G", "no roots", "^-1/2"),
        ("G^0.5 = G", "no roots", "^0.5"),
        ("G^n = G", "integer", "^"),
        ("G^2^3 = G", "brackets", "^3"),
        ("2e-1 = 0", "in full", "2e-1"),
        ("tr H M = 0", "unclear how much", "tr"),
        ("tr = k", "is a function", "tr"),
        ("(H = H", "Expected ')'", "="),
        ("H $ H", "Unexpected character", "$"),
        ("I(n*k) = 0", "A size is", "I"),
        ("E(rss^2) = 0", "degree at most 2", "E"),
        ("E(R2) = 0", "degree at most 2", "E"),
        ("E(pinv(y)) = 0", "degree at most 2", "E"),
        ("Var(rss) = 0", "degree at most 1", "Var"),
        ("Cov(y, X) = 0", "column", "Cov"),
    ],
)
def test_errors_point_at_their_place(text, message, marked):
    with pytest.raises(ExactregError, match=re.escape(message)) as caught:
        declare(text)
    *_, line, marks = str(caught.value).split("\n")
    assert line[marks.index("^") : len(marks)] == marked


def test_declared_names_come_first():
    symbols = {**dict.fromkeys("EIT", SYMBOLS["A"]), "λ": SCALAR, "TT": SCALAR}
    assert read("E(T + I) = lambda T^T I(n) TT", symbols=symbols) == "E*(T + I) = λ*T'*I(n)*TT"
    assert read("E(y) = E (y)", symbols={"E": SYMBOLS["A"], "y": LAW}) == "E(y) = E*y"
    with pytest.raises(ExactregError, match=r"ambiguous: write (T\*TT|TT\*T|T\*T\*T) or"):
        declare("TTT = T", symbols=symbols)


def test_standard_model():
    claim = declare("tr(M) = n - k")
    assert claim.standard
    assert list(map(spell, claim.hypotheses)) == [
        "positive(sigma)",
        "full_column_rank(X)",
        "X*c_ones = ones(n)",
        "n > k",
    ]
    assert (spell(claim.random.mean), spell(claim.random.cov)) == ("X*beta", "sigma^2*I(n)")
    assert declare(claim.text, **claim.declarations()).let == claim.let
    names = [node.value for node in claim.reachable(claim.goals[0].sides) if node.op == "name"]
    assert names == ["X", "G", "H", "M", "n", "k"]
    with pytest.raises(ExactregError, match="Unknown name"):
        declare("H = H", symbols={})


def test_replacing_an_abbreviation_leaves_the_others_alone():
    claim = declare("G = G", let={"G": "2*H"}, symbols={"C": {"shape": ["q", "k"]}}, standard=True)
    assert spell(claim.let["H"]) == "X*inv(X'*X)*X'"
    assert claim.dims == ("n", "k", "q")
    assert spell_shape(claim.term("C").shape) == "q by k"
    assert spell(declare("G = G").let["H"]) == "X*G*X'"


def test_more_abbreviations():
    claim = declare("HH = H")
    assert list(claim.with_let({"K2": "K1*K1", "K1": "H"}).let)[-2:] == ["K1", "K2"]
    assert "K1" not in claim.let
    for name in ("H", "n", "X", "HH", "I"):
        with pytest.raises(ExactregError):
            claim.with_let({name: "M"})


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ({"let": {"p": "q", "q": "p"}}, "p uses q uses p"),
        ({"let": {"X": "H"}}, "standard model"),
        ({"let": {"a b": "H"}}, "cannot be a name"),
        ({"symbols": {"n": {"shape": ["n", 1]}}}, "twice"),
        ({"symbols": {"A": {"shape": ["n", "m"]}}, "dims": ["n"]}, "Unknown name 'm'"),
        ({"symbols": {"A": {"shape": [0, 1]}}}, "at least 1"),
        ({"symbols": {"A": {"shape": [10**5000, 1]}}}, "up to 50"),
        ({"symbols": {"A": {"shape": ["n", "k"], "assume": ["symmetric"]}}}, "square"),
        ({"symbols": {"A": {"shape": ["n", "n"], "assume": ["positive"]}}}, "scalar"),
        ({"symbols": {"A": {"shape": ["n", "n"], "assume": ["symetric"]}}}, "Did you mean"),
        ({"symbols": {"y": {**LAW, "random": {"mean": "E(y)", "cov": "I"}}}}, "fixed"),
        ({"symbols": {"y": {**LAW, "random": {"mean": "0", "cov": "1"}}}}, "must be n by n"),
        ({"given": ["X'y = 0", "E(b) = 0"]}, "restricts the random vector"),
    ],
)
def test_bad_declarations(declarations, message):
    with pytest.raises(ExactregError, match=message):
        declare("1 = 1", **declarations)


@pytest.mark.parametrize(
    ("text", "let"),
    [
        ("(" * 2000 + "H" + ")" * 2000 + " = H", {}),
        ("H" + "'" * 4000 + " = H", {}),
        ("H" + "/2" * 2000 + " = H", {}),
        ("H + " * 100_000 + "H = H", {}),
        ("H" * 4000 + " = H", {}),
        ("I + " * 1000 + "H = H", {}),
        ("H^1001 = H", {}),
        ("((9^999)^999)^999 = 1", {}),
        ("9" * 101 + " = 1", {}),
        ("I(1000) = I(1000)", {}),
        ("a0 = H", {f"a{i}": f"a{i + 1}" for i in range(150)} | {"a150": "H"}),
        ("a30 = H", {"a0": "H"} | {f"a{i + 1}": f"a{i}*a{i}" for i in range(30)}),
        ("a99 = H", {"a0": "H"} | {f"a{i + 1}": f"a{i}'" for i in range(99)}),
    ],
    ids=range(13),
)
def test_limits(text, let):
    with pytest.raises(ExactregError, match=r"too (deep|long|large)|[aA]t most|up to|Unknown name"):
        declare(text, let=let)


def test_a_proof_cannot_bring_a_size_that_may_be_negative():
    claim = declare("n >= k", symbols=SYMBOLS, let={"Unused": "I(n-k)"})
    for attempt in (
        lambda: claim.term("tr(I(n-k))"),
        lambda: claim.term("tr(Unused)"),
        lambda: claim.statement("I(n-1) >= 0"),
        lambda: claim.with_let({"K": "ones(n-k)"}),
    ):
        with pytest.raises(ExactregError, match="not known to be positive"):
            attempt()
    assert spell(declare("I(n-k) >= 0", symbols=SYMBOLS).term("I(n-k+1)")) == "I(n+1-k)"


def test_certificate_lines_may_be_long():
    assert len(declare("H = H").term(" + ".join(["2*X*G*X'"] * 3000)).operands) == 3000


def test_random_text_is_refused_or_survives_spelling():
    rng, accepted = random.Random(1), 0
    pieces = [
        *"ABAuvXI0012nλ",
        *"''*+-/ ",
        "(A+B)",
        "(u'v)",
        "(",
        ")",
        "^2",
        "^-1",
        "^0",
        "^+",
        "ones",
        "tr(",
        ".5",
    ]
    scope = declare("A = A", symbols=SYMBOLS)
    for _ in range(6000):
        try:
            term = scope.term("".join(rng.choices(pieces, k=rng.randint(1, 7))))
        except ExactregError:
            continue
        accepted += 1
        again = scope.term(spell(term))
        assert again.shape == term.shape
        assert spell(again) == spell(term)
    assert accepted > 500


def test_junk_declarations_raise_our_error():
    rng = random.Random(2)
    junk = [None, True, 0, 1.5, "", "n", "?", [], [[]], [None], {}, {"a": []}, {1: 2}, ["n", {}]]

    def spoil(value):
        if isinstance(value, dict | list) and value and rng.random() < 0.85:
            key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
            value[key] = spoil(value[key])
            return value
        return rng.choice(junk)

    claim = declare(
        "E(y) = m", symbols={"y": LAW, "a": {**SCALAR, "assume": "positive"}}, let={"m": "y"}, given="a > 1"
    )
    refused = 0
    for _ in range(1500):
        arguments = {"text": claim.text, **claim.declarations()}
        key = rng.choice(list(arguments))
        try:
            declare(**{**arguments, key: spoil(arguments[key])})
        except ExactregError:
            refused += 1
    assert refused > 1000


def test_parsing_loads_no_heavy_library():
    code = "import sys, exactreg.proof.language.files; sys.exit(bool({'sympy', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
