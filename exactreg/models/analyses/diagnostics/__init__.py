"""Influence, collinearity, and tests on the residuals."""
