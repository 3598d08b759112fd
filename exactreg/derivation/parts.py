"""A derivation as data. An expression is a claim's Term, a Gradient, or a sympy object."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from exactreg.proof.language.claim import Claim
from exactreg.proof.language.terms import Statement, Term

if TYPE_CHECKING:
    import sympy


Sign: TypeAlias = Literal["=", ">=", ">", "<=", "<", "!="]
Mathematics: TypeAlias = "Term | Gradient | sympy.Basic"
# Strings, expressions, a claim's Statements, Chains that are set in the line, and lists: a, b and c.
Pieces: TypeAlias = Sequence[object]


@dataclass(frozen=True)
class Section:
    title: str


@dataclass(frozen=True)
class Prose:
    pieces: Pieces


@dataclass(frozen=True)
class Assumptions:
    items: Sequence[Pieces]


@dataclass(frozen=True)
class Cited:
    """What rests on a theorem that is not checked here."""

    theorem: str
    pieces: Pieces


@dataclass(frozen=True)
class Gradient:
    """The column of a scalar's partial derivatives."""

    function: Term
    variable: Term


@dataclass(frozen=True)
class Line:
    sign: Sign
    expression: Mathematics
    reason: Pieces


@dataclass(frozen=True)
class Chain:
    """`given` holds the sympy definitions and equations that steps between sympy expressions may use."""

    start: Mathematics
    lines: Sequence[Line]
    given: Sequence[sympy.Basic] = ()


@dataclass(frozen=True)
class Worked:
    """symbol = formula = substituted = result. All but the result may be None."""

    symbol: Term | sympy.Basic | None
    formula: Term | sympy.Basic | None
    substituted: Term | sympy.Basic | None
    result: Term | sympy.Basic


@dataclass(frozen=True)
class Declared:
    """The scope of the Terms that follow, with the symbols, hypotheses and abbreviations to introduce."""

    claim: Claim
    symbols: Sequence[str] = ()
    hypotheses: Sequence[Statement] = ()
    definitions: Sequence[str] = ()


Part: TypeAlias = Section | Prose | Assumptions | Cited | Chain | Worked | Declared


@dataclass(frozen=True)
class Derivation:
    title: str
    parts: Sequence[Part]
