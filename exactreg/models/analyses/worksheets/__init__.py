"""The normal equations solved step by step, as on paper."""

from exactreg.models.analyses.worksheets.sheet import METHODS, Worksheet, worksheet

__all__ = ["METHODS", "Worksheet", "worksheet"]
