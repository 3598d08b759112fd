"""Rules for logarithms and optima. A logarithm is known only where its argument is positive."""

from math import prod

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact, Meaning
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.kernel.steps import Facts, Step, zero
from exactreg.proof.syntax.canonical import MAX_POWER
from exactreg.proof.syntax.terms import MOMENTS, OPTIMA, SCALAR, Op, Predicate, Term, general_indices
from exactreg.refusals import Record, field, require


class Rules(Step):
    def positive(self, key: str, record: Record, scalar: bool = False) -> Polynomial:
        """The matrix that two cited steps show to be semidefinite and invertible."""
        require(len(numbers := field(record, key, list)) == 2, f"{key!r} must cite two steps")
        a, b = map(self.cite, numbers, (SEMIDEFINITE, INVERTIBLE))
        require(a == b and (a.shape == SCALAR or not scalar), f"{key!r} does not show one thing positive")
        return a

    def by_logarithms(self) -> Facts:
        """Two products of powers are equal just when their logarithms are. Each equation gives the other."""
        (a, log_a), (b, log_b) = self.product_and_log("left"), self.product_and_log("right")
        known = self.premises(ZERO)[0] if self.sources else self.meaning.number(0)
        gaps = [a - b, log_a - log_b]
        return zero(*(other for gap, other in (gaps, gaps[::-1]) if gap.ratio(known)))

    def product_and_log(self, key: str) -> tuple[Polynomial, Polynomial]:
        apply, whole, logs = self.meaning.apply, self.meaning.number(1), self.meaning.number(0)
        for factor in self.records(key):
            if "exp" in factor:
                base = apply(Op.EXP, log := self.matrix("exp", factor))
            else:
                log = apply(Op.LOG, base := self.positive("of", factor, scalar=True))
            require(abs(power := field(factor, "power", int)) <= MAX_POWER, "a power is too high")
            logs += log.times(power)  # This refuses any but a scalar.
            whole = prod([apply(Op.INV, base) if power < 0 else base] * abs(power), start=whole)
        return whole, logs

    def by_determinant_scale(self) -> Facts:
        """det(cA) = cⁿ det(A)"""
        apply, c, a = self.meaning.apply, self.positive("scale", self.record, scalar=True), self.matrix("of")
        power = apply(Op.EXP, self.meaning.size(a.shape[0]) * apply(Op.LOG, c))
        return zero(apply(Op.DET, c * a) - power * apply(Op.DET, a))

    def by_log_bound(self) -> Facts:
        """For scalars, log t ≤ t − 1."""
        a, b = self.positive("above", self.record), self.positive("below", self.record)
        yield Fact(SEMIDEFINITE, divergence(self.meaning, a, b))

    def by_optimum(self) -> Facts:
        """The objective differs from its value at the point by `parts`, which vanish together only there.

        That the point is in range is one of the claim's requirements.
        """
        value, theory, (predicate, (objective, *rest)) = self.value, self.theory, self.statement
        require(predicate in OPTIMA and self.statement in theory.goals, "this is not a claimed optimum")
        point = dict(zip(rest, rest[len(rest) // 2 :]))
        names = {variable.value for variable in point}
        laws = theory.moments if any(node.op in MOMENTS for node in theory.reachable([objective])) else []
        fixed = [*point.values(), *laws, *(side for given in theory.given for side in given.sides)]
        require(names.isdisjoint(theory.names_in(fixed)), "the point, a given or a law depends on a variable")
        require(not theory.is_random(*point), "a variable is random")
        if "positive" in self.record:
            require(self.positive("positive", self.record) == value(objective), "it is not the objective")
            objective = Term(Op.LOG, (objective,), SCALAR)
        gap = value(objective) - self.at(objective, point)
        gap, settled = gap if predicate == Predicate.ARGMIN else -gap, dict[Term, Term]()
        for part in self.records("parts"):
            excess = self.part(part)
            gap -= self.positive("weight", part, scalar=True) * excess if "weight" in part else excess
            require(not general_indices(term := self.term("side", part)), "'side' has an index for every row")
            # Where the part vanishes so does its side, and that may settle one more variable.
            side = self.at(term, settled)
            for variable, a, b in ((each, value(each), value(point[each])) for each in point):
                is_positive = Predicate.POSITIVE in theory.symbols[variable.value].assume
                if side.ratio(a - b) or (is_positive and side.ratio(a * a - b * b)):
                    settled[variable] = point[variable]
        require(len(settled) == len(point), "the parts may vanish elsewhere")
        require(not gap or gap.ratio(*self.premises(ZERO)), "the parts do not add up to the difference")
        require(not any(a.restricts(names, theory) for a in self.assumptions), "a variable is restricted")
        yield self.fact

    def at(self, term: Term, point: dict[Term, Term]) -> Polynomial:
        """The value with other terms for some symbols. An abbreviation that holds one is opened."""
        found = {variable: self.value(value) for variable, value in point.items()}
        in_the_way = (Op.DIFF, *MOMENTS) if self.theory.is_random(*point.values()) else (Op.DIFF,)
        for node in self.theory.reachable([term]):
            if not found.keys().isdisjoint(inner := self.theory.parts(node)):
                require(node.op not in in_the_way, "a moment or a derivative is in the way")
                parts = [found[each] if each in found else self.value(each) for each in inner]
                found[node] = parts[0] if node.op == Op.NAME else self.meaning.operated(node, parts)
        return found.get(term, self.value(term))

    def part(self, part: Record) -> Polynomial:
        """A number that is positive unless the part's side is zero."""
        side = self.matrix("side", part)
        if "above" in part:
            a, b = self.positive("above", part), self.positive("below", part)
            require(side == a - b, "'side' is not the difference")
            return divergence(self.meaning, a, b)
        if "rows" in part:
            row, total = self.term("rows", part), self.term("sum", part)
            require(row.op == Op.ROW and side.shape == row.shape, "'rows' does not pick the side's entries")
            require(total.op == Op.SUM and total.value == row.value, "'sum' is not over those rows")
            entry, core = self.value(row).T * side, self.positive("core", part, scalar=True)
            require(self.value(total.operands[0]) == core * entry * entry, "'sum' has other terms")
            return self.value(total)
        square = side.T @ self.positive("core", part) @ side if "core" in part else side.T * side
        return (square @ self.positive("against", part) if "against" in part else square).trace()


def divergence(meaning: Meaning, a: Polynomial, b: Polynomial) -> Polynomial:
    """The sum of t - 1 - log t over the eigenvalues t of inv(B)A. It is positive, unless A = B."""
    dets = meaning.apply(Op.DET, a), meaning.apply(Op.DET, b)
    first, second = (meaning.number(0) if d.constant() == 1 else meaning.apply(Op.LOG, d) for d in dets)
    return (meaning.apply(Op.INV, b) @ a).minus_identity().trace() - first + second
