"""Several documents as one."""

from collections.abc import Mapping

from exactreg.document import Block, Document, Heading

_UNTITLED = {"vif": "Variance inflation", "partial_correlations": "Partial correlations"}


def joined(
    main: Document, before: Mapping[str, Document] | None = None, after: Mapping[str, Document] | None = None
) -> Document:
    """The main document with others as sections. In JSON, each of them stands under its key."""
    before, after = before or {}, after or {}
    if not before and not after:
        return main
    blocks = [*_sections(before), *([Heading("Fit")] if before else []), *main.blocks, *_sections(after)]
    return Document(
        main.title,
        blocks,
        lambda: {**main.figures(), **{key: part.figures() for key, part in {**before, **after}.items()}},
    )


def _sections(parts: Mapping[str, Document]) -> list[Block]:
    # A title's first piece names the report; the rest repeats the formula.
    blocks: list[Block] = []
    for key, part in parts.items():
        title = part.title or _UNTITLED[key]
        blocks += [Heading(title if isinstance(title, str) else title[0]), *part.blocks]
    return blocks
