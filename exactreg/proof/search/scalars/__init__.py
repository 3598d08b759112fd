"""The search for sums and scalar algebra, which works on terms as they are written."""
