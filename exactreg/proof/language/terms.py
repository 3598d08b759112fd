"""Expressions and statements as trees. Every node knows its shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias


class Size(NamedTuple):
    """A number of rows or columns, such as n, 1 or k1 + k2: a constant plus multiples of dimensions."""

    constant: int
    multiples: tuple[tuple[str, int], ...] = ()  # Sorted by name, and without zeros.

    def times(self, factor: int) -> Size:
        multiples = tuple((name, factor * count) for name, count in self.multiples if factor)
        return Size(factor * self.constant, multiples)


Shape: TypeAlias = tuple[Size, Size]
ONE = Size(1)
SCALAR: Shape = (ONE, ONE)


def dimension(name: str) -> Size:
    return Size(0, ((name, 1),))


def total(sizes: Iterable[Size]) -> Size:
    constant = 0
    counts: Counter[str] = Counter()
    for size in sizes:
        constant += size.constant
        counts.update(dict(size.multiples))
    return Size(constant, tuple(sorted(item for item in counts.items() if item[1])))


class Op(StrEnum):
    """The operators of the claim language. The value of a function is its name in a claim."""

    NUMBER = "number"
    NAME = "name"
    IDENTITY = "I"
    ZEROS = "zeros"
    ONES = "ones"
    ADD = "add"
    NEG = "neg"
    MUL = "mul"
    DIV = "div"
    POWER = "power"
    TRANSPOSE = "transpose"
    INV = "inv"
    PINV = "pinv"
    TRACE = "tr"
    RANK = "rank"
    DET = "det"
    E = "E"
    VAR = "Var"
    COV = "Cov"
    HSTACK = "hstack"
    VSTACK = "vstack"


MOMENTS = (Op.E, Op.VAR, Op.COV)
CONSTANTS = (Op.IDENTITY, Op.ZEROS, Op.ONES)


class Term(NamedTuple):
    """An expression. A scalar and a 1 by 1 matrix are the same thing.

    | op | operands | value |
    |---|---|---|
    | NUMBER | none | an int, 0 or more |
    | NAME | none | a symbol, an abbreviation or a dimension |
    | IDENTITY, ZEROS, ONES | none: the shape says it all | |
    | ADD | two or more; `a - b` is ADD(a, NEG(b)) | |
    | MUL | two or more, multiplied from the left, where a 1 by 1 factor scales | |
    | DIV | a matrix and a scalar | |
    | POWER | one, square | an int, 0 or more |
    | NEG, TRANSPOSE, INV, PINV, TRACE, RANK, DET, E, VAR | one | |
    | COV | two columns | |
    | HSTACK, VSTACK | two or more | |

    Two other leaves never come from the parser. In the search, a NAME may hold a polynomial that is not yet
    written out. In a worked line that is ready to print, a NUMBER may hold the rows of a matrix.
    """

    op: Op
    operands: tuple[Term, ...]
    shape: Shape
    value: Any = None

    def walk(self) -> Iterator[Term]:
        """Every node, operands first. Abbreviations are not opened."""
        for operand in self.operands:
            yield from operand.walk()
        yield self


class Predicate(StrEnum):
    """The relations between two terms, and then the properties of one."""

    EQUAL = "="
    AT_LEAST = ">="
    GREATER = ">"
    UNEQUAL = "!="
    FULL_COLUMN_RANK = "full_column_rank"
    FULL_ROW_RANK = "full_row_rank"
    INVERTIBLE = "invertible"
    SYMMETRIC = "symmetric"
    IDEMPOTENT = "idempotent"
    ORTHOGONAL = "orthogonal"
    DIAGONAL = "diagonal"
    POSITIVE_DEFINITE = "positive_definite"
    POSITIVE_SEMIDEFINITE = "positive_semidefinite"
    BASIS_VECTOR = "basis_vector"
    POSITIVE = "positive"


RELATIONS = (Predicate.EQUAL, Predicate.AT_LEAST, Predicate.GREATER, Predicate.UNEQUAL)
PROPERTIES = tuple(predicate.value for predicate in Predicate if predicate not in RELATIONS)


class Statement(NamedTuple):
    """A relation between two terms of one shape, or a property of one term.

    `>=` and `>` say that the difference is symmetric, and positive semidefinite or definite.
    `!=` is for scalars.
    """

    predicate: Predicate
    sides: tuple[Term, ...]


def reachable(terms: Iterable[Term], let: Mapping[str, Term]) -> Iterator[Term]:
    """Every distinct node, operands first. An abbreviation comes after the nodes of its definition."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for part in (let[term.value],) if term.op == Op.NAME and term.value in let else term.operands:
                yield from visit(part)
            yield term

    for term in terms:
        yield from visit(term)
