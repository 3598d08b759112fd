"""Mathematical expressions. Wherever one is expected, a bare number is a Number and a string a Name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, dataclass_transform

from exactreg import numbers
from exactreg.numbers import known_rational

# None is undefined.
Value: TypeAlias = numbers.Number | None
Operand: TypeAlias = "Expression | str | Value"
Accent: TypeAlias = Literal["hat", "bar", "tilde"]
Role: TypeAlias = Literal["estimator", "columns", "rss", "ess", "tss", "entry", "own", "label"]
RelationSign: TypeAlias = Literal["=", "≈", "≥", "≤", ">", "<", "≠", "∼", "⇒"]
_SERIES = (list, tuple, Iterator)


@dataclass_transform(eq_default=False, frozen_default=True)
class Node:
    """A part of a document. Each subclass that declares fields is a dataclass, and never changes."""

    # mypy holds that for every node. Holding it at run time slows each start, so only what users get does.
    _is_frozen = False

    def __init_subclass__(cls) -> None:
        if cls.__annotations__:
            dataclass(frozen=cls._is_frozen, repr=False, eq=False)(cls)

    def __post_init__(self) -> None:
        """Store lists as tuples, so that the node is hashable and a caller's later edits cannot change it."""
        for field, value in vars(self).items():
            if isinstance(value, _SERIES) and not hasattr(value, "_fields"):
                vars(self)[field] = _frozen(value)


def _frozen(items: Iterable[object]) -> tuple[object, ...]:
    return tuple([_frozen(item) if type(item) is list or type(item) is tuple else item for item in items])


class Expression(Node):
    """The operators build nodes and simplify nothing.

    Every command pays for each method that a dataclass generates, so expressions share one equality.
    """

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), *vars(self).values()))

    def __add__(self, other: Operand) -> Sum:
        return Sum((*(self.terms if isinstance(self, Sum) else (self,)), other))

    def __radd__(self, other: Operand) -> Sum:
        return Sum((other, self))

    def __sub__(self, other: Operand) -> Sum:
        return self + Negative(other)

    def __rsub__(self, other: Operand) -> Sum:
        return Sum((other, Negative(self)))

    def __neg__(self) -> Negative:
        return Negative(self)

    def __mul__(self, other: Operand) -> Product:
        return Product((self, other))

    def __rmul__(self, other: Operand) -> Product:
        return Product((other, self))

    def __truediv__(self, other: Operand) -> Quotient:
        return Quotient(self, other)

    def __rtruediv__(self, other: Operand) -> Quotient:
        return Quotient(other, self)

    def __pow__(self, exponent: Operand) -> Script:
        if isinstance(self, Script) and self.upper is None:
            return Script(self.base, self.lower, exponent)
        return Script(self, upper=exponent)

    def sub(self, index: Operand) -> Script:
        """This with a subscript."""
        return Script(self, index)

    @property
    def T(self) -> Transpose:
        return Transpose(self)


class Number(Expression):
    """A value. Its own significant `digits` or decimal `places` make it a decimal in every style."""

    value: Value
    digits: int | None = None
    places: int | None = None


class Symbol(Expression):
    """A Latin or Greek letter, such as "x" or "β". Several letters, such as "RSS", are set upright.

    `index` holds digits that are part of the name, as in X₁, and stay lowered even in plain text.
    A notation knows the estimator and the number of columns by their `role`, and most others by their
    letters. An "entry" is the h of H. It never renames one that is its author's "own", nor a "label",
    which also clashes with nothing. It may set a `matrix` or vector in bold.
    """

    letters: str
    bold: bool = False
    accent: Accent | None = None
    index: str = ""
    role: Role | None = None
    matrix: bool = False


class Name(Expression):
    """A user's name for something. It stays text in every format."""

    text: str


class Tex(Expression):
    """Mathematics that a user typed in TeX. It is typeset, not checked. `typed.tex` refuses anything else."""

    source: str


class Script(Expression):
    """A base with a subscript, a superscript or both."""

    base: Operand
    lower: Operand = None
    upper: Operand = None


class Transpose(Expression):
    """A base with a prime or a raised T."""

    base: Operand
    mark: Literal["prime", "T"] = "prime"


class Negative(Expression):
    """An operand after a minus sign."""

    operand: Operand


class Sum(Expression):
    """A term that is a Negative, or begins with a negative number, is written as subtracted."""

    terms: Sequence[Operand]


class Product(Expression):
    """Factors side by side, or with `dot` a dot between them."""

    factors: Sequence[Operand]
    dot: bool = False


class Quotient(Expression):
    """A fraction, stacked where there is room."""

    numerator: Operand
    denominator: Operand


class Root(Expression):
    """A square root."""

    radicand: Operand


class Hat(Expression):
    """A hat as wide as a name or expression. Where none can be drawn, it reads fitted(body)."""

    body: Operand


class Call(Expression):
    """A function, named by a string or an expression. Several arguments go in a Commas."""

    function: Operand
    argument: Operand


class Fenced(Expression):
    """A body in brackets or bars."""

    body: Operand
    fences: Literal["()", "[]", "||"] = "()"


class BigSum(Expression):
    """A sum with the sign Σ, and optional limits."""

    body: Operand
    lower: Operand = None
    upper: Operand = None


class Partial(Expression):
    """The partial derivative of `body` with respect to `variable`."""

    body: Operand
    variable: Operand


class Commas(Expression):
    """Items separated by commas."""

    items: Sequence[Operand]


class Range(Expression):
    """The positions first:last, in a subscript."""

    first: Operand
    last: Operand


class Given(Expression):
    """A body, a bar and a condition."""

    body: Operand
    condition: Operand


class Matrix(Expression):
    """Rows of entries in brackets."""

    rows: Sequence[Sequence[Operand]]


class Relation(Expression):
    """`=` is written `≈` when a side shows a rounded number. A Relation on the left continues a chain."""

    left: Operand
    sign: RelationSign
    right: Operand


class Annotated(Expression):
    """A figure with another in parentheses beneath it, as a coefficient over its standard error."""

    body: Operand
    note: Operand


def equals(first: Operand, second: Operand, *more: Operand) -> Relation:
    """first = second = ..."""
    relation = Relation(first, "=", second)
    for side in more:
        relation = Relation(relation, "=", side)
    return relation


def multiple(coefficient: Operand, unknown: Operand) -> Operand:
    """The term `coefficient unknown`, without a factor of 1, and None if it is exactly 0.

    An unknown of None makes a constant term.
    """
    value = coefficient.value if isinstance(coefficient, Number) else coefficient
    exact = None if value is None or isinstance(value, Expression | str) else known_rational(value)
    if exact == 0:
        return None
    if unknown is None:
        return Number(None) if coefficient is None else coefficient
    if exact in (1, -1):
        return unknown if exact == 1 else Negative(unknown)
    return Product((coefficient, unknown))


def linear_combination(terms: Iterable[tuple[Operand, Operand]]) -> Sum:
    """The sum of (coefficient, unknown) pairs, each written as `multiple` writes it."""
    multiples = (multiple(coefficient, unknown) for coefficient, unknown in terms)
    return Sum([term for term in multiples if term is not None])
