"""The options that say where and how a document is written."""

import functools
import io
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from exactreg.errors import ExactregError
from exactreg.printable import FORMATS

Decorator = Callable[[Any], Any]


def stacked(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


output_options = stacked(
    click.option("--format", "format_", type=click.Choice(FORMATS), help="The default is text."),
    click.option(
        "-o", "--output", metavar="FILE", help="Write a .txt, .json, .md, .html, .tex or .pdf file."
    ),
)
number_options = stacked(
    click.option("--digits", type=int, help="Significant digits to print. The default is 6."),
    click.option("--fractions", is_flag=True, help="Print every rational number as a fraction."),
)


def emit(result: Any, options: dict[str, Any], *sources: str) -> None:
    """Print or save a result. `sources` are the input files, which the output must not replace."""
    from exactreg.document import Document
    from exactreg.document.files import EXTENSIONS

    document = result if isinstance(result, Document) else result._document()
    document = document.styled(options.get("digits"), options.get("fractions") or None)
    path, format_ = options["output"], options["format_"]
    if path in (None, "-"):
        click.echo(document.render(format_ or "text"))
        return
    _require_not_input(path, sources)
    for key in ("plot", "certificate"):
        if options.get(key) and os.path.realpath(options[key]) == os.path.realpath(path):
            raise ExactregError(f"--{key} and --output both name '{path}'. Give each its own file.")
    implied = EXTENSIONS.get(os.path.splitext(path)[1].lower())
    if format_ and implied and implied != format_:
        raise ExactregError(f"--format is {format_}, but the name '{path}' asks for {implied}.")
    document.save(path)


def emit_titles(titles: Mapping[str, str], options: dict[str, Any]) -> None:
    """A catalogue. As plain text it has one entry a line and no heading, for scripts to read."""
    if options["output"] in (None, "-") and options["format_"] in (None, "text"):
        click.echo("\n".join(f"{name:{max(map(len, titles))}}  {title}" for name, title in titles.items()))
        return
    from exactreg.document import Code, Document, Table

    table = Table(["Name", "Title"], [[Code(name), title] for name, title in titles.items()])
    emit(Document("Catalogue", [table], dict(titles)), options)


def save_plot(figure: Any, path: str, *sources: str) -> None:
    from exactreg.document.files import write_whole

    kind = os.path.splitext(path)[1].lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise ExactregError(
            f"Cannot tell a plot's format from the name '{path}'. End it in .png, .svg or .pdf."
        )
    _require_not_input(path, sources)
    figure.savefig(picture := io.BytesIO(), format=kind, dpi=150)
    write_whole(path, picture.getvalue())


def _require_not_input(path: str, sources: Sequence[str]) -> None:
    for source in sources:
        try:
            read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(os.path.expanduser(source))
            same = os.path.samestat(read, os.stat(os.path.expanduser(path)))
        except (OSError, ValueError):  # A new output, or a source that is no file.
            continue
        if same:
            raise ExactregError(f"The output '{path}' is the input file. Choose another name.")
