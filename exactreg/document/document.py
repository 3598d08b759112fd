"""Documents, and the printing methods that they share with every result."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from exactreg.document.blocks import Block, Inline, Json
from exactreg.document.expressions import Node, Number
from exactreg.document.figures import UNDEFINED, Style, figure_of
from exactreg.errors import checks_flags, require_choice, whole_number
from exactreg.numbers import fraction_text, known_rational
from exactreg.numbers.precision import MAX_DIGITS

if TYPE_CHECKING:
    from exactreg.document.writer import Writer

FORMATS = ("text", "json", "latex", "markdown", "html")


class Printable:
    """Gives a result text, LaTeX, Markdown, HTML and JSON forms, and a display in notebooks."""

    __slots__ = ()

    def _document(self) -> Document:
        """The usual report. It is imported here, when it is first needed."""
        raise NotImplementedError

    @checks_flags
    def render(self, format: str = "text", standalone: bool = False) -> str:
        """This as text, json, latex, markdown or html. `standalone` makes LaTeX and HTML whole files."""
        return self._document()._write(format, standalone)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .txt, .json, .md, .html, .tex or .pdf file. The extension sets the format."""
        from exactreg.document.files import save

        save(path, lambda format: self.render(format, standalone=True))

    def to_latex(self, standalone: bool = False) -> str:
        """A fragment for `\\input`, or with `standalone` a file that pdflatex compiles."""
        return self.render("latex", standalone)

    def to_markdown(self) -> str:
        """Markdown with `$` mathematics, as Jupyter and Quarto read it."""
        return self.render("markdown")

    def to_html(self, standalone: bool = False) -> str:
        """HTML with MathML, which displays offline."""
        return self.render("html", standalone)

    def to_json(self) -> str:
        """The figures as JSON text."""
        return self.render("json")

    def __str__(self) -> str:
        return self.render()

    __repr__ = __str__
    _repr_html_ = to_html
    _repr_markdown_ = to_markdown


class Document(Printable, Node):
    """`data` is what JSON shows: nested dicts, lists, strings and numbers, or a function giving them."""

    title: Inline
    blocks: Sequence[Block]
    data: Json | Callable[[], Json] = None
    style: Style = Style()

    @checks_flags
    def styled(self, digits: int | None = None, fractions: bool | None = None) -> Document:
        """The same document with other significant digits, or with every rational as a fraction."""
        style = Style(
            self.style.digits if digits is None else whole_number("digits", digits, 1, MAX_DIGITS),
            self.style.fractions if fractions is None else fractions,
        )
        return Document(self.title, self.blocks, self.data, style)

    def figures(self) -> Json:
        """What JSON shows: the data, or else the text."""
        data = self.data() if callable(self.data) else self.data
        return {"text": str(self)} if data is None else data

    def fields(self) -> dict[str, Json]:
        """The figures of a document whose data have names, for another document to add to."""
        figures = self.figures()
        if not isinstance(figures, Mapping):
            raise TypeError(f"The data of this document are a {type(figures).__name__}, without names")
        return dict(figures)

    def _document(self) -> Document:
        return self

    def _write(self, format: str, standalone: bool) -> str:
        require_choice("format", format, FORMATS)
        if format == "json":
            import json  # Most commands print text, and start sooner without it.

            return json.dumps(_encoded(self.figures(), self.style), indent=2)
        return _writer(format)(self.style, standalone).write(self.title, self.blocks)


def _writer(format: str) -> type[Writer]:
    """Each writer is imported on first use, to keep the command's start quick."""
    if format == "text":
        from exactreg.document.text import TextWriter

        return TextWriter
    if format == "latex":
        from exactreg.document.latex import LatexWriter

        return LatexWriter
    if format == "markdown":
        from exactreg.document.markdown import MarkdownWriter

        return MarkdownWriter
    from exactreg.document.html import HtmlWriter

    return HtmlWriter


def _encoded(item: Json, style: Style) -> Json:
    """The data in JSON's own types. A number becomes its exact fraction and its decimal."""
    if item is None or isinstance(item, str | int):
        return item
    if isinstance(item, Mapping) or hasattr(item, "items"):
        return {str(key): _encoded(value, style) for key, value in item.items()}
    if isinstance(item, Iterable):
        return [_encoded(value, style) for value in item]
    number = item if isinstance(item, Number) else Number(item)
    figure = figure_of(Number(number.value, number.digits or style.digits, number.places), style)
    if figure == UNDEFINED:
        return None
    exact = known_rational(number.value)
    return {
        "exact": None if exact is None else fraction_text(exact),
        "decimal": figure.plain().replace("∞", "Infinity"),
    }
