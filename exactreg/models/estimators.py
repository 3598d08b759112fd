"""The functions that fit a model."""

from abc import ABC, abstractmethod
from typing import Any

from exactreg import design
from exactreg.arithmetic import arithmetic_named
from exactreg.arithmetic.protocol import Arithmetic
from exactreg.data.memory.sources import SymbolsFoundError
from exactreg.errors import ExactregError, checks_flags
from exactreg.models.fit import Fit
from exactreg.models.problem import Problem, pose


class Summed(ABC):
    """What stands in for a formula and its rows. Other fits need not load the code behind it."""

    @abstractmethod
    def fit(self, arithmetic: Arithmetic, literal_rank: bool) -> Fit: ...


def design_of(model: Any, data: Any, **options: Any) -> design.Design:
    """The design of a formula and its data, or of y and X."""
    if isinstance(model, Summed):
        raise ExactregError("Only er.ols fits sums. For weights, give weights= to er.cross_products.")
    if data is None:
        raise ExactregError("Give a formula and its data, or the response y and the matrix X.")
    build = design.build if isinstance(model, str) else design.from_arrays
    return build(model, data, **options)


def problem_of(model: Any, data: Any, weights: Any, floats: str, literal_rank: bool) -> Problem:
    return pose(design_of(model, data, floats=floats, weights=weights), literal_rank=literal_rank)


@checks_flags
def ols(
    formula: Any,
    data: Any = None,
    *,
    arithmetic: str = "exact",
    digits: int | None = None,
    floats: str = "auto",
    literal_rank: bool = False,
) -> Fit:
    """Ordinary least squares, as `ols(formula, data)`, `ols(y, X)` or `ols(sums)`.

    arithmetic: "exact", "mpmath" with `digits` of working precision, or "float".
        Both of these start from exact sums; `audit` shows what a float program loses.
    floats: read float columns as the "decimal" numbers that they print as, or as "binary", bit for bit.
    literal_rank: take rounding errors in the data as real, in the rank and in the residuals.

    With sympy symbols in the data, the statistics are sympy expressions that hold under `.conditions`.

    >>> ols("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 4]}).params["x"]
    Fraction(13, 14)
    """
    chosen = arithmetic_named(arithmetic, digits)
    if not isinstance(formula, Summed):
        return _fit(formula, data, None, chosen, floats, literal_rank)
    if data is not None or floats != "auto":
        raise ExactregError("Sums are fitted alone. The data and floats= belong to er.cross_products.")
    return formula.fit(chosen, literal_rank)


@checks_flags
def wls(
    formula: Any,
    data: Any,
    weights: Any,
    *,
    arithmetic: str = "exact",
    digits: int | None = None,
    floats: str = "auto",
    literal_rank: bool = False,
) -> Fit:
    """Weighted least squares. `weights` is a column's name, an expression such as "1/x", or values."""
    return _fit(formula, data, weights, arithmetic_named(arithmetic, digits), floats, literal_rank)


def _fit(model: Any, data: Any, weights: Any, arithmetic: Arithmetic, floats: str, literal_rank: bool) -> Fit:
    try:
        return Fit(problem_of(model, data, weights, floats, literal_rank), arithmetic)
    except SymbolsFoundError:
        # Learning of symbols from the reader costs a numeric fit nothing.
        if arithmetic.name != "exact":
            raise
    from exactreg.design.symbols import symbolic_design
    from exactreg.models.symbols.fit import SymbolicFit

    return SymbolicFit(symbolic_design(model, data, floats, weights))
