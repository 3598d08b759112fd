"""Several results, and plain text, joined into one document."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from exactreg.document import Block, Document, Heading, Items, Paragraph, Printable, Style, Styled
from exactreg.document.blocks import spans
from exactreg.errors import ExactregError

_HEADING = re.compile(r"^[ \t]*#+[ \t]+(\S.*)", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_UNTITLED = {"vif": "Variance inflation", "partial_correlations": "Partial correlations"}


def handout(title: str, *parts: Printable | str) -> Document:
    """One document from results that print, such as derivations, fits and exercises, and from plain text.

    In a text, a line such as "# Homework" is a heading, and a blank line ends a paragraph. A result stands
    under its own title, unless it is the first under such a heading. It keeps its digits and fractions.
    """
    if not isinstance(title, str):
        raise ExactregError(f"A handout starts with its title, as text, not {type(title).__name__}.")
    blocks: list[Block] = []
    results: list[Document] = []
    is_headed = False
    for number, part in enumerate(parts, 1):
        if isinstance(part, str):
            blocks += _prose(part)
            is_headed |= bool(_HEADING.search(part))
        elif isinstance(part, Printable):
            results.append(result := part._document())
            blocks += [Heading(result.title)] if result.title and not is_headed else []
            styled = result.blocks if result.style == Style() else [Styled(result.blocks, result.style)]
            blocks += _nested(styled)
            is_headed = False
        else:
            raise ExactregError(
                f"Part {number} must be text or a result that prints, not {type(part).__name__}."
            )
    return Document(title, blocks, lambda: {"title": title, "results": [each.figures() for each in results]})


def booklet(title: str, chapters: Sequence[Document]) -> Document:
    """Numbered chapters, after a list of them."""
    contents = Document("", [Items([chapter.title for chapter in chapters], numbered=True)])
    numbered = (Document([f"{n}. ", each.title], each.blocks) for n, each in enumerate(chapters, 1))
    return handout(title, contents, *numbered)


def _prose(text: str) -> Iterator[Block]:
    for place, piece in enumerate(_HEADING.split(text)):
        if place % 2:
            yield Heading(piece.strip())
        else:
            paragraphs = filter(str.strip, _BLANK_LINE.split(piece))
            yield from (Paragraph(" ".join(each.split())) for each in paragraphs)


def _nested(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same blocks, with every heading one level lower."""
    for block in blocks:
        match block:
            case Heading(content, level, new_page):
                yield Heading(content, level + 1, new_page)
            case Styled(inner, style):
                yield Styled(list(_nested(inner)), style)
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
