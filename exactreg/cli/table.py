"""The command that sets several models side by side."""

from __future__ import annotations

import shlex
from typing import Unpack, cast

import click

import exactreg
from exactreg.cli.estimators import fitted, model_options
from exactreg.cli.inputs import read_input, reading_options
from exactreg.cli.options import ModelOptions, named_pairs
from exactreg.cli.output import emit, output_options
from exactreg.errors import ExactregError


@click.command(add_help_option=False)
@model_options
@click.option("--subset")
def _one_model() -> None:
    """The options that --for may give to one model."""


@click.command(short_help="Set several models side by side, as journals do.")
@click.argument("data")
@click.argument("formulas", nargs=-1)
@click.option("--stars", is_flag=True, help="Mark p-values below 0.1, 0.05 and 0.01.")
@click.option("--star-level", multiple=True, metavar="P", help="Stars at these levels instead.")
@click.option("--heading", multiple=True, metavar="TEXT", help="The name of each model in turn.")
@click.option("--label", multiple=True, metavar="TERM=TEXT", help="What to print for a term or a response.")
@click.option("--keep", multiple=True, metavar="TERM", help="Show only these terms, in this order.")
@click.option("--omit", multiple=True, metavar="TERM", help="Do not show these terms.")
@click.option("--order", multiple=True, metavar="TERM", help="Put these terms first.")
@click.option("--statistic", multiple=True, metavar="NAME", help="A row of the foot: nobs, rsquared, aic...")
@click.option("--title", default="", help="A heading above the table.")
@click.option(
    "--for", "own", type=(int, str), multiple=True, metavar="N OPTIONS", help="Options for model N alone."
)
@model_options
@click.option("--digits", type=int, help="Significant digits to print. The default is 4.")
@click.option("--places", type=int, help="Print this many decimal places instead.")
@click.option("--fractions", is_flag=True, help="Print every rational number as a fraction.")
@output_options
@reading_options
def table(
    formulas: tuple[str, ...],
    stars: bool,
    star_level: tuple[str, ...],
    heading: tuple[str, ...],
    label: tuple[str, ...],
    keep: tuple[str, ...],
    omit: tuple[str, ...],
    order: tuple[str, ...],
    statistic: tuple[str, ...],
    title: str,
    own: tuple[tuple[int, str], ...],
    places: int | None,
    **options: Unpack[ModelOptions],
) -> None:
    """Fit each of FORMULAS to DATA, and print them side by side with standard errors in brackets.

    \b
    Examples:
      exactreg table hald "y ~ x1" "y ~ x1 + x2" --stars -o models.tex
      exactreg table hald "y ~ x1" "y ~ x1" --for 2 "--robust HC3"
    """
    options["formula"] = formulas[0] if formulas else None
    first, options["table"], weights = read_input(options)
    options["weights"] = options["weights"] or weights
    each = [{**options, "formula": formula} for formula in formulas or [first]]
    for number, text in own:
        if not 1 <= number <= len(each):
            raise ExactregError(f"--for names model {number}, but the models are 1 to {len(each)}.")
        each[number - 1] |= _given(text)
    fits = []
    for number, chosen in enumerate(each, 1):
        try:
            fits.append(fitted(cast(ModelOptions, chosen)))
        except ExactregError as error:
            raise ExactregError(f"Model {number}: {error}") from None
    document = exactreg.table(
        fits,
        names=heading or None,
        labels=named_pairs(label, "--label", "educ=Schooling"),
        keep=keep or None,
        drop=omit,
        order=order,
        stars=star_level or stars,
        statistics=statistic or None,
        places=places,
        title=title,
    )
    emit(document, options, *(str(chosen["covariance"]) for chosen in each if chosen["covariance"]))


def _given(text: str) -> dict[str, object]:
    """The options in the text, without the defaults of those that it does not name."""
    try:
        context = _one_model.make_context("--for", shlex.split(text))
    except (ValueError, click.UsageError) as error:
        raise ExactregError(f"Cannot read the options {text!r} of --for: {error}") from None
    typed = click.core.ParameterSource.COMMANDLINE
    return {key: value for key, value in context.params.items() if context.get_parameter_source(key) is typed}
