"""The old home of these names, until their importers have moved."""

from exactreg.arithmetic.columns import as_data, digits_of, with_sources
from exactreg.arithmetic.sources import DOUBLE_DIGITS, Digits, Source

__all__ = ["DOUBLE_DIGITS", "Digits", "Source", "as_data", "digits_of", "with_sources"]
