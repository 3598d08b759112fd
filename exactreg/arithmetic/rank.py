"""Which columns are independent of those before them, and how the others depend on them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpz_mat

from exactreg.arithmetic.dependencies import Data, Dependency, exact_dependencies
from exactreg.arithmetic.matrix import Matrix, Rational, matrix
from exactreg.arithmetic.screen import Screen


@dataclass(frozen=True)
class Rank:
    kept: tuple[int, ...]
    dependencies: tuple[Dependency, ...] = ()

    @property
    def width(self) -> int:
        return len(self.kept) + len(self.dependencies)

    def null_space(self) -> Matrix:
        return matrix(self.null_rows())

    def null_rows(self) -> list[list[Any]]:
        """One column for each dependency: the combination of all columns that vanishes."""
        relations = [{**each.coefficients, each.column: Fraction(-1)} for each in self.dependencies]
        return [[relation.get(j, 0) for relation in relations] for j in range(self.width)]

    def entangled(self) -> list[int]:
        """The columns whose coefficients cannot be estimated separately."""
        return sorted({j for each in self.dependencies for j in (each.column, *each.coefficients)})


def decide_rank(gram: Matrix, data: Data | None = None) -> Rank:
    """The rank of columns with these cross-products. The rounding of their `data` does not add to it."""
    size = gram.shape[0]
    data = data or Data([frozenset()] * size)
    screen = Screen(gram, data) if any(data.sources) or not isinstance(gram, Rational) else None
    if screen and screen.is_clear():
        dependencies = []
    elif isinstance(gram, Rational) and not data.may_be_rounded:
        dependencies = exact_dependencies(gram)
    else:
        assert screen
        dependencies = screen.dependencies()
    aliased = {each.column for each in dependencies}
    return Rank(tuple(j for j in range(size) if j not in aliased), tuple(dependencies))


def is_positive_definite(symmetric: fmpz_mat) -> bool:
    """It is, exactly if its leading minors are all positive."""
    permutation, _, _, minors = symmetric.fflu()
    return permutation.is_one() and all(minors[i, i] > 0 for i in range(minors.nrows()))
