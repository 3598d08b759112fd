"""The options that choose an estimator, and the fit that they ask for."""

from typing import Any

import click

import exactreg
from exactreg.cli.inputs import is_summary, read_input, read_summary
from exactreg.cli.output import stacked
from exactreg.errors import ExactregError

arithmetic_options = stacked(
    click.option("--weights", help='A column, or an expression such as "1/x".'),
    click.option("--arithmetic", type=click.Choice(["exact", "mpmath", "float"]), default="exact"),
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
    click.option("--lasso", metavar="LAMBDA", help="The lasso."),
    click.option("--family", type=click.Choice(["binomial", "poisson", "gaussian"]), help="A GLM."),
    click.option("--stepwise", type=click.Choice(["both", "forward", "backward"]), help="Select terms."),
    click.option(
        "--criterion", type=click.Choice(["aic", "bic"]), help="For --stepwise. The default is aic."
    ),
    click.option("--robust", metavar="KIND", help="HC0, HC1, HC2, HC3, cluster or newey_west."),
    click.option("--groups", metavar="COLUMN", help="The clusters of --robust cluster."),
    click.option("--lags", type=int, help="The lags of --robust newey_west."),
    click.option("--df", type=int, help="The degrees of freedom of --robust tests. For G clusters, G - 1."),
)

ESTIMATORS = ("weights", "covariance", "ar1", "ridge", "lasso", "family", "stepwise", "robust")
GOES_WITH = {
    "ridge_form": "ridge",
    "criterion": "stepwise",
    "groups": "robust",
    "lags": "robust",
    "df": "robust",
}


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def chosen_arithmetic(options: dict[str, Any]) -> dict[str, Any]:
    precision = options["precision"]
    if precision is None and options["arithmetic"] == "mpmath" and options.get("digits"):
        precision = max(50, 2 * options["digits"])
    return {"arithmetic": options["arithmetic"], "digits": precision}


def shared_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """What every estimator takes: the formula, the data, any weights, and the arithmetic."""
    formula, table, weights = (
        (options["formula"], options["table"], None) if "table" in options else read_input(options)
    )
    weights = options["weights"] or weights
    return {
        "formula": formula,
        "data": table,
        **chosen_arithmetic(options),
        "literal_rank": options["literal_rank"],
        **({"weights": weights} if weights else {}),
    }


def fitted(options: dict[str, Any]) -> Any:
    for key, needed in GOES_WITH.items():
        if options[key] is not None and options[needed] is None:
            raise ExactregError(f"{flag(key)} goes with {flag(needed)}.")
    if is_summary(options["data"]):
        return _from_summary(options)
    fit = estimate(options, shared_arguments(options))
    if options["robust"]:
        settings = {key: options[key] for key in ("groups", "lags", "df")}
        fit = method(fit, "robust")(options["robust"], **settings)
    return fit


def _from_summary(options: dict[str, Any]) -> Any:
    if options["formula"] is not None:
        raise ExactregError("A file of sums or correlations sets its own model, so it takes no formula.")
    if used := [key for key in (*ESTIMATORS, "names") if options[key] is not None]:
        raise ExactregError(f"{flag(used[0])} needs rows of data, not a file of sums or correlations.")
    return read_summary(options["data"])(**chosen_arithmetic(options))


def estimate(options: dict[str, Any], arguments: dict[str, Any]) -> Any:
    choices = {
        "covariance": lambda path: exactreg.gls(covariance=path, **arguments),
        "ar1": lambda rho: exactreg.gls(covariance=exactreg.ar1(rho), **arguments),
        "ridge": lambda k: exactreg.ridge(k=k, form=options["ridge_form"] or "plain", **arguments),
        "lasso": lambda lam: exactreg.lasso(lam=lam, **arguments),
        "family": lambda family: exactreg.glm(family=family, **arguments),
        "stepwise": lambda way: exactreg.stepwise(
            direction=way, criterion=options["criterion"] or "aic", **arguments
        ),
    }
    chosen = [key for key in choices if options[key] is not None]
    if len(chosen) > 1:
        raise ExactregError(f"{' and '.join(map(flag, chosen))} are different estimators. Choose one.")
    if chosen and chosen[0] in ("covariance", "ar1") and "weights" in arguments:
        raise ExactregError(f"{flag(chosen[0])} sets the whole covariance, so it takes no weights.")
    if chosen:
        return choices[chosen[0]](options[chosen[0]])
    from exactreg.design.parser import has_instruments

    if has_instruments(arguments["formula"]):
        return exactreg.iv(**arguments)
    return (exactreg.wls if "weights" in arguments else exactreg.ols)(**arguments)


def method(fit: Any, name: str) -> Any:
    return getattr(fit, name)
