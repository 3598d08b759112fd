"""Why a term may have no value on an instance."""

from exactreg.errors import ExactregError
from exactreg.proof.syntax.terms import Term


class UndefinedError(ExactregError):
    """A term has no value here. `.term` is the inverse, quotient, root, logarithm or moment at fault."""

    def __init__(self, term: Term, message: str = "An inverse or a quotient does not exist.") -> None:
        super().__init__(message)
        self.term = term


class OutsideError(UndefinedError):
    """A claimed optimum lies outside the domain of its variable."""


class UnsupportedError(UndefinedError):
    """A term may well have a value, but there is no way to compute it here."""


class OversizedError(UnsupportedError):
    """A value is too large to compute."""

    def __init__(self, term: Term) -> None:
        super().__init__(term, "The matrices or their entries are too large to evaluate exactly.")
