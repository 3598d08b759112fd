"""The maximum of the likelihood: Newton's method, and a proof in ball arithmetic of where it lies.

Where the log-likelihood is concave, a point where the score is zero is its maximum. There are two proofs.

Under any link, Krawczyk's test serves. At a point with score g and observed information H, a step d is a zero
of the score if d = H^-1 (g - X' (h~ - h) X d), where h is each row's information and h~ its mean on the way.
If balls show that the right side takes a box of steps strictly into itself, the box holds just one zero. The
information is then positive definite there if H is, so that without concavity the zero is a local maximum.

Under a canonical link, a proof of Kantorovich's kind saves that pass over the rows. At a point with score g
and information H, let r = 2 sqrt(g' H^-1 g). Within the ellipsoid d'Hd <= r^2, coefficient j moves by at most
e_j = r sqrt((H^-1)_jj), and so no linear predictor by more than m = max_i sum_j e_j |x_ij|. If
|d variance / d mean| <= 1, the information stays above exp(-m) H there. If m < 1/2, that is more than H/2,
and the likelihood falls outwards on the whole boundary. Being concave, it has its only maximum inside.

On the way there the mean information is within a factor exp(m) of H. So the Newton step H^-1 g misses
coefficient j of the maximum by at most (exp(m) - 1) e_j / 2, which is below m e_j.
"""

from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix, partial_out
from exactreg.caching import cached_property
from exactreg.models.estimators.glm.likelihood import Contributions
from exactreg.models.estimators.glm.links import log
from exactreg.models.estimators.glm.sample import Sample
from exactreg.models.estimators.glm.start import Start
from exactreg.numbers import Exact
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import FIRST_RUNG, working

TIGHT_BITS = 2 * FIRST_RUNG
_GUARD_BITS = 64
_QUICK_TOLERANCE, _SECOND_TOLERANCE = 2.0**-80, 2.0**-120
_BALL_STEPS = 300
_LONGEST_MOVE = 2**10
_ROUGHEST = 2.0**-24  # The relative radius of the inverse, up to which information in floats will do.
_LEAST_SHARE = 2.0**-300


@dataclass(frozen=True, eq=False)
class Proof:
    """`balls` hold the maximum, and `rows` are at a point whose kernel is within `gain` of that there.

    Either `near` encloses the rows at the maximum, or the information there is within a factor exp(move) of
    the one with this `inverse`.
    """

    balls: arb_mat
    rows: Contributions[Column]
    gain: arb
    move: arb
    inverse: Matrix
    near: Contributions[Column] | None = None


