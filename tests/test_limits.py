"""The stated limits are the ones in the code, and input past them is refused."""

import pkgutil
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main

# The constants behind the figures in each page's table, in order.
TABLES = {
    ("numbers", "Limits"): """numbers.text:MAX_DIGITS numbers.text:MAX_EXPONENT
        numbers.rational:MAX_STORED_EXPONENT numbers.precision:MAX_DIGITS
        reports.equations.normal_equations:MAX_PLACES arithmetic.cross:MAX_SUMS_BYTES
        models.core.linear:MAX_HAT_ROWS reports.tables:SHOWN_ROWS models.estimators.gls.covariance:MAX_ROWS
        models.estimators.selection.subsets:MAX_TERMS models.estimators.shrinkage.ridge_functions:MAX_TERMS
        models.estimators.sufficient.summaries:MAX_VARIABLES
        models.analyses.audit.cures:MAX_REACH models.analyses.audit.answer_files:MAX_BYTES
        proof.certificates:LARGEST_FILE""",
    ("formulas", "Limits"): """design.limits:MAX_LENGTH design.limits:MAX_DEPTH design.limits:MAX_COLUMNS
        design.limits:MAX_ORDER design.limits:MAX_EXPANSION design.limits:MAX_POWER
        design.limits:MAX_ORTHOGONAL_DEGREE design.limits:MAX_VECTOR design.limits:MAX_RUNNING_ROWS
        design.limits:MAX_STEPS design.limits:MAX_NUMBER_BITS""",
}
MADE_UP = {"y": [3, 1, 4, 1, 5], "x": [1, 2, 3, 5, 7]}
NESTED = "(" * 10_000 + "x" + ")" * 10_000


@pytest.mark.parametrize(("page", "heading"), TABLES)
def test_the_pages_state_the_constants(page, heading):
    text = (Path(__file__).parents[1] / "docs" / f"{page}.md").read_text("utf-8")
    section = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    stated = [int(figure.replace(",", "")) for figure in re.findall(r"\| (\d[\d,]*)[^|\n]*\|\n", section)]
    assert stated == [pkgutil.resolve_name(f"exactreg.{name}") for name in TABLES[page, heading].split()]


@pytest.mark.parametrize(
    "request_",
    [
        lambda fit: er.ols("y ~ x", {**MADE_UP, "x": ["1e999999999", 1, 2, 3, 4]}),
        lambda fit: er.ols("y ~ x", {**MADE_UP, "x": ["9" * 4001, 1, 2, 3, 4]}),
        lambda fit: er.ols("y ~ I((x^2000)^2000)", MADE_UP),
        lambda fit: er.ols("y ~ exp(exp(exp(x)))", MADE_UP),
        lambda fit: er.ols("y ~ factor(x)", {"y": np.arange(2001), "x": np.arange(2001)}),
        lambda fit: er.ols(np.arange(2001), np.ones((2001, 1))).hat_matrix(),
        lambda fit: er.ols("y ~ x", MADE_UP, arithmetic="mpmath", digits=10**5000),
        lambda fit: er.to_decimal(Decimal("1e999999999"), 5),
        lambda fit: er.to_decimal(mpmath.mpf("1e-999999999"), 5),
        lambda fit: fit.sigma < Decimal("1e999999999"),
        lambda fit: round(fit.sigma, 999_999_999),
        lambda fit: format(fit.sigma, ".999999999f"),
        lambda fit: fit.test(f"{NESTED} = 0"),
    ],
)
def test_the_library_refuses(request_):
    with pytest.raises(er.ExactregError, match=r"limit|from 1 to"):
        request_(er.ols("y ~ x", MADE_UP))


@pytest.mark.parametrize(
    "arguments",
    [
        ["fit", "hald", "y ~ I(x1^1000000)"],
        ["fit", "hald", f"y ~ {NESTED}"],
        ["fit", "hald", "y ~ poly(x1, 1999, raw=TRUE)"],
        ["fit", "hald", "--lasso", "1e999999999"],
        ["fit", "hald", "--digits", "999999999"],
        ["verify", f"{NESTED} = x"],
    ],
)
def test_the_command_refuses(arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert re.search("limit|from 1 to", result.output)


def test_a_high_power_of_a_real_is_not_written_out():
    root = er.ols("y ~ 1", {"y": [0, 2]}).sigma  # The square root of 2.
    with mpmath.workdps(40):
        expected = Decimal(mpmath.nstr(-(mpmath.sqrt(2) ** (10**12 + 1)), 10))
    assert er.to_decimal((-root) ** (10**12 + 1), 10) == expected
    assert root**-40_000 == Fraction(1, 2**20_000)


def test_a_timeout_may_be_any_length():
    assert er.verify("H = H", timeout=10**400).status == "proved"
