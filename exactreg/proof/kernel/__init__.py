"""The checker. With the parts of `syntax` that it imports, it is all that a proof asks anyone to trust."""
