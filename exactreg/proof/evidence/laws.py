"""Refuting a distribution or an independence, by a quantity that the law fixes and that differs here.

A statistic of a form that is not recognised is never refuted. docs/proving.md gives the arguments.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import factorial
from typing import Literal, NamedTuple, TypeAlias

from flint import arb, fmpq, fmpq_mat, fmpq_mpoly

from exactreg.proof.evidence.balls import Entry, Value, gathered, is_nonzero
from exactreg.proof.evidence.matrices import diagonal, is_positive_semidefinite, pseudoinverse
from exactreg.proof.evidence.polynomials import Chance, Ratio
from exactreg.proof.evidence.undefined import UndefinedError, UnsupportedError
from exactreg.proof.evidence.valuation import Valuation
from exactreg.proof.syntax.terms import Predicate, Statement, Term

Quantity: TypeAlias = Literal[
    "mean", "variance", "third cumulant", "fourth cumulant", "covariance", "rank", "tail",
    "negative", "one sign", "bounded", "light tails", "heavy tails", "polynomial", "constant",
    "first quotient", "second quotient", "mean square",
]  # fmt: skip
_CUMULANTS: tuple[Quantity, ...] = ("mean", "variance", "third cumulant", "fourth cumulant")


class Flaw(NamedTuple):
    """A quantity that is `found` here, where the law needs another value or rules it out.

    It is of the statistic, or of a `part` of it: of its square for t and N, and of its odds for Beta.
    The parts of a quotient are scaled so that the other one has mean 1.
    """

    quantity: Quantity
    found: Value | None = None
    needed: Value | None = None
    part: Literal["", "numerator", "denominator"] = ""
    entries: tuple[int, ...] = ()  # Of the columns in an independence, from 0.
    powers: tuple[int, ...] = ()  # To which they are raised.


def flaw(instance: Valuation, statement: Statement) -> Flaw | None:
    """Raises UndefinedError if the statement has no meaning here."""
    predicate, (subject, *others) = statement
    parameters = [] if predicate == Predicate.INDEPENDENT else [instance.enclosure(each) for each in others]
    for term, value in zip(others, parameters if predicate != Predicate.GAUSSIAN else ()):
        if not value[0, 0] > 0:
            raise UndefinedError(term, "The degrees of freedom were never positive.")
    scope = instance.scope
    restricting = (each for each in scope.claim.hypotheses if each.predicate != Predicate.NORMAL)
    if any(scope.is_random(side) for each in restricting for side in each.sides):
        return None
    found = None
    try:
        with suppress(NotImplementedError, UnsupportedError):
            chance = Chance(instance)
            entries = _entries(chance, subject)
            if predicate == Predicate.INDEPENDENT:
                found = next(_dependence(chance, entries, _entries(chance, others[0])), None)
            elif not any(map(scope.is_random, others)):
                found = next(_distribution(chance, predicate, entries, parameters), None)
            return found
    except ZeroDivisionError:
        raise UndefinedError(subject, "A divisor in the statistic is zero.") from None
    for side in statement.sides:  # Of a form that is not recognised, at least one value must exist.
        instance.enclosure(side)
    return None


def _entries(chance: Chance, term: Term) -> list[Ratio]:
    entries = [chance.reduced(entry) for entry in chance.evaluate(term).entries]
    for ball, radicand in chance.atoms:
        if ball is None and radicand and _sign(chance, radicand) != 1:
            raise NotImplementedError  # The root may not exist.
    return entries


def _differing(quantity: Quantity, found: Entry | int, needed: Entry | int) -> Iterator[Flaw]:
    if is_nonzero(gathered(1, 1, [found - needed])):
        yield Flaw(quantity, gathered(1, 1, [found]), gathered(1, 1, [needed]))


class Quadratic(NamedTuple):
    """z'Az + 2b'z + c, where the entries of z are independent normal variables, with covariance W."""

    a: fmpq_mat
    b: fmpq_mat
    c: fmpq
    w: fmpq_mat

    @staticmethod
    def of(chance: Chance, polynomial: fmpq_mpoly) -> Quadratic:
        if chance.degree(polynomial) > 2 or chance.atoms_in(polynomial):
            raise NotImplementedError
        size = len(chance.variances)
        a = [slope for at in range(size) for slope in chance.slopes(polynomial.derivative(at))]
        b = fmpq_mat(size, 1, chance.slopes(polynomial))
        constant = fmpq(chance.at_origin(Ratio(polynomial)))
        return Quadratic(fmpq_mat(size, size, a) / 2, b / 2, constant, diagonal(chance.variances))

    def times(self, factor: fmpq | int) -> Quadratic:
        return Quadratic(self.a * factor, self.b * factor, self.c * factor, self.w)

    @property
    def bordered(self) -> fmpq_mat:
        """The matrix of the form in z with a 1 appended."""
        border = self.b.entries()
        return fmpq_mat([*([*row, entry] for row, entry in zip(self.a.tolist(), border)), [*border, self.c]])

    @property
    def sign(self) -> int:
        """1 if it is never negative, -1 if it is never positive, and 0 if it takes both signs."""
        return next((sign for sign in (1, -1) if is_positive_semidefinite(self.bordered * sign)), 0)

    @property
    def has_zeros(self) -> bool:
        """Of one that is never negative."""
        return bool(self.bordered.rank() == self.a.rank())

    def cumulant(self, order: int) -> fmpq:
        spread = self.a * self.w
        if order == 1:
            return _trace(spread) + self.c
        shift = (self.b.transpose() * self.w * spread ** (order - 2) * self.b)[0, 0]
        return 2 ** (order - 1) * factorial(order - 1) * (_trace(spread**order) + order * shift)

    @property
    def is_scaled_chi_squared(self) -> bool:
        """Whether it is a multiple of a central chi-squared variable. It must have zeros."""
        spread = self.a * self.w
        return not self.b and spread * spread * spread.rank() == spread * _trace(spread)

    def is_independent_of(self, other: Quadratic) -> bool:
        pairs = product((self.a, self.b), (other.a, other.b))
        return not any(left.transpose() * self.w * right for left, right in pairs)


def _trace(matrix: fmpq_mat) -> fmpq:
    return sum((matrix[i, i] for i in range(matrix.nrows())), fmpq(0))


def _sign(chance: Chance, ratio: Ratio) -> int:
    """As for a quadratic, but 0 also if that is not known. A root counts as positive."""
    sign = 1
    for part in (ratio.top, ratio.below):
        for at, atom in enumerate(chance.atoms, len(chance.variances)):
            root = part.context().gen(at)
            if atom.radicand and part and not part % root:
                part = part / root
        sign *= 0 if chance.atoms_in(part) or chance.degree(part) > 2 else Quadratic.of(chance, part).sign
    return sign


def _distribution(
    chance: Chance, law: Predicate, entries: Sequence[Ratio], parameters: Sequence[Value]
) -> Iterator[Flaw]:
    first, normal = entries[0], chance.is_normal(entries)
    polynomial = all(map(chance.is_polynomial, entries))
    if polynomial and law in (Predicate.GAUSSIAN, Predicate.CHI_SQUARED):
        if law == Predicate.CHI_SQUARED:
            parameters = [parameters[0], parameters[0] * 2]
        yield from _moments(chance, entries, *parameters)
        if normal and len(entries) == 1 and first.bottom is None:
            freedom = parameters[0][0, 0] if law == Predicate.CHI_SQUARED else 0
            yield from _cumulants(Quadratic.of(chance, first.top), freedom, 1, (3, 4))
    elif not normal or len(entries) > 1:
        return
    elif polynomial:
        if law != Predicate.BETA:
            yield Flaw("light tails")
        elif not chance.atoms_in(first.top):
            yield Flaw("polynomial")
    else:
        yield from _quotient(chance, law, first, [value[0, 0] for value in parameters])


def _moments(chance: Chance, entries: Sequence[Ratio], mean: Value, variance: Value) -> Iterator[Flaw]:
    size = len(entries)
    if chance.is_settled(entries):
        found = [chance.mean(entry) for entry in entries]
        if is_nonzero(gathered(size, 1, [a - b for a, b in zip(found, mean.entries())])):
            yield Flaw("mean", gathered(size, 1, found), mean)
    if chance.is_settled(entries, entries):
        found = chance.covariances(entries, entries)
        if is_nonzero(gathered(size, size, [a - b for a, b in zip(found, variance.entries())])):
            yield Flaw("variance", gathered(size, size, found), variance)


def _cumulants(
    form: Quadratic, freedom: Entry | int, scale: Entry | int, orders: Sequence[int]
) -> Iterator[Flaw]:
    """Where they are not those of `scale` times a chi-squared variable."""
    for order in orders:
        needed = 2 ** (order - 1) * factorial(order - 1) * freedom * scale**order
        yield from _differing(_CUMULANTS[order - 1], form.cumulant(order), needed)


def _quotient(chance: Chance, law: Predicate, ratio: Ratio, parameters: Sequence[Entry]) -> Iterator[Flaw]:
    """Each law is turned into one for a quotient of two quadratics."""
    if law == Predicate.CHI_SQUARED and chance.is_polynomial(square := chance.reduced(ratio * ratio)):
        yield from _differing("mean square", chance.mean(square), parameters[0] * (parameters[0] + 2))
    if law in (Predicate.STUDENT, Predicate.GAUSSIAN):
        if (law == Predicate.STUDENT or parameters[1] > 0) and _sign(chance, ratio):
            yield Flaw("one sign")
        ratio, parameters = chance.reduced(ratio * ratio), [fmpq(1), *parameters]
        if chance.is_polynomial(ratio) and not chance.degree(ratio.top):
            yield from [Flaw("constant")] if law == Predicate.STUDENT else []
            return
    if law == Predicate.BETA:
        a, b = parameters
        if isinstance(a, arb) or isinstance(b, arb):
            return
        ratio, parameters = Ratio(ratio.top * b, (ratio.below - ratio.top) * a), [2 * a, 2 * b]
    top, bottom = Quadratic.of(chance, ratio.top), Quadratic.of(chance, ratio.below)
    top_sign, bottom_sign = top.sign, bottom.sign
    if top_sign * bottom_sign != 1:
        if top_sign or bottom_sign:
            yield Flaw("negative")
        return
    top, bottom = top.times(top_sign), bottom.times(top_sign)
    if law not in (Predicate.GAUSSIAN, Predicate.CHI_SQUARED):
        yield from _fisher(top, bottom, *parameters)
    elif bottom.has_zeros:
        yield Flaw("heavy tails" if _at_zeros(top, bottom)[0] else "bounded")


def _fisher(top: Quadratic, bottom: Quadratic, first: Entry, second: Entry) -> Iterator[Flaw]:
    """The reciprocal of F(first, second) is F(second, first), so each test is made both ways up."""
    ways = [(top, bottom, first, second), (bottom, top, second, first)]
    parts: tuple[Literal["numerator", "denominator"], ...] = ("numerator", "denominator")
    for (above, below, _, freedom), part in zip(ways, parts[::-1]):
        if below.has_zeros and not _at_zeros(above, below)[0]:
            yield Flaw("bounded", part=part)
        elif below.has_zeros:
            yield from (each._replace(part=part) for each in _differing("rank", below.a.rank(), freedom))
        else:
            yield Flaw("light tails", part=part)
    for (above, below, freedom, _), part in zip(ways, parts):
        if below.is_scaled_chi_squared and above.is_independent_of(below):
            scaled = above.times(1 / below.cumulant(1))
            yield from (
                each._replace(part=part) for each in _cumulants(scaled, freedom, 1 / freedom, range(1, 5))
            )
            return
    for (above, below, _, _), part in zip(ways, parts[::-1]):
        if below.a.rank() == 2:
            mean, distance = _at_zeros(above, below)
            spread = below.a * below.w
            eigenvalues = (_trace(spread) ** 2 - _trace(spread * spread)) / 2  # The product of the two.
            limit = arb(-distance / 2).exp() * mean / (2 * arb(eigenvalues).sqrt())
            yield from (each._replace(part=part) for each in _differing("tail", limit, 1))


def _at_zeros(form: Quadratic, other: Quadratic) -> tuple[fmpq, fmpq]:
    """The mean of a form given that the other is zero, and the squared standard distance to such a point."""
    a, w = other.a, other.w
    gain = w * a * pseudoinverse(a * w * a)
    point = -gain * other.b
    value = (point.transpose() * (form.a * point + form.b * 2))[0, 0] + form.c
    return value + _trace(form.a * (w - gain * a * w)), (point.transpose() * w.solve(point))[0, 0]


def _dependence(chance: Chance, left: Sequence[Ratio], right: Sequence[Ratio]) -> Iterator[Flaw]:
    """Powers of independent variables are uncorrelated."""
    pairs = [
        (entries, a, b)
        for entries, (a, b) in zip(product(range(len(left)), range(len(right))), product(left, right))
        if not _are_orthogonal(chance, a, b)
    ]
    for powers in product((1, 2), repeat=2):
        for entries, *sides in pairs:
            a, b = ([chance.reduced(x * x) if power == 2 else x] for x, power in zip(sides, powers))
            if chance.is_settled(a, b):
                for each in _differing("covariance", chance.covariances(a, b)[0], 0):
                    yield each._replace(entries=entries, powers=powers)
            elif chance.is_normal(a + b):
                orders: list[tuple[Quantity, Ratio, Ratio]] = [
                    ("first quotient", a[0], b[0]),
                    ("second quotient", b[0], a[0]),
                ]
                for quantity, quotient, part in orders:
                    for each in _own_part(chance, quantity, quotient, part):
                        yield each._replace(entries=entries, powers=powers)


def _own_part(chance: Chance, quantity: Quantity, quotient: Ratio, part: Ratio) -> Iterator[Flaw]:
    """If U/V is independent of V, which has one sign, E(U)/E(V) and E(UV)/E(V^2) are both its mean.

    U/V is a function of the quotient if U is its top or bottom, and V is a combination of the two.
    """
    forms = [quotient.top, quotient.below, part.top]
    if part.bottom is not None or not part.top or any(map(chance.atoms_in, forms)) or not _sign(chance, part):
        return
    monomials = sorted({powers for form in forms for powers in form.monoms()})
    coefficients = [[form[powers] for powers in monomials] for form in forms]
    if fmpq_mat(coefficients).rank() == fmpq_mat(coefficients[:2]).rank():
        for top in map(Ratio, forms[:2]):
            first = chance.mean(top) / chance.mean(part)
            yield from _differing(quantity, first, chance.mean(top * part) / chance.mean(part * part))


def _are_orthogonal(chance: Chance, a: Ratio, b: Ratio) -> bool:
    """Whether the gradients of two polynomials are, so that the search for a covariance can be saved."""
    if not (chance.is_polynomial(a) and chance.is_polynomial(b)):
        return False
    chance.instance.spend(len(chance.variances) // 2)
    slopes = ([Ratio(side.top.derivative(at)) for side in (a, b)] for at in range(len(chance.variances)))
    return not sum((x * y).top * variance for (x, y), variance in zip(slopes, chance.variances))
