"""Takes a statistic apart into powers of scalars, however it is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from exactreg.proof.kernel.meaning import Meaning
from exactreg.proof.search.building import UNIT, added
from exactreg.proof.search.writing import Terms
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Term

_MINUS = shapes.unary(Op.NEG, UNIT)


class Powers:
    """A product of powers of scalars. Equal factors cancel."""

    def __init__(self, exponents: Mapping[Term, int] | None = None) -> None:
        every = {term: power % 2 if term == _MINUS else power for term, power in (exponents or {}).items()}
        self.exponents = {term: power for term, power in every.items() if power and term != UNIT}

    def __mul__(self, other: Powers) -> Powers:
        mine, theirs = self.exponents, other.exponents
        return Powers({term: mine.get(term, 0) + theirs.get(term, 0) for term in mine | theirs})

    def __pow__(self, exponent: int) -> Powers:
        return Powers({term: power * exponent for term, power in self.exponents.items()})

    def __truediv__(self, other: Powers) -> Powers:
        return self * other**-1

    def __bool__(self) -> bool:
        return bool(self.exponents)

    def where(self, test: Callable[[Term], object]) -> Powers:
        return Powers({term: power for term, power in self.exponents.items() if test(term)})

    @property
    def above(self) -> Powers:
        return self.where(lambda term: self.exponents[term] > 0)

    @property
    def below(self) -> Powers:
        return self.above / self

    def times(self, *matrices: Term) -> Term:
        """As a term, with these factors after its own."""

        def factors(part: Powers) -> list[Term]:
            return [shapes.power(term, power) for term, power in part.exponents.items() if term != _MINUS]

        term = shapes.multiplied([*factors(self.above), *(m for m in matrices if m != UNIT)] or [UNIT])
        if below := factors(self.below):
            term = shapes.quotient(term, shapes.multiplied(below))
        return shapes.unary(Op.NEG, term) if _MINUS in self.exponents else term


class Factored(NamedTuple):
    """Scalars times a product of matrices, which is empty for a scalar or an identity."""

    scalars: Powers
    matrices: tuple[Term, ...] = ()


def transposed(term: Term) -> Term:
    if term.shape == SCALAR:
        return term
    return term.operands[0] if term.op == Op.TRANSPOSE else shapes.unary(Op.TRANSPOSE, term)


def joined(matrices: Iterable[Term], like: Term) -> Term:
    """The product, or the identity that multiplies `like` from the left."""
    if factors := list(matrices):
        return shapes.multiplied(factors)
    return UNIT if like.shape[0] == ONE else shapes.constant(Op.IDENTITY, like.shape[0])


class Factoring:
    """Abbreviations that are fixed, or linear in the random symbols, stay closed."""

    def __init__(self, meaning: Meaning) -> None:
        self.meaning, self.claim = meaning, meaning.claim
        sums = (self.claim.leaves[name] for name, body in self.claim.let.items() if body.op == Op.SUM)
        self._spellings = {meaning.value(name): name for name in reversed([*sums]) if name.shape == SCALAR}
        self._factored: dict[Term, Factored] = {}

    def is_random(self, term: Term) -> bool:
        return self.meaning.value(term).is_random

    def opened(self, term: Term) -> Term:
        while term.op == Op.NAME and term.value in self.claim.let:
            term = self.claim.let[term.value]
        return term

    def scalars(self, term: Term) -> Powers:
        return self.factored(term).scalars

    def factored(self, term: Term) -> Factored:
        if term not in self._factored:
            self._factored[term] = self._factor(term)
        return self._factored[term]

    def squared(self, powers: Powers) -> Powers:
        return self._without_squared_roots(powers**2)

    def is_open(self, name: str) -> bool:
        """Whether factoring looks inside an abbreviation."""
        leaf = self.claim.leaves[name]
        scalars, matrices = self.factored(leaf)
        return leaf not in (*scalars.exponents, *matrices)

    def _factor(self, term: Term) -> Factored:
        op, operands, shape, value = term
        match op:
            case Op.IDENTITY:
                return Factored(Powers())
            case Op.NAME if value in self.claim.let:
                return self._abbreviation(term)
            case Op.NEG | Op.DIV:
                scalars, matrices = self.factored(operands[0])
                divisor = self.scalars(operands[1]) if op == Op.DIV else Powers({_MINUS: 1})
                return Factored(self._without_squared_roots(scalars / divisor), matrices)
            case Op.MUL | Op.POWER:
                return self._product(operands * value if op == Op.POWER else operands)
            case Op.TRANSPOSE:
                scalars, matrices = self.factored(operands[0])
                return Factored(scalars, tuple(map(self._flipped, reversed(matrices))))
            case Op.INV:
                scalars, matrices = self.factored(operands[0])
                inverse = (shapes.unary(op, shapes.multiplied(matrices)),) if matrices else ()
                return Factored(scalars**-1, inverse)
            case Op.ADD if shape == SCALAR and self.is_random(term):
                return Factored(self._over_common_denominator(term))
        return self._whole(term)

    def _flipped(self, matrix: Term) -> Term:
        value = self.meaning.value(matrix)
        return matrix if value == value.T else transposed(matrix)

    def _whole(self, term: Term) -> Factored:
        if term.shape != SCALAR:
            return Factored(Powers(), (term,))
        return Factored(Powers({self._spellings.setdefault(self.meaning.value(term), term): 1}))

    def _abbreviation(self, name: Term) -> Factored:
        body = self.claim.let[name.value]
        if self.claim.degree(name) > 1:
            inner = self.factored(body)
            is_single = list(inner.scalars.exponents.values()) == [1] and not inner.matrices
            if not is_single or self.claim.degree(name) > 2 or body.op == Op.NAME:
                return inner
        elif body.op in (Op.NAME, Op.POWER) and not self.is_random(name):
            return self.factored(body)
        return self._whole(name)

    def _product(self, factors: Sequence[Term]) -> Factored:
        """Each run of matrices that ends as a scalar is one factor."""
        scalars, run = Powers(), list[Term]()
        for factor in map(self.factored, factors):
            scalars *= factor.scalars
            for matrix in factor.matrices:
                run.append(matrix)
                starts = [at for at, each in enumerate(run) if each.shape[0] == ONE]
                if matrix.shape[1] == ONE and starts:
                    scalars *= self._whole(shapes.multiplied(run[starts[-1] :])).scalars
                    del run[starts[-1] :]
        return Factored(self._without_squared_roots(scalars), tuple(run))

    def _without_squared_roots(self, powers: Powers) -> Powers:
        for term, power in powers.exponents.items():
            if (root := self.opened(term)).op == Op.SQRT and (half := int(power / 2)):
                square = self.scalars(root.operands[0]) / Powers({term: 2})
                return self._without_squared_roots(powers * square**half)
        return powers

    def _over_common_denominator(self, total: Term) -> Powers:
        parts = [self.scalars(operand) for operand in total.operands]
        common = Powers()
        for part in parts:
            common *= (part * common).below.where(self.is_random)
        if not common:
            return self._whole(total).scalars
        for part in parts:
            common *= (part * common).below
        top = self.meaning.value(added([(part * common).times() for part in parts]))
        term = Terms(self.meaning).polynomial(top)
        return (self.scalars(term) if len(top.terms) == 1 else self._whole(term).scalars) / common
