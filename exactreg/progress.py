"""A progress bar for long work. It shows on a terminal only, once a second has passed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_MANY_DIGITS = 300
_advance_digits: ContextVar[Callable[[float], object] | None] = ContextVar("digits", default=None)


@contextmanager
def progress(label: str, total: float | None = None, unit: str = "") -> Iterator[Callable[[float], object]]:
    """Gives a function to call with each amount of work that is done."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from tqdm import tqdm  # slow to import

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, delay=1, leave=False, miniters=1) as bar:
        yield bar.update


@contextmanager
def digits_progress(digits: int) -> Iterator[None]:
    """To very many digits any operation may be slow. Within this, one bar counts each `step`."""
    if digits < _MANY_DIGITS or _advance_digits.get():
        yield
        return
    with progress(f"{digits:,} digits", unit=" steps") as advance:
        token = _advance_digits.set(advance)
        try:
            yield
        finally:
            _advance_digits.reset(token)


def step() -> None:
    if advance := _advance_digits.get():
        advance(1)
