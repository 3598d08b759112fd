"""The commands that set out a fit as it was done on paper."""

from __future__ import annotations

from typing import Unpack

import click

from exactreg.cli.estimators import fitted, least_squares
from exactreg.cli.options import ModelOptions, choice_option
from exactreg.cli.output import emit
from exactreg.cli.regression import common_options

deviations_option = click.option(
    "--deviations/--raw",
    default=None,
    help="Sums about the means, or raw sums. The default depends on the style or method.",
)


@click.command()
@choice_option("--style", choices="modern legendre gauss yule fisher", help="Whose notation to use.")
@deviations_option
@choice_option("--show", choices="both symbols numbers", help="Which form of the system to print.")
@click.option("--places", type=int, metavar="N", help="Round the sums to N decimal places.")
@common_options
def equations(
    style: str, deviations: bool | None, show: str, places: int | None, **options: Unpack[ModelOptions]
) -> None:
    """Print the normal equations as a scalar system.

    DATA is a file, a bundled set, or a .toml file of sums or correlations (see `fit --help`).

    \b
    Examples:
      exactreg equations hald -o equations.tex
      exactreg equations legendre --style legendre --show numbers
      exactreg equations harbour --deviations
    """
    fit = least_squares(fitted(options))
    emit(fit.normal_equations(style, deviations=deviations, show=show, places=places), options)


@click.command()
@choice_option(
    "--method",
    "name",
    choices="elimination gauss doolittle yule fisher cramer",
    help="How to solve the equations.",
)
@click.option("--hand-digits", type=int, metavar="N", help="Round every operation to N significant digits.")
@deviations_option
@common_options
def worksheet(
    name: str, hand_digits: int | None, deviations: bool | None, **options: Unpack[ModelOptions]
) -> None:
    """Solve the normal equations step by step, with running checks.

    DATA is a file, a bundled set, or a .toml file of sums or correlations (see `fit --help`).

    \b
    Examples:
      exactreg worksheet gauss --method doolittle --fractions
      exactreg worksheet harbour --method fisher --hand-digits 4
      exactreg worksheet exam.toml --method yule -o worksheet.pdf
    """
    emit(least_squares(fitted(options)).worksheet(name, hand_digits, deviations=deviations), options)
