"""Finds which of our terms each of another program's coefficients belongs to."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from exactreg.design.schema import INTERCEPT
from exactreg.errors import ExactregError, suggestion
from exactreg.models.problem import Problem

_INTERCEPTS = {"intercept", "(intercept)", "const", "constant", "(constant)", "_cons", "1"}
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\s|`|\b(np|numpy|math)\.", ""),
    (r"\*\*", "^"),
    (r"\bQ\(['\"](.*?)['\"]\)", r"\1"),
    (r"^(?:C|factor|as\.factor)\(([^(),]*)(?:,Treatment(?:\([^()]*\))?)?\)", r"\1"),
    (r"\[(?:T\.)?(True|False)\]$", lambda found: found[1].upper()),
    (r"\[(?:T\.)?(-?\d+)\.0\]$", r"\1"),
    (r"\[(?:T\.)?(.*)\]$", r"\1"),
    (r"^poly\(([^,]*),.*raw=T(?:RUE|rue)?\)(\d+)$", r"\1^\2"),
    (r"^I\((.*)\)(TRUE|FALSE)?$", r"\1\2"),
    (r"\^1$", ""),
]
_SAME_COLUMN = 1e-6  # Loose enough for a design held in float32.


def _spelling(name: str) -> tuple[str, ...]:
    """A form that R, patsy and formulaic share, whatever the order within an interaction."""
    if name.strip().casefold() in _INTERCEPTS:
        return (INTERCEPT,)
    parts = re.split(r":(?![^\[]*\])", name)
    for pattern, replacement in _RESPELLINGS:
        parts = [re.sub(pattern, replacement, part) for part in parts]
    return tuple(sorted(":".join(parts).split(":")))  # A level may have a colon of its own.


def _loose_spelling(name: str) -> tuple[str, ...]:
    """Also without case, or the underscore of a dummy such as g_b."""
    return tuple(sorted(part.casefold().replace("_", "") for part in _spelling(name)))


def other_than_terms(labels: Sequence[str], names: Sequence[str]) -> list[str]:
    """The labels that are no spelling of any of the names."""
    terms = set(map(_loose_spelling, names))
    return [label for label in labels if _loose_spelling(label) not in terms]


def by_name(labels: Sequence[str], names: Sequence[str]) -> list[int]:
    """The position of each label among the names. The strictest spelling that finds any must find one."""
    spellings: list[Callable[[str], object]] = [str, _spelling, _loose_spelling]
    known = [(spell, list(map(spell, names))) for spell in spellings]
    places: dict[int, str] = {}
    for label in labels:
        for spell, keys in known:
            key = spell(label)
            if found := [j for j, each in enumerate(keys) if each == key]:
                break
        else:
            raise ExactregError(
                f"The other answer has a term {label!r}, which this model lacks. {suggestion(label, names)}"
            )
        if len(found) > 1:
            raise ExactregError(f"The term {label!r} could be {names[found[0]]!r} or {names[found[1]]!r}.")
        if found[0] in places:
            raise ExactregError(
                f"The other answer gives {names[found[0]]!r} twice, as {places[found[0]]!r} and {label!r}."
            )
        places[found[0]] = label
    return list(places)


def by_column(design: np.ndarray, problem: Problem) -> list[int] | None:
    """The position among our columns of each column of theirs; None unless every one is found."""
    ours = np.array([column.floats() for column in problem.rows("an audit").regressors.columns])
    if ours.shape != design.T.shape:
        return None
    free, places = list(range(len(ours))), []
    # One random sum of each column picks the candidate, so that only one pair is compared in full.
    probe = np.random.default_rng(0).random(len(design))
    with np.errstate(all="ignore"):
        sums = np.array([column @ probe for column in ours])
        for column in np.ascontiguousarray(design.T, float):
            j = free.pop(int(np.argmin(abs(sums[free] - column @ probe))))
            if not abs(column - ours[j]).max() <= _SAME_COLUMN * abs(ours[j]).max():
                return None
            places.append(j)
    return places


def by_position(count: int, problem: Problem) -> list[int]:
    """All the terms in order, or all that are not aliased."""
    for places in (range(len(problem.names)), problem.rank.kept):
        if len(places) == count:
            return list(places)
    raise ExactregError(
        f"The other answer has {count} figures, but this model has {len(problem.names)} terms: "
        f"{', '.join(problem.names[:12])}{', ...' * (len(problem.names) > 12)}. "
        "To grade only some, give them by name."
    )
