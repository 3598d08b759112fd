"""Digits kept on NIST's linear sets, as a Markdown table: python -m benchmarks.accuracy"""

import warnings
from fractions import Fraction
from importlib.metadata import version

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import exactreg as er
from exactreg.models.analyses.audit.digits import correct_digits

LIBRARIES = ("numpy", "statsmodels", "scikit-learn", "exactreg")


def coefficients(name: str) -> list[list]:
    """Each library's answer with its default settings, from the correctly rounded float64 design."""
    fit = er.ols(er.datasets.describe(name).formula, er.datasets.load(name))
    X = np.array([column.floats() for column in fit.kept_columns("the table")]).T
    y = fit.problem.rows("the table").response.floats()
    constants = int(fit.problem.intercept is not None)
    with warnings.catch_warnings(action="ignore"):
        learned = LinearRegression(fit_intercept=bool(constants)).fit(X[:, constants:], y)
        return [
            list(np.linalg.lstsq(X, y)[0]),
            list(sm.OLS(y, X).fit().params),
            [learned.intercept_] * constants + list(learned.coef_),
            # NIST certifies 15 digits, so an exact value is rounded as theirs were.
            [Fraction(er.to_decimal(value, 15)) for value in fit.params],
        ]


def fewest_digits() -> dict[str, list[float]]:
    """For each set and library, the correct digits of the worst coefficient."""
    table = {}
    for name in er.datasets.names(certified=True):
        certified = list(map(Fraction, er.datasets.certified(name).params.values()))
        table[name] = [
            min(correct_digits(value, right, 1) for value, right in zip(found, certified, strict=True))
            for found in coefficients(name)
        ]
    return table


if __name__ == "__main__":
    print(
        "| Set |", " | ".join(f"{library} {version(library)}" for library in LIBRARIES[:-1]), "| exactreg |"
    )
    print("|---|" + "--:|" * len(LIBRARIES))
    for name, digits in fewest_digits().items():
        print(f"| {name} |", " | ".join(f"{each:.1f}" for each in digits), "|")
