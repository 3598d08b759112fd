"""Turns an equation that reduces to zero into a chain for students, which keeps names as long as it can.

Before an abbreviation is opened, any short product that simplifies, such as H X or X'e, becomes a lemma.
"""

from collections.abc import Iterator
from functools import cache

from exactreg.proof.kernel.polynomials import CUT, LOOP, Monomial, Named, Polynomial
from exactreg.proof.search.matrix.chains import End, advance, chain_step, differing, joined
from exactreg.proof.search.matrix.completion import System
from exactreg.proof.search.matrix.rewriting import Rewrite, Rule
from exactreg.proof.search.matrix.words import (
    as_polynomial,
    holds_abbreviation,
    letter_polynomial,
    single_letter,
)
from exactreg.proof.search.steps import ProofStep, Shown, Side, holds_polynomial
from exactreg.proof.syntax.terms import Op, Term

_LONGEST_WINDOW = 4
_MOST_TERMS = 24  # Past this, looking for lemmas costs more than they save the reader.


class Explainer:
    def __init__(self, system: System, known: dict[Polynomial, ProofStep], terse: bool = False) -> None:
        self.system = system
        self.meaning = system.ordering.meaning
        self.known = known
        self.terse = terse  # Nobody will read the chain, so no lemma is sought to shorten it.
        self._pending: list[Polynomial] = []
        self._lemmas: dict[Polynomial, Rule | None] = {}

    def explain(self, left: Side, right: Side) -> ProofStep:
        ends = End(left), End(right)
        goal = ends[0].start.value - ends[1].start.value
        self._pending.append(goal)
        if not goal:
            self._open_transposed_name(*ends)
        while ends[0].last.value != ends[1].last.value:
            self.meaning.budget.check()
            if not self._shortcut(*ends):
                advance(*ends, self.system, self.system.move)
                for end, other in (ends, ends[::-1]):
                    self._finish_opening(end, other)
                    self._show_substitution(end)
        self._pending.pop()
        # Simplifying reads better than its reverse, so start from the side that has more of it.
        first, second = ends[::-1] if len(ends[1].links) > 2 * len(ends[0].links) + 1 else ends
        return chain_step(left, right, first.start, joined(first, second))

    def _finish_opening(self, end: End, other: End) -> None:
        """A name for a product is opened throughout: HH is XGX'XGX', not XGX'H."""
        if not end.links or not end.links[-1][0]:
            return
        _, rule, _ = end.links[-1][0][0]
        while rule.unfolds and len(rule.tail.terms) == 1:
            (_, monomials), _ = differing(end, other)
            if not (moves := self._moves(rule, monomials)):
                return
            end.rewrite(moves)

    def _moves(self, rule: Rule, monomials: list[Monomial]) -> dict[Monomial, Rewrite]:
        return {m: move for m in monomials if (move := self.system.move_by(rule, m))}

    def _open_transposed_name(self, *ends: End) -> None:
        """Expand the abbreviation in a goal such as H' = H, which would otherwise be proved in no steps."""
        if any(end.start.term.op == Op.TRANSPOSE for end in ends):
            for end in ends:
                moves = {m: self.system.move(m) for m in end.last.value.terms}
                if opened := {m: move for m, move in moves.items() if move and move.rule.unfolds}:
                    end.rewrite(opened)
                    self._show_substitution(end)
                    end.multiply_out()

    def _show_substitution(self, end: End) -> None:
        """Show a first substitution in place, as (y - Xb)'(y - Xb), before it is multiplied out."""
        if not end.links or any(uses for uses, _ in end.links[:-1]) or not end.links[-1][0]:
            return
        uses, line = end.links[-1]
        rule = uses[0][1]
        letter = single_letter(rule.head) or single_letter(rule.head.T)
        if not rule.unfolds or letter is None or holds_polynomial(end.start.term):
            return
        term = _substituted(end.start.term, letter.key, self.meaning.let[letter.key])
        if all(not holds_polynomial(node) for node in term.walk()) and self.meaning.value(term) == line.value:
            end.links = [(uses, Shown(line.value, term))]

    def _shortcut(self, left: End, right: End) -> bool:
        sides = differing(left, right)
        if sum(len(monomials) for _, monomials in sides) > _MOST_TERMS:
            return False
        for rule in self._candidates([m for _, monomials in sides for m in monomials]):
            for end, monomials in sides:
                moves = self._moves(rule, monomials)
                if moves and self._keeps_provable(end.last.value, rule, moves):
                    rule.step()
                    end.rewrite(moves)
                    return True
        return False

    def _keeps_provable(self, line: Polynomial, rule: Rule, moves: dict[Monomial, Rewrite]) -> bool:
        """Whether the goal still reduces to zero after a lemma. With incomplete rules, it may not."""
        if any(rule.polynomial.ratio(goal) or rule.polynomial.ratio(goal.T) for goal in self._pending):
            return False
        terms = line.terms
        change = [(new, terms[m] * c) for m in moves for new, c in moves[m].context.around(rule.polynomial)]
        return not self.system.normal(self.meaning.collect(line.shape, change))

    def _candidates(self, monomials: list[Monomial]) -> Iterator[Rule]:
        yield from self.system.named
        if self.terse or any((move := self.system.move(m)) and not move.rule.unfolds for m in monomials):
            return
        for length in range(1, _LONGEST_WINDOW + 1):
            for window in dict.fromkeys(w for m in monomials for w in self._windows(m, length)):
                if window not in self._lemmas:
                    self._lemmas[window] = self._lemma(window)
                if rule := self._lemmas[window]:
                    yield rule

    def _windows(self, monomial: Monomial, length: int) -> Iterator[Polynomial]:
        """Its runs of this many letters, and its traces of that length, that hold an abbreviation."""
        for strand in (*monomial[0].split(CUT), *monomial[1]):
            if strand.startswith(LOOP):
                strand = strand[1:]
                if len(strand) == length and holds_abbreviation(self.meaning, strand):
                    yield as_polynomial(self.meaning, CUT, (LOOP + strand,))
                strand += strand[: length - 1] * (len(strand) >= length)
            for at in range(len(strand) - length + 1 if length > 1 else 0):
                if holds_abbreviation(self.meaning, run := strand[at : at + length]):
                    yield letter_polynomial(self.meaning, run)

    def _simpler(self, window: Polynomial) -> Polynomial | None:
        """What the window equals, if that is a number, a lighter letter or a shorter product."""
        system = self.system
        normal = system.normal(window)
        if all(self.meaning.letters[c].kind == Named.DIMENSION for c in normal.letters()):
            return normal
        for character, letter in list(self.meaning.letters.items()):
            if window.shape in (letter.shape, letter.shape[::-1]):
                plain = letter_polynomial(self.meaning, character)
                if system.ordering.heaviest(plain) < system.ordering.heaviest(window):
                    for way in (plain, plain.T):
                        if way.shape == window.shape and system.normal(way) == normal:
                            return way
        return normal if len(normal.terms) == 1 and len(_spelt(normal)) < len(_spelt(window)) else None

    def _lemma(self, window: Polynomial) -> Rule | None:
        simple = self._simpler(window)
        if simple is None:
            return None

        @cache
        def step() -> ProofStep:
            difference = window - simple
            if difference not in self.known and difference.T not in self.known:
                # Incomplete rules may prove an equation and not its transpose.
                ways = ((window, simple), (window.T, simple.T))
                sides = min(((a, b) for a, b in ways if not self.system.normal(a - b)), key=_transposes)
                self.known[sides[0] - sides[1]] = self.explain(*sides)
            return self.known.get(difference) or self.known[difference.T]

        return Rule(window - simple, next(iter(window.terms)), step)


def _spelt(polynomial: Polynomial) -> str:
    """Every letter of every term."""
    text = "".join(word + "".join(scalars) for word, scalars in polynomial.terms)
    return text.replace(CUT, "").replace(LOOP, "")


def _transposes(sides: tuple[Polynomial, Polynomial]) -> int:
    """Count the transposes, so that a lemma is stated as HX = X rather than X'H = X'."""
    return sum(ord(character) & 1 for side in sides for character in _spelt(side))


def _substituted(term: Term, name: str, body: Term) -> Term:
    if term.op == Op.NAME:
        return body if term.value == name else term
    if term.op in (Op.ADD, Op.NEG, Op.MUL, Op.TRANSPOSE, Op.TRACE, Op.POWER):
        return term._replace(operands=tuple(_substituted(part, name, body) for part in term.operands))
    return term
