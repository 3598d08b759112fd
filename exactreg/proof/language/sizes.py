"""Sizes: those written as expressions, and those left for the context to settle."""

from collections.abc import Collection, Iterable

from exactreg.errors import ExactregError
from exactreg.proof.language.limits import MAX_INFERRED
from exactreg.proof.language.shapes import ShapeError
from exactreg.proof.language.terms import Op, Size, Term, dimension, total


def as_size(term: Term, dims: Collection[str]) -> Size:
    if term.op == Op.NUMBER:
        return Size(term.value)
    if term.op == Op.NAME and term.value in dims:
        return dimension(term.value)
    if term.op in (Op.ADD, Op.NEG, Op.MUL):
        sizes = [as_size(operand, dims) for operand in term.operands]
        if term.op != Op.MUL:
            return total(sizes).times(-1 if term.op == Op.NEG else 1)
        if len(sizes) == 2 and not (sizes[0].multiples and sizes[1].multiples):
            factor, size = sorted(sizes, key=lambda each: len(each.multiples))
            return size.times(factor.constant)
    raise ShapeError("A size is a sum of dimensions and whole numbers, such as n, 2*k or k+1.")


def at_least(size: Size, bound: Size) -> bool:
    """Whether this holds for all dimensions of 1 or more."""
    gap = total([size, bound.times(-1)])
    counts = [count for _, count in gap.multiples]
    return all(count > 0 for count in counts) and gap.constant + sum(counts) >= 0


class Unknowns:
    """The sizes of each bare I, ones and 0. Until it is settled, each acts as a dimension of its own."""

    def __init__(self) -> None:
        self._sizes: dict[tuple[int, int], Size] = {}

    def size(self, place: int, index: int) -> Size:
        if (place, index) not in self._sizes:
            if len(self._sizes) == MAX_INFERRED:
                raise ExactregError(f"At most {MAX_INFERRED} sizes are inferred. State them, as in I(n).")
            self._sizes[place, index] = dimension(f"?{len(self._sizes)}")
        return self._sizes[place, index]

    def settle(self, needs: Iterable[tuple[Size, Size]]) -> bool:
        """Solve one of the equations for one unknown, if that can be done."""
        for left, right in needs:
            gap = total([left, right.times(-1)])
            for name, count in gap.multiples:
                if name[0] == "?" and not any(
                    c % count for c in (gap.constant, *dict(gap.multiples).values())
                ):
                    unit = Size(gap.constant // count, tuple((d, c // count) for d, c in gap.multiples))
                    for key, size in self._sizes.items():
                        self._sizes[key] = total([size, unit.times(-dict(size.multiples).get(name, 0))])
                    return True
        return False

    def unsettled(self) -> int | None:
        """The place in the text of the first size that is still unknown."""
        places = (key[0] for key, size in self._sizes.items() if any(d[0] == "?" for d, _ in size.multiples))
        return next(places, None)
