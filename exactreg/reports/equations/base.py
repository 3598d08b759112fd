"""What every style shares: the sums behind its equations, and the choice of symbols or numbers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from exactreg import document as doc
from exactreg.arithmetic.matrix import schur_complement
from exactreg.caching import cached_property
from exactreg.document import Block, Equation, Expression, Inline, Operand, Paragraph, Symbol, Value, equals
from exactreg.models.core.linear import LinearModel
from exactreg.numbers import Number, known_rational
from exactreg.reports.phrases import listed
from exactreg.reports.values import printed

if TYPE_CHECKING:
    from exactreg.models.estimators.symbols import SymbolicFit

# The fits that have normal equations.
Solved: TypeAlias = "LinearModel | SymbolicFit"


@dataclass(frozen=True)
class Layout(ABC):
    """Lists by column follow the problem's order, with the response last."""

    fit: Solved
    deviations: bool
    symbols: bool
    numbers: bool
    places: int | None

    @property
    @abstractmethod
    def unknowns(self) -> Sequence[Expression]:
        """The symbol of each coefficient, by column."""

    @abstractmethod
    def blocks(self) -> list[Block]: ...

    @cached_property
    def columns(self) -> list[int]:
        """The columns that have an equation."""
        return [j for j in range(self.response) if j not in self.centre]

    @property
    def kept(self) -> list[int]:
        return [j for j in self.fit.kept if j not in self.centre]

    @property
    def centre(self) -> list[int]:
        """The intercept, if working in deviations has taken it out."""
        one = self.fit.problem.intercept
        return [one] if self.deviations and one is not None else []

    @property
    def response(self) -> int:
        return self.fit.problem.response

    @property
    def weighted(self) -> bool:
        weighting = self.fit.problem.weighting
        return weighting.is_diagonal and not weighting.is_identity

    @property
    def is_symbolic(self) -> bool:
        return self.fit.arithmetic.name == "symbolic"

    @cached_property
    def sums(self) -> list[list[Number]]:
        """A row for each equation, with its right-hand side last."""
        return self.reduced(self.columns, [*self.columns, self.response])

    def reduced(
        self, rows: Sequence[int], columns: Sequence[int], given: Sequence[int] = ()
    ) -> list[list[Number]]:
        """Cross-products once the `given` columns are eliminated, rounded only afterwards if at all."""
        arithmetic, system, given = self.fit.arithmetic, self.fit.system, [*self.centre, *given]
        if self.is_symbolic:
            return schur_complement(
                lambda i, j: np.asarray(arithmetic.array(system.take(i, j))),
                lambda matrix, right: np.asarray(arithmetic.solve(matrix, right)),
                rows,
                columns,
                given,
            ).tolist()
        return [list(row) for row in arithmetic.array(system.schur_complement(rows, columns, given)).tolist()]

    def figure(self, value: Value) -> Operand:
        """A value as it is printed. Whole numbers take no decimal places."""
        if self.places is None:
            return printed(value)
        is_whole = (exact := known_rational(value)) is not None and exact.denominator == 1
        return value if is_whole else doc.Number(value, places=self.places)

    def stated(self, symbol: Operand, formula: Operand, value: Value) -> list[Block]:
        """symbol = formula = value, with the parts that were asked for. A part may be None."""
        sides: list[Operand] = [formula] if self.symbols and formula is not None else []
        if self.numbers and value is not None:
            sides.append(self.figure(value))
        return [Equation(equals(symbol, *sides))] if sides else []

    def systems(self, in_symbols: Block, in_numbers: Block) -> list[Block]:
        if self.symbols and self.numbers:
            return [in_symbols, Paragraph("With the sums from the data:"), in_numbers]
        return [in_symbols if self.symbols else in_numbers]

    def legend(self, meanings: Iterable[tuple[Operand, str]], verb: str = " is ") -> list[Block]:
        parts: list[Inline] = [[symbol, verb, doc.Code(name)] for symbol, name in meanings]
        return [Paragraph("Here ", listed(parts), ".")] if parts else []

    def solution(self) -> list[Block]:
        if not self.numbers:
            return []
        fit = self.fit
        opening = Paragraph("Their solution" + (", with the aliased terms left out:" if fit.aliased else ":"))
        values = [(self.unknowns[j], fit.params[j]) for j in self.kept]
        if self.is_symbolic:
            from exactreg.reports.fits import symbols

            return [opening, *symbols.displayed(values), *self.conditions()]
        return [opening, doc.Facts([(unknown, self.figure(value)) for unknown, value in values])]

    def conditions(self) -> list[Block]:
        """Where the solution of a fit with symbols fails."""
        if isinstance(self.fit, LinearModel):
            return []
        from exactreg.reports.fits.symbols import condition_notes

        return condition_notes(self.fit)

    def constant(self, means: Sequence[Expression]) -> list[Block]:
        """How the intercept follows from the slopes, given a symbol for each column's mean."""
        if not self.deviations:
            return []
        problem, (one,) = self.fit.problem, self.centre
        level = 1 if problem.is_ones(one) else problem.rows("the constant").regressors.columns[one].item(0)
        unknown, shown = self.unknowns[one], [*self.kept, self.response]
        formula: Expression = sum((-(self.unknowns[j] * means[j]) for j in self.kept), means[self.response])
        kind = "means" if problem.weighting.is_identity else "weighted means"
        blocks: list[Block] = [Paragraph(f"The constant follows from the {kind}:")]
        if self.numbers:
            total, *sums = self.fit.arithmetic.array(self.fit.system.take([one], [one, *shown])).tolist()[0]
            scale = self.fit.arithmetic.number(level) / total
            blocks.append(doc.Facts([(means[j], self.figure(each * scale)) for j, each in zip(shown, sums)]))
        if level != 1:
            formula = formula / self.figure(level)
        return blocks + self.stated(unknown, formula, self.fit.params[one])

    def summand(self, *factors: Expression | None) -> doc.Product:
        """What is summed over the rows: the weight if there is one, and the factors that are not None."""
        return doc.Product([*[Symbol("w")] * self.weighted, *(each for each in factors if each is not None)])

    def multiples(self, values: Iterable[Number], columns: Iterable[int]) -> list[Operand]:
        """Each value before the unknown of its column."""
        return [doc.multiple(self.figure(value), self.unknowns[j]) for value, j in zip(values, columns)]
