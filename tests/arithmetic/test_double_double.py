import operator
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from flint import arb, arb_mat

from exactreg.arithmetic import double_double, slices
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
    assert_encloses(slices.product(a, b), x @ y)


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


def points(rng, shape, spread=0, positive=False):
    """Double-doubles of no radius, so that only an operation's own error bound covers its result."""
    high = np.ldexp(rng.uniform(0.5 if positive else -1, 1, shape), rng.integers(-spread, spread + 1, shape))
    low = np.spacing(high) * rng.uniform(-0.49, 0.49, shape)
    balls = np.frompyfunc(arb, 1, 1)
    return DoubleDouble(high, low), balls(high) + balls(low)


def elementwise(op, count=2, spread=2):
    def case(rng):
        enclosed, truths = zip(*(points(rng, (SIZE,), spread, positive=count == 1) for _ in range(count)))
        return op[0](*enclosed), np.frompyfunc(op[-1], count, 1)(*truths)

    return case


def inner_products(terms, spread=0, positive=False):
    def case(rng):
        (a, x), (b, y) = (points(rng, (4, terms), spread, positive) for _ in range(2))
        return slices.inner_products(a, b), x @ y.T

    return case


def column_products(rng):
    (a, x), (b, y) = points(rng, (30, 100), 3), points(rng, (30, 100), 3)
    return slices.column_products(a, b), (x * y).sum(axis=0)


def range_sums(rng):
    a, x = points(rng, (3, 4096), 40)
    starts = rng.integers(0, 4000, 60)
    stops = starts + rng.integers(1, 3, 60) ** 6
    return slices.range_sums(a, starts, stops), np.array(
        [x[:, i:j].sum(axis=1) for i, j in zip(starts, stops)]
    ).T


def cluster_sums(rng):
    a, x = points(rng, (3, 4096), 40)
    ends = np.unique([0, *rng.integers(0, 4096, 60), 4096])
    truths = [x[:, i:j].sum(axis=1) for i, j in pairwise(ends)]
    return slices.range_sums(a, ends[:-1], ends[1:]), np.array(truths).T


def squares(terms):
    def case(rng):
        a, x = points(rng, (4, terms), 8)
        return slices.inner_products(a, a), x @ x.T

    return case


def fractions(rng):
    values = [Fraction(*pair) for pair in rng.integers(1, 10**15, (SIZE, 2)).tolist()]
    return DoubleDouble.of_fractions(values), np.array([arb(v.numerator) / v.denominator for v in values])


def balls(rng):
    truths = [arb(v).sqrt().mid() for v in rng.uniform(1, 4, SIZE).tolist()]
    return DoubleDouble.of_balls(truths), np.array(truths)


def inverse(rng):
    a = rng.normal(size=(12, 12))
    a = a @ a.T
    return slices.inverse(DoubleDouble(a)), np.array(arb_mat(a.tolist()).inv().tolist(), object)


def solution(rng):
    a, right = rng.normal(size=(12, 12)), rng.normal(size=(12, 2))
    a = DoubleDouble(a @ a.T)
    truth = arb_mat(a.high.tolist()).solve(arb_mat(right.tolist()))
    return slices.solve(a, slices.inverse(a), DoubleDouble(right)), np.array(truth.tolist(), object)


def exponentials(rng):
    a, x = points(rng, (SIZE,), 9, positive=True)
    return a.exp(), np.frompyfunc(elementary.exp, 1, 1)(x)


BOUNDS = {
    "sum": (elementwise([operator.add]), 100, ["_SUM_ERROR"]),
    "product": (elementwise([operator.mul]), 100, ["_PRODUCT_ERROR"]),
    "quotient": (elementwise([operator.truediv]), 100, ["_QUOTIENT_ERROR"]),
    "root": (elementwise([DoubleDouble.signed_sqrt, elementary.sqrt], 1), 100, ["_QUOTIENT_ERROR"]),
    "logarithm": (elementwise([DoubleDouble.log, elementary.log], 1), 98, ["_LOG_ERROR"]),
    "exponential": (exponentials, 90, ["_CORRECTION_ERROR", "_LOG_ERROR", "_SUM_ERROR"]),
    "underflow": (elementwise([operator.mul], spread=600), 0, ["UNDERFLOW"]),
    "short products": (inner_products(12, 8), 85, ["_ROUNDING"]),
    "middling products": (inner_products(13, positive=True), 98, ["_JOINING_ERROR"]),
    "long products": (inner_products(4096, positive=True), 95, ["_ROUNDING", "_JOINING_ERROR"]),
    "joining": (inner_products(65, positive=True), 98, ["_JOINING_ERROR"]),
    "column products": (column_products, 88, ["_ROUNDING"]),
    "range sums": (range_sums, 98, ["_ROUNDING"]),
    "cluster sums": (cluster_sums, 98, ["_ROUNDING"]),
    "short squares": (squares(12), 85, ["_ROUNDING"]),
    "long squares": (squares(700), 95, ["_ROUNDING", "_JOINING_ERROR"]),
    "fractions": (fractions, 104, ["_LOW_ERROR"]),
    "balls": (balls, 104, ["_LOW_ERROR"]),
    "solution": (solution, 75, ["_ROUNDING", "_JOINING_ERROR", "_SUM_ERROR"]),
    "inverse": (inverse, 75, ["_ROUNDING", "_JOINING_ERROR", "_SUM_ERROR"]),
}


