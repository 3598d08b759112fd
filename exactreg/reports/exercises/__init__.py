"""Question sheets, their keys, and their export to other programs."""
