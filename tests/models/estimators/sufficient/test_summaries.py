"""Fits from sums and from correlations."""

import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main

HALD = pd.DataFrame(er.datasets.load("hald")).astype(float)
SUMS = "n = 3\nnames = ['x']\nXtX = [[3, 7], [21]]\nXty = [8, 23]\nyty = 26.0\n"


@pytest.mark.parametrize("seed", range(20))
def test_sums_give_the_fit_of_their_rows(seed):
    draw = random.Random(seed)
    n, k = draw.randint(3, 8), draw.randint(1, 3)
    data = {name: [draw.randint(-1, 2) for _ in range(n)] for name in ["y", "x1", "x2", "x3"][: k + 1]}
    y, *columns = map(np.array, data.values())
    X = np.column_stack([np.ones(n, int), *columns])
    fit = er.from_sums(X.T @ X, X.T @ y, y @ y, n)
    rows = er.ols(fit.formula, data)
    assert dict(fit.params.items()) == dict(rows.params.items())
    assert (fit.rss, fit.rsquared, fit.df_resid) == (rows.rss, rows.rsquared, rows.df_resid)
    assert [row.ss for row in fit.anova().values()] == [row.ss for row in rows.anova().values()]
    assert fit.predict(data).mean.tolist() == rows.fittedvalues.tolist()


def test_gauss_normal_equations():
    fit = er.from_sums([[27, 6, 0], [15, 1], [54]], [88, 70, 107], 671, 4, list("pqr"), intercept=False)
    assert (fit.params["p"], fit.rss) == (Fraction(49154, 19899), Fraction(1600, 19899))


@pytest.mark.parametrize(("divisor", "ddof"), [("n-1", 1), ("n", 0)])
def test_labelled_correlations_give_halds_fit(divisor, ddof):
    fit = er.from_correlations(HALD.mean()[::-1], HALD.std(ddof=ddof), HALD.corr(), 13, divisor=divisor)
    assert float(fit.params["x1"]) == pytest.approx(53740300523 / 34646514600)
    assert float(fit.sigma) == pytest.approx(2.446008)


@pytest.mark.parametrize(
    "table",
    [
        [[0.8, 0.4], [0.3]],
        [[0.8], [0.4, 0.3]],
        [[1, 0.8, 0.4], [1, 0.3], [1]],
        [[1], [0.8, 1], [0.4, 0.3, 1]],
    ],
)
def test_every_triangle(table):
    fit = er.from_correlations([10, 4, 7], [3, 2, 1.5], table, 20)
    assert fit.params["x1"] == Fraction(3, 2) * Fraction(80 - 12, 100 - 9)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (([[3, 7], [6, 21]], [8, 23], 26, 3), "not symmetric"),
        (([[3, 7], [16]], [8, 23], 26, 3), "not positive semidefinite.*x1"),
        (([[3, 6], [12]], [8, 23], 99, 3), "x1 is a combination"),
        (([[3, 0], [0]], [8, 1], 99, 3), "x1 is a combination"),
        (([[3, 7], [21]], [8, 23], 25, 3), "residual sum of squares would be negative, -0.357143"),
        (([[2, 3], [5]], [4, 7], 11, 2), "rank 3"),
        (([[3, 7], [21]], [8, 23], 26, 4), "must be n"),
        (([[3, 7], [21]], [8], 26, 3), "2 numbers"),
        (([[3, 7], [21]], [8, 23], 26, 2.5), "whole number"),
        (([[3, 7], [21]], [8, 23], 26, 3, ["y"]), "named 'y'"),
    ],
)
def test_impossible_sums(arguments, reason):
    with pytest.raises(er.ExactregError, match=reason):
        er.from_sums(*arguments)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ([[1.2, 0], [0]], "y and x1 is 1.2"),
        ([[0.9, 0.9], [-0.9]], "negative"),
        ([[2, 0, 0], [1, 0], [1]], "with itself"),
        ([[0.5]], "3 by 3"),
    ],
)
def test_impossible_correlations(table, reason):
    with pytest.raises(er.ExactregError, match=reason):
        er.from_correlations([0, 0, 0], [1, 1, 1], table, 10)


def run(tmp_path, text, command, *options):
    (path := tmp_path / "exam.toml").write_text(text)
    return CliRunner().invoke(main, [command, str(path), *options])


@pytest.mark.parametrize("command", ["fit", "equations", "worksheet"])
def test_commands_read_a_file(tmp_path, command):
    assert '"exact": "13/14"' in run(tmp_path, SUMS, command, "--format", "json").output


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (SUMS.replace("XtX", "xtx"), [], "Did you mean 'XtX'"),
        ("n = 3\nmeans = [1]", [], "does not give sds, correlations"),
        ("n = 1/3", [], "not valid TOML"),
        (SUMS, ["y ~ x"], "no formula"),
        (SUMS, ["--ridge", "1"], "needs rows"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, options, reason):
    result = run(tmp_path, text, "fit", *options)
    assert result.exit_code == 2 and reason in result.output


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(10))
def test_computed_correlations_need_agree_only_to_rounding(seed, dtype):
    rows = np.random.default_rng(seed).normal(size=(6, 40))
    fit = er.from_correlations(rows.mean(1), rows.std(1, ddof=1), np.corrcoef(rows, dtype=dtype), 40)
    expected = np.linalg.lstsq(np.column_stack([np.ones(40), *rows[1:]]), rows[0], rcond=None)[0]
    assert np.asarray(fit.params, float) == pytest.approx(expected, abs=100 * float(np.finfo(dtype).eps))


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ([[1, 0.999999999999998], [0.999999999999999, 1]], "not symmetric"),
        ([[1, "0.5"], ["0.50000000000000001", 1]], "not symmetric"),
        ([[0.999999999999999, 0.5], [0.5, 1]], "with itself"),
    ],
)
def test_typed_correlations_must_agree_exactly(table, reason):
    with pytest.raises(er.ExactregError, match=reason):
        er.from_correlations([0, 0], [1, 1], table, 10)
