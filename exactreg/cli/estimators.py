"""The options that choose an estimator, and the fit that they ask for."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict, cast

import click

import exactreg
from exactreg.cli.inputs import is_summary, read_input, read_summary
from exactreg.cli.options import DataOptions, ModelOptions, flag, stacked
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from exactreg.data.table import Table
    from exactreg.models.estimators.fits import Fit, LeastSquaresFit
    from exactreg.models.estimators.options import ArithmeticKeywords

arithmetic_options = stacked(
    click.option("--weights", help='A column, or an expression such as "1/x".'),
    click.option(
        "--arithmetic",
        type=click.Choice(["exact", "mpmath", "float"]),
        default="exact",
        help="The default is exact.",
    ),
    click.option("--precision", type=int, help="The working digits of mpmath arithmetic."),
)
form_option = click.option(
    "--ridge-form", type=click.Choice(["plain", "centered", "standardized"]), help="The default is plain."
)
model_options = stacked(
    arithmetic_options,
    click.option("--covariance", metavar="FILE", help="Generalised least squares: a CSV with no header."),
    click.option("--ar1", metavar="RHO", help="Generalised least squares with AR(1) errors."),
    click.option("--ridge", metavar="K", help="Ridge regression: a number, hkb, lw or gcv."),
    form_option,
    click.option("--lasso", metavar="LAMBDA", help="The lasso, with this penalty."),
    click.option(
        "--family",
        help="A GLM: binomial, poisson, gaussian, Gamma, inverse.gaussian, quasibinomial, quasipoisson, "
        'or a call such as "quasi(link=log, variance=mu)".',
    ),
    click.option(
        "--link", help="For --family: logit, probit, cloglog, log, identity, inverse, sqrt or 1/mu^2."
    ),
    click.option(
        "--stepwise",
        type=click.Choice(["both", "forward", "backward"]),
        help="Select terms, one step at a time.",
    ),
    click.option(
        "--criterion", type=click.Choice(["aic", "bic"]), help="For --stepwise. The default is aic."
    ),
    click.option("--robust", metavar="KIND", help="HC0, HC1, HC2, HC3, cluster or newey_west."),
    click.option("--groups", metavar="COLUMN", help="The clusters of --robust cluster."),
    click.option("--lags", type=int, help="The lags of --robust newey_west."),
    click.option("--df", type=int, help="The degrees of freedom of --robust tests, in place of the default."),
)

_EXCLUSIVE = ("covariance", "ar1", "ridge", "lasso", "family", "stepwise")
ESTIMATORS = ("weights", *_EXCLUSIVE, "robust")
GOES_WITH = {
    "ridge_form": "ridge",
    "link": "family",
    "criterion": "stepwise",
    "groups": "robust",
    "lags": "robust",
    "df": "robust",
}


class Arguments(TypedDict):
    """What every estimator takes."""

    formula: str
    data: Table
    subset: str | None
    arithmetic: str
    digits: int | None
    literal_rank: bool


def chosen_arithmetic(options: DataOptions) -> ArithmeticKeywords:
    precision = options["precision"]
    if precision is None and options["arithmetic"] == "mpmath" and (digits := options.get("digits")):
        precision = max(50, 2 * digits)
    return {"arithmetic": options["arithmetic"], "digits": precision}


def shared_arguments(options: DataOptions) -> tuple[Arguments, str | None]:
    """The arguments of any estimator, and the weights if there are any."""
    formula, weights = options["formula"], None
    if formula is not None and "table" in options:
        table = options["table"]
    else:
        formula, table, weights = read_input(options)
    arguments: Arguments = {
        "formula": formula,
        "data": table,
        "subset": options["subset"],
        "arithmetic": options["arithmetic"],
        "digits": chosen_arithmetic(options)["digits"],
        "literal_rank": options["literal_rank"],
    }
    return arguments, options["weights"] or weights or None


def fitted(options: ModelOptions) -> Fit:
    for key, needed in GOES_WITH.items():
        if options.get(key) is not None and options.get(needed) is None:
            raise ExactregError(f"{flag(key)} goes with {flag(needed)}.")
    if is_summary(options["data"]):
        return _from_summary(options)
    fit = estimate(options, *shared_arguments(options))
    if not (kind := options["robust"]):
        return fit
    return least_squares(fit).robust(kind, groups=options["groups"], lags=options["lags"], df=options["df"])


def _from_summary(options: ModelOptions) -> Fit:
    if options["formula"] is not None:
        raise ExactregError("A file of sums or correlations sets its own model, so it takes no formula.")
    if used := [key for key in (*ESTIMATORS, "names", "subset") if options.get(key) is not None]:
        raise ExactregError(f"{flag(used[0])} needs rows of data, not a file of sums or correlations.")
    return read_summary(options["data"])(**chosen_arithmetic(options))


def estimate(options: ModelOptions, arguments: Arguments, weights: str | None) -> Fit:
    chosen = [key for key in _EXCLUSIVE if options.get(key) is not None]
    if len(chosen) > 1:
        raise ExactregError(f"{' and '.join(map(flag, chosen))} are different estimators. Choose one.")
    if chosen and chosen[0] in ("covariance", "ar1") and weights:
        raise ExactregError(f"{flag(chosen[0])} sets the whole covariance, so it takes no weights.")
    if (path := options["covariance"]) is not None:
        return exactreg.gls(covariance=path, **arguments)
    if (rho := options["ar1"]) is not None:
        return exactreg.gls(covariance=exactreg.ar1(rho), **arguments)
    if (k := options["ridge"]) is not None:
        return exactreg.ridge(k=k, form=options["ridge_form"] or "plain", weights=weights, **arguments)
    if (lam := options["lasso"]) is not None:
        return exactreg.lasso(lam=lam, weights=weights, **arguments)
    if (family := options["family"]) is not None:
        return exactreg.glm(family=family, link=options["link"], weights=weights, **arguments)
    if (direction := options["stepwise"]) is not None:
        criterion = options["criterion"] or "aic"
        return exactreg.stepwise(direction=direction, criterion=criterion, weights=weights, **arguments)
    from exactreg.design.parser import has_instruments

    if has_instruments(arguments["formula"]):
        return exactreg.iv(weights=weights, **arguments)
    return exactreg.wls(weights=weights, **arguments) if weights else exactreg.ols(**arguments)


def least_squares(fit: Fit) -> LeastSquaresFit:
    """Any fit, typed as one that has every analysis. A fit refuses those that it lacks, and says why."""
    return cast("LeastSquaresFit", fit)
