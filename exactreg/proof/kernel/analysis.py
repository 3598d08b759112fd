"""Moments and derivatives of polynomials in index notation."""

from __future__ import annotations

from fractions import Fraction

from exactreg.proof.kernel.entries import Entries, Place
from exactreg.proof.kernel.indexed import Factor, Form, number, scaled
from exactreg.proof.kernel.meaning import INVERTIBLE
from exactreg.proof.language.terms import MOMENTS, Op, Term

HIGHEST_DEGREE = 2
HIGHEST_NORMAL_DEGREE = 4


class _NotPolynomialError(Exception):
    pass


class Analysis(Entries):
    """`normal` names random symbols that are known to be jointly normal."""

    takes_moments = False

    def analysed(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        try:
            if term.op is Op.DIFF:
                return self._gradient(term, r, c)
            return self._moment(term, r, c, busy)
        except _NotPolynomialError:
            return super().analysed(term, r, c, busy)

    def _moment(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        claim = self.meaning.claim
        # A quotient by something random could cancel, though it may have no value.
        nodes = claim.reachable([*term.operands, *self.replace.values()])
        if any(t.op in (Op.DIV, Op.INV, Op.SQRT, Op.LOG) and claim.is_random(t.operands[-1]) for t in nodes):
            raise _NotPolynomialError
        self.takes_moments = True
        if term.op is Op.E:
            return self._mean(self.at(term.operands[0], r, c, busy), busy)
        left, right = self.at(term.operands[0], r, (), busy), self.at(term.operands[-1], c, (), busy)
        means = self.product([self._mean(left, busy), self._mean(right, busy)])
        return self.add([self._mean(self.product([left, right]), busy), scaled(means, -1)])

    def _mean(self, form: Form, busy: frozenset[Term] | None) -> Form:
        random = {name for name, symbol in self.symbols_by_name.items() if symbol.mean}
        coefficients: dict[tuple[tuple[Factor, int], ...], Form] = {}
        for monomial, coefficient in form.items():
            chance = tuple(item for item in monomial if random & self.heads[item[0][0]].symbols)
            coefficients.setdefault(chance, {})[tuple(i for i in monomial if i not in chance)] = coefficient
        parts = []
        for chance, coefficient_form in coefficients.items():
            entries, bound = self.opened(chance, {})
            draws = [item for item in entries if random & self.heads[item[0][0]].symbols]
            heads = [self.heads[head] for (head, _), _ in draws]
            highest = HIGHEST_NORMAL_DEGREE if all(h.key in self.normal for h in heads) else HIGHEST_DEGREE
            powers = [power for _, power in draws]
            if (
                any(head.kind != "symbol" for head in heads)
                or min(powers, default=1) < 0
                or sum(powers) > highest
            ):
                raise _NotPolynomialError
            fixed = self.simplified(item for item in entries if item not in draws)
            moment = self._isserlis([factor for factor, power in draws for _ in range(power)], busy)
            parts.append(self.product([coefficient_form, self.summed(self.product([fixed, moment]), bound)]))
        return self.add(parts)

    def _isserlis(self, draws: list[Factor], busy: frozenset[Term] | None) -> Form:
        """The mean of a product. Up to two factors this needs no normality."""
        if not draws:
            return number(1)
        (head, place), *rest = draws
        symbol = self.symbols_by_name[str(self.heads[head].key)]
        assert symbol.mean and symbol.cov
        parts = [self.product([self._placed(symbol.mean, place, (), busy), self._isserlis(rest, busy)])]
        for at, other in enumerate(rest):
            if other[0] == head:
                others = self._isserlis(rest[:at] + rest[at + 1 :], busy)
                parts.append(self.product([self._placed(symbol.cov, place, other[1], busy), others]))
        return self.add(parts)

    def _placed(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        """An entry at any variables. Those of a claim's indices could be captured by a sum in the term."""
        parts = []
        for p, q in self.cells(term):
            names = {old: new for old, new in zip(p + q, r + c) if old >= 0}
            known = [(old, new) for old, new in zip(p + q, r + c) if old < 0]
            if here := self.product(self.delta((old,), (new,)) for old, new in known):
                parts.append(self.product([here, self.renamed(self.at(term, p, q, busy), names)]))
        return self.add(parts)

    def _gradient(self, term: Term, r: Place, c: Place) -> Form:
        """An equation may hold at one point only, so nothing is replaced under a derivative."""
        body, variable = term.operands
        claim = self.meaning.claim
        laws = claim.moments if any(node.op in MOMENTS for node in claim.reachable([body])) else []
        for inner in claim.reachable([body, *laws]):
            if inner.op in (Op.RANK, Op.PINV) and variable.value in claim.names_in([inner]):
                raise _NotPolynomialError  # It may jump, so a divisor may be zero at every point nearby.
            if inner.op in (Op.SQRT, Op.LOG):
                self.needs.add((INVERTIBLE, inner.operands[0]))
        return self._derivative(self.at(body, busy=None), variable.value, r + c)

    def _derivative(self, form: Form, name: str, place: Place) -> Form:
        parts = []
        for monomial, coefficient in form.items():
            for factor, power in monomial:
                if name in self.heads[factor[0]].symbols:
                    rest = scaled(self.simplified([*monomial, (factor, -1)]), coefficient * power)
                    parts.append(self.product([rest, self._slope(factor, name, place)]))
        return self.add(parts)

    def _slope(self, factor: Factor, name: str, place: Place) -> Form:
        head, itself = self.heads[factor[0]], self.simplified([(factor, 1)])
        if head.kind == "symbol" and not head.symmetric:
            return self.delta(factor[1], place)
        if head.kind == "sum":
            entries, bound = self.opened([(factor, 1)], {})
            return self.summed(self._derivative(self.simplified(entries), name, place), bound)
        if factor[0] not in self.arguments:
            raise _NotPolynomialError
        argument = self.argument(factor)
        match head.kind:
            case Op.EXP:
                outer = itself
            case Op.LOG:
                outer = self.inverse(argument)
            case Op.SQRT:
                outer = scaled(self.inverse(itself), Fraction(1, 2))
            case _:
                outer = scaled(self.product([itself, itself]), -1)
        return self.product([outer, self._derivative(argument, name, place)])
