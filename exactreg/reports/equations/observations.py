"""Legendre's and Gauss's equations. Both start from errors n + ax + by + ..., and set each sum to zero."""

from abc import abstractmethod
from collections.abc import Iterable

from exactreg import document as doc
from exactreg.caching import cached_property
from exactreg.document import Block, Equation, Expression, Inline, Operand, Paragraph, Symbol, Value, equals
from exactreg.errors import UndecidedError
from exactreg.numbers import Number, is_zero
from exactreg.reports.equations import hand_notation as hand
from exactreg.reports.equations.base import Layout
from exactreg.reports.equations.hand_notation import GAUSS_CHECK, GAUSS_CONSTANT, GAUSS_WEIGHT, bracket
from exactreg.reports.symbols import own
from exactreg.reports.values import printed


class _Errors(Layout):
    @cached_property
    def unknowns(self) -> list[Expression]:
        names = self.fit.problem.names
        if not self.deviations:
            return hand.gauss_unknowns(names)
        # The intercept takes the last letter, so that the equations begin with the first.
        return self._by_column(hand.gauss_unknowns([names[j] for j in self.columns + self.centre]))

    @cached_property
    def letters(self) -> list[Expression]:
        return [*self._by_column(hand.gauss_letters(self.response)), GAUSS_CONSTANT]

    def _by_column(self, symbols: list[Expression]) -> list[Expression]:
        placed = dict(zip(self.columns + self.centre, symbols))
        return [placed[j] for j in range(self.response)]

    @abstractmethod
    def total(self, i: int, j: int, stage: int = 0) -> Expression:
        """A sum of products, once `stage` unknowns are eliminated. Only Gauss eliminates any."""

    @abstractmethod
    def term(self, total: Expression, j: int) -> Expression:
        """An unknown with the symbol of its coefficient."""

    def reduction(self) -> list[Block]:
        return []

    def blocks(self) -> list[Block]:
        columns, names = self.columns, self.fit.problem.names
        named = [(self.unknowns[j], names[j]) for j in columns + self.centre]
        is_renamed = any(unknown != own(name) for unknown, name in named)
        in_symbols = _set_to_zero([self.in_symbols(i, columns) for i in columns])
        in_numbers = _set_to_zero([self.in_numbers(row, columns) for row in self.sums])
        means = [doc.Call(Symbol("mean"), each) for each in [*self.letters[:-1], -GAUSS_CONSTANT]]
        return [
            *self.legend(named if is_renamed else [], " is the coefficient of "),
            *(self._observation() if self.symbols else []),
            *self.systems(in_symbols, in_numbers),
            *self.reduction(),
            *self.solution(),
            *self.constant(means),
        ]

    def in_symbols(self, i: int, columns: list[int], stage: int = 0) -> list[Operand]:
        return [
            self.total(i, self.response, stage),
            *(self.term(self.total(i, j, stage), j) for j in columns),
        ]

    def in_numbers(self, row: list[Number], columns: list[int]) -> list[Operand]:
        """The terms of an equation, whose right-hand side moves to the front with its sign changed."""
        return [self.figure(-row[-1]), *self.multiples(row, columns)]

    def _observation(self) -> list[Block]:
        error = doc.Sum([GAUSS_CONSTANT, *(self.letters[j] * self.unknowns[j] for j in self.columns)])
        parts: list[Inline] = ["where ", GAUSS_CONSTANT, " is ", doc.Code(self.fit.problem.response_name)]
        parts.append(" with its sign changed.")
        if self.weighted:
            parts += [" Inside a sum, ", GAUSS_WEIGHT, " is the weight of the observation."]
        if self.deviations:
            parts.append(" The sums are taken about the means.")
        return [Paragraph("The error of an observation is"), Equation(error), Paragraph(*parts)]


class Legendre(_Errors):
    def total(self, i: int, j: int, stage: int = 0) -> Expression:
        first, second = self.letters[min(i, j)], self.letters[max(i, j)]
        factors = [first**2] if i == j else [first, second]
        return doc.BigSum(doc.Product([*[GAUSS_WEIGHT] * self.weighted, *factors]))

    def term(self, total: Expression, j: int) -> Expression:
        return doc.Call(self.unknowns[j], total)

    def multiples(self, values: Iterable[Number], columns: Iterable[int]) -> list[Operand]:
        return [self._signed_term(value, j) for value, j in zip(values, columns)]

    def _signed_term(self, value: Number, j: int) -> Operand:
        if is_zero(value):
            return None
        if _is_negative(printed(value)):
            return -doc.Call(self.unknowns[j], self.figure(-value))
        return doc.Call(self.unknowns[j], self.figure(value))


class Gauss(_Errors):
    def total(self, i: int, j: int, stage: int = 0) -> Expression:
        return bracket(self.letters[min(i, j)], self.letters[max(i, j)], stage, self.weighted)

    def term(self, total: Expression, j: int) -> Expression:
        return total * self.unknowns[j]

    def reduction(self) -> list[Block]:
        kept, n = self.kept, self.response
        if not kept:
            return []
        blocks = self._checks()
        if len(kept) > 1:
            blocks += self._rules() if self.symbols else []
            in_symbols: list[list[Operand]] = []
            in_numbers: list[list[Operand]] = []
            for stage, i in enumerate(kept):
                later, gaps = kept[stage:], [None] * stage
                constant, *rest = self.in_symbols(i, later, stage)
                in_symbols.append([constant, *gaps, *rest])
                constant, *rest = self.in_numbers(self.reduced([i], [*later, n], kept[:stage])[0], later)
                in_numbers.append([constant, *gaps, *rest])
            without = ", without aliased terms," if self.fit.aliased else ""
            blocks.append(Paragraph(f"The reduced equations{without} are"))
            blocks += self.systems(_set_to_zero(in_symbols), _set_to_zero(in_numbers))
        return [
            *blocks,
            Paragraph("The last reduction leaves the residual sum of squares:"),
            *self.stated(self.total(n, n, len(kept)), self._rule(n, n, len(kept)), self.fit.rss),
        ]

    def _checks(self) -> list[Block]:
        every = [*self.columns, self.response]
        column = equals(GAUSS_CHECK, doc.Sum([self.letters[j] for j in every]))
        blocks: list[Block] = [Paragraph("The column ", column, " checks each row:")]
        for i, row in zip(self.columns, self.sums):
            check = bracket(self.letters[i], GAUSS_CHECK, weighted=self.weighted)
            blocks += self.stated(check, doc.Sum([self.total(i, j) for j in every]), sum(row[:-1], -row[-1]))
        return blocks

    def _rules(self) -> list[Block]:
        _, second, third, *_ = [*self.kept, self.response]
        examples = [(second, third, 1), *[(third, third, 2)] * (third != self.response)]
        return [
            Paragraph("The unknowns are eliminated in turn, as in"),
            *(Equation(equals(self.total(*each), self._rule(*each))) for each in examples),
        ]

    def _rule(self, i: int, j: int, stage: int) -> Expression:
        """A bracket in terms of those one stage before."""
        pivot, before = self.kept[stage - 1], stage - 1
        first, second = self.total(pivot, i, before), self.total(pivot, j, before)
        product = first**2 if i == j else first * second
        return self.total(i, j, before) - product / self.total(pivot, pivot, before)


def _set_to_zero(rows: list[list[Operand]]) -> doc.System:
    return doc.System(rows, [0] * len(rows), total_first=True)


def _is_negative(value: Expression | Value) -> bool:
    try:
        return value is not None and not isinstance(value, Expression) and bool(value < 0)
    except UndecidedError:
        return False
