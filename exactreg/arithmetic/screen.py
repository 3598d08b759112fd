"""The old home of this name, until its importer has moved."""

from exactreg.arithmetic.rank import Screen

__all__ = ["Screen"]
