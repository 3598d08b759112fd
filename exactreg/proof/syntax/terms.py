"""Expressions and statements as trees. Every node knows its shape."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import count, repeat
from typing import Any, NamedTuple, TypeAlias, assert_never


class Size(NamedTuple):
    """A number of rows or columns, such as n, 1 or k1 + k2: a constant plus multiples of dimensions."""

    constant: int
    multiples: tuple[tuple[str, int], ...] = ()  # Sorted by name, and without zeros.

    def times(self, factor: int) -> Size:
        multiples = tuple((name, factor * each) for name, each in self.multiples if factor)
        return Size(factor * self.constant, multiples)


Shape: TypeAlias = tuple[Size, Size]
ONE = Size(1)
SCALAR: Shape = (ONE, ONE)


def dimension(name: str) -> Size:
    return Size(0, ((name, 1),))


def total(sizes: Iterable[Size]) -> Size:
    constant = 0
    counts: dict[str, int] = {}
    for size in sizes:
        constant += size.constant
        for name, multiple in size.multiples:
            counts[name] = counts.get(name, 0) + multiple
    return Size(constant, tuple(sorted(item for item in counts.items() if item[1])))


class Index(NamedTuple):
    """A variable over 1 to `size`.

    A `fixed` index is free in the claim: it is one row throughout, and is never summed over. Where any other
    index is free in a statement, the statement holds for each of its values.
    """

    name: str
    size: Size
    fixed: bool = False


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
    ROW = "row"
    SPAN = "span"
    WITHOUT = "without"
    SUM = "sum"
    SQRT = "sqrt"
    LOG = "log"
    EXP = "exp"
    PI = "pi"
    DIFF = "diff"


MOMENTS = (Op.E, Op.VAR, Op.COV)
CONSTANTS = (Op.IDENTITY, Op.ZEROS, Op.ONES)
INDEXED = (Op.ROW, Op.WITHOUT, Op.SUM)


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
    | ROW | none: the column of an identity at an index | the index, or one for each axis, as a tuple |
    | SPAN | none: a block of columns of an identity | the sizes before it, of it, and after it |
    | WITHOUT | none: an identity without the column at an index | the index, as a tuple |
    | SUM | one, of any shape | a tuple of indices |
    | SQRT, LOG, EXP | a scalar | |
    | PI | none | |
    | DIFF | a scalar, and the NAME of the symbol that it is differentiated by | |

    A subscript is a product: `H[i,j]` is ROW(i)'*H*ROW(j), `X[-i]` is WITHOUT(i)'*X, and `b[1]` is SPAN'*b.
    The column whose entries are `f` is the SUM of ROW(i)*f.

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
    BINARY = "binary"  # Each entry is 0 or 1.
    INDICATOR = "indicator"  # Each row is a basis vector, and no column is zero.
    NORMAL = "normal"  # Random symbols that are jointly normal.
    INDEPENDENT = "independent"
    # The first side has this distribution, and the others are its parameters.
    GAUSSIAN = "N"
    CHI_SQUARED = "chi2"
    STUDENT = "t"
    FISHER = "F"
    BETA = "Beta"
    # The first side is the objective. Each variable's NAME follows, and then each one's optimal value.
    ARGMIN = "argmin"
    ARGMAX = "argmax"


RELATIONS = (Predicate.EQUAL, Predicate.AT_LEAST, Predicate.GREATER, Predicate.UNEQUAL)
DISTRIBUTIONS = (
    Predicate.GAUSSIAN,
    Predicate.CHI_SQUARED,
    Predicate.STUDENT,
    Predicate.FISHER,
    Predicate.BETA,
)
OPTIMA = (Predicate.ARGMIN, Predicate.ARGMAX)
LAWS = (Predicate.NORMAL, Predicate.INDEPENDENT, *DISTRIBUTIONS)  # These are not about one random value.
COMPOUND = (*LAWS, *OPTIMA)
PROPERTIES = tuple(predicate.value for predicate in Predicate if predicate not in (*RELATIONS, *COMPOUND))


class Statement(NamedTuple):
    """A relation between two terms of one shape, a property of one term, or one of `COMPOUND`.

    `>=` and `>` say that the difference is symmetric, and positive semidefinite or definite.
    `!=` is for scalars.
    """

    predicate: Predicate
    sides: tuple[Term, ...]


def parts_of(term: Term, let: Mapping[str, Term]) -> tuple[Term, ...]:
    """The operands, or the definition of an abbreviation."""
    return (let[term.value],) if term.op == Op.NAME and term.value in let else term.operands


def reachable(terms: Iterable[Term], let: Mapping[str, Term]) -> Iterator[Term]:
    """Every distinct node, operands first. An abbreviation comes after the nodes of its definition."""
    seen: dict[Term, None] = {}

    def visit(parts: Iterable[Term]) -> None:
        for term in parts:
            if term not in seen:
                if term.operands:
                    visit(term.operands)
                elif term.value in let:
                    visit(parts_of(term, let))
                seen[term] = None

    visit(terms)
    return iter(seen)


def free_indices(term: Term, let: Mapping[str, Term]) -> frozenset[Index]:
    """The indices that no sum binds. An abbreviation may hold fixed ones."""
    found: dict[Term, frozenset[Index]] = {}
    for node in reachable([term], let):
        inner = frozenset[Index]().union(*(found[part] for part in parts_of(node, let)))
        own = frozenset(node.value if node.op in INDEXED else ())
        found[node] = inner - own if node.op == Op.SUM else inner | own
    return found[term]


def is_general(term: Term, bound: tuple[Index, ...] = ()) -> bool:
    """Whether the term has a free index that is not fixed. No abbreviation has one."""
    op, operands, _, value = term
    if not operands:
        return op in INDEXED and any(not index.fixed and index not in bound for index in value)
    return any(map(is_general, operands, repeat(bound + value if op in INDEXED else bound)))


def reindexed(term: Term, indices: Mapping[Index, Index]) -> Term:
    """The term with other free indices. A sum that would capture one gets a new index of its own."""
    if term.op == Op.SUM:
        inner = {old: new for old, new in indices.items() if old not in term.value}
        taken = {index for node in term.walk() if node.op in INDEXED for index in node.value}
        for index in [index for index in term.value if index in inner.values()]:
            names = (index._replace(name=f"{index.name}{at}") for at in count(1))
            inner[index] = next(each for each in names if each not in (*taken, *inner.values()))
        indices = inner
    value = tuple(indices.get(index, index) for index in term.value) if term.op in INDEXED else term.value
    return Term(term.op, tuple(reindexed(operand, indices) for operand in term.operands), term.shape, value)


def sizes_of(term: Term) -> list[Size]:
    """The sizes that must be at least 1 for this node to exist."""
    if term.op == Op.SPAN:
        return [*term.shape, *(total([size, ONE]) for size in term.value)]
    return [*term.shape, *(index.size for index in term.value)] if term.op in INDEXED else [*term.shape]


def degree_of(term: Term, degrees: Sequence[float]) -> float:
    """The degree of a term in a symbol, from those of its operands. It is infinite for a non-polynomial."""
    match term.op:
        case Op.MUL | Op.COV:
            return sum(degrees)
        case Op.ADD | Op.NEG | Op.TRANSPOSE | Op.TRACE | Op.HSTACK | Op.VSTACK | Op.E:
            return max(degrees)
        case Op.POWER:
            return degrees[0] * max(term.value, 1)
        case Op.VAR:
            return 2 * degrees[0]
        case Op.DIV | Op.INV | Op.PINV | Op.RANK | Op.DET:
            return math.inf if degrees[-1] else degrees[0]
        case Op.SUM:
            return degrees[0]
        case Op.DIFF:
            return max(degrees[0] - degrees[1], 0)
        case Op.SQRT | Op.LOG | Op.EXP:
            return math.inf if degrees[0] else 0
        case Op.ROW | Op.SPAN | Op.WITHOUT | Op.PI:
            return 0
        case Op.NUMBER | Op.NAME | Op.IDENTITY | Op.ZEROS | Op.ONES:
            return 0  # The caller looks up a name.
        case _:
            assert_never(term.op)
