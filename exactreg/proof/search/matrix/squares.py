"""Squares, whose sums show that a matrix is positive semidefinite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactreg.proof.kernel.meaning import SEMIDEFINITE, Fact
from exactreg.proof.kernel.polynomials import CUT, LOOP, Algebra, Monomial, Polynomial, Rational
from exactreg.proof.search.matrix.words import as_polynomial, letter_polynomial, rotations, scalar_polynomial
from exactreg.proof.search.steps import ProofStep, Shown, Side, equation, leaf, shown
from exactreg.proof.search.workspace import Workspace
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Shape, Statement, Term


class Square(NamedTuple):
    """times * weights * side' core side, perhaps under a trace, and there perhaps multiplied by `against`."""

    side: Polynomial
    core: ProofStep | None = None
    times: Rational = 1
    weights: tuple[ProofStep, ...] = ()
    traced: bool = False
    against: ProofStep | None = None

    @property
    def middle(self) -> Polynomial:
        return self.core.fact.matrix if self.core else self.side.algebra.identity(self.side.shape[0])

    @property
    def value(self) -> Polynomial:
        return self.around(self.middle)

    def around(self, middle: Polynomial) -> Polynomial:
        """The value with another matrix for the core."""
        result = self.side.T * middle * self.side
        if self.against:
            result *= self.against.fact.matrix
        if self.traced:
            result = result.trace()
        for weight in self.weights:
            result = weight.fact.matrix * result
        return result.times(self.times)

    def within(self, outer: Square) -> Square:
        """This in the place of the outer square's core. It must not be a trace itself."""
        side = self.side * outer.side
        return outer._replace(
            side=side, core=self.core, times=self.times * outer.times, weights=self.weights + outer.weights
        )

    def term(self) -> Term:
        """As a reader would write it, with the brackets not multiplied out."""
        side, algebra = leaf(self.side), self.side.algebra
        factors = [Term(Op.TRANSPOSE, (side,), side.shape[::-1]), side] * (self.side.constant() != 1)
        if len(self.side.terms) == 1 and factors:
            factors[0] = leaf(self.side.T)
        factors[1:1] = [leaf(self.middle)] * (self.core is not None or not factors)
        factors += [leaf(self.against.fact.matrix)] if self.against else []
        shape = (side.shape[1], side.shape[1])
        body = Term(Op.MUL, tuple(factors), shape) if len(factors) > 1 else factors[0]
        if self.traced:
            body = Term(Op.TRACE, (body,), SCALAR)
        scalars = [algebra.number(self.times)] if self.times != 1 else []
        scalars += [step.fact.matrix for step in self.weights]
        return Term(Op.MUL, (*map(leaf, scalars), body), body.shape) if scalars else body


class SquaresStep(ProofStep):
    """A step by the rule `squares`. It keeps them, for a later move to take apart."""

    squares: Sequence[Square]


class View(NamedTuple):
    """A monomial read as scalars * side' core side. Nothing is yet known of the scalars and the core."""

    scalars: list[Polynomial]
    core: Polynomial | None
    side: Polynomial
    traced: bool = False
    against: Polynomial | None = None


def views(algebra: Algebra, monomial: Monomial, shape: Shape) -> Iterator[View]:
    word, scalars = monomial
    counts = Counter(scalars)
    odd = [scalar for scalar, count in counts.items() if count % 2]
    halved = (scalar for scalar, count in counts.items() for _ in range(count // 2))
    root = scalar_polynomial(algebra, *halved)

    def view(main: str, taken: str = "", traced: bool = False, against: str = "") -> Iterator[View]:
        if main == algebra.reversed(main):
            half = len(main) // 2
            middle = main[half] if len(main) % 2 and main[half] != CUT else ""
            core = letter_polynomial(algebra, middle) if middle else None
            size = core.shape[1] if core else shape[1]
            side = as_polynomial(algebra, main[half + len(middle) :], size=size) * root
            others = [scalar_polynomial(algebra, scalar) for scalar in odd if scalar != taken]
            yield View(others, core, side, traced, letter_polynomial(algebra, against) if against else None)

    mains = [scalar for scalar in odd if len(scalar) > 1] if word == CUT else []
    for scalar in mains:
        if scalar[0] != LOOP:
            yield from view(CUT + scalar + CUT, scalar)
            continue
        turns = rotations(scalar[1:])
        for turn in turns:
            yield from view(turn, scalar, True)
        for turn in turns:
            if len(turn) > 1 and turn[-1] == algebra.reversed(turn[-1]):
                yield from view(turn[:-1], scalar, True, turn[-1])
    if not mains:
        yield from view(word)


def squares_step(
    space: Workspace, matrix: Side, squares: Sequence[Square], pairs: int, statement: Statement | None = None
) -> ProofStep | None:
    """The step that shows a matrix to be semidefinite, if it is found to equal the sum of these squares."""
    meaning = space.meaning
    value, term = shown(matrix)
    if statement is None and len(squares) == 1:
        for known in filter(None, (squares[0].core, *squares[0].weights)):
            if known.fact.matrix == value:
                return known
    parts = tuple(square.term() for square in squares)
    total = meaning.sum(value.shape, [square.value for square in squares])
    written = Term(Op.ADD, parts, value.shape) if len(parts) > 1 else parts[0] if parts else leaf(total)
    equality = None
    if total != value and not (equality := space.equal(matrix, Shown(total, written), pairs)):
        return None
    cited = [equality, *(step for s in squares for step in (s.core, s.against, *s.weights))]
    terms = [
        {
            "side": square.side,
            "core": square.core,
            "times": None if square.times == 1 else meaning.number(square.times),
            "weights": list(square.weights) or None,
            "trace": square.traced,
            "against": square.against,
        }
        for square in squares
    ]
    statement = statement or Statement(Predicate.AT_LEAST, (term, leaf(value.times(0))))
    premises = list(dict.fromkeys(filter(None, cited)))
    witness: dict[str, object] = {"equality": equality, "terms": terms}
    step = SquaresStep(statement, Fact(SEMIDEFINITE, value), "squares", premises, witness)
    step.squares = squares
    return step


def learn_root(space: Workspace, square: Square, pairs: int) -> bool:
    """If the square is found to be zero, learn that its root is."""
    if zero := space.equal(square.value, square.value.times(0), pairs):
        root = square.middle * square.side
        premises = filter(None, (zero, square.core))
        space.learn(equation(root, root.times(0), "vanishing", *premises, side=square.side))
    return zero is not None
