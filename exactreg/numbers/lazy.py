"""Values kept as the operation that makes them, and evaluated as balls or as rationals on request."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from operator import attrgetter
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactreg.numbers.precision import FIRST_RUNG, working
from exactreg.numbers.rational import to_ball, to_fmpq
from exactreg.progress import step

FlintNumber: TypeAlias = arb | fmpq
FlintMatrix: TypeAlias = arb_mat | fmpq_mat
_UNSET = object()
_BALL = attrgetter("_ball")
_SHALLOW = 12
_GUARD_BITS = 32  # So that the first rung keeps all that double-doubles give it. It is still two words.


class Inexact(Exception):
    """An operation met on the way has no rational result, or none that is known."""


class Lazy:
    """`op(*args)`, where the same `op` serves FLINT's balls and its rationals.

    Arguments that are `Lazy` or `Fraction` are converted for it; any others pass as they are.
    Nodes that draw on something else override `_enclose` and `_compute`.
    """

    __slots__ = ("_ball", "_bits", "_rational", "args", "op")
    reads_own_inputs = False  # If so, its arguments are not evaluated ahead of it.
    stands_for: Callable[[], Any] | None = None  # Of a node that is a short cut: the full recipe.

    def __init__(self, op: Callable[..., object] | None, *args: Any) -> None:
        self.op, self.args = op, args
        self._bits = 0
        self._ball: arb | arb_mat = None
        self._rational: fmpq | fmpq_mat = _UNSET

    def __reduce__(self) -> tuple[object, ...]:
        # FLINT's balls do not pickle, and the caches can be filled again.
        return type(self), (self.op, *self.args)

    def ball(self, bits: int) -> arb | arb_mat:
        """An enclosure computed at this working precision or a higher one."""
        if self._bits < bits:
            with working(bits + _GUARD_BITS):
                self._enclose_all(bits, _SHALLOW)
        return self._ball

    def _enclose_all(self, bits: int, depth: int) -> None:
        """Recursion is the quicker, and most recipes are shallow."""
        if not depth:
            for node in self._inputs_first(lambda node: node._bits < bits):
                node._enclose_all(bits, 1)
            return
        if not self.reads_own_inputs:
            for each in self.args:
                if isinstance(each, Lazy) and each._bits < bits:
                    each._enclose_all(bits, depth - 1)
        self._ball = self._enclose(bits)
        self._bits = bits
        if bits > FIRST_RUNG:
            step()

    def rational(self) -> fmpq | fmpq_mat:
        """The exact value in FLINT's type, however long it takes. Raises `Inexact` if there is none."""
        for node in self._inputs_first(lambda node: node._rational is _UNSET):
            node._rational = node._compute()
        return self._rational

    def _enclose(self, bits: int) -> arb | arb_mat:
        return self._apply(_BALL, to_ball)

    def _compute(self) -> fmpq | fmpq_mat:
        return self._apply(lambda node: node._rational, to_fmpq)

    def _apply(
        self, cached: Callable[["Lazy"], object], convert: Callable[[Fraction], FlintNumber]
    ) -> FlintNumber | FlintMatrix:
        assert self.op is not None
        return self.op(
            *[
                cached(a) if isinstance(a, Lazy) else convert(a) if type(a) is Fraction else a
                for a in self.args
            ]
        )

    def _inputs_first(self, pending: Callable[["Lazy"], bool]) -> Iterator["Lazy"]:
        # A loop, not recursion: summing a column of values nests as deep as the column is long.
        stack = [(self, False)]
        while stack:
            node, is_ready = stack.pop()
            if is_ready:
                yield node
            elif pending(node):
                stack.append((node, True))
                if not node.reads_own_inputs:
                    for each in node.args:
                        if isinstance(each, Lazy):
                            stack.append((each, False))

    def same_recipe(self, other: "Lazy") -> bool:
        """Whether both are the same operations on the same inputs, which proves them equal."""
        pairs, seen = [(self, other)], set()
        held = []  # Recipes that are spelled out here must live on, or their ids could be used again.
        while pairs:
            a, b = pairs.pop()
            if a is b or (id(a), id(b)) in seen:
                continue
            seen.add((id(a), id(b)))
            if a.stands_for is not None or b.stands_for is not None:
                mine, theirs = a.ball(FIRST_RUNG), b.ball(FIRST_RUNG)
                if isinstance(mine, arb) and isinstance(theirs, arb) and not mine.overlaps(theirs):
                    return False
                a, b = (each.stands_for() if each.stands_for else each for each in (a, b))
                if isinstance(a, Lazy) and isinstance(b, Lazy):
                    pairs.append((a, b))
                    held.append((a, b))
                elif type(a) is not type(b) or a != b:
                    return False
                continue
            if type(a) is not type(b) or a.op is not b.op or len(a.args) != len(b.args):
                return False
            for x, y in zip(a.args, b.args):
                if isinstance(x, Lazy) and isinstance(y, Lazy):
                    pairs.append((x, y))
                elif type(x) is not type(y) or x != y:
                    return False
        return True
