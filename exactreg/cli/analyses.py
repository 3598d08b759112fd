"""The options of `fit` that add a section to its output."""

from typing import Any

import click

import exactreg
from exactreg.cli.estimators import estimate, flag, method, shared_arguments
from exactreg.cli.output import stacked

_FLAGS = {
    "influence": "Leverage and influence, row by row.",
    "vif": "Variance inflation.",
    "partial_correlations": "Of each term with the response.",
    "durbin_watson": "Test for autocorrelation.",
    "breusch_pagan": "Test for unequal variances.",
}
analysis_options = stacked(
    click.option("--equations", is_flag=True, help="Print the normal equations first."),
    click.option("--test", multiple=True, metavar="HYPOTHESIS", help='Such as "a - b = 0". Tested jointly.'),
    click.option("--restrict", multiple=True, metavar="RESTRICTION", help="Add the fit subject to these."),
    click.option("--compare", metavar="FORMULA", help="Test a smaller model against this one."),
    click.option("--anova", type=click.IntRange(1, 3), metavar="TYPE", help="1, 2 or 3."),
    click.option("--predict", metavar="FILE", help="Predict the rows of a file."),
    click.option("--alpha", help="For --predict. The default, 0.05, gives 95% intervals."),
    click.option("--fwl", multiple=True, metavar="TERM", help="The Frisch-Waugh-Lovell regression on these."),
    *(click.option(flag(key), is_flag=True, help=text) for key, text in _FLAGS.items()),
)


def sections(fit: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The documents that follow the summary, by their keys in JSON."""

    def compared(formula: str) -> Any:
        arguments = shared_arguments(options) | {"formula": formula}
        return exactreg.compare(estimate(options, arguments), fit)

    level = {"alpha": options["alpha"]} if options["alpha"] else {}
    makers = {
        "test": lambda hypotheses: method(fit, "test")(*hypotheses),
        "restrict": lambda restrictions: method(fit, "restrict")(*restrictions),
        "compare": compared,
        "anova": lambda kind: method(fit, "anova")(kind),
        "predict": lambda path: method(fit, "predict")(path, **level),
        "fwl": lambda terms: method(fit, "frisch_waugh_lovell")(*terms),
    }
    results = {key: make(options[key]) for key, make in makers.items() if options[key]}
    results |= {key: method(fit, key)() for key in _FLAGS if options[key]}
    return {key: result._document() for key, result in results.items()}
