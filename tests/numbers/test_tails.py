import operator
from decimal import MIN_EMIN, Context, Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from exactreg.numbers import Real, to_decimal
from exactreg.numbers.tails import chi_squared_tail, f_tail, t_critical


def even_f_tail(statistic, df1, df2):
    """The finite sum that holds for even df1."""
    x = mpmath.mpf(df2 * statistic.denominator) / (df2 * statistic.denominator + df1 * statistic.numerator)
    term, total = x ** (mpmath.mpf(df2) / 2), 0
    for j in range(df1 // 2):
        total += term
        term *= (1 - x) * (df2 + 2 * j) / (2 * j + 2)
    return total


def t_tail(t, df):
    """By integrating the density, scaled by its value at t."""
    power = -mpmath.mpf(df + 1) / 2
    height = (1 + t * t / df) ** power / (mpmath.sqrt(df) * mpmath.beta(0.5, mpmath.mpf(df) / 2))
    step = (df + t * t) / (df * (t + 1))
    ratio = lambda u: ((df + (t + step * u) ** 2) / (df + t * t)) ** power  # noqa: E731
    return 2 * height * step * mpmath.quad(ratio, [0, 1, 10, 100, mpmath.inf])


@pytest.mark.parametrize("df2", [1, 4, 31, 1000, 10**6 + 1])
@pytest.mark.parametrize("df1", [2, 20, 400])
def test_f_tail(df1, df2):
    with mpmath.workdps(90):
        for statistic in map(Fraction, ["1e-20", "1/3", "1.01", "4", "100", "1e4", "1e40"]):
            expected = decimal_of(even_f_tail(statistic, df1, df2), 40)
            assert to_decimal(f_tail(statistic, df1, df2), 40) == expected


@pytest.mark.parametrize(("df1", "df2"), [(1, 1), (1, 300), (3, 898), (7, 1634), (501, 3), (51, 700)])
def test_f_tail_with_odd_degrees_of_freedom(df1, df2):
    with mpmath.workdps(70):
        for statistic in ("0.2", "1.5", "13", "111", "220", "299", "1e5"):
            x = df2 / (df2 + df1 * mpmath.mpf(statistic))
            expected = mpmath.betainc(mpmath.mpf(df2) / 2, mpmath.mpf(df1) / 2, 0, x, regularized=True)
            for digits in (15, 50):
                assert to_decimal(f_tail(Fraction(statistic), df1, df2), digits) == decimal_of(
                    expected, digits
                )


@pytest.mark.parametrize(("df1", "df2"), [(1, 1), (1, 2), (2, 1), (2, 2), (1, 27), (5, 8), (6, 9), (40, 300)])
def test_many_digits(df1, df2):
    with mpmath.workdps(480):
        for statistic in ("1e-9", "0.7", "13", "1e7", "1e90"):
            x = df2 / (df2 + df1 * mpmath.mpf(statistic))
            expected = mpmath.betainc(mpmath.mpf(df2) / 2, mpmath.mpf(df1) / 2, 0, x, regularized=True)
            assert to_decimal(f_tail(Fraction(statistic), df1, df2), 400) == decimal_of(expected, 400)
    assert to_decimal(f_tail(t_critical(Fraction(1, 20), df2) ** 2, 1, df2), 1500) == Decimal("0.05")


def decimal_of(value, digits):
    # nstr itself looks only a few digits ahead, which misrounds near ties.
    return Context(prec=digits, Emin=MIN_EMIN).plus(Decimal(mpmath.nstr(value, mpmath.mp.dps)))


@pytest.mark.parametrize("df", [1, 2, 7, 1000, 10**6])
@pytest.mark.parametrize("alpha", ["0.999999", "0.05", "1e-300"])
def test_t_quantile_and_tail(alpha, df):
    t = t_critical(Fraction(alpha), df)
    with mpmath.workdps(35):
        assert decimal_of(t_tail(mpmath.mpf(str(to_decimal(t, 35))), df), 25) == Decimal(alpha)
    assert to_decimal(f_tail(t * t, 1, df), 40) == Decimal(alpha)


@pytest.mark.parametrize("alpha", ["0.999999", "0.05", "1e-400"])
def test_normal_quantile(alpha):
    with mpmath.workdps(50):
        z = mpmath.mpf(str(to_decimal(t_critical(Fraction(alpha), None), 50)))
        assert decimal_of(mpmath.erfc(z / mpmath.sqrt(2)), 40) == Decimal(alpha)


@pytest.mark.parametrize("df", [1, 2, 9, 500])
def test_chi_squared_tail(df):
    with mpmath.workdps(90):
        for statistic in ("1e-30", "0.3", "9", "510", "1e6"):
            expected = mpmath.gammainc(mpmath.mpf(df) / 2, mpmath.mpf(statistic) / 2, regularized=True)
            assert to_decimal(chi_squared_tail(Fraction(statistic), df), 30) == decimal_of(expected, 30)


def test_rational_tails():
    zero = Real(operator.sub, Fraction(1, 3), Fraction(1, 3))
    assert f_tail(zero, 1, 9) == chi_squared_tail(zero, 3) == f_tail(Fraction(0), 3, 10**6) == 1
    assert f_tail(Fraction(1), 7, 7) == Fraction(1, 2)
    assert f_tail(Fraction(3), 1, 1) == Fraction(1, 3)
    assert f_tail(3, np.int64(2), np.int64(2)) == Fraction(1, 4)
