"""Fits from what an exam question or an old paper supplies: sums of products, or correlations."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Unpack

from exactreg.arithmetic import EXACT
from exactreg.arithmetic.dependencies import Provenance
from exactreg.arithmetic.matrix import Matrix, Rational, diagonal_matrix, matrix
from exactreg.arithmetic.protocol import Arithmetic
from exactreg.arithmetic.rank import Rank, decide_rank, is_positive_definite
from exactreg.arithmetic.sources import DOUBLE_DIGITS, Digits, Source
from exactreg.data import ColumnLike, MatrixLike, NumberLike
from exactreg.data.arguments import published
from exactreg.design.regressors import one_term_each
from exactreg.design.schema import INTERCEPT
from exactreg.errors import ExactregError, require_choice
from exactreg.models.core.problem import Problem
from exactreg.models.estimators.options import ArithmeticKeywords, Options, takes_options
from exactreg.models.estimators.sufficient.fits import SumsFit
from exactreg.numbers import Exact, to_decimal
from exactreg.numbers.rounding import trimmed
from exactreg.numbers.text import exact_number

MAX_VARIABLES = 200
MAX_ROWS = 10**12


_SUM_ROUNDING = Fraction(1, 2**46)
_HALF_THE_DIGITS = Digits(DOUBLE_DIGITS, whole=False, half=False, place=0.0, norms=(1.0, 1.0, 1.0))


@takes_options
def from_sums(
    XtX: MatrixLike,
    Xty: ColumnLike,
    yty: NumberLike,
    n: int,
    names: Sequence[str] | None = None,
    *,
    response: str = "y",
    intercept: bool = True,
    **keywords: Unpack[ArithmeticKeywords],
) -> SumsFit:
    """The least squares fit with these raw sums of products over n rows.

    XtX: a square table, or either triangle of it.
    names: of the columns of X, with or without the intercept's.
    intercept: whether X has a column of ones. It is the first, or the one named "(Intercept)".

    >>> from_sums([[3, 7], [21]], [8, 23], 26, 3, names=["x"]).params["x"]
    Fraction(13, 14)
    """
    nobs, size = _row_count(n), _size(XtX, "X'X")
    if names is None:
        names = published.labels_of(XtX) or [f"x{j + 1}" for j in range(size - intercept)]
    names = published.read_names(names)
    if intercept and len(names) == size - 1:
        names = [INTERCEPT, *names]
    if len(names) != size:
        raise ExactregError(f"X'X has {size} rows, but there are {len(names)} names.")
    if INTERCEPT in names and not intercept:
        raise ExactregError(f"A column is named {INTERCEPT}, but intercept is False.")
    left, right = published.read_symmetric(XtX, "X'X", names), published.read_list(Xty, "X'y", names)
    one = (names.index(INTERCEPT) if INTERCEPT in names else 0) if intercept else None
    if one is not None and left[one][one] != nobs:
        raise ExactregError(
            f"The intercept's entry in X'X is {shown(left[one][one])}, but it must be n, which is {nobs}. "
            "Give raw sums with the column of ones first, or intercept=False if X has no such column."
        )
    sums = [*([*row, last] for row, last in zip(left, right)), [*right, exact_number(yty, "y'y")]]
    is_x_computed = _is_computed(XtX, names)
    is_y_computed = any(map(_is_long_float, [*published.items(Xty, "X'y"), yty]))
    arithmetic = Options(**keywords).working
    return _fit(sums, [*names, response], one, nobs, "sums", arithmetic, is_x_computed, is_y_computed)


@takes_options
def from_correlations(
    means: ColumnLike,
    sds: ColumnLike,
    correlations: MatrixLike,
    n: int,
    names: Sequence[str] | None = None,
    *,
    response: str | None = None,
    divisor: str = "n-1",
    **keywords: Unpack[ArithmeticKeywords],
) -> SumsFit:
    """The least squares fit, with an intercept, of one of these variables on the others.

    correlations: a square table, or either triangle of it, with or without the diagonal.
    response: by default the variable named "y" if there is one, and otherwise the first.
    divisor: "n-1" or "n", whichever divided the squared deviations in the standard deviations.

    >>> from_correlations([10, 4], [3, 2], [[0.5]], 20).params["x1"]
    Fraction(3, 4)
    """
    require_choice("divisor", divisor, ("n-1", "n"))
    nobs, size = _row_count(n, least=2), _size(means, "the means")
    if names is None:
        labels = published.labels_of(means) or published.labels_of(sds) or published.labels_of(correlations)
        names = labels or ["y", *(f"x{j}" for j in range(1, size))]
    names = published.read_names(names)
    if response is None:
        response = "y" if "y" in names or not names else names[0]
    require_choice("response", response, names)
    mean = published.read_list(means, "the means", names)
    sd = published.read_list(sds, "the standard deviations", names)
    r = published.read_symmetric(correlations, "the correlations", names, diagonal=1)
    _require_in_range(sd, r, names)
    count = nobs if divisor == "n" else nobs - 1
    order = sorted(range(size), key=lambda j: names[j] == response)
    totals = [nobs * mean[j] for j in order]
    sums = [[Fraction(nobs), *totals]] + [
        [total, *(count * r[i][j] * sd[i] * sd[j] + total * mean[j] for j in order)]
        for i, total in zip(order, totals)
    ]
    columns = [INTERCEPT, *(names[j] for j in order)]
    arithmetic = Options(**keywords).working
    return _fit(sums, columns, 0, nobs, "correlations", arithmetic, _is_computed(correlations, names))


def _require_in_range(sd: list[Fraction], r: list[list[Fraction]], names: list[str]) -> None:
    for i, name in enumerate(names):
        if sd[i] <= 0:
            raise ExactregError(f"The standard deviation of {name} must be positive, not {shown(sd[i])}.")
        if r[i][i] != 1:
            raise ExactregError(f"The correlation of {name} with itself must be 1, not {shown(r[i][i])}.")
        for other, value in zip(names[:i], r[i]):
            if abs(value) > 1:
                raise ExactregError(
                    f"The correlation of {other} and {name} is {shown(value)}, "
                    "but a correlation lies between -1 and 1."
                )


def _row_count(n: object, least: int = 1) -> int:
    count = exact_number(n, "n")
    if count.denominator != 1 or not least <= count <= MAX_ROWS:
        raise ExactregError(f"n must be a whole number from {least} to {MAX_ROWS:,}, not {shown(count)}.")
    return int(count)


def _size(values: object, what: str) -> int:
    size = len(published.items(values, what))
    if not 0 < size <= MAX_VARIABLES:
        raise ExactregError(f"There must be 1 to {MAX_VARIABLES} variables in {what}, not {size:,}.")
    return size


def _fit(
    sums: list[list[Fraction]],
    names: list[str],
    one: int | None,
    n: int,
    what: str,
    arithmetic: Arithmetic,
    is_x_computed: bool,
    is_y_computed: bool = False,
) -> SumsFit:
    """The response comes last in `sums` and in `names`."""
    *columns, response = published.read_names(names)
    gram = matrix(sums)
    right = ["0"] * (one is None) + [name for j, name in enumerate(columns) if j != one]
    formula = f"{response} ~ {' + '.join(right) or 1}"
    terms = one_term_each(columns, (), one).terms
    unweighted = _with_rounding(sums, one, n) if is_x_computed or is_y_computed else None

    def fit(gram: Matrix, rank: Rank) -> SumsFit:
        problem = Problem(tuple(columns), terms, one, response, gram, n, rank, formula, unweighted=unweighted)
        return SumsFit(problem, arithmetic)

    if unweighted:
        with suppress(ExactregError):  # A refusal is worded below, from the sums as they were given.
            found = fit(*_within_rounding(gram, *unweighted, names, what, is_x_computed))
            # A residual that had to be changed must not pass for an estimate of the error variance.
            if found.problem.gram is gram or found.scale is None:
                return found
    return fit(gram, possible_rank(gram, names, n, what))


def _is_computed(table: object, names: Sequence[str]) -> bool:
    """Whether the table holds a float too long to have been typed."""
    entries = (entry for row in published.table_rows(table, "the table", names) for entry in row)
    return any(map(_is_long_float, entries))


def _is_long_float(value: object) -> bool:
    return isinstance(value, float) and float(f"{value:.15g}") != value


def _with_rounding(sums: list[list[Fraction]], one: int | None, n: int) -> tuple[Matrix, Provenance]:
    """Sums in doubles resolve half the digits of a column, so they are widened to those of float32 data."""
    widened = [
        [value * (1 + _SUM_ROUNDING * (i == j != one)) for j, value in enumerate(row)]
        for i, row in enumerate(sums)
    ]
    sources = [frozenset(() if j == one else [Source(_HALF_THE_DIGITS)]) for j in range(len(sums))]
    return matrix(widened), Provenance(sources, n, ones=() if one is None else (one,))


def _within_rounding(
    gram: Matrix, widened: Matrix, data: Provenance, names: list[str], what: str, is_x_computed: bool
) -> tuple[Matrix, Rank]:
    """Possible sums within the rounding of these, and their rank.

    Rounding can hide a dependency or make it impossible, and can take a residual sum of squares below zero.
    """
    y, every = len(names) - 1, range(len(names) - 1)
    possible_rank(widened, names, max(data.nobs, len(names)), what)
    if is_x_computed:
        rank = decide_rank(widened.take(every, every), replace(data, sources=data.sources[:y]))
    else:
        rank = decide_rank(gram.take(every, every))
    if not decide_rank(gram.take(rank.kept, rank.kept)).dependencies:
        rss, widest = (each.schur_complement([y], [y], rank.kept).entry(0, 0) for each in (gram, widened))
        if abs(rss) <= widest - rss and (rss < 0 or data.nobs == len(rank.kept)):
            # Only the size of such a residual is known. It is kept, unless no row is left to hold it.
            wanted = abs(rss) if data.nobs > len(rank.kept) else 0
            gram += diagonal_matrix([*(0 for _ in every), wanted - rss])
    used = [*rank.kept, y]
    if possible_rank(gram.take(used, used), [names[j] for j in used], data.nobs, what).dependencies:
        raise ExactregError("The kept columns are not independent.")
    return gram, rank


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
