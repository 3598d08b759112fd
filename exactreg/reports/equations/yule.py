"""Yule's subscripts: variable 1 is the response, and those after the point are held constant."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from exactreg import document as doc
from exactreg.caching import cached_property
from exactreg.document import Block, Equation, Expression, Operand, Paragraph, Symbol, Value, equals
from exactreg.numbers import Number, is_zero
from exactreg.reports.equations.hand_notation import yule_symbol
from exactreg.reports.equations.modern import Modern
from exactreg.reports.symbols import own

# With more predictors, the lower orders run to pages; the worksheet has them.
MAX_PREDICTORS_IN_FULL = 3
# Two columns, and those that are held constant.
_Correlation = tuple[int, int, tuple[int, ...]]


class Yule(Modern):
    @cached_property
    def columns(self) -> list[int]:
        """An aliased term has no partial correlation, and so no number."""
        return self.kept

    @cached_property
    def slopes(self) -> list[int]:
        return [j for j in self.fit.kept if j != self.fit.problem.intercept]

    @cached_property
    def labels(self) -> dict[int, int]:
        return {j: number for number, j in enumerate([self.response, *self.slopes], 1)}

    @cached_property
    def unknowns(self) -> list[Expression]:
        slopes = {j: self._symbol("b", [self.response, j], self._others(j)) for j in self.slopes}
        return [slopes.get(j, Symbol("a")) for j in range(self.response)]

    @cached_property
    def variables(self) -> list[Expression | None]:
        numbered = self._numbered(own("x" if self.deviations else "X"))
        return [each if j in self.labels else None for j, each in enumerate(numbered)]

    @property
    def means(self) -> list[Expression]:
        return self._numbered(Symbol("X", accent="bar", role="own"))

    def raw_total(self, i: int, j: int) -> Expression:
        if j != self.response or self.variables[i] is None:
            return super().raw_total(i, j)
        # The response is variable 1, and so comes first in a product.
        return doc.BigSum(self.summand(self.variables[j], self.variables[i]))

    total = raw_total

    def blocks(self) -> list[Block]:
        names, raw = [*self.fit.problem.names, self.fit.problem.response_name], self._numbered(own("X"))
        kind = "weighted mean" if self.weighted else "mean"
        return [
            *self.legend((raw[j], names[j]) for j in self.labels),
            Paragraph("A small ", Symbol("x"), f" is a deviation from the {kind}."),
            *self.equations(),
            *self.solution(),
            *self._correlations(),
            *self.constant(self.means),
            Paragraph("The regression equation, in deviations and then in raw units:"),
            *self._regression(self._numbered(Symbol("x")), self.slopes),
            *self._regression(raw, list(self.fit.kept)),
        ]

    def _numbered(self, letter: Symbol) -> list[Expression]:
        """The letter for each column. One that has no number is never printed with it."""
        return [letter.sub(self.labels.get(j)) for j in range(self.response + 1)]

    def _others(self, j: int) -> tuple[int, ...]:
        return tuple(k for k in self.slopes if k != j)

    def _symbol(self, letter: str, primary: Sequence[int], given: Sequence[int] = ()) -> Expression:
        numbers = [self.labels[j] for j in primary]
        return yule_symbol(letter, numbers, sorted(self.labels[j] for j in given), len(self.labels))

    def _r(self, i: int, j: int, given: Sequence[int] = ()) -> Expression:
        return self._symbol("r", sorted((i, j), key=self.labels.__getitem__), given)

    def _regression(self, variables: list[Expression], columns: list[int]) -> list[Block]:
        present = {j: variables[j] if j in self.labels else None for j in columns}
        sides: list[Operand] = []
        if self.symbols:
            sides.append(doc.linear_combination((self.unknowns[j], x) for j, x in present.items()))
        if self.numbers:
            terms = ((self.figure(self.fit.params[j]), x) for j, x in present.items())
            sides.append(doc.linear_combination(terms))
        return [Equation(equals(variables[self.response], side)) for side in sides]

    def _correlations(self) -> list[Block]:
        y, slopes = self.response, self.slopes
        # In floats, the fit's own residual sum may be rounding error.
        if is_zero(self.fit.rss) or is_zero(self._residual_sums([y], slopes)[0][0]):
            return [Paragraph("The fit is perfect, so the formulas in partial correlations divide by zero.")]
        if self.is_symbolic and not self.symbols:
            return []
        is_full = len(slopes) <= MAX_PREDICTORS_IN_FULL
        wanted = {(y, j, self._others(j)) for j in slopes}
        wanted |= {(y, j, tuple(slopes[:k])) for k, j in enumerate(slopes)}
        if is_full:
            wanted = {each for correlation in wanted for each in self._with_lower_orders(*correlation)}
        wanted |= {(i, j, ()) for i, j in combinations(self.labels, 2) if is_full or i == y}
        rest = "" if is_full else ". The worksheet has those in between"
        blocks: list[Block] = [Paragraph(f"The correlations, order by order{rest}:")]
        for each in sorted(wanted, key=lambda c: (len(c[2]), self.labels[c[0]], *c[1:])):
            blocks += self.stated(self._r(*each), self._recursion(*each), self._value(*each))
        divisor = "the sum of the weights" if self.weighted else "the number of rows"
        blocks.append(Paragraph(f"The standard deviations, with {divisor} as divisor:"))
        total, residual = self._symbol("σ", [y]), self._symbol("σ", [y], slopes)
        factors = (doc.Root(1 - self._r(y, j, slopes[:k]) ** 2) for k, j in enumerate(slopes))
        blocks += self.stated(total, None, self._deviation(y, ()))
        blocks += self.stated(residual, doc.Product([total, *factors]), self._deviation(y, slopes))
        coefficients: list[Block] = [Paragraph("They give the same coefficients:")]
        for j in slopes:
            others = self._others(j)
            spread = self._symbol("σ", [j], [y, *others])
            blocks += self.stated(spread, None, self._deviation(j, [y, *others]))
            formula = self._r(y, j, others) * residual / spread
            coefficients += self.stated(self.unknowns[j], formula, self.fit.params[j])
        return blocks + coefficients

    def _with_lower_orders(self, i: int, j: int, given: tuple[int, ...]) -> Iterator[_Correlation]:
        first, second = sorted((i, j), key=self.labels.__getitem__)
        yield first, second, given
        for pair in combinations((i, j, given[-1]), 2) if given else ():
            yield from self._with_lower_orders(*pair, given[:-1])

    def _recursion(self, i: int, j: int, given: tuple[int, ...]) -> Expression:
        if not given:
            x = self._numbered(Symbol("x"))
            sums = [doc.BigSum(self.summand(*each)) for each in ([x[i], x[j]], [x[i] ** 2], [x[j] ** 2])]
            return sums[0] / doc.Root(sums[1] * sums[2])
        direct, first, second = (self._r(*pair, given[:-1]) for pair in combinations((i, j, given[-1]), 2))
        return (direct - first * second) / doc.Root((1 - first**2) * (1 - second**2))

    def _residual_sums(self, pair: list[int], given: Sequence[int]) -> list[list[Number]]:
        """About the means, even where the equations are raw."""
        one = self.fit.problem.intercept
        return self.reduced(pair, pair, given if self.deviations or one is None else [one, *given])

    def _value(self, i: int, j: int, given: tuple[int, ...]) -> Value:
        if self.is_symbolic or not self.numbers:
            return None
        (first, product), (_, second) = self._residual_sums([i, j], given)
        sqrt = self.fit.arithmetic.sqrt
        return product / sqrt(first) / sqrt(second)

    def _deviation(self, j: int, given: Sequence[int]) -> Value:
        if self.is_symbolic or not self.numbers:
            return None
        arithmetic, one = self.fit.arithmetic, self.fit.problem.intercept
        assert one is not None
        total = arithmetic.number(self.fit.system.entry(one, one))
        return arithmetic.sqrt(self._residual_sums([j], given)[0][0] / total)
