"""A file of notes to its declarations and equations, with no knowledge of what they mean."""
