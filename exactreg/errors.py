"""The exceptions that users see."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from exactreg.refusals import ExactregError as ExactregError
from exactreg.refusals import require as require

P = ParamSpec("P")
R = TypeVar("R")


class UndecidedError(ExactregError):
    """The precision cap was reached before a sign or a rounding was settled."""


class TooManyLevelsError(ExactregError):
    """Some rows already hold more levels than a factor may have, so no further row need be read."""


class UnknownNameError(ExactregError, KeyError):
    """A look-up by a name that does not exist."""

    __str__ = ExactregError.__str__


class UnavailableError(ExactregError, AttributeError):
    """A member that this kind of fit lacks. The message says why, and `hasattr` answers False."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence offering the closest known name, or else listing the first few."""
    import difflib  # Only a refusal needs it.

    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    if close := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    return "The choices are: " + ", ".join(names[:12]) + (", ..." if len(names) > 12 else ".")


def require_choice(what: str, value: object, choices: Iterable[str]) -> None:
    """Refuse an option whose value is not one of its choices."""
    names = list(choices)
    if not isinstance(value, str) or value not in names:
        raise ExactregError(f"Unknown {what} {value!r}. {suggestion(str(value), names)}")


def require_flag(what: str, value: object) -> None:
    """Refuse anything but True or False, because any text, even "no", would pass for true."""
    is_numpy_bool = getattr(value, "dtype", None) == "bool" and getattr(value, "ndim", None) == 0
    if not isinstance(value, bool) and not is_numpy_bool:
        shown = repr(value[:50]) if isinstance(value, str) else f"a value of type {type(value).__name__}"
        raise ExactregError(f"{what} must be True or False, not {shown}.")


def checks_flags(function: Callable[P, R]) -> Callable[P, R]:
    """Make a public function apply `require_flag` to each argument annotated `bool` or `bool | None`."""
    flags = [
        (place if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else None, name, parameter.default)
        for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items())
        if parameter.annotation in (bool, bool | None, "bool", "bool | None")
    ]

    @functools.wraps(function)
    def checked(*args: P.args, **options: P.kwargs) -> R:
        for place, name, default in flags:
            value = args[place] if place is not None and place < len(args) else options.get(name, default)
            if value is not default:
                require_flag(name, value)
        return function(*args, **options)

    return checked


def whole_number(what: str, value: object, least: int, most: int, why: str = "") -> int:
    """An option as an int, if it is a whole number within these bounds."""
    number = operator.index(value) if hasattr(value, "__index__") and not isinstance(value, bool) else None
    if number is None or not least <= number <= most:
        shown = "so long a number" if number and abs(number) > 10**50 else repr(value)
        raise ExactregError(f"{what} must be a whole number from {least:,} to {most:,}, not {shown}.{why}")
    return number


def error_at(message: str, source: str, start: int, end: int | None = None) -> ExactregError:
    """An error that shows the source text with a mark beneath the place at fault."""
    first = max(0, start - 50)
    line = "".join(c if c.isprintable() else " " for c in source[first : start + 50])
    width = max(1, min((end or start) - start, 50))
    return ExactregError(f"{message}\n  {line}\n  {' ' * (start - first)}{'^' * width}")
