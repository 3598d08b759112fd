"""How many digits floating-point methods keep, measured against the exact fit.

Every printed summary loads this module, so grading, conditioning and sensitivity are imported when used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from exactreg.arithmetic.protocol import Number
from exactreg.caching import cached_property
from exactreg.data import NumberLike
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, UnknownNameError, checks_flags, require_choice, suggestion
from exactreg.models.analyses.audit.cures import checked_reach, cures, digits_at, precision_for
from exactreg.models.analyses.audit.digits import fewest
from exactreg.models.analyses.audit.methods import METHODS, PRECISIONS, Arrays
from exactreg.models.analyses.audit.runs import Causes, FloatProblem, Run, causes, solved_exactly
from exactreg.models.core.linear import LinearSmoother
from exactreg.models.core.values import TermValues
from exactreg.numbers.precision import bits_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from exactreg.models.analyses.audit.conditioning import Conditioning
    from exactreg.models.analyses.audit.grading import Grade
    from exactreg.models.analyses.audit.sensitivity import Sensitivity

T = TypeVar("T")
TABLES = ("digits", "causes", "conditioning", "cures", "sensitivity")
RUNS = {
    method if precision == "float64" else f"{method}_{precision}": (method, precision)
    for precision in PRECISIONS
    for method in METHODS
}


class OnDemand(Mapping[str, T]):
    """A mapping whose values are each worked out when first read."""

    def __init__(self, names: Iterable[str], compute: Callable[[str], T]) -> None:
        self._names, self._compute = tuple(names), compute
        self._known: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise UnknownNameError(f"The audit has no {name!r}. {suggestion(str(name), self._names)}")
        if name not in self._known:
            self._known[name] = self._compute(name)
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


class Audit(Printable):
    """An audit of a fit. A run in float64 is named for its method, as "qr", and in float32 "qr_float32"."""

    def _document(self) -> Document:
        # Half-widths bear on one table alone, so to give them is to ask for it.
        return self.report(*["sensitivity"] * bool(self._half_widths))

    @checks_flags
    def report(self, *tables: str, equations: bool = False) -> Document:
        """The first screen, and then these tables: digits, causes, conditioning, cures, sensitivity or all.

        With `equations`, it opens with the normal equations and their exact solution.
        """
        from exactreg.reports.audit.summary import audit

        for name in tables:
            require_choice("table", name, (*TABLES, "all"))
        return audit(self, TABLES if "all" in tables else tables, equations)

    def __init__(
        self,
        fit: LinearSmoother,
        other: object = None,
        reach: int = 15,
        half_widths: Mapping[str, NumberLike] | None = None,
    ) -> None:
        self._half_widths = half_widths or {}
        self._floats = FloatProblem(fit)
        fit.problem.rows("an audit")
        if not fit.kept:
            raise ExactregError("The model has no coefficient to audit.")
        self.fit, self.reach = fit, checked_reach(reach)
        self.grade: Grade | None = None
        if other is not None:
            from exactreg.models.analyses.audit.grading import Grade

            self.grade = Grade(fit, other)

    def __getstate__(self) -> dict[str, object]:
        # What the runs hold does not pickle, and can be worked out again.
        return {name: vars(self)[name] for name in ("fit", "reach", "_floats", "_half_widths", "grade")}

    @cached_property
    def _arrays(self) -> Mapping[str, Arrays]:
        return OnDemand(PRECISIONS, self._floats.arrays.astype)

    @cached_property
    def runs(self) -> Mapping[str, Run]:
        """Each run's digits in `params`, `bse` and `rss`, with its `failure` or rank `cut`."""
        return OnDemand(RUNS, lambda name: Run(self._floats, RUNS[name][0], self._arrays[RUNS[name][1]]))

    @cached_property
    def digits(self) -> Mapping[str, TermValues[float]]:
        """The correct digits of each coefficient, by run, and as "other" for a graded answer."""
        grade = self.grade
        return OnDemand(
            [*RUNS, "other"] if grade is not None else RUNS,
            lambda name: grade.digits if grade is not None and name == "other" else self.runs[name].params,
        )

    @cached_property
    def fewest_digits(self) -> Mapping[str, float]:
        """By run, and as "other" for an answer of which some coefficient was graded."""
        names = self.digits if self.grade and any(self.grade.params) else RUNS
        return OnDemand(names, lambda name: fewest(self.digits[name]))

    @cached_property
    def causes(self) -> Mapping[str, Causes]:
        """By run, the digits that `rounding`, the `algorithm` and `truncation` would each leave alone."""
        rounded = cache(lambda precision: solved_exactly(self._arrays[precision]))
        return OnDemand(RUNS, lambda name: causes(self._floats, self.runs[name], rounded(RUNS[name][1])))

    @cached_property
    def cures(self) -> dict[str, dict[str, float]]:
        """The worst coefficient's digits in float64, by change of basis and then by method."""
        return cures(self._floats, self.runs)

    def digits_at(self, precision: int) -> float:
        """The worst coefficient's digits with `arithmetic="mpmath"` at this working precision."""
        bits_for(precision)
        return digits_at(self._floats, int(precision))

    def precision_for(self, digits: int) -> int | None:
        """The working precision at which mpmath arithmetic gets this many digits of every coefficient."""
        return precision_for(self._floats, digits)

    @cached_property
    def precision(self) -> int | None:
        """The working precision that gives `reach` digits."""
        return self.precision_for(self.reach)

    @cached_property
    def conditioning(self) -> Conditioning:
        from exactreg.models.analyses.audit.conditioning import Conditioning

        return Conditioning(self.fit)

    @cached_property
    def sensitivity(self) -> Sensitivity:
        from exactreg.models.analyses.audit.sensitivity import Sensitivity

        return Sensitivity(self.conditioning, self._half_widths)

    @property
    def condition_number(self) -> Number:
        """The 2-norm condition number of the unscaled X, after any weighting and first stage."""
        return self.conditioning.condition_number

    def plot(self, kind: str = "digits") -> Figure:
        """A matplotlib figure: "digits" by method, or digits against working "precision"."""
        require_choice("kind", kind, ("digits", "precision"))
        from exactreg.reports.audit.plots import digits_plot, precision_plot

        return digits_plot(self) if kind == "digits" else precision_plot(self)
