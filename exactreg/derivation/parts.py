"""A derivation as data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from exactreg.proof.language.claim import Claim
from exactreg.proof.language.sections import ClaimEntry
from exactreg.proof.syntax.terms import Statement, Term

Sign: TypeAlias = Literal["=", ">=", ">", "<=", "<", "!=", "~"]
Mathematics: TypeAlias = "Term | AsTyped | Side"
# Strings, expressions, a claim's Statements, Chains that are set in the line, lists (a, b and c),
# Displays, Unchecked mathematics and a document's own nodes.
Pieces: TypeAlias = Sequence[object]


@dataclass(frozen=True)
class Section:
    title: str


@dataclass(frozen=True)
class Prose:
    pieces: Pieces


class Continued(Prose):
    """The rest of a paragraph, after the declarations that its first sentences needed."""


class Defined(Prose):
    """The definitions of functions. They leave no name in a claim, so no Declared can give them."""


class Apart(Defined):
    """That two indices differ. It holds in the steps that have both, so it is in no scope's claim."""


class Remark(str):
    """Words that tell the reader that something beside them is not checked."""


class Display(NamedTuple):
    """Pieces of mathematics on a line of their own."""

    items: Pieces
    label: str = ""
    ending: str = ""  # The punctuation of its sentence.


class Unchecked(NamedTuple):
    """Mathematics that is only typeset. If it may claim something, it is marked."""

    item: object
    may_claim: bool


class Assumption(NamedTuple):
    """`covered` are the hypotheses that it states. Without pieces, `shown` says them."""

    label: str
    name: str
    pieces: Pieces
    shown: Pieces
    covered: Sequence[Statement]
    remark: str = ""


class Theorem(NamedTuple):
    kind: str
    label: str
    name: str
    parts: Sequence[Part]
    is_checked: bool = True  # False if it has only words and unchecked mathematics.


class Mark(NamedTuple):
    """The start or the end of a proof."""

    is_end: bool


class Figure(NamedTuple):
    name: str
    label: str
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
    label: str = ""
    check: ClaimEntry | None = field(default=None, compare=False)  # What was proved for a chain's step.


@dataclass(frozen=True)
class Chain:
    start: Mathematics
    lines: Sequence[Line]
    ending: str = ""  # The punctuation of its sentence.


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
    recalled: Sequence[str] = ()  # In a theorem, the labels of assumptions that stand further up.
    follows: Theorem | None = None  # An earlier theorem, all of whose assumptions this one has.
    is_after_use: bool = False  # Whether the words above have these names already.


Part: TypeAlias = Section | Prose | Cited | Chain | Worked | Declared | Assumption | Theorem | Mark | Figure


@dataclass(frozen=True)
class Derivation:
    title: str
    parts: Sequence[Part]
    says_checked: bool = True  # Whether the page ends by saying what was checked.
    squares: Mapping[str, str] = field(default_factory=dict)  # The names typed as s^2, each with its s.
