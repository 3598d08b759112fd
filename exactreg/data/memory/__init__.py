"""A column of an array, a frame or a list to numbers or a factor."""
