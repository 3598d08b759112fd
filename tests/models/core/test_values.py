"""Results in numpy, pandas and matplotlib, and as the data of other fits."""

import json
import operator
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy

import exactreg as er
from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.nearby import nearby_floats
from exactreg.document import Style, json_text
from exactreg.models.core.values import RowValues
from tests.made_up import DATA, LABELS, LOGS, PLAIN, USED

FRAME = pd.DataFrame(DATA, index=LABELS)
KEPT = [LABELS[row] for row in USED]
FIT, LOG_FIT = er.ols(PLAIN, FRAME), er.ols(LOGS, FRAME)


def long_fit(rows=120):
    rng = np.random.default_rng(0)
    return er.ols(rng.normal(size=rows), rng.normal(size=(rows, 7)))


@pytest.mark.parametrize("arithmetic", ["exact", "float", "mpmath"])
def test_rows_have_the_index_of_the_data(arithmetic):
    fit = er.ols(PLAIN, FRAME, arithmetic=arithmetic)
    influence, own = fit.influence(), fit.predict()
    logit = er.glm("k ~ x", FRAME, family="binomial", arithmetic=arithmetic)
    vectors = [fit.resid, fit.leverage, influence.dffits, own.se, logit.resid, logit.fittedvalues]
    tables = [influence, influence.dfbetas, own, own.pred_int, fit.design_matrix(), logit.predict()]
    for result in (*vectors, *tables, fit.hat_matrix()):
        found = result.to_pandas()
        assert list(found.index) == KEPT and found.to_numpy().dtype == float
    for vector in vectors:
        assert vector.to_pandas().tolist() == [float(value) for value in vector]
    new = fit.predict(FRAME[::-1]).to_pandas()
    assert list(new.index) == LABELS[::-1] and new.loc["d"].isna().all()
    pd.testing.assert_frame_equal(new.loc[KEPT], own.to_pandas())


def test_rows_without_an_index_have_their_positions():
    fit = er.ols(PLAIN, DATA, subset="z > 1")
    expected = [row for row in USED if DATA["z"][row] > 1]
    assert fit.rows_used.tolist() == fit.resid.to_pandas().index.tolist() == expected
    assert fit.design_matrix().tolist() == [[1, DATA["x"][row], DATA["z"][row]] for row in expected]


def test_terms_have_their_names():
    fit = er.ols("y ~ x + z + I(x + z)", DATA)
    table = fit.to_pandas()
    assert list(table.index) == fit.params.keys() and table.loc["I(x + z)"].isna().all()
    figures = [fit.params["z"], fit.bse["z"], fit.tvalues["z"], fit.pvalues["z"], *fit.conf_int()["z"]]
    assert table.loc["z"].tolist() == [*map(float, figures)]
    assert fit.conf_int().to_pandas().loc["z", "upper"] == float(figures[-1])
    assert fit.cov_params().to_pandas().loc["x", "z"] == float(fit.cov_params()["x", "z"])
    assert fit.anova().to_pandas().loc["z", "fvalue"] == float(fit.anova()["z"].fvalue)
    assert list(er.lasso(PLAIN, DATA, 1).to_pandas()) == ["params"]


def test_assignment_to_a_frame():
    terms = pd.DataFrame(index=FIT.params.keys()).assign(b=FIT.params)
    assert terms.b.tolist() == [*map(float, FIT.params)] and "x" in FIT.params
    assert FRAME.dropna().assign(e=LOG_FIT.resid).e.tolist() == [*map(float, LOG_FIT.resid)]


