"""What floats lose, as documents and plots."""
