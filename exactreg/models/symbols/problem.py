"""The problem of a fit with symbols in its data, and the conditions under which its solution holds."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from exactreg.arithmetic.field import Field, too_large
from exactreg.arithmetic.symbolic import Elimination, Sums, SymbolicArithmetic
from exactreg.design import Design
from exactreg.design.building import array_regressors
from exactreg.design.weights import require_some_weight
from exactreg.errors import ExactregError
from exactreg.models.problem import Problem, target
from exactreg.models.weighting import Weighting, Weights

MAX_TERMS = 20
_COUNTED_DEGREE = 30  # Up to here, seeking the real roots of a polynomial is quick.


class SymbolicWeights(Weights):
    """A weight that is not zero throughout is taken to be positive."""

    def __init__(self, weights: Any, design: Design) -> None:
        self.weights, self.description = weights, design.weights_name
        self.positive = {row: weight.as_expr() for row, weight in enumerate(weights) if weight != 0}
        require_some_weight(self.positive)
        for row, weight in self.positive.items():
            if _among_reals(weight).is_nonpositive:
                raise ExactregError(f"The weight at {design.place(row)} is negative.")
        self.counted = None if len(self.positive) == len(weights) else np.array(list(self.positive))

    def log_determinant(self) -> Any:
        return sympy.Add(*map(sympy.log, self.positive.values()))


def pose_symbols(design: Design) -> tuple[Problem, SymbolicArithmetic, Any]:
    """From columns of sympy expressions. The last result is the determinant of the normal equations."""
    if (width := len(design.regressors.names)) > MAX_TERMS:
        raise too_large(f"the model has {width:,} terms, and the limit is {MAX_TERMS}")
    design, field = _in_field(design)
    regressors, arithmetic = design.regressors, SymbolicArithmetic(field)
    weighting = Weighting() if design.weights is None else SymbolicWeights(design.weights, design)
    columns: Any = [*regressors.columns, target(design)]
    weighted: Any = weighting.times(columns)
    gram: Any = Sums(arithmetic.cross(columns, weighted))
    elimination = Elimination(field, gram.take(range(width), range(width)))
    problem = Problem.of(design, gram, elimination.rank, weighting)
    return problem, arithmetic, elimination.determinant


def _in_field(design: Design) -> tuple[Design, Field]:
    old = design.regressors
    others = {name: getattr(design, name) for name in ("response", "offset", "weights")}
    others = {name: column for name, column in others.items() if column is not None}
    cells: list[Any] = [*old.columns, *others.values()]
    field = Field(np.concatenate(cells))
    read: Any = np.frompyfunc(field.read, 1, 1)
    columns = tuple(map(read, old.columns))
    if old.schema is None:
        constant = (j for j, c in enumerate(columns) if c[0] != 0 and all(entry == c[0] for entry in c))
        regressors = array_regressors(columns, design.array_names, next(constant, None))
    else:
        regressors = replace(old, columns=columns)
    return replace(design, regressors=regressors, **{k: read(v) for k, v in others.items()}), field


def conditions_of(problem: Problem, field: Field, determinant: Any) -> tuple[Any, ...]:
    """Relations in sympy, without those that hold for all real values."""
    divisors = [determinant, *field.poles]
    if problem.intercept is not None:
        divisors.append(problem.gram.entries[problem.intercept, problem.intercept].top)  # type: ignore[attr-defined]
    factors = {factor for divisor in divisors for factor, _ in field.factors(divisor)[1]}
    weights = set(
        problem.weighting.positive.values() if isinstance(problem.weighting, SymbolicWeights) else ()
    )
    # A positive weight can settle a factor, as in w1 + w2.
    positive = {weight for weight in weights if weight.is_Symbol}
    return (
        *(sympy.Gt(w, 0) for w in sympy.ordered(weights) if not _among_reals(w).is_positive),
        *(
            sympy.Ne(factor, 0, evaluate=False)
            for factor in sympy.ordered(factors - weights)
            if not factor.is_number and not _is_never_zero(_among_reals(factor, positive))
        ),
    )


def _is_never_zero(expression: Any) -> bool:
    single = expression.as_poly(*expression.free_symbols) if len(expression.free_symbols) == 1 else None
    if single and single.domain.is_ZZ and single.degree() <= _COUNTED_DEGREE and not single.intervals():
        return True
    return bool(expression.is_positive or expression.is_negative)


def _among_reals(expression: Any, positive: Iterable[Any] = ()) -> Any:
    real = {s: sympy.Dummy(real=True) for s in expression.free_symbols if s.is_Symbol and s.is_real is None}
    return expression.xreplace(real | {symbol: sympy.Dummy(positive=True) for symbol in positive})
