"""Readings that only lecture notes justify. `verify` makes none of them."""
