"""The numbers that a fit gives to the names in a derivation."""

import re
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import partial

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.derivation.evaluating import require_small
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.robust import Sandwich
from exactreg.models.core.linear import LinearPredictor
from exactreg.models.core.problem import target
from exactreg.models.estimators.fits import LeastSquaresFit, RestrictedFit
from exactreg.models.estimators.gls import GLSFit
from exactreg.models.estimators.iv import TwoStageFit
from exactreg.models.estimators.shrinkage.lasso import Lasso
from exactreg.models.estimators.shrinkage.ridge import Ridge
from exactreg.numbers import Exact, is_zero
from exactreg.numbers.tails import t_critical

_SOURCES = {
    "W": "a weighted fit, from er.wls or --weights",
    "V": "a generalised fit, from er.gls, --ar1 or --covariance",
    "Z": "instruments, after a bar in the formula",
    "lam": "a plain ridge fit for ridge regression, or a lasso fit for the lasso",
}
_ALPHA = Fraction(1, 20)  # Of the intervals.
_LEVERAGE_POWERS = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}
_PREDICTOR, _COEFFICIENT = re.compile(r"x([1-9][0-9]?)?"), re.compile(r"b(0|[1-9][0-9]?)")


def predictors(fit: LinearPredictor, needed: Collection[str]) -> dict[str, int]:
    """The column of the design for each of x, or x1, x2 and so on, and for each coefficient b0, b1."""
    problem = fit.problem
    variables, coefficients = (
        {name: int(found[1] or 1) for name in needed if (found := pattern.fullmatch(name))}
        for pattern in (_PREDICTOR, _COEFFICIENT)
    )
    if not variables:
        return {}
    one = problem.intercept
    if ("b0" in coefficients and one is None) or (one is not None and not problem.is_ones(one)):
        raise ExactregError("This derivation needs an intercept, a column of ones, but the fit has none.")
    order = [j for j in range(len(problem.names)) if j != one]
    if (count := max(*variables.values(), *coefficients.values(), 1)) != len(order):
        raise ExactregError(
            f"This derivation needs {count} term{'s' * (count > 1)} beside the intercept, but the fit has "
            f"{len(order)}."
        )
    if fit.aliased:
        raise ExactregError(f"This derivation needs independent terms, but {fit.aliased[0]} is aliased.")
    # One variable with several coefficients is a polynomial.
    for power in range(2, count + 1) if list(variables) == ["x"] else ():
        columns = problem.rows("a check that the terms are powers").regressors.columns
        first, lower, this = order[0], order[power - 2], order[power - 1]
        if not is_zero(cross([columns[this] - columns[lower] * columns[first]]).entry(0, 0)):
            raise ExactregError(
                "This derivation needs rising powers, as in y ~ x + I(x^2), but "
                f"{problem.names[this]} is not exactly {problem.names[first]} to the power {power}."
            )
    return {name: order[at - 1] if at else one or 0 for name, at in (variables | coefficients).items()}


