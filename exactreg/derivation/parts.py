"""A derivation as data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from exactreg.proof.language.claim import Claim
from exactreg.proof.syntax.terms import Statement, Term

Sign: TypeAlias = Literal["=", ">=", ">", "<=", "<", "!=", "~"]
Mathematics: TypeAlias = "Term | AsTyped | Side"
# Strings, expressions, a claim's Statements, Chains that are set in the line, and lists: a, b and c.
Pieces: TypeAlias = Sequence[object]


@dataclass(frozen=True)
class Section:
    title: str


@dataclass(frozen=True)
class Prose:
    pieces: Pieces


@dataclass(frozen=True)
class Cited:
    """What rests on a theorem that is not checked here."""

    theorem: str
    pieces: Pieces


@dataclass(frozen=True)
class AsTyped:
    """Mathematics with a claim of its own, which knows how it was typed: Q(a) here, and its sum elsewhere."""

    item: Term | Statement
    claim: Claim


@dataclass(frozen=True)
class Side:
    """One side of a distribution or an optimum, such as the N(0, 1) of z ~ N(0, 1)."""

    statement: Statement | AsTyped
    is_right: bool


@dataclass(frozen=True)
class Line:
    sign: Sign
    expression: Mathematics
    reason: Pieces


@dataclass(frozen=True)
class Chain:
    start: Mathematics
    lines: Sequence[Line]


@dataclass(frozen=True)
class Worked:
    """symbol = formula = substituted = result. The last two come with a fit."""

    symbol: Term | None
    formula: Term | None
    substituted: Term | None
    result: Term | None


@dataclass(frozen=True)
class Declared:
    """The scope of the Terms that follow, with the symbols, hypotheses and abbreviations to introduce."""

    claim: Claim
    symbols: Sequence[str] = ()
    hypotheses: Sequence[Statement] = ()
    definitions: Sequence[str] = ()
    typed: Sequence[str] = ()  # The declarations that are new here, as a claim file has them.


Part: TypeAlias = Section | Prose | Cited | Chain | Worked | Declared


@dataclass(frozen=True)
class Derivation:
    title: str
    parts: Sequence[Part]
