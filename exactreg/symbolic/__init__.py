"""Regression in sympy, for symbolic sizes."""

from exactreg.symbolic.building import model
from exactreg.symbolic.matrices import matrix_model

__all__ = ["matrix_model", "model"]
