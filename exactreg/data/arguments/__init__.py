"""What a function is given as data, whether a path or anything in memory."""
