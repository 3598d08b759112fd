"""Multiple linear regression in which nothing has to be taken on trust."""

import importlib
from typing import TYPE_CHECKING

from exactreg.errors import ExactregError, UndecidedError

if TYPE_CHECKING:
    from exactreg import datasets as datasets
    from exactreg import symbolic as symbolic
    from exactreg.data import read_table as read_table
    from exactreg.derivation.deriving import derive as derive
    from exactreg.exercises.exercise import exercise as exercise
    from exactreg.exercises.exercise import variants as variants
    from exactreg.models.analyses.audit.answer_files import read_answer as read_answer
    from exactreg.models.analyses.inference.anova import compare as compare
    from exactreg.models.estimators.fits import Fit as Fit
    from exactreg.models.estimators.fits import LeastSquaresFit as LeastSquaresFit
    from exactreg.models.estimators.glm import glm as glm
    from exactreg.models.estimators.gls import ar1 as ar1
    from exactreg.models.estimators.gls import gls as gls
    from exactreg.models.estimators.iv import iv as iv
    from exactreg.models.estimators.least_squares import ols as ols
    from exactreg.models.estimators.least_squares import wls as wls
    from exactreg.models.estimators.selection.stepwise import stepwise as stepwise
    from exactreg.models.estimators.selection.subsets import best_subsets as best_subsets
    from exactreg.models.estimators.shrinkage.lasso import lasso as lasso
    from exactreg.models.estimators.shrinkage.lasso import lasso_path as lasso_path
    from exactreg.models.estimators.shrinkage.ridge import ridge as ridge
    from exactreg.models.estimators.shrinkage.ridge import ridge_trace as ridge_trace
    from exactreg.models.estimators.sufficient.summaries import from_correlations as from_correlations
    from exactreg.models.estimators.sufficient.summaries import from_sums as from_sums
    from exactreg.models.estimators.sufficient.sums import cross_products as cross_products
    from exactreg.numbers import Real as Real
    from exactreg.numbers import to_decimal as to_decimal
    from exactreg.proof import catalogue as catalogue
    from exactreg.proof.certificates import check as check
    from exactreg.proof.verdict import Verdict as Verdict
    from exactreg.proof.verification import verify as verify
    from exactreg.proof.verification import verify_file as verify_file
    from exactreg.proofreading.judging import proofread as proofread
    from exactreg.reports.handouts import handout as handout

__version__ = "0.1.0"

# Each is imported when it is first used, so that a command loads only what it needs.
_MODULES = {"catalogue": "proof.catalogue", "datasets": "datasets", "symbolic": "symbolic"}
_NAMES = {
    "data": ("read_table",),
    "models.estimators.least_squares": ("ols", "wls"),
    "models.estimators.fits": ("Fit", "LeastSquaresFit"),
    "models.analyses.inference.anova": ("compare",),
    "models.analyses.audit.answer_files": ("read_answer",),
    "models.estimators.gls": ("ar1", "gls"),
    "models.estimators.iv": ("iv",),
    "models.estimators.shrinkage.ridge": ("ridge", "ridge_trace"),
    "models.estimators.shrinkage.lasso": ("lasso", "lasso_path"),
    "models.estimators.glm": ("glm",),
    "models.estimators.selection.stepwise": ("stepwise",),
    "models.estimators.selection.subsets": ("best_subsets",),
    "derivation.deriving": ("derive",),
    "models.estimators.sufficient.summaries": ("from_sums", "from_correlations"),
    "exercises.exercise": ("exercise", "variants"),
    "models.estimators.sufficient.sums": ("cross_products",),
    "numbers": ("Real", "to_decimal"),
    "proof.certificates": ("check",),
    "proof.verdict": ("Verdict",),
    "proof.verification": ("verify", "verify_file"),
    "proofreading.judging": ("proofread",),
    "reports.handouts": ("handout",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = ["ExactregError", "UndecidedError"]
__all__ += [*_MODULES, *_HOMES]


def __dir__() -> list[str]:
    return sorted(__all__)


def _load(name: str) -> object:
    if name in _MODULES:
        return importlib.import_module(f"exactreg.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"exactreg.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'exactreg' has no attribute {name!r}")


if not TYPE_CHECKING:  # A type checker that saw this would accept every misspelling.
    __getattr__ = _load
