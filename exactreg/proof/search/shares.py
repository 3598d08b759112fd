"""Statements about ratios of sums of squares, such as R² and F, proved without opening those sums.

Both sides are rational functions of the sums and the sizes. A sum is split only by a lemma such as
tss = ess + rss, and the sign of a function is read from its factors.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from exactreg.proof.ratios import VANISHING, Ratios, product_of, root_of
from exactreg.proof.search.building import NOUGHT, UNIT, minus, replaced
from exactreg.proof.search.matrix.chains import linked
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Statement, Term

_MOST_SQUARES = 8


class _Split(NamedTuple):
    """whole = first + second, solved for the one that is `old`."""

    equation: Statement
    old: Term
    new: Term


def by_shares(prover: Prover, statement: Statement) -> list[ProofStep] | None:
    is_relation = statement.predicate in (Predicate.EQUAL, Predicate.AT_LEAST)
    if not is_relation or statement.sides[0].shape != SCALAR:
        return None
    shares = _Shares(prover)
    if (sides := shares.opened_sides(statement)) is None:
        return None
    prove = shares.equal if statement.predicate == Predicate.EQUAL else shares.at_least
    step = next(filter(None, (prove(statement, sides, split) for split in shares.splits())), None)
    return [step] if step else None


class _Shares(Ratios):
    def __init__(self, prover: Prover) -> None:
        super().__init__(prover.claim)
        self.prover = prover
        self.keep = [name for name in self.let if self.formula(prover.claim.leaves[name]) in self.squares]

    def looks_negative(self, factor: Term) -> bool:
        return not self.prover.space.numerics.may_be_semidefinite(self.prover.meaning.value(factor))

    def opened_sides(self, statement: Statement) -> tuple[Term, Term] | None:
        """The sides in sums of squares and scalar symbols, if they are so, and divide by such a sum."""
        left, right = map(self.opened, statement.sides)
        divisors = (node.operands[1] for side in (left, right) for node in side.walk() if node.op == Op.DIV)
        is_ratio = any(node in self.squares.values() for divisor in divisors for node in divisor.walk())
        is_plain = all(atom.op == Op.NAME for atom in self.atoms)
        return (left, right) if is_ratio and is_plain else None

    def splits(self) -> Iterator[_Split | None]:
        """None, and then each way to rid the statement of one sum by a relation that the instances meet."""
        yield None
        names, value = list(self.squares.values())[:_MOST_SQUARES], self.prover.meaning.value
        for whole in names:
            for parts in combinations([name for name in reversed(names) if name != whole], 2):
                equation = Statement(Predicate.EQUAL, (whole, Term(Op.ADD, parts, SCALAR)))
                if len(self.atoms.keys() & {whole, *parts}) < 2:
                    continue
                if self.prover.space.numerics.may_be_zero(value(whole) - value(equation.sides[1])):
                    solved = {parts[0]: minus(whole, parts[1]), parts[1]: minus(whole, parts[0])}
                    solved[whole] = equation.sides[1]
                    yield from (
                        _Split(equation, old, new) for old, new in solved.items() if old in self.atoms
                    )

    def equal(self, statement: Statement, sides: tuple[Term, Term], split: _Split | None) -> ProofStep | None:
        left, right = (_replaced(side, split) for side in sides)
        if self.factored(minus(left, right)) != VANISHING:
            return None
        middle = self.factored(left)
        shortest = min(left, right, *([middle.term] if middle else []), key=lambda term: len(spell(term)))
        lines = [statement.sides[0], sides[0], left, shortest, right, sides[1], statement.sides[1]]
        return self._chain(lines, ["", "split", "simplify", "simplify", "split", ""], split)

    def at_least(
        self, statement: Statement, sides: tuple[Term, Term], split: _Split | None
    ) -> ProofStep | None:
        opened = minus(*sides)
        factored = self.factored(_replaced(opened, split))
        if factored is None or not all(
            _is_positive_sum(f) or self.is_size(f) for f, _ in (*factored.above, *factored.below)
        ):
            return None
        weights = [self._sign(factor) for factor, power in factored.above for _ in range(power)]
        if factored.below:
            weights.append(self._reciprocal(factored.below))
        lines = [minus(*statement.sides), opened, _replaced(opened, split), factored.term]
        if not all(weights) or not (chain := self._chain(lines, ["", "split", "common-denominator"], split)):
            return None
        squares = [{"side": UNIT, "weights": weights}]
        return self.prover.step(statement, "squares", terms=squares, equality=chain, idea="signs")

    def _chain(self, lines: list[Term], ideas: list[str], split: _Split | None) -> ProofStep | None:
        steps = []
        for before, after, idea in zip(lines, lines[1:], ideas):
            if before == after:
                continue
            using = []
            if idea == "split" and split:
                if not (lemma := self.prover.equal(*split.equation.sides)):
                    return None
                using = [Use(lemma, split.old, split.new)]
            label = idea if idea and not using else None
            # A line that opens an abbreviation may hold the formula of a sum in place of its name.
            step = self.prover.by_algebra(before, after, self.keep, using, idea=label)
            if not (step := step or (None if idea else self.prover.by_algebra(before, after, self._inner()))):
                return None
            steps.append(step)
        return linked(steps) if steps else None

    def _inner(self) -> list[str]:
        return [name for name, body in self.let.items() if body.shape != SCALAR]

    def _sign(self, factor: Term) -> ProofStep | None:
        """That a factor is not negative. A sum of squares is not opened any further than its root."""
        formula = self.formula(factor)
        if (root := root_of(formula)) and (
            equality := self.prover.by_algebra(factor, formula, self._inner())
        ):
            return self.prover.step(
                _at_least_zero(factor), "squares", terms=[{"side": root}], equality=equality
            )
        return self.prover.nonnegative(factor)

    def _reciprocal(self, factors: list[tuple[Term, int]]) -> ProofStep | None:
        """1/d is d times the square of 1/d."""
        weights = [self._sign(factor) for factor, power in factors for _ in range(power)]
        inverse = shapes.quotient(UNIT, product_of(factors))
        square = shapes.multiplied([product_of(factors), shapes.power(inverse, 2)])
        if not all(weights) or not (equality := self.prover.by_algebra(inverse, square, self.keep)):
            return None
        squares = [{"side": inverse, "weights": weights}]
        return self.prover.step(_at_least_zero(inverse), "squares", terms=squares, equality=equality)


def _at_least_zero(term: Term) -> Statement:
    return Statement(Predicate.AT_LEAST, (term, NOUGHT))


def _is_positive_sum(term: Term) -> bool:
    return all(node.op != Op.NEG for node in term.walk())


def _replaced(term: Term, split: _Split | None) -> Term:
    return replaced(term, {split.old: split.new}) if split else term
