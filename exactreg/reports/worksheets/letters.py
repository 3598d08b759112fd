"""What each figure on a worksheet is called, in the notation of its method."""

from collections.abc import Sequence

from exactreg.document import BigSum, Expression, Product, Symbol
from exactreg.models.analyses.worksheets import Worksheet
from exactreg.reports.equations import hand_notation as hand
from exactreg.reports.symbols import B, own


class Letters:
    """Positions count the kept columns, then the response. `solved` are those left in the equations."""

    def __init__(self, sheet: Worksheet) -> None:
        problem, kept = sheet.fit.problem, sheet.fit.kept
        self.method, self.deviations = sheet.method, sheet.deviations
        self.weighted = not problem.weighting.is_identity
        self.names = [*(problem.names[j] for j in kept), problem.response_name]
        self.one = next((i for i, j in enumerate(kept) if problem.is_ones(j)), None)
        self.response = len(kept)
        self.solved = [i for i in range(len(kept) + 1) if i != self.one or not sheet.deviations]
        # Terms keep the numbers that they have in the normal equations, whatever is aliased.
        numbered = [j for j in range(len(problem.names)) if not problem.is_ones(j)]
        self.numbers = [numbered.index(j) + 1 if j in numbered else 0 for j in kept]
        self.weight: Expression = Symbol("w")
        self.unknowns: list[Expression] = [B.sub(number) for number in self.numbers]
        self.variables: list[Expression] = [*map(Symbol("x").sub, self.numbers), Symbol("y")]
        if sheet.method == "gauss":
            self.weight, self.unknowns = hand.GAUSS_WEIGHT, hand.gauss_unknowns(self.names[:-1])
            self.variables = [*hand.gauss_letters(len(kept)), hand.GAUSS_CONSTANT]
        elif sheet.method == "yule":
            self._number_as_yule()
        self.solved_unknowns = [self.unknowns[i] for i in self.solved[:-1]]

    def _number_as_yule(self) -> None:
        predictors = range(2, len(self.solved) + 1)
        self.numbers = [0 if i == self.one else self.solved.index(i) + 2 for i in range(self.response)]
        self.variables = [own("X").sub(number) for number in (*self.numbers, 1)]
        self.unknowns = [
            self.yule("b", (1, j, *(m for m in predictors if m != j)), 2) if j else Symbol("a")
            for j in self.numbers
        ]

    def yule(self, letter: str, index: Sequence[int], primary: int) -> Expression:
        return hand.yule_symbol(letter, index[:primary], sorted(index[primary:]), len(self.solved))

    def indexed(self, letter: str, i: int, j: int) -> Expression:
        """An entry of a matrix, such as c12 or S1y."""
        labels: list[int | str] = [*self.numbers, 1 if self.method == "yule" else "y"]
        if self.method == "gauss":
            labels = [*range(1, self.response + 1), "y"]
        first, second = labels[i], labels[j]
        if self.method == "yule":
            first, second = sorted((first, second), key=int)
        return hand.doubly_indexed(letter, first, second, max(self.numbers) + (self.method == "gauss"))

    def mean(self, i: int) -> Expression:
        if self.method == "gauss":
            return own("M").sub(own("y") if i == self.response else i + 1)
        if self.method == "yule":
            return own("M").sub([*self.numbers, 1][i])
        if i == self.response:
            return Symbol("y", accent="bar")
        return Symbol("x", accent="bar").sub(self.numbers[i])

    def product(self, i: int, j: int) -> Expression:
        """What is summed over the rows: w x1 x2, without the column of ones."""
        factors = [self.variables[m] for m in (i, j) if m != self.one or self.method == "gauss"]
        if i == j and factors:
            factors = [factors[0] ** 2]
        return Product([*[self.weight] * self.weighted, *factors] or [1])

    def total(self, i: int, j: int) -> Expression:
        """A coefficient of the equations that are solved."""
        i, j = sorted((i, j))
        if self.method == "gauss":
            return hand.bracket(self.variables[i], self.variables[j], weighted=self.weighted)
        if self.method == "fisher" and self.one not in (i, j):
            return hand.fisher_sum(self.variables[i], self.variables[j], self.weighted)
        if self.deviations:
            return self.indexed("S", i, j)
        return Symbol("n") if i == j == self.one and not self.weighted else BigSum(self.product(i, j))
