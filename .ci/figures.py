"""Prints fits, proofs and derivations whose every character must be the same on every platform.

The data are bundled or made up. The long columns reach the paths that work in machine words, where a
32-bit platform could overflow without a word.
"""

import random
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

import exactreg as er

ROWS = 3000
rng = random.Random(1)


def draw(make, rows=ROWS):
    return [make() for _ in range(rows)]


def wholes(bits, dtype=np.int64, rows=ROWS):
    return np.array(draw(lambda: rng.getrandbits(bits), rows), dtype)


DATA = {
    "y": draw(lambda: rng.randint(-(10**9), 10**9) / 10**4),
    "x": np.array(draw(rng.random)),
    "single": np.array(draw(rng.random), np.float32),
    "small": wholes(7, np.int8),
    "i32": wholes(31, np.int32),
    "u32": wholes(32, np.uint32),
    "i64": wholes(62),
    "u64": wholes(64, np.uint64),
    "listed": draw(lambda: rng.getrandbits(40)),
    "huge": draw(lambda: rng.getrandbits(100)),
    "text": draw(lambda: f"{rng.getrandbits(50)}e-{rng.randint(5, 9)}"),
    "ratio": draw(lambda: Fraction(rng.randint(1, 999), rng.randint(1, 12))),
    "g": draw(lambda: f"g{rng.randrange(40)}"),
    "case": draw(lambda: rng.random() < 0.4),
}
SHORT = {name: values[:60] for name, values in DATA.items()}
FORMULAS = [
    "y ~ x + single + small + ratio",
    "y ~ i32 * u32 + i64 + u64",
    "listed ~ huge + text + case",
    "y ~ I(i32^2) + I(i32 + u32) + I(small^5) + I(listed * small)",
    "y ~ i32 + u32 + I(i32 - u32)",
    "y ~ g + i32 + I(small^60)",
    "y ~ log(i64) + sqrt(x) + I(1/u32)",
]


def show(title, values):
    print(f"{title}:", *(None if value is None else er.to_decimal(value, 30) for value in values))


def show_fit(title, fit):
    show(title, [*fit.params, *fit.bse])


def fits():
    for name in ("longley", "filip", "wampler4"):
        fit = er.ols(er.datasets.describe(name).formula, er.datasets.load(name))
        show_fit(name, fit)
        print(fit.equation().to_latex())
        # What floats keep depends on the platform's LAPACK, so the audit is only run.
        assert "QR" in str(fit.audit())
    for formula in FORMULAS:
        fit = er.ols(formula, DATA)
        show_fit(formula, fit)
        show("rows", [fit.resid[0], fit.resid[ROWS - 1], fit.rsquared, fit.pvalues[1]])
    show_fit("binary", er.ols("y ~ x + single", DATA, floats="binary"))


def estimators():
    formula = "y ~ x + i32 + listed"
    fit = er.ols(formula, SHORT)
    show_fit("wls", er.wls(formula, DATA, "u32"))
    show_fit("gls", er.gls(formula, SHORT, er.ar1("0.6")))
    show_fit(
        "covariance",
        er.gls(formula, SHORT, [[Fraction(1, 1 + abs(i - j)) for j in range(60)] for i in range(60)]),
    )
    show_fit("glm", er.glm("case ~ x + i32", SHORT, "binomial"))
    show_fit("HC3", fit.robust("HC3"))
    show_fit("cluster", er.ols(formula, DATA).robust("cluster", groups="g"))
    show("ridge", er.ridge(formula, SHORT, 2).params)
    show("lasso", er.lasso(formula, SHORT, 2).params)
    show("tests", [fit.durbin_watson().pvalue, fit.breusch_pagan().pvalue])


def analyses():
    """Floats are rounded from enclosures that are formed in bulk, and must agree to the last bit."""
    data = DATA | {"year": 1990 + DATA["small"] % 20 * np.int64(1)}
    trend = er.ols("log(i64) ~ year + I(year^2) + g + sqrt(x)", data, subset="x > 0.1")
    learned = er.ols("y ~ scale(x) + cut(small, 3) + poly(year, 2) + rank(u32) + ave(x, g)", data)
    probit = er.glm("case ~ x + g", data, "binomial", link="probit")
    gamma = er.glm("u32 ~ x", SHORT, "Gamma", link="log")
    for fit in (trend.robust("cluster", groups="g"), trend.robust("HC3"), learned, probit, gamma):
        print(np.asarray(fit.bse).tolist(), np.asarray(fit.resid)[:3].tolist())
    print(er.table(trend, probit))
    print(er.best_subsets("y ~ x + single + small + i32 + u32", SHORT))


def long_data():
    """Enough values to be read in threads, and more pairs of distinct values than 32 bits can number."""
    i = np.arange(280_000, dtype=np.int64)
    a, b = 2**40 + i % 70_000, 2**40 + (7 * i + i // 70_000) % 69_997
    show_fit("powers", er.ols("I(a^21) ~ I(b^21)", {"a": a, "b": b}))
    show_fit("matrix", er.ols(i % 11 / 10, i[:, None] ** 2 % np.array([997, 1009, 1013, 1019]) / 100))


def files():
    names = ["y", "x", "u32", "i64", "text"]
    header = ",".join(names) + "\n"
    rows = "".join(",".join(map(str, row)) + "\n" for row in zip(*(DATA[name] for name in names)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "made-up.csv")
        path.write_text(header + rows)
        show_fit("file", er.ols("y ~ .", er.read_table(path)))
        path.write_text(header + 40 * rows)
        show_fit("file in chunks", er.ols(er.cross_products("y ~ .", path)))


def proofs():
    verdict = er.verify("tr(M) = n - k", timeout=120)
    assert verdict.status == "proved" and er.check(verdict.certificate)
    print(verdict)
    assert er.verify("H = M", timeout=120).status == "refuted"
    for topic in ("gauss-markov", "hat-matrix"):
        print(er.derive(topic).to_latex())


if __name__ == "__main__":
    for part in (fits, estimators, analyses, long_data, files, proofs):
        part()
