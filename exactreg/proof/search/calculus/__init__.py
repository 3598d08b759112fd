"""The search for roots, logarithms, derivatives and optima."""