def test_numpy_has_floats_and_sympy_has_fractions():
    X, y = np.asarray(FIT.design_matrix()), FRAME.y[KEPT]
    b = np.linalg.lstsq(X, y)[0]
    assert np.allclose(b, FIT.params) and np.allclose(X @ FIT.params, FIT.fittedvalues)
    np.testing.assert_allclose(FIT.resid, y - X @ b)
    assert np.argmax(FIT.resid) == FIT.resid.argmax() == (y - X @ b).argmax()
    assert np.mean(FIT.fittedvalues) == pytest.approx(y.mean())
    assert np.allclose(b, FIT.styled(digits=3).params)
    assert np.asarray(FIT.params, object).tolist() == FIT.params.values()
    assert list(sympy.Matrix(FIT.params)) == FIT.params.values()
    assert sympy.Matrix(FIT.cov_params())[0, 1] == FIT.cov_params()[0, 1]


def test_matplotlib():
    axes = pytest.importorskip("matplotlib.figure").Figure().subplots()
    points = axes.scatter(LOG_FIT.fittedvalues, LOG_FIT.resid, c=LOG_FIT.leverage).get_offsets()
    assert points[:, 1].tolist() == axes.plot(LOG_FIT.resid)[0].get_ydata().tolist()
    assert axes.hist(LOG_FIT.resid)[0].sum() == 13
    assert axes.bar(FIT.params.keys(), FIT.params, yerr=FIT.bse)[1].get_height() == pytest.approx(
        float(FIT.params[1])
    )


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_is_exact(op):
    e, z = FIT.resid, [DATA["z"][row] for row in USED]
    assert op(e, 0.1) == [op(v, Fraction(1, 10)) for v in e]
    assert op(Fraction(1, 3), FIT.params) == [op(Fraction(1, 3), v) for v in FIT.params]
    for other in (z, DATA["z"], np.array(DATA["z"]), FRAME.z[::-1]):
        assert op(e, other) == [*map(op, e, z)] and op(other, e) == [*map(op, z, e)]
    assert op(FIT.params, FIT.params[::-1]) == [op(v, v) for v in FIT.params]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        *((getattr(np, name), getattr(mpmath, name)) for name in ("sqrt", "exp", "expm1", "log", "log1p")),
        (np.log10, mpmath.log10),
        (np.log2, lambda v: mpmath.log(v, 2)),
        *((f, f) for f in (lambda v: v**-2, lambda v: v**1.5, lambda v: v**0.25, lambda v: 2**v)),
    ],
)
def test_functions_keep_every_digit(ours, theirs):
    with mpmath.workdps(60):
        for values in (LOG_FIT.fittedvalues, FIT.bse):
            for found, value in zip(ours(values), values):
                assert abs(mpmath.mpmathify(found) / theirs(mpmath.mpmathify(value)) - 1) < 1e-55


def test_entries_without_a_value_follow_numpy():
    values = RowValues(np.array([Fraction(-4), Fraction(0), None, Fraction(9), np.inf], object))
    assert np.sqrt(values) == [None, 0, None, 3, np.inf]
    assert 1 / values == [Fraction(-1, 4), np.inf, None, Fraction(1, 9), 0]
    assert 1 / values + 1 == [Fraction(3, 4), np.inf, None, Fraction(10, 9), 1]
    assert np.log(values)[:3] == [None, -np.inf, None]
    assert (values > 0).tolist() == [False, False, False, True, True]
    assert (values ** [2, 2, 2, 2, 2])[0] == 16


def test_comparisons_are_exact():
    assert FIT.params[FIT.pvalues < 0.05].keys() == ["x", "z"]
    nearly = FIT.params["x"] + Fraction(1, 10**40)
    assert (FIT.params < nearly)[1] and not (FIT.params == nearly)[1] and (FIT.params == FIT.params["x"])[1]
    assert FIT.resid[FIT.resid > 0] == [value for value in FIT.resid if value > 0]
    assert (FIT.params == FIT.params.values()) is True and (FIT.params != FIT.bse) is True
    alone = er.ols("log(y) ~ x + I(x == 1)", DATA).resid
    assert (alone == 0).tolist() == [True] + [False] * 12


