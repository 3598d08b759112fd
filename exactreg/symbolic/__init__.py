"""Regression in sympy, for symbolic sizes."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactreg.symbolic.building import model as model
    from exactreg.symbolic.matrices import matrix_model as matrix_model

# Each is imported on first use: a derivation needs neither, and formulas bring in the data layer.
_HOMES = {"matrix_model": "matrices", "model": "building"}
__all__ = ["matrix_model", "model"]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
