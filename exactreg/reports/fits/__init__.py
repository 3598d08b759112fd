"""The summaries of fits, and the notes that stand with them."""
