"""LaTeX and Unicode, translated to the plain text that the tokenizer reads."""
