import pytest
from tex import assert_compiles

import exactreg as er
from tests.bundled import bundled


@pytest.mark.parametrize("name", ["hald", "longley", "filip"])
@pytest.mark.parametrize("part", ["summary", "normal_equations", "cov_params", "hat_matrix", "audit"])
def test_pages_compile(name, part):
    assert_compiles(getattr(bundled(name), part)().to_latex(standalone=True))


def test_the_summary_ends_with_the_digits_that_floats_keep():
    lines = str(bundled("filip").summary()).splitlines()
    assert lines[-1].startswith("Correct digits that float64 keeps: normal equations")
    assert max(map(len, lines)) <= 80


def test_the_summary_says_what_was_dropped_and_how_floats_were_read():
    text = " ".join(str(er.ols("y ~ x", {"x": [0.1, 0.2, None, 0.7], "y": [1 / 3, 2, 3, 4]})).split())
    assert "3 rows (1 row with missing values dropped)" in text
    assert "x were read as the decimals" in text
    assert "y were read bit for bit" in text


def test_gauss_normal_equations():
    fit = er.wls("y ~ 0 + p + q + r", er.datasets.load("gauss"), weights="w")
    lines = [" ".join(line.split()) for line in str(fit.normal_equations()).splitlines()]
    assert {"27 b1 + 6 b2 = 88", "6 b1 + 15 b2 + b3 = 70", "b2 + 54 b3 = 107"} <= set(lines)


def test_names_stay_text():
    data = {
        "y": [1, 2, 4, 3, 9],
        "cost_$": [1, 2, 3, 4, 6],
        "<b>": [1, 0, 0, 2, 1],
        r"\input{x}": [3, 1, 4, 1, 5],
    }
    fit = er.ols("y ~ .", data)
    for document in (fit.summary(), fit.normal_equations(), fit.audit(), fit.cov_params()):
        assert "<b>" not in document._repr_html_()
        assert_compiles(document.to_latex(standalone=True))