@pytest.mark.parametrize("name", BOUNDS)
def test_each_error_bound_holds_is_tight_and_is_needed(name, monkeypatch):
    case, bits, constants = BOUNDS[name]
    found, truths = case(np.random.default_rng(1))
    assert_encloses(found, truths)
    if bits:
        assert np.max(found.radius) < abs(found.high).max() * 2.0**-bits
    for constant in constants:
        monkeypatch.setattr(double_double if hasattr(double_double, constant) else slices, constant, 0.0)
    with pytest.raises(AssertionError):
        assert_encloses(*case(np.random.default_rng(1)))


@pytest.mark.parametrize("spread", [0, 30, 450])
@pytest.mark.parametrize("terms", [1, 5, 64, 65, 700])
def test_sums_of_products_carry_their_radii(terms, spread):
    rng = np.random.default_rng(terms)
    (a, x), (b, y) = sample(rng, (3, terms), spread), sample(rng, (3, terms), spread)
    for each, truths in ((a, x), (b, y)):
        each.radius = abs(each.high) * 1e-18
        truths[:] = np.frompyfunc(arb, 1, 1)(each.high) + each.low + each.radius * np.sign(each.high)
    if spread < 200:
        assert_encloses(slices.inner_products(a, b), x @ y.T)
        assert_encloses(slices.inner_products(a, a), x @ x.T)
    assert_encloses(slices.column_products(a, b), (x * y).sum(axis=0))
    ends = np.arange(1, terms + 1)
    assert_encloses(slices.range_sums(a, 0 * ends, ends), x.cumsum(axis=1))


@pytest.mark.parametrize("terms", [3, 64, 65, 900])
@pytest.mark.parametrize("bits", [0, 1, 15, 30, 52])
@pytest.mark.parametrize("order", "CF")
def test_slices_that_end_early(terms, bits, order):
    rng = np.random.default_rng(bits)
    wholes = rng.integers(1 - 2**bits, 2**bits, (3, terms))
    a, x = DoubleDouble(wholes.astype(float, order)), np.frompyfunc(arb, 1, 1)(wholes.astype(object))
    b, y = points(rng, (2, terms), 5)
    assert_encloses(slices.inner_products(a, a), x @ x.T)
    assert_encloses(slices.inner_products(a, b), x @ y.T)
    assert_encloses(slices.inner_products(b, a), y @ x.T)
    assert_encloses(slices.inner_products(a, a[:2]), x @ x[:2].T)


def test_fractions_beyond_the_range_of_doubles():
    assert not DoubleDouble.of_fraction(Fraction(10**400, 3)).is_finite()
    tiny = [Fraction(1, 3 * 10**power) for power in (290, 310, 400)]
    assert_encloses(DoubleDouble.of_fractions(tiny), np.array([1 / arb(v.denominator) for v in tiny]))


def test_logarithms_at_the_edges_of_their_tables():
    edges = np.array([0.5, 1, 2, 256 / 256.5, 256 / 511.5, 1 + 2.0**-17, 1 - 2.0**-25, 5e-324, 1.7e308])
    values = np.concatenate([edges, np.nextafter(edges, 0)[:-2], np.nextafter(edges, np.inf)])
    found = DoubleDouble(values).log()
    assert found.is_finite()
    assert_encloses(found, np.array([arb(value).log() for value in values.tolist()]))
    assert not np.isfinite(DoubleDouble(np.array([0, -1, np.inf, np.nan])).log().radius).any()
