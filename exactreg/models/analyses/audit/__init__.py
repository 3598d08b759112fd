"""What floating-point arithmetic loses on a problem, why, and what cures it."""

from exactreg.models.analyses.audit.audit import Audit

__all__ = ["Audit"]
