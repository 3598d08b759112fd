"""A table that is printed from enclosures shows what its fractions would."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

import exactreg as er
from exactreg.reports.analyses.inference import anova as from_fractions


def made_up(rows=40):
    rng = np.random.default_rng(2)
    data = {name: rng.normal(size=rows) for name in "yab"}
    return data | {"g": list("pqrs" * (rows // 4)), "w": rng.integers(1, 9, rows), "c": 2 * data["a"]}


@pytest.mark.parametrize("weights", [None, "w", "1/w"])
@pytest.mark.parametrize(
    ("formula", "type"),
    [
        *((f, t) for f in ("y ~ a + b + g", "y ~ a * g + b", "y ~ a + g - 1") for t in (1, 2, 3)),
        ("y ~ a + c + g", 2),
    ],
)
def test_the_printed_table_is_that_of_the_fractions(formula, type, weights):
    fit = er.wls(formula, made_up(), weights=weights) if weights else er.ols(formula, made_up())
    table = fit.anova(type)
    printed, first = str(table), str(table[:1])
    assert not any("ss" in vars(row) for row in table)
    assert printed == str(from_fractions(table)) == str(pickle.loads(pickle.dumps(table)))
    assert first == str(from_fractions(table[:1]))
    assert table.styled(digits=40).render() == from_fractions(table).styled(digits=40).render()
    assert all(isinstance(row.ss, Fraction) for row in table)


def test_sums_of_squares_against_plain_fractions():
    data = made_up()

    def rss(*names):
        X, y = (
            fmpq_mat([[fmpq(*v.as_integer_ratio()) for v in column] for column in columns]).transpose()
            for columns in ([np.ones(40), *(data[name] for name in names)], [data["y"]])
        )
        residuals = y - X * (X.transpose() * X).solve(X.transpose() * y)
        return Fraction(str((residuals.transpose() * residuals)[0, 0]))

    table = er.ols("y ~ a + b", data).anova(2)
    expected = rss("b") - rss("a", "b")
    assert str(er.to_decimal(expected, 30)) in table.styled(digits=30).render()
    assert table["a"].ss == expected


def test_a_short_sum_of_squares_beside_long_coefficients_is_printed_exactly():
    data = made_up() | {"y": [1, 2, 4, 8, 3] * 7 + [0, 0, 7, 1, 1]}
    table = er.ols("y ~ g + a + b", data).anova()
    assert str(table) == str(from_fractions(table))
    assert "exactly" in str(table)
