"""The one exception that the checker of proofs needs. All else takes it from `errors`."""


class ExactregError(Exception):
    """A refusal. Its message names the cause."""

    __module__ = "exactreg.errors"


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ExactregError(complaint)
