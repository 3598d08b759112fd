"""Axes: columns that span the same space as nearly dependent ones, but stand well apart.

Balls forget that the errors of nearly dependent columns cancel. So a column such as year^2 gives way to what
the earlier ones leave of it, and results along these axes serve as the first rung of those for the columns.
"""

import math
import operator
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column, Derived, Scaled
from exactreg.arithmetic.combinations import Sum
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.arithmetic.exact import ExactSolution
from exactreg.arithmetic.forms import AsDoubleDouble, Form, T
from exactreg.arithmetic.integers import WORD_BITS, over_one_denominator
from exactreg.arithmetic.matrix import Bulk, Matrix, Rational, ball_block, partial_out
from exactreg.arithmetic.protocol import Vector, as_column
from exactreg.arithmetic.rank import cosines_of
from exactreg.caching import cached_property
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import to_fmpq
from exactreg.numbers.real import Exact

_SLACK = 32  # A column gives way if it stands off the earlier ones by less than this over the limit.
_LEFT_IN = 2.0**-3  # Of an axis's length: how much of an earlier one may stay in it, for short multiples.
_MAX_WORK = 3_000_000  # The columns that give way, times the cube of the number of dense ones.
_ENOUGH_BITS = 70  # So many nearly always settle a double.


@dataclass(frozen=True, eq=False)
class Axes:
    """Axis j is column j plus `steps[j][i]` times each earlier axis i. Any other column is its own axis."""

    size: int
    steps: dict[int, dict[int, Fraction]]

    def of(self, columns: Sequence[Column]) -> list[Column]:
        """The axes, at the rows of these columns."""
        axes = list(columns)
        for j, multiples in self.steps.items():
            axes[j] = _added(axes[j], [(axes[i], multiple) for i, multiple in multiples.items()])
        return axes

    @cached_property
    def _change(self) -> Matrix:
        """For each axis in `steps`, the multiples of the columns that it adds to its own."""
        added: dict[int, fmpq_mat] = {}
        for j, multiples in self.steps.items():
            added[j] = fmpq_mat(self.size, 1)
            for i, multiple in multiples.items():
                added[j][i, 0] += to_fmpq(multiple)
                if i in added:
                    added[j] += added[i] * to_fmpq(multiple)
        return Rational(fmpq_mat([each.entries() for each in added.values()]).transpose())

    def for_columns(self, coefficients: Matrix) -> Matrix:
        """Those that give the same combinations of the columns as these do of the axes."""
        return coefficients + self._change @ coefficients.take([*self.steps], range(coefficients.shape[1]))

    def floats_for_columns(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients + self._change.double_double().high @ coefficients[[*self.steps]]

    def covariance_for_columns(self, covariance: Matrix) -> Matrix:
        return self.for_columns(self.for_columns(covariance).T)


def _added(column: Column, terms: Sequence[tuple[Column, Fraction]]) -> Column:
    """In machine words if they suffice, since then nothing is rounded, and otherwise as a recipe."""
    terms = [(column, Fraction(1)), *terms]
    short = [(c, m) for c, m in terms if isinstance(c, Scaled) and not c.is_long and not c.holds_doubles]
    if len(short) == len(terms):
        wholes, denominator = over_one_denominator([c.scale * m for c, m in short])
        if sum(abs(whole) << c.bits for (c, _), whole in zip(short, wholes)).bit_length() < WORD_BITS:
            values = sum(c.values.astype(np.int64) * whole for (c, _), whole in zip(short, wholes))
            return Scaled(np.asarray(values), Fraction(1, denominator))
    added = reduce(operator.add, (Derived(operator.mul, *term) for term in terms[1:]))
    total = Derived(operator.add, column, added)
    total.is_costly = True
    return total


def find_axes(gram: Matrix, kept: Sequence[int], sparse: Container[int], limit: float) -> Axes | None:
    """For the independent columns at the places `kept` of `gram`, if their condition number is above `limit`.

    Any multiples would give the same results, so nothing here is certified. The `sparse` ones among those
    columns, such as the dummies of a large factor, take no part.
    """
    dense = [j for j in range(len(kept)) if j not in sparse]
    if len(dense) < 2:
        return None
    places = [kept[j] for j in dense]
    gram, distances = gram.take(places, places), np.zeros(len(dense))
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        spectrum = np.linalg.eigvalsh(cosines := cosines_of(gram))
        if spectrum[-1] < limit**2 * spectrum[0]:
            return None
        distances = np.linalg.cholesky(cosines).diagonal()
    share = _SLACK / limit
    suspects = [j for j in range(1, len(dense)) if distances[j] < share]
    if len(suspects) * len(dense) ** 3 > _MAX_WORK:
        return None
    steps = {}
    with working(2 * FIRST_RUNG):
        sums = gram.ball(FIRST_RUNG).mid().tolist()
        for j in suspects:
            if multiples := _take_out_earlier(sums, j, share):
                steps[dense[j]] = {dense[i]: multiple for i, multiple in multiples.items()}
    return Axes(len(kept), steps) if steps else None


def _needed(sums: list[list[arb]], j: int) -> list[int]:
    """The earlier axes without any one of which twice as much of column j's square would be left."""
    inverse = ball_block(sums, range(j + 1), range(j + 1)).inv(nonstop=True)
    return [i for i in range(j) if 2 * inverse[i, j] ** 2 > inverse[i, i] * inverse[j, j]]


def _take_out_earlier(sums: list[list[arb]], j: int, share: float) -> dict[int, Fraction]:
    """Short multiples of earlier axes that leave less than this share of column j. `sums` follow suit."""
    earlier = _needed(sums, j)
    if not earlier:
        return {}
    left, slopes = partial_out(sums, [j], earlier)
    if not left[0, 0] > 0 or left[0, 0] > sums[j][j] * share**2:
        return {}
    multiples = {}
    for i, slope in zip(earlier, slopes.entries()):
        exponent = float((left[0, 0] / sums[i][i]).log()) / math.log(4) + math.log2(_LEFT_IN)
        if not math.isfinite(exponent):
            return {}
        unit = Fraction(2) ** round(exponent)
        if count := int((slope.mid().fmpq() / to_fmpq(unit)).round()):
            multiples[i] = -count * unit
    for i, multiple in multiples.items():
        factor = to_fmpq(multiple)
        sums[j] = [own + other * factor for own, other in zip(sums[j], sums[i])]
        for row in sums:
            row[j] += row[i] * factor
    return multiples


class _SharpenedMatrix(Bulk):
    """Its arguments are the matrix, a function that gives an equal one, and whether to try its own first."""

    def stands_for(self) -> Matrix:
        return self.args[0]

    @cached_property
    def _sharper(self) -> Matrix:
        own, equal, tries_own = self.args
        if tries_own:
            with np.errstate(all="ignore"):
                high, _, radius = own.double_double().parts()
                if high.shape[1] > 1:
                    high, radius = high.diagonal(), radius.diagonal()
                if (radius <= abs(high) * 2.0**-_ENOUGH_BITS).all():
                    return own
        return equal()

    def diagonal(self) -> list[Exact]:
        """By the recipe of its own matrix, so that equal entries are still known to be."""
        return super().diagonal() if isinstance(self.stands_for(), Bulk) else Matrix.diagonal(self)

    def _in_bulk(self) -> DoubleDouble:
        return self._sharper.double_double()

    def _enclose(self, bits: int) -> arb_mat:
        if bits <= FIRST_RUNG:
            return self._sharper.ball(bits)
        own, equal, _ = self.args
        found = own.ball(bits)
        # A polynomial of high degree can use up the second rung too, and after that come long fractions.
        is_loose = bits == 2 * FIRST_RUNG and not all(
            found[i, min(i, self.shape[1] - 1)].rel_accuracy_bits() >= _ENOUGH_BITS
            for i in range(self.shape[0])
        )
        return equal().ball(bits) if is_loose else found

    def _compute(self) -> fmpq_mat:
        return self.stands_for().rational()


def sharpened(own: Matrix, equal: Callable[[], Matrix], tries_own: bool = False) -> Matrix:
    """The same matrix, with the first rung of an equal one. Its fractions, and so all ties, are its own."""
    return own if isinstance(own, Rational) else _SharpenedMatrix(own.shape, None, own, equal, tries_own)


class SharpenedSolution(ExactSolution):
    """Its first rung comes from the solution along the axes, wherever its own is too wide."""

    def __init__(
        self,
        gram: Matrix,
        regressors: Sequence[int],
        response: int,
        axes: Axes,
        along: Callable[[], ExactSolution],
    ) -> None:
        super().__init__(gram, regressors, response)
        self._axes, self._along = axes, along

    def _sharpened(self, own: Matrix, name: str, convert: Callable[[Matrix], Matrix]) -> Matrix:
        return sharpened(own, partial(_converted, self._along, name, convert), tries_own=True)

    @cached_property
    def coefficients(self) -> Matrix:
        return self._sharpened(super().coefficients, "coefficients", self._axes.for_columns)

    @property
    def explained(self) -> Matrix:
        """Always from the axes, since the residual sum of squares is what little this leaves of y'y."""
        return sharpened(super().explained, partial(_converted, self._along, "explained"))

    @cached_property
    def inverse(self) -> Matrix:
        return self._sharpened(super().inverse, "inverse", self._axes.covariance_for_columns)


def _converted(
    solution: Callable[[], ExactSolution], name: str, convert: Callable[[Matrix], Matrix] | None = None
) -> Matrix:
    found: Matrix = getattr(solution(), name)
    return convert(found) if convert else found


class SharpenedColumn(Sum):
    """The same for a column of sums."""

    def __init__(self, own: Vector, equal: Callable[[], Vector]) -> None:
        assert isinstance(own, Sum)
        self.own, self._equal = own, equal
        self.length, self.sources, self.plain = len(own), own.sources, own.plain

    @cached_property
    def _sharper(self) -> Column:
        return as_column(self._equal())

    def spelled_out(self, row: int) -> Exact:
        return self.own.spelled_out(row)

    def _evaluate(self, form: Form[T]) -> T:
        return form.of(self._sharper if isinstance(form, AsDoubleDouble) else self.own)
