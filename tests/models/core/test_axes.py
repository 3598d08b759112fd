"""Nearly dependent columns are enclosed along axes. No digit may change, and no zero may be lost."""

import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, arb_mat

import exactreg as er
from exactreg.arithmetic import cross
from exactreg.arithmetic.columns import Scaled
from exactreg.numbers.precision import working

ROWS = 600
QUADRATIC = "log(x) + year + I(year^2)"


def made_up(rows=ROWS):
    rng = np.random.default_rng(4)
    return {
        "year": rng.integers(1990, 2011, rows),
        "time": 2000 + 5 * rng.normal(size=rows),
        "x": rng.integers(100, 9000, rows) / 100,
        "y": rng.integers(100, 9000, rows) / 100,
        "g": rng.integers(0, 30, rows),
    }


def floats(values):
    return np.asarray(values, float).ravel().tolist()


def rounded(balls):
    assert all(ball.rel_accuracy_bits() > 150 for ball in balls)
    return [float(ball.mid()) for ball in balls]


def diagonal_forms(left, middle, right):
    return [sum(a * b for a, b in zip(*rows)) for rows in zip((left * middle).tolist(), right.tolist())]


def times(matrix, factors):
    return arb_mat([[v * factor for v in row] for row, factor in zip(matrix.tolist(), factors)])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("name", "degree"), [("year", 1), ("year", 3), ("time", 2), ("x", 10)])
def test_floats_are_those_of_the_textbook_formulas(name, degree, weighted):
    data = made_up(250)
    formula = "log(y) ~ " + " + ".join(f"I({name}^{power})" for power in range(1, degree + 1))
    options = {"floats": "binary"}
    fit = er.wls(formula, data, weights="1/x", **options) if weighted else er.ols(formula, data, **options)
    assert fit.problem.axes
    with working(1000):
        X = arb_mat([[arb(v) ** power for power in range(degree + 1)] for v in data[name].tolist()])
        y = arb_mat([[arb(v).log()] for v in data["y"].tolist()])
        w = [1 / arb(v) if weighted else 1 for v in data["x"].tolist()]
        WX = times(X, w)
        inverse = (WX.transpose() * X).inv()
        b = inverse * WX.transpose() * y
        e, h = (y - X * b).entries(), diagonal_forms(X, inverse, WX)
        rss = sum(v * v * each for v, each in zip(e, w))
        covariance = inverse * rss / (len(e) - degree - 1)
        scores = times(WX, [v / (1 - share) for v, share in zip(e, h)]) * inverse
        robust = scores.transpose() * scores
        new = {name: data[name][:9]}
        pairs = [
            (fit.params, b.entries()),
            ([fit.rss], [rss]),
            (fit.cov_params(), covariance.entries()),
            (fit.resid, e),
            (fit.leverage, h),
            (fit.robust("HC3").cov_params(), robust.entries()),
            (fit.predict(new).mean, (X * b).entries()[:9]),
            (fit.predict().se, [v.sqrt() for v in diagonal_forms(X, covariance, X)]),
            (fit.robust("HC3").predict(new).se, [v.sqrt() for v in diagonal_forms(X, robust, X)[:9]]),
        ]
        expected = [rounded(balls) for _, balls in pairs]
    assert [floats(found) for found, _ in pairs] == expected


def test_dfbetas_are_those_of_a_fit_without_the_row():
    data = made_up(250)
    fit, rest = (er.ols("y ~ year + I(year^2)", {k: v[i:] for k, v in data.items()}) for i in (0, 1))
    with mpmath.workdps(60):
        squares = [
            (b - c) * abs(b - c) * fit.scale / (rest.scale * fit.cov_params()[j][j])
            for j, (b, c) in enumerate(zip(fit.params, rest.params))
        ]
        roots = [mpmath.sqrt(mpmath.mpf(abs(v.numerator)) / v.denominator) * np.sign(v) for v in squares]
    assert np.asarray(fit.influence().dfbetas, float)[0].tolist() == floats(roots)


