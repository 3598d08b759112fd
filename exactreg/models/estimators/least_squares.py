"""Ordinary and weighted least squares."""

from typing import TYPE_CHECKING, Unpack, cast, overload

from exactreg.data import ColumnLike, Data, MatrixLike
from exactreg.data.memory.sources import SymbolsFoundError
from exactreg.errors import ExactregError
from exactreg.models.estimators.fits import Fit, LeastSquaresFit
from exactreg.models.estimators.options import Keywords, Options, Summed, takes_options

if TYPE_CHECKING:
    from exactreg.models.estimators.sufficient.fits import SumsFit


@overload
def ols(formula: Summed, data: None = None, **keywords: Unpack[Keywords]) -> "SumsFit": ...


@overload
def ols(
    formula: str | ColumnLike, data: Data | MatrixLike, **keywords: Unpack[Keywords]
) -> LeastSquaresFit: ...


@takes_options
def ols(
    formula: str | ColumnLike | Summed, data: Data | MatrixLike | None = None, **keywords: Unpack[Keywords]
) -> Fit:
    """Ordinary least squares, as `ols(formula, data)`, `ols(y, X)` or `ols(sums)`.

    With sympy symbols in the data, the statistics are sympy expressions that hold under `.conditions`.

    >>> ols("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 4]}).params["x"]
    Fraction(13, 14)
    """
    options = Options(**keywords)
    if not isinstance(formula, Summed):
        return _fit(formula, data, None, options)
    if data is not None or options.floats != "auto" or options.subset is not None:
        raise ExactregError(
            "Sums are fitted alone. The data, subset= and floats= belong to er.cross_products."
        )
    from exactreg.models.estimators.sufficient.fits import SumsFit  # A plain fit need not load it.

    return SumsFit(formula.problem(options.literal_rank), options.working)


@takes_options
def wls(
    formula: str | ColumnLike,
    data: Data | MatrixLike,
    weights: str | ColumnLike,
    **keywords: Unpack[Keywords],
) -> LeastSquaresFit:
    """Weighted least squares. `weights` is a column's name, an expression such as "1/x", or values."""
    # Whether the data hold symbols is not known to a type checker, which is told of the usual case.
    return cast(LeastSquaresFit, _fit(formula, data, weights, Options(**keywords)))


def _fit(model: object, data: object, weights: object, options: Options) -> Fit:
    try:
        return LeastSquaresFit(options.problem(model, data, weights), options.working)
    except SymbolsFoundError:
        # Learning of symbols from the reader costs a numeric fit nothing.
        if options.arithmetic != "exact":
            raise
    from exactreg.design.symbols import symbolic_design  # These two load sympy.
    from exactreg.models.estimators.symbols import symbolic_fit

    return symbolic_fit(symbolic_design(model, data, options.floats, weights, options.subset))
