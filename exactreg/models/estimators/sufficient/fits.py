"""A fit that knows its columns only by their names and their sums of products."""

from exactreg.arithmetic.columns import constant
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike
from exactreg.data.memory.containers import is_sequence, named_columns
from exactreg.design.prediction import NewColumns, array_rows, formula_rows, new_table, numeric_columns
from exactreg.design.weights import weights_of
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.prediction import Prediction, estimable_rows
from exactreg.models.core.estimates import significance_level
from exactreg.models.core.weighting import Weighting, Weights
from exactreg.models.estimators.fits import WithDecompositions, WithRestrictions, WithWorksheet
from exactreg.numbers import Exact


class SummaryFit(WithRestrictions, WithDecompositions, WithWorksheet):
    """A fit from printed sums or correlations, which knows its columns only by name."""

    def predict(
        self,
        new: Data | MatrixLike | None = None,
        alpha: NumberLike = 0.05,
        weights: str | ColumnLike | None = None,
    ) -> Prediction:
        """Means and intervals at new rows, which hold the predictors but not the column of ones."""
        if new is None or weights is not None:
            raise ExactregError("A fit made from sums alone predicts only at new rows, without weights.")
        level = significance_level(alpha)
        one = self.problem.intercept
        found, count = _predictors(new, [name for j, name in enumerate(self.problem.names) if j != one])
        columns = list(found.columns)
        if one is not None:
            columns.insert(one, constant(1, count))
        rows = estimable_rows(self, columns, None, count, found.gaps)
        return Prediction(self, rows, level, None)


class SummedWeights(Weighting):
    """Weights that are already in the sums."""

    method = Weights.method
    is_identity = False

    def __init__(self, description: str | None, log_determinant: Exact) -> None:
        self.description, self._log_determinant = description, log_determinant

    def log_determinant(self) -> Exact:
        return self._log_determinant


class SumsFit(WithRestrictions, WithDecompositions, WithWorksheet):
    """A fit from `cross_products`, which still knows its formula."""

    def predict(
        self,
        new: Data | MatrixLike | None = None,
        alpha: NumberLike = 0.05,
        weights: str | ColumnLike | None = None,
    ) -> Prediction:
        """Means and intervals at new rows. `weights` are theirs."""
        if new is None:
            self.problem.rows("a prediction at its own rows")
        level = significance_level(alpha)
        summed = self.problem.summed
        assert summed and summed.regressors.schema
        columns, offset, gaps = formula_rows(summed.regressors.schema, new, summed.floats)
        rows = estimable_rows(self, columns, offset, len(columns[0]), gaps)
        found = weights_of(new, weights, self.problem.weighting.description, rows.count, summed.floats, gaps)
        return Prediction(self, rows, level, found)


def _predictors(new: object, names: list[str]) -> tuple[NewColumns, int]:
    """The columns, by name if they have names and otherwise by position, and their length."""
    if is_sequence(new) and named_columns(new) is None:
        found = array_rows(new, len(names), names, "auto")
        return found, len(found.columns[0])
    table = new_table(new, "auto")
    return numeric_columns({name: table.column(name) for name in names}, table.place), table.nrows
