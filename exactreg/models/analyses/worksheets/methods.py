"""The methods of solution: four layouts of one elimination, Cramer's rule and Yule's partial correlations.

Each takes the sums of squares and products, with the response last.
"""

from functools import cache
from itertools import combinations

from exactreg.models.analyses.worksheets.desk import ONE, ZERO, Desk, Line, Result, Rows
from exactreg.numbers import Exact, is_zero

_Positions = tuple[int, ...]


def eliminate(desk: Desk, equations: Rows, unknowns: int, sign: int = 1) -> Rows:
    """Reduce symmetric equations, and give each pivot row divided by `sign` times its pivot.

    Only the upper triangle is worked. No rows are exchanged: sums of squares keep the pivots positive.
    """
    rows = [[*row, desk.total(row)] for row in equations]
    divided = []

    def write(name: str, equation: int, stage: int, row: list[Exact]) -> None:
        blank = equation if name == "product" else stage
        entries = row[blank:-1]
        total = None if name == "product" else desk.total(entries)
        desk.steps.append(Line(name, equation, stage, (*[None] * blank, *entries), row[-1], total))

    for i, row in enumerate(rows):
        write("equation", i, 0, row)
    for p in range(unknowns):
        pivot = rows[p][p]
        desk.require_positive("pivot", (p,), pivot)
        ratios = [*[ZERO] * p, ONE, *(desk.divide(entry, pivot) for entry in rows[p][p + 1 :])]
        divided.append([sign * ratio for ratio in ratios])
        write("divided", p, p, divided[p])
        for i in range(p + 1, len(rows)):
            products = [desk.multiply(entry, -ratios[i]) for entry in rows[p][i:]]
            mirrored = [row[i] for row in rows[:i]]
            rows[i] = [*mirrored, *map(desk.add, rows[i][i:], products)]
            write("product", i, p + 1, [*[ZERO] * i, *products])
            write("reduced", i, p + 1, rows[i])
    return divided


def by_elimination(desk: Desk, sums: Rows) -> Result:
    coefficients, inverse = _solve(desk, sums, sums[:-1], 1)
    return Result(coefficients, inverse, residual_sum(desk, sums, coefficients))


def by_doolittle(desk: Desk, sums: Rows) -> Result:
    coefficients, inverse = _solve(desk, sums, _set_to_zero(sums)[:-1], -1)
    return Result(coefficients, inverse, residual_sum(desk, sums, coefficients))


def by_gauss(desk: Desk, sums: Rows) -> Result:
    """The row of [nn] is reduced with the others, and ends as the residual sum."""
    coefficients, inverse = _solve(desk, sums, _set_to_zero(sums), -1)
    return Result(coefficients, inverse, desk.record("rss", (), _reduced_diagonal(desk, len(coefficients))))


def by_fisher(desk: Desk, sums: Rows) -> Result:
    k = len(sums) - 1
    every = range(k)
    divided = eliminate(desk, [[*sums[i][:k], *(ONE if i == j else ZERO for j in every)] for i in every], k)
    columns = [_back_solution(desk, divided, k + j, 1, "inverse", j) for j in every]
    inverse = [list(row) for row in zip(*columns)]
    _check_inverse(desk, sums, inverse)
    right = sums[k][:k]
    coefficients = [desk.accumulate("coefficient", (i,), zip(inverse[i], right)) for i in every]
    check_solution(desk, sums, coefficients)
    return Result(coefficients, inverse, residual_sum(desk, sums, coefficients))


def residual_sum(desk: Desk, sums: Rows, coefficients: list[Exact]) -> Exact:
    *right, squares = sums[-1]
    return desk.accumulate("rss", (), [(squares,), *((-b, total) for b, total in zip(coefficients, right))])


def check_solution(desk: Desk, sums: Rows, coefficients: list[Exact]) -> None:
    """Put the solution into the sum of all the equations, which should leave zero."""
    *left, right = (desk.total(row[:-1]) for row in sums)
    desk.accumulate("solution check", (), [*zip(left, coefficients), (-right,)])


def _check_inverse(desk: Desk, sums: Rows, inverse: Rows) -> None:
    for i, column in enumerate(zip(*inverse)):
        desk.accumulate("inverse check", (i,), zip(sums[i], column))


