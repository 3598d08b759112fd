"""Which of our terms another program's figure belongs to: by its name, its column or its position."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import permutations

import numpy as np

from exactreg.design.schema import INTERCEPT
from exactreg.errors import ExactregError, suggestion
from exactreg.models.core.problem import Problem

_INTERCEPTS = {"intercept", "(intercept)", "const", "constant", "(constant)", "_cons", "1"}
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\s|`|\b(np|numpy|math)\.", ""),
    (r"\*\*", "^"),
    (r"[²³]", lambda found: "^" + str("²³".index(found[0]) + 2)),
    (r"\b(lag|diff)\(", lambda found: found[1][0].upper() + "("),
    (r"\b([LD]\([^(),]*),(?:k=)?1\)", r"\1)"),
    (r"^relevel\((?:(?:as\.)?factor\()?([^(),]*)\)?,[^()]*\)", r"\1"),
    (r"\bQ\(['\"](.*?)['\"]\)", r"\1"),
    (r"^(?:C|factor|as\.factor)\(([^(),]*)(?:,Treatment(?:\([^()]*\))?)?\)", r"\1"),
    (r"\[(?:T\.)?(True|False)\]$", lambda found: found[1].upper()),
    (r"\[(?:T\.)?(-?\d+)\.0\]$", r"\1"),
    (r"\[(?:T\.)?(.*)\]$", r"\1"),
    (r"^poly\(([^,]*),.*raw=T(?:RUE|rue)?\)(\d+)$", r"\1^\2"),
    (r"^I\((.*)\)(TRUE|FALSE)?$", r"\1\2"),
    (r"\^1$", ""),
]
_MOST_FACTORS = 5  # Of an abbreviated interaction, whose factors are tried in every order.
_SAME_COLUMN = 1e-6  # Loose enough for a design held in float32.


def _without_carets(name: str) -> tuple[str, ...]:
    """R's stargazer prints I(x^2) as I(x2), which must not be taken for a variable x2."""
    return (name.replace("^", ""),)


def _spelling(name: str) -> tuple[str, ...]:
    """A form that R, patsy and formulaic share, whatever the order within an interaction."""
    if name.strip().casefold() in _INTERCEPTS:
        return (INTERCEPT,)
    parts = re.split(r"[:×](?![^\[]*\])", name)
    for pattern, replacement in _RESPELLINGS:
        parts = [re.sub(pattern, replacement, part) for part in parts]
    return tuple(sorted(":".join(parts).split(":")))  # A level may have a colon of its own.


def loose_spelling(name: str) -> tuple[str, ...]:
    """Also without case, or the underscore of a dummy such as g_b."""
    return tuple(sorted(part.casefold().replace("_", "") for part in _spelling(name)))


def by_name(labels: Sequence[str], names: Sequence[str]) -> list[int]:
    """The position of each label among the names. The strictest spelling that finds any must find one."""
    spellings: list[Callable[[str], tuple[str, ...]]] = [
        lambda name: (name,),
        _without_carets,
        _spelling,
        loose_spelling,
    ]
    known = [(spell, list(map(spell, names))) for spell in spellings]
    places: dict[int, str] = {}
    for label in labels:
        for spell, keys in known:
            key = spell(label)
            if found := [j for j, each in enumerate(keys) if each == key]:
                break
        if not (found := found or _abbreviated(label, known[-1][1])):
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


def _abbreviated(label: str, keys: Sequence[tuple[str, ...]]) -> list[int]:
    """The terms that fit a name that Stata shortened: with ~ within a variable, or .. after a level."""
    parts = [re.split(r"~|\.\.$", part, maxsplit=2) for part in loose_spelling(label)]
    if all(len(pieces) == 1 for pieces in parts) or len(parts) > _MOST_FACTORS:
        return []
    patterns = [".*".join(map(re.escape, pieces)) for pieces in parts]
    return [
        j
        for j, key in enumerate(keys)
        if len(key) == len(parts)
        and any(all(map(re.fullmatch, patterns, each)) for each in permutations(key))
    ]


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


def without_indicators(label: str, known: Collection[tuple[str, ...]], problem: Problem) -> str:
    """The level 1 of a variable that holds only 0 and 1 is that variable, as in Stata's 1.female."""
    if "[T.1]" not in label or loose_spelling(label) in known or problem.design is None:
        return label
    for name, column in zip(problem.names, problem.design.regressors.columns):
        written = rf"(?<![^:])(C\()?{re.escape(name)}(?(1)\))\[T\.1\]"
        if re.search(written, label) and np.isin(column.floats(), (0, 1)).all():
            label = re.sub(written, name.replace("\\", r"\\"), label)
    return label
