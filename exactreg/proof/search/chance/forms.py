"""Writes a quadratic function of the random symbols as w'Aw, for a linear w and a fixed A."""

from collections.abc import Iterator
from typing import NamedTuple

from exactreg.proof.search.building import added, minus
from exactreg.proof.search.chance.factoring import Factoring, Powers, joined, transposed
from exactreg.proof.search.matrix import words
from exactreg.proof.search.obligations import Prover
from exactreg.proof.search.writing import Terms
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.indices import is_general
from exactreg.proof.syntax.terms import ONE, Index, Op, Predicate, Term


class Form(NamedTuple):
    """scale * column' * middle * column. With no middle, it is a sum of squares."""

    column: Term
    scale: Powers
    middle: tuple[Term, ...] = ()

    @property
    def matrix(self) -> Term:
        return self.scale.times(joined(self.middle, self.column))

    @property
    def term(self) -> Term:
        if self.column.shape[0] == ONE:
            return self.scale.times(shapes.power(self.column, 2))
        return self.scale.times(transposed(self.column), *self.middle, self.column)


class Forms(Factoring):
    def __init__(self, prover: Prover) -> None:
        super().__init__(prover.meaning)
        self.prover = prover

    def written(self, term: Term) -> Form | None:
        """The form that the term is, just as it is written."""
        scalars = self.scalars(term)
        chance = scalars.where(self.is_random)
        if len(chance.exponents) != 1 or self.claim.degree(chance.times()) != 2:
            return None
        ((factor, power),) = chance.exponents.items()
        if power == 2:
            return Form(factor, scalars / chance)
        body = self.opened(factor)
        if body.op == Op.SUM:
            form = self._sum(body)
        else:
            form = self._sandwich(body) if body == factor else self.written(body)
        return form and form._replace(scale=form.scale * scalars / chance)

    def summands(self, term: Term) -> list[Term]:
        """The terms of a multiple of a sum, each with its share of the multiple."""
        scalars = self.scalars(term)
        chance = scalars.where(self.is_random)
        total = self.opened(chance.times())
        if total.op != Op.ADD:
            return [term]
        parts = ((self.scalars(part) * scalars / chance).times() for part in total.operands)
        return [summand for part in parts for summand in self.summands(part)]

    def guesses(self, term: Term) -> Iterator[Form]:
        """Forms that the term may equal. The last is right for every χ² variable in one random vector."""
        if form := self.written(term):
            yield form
        elif all(parts := list(map(self.written, self.summands(term)))):
            yield from self._combined(list(filter(None, parts)))
        names = self.claim.names_in([term])
        randoms = [symbol for symbol in self.claim.randoms if symbol.name in names]
        if len(randoms) == 1 and randoms[0].cov and randoms[0].mean:
            y = self.claim.leaves[randoms[0].name]
            yield from self._multiplied_out(term, y, randoms[0].mean)
            gradient = shapes.derivative(shapes.quotient(term, shapes.number(2)), y)
            yield Form(gradient, *self.factored(randoms[0].cov))

    def _combined(self, parts: list[Form]) -> Iterator[Form]:
        first = max(parts, key=lambda part: part.scale.times().op != Op.NEG)
        if len({self.meaning.value(part.column) for part in parts}) == 1:
            matrices = [part._replace(scale=part.scale / first.scale).matrix for part in parts]
            yield first._replace(middle=(self.tidied(added(matrices)),))
        elif len(parts) == 2 and parts[0].column.shape == parts[1].column.shape:
            # By Pythagoras, as for the residuals of two nested models.
            yield first._replace(column=minus(first.column, parts[first is parts[0]].column))

    def tidied(self, term: Term) -> Term:
        return Terms(self.meaning).polynomial(self.meaning.value(term))

    def _multiplied_out(self, term: Term, y: Term, mean: Term) -> Iterator[Form]:
        meaning, scalars = self.meaning, self.scalars(term)
        chance = scalars.where(self.is_random)
        self.prover.prepare([term])
        value = self.prover.space.normal(meaning.value(chance.times()))
        vector = meaning.value(y)
        if {letter for letter in value.letters() if meaning.letters[letter].random} == vector.letters():
            uses = words.split_by_vector(value, vector)
            middle = Terms(meaning).polynomial(words.form_coefficient(vector, uses["quadratic"]))
            is_centred = not uses["column"] and not uses["row"]
            yield Form(y if is_centred else minus(y, mean), scalars / chance, (middle,))

    def _sandwich(self, product: Term) -> Form | None:
        """w'Aw, where w takes all the factors that it can."""
        if product.op != Op.MUL:
            return None
        factors, value = product.operands, self.meaning.value
        for length in range(len(factors) // 2, 0, -1):
            left, right = shapes.multiplied(factors[:length]), shapes.multiplied(factors[-length:])
            middle = factors[length:-length]
            if value(right) == value(left).T and not any(map(self.is_random, middle)):
                return Form(right, Powers(), middle)
        return None

    def _sum(self, total: Term) -> Form | None:
        """A weighted sum of squares, as a form in the column of what is squared."""
        indices, summand = list[Index](), total
        weight = Powers()
        while summand.op == Op.SUM:
            indices += summand.value
            scalars = self.scalars(summand.operands[0])
            chance = scalars.where(self.is_random)
            weight, summand = weight * scalars / chance, chance.times()
        if list(chance.exponents.values()) != [2] or len(set(indices)) < len(indices):
            return None
        (entry,) = chance.exponents
        # In a layout with groups, a mark picks the group of each row.
        marks = weight.where(self._is_mark) if len(indices) > 1 else Powers()
        if marks:
            rows = [max(indices, key=lambda index: index.size == self.claim.randoms[0].shape[0])]
        else:
            rows = self._rows(indices)
            for index in [each for each in rows if each not in indices]:
                weight /= self.scalars(Terms(self.meaning).polynomial(self.meaning.size(index.size)))
                indices.append(index)
        if not rows:
            return None
        row, varying = shapes.row(rows, self.claim.axes), (weight / marks).where(is_general)
        column = shapes.summed(marks.times(row, entry), indices)
        if entry.op == Op.MUL and entry.operands[0] == transposed(row) and not marks:
            rest = shapes.multiplied(entry.operands[1:])
            column = column if is_general(rest) else rest
        diagonal = shapes.summed((marks * varying).times(row, transposed(row)), indices)
        return Form(column, weight / marks / varying, (diagonal,) if varying else ())

    def _is_mark(self, term: Term) -> bool:
        symbols = (self.claim.symbols.get(node.value) for node in term.walk() if node.op == Op.NAME)
        return term.op == Op.MUL and any(each and Predicate.INDICATOR in each.assume for each in symbols)

    def _rows(self, indices: list[Index]) -> list[Index]:
        """Indices that number the rows of some column, and that include these."""
        if len(indices) == 1:
            return indices
        own = {index.size: index for index in indices}
        for axes in self.claim.axes.values():
            if len(own) == len(indices) and own.keys() <= set(axes):
                return [own.get(size, Index("ijk"[at], size)) for at, size in enumerate(axes)]
        return []
