"""A text file that is too long to hold, a chunk at a time."""
