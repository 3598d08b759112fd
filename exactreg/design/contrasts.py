"""How the levels of a factor become one column fewer than there are levels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from exactreg.arithmetic.columns import Column, Scaled
from exactreg.design.statistics import Orthogonal

Kind = Literal["treatment", "sum", "helmert", "poly"]


@dataclass(frozen=True)
class Contrast:
    """`base` is the level that has no column of its own: by default the first, and for sums the last.

    With `numbered`, treatment columns are named by position. With `levels`, it holds only for those.
    With `count`, only so many of the columns are kept.
    """

    kind: Kind = "treatment"
    base: str | None = None
    numbered: bool = False
    levels: tuple[str, ...] | None = None
    count: int | None = None

    def _base(self, levels: tuple[str, ...]) -> int:
        if self.base is None:
            return len(levels) - 1 if self.kind == "sum" else 0
        return levels.index(self.base)

    def suffixes(self, levels: tuple[str, ...]) -> tuple[str, ...]:
        return self._suffixes(levels)[: self.count]

    def _suffixes(self, levels: tuple[str, ...]) -> tuple[str, ...]:
        if self.kind == "treatment":
            base = self._base(levels)
            names = tuple(map(str, range(1, len(levels) + 1))) if self.numbered else levels
            return names[:base] + names[base + 1 :]
        if self.kind == "poly":
            return tuple("." + "LQC"[k - 1] if k <= 3 else f"^{k}" for k in range(1, len(levels)))
        return tuple(map(str, range(1, len(levels))))

    def columns(self, codes: np.ndarray, levels: tuple[str, ...]) -> list[Column]:
        count, base = len(levels), self._base(levels)
        if self.kind == "poly":
            scores = Scaled(np.arange(count))
            return [
                each.take(codes) for each in Orthogonal.on(scores, self.count or count - 1).columns(scores)
            ]
        others = [code for code in range(count) if code != base][: self.count]
        if self.kind == "treatment":
            return [Scaled(codes == code) for code in others]
        if self.kind == "helmert":
            return [Scaled((codes == code) * np.int16(code) - (codes < code)) for code in others]
        last = (codes == base).view(np.int8)
        return [Scaled((codes == code).view(np.int8) - last) for code in others]


TREATMENT, SUM = Contrast(), Contrast("sum")
