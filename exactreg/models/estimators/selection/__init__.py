"""The choice of terms: stepwise, or the best subset of each size."""
