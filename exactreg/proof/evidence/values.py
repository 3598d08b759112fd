"""An instance: its moments, and whether a statement holds there."""

from __future__ import annotations

from contextlib import closing

from flint import arb_mat, fmpq_mat

from exactreg.caching import cached_property
from exactreg.numbers.precision import working
from exactreg.proof.evidence import balls, laws, optima
from exactreg.proof.evidence.balls import BITS, Value
from exactreg.proof.evidence.polynomials import Chance
from exactreg.proof.evidence.undefined import OversizedError, UndefinedError
from exactreg.proof.evidence.valuation import Valuation
from exactreg.proof.syntax.terms import COMPOUND, OPTIMA, Op, Predicate, Statement, Term

__all__ = ["Instance", "OversizedError", "UndefinedError"]


class Instance(Valuation):
    def holds(self, statement: Statement) -> bool:
        """False only if the statement is certainly false here."""
        return self.decide(statement) is not False

    def meets(self, statement: Statement) -> bool:
        return self.decide(statement) is True

    def decide(self, statement: Statement) -> bool | None:
        """At every value of the general indices. None if neither answer is certain."""
        with closing(self.everywhere(*statement.sides)) as rows:
            answers = {self.decide_here(statement) for _ in rows}
        return False if False in answers else None if None in answers else True

    def decide_here(self, statement: Statement) -> bool | None:
        """With the general indices where they now stand."""
        predicate = statement.predicate
        if predicate == Predicate.NORMAL:
            return True  # The moments are those of normal variables.
        if predicate in COMPOUND:
            with working(BITS):
                flaw = optima.rival(self, statement) if predicate in OPTIMA else laws.flaw(self, statement)
            return False if flaw else None
        self.spend()
        left, *right = map(self.enclosure, statement.sides)
        if any(isinstance(side, arb_mat) for side in (left, *right)):
            with working(BITS):
                return balls.decide(predicate, arb_mat(left) - arb_mat(right[0]) if right else left)
        if predicate == Predicate.EQUAL:
            return bool(left == right[0])
        matrix = left - right[0] if right else left
        if any(self.scope.profile(side).watched for side in statement.sides):
            self._limit(statement.sides[0], matrix, matrix.nrows())
        return balls.decide(predicate, matrix)

    def _moment(self, term: Term) -> Value:
        if not any(map(self.scope.is_random, term.operands)):
            values = [self.evaluate(operand) for operand in term.operands]
            return values[0] if term.op == Op.E else fmpq_mat(*self.shape(term))
        try:
            return self._chance.moment(term)
        except ZeroDivisionError:
            raise UndefinedError(term, "A divisor in a moment is zero.") from None

    @cached_property
    def _chance(self) -> Chance:
        return Chance(self)
