"""Fits from sums alone."""
