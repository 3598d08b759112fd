"""Tests, robust covariances, restrictions and predictions."""
