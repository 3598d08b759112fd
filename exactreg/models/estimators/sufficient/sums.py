"""Sums of products that add across chunks of rows, and are all that a least-squares fit needs."""

import os
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
from flint import fmpq_mat

from exactreg.arithmetic.dependencies import Provenance
from exactreg.arithmetic.rank import decide_rank
from exactreg.arithmetic.sources import DOUBLE_DIGITS, Digits, Source
from exactreg.arithmetic.totals import HELD_BITS, HELD_DIGITS, Totals
from exactreg.data import ColumnLike, Data, Table, as_table
from exactreg.data.files.delimited import GivenOptions
from exactreg.data.files.formats import file_format, read_table
from exactreg.data.streaming.refining import logarithm_at, totals_at
from exactreg.design.chunk import read_chunk
from exactreg.design.outline import Outline
from exactreg.design.regressors import Regressors
from exactreg.design.rows import no_rows_chosen
from exactreg.design.subsets import chosen_rows, looks_beyond_rows, typed_positions
from exactreg.design.weights import require_some_weight, weight_signs
from exactreg.errors import ExactregError, checks_flags
from exactreg.models.core.problem import Problem, SummedDesign
from exactreg.models.core.weighting import Weighting
from exactreg.models.estimators.options import Summed
from exactreg.models.estimators.sufficient.fits import SummedWeights
from exactreg.textfiles import FilePath, is_long, rereadable
from exactreg.unpacking import unpacked

# Sums of squares with 28 digits resolve half as many of a column.
_INEXACT = Digits(DOUBLE_DIGITS, whole=False, single=False, half=False, place=0.0, norms=(1.0, 1.0, 1.0))


@dataclass(frozen=True, eq=False, repr=False)
class Sums(Summed):
    """The cross-products of some rows. Add those of other rows with `+`, and fit them with `ols`.

    `totals` has the outline's columns, then the response. With weights, `unweighted` decides the rank.
    Of the rows that were `dropped`, a subset left out those `excluded`.
    """

    outline: Outline
    totals: Totals
    unweighted: Totals | None
    log_weights: Totals
    nobs: int
    dropped: int
    weightless: int
    literal_rank: bool
    excluded: int = 0

    def __add__(self, other: "Sums | int") -> "Sums":
        if type(other) is int and other == 0:  # Where the built-in sum starts.
            return self
        if not isinstance(other, Sums):
            return NotImplemented
        if self.literal_rank != other.literal_rank:
            raise ExactregError("These sums cannot be added: give every chunk the same literal_rank=.")
        outline = self.outline.joined(other.outline)
        place = {key: j for j, key in enumerate(outline.keys)}
        ours, theirs = ([*map(place.get, each.outline.keys), len(place)] for each in (self, other))

        def added(left: Totals, right: Totals) -> Totals:
            return left.moved(ours, len(place) + 1) + right.moved(theirs, len(place) + 1)

        return Sums(
            outline,
            added(self.totals, other.totals),
            self.unweighted and other.unweighted and added(self.unweighted, other.unweighted),
            self.log_weights + other.log_weights,
            self.nobs + other.nobs,
            self.dropped + other.dropped,
            self.weightless + other.weightless,
            self.literal_rank,
            self.excluded + other.excluded,
        )

    __radd__ = __add__

    def __repr__(self) -> str:
        facts = [f"{self.nobs:,} row{'s' * (self.nobs != 1)}"]
        facts += [f"{self.excluded:,} left out by a subset"] * bool(self.excluded)
        facts += [f"{self.dropped - self.excluded:,} dropped"] * (self.dropped > self.excluded)
        facts += [f"{self.weightless:,} of zero weight"] * bool(self.weightless)
        facts += [f"weighted by {self.outline.weights_name}"] * bool(self.unweighted)
        facts += ["exact" if self.totals.is_exact else f"held to about {HELD_DIGITS} digits"]
        return f"<Sums for {self.outline.formula}: {', '.join(facts)}>"

    def seems_nearly_dependent(self) -> bool:
        """Whether sums of the first precision suggest a dependency that involves an inexact column."""
        regressors, places = self.outline.settled()
        width = len(regressors.names)
        plain = (self.unweighted or self.totals).moved([*places, width], width + 1)
        # Such a column is as uncertain as one of doubles.
        sources = [
            column.sources | ({Source(_INEXACT)} if radius else set())
            for column, radius in zip(regressors.columns, plain.radius.diagonal())
        ]
        rank = decide_rank(plain.centre.take(range(width), range(width)), Provenance(sources, self.nobs))
        is_rounded = any(each.holds != "exactly" for each in rank.dependencies)
        return is_rounded or any(plain.radius[j, j] for j in rank.entangled())

    def problem(self, literal_rank: bool) -> Problem:
        outline, literal_rank = self.outline, literal_rank or self.literal_rank
        if self.weightless:
            require_some_weight(self.nobs)
        if not self.nobs:
            if self.excluded and self.excluded == self.dropped:
                raise ExactregError(no_rows_chosen(self.excluded))
            count = f"{self.dropped - self.excluded:,}{' in the subset' * bool(self.excluded)}"
            gaps = f"There are no complete rows: each of the {count} has a missing value."
            raise ExactregError(gaps if self.dropped else "The data has no rows.")
        regressors, places = outline.settled()
        width = len(regressors.names)
        gram = self.totals.moved([*places, width], width + 1).matrix()
        plain = self.unweighted.moved([*places, width], width + 1).matrix() if self.unweighted else gram
        sources = [column.sources for column in regressors.columns]
        sources.append(outline.sources(outline.response, *outline.side.offsets))
        data = Provenance(sources, self.nobs, ones=_ones(regressors))
        rounding = None if literal_rank else replace(data, sources=sources[:width])
        log_weights = self.log_weights.matrix().entry(0, 0)
        return Problem(
            regressors.names,
            regressors.terms,
            regressors.intercept,
            str(outline.response),
            gram,
            self.nobs,
            decide_rank(plain.take(range(width), range(width)), rounding),
            outline.formula,
            SummedWeights(outline.weights_name, log_weights) if self.unweighted else Weighting(),
            dropped=self.dropped,
            readings={name: each.floats for name, each in outline.readings.items() if each.floats != "exact"},
            literal_rank=literal_rank,
            summed=SummedDesign(regressors, outline.floats, self.weightless, self.excluded),
            unweighted=(plain, data),
        )


