"""Derivatives of polynomials in matrices. They say what to claim: the rule `algebra` does the checking."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction

from exactreg.errors import ExactregError, require
from exactreg.proof.kernel.polynomials import CUT, LOOP, Named, Polynomial
from exactreg.proof.search.matrix import words
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.substituting import replaced
from exactreg.proof.search.writing import Terms
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.indices import free_indices
from exactreg.proof.syntax.terms import ONE, SCALAR, Index, Op, Term


def opened(prover: Prover, term: Term, held: Collection[Term]) -> Term:
    """The term with each abbreviation written out that holds one of these nodes."""
    claim, bodies = prover.claim, dict[Term, Term]()
    for node in claim.reachable([term]):
        if node.op == Op.NAME and node.value in claim.let and any(t in held for t in claim.reachable([node])):
            bodies[node] = replaced(claim.let[node.value], bodies, claim)
    return replaced(term, bodies, claim)


class Slopes:
    """Derivatives by one scalar or column, of what holds it in no abbreviation."""

    def __init__(self, prover: Prover, variable: Term) -> None:
        self.meaning, self.claim, self.variable = prover.meaning, prover.claim, variable
        self.terms = Terms(prover.meaning)

    def holds(self, word: str) -> bool:
        letters = word.replace(CUT, "").lstrip(LOOP)
        return self.variable in self.claim.reachable(map(self.terms.letter, letters))

    def jacobian(self, column: Polynomial) -> Polynomial:
        meaning, parts = self.meaning, []
        for (word, scalars), c in column.terms.items():
            for at, scalar in enumerate(scalars):
                if self.holds(scalar):
                    rest = Polynomial(meaning, column.shape, {(word, scalars[:at] + scalars[at + 1 :]): c})
                    parts.append(rest * self._of_scalar(scalar))
            if self.holds(word):
                parts.append(words.scalar_polynomial(meaning, *scalars).times(c) * self._of_column(word))
        return meaning.sum((column.shape[0], self.variable.shape[0]), parts)

    def _of_scalar(self, scalar: str) -> Polynomial:
        if len(scalar) == 1:
            return self._of_letter(scalar)
        require(scalar[0] != LOOP, "A trace is not differentiated.")
        row = words.letter_polynomial(self.meaning, scalar[0])
        slope = self.meaning.sum((ONE, self.variable.shape[0]), [])
        if self.holds(scalar[1:]):
            slope += row * self._of_column(scalar[1:])
        if self.holds(scalar[0]):
            column = words.letter_polynomial(self.meaning, scalar[1:])
            slope += column.T * self._of_letter(self.meaning.reversed(scalar[0]))
        return slope

    def _of_column(self, word: str) -> Polynomial:
        letters = word.replace(CUT, "")
        require(not self.holds(letters[:-1]), "A matrix is not differentiated.")
        slope = self._of_letter(letters[-1])
        return words.letter_polynomial(self.meaning, letters[:-1]) * slope if letters[:-1] else slope

    def _of_letter(self, character: str) -> Polynomial:
        meaning, itself = self.meaning, words.letter_polynomial(self.meaning, character)
        kind, key, _, _ = words.letter_of(meaning, character)
        if kind == Named.SYMBOL:
            return meaning.identity(itself.shape[0])
        if kind == Op.SUM:
            return self.summed(self.jacobian(key[0].T if ord(character) & 1 else key[0]), key[1])
        if kind == Op.E:
            slope = self.jacobian(key[0].T if ord(character) & 1 else key[0])
            return meaning.apply(Op.E, slope) if slope.is_random else slope
        if kind in (Op.VAR, Op.COV) and itself.shape == SCALAR:
            pairs = [(key[0], key[-1]), (key[-1], key[0])]
            slopes = [(other, self.jacobian(each).T) for other, each in pairs]
            moments = (
                meaning.apply(Op.VAR, a) if a == b else meaning.apply(Op.COV, a, b)
                for a, b in slopes
                if b.is_random
            )
            return meaning.sum((ONE, self.variable.shape[0]), moments)
        if kind == Op.LOG:
            return meaning.apply(Op.INV, key[0]) * self.jacobian(key[0])
        if kind == Op.SQRT:
            return meaning.apply(Op.INV, itself).times(Fraction(1, 2)) * self.jacobian(key[0])
        require(kind in (Op.EXP, Op.INV) and itself.shape == SCALAR, "It is not differentiated.")
        return (itself if kind == Op.EXP else -itself * itself) * self.jacobian(key[0])

    def summed(self, body: Polynomial, indices: tuple[Index, ...]) -> Polynomial:
        """A sum term by term, with the scalars that are the same in every row taken out."""
        if body.shape[0] == ONE != body.shape[1]:  # Claims write their sums as columns.
            return self.summed(body.T, indices).T
        meaning, parts = self.meaning, []
        for (word, scalars), c in body.terms.items():
            moving = tuple(s for s in scalars if self._moves(self.terms.word(s.lstrip(LOOP)), indices))
            part = words.scalar_polynomial(meaning, *(s for s in scalars if s not in moving)).times(c)
            inner = Polynomial(meaning, body.shape, {(word, moving): 1})
            if self._moves(term := self.terms.polynomial(inner), indices):
                inner = meaning.value(shapes.summed(term, indices))
            else:
                for index in indices:
                    part *= meaning.size(index.size)
            parts.append(part * inner)
        return meaning.sum(body.shape, parts)

    def _moves(self, term: Term, indices: tuple[Index, ...]) -> bool:
        return not free_indices(term, self.claim.let).isdisjoint(indices)


def worked_derivatives(prover: Prover, nodes: list[Term]) -> Iterator[Use]:
    """Each derivative written out, so that the algebra of matrices can go on from there."""
    worked: dict[Term, Term] = {}
    for node in nodes:
        if node.op == Op.DIFF and node.shape[1] == ONE:
            with suppress(ExactregError):
                body, variable = node.operands
                slopes = Slopes(prover, variable)
                body = opened(prover, replaced(body, worked, prover.claim), [variable])
                worked[node] = slopes.terms.polynomial(slopes.jacobian(prover.meaning.value(body)).T)
    inner = set(prover.claim.reachable(node.operands[0] for node in worked))
    for node, new in worked.items():
        if step := prover.by_algebra(node, new, idea="differentiate") if node not in inner else None:
            yield Use(step, node, new)
