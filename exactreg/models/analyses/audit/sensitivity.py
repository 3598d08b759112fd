"""How far the coefficients can move when the data move within their last recorded digit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.caching import cached_property
from exactreg.data import NumberLike, Numeric
from exactreg.design.values import Fault
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, UnknownNameError, suggestion
from exactreg.models.analyses.audit.conditioning import Conditioning
from exactreg.models.analyses.audit.derivatives import Derivatives, RecordedData
from exactreg.models.analyses.audit.linearised import Effect, Linearised
from exactreg.models.core.values import TermValues
from exactreg.numbers.precision import working
from exactreg.numbers.real import to_float
from exactreg.numbers.text import exact_number

SMALL = 0.1  # The tilt, or the relative change of a derivative, up to which first order is trusted.
MAX_PRECISE_ENTRIES = 200_000
# Scaled condition numbers of X'X. Floats keep some six digits of a movement up to the first, and at worst
# two up to the second.
_FLOATS_AMPLE, _FLOATS_ENOUGH = 1e10, 1e14
_ROUNDING_ALLOWANCE = 1.001
_SAMPLE_ROWS = 1_000


def half_width(column: Column) -> Fraction:
    """Half of the finest decimal place in use; 0 for an indicator, or fractions that no decimal writes."""
    if not isinstance(column, Scaled):
        entries = map(Numeric(column).fraction, range(len(column)))
        unit = Fraction(1, math.lcm(*{entry.denominator for entry in entries}))
    elif _is_indicator(column):
        return Fraction(0)
    elif column.holds_doubles:
        if (column.values != np.floor(column.values)).any():
            return Fraction(math.ulp(abs(column.values).max())) * abs(column.scale) / 2
        unit = column.scale
    else:
        unit = int(np.gcd.reduce(column.values[:_SAMPLE_ROWS])) * column.scale
        if unit.denominator != column.scale.denominator:
            unit = int(np.gcd.reduce(column.values)) * column.scale
    places = (k for k in range(unit.denominator.bit_length()) if not pow(10, k, unit.denominator))
    return next((Fraction(1, 2 * 10**k) for k in places), Fraction(0))


def _is_indicator(column: Scaled) -> bool:
    top = column.values.max(keepdims=True)
    return Fraction(top.item()) * column.scale in (0, 1) and bool(np.isin(column.values, [0, top[0]]).all())


@dataclass(frozen=True)
class _Analysis:
    by_variable: dict[str, np.ndarray]
    tilt: float = 0.0
    remainder: np.ndarray | None = None  # A bound on all terms beyond the first order.
    obstacle: str | None = None


class Sensitivity(Printable):
    """Each entry of each recorded variable moves by up to its half-width, and its terms move with it.

    Factors, comparisons, weights, a covariance and a penalty stay as they are.
    """

    def _document(self) -> Document:
        from exactreg.reports.audit.sensitivity import sensitivity

        return sensitivity(self)

    def __init__(self, conditioning: Conditioning, half_widths: Mapping[str, NumberLike]) -> None:
        self.fit, self._conditioning = conditioning.fit, conditioning
        self._stated = self._checked(half_widths)

    def within(self, half_widths: Mapping[str, NumberLike]) -> "Sensitivity":
        """The same with these half-widths, by variable. 0 or "exact" holds a variable still."""
        return Sensitivity(self._conditioning, self._stated | self._checked(half_widths))

    def _checked(self, half_widths: Mapping[str, NumberLike]) -> dict[str, Fraction]:
        if not isinstance(half_widths, Mapping):
            raise ExactregError('Give the half-widths by variable, as in {"x": "exact", "y": 0.05}.')
        known, widths = self._recorded.columns, {}
        for name, given in half_widths.items():
            if name not in known:
                hint = suggestion(str(name), known)
                raise UnknownNameError(f"The model reads no numeric variable {name!r}. {hint}")
            what = f"The half-width of {name}"
            widths[name] = exact_number(0 if isinstance(given, str) and given == "exact" else given, what)
            if widths[name] < 0:
                raise ExactregError(f"{what} must be zero or positive, but it is {given}.")
        return widths

    @cached_property
    def _recorded(self) -> RecordedData:
        return RecordedData(self.fit.problem.rows("an audit"))

    @cached_property
    def _derivatives(self) -> dict[str, Derivatives | None]:
        """The derivatives by each variable that is not only a factor, or None where they do not exist."""
        found: dict[str, Derivatives | None] = {}
        for name in self._recorded.columns:
            try:
                if (derivatives := self._recorded.derivatives(name)).all():
                    found[name] = derivatives
            except (Fault, ExactregError):
                found[name] = None
        return found

    @cached_property
    def half_widths(self) -> dict[str, Fraction]:
        columns, stated = self._recorded.columns, self._stated
        return {n: stated[n] if n in stated else half_width(columns[n]) for n in self._derivatives}

    @cached_property
    def _moving(self) -> dict[str, Derivatives]:
        return {name: each for name, each in self._derivatives.items() if each and self.half_widths[name]}

    @cached_property
    def _is_linear(self) -> bool:
        """Whether every column is linear in all that moves."""
        moving = self._moving.values()
        labels = {label for derivatives in moving for label in derivatives.labels}
        return not any(derivatives.curved for derivatives in moving) and not self._recorded.multiplies(labels)

    @cached_property
    def _analysis(self) -> _Analysis:
        fit, conditioning = self.fit, self._conditioning
        for name, derivatives in self._derivatives.items():
            if derivatives is None and self.half_widths[name]:
                return _Analysis({}, obstacle=f"a term has no finite derivative at some value of {name}")
        if not fit.kept or not self._moving:
            return _Analysis({}, remainder=np.zeros(len(fit.kept)))
        square = to_float(conditioning.kept_square(scaled=True))
        entries = self._recorded.design.nrows * len(fit.kept)
        precise = square > _FLOATS_AMPLE and entries <= MAX_PRECISE_ENTRIES
        if square > _FLOATS_ENOUGH and not precise:
            limit = f"the limit for so ill-conditioned a design is {MAX_PRECISE_ENTRIES:,}"
            return _Analysis({}, obstacle=f"X has {entries:,} entries, and {limit}")
        with working(conditioning.bits), np.errstate(all="ignore"):
            linearised = Linearised(conditioning, precise)
            inverse = linearised.inverse.astype(float)
            effects = linearised.effects(self._moving)
            found = self._combined(effects, inverse, precise or square <= _FLOATS_AMPLE)
            in_range = np.isfinite(np.array([*found.by_variable.values(), 1 / inverse.diagonal()])).all()
        return found if in_range else _Analysis({}, obstacle="the figures are beyond the range of floats")

    def _combined(self, effects: dict[str, Effect], inverse: np.ndarray, is_accurate: bool) -> _Analysis:
        """With E the change of X and f that of the residuals, both where X is orthonormal and |E| <= η < 1,
        the terms beyond the first order are at most (η|f| + (2η + η²)(|f| + η|r|)) / (1 - η)² in length.
        """
        fit, widths = self.fit, {name: to_float(self.half_widths[name]) for name in effects}
        movements = {name: effect.movement * widths[name] for name, effect in effects.items()}
        # Two bounds on each row of E. The second is the closer where many unrelated columns move.
        reach = np.sum([effect.reach * widths[name] for name, effect in effects.items()], axis=0)
        one_by_one = sum(effect.tilt * widths[name] for name, effect in effects.items())
        tilt = self._length(np.fmin(one_by_one, np.sqrt(reach @ abs(inverse) @ reach)))
        residual_change = self._length(sum(effects[name].residual_change * widths[name] for name in effects))
        is_simple = fit.problem.weighting.is_diagonal and not (fit.projection and fit.projection.endogenous)
        if not is_accurate or not self._is_linear or not tilt < 1 or (tilt and not is_simple):
            return _Analysis(movements, tilt)
        first = residual_change + tilt * float(self._conditioning.length(fit.rss))
        beyond = (tilt * residual_change + (2 * tilt + tilt**2) * first) / (1 - tilt) ** 2
        return _Analysis(movements, tilt, np.sqrt(inverse.diagonal()) * beyond)

    def _length(self, sizes: np.ndarray | float) -> float:
        """The length of a weighted column with entries of these sizes. Signs matter for correlated errors."""
        signs = np.ones((self._recorded.design.nrows, 2))
        signs[::2, 1] = -1
        whitened = self.fit.problem.weighting.whitened(signs * np.reshape(sizes, (-1, 1)))
        return float(np.linalg.norm(whitened, axis=0).max())

    @property
    def obstacle(self) -> str | None:
        """Why there are no figures, if there are none."""
        return self._analysis.obstacle

    @property
    def tilt(self) -> float:
        """How far X can move towards a singular matrix, which takes a tilt of at least 1."""
        return self._analysis.tilt

    @cached_property
    def by_variable(self) -> dict[str, TermValues[float]]:
        """The part of `movement` that is due to each variable."""
        return {name: self.fit.by_term(part.tolist()) for name, part in self._analysis.by_variable.items()}

    @cached_property
    def _total(self) -> np.ndarray:
        return sum(self._analysis.by_variable.values(), np.zeros(len(self.fit.kept)))

    @cached_property
    def movement(self) -> TermValues[float]:
        """The most that each coefficient can move, to first order."""
        return self.fit.by_term([] if self.obstacle else self._total.tolist())

    @cached_property
    def bound(self) -> TermValues[float] | None:
        """A guaranteed bound on each movement, if the terms are linear and the tilt is below 1."""
        if (remainder := self._analysis.remainder) is None:
            return None
        return self.fit.by_term(((self._total + remainder) * _ROUNDING_ALLOWANCE).tolist())

    @cached_property
    def digits(self) -> TermValues[float]:
        """The leading digits of each coefficient that its first-order movement leaves alone."""
        sizes = [] if self.obstacle else self._conditioning.sizes(scaled=False).astype(float).tolist()
        pairs = zip(sizes, self._total.tolist())
        return self.fit.by_term(math.log10(max(size / by, 1)) if by else math.inf for size, by in pairs)

    @cached_property
    def doubt(self) -> str | None:
        """Why first order cannot be trusted, if it cannot."""
        if self.obstacle:
            return self.obstacle
        if not self.tilt < 1:
            return "changes of this size may be enough to make the columns dependent"
        if self.tilt > SMALL:
            return "changes of this size are not small beside the distance to dependent columns"
        curved = [] if self._is_linear else [name for name in self._moving if self._is_curved(name)]
        return f"the terms in {', '.join(curved)} are far from linear over such changes" if curved else None

    def _is_curved(self, name: str) -> bool:
        """Whether some derivative by this variable differs much at either end of the half-widths."""
        here = [derivative for derivative in self._moving[name].all() if isinstance(derivative, Column)]
        for side in (1, -1) if here else ():
            try:
                shifted = self._recorded.derivatives(name, {n: side * h for n, h in self.half_widths.items()})
            except (Fault, ExactregError):
                return True
            there = [derivative for derivative in shifted.all() if isinstance(derivative, Column)]
            for before, after in zip(here, there):
                derivative = before.floats()
                # On average over the interval, it differs by half as much as at the end.
                if abs(after.floats() - derivative).sum() / 2 > SMALL * abs(derivative).sum():
                    return True
        return False
