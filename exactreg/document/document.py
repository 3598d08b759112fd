"""A titled sequence of blocks, with the data behind it."""

from __future__ import annotations

import importlib
import os
from collections.abc import Sequence
from typing import Any

from exactreg.document.blocks import Block, Inline
from exactreg.document.figures import Style
from exactreg.document.node import Node
from exactreg.errors import checks_flags, require_choice, whole_number
from exactreg.numbers.precision import MAX_DIGITS
from exactreg.printable import FORMATS, Printable

# Each is imported on first use, to keep the command's start quick.
WRITERS = {"text": "TextWriter", "latex": "LatexWriter", "markdown": "MarkdownWriter", "html": "HtmlWriter"}


class Document(Printable, Node):
    """`data` is what JSON shows: nested dicts, lists, strings and numbers, or a function giving them."""

    title: Inline
    blocks: Sequence[Block]
    data: Any = None
    style: Style = Style()

    @checks_flags
    def styled(self, digits: int | None = None, fractions: bool | None = None) -> Document:
        """The same document with other significant digits, or with every rational as a fraction."""
        style = Style(
            self.style.digits if digits is None else whole_number("digits", digits, 1, MAX_DIGITS),
            self.style.fractions if fractions is None else fractions,
        )
        return Document(self.title, self.blocks, self.data, style)

    def figures(self) -> Any:
        """What JSON shows: the data, or else the text."""
        data = self.data() if callable(self.data) else self.data
        return {"text": str(self)} if data is None else data

    def _document(self) -> Document:
        return self

    def _write(self, format: str, standalone: bool) -> str:
        require_choice("format", format, FORMATS)
        if format == "json":
            from exactreg.document.json_data import write_json

            return write_json(self.figures(), self.style)
        writer = getattr(importlib.import_module(f"exactreg.document.{format}"), WRITERS[format])
        return writer(self.style, standalone).write(self.title, self.blocks)

    def _save(self, path: str | os.PathLike[str]) -> None:
        from exactreg.document.files import save

        save(self, path)
