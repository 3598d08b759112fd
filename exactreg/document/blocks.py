"""The blocks that a document is made of, and the running text inside them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

from exactreg.document import expressions as ex
from exactreg.document.expressions import Node, Number, Operand, RelationSign, Value
from exactreg.document.figures import Style

if TYPE_CHECKING:
    from exactreg.document.images import Diagram, Raster

# A piece of running text, in which None is "undefined".
Span: TypeAlias = "Operand | Emphasis | Code | Strong | Link"
Inline: TypeAlias = "Span | Sequence[Inline]"
# The data behind a document, as its JSON form shows them.
Json: TypeAlias = "str | Value | Number | Mapping[str, Json] | Iterable[Json]"


class Emphasis(Node):
    """Text in italics."""

    text: str


class Strong(Node):
    """Text in bold."""

    text: str
    italic: bool = False


class Link(Node):
    """Text that leads to a web address, which holds only characters that need no quoting."""

    text: str
    address: str


class Code(Node):
    """Text in a typewriter font, such as a formula or the name of a term."""

    text: str


class Reported(ex.Expression):
    """A cell of a journal's table: a decimal with its own digits, and any stars or brackets."""

    value: Value
    places: int | None = None
    stars: int = 0
    bracketed: bool = False


class Block(Node):
    """Something set on lines of its own."""


class Heading(Block):
    """Level 1 is the first below the document's title."""

    content: Inline
    level: int = 1
    new_page: bool = False
    anchor: str = ""  # Letters, digits and hyphens, by which a Contents finds it.


class Contents(Block):
    """A numbered list of headings, with page numbers in LaTeX and links in HTML."""

    headings: Sequence[Heading]


class Paragraph(Block):
    """Running text, given as any number of pieces."""

    content: Inline

    def __init__(self, *content: Inline) -> None:
        object.__setattr__(self, "content", content)
        self.__post_init__()


class Items(Block):
    """A list with bullets or numbers."""

    items: Sequence[Inline]
    numbered: bool = False


class Outline(Block):
    """A list whose items hold blocks. It is numbered from `first`, or has bullets."""

    items: Sequence[Sequence[Block]]
    first: int | None = None


class Quotation(Block):
    """Blocks set in from the margin."""

    blocks: Sequence[Block]


class Verbatim(Block):
    """Lines of code, as they were typed."""

    lines: Sequence[str]


class Rule(Block):
    """A line across the page."""


class Styled(Block):
    """Blocks whose numbers keep a style of their own."""

    blocks: Sequence[Block]
    style: Style


class Rounded(Block):
    """Blocks whose long fractions were never formed. `in_fractions` forms them, if the style asks for it."""

    blocks: Sequence[Block]
    in_fractions: Callable[[], Sequence[Block]]


def resolved(blocks: Sequence[Block], style: Style) -> list[Block]:
    """The blocks with each `Rounded` replaced by those that the style asks for."""
    result: list[Block] = []
    for block in blocks:
        if isinstance(block, Rounded):
            result += resolved(block.in_fractions() if style.fractions else block.blocks, style)
        else:
            result.append(
                Styled(resolved(block.blocks, block.style), block.style)
                if isinstance(block, Styled)
                else block
            )
    return result


class Facts(Block):
    """Pairs of a label and a value."""

    pairs: Sequence[tuple[Inline, Inline]]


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


class Equation(Block):
    """An expression on display. `tag` stands in the right margin. `ending` is a comma or a stop."""

    expression: Operand
    tag: str = ""
    ending: str = ""


class ChainStep(Node):
    """One line of a Chain."""

    expression: Operand
    reason: Inline = ""
    sign: RelationSign = "="
    tag: str = ""
    ending: str = ""


class Chain(Block):
    """start = step = step ..., one step a line, each with its reason."""

    start: Operand
    steps: Sequence[ChainStep]


class Theorem(Block):
    """A statement that is set off from the text."""

    heading: Inline
    blocks: Sequence[Block]


class System(Block):
    """Equations aligned by unknown: row i of `terms` adds up to `totals[i]`, and None leaves a gap.

    With `total_first` they read `0 = a + b`.
    """

    terms: Sequence[Sequence[Operand]]
    totals: Sequence[Operand]
    total_first: bool = False


class Picture(Block):
    """An image above its caption. `title` says what it shows, for formats and readers that cannot see it.

    The image is drawn only when a format shows it, from the `names` that stand in it.
    """

    draw: "Callable[..., Diagram | Raster]"
    caption: Inline = ""
    title: str = ""
    names: Sequence[Inline] = ()

    def image(self) -> "Diagram | Raster":
        return self.draw(*self.names)

    def words(self) -> Inline:
        """What stands for the picture where it cannot be shown."""
        return [self.title, ". " * bool(self.title and self.caption), self.caption]


class Comments(Block):
    """Lines that a whole LaTeX file holds and does not print. A fragment leaves its host's comments alone."""

    lines: Sequence[str]


class Message(Block):
    """Lines as compilers print them, which are never wrapped, and the blocks that explain them."""

    lines: Sequence[str]
    details: Sequence[Block] = ()


class MarkedLine(Node):
    """A relation in someone else's LaTeX, with a mark in the margin."""

    place: str
    left: str
    right: str  # With its sign.
    mark: str
    tone: Literal["good", "bad", "warning", "plain"]
    note: str = ""


class MarkedLines(Block):
    """Only HTML shows these: the other formats would hand the quoted LaTeX to TeX, which runs it."""

    title: str
    groups: Sequence[Sequence[MarkedLine]]


def linear_system(
    coefficients: Iterable[Iterable[Operand]], unknowns: Sequence[Operand], totals: Iterable[Operand]
) -> System:
    """The equations A u = t, written out."""
    return System([list(map(ex.multiple, row, unknowns)) for row in coefficients], list(totals))


def annotated_equation(left: Operand, terms: Iterable[tuple[Operand, Operand, Operand]]) -> Equation:
    """left = a sum of (coefficient, variable, figure beneath). The constant's variable is None."""
    annotated = ((ex.Annotated(coefficient, note), variable) for coefficient, variable, note in terms)
    summands = [figure if variable is None else figure * variable for figure, variable in annotated]
    return Equation(ex.equals(left, ex.Sum(summands)))


def spans(content: Inline) -> Iterator[Span]:
    """The pieces of running text, with nested sequences opened."""
    if isinstance(content, Sequence) and not isinstance(content, str):
        for part in content:
            yield from spans(part)
    else:
        yield content


def spelt_link(text: str, address: str) -> str:
    """A link for a page on which nothing can be clicked."""
    return text if text == address.removeprefix("mailto:") else f"{text} ({address})"
