"""Finding the last rows whose numbers are a statistic of the rows above, whatever their label.

An observation can equal the mean by chance. So each agreement gets a rough probability of being a
coincidence, and rows count as summaries only if the product over their cells is small.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

import numpy as np

from exactreg.data.files.totals import LAST_ROWS, Row, SummaryLines
from exactreg.data.table import Table
from exactreg.data.text.notation import plain_spellings
from exactreg.data.variables import Categorical, Numeric
from exactreg.errors import ExactregError

_FEWEST_ROWS_ABOVE = 4
_HELD_ROWS = 10_000  # Of a longer column, only moments are kept, so its quartiles are not known.
_UNLIKELY = 1e-3
_VERY_UNLIKELY = 1e-6
_QUANTILES = {"median": 0.5, "lower quartile": 0.25, "upper quartile": 0.75}
_ORDER_STATISTICS = {"minimum", "maximum", *_QUANTILES}


@dataclass(frozen=True)
class _Moments:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0  # about the mean
    least: float = math.inf
    most: float = -math.inf

    @classmethod
    def of(cls, values: np.ndarray) -> "_Moments":
        if not len(values := values[~np.isnan(values)]):
            return cls()
        with np.errstate(all="ignore"):
            total = float(values.sum())
            squares = float(np.square(values - total / len(values)).sum())
        return cls(len(values), total, squares, float(values.min()), float(values.max()))

    def __add__(self, other: "_Moments") -> "_Moments":
        if not self.count or not other.count:
            return self if self.count else other
        count, gap = self.count + other.count, self.total / self.count - other.total / other.count
        squares = self.squares + other.squares + gap * gap * self.count * other.count / count
        extremes = min(self.least, other.least), max(self.most, other.most)
        return _Moments(count, self.total + other.total, squares, *extremes)


@dataclass(frozen=True, eq=False)
class ColumnDigest:
    """A column's last values, with NaN where missing, and the moments of those before. Digests add."""

    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    earlier: _Moments = field(default_factory=_Moments)

    @classmethod
    def of(cls, found: Numeric | Categorical) -> "ColumnDigest":
        if not isinstance(found, Numeric) or found.logical:
            return cls()
        with np.errstate(all="ignore"):
            values = found.column.floats()
        if found.missing is not None:
            values = np.where(found.missing, np.nan, values)
        return cls._held(values, _Moments())

    @classmethod
    def _held(cls, values: np.ndarray, earlier: _Moments) -> "ColumnDigest":
        return cls(values[-_HELD_ROWS:].copy(), earlier + _Moments.of(values[:-_HELD_ROWS]))

    def __add__(self, below: "ColumnDigest") -> "ColumnDigest":
        return self._held(np.concatenate([self.values, below.values]), self.earlier + below.earlier)


