"""The commands that fit data."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack

import click

import exactreg
from exactreg.cli import estimators
from exactreg.cli.estimators import arithmetic_options, fitted, least_squares, model_options, shared_arguments
from exactreg.cli.inputs import data_options
from exactreg.cli.options import (
    DataOptions,
    FitOptions,
    ModelOptions,
    choice_option,
    flag,
    named_pairs,
    stacked,
)
from exactreg.cli.output import emit, notation_option, number_options, output_options, save_plot
from exactreg.cli.streaming import fitted_at_any_length
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from exactreg.document import Document, Printable
    from exactreg.models.estimators.fits import Fit, LeastSquaresFit

common_options = stacked(model_options, number_options, output_options, data_options)
plot_option = click.option("--plot", metavar="FILE", help="Also save a plot, as .png, .svg or .pdf.")
search_options = stacked(arithmetic_options, plot_option, number_options, output_options, data_options)
_FLAGS = {
    "influence": "Leverage and influence, row by row.",
    "vif": "Variance inflation.",
    "partial_correlations": "Of each term with the response.",
    "durbin_watson": "Test for autocorrelation.",
    "breusch_pagan": "Test for unequal variances.",
    "white": "Test for unequal variances, on all squares and products.",
    "white_fitted": "Test for unequal variances, on the fitted values and their squares.",
    "reset": "Test the functional form.",
}


def _emit_with_plot(result: Printable, draw: Callable[[], Figure], options: DataOptions) -> None:
    if path := options.get("plot"):
        save_plot(draw(), path, options)
    emit(result, options)


@click.command(short_help="Fit a regression to data, exactly.")
@common_options
@click.option("--equations", is_flag=True, help="Print the normal equations first.")
@click.option("--test", multiple=True, metavar="HYPOTHESIS", help='Such as "a - b = 0". Tested jointly.')
@click.option("--estimate", multiple=True, metavar="COMBINATION", help='Such as "a - b", with its interval.')
@click.option(
    "--restrict", multiple=True, metavar="RESTRICTION", help='Such as "a = b". Also fit subject to these.'
)
@click.option("--compare", metavar="FORMULA", help="Test a smaller model against this one.")
@click.option(
    "--anova",
    type=click.IntRange(1, 3),
    metavar="TYPE",
    help="Analysis of variance or deviance, of type 1, 2 or 3.",
)
@click.option("--predict", metavar="FILE", help="Predict the rows of a file.")
@click.option("--alpha", help="For --predict and --estimate. The default, 0.05, gives 95% intervals.")
@click.option("--fwl", multiple=True, metavar="TERM", help="The Frisch-Waugh-Lovell regression on these.")
@stacked(*(click.option(flag(key), is_flag=True, help=text) for key, text in _FLAGS.items()))
@click.option("--breusch-pagan-on", metavar="TERMS", help='Test for variances that follow these, as "x + z".')
@click.option("--reset-power", multiple=True, type=int, metavar="N", help="For --reset, instead of 2 and 3.")
def fit(**options: Unpack[FitOptions]) -> None:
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
    if options["alpha"] and not options["predict"] and not options["estimate"]:
        raise ExactregError("--alpha goes with --predict FILE or --estimate COMBINATION.")
    if options["reset_power"] and not options.get("reset"):
        raise ExactregError("--reset-power goes with --reset.")
    with fitted_at_any_length(options) as result:
        from exactreg.reports.handouts import joined

        first = {"normal_equations": least_squares(result).normal_equations()} if options["equations"] else {}
        emit(joined(result.summary(), first, _sections(result, options)), options)


@click.command(short_help="Measure the digits that floats lose, or grade an answer.")
@click.option(
    "--table",
    "tables",
    multiple=True,
    metavar="NAME",
    help="Add digits, causes, conditioning, cures, sensitivity or all.",
)
@click.option("--equations", is_flag=True, help="Print the normal equations and their solution first.")
@click.option(
    "--other", metavar="FILE", help="Grade a table, CSV, JSON, or the output of R, statsmodels or Stata."
)
@click.option("--model", type=int, metavar="N", help="Which of the file's models to grade, from 1.")
@click.option("--brackets", type=click.Choice(["se", "t", "p"]), help="What a table's brackets hold.")
@click.option("--term", multiple=True, metavar="LABEL=NAME", help="The term that a row of the file means.")
@click.option("--min-digits", metavar="N", help="Exit with 1 if a coefficient in the file keeps fewer.")
@click.option("--reach", default=15, show_default=True, help="Find mpmath's precision for this many digits.")
@click.option(
    "--half-width",
    multiple=True,
    metavar="NAME=VALUE",
    help="How far a variable may be off, as in y=5 or year=exact.",
)
@plot_option
@click.option(
    "--kind", type=click.Choice(["digits", "precision"]), help="Of the plot. The default is digits."
)
@common_options
def audit(
    tables: tuple[str, ...],
    equations: bool,
    model: int | None,
    brackets: str | None,
    term: tuple[str, ...],
    min_digits: str | None,
    reach: int,
    half_width: tuple[str, ...],
    kind: str | None,
    **options: Unpack[ModelOptions],
) -> None:
    """Measure how many digits floating-point methods lose, why, and what cures it.

    \b
    Examples:
      exactreg audit visitors --equations
      exactreg audit filip --table all --plot digits.png
      exactreg audit longley --other summary.txt
      exactreg audit longley --other solver.json --min-digits 10
      exactreg audit filip --reach 30 --plot precision.png --kind precision
    """
    from exactreg.models.analyses.audit.digits import FULL_DIGITS
    from exactreg.models.analyses.audit.solutions import floored, required_digits

    if kind and not options["plot"]:
        raise ExactregError("--kind goes with --plot FILE.")
    answer = None
    if (other := options["other"]) is not None:
        terms = named_pairs(term, "--term", "Schooling=educ")
        answer = exactreg.read_answer(other, model=model, brackets=brackets, terms=terms)
    elif model is not None or brackets or term or min_digits is not None:
        raise ExactregError("--model, --brackets, --term and --min-digits go with --other FILE.")
    wanted = None if min_digits is None else required_digits(min_digits, "--min-digits", FULL_DIGITS)
    widths = named_pairs(half_width, "--half-width", "year=exact")
    exact = least_squares(fitted(options))
    if answer is None or hasattr(exact, "audit") or tables or equations or widths or options["plot"]:
        result = exact.audit(answer, reach=reach, half_widths=widths)
        report, grade = (
            result.report(*tables, *["sensitivity"] * bool(widths), equations=equations),
            result.grade,
        )
        _emit_with_plot(report, lambda: result.plot(kind or "digits"), options)
    else:
        emit(grade := exact.grade(answer), options)
    if wanted and grade and (short := grade.short_of(wanted)):
        listed = ", ".join(f"{name} ({floored(digits)})" for name, digits in short.items())
        click.echo(f"Fewer than {wanted:g} correct digits: {listed}.", err=True)
        raise click.exceptions.Exit(1)


@click.command()
@search_options
def subsets(**options: Unpack[DataOptions]) -> None:
    """Find the best subset of terms of each size.

    \b
    Example:
      exactreg subsets hald --plot cp.png
    """
    arguments, weights = shared_arguments(options)
    result = exactreg.best_subsets(weights=weights, **arguments)
    _emit_with_plot(result, result.plot, options)


@click.command()
@choice_option("--penalty", choices="lasso ridge", help="The lasso path or the ridge trace.")
@estimators.form_option
@search_options
def path(penalty: str, ridge_form: str | None, **options: Unpack[DataOptions]) -> None:
    """Follow the coefficients as the penalty grows.

    \b
    Examples:
      exactreg path hald --fractions
      exactreg path hald --penalty ridge --ridge-form standardized --plot trace.png
    """
    arguments, weights = shared_arguments(options)
    if penalty == "ridge":
        trace = exactreg.ridge_trace(form=ridge_form or "plain", weights=weights, **arguments)
        _emit_with_plot(trace, trace.plot, options)
    elif ridge_form:
        raise ExactregError("--ridge-form goes with --penalty ridge.")
    else:
        knots = exactreg.lasso_path(weights=weights, **arguments)
        _emit_with_plot(knots, knots.plot, options)


@click.command()
@click.option(
    "--kind",
    default="residuals",
    help="fit, projection, residuals (the default), qq, leverage, influence or added-variable.",
)
@click.option("--term", help="The predictor along a plot of the fit, or the term of an added-variable plot.")
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file.")
@stacked(model_options, notation_option, data_options)
def plot(kind: str, term: str | None, **options: Unpack[ModelOptions]) -> None:
    """Save a plot of a fit.

    \b
    Examples:
      exactreg plot hald "y ~ x2" --kind fit -o fit.png
      exactreg plot hald --kind added-variable --term x1 -o x1.png
    """
    figure = least_squares(fitted(options)).styled(notation=options.get("notation")).plot(kind, term)
    save_plot(figure, options["output"] or "", options)


def _sections(fit: Fit, options: FitOptions) -> dict[str, Document]:
    """The documents that follow the summary, by their keys in JSON."""
    from exactreg.models.estimators.fits import TestableFit

    results: dict[str, Printable] = {}
    if hypotheses := options["test"]:
        results["test"] = least_squares(fit).test(*hypotheses)
    if combinations := options["estimate"]:
        from exactreg.reports.analyses.inference import contrasts

        level = options["alpha"] or 0.05
        results["estimate"] = contrasts([least_squares(fit).estimate(text, level) for text in combinations])
    if restrictions := options["restrict"]:
        results["restrict"] = least_squares(fit).restrict(*restrictions)
    if smaller := options["compare"]:
        arguments, weights = shared_arguments(options)
        small = estimators.estimate(options, arguments | {"formula": smaller}, weights)
        if not isinstance(small, TestableFit) or not isinstance(fit, TestableFit):
            raise ExactregError("--compare can only test one least-squares fit or GLM against another.")
        results["compare"] = exactreg.compare(small, fit)
    if kind := options["anova"]:
        results["anova"] = least_squares(fit).anova(kind)
    if path := options["predict"]:
        predict, alpha = least_squares(fit).predict, options["alpha"]
        results["predict"] = predict(path, alpha=alpha) if alpha else predict(path)
    if terms := options["fwl"]:
        results["fwl"] = least_squares(fit).frisch_waugh_lovell(*terms)
    analyses: dict[str, Callable[[LeastSquaresFit], Printable]] = {
        "influence": lambda fit: fit.influence(),
        "vif": lambda fit: fit.vif(),
        "partial_correlations": lambda fit: fit.partial_correlations(),
        "durbin_watson": lambda fit: fit.durbin_watson(),
        "breusch_pagan": lambda fit: fit.breusch_pagan(),
        "white": lambda fit: fit.white(),
        "white_fitted": lambda fit: fit.white(fitted=True),
        "reset": lambda fit: fit.reset(options["reset_power"] or (2, 3)),
    }
    results |= {key: analyses[key](least_squares(fit)) for key in _FLAGS if options.get(key)}
    if variables := options["breusch_pagan_on"]:
        results["breusch_pagan_on"] = least_squares(fit).breusch_pagan(on=variables)
    return {key: result._document() for key, result in results.items()}
