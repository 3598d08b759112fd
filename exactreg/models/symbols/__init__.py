"""Fits with symbols in their data."""
