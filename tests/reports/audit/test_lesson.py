"""The lesson on ill-conditioning, and the table of NIST's sets."""

import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import exactreg as er
from exactreg.models.analyses.audit.textbook import by_gram_schmidt, by_normal_equations, rounded_data
from exactreg.reports.audit.lesson import lesson
from tests.reference import least_squares
from tests.tex import assert_compiles

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("method", [by_normal_equations, by_gram_schmidt])
def test_with_ample_precision_each_algorithm_gives_the_certified_values(method):
    certified = er.datasets.certified("longley").params.values()
    fit = er.ols("y ~ .", er.datasets.load("longley"))
    found = method(rounded_data([*fit.kept_columns(""), fit.problem.design.response], 40))
    assert [Fraction(er.to_decimal(value, 15)) for value in found] == list(map(Fraction, certified))


def test_the_lesson_compiles_and_its_loss_from_rounding_is_that_of_plain_fractions():
    page, data = lesson(), er.datasets.load("filip")
    X = [[x**power for power in range(11)] for x in data["x"]]
    *stored_X, stored_y = ([Fraction(float(value)) for value in row] for row in [*X, data["y"]])
    pairs = zip(least_squares(stored_y, stored_X)[0], least_squares(data["y"], X)[0])
    digits = -math.log10(max(abs(found / exact - 1) for found, exact in pairs))
    assert next(line for line in str(page).splitlines() if "Digits left" in line).endswith(f"{digits:.1f}")
    assert_compiles(page.to_latex(standalone=True))


def test_the_table_has_every_set_and_exactreg_matches_nist():
    command = [sys.executable, "-m", "benchmarks.accuracy"]
    rows = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()[
        2:
    ]
    assert [row.split()[-2] for row in rows] == ["15.0"] * 11
