"""Derivations in Σ notation, computed with sympy. Listing them does not import it."""

# Each topic's title, and the function that gives its parts for a fit or None.
TOPICS: dict[str, tuple[str, str]] = {
    "simple-regression": ("Simple linear regression", "closed_forms.simple_regression"),
    "two-predictors": ("Regression on two predictors", "closed_forms.two_predictors"),
    "polynomial": ("Polynomial regression", "polynomial.polynomial"),
    "maximum-likelihood": ("Maximum likelihood with normal errors", "likelihood.maximum_likelihood"),
    "lasso": ("The lasso and soft thresholding", "lasso.lasso"),
}