def test_feasible_gls():
    aux = er.ols("log(e^2) ~ x + z", {**DATA, "e": LOG_FIT.resid})
    fit = er.wls(LOGS, DATA, weights=1 / np.exp(aux.fittedvalues))
    # From R.
    np.testing.assert_allclose(fit.params, [0.6821335084115255, 0.818162806647779, 0.0579663027319655], 1e-11)
    np.testing.assert_allclose(fit.bse, [0.130197493277898, 0.0603501947978709, 0.0143121917259063], 1e-11)
    with mpmath.workdps(80):
        x, y, z = ([mpmath.mpf(DATA[name][row]) for row in USED] for name in "xyz")
        X, Z = (mpmath.matrix([[1, f(a), b] for a, b in zip(x, z)]) for f in (mpmath.log, abs))
        logs = mpmath.matrix(y).apply(mpmath.log)
        squares = (logs - X * mpmath.lu_solve(X, logs)).apply(lambda e: mpmath.log(e**2))
        W = mpmath.diag((Z * mpmath.lu_solve(Z, squares)).apply(lambda h: mpmath.exp(-h)))
        expected = mpmath.lu_solve(X.T * W * X, X.T * W * logs)[1]
        assert abs(mpmath.mpmathify(fit.params[1]) - expected) < 1e-60
    assert float(pickle.loads(pickle.dumps(fit)).params[1]) == float(expected)


def test_results_are_paired_with_their_rows():
    weights = 1 / FIT.fittedvalues**2
    expected = er.wls("y ~ z", FRAME.dropna(), weights.tolist()).params
    for data in (FRAME, FRAME[::-1], FRAME.dropna(), DATA, FRAME.dropna().to_dict("list")):
        assert er.wls("y ~ z", data, weights).params == expected
    X = FRAME.assign(one=1)[["one", "z"]]
    for arrays in ((FRAME.y, X[::-1]), (DATA["y"], X.to_numpy()), (FRAME.y[KEPT], X.loc[KEPT])):
        assert er.wls(*arrays, weights).params == expected
    assert er.ols(FIT.resid, FIT.design_matrix()).params == [0, 0, 0]
    assert list(er.ols("e ~ f", {"e": FIT.resid, "f": LOG_FIT.resid}).resid.to_pandas().index) == KEPT


def test_results_that_left_out_different_rows():
    first, second = (er.ols("y ~ z", DATA, subset=rows).resid for rows in ("-1", "-2"))
    assert (first - second)[:2] == [None, first[1] - second[1]]
    assert er.ols("a ~ b", {"a": first, "b": second}).rows_used.tolist() == list(range(2, 14))


def test_lists_of_irrational_numbers_are_data():
    e = LOG_FIT.resid
    slope = er.ols("now ~ 0 + before", {"now": e[1:], "before": e[:-1]}).params[0]
    expected = sum(map(operator.mul, e[1:], e[:-1])) / sum(v**2 for v in e[:-1])
    assert er.to_decimal(slope, 50) == er.to_decimal(expected, 50)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: er.wls(PLAIN, FRAME.reset_index(), FIT.leverage), "pandas indexes"),
        (lambda: er.wls(PLAIN, FRAME[:8].to_dict("list"), FIT.leverage), "13 weights"),
        (lambda: er.wls(PLAIN, FRAME, 1 / (FIT.resid * 0)), "infinite at row 1"),
        (lambda: FIT.params + [1, 2], "Cannot pair 3 values with 2"),  # noqa: RUF005
    ],
)
def test_refusals(call, message):
    with pytest.raises(er.ExactregError, match=message):
        call()


def test_reading_in_bulk_forms_no_fraction():
    fit = long_fit()
    influence, prediction = fit.influence(), fit.predict()
    results = [fit.params, fit.leverage, fit.cov_params(), np.exp(fit.params), 1 - fit.leverage]
    for result in (*results, influence.dfbetas, influence.rstudent):
        assert str(result) and len(result.to_pandas()) == len(result)
        assert "_exact" in vars(result)
    assert str(influence) and influence.to_json() and str(prediction) and prediction.to_json()
    assert "inverse" not in vars(fit.solution) and "leverage_vector" not in vars(fit)
    assert str(fit.params[0].denominator) in "".join(str(fit.params.styled(fractions=True)).split())


