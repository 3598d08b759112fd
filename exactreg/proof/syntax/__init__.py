"""Terms, statements and their canonical text. The kernel reads nothing else."""
