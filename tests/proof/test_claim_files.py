"""Claim files, as text and as JSON."""

import json
import re
from pathlib import Path

import pytest
from reference import CASES

import exactreg as er
from exactreg.errors import ExactregError
from exactreg.proof.language.files import parse_claims, read_claims
from exactreg.proof.language.sections import parse_declaration
from exactreg.proof.syntax.spelling import spell

NOTES = """version 1
# Week 3
HH = H
Section 2.1: normal equations: X’X b = X’y  # a comment
Projection: idempotent(M)

section Ridge
use standard
lam: scalar, positive
let R = (X'X + lam I)^-1
hint R X'X = I - lam R
claim Bias: E(R X'y) - beta = -lam R beta
given lam > 1, n > 2k
R' = R

section
A, B: n by n, positive definite
u: n×1, random, mean 0, cov A + B
Var(u) >= A
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_notes(tmp_path, encoding, newline):
    (path := tmp_path / "notes.claims").write_text(NOTES, encoding=encoding, newline=newline)
    first, normal, projection, bias, symmetry, own = read_claims(path).entries
    assert (first.name, first.title, first.line) == ("HH = H", None, 3)
    assert (normal.name, spell(normal.claim.goals[0])) == ("Section 2.1: normal equations", "X'*X*b = X'*y")
    assert projection.claim.goals[0].predicate == "idempotent"
    assert (bias.title, bias.section, bias.claim.standard) == ("Bias", "Ridge", True)
    assert list(map(spell, bias.hints)) == ["R*X'*X = I(k) - lam*R"]
    assert not symmetry.hints
    assert list(map(spell, symmetry.claim.given[len(bias.claim.given) :])) == ["lam > 1", "n > 2*k"]
    assert (list(own.claim.symbols), own.claim.standard) == (["A", "B", "u"], False)
    assert spell(own.claim.random.cov) == "A + B"


def test_a_section_of_a_book_may_title_a_claim():
    [entry] = parse_claims("Section 2: Projections\nSection 2.1: HH = H").entries
    assert (entry.section, entry.title) == ("2: Projections", "Section 2.1")


def test_declarations():
    assert parse_declaration("X:nxk,full column rank") == (
        "X",
        {"shape": ["n", "k"], "assume": ["full_column_rank"]},
    )
    assert parse_declaration("y: n+1 x 1, mean = zeros(n+1,1), variance I")[1] == {
        "shape": ["n+1", "1"],
        "assume": [],
        "random": {"mean": "zeros(n+1,1)", "cov": "I"},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "no claims"),
        ("version 2\nH = H", "Line 1: .*version 1"),
        ("H = H\n\nH = X", "Line 3: The sides"),
        ("let K = XX\nlet L = H\nL = H", "Line 1: In the abbreviation K"),
        ("let K = L\nlet L = K\nL = H", "Line 1: .*circular"),
        ("given n > 2\ngiven H = X\nH = H", "Line 2: In given 2"),
        ("A: n x k, symmetric\n\nA = A", "Line 1: .*square"),
        ("A: n x n, symetric\nA = A", "Line 1: .*Did you mean"),
        ("A: square\nA = A", "Line 1: .*declaration"),
        ("A: n x n\nA: n x n\nA = A", "Line 2: .*line 1"),
        ("use standard\nX: n x n\nX = X", "Line 2: X belongs"),
        ("u: n x 1, random\nu = u", "Line 1: .*both moments"),
        ("A: n x n\nAH = HA", "(?s)Line 2: .*use standard"),
        ("hint H = X\nH = H", "Line 1: The sides"),
        ("H = H\ngiven n > 5", "Line 2: No claim follows"),
        ('{"claim": "H = H"}\n{"claim": ', "Line 2: .*not valid JSON"),
        ('[{"claim": "H = H"},\n {"id": 1}]', "Line 2: .*missing"),
        ('{"claim": "H = H", "givens": []}', "Did you mean 'given'"),
        ('{"claim": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_line(tmp_path, text, message):
    with pytest.raises(ExactregError, match=message):
        verified(tmp_path, text)


def verified(folder, text):
    (path := folder / "made-up.claims").write_text(text, encoding="utf-8")
    return er.verify_file(path)


@pytest.mark.parametrize(
    "bad",
    ["H = X", "H*H - H", "betta = b", "Some title: H = Q", "claim H = Q", "inv(X*X') = H", r"\xi \leq 1"],
)
def test_a_bad_claim_does_not_stop_the_others(tmp_path, bad):
    with pytest.raises(ExactregError, match=r"^\S+made-up.claims: Line 3: ") as caught:
        verified(tmp_path, f"HH = H\nhint M = M\n{bad}\nH = M")
    assert [(each.claim, each.status) for each in caught.value.verdicts] == [
        ("HH = H", "proved"),
        ("H = M", "refuted"),
    ]


@pytest.mark.parametrize(
    "bad",
    [
        "given n > k + q",
        "givn n > k + 1",
        "lte M := H",
        "M := H",
        "let M = Q",
        "M: n x n, symetric",
        "M n x n",
        "sectoin",
    ],
)
def test_a_bad_declaration_stops_its_section(tmp_path, bad):
    with pytest.raises(ExactregError, match=r"(?s)Line 2: .*No claim from line [23] to the end") as caught:
        verified(tmp_path, f"HH = H\n{bad}\ntr(M) >= 2\nM = H\nsection\nMX = 0")
    assert [each.claim for each in caught.value.verdicts] == ["HH = H", "MX = 0"]
    assert caught.value.verdicts.status == "unknown"


def test_every_bad_record_is_named(tmp_path):
    with pytest.raises(ExactregError, match=r"(?s)Line 1: .*Line 3: ") as caught:
        verified(tmp_path, '{"claim": "inv(M) = M"}\n{"claim": "HH = H"}\n{"id": 1}')
    assert [each.status for each in caught.value.verdicts] == ["proved"]


def test_a_file_of_something_else_is_refused_briefly():
    with pytest.raises(ExactregError, match="Over 100 lines have errors"):
        parse_claims("1,2\n" * 10_000)


def test_a_title_before_latex():
    (entry,) = parse_claims(r"Bound: H \preceq I").entries
    assert (entry.title, spell(entry.claim.goals[0])) == ("Bound", "I(n) >= H")


def test_json_list():
    records = [{"id": "a", "title": "T", "claim": "H = H", "hints": ["M = M"]}, "M = M"]
    first, second = parse_claims(json.dumps(records, indent=1)).entries
    assert (first.name, first.title, first.line, len(first.hints)) == ("a", "T", 2, 1)
    assert (second.name, second.line) == ("M = M", 10)


def test_corpus():
    path = CASES / "claims" / "claims.jsonl"
    ids = [json.loads(line)["id"] for line in path.read_text().splitlines()]
    assert [(entry.line, entry.name) for entry in read_claims(path).entries] == list(enumerate(ids, 1))


def test_unreadable_files(tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    (tmp_path / "large").write_bytes(b"#" * 5_000_001)
    (tmp_path / "empty").touch()
    for name, message in {
        "absent": "Cannot read",
        "binary": "not text",
        "large": "too large",
        "empty": "no claims",
    }.items():
        with pytest.raises(ExactregError, match=message):
            read_claims(tmp_path / name)


def test_the_manual_matches_the_product():
    page = (Path(__file__).parents[2] / "docs" / "claims.md").read_text(encoding="utf-8")
    entries = parse_claims(page.split("```text\n")[1].split("```")[0]).entries
    assert [entry.title for entry in entries] == [
        None,
        "Normal equations",
        "Bias",
        "Aitken",
        "Linearity",
        "Slope",
    ]
    documented = {}
    for row in page.split("| Aliases |")[1].split("\n\n")[0].splitlines()[2:]:
        name, definition, *aliases = re.findall("`(.*?)`", row)
        documented |= {name: definition, **dict.fromkeys(aliases, name)}
    assert documented == entries[0].claim.declarations()["let"]
