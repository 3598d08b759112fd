"""The public names, and the module of each. `__init__.pyi` lists them again for type checkers."""

import importlib

_MODULES = {
    "catalogue": "proof.catalogue",
    "datasets": "datasets",
    "symbolic": "symbolic",
    "testing": "testing",
}
_NAMES = {
    "errors": ("ExactregError", "UndecidedError"),
    "data": ("read_table",),
    "models.estimators.least_squares": ("ols", "wls"),
    "models.estimators.fits": ("Fit", "LeastSquaresFit"),
    "models.estimators.comparison": ("compare",),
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
    "document.notation": ("Notation",),
    "numbers": ("Real", "to_decimal"),
    "proof.certificates": ("check",),
    "proof.verdict": ("Verdict",),
    "proof.verification": ("verify", "verify_file"),
    "proofreading.judging": ("proofread",),
    "reports.fits.side_by_side": ("table",),
    "reports.handouts": ("handout",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}


def load(name: str) -> object:
    if name == "__all__":
        return sorted([*_MODULES, *_HOMES])
    if name in _MODULES:
        return importlib.import_module(f"exactreg.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"exactreg.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'exactreg' has no attribute {name!r}")
