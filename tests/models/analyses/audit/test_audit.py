import math

import mpmath
import numpy as np
import pytest
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main
from exactreg.models.analyses.audit.methods import Arrays, usual_solutions
from tests.bundled import bundled


def test_digits_agree_with_a_direct_count():
    data, fit = er.datasets.load("longley"), bundled("longley")
    X = np.array([[1] * 16, *(data[f"x{j}"] for j in range(1, 7))], float).T
    found = np.linalg.lstsq(X, np.array(data["y"], float))[0]
    expected = [-math.log10(abs(a / float(b) - 1)) for a, b in zip(found, fit.params)]
    assert fit.audit().digits["svd"].values() == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("name", ["longley", "filip", "wampler1", "noint1"])
def test_condition_number_agrees_with_a_long_svd(name):
    fit = bundled(name)
    with mpmath.workdps(80):
        columns = fit.problem.design.regressors.columns
        X = mpmath.matrix([[mpmath.mpmathify(c.item(i)) for c in columns] for i in range(fit.nobs)])
        values = mpmath.svd_r(X, compute_uv=False)
        assert er.to_decimal(fit.audit().condition_number, 30) == er.to_decimal(max(values) / min(values), 30)


def test_repeated_singular_values():
    assert float(er.ols([1, 2, 4, 3], np.diag([2, 2, 6, 6])).audit().condition_number) == 3


def test_a_zero_that_no_ball_decides_is_audited():
    fit = er.ols("log(y) ~ log(x)", {"x": [2, 3, 5, 7], "y": [4, 9, 25, 49]})
    assert min(fit.audit().digits["qr"]) > 13
    assert "QR" in str(fit.audit().report("all"))


def test_the_command_grades_plots_and_takes_half_widths(tmp_path):
    (tmp_path / "paper.json").write_text('{"(Intercept)": "52.577", "x1": "1.468", "x2": "0.670"}')
    options = ["--other", tmp_path / "paper.json", "--plot", tmp_path / "p.png", "--kind", "precision"]
    options += ["--reach", 20, "--half-width", "x1=exact", "--format", "json"]
    result = CliRunner().invoke(main, ["audit", "hald", "y ~ x1 + x2", *map(str, options)])
    fit = er.ols("y ~ x1 + x2", er.datasets.load("hald"))
    audit = fit.audit(er.read_answer(tmp_path / "paper.json"), reach=20, half_widths={"x1": "exact"})
    assert result.stdout.strip() == audit.to_json()
    assert audit.sensitivity.half_widths["x1"] == 0
    assert audit.digits["other"]["x2"] < 2.5 < audit.digits["other"]["x1"]
    assert (tmp_path / "p.png").stat().st_size > 1000


@pytest.mark.parametrize("gap", [1.0, 1e-14])
def test_long_data_are_solved_as_numpy_solves_them(gap):
    a, b, y = np.random.default_rng(0).normal(size=(3, 12_000))
    X = np.column_stack([np.ones(len(a)), a, a + gap * b])
    found = usual_solutions(Arrays(X, y, X[:, :0], len(y)))
    # With the small gap, this holds only if the rank is cut where numpy cuts it.
    assert found["svd"] == pytest.approx(np.linalg.lstsq(X, y)[0], rel=1e-10)
    if gap == 1:
        assert found["qr"] == pytest.approx(found["svd"], rel=1e-10)
