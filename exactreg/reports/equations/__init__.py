"""The normal equations as a scalar system, with one module for each family of styles."""
