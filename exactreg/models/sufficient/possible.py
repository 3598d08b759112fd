"""Whether any data could have given these sums of products."""

from bisect import bisect_left
from collections.abc import Sequence

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.matrix import Matrix, Rational
from exactreg.arithmetic.rank import Rank, decide_rank, is_positive_definite
from exactreg.errors import ExactregError
from exactreg.numbers import Exact, to_decimal
from exactreg.numbers.rounding import trimmed


def shown(value: Exact, digits: int = 17) -> str:
    """A number in a refusal: by default, with the digits that tell a float from its neighbour."""
    rounded = trimmed(to_decimal(value, digits))
    return f"{rounded:f}" if abs(rounded.adjusted()) < 17 else f"{rounded:g}"


def possible_rank(gram: Matrix, names: Sequence[str], nobs: int, what: str) -> Rank:
    """The rank of X, if `gram` is [X y]'[X y] for some data of `nobs` rows. `names` end with y's."""
    for j, name in enumerate(names):
        if gram[j, j] < 0:
            raise _impossible(what, f"the sum of squares of {name} is negative")
    every = range(len(names))
    if not _is_semidefinite(gram):
        first = bisect_left(every, True, key=lambda j: not _is_semidefinite(_leading(gram, j + 1)))
        raise _impossible(what, _fault(gram, names, first))
    if (rank := len(decide_rank(gram).kept)) > nobs:
        raise _impossible(
            what, f"with the response they have rank {rank}, which needs {rank} rows, but n is {nobs}"
        )
    return decide_rank(_leading(gram, len(names) - 1))


def _leading(gram: Matrix, size: int) -> Matrix:
    return gram.take(range(size), range(size))


def _is_semidefinite(gram: Matrix) -> bool:
    """It is, exactly if its independent rows and columns are positive definite."""
    kept = decide_rank(gram).kept
    block = gram.take(kept, kept)
    assert isinstance(block, Rational)
    return not kept or is_positive_definite(block.value.numer_denom()[0])


def _fault(gram: Matrix, names: Sequence[str], column: int) -> str:
    """Why this column cannot join those before it, which are possible by themselves."""
    rank, name = decide_rank(_leading(gram, column)), names[column]
    for each in rank.dependencies:
        if gram[each.column, column] != sum(c * gram[j, column] for j, c in each.coefficients.items()):
            return (
                f"the matrix is not positive semidefinite, since {names[each.column]} is a combination of "
                f"earlier columns, but its products with {name} do not follow that combination"
            )
    left = shown(EXACT.regress(gram, rank.kept, column).rss, 6)
    if column == len(names) - 1:
        return f"the residual sum of squares would be negative, {left}"
    return (
        f"the matrix is not positive semidefinite, since regressing {name} on the columns before it would "
        f"leave a negative sum of squares, {left}"
    )


def _impossible(what: str, reason: str) -> ExactregError:
    return ExactregError(
        f"No data have these {what}: {reason}. Look for a miscopied figure, or one rounded too far."
    )