def _set_to_zero(sums: Rows) -> Rows:
    """The sums with the response negated, which brings each constant to the side of the unknowns."""
    k = len(sums) - 1
    return [[-v if (i == k) != (j == k) else v for j, v in enumerate(row)] for i, row in enumerate(sums)]


def _solve(desk: Desk, sums: Rows, equations: Rows, sign: int) -> tuple[list[Exact], Rows]:
    k = len(sums) - 1
    divided = eliminate(desk, equations, k, sign)
    coefficients = _back_solution(desk, divided, k, sign, "coefficient")
    check_solution(desk, sums, coefficients)
    inverse: Rows = [[ZERO] * k for _ in range(k)]
    for j in reversed(range(k)):
        reciprocal = desk.quotient("reciprocal", (j,), ONE, _reduced_diagonal(desk, j))
        for i in reversed(range(j + 1)):
            later = [(-sign * divided[i][m], inverse[m][j]) for m in range(i + 1, k)]
            terms = [(reciprocal,), *later] if i == j else later
            inverse[i][j] = inverse[j][i] = desk.accumulate("inverse", (i, j), terms)
    _check_inverse(desk, sums, inverse)
    return coefficients, inverse


def _reduced_diagonal(desk: Desk, i: int) -> Exact:
    """The leading entry of equation i, once all the earlier unknowns are gone from it."""
    lines = (step for step in desk.steps if isinstance(step, Line) and step.name in ("equation", "reduced"))
    entry = next(line.entries[i] for line in lines if line.equation == line.stage == i)
    assert entry is not None
    return entry


def _back_solution(desk: Desk, divided: Rows, column: int, sign: int, name: str, *index: int) -> list[Exact]:
    values: list[Exact] = [ZERO] * len(divided)
    for i in reversed(range(len(divided))):
        later = [(-sign * divided[i][m], values[m]) for m in range(i + 1, len(divided))]
        values[i] = desk.accumulate(name, (i, *index), [(divided[i][column],), *later])
    return values


def by_cramer(desk: Desk, sums: Rows) -> Result:
    """Each determinant is expanded by cofactors."""
    k = len(sums) - 1
    every = tuple(range(k))

    def expansion(rows: _Positions, columns: _Positions, sign: int = 1) -> list[tuple[Exact, ...]]:
        if len(rows) < 2:
            return [(sign * sums[rows[0]][columns[0]] if rows else ONE,)]
        return [
            (sign * (-1) ** place * sums[rows[0]][j], minor(rows[1:], _without(columns, j)))
            for place, j in enumerate(columns)
        ]

    @cache
    def minor(rows: _Positions, columns: _Positions) -> Exact:
        return desk.sum_of_products(expansion(rows, columns))

    cofactors: Rows = [[ZERO] * k for _ in every]
    for i in every:
        for j in every[i:]:
            terms = expansion(_without(every, i), _without(every, j), (-1) ** (i + j))
            cofactors[i][j] = cofactors[j][i] = desk.accumulate("cofactor", (i, j), terms)
    determinant = desk.accumulate("determinant", (), zip(sums[0], cofactors[0]))
    for i in every[1:]:
        desk.accumulate("determinant check", (i,), zip(sums[i], cofactors[i]))
    desk.require_positive("determinant", (), determinant)
    numerators = [desk.accumulate("numerator", (j,), zip(sums[k], cofactors[j])) for j in every]
    coefficients = [desk.quotient("coefficient", (j,), numerators[j], determinant) for j in every]
    check_solution(desk, sums, coefficients)
    inverse: Rows = [[ZERO] * k for _ in every]
    for i in every:
        for j in every[i:]:
            inverse[i][j] = inverse[j][i] = desk.quotient("inverse", (i, j), cofactors[i][j], determinant)
    return Result(coefficients, inverse, residual_sum(desk, sums, coefficients))


def _without(positions: _Positions, gone: int) -> _Positions:
    return tuple(each for each in positions if each != gone)


