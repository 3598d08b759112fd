"""The maximum of the likelihood: Newton's method, and a proof in ball arithmetic of where it lies.

Where the log-likelihood is concave, a point where the score is zero is its maximum. There are two proofs.

Under any link, the interval Newton test serves. Take a box about a point with score g, and let H enclose the
observed information on the whole box. If the point plus H^-1 g lies in the box, it encloses the box's only
zero of the score. Without concavity, H must be positive definite too, and the zero is a local maximum.

Under a canonical link, a proof of Kantorovich's kind saves that pass over the rows. At a point with score g
and information H, let r = 2 sqrt(g' H^-1 g). Within the ellipsoid d'Hd <= r^2, coefficient j moves by at most
e_j = r sqrt((H^-1)_jj), and so no linear predictor by more than m = max_i sum_j e_j |x_ij|. If
|d variance / d mean| <= 1, the information stays above exp(-m) H there. If m < 1/2, that is more than H/2,
and the likelihood falls outwards on the whole boundary. Being concave, it has its only maximum inside.

On the way there the mean information is within a factor exp(m) of H. So the Newton step H^-1 g misses
coefficient j of the maximum by at most (exp(m) - 1) e_j / 2, which is below m e_j.
"""

import operator

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from exactreg.arithmetic.combinations import combinations
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.double_double import OUTWARD, UNDERFLOW
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix, Rational, partial_out
from exactreg.arithmetic.slices import SAFE_EXPONENT
from exactreg.models.estimators.glm.links import log
from exactreg.models.estimators.glm.sample import Sample
from exactreg.models.estimators.glm.start import Start
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import FIRST_RUNG, working

TIGHT_BITS = 2 * FIRST_RUNG
_GUARD_BITS = 64
_QUICK_TOLERANCE = 2.0**-80
_BALL_STEPS = 300
_LONGEST_MOVE = 2**10
_ROUNDING = 2.0**-52


class Maximum(Matrix):
    """The coefficients of a sample's axes, from a `Start`. The balls are unbounded if the proof fails.

    Up to `TIGHT_BITS`, a long sample gives only what its double-double sums can prove.
    """

    __slots__ = ()

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        sample, start = self.args
        known = self._ball is not None and is_bounded(self._ball)
        if known and bits <= TIGHT_BITS:
            return self._ball
        point = self._ball.mid() if known else arb_mat(len(start.point), 1, start.point)
        if bits <= TIGHT_BITS and sample.is_long:
            quick = _maximise(sample, start, point, FIRST_RUNG, arb(_QUICK_TOLERANCE))
            if is_bounded(quick):
                return quick
        bits = max(bits, TIGHT_BITS)
        found = _maximise(sample, start, point, bits + _GUARD_BITS, arb(2) ** -bits)
        # Only a zero of the score within the earlier balls is sure to be the same one.
        is_same = not known or sample.likelihood.is_concave or self._ball.contains(found)
        return found if is_same else self._ball


class _Box(Matrix):
    """All the points within some balls, at every precision."""

    __slots__ = ()

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        return self.args[0]


def is_bounded(balls: arb_mat) -> bool:
    return all(entry.is_finite() for entry in balls.entries())


