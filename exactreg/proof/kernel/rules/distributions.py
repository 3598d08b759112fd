"""Rules for normal vectors, and the distributions that are made from them.

Each rule lists the facts that it needs. `from` cites them in any order, after any laws that it starts from.
"""

import math
from itertools import product

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.kernel.rules import matrices
from exactreg.proof.kernel.steps import Assumption, Facts
from exactreg.proof.syntax.terms import ONE, Op, Predicate, Term, general_indices
from exactreg.refusals import Record, require

GAUSSIAN, CHI_SQUARED, INDEPENDENT = Predicate.GAUSSIAN, Predicate.CHI_SQUARED, Predicate.INDEPENDENT
_PRODUCTS = (Op.NAME, Op.MUL, Op.DIV, Op.INV, Op.NEG, Op.POWER)
_NOT_RATIONAL = (Op.SQRT, Op.LOG, Op.EXP, Op.RANK, Op.PINV)  # 1 - rank(z) is non-zero at z = 0 alone.


class Rules(matrices.Rules):
    def by_normal(self) -> Facts:
        """A linear function of a normal vector is normal."""
        self.laws(GAUSSIAN)
        self.require_affine(self.statement.sides[0])
        _, w, (mean, cov) = self.fact
        return self.given([self.meaning.apply(Op.E, w) - mean, self.meaning.apply(Op.VAR, w) - cov])

    def by_chi_squared(self) -> Facts:
        """w′Aw is χ² with tr(AV) degrees of freedom if AV is idempotent and A E(w) = 0."""
        ((_, w, (mean, cov)),), (_, q, (df,)) = self.laws(CHI_SQUARED, GAUSSIAN), self.fact
        a, p = self.form(self.record), self.matrix("idempotent")
        centre = mean if self.is_shown(mean) else a * mean
        return self.given([q - w.T @ a @ w, centre, a * cov - p, p * p - p, p.trace() - df])

    def by_t(self) -> Facts:
        """T = zP, where P is a product of roots whose square is df/(Var(z) Q), and Q is an independent χ²."""
        (_, z, (mean, variance)), (_, q, (df,)) = self.laws(Predicate.STUDENT, GAUSSIAN, CHI_SQUARED)
        require(SEMIDEFINITE in self.signs(self.term("roots"), []), "'roots' may be negative")
        p, (_, t, (stated,)) = self.matrix("roots"), self.fact
        zeros = [mean, df - stated, t - z * p, p * p * variance * q - df]
        return self.given(zeros, Fact(INDEPENDENT, z, (q,)), Fact(INVERTIBLE, stated))

    def by_two_chi_squared(self) -> Facts:
        """Their sum is χ², the ratio of their means F, and the share of the first Beta."""
        kind, x, law = self.fact
        require(kind in (CHI_SQUARED, Predicate.FISHER, Predicate.BETA), "the rule gives chi2, F or Beta")
        (_, u, (m,)), (_, v, (n,)) = self.laws(kind, CHI_SQUARED, CHI_SQUARED)
        if kind == CHI_SQUARED:
            return self.given([x - u - v, law[0] - m - n], Fact(INDEPENDENT, u, (v,)))
        times, equation = (1, x * v * m - u * n) if kind == Predicate.FISHER else (2, x * (u + v) - u)
        zeros = [equation, law[0].times(times) - m, law[1].times(times) - n]
        return self.given(zeros, Fact(INDEPENDENT, u, (v,)), *(Fact(INVERTIBLE, df) for df in law))

    def by_independence(self) -> Facts:
        """Uncorrelated normal vectors are independent, and so are functions of them.

        Each side is written in parts. A part is a column w, or equals w′Aw, which is a function of Aw.
        """
        self.laws(INDEPENDENT)
        zeros, columns, sides = [], [], []
        for side, key in zip(self.statement.sides, ("left", "right")):
            parts, forms = set(), []
            for record in self.records(key):
                columns.append(self.term("column", record))
                w = part = self.value(columns[-1])
                a = self.meaning.identity(w.shape[0])
                if "form" in record:
                    a, part = self.form(record), self.matrix("equals", record)
                    zeros.append(part - w.T @ a @ w)
                is_closed = not any(general_indices(self.term(k, record)) for k in record)
                require(is_closed and w.shape[1] == ONE, "a part must be one column, at no general index")
                parts.add(part)
                forms.append((w, a))
            within: set[Term] = set()
            for node in self.theory.reachable([side]):
                inner = self.theory.parts(node)
                is_function = inner and node.op != Op.DIFF and within.issuperset(inner)
                if is_function or self.value(node) in parts or not self.value(node).is_random:
                    within.add(node)
            require(side in within, "a side is not written in its parts alone")
            sides.append(forms)
        self.require_affine(*columns)
        for (w, a), (v, b) in product(*sides):
            cov = self.meaning.apply(Op.COV, w, v)
            zeros.append(cov if self.is_shown(cov) else a @ cov @ b)
        return self.given(zeros)

    def laws(self, kind: Predicate, *first: Predicate) -> list[Fact]:
        """The first premises, for a rule that gives this kind of fact."""
        self.known = self.cited()
        require(tuple(fact.kind for fact in self.known[: len(first)]) == first, "a law is not cited first")
        require(self.fact.kind == kind, f"the rule gives {kind}")
        require(kind == INDEPENDENT or not any(p.is_random for p in self.fact.others), "a law is random")
        return self.known[: len(first)]

    def form(self, record: Record) -> Polynomial:
        a = self.matrix("form", record)
        require(a == a.T and not a.is_random, "the matrix of a form must be fixed and symmetric")
        return a

    def is_shown(self, matrix: Polynomial) -> bool:
        return not matrix or any(fact.gives(Fact(ZERO, matrix)) for fact in self.known)

    def require_affine(self, *columns: Term) -> None:
        require(all(self.theory.degree(each) <= 1 for each in columns), "a column is not of the form Ay + a")
        require(self.is_normal(*columns), "the random symbols are not known to be jointly normal")

    def is_normal(self, *terms: Term) -> bool:
        """Whether one hypothesis makes all their random symbols jointly normal."""
        names = self.theory.names_in(terms) & {symbol.name for symbol in self.theory.randoms}
        joint = (each.source.sides for each in self.assumptions if each.fact.kind == Predicate.NORMAL)
        return any(names <= {side.value for side in sides} for sides in joint)

    def given(self, zeros: list[Polynomial], *facts: Fact) -> Facts:
        """The step's own fact, if these are cited and all that they rest on holds with probability 1."""
        require(all(map(self.is_shown, zeros)), "an equation that is needed is not cited")
        require(all(f in self.known or f.is_evident for f in facts), "a premise that is needed is not cited")
        signs: set[Polynomial] = set()
        for fact, assumptions in ((theorem.fact, theorem.assumptions) for theorem in self.earlier):
            if fact.kind == SEMIDEFINITE and fact.matrix.is_random:
                self.meaning.budget.check()
                if all(a.role != "supposition" and self.is_almost_sure(a, signs) for a in assumptions):
                    signs.add(fact.matrix)
        is_sure = all(self.is_almost_sure(each, signs) for each in self.assumptions)
        require(is_sure, "a premise is known for just some values of the random vector")
        yield self.fact

    def is_almost_sure(self, assumption: Assumption, signs: set[Polynomial]) -> bool:
        """A rational function of a normal vector is zero always, or almost never.

        So is a product of such functions and their roots, if each radicand is among the non-negative `signs`.
        """
        if not assumption.restricts_chance():
            return True
        role, fact, source = assumption
        roots: dict[Term, float] = {}  # How deep the roots of a product are nested. Infinite for all else.
        for node in self.theory.reachable(source.sides):
            depth = max((roots[part] for part in self.theory.parts(node)), default=0)
            if node.op == Op.SQRT and self.value(node.operands[0]) in signs:
                depth += 1
            elif node.op in _NOT_RATIONAL or (depth and node.op not in _PRODUCTS):
                depth = math.inf
            is_square = node.op == Op.POWER and node.value % 2 == 0
            roots[node] = max(depth - is_square, 0) if self.value(node).is_random else 0
        is_nonzero = role == "proviso" and fact.kind == INVERTIBLE
        return is_nonzero and max(roots.values()) < math.inf and self.is_normal(*source.sides)
