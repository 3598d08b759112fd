"""n b0 + b1 Σx1 = Σy, or b1 S11 = S1y in deviations."""

from functools import cached_property
from typing import Any

from exactreg.document import BigSum, Block, Equation, Paragraph, Product, Symbol, System, equals
from exactreg.models.iv import TwoStageFit
from exactreg.reports.equations.base import Layout, mean_of
from exactreg.reports.equations.hand_notation import doubly_indexed


class Modern(Layout):
    @cached_property
    def indices(self) -> list[int]:
        """The subscript of each regressor: 0 for the column of ones."""
        numbers = iter(range(1, self.response + 1))
        return [0 if self.fit.problem.is_ones(j) else next(numbers) for j in range(self.response)]

    @cached_property
    def unknowns(self) -> list[Any]:
        return [Symbol("b").sub(i) for i in self.indices]

    @cached_property
    def variables(self) -> list[Any]:
        """None stands for the column of ones."""
        return [*(Symbol("x").sub(i) if i else None for i in self.indices), Symbol("y")]

    @property
    def means(self) -> list[Any]:
        return [*(mean_of("x").sub(i) for i in self.indices), mean_of("y")]

    def blocks(self) -> list[Block]:
        return [
            *self.variable_legend(),
            *(self._definitions() if self.symbols else []),
            *self.equations(),
            *self.solution(),
            *self.constant(self.means),
        ]

    def variable_legend(self) -> list[Block]:
        problem = self.fit.problem
        named = zip(self.variables, [*self.indices, ""], [*problem.names, problem.response_name])
        return self.legend(
            (variable, name)
            for variable, index, name in named
            if variable is not None and name != (f"x{index}" if index else "y")
        )

    def equations(self) -> list[Block]:
        columns = self.columns
        in_symbols = System(
            [[self.term(self.unknowns[j], i, j) for j in columns] for i in columns],
            [self.total(i, self.response) for i in columns],
        )
        in_numbers = System(
            [self.multiples(row, columns) for row in self.sums], [self.figure(row[-1]) for row in self.sums]
        )
        return self.systems(in_symbols, in_numbers)

    def term(self, unknown: Any, i: int, j: int) -> Product:
        total = self.total(i, j)
        return Product((total, unknown) if isinstance(total, Symbol) else (unknown, total))

    def total(self, i: int, j: int) -> Any:
        """The symbol of a cross-product, as the equations use it."""
        if not self.deviations:
            return self.raw_total(i, j)
        first, second = (self.indices[k] if k < self.response else "y" for k in sorted((i, j)))
        return doubly_indexed("S", first, second, max(self.indices))

    def raw_total(self, i: int, j: int) -> Any:
        first, second = self.variables[min(i, j)], self.variables[max(i, j)]
        factors = [first**2] if i == j and first is not None else [first, second]
        if i in self._multipliers:
            factors = [self._multipliers[i], self.variables[j]]
        present = [Symbol("w")] * self.weighted + [factor for factor in factors if factor is not None]
        return BigSum(Product(present)) if present else Symbol("n")

    @cached_property
    def _multipliers(self) -> dict[int, Any]:
        """The columns that the residuals are orthogonal to, where those are not the regressors themselves."""
        fit, numbered = self.fit, enumerate(self.indices)
        if isinstance(fit, TwoStageFit) and fit.endogenous:
            hat = Symbol("x", accent="hat")
            return {j: hat.sub(index) for j, index in numbered if j not in fit.projection.exogenous}
        if fit.problem.weighting.is_diagonal:
            return {}
        return {j: Symbol("x", accent="tilde").sub(index) for j, index in numbered}

    def _definitions(self) -> list[Block]:
        blocks: list[Block] = []
        if self._multipliers and isinstance(self.fit, TwoStageFit):
            blocks.append(Paragraph("A hat marks the fitted values of a regressor on the instruments."))
        elif self._multipliers:
            ones = [", and ", Symbol("x").sub(0), " is the column of ones"] if 0 in self.indices else []
            blocks.append(
                Paragraph("A tilde marks a column multiplied by the inverse of the covariance", *ones, ".")
            )
        if self.deviations:
            (one,), j, y, raw = self.centre, self.columns[0], self.response, self.raw_total
            centred = raw(j, y) - raw(j, one) * raw(one, y) / raw(one, one)
            blocks += [
                Paragraph("The sums are taken about the means, as in"),
                Equation(equals(self.total(j, y), centred)),
                Paragraph("The equations for the slopes are"),
            ]
        return blocks
