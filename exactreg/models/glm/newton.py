"""The maximum of the likelihood: Newton's method, and a proof in ball arithmetic of where it lies.

The proof is of Kantorovich's kind. At a point with score g and information H, let r = 2 sqrt(g' H^-1 g).
Within the ellipsoid d'Hd <= r^2, coefficient j moves by at most e_j = r sqrt((H^-1)_jj), and so no linear
predictor by more than m = sum_j e_j max|x_j|. In both families |d log(variance) / d eta| <= 1, so the
information stays above exp(-m) H there. If m < 1/2, that is more than H/2, and the likelihood falls outwards
on the whole boundary. Being concave, it has its only maximum inside.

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
from exactreg.models.glm.sample import Sample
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

    Up to `TIGHT_BITS`, a long sample gives only what its sums in pairs of doubles can prove.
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


def is_bounded(balls: arb_mat) -> bool:
    return all(entry.is_finite() for entry in balls.entries())


def rough_maximum(sample: Sample) -> tuple[tuple[float, ...], bool]:
    """A starting point found in floats, and whether it seems to be near a maximum."""
    family, nothing = sample.family, ((0.0,) * len(sample.columns), False)
    y, weights, offset = (each.floats() for each in (sample.response, sample.weights, sample.offset))
    X = sample.column_floats()
    with np.errstate(all="ignore"):
        if sample.basis is not None:
            X = X @ np.array(sample.basis.tolist(), float)
        try:
            basis, triangle = np.linalg.qr(X)
            point = basis.T @ (np.log(family.exp_link((y + 0.25) / 1.5)) - offset)

            def height(point: np.ndarray) -> float:
                eta = basis @ point + offset
                return weights @ (y * eta - family.rough(eta)[0])

            for _ in range(_ROUGH_STEPS):
                mean = family.rough(basis @ point + offset)[1]
                information = (basis.T * (weights * family.variance(mean))) @ basis
                step = np.linalg.solve(information, basis.T @ (weights * (y - mean)))
                if (move := abs(basis @ step).max()) < 1e-7:
                    found = np.linalg.solve(triangle, point + step)
                    is_sound = abs(X @ found - basis @ point).max() < 1e-2
                    return (tuple(found.tolist()), True) if is_sound else nothing
                floor = height(point)
                while 0.5 < move < np.inf and not height(point + step) > floor:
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
            information, score = _slopes(sample, point, bits)
            inverse = information.inv(nonstop=True)
            step = inverse * score
            if not is_bounded(step):
                break
            decrement = (score.transpose() * step)[0, 0]
            radii = [2 * (decrement * inverse[j, j]).abs_upper().sqrt() for j in range(size)]
            move = sum(map(operator.mul, radii, peaks))
            is_stalled = not decrement > 0  # Rounding hides any more progress.
            if move < 0.5 and (is_stalled or move**2 * decrement < tolerance**2):
                return point + step + arb_mat([[arb(0, (move * radius).abs_upper())] for radius in radii])
            if is_stalled:
                break
            point = (point + step * (1 if move < 0.5 else _share(sample, point, step, bits))).mid()
    return arb_mat(size, 1, [arb.nan()] * size)


def _middle(balls: arb_mat) -> Rational:
    return Rational(fmpq_mat([[entry.mid().fmpq()] for entry in balls.entries()]))


def _slopes(sample: Sample, point: arb_mat, bits: int) -> tuple[arb_mat, arb_mat]:
    """The information and the score, in one pass over the rows."""
    means = sample.family.mean(sample.predictor(_middle(point)))
    gaps = sample.weights * (sample.response - means)
    *information, score = cross([*sample.weighted_axes(means), gaps], sample.axes).ball(bits).tolist()
    return arb_mat(information), arb_mat([score]).transpose()


def _share(sample: Sample, point: arb_mat, step: arb_mat, bits: int) -> arb:
    """Of the step, halved until it raises the likelihood, as any step that moves no predictor by 1/2 does."""
    change = combinations(sample.axes, _middle(step))[0]
    move = max(map(arb.abs_upper, AsBalls(bits).at(slice(None)).of(change)))
    if move < 0.5:
        return arb(1)

    def height(share: arb) -> arb:
        return AsBalls(bits).constant(sample.kernel(sample.predictor(_middle(point + step * share))))

    floor, share = height(arb(0)), arb(1).min(_LONGEST_MOVE / move).mid()
    while move * share > 0.5 and not height(share) > floor:
        share /= 2
    return share
