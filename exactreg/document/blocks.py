"""The blocks that a document is made of, and the running text inside them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from exactreg.document.expressions import (
    Annotated,
    Number,
    Operand,
    Product,
    RelationSign,
    Sum,
    Value,
    equals,
    freeze_lists,
    multiple,
)
from exactreg.document.figures import Style

# A piece of running text, in which None is "undefined".
Span: TypeAlias = "Operand | Emphasis | Code"
Inline: TypeAlias = "Span | Sequence[Inline]"
# The data behind a document, as its JSON form shows them.
Json: TypeAlias = "str | Value | Number | Mapping[str, Json] | Iterable[Json]"


@dataclass(frozen=True, repr=False, eq=False)
class Emphasis:
    """Text in italics."""

    text: str


@dataclass(frozen=True, repr=False, eq=False)
class Code:
    """Text in a typewriter font, such as a formula or the name of a term."""

    text: str


class Block:
    """Something set on lines of its own."""

    def __post_init__(self) -> None:
        freeze_lists(self)


@dataclass(frozen=True, repr=False, eq=False)
class Heading(Block):
    """Level 1 is the first below the document's title."""

    content: Inline
    level: int = 1
    new_page: bool = False


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Paragraph(Block):
    """Running text, given as any number of pieces."""

    content: Inline

    def __init__(self, *content: Inline) -> None:
        object.__setattr__(self, "content", content)
        freeze_lists(self)


@dataclass(frozen=True, repr=False, eq=False)
class Items(Block):
    """A list with bullets or numbers."""

    items: Sequence[Inline]
    numbered: bool = False


@dataclass(frozen=True, repr=False, eq=False)
class Styled(Block):
    """Blocks whose numbers keep a style of their own."""

    blocks: Sequence[Block]
    style: Style


@dataclass(frozen=True, repr=False, eq=False)
class Facts(Block):
    """Pairs of a label and a value."""

    pairs: Sequence[tuple[Inline, Inline]]


@dataclass(frozen=True, repr=False, eq=False)
class Table(Block):
    """Rows of cells, in which "" is a blank. The header may be empty.

    `align` has a letter for each column: l, c, r, or d for the decimal point. By default a column
    with numbers is d and any other is l. A rule is drawn above each row whose index is in `rules`.
    The first `stub` columns are repeated when a wide table is split.
    """

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    align: str | None = None
    rules: Sequence[int] = ()
    stub: int = 1


@dataclass(frozen=True, repr=False, eq=False)
class Equation(Block):
    """An expression on display."""

    expression: Operand


@dataclass(frozen=True, repr=False, eq=False)
class ChainStep:
    """One line of a Chain."""

    expression: Operand
    reason: Inline = ""
    sign: RelationSign = "="


@dataclass(frozen=True, repr=False, eq=False)
class Chain(Block):
    """start = step = step ..., one step a line, each with its reason."""

    start: Operand
    steps: Sequence[ChainStep]


@dataclass(frozen=True, repr=False, eq=False)
class System(Block):
    """Equations aligned by unknown: row i of `terms` adds up to `totals[i]`, and None leaves a gap.

    With `total_first` they read `0 = a + b`.
    """

    terms: Sequence[Sequence[Operand]]
    totals: Sequence[Operand]
    total_first: bool = False


def linear_system(
    coefficients: Iterable[Iterable[Operand]], unknowns: Sequence[Operand], totals: Iterable[Operand]
) -> System:
    """The equations A u = t, written out."""
    return System([list(map(multiple, row, unknowns)) for row in coefficients], list(totals))


def annotated_equation(left: Operand, terms: Iterable[tuple[Operand, Operand, Operand]]) -> Equation:
    """left = a sum of (coefficient, variable, figure beneath). The constant's variable is None."""
    summands = [
        Annotated(coefficient, note)
        if variable is None
        else Product((Annotated(coefficient, note), variable))
        for coefficient, variable, note in terms
    ]
    return Equation(equals(left, Sum(summands)))


def spans(content: Inline) -> Iterator[Span]:
    """The pieces of running text, with nested sequences opened."""
    if isinstance(content, Sequence) and not isinstance(content, str):
        for part in content:
            yield from spans(part)
    else:
        yield content
