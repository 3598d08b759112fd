"""Threads, pickles, signals, pipes and output files."""

import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flint
import mpmath
import pytest
import sympy
from click.testing import CliRunner

import exactreg as er
from exactreg.cli import main

COMMAND = [sys.executable, "-m", "exactreg"]
CSV = "y,x\n1,2\n3,5\n4,4\n8,9\n"
MADE_UP = {
    "y": [3, 1, 4, 1, 5, 9, 2, 6],
    "x": [1, 2, 3, 5, 7, 11, 13, 17],
    "z": [2, 1, 5, 4, 9, 8, 15, 14],
    "g": list("abababba"),
}
MODEL = "y ~ log(x) + z"
FITS = {
    "ols": lambda: er.ols("y ~ x + g", MADE_UP),
    "irrational": lambda: er.ols(MODEL, MADE_UP),
    "aliased": lambda: er.ols("y ~ x + I(2*x)", MADE_UP),
    "mpmath": lambda: er.ols(MODEL, MADE_UP, arithmetic="mpmath", digits=40),
    "float": lambda: er.ols(MODEL, MADE_UP, arithmetic="float"),
    "wls": lambda: er.wls(MODEL, MADE_UP, weights="1/x"),
    "ar1": lambda: er.gls(MODEL, MADE_UP, covariance=er.ar1("0.5")),
    "gls": lambda: er.gls(MODEL, MADE_UP, covariance=sympy.eye(8) + sympy.ones(8)),
    "iv": lambda: er.iv("y ~ x | z", MADE_UP),
    "ridge": lambda: er.ridge("y ~ x + z", MADE_UP, k="0.1", form="standardized"),
    "symbolic ridge": lambda: er.ridge("y ~ x", MADE_UP, k=sympy.Symbol("k")),
    "lasso": lambda: er.lasso("y ~ x + z", MADE_UP, lam="0.5"),
    "glm": lambda: er.glm("y ~ x", MADE_UP, family="poisson"),
    "logistic": lambda: er.glm("I(y > 3) ~ x", MADE_UP, family="binomial"),
    "stepwise": lambda: er.stepwise("y ~ x + z", MADE_UP),
    "robust": lambda: er.ols(MODEL, MADE_UP).robust("HC3"),
    "cluster": lambda: er.ols("y ~ x", MADE_UP).robust("cluster", groups="g"),
    "newey_west": lambda: er.ols("y ~ x", MADE_UP).robust("newey_west", lags=2),
    "restricted": lambda: er.ols("y ~ x + z", MADE_UP).restrict("x + z = 1"),
    "sums": lambda: er.ols(er.cross_products("y ~ x", MADE_UP)),
    "from_sums": lambda: er.from_sums(n=3, names=["x"], XtX=[[3, 7], [21]], Xty=[8, 23], yty=26),
    "symbols": lambda: er.ols("y ~ x", {"y": [1, sympy.Symbol("a"), 4], "x": [1, 2, 4]}),
}
METHODS = ("cov_params", "hat_matrix", "conf_int", "anova", "influence", "vif", "predict", "durbin_watson")


def read_everything(fit):
    results = {}
    for name in dir(fit):
        try:
            if not name.startswith("_"):
                value = getattr(fit, name)
                if name in METHODS or hasattr(type(value), "to_latex"):
                    result = value() if name in METHODS else value
                    results[name] = result, str(result)
        except er.ExactregError:
            continue
    return results


@pytest.mark.parametrize("kind", FITS)
def test_a_fit_pickles_before_and_after_its_results_are_read(kind):
    fit = FITS[kind]()
    fresh = pickle.dumps(fit)
    results, text = read_everything(fit), str(fit)
    assert str(pickle.loads(fresh)) == str(pickle.loads(pickle.dumps(fit))) == text
    for result, printed in results.values():
        copy = pickle.loads(pickle.dumps(result))
        # On loading, sympy multiplies out a factored expression's constant.
        assert kind == "symbols" or str(copy) == printed


