"""The audit's first screen, its tables on request, and the README's first command."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

import exactreg as er
from tests.command import run
from tests.reference import least_squares

README = (Path(__file__).parents[3] / "README.md").read_text("utf-8")
HEADINGS = {
    "digits": "Each coefficient",
    "causes": "Where the digits go",
    "conditioning": "Condition numbers",
    "cures": "What cures it",
    "sensitivity": "How far the data determine the answer",
}


def tables(*arguments):
    text = run("audit", "hald", *arguments).output
    return [name for name, heading in HEADINGS.items() if heading in text]


@pytest.mark.parametrize("name", ["longley", "filip", "norris", "wampler1", "gauss"])
def test_the_default_is_one_screen(name):
    lines = run("audit", name).output.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith(("normal equations  ", "QR  ", "SVD  ")) for line in lines) == 3


def test_it_has_the_finding_and_the_cure():
    text = " ".join(run("audit", "filip").output.split())
    assert "The design is ill-conditioned" in text
    assert "The cure is an orthogonal polynomial basis" in text


def test_tables_come_on_request():
    assert tables() == []
    assert tables("--table", "all") == list(HEADINGS)
    assert tables("--table", "cures", "--table", "digits") == ["digits", "cures"]
    assert tables("--half-width", "y=1") == ["sensitivity"]
    fit = er.ols("y ~ .", er.datasets.load("hald"))
    assert HEADINGS["sensitivity"] in str(fit.audit(half_widths={"y": 1}))
    assert run("audit", "hald", "--table", "cure").exit_code == 2
    assert run("audit", "hald", "--ridge", "1", "--equations").exit_code == 2


def test_json_keeps_everything():
    plain, full = (
        run("audit", "hald", "--format", "json", *more).output for more in ([], ["--table", "all"])
    )
    assert plain == full
    assert {"digits", "runs", "causes", "cures", "mpmath", "sensitivity"} <= set(json.loads(plain))


def test_the_readme_shows_what_its_first_command_prints():
    command = re.search(r"\.venv/bin/exactreg (.*)", README)[1]
    shown, printed = re.search(r"(?s)```text\n(.*?)```", README)[1], run(*command.split()).output
    assert len(printed.splitlines()) <= 32
    assert shown.partition("Correct digits")[0] == printed.partition("Correct digits")[0]
    # What floats keep depends on the machine's BLAS.
    counts = [re.findall(r"(?m)^([a-zA-Z ]+?) +(\d+\.\d) +\d+\.\d", text) for text in (shown, printed)]
    assert len(counts[0]) == 5
    for (method, digits), (same, found) in zip(*counts, strict=True):
        assert method == same
        assert abs(float(digits) - float(found)) < 3
    data = er.datasets.load("visitors")
    solution = least_squares(data["visitors"], [[1, year, year**2] for year in data["year"]])[0]
    assert list(map(Fraction, re.findall(r"(?m)^b\d +(\S+)$", shown))) == list(solution)
