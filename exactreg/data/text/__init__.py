"""A column of text to numbers or a factor."""