class _Above:
    """The part of a column above its last `size` rows."""

    def __init__(self, digest: ColumnDigest, size: int) -> None:
        self.values = digest.values[:-size]
        self.moments = moments = digest.earlier + _Moments.of(self.values)
        self.is_whole = not digest.earlier.count
        self.ordered = np.sort(self.values[~np.isnan(self.values)]) if self.is_whole else self.values[:0]
        n = moments.count
        self.statistics = {
            "sum": moments.total,
            "count": n,
            "minimum": moments.least,
            "maximum": moments.most,
        }
        self.spread = math.sqrt(moments.squares / max(n - 1, 1))
        if n < 2:
            return
        self.statistics |= {
            "mean": moments.total / n,
            "standard deviation": self.spread,
            "population standard deviation": math.sqrt(moments.squares / n),
            "variance": moments.squares / (n - 1),
            "population variance": moments.squares / n,
            "standard error": self.spread / math.sqrt(n),
            "range": moments.most - moments.least,
        }
        if self.is_whole:
            places = [share * (n - 1) for share in _QUANTILES.values()]
            self.statistics |= zip(_QUANTILES, np.interp(places, np.arange(n), self.ordered).tolist())

    def agreements(self, value: float) -> dict[str, float]:
        """The statistics that round to this value, each with the chance of that for an observation."""
        if not math.isfinite(value + self.spread):
            return {}
        unit, noise = _unit(value), 1e-12 * abs(value) + 1e-15 * self.spread
        # Nobody rounds a statistic to a single whole digit.
        slack = noise + (0 if unit == 1 and abs(value) < 10 else unit / 2)
        gaps = {name: abs(statistic - value) for name, statistic in self.statistics.items()}
        return {name: self._chance(name, value, gap, noise) for name, gap in gaps.items() if gap <= slack}

    def _chance(self, name: str, value: float, gap: float, noise: float) -> float:
        n, spread, is_exact = self.moments.count, self.spread, gap <= noise
        # Among tenths, 5 stands for 5.0.
        recent = sorted(_unit(each) for each in self.values[-LAST_ROWS:].tolist() if math.isfinite(each))
        usual = min(recent[len(recent) // 2] if recent else 1.0, _unit(value))
        unit = max(usual, _unit(value) / 100, 2 * gap, 2 * noise)
        if name == "sum" and is_exact and abs(value) > 2 * max(self.moments.most, -self.moments.least):
            return min(0.01, unit / abs(value))
        if not spread or not value:  # Zeros are common in any data.
            return 0.2 if spread else 1.0
        # The density at the peak, as if normal. Outliers make the standard deviation too wide for that.
        middle = self.statistics.get("upper quartile", 0) - self.statistics.get("lower quartile", 0)
        chance = min(1.0, unit / min(2.5 * spread, 2 * middle or math.inf))
        if ties := int(np.count_nonzero(abs(self.ordered - value) <= noise)):
            # The column may take only a few values, however finely they are written.
            kinds = int(np.count_nonzero(np.diff(self.ordered))) + 1
            chance = max(chance, (ties - 1) / n, (1 - kinds / n) / kinds)
        if not self.moments.least - spread <= value <= self.moments.most + spread:
            chance /= 10
        # Most means are not whole numbers, so it is rare for one to need no rounding.
        is_rare = is_exact and name not in _ORDER_STATISTICS and name not in ("count", "range", "sum")
        return min(chance, 0.03) if name == "sum" and is_exact else chance / n if is_rare else chance


def _unit(value: float) -> float:
    """The place of the last decimal."""
    return 1.0 if value.is_integer() else 10.0 ** int(Decimal(repr(value)).as_tuple().exponent)


@dataclass
class _Candidate:
    """A row, and the statistics that it has agreed with in each column so far."""

    row: Row
    is_labelled: bool  # with what may be a statistic's name, and is no other row's
    chances: dict[str, float] | None = None
    columns: int = 0  # that vary
    twins: np.ndarray | None = None  # which of the rows above it repeats

    @property
    def is_ruled_out(self) -> bool:
        return self.chances == {}

    def compare(self, value: float, above: _Above) -> None:
        if self.is_ruled_out or math.isnan(value):
            return
        found, before = above.agreements(value), self.chances
        self.chances = (
            found if before is None else {k: p * before[k] for k, p in found.items() if k in before}
        )
        self.columns += above.spread > 0
        self.twins = (above.values == value) & (True if self.twins is None else self.twins)

    def best(self, rows_above: list[Row]) -> tuple[float, str]:
        """The chance that this is an observation, and the statistic that it is otherwise."""
        chances = dict(self.chances or {"": 1.0})
        if self.twins is not None and self.twins.any():
            # A repeated observation agrees in all its columns at once.
            chances = {name: max(chance, 0.2) for name, chance in chances.items()}
        name = min(chances, key=chances.__getitem__)
        chance = chances[name]
        if self.is_labelled and (self.columns > 1 or chance < 0.05):
            return chance * _UNLIKELY / 2, name
        if self.columns < 2 and (chance > _VERY_UNLIKELY or name in _ORDER_STATISTICS):
            return 1.0, name
        for position, cell in enumerate(self.row.cells):
            others = [row.cell(position) for row in rows_above]
            if not cell and others and all(others):  # An observation would have its name or number here.
                return chance / 100, name
            if cell[:1].isalpha() and cell in others and name != "sum":  # It has an ordinary level.
                return min(1.0, chance * 100), name
        return chance, name


class Footer:
    """The runs of closing rows that could be summaries, by the columns compared so far."""

    def __init__(self, last: list[Row], nrows: int) -> None:
        self.last = last
        sizes = range(min(LAST_ROWS, nrows) - _FEWEST_ROWS_ABOVE, 0, -1)
        labels = Counter(row.label for row in last)
        self.blocks = {
            size: [_Candidate(row, row.may_name_statistic and labels[row.label] == 1) for row in last[-size:]]
            for size in sizes
            if any(map(plain_spellings, last[-size].cells))
        }

    def compare(self, digest: ColumnDigest) -> None:
        if not len(digest.values):
            return
        for size, block in list(self.blocks.items()):
            above, first = _Above(digest, size), block[0]
            values = digest.values[-size:].tolist()
            first.compare(values[0], above)
            if first.chances and not above.is_whole and not first.is_labelled:
                # In a long file of dummies or scores, many rows are the minimum throughout.
                for name in ("minimum", "maximum", "range"):
                    first.chances.pop(name, None)
            if first.is_ruled_out or _counts_on(above.values[-3:].tolist(), values[0]):
                del self.blocks[size]
                continue
            for candidate, value in zip(block[1:], values[1:]):
                candidate.compare(value, above)

    def summaries(self) -> SummaryLines:
        """The summary rows with their reasons. Call this after all the columns have been compared."""
        found: SummaryLines = {}
        for size in sorted(self.blocks):
            block = self.blocks[size]
            agreeing = {each.row.line: each.best(self.last[:-size]) for each in block if each.chances}
            first, name = agreeing.get(block[0].row.line, (1.0, ""))
            if not name:
                continue
            # Each further row could agree with any of about ten statistics.
            others = {other: min(1.0, 10 * chance) for chance, other in agreeing.values() if other != name}
            # Notes may follow, and rows that agree with nothing make it less sure.
            is_complete = not any(each.is_ruled_out and not each.is_labelled for each in block)
            is_unlikely = (
                first * math.prod(others.values()) < _UNLIKELY if is_complete else first < _VERY_UNLIKELY
            )
            if is_unlikely and (not found or first < _UNLIKELY):
                for line, (_, statistic) in agreeing.items():
                    found[line] = f"each of its numbers is the {statistic} of those above"
                for each in block:
                    if each.is_ruled_out and each.is_labelled:
                        found[each.row.line] = f"it is labelled {each.row.label!r}"
        return found


def _counts_on(before: list[float], value: float) -> bool:
    """Whether the value is the next of an even series, such as the numbers of the rows."""
    steps = {later - earlier for earlier, later in pairwise([*before, value])}
    return len(steps) == 1 and steps != {0}


def computed_totals(tables: Iterable[Table], last: list[Row]) -> SummaryLines:
    """Those of the last rows of these chunks that were computed from the rows above them."""
    earlier: dict[str, ColumnDigest] = {}
    final, nrows = None, 0
    for table in tables:
        if final is not None:
            earlier = dict(_digests(final, earlier))
        final, nrows = table, nrows + table.nrows
    if final is None:
        return {}
    footer, digests = Footer(last, nrows), _digests(final, earlier)
    # One column clears most files, and the others are then not read.
    while footer.blocks and (named := next(digests, None)):
        footer.compare(named[1])
    return footer.summaries()


def _digests(table: Table, earlier: dict[str, ColumnDigest]) -> Iterator[tuple[str, ColumnDigest]]:
    for name in table.names:
        with suppress(ExactregError):
            yield name, earlier.get(name, ColumnDigest()) + ColumnDigest.of(table.column(name))
