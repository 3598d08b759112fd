"""The order of monomials, equations used as rewriting rules, and reduction to normal form."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from exactreg.proof.budget import ExhaustedError
from exactreg.proof.kernel import polynomials
from exactreg.proof.kernel.meaning import Meaning
from exactreg.proof.kernel.polynomials import CUT, LOOP, Monomial, Named, Polynomial, Rational, quotient
from exactreg.proof.search.matrix.words import Context, letter_of, matches
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.syntax.terms import SCALAR, Op

_MATRIX = 1 << 24
_SCALAR = 1 << 10
# The weight, the word, the scalars, and last the monomial itself.
SortKey: TypeAlias = tuple[int, tuple[str, str], list[tuple[str, str]], Monomial]
_MOST_TERMS = 50_000


class Ordering:
    """Monomials compare by the total weight of their letters. An abbreviation outweighs its definition.

    With `heavy_inverses`, an inverse is written in terms of simpler matrices wherever it can be. With
    `whole_blocks`, the blocks of a named stack are written in terms of the stack, and not the reverse.
    """

    def __init__(self, meaning: Meaning, heavy_inverses: bool = False, whole_blocks: bool = False) -> None:
        self.meaning = meaning
        self.heavy_inverses = heavy_inverses
        self._weights = {CUT: 0, LOOP: 0}
        self._keys: dict[Monomial, SortKey] = {}
        self._unmark: dict[int, int] = {}
        self._fixed: dict[str, int] = {}
        for name, body in meaning.let.items() if whole_blocks else ():
            if body.op == Op.HSTACK:
                self._fixed[name] = _MATRIX
                self._fixed.update({part.value: 3 * _MATRIX for part in body.operands if part.op == Op.NAME})

    def key(self, monomial: Monomial) -> SortKey:
        if monomial not in self._keys:
            word, scalars = monomial
            weight = sum(map(self._weight, word + "".join(scalars)))
            strands = sorted(map(self._strand, scalars))
            self._keys[monomial] = weight, self._marks_last(word), strands, monomial
        return self._keys[monomial]

    def heaviest(self, polynomial: Polynomial) -> int:
        return max((self.key(monomial)[0] for monomial in polynomial.terms), default=0)

    def _marks_last(self, word: str) -> tuple[str, str]:
        """A key in which transposes only break ties, so that S' = S simplifies a scalar read either way."""
        return word.translate(self._unmark), word

    def _strand(self, scalar: str) -> tuple[str, str]:
        if scalar[0] == LOOP:
            return self._marks_last(scalar)
        return min(self._marks_last(scalar), self._marks_last(self.meaning.reversed(scalar)))

    def _weight(self, character: str) -> int:
        if character not in self._weights:
            code = ord(character) & ~1
            self._unmark[code + 1] = code
            weight = self._own(chr(code)) + code - polynomials.FIRST_LETTER + 1
            self._weights[chr(code)] = self._weights[chr(code + 1)] = weight
        return self._weights[character]

    def _own(self, character: str) -> int:
        kind, key, shape, _ = self.meaning.letters[character]
        if kind in (Named.SYMBOL, Named.LET) and key in self._fixed:
            return self._fixed[key]
        match kind:
            case Named.SYMBOL | Named.DIMENSION | Op.PI | Op.ROW:
                return _SCALAR if shape == SCALAR else _MATRIX
            case Named.LET:
                body = self.meaning.value(self.meaning.let[key])
                # Under a trace, a multiple of the identity turns into a size, which must be lighter too.
                return self.heaviest(body) + 2 * _SCALAR * any(not word for word, _ in body.terms)
            case Op.ONES:
                return _MATRIX * (2 * len(key.multiples) + 2 * (key.constant != 0) - 1)
            case Op.WITHOUT:
                return 2 * _MATRIX  # So WW' is written as I - uu', and not the reverse.
            case Op.SPAN:
                return _MATRIX // 8
            case Op.INV | Op.PINV:
                inner = self.heaviest(key[0])
                if self.heavy_inverses:
                    return inner * (8 + inner // _MATRIX).bit_length() ** 2
                return _SCALAR if inner < _MATRIX // 16 else _MATRIX
            case Op.RANK | Op.DET:
                return 64 * (_MATRIX + sum(map(self.heaviest, key)))
            case Op.SQRT | Op.LOG | Op.EXP:
                return _SCALAR + self.heaviest(key[0])
            case Op.SUM | Op.DIFF:
                return 64 * (_MATRIX + self.heaviest(key[0]))
            case Op.E | Op.VAR | Op.COV:
                moments = [m for law in self.meaning.claim.randoms for m in (law.mean, law.cov) if m]
                return 64 * (_MATRIX + sum(map(self.heaviest, [*key, *map(self.meaning.value, moments)])))
            case _:
                raise AssertionError(f"No letter stands for {kind}.")


class Rule:
    """lead = tail. `step` proves that or its transpose, and is called only if the proof needs it."""

    def __init__(self, polynomial: Polynomial, lead: Monomial, step: Callable[[], ProofStep]) -> None:
        self.polynomial = polynomial.times(quotient(1, polynomial.terms[lead]))
        self.lead = lead
        self.head = Polynomial(polynomial.algebra, polynomial.shape, {lead: 1})
        self.tail = self.head - self.polynomial
        self.step = step
        word, scalars = lead
        # Text that any monomial it applies to must hold.
        self.probe = max(word.split(CUT), key=len) or (scalars[0].lstrip(LOOP) if scalars else "")
        letters = (word + "".join(scalars)).replace(CUT, "")
        self.unfolds = len(letters) == 1 and letter_of(polynomial.algebra, letters).kind == Named.LET


class Rewrite(NamedTuple):
    """What a rule turns one monomial into."""

    rule: Rule
    context: Context
    result: list[tuple[Monomial, Rational]]


class Rewriter:
    """Reduces polynomials by rules. Each monomial has at most one rewrite, so reduction is linear."""

    def __init__(self, ordering: Ordering, rules: list[Rule]) -> None:
        self.ordering = ordering
        self.algebra = ordering.meaning
        self.rules = rules
        self._moves: dict[Monomial, Rewrite | None] = {}
        self._normal: dict[Polynomial, Polynomial] = {}

    def rule(self, polynomial: Polynomial, step: Callable[[], ProofStep]) -> Rule:
        return Rule(polynomial, max(polynomial.terms, key=self.ordering.key), step)

    def install(self, rule: Rule) -> list[Rule]:
        """Add a rule, and give those that it supersedes. Abbreviations open last, outermost first."""
        retired = [old for old in self.rules if self.move_by(rule, old.lead)]
        kept = [old for old in self.rules if old not in retired]
        key = self.ordering.key
        self.rules = sorted([*kept, rule], key=lambda r: (r.unfolds, -key(r.lead)[0] * r.unfolds))
        lasting = {rule for rule in kept if not rule.unfolds}
        self._moves = {m: move for m, move in self._moves.items() if move and move.rule in lasting}
        self._normal = {}
        return retired

    def move_by(self, rule: Rule, monomial: Monomial) -> Rewrite | None:
        key = self.ordering.key
        for context in matches(self.algebra, rule.lead, monomial):
            result = list(context.around(rule.tail))
            # A scalar reads in both directions, so a reordering of its letters may not simplify it.
            if all(key(new) < key(monomial) for new, _ in result):
                return Rewrite(rule, context, result)
        return None

    def move(self, monomial: Monomial) -> Rewrite | None:
        if monomial not in self._moves:
            word, scalars = monomial
            closed = " ".join(scalar[1:] * 2 if scalar[0] == LOOP else scalar for scalar in scalars)
            text = f"{word} {closed} {self.algebra.reversed(closed)}"
            moves = (self.move_by(rule, monomial) for rule in self.rules if rule.probe in text)
            self._moves[monomial] = next(filter(None, moves), None)
        return self._moves[monomial]

    def normal(self, polynomial: Polynomial) -> Polynomial:
        if polynomial not in self._normal:
            self._normal[polynomial] = self.reduce(polynomial, {})
        return self._normal[polynomial]

    def reduce(self, polynomial: Polynomial, record: dict[Monomial, Rewrite]) -> Polynomial:
        key, check = self.ordering.key, self.algebra.budget.check
        waiting = dict(polynomial.terms)
        queue = sorted(map(key, waiting))
        done = {}
        while queue:
            monomial = queue.pop()[-1]
            coefficient = waiting.pop(monomial)
            if not coefficient:
                continue
            check()
            move = self.move(monomial)
            if move is None:
                done[monomial] = coefficient
                continue
            record[monomial] = move
            for new, factor in move.result:
                if new not in waiting:
                    insort(queue, key(new))
                waiting[new] = waiting.get(new, 0) + coefficient * factor
            if len(waiting) > _MOST_TERMS:
                raise ExhaustedError(f"Multiplying out gives over {_MOST_TERMS:,} terms.")
        return Polynomial(self.algebra, polynomial.shape, done)
