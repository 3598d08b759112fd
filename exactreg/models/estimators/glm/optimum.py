"""A sample at its maximum.

Printing needs few digits, and the proof of the maximum has already enclosed the kernel and the variances well
enough. That is their first rung. A pass in double-doubles is then their second, so that a float of them
needs no pass in FLINT's balls. The coefficients are held back by a rung to match.
"""

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix
from exactreg.caching import cached_property
from exactreg.models.estimators.glm.likelihood import Contributions
from exactreg.models.estimators.glm.newton import (
    TIGHT_BITS,
    Maximum,
    Proof,
    information,
)
from exactreg.models.estimators.glm.sample import Sample
from exactreg.numbers import Exact, Real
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
    def information(self) -> Matrix:
        return information(self.sample, self.rows.expected_information)

    @cached_property
    def inverse_information(self) -> Matrix:
        return self.information.inverse()

    @cached_property
    def full_kernel(self) -> Exact:
        return self.sample.total(self.rows.kernel)

    @cached_property
    def full_variances(self) -> list[Exact]:
        return self.sample.covariance_for_columns(self.inverse_information).diagonal()

    def held_back(self, value: Exact) -> Exact:
        """The same number, for use beside the kernel and the variances."""
        return (
            _Behind((1, 1), None, self, value).entry(0, 0)
            if self.proof and isinstance(value, Real)
            else value
        )

    def kernel(self) -> Exact:
        """The part of the log-likelihood that the coefficients change."""
        return _Kernel((1, 1), None, self).entry(0, 0) if self.proof else self.full_kernel

    def variances(self, dispersion: Exact) -> list[Exact]:
        """Of the columns' coefficients."""
        if not self.proof:
            return [variance * dispersion for variance in self.full_variances]
        column = _Variances((len(self.sample.columns), 1), None, self, dispersion)
        return [column.entry(j, 0) for j in range(column.shape[0])]


class _Behind(Matrix):
    """A number whose second rung is the first of another, and whose third is that one's second."""

    reads_own_inputs = True

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        return arb_mat([[_form(bits).constant(self.args[1])]])


def _form(bits: int) -> AsBalls:
    return AsBalls(max(bits // 2, FIRST_RUNG) if bits in (TIGHT_BITS, 2 * TIGHT_BITS) else bits)


class _Kernel(_Behind):
    def _enclose(self, bits: int) -> arb_mat:
        optimum, form = self.args[0], _form(bits)
        if form.bits > FIRST_RUNG:
            return arb_mat([[form.constant(optimum.full_kernel)]])
        if self._ball is not None:
            return self._ball
        at_point = form.constant(optimum.sample.total(optimum.proof.rows.kernel))
        return arb_mat([[at_point + arb(0, optimum.proof.gain)]])


class _Variances(_Behind):
    def _enclose(self, bits: int) -> arb_mat:
        (optimum, dispersion), form = self.args, _form(bits)
        factor, proof, sample = form.constant(dispersion), optimum.proof, optimum.sample
        if bits > FIRST_RUNG or (proof.near and sample.axis_floats.factors):
            variances = optimum.full_variances
        elif proof.near:
            with np.errstate(all="ignore"):
                inverse = information(sample, proof.near.expected_information, True).inverse()
            variances = sample.covariance_for_columns(inverse).diagonal()
        else:
            variances = sample.covariance_for_columns(proof.inverse).diagonal()
            factor *= arb(0, proof.move).exp()
        return arb_mat([[form.constant(variance) * factor] for variance in variances])
