"""Nothing that exact evaluation refutes is proved, and no damaged certificate passes for something false."""

import copy
import json
import random
from pathlib import Path

import pytest
from proof.corpus import declarations, load, to_claim
from proof.corpus import replay as check
from proof.soundness import mutants

import exactreg as er
from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import UndefinedError
from exactreg.proof.language.claim import declare
from exactreg.proof.search.prover import prove

PATHS = sorted((Path(__file__).parent / "certificates").glob("*.json"))
STORED = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
JUNK = [None, True, -1, 0, 10**30, 1.5, "", "(", "1", "?" * 99, [], [None], [[]], ["x"], {}, {"step": {}}]


def is_refuted(record):
    try:
        claim = to_claim(record)
    except ExactregError:
        return False
    return examine(claim, Budget(10)).counterexample is not None


def is_accepted(certificate):
    try:
        check(certificate)
    except ExactregError:
        return False
    return True


def is_proved(record):
    """No instances steer the search, so only the rules stand between it and a false claim."""
    try:
        certificate = prove(to_claim(record), [], [], Budget(0.04))
    except ExactregError:
        return False
    return is_accepted(certificate)


def weakened(record):
    """The record with one hypothesis dropped or changed."""
    given = record.get("given") or []
    for at, text in enumerate(given):
        for replacement in [[], *([mutant] for mutant in mutants(text))]:
            yield {**record, "given": given[:at] + replacement + given[at + 1 :]}
    for name, symbol in record["symbols"].items():
        if symbol.get("assume"):
            yield {**record, "symbols": {**record["symbols"], name: {**symbol, "assume": []}}}


def altered(record):
    yield from ({**record, "claim": text} for text in mutants(record["claim"]))
    yield from weakened(record)
    for name, text in (record.get("let") or {}).items():
        yield from ({**record, "let": {**record["let"], name: mutant}} for mutant in mutants(text))


def read(path):
    return json.loads(path.read_text("utf-8"))


def test_the_search_is_given_enough_time_to_prove_true_claims():
    assert any(map(is_proved, load("claims", truth=True)))


@pytest.mark.parametrize("seed", range(3))
def test_refuted_mutants_are_not_proved(seed):
    rng, records, tried = random.Random(seed), load(truth=True), 0
    for record in rng.sample(records, 80):
        mutant = rng.choice([record, *altered(record)])
        if is_refuted(mutant):
            tried += 1
            assert not is_proved(mutant), mutant
    assert tried >= 15


def test_traps_are_not_proved():
    assert not [record["id"] for record in load("traps", truth=False) if is_proved(record)]


@STORED
def test_a_certificate_does_not_pass_for_a_false_claim(path):
    refuted = list(filter(is_refuted, altered(read(path))))
    assert refuted
    assert not list(filter(is_accepted, refuted))


@STORED
def test_a_step_cannot_be_altered_to_a_false_one(path):
    certificate, tried = read(path), 0
    claim = declare(certificate["claim"], **declarations(certificate)).with_let(certificate["abbreviations"])
    instances = examine(claim, Budget(10)).instances

    def fails(text):
        try:
            statement = claim.statement(text)
        except ExactregError:
            return False
        try:
            return not all(instance.holds(statement) for instance in instances)
        except UndefinedError:
            return False

    for at, step in enumerate(certificate["steps"]):
        if fails(step["statement"]):  # It holds in one case only.
            continue
        for text in list(filter(fails, mutants(step["statement"])))[:8]:
            tried += 1
            steps = [*certificate["steps"][:at], {**step, "statement": text}]
            with pytest.raises(ExactregError, match=f"in step {at + 1},"):
                check({**certificate, "steps": steps})
    assert tried


@STORED
def test_no_step_can_be_dropped(path):
    certificate = read(path)
    steps = certificate["steps"]
    for at in range(len(steps)):
        assert not is_accepted({**certificate, "steps": steps[:at] + steps[at + 1 :]})


def test_provisos_cannot_be_dropped_or_changed():
    certificates = [certificate for certificate in map(read, PATHS) if certificate["provisos"]]
    assert certificates
    for certificate in certificates:
        first, *rest = certificate["provisos"]
        for provisos in (rest, [f"0*({first})", *rest], [f"({first})^2", *rest], [first, "0", *rest]):
            assert not is_accepted({**certificate, "provisos": provisos})


def places(node):
    """Each container in a JSON value, with each of its keys."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


@STORED
def test_junk_is_refused_or_harmless(path):
    rng, original = random.Random(0), read(path)
    for _ in range(80):
        certificate = copy.deepcopy(original)
        node, key = rng.choice(list(places(certificate)))
        node[key] = rng.choice(JUNK)
        assert not (is_accepted(certificate) and is_refuted(certificate)), certificate


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("E(s2) = sigma^2", {}),
        ("H[i,j] = H[j,i]", {"given": "i != j"}),
        ("rss/sigma^2 ~ chi2(n-k)", {"given": "normal(y)"}),
        ("argmin((y - X*c)'*(y - X*c), c) = b", {"symbols": {"c": {"shape": ["k", "1"]}}, "standard": True}),
        ("ybar = ybar", {"model": "twoway"}),
    ],
)
def test_junk_in_version_2_raises_nothing_but_a_refusal(claim, options):
    rng, original = random.Random(0), er.verify(claim, **options).certificate
    refused = 0
    for _ in range(60):
        certificate = copy.deepcopy(original)
        node, key = rng.choice(list(places(certificate)))
        node[key] = rng.choice(JUNK)
        try:
            er.check(certificate, timeout=2)
        except ExactregError:
            refused += 1
    assert refused > 20
