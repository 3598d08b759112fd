"""Moved to `exactreg.document`."""

from exactreg.document.document import FORMATS, Printable

__all__ = ["FORMATS", "Printable"]
