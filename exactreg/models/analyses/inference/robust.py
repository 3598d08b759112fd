"""Sandwich covariances: (inverse) M (inverse), where M sums products of the scores S_i e_i."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.matrix import Rational
from exactreg.arithmetic.protocol import Array, Vector, as_matrix, first_column
from exactreg.arithmetic.ranges import range_sums
from exactreg.data import ColumnLike
from exactreg.design.groups import given_labels, group_codes
from exactreg.errors import ExactregError, require_choice, whole_number
from exactreg.models.core.linear import LinearModel
from exactreg.models.core.problem import target
from exactreg.models.core.undefined import vanishes
from exactreg.numbers.real import require_exact, sign

Model = TypeVar("Model", bound=LinearModel)
KINDS = ("HC0", "HC1", "HC2", "HC3", "cluster", "newey_west")
_USE_LEVERAGE = ("HC2", "HC3")
MAX_DF = 1_000_000_000
_PURPOSE = "a robust covariance"
_MILD_INFLATION = 500  # The sum of the uncentred variance inflation factors.
WRITTEN_OUT_WORK = 200_000  # Rows times terms squared, up to which whole numbers are as quick as balls.


@dataclass(frozen=True, eq=False)
class Sandwich:
    """A choice of covariance. `codes` numbers the clusters from 0, with -1 at rows of zero weight.

    `df` is the degrees of freedom of its tests, or None for those of the residuals.
    """

    kind: str
    lags: int | None = None
    groups_name: str | None = None
    codes: np.ndarray | None = None
    df: int | None = None

    @property
    def name(self) -> str:
        return {"cluster": "cluster-robust", "newey_west": "Newey-West"}.get(self.kind, self.kind)

    @property
    def clusters(self) -> int | None:
        return None if self.codes is None else int(self.codes.max()) + 1

    def covariance(self, fit: LinearModel) -> Array:
        arithmetic, bread = fit.arithmetic, fit.solution.working_inverse
        if arithmetic.name == "exact" and (
            isinstance(fit.coefficients, Rational) or _is_well_conditioned(fit)
        ):
            meat = self._meat(fit, fit.weighted_regressors)
            bread = fit.solution.inverse if isinstance(meat, Rational) else bread
            product = bread @ meat @ bread
        else:
            # Rounding M first would lose twice as many digits, and could make a variance negative.
            product = self._meat(fit, fit.weighted_regressors, bread)
        return product * arithmetic.number(self._factor(fit))

    def score_covariance(self, fit: LinearModel, columns: Sequence[Vector]) -> Array:
        """The covariance of the sums of these columns times the residuals, with no small-sample factor."""
        plain = replace(self, kind="HC0") if self.kind in _USE_LEVERAGE else self
        return plain._meat(fit, columns) * fit.arithmetic.number(Fraction(1, (self.lags or 0) + 1))

    def applied_to(self, fit: Model) -> Model:
        """Another fit of the same rows with this covariance, or with HC1 if a leverage of 1 rules it out."""
        is_undefined = self.kind in _USE_LEVERAGE and _leverage_obstacle(fit, self.kind)
        return fit.with_covariance(replace(self, kind="HC1") if is_undefined else self)

    def _meat(self, fit: LinearModel, columns: Sequence[Vector], bread: Array | None = None) -> Array:
        """The sums of products of the scores, each first multiplied by any `bread`."""
        residuals, cross, combine = _residuals(fit), fit.arithmetic.cross, fit.arithmetic.combine
        if bread is not None and self.codes is None:
            columns = combine(columns, bread)
        if self.kind in _USE_LEVERAGE:
            inflated = residuals / (1 - fit.leverage_vector)
            left = [column * inflated for column in columns]
            return cross(left) if self.kind == "HC3" else cross(left, [c * residuals for c in columns])
        scores, n = [column * residuals for column in columns], len(residuals)
        if self.codes is not None:
            sizes = np.bincount(self.codes + 1)
            stops = sizes.cumsum()
            scores = range_sums(scores, self.codes.argsort(kind="stable"), stops[:-1], stops[1:])
            return cross(scores if bread is None else combine(scores, bread))
        if self.lags:
            # Rows j apart share lags + 1 - j windows, which is Bartlett's weight times lags + 1.
            ends = np.arange(1, n + self.lags + 1)
            scores = range_sums(scores, np.arange(n), (ends - self.lags - 1).clip(0), ends.clip(0, n))
        return cross(scores)

    def _factor(self, fit: LinearModel) -> Fraction:
        if self.clusters:
            return Fraction(self.clusters, self.clusters - 1) * Fraction(fit.nobs - 1, fit.df_resid)
        return Fraction(fit.nobs, fit.df_resid) if self.kind == "HC1" else Fraction(1, (self.lags or 0) + 1)


def _is_well_conditioned(fit: LinearModel) -> bool:
    """Whether an enclosure of M, which is the cheaper to form, keeps enough digits between two inverses."""
    inverse = as_matrix(fit.solution.working_inverse)
    with np.errstate(all="ignore"):  # Sums beyond the range of floats count as ill-conditioned.
        return bool(fit.system.rough_diagonal()[list(fit.kept)] @ inverse.rough_diagonal() < _MILD_INFLATION)


def _residuals(fit: LinearModel) -> Vector:
    """The residuals, over one denominator where that is quick, so that their sums are fractions."""
    design = fit.problem.rows(_PURPOSE)
    if design.nrows * fit.rank**2 > WRITTEN_OUT_WORK or not isinstance(fit.coefficients, Rational):
        return fit.residual_vector
    response = target(design)
    if not all(isinstance(column, Scaled) for column in [response, *fit.regressors]):
        return fit.residual_vector
    return sum((x * -b for x, b in zip(fit.regressors, first_column(fit.coefficients))), response)


def sandwich(
    fit: LinearModel,
    kind: str,
    groups: str | ColumnLike | None = None,
    lags: int | None = None,
    df: int | None = None,
) -> Sandwich:
    """Check that this covariance is defined for the fit, and return it."""
    kind = {each.lower(): each for each in KINDS}.get(str(kind).lower().replace("-", "_"), kind)
    require_choice("kind of covariance", kind, KINDS)
    if not fit.has_sandwich:
        fit.require_least_squares(_PURPOSE)
    fit.problem.rows(_PURPOSE)
    if not fit.problem.weighting.is_diagonal:
        raise ExactregError(
            "A robust covariance cannot be had after generalised least squares, which mixes the rows. "
            "Use it on an ordinary or weighted fit."
        )
    for option, value, owner in (("groups", groups, "cluster"), ("lags", lags, "newey_west")):
        if value is None and kind == owner:
            raise ExactregError(f"The covariance {owner!r} needs {option}=.")
        if value is not None and kind != owner:
            raise ExactregError(f"{option}= belongs to the covariance {owner!r}, not to {kind!r}.")
    df = None if df is None else whole_number("df", df, 1, MAX_DF)
    if kind == "cluster":
        codes = _clusters(fit, groups)
        # The covariance rests on one sum for each cluster, so its tests have one fewer degrees of freedom.
        df = df or int(codes.max())
        return Sandwich(kind, None, groups if isinstance(groups, str) else None, codes, df)
    if kind == "newey_west":
        return Sandwich(kind, whole_number("lags", lags, 0, fit.nobs - 1), df=df)
    if kind in _USE_LEVERAGE and (obstacle := _leverage_obstacle(fit, kind)):
        raise ExactregError(
            f"{kind} is undefined: it divides by 1 - leverage, and {obstacle}. "
            "Use HC0 or HC1, or leave that row out."
        )
    return Sandwich(kind, df=df)


def _leverage_obstacle(fit: LinearModel, kind: str) -> str | None:
    """In words, the first row whose leverage leaves HC2 or HC3 undefined."""
    if not fit.df_resid:
        return None
    suspects = np.flatnonzero(np.asarray(fit.leverage, dtype=float) > 0.99).tolist()
    exact = fit.in_exact_arithmetic()
    for row in suspects:
        share = 1 - require_exact(exact.leverage[row])
        room = 0 if vanishes(share) else sign(share)
        # Only instruments can take a leverage above 1.
        if room == 0 or (room < 0 and kind == "HC2"):
            place = fit.problem.rows(_PURPOSE).place(row)
            return f"{place} has leverage {'above ' if room else ''}1"
    return None


def _clusters(fit: LinearModel, groups: str | ColumnLike | None) -> np.ndarray:
    design = fit.problem.rows(_PURPOSE)
    if not isinstance(groups, str):
        codes = group_codes(given_labels(groups, design.index, design.dropped))
    elif design.snapshot is None:
        raise ExactregError("With arrays, give the groups as values. A column's name needs a formula.")
    else:
        codes = group_codes(design.snapshot.labels(groups))
    total = design.nrows + len(design.dropped)
    if len(codes) == total:
        codes = np.delete(codes, design.dropped)
    elif len(codes) != design.nrows:
        raise ExactregError(f"There are {len(codes):,} values of groups, but the data has {total:,} rows.")
    counted = fit.problem.weighting.counted
    rows = np.arange(design.nrows) if counted is None else counted
    if (missing := codes[rows] < 0).any():
        raise ExactregError(
            f"The group is missing at {design.place(int(rows[missing.argmax()]))}, which the fit uses. "
            "Give that row a group, or fit without it."
        )
    result = np.full(design.nrows, -1)
    result[rows] = np.unique(codes[rows], return_inverse=True)[1]
    if not result.max():
        raise ExactregError("All rows are in one cluster. A cluster-robust covariance needs two or more.")
    result.flags.writeable = False
    return result
