"""Moments and derivatives of polynomials in index notation."""

from collections import defaultdict
from fractions import Fraction

from exactreg.proof.kernel.entries import Entries
from exactreg.proof.kernel.indexed import Factor, Form, Monomial, Place, number, scaled
from exactreg.proof.kernel.meaning import INVERTIBLE
from exactreg.proof.syntax.terms import Op, Term

HIGHEST_DEGREE = 2
HIGHEST_NORMAL_DEGREE = 4
_JUMPING = (Op.RANK, Op.PINV)  # What holds one may have a value at a point, and none near it.


class _NotPolynomialError(Exception):
    """The moment or the derivative stays an unknown."""


class Analysis(Entries):
    takes_moments = False

    def analysed(self, term: Term, r: Place, c: Place) -> Form:
        try:
            if term.op is Op.DIFF:
                return self._gradient(term, r, c)
            return self._moment(term, r, c)
        except _NotPolynomialError:
            return super().analysed(term, r, c)

    def _moment(self, term: Term, r: Place, c: Place) -> Form:
        claim = self.theory
        # A quotient by something random could cancel, though it may have no value.
        nodes = claim.reachable([*term.operands, *self.replace.values()])
        if claim.is_random(*(t.operands[-1] for t in nodes if t.op in (Op.DIV, Op.INV, Op.SQRT, Op.LOG))):
            raise _NotPolynomialError
        self.takes_moments = True
        if term.op is Op.E:
            return self._mean(self.at(term.operands[0], r, c))
        left, right = self.at(term.operands[0], r, ()), self.at(term.operands[-1], c, ())
        means = self.product([self._mean(left), self._mean(right)])
        return self.add([self._mean(self.product([left, right])), scaled(means, -1)])

    def _mean(self, form: Form) -> Form:
        """The random part of each monomial is written as one sum, and its summand averaged."""
        random = {symbol.name for symbol in self.theory.randoms}
        coefficients: dict[Monomial, Form] = defaultdict(dict)
        for monomial, coefficient in form.items():
            chance = tuple(item for item in monomial if random & self.heads[item[0][0]].symbols)
            coefficients[chance][tuple(item for item in monomial if item not in chance)] = coefficient
        parts = []
        for chance, outside in coefficients.items():
            entries, bound = self.opened(chance, {})
            draws = [item for item in entries if random & self.heads[item[0][0]].symbols]
            factors = [factor for factor, power in draws for _ in range(power)]
            is_normal = all(self.heads[head].key in self.normal for head, _ in factors)
            is_known = len(factors) <= (HIGHEST_NORMAL_DEGREE if is_normal else HIGHEST_DEGREE)
            if not is_known or any(self.kind(factor) != "symbol" or power < 0 for factor, power in draws):
                raise _NotPolynomialError
            fixed = self.simplified(item for item in entries if item not in draws)
            mean = self.summed(self.product([fixed, self._isserlis(factors)]), bound)
            parts.append(self.product([outside, mean]))
        return self.add(parts)

    def _isserlis(self, draws: list[Factor]) -> Form:
        """The mean of a product, by Isserlis' theorem. Up to two factors this needs no normality."""
        if not draws:
            return number(1)
        (head, place), *rest = draws
        symbol = self.theory.symbols[str(self.heads[head].key)]
        assert symbol.mean and symbol.cov
        parts = [self.product([self._placed(symbol.mean, place, ()), self._isserlis(rest)])]
        for at, other in enumerate(rest):
            if other[0] == head:
                others = self._isserlis(rest[:at] + rest[at + 1 :])
                parts.append(self.product([self._placed(symbol.cov, place, other[1]), others]))
        return self.add(parts)

    def _placed(self, term: Term, r: Place, c: Place) -> Form:
        """An entry at any variables. Those of a claim's indices could be captured by a sum in the term."""
        parts = []
        for p, q in self.cells(term):
            names = {old: new for old, new in zip(p + q, r + c) if old >= 0}
            known = [(old, new) for old, new in zip(p + q, r + c) if old < 0]
            if here := self.product(self.delta((old,), (new,)) for old, new in known):
                parts.append(self.product([here, self.renamed(self.at(term, p, q), names)]))
        return self.add(parts)

    def _gradient(self, term: Term, r: Place, c: Place) -> Form:
        """An equation may hold at one point only, so nothing is replaced under a derivative."""
        body, variable = term.operands
        # Roots and logs have a slope only away from zero. Those in a mean or a covariance count too.
        varying = self.theory.depending_on({variable.value}, [body, *self.theory.moments])
        if any(inner.op in _JUMPING for inner in varying):
            raise _NotPolynomialError
        self.needs.update((INVERTIBLE, t.operands[0]) for t in varying if t.op in (Op.SQRT, Op.LOG))
        return self._derivative(self._with(frozenset(), body), variable.value, r + c)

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
