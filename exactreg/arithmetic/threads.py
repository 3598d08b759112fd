"""Long runs of numpy's work, shared between two threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_THREADED_VALUES = 1 << 20
Part = TypeVar("Part")
Result = TypeVar("Result")


def in_halves(work: Callable[[Sequence[Part]], Result], parts: Sequence[Part], values: int) -> list[Result]:
    """The results of `work` on each half of the parts, or on all at once if they hold few values."""
    if values < _THREADED_VALUES or len(parts) < 2:
        return [work(parts)]
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and small data never needs it

    middle = len(parts) // 2
    with ThreadPoolExecutor(1) as pool:
        try:
            second = pool.submit(work, parts[middle:])
        except RuntimeError:  # No thread can start, as in Pyodide.
            return [work(parts)]
        return [work(parts[:middle]), second.result()]
