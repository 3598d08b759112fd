"""Each option reaches the library call that it names."""

import json

import pytest
from command import run

import exactreg as er

# Made-up data.
ROWS = """y,x,z,w,g,s
3,1,2,1,a,0
5,2,1,2,a,1
4,3,5,1,b,0
9,4,3,3,b,1
8,5,7,2,c,0
13,6,4,1,c,1
11,7,9,2,d,1
18,8,6,3,d,0
"""
FORMULA = "y ~ x + z"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return str(tmp_path / "rows.csv")


def printed(*arguments, **options):
    result = run(*arguments, "--format", "json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


ESTIMATORS = [
    (FORMULA, "--weights w", lambda d: er.wls(FORMULA, d, "w")),
    (FORMULA, "--ar1 0.5", lambda d: er.gls(FORMULA, d, er.ar1("0.5"))),
    ("y ~ x | z + w", "", lambda d: er.iv("y ~ x | z + w", d)),
    ("y ~ I(x > 6 | z > 4)", "", lambda d: er.ols("y ~ I(x > 6 | z > 4)", d)),
    (FORMULA, "--ridge 2 --ridge-form centered", lambda d: er.ridge(FORMULA, d, k=2, form="centered")),
    (FORMULA, "--lasso 1/2 --weights w", lambda d: er.lasso(FORMULA, d, lam="1/2", weights="w")),
    ("s ~ x", "--family binomial", lambda d: er.glm("s ~ x", d, family="binomial")),
    (
        "s ~ x",
        "--family binomial --link probit --robust HC0",
        lambda d: er.glm("s ~ x", d, family="binomial", link="probit").robust("HC0"),
    ),
    (
        FORMULA,
        "--stepwise forward --criterion bic",
        lambda d: er.stepwise(FORMULA, d, direction="forward", criterion="bic"),
    ),
    (FORMULA, "--robust HC1", lambda d: er.ols(FORMULA, d).robust("HC1")),
    (FORMULA, "--robust cluster --groups g", lambda d: er.ols(FORMULA, d).robust("cluster", groups="g")),
    (
        FORMULA,
        "--robust cluster --groups g --df 9",
        lambda d: er.ols(FORMULA, d).robust("cluster", groups="g", df=9),
    ),
    (FORMULA, "--robust newey_west --lags 2", lambda d: er.ols(FORMULA, d).robust("newey_west", lags=2)),
]


@pytest.mark.parametrize(("formula", "options", "call"), ESTIMATORS)
def test_estimators(data, formula, options, call):
    assert printed("fit", data, formula, *options.split()) == json.loads(call(data).to_json())


def test_a_covariance_comes_from_a_file(data, tmp_path):
    rows = [[2 if i == j else int(abs(i - j) == 1) for j in range(8)] for i in range(8)]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    (tmp_path / "v.csv").write_text(text)
    found = printed("fit", data, FORMULA, "--covariance", tmp_path / "v.csv")
    assert found["params"]["x"]["exact"] == str(er.gls(FORMULA, data, rows).params["x"])
    assert printed("fit", data, FORMULA, "--covariance", "-", input=text)["params"] == found["params"]


def test_sections(data):
    fit = er.ols(FORMULA, data)
    expected = {
        ("--test", "x = z"): fit.test("x = z"),
        ("--restrict", "x = z"): fit.restrict("x = z"),
        ("--compare", "y ~ x"): er.compare(er.ols("y ~ x", data), fit),
        ("--anova", "2"): fit.anova(2),
        ("--predict", data): fit.predict(data),
        ("--fwl", "x"): fit.frisch_waugh_lovell("x"),
        ("--influence",): fit.influence(),
        ("--vif",): fit.vif(),
        ("--partial-correlations",): fit.partial_correlations(),
        ("--durbin-watson",): fit.durbin_watson(),
        ("--breusch-pagan",): fit.breusch_pagan(),
    }
    found = printed("fit", data, FORMULA, *(part for option in expected for part in option))
    for option, result in expected.items():
        assert found[option[0][2:].replace("-", "_")] == json.loads(result.to_json())


def test_paths_and_subsets(data):
    assert printed("subsets", data, FORMULA) == json.loads(er.best_subsets(FORMULA, data).to_json())
    assert printed("path", data, FORMULA) == json.loads(er.lasso_path(FORMULA, data).to_json())
    trace = er.ridge_trace(FORMULA, data)
    assert printed("path", data, FORMULA, "--penalty", "ridge") == json.loads(trace.to_json())


@pytest.mark.parametrize(
    "command", [["plot", "--kind", "qq", "-o"], ["subsets", "--plot"], ["path", "--plot"]]
)
def test_plots_are_saved(data, tmp_path, command):
    assert run(command[0], data, FORMULA, *command[1:], tmp_path / "plot.png").exit_code == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ridge 1 --lasso 1", "different estimators"),
        ("--lags 2", "--lags goes with --robust"),
        ("--alpha 0.1", "--alpha goes with --predict"),
        ("--ar1 0.5 --weights w", "takes no weights"),
        ("--lasso 1 --anova 1", "anova|ANOVA|analysis of variance"),
    ],
)
def test_options_that_do_not_go_together(data, options, message):
    result = run("fit", data, FORMULA, *options.split())
    assert result.exit_code == 2
    assert any(part in result.stderr for part in message.split("|"))