def _ones(regressors: Regressors) -> tuple[int, ...]:
    """The columns that add up to 1: the intercept, or the dummies of a factor that stands in for it."""
    assert regressors.schema
    for parts, term in zip(regressors.schema.terms, regressors.terms):
        if all(part.coding != "numbers" and len(part.suffixes) == len(part.levels) for part in parts):
            return term.columns
    return ()


@checks_flags
def cross_products(
    formula: str,
    data: Data,
    weights: str | ColumnLike | None = None,
    floats: str = "auto",
    literal_rank: bool = False,
    subset: str | ColumnLike | None = None,
) -> Sums:
    """The sums that a least-squares fit needs from these rows. The options are those of `ols` and `wls`.

    >>> from exactreg import ols
    >>> chunks = [{"x": [1, 2], "y": [1, 3]}, {"x": [4], "y": [4]}]
    >>> ols(sum(cross_products("y ~ x", chunk) for chunk in chunks)).params["x"]
    Fraction(13, 14)
    """
    if isinstance(subset, str) and looks_beyond_rows(subset):
        raise ExactregError(
            f"The subset {subset} looks beyond each row, so it would mean something else in each chunk. "
            "Work out that value first, or give True or False for each row."
        )
    is_typed = isinstance(weights, str | None) and isinstance(subset, str | None)
    if isinstance(data, str | os.PathLike) and is_typed:
        with rereadable(data) as stored, unpacked(stored) as path:
            if is_long(path) and file_format(path) == "text":
                return sums_of_file(formula, path, weights, subset, floats, literal_rank, HELD_BITS)
            data = read_table(path)
    return sums_of(formula, as_table(data, floats=floats), weights, subset, literal_rank, HELD_BITS)


def sums_of_file(
    formula: str,
    path: FilePath,
    weights: str | ColumnLike | None,
    subset: str | ColumnLike | None,
    floats: str,
    literal_rank: bool,
    bits: int,
    threaded: bool = True,
    **options: Unpack[GivenOptions],
) -> Sums:
    """The sums of a text file, a chunk at a time. The weights and the subset are text, if there are any."""
    from exactreg.data.streaming.adding import sum_over_chunks

    positions = typed_positions(subset) if isinstance(subset, str) else None

    def work(rows: Table) -> Sums:
        chosen = positions.among(rows.nrows, rows.before) if positions else subset
        return sums_of(formula, rows.with_floats(floats), weights, chosen, literal_rank, bits)

    sums = sum_over_chunks(path, work, threaded, numbered=positions is not None, **options)
    if positions:
        positions.require_rows(sums.nobs + sums.dropped + sums.weightless)
    return sums


def sums_of(
    formula: str,
    table: Table,
    weights: str | ColumnLike | None,
    subset: str | ColumnLike | None,
    literal_rank: bool,
    bits: int,
) -> Sums:
    """`bits` is the precision of the sums that are not exact."""
    chosen = chosen_rows(subset, table)
    chunk = read_chunk(formula, table, weights, chosen)
    nothing = Totals.exact(fmpq_mat(1, 1))
    empty = Sums(
        chunk.outline, nothing, None if weights is None else nothing, nothing, 0, table.nrows, 0, literal_rank
    )
    if chosen is not None:
        empty = replace(empty, excluded=table.nrows - int(np.count_nonzero(chosen)))
    if (found := chunk.evaluated) is None:
        return empty
    columns = [*chunk.columns, found.response if found.offset is None else found.response - found.offset]
    rows = found.rows
    counted = None if found.weights is None else np.flatnonzero(weight_signs(found.weights, rows.place))
    sums = replace(
        empty, totals=totals_at(bits, columns, found.weights), nobs=rows.count, dropped=len(rows.dropped)
    )
    if found.weights is None or counted is None:
        return sums
    kept = columns if len(counted) == rows.count else [c.take(counted) for c in columns]
    return replace(
        sums,
        unweighted=totals_at(bits, kept),
        log_weights=logarithm_at(bits, found.weights.take(counted)),
        nobs=len(counted),
        weightless=rows.count - len(counted),
    )