def test_the_hat_matrix_has_the_floats_of_its_fractions():
    rng = np.random.default_rng(0)
    hat = er.wls(rng.normal(size=12), rng.normal(size=(12, 8)), range(1, 13)).hat_matrix()
    floats = hat.to_numpy()
    assert "_exact" in vars(hat) and floats.tolist() == [[*map(float, row)] for row in hat]


def test_json_of_a_factor_with_a_row_alone():
    influence = er.ols(
        "y ~ factor(g)", {"y": np.arange(121) ** 2 % 17, "g": np.arange(121) // 40}
    ).influence()
    quick, full = (json.loads(influence.styled(fractions=each).to_json()) for each in (False, True))
    assert quick["dfbetas"][120] == [None] * 4 and quick["dfbetas"][50][0] == {"exact": "0", "decimal": "0"}
    for name in ("dfbetas", "leverage", "covratio"):
        assert np.array_equal(*(np.array(decimals(each[name]), float) for each in (quick, full)), True)


def test_a_loose_enclosure_gives_no_nearby_float():
    third = Scaled(np.array([1, 1])) / Scaled(np.array([3, 3]))
    loose, tight, zero = nearby_floats([third + 2**70 - 2**70, third, third - third])
    assert (loose[0], tight[0], zero[0]) == (np.inf, 1 / 3, 0)


def test_short_fractions_are_still_printed():
    assert "13/14" in str(er.ols("y ~ x", {"x": [1, 2, 4], "y": [1, 3, 4]}).params)


@pytest.mark.parametrize("digits", [1, 13, 14])
def test_json_has_the_same_digits_without_its_fractions(digits):
    fit = long_fit(101)
    for result in (fit.influence(), fit.predict()):
        quick, full = (json.loads(result.styled(digits, fractions).to_json()) for fractions in (False, True))
        assert decimals(quick) == decimals(full)
        assert len(json.dumps(quick)) < len(json.dumps(full)) / 1.2


def decimals(item):
    if isinstance(item, dict):
        return item["decimal"] if "decimal" in item else {key: decimals(each) for key, each in item.items()}
    return [*map(decimals, item)] if isinstance(item, list) else item


def test_json_does_not_take_a_near_tie_from_a_float():
    tie, tiny = Fraction(1234565, 10**7), Fraction(1, 10**30)
    values = [tie - tiny, tie + tiny, Fraction(10**7, 3), Fraction(-1, 3 * 10**7), Fraction(1, 10**400), None]
    floats = RowValues(np.array(values, object))._nearby_floats()
    numbers = json_text.Numbers(lambda: values, (6,), lambda index: values[index[0]], lambda: floats)
    text = json_text.json_text(numbers, Style())
    assert decimals(json.loads(text)) == ["0.123456", "0.123457", "3.33333e+6", "-3.33333e-8", "1e-400", None]
    assert text == json.dumps(json.loads(text), indent=2)


def test_json_beside_many_ties():
    ties = [Fraction(1000005 + 7770 * i, 10 ** (i % 20)) for i in range(100)]
    values = [tie + side * tie / 10**30 for tie in ties for side in (-1, 1)]
    numbers = json_text.Numbers(list, (200,), lambda at: values[at[0]], lambda: np.array(values, float))
    found = decimals(json.loads(json_text.json_text(numbers, Style())))
    assert [*map(Fraction, found)] == [Fraction(er.to_decimal(value, 6)) for value in values]


def test_json_of_a_small_table_keeps_short_fractions():
    found = json.loads(FIT.influence().to_json())
    assert found["leverage"][0]["exact"] == str(FIT.leverage[0])
