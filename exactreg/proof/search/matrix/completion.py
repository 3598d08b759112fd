"""Buchberger completion: where two rules apply to one monomial, their results are equal: a new rule."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count

from exactreg.proof.kernel.polynomials import CUT, LOOP, Monomial, Polynomial
from exactreg.proof.search.matrix.chains import End, Link, advance, backwards, chain_step
from exactreg.proof.search.matrix.rewriting import Ordering, Rewrite, Rewriter, Rule
from exactreg.proof.search.matrix.words import Context, holds_abbreviation, matches, shape_of
from exactreg.proof.search.steps import ProofStep, shown
from exactreg.proof.syntax.terms import ONE

_MOST_TERMS = 200  # A longer consequence is never the one that a textbook proof needs.


class System(Rewriter):
    def __init__(self, ordering: Ordering) -> None:
        super().__init__(ordering, [])
        self.named: list[Rule] = []  # Equations as they were stated, where that was with abbreviations.
        self._unpaired: list[Rule] = []
        self._pairs: list[tuple[int, int, Monomial, Rule, Rule]] = []
        self._ticket = count()

    def copy(self) -> System:
        twin = System(self.ordering)
        twin.rules, twin.named = list(self.rules), list(self.named)
        twin._unpaired, twin._pairs, twin._ticket = list(self._unpaired), list(self._pairs), self._ticket
        return twin

    def add(self, step: ProofStep) -> None:
        if matrix := step.fact.matrix:
            rules = self._with_transpose(self.rule(matrix, lambda: step))
            for rule in rules:
                if not rule.unfolds and holds_abbreviation(self.algebra, rule.head.letters()):
                    self.named.append(rule)
            self._absorb(rules)

    def complete(self, pairs: int) -> int:
        """Examine up to this many pairs, stopping at the first new rule. Gives how many are left to spend."""
        while pairs:
            self._pair_up()
            if not self._pairs:
                return 0
            *_, monomial, first, second = heapq.heappop(self._pairs)
            if first in self.rules and second in self.rules and not self._is_redundant(monomial):
                pairs -= 1
                if self._resolve(monomial, first, second):
                    break
        return pairs

    def _with_transpose(self, rule: Rule) -> list[Rule]:
        flipped = rule.polynomial.T
        return [rule] if flipped.ratio(rule.polynomial) else [rule, self.rule(flipped, rule.step)]

    def _absorb(self, rules: list[Rule]) -> None:
        while rules:
            rule = rules.pop(0)
            if not rule.lead[0]:  # A multiple of the identity leads: its trace says as much.
                traced = shown(rule.tail.trace())
                rules += self._derive(rule.head.trace(), [([(1, rule, Context(outer=CUT))], traced)])
            elif self.move(rule.lead):
                rules += self._derive(rule.head, [([(1, rule, Context())], shown(rule.tail))])
            else:
                rules += self.install(rule)
                self._unpaired.append(rule)

    def _derive(self, start: Polynomial, middle: list[Link]) -> list[Rule]:
        """The rule that is left when both ends of a short chain are reduced, if any."""
        finish = middle[-1][1]
        moves: dict[Monomial, Rewrite] = {}
        remainder = self.reduce(start - finish.value, moves)
        if not remainder or len(remainder.terms) > _MOST_TERMS:
            return []

        @cache
        def step() -> ProofStep:
            left, right = End(start), End(finish)
            while advance(left, right, self, moves.get):
                pass
            return chain_step(rule.head, rule.tail, left.last, backwards(left) + middle + right.links)

        rule = self.rule(remainder, step)
        return self._with_transpose(rule)

    def _resolve(self, monomial: Monomial, first: Rule, second: Rule) -> bool:
        algebra = self.algebra
        shape = shape_of(algebra, monomial[0])
        whole = shown(Polynomial(algebra, shape, {monomial: 1}))
        rules = dict.fromkeys((first, second))
        (rule, context), *others = [(r, at) for r in rules for at in matches(algebra, r.lead, monomial)]
        start = algebra.collect(shape, context.around(rule.tail))
        found = False
        for other, place in others:
            finish = shown(algebra.collect(shape, place.around(other.tail)))
            new = self._derive(start, [([(-1, rule, context)], whole), ([(1, other, place)], finish)])
            found |= bool(new)
            self._absorb(new)
        return found

    def _is_redundant(self, monomial: Monomial) -> bool:
        """The chain criterion: a third rule in the middle splits the overlap into two shorter ones."""
        inner = monomial[0].strip(CUT)[1:-1]
        leads = (rule.lead for rule in self.rules)
        return not monomial[1] and any(word in inner and word != CUT and not s for word, s in leads)

    def _pair_up(self) -> None:
        while self._unpaired:
            rule = self._unpaired.pop()
            if rule.unfolds or rule not in self.rules:
                continue
            self.algebra.budget.check()
            for other in self.rules:
                if not other.unfolds and other not in self._unpaired:
                    overlaps = [*self._overlaps(rule, other), *self._overlaps(other, rule)]
                    for monomial in dict.fromkeys(overlaps):
                        size = len(monomial[0].replace(CUT, "")) + sum(map(len, monomial[1]))
                        heapq.heappush(self._pairs, (size, next(self._ticket), monomial, rule, other))

    def _overlaps(self, first: Rule, second: Rule) -> Iterator[Monomial]:
        """Monomials in which the two leads share something."""
        (a, s), (b, t) = first.lead, second.lead
        monomial, flip = self.algebra.monomial, self.algebra.reversed
        scalars = tuple((Counter(s) | Counter(t)).elements()) if s and t else s + t
        shares_scalar = len(scalars) < len(s) + len(t)
        if CUT not in (a, b):
            for at in range(1, len(a)):
                if b.startswith(a[at:]) and a[at:] != CUT:
                    word = a[:at] + b
                    yield monomial(word, scalars)
                    if CUT not in word:  # Under a trace, the other two ends may overlap as well.
                        for length in range(1, min(at, len(word) - len(a)) + 1):
                            if word.endswith(word[:length]):
                                looped = self.algebra.traced((word[:-length], scalars), ONE)
                                yield from (closed for closed, _ in looped)
            if b in a and first is not second:
                yield monomial(a, scalars)
            if shares_scalar and first.head.shape[1] == second.head.shape[0]:
                yield monomial(a + b, scalars)
        elif shares_scalar and first is not second:
            yield monomial(a if b == CUT else b, scalars)
        if b == CUT or not s:
            return
        if t and any(matches(self.algebra, (b, ()), (CUT, s))):
            yield monomial(a, scalars)
        if CUT in b[1:-1]:
            column, row = b.split(CUT)
            ends = any(way.endswith(column) for x in s if x[0] != LOOP for way in (x, flip(x)))
            if ends and a.endswith(CUT):
                yield monomial(a + row, scalars)
