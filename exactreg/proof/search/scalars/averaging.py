"""The next step with a mean, a variance or a covariance of scalars."""

from functools import cache

from exactreg.proof.search import building
from exactreg.proof.search.building import added, factors, fraction, raised
from exactreg.proof.search.scalars.lines import Line
from exactreg.proof.search.scalars.ratios import Ratio, constant
from exactreg.proof.search.scalars.summing import Summing
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Term


def mean(term: Term) -> Term:
    return Term(Op.E, (term,), SCALAR)


def covariance(left: Term, right: Term) -> Term:
    return Term(Op.VAR, (left,), SCALAR) if left == right else Term(Op.COV, (left, right), SCALAR)


class Averaging:
    def __init__(self, summing: Summing) -> None:
        self.summing, self.closed, self.ratios, self.theory = (
            summing,
            summing.closed,
            summing.ratios,
            summing.theory,
        )
        self.is_random = cache(self.theory.is_random)

    def is_declared(self, moment: Term) -> bool:
        """Whether the model states it."""
        return all(building.name_of(each) in self.theory.symbols for each in moment.operands)

    def step(self, moment: Term) -> Line | None:
        """A line for linearity, or for a moment of sums. None if an abbreviation must be opened first."""
        if any(operand.shape != SCALAR for operand in moment.operands):
            return None
        return self._mean(moment.operands[0]) if moment.op == Op.E else self._spread(moment)

    def _groups(self, term: Term) -> list[tuple[Ratio, Term]]:
        groups = self.ratios.gathered(self.ratios.of(term), self.is_random)
        found = [(coefficient, self.ratios.written(part)) for coefficient, part in groups]
        order = list(building.atoms(term))
        return sorted(
            found,
            key=lambda group: min(
                (order.index(a) for a in building.atoms(group[1]) if a in order), default=len(order)
            ),
        )

    def _mean(self, term: Term) -> Line | None:
        parts = factors(term)
        if len(parts) == 2 and all(map(self.is_random, parts)):
            first, second = parts
            means = raised(mean(first), 2) if first == second else fraction(mean(first), mean(second))
            return Line(
                added([covariance(first, second), means]),
                "second-moment" if first == second else "product-moment",
            )
        if term.op == Op.SUM:
            summand = self.summing.opened(term)
            parts = factors(summand.body)
            fixed = [part for part in parts if not self.is_random(part)]
            random = summand.body if not fixed else _product([part for part in parts if part not in fixed])
            return Line(self.summing.rebuilt(summand, fraction(_product(fixed), mean(random))), "linearity")
        groups = self._groups(term)
        if len(groups) == 1 and groups[0][0].number == 1 and self.is_random(term):
            return None
        terms = (fraction(self.ratios.written(c), mean(u) if self.is_random(u) else u) for c, u in groups)
        return Line(added(terms), "linearity")

    def _spread(self, moment: Term) -> Line | None:
        left, right = (
            [g for g in self._groups(moment.operands[at]) if self.is_random(g[1])] for at in (0, -1)
        )
        found: dict[Term, Ratio] = {}
        for a, u in left:
            for b, v in right:
                key = covariance(v, u) if covariance(v, u) in found else covariance(u, v)
                found[key] = found.get(key, constant(0)) + a * b
        if list(found.items()) != [(moment, constant(1))]:
            ordered = sorted(found, key=lambda each: each.op != Op.VAR)
            return Line(
                added(fraction(self.ratios.written(found[each]), each) for each in ordered), "bilinearity"
            )
        first, second = (self._by_rows(moment.operands[at]) for at in (0, -1))
        if first and second and first[1] == second[1]:
            weight = raised(first[0], 2) if first == second else fraction(first[0], second[0])
            weight = building.UNIT if first[0] == second[0] == building.UNIT else weight
            term = self.summing.rebuilt(
                self.summing.opened(moment.operands[0]), fraction(weight, covariance(first[1], first[1]))
            )
            if self.closed.value(term) == self.closed.value(moment):
                return Line(term, "uncorrelated")
        return None

    def _by_rows(self, term: Term) -> tuple[Term, Term] | None:
        """k_i and y_i, if the term is Σk_i y_i."""
        if term.op != Op.SUM:
            return None
        summand = self.summing.opened(term)
        random = [atom for atom in dict.fromkeys(building.atoms(summand.body)) if self.is_random(atom)]
        if len(random) != 1 or not building.varies(random[0], summand.indices):
            return None
        if random[0] in (parts := factors(summand.body)) and parts.count(random[0]) == 1:
            return _product([part for part in parts if part != random[0]]), random[0]
        slope = self.ratios.slope(self.ratios.of(summand.body), random[0])
        return (self.ratios.written(slope), random[0]) if slope else None

    def as_linear(self, term: Term) -> Term | None:
        """A sum that is linear in a random column, as Σk_i y_i, unless it is written so already."""
        if term.op != Op.SUM or self._by_rows(term) or self.theory.degree(term) != 1 or len(term.value) != 1:
            return None
        for symbol in self.theory.randoms:
            if symbol.shape == (term.value[0].size, ONE) and not self.closed.prover.scope.ranges:
                entry = building.entry(self.theory.leaves[symbol.name], shapes.row(term.value, {}))
                weight = self.closed.term(building.over(covariance(term, entry), covariance(entry, entry)))
                linear = weight and building.summed(fraction(weight, entry), term.value, self.theory)
                if linear and self.closed.value(linear) == self.closed.value(term):
                    return linear
        return None

    def by_estimators(self, moment: Term) -> Line | None:
        """Sxy²/Sxx is written b1² Sxx, because the moments of an estimator are the ones that books know."""
        if moment.op != Op.E or moment.shape != SCALAR:
            return None
        ratios = self.ratios
        value = before = ratios.of(moment.operands[0])
        for name, body in self.theory.let.items():
            leaf = self.theory.leaves[name]
            if body.op != Op.DIV or leaf not in self.closed.meaning.terms or self.is_random(body.operands[1]):
                continue
            top, bottom = body.operands
            if top.op == Op.NAME and len(ratios.powers(value, top) or ()) == 3:
                value = ratios.substituted(value, {top: ratios.atom(leaf) * ratios.of(bottom)})
        return Line(mean(ratios.written(value))) if value != before else None


def _product(parts: list[Term]) -> Term:
    return fraction(*(raised(part, parts.count(part)) for part in dict.fromkeys(parts)))
