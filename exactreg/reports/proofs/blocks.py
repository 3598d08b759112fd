"""Partitioned matrices as books print them. To the checker, a block is a product with a selector."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from exactreg.proof.language import shapes
from exactreg.proof.language.terms import Op, Size, Term, total
from exactreg.proof.language.theory import Theory

_STACKS = (Op.HSTACK, Op.VSTACK)


def _sizes(stack: Term) -> list[Size]:
    return [block.shape[stack.op == Op.HSTACK] for block in stack.operands]


def _spans(sizes: Sequence[Size]) -> Iterator[Term]:
    for at, size in enumerate(sizes):
        yield Term(Op.SPAN, (), (total(sizes), size), (total(sizes[:at]), size, total(sizes[at + 1 :])))


def _as_span(stack: Term) -> Term | None:
    """The selector that an identity between zeros is, as columns."""
    kinds = [block.op for block in stack.operands]
    if stack.op not in _STACKS or kinds.count(Op.IDENTITY) != 1 or set(kinds) != {Op.IDENTITY, Op.ZEROS}:
        return None
    return list(_spans(_sizes(stack)))[kinds.index(Op.IDENTITY)]


def _conform(factors: Sequence[Term]) -> bool:
    return all(a.shape[1] == b.shape[0] for a, b in pairwise(factors))


class Blocks:
    """`coined` has the abbreviations that the proof brought in. Those of selectors are never printed."""

    def __init__(self, theory: Theory, coined: Collection[str]) -> None:
        self._theory = theory
        self.unnamed = {name for name in coined if _as_span(theory.let[name])}
        self._partitions: dict[Size, list[Size]] = {}
        for node in theory.reachable(theory.stated):
            if node.op in _STACKS and not _as_span(node):
                self._partitions.setdefault(total(_sizes(node)), _sizes(node))
        self.are_numbered = False  # Set once a block has been printed by its number.

    def selector(self, term: Term) -> Term:
        """The term as a SPAN or its transpose, if it is one in other words."""
        if term.op == Op.NAME and term.value in self.unnamed:
            return self.selector(self._theory.let[term.value])
        if term.op == Op.TRANSPOSE and (span := self.selector(term.operands[0])).op == Op.SPAN:
            return shapes.unary(Op.TRANSPOSE, span)
        if found := _as_span(term):
            return found if term.op == Op.VSTACK else shapes.unary(Op.TRANSPOSE, found)
        return term

    def number(self, span: Term) -> int | None:
        spans = list(_spans(self._partitions.get(span.shape[0], ())))
        return spans.index(span) + 1 if span in spans else None

    def block(self, whole: Term, span: Term, op: Op) -> Term | None:
        """What the span picks, if that is one of the blocks of an HSTACK or a VSTACK."""
        stack = self._theory.let.get(whole.value, whole) if whole.op == Op.NAME else whole
        return dict(zip(_spans(_sizes(stack)), stack.operands)).get(span) if stack.op == op else None

    def placed(self, factors: Sequence[Term]) -> list[Term]:
        """A selector that picks from nothing puts the factors beside it into a block, between zeros."""
        for at, factor in enumerate(factors):
            if factor.op == Op.SPAN:
                end = max(end for end in range(at + 1, len(factors) + 1) if _conform(factors[at:end]))
                return [
                    *factors[:at],
                    self._padded(factor, factors[at + 1 : end], Op.VSTACK),
                    *self.placed(factors[end:]),
                ]
            if factor.op == Op.TRANSPOSE and factor.operands[0].op == Op.SPAN:
                start = min(start for start in range(at + 1) if _conform(factors[start : at + 1]))
                padded = self._padded(factor.operands[0], factors[start:at], Op.HSTACK)
                return [*factors[:start], padded, *self.placed(factors[at + 1 :])]
        return list(factors)

    def _padded(self, span: Term, factors: Sequence[Term], op: Op) -> Term:
        inside = shapes.multiplied(factors) if factors else Term(Op.IDENTITY, (), (span.shape[1],) * 2)
        other, order = (inside.shape[1], 1) if op == Op.VSTACK else (inside.shape[0], -1)
        sizes = (
            self._partitions[span.shape[0]] if self.number(span) else [s for s in span.value if s != Size(0)]
        )
        blocks = (
            inside if each == span else Term(Op.ZEROS, (), (each.shape[1], other)[::order])
            for each in _spans(sizes)
        )
        return Term(op, tuple(blocks), (span.shape[0], other)[::order])
