"""Verdicts, proofs and derivations as documents."""
