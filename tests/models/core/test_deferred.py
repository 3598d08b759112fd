"""Floats and printed digits come from enclosures. They must be those of plain fractions."""

import gc
import pickle
import weakref
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import fmpq, fmpq_mat

import exactreg as er
from exactreg.arithmetic import cross
from exactreg.numbers.rational import to_fmpq, to_fraction
from exactreg.numbers.short import may_be_short
from exactreg.reports.fits.summary import linear_summary


def made_up(rows, terms, doubles=False):
    rng = np.random.default_rng(rows + terms)
    data = {f"x{j}": np.exp(rng.normal(size=rows)) * 10 ** (j % 3) + 1 for j in range(terms)}
    data["y"] = sum(data.values()) / 7 + rng.normal(size=rows)
    data = data if doubles else {name: column.round(2) for name, column in data.items()}
    return data | {"g": rng.integers(0, 9, rows)}, "y ~ " + " + ".join(f"x{j}" for j in range(terms))


def by_hand(data, terms, doubles, weighted):
    """X, the weights, the inverse, the coefficients and the residuals, as FLINT's fractions."""

    def read(name):
        return [to_fmpq(Fraction(v if doubles else str(v))) for v in data[name].tolist()]

    y = read("y")
    rows = list(zip([fmpq(1)] * len(y), *(read(f"x{j}") for j in range(terms))))
    w = [1 / row[1] if weighted else 1 for row in rows]
    X, WX = fmpq_mat(rows), fmpq_mat([[v * each for v in row] for row, each in zip(rows, w)])
    inverse = (WX.transpose() * X).inv()
    b = inverse * WX.transpose() * fmpq_mat(len(y), 1, y)
    return X, WX, inverse, b.entries(), (fmpq_mat(len(y), 1, y) - X * b).entries()


def floats(values):
    return np.asarray(values, dtype=float).tolist()


def roots(variances):
    with mpmath.workdps(50):
        return [float(mpmath.sqrt(mpmath.mpf(int(v.p)) / int(v.q))) for v in variances]


@pytest.mark.parametrize(
    ("terms", "doubles", "weighted"),
    [(2, False, False), (2, True, False), (2, False, True), (16, False, False)],
)
def test_floats_are_the_rounded_fractions(terms, doubles, weighted):
    data, formula = made_up(60, terms, doubles)
    fit = er.wls(formula, data, weights="1/x0") if weighted else er.ols(formula, data)
    X, WX, inverse, b, e = by_hand(data, terms, doubles, weighted)
    solved = (WX * inverse).tolist()
    h = [sum(a * x for a, x in zip(*rows)) for rows in zip(solved, X.tolist())]
    for found, expected in ((fit.params, b), (fit.resid, e), (fit.leverage, h)):
        assert floats(found) == [float(to_fraction(v)) for v in expected]
    shares = [[v * ei for v in row] for row, ei in zip(solved, e)]
    hc3 = [sum((row[j] / (1 - hi)) ** 2 for row, hi in zip(shares, h)) for j in range(len(b))]
    assert floats(fit.robust("HC3").bse) == roots(hc3)
    sums = [[sum(r[j] for r, g in zip(shares, data["g"]) if g == k) for k in range(9)] for j in range(len(b))]
    clustered = [sum(v * v for v in each) * fmpq(9 * 59, 8 * (60 - len(b))) for each in sums]
    assert floats(fit.robust("cluster", groups="g").bse) == roots(clustered)
    assert fit.params.values() == list(map(to_fraction, b))
    assert {type(v) for v in (*fit.params, fit.rss, fit.resid[3], fit.cov_params()[1, 0])} == {Fraction}


def test_no_fraction_is_formed_for_floats_or_for_printing(monkeypatch):
    data, formula = made_up(100, 3)
    monkeypatch.setattr(cross, "over_common_denominator", None)
    for fit in (er.ols(formula, data).robust("HC3"), er.wls(formula, data, weights="1/x0")):
        assert np.isfinite(floats(fit.conf_int())).all()
        assert np.isfinite(floats(fit.cov_params())).all()
        assert "Std. error" in str(fit.summary())
        with pytest.raises(TypeError):
            fit.bse["x0"]


