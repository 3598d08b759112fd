"""What is known so far in one attempt at a proof."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Sequence
from itertools import combinations
from typing import Any

from exactreg.proof.kernel.meaning import INVERTIBLE, ZERO, Fact, Meaning
from exactreg.proof.kernel.polynomials import Named, Polynomial
from exactreg.proof.search.matrix.completion import System
from exactreg.proof.search.matrix.explaining import Explainer
from exactreg.proof.search.matrix.rewriting import Ordering
from exactreg.proof.search.matrix.words import letter_polynomial
from exactreg.proof.search.numerics import Numerics
from exactreg.proof.search.steps import ProofStep, Shown, Side, equation, shown, stating
from exactreg.proof.syntax.terms import LAWS, ONE, Op, Predicate, Size, Term

BRIEF = 40  # Pairs of rules to examine for a side condition.


class Workspace:
    def __init__(self, meaning: Meaning, ordering: Ordering, numerics: Numerics, effort: int) -> None:
        self.meaning = meaning
        self.numerics = numerics
        self.effort = effort
        self.terse = False  # Whether the proof is only to be checked, and not read.
        self.system = System(ordering)
        self.facts: dict[Fact, ProofStep] = {}  # All but equations.
        self.equations: dict[Polynomial, ProofStep] = {}
        self.stated: list[ProofStep] = []  # The equations that were made rules.
        # A search for a short proof, which goes before completion where a subject provides one.
        self.shortcut: Callable[[Workspace, Side, Side], ProofStep | None] | None = None
        self.inverses: dict[Polynomial, Polynomial] = {}  # Those whose equations are among the rules.
        self.partitions: list[list[Polynomial]] = []
        self.coefficients: list[Polynomial] = []  # Of the random vector, in variances.
        self.prepared: set[Term] = set()
        self.hinted: list[Term] = []  # The sides of hints.
        self.memory: dict[Hashable, Any] = {}  # For searches, which are not worth repeating.
        self.lemmas: set[ProofStep] = set()  # The hints that are proved. They serve as hypotheses do.
        self._introduced = 0

    def learn(self, step: ProofStep) -> ProofStep:
        if step.fact.kind != ZERO:
            return self.facts.setdefault(step.fact, step)
        self._introduce_letters()
        self.equations.setdefault(step.fact.matrix, step)
        self.stated = [*self.stated, step]
        self.system.add(step)
        self.memory = {}
        return step

    def is_left_to_chance(self, fact: Fact) -> bool:
        """Beside a law no hypothesis is about random values, so a random divisor is simply a proviso."""
        has_law = any(goal.predicate in LAWS for goal in self.meaning.claim.goals)
        return has_law and fact.kind == INVERTIBLE and fact.matrix.is_random and fact not in self.facts

    def known(self, kind: Predicate) -> list[ProofStep]:
        return [step for fact, step in self.facts.items() if fact.kind == kind]

    def normal(self, polynomial: Polynomial) -> Polynomial:
        self._introduce_letters()
        return self.system.normal(polynomial)

    def complete(self, pairs: int) -> None:
        self._introduce_letters()
        while pairs:
            pairs = self.system.complete(pairs)
        self.memory = {}

    def vanishes(self, polynomial: Polynomial, pairs: int = 0) -> bool:
        """Whether it reduces to zero, once up to so many pairs of rules have been examined."""
        remainder = self.normal(polynomial)
        while remainder and pairs:
            pairs = self.system.complete(pairs)
            remainder = self.normal(remainder) or self.normal(polynomial)
        return not remainder

    def equal(self, left: Side, right: Side, pairs: int = 0) -> ProofStep | None:
        difference = shown(left).value - shown(right).value
        if difference not in self.equations:
            if difference and self.shortcut and (step := self.shortcut(self, left, right)):
                return self.equations.setdefault(difference, step)
            if not self.vanishes(difference, pairs):
                return None
            step = Explainer(self.system, self.equations, self.terse).explain(left, right)
            if not difference:
                return step
            self.equations[difference] = step
        return self.equations[difference]

    def inverse_of(self, matrix: Polynomial) -> Polynomial | None:
        """The inverse of a matrix that is known to have one. From now on, its equations are rules."""
        if matrix.constant():
            return self.meaning.apply(Op.INV, matrix)
        if matrix not in self.inverses:
            if not (premise := self.facts.get(Fact(INVERTIBLE, matrix))):
                return None
            inverse = self.inverses[matrix] = self.meaning.apply(Op.INV, matrix)
            identity = self.meaning.identity(matrix.shape[0])
            for product in dict.fromkeys((inverse * matrix, matrix * inverse)):
                self.learn(equation(product, identity, "inverse", premise))
        return self.inverses[matrix]

    def by_cases(
        self, scalar: Polynomial, prove: Callable[[Workspace, ProofStep], ProofStep | None]
    ) -> ProofStep | None:
        """Prove one fact twice: with the scalar zero, and with it invertible."""
        cases = []
        for kind in (ZERO, INVERTIBLE):
            branch = copy.copy(self)
            branch.system = self.system.copy()
            branch.facts = dict(self.facts)
            branch.equations = dict(self.equations)
            branch.inverses = dict(self.inverses)
            branch.memory = {}
            supposed = branch.learn(stating(Fact(kind, scalar), "suppose"))
            branch.inverse_of(scalar)
            if not (step := prove(branch, supposed)):
                return None
            cases.append(step)
        return ProofStep(cases[0].statement, cases[0].fact, "cases", cases, {"of": scalar})

    def add_partition(self, sizes: Sequence[Size], with_ones: bool) -> None:
        meaning = self.meaning
        selectors = meaning.selectors(sizes)
        if selectors in self.partitions:
            return
        self.partitions.append(selectors)
        whole = selectors[0].shape[0]
        stack = Term(Op.VSTACK, tuple(Term(Op.ZEROS, (), (size, ONE)) for size in sizes), (whole, ONE))
        sides = [(j.T * j, meaning.identity(j.shape[1])) for j in selectors]
        sides += [(i.T * j, (i.T * j).times(0)) for i, j in combinations(selectors, 2)]
        sides.append((meaning.sum((whole, whole), [j * j.T for j in selectors]), meaning.identity(whole)))
        if with_ones:
            pieces = [j * meaning.ones(j.shape[1]) for j in selectors]
            sides.append((meaning.ones(whole), meaning.sum((whole, ONE), pieces)))
        for left, right in sides:
            self.learn(equation(left, right, "blocks", of=stack))

    def _introduce_letters(self) -> None:
        """Learn the equations that come with each new letter."""
        meaning = self.meaning
        if self._introduced == len(meaning.letters):
            return
        new = list(meaning.letters.items())[self._introduced :]
        self._introduced = len(meaning.letters)
        for character, (kind, key, shape, _) in new:
            p = letter_polynomial(meaning, character)
            if kind == Named.LET:
                body = Shown(meaning.value(meaning.let[key]), meaning.let[key])
                self.learn(equation(Shown(p, Term(Op.NAME, (), shape, key)), body, "definition"))
            elif kind == Op.ONES:
                self.learn(equation(p.T * p, meaning.size(key), "ones", of=p))
            elif kind == Op.PINV:
                a = key[0]
                for left, right in ((a * p * a, a), (p * a * p, p), ((a * p).T, a * p), ((p * a).T, p * a)):
                    self.learn(equation(left, right, "penrose", of=a))
