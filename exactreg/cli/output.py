"""The options that say where and how a document is written."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from exactreg.cli.options import OutputOptions, stacked
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from exactreg.document import Printable
    from exactreg.document.notation import Notation

_NOTATION_FILE = "exactreg.notation"


def _read_notation(context: click.Context, option: click.Parameter, path: str | None) -> Notation | None:
    """A bad file is refused before any work is done."""
    if path is None:
        return None
    from exactreg.document import notation

    context.meta[_NOTATION_FILE] = path
    return notation.Notation.read(path)


_FORMATS = ("text", "json", "latex", "markdown", "html")
notation_option = click.option(
    "--notation", metavar="FILE", callback=_read_notation, help="A book's notation, in TOML."
)
output_options = stacked(
    click.option("--format", "format_", type=click.Choice(_FORMATS), help="The default is text."),
    click.option(
        "-o", "--output", metavar="FILE", help="Write a .txt, .json, .md, .html, .tex, .pdf or .docx file."
    ),
    click.option("--slides", is_flag=True, help="Write beamer slides, as LaTeX or PDF."),
    notation_option,
)
number_options = stacked(
    click.option("--digits", type=int, help="Significant digits to print. The default is 6."),
    click.option("--fractions", is_flag=True, help="Print every rational number as a fraction."),
)


def emit(result: Printable, options: OutputOptions, *sources: str) -> None:
    """Print or save a result. It must replace neither the input files in `options` nor `sources`."""
    document = result._document().styled(options.get("digits"), options.get("fractions") or None)
    document = document.styled(notation=options.get("notation"))
    path, format_ = options["output"], options["format_"]
    slides = options.get("slides", False)
    if path is None or path == "-":
        click.echo(document.render(format_ or ("latex" if slides else "text"), slides=slides))
        return
    from exactreg.document.files import EXTENSIONS

    require_not_input(path, options, sources)
    for key in ("plot", "certificate"):
        if (other := options.get(key)) and os.path.realpath(str(other)) == os.path.realpath(path):
            raise ExactregError(f"--{key} and --output both name '{path}'. Give each its own file.")
    implied = EXTENSIONS.get(os.path.splitext(path)[1].lower())
    if format_ and implied and implied != format_:
        raise ExactregError(f"--format is {format_}, but the name '{path}' asks for {implied}.")
    document.save(path, slides)


def emit_titles(titles: Mapping[str, str], options: OutputOptions) -> None:
    """A catalogue. As plain text it has one entry a line and no heading, for scripts to read."""
    if (
        options["output"] in (None, "-")
        and options["format_"] in (None, "text")
        and not options.get("slides")
    ):
        click.echo("\n".join(f"{name:{max(map(len, titles))}}  {title}" for name, title in titles.items()))
        return
    from exactreg.document import Code, Document, Table

    table = Table(["Name", "Title"], [[Code(name), title] for name, title in titles.items()])
    emit(Document("Catalogue", [table], dict(titles)), options)


def save_plot(figure: Figure, path: str, options: OutputOptions, *sources: str) -> None:
    from exactreg.document.files import write_whole

    kind = os.path.splitext(path)[1].lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise ExactregError(
            f"Cannot tell a plot's format from the name '{path}'. End it in .png, .svg or .pdf."
        )
    require_not_input(path, options, sources)
    figure.savefig(picture := io.BytesIO(), format=kind, dpi=150)
    write_whole(path, picture.getvalue())


def require_not_input(path: str, options: OutputOptions, sources: Sequence[str]) -> None:
    named = [str(options.get(key)) for key in ("data", "covariance", "predict", "other") if options.get(key)]
    named += filter(None, [click.get_current_context().meta.get(_NOTATION_FILE)])
    for source in (*named, *sources):
        try:
            read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(os.path.expanduser(source))
            same = os.path.samestat(read, os.stat(os.path.expanduser(path)))
        except (OSError, ValueError):  # A new output, or a source that is no file.
            continue
        if same:
            raise ExactregError(f"The output '{path}' is the input file. Choose another name.")
