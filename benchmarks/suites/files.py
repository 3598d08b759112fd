"""A long file of made-up data, as a whole process."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cases import Case, Peer
from benchmarks.processes import exactreg_estimates, statsmodels_estimates

_ROWS, _PREDICTORS = 1_000_000, 20
_NAMES = [f"x{j + 1}" for j in range(_PREDICTORS)]
_FORMULA = "y ~ " + " + ".join(_NAMES)


def _folder_with_file() -> TemporaryDirectory[str]:
    """The folder is removed once nothing refers to it."""
    rng = np.random.default_rng(1)
    X = 10 * rng.normal(size=(_ROWS, _PREDICTORS))
    y = 5 + X @ rng.normal(size=_PREDICTORS) + rng.normal(size=_ROWS)
    folder = TemporaryDirectory()
    np.savetxt(_path(folder), np.c_[y, X], "%.4f", ",", header=",".join(["y", *_NAMES]), comments="")
    return folder


def _path(folder: TemporaryDirectory[str]) -> str:
    return str(Path(folder.name) / "long.csv")


CASES = [
    Case(
        "`exactreg fit` on a 1,000,000 x 20 CSV, whole process",
        _folder_with_file,
        lambda folder: exactreg_estimates(_path(folder), _FORMULA),
        [
            Peer(
                "pandas + statsmodels script",
                lambda folder: statsmodels_estimates(_path(folder), _FORMULA),
                2,
            )
        ],
    )
]
