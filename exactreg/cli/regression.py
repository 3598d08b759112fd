"""The commands that fit data."""

from typing import Any

import click

import exactreg
from exactreg.cli.analyses import analysis_options, sections
from exactreg.cli.estimators import (
    arithmetic_options,
    fitted,
    form_option,
    method,
    model_options,
    shared_arguments,
)
from exactreg.cli.inputs import data_options
from exactreg.cli.output import emit, number_options, output_options, save_plot, stacked
from exactreg.cli.proofs import named_pairs
from exactreg.cli.streaming import fitted_at_any_length
from exactreg.errors import ExactregError

common_options = stacked(model_options, number_options, output_options, data_options)
plot_option = click.option("--plot", metavar="FILE", help="Also save a plot, as .png, .svg or .pdf.")


def sources(options: dict[str, Any]) -> list[str]:
    return [options[key] for key in ("data", "covariance", "predict", "other") if options.get(key)]


def _emit_with_plot(result: Any, options: dict[str, Any], *kind: str) -> None:
    if options["plot"]:
        save_plot(result.plot(*kind), options["plot"], *sources(options))
    emit(result, options, *sources(options))


@click.command(short_help="Fit a regression to data, exactly.")
@common_options
@analysis_options
def fit(**options: Any) -> None:
    """Fit FORMULA to DATA: a file, - for standard input, or a bundled set such as longley.

    \b
    Examples:
      exactreg fit longley --digits 20
      exactreg fit trial.csv "y ~ x + I(x^2)" --fractions
      exactreg fit hald --robust HC3 --test "x3 = 0" --test "x4 = 0"
      exactreg fit hald --ridge gcv --ridge-form standardized
      exactreg fit wages.csv "wage ~ school | distance"

    \b
    DATA may also be a .toml file of sums or of correlations, with no FORMULA:
      n = 3                       n = 20
      names = ["x"]               names = ["y", "x1", "x2"]
      XtX = [[3, 7], [21]]        means = [10, 4, 7]
      Xty = [8, 23]               sds = [3, 2, 1.5]
      yty = 26                    correlations = [[0.8, 0.4], [0.3]]
    """
    from exactreg.reports.handouts import joined

    if options["alpha"] and not options["predict"]:
        raise ExactregError("--alpha goes with --predict FILE.")
    with fitted_at_any_length(options) as result:
        first = {"normal_equations": method(result, "normal_equations")()} if options["equations"] else {}
        emit(joined(result.summary(), first, sections(result, options)), options, *sources(options))


@click.command(short_help="Measure the digits that floats lose, or grade an answer.")
@click.option("--other", metavar="FILE", help="Grade the answer in this file.")
@click.option("--reach", default=15, show_default=True, help="Find mpmath's precision for this many digits.")
@click.option(
    "--half-width", multiple=True, metavar="NAME=VALUE", help="How far a variable may be off, or exact."
)
@plot_option
@click.option(
    "--kind", type=click.Choice(["digits", "precision"]), help="Of the plot. The default is digits."
)
@common_options
def audit(**options: Any) -> None:
    """Measure how many digits floating-point methods lose, why, and what cures it.

    \b
    Examples:
      exactreg audit filip --plot digits.png
      exactreg audit longley --other paper.csv
      exactreg audit filip --reach 30 --plot precision.png --kind precision
    """
    from exactreg.models.audit.answer_files import read_answer

    if options["kind"] and not options["plot"]:
        raise ExactregError("--kind goes with --plot FILE.")
    other = None if options["other"] is None else read_answer(options["other"])
    widths = named_pairs(options["half_width"], "--half-width", "year=exact")
    result = method(fitted(options), "audit")(other, reach=options["reach"], half_widths=widths)
    _emit_with_plot(result, options, options["kind"] or "digits")


@click.command()
@stacked(arithmetic_options, plot_option, number_options, output_options, data_options)
def subsets(**options: Any) -> None:
    """Find the best subset of terms of each size.

    \b
    Example:
      exactreg subsets hald --plot cp.png
    """
    _emit_with_plot(exactreg.best_subsets(**shared_arguments(options)), options)


@click.command()
@click.option("--penalty", type=click.Choice(["lasso", "ridge"]), default="lasso", show_default=True)
@stacked(form_option, arithmetic_options, plot_option, number_options, output_options, data_options)
def path(**options: Any) -> None:
    """Follow the coefficients as the penalty grows.

    \b
    Examples:
      exactreg path hald --fractions
      exactreg path hald --penalty ridge --ridge-form standardized --plot trace.png
    """
    arguments = shared_arguments(options)
    if options["penalty"] == "ridge":
        result: Any = exactreg.ridge_trace(form=options["ridge_form"] or "plain", **arguments)
    elif options["ridge_form"]:
        raise ExactregError("--ridge-form goes with --penalty ridge.")
    else:
        result = exactreg.lasso_path(**arguments)
    _emit_with_plot(result, options)


@click.command()
@click.option("--kind", default="residuals", help="residuals, qq, leverage, influence or added-variable.")
@click.option("--term", help="The term of an added-variable plot.")
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file.")
@stacked(model_options, data_options)
def plot(**options: Any) -> None:
    """Save a diagnostic plot.

    \b
    Example:
      exactreg plot hald --kind added-variable --term x1 -o x1.png
    """
    figure = method(fitted(options), "plot")(options["kind"], options["term"])
    save_plot(figure, options["output"], *sources(options))


COMMANDS = (fit, audit, subsets, path, plot)
