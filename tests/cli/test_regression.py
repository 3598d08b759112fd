import json
import subprocess
import sys

import pytest
from command import run


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "made-up.csv"
    path.write_text("x,y\n1,1\n2,3\n4,4\nNA,2\n")
    return path


def test_json_has_exact_and_decimal_forms(table):
    found = json.loads(run("fit", table, "y ~ x", "--format", "json", "--digits", 8).stdout)
    assert found["params"]["x"] == {"exact": "13/14", "decimal": "0.92857143"}
    assert found["aic"]["exact"] is None
    assert found["dropped_rows"] == 1


def test_standard_input():
    assert "13/14" in run("fit", "-", "y ~ x", input="x,y\n1,1\n2,3\n4,4\n").stdout


def test_fractions():
    assert "53740300523/34646514600" in run("fit", "hald", "--fractions").stdout


@pytest.mark.parametrize("command", ["fit", "equations", "audit"])
def test_the_extension_sets_the_format(command, tmp_path):
    assert run(command, "hald", "-o", tmp_path / "out.tex").exit_code == 0
    assert r"\begin{document}" in (tmp_path / "out.tex").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "longly"], "Did you mean 'longley'"),
        (["fit", "longley", "y ~ x1^2"], "I(x1^2)"),
        (["fit", "missing.csv", "y ~ x"], "missing.csv"),
        (["fit", "longley", "--digits", "0"], "digits"),
        (["fit", "longley", "--format", "json", "-o", "out.tex"], "asks for latex"),
    ],
)
def test_bad_input_exits_2(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_never_replaces_the_input(tmp_path):
    path = tmp_path / "data.txt"
    path.write_text("x y\n1 1\n2 3\n4 4\n")
    assert run("fit", path, "y ~ x", "-o", path).exit_code == 2
    assert path.read_text().startswith("x y")


def test_a_fit_loads_no_heavy_library(table):
    command = [sys.executable, "-X", "importtime", "-m", "exactreg", "fit", table, "y ~ x"]
    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "flint" in loaded
    assert not loaded & {"sympy", "mpmath", "pandas"}
