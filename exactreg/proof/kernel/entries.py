"""Terms, entry by entry, as polynomials in index notation. This decides identities among sums and quotients.

Nothing is assumed silently: `needs` collects what must be non-zero or non-negative for the working to hold,
and `used` the properties of symbols that it drew on. What cannot be worked out is an unknown of its own.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import count, permutations
from typing import TypeAlias, assert_never

from exactreg.proof.kernel.indexed import Factor, Form, Head, Indexed, free_variables, number, scaled
from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact, FactKind, Meaning
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.language.terms import ONE, SCALAR, Index, Op, Size, Term, free_indices, reachable, total

# A row or a column: no variable in a size of 1, and otherwise one for each axis.
Place: TypeAlias = tuple[int, ...]

LARGEST_EXPLICIT_INVERSE = 3


class Entries(Indexed):
    """`replace` holds terms that are known to equal others, and `keep` the abbreviations to leave closed."""

    def __init__(
        self,
        meaning: Meaning,
        replace: Mapping[Term, Term],
        keep: Collection[str] = (),
        normal: Collection[str] = (),
        known: Collection[Fact] = (),
    ) -> None:
        super().__init__(meaning.budget, meaning.claim.axes)
        self.meaning, self.symbols_by_name = meaning, meaning.claim.symbols
        self.replace, self.keep, self.normal = replace, keep, normal
        self.needs: set[tuple[FactKind, Term]] = set()
        self.used: set[tuple[str, str]] = set()
        self.arguments: dict[int, tuple[Form, Place]] = {}
        self._values: dict[Hashable, Form] = {}
        self.known = known
        self._rows: dict[int, Polynomial] = {}  # The basis vector at each fixed variable.

    def is_zero(self, term: Term) -> bool:
        return not any(self.cleared(self.at(term, r, c)) for r, c in self.cells(term))

    def places(self, size: Size, *taken: Place) -> list[Place]:
        """Every place in a size that is a number. In any other, one place that stands for all."""
        if not size.multiples:
            return [(-at,) for at in range(1, size.constant + 1)] if size != ONE else [()]
        axes = list(enumerate(self.axes.get(size, (size,))))
        choices = (tuple(self.variable((size, at, axis), each) for axis, each in axes) for at in count())
        return [next(place for place in choices if place not in taken)]

    def cells(self, term: Term) -> Iterator[tuple[Place, Place]]:
        return ((r, c) for r in self.places(term.shape[0]) for c in self.places(term.shape[1], r))

    def over(self, form: Form, place: Place) -> Form:
        return self.summed(form, (v for v in place if v >= 0))

    def at(
        self, term: Term, r: Place = (), c: Place = (), busy: frozenset[Term] | None = frozenset()
    ) -> Form:
        """One entry. Terms in `busy` are being replaced already. With None, none is replaced or kept."""
        key = term, r, c, busy
        if key not in self._values:
            if busy is not None and term in self.replace and term not in busy:
                self._values[key] = self.at(self.replace[term], r, c, busy | {term})
            else:
                self._values[key] = self._work_out(term, r, c, busy)
        return self._values[key]

    def _work_out(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        op, operands, _, value = term
        match op:
            case Op.NUMBER:
                return number(value)
            case Op.ZEROS | Op.ONES:
                return number(int(op is Op.ONES))
            case Op.IDENTITY:
                return self.delta(r, c)
            case Op.NAME:
                return self._named(term, r, c, busy)
            case Op.ROW:
                return self.delta(r, self._indices(value))
            case Op.ADD:
                return self.add(self.at(part, r, c, busy) for part in operands)
            case Op.NEG:
                return scaled(self.at(operands[0], r, c, busy), -1)
            case Op.TRANSPOSE:
                return self.at(operands[0], c, r, busy)
            case Op.MUL | Op.POWER:
                factors = operands * value if op is Op.POWER else operands
                return self._product(factors, r, c, busy) if factors else self.delta(r, c)
            case Op.DIV:
                return self.product([self.at(operands[0], r, c, busy), self._reciprocal(operands[1], busy)])
            case Op.TRACE:
                return self.add(
                    self.over(self.at(operands[0], p, p, busy), p) for p in self.places(operands[0].shape[0])
                )
            case Op.SUM:
                return self.summed(self.at(operands[0], r, c, busy), self._indices(value))
            case Op.SPAN:
                return self._selector(value[0], value[1], value[2], r, c)
            case Op.VSTACK | Op.HSTACK:
                return self._stacked(term, r, c, busy)
            case Op.INV | Op.DET if (size := operands[0].shape[0]) in map(
                Size, range(1, LARGEST_EXPLICIT_INVERSE + 1)
            ):
                return self._by_cofactors(term, self.places(size), r, c, busy)
            case Op.SQRT | Op.LOG | Op.EXP:
                if op is Op.SQRT:
                    self.needs.add((SEMIDEFINITE, operands[0]))
                return self.function(op, self.at(operands[0], busy=busy))
            case Op.INV | Op.DET | Op.PINV | Op.RANK:
                return self._unknown(term, r, c, busy)
            case Op.WITHOUT:
                return self.entry(Head(op, term.shape), self._indices(value) + r + c)
            case Op.PI:
                return self.entry(Head(op))
            case Op.E | Op.VAR | Op.COV | Op.DIFF:
                return self.analysed(term, r, c, busy)
            case _:
                assert_never(op)

    def analysed(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        """A moment or a derivative as an unknown. It may depend on every symbol."""
        free = self._indices(sorted(free_indices(term, self.meaning.let)))
        return self.entry(Head("unknown", term, frozenset(self.symbols_by_name)), free + r + c)

    def _indices(self, indices: Collection[Index]) -> Place:
        place = tuple(self.variable(index, index.size) for index in indices)
        for index, new in zip(indices, place):
            if index.fixed and new not in self.fixed:
                self.fixed.add(new)
                row = self._rows[new] = self.meaning.value(Term(Op.ROW, (), (index.size, ONE), (index,)))
                alike = (old for old in self.fixed if self.sizes[old] == index.size)
                self.apart |= {
                    (old, new) for old in alike if Fact(ZERO, row.T * self._rows[old]) in self.known
                }
        return place

    def _named(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        name, let = term.value, self.meaning.let
        if symbol := self.symbols_by_name.get(name):
            kinds = ("indicator",) * (len(r) == len(c) == 1) + ("binary", "diagonal")
            kind = next((each for each in kinds if each in symbol.assume), "symbol")
            self.used |= {(kind, name)} if kind != "symbol" else set()
            if kind == "diagonal":
                return self.product([self.delta(r, c), self.entry(Head(kind, name, frozenset([name])), r)])
        elif name not in let:
            return self.size(Size(0, ((name, 1),)))
        elif busy is None or name not in self.keep:
            return self.at(let[name], r, c, busy)
        else:
            kind = "let"
        symbols = frozenset(each.value for each in reachable([term], self.meaning.let) if each.op is Op.NAME)
        matrix = self.meaning.value(term)
        symmetric = len(r) == 1 and matrix == matrix.T and kind != "indicator"
        return self.entry(
            Head(kind, name, symbols if symbol is None else frozenset([name]), symmetric), r + c
        )

    def _product(self, factors: tuple[Term, ...], r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        *first, last = factors
        if not first:
            return self.at(last, r, c, busy)
        shape = first[0].shape
        for factor in first[1:]:
            shape = (
                factor.shape
                if shape == SCALAR
                else shape
                if factor.shape == SCALAR
                else (shape[0], factor.shape[1])
            )
        left = Term(Op.MUL, tuple(first), shape) if first[1:] else first[0]
        if SCALAR in (shape, last.shape):
            return self.product(
                self.at(t, busy=busy) if t.shape == SCALAR else self.at(t, r, c, busy) for t in (left, last)
            )
        inner = self.places(shape[1], r, c)
        return self.add(
            self.over(self.product([self.at(left, r, p, busy), self.at(last, p, c, busy)]), p) for p in inner
        )

    def _selector(self, before: Size, size: Size, after: Size, r: Place, c: Place) -> Form:
        """An entry of the block of `size` columns of an identity."""
        if before.multiples or size.multiples or after.multiples:
            return self.entry(Head("selector", (before, size, after)), r + c)
        return number(int(-(r or [-1])[0] == before.constant - (c or [-1])[0]))

    def _stacked(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        side = int(term.op is Op.HSTACK)
        sizes, parts = [block.shape[side] for block in term.operands], []
        for at, block in enumerate(term.operands):
            for p in self.places(sizes[at], r, c):
                selector = self._selector(
                    total(sizes[:at]), sizes[at], total(sizes[at + 1 :]), (r, c)[side], p
                )
                if selector:
                    entry = self.at(block, r, p, busy) if side else self.at(block, p, c, busy)
                    parts.append(self.over(self.product([selector, entry]), p))
        return self.add(parts)

    def _by_cofactors(
        self, term: Term, places: list[Place], r: Place, c: Place, busy: frozenset[Term] | None
    ) -> Form:
        matrix = term.operands[0]

        def minor(rows: list[Place], columns: list[Place]) -> Form:
            terms = (
                self.product(
                    [
                        number((-1) ** at),
                        self.at(matrix, rows[0], p, busy),
                        minor(rows[1:], [q for q in columns if q != p]),
                    ]
                )
                for at, p in enumerate(columns)
            )
            return self.add(terms) if rows else number(1)

        if term.op is Op.DET:
            return minor(places, places)
        if matrix.shape == SCALAR:
            return self._reciprocal(matrix, busy)
        self.needs.add((INVERTIBLE, matrix))
        cofactor = minor([p for p in places if p != c], [p for p in places if p != r])
        sign = (-1) ** (places.index(r) + places.index(c))
        return scaled(self.product([cofactor, self.inverse(minor(places, places))]), sign)

    def _unknown(self, term: Term, r: Place, c: Place, busy: frozenset[Term] | None) -> Form:
        """A function of a matrix is known by that matrix's entries."""
        matrix = term.operands[0]
        cells = list(self.cells(matrix))
        forms = [self.at(matrix, *cell, busy) for cell in cells]
        own = {v for cell in cells for place in cell for v in place}
        free = sorted(set[int]().union(*map(free_variables, forms)) - own)
        slots = self._slots(free)
        key = term.op, matrix.shape, tuple(frozenset(self.renamed(form, slots).items()) for form in forms)
        symmetric = len(r) == 1 and matrix.shape[0] == matrix.shape[1]
        symmetric = symmetric and forms == [self.at(matrix, q, p, busy) for p, q in cells]
        symbols = frozenset[str]().union(*map(self.symbols, forms))
        return self.entry(Head("unknown", key, symbols, symmetric), (*free, *r, *c))

    def _slots(self, variables: Collection[int]) -> dict[int, int]:
        return {v: self.variable(("slot", at), self.sizes[v]) for at, v in enumerate(variables)}

    def function(self, kind: str, argument: Form) -> Form:
        """A function of a scalar. Its head holds the argument, with slots for the free variables."""
        free = sorted(free_variables(argument))
        orders = permutations(free) if len(free) < 4 else [tuple(free)]
        key, order = min((sorted(self.renamed(argument, self._slots(o)).items()), o) for o in orders)
        factor = self.factor(Head(kind, tuple(key), self.symbols(argument)), order)
        self.arguments[factor[0]] = dict(key), tuple(self._slots(order).values())
        return {((factor, 1),): 1}

    def argument(self, factor: Factor) -> Form:
        form, slots = self.arguments[factor[0]]
        return self.renamed(form, dict(zip(slots, factor[1]))) if slots else form

    def _reciprocal(self, term: Term, busy: frozenset[Term] | None) -> Form:
        self.needs.add((INVERTIBLE, term))
        return self.inverse(self.at(term, busy=busy))

    def inverse(self, form: Form) -> Form:
        """One over a scalar that is not zero."""
        if len(form) != 1:
            lead = Fraction(1) / form[min(form)] if form else 1
            return scaled(self.function("reciprocal", scaled(form, lead)), lead)
        ((monomial, coefficient),) = form.items()
        parts = [number(Fraction(1) / coefficient)]
        for factor, power in monomial:
            kind = self.heads[factor[0]].kind
            if kind == "reciprocal":
                parts += [self.argument(factor)] * power
            elif kind in ("sum", "delta", "binary", "indicator"):
                parts += [self.function("reciprocal", {((factor, 1),): 1})] * power
            else:
                parts.append({((factor, -power),): 1})
        return self.product(parts)

    def cleared(self, form: Form) -> Form:
        """A non-zero multiple of the form, without quotients or squared roots outside its sums."""
        done: set[Factor] = set()
        while (
            found := {f for m in form for f, _ in m if self.heads[f[0]].kind in ("reciprocal", Op.SQRT)}
            - done
        ):
            factor = max(found)  # Its argument holds only older heads.
            done.add(factor)
            groups: dict[int, Form] = {}
            for monomial, coefficient in form.items():
                rest = dict(monomial)
                power = rest.pop(factor, 0)
                groups.setdefault(power, {})[tuple(rest.items())] = coefficient
            argument, root = self.argument(factor), self.simplified([(factor, 1)])
            if not argument and self.heads[factor[0]].kind == "reciprocal":
                return number(1)
            parts = []
            for power, group in groups.items():
                if self.heads[factor[0]].kind == "reciprocal":
                    parts.append(self.product([group, *[argument] * (max(groups) - power)]))
                else:
                    half, odd = divmod(power - min(*groups, 0), 2)
                    parts.append(self.product([group, *[argument] * half, *[root] * odd]))
            form = self.add(parts)
        return form
