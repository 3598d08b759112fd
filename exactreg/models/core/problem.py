"""What a linear fit starts from: named cross-products, their rank and, where they are kept, the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from exactreg.arithmetic.axes import Axes, find_axes
from exactreg.arithmetic.blocks import Block
from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.dependencies import UNEXPLAINED, Dependency, Provenance
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.arithmetic.rank import Rank, Screen, decide_rank
from exactreg.caching import cached_property
from exactreg.design import Design, Regressors, Term
from exactreg.errors import UnavailableError
from exactreg.models.core.weighting import Weighting, Weights

_CLEAR = 0.01  # A column that stands this share of its length apart, also with weights, needs no closer look.
_LONG_ROWS = 200
_MILD_CONDITION = 2.0**8  # Up to this condition number, the first rung has digits to spare.
_APART = 2.0**-5  # Columns that all stand this far apart seldom have a greater one.


@dataclass(frozen=True, eq=False)
class SummedDesign:
    """What sums keep of a design: its coding, how floats were read, and the count of rows of zero weight."""

    regressors: Regressors
    floats: str
    weightless: int
    excluded: int = 0  # The rows that a subset left out.


@dataclass(frozen=True, eq=False)
class Problem:
    """`gram` is [X y]'W[X y], where y is the response less any offset. `sums` are the same, but
    may not have been written out as fractions.

    Without rows, `unweighted` holds the sums in which rounding is looked for, and their `Provenance`.
    """

    names: tuple[str, ...]
    terms: tuple[Term, ...]
    intercept: int | None
    response_name: str
    sums: Matrix
    nobs: int
    rank: Rank
    formula: str | None = None
    weighting: Weighting = field(default_factory=Weighting)
    design: Design | None = None
    dropped: int = 0
    readings: Mapping[str, str] = field(default_factory=dict)
    literal_rank: bool = False
    summed: SummedDesign | None = None
    unweighted: tuple[Matrix, Provenance] | None = None

    @classmethod
    def of(
        cls, design: Design, gram: Matrix, rank: Rank, weighting: Weighting, literal_rank: bool = False
    ) -> "Problem":
        regressors = design.regressors
        return cls(
            regressors.names,
            regressors.terms,
            regressors.intercept,
            design.response_name,
            gram,
            design.nrows if weighting.counted is None else len(weighting.counted),
            rank,
            design.formula,
            weighting,
            design,
            len(design.dropped),
            design.readings,
            literal_rank,
        )

    @cached_property
    def gram(self) -> Matrix:
        return self.sums.written_out() if isinstance(self.sums, Matrix) else self.sums

    @property
    def response(self) -> int:
        """The position of y in `gram`."""
        return len(self.names)

    @property
    def regressors(self) -> Regressors | None:
        """What is known of the columns. A fit from sums keeps their schema, but no rows."""
        source = self.design or self.summed
        return source.regressors if source else None

    @property
    def offsets(self) -> list[str]:
        """The formula's offsets, as written."""
        schema = self.regressors and self.regressors.schema
        return [str(node) for node in schema.side.offsets] if schema else []

    @cached_property
    def _data(self) -> Provenance | None:
        """Of [X y], unless no rounding is to be looked for."""
        if self.literal_rank or not isinstance(self.sums, Matrix):
            return None
        if self.design is None:
            return self.unweighted[1] if self.unweighted else None
        return _data([*self.design.regressors.columns, target(self.design)], self.weighting, False)

    @cached_property
    def _plain(self) -> Matrix:
        """`gram` without the weights."""
        if self.unweighted:
            return self.unweighted[0]
        assert self._data
        return self.gram if self.weighting.is_identity else cross(self._data.columns or ())

    @cached_property
    def _screen(self) -> Screen:
        """Of `sums`. One factorisation serves the rank, the near relations and the response."""
        assert self._data
        return Screen(self.sums, self._data)

    @property
    def _plain_screen(self) -> Screen:
        assert self._data
        return self._screen if self._plain is self.sums else Screen(self._plain, self._data)

    @cached_property
    def rounded_response(self) -> Dependency | None:
        """How y follows from the kept columns, if nothing but rounding keeps the fit from being perfect."""
        kept, data = self.rank.kept, self._data
        if self.nobs <= len(kept) or not data or self._screen.is_clear(_CLEAR):
            return None
        if not data.may_be_rounded or self._screen.last_stands_apart(kept, _CLEAR):
            return None
        found = self._plain_screen.last(kept)
        return found if found and found.holds == "to rounding" else None

    @cached_property
    def near_relations(self) -> tuple[Dependency, ...]:
        """Relations among the kept columns that hold to within the last decimal of the data."""
        return tuple(self._plain_screen.near_relations(self.rank.kept)) if self._data else ()

    @cached_property
    def axes(self) -> Axes | None:
        """Those of least squares, where a pass over the rows in balls would be slow."""
        design, kept = self.design, self.rank.kept
        if design is None or self.nobs < max(_LONG_ROWS, len(kept) + 1) or not self.weighting.is_diagonal:
            return None
        if self._data and self._screen.is_clear(_APART, self.response):
            return None
        sparse = Block([design.regressors.columns[j] for j in kept]).sparse_rows()
        return find_axes(self.sums, kept, sparse, _MILD_CONDITION)

    def is_ones(self, j: int) -> bool:
        """Whether this column is the intercept, and holds 1 and not some other constant."""
        return j == self.intercept and (self.design is None or self.design.regressors.columns[j].item(0) == 1)

    def rows(self, purpose: str) -> Design:
        if self.design is None:
            raise UnavailableError(
                f"This fit was made from sums alone, and {purpose} cannot be had without the rows."
            )
        return self.design


def target(design: Design) -> Column:
    """The part of the response that the regressors are to explain."""
    return design.response if design.offset is None else design.response - design.offset


def pose(design: Design, weighting: Weighting | None = None, literal_rank: bool = False) -> Problem:
    if weighting is None:
        weighting = Weighting() if design.weights is None else Weights(design.weights, design.weights_name)
    regressors = design.regressors
    gram = weighting.sums([*regressors.columns, target(design)])
    every = range(len(regressors.columns))
    full = Problem.of(design, gram, Rank(tuple(every)), weighting, literal_rank)
    if not literal_rank and full._screen.is_clear(
        UNEXPLAINED if weighting.is_identity else _CLEAR, len(every)
    ):
        return full
    return replace(full, rank=rank_of(regressors.columns, gram.take(every, every), weighting, literal_rank))


def rank_of(columns: Sequence[Column], gram: Matrix, weighting: Weighting, literal: bool) -> Rank:
    """The rank of columns whose weighted cross-products are `gram`."""
    data = _data(columns, weighting, literal)
    if weighting.is_identity:
        return decide_rank(gram, data)
    if Screen(gram, data).is_clear(_CLEAR):
        return Rank(tuple(range(len(columns))))
    if isinstance(gram, Rational) and not data.may_be_rounded:
        return decide_rank(gram)
    # Positive weights change no dependency, and the plain sums are often rational when these are not.
    return decide_rank(cross(data.columns or ()), data)


def _data(columns: Sequence[Column], weighting: Weighting, literal: bool) -> Provenance:
    counted = list(map(weighting.counted_rows, columns))
    sources = [frozenset() if literal else column.sources for column in columns]
    return Provenance(sources, len(counted[0]) if counted else 1, counted)
