"""Short chains about blocks, slices and deleted rows, from the lemmas that books use."""
