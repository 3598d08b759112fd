"""The command that sets exercises."""

from __future__ import annotations

import os
from typing import Unpack

import click

import exactreg
from exactreg.cli.options import OutputOptions
from exactreg.cli.output import emit, output_options
from exactreg.errors import ExactregError

_EXPORTS = {".csv": "csv", ".xml": "moodle"}


class _ExerciseOptions(OutputOptions):
    key: bool
    csv: bool
    moodle: bool
    moodle_kind: str | None


@click.command()
@click.option("--rows", default=8, show_default=True, help="From predictors + 2 to 30.")
@click.option("--predictors", default=2, show_default=True, help="From 1 to 4.")
@click.option("--seed", default=1, show_default=True, help="The same seed gives the same problems.")
@click.option("--variants", type=int, help="Set this many different problems.")
@click.option("--orthogonal", is_flag=True, help="Make the predictors uncorrelated.")
@click.option(
    "--questions",
    metavar="LIST",
    multiple=True,
    help="Any of equations, estimates, anova, tests, prediction, leverage. The default is all.",
)
@click.option("--key", is_flag=True, help="Print the worked key instead of the questions.")
@click.option("--csv", is_flag=True, help="Print the data as CSV. Implied by -o FILE.csv.")
@click.option("--moodle", is_flag=True, help="Print Moodle XML. Implied by -o FILE.xml.")
@click.option("--moodle-kind", metavar="KIND", help="cloze (the default) or numerical.")
@output_options
def exercise(
    rows: int,
    predictors: int,
    seed: int,
    variants: int | None,
    orthogonal: bool,
    questions: tuple[str, ...],
    **options: Unpack[_ExerciseOptions],
) -> None:
    """Set regression problems that can be worked by hand.

    \b
    Examples:
      exactreg exercise --rows 8 --predictors 2 --variants 30 --seed 1 -o sheet.tex
      exactreg exercise --variants 30 --key -o key.pdf
      exactreg exercise --variants 30 --questions estimates,tests -o quiz.xml
    """
    from exactreg.exercises.solution import QUESTIONS

    product = _product(options)
    settings = (rows, predictors, seed, orthogonal, ",".join(questions) if questions else QUESTIONS)
    paper = exactreg.exercise(*settings) if variants is None else exactreg.variants(variants, *settings)
    if product == "csv":
        _export(paper.to_csv(), options["output"])
    elif product == "moodle":
        _export(paper.to_moodle(options["moodle_kind"] or "cloze"), options["output"])
    else:
        emit(paper.solution if product == "key" else paper.question, options)


def _product(options: _ExerciseOptions) -> str | None:
    """Which of the key, the data and the quiz is wanted, if any."""
    path = options["output"] or "-"
    implied = _EXPORTS.get(os.path.splitext(path)[1].lower())
    wanted = [name for name in ("key", "csv", "moodle") if options.get(name) or name == implied]
    if len(wanted) > 1:
        raise ExactregError(f"This asks for {' and '.join(wanted)} at once. Run the command once for each.")
    product = wanted[0] if wanted else None
    if options["moodle_kind"] and product != "moodle":
        raise ExactregError("--moodle-kind goes with --moodle.")
    if product in _EXPORTS.values():
        if options["format_"]:
            raise ExactregError(f"--format is for the questions and the key, not for {product}.")
        if path != "-" and not implied:
            raise ExactregError(f"End the name '{path}' in .csv for the data, or in .xml for Moodle.")
    return product


def _export(text: str, path: str | None) -> None:
    from exactreg.document.files import write_whole

    if path is None or path == "-":
        click.echo(text.encode(), nl=False)
    else:
        write_whole(path, text.encode())
