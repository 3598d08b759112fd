"""The numbers that a fit gives to the names in a derivation."""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.matrix import Matrix, matrix
from exactreg.derivation.evaluating import require_small
from exactreg.errors import ExactregError
from exactreg.models.core.linear import LinearPredictor
from exactreg.models.core.problem import target
from exactreg.models.estimators.fits import LeastSquaresFit
from exactreg.models.estimators.gls import GLSFit
from exactreg.models.estimators.iv import TwoStageFit
from exactreg.models.estimators.shrinkage.ridge import Ridge

_SOURCES = {
    "W": "a weighted fit, from er.wls or --weights",
    "V": "a generalised fit, from er.gls, --ar1 or --covariance",
    "Z": "instruments, after a bar in the formula",
    "lam": "a plain ridge fit, from er.ridge or --ridge",
}


def bindings(
    fit: LinearPredictor, needed: Collection[str], wanted: Collection[str] = ()
) -> dict[str, Matrix]:
    """The value of each needed symbol, and of those wanted that the fit has.

    A fit with a feature that no needed symbol stands for is refused.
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
    }
    if len(columns) > 1:
        makers |= {"X1": lambda: table(columns[:-1]), "X2": lambda: table(columns[-1:])}
    features: list[dict[str, Callable[[], Matrix]]] = []
    if not weighting.is_identity:
        features.append({"W": weights, "V": lambda: weights().inverse()})
    if isinstance(fit, TwoStageFit):
        instruments = [fit.projection.instruments.columns[j] for j in fit.projection.basis]
        features.append({"Z": lambda: table(instruments)})
    elif isinstance(fit, Ridge) and fit.form == "plain":
        features.append({"lam": lambda: matrix([[fit.k]])})
    elif type(fit) not in (LeastSquaresFit, GLSFit):
        features.append({})
    for feature in features:
        makers |= feature
    if missing := next((name for name in needed if name not in makers), None):
        advice = f" It needs {_SOURCES[missing]}." if missing in _SOURCES else ""
        raise ExactregError(f"The fit gives no value for {missing}.{advice}")
    if not all(feature.keys() & needed for feature in features) or getattr(fit, "sandwich", None):
        raise ExactregError(
            f"This derivation is not about the estimator or the covariance of this fit ({fit.method}), "
            "so its worked numbers would not be the fit's."
        )
    return {name: makers[name]() for name in dict.fromkeys((*needed, *wanted)) if name in makers}
