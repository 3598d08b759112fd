"""Differences of symbolic sizes, and the sizes that bound a rank."""

from collections import Counter

from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Size, Term, total
from exactreg.proof.syntax.theory import Theory

_MOST_RANK_BOUNDS = 20
_NONE = Size(0)


def excess(larger: Size, smaller: Size) -> Size:
    return total([larger, smaller.times(-1)])


class Ranks:
    """Upper bounds on ranks, from the shapes of factors and summands."""

    def __init__(self, claim: Theory) -> None:
        self._let = claim.let
        self._found: dict[Term, list[Size]] = {}

    def of(self, term: Term) -> list[Size]:
        if term not in self._found:
            self._found[term] = list(dict.fromkeys([*term.shape, *self._inner(term)]))[:_MOST_RANK_BOUNDS]
        return self._found[term]

    def _inner(self, term: Term) -> list[Size]:
        if term.op == Op.NAME and term.value in self._let:
            return self.of(self._let[term.value])
        if term.op in (Op.ONES, Op.ZEROS):
            return [ONE if term.op == Op.ONES else _NONE]
        if term.op in (Op.NEG, Op.TRANSPOSE, Op.PINV, Op.DIV) or (term.op == Op.POWER and term.value):
            return self.of(term.operands[0])
        if term.op == Op.MUL:
            return [bound for factor in _matrix_factors(term) for bound in self.of(factor)]
        if term.op in (Op.ADD, Op.HSTACK, Op.VSTACK):
            counts = self._summands(term) if term.op == Op.ADD else Counter(term.operands)
            sums = [_NONE]
            for part in filter(counts.get, counts):
                added = (total([each, bound]) for each in sums for bound in self.of(part))
                sums = sorted(set(added), key=_largeness)[:_MOST_RANK_BOUNDS]
            return sums
        return []

    def _summands(self, term: Term) -> Counter[Term]:
        """With their multiples, so that I - (I - H) is H."""
        if term.op == Op.NAME and term.value in self._let:
            return self._summands(self._let[term.value])
        if term.op not in (Op.ADD, Op.NEG):
            return Counter([term])
        counts = Counter[Term]()
        for operand in term.operands:
            (counts.update if term.op == Op.ADD else counts.subtract)(self._summands(operand))
        return counts


def _largeness(size: Size) -> tuple[int, Size]:
    return sum(count for _, count in size.multiples), size


def _matrix_factors(product: Term) -> list[Term]:
    """Less the scalars, and the runs such as u'*v that come to one."""
    factors: list[Term] = []
    for factor in product.operands:
        if factor.shape != SCALAR:
            factors.append(factor)
            if (factors[0].shape[0], factor.shape[1]) == SCALAR:
                factors = []
    return factors
