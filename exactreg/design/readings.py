"""How a chunk of rows read each column, and whether two chunks agree."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from exactreg.arithmetic.rounding import Digits
from exactreg.data import Categorical, Numeric
from exactreg.errors import ExactregError

_SAMPLE_ROWS = 16


@dataclass(frozen=True)
class Reading:
    """`either_way`: its floats are the same as decimals and bit for bit. `spelt`: its text is kept too.

    `order` holds all the levels that a frame declares, also those that the chunk lacks.
    With `as_written`, its levels are text, even where they look like numbers.
    """

    kind: Literal["nothing", "numbers", "truth values", "a factor"]
    floats: str = "exact"
    either_way: bool = True
    digits: Digits = field(default_factory=Digits)
    spelt: bool = False
    order: tuple[str, ...] | None = None
    as_written: bool = False

    def joined(self, other: "Reading", name: str) -> "Reading":
        """The reading of both chunks as one."""
        if "nothing" in (self.kind, other.kind):
            return other if self.kind == "nothing" else self
        if self.kind != other.kind:
            if not (self.spelt and other.spelt):
                raise ExactregError(
                    f"These sums cannot be added: column {name!r} was read as {self.kind} in one and as "
                    f"{other.kind} in the other. Give it one type in every chunk, or write factor({name}). "
                    "If a word in it means missing, name that with missing= (--missing)."
                )
            return Reading("a factor", spelt=True, as_written=True)
        if self.order != other.order:
            raise ExactregError(
                f"These sums cannot be added: they declare different levels for column {name!r}. Give every "
                "chunk the same categories= in the same order, or make the column plain text."
            )
        if self.floats != other.floats and not (self.either_way or other.either_way):
            raise ExactregError(
                f"These sums cannot be added: the floats in {name!r} were read as decimals in one and bit "
                'for bit in the other. Give every chunk floats="decimal" or floats="binary" (--floats).'
            )
        firmer = min(self, other, key=lambda each: (each.either_way, each.floats != "fraction", each.floats))
        spelt, as_written = self.spelt and other.spelt, self.as_written or other.as_written
        return replace(firmer, digits=self.digits + other.digits, spelt=spelt, as_written=as_written)


def reading_of(found: Numeric | Categorical) -> Reading:
    if isinstance(found, Categorical):
        return Reading("a factor" if found.levels else "nothing", as_written=found.as_written)
    if not len(found.column) or (found.missing is not None and found.missing.all()):
        return Reading("nothing")
    kind: Literal["numbers", "truth values"] = "truth values" if found.logical else "numbers"
    return Reading(kind, found.reading, found.reading in ("exact", "fraction"))


def may_read_either_way(found: Numeric) -> bool:
    """A quick look, which spares most columns of floats a second reading."""
    sample = map(found.fraction, range(min(len(found.column), _SAMPLE_ROWS)))
    return all(abs(v) < 2**1023 and v == float(v) == Fraction(repr(float(v))) for v in sample)