def by_yule(desk: Desk, sums: Rows, count: Exact) -> Result:
    """Partial correlations order by order, then standard deviations, then slopes.

    `sums` are about the means, and `count` is the number of rows or their total weight.
    Correlations and deviations are indexed as Yule numbers them: the response is 1, the predictors 2, 3, ...
    A correlation is None if the variables held fixed leave nothing of the response.
    """
    predictors = tuple(range(2, len(sums) + 1))

    def others(*gone: int) -> _Positions:
        return tuple(each for each in predictors if each not in gone)

    def product_sum(i: int, j: int) -> Exact:
        return sums[i - 2][j - 2]  # Variable 1 wraps round to the last place.

    @cache
    def correlation(i: int, j: int, given: _Positions) -> Exact | None:
        if not given:
            top, *squares = operands = product_sum(i, j), product_sum(i, i), product_sum(j, j)
            bottom = desk.root(desk.multiply(*squares))
        else:
            last, lower = given[-1], given[:-1]
            direct, first = correlation(i, j, lower), correlation(min(i, last), max(i, last), lower)
            second = r(j, last, lower)
            if direct is None or first is None:
                return desk.record("correlation", (i, j, *given), None)
            operands = direct, first, second
            top = desk.add(direct, -desk.multiply(first, second))
            bottom = desk.root(desk.multiply(unexplained(i, last, lower), unexplained(j, last, lower)))
        value = None if i == 1 and is_zero(bottom) else desk.divide(top, bottom)
        return desk.record("correlation", (i, j, *given), value, *operands)

    def r(i: int, j: int, given: _Positions) -> Exact:
        """A correlation that is known to be defined, as any between two predictors is."""
        value = correlation(min(i, j), max(i, j), given)
        assert value is not None
        return value

    def unexplained(i: int, j: int, given: _Positions) -> Exact:
        value = r(i, j, given)
        share = desk.add(ONE, -desk.multiply(value, value))
        if 1 not in (i, j) or desk.is_negative_by_rounding(share):
            desk.require_positive("unexplained", (*sorted((i, j)), *given), share)
        return share

    @cache
    def deviation(i: int, given: _Positions) -> Exact:
        if not given:
            value = desk.root(desk.divide(product_sum(i, i), count))
            return desk.record("deviation", (i,), value, product_sum(i, i), count)
        last, lower = given[-1], given[:-1]
        before, link = deviation(i, lower), correlation(min(i, last), max(i, last), lower)
        value = ZERO if link is None else desk.multiply(before, desk.root(unexplained(i, last, lower)))
        return desk.record("deviation", (i, *given), value, before, link)

    def slope(j: int) -> Exact:
        rest = others(j)
        link = correlation(1, j, rest)
        if link is None:
            return desk.record("slope", (1, j, *rest), ZERO)
        # An exact fit makes the usual ratio 0/0. The deviations of one order lower have the same ratio.
        if is_zero(residual) or is_zero(unexplained(1, j, rest)):
            name, top, bottom = "slope of exact fit", deviation(1, rest), deviation(j, rest)
        else:
            name, top, bottom = "slope", residual, deviation(j, (*rest, 1))
        value = desk.divide(desk.multiply(link, top), bottom)
        return desk.record(name, (1, j, *rest), value, link, top, bottom)

    for i in (1, *predictors):
        if i > 1 or desk.is_negative_by_rounding(product_sum(i, i)):
            desk.require_positive("squares", (i,), product_sum(i, i))
    residual = deviation(1, predictors)
    coefficients = [slope(j) for j in predictors]
    check_solution(desk, sums, coefficients)

    spreads = {j: deviation(j, others(j)) for j in predictors}
    inverse: Rows = [[ZERO] * len(predictors) for _ in predictors]
    for i, j in sorted([*zip(predictors, predictors), *combinations(predictors, 2)]):
        top, factors = ONE if i == j else -r(i, j, others(i, j)), (count, spreads[i], spreads[j])
        value = desk.divide(top, desk.sum_of_products([factors]))
        inverse[i - 2][j - 2] = inverse[j - 2][i - 2] = value
        desk.record("inverse", (i - 2, j - 2), value, top, factors)
    return Result(coefficients, inverse, desk.accumulate("rss", (), [(count, residual, residual)]))
