"""Checking a saved certificate: the kernel replays its steps, and an instance meets its hypotheses."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.kernel import checker
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import unique_fields
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import Predicate, Statement
from exactreg.proof.provisos import size_hypotheses, size_provisos

LARGEST_FILE = 50_000_000
_VERDICT_FIELDS = ("status", "certificate", "understood", "hypotheses", "counterexample")

Source = Mapping[str, object] | str | bytes | os.PathLike[str]


def check(certificate: Source, timeout: float = checker.SECONDS) -> bool:
    """True if every step of a certificate holds, and its hypotheses and provisos can be met.

    Otherwise an ExactregError says what fails. The certificate is a dict, JSON text or the path of a file.
    It may be inside the JSON of its verdict, which must then say what the certificate shows.
    """
    checked(load(certificate), timeout)
    return True


def checked(data: object, timeout: float) -> checker.Checked:
    """What a certificate shows. The data may also be a verdict that holds one."""
    budget, certificate = budget_of(timeout), certificate_in(data)
    result = checker.check(certificate, budget)
    if stray := next((key for key in _VERDICT_FIELDS if key in certificate), None):
        raise _rejected(f"the field {stray!r} belongs to a verdict, and no step vouches for it.")
    if certificate is not data and isinstance(data, Mapping):
        _require_agreement(data, result)
    _require_instance(result.claim, budget)
    return result


def certificate_in(data: object) -> Any:
    if isinstance(data, Mapping) and "status" in data and "certificate" in data and "steps" not in data:
        data = data["certificate"]
    if data is None:
        raise ExactregError("There is no certificate to check. Only a proved claim has one.")
    return data


def _rejected(reason: str) -> ExactregError:
    return ExactregError(f"The certificate is rejected: {reason}")


def _require_agreement(verdict: Mapping[str, Any], result: checker.Checked) -> None:
    """A verdict may list what the kernel found, or that and what the sizes need."""
    inverses = [spell(term) for term in result.provisos]
    allowed: dict[str, Sequence[object]] = {
        "status": ["proved"],
        "claim": [result.claim.text],
        "understood": [result.claim.understood],
        "counterexample": [None],
        "provisos": [inverses, proviso_texts(result)],
        "hypotheses": [list(map(spell, each(result))) for each in (_cited_hypotheses, used_hypotheses)],
    }
    shown = {"format", "version", "dims", "symbols", "let", "given"}
    allowed |= {key: [verdict["certificate"].get(key)] for key in sorted(shown)}
    for key, values in allowed.items():
        if key in verdict and verdict[key] not in values:
            raise _rejected(f"the field {key!r} of the verdict around it is not what it shows.")


def _require_instance(claim: Claim, budget: Budget) -> None:
    """Refuse a vacuous proof. The kernel cannot tell that hypotheses contradict each other."""
    evidence = examine(claim, budget)
    if not evidence.instances and not evidence.counterexample:
        evidence = examine(claim, budget, thorough=True)
    if evidence.counterexample:
        raise _rejected("its claim has an exact counterexample.")
    if not evidence.instances:
        raise _rejected(f"nothing was found that meets its hypotheses and provisos. {evidence.obstacle}")


def proviso_texts(result: checker.Checked) -> list[str]:
    """What must be invertible, and then the sizes that must be at least 1."""
    return [*map(spell, result.provisos), *map(spell, size_provisos(result.claim))]


def used_hypotheses(result: checker.Checked) -> list[Statement]:
    """The hypotheses that a proof or its sizes need, with the moments of the random vector if used."""
    return list(dict.fromkeys([*_cited_hypotheses(result), *size_hypotheses(result.claim)]))


def _cited_hypotheses(result: checker.Checked) -> list[Statement]:
    # The checker also counts that the covariance is semidefinite, which goes without saying.
    stated = [hypothesis for hypothesis in result.hypotheses if hypothesis in result.claim.hypotheses]
    uses_law = result.uses_moments or len(stated) < len(result.hypotheses)
    return [*stated, *law(result.claim)] if uses_law else stated


def law(claim: Claim) -> list[Statement]:
    """The mean and the covariance of the random vector, as equations."""
    if not (random := claim.random):
        return []
    moments = {f"E({random.name})": random.mean, f"Var({random.name})": random.cov}
    return [Statement(Predicate.EQUAL, (claim.term(text), value)) for text, value in moments.items() if value]


def budget_of(timeout: object) -> Budget:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
        raise ExactregError(f"timeout must be a positive number of seconds, not {timeout!r}.")
    return Budget(min(timeout, sys.float_info.max))


def load(source: Source | None) -> object:
    """The JSON data of a certificate, or of the verdict that holds it."""
    data: object = source
    if isinstance(data, os.PathLike) or (isinstance(data, str) and not data.lstrip().startswith(("{", "["))):
        data = _read(data)
    if isinstance(data, str | bytes):
        try:
            data = json.loads(data, object_pairs_hook=unique_fields)
        except (ValueError, RecursionError) as error:
            raise ExactregError(f"The certificate is not valid JSON: {error}.") from None
    return data


def _read(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        raise ExactregError(f"Cannot read '{path}': {getattr(error, 'strerror', None) or error}.") from None
    if len(content) > LARGEST_FILE:
        raise ExactregError(f"'{path}' is too large for a certificate. The limit is {LARGEST_FILE:,} bytes.")
    return content
