"""The questions that can be set, and their numeric answers. An `int` is whole in every exercise."""

from collections.abc import Sequence
from typing import Any

from exactreg.exercises.solution import Working

QUESTIONS = ("equations", "estimates", "anova", "tests", "prediction", "leverage")


def answers(work: Working, point: Sequence[int], row: int) -> dict[str, dict[str, Any]]:
    fit, every = work.fit, range(work.predictors)
    names = [*(f"x{j + 1}" for j in every), "y"]
    return {
        "equations": {
            f"S({names[i]}, {names[j]})": work.sums[i][j] for i in every for j in range(i, len(names))
        },
        "estimates": {f"b{j}": value for j, value in enumerate([work.intercept, *work.slopes])},
        "anova": {
            "Regression sum of squares": int(fit.ess),
            "Residual sum of squares": int(fit.rss),
            "Residual mean square": fit.scale,
            "F": fit.fvalue,
            "R-squared": fit.rsquared,
        },
        "tests": {
            **{f"se(b{j + 1})": work.errors[j] for j in every},
            **{f"t(b{j + 1})": work.tvalues[j] for j in every},
        },
        "prediction": {
            "Prediction": work.prediction(point),
            "Half-width of the interval": work.critical * work.prediction_error(point),
        },
        "leverage": {"Leverage": fit.leverage[row - 1]},
    }
