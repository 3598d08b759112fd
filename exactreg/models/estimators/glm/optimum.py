"""A sample at its maximum.

Printing needs few digits, and the proof of the maximum has already enclosed the kernel and the variances well
enough. So the rows are gone through again only when more digits are read.
"""

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix
from exactreg.caching import cached_property
from exactreg.models.estimators.glm.likelihood import Contributions
from exactreg.models.estimators.glm.newton import (
    MIDDLE_BITS,
    MIDDLE_RUNG,
    TIGHT_BITS,
    Maximum,
    Proof,
    information,
)
from exactreg.models.estimators.glm.sample import Sample
from exactreg.numbers import Exact
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import FIRST_RUNG


class Optimum:
    def __init__(self, sample: Sample, maximum: Matrix) -> None:
        self.sample, self.maximum = sample, maximum

    @property
    def proof(self) -> Proof | None:
        return self.maximum.quick_proof if isinstance(self.maximum, Maximum) else None

    @cached_property
    def rows(self) -> Contributions[Column]:
        return self.sample.at(self.maximum)

    @cached_property
    def inverse_information(self) -> Matrix:
        return information(self.sample, self.rows.expected_information, False).inverse()

    @cached_property
    def full_kernel(self) -> Exact:
        return self.sample.total(self.rows.kernel)

    @cached_property
    def full_variances(self) -> list[Exact]:
        return self.sample.covariance_for_columns(self.inverse_information).diagonal()

    def kernel(self) -> Exact:
        """The part of the log-likelihood that the coefficients change."""
        return _Kernel((1, 1), None, self).entry(0, 0) if self.proof else self.full_kernel

    def variances(self, dispersion: Exact) -> list[Exact]:
        """Of the columns' coefficients."""
        if not self.proof:
            return [variance * dispersion for variance in self.full_variances]
        column = _Variances((len(self.sample.columns), 1), None, self, dispersion)
        return [column.entry(j, 0) for j in range(column.shape[0])]


class _FromProof(Matrix):
    """Up to `TIGHT_BITS` the maximum has the digits of double-doubles, and FLINT's sums would add none."""

    reads_own_inputs = True

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _form(self, bits: int) -> AsBalls:
        """At the precision that the maximum has on this rung."""
        self.args[0].maximum.ball(bits)
        return AsBalls(FIRST_RUNG if bits <= TIGHT_BITS else MIDDLE_BITS if bits == MIDDLE_RUNG else bits)


class _Kernel(_FromProof):
    def _enclose(self, bits: int) -> arb_mat:
        optimum = self.args[0]
        if bits > TIGHT_BITS:
            return arb_mat([[self._form(bits).constant(optimum.full_kernel)]])
        if self._ball is not None:
            return self._ball
        at_point = AsBalls(FIRST_RUNG).constant(optimum.sample.total(optimum.proof.rows.kernel))
        return arb_mat([[at_point + arb(0, optimum.proof.gain)]])


class _Variances(_FromProof):
    def _enclose(self, bits: int) -> arb_mat:
        optimum, dispersion = self.args
        form = self._form(bits)
        factor, proof, sample = form.constant(dispersion), optimum.proof, optimum.sample
        if bits > FIRST_RUNG:
            variances = optimum.full_variances
        elif proof.near:
            with np.errstate(all="ignore"):
                inverse = information(sample, proof.near.expected_information, True).inverse()
            variances = sample.covariance_for_columns(inverse).diagonal()
        else:
            variances = sample.covariance_for_columns(proof.inverse).diagonal()
            factor *= arb(0, proof.move).exp()
        return arb_mat([[form.constant(variance) * factor] for variance in variances])
