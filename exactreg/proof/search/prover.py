"""Proves a claim, with more effort and other orderings at each attempt."""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget, ExhaustedError
from exactreg.proof.evidence.values import Instance
from exactreg.proof.kernel.meaning import INVERTIBLE, Fact, FactKind, Meaning
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import Op, Predicate, Statement, Term
from exactreg.proof.search.equalities import prove_equal
from exactreg.proof.search.functions import work_out_determinants
from exactreg.proof.search.inverses import establish
from exactreg.proof.search.numerics import Numerics
from exactreg.proof.search.positivity import Positivity
from exactreg.proof.search.preparing import add_inverses, assume, prepare, property_sides
from exactreg.proof.search.rewriting import Ordering
from exactreg.proof.search.steps import ProofStep, Shown
from exactreg.proof.search.workspace import Workspace
from exactreg.proof.search.writing import certificate


class _OverQuotaError(Exception):
    pass


class _Quota(Budget):
    """One attempt's share. It counts work and not time, so that a claim always gets the same proof."""

    def __init__(self, whole: Budget, work: int) -> None:
        super().__init__(whole.remaining)
        self.seconds = whole.seconds
        self.work = work

    def check(self) -> None:
        super().check()
        self.work -= 1
        if self.work < 0:
            raise _OverQuotaError


class Plan(NamedTuple):
    work: int
    effort: int  # Pairs of rules to examine.
    depth: int  # Moves towards a sum of squares.
    extra_inverses: bool = True
    heavy_inverses: bool = False
    whole_blocks: bool = False


_PLANS = (
    Plan(15_000, 150, 2, extra_inverses=False, whole_blocks=True),
    Plan(25_000, 300, 2),
    Plan(25_000, 300, 2, heavy_inverses=True),
    Plan(60_000, 1500, 3, whole_blocks=True),
    Plan(100_000, 1500, 3, heavy_inverses=True),
    Plan(10**9, 5000, 4),
)


def prove(
    claim: Claim, hints: Sequence[Statement], instances: Sequence[Instance], budget: Budget
) -> dict[str, object]:
    """A certificate for the claim. Hints are proved first and then used. The instances steer the search."""
    stuck = claim.goals[0]
    for plan in _PLANS:
        try:
            attempt = _Attempt(claim, instances, _Quota(budget, plan.work), plan)
            if (steps := attempt.run(hints)) is not None:
                attempt.meaning.budget = budget
                return certificate(attempt.meaning, steps)
            stuck = attempt.stuck
        except _OverQuotaError:
            continue
        except ExhaustedError:
            if budget.remaining > 0:
                raise
            raise ExhaustedError("The time ran out before a proof was found.") from None
        except RecursionError:
            raise ExhaustedError("The search went too deep.") from None
    raise ExactregError(f"The search found no proof of {spell(stuck)}.")


class _Attempt:
    def __init__(self, claim: Claim, instances: Sequence[Instance], budget: Budget, plan: Plan) -> None:
        self.plan = plan
        self.meaning = meaning = Meaning(claim, budget)
        for term in meaning.terms:
            meaning.value(term)
        ordering = Ordering(meaning, plan.heavy_inverses, plan.whole_blocks)
        self.space = Workspace(meaning, ordering, Numerics(meaning, instances), plan.effort)
        self.stuck = claim.goals[0]

    def run(self, hints: Sequence[Statement]) -> list[ProofStep] | None:
        meaning, space = self.meaning, self.space
        # What holds for just one value of the random vector must stay out of the working of its moments.
        assume(space, random=False)
        prepare(space, meaning.terms, random=False, provisos=True)
        assume(space, random=True)
        prepare(space, meaning.terms, random=True, provisos=True)
        if self.plan.extra_inverses:
            add_inverses(space)
        work_out_determinants(space)
        for hint in hints:
            space.hinted += hint.sides
            for random in (False, True):
                prepare(space, list(meaning.claim.reachable(hint.sides)), random, provisos=False)
            for step in self._prove(hint) or ():
                space.learn(step)
        divisors = map(meaning.value, meaning.denominators())
        steps = [space.facts[Fact(INVERTIBLE, divisor)] for divisor in divisors if not divisor.constant()]
        for goal in meaning.claim.goals:
            self.stuck = goal
            if (found := self._prove(goal)) is None:
                return None
            steps += found
        return steps

    def _prove(self, statement: Statement) -> list[ProofStep] | None:
        space, steps = self.space, []
        facts = self.meaning.facts(statement)
        sides = [Shown(self.meaning.value(term), term) for term in statement.sides]
        for fact in facts:
            match fact.kind:
                case FactKind.ZERO:
                    is_equation = statement.predicate == Predicate.EQUAL
                    left, right = sides if is_equation else property_sides(statement, sides[0], fact)
                    step = prove_equal(space, left, right)
                case FactKind.SEMIDEFINITE:
                    step = self._semidefinite(statement, sides, fact)
                case FactKind.INVERTIBLE:
                    step = establish(space, fact.matrix)
                case FactKind.BASIS | FactKind.DIAGONAL:
                    step = space.facts.get(fact)
                case _:
                    assert_never(fact.kind)
            if step is None:
                return None
            steps.append(step)
        return steps

    def _semidefinite(self, statement: Statement, sides: list[Shown], fact: Fact) -> ProofStep | None:
        term = sides[0].term
        if len(sides) == 2 and sides[1].value:
            term = Term(Op.ADD, (term, Term(Op.NEG, (sides[1].term,), term.shape)), term.shape)
        zero = Term(Op.ZEROS, (), term.shape)
        weak = Statement(Predicate.AT_LEAST, statement.sides if len(sides) == 2 else (term, zero))
        self.space.complete(self.plan.effort // 2)
        return Positivity(self.space).prove(Shown(fact.matrix, term), self.plan.depth, weak)
