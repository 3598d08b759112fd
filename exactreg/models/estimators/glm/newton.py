"""The maximum of the likelihood: Newton's method, and a proof in ball arithmetic of where it lies.

The log-likelihood is concave, so a point where the score is zero is its maximum. There are two proofs.

Under any link, the interval Newton test serves. Take a box about a point with score g, and let H enclose the
observed information on the whole box. If the point plus H^-1 g lies in the box, it encloses the box's only
zero of the score.

Under a canonical link, a proof of Kantorovich's kind saves that pass over the rows. At a point with score g
and information H, let r = 2 sqrt(g' H^-1 g). Within the ellipsoid d'Hd <= r^2, coefficient j moves by at most
e_j = r sqrt((H^-1)_jj), and so no linear predictor by more than m = sum_j e_j max|x_j|. If the family has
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
from exactreg.arithmetic.forms import AsBalls
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.models.estimators.glm.likelihood import Sample
from exactreg.numbers.lazy import Inexact
from exactreg.numbers.precision import FIRST_RUNG, working

TIGHT_BITS = 2 * FIRST_RUNG
_GUARD_BITS = 64
_QUICK_TOLERANCE = 2.0**-80
_ROUGH_STEPS = 40
_BALL_STEPS = 300
_LONGEST_MOVE = 2**10


class Maximum(Matrix):
    """The coefficients of a sample's axes, from a starting point. The balls are unbounded if the proof fails.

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
        point = self._ball.mid() if known else arb_mat(len(start), 1, start)
        if bits <= TIGHT_BITS and sample.is_long:
            quick = _maximise(sample, point, FIRST_RUNG, arb(_QUICK_TOLERANCE))
            if is_bounded(quick):
                return quick
        bits = max(bits, TIGHT_BITS)
        return _maximise(sample, point, bits + _GUARD_BITS, arb(2) ** -bits)


class _Box(Matrix):
    """All the points within some balls, at every precision."""

    __slots__ = ()

    def _compute(self) -> fmpq_mat:
        raise Inexact

    def _enclose(self, bits: int) -> arb_mat:
        return self.args[0]


def is_bounded(balls: arb_mat) -> bool:
    return all(entry.is_finite() for entry in balls.entries())


def rough_maximum(sample: Sample) -> tuple[tuple[float, ...], bool]:
    """A starting point found in floats, and whether it seems to be near a maximum."""
    likelihood, nothing = sample.likelihood, ((0.0,) * len(sample.columns), False)
    y, weights, offset = (each.floats() for each in (sample.response, sample.weights, sample.offset))
    X = sample.column_floats()
    with np.errstate(all="ignore"):
        if sample.basis is not None:
            X = X @ np.array(sample.basis.tolist(), float)
        try:
            basis, triangle = np.linalg.qr(X)
            point = basis.T @ (likelihood.link.predictor((y + 0.25) / 1.5) - offset)

            def log_likelihood(point: np.ndarray) -> float:
                return weights @ likelihood.kernel(y, basis @ point + offset)

            for _ in range(_ROUGH_STEPS):
                eta = basis @ point + offset
                mean = likelihood.link.mean(eta)
                information = (basis.T * (weights * likelihood.observed_information(y, eta, mean))) @ basis
                step = np.linalg.solve(information, basis.T @ (weights * likelihood.score(y, eta, mean)))
                if (move := abs(basis @ step).max()) < 1e-7:
                    found = np.linalg.solve(triangle, point + step)
                    is_sound = abs(X @ found - basis @ point).max() < 1e-2
                    return (tuple(found.tolist()), True) if is_sound else nothing
                floor = log_likelihood(point)
                while 0.5 < move < np.inf and not log_likelihood(point + step) > floor:
                    step, move = step / 2, move / 2
                point = point + step
        except np.linalg.LinAlgError:
            pass
    return nothing


def _maximise(sample: Sample, point: arb_mat, bits: int, tolerance: arb) -> arb_mat:
    """Balls around the maximum, of about `tolerance` standard errors if sums at this precision allow."""
    size = point.nrows()
    with working(max(bits, TIGHT_BITS)), np.errstate(all="ignore"):
        squares = cross(sample.axes).ball(bits)
        peaks = [squares[j, j].abs_upper().sqrt() for j in range(size)]  # No entry of the column is larger.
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
            radii = [2 * (decrement * inverse[j, j]).abs_upper().sqrt() for j in range(size)]
            move = sum(map(operator.mul, radii, peaks))
            is_stalled = not decrement > 0  # Rounding hides any more progress.
            if move < 0.5 and (is_stalled or move**2 * decrement < tolerance**2):
                if sample.likelihood.is_canonical and sample.likelihood.family.is_self_concordant:
                    return point + step + _about_zero([move * radius for radius in radii])
                box = point + _about_zero([r + 2 * abs(s) for r, s in zip(radii, step.entries())])
                if (found := _interval_newton(sample, point, score, box, bits)) is not None:
                    return found
            if is_stalled:
                break
            point = (point + step * (1 if move < 0.5 else _step_length(sample, point, step, bits))).mid()
    return arb_mat(size, 1, [arb.nan()] * size)


def _interval_newton(
    sample: Sample, point: arb_mat, score: arb_mat, box: arb_mat, bits: int
) -> arb_mat | None:
    """Balls around the maximum, if the interval Newton test shows that the box holds it."""
    anywhere = _Box((box.nrows(), 1), None, box)
    # Some links reach means that the family does not allow, where the score may vanish too.
    if not AsBalls(bits).constant(sample.kernel(sample.predictor(anywhere))).is_finite():
        return None
    found = point + _score_and_information(sample, anywhere, bits)[1].solve(score, nonstop=True)
    return found if is_bounded(found) and box.contains(found) else None


def _about_zero(radii: list[arb]) -> arb_mat:
    return arb_mat([[arb(0, radius.abs_upper())] for radius in radii])


def _middle(balls: arb_mat) -> Rational:
    return Rational(fmpq_mat([[entry.mid().fmpq()] for entry in balls.entries()]))


def _score_and_information(sample: Sample, point: Matrix, bits: int) -> tuple[arb_mat, arb_mat]:
    """The score and the observed information, in one pass over the rows."""
    likelihood, y, eta = sample.likelihood, sample.response, sample.predictor(point)
    mean = likelihood.link.mean(eta)
    scores = sample.weights * likelihood.score(y, eta, mean)
    weighted = sample.weighted_axes(likelihood.observed_information(y, eta, mean))
    *information, score = cross([*weighted, scores], sample.axes).ball(bits).tolist()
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
        return AsBalls(bits).constant(sample.kernel(sample.predictor(_middle(point + step * length))))

    floor, length = log_likelihood(arb(0)), arb(1).min(_LONGEST_MOVE / move).mid()
    while move * length > 0.5 and not log_likelihood(length) > floor:
        length /= 2
    return length
