"""Several results, plots and texts, joined into one document."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from exactreg.document import (
    Block,
    Document,
    Equation,
    Heading,
    Json,
    Printable,
    Styled,
)
from exactreg.document.blocks import spans
from exactreg.document.labels import continued
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_UNTITLED = {"vif": "Variance inflation", "partial_correlations": "Partial correlations"}


def handout(title: str, *parts: Printable | Figure | Axes | str) -> Document:
    """One document from results that print, such as derivations, fits and exercises, plots, and text.

    A text is Markdown, with mathematics between dollars. A result stands under its own title, unless it is
    the first under a heading of a text. It keeps its digits and fractions.
    """
    from exactreg.document.prose import prose  # slow to import
    from exactreg.document.tex_macros import Macros
    from exactreg.document.typed import mixed
    from exactreg.reports.canvas import picture_of

    if not isinstance(title, str):
        raise ExactregError(f"A handout starts with its title, as text, not {type(title).__name__}.")
    blocks: list[Block] = []
    results: list[Callable[[], Json]] = []
    is_headed = False
    depth, macros = 1, Macros()
    for number, part in enumerate(parts, 1):
        if isinstance(part, str):
            try:
                blocks += (written := prose(part, macros))
            except ExactregError as error:
                raise ExactregError(f"In part {number}: {error}") from error
            levels = [block.level for block in written if isinstance(block, Heading)]
            is_headed, depth = is_headed or bool(levels), levels[-1] if levels else depth
        elif isinstance(part, Printable):
            result = part._document()
            results.append(result.figures)
            own: list[Block] = [Heading(result.title, depth)] if result.title and not is_headed else []
            own += _nested(continued(result.blocks, after=blocks), depth)
            blocks.append(Styled(own, result.style))
            is_headed = False
        elif picture := picture_of(part):
            blocks.append(picture)
            is_headed = False
            results.append({"picture": picture.title, "caption": str(picture.caption)}.copy)
        else:
            raise ExactregError(
                f"Part {number} must be text, a plot or a result that prints, not {type(part).__name__}."
            )
    heading = [piece.expression if isinstance(piece, Equation) else piece for piece in mixed(title)]
    return Document(
        title if heading == [title] else heading,
        blocks,
        lambda: {"title": title, "results": [figures() for figures in results]},
    )


def _nested(blocks: Iterable[Block], depth: int) -> Iterator[Block]:
    """The same blocks, with every heading `depth` levels lower."""
    for block in blocks:
        match block:
            case Heading(level=level):
                yield replace(block, level=level + depth)
            case Styled(inner, style):
                yield Styled(list(_nested(inner, depth)), style)
            case _:
                yield block


def joined(main: Document, before: Mapping[str, Document], after: Mapping[str, Document]) -> Document:
    """The main document with others as sections. In JSON, each of them stands under its key."""
    if not before and not after:
        return main
    blocks = [*_sections(before), *([Heading("Fit")] if before else []), *main.blocks, *_sections(after)]
    parts = {**before, **after}
    return Document(main.title, blocks, lambda: main.fields() | {key: parts[key].figures() for key in parts})


def _sections(parts: Mapping[str, Document]) -> Iterator[Block]:
    for key, part in parts.items():
        # A title's first piece names the report; the rest repeats the formula.
        yield Heading(next(spans(part.title or _UNTITLED[key])))
        yield from part.blocks
