"""The equations between a statistic and its parts, which mostly just move factors about."""

from collections.abc import Iterator, Sequence

from exactreg.proof.search.building import UNIT, added, zero_like
from exactreg.proof.search.chance.factoring import Powers
from exactreg.proof.search.chance.guesses import Guesses, UnprovedError, mean_of
from exactreg.proof.search.matrix.chains import linked
from exactreg.proof.search.obligations import Use
from exactreg.proof.search.products import inverse_of_part
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import (
    MOMENTS,
    SCALAR,
    Op,
    Predicate,
    Statement,
    Term,
)


def found(step: ProofStep | None) -> ProofStep:
    if step is None:
        raise UnprovedError
    return step


class Equations:
    def __init__(self, guess: Guesses) -> None:
        self.guess, self.forms, self.prover = guess, guess.forms, guess.prover
        self.meaning, self.claim = guess.meaning, guess.claim

    def shown(self, *equations: tuple[Term, Term]) -> list[ProofStep]:
        """Steps for those that are not evident."""
        needed = [(a, b) for a, b in equations if self.meaning.value(a) != self.meaning.value(b)]
        if not all(self.guess.may_equal(*sides) for sides in needed):
            raise UnprovedError
        return [found(self._equal(*sides)) for sides in needed]

    def nonzero(self, *terms: Term) -> list[ProofStep]:
        return [found(self.prover.nonzero(term)) for term in terms if not self.meaning.value(term).constant()]

    def _equal(self, left: Term, right: Term) -> ProofStep | None:
        if known := self.prover.proved.get(statement := Statement(Predicate.EQUAL, (left, right))):
            return known[0]
        has_moment = any(node.op in MOMENTS for side in (left, right) for node in side.walk())
        if step := self._moment(left, right) if has_moment else self.rearranged(left, right):
            self.prover.proved[statement] = [step]
        return self.prover.equal(left, right)

    def _moment(self, left: Term, right: Term) -> ProofStep | None:
        """Among sums, a moment is a side issue here and takes one step. Givens enter entry by entry."""
        if not self.guess.has_sums(left):
            return None
        if step := self.prover.by_algebra(left, right):
            return step
        column = left.operands[0]
        if left.op != Op.E or column.op != Op.SUM or column.shape == SCALAR or right != zero_like(right):
            return None
        scalars, rows = self.forms.factored(column.operands[0])
        entry = scalars.where(self.forms.is_random)
        mean = mean_of(entry.times())
        if not entry or not (centred := self.prover.equal(mean, shapes.ZERO)):
            return None
        means = shapes.summed((scalars / entry).times(*rows, mean), column.value)
        first = self.prover.by_algebra(left, means, idea="linearity")
        second = self.prover.by_algebra(means, right, using=[Use(centred, mean, shapes.ZERO)])
        return linked([first, second]) if first and second else None

    def rearranged(self, left: Term, right: Term, using: Sequence[Use] = ()) -> ProofStep | None:
        """An equation that only moves factors about, whatever the abbreviations in them stand for."""
        names = self.claim.names_in([left, right, *(use.new for use in using)]) & self.claim.let.keys()
        keep = {name for name in names if not self.forms.is_open(name)} - {use.old.value for use in using}
        step = self.prover.by_algebra(left, right, keep, using, idea="rearrange")
        linear = {name for name in keep if self.claim.degree(self.claim.leaves[name]) <= 1}
        return step or (self.prover.by_algebra(left, right, linear, using) if linear != keep else None)

    def renamed(self, named: Term, written: Term) -> list[Use]:
        """That a named sum of squares is what the statistic has in its place."""
        name = self.forms.scalars(named).where(self.forms.is_random)
        if name.exponents == self.forms.scalars(written).where(self.forms.is_random).exponents:
            return []
        old, new = name.times(), (self.forms.scalars(written) / self.forms.scalars(named) * name).times()
        lost = [part.operands[0] for part in new.operands if new.op == Op.ADD and part.op == Op.NEG]
        kept = [part for part in new.operands if part.op != Op.NEG]
        sides = (added(kept), added([old, *lost])) if lost and kept else (old, new)  # As in tss = ess + rss.
        return [Use(step, old, new) for step in self.shown(sides)]

    def scaled_inverses(self, term: Term) -> Iterator[Use]:
        """inv(A) = c inv(cA), for each inverse in the term that has a scalar in it."""
        for node in self.claim.reachable([term]):
            if node.op != Op.INV or node.shape == SCALAR or not (scale := self.forms.scalars(node) ** -1):
                continue
            if matrices := self.forms.factored(node).matrices:
                multiple = scale.times(node)
                step = inverse_of_part(self.prover, matrices[0], node, multiple, self.rearranged)
                yield Use(found(step), matrices[0], multiple)

    def learn_nonzero_factors(self) -> None:
        """A proviso that a product is not zero says so of each factor, and of each radicand's."""
        space = self.prover.space
        for proviso in [step for step in space.known(Predicate.INVERTIBLE) if step.rule == "proviso"]:
            (whole,) = proviso.statement.sides
            scalars, inverse = self.forms.scalars(whole), shapes.unary(Op.INV, whole)
            if whole.shape != SCALAR:
                continue
            for powers, times in ((scalars, 1), (self.forms.squared(scalars), 2)):
                for factor in powers.above.exponents:
                    statement = Statement(Predicate.INVERTIBLE, (factor,))
                    is_known = self.prover.known(self.meaning.facts(statement)[0])
                    if is_known or (not self.forms.is_random(factor) and self.prover.nonzero(factor)):
                        continue
                    rest = (powers / Powers({factor: 1})).times(shapes.power(inverse, times))
                    if unit := self.rearranged(shapes.multiplied([rest, factor]), UNIT):
                        space.learn(self.prover.step(statement, "one-sided-inverse", unit, inverse=rest))
