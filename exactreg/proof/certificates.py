"""Checking a saved certificate. This loads the kernel and the language, and none of the search."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.kernel import checker
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.terms import Statement

LARGEST_FILE = 50_000_000

Source = Mapping[str, Any] | str | bytes | os.PathLike[str]


def check(certificate: Source, timeout: float = checker.SECONDS) -> bool:
    """True if every step of a certificate holds. Otherwise an ExactregError names the step that fails.

    The certificate is a dict, JSON text or the path of a file.
    """
    checked(load(certificate), timeout)
    return True


def checked(certificate: Any, timeout: float) -> checker.Checked:
    return checker.check(certificate, budget_of(timeout))


def used_hypotheses(result: checker.Checked) -> list[Statement]:
    """The hypotheses that a proof used, with the random vector's mean and covariance if it used those."""
    # The checker also counts that the covariance is semidefinite, which goes without saying.
    stated = [hypothesis for hypothesis in result.hypotheses if hypothesis in result.claim.hypotheses]
    uses_law = result.uses_moments or len(stated) < len(result.hypotheses)
    return [*stated, *law(result.claim)] if uses_law else stated


def law(claim: Claim) -> list[Statement]:
    """The mean and the covariance of the random vector, as equations."""
    if not (random := claim.random):
        return []
    moments = {f"E({random.name})": random.mean, f"Var({random.name})": random.cov}
    return [Statement("=", (claim.term(text), value)) for text, value in moments.items() if value]


def budget_of(timeout: Any) -> Budget:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
        raise ExactregError(f"timeout must be a positive number of seconds, not {timeout!r}.")
    return Budget(min(timeout, sys.float_info.max))


def load(source: Source | None) -> Any:
    """The JSON data of a certificate, which may also be the one inside a verdict's JSON."""
    data: Any = source
    if isinstance(data, os.PathLike) or (isinstance(data, str) and not data.lstrip().startswith(("{", "["))):
        data = _read(data)
    if isinstance(data, str | bytes):
        try:
            data = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise ExactregError(f"The certificate is not valid JSON: {error}.") from None
    if isinstance(data, Mapping) and "status" in data and "certificate" in data:
        data = data["certificate"]
    if data is None:
        raise ExactregError("There is no certificate to check. Only a proved claim has one.")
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