def test_threads_at_different_precisions_agree_with_one_thread():
    def answer(job):
        kind, digits = job
        fit = er.ols(MODEL, MADE_UP)
        if kind == "audit":
            return fit.audit(reach=digits).to_json()
        value = {
            "exact": lambda: fit.pvalues[1],
            "shared": lambda: shared.conf_int()[1][0],
            "mpmath": lambda: er.ols(MODEL, MADE_UP, arithmetic="mpmath", digits=digits).pvalues[1],
            "glm": lambda: FITS["glm"]().bse[1],
            "durbin_watson": lambda: fit.durbin_watson().pvalue,
        }[kind]()
        return er.to_decimal(value, digits)

    kinds = ("exact", "shared", "mpmath", "glm", "durbin_watson", "audit")
    jobs = [(kind, digits) for digits in (8, 45, 25) for kind in kinds]
    before, interval = (mpmath.mp.prec, flint.ctx.prec), sys.getswitchinterval()
    shared = er.ols(MODEL, MADE_UP)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(answer, jobs))
    finally:
        sys.setswitchinterval(interval)
    assert (mpmath.mp.prec, flint.ctx.prec) == before
    shared = er.ols(MODEL, MADE_UP)
    assert together == list(map(answer, jobs))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet_and_is_not_a_verdict():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*COMMAND, "verify", "H = H"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_is_quiet_and_is_not_a_verdict(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "fit", "-", "y ~ x", "-o", tmp_path / "fit.txt"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b"y,x\n" + b"1,2\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert (process.returncode, errors.strip(), list(tmp_path.iterdir())) == (130, b"Interrupted.", [])


def test_an_interrupted_save_keeps_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (path := tmp_path / "fit.txt").write_text("old")
    monkeypatch.setattr(Path, "replace", interrupt)
    assert CliRunner().invoke(main, ["fit", "hald", "-o", str(path)]).exit_code == 130
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("data", "output"),
    [("d.txt", "d.txt"), ("d.txt", "~/d.txt"), ("~/d.txt", "d.txt"), ("d.txt", "link.txt"), ("-", "d.txt")],
)
def test_output_never_replaces_the_input(data, output, tmp_path):
    (path := tmp_path / "d.txt").write_text(CSV)
    (tmp_path / "link.txt").symlink_to(path)
    with path.open() as file:
        run = subprocess.run(
            [*COMMAND, "fit", data, "y ~ x", "-o", output],
            stdin=file,
            capture_output=True,
            cwd=tmp_path,
            env={**os.environ, "HOME": str(tmp_path), "PYTHONPATH": str(Path(er.__file__).parents[1])},
        )
    assert (run.returncode, path.read_text()) == (2, CSV)
    assert b"is the input file" in run.stderr


def test_two_outputs_cannot_share_a_file(tmp_path):
    path = str(tmp_path / "proof.json")
    result = CliRunner().invoke(main, ["verify", "H = H", "--certificate", path, "-o", path])
    assert result.exit_code == 2
    assert er.check(path)


def test_a_lack_of_memory_is_a_refusal(monkeypatch):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr("exactreg.cli.regression.emit", exhaust)
    result = CliRunner().invoke(main, ["fit", "hald"])
    assert result.exit_code == 2
    assert "not enough memory" in result.output


def test_a_long_file_limits_the_threads_of_blas_before_numpy_loads(tmp_path, monkeypatch):
    script = """
import os, sys
from exactreg import textfiles
from exactreg.cli import main

def watch(event, details):
    if event == "import" and details[0] == "numpy":
        sys.exit(os.environ.get("OPENBLAS_NUM_THREADS", "unset"))

textfiles.CHUNK_BYTES = 4
sys.addaudithook(watch)
main(["fit", sys.argv[1], "y ~ x"])
"""
    (path := tmp_path / "d.csv").write_text(CSV)
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    assert subprocess.run([sys.executable, "-c", script, path], capture_output=True).stderr.strip() == b"1"