@pytest.mark.parametrize("doubles", [False, True])
def test_a_summary_is_the_same_either_way(doubles):
    data, formula = made_up(14, 2, doubles)
    for fit in (er.ols(formula, data).robust("HC3"), er.wls(formula, data, weights="1/x0")):
        plain = linear_summary(fit)
        assert fit.summary().blocks != plain.blocks
        assert (str(fit), fit.to_json()) == (str(plain), plain.to_json())
        assert str(fit.summary(fractions=True)) == str(plain.styled(fractions=True))


def test_short_results_are_still_printed_in_full():
    fit = er.ols("y ~ g", {"y": [1, 2, 4, 4, 6, 9], "g": list("aaabbb")}).robust("HC3")
    assert "7/3" in str(fit)
    inexact = er.ols("y ~ log(x)", {"y": [1, 2, 4], "x": [2, 3, 5]}).params[1]
    for value in (
        Fraction(-7, 3),
        Fraction(123456789012345, 10**30),
        Fraction(10**19 + 1),
        Fraction(1, 9999991),
    ):
        assert may_be_short(inexact + value - inexact * 1)
    assert not may_be_short(inexact)


def test_equal_entries_of_an_irrational_column_are_known_to_be_equal():
    data = {"x": [2, 3, 5, 7] * 20, "y": list(range(80))}
    fit = er.ols("y ~ log(x)", data)
    assert fit.fittedvalues[0] == fit.fittedvalues[4] == fit.predict({"x": [2]}).mean[0]
    assert max(fit.leverage) == fit.leverage[0]
    plain = er.ols("y ~ x", data)
    assert plain.predict().pred_int[1] == plain.predict({"x": [3]}).pred_int[0]


def test_results_pickle_and_a_fit_is_freed_at_once():
    data, formula = made_up(60, 2)
    fit = er.ols(formula, data).robust("HC1")
    for values in (fit.bse, fit.leverage, fit.cov_params(), fit.conf_int(), fit.predict().pred_int):
        assert floats(values) == floats(pickle.loads(pickle.dumps(values)))
    gc.disable()
    try:
        alive = weakref.ref(fit)
        del fit, values
        assert alive() is None
    finally:
        gc.enable()


def test_a_sum_of_squared_roots_may_lie_halfway_between_two_doubles():
    x = np.exp(np.random.default_rng(3).normal(size=55) / 10)
    for shift in range(64):  # One of these puts the sum of x on a tie.
        x[0] = 1 + shift * 2.0**-52
        total = sum(map(Fraction, x))
        if abs(total - Fraction(float(total))) == Fraction(np.spacing(float(total))) / 2:
            break
    else:
        pytest.fail("No tie was found.")
    fit = er.ols("y ~ sqrt(x) + g", {"x": x, "y": np.arange(55) % 7, "g": np.arange(55) % 2})
    assert "sqrt(x)" in str(fit)
    assert "QR" in str(fit.audit().report("all"))


def test_one_equal_part_does_not_make_two_numbers_equal():
    fit = er.ols("y ~ 0 + log(x)", {"x": [1, 2, 3, 5], "y": [1, 2, 2, 4]})
    zero, other = fit.fittedvalues[0], fit.predict({"x": [1]}).mean[0]
    assert fit.params[0] + zero != fit.bse[0] + other
    assert zero + fit.params[0] != other + fit.bse[0]


def test_robust_errors_of_sums_beyond_the_range_of_floats():
    data, formula = made_up(60, 2, doubles=True)
    huge = data | {"x0": data["x0"] * 2.0**600}
    plain, scaled = (floats(er.ols(formula, each).robust("HC1").bse) for each in (data, huge))
    assert scaled == [plain[0], plain[1] * 2.0**-600, plain[2]]
