import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from exactreg.cli import main

CONTRADICTION = ["--symbol", "A: n x n", "--given", "A = 0", "--given", "A = I", "--timeout", "0.3"]


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["tr(M) = n - k"], 0, "Proved: tr(M) = n - k"),
        (["sum(x_i*e_i) = 0", "--model", "simple"], 0, "Proved"),
        (["sum(w_i*e_i) = 0", "--model", "simple", "--symbol", "w_i: data"], 1, "Refuted"),
        (["HH = H", "MM = M", "--full"], 0, "Proved: MM = M"),
        (["tr(M) = n"], 1, "Refuted: tr(M) = n"),
        (["A' = A", *CONTRADICTION], 3, "Unknown: A' = A"),
        (["tr(AB) = tr(BA)", "--symbol", "A: n x k", "--symbol", "B: k x n"], 0, "Proved"),
        (["E(Ay) = beta", "--standard", "--symbol", "A: k x n", "--given", "AX = I"], 0, "AX = I"),
        (["N*N = N", "--let", "N = I - H", "--hint", "H*H = H"], 0, "Proved"),
        (["b = G*X'*y", "--transpose", "T", "--rename", "b=betahat"], 0, "β̂ = GXᵀy"),
        (["--", "-e'e <= 0"], 0, "Proved"),
        (["H = H'", "H = M"], 1, "2 claims: 1 proved, 1 refuted."),
        (["H = H'", "M = M'", "--proofs"], 0, "Proved: M = M'"),
        (["covariance"], 0, "4 claims: 4 proved."),
        (["--list"], 0, "\ngauss-markov "),
    ],
)
def test_verdicts_and_exit_codes(arguments, code, text):
    result = run("verify", *arguments)
    assert result.exit_code == code, result.output
    assert text in result.stdout


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ([], "Give a claim"),
        (["X*X = X"], "^"),
        (["inv(X*X') = H"], "does not exist"),
        (["gaus-markov"], "Did you mean 'gauss-markov'?"),
        (["absent.claims"], "not a claim, a file"),
        (["covariance", "--given", "X = 0"], "--given is for claims typed"),
        (["A*X = X", "--symbol", "A: n x n"], "--standard"),
        (["H = H", "--let", "N"], "--let"),
        (["A = A", "--symbol", "A: n x n", "--symbol", "A: k x k"], "twice"),
        (["H = H", "M = M", "--certificate", "two.json"], "one claim"),
        (["H = H", "--timeout", "0"], "timeout"),
    ],
)
def test_bad_input(arguments, text):
    result = run("verify", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert text in result.stderr


def test_a_file_in_which_refuted_outranks_unknown(tmp_path):
    path = tmp_path / "made-up.claims"
    path.write_text("H = M\nsection\nA: n x n\ngiven A = 0, A = I\nVacuous: A' = A\n")
    result = run("verify", path, "--timeout", 0.3, "--format", "json")
    assert result.exit_code == 1
    assert [each["status"] for each in json.loads(result.stdout)["verdicts"]] == ["refuted", "unknown"]
    assert run("verify", "-", input="H*X = X\n").exit_code == 0


def test_a_bad_line_is_reported_and_the_rest_decided():
    result = run("verify", "-", "--format", "json", input="HH = H\nH = X\n")
    assert result.exit_code == 2
    assert "Line 2: The sides differ" in result.stderr
    data = json.loads(result.stdout)
    assert (data["status"], [each["status"] for each in data["verdicts"]]) == ("unknown", ["proved"])
    assert ["Line 2: The sides differ" in message for message in data["bad_lines"]] == [True]


@pytest.mark.parametrize("format_", ["text", "markdown", "latex", "html"])
@pytest.mark.parametrize("detail", [[], ["--proofs"]])
def test_a_report_lists_its_bad_lines(format_, detail):
    report = run("verify", "-", "--format", format_, *detail, input="HH = H\nH = X\n").stdout
    assert "1 bad line left out" in report
    assert "Line 2: The sides differ" in report


def test_the_output_never_replaces_the_input(tmp_path):
    path = tmp_path / "claims.txt"
    path.write_text("H*X = X\n")
    assert run("verify", path, "-o", path).exit_code == 2
    assert path.read_text() == "H*X = X\n"


def test_a_certificate_is_saved_and_checked(tmp_path):
    path = tmp_path / "proof.json"
    assert run("verify", "H = M", "--certificate", path).exit_code == 1
    assert not path.exists()
    assert run("verify", "H*H = H", "--certificate", path).exit_code == 0
    assert run("check", path).stdout.startswith("Valid certificate: HH = H")
    altered = json.dumps({**json.loads(path.read_text()), "claim": "H*H = M"})
    result = run("check", "-", input=altered)
    assert result.exit_code == 2
    assert "rejected" in result.stderr


def test_verify_loads_neither_numpy_nor_sympy():
    command = [sys.executable, "-X", "importtime", "-m", "exactreg", "verify", "tr(M) = n - k"]
    lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr.splitlines()
    assert not {"numpy", "sympy"} & {line.rpartition("|")[2].strip() for line in lines}
