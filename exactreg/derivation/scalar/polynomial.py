"""A polynomial in one variable, fitted by least squares."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from exactreg.derivation.parts import Assumptions, Cited, Part, Prose, Section
from exactreg.derivation.scalar import steps
from exactreg.derivation.scalar.worked import Ledger, agree, require_least_squares, term_count
from exactreg.errors import ExactregError
from exactreg.symbolic.building import model as scalar_model
from exactreg.symbolic.scalar import ScalarModel

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearPredictor


def polynomial(fit: LinearPredictor | None, degree: int | None = None) -> Iterator[Part]:
    """The degree is the fit's, or 2 by default."""
    model = scalar_model(degree=term_count(fit, degree, "degree", 2))
    yield from _theory(model)
    if fit is not None:
        yield from _worked(model, fit)


def _theory(model: ScalarModel) -> Iterator[Part]:
    degree, x, d = len(model.slopes), model.regressors[0], steps.by_row(model, "d")
    distinct = [x.base.label, f" takes at least {degree + 1} different values."]
    yield Assumptions([steps.model_assumption(model), distinct])
    yield Section("The normal equations")
    yield Prose(["The model is linear in its coefficients, so each power counts as one more predictor."])
    yield from steps.normal_equations(model)
    yield Prose(
        steps.text(
            "The left sides need only the sums of powers up to {}. Each equation repeats the one "
            "before it with every power raised by one.",
            model.total(x ** (2 * degree)),
        )
    )
    yield Section("Why this is the only minimum")
    yield from steps.minimum(model, "a")
    yield Cited(
        "Factor theorem",
        steps.text(
            "A polynomial of degree at most {} with {} different roots is zero. Equality above needs "
            "{} in every row, so it needs the same coefficients.",
            str(degree),
            str(degree + 1),
            steps.eq(d, 0),
        ),
    )


def _worked(model: ScalarModel, fit: LinearPredictor) -> Iterator[Part]:
    require_least_squares(fit)
    ledger = Ledger(model, fit)
    powers, names = ledger.order[1:-1], fit.problem.names
    columns = fit.problem.rows("a check that the terms are powers").regressors.columns
    for power, (j, k) in enumerate(pairwise(powers), 2):
        if not agree(columns[k], columns[j] * columns[powers[0]]):
            raise ExactregError(
                f"This derivation needs rising powers, as in y ~ x + I(x^2), "
                f"but {names[k]} is not exactly {names[powers[0]]} to the power {power}."
            )
    yield Section("Worked numbers")
    yield ledger.legend()
    yield from ledger.equations()
    yield ledger.line(steps.RSS, ledger.residual_sum(), fit.rss)
