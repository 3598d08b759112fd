"""A fit that knows its columns only by their names and their sums of products."""

from exactreg.arithmetic.columns import constant
from exactreg.data import ColumnLike, Data, MatrixLike, NumberLike
from exactreg.data.memory.containers import is_sequence, named_columns
from exactreg.design.prediction import array_rows, formula_rows, new_table, numeric_columns
from exactreg.design.weights import weights_of
from exactreg.errors import ExactregError
from exactreg.models.analyses.inference.prediction import NewRows, Prediction, estimable_rows
from exactreg.models.core.estimates import significance_level
from exactreg.models.core.weighting import Weighting, Weights
from exactreg.models.estimators.fits import (
    PartialFit,
    RestrictedFit,
    WithDecompositions,
    WithPrediction,
    WithRestrictions,
    WithWorksheet,
)
from exactreg.numbers import Exact


class SummedWeights(Weighting):
    """Weights that are already in the sums."""

    method = Weights.method
    is_identity = False

    def __init__(self, description: str | None, log_determinant: Exact) -> None:
        self.description, self._log_determinant = description, log_determinant

    def log_determinant(self) -> Exact:
        return self._log_determinant


class WithPredictionFromSums(WithPrediction):
    """The sums of `cross_products` know their formula; printed ones know only names."""

    def predict(
        self,
        new: Data | MatrixLike | None = None,
        alpha: NumberLike = 0.05,
        weights: str | ColumnLike | None = None,
    ) -> Prediction:
        """Means and intervals at new rows. `weights` are theirs."""
        summed = self.problem.summed
        if summed is None and (new is None or weights is not None):
            raise ExactregError("A fit made from sums alone predicts only at new rows, without weights.")
        if new is None:
            self.problem.rows("a prediction at its own rows")
        level = significance_level(alpha)
        if summed is None:
            return Prediction(self, self._named_rows(new).labelled_as(new), level, None)
        assert summed.regressors.schema
        columns, offset, gaps = formula_rows(summed.regressors.schema, new, summed.floats)
        count = next(len(column) for column in (*columns, offset) if column is not None)
        rows = estimable_rows(self, columns, offset, count, gaps).labelled_as(new)
        found = weights_of(new, weights, self.problem.weighting.description, rows.count, summed.floats, gaps)
        return Prediction(self, rows, level, found)

    def _named_rows(self, new: object) -> NewRows:
        """From the predictors without the column of ones: by name if they have names, or else by position."""
        one = self.problem.intercept
        names = [name for j, name in enumerate(self.problem.names) if j != one]
        if is_sequence(new) and named_columns(new) is None:
            found = array_rows(new, len(names), names, "auto")
            count = len(found.columns[0])
        else:
            table = new_table(new, "auto")
            found = numeric_columns({name: table.column(name) for name in names})
            count = table.nrows
        columns = list(found.columns)
        if one is not None:
            columns.insert(one, constant(1, count))
        return estimable_rows(self, columns, None, count, found.gaps)


class RestrictedSumsFit(RestrictedFit["RestrictedSumsFit"], WithPredictionFromSums):
    def _restricted_kind(self) -> type["RestrictedSumsFit"]:
        return RestrictedSumsFit


class PartialSumsFit(PartialFit["PartialSumsFit"], WithWorksheet):
    def _partial_kind(self) -> type["PartialSumsFit"]:
        return PartialSumsFit


class SumsFit(
    WithPredictionFromSums,
    WithRestrictions[RestrictedSumsFit],
    WithDecompositions[PartialSumsFit],
    WithWorksheet,
):
    """A fit from sums alone."""

    def _restricted_kind(self) -> type[RestrictedSumsFit]:
        return RestrictedSumsFit

    def _partial_kind(self) -> type[PartialSumsFit]:
        return PartialSumsFit
