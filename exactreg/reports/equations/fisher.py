"""b1 S(x1²) + b2 S(x1x2) = S(x1y), solved through the multipliers c."""

from typing import Any

from exactreg.document import (
    Block,
    Call,
    Equation,
    Matrix,
    Paragraph,
    Product,
    Root,
    Sum,
    Symbol,
    System,
    equals,
)
from exactreg.models.undefined import root
from exactreg.reports.equations.hand_notation import doubly_indexed, fisher_sum
from exactreg.reports.equations.modern import Modern


class Fisher(Modern):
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

    def total(self, i: int, j: int) -> Any:
        first, second = self.variables[min(i, j)], self.variables[max(i, j)]
        if first is not None and second is not None:
            return fisher_sum(first, second, self.weighted)
        present = [Symbol("w")] * self.weighted + [each for each in (first, second) if each is not None]
        return Call(Symbol("S"), Product(present)) if present else Symbol("n")

    def _c(self, i: int, j: int) -> Any:
        return doubly_indexed("c", self.indices[i], self.indices[j], max(self.indices))

    def _multipliers_and_estimates(self) -> list[Block]:
        fit, kept, first = self.fit, self.kept, self.kept[0]
        left_out = ", with the aliased terms left out" if fit.aliased else ""
        blocks: list[Block] = [
            Paragraph(
                "A right-hand side of 1 in one equation and 0 in the others gives a row of multipliers ",
                Symbol("c"),
                left_out + (". For the first row:" if self.symbols else "."),
            )
        ]
        if self.symbols:
            terms = [[self.term(self._c(first, j), i, j) for j in kept] for i in kept]
            blocks.append(System(terms, [int(i == first) for i in kept]))
        inverse = fit.solution.inverse.tolist()
        positions = [fit.kept.index(j) for j in kept]
        if self.numbers:
            rows = [[self.figure(inverse[i][j]) for j in positions] for i in positions]
            blocks += [Paragraph("The multipliers are"), Equation(equals(Symbol("c"), Matrix(rows)))]
        blocks.append(Paragraph("They give the coefficients:"))
        for i in kept:
            formula = Sum([self.term(self._c(i, j), j, self.response) for j in kept])
            blocks += self.stated(self.unknowns[i], formula, fit.params[i])
        blocks += self._errors([inverse[i][i] for i in positions])
        return blocks + (self.conditions() if self.numbers else [])

    def _errors(self, diagonal: list[Any]) -> list[Block]:
        fit, s = self.fit, Symbol("s")
        if fit.scale is None:
            return [Paragraph("No degree of freedom is left for standard errors.")]
        usual = f"usual standard errors, not the fit's {fit.sandwich.name} ones," if fit.sandwich else None
        blocks = [
            Paragraph(f"The {usual or 'standard errors'} follow from the residual mean square:"),
            *self.stated(s**2, Symbol("RSS") / fit.df_resid, fit.scale),
        ]
        for j, c in zip(self.kept, diagonal):
            error = root(fit.arithmetic, c * fit.scale) if fit.sandwich else fit.bse[j]
            blocks += self.stated(Call(Symbol("se"), self.unknowns[j]), s * Root(self._c(j, j)), error)
        return blocks