def bindings(
    fit: LinearPredictor, needed: Collection[str], wanted: Collection[str] = (), is_grouped: bool = False
) -> dict[str, Matrix]:
    """The value of each needed symbol, and of those wanted that the fit has.

    A fit with a feature that no needed symbol stands for is refused. With `is_grouped`, Z marks groups.
    """
    design, weighting = fit.problem.rows("worked numbers"), fit.problem.weighting
    rows = range(design.nrows) if weighting.counted is None else weighting.counted.tolist()

    def table(columns: Sequence[Column]) -> Matrix:
        require_small(len(rows), len(columns))
        return matrix([[column.item(row) for column in columns] for row in rows])

    def weights() -> Matrix:
        require_small(design.nrows, design.nrows)
        units = [[Fraction(i == row) for i in range(design.nrows)] for row in rows]
        return table(weighting.times([from_fractions(unit) for unit in units]))

    columns = design.regressors.columns
    makers: dict[str, Callable[[], Matrix]] = {
        "X": lambda: table(columns),
        "y": lambda: table([target(design)]),
        "u": lambda: matrix([[int(row == rows[0])] for row in rows]),
        "x0": lambda: matrix([[column.item(rows[0])] for column in columns]),
        "t_c": lambda: matrix([[_critical_value(fit)]]),
        "R": lambda: matrix([[0] * (len(columns) - 1) + [1]]),
        "r": lambda: matrix([[0]]),
        "phi": lambda: matrix([[1]] * len(rows)),
    }
    if is_grouped:
        makers["Z"] = lambda: _groups(table(columns), fit.rank)
    if len(columns) > 1:
        makers |= {"X1": lambda: table(columns[:-1]), "X2": lambda: table(columns[-1:])}

    def numbered(name: str, at: int) -> Matrix:
        return table([columns[at]]) if name[0] == "x" else matrix([[fit.params[at]]])

    positions = predictors(fit, needed)
    makers |= {name: partial(numbered, name, at) for name, at in positions.items()}
    # No formula gives the lasso's coefficients, so only its derivations take them from the fit.
    takes_coefficients = "b1" in positions
    features: list[dict[str, Callable[[], Matrix]]] = []
    if not weighting.is_identity:
        features.append({"W": weights, "V": lambda: weights().inverse()})
    if isinstance(fit, TwoStageFit):
        instruments = [fit.projection.instruments.columns[j] for j in fit.projection.basis]
        features.append({"Z": lambda: table(instruments)})
    elif isinstance(fit, Ridge) and fit.form == "plain" and not takes_coefficients:
        features.append({"lam": lambda: matrix([[fit.k]])})
    elif isinstance(fit, Lasso) and takes_coefficients:
        features.append({"lam": lambda: matrix([[fit.lam]])})
    elif isinstance(fit, RestrictedFit):
        features.append({"R": lambda: fit.restrictions.left, "r": lambda: fit.restrictions.right})
    elif type(fit) not in (LeastSquaresFit, GLSFit):
        features.append({})
    if sandwich := getattr(fit, "sandwich", None):
        is_by_rows = type(fit) is LeastSquaresFit and sandwich.kind in _LEVERAGE_POWERS
        features.append({"phi": lambda: _inflations(fit, sandwich)} if is_by_rows else {})
    for feature in features:
        makers |= feature
    if missing := next((name for name in needed if name not in makers), None):
        advice = f" It needs {_SOURCES[missing]}." if missing in _SOURCES else ""
        raise ExactregError(f"The fit gives no value for {missing}.{advice}")
    if not all(feature.keys() & needed for feature in features):
        raise ExactregError(
            f"This derivation is not about the estimator or the covariance of this fit ({fit.method}), "
            "so its worked numbers would not be the fit's."
        )
    return {name: makers[name]() for name in dict.fromkeys((*needed, *wanted)) if name in makers}


def _critical_value(fit: LinearPredictor) -> Exact:
    if fit.nobs <= fit.rank:
        raise ExactregError("An interval needs more rows than coefficients.")
    return t_critical(_ALPHA, fit.nobs - fit.rank)


def _groups(design: Matrix, rank: int) -> Matrix:
    """The indicators of the design's different rows, if the model gives each its own mean."""
    rows = [tuple(row) for row in design.tolist()] if isinstance(design, Rational) else []
    if len(groups := dict.fromkeys(rows)) != rank:
        raise ExactregError(
            "This derivation needs a model with one mean for each group, such as y ~ factor(group)."
        )
    return matrix([[int(row == group) for group in groups] for row in rows])


def _inflations(fit: LinearPredictor, sandwich: Sandwich) -> Matrix:
    """What a robust covariance multiplies each squared residual by."""
    assert isinstance(fit, LeastSquaresFit)
    if power := _LEVERAGE_POWERS[sandwich.kind]:
        return matrix([[1 / (1 - leverage) ** power] for leverage in fit.leverage])
    if not fit.df_resid:
        raise ExactregError("A robust covariance needs more rows than coefficients.")
    return matrix([[Fraction(fit.nobs, fit.df_resid) if sandwich.kind == "HC1" else 1]] * fit.nobs)
