"""The normal equations of today's textbooks, and Fisher's form of them."""

from exactreg import document as doc
from exactreg.caching import cached_property
from exactreg.document import Block, Equation, Expression, Inline, Paragraph, Symbol, equals
from exactreg.models.core.undefined import root
from exactreg.models.estimators.iv import TwoStageFit
from exactreg.numbers import Number
from exactreg.reports.equations.base import Layout
from exactreg.reports.equations.hand_notation import doubly_indexed, fisher_sum, times_total
from exactreg.reports.symbols import RSS, B


class Modern(Layout):
    """n b0 + b1 Σx1 = Σy, or b1 S11 = S1y in deviations."""

    @cached_property
    def indices(self) -> list[int]:
        """The subscript of each regressor: 0 for the column of ones."""
        numbers = iter(range(1, self.response + 1))
        return [0 if self.fit.problem.is_ones(j) else next(numbers) for j in range(self.response)]

    @cached_property
    def unknowns(self) -> list[Expression]:
        return [B.sub(i) for i in self.indices]

    @cached_property
    def variables(self) -> list[Expression | None]:
        """None stands for the column of ones."""
        return [*(Symbol("x").sub(i) if i else None for i in self.indices), Symbol("y")]

    @property
    def means(self) -> list[Expression]:
        return [*(Symbol("x", accent="bar").sub(i) for i in self.indices), Symbol("y", accent="bar")]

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
        in_symbols = doc.System(
            [[self.term(self.unknowns[j], i, j) for j in columns] for i in columns],
            [self.total(i, self.response) for i in columns],
        )
        terms = [self.multiples(row, columns) for row in self.sums]
        in_numbers = doc.System(terms, [self.figure(row[-1]) for row in self.sums])
        return self.systems(in_symbols, in_numbers)

    def term(self, unknown: Expression, i: int, j: int) -> Expression:
        return times_total(unknown, self.total(i, j))

    def total(self, i: int, j: int) -> Expression:
        """The symbol of a cross-product, as the equations use it."""
        if not self.deviations:
            return self.raw_total(i, j)
        first, second = (self.indices[k] if k < self.response else "y" for k in sorted((i, j)))
        return doubly_indexed("S", first, second, max(self.indices))

    def raw_total(self, i: int, j: int) -> Expression:
        first, second = self.variables[min(i, j)], self.variables[max(i, j)]
        factors: list[Expression | None] = [first**2] if i == j and first is not None else [first, second]
        if i in self._multipliers:
            factors = [self._multipliers[i], self.variables[j]]
        summand = self.summand(*factors)
        return doc.BigSum(summand) if summand.factors else Symbol("n")

    @cached_property
    def _multipliers(self) -> dict[int, Expression]:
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
            ones: list[Inline] = [", and ", Symbol("x").sub(0), " is the column of ones"]
            tilde = "A tilde marks a column multiplied by the inverse of the covariance"
            blocks.append(Paragraph(tilde, ones if 0 in self.indices else [], "."))
        if self.deviations:
            (one,), j, y, raw = self.centre, self.columns[0], self.response, self.raw_total
            centred = raw(j, y) - raw(j, one) * raw(one, y) / raw(one, one)
            blocks += [
                Paragraph("The sums are taken about the means, as in"),
                Equation(equals(self.total(j, y), centred)),
                Paragraph("The equations for the slopes are"),
            ]
        return blocks


class Fisher(Modern):
    """b1 S(x1²) + b2 S(x1x2) = S(x1y), solved through the multipliers c."""

    def blocks(self) -> list[Block]:
        kind = "weighted means" if self.weighted else "means"
        origin = f"in deviations from their {kind}" if self.deviations else "as they stand"
        return [
            *self.variable_legend(),
            Paragraph(Symbol("S"), f" sums over the rows, with the variables {origin}."),
            *self.equations(),
            *(self._multipliers_and_estimates() if self.kept else []),
            *self.constant(self.means),
        ]

    def total(self, i: int, j: int) -> Expression:
        first, second = self.variables[min(i, j)], self.variables[max(i, j)]
        if first is not None and second is not None:
            return fisher_sum(first, second, self.weighted)
        summand = self.summand(first, second)
        return doc.Call(Symbol("S"), summand) if summand.factors else Symbol("n")

    def _c(self, i: int, j: int) -> Expression:
        return doubly_indexed("c", self.indices[i], self.indices[j], max(self.indices))

    def _multipliers_and_estimates(self) -> list[Block]:
        fit, kept, first = self.fit, self.kept, self.kept[0]
        left_out = ", with the aliased terms left out" if fit.aliased else ""
        rule = "A right-hand side of 1 in one equation and 0 in the others gives a row of multipliers "
        ending = ". For the first row:" if self.symbols else "."
        blocks: list[Block] = [Paragraph(rule, Symbol("c"), left_out + ending)]
        if self.symbols:
            terms = [[self.term(self._c(first, j), i, j) for j in kept] for i in kept]
            blocks.append(doc.System(terms, [int(i == first) for i in kept]))
        inverse = fit.solution.inverse.tolist()
        positions = [fit.kept.index(j) for j in kept]
        if self.numbers:
            rows = [[self.figure(inverse[i][j]) for j in positions] for i in positions]
            blocks += [Paragraph("The multipliers are"), Equation(equals(Symbol("c"), doc.Matrix(rows)))]
        blocks.append(Paragraph("They give the coefficients:"))
        for i in kept:
            formula = doc.Sum([self.term(self._c(i, j), j, self.response) for j in kept])
            blocks += self.stated(self.unknowns[i], formula, fit.params[i])
        blocks += self._errors([inverse[i][i] for i in positions])
        return blocks + (self.conditions() if self.numbers else [])

    def _errors(self, diagonal: list[Number]) -> list[Block]:
        fit, s = self.fit, Symbol("s")
        if fit.scale is None:
            return [Paragraph("No degree of freedom is left for standard errors.")]
        usual = f"usual standard errors, not the fit's {fit.sandwich.name} ones," if fit.sandwich else None
        blocks = [
            Paragraph(f"The {usual or 'standard errors'} follow from the residual mean square:"),
            *self.stated(s**2, RSS / fit.df_resid, fit.scale),
        ]
        for j, c in zip(self.kept, diagonal):
            error = root(fit.arithmetic, c * fit.scale) if fit.sandwich else fit.bse[j]
            label = doc.Call(Symbol("se"), self.unknowns[j])
            blocks += self.stated(label, s * doc.Root(self._c(j, j)), error)
        return blocks
