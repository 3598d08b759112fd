"""The checker. With `syntax`, it is all that a proof asks anyone to trust."""
