"""Proves an optimum by completing the square about the claimed point.

A variable under a logarithm, such as a variance, gives a multiple of t - 1 - log t instead of a square.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from exactreg.errors import require
from exactreg.proof.kernel.polynomials import LOOP, LetterKind, Polynomial, quotient
from exactreg.proof.kernel.rules.calculus import replaced
from exactreg.proof.language import shapes
from exactreg.proof.language.terms import ONE, OPTIMA, SCALAR, Op, Predicate, Statement, Term
from exactreg.proof.search import words
from exactreg.proof.search.building import UNIT, minus, multiple, over, plus, times
from exactreg.proof.search.derivatives import Slopes, opened
from exactreg.proof.search.logarithms import coefficient, excess, log_of
from exactreg.proof.search.obligations import Prover
from exactreg.proof.search.powers import powers_of
from exactreg.proof.search.roots import positive
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.search.writing import Terms


class Part(NamedTuple):
    """A summand of the difference, and the witness that it vanishes only with its side."""

    term: Term
    witness: dict[str, object]


def by_optimum(prover: Prover, statement: Statement) -> list[ProofStep] | None:
    if statement.predicate not in OPTIMA:
        return None
    objective, *rest = statement.sides
    point = dict(zip(rest[: len(rest) // 2], rest[len(rest) // 2 :]))
    written, signs = opened(prover, objective, point), None
    factors = powers_of(written, prover.claim.let)
    if any(factor.op == Op.EXP for factor in factors):
        if not (signs := positive(prover, objective)):
            return None
        logs = (multiple(p, f.operands[0] if f.op == Op.EXP else log_of(f)) for f, p in factors.items())
        objective, written = log_of(objective), plus(*logs)
    sides = [objective, replaced(objective, point, prover.claim)]
    value = prover.meaning.value(written)
    if statement.predicate == Predicate.ARGMAX:
        sides, value = sides[::-1], -value
    search = _Completion(prover, point, value)
    logs_held = prover.claim.reachable(n for n in prover.claim.reachable([written]) if n.op == Op.LOG)
    scales = [variable for variable in logs_held if variable in point]
    squares = search.squares([variable for variable in point if variable not in scales])
    for bounds in product(*(list(search.bounds(variable, written)) for variable in scales)):
        parts = [*bounds, *squares]
        total = plus(*(part.term for part in [*squares, *bounds]))
        if premise := prover.equal(minus(*sides), total):
            witness = {"parts": [part.witness for part in parts], "positive": signs}
            return [prover.step(statement, "optimum", premise, **witness)]
    return None


class _Completion:
    """`value` is the objective to minimise, with its variables in no abbreviation."""

    def __init__(self, prover: Prover, point: dict[Term, Term], value: Polynomial) -> None:
        self.prover, self.meaning, self.point, self.value = prover, prover.meaning, point, value
        self.write = Terms(prover.meaning).polynomial

    def _signs(self, term: Term) -> list[ProofStep] | None:
        if term == UNIT or term.op == Op.IDENTITY:
            return None
        signs = positive(self.prover, term)
        require(signs, "A coefficient is not known to be positive.")
        return signs

    def bounds(self, variable: Term, written: Term) -> Iterator[Part]:
        """c(t - 1 - log t), where t compares a variable, or its square, with its optimal value."""
        claim, meaning = self.prover.claim, self.meaning
        own = variable if variable.shape == SCALAR else shapes.unary(Op.DET, variable)
        multiples = [
            coefficient(self.value, meaning.value(log)).times(
                powers_of(log.operands[0], claim.let).get(own, 0)
            )
            for log in {meaning.value(n): n for n in claim.reachable([written]) if n.op == Op.LOG}.values()
        ]
        for scaled in (
            n for n in claim.reachable([written]) if n.op == Op.LOG and n.operands[0].op == Op.DET
        ):
            if variable.shape == SCALAR and variable in claim.reachable([scaled]):  # As in log det(vV).
                size = meaning.size(scaled.operands[0].operands[0].shape[0])
                multiples.append(size * coefficient(self.value, meaning.value(scaled)))
        weight = meaning.sum(SCALAR, multiples)
        if not weight:
            return
        pair = [self.point[variable], variable]
        if not self.prover.space.numerics.may_be_semidefinite(weight) or max(weight.terms.values()) < 0:
            weight, pair = -weight, pair[::-1]
        if variable.shape == SCALAR and shapes.power(variable, 2) in claim.reachable([written]):
            weight, pair = weight.times(quotient(1, 2)), [shapes.power(each, 2) for each in pair]
        above, below = (positive(self.prover, each) for each in pair)
        if above and below:
            factor = self.write(weight)
            witness = {"side": minus(*pair), "above": above, "below": below, "weight": self._signs(factor)}
            yield Part(times(factor, excess(self.prover, *pair)), dict(witness))

    def squares(self, variables: list[Term]) -> list[Part]:
        """One square for each variable. The last holds just one, and each before it one more."""
        if not variables:
            return []
        if any(variable.shape[1] != ONE for variable in variables):
            return [self._traced(variable) for variable in variables]
        slopes = [Slopes(self.prover, variable) for variable in variables]
        gradients = [each.jacobian(self.value).T.times(quotient(1, 2)) for each in slopes]
        weight, flat = self._scaled([each.jacobian(gradient) for gradient in gradients for each in slopes])
        rows = [flat[at : at + len(slopes)] for at in range(0, len(flat), len(slopes))]
        moves = [minus(variable, self.point[variable]) for variable in variables]
        parts, pivots = [], list[Term]()
        for at, row in enumerate(rows):
            core, side = self._named(row[at], pivots), moves[at]
            inverse = self.meaning.apply(LetterKind.INV, self.meaning.value(core))
            for later in range(at + 1, len(rows)):
                if row[later]:
                    shift = self._named(inverse * row[later], [])
                    side = plus(side, times(shift, moves[later]))
                    for other in range(at + 1, len(rows)):
                        rows[other][later] -= row[other].T * inverse * row[later]
            parts.append(self._square(weight, core, side))
            pivots.append(core)
        return parts[::-1]

    def _scaled(self, matrices: list[Polynomial]) -> tuple[Term, list[Polynomial]]:
        """A factor such as 1/(2v) that all the matrices have, and the matrices without it."""
        require(matrices[0], "The objective is not quadratic.")
        kinds = (LetterKind.INV,)
        common = [
            s
            for s in words.common_scalars(matrices[0])
            if words.letter_of(self.meaning, s[-1]).kind in kinds and len(s) == 1
        ]
        for matrix in filter(None, matrices):
            common = [s for s in common if common.count(s) <= words.common_scalars(matrix).count(s)]
        number = min(map(abs, matrices[0].terms.values()))
        weight = words.scalar_polynomial(self.meaning, *common).times(number)
        return self.write(weight), [
            words.divided(m, tuple(common)).times(quotient(1, number)) for m in matrices
        ]

    def _named(self, matrix: Polynomial, pivots: list[Term]) -> Term:
        """The matrix as the claim has it, where the instances show that it does: Sxx for a centred sum."""
        claim, numerics = self.prover.claim, self.prover.space.numerics
        divisors = [node.operands[-1] for node in self.meaning.terms if node.op in (Op.DIV, Op.INV)]
        known = [
            *divisors,
            *(claim.leaves[name] for name in claim.let if claim.leaves[name] in self.meaning.terms),
        ]
        known = [term for term in known if claim.variables.isdisjoint(claim.names_in([term]))]
        known += [
            over(term, pivot) for term in known for pivot in pivots if pivot.shape == term.shape == SCALAR
        ]
        if not words.single_letter(matrix, LetterKind.DIMENSION, LetterKind.SYMBOL) and not matrix.constant():
            for term in known:
                values = (
                    numerics.values(self.meaning.value(term) - matrix) if term.shape == matrix.shape else ()
                )
                if (zeros := [not any(value.entries()) for value in values]) and all(zeros):
                    return term
        return self.write(matrix)

    def _square(self, weight: Term, core: Term, side: Term) -> Part:
        witness: dict[str, object] = {"side": side, "weight": self._signs(weight)}
        if side.shape == SCALAR:
            return Part(times(weight, core, shapes.power(side, 2)), {**witness, "core": self._signs(core)})
        if part := self._by_rows(weight, core, side, witness):
            return part
        middle = UNIT if core.op == Op.IDENTITY else core
        square = times(shapes.unary(Op.TRANSPOSE, side), middle, side)
        return Part(times(weight, square), {**witness, "core": self._signs(core)})

    def _by_rows(self, weight: Term, core: Term, side: Term, witness: dict[str, object]) -> Part | None:
        """A diagonal core that is written as a sum, as for the means of groups."""
        claim, size = self.prover.claim, side.shape[0]
        rows = [node for node in core.walk() if node.op == Op.ROW and node.shape[0] == size]
        if not rows:
            return None
        row, flipped = rows[0], shapes.unary(Op.TRANSPOSE, rows[0])
        columns = [leaf for leaf in claim.leaves.values() if leaf.shape == side.shape]
        for entry in [*(times(flipped, column) for column in columns), UNIT]:
            diagonal = shapes.summed(times(entry, times(row, flipped)), row.value)
            if self.prover.by_algebra(core, diagonal) and (signs := positive(self.prover, entry)):
                total = shapes.summed(times(entry, shapes.power(times(flipped, side), 2)), row.value)
                return Part(times(weight, total), {**witness, "core": signs, "rows": row, "sum": total})
        return None

    def _traced(self, variable: Term) -> Part:
        """The terms tr(A'WAP) in a matrix A, where one of W and P is the same in all."""
        meaning = self.meaning
        (letter,) = meaning.value(variable).letters()
        flipped, (rows, columns) = meaning.reversed(letter), variable.shape
        cores: dict[Polynomial, Polynomial] = {}
        for (_, scalars), c in self.value.terms.items():
            for loop in (s for s in scalars if s[0] == LOOP and letter in s and flipped in s):
                turn = next(each for each in words.rotations(loop[1:]) if each[0] == flipped)
                inner, outer = turn[1:].split(letter, 1)
                core = words.as_polynomial(
                    meaning, inner, tuple(s for s in scalars if s != loop), rows
                ).times(c)
                against = words.as_polynomial(meaning, outer, size=columns)
                cores[against] = cores.get(against, core.times(0)) + core
        require(len(cores) == 1, "The objective is not one trace of a square.")
        against, matrix = cores.popitem()
        weight, (matrix,) = self._scaled([matrix])
        side, middle, last = (
            minus(variable, self.point[variable]),
            self._named(matrix, []),
            self.write(against),
        )
        factors = [shapes.unary(Op.TRANSPOSE, side), middle, side, last]
        square = shapes.unary(Op.TRACE, times(*(factor for factor in factors if factor.op != Op.IDENTITY)))
        signs = {"weight": self._signs(weight), "core": self._signs(middle), "against": self._signs(last)}
        return Part(times(weight, square), {"side": side, **signs})
