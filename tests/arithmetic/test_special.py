import mpmath
import numpy as np
import pytest
from flint import arb

from exactreg.arithmetic import special
from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.numbers.precision import working
from tests.arithmetic.test_double_double import assert_encloses, sample


@pytest.fixture(autouse=True)
def precise_and_quiet():
    with working(400), np.errstate(all="ignore"):
        yield


def enclosed(function, high, radius=0.0):
    """The enclosures, and the truth at one end of each argument."""
    rng = np.random.default_rng(1)
    low = np.spacing(high) * rng.uniform(-0.49, 0.49, len(high)) * rng.integers(0, 2, len(high))
    ends = radius * rng.choice([-1, 1], len(high))
    truths = np.array([function(arb(a) + b + c) for a, b, c in zip(*(v.tolist() for v in (high, low, ends)))])
    return special.IN_DOUBLE_DOUBLES[function](DoubleDouble(high, low, radius)), truths


def between_nodes(rng):
    return np.concatenate(
        [rng.uniform(-1 / 128, 0.1, 500), rng.uniform(0, 32, 500), np.arange(-1, 200, 2) / 128]
    )


def tiny(rng):
    return -np.ldexp(rng.uniform(0.5, 1, 500), rng.integers(-45, -30, 500))


@pytest.mark.parametrize(
    ("function", "points", "radius", "bits", "constant"),
    [
        (special.mills, between_nodes, 0.0, 92, "_MILLS_ERROR"),
        (special.mills, between_nodes, 2.0**-9, 3, "_STEEPEST"),
        (special.expm1, tiny, 0.0, 80, "_SERIES_ERROR"),
    ],
)
def test_each_error_bound_holds_is_tight_and_is_needed(function, points, radius, bits, constant, monkeypatch):
    high = points(np.random.default_rng(1))
    found, truths = enclosed(function, high, radius)
    assert_encloses(found, truths)
    assert (found.radius < abs(found.high) * 2.0**-bits).all()
    monkeypatch.setattr(special, constant, 0.0)
    with pytest.raises(AssertionError):
        assert_encloses(*enclosed(function, high, radius))


@pytest.mark.parametrize("function", [special.mills, special.expm1])
@pytest.mark.parametrize("spread", [2, 7, 60])
def test_any_argument_is_enclosed(function, spread):
    pairs, points = sample(np.random.default_rng(spread), (400,), spread)
    assert_encloses(special.IN_DOUBLE_DOUBLES[function](pairs), np.array(list(map(function, points))))


def test_mills_ratio_agrees_with_mpmath():
    points = [0, 0.3, 3.99, 7.5, 31.9, 32.1, 500]
    with mpmath.workdps(40):
        truths = [float(mpmath.ncdf(-x) / mpmath.npdf(x)) for x in points]
    assert [float(special.mills(arb(x))) for x in points] == pytest.approx(truths, rel=3e-16)
    assert special.rough_mills(np.array(points)) == pytest.approx(truths, rel=1e-14)
