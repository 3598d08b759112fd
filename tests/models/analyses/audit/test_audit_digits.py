import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import exactreg as er
from tests.bundled import bundled
from tests.reference import least_squares

NIST = ["longley", "norris", "pontius", "filip", "noint1", "noint2", *(f"wampler{i}" for i in range(1, 6))]
HALD = er.datasets.load("hald")


def design(name):
    if name in NIST:
        rows = bundled(name).problem.design
        every = range(rows.nrows)
        return [rows.response.item(i) for i in every], [
            [c.item(i) for c in rows.regressors.columns] for i in every
        ]
    entry = {"hilbert": lambda i, j: Fraction(1, i + j + 1), "vandermonde": lambda i, j: Fraction(i, 7) ** j}[
        name
    ]
    return [Fraction(i * i % 11, 3) for i in range(14)], [[entry(i, j) for j in range(7)] for i in range(14)]


def count(found, exact):
    error = abs(Fraction(found) / exact - 1)
    return min(15, max(0, -math.log10(error))) if error else 15


@pytest.mark.parametrize("name", [*NIST, "hilbert", "vandermonde"])
def test_digits_agree_with_plain_fractions(name):
    y, X = design(name)
    exact, residuals, bread = least_squares(y, X)
    rss, df, audit = sum(e * e for e in residuals), len(y) - len(exact), er.ols(y, X).audit()
    for precision, suffix in (("float64", ""), ("float32", "_float32")):
        A, b = np.array(X, float).astype(precision, order="F"), np.array(y, float).astype(precision)
        q, r = np.linalg.qr(A)
        by_qr = np.linalg.solve(r, q.T @ b)
        solutions = {"qr": by_qr, "svd": np.linalg.lstsq(A, b)[0]}
        if suffix:  # numpy.linalg has no single precision.
            solutions = {method: audit.runs[method + suffix].attempt.coefficients for method in solutions}
        for method, found in solutions.items():
            expected = list(map(count, found.tolist(), exact))
            assert audit.digits[method + suffix].values() == pytest.approx(expected, abs=0.01)
        rounded = least_squares(list(map(Fraction, b.tolist())), [list(map(Fraction, v)) for v in A.tolist()])
        assert audit.causes["qr" + suffix].rounding == pytest.approx(min(map(count, rounded[0], exact)))
        if rss and not suffix:
            run, squares = audit.runs["qr" + suffix], float((b - A @ by_qr) @ (b - A @ by_qr))
            assert run.rss == pytest.approx(count(squares, rss), abs=0.01)
            errors = np.sqrt(np.diag(np.linalg.inv(r) @ np.linalg.inv(r).T) * squares / df).tolist()
            true = [
                Fraction(math.isqrt(int(row[j] * rss / df * 10**120)), 10**60) for j, row in enumerate(bread)
            ]
            assert run.bse.values() == pytest.approx(list(map(count, errors, true)), abs=0.01)


def test_filip_causes_and_cures():
    audit = bundled("filip").audit()
    assert audit.causes["qr"].rounding == pytest.approx(7.6553, abs=1e-4)  # By plain fractions, as above.
    assert audit.runs["svd"].cut == (10, 11)
    assert audit.causes["svd"].chief == "truncation"
    assert audit.cures["scaled"]["svd"] > 6
    assert min(audit.cures["orthogonal"].values()) > 12


@pytest.mark.parametrize("name", ["longley", "filip", "wampler5"])
def test_the_scaled_cure_agrees_with_a_qr_of_the_scaled_columns(name):
    y, X = design(name)
    A = np.array(X, float, order="F")
    scales = 2.0 ** -np.frexp(abs(A).max(axis=0))[1]
    q, r = np.linalg.qr(A * scales)
    found = np.linalg.solve(r, q.T @ np.array(y, float)) * scales
    expected = min(map(count, found.tolist(), least_squares(y, X)[0]))
    assert er.ols(y, X).audit().cures["scaled"]["qr"] == pytest.approx(expected, abs=0.01)


def test_the_precision_found_is_enough():
    fit = bundled("longley")
    precision = fit.audit().precision_for(30)
    rough = er.ols(fit.formula, er.datasets.load("longley"), arithmetic="mpmath", digits=precision)
    for found, exact in zip(rough.params, fit.params):
        assert abs(Fraction(er.to_decimal(found, 60)) / exact - 1) <= Fraction(1, 10**30)


FITS = {
    "weighted": lambda: er.wls("y ~ x1 + I(x1^2)", HALD, weights="x2"),
    "generalised": lambda: er.gls("y ~ 0 + x1 + I(x1^2)", HALD, er.ar1("1/2")),
    "ridge": lambda: er.ridge("y ~ x1 + I(x1^2) + I(2*x1)", HALD, k=2, form="standardized"),
    "two-stage": lambda: er.iv("y ~ x1 | x3 + x4", HALD),
    "robust": lambda: er.ols("y ~ log(x1)", HALD).robust(),
    "aliased": lambda: er.ols("y ~ x1 + I(2*x1) + offset(x2)", HALD),
    "perfect": lambda: er.ols("I(3*x1) ~ x1 + x2", HALD),
}


@pytest.mark.parametrize("kind", FITS)
def test_every_run_and_cure_solves_the_same_problem_as_the_fit(kind):
    audit = FITS[kind]().audit()
    for name, run in audit.runs.items():
        kept = [d for d in (*run.params, *run.bse, run.rss, audit.causes[name].rounding) if d is not None]
        assert min(kept) > (10 if run.precision == "float64" else 2)
    assert min(min(row.values()) for row in audit.cures.values()) > 10
    assert json.loads(pickle.loads(pickle.dumps(audit)).to_json())["verdict"].startswith("Floats are safe")


def test_a_failure_is_a_row():
    audit = er.ols("y ~ x", {"y": [1, 2, 4], "x": [10**200, 3 * 10**200, 4 * 10**200]}).audit()
    assert audit.runs["cholesky"].failure == "overflow"
    assert audit.fewest_digits["qr_float32"] == 0
    assert audit.cures["scaled"]["normal_equations"] > 12
    assert "fails: overflow" in str(audit)


def test_only_columns_with_entries_are_printed():
    plain, troubled = (str(bundled(name).audit().report("all")) for name in ("norris", "filip"))
    for title in ("Note", "Truncation"):
        assert title in troubled and title not in plain


def test_refusals():
    fit = bundled("hald")
    for call in (
        lambda: fit.audit(reach=0),
        lambda: fit.audit().plot("pie"),
        lambda: fit.audit().digits["other"],
        lambda: er.lasso("y ~ x1", HALD, 1).audit(),
    ):
        with pytest.raises(er.ExactregError):
            call()


def test_plots_show_the_measured_digits():
    pytest.importorskip("matplotlib")
    audit = bundled("longley").audit()
    assert [bar.get_width() for bar in audit.plot().axes[0].patches] == list(audit.fewest_digits.values())
    assert audit.plot("precision").axes[0].lines[-1].get_xdata()[0] == audit.precision