class Maximum(Matrix):
    """The coefficients of a sample's axes, from a `Start`. The balls are unbounded if the proof fails.

    On a long sample the first rung comes from double-doubles, and the second from one more step.
    """

    @cached_property
    def quick_proof(self) -> Proof | None:
        sample, start = self.args
        if not sample.is_long:
            return None
        return _maximise(sample, start, _first_point(start), FIRST_RUNG, arb(_QUICK_TOLERANCE))

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        (sample, start), quick = self.args, self.quick_proof
        if quick and bits <= FIRST_RUNG:
            return quick.balls
        if bits > 8 * TIGHT_BITS:  # Each step doubles the digits, so the early ones need few.
            self.ball(bits // 2)
        known = quick.balls if quick else None
        if self._ball is not None and is_bounded(self._ball):
            known = self._ball
        point = _first_point(start) if known is None else known.mid()
        if quick and bits <= TIGHT_BITS:
            proof = _maximise(sample, start, point, TIGHT_BITS, arb(_SECOND_TOLERANCE))
        elif known is not None and bits <= TIGHT_BITS:
            return known
        else:
            bits = max(bits, TIGHT_BITS)
            proof = _maximise(sample, start, point, bits + _GUARD_BITS, arb(2) ** -bits)
        # Without concavity, only a zero of the score within the earlier balls is sure to be the same one.
        if proof and (known is None or sample.likelihood.is_concave or known.contains(proof.balls)):
            return proof.balls
        return arb_mat([[arb.nan()]] * len(start.point)) if known is None else known


class _Box(Matrix):
    """All the points within some balls, at every precision."""

    __slots__ = ()

    @classmethod
    def of(cls, balls: arb_mat) -> "_Box":
        return cls((balls.nrows(), balls.ncols()), None, balls)

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        return self.args[0]


def is_bounded(balls: arb_mat) -> bool:
    return all(entry.is_finite() for entry in balls.entries())


def _first_point(start: Start) -> arb_mat:
    return arb_mat(len(start.point), 1, start.point)


def _maximise(sample: Sample, start: Start, point: arb_mat, bits: int, tolerance: arb) -> Proof | None:
    """The balls fix each linear predictor to about `tolerance`, if this precision can."""
    likelihood, is_rough = sample.likelihood, bits == FIRST_RUNG
    is_self_concordant = likelihood.is_canonical and likelihood.family.is_self_concordant
    with working(max(bits, TIGHT_BITS)), np.errstate(all="ignore"):
        for _ in range(_BALL_STEPS):
            rows = sample.at(_Box.of(point))
            score = cross(sample.axes, [sample.weighted(rows.score)])
            inverse, variances, is_rough = _inverse(sample, rows.observed_information, bits, is_rough)
            step = (inverse @ score).ball(bits)
            if not is_bounded(step):
                break
            decrement = (score.ball(bits).transpose() * step)[0, 0]
            radii = [2 * (decrement * variance).abs_upper().sqrt() for variance in variances]
            if not is_self_concordant:  # The box must hold the step, also where rounding blurs it.
                radii = [radius + 2 * abs(entry) for radius, entry in zip(radii, step.entries())]
            radii = [radius.abs_upper() for radius in radii]
            move = _greatest_change(sample, radii, bits)
            is_stalled = not decrement > 0  # Rounding hides any more progress.
            is_close = move < start.unit / 2
            if is_close and (is_stalled or (move / start.unit) ** 2 < tolerance):
                near, found = None, None
                if is_self_concordant:
                    found = step + _about_zero([move * radius for radius in radii])
                elif likelihood.is_concave or _is_positive_definite(inverse.ball(bits)):
                    change = _Box.of(_about_zero([move])).entry(0, 0)
                    near = likelihood.at(rows.y, rows.link.eta + change)
                    if remainder := _remainder(sample, rows, near, change, bits):
                        found = step - (inverse @ remainder).ball(bits)
                        found = found if _is_inside(found, radii) else None
                if found is not None:
                    # The likelihood is concave on the way, so it rises by no more than its slope says.
                    gain = (score.ball(bits).transpose() * found)[0, 0].abs_upper()
                    return Proof(point + found, rows, gain, move, inverse, near)
            if is_stalled and not is_rough:
                break
            is_rough = False
            point = (point + step * (1 if is_close else _step_length(sample, point, step, bits))).mid()
    return None


def information(sample: Sample, by_row: Column, is_rough: bool = False) -> Matrix:
    """A step from near the maximum is so short that a few digits of this are enough."""
    if is_rough and not sample.axis_floats.factors:
        return sample.axis_floats.enclosed_gram(sample.weighted(by_row))
    return cross(sample.weighted_axes(by_row), sample.axes)


def _inverse(sample: Sample, by_row: Column, bits: int, is_rough: bool) -> tuple[Matrix, list[arb], bool]:
    """Of the information, with its diagonal, and whether floats were enough for it."""
    inverse = information(sample, by_row, is_rough).inverse()
    if bits == TIGHT_BITS:  # That step is shorter still, and double-doubles are enough for it.
        inverse = _Box.of(inverse.ball(FIRST_RUNG))
    diagonal = list(map(AsBalls(bits).constant, inverse.diagonal()))
    if is_rough and not all(entry.rad() < abs(entry) * _ROUGHEST for entry in diagonal):
        return _inverse(sample, by_row, bits, False)
    return inverse, diagonal, is_rough


def _greatest_change(sample: Sample, radii: list[arb], bits: int) -> arb:
    """Of any linear predictor, when no coefficient moves by more than its radius."""
    if (top := max(radii)).is_zero():
        return top
    shares = np.array([float(radius / top) for radius in radii])
    if (shares > _LEAST_SHARE).all() and sample.axis_floats.is_ordinary:
        return (top * sample.axis_floats.greatest_change(shares)).abs_upper()
    squares = cross(sample.axes).ball(bits)  # No entry of a column is above its length.
    return sum((r * squares[j, j].abs_upper().sqrt() for j, r in enumerate(radii)), arb(0)).abs_upper()


def _remainder(
    sample: Sample, rows: Contributions[Column], near: Contributions[Column], change: Exact, bits: int
) -> Matrix | None:
    """X' (h~ - h) X d, for steps that `change` the predictors so much. None if they may leave the domain."""
    # Some links reach means that the family does not allow, where the score may vanish too.
    margins = sample.likelihood.margins(near.link.eta)
    if not all(AsBalls(bits).constant(sample.total(log(margin))).is_finite() for margin in margins):
        return None
    gaps = near.observed_information - rows.observed_information
    return cross(sample.axes, [sample.weighted(gaps * change)])


def _is_inside(steps: arb_mat, radii: list[arb]) -> bool:
    return all(d.is_zero() or d.abs_upper() < radius for d, radius in zip(steps.entries(), radii))


def _is_positive_definite(balls: arb_mat) -> bool:
    """Whether every symmetric matrix within them is: the first half must be, and its Schur complement."""
    size, entries = balls.nrows(), balls.tolist()
    if size == 1:
        return bool(balls[0, 0] > 0)
    half = size // 2
    first = arb_mat([row[:half] for row in entries[:half]])
    rest = partial_out(entries, range(half, size), range(half))[0]
    return _is_positive_definite(first) and _is_positive_definite(rest)


def _about_zero(radii: list[arb]) -> arb_mat:
    return arb_mat([[arb(0, radius.abs_upper())] for radius in radii])


def _step_length(sample: Sample, point: arb_mat, step: arb_mat, bits: int) -> arb:
    """The fraction of the Newton step to take.

    The step is halved until it raises the likelihood, or moves no linear predictor by more than 1/2.
    Under a canonical link, a step as short as that always raises it. No proof rests on this choice.
    """
    change = combinations(sample.axes, _Box.of(step.mid()))[0]
    move = max(map(arb.abs_upper, AsBalls(bits).at(slice(None)).of(change)))
    if move < 0.5:
        return arb(1)

    def log_likelihood(length: arb) -> arb:
        return AsBalls(bits).constant(sample.total(sample.at(_Box.of((point + step * length).mid())).kernel))

    floor, length = log_likelihood(arb(0)), arb(1).min(_LONGEST_MOVE / move).mid()
    while move * length > 0.5 and not log_likelihood(length) > floor:
        length /= 2
    return length