def _maximise(sample: Sample, start: Start, point: arb_mat, bits: int, tolerance: arb) -> arb_mat:
    """Balls around the maximum. They fix each predictor to about `tolerance`, if this precision can."""
    size, likelihood = point.nrows(), sample.likelihood
    with working(max(bits, TIGHT_BITS)), np.errstate(all="ignore"):
        for _ in range(_BALL_STEPS):
            try:
                score, information = _score_and_information(sample, _middle(point), bits)
            except ZeroDivisionError:  # Some links can put a mean exactly where the variance is zero.
                break
            inverse = information.inv(nonstop=True)
            step = inverse * score
            if not is_bounded(step):
                break
            decrement = (score.transpose() * step)[0, 0]
            errors = [inverse[j, j].abs_upper().sqrt() for j in range(size)]
            reach = 2 * decrement.abs_upper().sqrt()
            radii = [reach * error for error in errors]
            move = reach * _spread(sample, errors, bits) / start.unit
            is_stalled = not decrement > 0  # Rounding hides any more progress.
            if move < 0.5 and (is_stalled or move**2 < tolerance):
                if likelihood.is_canonical and likelihood.family.is_self_concordant:
                    return point + step + _about_zero([move * radius for radius in radii])
                box = point + _about_zero([r + 2 * abs(s) for r, s in zip(radii, step.entries())])
                if (found := _interval_newton(sample, point, score, box, bits)) is not None:
                    return found
            if is_stalled:
                break
            point = (point + step * (1 if move < 0.5 else _step_length(sample, point, step, bits))).mid()
    return arb_mat(size, 1, [arb.nan()] * size)


def _spread(sample: Sample, errors: list[arb], bits: int) -> arb:
    """At least sum_j errors[j] |x_ij|, in every row i of the axes."""
    rough = np.array(list(map(float, errors)))
    if not (abs(np.log2(rough)) < SAFE_EXPONENT).all():
        squares = cross(sample.axes).ball(bits)  # No entry of a column is above its length.
        return sum(map(operator.mul, errors, (squares[j, j].abs_upper().sqrt() for j in range(len(errors)))))
    bounds = rough @ abs(sample.axis_floats)
    if sample.triangle is not None:  # What the floats of the axes have lost.
        rough = abs(sample.triangle) @ rough
        bounds += rough @ abs(sample.column_floats) * ((len(rough) + 2) * _ROUNDING)
    return arb((bounds.max() + (rough.sum() + 1) * UNDERFLOW) * OUTWARD)


def _interval_newton(
    sample: Sample, point: arb_mat, score: arb_mat, box: arb_mat, bits: int
) -> arb_mat | None:
    """Balls around the maximum, if the interval Newton test shows that the box holds it."""
    rows = sample.at(_Box((box.nrows(), 1), None, box))
    # Some links reach means that the family does not allow, where the score may vanish too.
    margins = sample.likelihood.margins(rows.link.eta)
    if not all(AsBalls(bits).constant(sample.total(log(margin))).is_finite() for margin in margins):
        return None
    information = cross(sample.weighted_axes(rows.observed_information), sample.axes).ball(bits)
    if not (sample.likelihood.is_concave or _is_positive_definite(information)):
        return None
    found = point + information.solve(score, nonstop=True)
    return found if is_bounded(found) and box.contains(found) else None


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


def _middle(balls: arb_mat) -> Rational:
    return Rational(fmpq_mat([[entry.mid().fmpq()] for entry in balls.entries()]))


def _score_and_information(sample: Sample, point: Matrix, bits: int) -> tuple[arb_mat, arb_mat]:
    """The score and the observed information, in one pass over the rows."""
    rows = sample.at(point)
    weighted = [*sample.weighted_axes(rows.observed_information), sample.weighted(rows.score)]
    *information, score = cross(weighted, sample.axes).ball(bits).tolist()
    return arb_mat([score]).transpose(), arb_mat(information)


def _step_length(sample: Sample, point: arb_mat, step: arb_mat, bits: int) -> arb:
    """The fraction of the Newton step to take.

    The step is halved until it raises the likelihood, or moves no linear predictor by more than 1/2.
    Under a canonical link, a step as short as that always raises it. No proof rests on this choice.
    """
    change = combinations(sample.axes, _middle(step))[0]
    move = max(map(arb.abs_upper, AsBalls(bits).at(slice(None)).of(change)))
    if move < 0.5:
        return arb(1)

    def log_likelihood(length: arb) -> arb:
        return AsBalls(bits).constant(sample.total(sample.at(_middle(point + step * length)).kernel))

    floor, length = log_likelihood(arb(0)), arb(1).min(_LONGEST_MOVE / move).mid()
    while move * length > 0.5 and not log_likelihood(length) > floor:
        length /= 2
    return length
