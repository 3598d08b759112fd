"""Condition numbers against mpmath's SVD, and sensitivities against exact refits of made-up data."""

import json
import math
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactreg as er
from exactreg import datasets
from tests.bundled import bundled

NIST = ["longley", "norris", "pontius", "filip", "noint1", "wampler1"]


def of_rows(rows):
    return er.ols([i * i % 7 for i in range(len(rows))], rows)


DESIGNS = {
    **{name: lambda name=name: bundled(name) for name in NIST},
    "hilbert": lambda: of_rows([[Fraction(1, i + j + 1) for j in range(16)] for i in range(16)]),
    "vandermonde": lambda: of_rows([[i**j for j in range(14)] for i in range(1, 21)]),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_against_a_long_svd(name):
    fit = DESIGNS[name]()
    found = fit.audit().conditioning
    with mpmath.workdps(70):
        columns = [[c.item(i) for i in range(len(c))] for c in fit.kept_columns("a test")]
        X = mpmath.matrix([[mpmath.mpf(v.numerator) / v.denominator for v in c] for c in columns]).T
        raw = mpmath.svd_r(X, compute_uv=False)
        _, scaled, right = mpmath.svd_r(X * mpmath.diag([1 / mpmath.norm(X[:, j]) for j in range(X.cols)]))
        for value, expected in [
            (found.condition_number, max(raw) / min(raw)),
            (found.gram_condition_number, (max(raw) / min(raw)) ** 2),
            (found.scaled_condition_number, max(scaled) / min(scaled)),
            (found.scaled_gram_condition_number, (max(scaled) / min(scaled)) ** 2),
        ]:
            assert abs(mpmath.mpf(str(er.to_decimal(value, 35))) / expected - 1) < 1e-33
        shares = np.array((mpmath.diag([1 / s for s in scaled]) * right).tolist(), float) ** 2
        indexes = [float(scaled[0] / s) for s in scaled]
    assert [each.index for each in found.components] == pytest.approx(indexes, rel=1e-8)
    proportions = [each.proportions.values() for each in found.components]
    assert np.allclose(proportions, shares / shares.sum(axis=0), rtol=0, atol=1e-8)


def test_repeated_eigenvalues_and_ties():
    signs = [[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]]
    found = of_rows([[2 * a, 2 * b, 5 * c] for a, b, c in signs]).audit().conditioning
    assert found.condition_number == Fraction(5, 2)
    assert found.scaled_condition_number == 1
    assert np.allclose([each.proportions.values() for each in found.components], 1 / 3)
    assert not found.near_dependencies


def test_the_residual_term_tells_wampler5_from_wampler1():
    one, five = bundled("wampler1").audit(), bundled("wampler5").audit()
    assert one.conditioning.error_bound().residual_term == 0
    X = np.vander(np.arange(21.0), 6, increasing=True)
    kappa, rho = np.linalg.cond(X), math.sqrt(five.fit.rss) / (np.linalg.norm(X, 2) * math.sqrt(6))
    assert five.conditioning.error_bound().residual_term == pytest.approx(kappa**2 * rho / 2**53, rel=1e-5)
    for audit in (one, five):
        found = audit.runs["qr"].attempt.coefficients
        error = audit.conditioning.relative_error(found.tolist())
        assert error == pytest.approx(np.linalg.norm(found - 1) / math.sqrt(6), rel=1e-9, abs=0)
        assert error < 10 * audit.conditioning.error_bound().total


def made_up(rows=9):
    rng = random.Random(1)
    data = {name: [Fraction(rng.randrange(1001, 9000), 1000) for _ in range(rows)] for name in "yxzuv"}
    return data | {"g": ["a", "b", "b"] * (rows // 3), "w": [1 + i % 4 for i in range(rows)]}


def test_a_planted_dependency_is_found():
    data = made_up(30)
    data["v"] = [
        2 * x - 3 * z + Fraction(i % 3 - 1, 1000) for i, (x, z) in enumerate(zip(data["x"], data["z"]))
    ]
    (found,) = er.ols("y ~ x + u + z + v", data).audit().conditioning.near_dependencies
    assert found.column == 3
    coefficients = {j: float(value) for j, value in found.coefficients.items()}
    assert coefficients == pytest.approx({1: 2 / 3, 4: -1 / 3}, rel=1e-3)


FITS = {
    "linear": lambda d: er.ols("y ~ x + z + g", d),
    "powers": lambda d: er.ols("log(y) ~ x + I(x^2) + log(x) + offset(z/x)", d),
    "products": lambda d: er.ols("y ~ poly(x, 2, raw=TRUE):g + x:z + I(u > 5)", d),
    "functions": lambda d: er.ols("sqrt(y) ~ exp(-x) + I(sin(z) * cos(x)) + I(abs(u - 5)^z) + log10(v)", d),
    "weighted": lambda d: er.wls("y ~ x + z", d, weights="w"),
    "generalised": lambda d: er.gls("y ~ x + z", d, er.ar1("1/2")),
    "ridge": lambda d: er.ridge("y ~ x + z", d, k=2),
    "two-stage": lambda d: er.iv("y ~ x + z | z + u + v", d, weights="w"),
    "aliased": lambda d: er.ols("y ~ x + I(2*x) + z", d),
}


def slopes_by_refit(fit_of, data, names):
    """For each entry of the data, the derivatives of the kept coefficients."""
    base, step = fit_of(data), Fraction(1, 10**40)
    for name in names:
        for i in range(len(data[name])):
            moved = fit_of(data | {name: [v + step * (i == k) for k, v in enumerate(data[name])]})
            yield name, i, np.array([float((moved.params[j] - base.params[j]) / step) for j in base.kept])


def assert_first_order(fit_of, data):
    fit = fit_of(data)
    found = fit.audit().sensitivity
    slopes = slopes_by_refit(fit_of, data, found.half_widths)
    expected = sum(abs(slope) * float(found.half_widths[name]) for name, _, slope in slopes)
    assert [found.movement[j] for j in fit.kept] == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("name", FITS)
def test_first_order_against_exact_refits(name):
    assert_first_order(FITS[name], made_up())
    audit = FITS[name](made_up()).audit()
    text = str(audit.report("all"))
    assert "Condition numbers" in text and "First order" in text


def test_first_order_on_filip():
    assert_first_order(lambda d: er.ols(datasets.describe("filip").formula, d), datasets.load("filip"))


@pytest.mark.parametrize("name", ["linear", "weighted", "ridge"])
@pytest.mark.parametrize("widths", [{}, {"x": "0.3", "z": "0.2"}, {"x": "exact", "z": 0}])
def test_the_guarantee_holds_at_the_worst_corners(name, widths):
    data, fit = made_up(), FITS[name](made_up())
    found = fit.audit().sensitivity.within(widths)
    slopes = list(slopes_by_refit(FITS[name], data, found.half_widths))
    for j in fit.kept:
        for side in (1, -1):
            corner = {key: list(values) for key, values in data.items()}
            for key, i, slope in slopes:
                corner[key][i] += side * int(np.sign(slope[j])) * found.half_widths[key]
            moved = abs(FITS[name](corner).params[j] - fit.params[j])
            assert moved <= found.bound[j]
            if not found.doubt:
                assert moved == pytest.approx(found.movement[j], rel=0.01)


def test_half_widths_are_read_from_the_data():
    data = {
        "y": ["1.25", "2", "3.5", "7", None, "4", "1"],
        "x": [100, 300, 200, 700, 1, 900, 400],
        "d": [0, 1, 1, 0, 0, 1, 0],
        "t": [Fraction(k * k, 3) for k in range(7)],
        "f": [1, 1, 2, 2, 2, 2, 1],
    }
    found = er.ols("y ~ x + d + t + factor(f)", data).audit().sensitivity
    assert found.half_widths == {"y": Fraction(1, 200), "x": Fraction(1, 2), "d": 0, "t": 0}
    assert json.loads(found.within({"x": 2}).to_json())["half_widths"]["x"]["exact"] == "2"


def test_doubts():
    assert "dependent" in bundled("longley").audit().sensitivity.doubt
    assert bundled("filip").audit().sensitivity.doubt is None
    assert bundled("filip").audit().sensitivity.bound is None
    data = made_up()
    data["x"][0] = Fraction(0)
    assert "no finite derivative" in str(er.ols("y ~ sqrt(x)", data).audit().sensitivity)
    assert er.ols("y ~ sqrt(x)", data).audit().sensitivity.within({"x": 0}).doubt is None
    # At the crests of a wave the slope is nearly zero, so first order sees next to nothing.
    data["x"] = [Fraction(round(1000 * math.pi * k), 1000) for k in range(9)]
    assert "far from linear" in er.ols("y ~ cos(x)", data).audit().sensitivity.within({"x": 1}).doubt


@pytest.mark.parametrize(
    ("widths", "message"),
    [({"q": 1}, "no numeric variable"), ({"x": -1}, "zero or positive"), (3, "by variable")],
)
def test_bad_half_widths(widths, message):
    with pytest.raises(er.ExactregError, match=message):
        bundled("norris").audit().sensitivity.within(widths)
