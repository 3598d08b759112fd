"""The command under a narrow encoding, and when it fails in a way that nobody foresaw."""

import os
import subprocess
import sys

import click
import pytest
from command import run

from exactreg.cli.proofs import verify


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["verify", "--list"],
        ["derive", "--list"],
        ["verify", "H*H = H", "tr(H) ≥ 0"],
        ["fit", "hald"],
        ["fit", "hald", "y ~ κ"],
        ["exercise", "--moodle"],
    ],
    ids=" ".join,
)
def test_output_is_utf_8_whatever_the_encoding(arguments, encoding):
    environment = {**os.environ, "PYTHONIOENCODING": encoding}
    done = subprocess.run(
        [sys.executable, "-m", "exactreg", *arguments], env=environment, capture_output=True
    )
    usual = run(*arguments)
    assert done.returncode == usual.exit_code != 1
    assert (done.stdout + done.stderr).decode().splitlines() == usual.output.splitlines()


@pytest.mark.parametrize(
    ("error", "code"), [(ZeroDivisionError(), 70), (EOFError(), 70), (click.FileError("a"), 2)], ids=repr
)
def test_no_failure_exits_as_a_refutation_does(monkeypatch, error, code):
    def fail(**options):
        raise error

    monkeypatch.setattr(verify, "callback", fail)
    result = run("verify", "H = H")
    assert result.exit_code == code
    assert "Error" in result.stderr
