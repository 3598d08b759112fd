"""Terms, entry by entry, as polynomials in index notation. This decides identities among sums and quotients.

Nothing is assumed silently: `needs` collects what must be non-zero or non-negative for the working to hold,
and `used` the properties of symbols that it drew on. What cannot be worked out is an unknown of its own.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import count
from typing import assert_never

from exactreg.proof.kernel.indexed import Form, Head, Place, free_variables, number, scaled
from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact, Meaning
from exactreg.proof.kernel.quotients import Quotients
from exactreg.proof.syntax import canonical
from exactreg.proof.syntax.terms import (
    ONE,
    SCALAR,
    Index,
    Op,
    Predicate,
    Size,
    Statement,
    Term,
    dimension,
    free_indices,
    total,
)

_BY_COFACTORS = (ONE, Size(2), Size(3))


class Entries(Quotients):
    """`replace` holds terms that equal others, and `keep` the abbreviations to leave closed.

    `normal` names random symbols that are jointly normal. The `known` facts may say that two rows differ.
    """

    def __init__(
        self,
        meaning: Meaning,
        replace: Mapping[Term, Term],
        keep: Collection[str] = (),
        normal: Collection[str] = (),
        known: Collection[Fact] = (),
    ) -> None:
        super().__init__(meaning.budget, meaning.claim.axes)
        self.meaning, self.theory = meaning, meaning.claim
        self.replace, self.normal, self.known = replace, normal, known
        self.needs: set[tuple[Predicate, Term]] = set()
        self.used: set[Statement] = set()
        # The terms that are still to be replaced or kept where they are met.
        self._special = frozenset([*replace, *(self.theory.leaves[n] for n in self.theory.let if n in keep)])
        self._values: dict[Hashable, Form] = {}

    def is_zero(self, term: Term) -> bool:
        forms = (self.cleared(self.at(term, r, c)) for r, c in self.cells(term))
        # Opening the sums again lets a row's group meet those within them.
        return not any(self.renamed(form, {}) if self.fixed else form for form in forms)

    def places(self, size: Size, *taken: Place) -> list[Place]:
        """Every place in a size that is a number. In any other, one free place that stands for all."""
        if not size.multiples:
            return [(-at,) for at in range(1, size.constant + 1)] if size != ONE else [()]
        axes = list(enumerate(self.axes.get(size, (size,))))
        choices = (tuple(self.variable((size, at, axis), each) for axis, each in axes) for at in count())
        return [next(place for place in choices if place not in taken)]

    def cells(self, term: Term) -> Iterator[tuple[Place, Place]]:
        return ((r, c) for r in self.places(term.shape[0]) for c in self.places(term.shape[1], r))

    def at(self, term: Term, r: Place = (), c: Place = ()) -> Form:
        """The entry in row r and column c. Neither is an index of the claim, so no sum captures it."""
        key = term, r, c, self._special
        if (form := self._values.get(key)) is None:
            self.budget.check()
            if self.replace and term in self._special and term in self.replace:
                form = self._with(self._special - {term}, self.replace[term], r, c)
            else:
                form = self._work_out(term, r, c)
            self._values[key] = form
        return form

    def _with(self, special: frozenset[Term], term: Term, r: Place = (), c: Place = ()) -> Form:
        outer, self._special = self._special, special
        form = self.at(term, r, c)
        self._special = outer
        return form

    def _work_out(self, term: Term, r: Place, c: Place) -> Form:
        op, operands, _, value = term
        match op:
            case Op.NUMBER | Op.ZEROS | Op.ONES:
                return number(value or int(op is Op.ONES))
            case Op.IDENTITY:
                return self.delta(r, c)
            case Op.NAME:
                return self._named(term, r, c)
            case Op.ROW:
                return self.delta(r, self._indices(value))
            case Op.ADD | Op.NEG:
                return scaled(self.add(self.at(part, r, c) for part in operands), -1 if op is Op.NEG else 1)
            case Op.TRANSPOSE:
                return self.at(operands[0], c, r)
            case Op.MUL | Op.POWER:
                factors = operands * value if op is Op.POWER else operands
                return self._product(factors, r, c) if factors else self.delta(r, c)
            case Op.DIV:
                self.needs.add((INVERTIBLE, operands[1]))
                return self.product([self.at(operands[0], r, c), self.inverse(self.at(operands[1]))])
            case Op.TRACE:
                diagonal = self.places(operands[0].shape[0])
                return self.add(self.summed(self.at(operands[0], p, p), p) for p in diagonal)
            case Op.SUM:
                return self.summed(self.at(operands[0], r, c), self._indices(value))
            case Op.SPAN:
                return self._selector(value, r, c)
            case Op.VSTACK | Op.HSTACK:
                return self._stacked(term, r, c)
            case Op.INV | Op.DET if operands[0].shape[0] in _BY_COFACTORS:
                return self._by_cofactors(term, r, c)
            case Op.SQRT | Op.LOG | Op.EXP:
                if op is Op.SQRT:
                    self.needs.add((SEMIDEFINITE, operands[0]))
                return self.function(op, self.at(operands[0]))
            case Op.INV | Op.DET | Op.PINV | Op.RANK:
                return self._unknown(term, r, c)
            case Op.WITHOUT | Op.PI:
                return self.entry(Head(op, term.shape), self._indices(value or ()) + r + c)
            case Op.E | Op.VAR | Op.COV | Op.DIFF:
                return self.analysed(term, r, c)
            case _:
                assert_never(op)

    def analysed(self, term: Term, r: Place, c: Place) -> Form:
        """A moment or a derivative as an unknown. It may depend on every symbol."""
        free = self._indices(sorted(free_indices(term, self.theory.let)))
        return self.entry(Head("unknown", term, frozenset(self.theory.symbols)), free + r + c)

    def _indices(self, indices: Collection[Index]) -> Place:
        """The variables for indices. A fixed one is compared with the others when it is first met."""
        place = tuple(self.variable(index, index.size) for index in indices)
        for index, new in zip(indices, place):
            if index.fixed and new not in self.fixed:
                row = self.fixed[new] = self.meaning.value(Term(Op.ROW, (), (index.size, ONE), (index,)))
                for old, other in self.fixed.items():
                    if other.shape == row.shape and Fact(ZERO, row.T * other) in self.known:
                        self.apart.add((old, new))
        return place

    def _named(self, term: Term, r: Place, c: Place) -> Form:
        name, kind = term.value, "let"
        if symbol := self.theory.symbols.get(name):
            kinds = ("indicator",) * (len(r) == len(c) == 1) + ("binary", "diagonal")
            if (kind := next((each for each in kinds if each in symbol.assume), "symbol")) != "symbol":
                self.used.add(Statement(Predicate(kind), (term,)))
        elif name not in self.theory.let:
            return self.size(dimension(name))
        elif term not in self._special:
            return self.at(self.theory.let[name], r, c)
        head, matrix = Head(kind, name, frozenset(self.theory.names_in([term]))), self.meaning.value(term)
        if kind == "diagonal":
            return self.product([self.delta(r, c), self.entry(head, r)])
        symmetric = len(r) == 1 and matrix == matrix.T and kind != "indicator"
        return self.entry(head._replace(symmetric=symmetric), r + c)

    def _product(self, factors: tuple[Term, ...], r: Place, c: Place) -> Form:
        if len(factors) == 1:
            return self.at(factors[0], r, c)
        left, right = canonical.multiplied(factors[:-1]), factors[-1]
        if SCALAR in (left.shape, right.shape):
            return self.product(self.at(t) if t.shape == SCALAR else self.at(t, r, c) for t in (left, right))
        inner = self.places(left.shape[1], r, c)
        return self.add(
            self.summed(self.product([self.at(left, r, p), self.at(right, p, c)]), p) for p in inner
        )

    def _selector(self, sizes: tuple[Size, ...], r: Place, c: Place) -> Form:
        """An entry of a block of columns of an identity, given the sizes before it, of it and after it."""
        if sizes[0] == sizes[2] == Size(0):
            return self.delta(r, c)
        if any(size.multiples for size in sizes):
            return self.entry(Head("selector", sizes), r + c)
        return number(int(-r[0] == sizes[0].constant + (-c[0] if c else 1)))

    def _stacked(self, term: Term, r: Place, c: Place) -> Form:
        across = term.op is Op.HSTACK
        sizes, parts = [block.shape[across] for block in term.operands], []
        for at, block in enumerate(term.operands):
            span = total(sizes[:at]), sizes[at], total(sizes[at + 1 :])
            for p in self.places(sizes[at], r, c):
                if selector := self._selector(span, c if across else r, p):
                    entry = self.at(block, r, p) if across else self.at(block, p, c)
                    parts.append(self.summed(self.product([selector, entry]), p))
        return self.add(parts)

    def _by_cofactors(self, term: Term, r: Place, c: Place) -> Form:
        matrix, places = term.operands[0], self.places(term.operands[0].shape[0])

        def minor(rows: list[Place], columns: list[Place]) -> Form:
            parts = []
            for at, p in enumerate(columns):
                rest = minor(rows[1:], columns[:at] + columns[at + 1 :])
                parts.append(scaled(self.product([self.at(matrix, rows[0], p), rest]), (-1) ** at))
            return self.add(parts) if rows else number(1)

        if term.op is Op.DET:
            return minor(places, places)
        self.needs.add((INVERTIBLE, matrix))
        cofactor = minor([p for p in places if p != c], [p for p in places if p != r])
        sign = (-1) ** (places.index(r) + places.index(c))
        return scaled(self.product([cofactor, self.inverse(minor(places, places))]), sign)

    def _unknown(self, term: Term, r: Place, c: Place) -> Form:
        """A function of a matrix is known by that matrix's entries, with slots for its free indices."""
        matrix = term.operands[0]
        cells = list(self.cells(matrix))
        forms = [self.at(matrix, *cell) for cell in cells]
        free = sorted(set[int]().union(*map(free_variables, forms)).difference(*cells[0]))
        entries = tuple(frozenset(self.renamed(form, self.slots(free)).items()) for form in forms)
        symmetric = len(r) == 1 and matrix.shape[0] == matrix.shape[1]
        symmetric = symmetric and forms == [self.at(matrix, q, p) for p, q in cells]
        symbols = frozenset[str]().union(*map(self.symbols, forms))
        return self.entry(
            Head("unknown", (term.op, matrix.shape, entries), symbols, symmetric), (*free, *r, *c)
        )
