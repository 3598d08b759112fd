"""Tests, predictions and diagnostics, as documents and plots."""
