"""The search through matrix algebra: completion, sums of squares, inverses and ranks."""
