"""The commands that set out a fit as it was done on paper."""

from __future__ import annotations

from typing import Unpack

import click

from exactreg.cli.estimators import fitted, method
from exactreg.cli.options import (
    ModelOptions,
)
from exactreg.cli.output import emit
from exactreg.cli.regression import common_options, sources

deviations_option = click.option(
    "--deviations/--raw",
    default=None,
    help="Sums about the means, or raw sums. The default is the layout's own habit.",
)


@click.command()
@click.option(
    "--style",
    type=click.Choice(["modern", "legendre", "gauss", "yule", "fisher"]),
    default="modern",
    show_default=True,
    help="Whose notation to use.",
)
@deviations_option
@click.option(
    "--show",
    type=click.Choice(["both", "symbols", "numbers"]),
    default="both",
    show_default=True,
    help="Which form of the system to print.",
)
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
    from exactreg.models.estimators.fits import LeastSquaresFit

    document = method(fitted(options), LeastSquaresFit.normal_equations)(
        style, deviations=deviations, show=show, places=places
    )
    emit(document, options, *sources(options))


@click.command()
@click.option(
    "--method",
    "name",
    type=click.Choice(["elimination", "gauss", "doolittle", "yule", "fisher", "cramer"]),
    default="elimination",
    show_default=True,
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
    from exactreg.models.estimators.fits import LeastSquaresFit

    sheet = method(fitted(options), LeastSquaresFit.worksheet)(name, hand_digits, deviations=deviations)
    emit(sheet, options, *sources(options))