@pytest.mark.parametrize("response", ["y", "log(y)"])
def test_a_quadratic_in_years_takes_no_pass_over_the_rows_in_balls(monkeypatch, response):
    data, formula = made_up(), f"{response} ~ {QUADRATIC}"
    monkeypatch.delattr(cross, "_flint_cross")
    fit = er.ols(formula, data)
    results = [fit.resid, fit.predict().pred_int, fit.influence().dfbetas]
    results += [fit.robust().bse, fit.robust("cluster", groups="g").bse]
    results += [er.wls(formula, data, weights="1/x").bse]
    assert all(np.isfinite(floats(each)).all() for each in results)
    assert "I(year^2)" in str(fit.robust())


def test_whole_numbers_stay_exact_and_a_large_factor_stays_sparse():
    data = made_up() | {"firm": [f"f{i % 60}" for i in range(ROWS)]}
    problem = er.ols(f"y ~ firm + {QUADRATIC}", data).problem
    columns = problem.design.regressors.columns
    changed = {n: a for n, a, c in zip(problem.names, problem.axes.of(columns), columns) if a is not c}
    assert list(changed) == ["year", "I(year^2)"]
    assert all(isinstance(axis, Scaled) for axis in changed.values())
    assert er.ols("y ~ x + firm", data).problem.axes is None


def test_zeros_and_equal_entries_are_still_known():
    data = made_up()
    perfect = er.ols(f"I(3 * year^2 - 7) ~ {QUADRATIC}", data)
    assert list(perfect.params) == [-7, 0, 0, 3] and not any(floats(perfect.resid))

    fit = er.ols(f"log(y) ~ {QUADRATIC}", data)
    assert fit.rss == fit.anova()["Residuals"].ss
    assert (robust := fit.robust()).variances[2] == robust.cov_params()[2][2]
    assert fit.fittedvalues[5] == fit.predict().mean[5]

    # Each row has a mirror image about the year 2000, so the odd term vanishes.
    mirrored = {"year": np.append(data["year"], 4000 - data["year"]), "y": np.tile(data["y"], 2)}
    even = er.ols("y ~ year + I(year^2) + I(year^3)", mirrored)
    assert floats(even.params)[3] == 0 == floats(even.robust("HC1").tvalues)[3]
    assert type(even.params[1]) is type(even.leverage[0]) is Fraction


def test_results_along_axes_can_be_pickled():
    fit = er.ols(f"log(y) ~ {QUADRATIC}", made_up()).robust()
    results = [fit.params, fit.bse, fit.resid, fit.predict().se]
    assert [floats(each) for each in pickle.loads(pickle.dumps(results))] == list(map(floats, results))
    assert floats(pickle.loads(pickle.dumps(fit)).bse) == floats(fit.bse)


def test_a_glm_along_axes_agrees_with_one_on_centred_years():
    data = made_up() | {"firm": [f"f{i % 40 if i % 3 else 39}" for i in range(ROWS)]}
    raw = er.glm("g ~ year + I(year^2) + firm", data, "poisson")
    centred = er.glm("g ~ I(year - 2000) + I((year - 2000)^2) + firm", data, "poisson")
    assert list(raw.sample.basis.steps) == [1, 2] and centred.sample.basis is None
    for name in ("params", "bse"):
        assert floats(getattr(raw, name))[2:] == floats(getattr(centred, name))[2:]
    assert floats(raw.fittedvalues) == floats(centred.fittedvalues)


def test_a_near_relation_is_still_found_beside_an_irrational_column():
    data = made_up()
    data["third"] = (data["x"] / 3 + data["year"] / 7).round(3)
    assert er.ols("log(y) ~ x + year + third", data).problem.near_relations


def test_a_weighted_polynomial_of_high_degree_forms_no_fraction(monkeypatch):
    data = made_up(250)
    data["x"] = 3 + data["x"] / 15
    formula = "y ~ " + " + ".join(f"I(x^{power})" for power in range(1, 11))
    monkeypatch.delattr(cross._LazyCross, "_compute")
    fit = er.wls(formula, data, weights="1/x")
    assert min(floats(fit.robust("HC1").bse)) > 0 and np.isfinite(floats(fit.tvalues)).all()
