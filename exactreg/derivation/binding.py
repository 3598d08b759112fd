"""The numbers that a fit gives to the names in a derivation, and the value of a term at them."""

import operator
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

from exactreg.arithmetic.columns import Column, from_fractions
from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix, matrix
from exactreg.errors import ExactregError
from exactreg.models.fit import Fit
from exactreg.models.iv import TwoStageFit
from exactreg.models.problem import target
from exactreg.models.shrinkage.ridge import Ridge
from exactreg.numbers import is_zero
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.values import extent
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell, spell_shape
from exactreg.proof.language.terms import ONE, SCALAR, Term

MAX_ENTRIES = 250_000
_SOURCES = {
    "W": "a weighted fit, from er.wls or --weights",
    "V": "a generalised fit, from er.gls, --ar1 or --covariance",
    "Z": "instruments, after a bar in the formula",
    "lam": "a plain ridge fit, from er.ridge or --ridge",
}


def bindings(fit: Fit, needed: Collection[str]) -> dict[str, Matrix]:
    """The value of each needed symbol. A fit with a feature that none of them stands for is refused."""
    design, weighting = fit.problem.rows("worked numbers"), fit.problem.weighting
    rows = range(design.nrows) if weighting.counted is None else weighting.counted.tolist()

    def table(columns: Sequence[Column]) -> Matrix:
        _require_small(len(rows), len(columns))
        return matrix([[column.item(row) for column in columns] for row in rows])

    def weights() -> Matrix:
        _require_small(design.nrows, design.nrows)
        units: Any = _identity(design.nrows).tolist()
        return table(weighting.times([from_fractions(units[row]) for row in rows]))

    columns = design.regressors.columns
    makers: dict[str, Callable[[], Matrix]] = {
        "X": lambda: table(columns),
        "y": lambda: table([target(design)]),
        "u": lambda: matrix([[int(row == rows[0])] for row in rows]),
    }
    if len(columns) > 1:
        makers |= {"X1": lambda: table(columns[:-1]), "X2": lambda: table(columns[-1:])}
    features: list[dict[str, Callable[[], Matrix]]] = []
    if not weighting.is_identity:
        features.append({"W": weights, "V": lambda: weights().inverse()})
    if isinstance(fit, TwoStageFit):
        instruments = [fit.projection.instruments.columns[j] for j in fit.projection.basis]
        features.append({"Z": lambda: table(instruments)})
    elif isinstance(fit, Ridge) and fit.form == "plain":
        features.append({"lam": lambda: matrix([[fit.k]])})
    elif type(fit) is not Fit:
        features.append({})
    for feature in features:
        makers |= feature
    if missing := next((name for name in needed if name not in makers), None):
        advice = f" It needs {_SOURCES[missing]}." if missing in _SOURCES else ""
        raise ExactregError(f"The fit gives no value for {missing}.{advice}")
    if not all(feature.keys() & needed for feature in features) or getattr(fit, "sandwich", None):
        raise ExactregError(
            f"This derivation is not about the estimator or the covariance of this fit ({fit.method}), "
            "so its worked numbers would not be the fit's."
        )
    return {name: makers[name]() for name in needed}


class Evaluator:
    """Exact values of terms. Unlike the prover's instances, the data may be long or irrational."""

    def __init__(self, claim: Claim, values: dict[str, Matrix]) -> None:
        self.claim, self.dims = claim, dict[str, int]()
        self._known = {claim.term(name): value for name, value in values.items() if name in claim.symbols}
        for term, value in self._known.items():
            for size, number in zip(term.shape, value.shape):
                if not size.constant and [count for _, count in size.multiples] == [1]:
                    self.dims.setdefault(size.multiples[0][0], number)
        for term, value in self._known.items():
            if self.shape(term) != value.shape:
                raise ExactregError(
                    f"{term.value} is declared {spell_shape(term.shape)}, but in the fit it is "
                    f"{value.shape[0]} by {value.shape[1]}."
                )

    def shape(self, term: Term) -> tuple[int, int]:
        try:
            return extent(term.shape[0], self.dims), extent(term.shape[1], self.dims)
        except KeyError as error:
            raise ExactregError(f"The fit gives no value for {error.args[0]}.") from None

    def value(self, term: Term) -> Matrix:
        if term not in self._known:
            _require_small(*self.shape(term))
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Matrix:
        rows, columns = self.shape(term)
        parts: list[Any] = [self.value(operand) for operand in term.operands]
        match term.op:
            case "name" if term.value in self.claim.let:
                return self.value(self.claim.let[term.value])
            case "name" if term.value in self.dims:
                return matrix([[self.dims[term.value]]])
            case "number":
                return matrix([[term.value]])
            case "I":
                return _identity(rows)
            case "ones" | "zeros":
                return matrix([[int(term.op == "ones")] * columns] * rows)
            case "add":
                return reduce(operator.add, parts)
            case "neg":
                return parts[0] * -1
            case "mul":
                return _product(term, parts)
            case "transpose":
                return parts[0].T
            case "power":
                return reduce(operator.matmul, parts * term.value, _identity(rows))
            case "inv" | "div":
                if is_zero(parts[-1].det()):
                    raise ExactregError(f"For these data, {spell(term.operands[-1])} has no inverse.")
                return parts[0].inverse() if term.op == "inv" else parts[0] * (1 / parts[1].entry(0, 0))
            case "tr" | "det":
                return matrix([[sum(parts[0].diagonal()) if term.op == "tr" else parts[0].det()]])
            case "hstack":
                return matrix([row for part in parts for row in part.T.tolist()]).T
            case "vstack":
                return matrix([row for part in parts for row in part.tolist()])
            case "pinv" if isinstance(parts[0], Rational):
                return Rational(matrices.pseudoinverse(parts[0].value))
            case "rank" if isinstance(parts[0], Rational):
                return matrix([[parts[0].value.rank()]])
            case "pinv" | "rank":
                raise ExactregError(f"{spell(term)} can be worked only for rational data.")
        raise ExactregError(f"The fit gives no value for {spell(term)}.")


def _product(term: Term, factors: Sequence[Matrix]) -> Matrix:
    def times(left: Matrix, right: Matrix) -> Matrix:
        if left.shape[1] == right.shape[0]:
            _require_small(left.shape[0], right.shape[1])
            return left @ right
        return right * left.entry(0, 0) if left.shape == (1, 1) else left * right.entry(0, 0)

    shapes = [operand.shape for operand in term.operands if operand.shape != SCALAR]
    if term.shape[1] == ONE and all(left[1] == right[0] != ONE for left, right in pairwise(shapes)):
        # From the right, a column never grows into an n by n matrix.
        return reduce(lambda right, left: times(left, right), reversed(factors))
    return reduce(times, factors)


def _identity(size: int) -> Matrix:
    return diagonal_matrix([1] * size)


def _require_small(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise ExactregError(
            f"The worked numbers need a {rows:,} by {columns:,} matrix, and the limit is "
            f"{MAX_ENTRIES:,} entries. Use fewer rows."
        )
