import operator

import numpy as np
import pytest
from flint import arb

from exactreg.arithmetic.double_double import DoubleDouble
from exactreg.numbers import elementary
from exactreg.numbers.precision import working

SIZE = 1500


@pytest.fixture(autouse=True)
def precise_and_quiet():
    with working(2400), np.errstate(all="ignore"):
        yield


def sample(rng, shape, spread):
    """DoubleDouble, and for each a point at one end of it."""
    high = np.ldexp(rng.uniform(-1, 1, shape), rng.integers(-spread, spread + 1, shape))
    low = np.spacing(high) * rng.uniform(-0.24, 0.24, shape) * rng.integers(0, 2, shape)
    radius = abs(high) * rng.choice([0, 0, 0, 1e-31, 1e-20, 1e-5, 0.4, 1.01], shape)
    if len(shape) > 1:
        radius *= radius < abs(high) * 1e-30
    balls = np.frompyfunc(arb, 1, 1)
    return DoubleDouble(high, low, radius), balls(high) + balls(low) + balls(
        radius * rng.choice([-1, 1], shape)
    )


def assert_encloses(pairs, truths):
    checked = 0
    for high, low, radius, truth in zip(*(part.ravel().tolist() for part in pairs.parts()), truths.ravel()):
        if np.isfinite([high, low, radius]).all():
            assert abs(truth - high - low) <= radius
            assert high + low == high
            checked += 1
    assert checked > truths.size // 8


@pytest.mark.parametrize("spread", [1, 60, 1023])
@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_encloses(op, spread):
    rng = np.random.default_rng(spread)
    (a, x), (b, y) = sample(rng, (SIZE,), spread), sample(rng, (SIZE,), spread)
    assert_encloses(op(a, b), op(x, y))


@pytest.mark.parametrize("spread", [1, 9, 1023])
@pytest.mark.parametrize(
    ("method", "function"),
    [(DoubleDouble.signed_sqrt, elementary.signed_sqrt), (DoubleDouble.log, elementary.log), (abs, abs)],
)
def test_functions_enclose(method, function, spread):
    pairs, points = sample(np.random.default_rng(spread), (SIZE,), spread)
    assert_encloses(method(pairs), np.array([function(x) for x in points]))


def test_any_function_through_balls():
    pairs, points = sample(np.random.default_rng(0), (SIZE,), 9)
    pairs.high[0], pairs.radius[1], pairs.radius[2] = np.nan, np.nan, np.inf
    result = pairs.through_balls(elementary.exp)
    assert not result.rounds_to_high()[:3].any()
    assert_encloses(result, np.array([x.exp() for x in points]))


def test_integers_enclose():
    for values in (np.array([-(2**63), 2**63 - 1, 2**53 + 1]), np.array([3**400, -(7**30), 0], object)):
        assert_encloses(DoubleDouble.of_integers(values), np.array([arb(v) for v in values.tolist()]))


@pytest.mark.parametrize("spread", [0, 30, 500])
@pytest.mark.parametrize("inner", [1, 7, 64])
@pytest.mark.parametrize("overflow", [False, True])
def test_matrix_product_encloses(inner, spread, overflow):
    rng = np.random.default_rng(inner)
    (a, x), (b, y) = sample(rng, (4, inner), spread), sample(rng, (inner, 40), spread)
    if overflow:
        b.high[:, 0] = np.nan
    assert_encloses(a @ b, x @ y)


def test_exponentials_are_tight():
    rng = np.random.default_rng(4)
    numerators = np.concatenate([rng.integers(-(10**k), 10**k, 200) for k in (1, 9, 13, 14)])
    pairs = (DoubleDouble.of_integers(numerators) / DoubleDouble(3.0**24)).exp()
    for numerator, high, low, radius in zip(numerators.tolist(), *pairs.parts()):
        assert abs((arb(numerator) / 3**24).exp() - high - low) < radius < high * 2.0**-88


@pytest.mark.parametrize("spread", [1, 11, 1023])
def test_exponentials_enclose(spread):
    pairs, truths = sample(np.random.default_rng(spread), (SIZE,), spread)
    assert_encloses(pairs.exp(), np.frompyfunc(elementary.exp, 1, 1)(truths))
