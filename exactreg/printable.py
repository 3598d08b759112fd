"""The printing methods shared by documents and by every result."""

import os
from typing import Any

from exactreg.errors import checks_flags

FORMATS = ("text", "json", "latex", "markdown", "html")


class Printable:
    """Gives a result text, LaTeX, Markdown, HTML and JSON forms, and a display in notebooks."""

    __slots__ = ()

    def _document(self) -> Any:
        """The usual report. It is imported here, when it is first needed."""
        raise NotImplementedError

    @checks_flags
    def render(self, format: str = "text", standalone: bool = False) -> str:
        """This as text, json, latex, markdown or html. `standalone` makes LaTeX and HTML whole files."""
        return self._document()._write(format, standalone)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .txt, .json, .md, .html, .tex or .pdf file. The extension sets the format."""
        self._document()._save(path)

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

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()
