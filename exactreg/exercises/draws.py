"""Seeded draws that use no float, so that every machine sets the same exercise."""

import hashlib
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

MAX_SEED = 2**128
Integers: TypeAlias = NDArray[np.int64]
_T = TypeVar("_T")


class Draws:
    """Numbers from a hash, since library generators may change between versions."""

    def __init__(self, key: str) -> None:
        self._key, self._calls = key, 0

    def below(self, bound: int, *shape: int) -> Integers:
        self._calls += 1
        stream = hashlib.shake_128(f"{self._key}/{self._calls}".encode()).digest(4 * int(np.prod(shape)))
        return np.frombuffer(stream, "<u4").astype(np.int64).reshape(shape) % bound

    def index(self, bound: int) -> int:
        return int(self.below(bound, 1)[0])

    def signs(self, *shape: int) -> Integers:
        return 2 * self.below(2, *shape) - 1

    def order(self, length: int) -> Integers:
        return np.argsort(self.below(2**31, length), kind="stable")

    def shuffled(self, items: Sequence[_T]) -> list[_T]:
        return [items[at] for at in self.order(len(items)).tolist()]
