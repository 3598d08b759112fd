"""Everything that an estimator needs from a formula and its data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.caching import cached_property
from exactreg.data.table import RowIndex
from exactreg.data.variables import row_number
from exactreg.design.evaluation import Variable
from exactreg.design.prediction import NewColumns, array_rows, formula_rows, refuse_reordered
from exactreg.design.regressors import Regressors, one_term_each, regressors_of
from exactreg.design.schema import schema_of
from exactreg.design.snapshot import Snapshot
from exactreg.errors import UnknownNameError, suggestion


@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    """The complete rows of a model. `dropped` holds the positions of the others, counted from 0.
    Of those, `excluded` were left out by a subset, and the rest lack a value.

    The evaluated `variables` are kept so that they can be coded again. `array_names` are those of a frame
    that was given as X. The `snapshot` serves columns that are named later, as groups. The `index`
    labels all rows, if they came from pandas.
    """

    formula: str | None = None
    response_name: str
    response: Column
    offset: Column | None = None
    failures: Column | None = None  # Of cbind(successes, failures), where `response` holds the successes.
    regressors: Regressors
    instruments: Regressors | None = None
    weights: Column | None
    weights_name: str | None
    nrows: int
    dropped: np.ndarray
    excluded: int = 0
    readings: Mapping[str, str]
    floats: str = "auto"
    variables: Mapping[str, Variable] = field(default_factory=dict, repr=False)
    centred: tuple[Column, ...] = field(default=(), repr=False)  # Known to add up to zero, as scale(x) does.
    array_names: tuple[str, ...] | None = None
    snapshot: Snapshot | None = field(default=None, repr=False)
    index: RowIndex | None = field(default=None, repr=False)

    @cached_property
    def positions(self) -> np.ndarray:
        """Where the complete rows stand among all rows of the data, counted from 0."""
        positions = np.delete(np.arange(self.nrows + len(self.dropped)), self.dropped)
        positions.flags.writeable = False
        return positions

    @property
    def is_centred(self) -> bool:
        """Whether the response and every regressor but the intercept are known to add up to zero."""
        slopes = (c for j, c in enumerate(self.regressors.columns) if j != self.regressors.intercept)
        columns = (self.response, *slopes)
        return self.offset is None and all(any(c is each for each in self.centred) for c in columns)

    def place(self, row: int) -> str:
        """Where a complete row stands among all rows of the data."""
        return row_number(int(self.positions[row]))

    def for_new_rows(self, data: object) -> NewColumns:
        """The regressors and the offset on other data, coded with this design's levels."""
        if self.regressors.schema is None:
            if self.array_names is None:
                refuse_reordered(data, self.regressors.names)
            return array_rows(data, len(self.regressors.names), self.array_names, self.floats)
        return formula_rows(self.regressors.schema, data, self.floats)

    def with_terms(self, labels: Sequence[str]) -> "Design":
        """The same rows with only these terms and the intercept, coded as R codes that formula.

        Terms of one degree take the order given. The columns of an array keep their own order.
        """
        old = self.regressors
        known = {term.label: term for term in old.terms}
        for label in labels:
            if label not in known:
                raise UnknownNameError(f"There is no term {label!r}. {suggestion(str(label), known)}")
        if old.schema is None:
            kept = [j for j, name in enumerate(old.names) if name in labels or j == old.intercept]
            intercept = None if old.intercept is None else kept.index(old.intercept)
            names, columns = [old.names[j] for j in kept], [old.columns[j] for j in kept]
            array_names = self.array_names and tuple(self.array_names[j] for j in kept)
            return replace(self, regressors=one_term_each(names, columns, intercept), array_names=array_names)
        by_label = {":".join(term): term for term in old.schema.side.terms}
        chosen = [by_label[label] for label in dict.fromkeys(labels) if known[label].variables]
        side = old.schema.side.keeping(sorted(chosen, key=len))
        formula = f"{self.response_name} ~ {side}"
        if self.instruments and self.instruments.schema:
            formula += f" | {self.instruments.schema.side}"
        regressors = regressors_of(schema_of(side, self.variables), self.variables, self.nrows)
        return replace(self, formula=formula, regressors=regressors)

    def sum_coded(self) -> Regressors:
        """The same terms with sum-to-zero contrasts."""
        schema = self.regressors.schema
        return regressors_of(schema.recoded("sum"), self.variables, self.nrows) if schema else self.regressors
