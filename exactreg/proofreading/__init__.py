"""Checks every step of the displayed equations in lecture notes."""
