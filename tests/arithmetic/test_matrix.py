import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

from exactreg.arithmetic import slices
from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.cross import cross
from exactreg.arithmetic.matrix import Rational, diagonal_matrix, matrix
from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.real import signed_root


def fractions(seed, rows, columns):
    rng = random.Random(seed)
    return np.array(
        [[Fraction(rng.randint(-99, 99), rng.randint(1, 9)) for _ in range(columns)] for _ in range(rows)]
    )


@pytest.mark.parametrize("lazy", [False, True])
def test_algebra_agrees_with_fractions(lazy):
    a, b = fractions(1, 4, 4), fractions(2, 4, 2)
    m = matrix(a.tolist()).inverse().deferred_inverse() if lazy else matrix(a.tolist())
    n = matrix(b.tolist())
    assert isinstance(m, Rational) != lazy
    assert (m @ n).tolist() == (a @ b).tolist()
    assert (m.T - m * np.int64(2**62) + 2 * m).tolist() == (a.T - a * 2**62 + 2 * a).tolist()
    assert (m @ m.solve(n)).tolist() == b.tolist()
    assert (m @ m.inverse()).tolist() == np.eye(4).tolist()
    assert m.det() * m.inverse().det() == 1
    assert m[np.ix_([2, 0], [1])].tolist() == [[a[2, 1]], [a[0, 1]]]
    assert m[-1, np.int64(0)] == a[-1, 0]
    assert pickle.loads(pickle.dumps(m)).tolist() == a.tolist()
    with pytest.raises(IndexError):
        m[4, 0]


def test_irrational_entries():
    root = signed_root(Fraction(2))
    inverse = diagonal_matrix([root, 4]).inverse()
    assert [float(v) for v in inverse.diagonal()] == [0.5**0.5, 0.25]
    assert abs(inverse.midpoints(96)[0, 0] - 1 / root) < Fraction(1, 2**90)


def test_ill_conditioned_inverse_is_refined():
    hilbert = matrix([[Fraction(1, i + j + 1) for j in range(40)] for i in range(40)])
    assert float(hilbert.deferred_inverse()[39, 20]) == float(hilbert.inverse()[39, 20])


@pytest.mark.parametrize("seed", range(8))
def test_corrected_inverse_encloses_the_exact_one(seed):
    units = np.array([Fraction(10) ** (seed * (j - 8) // 2) for j in range(16)])
    m = matrix(((fractions(seed, 16, 16) + 100 * np.eye(16, dtype=int)) * np.outer(units, units)).tolist())
    with working(FIRST_RUNG):
        enclosure = m.deferred_inverse().enclosure.balls()
    assert enclosure.contains(m.inverse().ball(8 * FIRST_RUNG))
    assert list(map(float, m.deferred_inverse().diagonal())) == list(map(float, m.inverse().diagonal()))


@pytest.mark.parametrize("corner", [1, 1 + Fraction(1, 10**12), 0, 10**400])
def test_corrected_inverse_declines_what_doubles_cannot_do(corner):
    with np.errstate(all="ignore"):
        assert slices.inverse(matrix([[1, 1], [1, corner]]).double_double()) is None


@pytest.mark.parametrize("offset", [0, 30, 3000])
@pytest.mark.parametrize("size", [100, 10**9, 10**15])
def test_sums_of_scaled_columns_act_as_their_fractions(size, offset):
    values = np.random.default_rng(offset).integers(-size, size, (21, 60)) + size * offset
    sums = cross([Scaled(row, Fraction(-3, 10) ** j) for j, row in enumerate(values)])
    assert pickle.loads(pickle.dumps(sums)).same_recipe(sums)
    assert not sums.take([0], [0]).same_recipe(sums.take([1], [1]))
    left, right = sums.take(range(19), range(19)), sums.take(range(19), [20, 19])
    assert (matrix(left.tolist()) @ left.solve(right)).tolist() == right.tolist()
    exact = matrix(left.tolist()).inverse()
    assert left.deferred_inverse().ball(FIRST_RUNG).contains(exact.ball(8 * FIRST_RUNG))
    for found, expected in zip(left.deferred_inverse().diagonal(), exact.diagonal()):
        assert (float(found), found.exact()) == (float(expected), expected)


def test_empty_matrices():
    assert (matrix([[], []]) @ matrix([], 3)).tolist() == [[0] * 3] * 2
    assert matrix([]).inverse().shape == (0, 0)
    assert matrix([]).det() == 1


def test_schur_complement():
    # Of a constant, x = (1, 2, 3) and y = (1, 2, 4). Taking out the constant leaves the sums about the means.
    gram = matrix([[3, 6, 7], [6, 14, 17], [7, 17, 21]])
    assert gram.schur_complement([1, 2], [1, 2], [0]).tolist() == [[2, 3], [3, Fraction(14, 3)]]
    assert gram.schur_complement([2], [2], [0, 1]).tolist() == [[Fraction(1, 6)]]
    assert gram.schur_complement([1], [0, 2], []).tolist() == [[6, 17]]


def test_wide_products_in_pieces_and_entries_by_row(monkeypatch):
    monkeypatch.setattr(slices, "_PIECE_ENTRIES", 100)
    rng = np.random.default_rng(0)
    a, b = rng.integers(-99, 99, (130, 70)), rng.integers(-99, 99, (70, 300))
    product = (matrix(a.tolist()).deferred() * Fraction(1, 3)) @ matrix(b.tolist())
    for i, j in [(0, 0), (5, 129), (5, 130), (129, 299)]:
        expected = Fraction(int(a[i] @ b[:, j]), 3)
        assert product[i, j].ball(FIRST_RUNG).rel_accuracy_bits() > 70
        assert float(product[i, j]) == float(expected)
        assert pickle.loads(pickle.dumps(product[i, j])).exact() == expected
