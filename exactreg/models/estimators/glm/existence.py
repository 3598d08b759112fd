"""The certified maximum of a likelihood, or the reason why there is none."""

import math
from collections.abc import Callable

from flint import fmpq_mat

from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.errors import ExactregError, UndecidedError
from exactreg.models.estimators.glm.newton import TIGHT_BITS, Maximum, is_bounded
from exactreg.models.estimators.glm.sample import Sample
from exactreg.models.estimators.glm.separation import refuse_separation
from exactreg.models.estimators.glm.start import FEW_STEPS, MANY_STEPS, Search, Start
from exactreg.numbers.precision import FIRST_RUNG

_PROOF_BITS = (FIRST_RUNG, 4 * TIGHT_BITS)


def maximum_of(sample: Sample, place: Callable[[int], str]) -> Matrix:
    """The exact coefficients of the sample's axes. `place` names a row of the sample."""
    likelihood, size = sample.likelihood, len(sample.columns)
    if not size:
        if not sample.allows_offset:
            raise ExactregError(f"With no terms, the means are not all ones that {_model(sample)} allows.")
        return Rational(fmpq_mat(0, 1))
    search = Search(sample)

    def proved(start: Start | None, *precisions: int) -> Matrix | None:
        found = Maximum((size, 1), None, sample, start)
        return found if start and any(is_bounded(found.ball(bits)) for bits in precisions) else None

    # The quick ways to prove that there is a maximum, or that there is none, come before the slow ones.
    if found := proved(start := search.found(FEW_STEPS), FIRST_RUNG):
        return found
    refuse_separation(sample)
    if not start and (start := search.found(MANY_STEPS)):
        maximum = Maximum((size, 1), None, sample, start)
        if maximum.quick_proof:
            return maximum
    if not search.edge:
        refuse_separation(sample, exhaustively=True)
    if not start and likelihood.is_concave and not likelihood.is_bounded:
        start = Start((0.0,) * size)  # The maximum exists, so enough precision finds it from anywhere.
    if found := proved(start, *_PROOF_BITS):
        return found
    if search.edge:
        row, mean = search.edge
        raise ExactregError(
            f"No maximum of the likelihood was found among the means that {_model(sample)} allows. It seems "
            f"to lie on their boundary: the search drives the mean at {place(row)} to "
            f"{'infinity' if math.isinf(mean) else round(mean)}. Standard errors would not hold there. "
            f"Try the {'logit' if likelihood.family.is_binomial else 'log'} link."
        )
    if start and likelihood.is_concave:
        raise UndecidedError(
            f"No maximum of the likelihood could be certified at {_PROOF_BITS[-1]} bits. "
            "The data are extremely close to separation, or the columns to dependence."
        )
    cause = "not every predictor gives a valid mean" if likelihood.is_concave else "it is not concave"
    raise UndecidedError(
        f"No maximum of the likelihood was found. Under {_model(sample)} {cause}, and there may be none. "
        "Try another link."
    )


def _model(sample: Sample) -> str:
    return f"the {sample.likelihood.family.name} family with the {sample.likelihood.link.name} link"
