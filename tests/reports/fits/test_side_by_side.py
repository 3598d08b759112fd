"""Models side by side."""

import json
import re

import pandas as pd
import pytest
import statsmodels.formula.api as smf
import sympy
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main
from tests.tex import assert_compiles

HALD = {name: list(map(float, column)) for name, column in er.datasets.load("hald").items()}
HALD |= {"g": list("abcabcabcabca"), "s": [0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1]}
SMALL, LARGE = er.ols("y ~ x1", HALD), er.ols("y ~ x1 + x2 + g", HALD)


def rows(document):
    return [re.split(r"\s{2,}", line.strip()) for line in str(document).splitlines() if line[:2] != "--"]


def test_figures_and_stars_are_those_of_statsmodels():
    formula = "y ~ x1 + x2 + x3 + x4"
    theirs = smf.ols(formula, pd.DataFrame(HALD)).fit(cov_type="HC1", use_t=True)
    shown = rows(er.table(er.ols(formula, HALD).robust("HC1"), stars=True, places=3))
    for j, name in enumerate(["x1", "x2", "x3", "x4"]):
        stars = "*" * sum(theirs.pvalues[name] < level for level in (0.1, 0.05, 0.01))
        assert shown[1 + 2 * j] == [name, f"{theirs.params[name]:.3f}{stars}"]
        assert shown[2 + 2 * j] == [f"({theirs.bse[name]:.3f})"]
    assert ["n", "13"] in shown and ["R²", f"{theirs.rsquared:.3f}"] in shown


def test_a_star_is_decided_beyond_the_reach_of_floats():
    p = er.to_decimal(SMALL.pvalues["x1"], 40)
    for level, count in [(f"{p:f}"[:-3], 0), (f"{p:f}"[:-3] + "9999", 1)]:
        for fit in (SMALL, er.ols("y ~ x1", HALD, arithmetic="float")):
            assert json.loads(er.table(fit, stars=[level]).to_json())["models"][0]["stars"]["x1"] == count


def test_terms_are_chosen_ordered_and_labelled():
    def stubs(**options):
        return [row[0] for row in rows(er.table(SMALL, LARGE, statistics=[], **options))[1:] if row[0][:1]]

    assert stubs(keep=["g", "x1"], labels={"x1": "One"})[:6:2] == ["gb", "gc", "One"]
    assert stubs(drop="g", order="x2")[:6:2] == ["x2", "x1", "(Intercept)"]
    assert "not shown: g" in " ".join(str(er.table(SMALL, LARGE, drop="g")).split())
    assert rows(er.table({"A": SMALL, "B": LARGE}))[0] == ["Response: y", "A", "B"]
    merged = er.table(SMALL, er.ols("y ~ x2", HALD), labels={"x1": "x", "x2": "x"})
    assert rows(merged)[1] == ["x", "1.869", "0.7891"]


def test_every_kind_of_fit_in_every_format():
    fits = [
        LARGE.robust("cluster", groups="g"),
        er.wls("y ~ 0 + x1 + I(2*x1)", HALD, "x2"),
        er.iv("y ~ x1 | x3", HALD),
        er.ridge("y ~ x1", HALD, k=1),
        er.lasso("y ~ x1", HALD, lam=1),
        er.glm("s ~ x1", HALD, family="binomial"),
        er.ols("y ~ x1", {"x1": [1, 2, 4], "y": [1, sympy.Symbol("a"), 4]}),
    ]
    table = er.table(fits, stars=True, labels={"x1": r"<b>&_\%"}).styled(
        notation=er.Notation(names={"n": "N"})
    )
    text = " ".join(str(table).split())
    for part in ("clustered by g", "aliased", "R² (uncentred)", "2SLS", "Penalty", "Log-likelihood", "N 13"):
        assert part in text
    assert "<b>" not in table.to_html() + table.to_markdown()
    assert len(json.loads(table.to_json())["models"]) == len(fits)
    assert_compiles(table.to_latex(standalone=True))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "x9"}, "No model has"),
        ({"names": ["a"]}, "2 models, but 1"),
        ({"stars": [5]}, "between 0 and 1"),
        ({"stars": "no"}, "True or False"),
        ({"labels": {"x1": "x2"}}, "both be labelled"),
        ({"statistics": ["r2"]}, "Unknown statistic"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(er.ExactregError, match=cause):
        er.table(SMALL, LARGE, **options)


def test_the_command_gives_one_model_its_own_options():
    arguments = ["table", "hald", "y ~ x1", "y ~ x1", "--stars", "--for", "2"]
    result = CliRunner().invoke(main, [*arguments, "--robust HC3"])
    assert result.stdout.strip() == str(er.table(SMALL, SMALL.robust("HC3"), stars=True))
    assert ["n", "13", "11"] in rows(CliRunner().invoke(main, [*arguments, "--subset=-c(1,2)"]).stdout)
    assert CliRunner().invoke(main, [*arguments, "--robuts HC3"]).exit_code == 2


def test_models_share_a_note_and_show_a_pseudo_r_squared():
    trial = {"dose": [1, 2, 3, 4, 5, 6], "cured": ["no", "no", "yes", "no", "yes", "yes"]}
    fits = [er.glm("cured ~ dose", trial, family="binomial", link=link) for link in ("logit", "probit")]
    text = " ".join(str(er.table(fits, statistics=["prsquared"])).split())
    assert "Pseudo R² 0.4042" in text  # R: 1 - deviance / null.deviance
    assert "Models (1) and (2) are for the probability that cured is yes." in text
