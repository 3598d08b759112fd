"""The estimators, their shared options, and the fits that users hold."""
