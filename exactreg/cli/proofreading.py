"""The command that proofreads lecture notes."""

import os
import sys
from typing import Unpack

import click

from exactreg.cli.options import OutputOptions, spare_the_collector
from exactreg.cli.output import emit, output_options
from exactreg.errors import ExactregError


@click.command(short_help="Find the wrong steps in lecture notes.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--model",
    metavar="M",
    help="standard, simple, oneway, twoway, or a file of declarations. By default it is guessed.",
)
@click.option("--all", "every_step", is_flag=True, help="Give every step a line, with its reason.")
@click.option("--timeout", type=float, default=120, show_default=True, help="Seconds for each file.")
@output_options
def proofread(
    files: tuple[str, ...],
    model: str | None,
    every_step: bool,
    timeout: float,
    **options: Unpack[OutputOptions],
) -> None:
    """Check every step of the displayed equations in each FILE: .tex, .md, .qmd, .Rmd or .ipynb.

    The exit code is 1 if a step is wrong, 2 for bad input, and otherwise 0, even if steps are doubtful or
    skipped. A comment such as "% exactreg: let u_i = eps_i" declares a name from there on.

    \b
    Examples:
      exactreg proofread notes.tex --model simple
      exactreg proofread week*.qmd --model course.model -o marked.html
    """
    spare_the_collector()
    from exactreg.proofreading import judging
    from exactreg.proofreading.reading.files import files_of
    from exactreg.reports.proofreading import findings

    results, refusals = [], []
    for file in files:
        try:
            results.append(judging.proofread(file, model, timeout))
        except ExactregError as error:  # One bad file does not cost the findings of the others.
            refusals.append(str(error))
    if results:
        sources = [*files, *([model] if model else [])]
        if os.path.exists(os.path.expanduser(options["output"] or "")):
            sources += [name for each in results if os.path.isfile(each.file) for name in files_of(each.file)]
        emit(findings(results, every_step), options, *sources)
    if refusals:
        raise ExactregError("\n".join(dict.fromkeys(refusals)))
    sys.exit(1 if any(result.counts["wrong"] for result in results) else 0)
