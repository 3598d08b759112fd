"""Exact numbers: reading them, refining them and rounding them."""

from exactreg.numbers.rational import fraction_text, known_rational
from exactreg.numbers.real import Exact, Number, Real, is_zero, to_decimal, to_float

__all__ = ["Exact", "Number", "Real", "fraction_text", "is_zero", "known_rational", "to_decimal", "to_float"]
