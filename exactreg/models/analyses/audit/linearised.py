"""The first-order change of a fit's coefficients when its data move.

With G the inverse of the solved system and r the residuals, db = G [X'W (dy - dX b) + dX'W r].
Two stages, with X̂ = ZΠ and Zγ the fit of r on Z, give
db = G [X̂'W (dy - dX b) + dX'W Zγ + Π'dZ'W (r - Zγ) + (X - X̂)'W dZ γ].
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb_mat

from exactreg.arithmetic.columns import Column, chunks, constant
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix
from exactreg.arithmetic.protocol import as_matrix
from exactreg.arithmetic.spectrum import entries_of
from exactreg.models.analyses.audit.conditioning import Conditioning
from exactreg.models.analyses.audit.derivatives import Derivative, Derivatives
from exactreg.models.core.problem import target
from exactreg.models.core.projection import Projection
from exactreg.numbers.real import to_float

_CACHED_ENTRIES = 40_000
_Products = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Effect:
    """What moving one variable by 1 in every row can do.

    `movement` is the most for each coefficient. By row, `residual_change` is the change of the residual,
    and `tilt` that of the row of X, in the units that make the columns of X orthonormal. `reach` is the
    largest change in each column of X, or infinite if an instrument moves.
    """

    movement: np.ndarray
    residual_change: np.ndarray | float
    tilt: np.ndarray | float
    reach: np.ndarray


def _times(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    if left.dtype != object:
        return left @ right
    return entries_of((arb_mat(left.tolist()) * arb_mat(right.tolist())).mid())


def _floats(values: np.ndarray) -> np.ndarray:
    return values.astype(float, copy=False)


class Linearised:
    """Sums that cancel are taken in floats, or if `precise` in balls, inside `working(conditioning.bits)`.

    Arrays have a column for each row of the data, or a single one where all would be the same.
    """

    def __init__(self, conditioning: Conditioning, precise: bool) -> None:
        self.conditioning, self.fit = conditioning, (fit := conditioning.fit)
        self.design = fit.problem.rows("an audit")
        self.form = AsBalls(conditioning.bits).at(slice(None)) if precise else None
        self.inverse = self._array(conditioning.gram.deferred_inverse())
        self.b = self._array(as_matrix(fit.coefficients))
        X = self._weighted([*fit.kept_columns("an audit"), target(self.design)])
        X, y = X[:-1], X[-1:]
        self.residuals = y - _times(self.b.T, X)
        self.basis: Sequence[int] = ()
        if fit.projection and fit.projection.endogenous:
            X = self._project(fit.projection, X)
        self.influence = _floats(_times(self.inverse, X))
        self.residuals = _floats(self.residuals)

    def _project(self, projection: Projection, X: np.ndarray) -> np.ndarray:
        fit = self.fit
        self.basis, every = projection.basis, range(len(projection.basis))
        first = projection.coefficients.take(every, fit.kept)
        Z = self._weighted(projection.basis_columns())
        fitted = _times(self._array(first).T, Z)
        of_response = projection.coefficients.take(every, [fit.problem.response])
        self.gamma = self._array(of_response - first @ as_matrix(fit.coefficients))
        self.through_first = _times(self.inverse, self._array(first).T)
        self.instrument_inverse = self._array(projection.gram.take(self.basis, self.basis).deferred_inverse())
        explained = _times(self.gamma.T, Z)
        self.unexplained, self.residuals = _floats(self.residuals - explained), explained
        self.first_residuals = _floats(_times(self.inverse, X - fitted))
        return fitted

    def _array(self, matrix: Matrix) -> np.ndarray:
        balls = self.conditioning.balls(matrix)
        return balls if self.form else _floats(balls)

    def _rows(self, columns: Sequence[Derivative]) -> np.ndarray:
        if self.form:
            form = self.form.at(slice(None))
            rows = [form.of(c) if isinstance(c, Column) else np.array([form.constant(c)]) for c in columns]
        else:
            rows = [c.floats() if isinstance(c, Column) else np.array([to_float(c)]) for c in columns]
        return np.array(np.broadcast_arrays(*rows))

    def _weighted(self, columns: Sequence[Column]) -> np.ndarray:
        weighting = self.fit.problem.weighting
        if weighting.is_identity or not weighting.is_diagonal:
            return self._rows(weighting.times(columns))
        return self._rows(columns) * self._rows(weighting.times([constant(1, self.design.nrows)]))

    def _selected(
        self, derivatives: Mapping[int, Derivative], columns: Sequence[int]
    ) -> tuple[list[int], np.ndarray]:
        """The positions among these columns that have a derivative, and those derivatives."""
        places = [place for place, j in enumerate(columns) if j in derivatives]
        return places, self._rows([derivatives[columns[place]] for place in places] or [Fraction(0)])

    def effects(self, moving: Mapping[str, Derivatives]) -> dict[str, Effect]:
        """The effect of each variable. Those with the same derivatives in every row are summed together."""
        effects, uniform = {}, {}
        for name, derivatives in moving.items():
            products, *sizes = self._change(derivatives)
            if derivatives.instruments or any(isinstance(each, Column) for each in derivatives.all()):
                effects[name] = Effect(self._absolute_sums(products), *sizes)
            else:
                on_residuals = products[1][0][:, 0] if len(products) > 1 else np.zeros(len(self.b))
                uniform[name] = np.column_stack(np.broadcast_arrays(products[0][1][0], on_residuals)), sizes
        if uniform:
            movements = self._uniform_sums(np.array([factors for factors, _ in uniform.values()]))
            for (name, (_, sizes)), movement in zip(uniform.items(), movements):
                effects[name] = Effect(movement, *sizes)
        return {name: effects[name] for name in moving}

    def _change(self, derivatives: Derivatives) -> tuple[_Products, np.ndarray, np.ndarray, np.ndarray]:
        """The products that add up to db, followed by the other fields of an `Effect`."""
        residual_change = self._rows([Fraction(0) if derivatives.target is None else derivatives.target])
        products, tilt, reach = [], np.zeros(1), np.zeros(len(self.b))
        places, dX = self._selected(derivatives.regressors, self.fit.kept)
        if places:
            residual_change = residual_change - _times(self.b[places].T, dX)
            solved = _times(self.inverse[:, places], dX)
            products.append((_floats(solved), self.residuals))
            tilt, reach[places] = _lengths(dX, solved[places]), abs(_floats(dX)).max(axis=1)
        places, dZ = self._selected(derivatives.instruments, self.basis)
        if places:
            products.append((_floats(_times(self.through_first[:, places], dZ)), self.unexplained))
            products.append((self.first_residuals, _floats(_times(self.gamma[places].T, dZ))))
            reach[:] = np.inf
            # A weak instrument magnifies whatever turns the space of Z.
            magnified = _times(self._array(self.conditioning.gram), self.through_first[:, places])
            among = _times(self.through_first[:, places].T, magnified)
            own = self.instrument_inverse[np.ix_(places, places)]
            tilt = np.maximum(tilt, np.maximum(*(_lengths(dZ, _times(m, dZ)) for m in (among, own))))
        residual_change = _floats(residual_change)
        return [(self.influence, residual_change), *products], abs(residual_change[0]), tilt, reach

    def _absolute_sums(self, products: _Products) -> np.ndarray:
        """Over the rows of the data, the sum of |a sum of products|. A few terms at a time stay in cache."""
        total, nrows = np.empty(len(self.b)), self.design.nrows
        (first, factor), *rest = products
        ones = np.ones(nrows)  # A product with these is quicker than a sum.
        for terms in chunks(len(total), max(1, _CACHED_ENTRIES // nrows)):
            change = first[terms] * factor
            for left, right in rest:
                change += left[terms] * right
            total[terms] = np.abs(change, out=change) @ ones
        return total

    def _uniform_sums(self, factors: np.ndarray) -> np.ndarray:
        """By variable and term, the sum of |a influence + c residual|, where `factors` holds each (a, c)."""
        total = np.zeros(factors.shape[:2])
        for rows in chunks(self.design.nrows, max(1, _CACHED_ENTRIES // len(factors))):
            pair, ones = np.repeat(self.residuals[:, rows], 2, axis=0), np.ones(rows.stop - rows.start)
            for j, influence in enumerate(self.influence[:, rows]):
                pair[0] = influence
                change = factors[:, j] @ pair
                total[:, j] += np.abs(change, out=change) @ ones
        return total


def _lengths(rows: np.ndarray, solved: np.ndarray) -> np.ndarray:
    """The root of x'Gx for each row x of the data, given Gx."""
    return np.sqrt(abs(_floats((rows * solved).sum(axis=0))))
