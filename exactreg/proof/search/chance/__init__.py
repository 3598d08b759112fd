"""Proves distributions and independence."""
