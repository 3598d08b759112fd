"""Random terms as quotients of polynomials in uncorrelated variables of mean zero, and their moments."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from exactreg.errors import ExactregError
from exactreg.proof.evidence import matrices
from exactreg.proof.evidence.balls import Entry, Value, gathered
from exactreg.proof.evidence.evaluation import Evaluator
from exactreg.proof.evidence.undefined import UndefinedError, UnsupportedError
from exactreg.proof.evidence.valuation import Valuation
from exactreg.proof.syntax.terms import MOMENTS, Op, Predicate, Term

# One operation within these limits is short, so the budget is checked often enough.
_MAX_PRODUCTS = 200_000
_MAX_CANCELLED = 3_000
_MAX_DEGREE = 12
_MAX_BITS = 30_000
_ATOMS = 40


def _times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if len(a) * len(b) > _MAX_PRODUCTS or a.total_degree() + b.total_degree() > _MAX_DEGREE:
        raise NotImplementedError
    return a * b


class Ratio:
    """A quotient in lowest terms. Its bottom is None where that would be a number."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> None:
        if bottom is not None:
            if not bottom:
                raise ZeroDivisionError
            if not bottom.is_constant():
                if len(top) + len(bottom) > _MAX_CANCELLED:
                    raise NotImplementedError
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
            lead = bottom.leading_coefficient()
            top, bottom = top / lead, None if bottom.is_constant() else bottom / lead
        self.top: fmpq_mpoly = top
        self.bottom: fmpq_mpoly | None = bottom

    @property
    def below(self) -> fmpq_mpoly:
        return self.top.context().constant(1) if self.bottom is None else self.bottom

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom is other.bottom or self.below == other.below:
            return Ratio(self.top + other.top, self.bottom)
        top = _times(self.top, other.below) + _times(other.top, self.below)
        return Ratio(top, _times(self.below, other.below))

    def __mul__(self, other: Ratio) -> Ratio:
        whole = self.bottom is None and other.bottom is None
        return Ratio(_times(self.top, other.top), None if whole else _times(self.below, other.below))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def inverse(self) -> Ratio:
        return Ratio(self.below, self.top)


class Grid:
    """A matrix of quotients."""

    def __init__(self, rows: Iterable[Iterable[Ratio]]) -> None:
        self.rows = [list(row) for row in rows]

    def __add__(self, other: Grid) -> Grid:
        return Grid(map(add, left, right) for left, right in zip(self.rows, other.rows))

    @property
    def entries(self) -> list[Ratio]:
        return [entry for row in self.rows for entry in row]


class Atom(NamedTuple):
    """What a further variable stands for: an irrational number, a square root, or both."""

    ball: arb | None
    radicand: Ratio | None


class Chance(Evaluator[Grid]):
    """The random symbols of an instance as their means plus multiples of variables with `variances`.

    It is its own set of matrix operations, and raises NotImplementedError for what is no such quotient.
    """

    def __init__(self, instance: Valuation) -> None:
        self.instance, self.matrices = instance, self
        self.dims, self.positions = instance.dims, instance.positions
        claim = instance.scope.claim
        laws = {s.name: (instance.enclosure(s.mean), s.cov) for s in claim.randoms if s.mean and s.cov}
        steps = [(name, *pair) for name, (_, cov) in laws.items() for pair in instance.directions(cov)]
        self.variances = [variance for _, variance, _ in steps]
        self._owners = [name for name, _, _ in steps]
        self._normal = [
            {side.value for side in each.sides} for each in claim.given if each.predicate == Predicate.NORMAL
        ]
        self._ring = fmpq_mpoly_ctx.get(("z", len(steps) + _ATOMS * instance.scope.has_irrationals or 1))
        self._origin = (0,) * self._ring.nvars()
        self.atoms: list[Atom] = []
        self._known: dict[object, Grid] = {}
        self._symbols = {name: self._constant(mean) for name, (mean, _) in laws.items()}
        for at, (name, _, step) in enumerate(steps):
            variable = self._ring.gen(at)
            self._symbols[name] += Grid([Ratio(variable * entry)] for entry in step.entries())

    def evaluate(self, term: Term) -> Grid:
        instance = self.instance
        profile = instance.scope.profile(term)
        key = (id(term), *(self.positions.get(index, 0) for index in profile.general))
        if key not in self._known:
            instance.spend()
            random = not profile.degrees.keys().isdisjoint(self._symbols)
            # Roots stay roots, so that their squares are exact.
            if random or (profile.irrational and term.op not in (*MOMENTS, *_OPAQUE)):
                self._known[key] = self._compute(term, profile.watched)
            else:
                self._known[key] = self._constant(instance.enclosure(term))
        return self._known[key]

    def shape(self, term: Term) -> tuple[int, int]:
        return self.instance.shape(term)

    def _term(self, body: Term) -> Grid:
        self.instance.spend(0)
        return self.evaluate(body)

    def _named(self, term: Term) -> Grid:
        return self._symbols.get(term.value) or self.evaluate(self.instance.scope.claim.let[term.value])

    def _derivative(self, term: Term) -> Grid:
        return self.evaluate(self.instance.scope.derivatives.written_out(term))

    def _moment(self, term: Term) -> Grid:
        return self._constant(self.instance.enclosure(term))

    def _singular(self, term: Term) -> ExactregError:
        return UndefinedError(term)

    def _limit(self, term: Term, matrix: Grid, growth: int = 1) -> Grid:
        for entry in matrix.entries:
            self.instance.spend()
            if any(c.height_bits() * growth > _MAX_BITS for c in entry.top.coeffs()):
                raise NotImplementedError
        return matrix

    # Moments.

    def moment(self, term: Term) -> Value:
        left, right = (self.evaluate(term.operands[at]).entries for at in (0, -1))
        left, right = ([self.reduced(entry) for entry in side] for side in (left, right))
        if term.op == Op.E:
            settled = all(self.is_settled([entry]) for entry in left)
        else:
            settled = all(map(self.is_polynomial, left + right)) and self.is_settled(left, right)
        if not settled:
            raise UnsupportedError(term, "The mean and the covariance do not settle this moment.")
        entries = [self.mean(entry) for entry in left] if term.op == Op.E else self.covariances(left, right)
        return gathered(*self.shape(term), entries)

    def is_settled(self, *factors: Sequence[Ratio]) -> bool:
        """Whether the hypotheses fix the means of products, of one entry from each factor."""
        entries = [entry for factor in factors for entry in factor]
        if not all(map(self.is_polynomial, entries)):
            return False
        degree = sum(max(self.degree(entry.top) for entry in factor) for factor in factors)
        return degree <= 2 or self.is_normal(entries)

    def is_normal(self, entries: Iterable[Ratio]) -> bool:
        """Whether the random symbols in these are given as jointly normal."""
        used = {name for entry in entries for name in self._symbols_in(entry)}
        return not used or any(used <= group for group in self._normal)

    def _symbols_in(self, ratio: Ratio) -> set[str]:
        degrees = [max(pair) for pair in zip(ratio.top.degrees(), ratio.below.degrees())]
        names = {name for name, degree in zip(self._owners, degrees) if degree > 0}
        for atom, degree in zip(self.atoms, degrees[len(self._owners) :]):
            if degree > 0 and atom.radicand:
                names |= self._symbols_in(atom.radicand)
        return names

    def atoms_in(self, polynomial: fmpq_mpoly) -> list[Atom]:
        degrees = polynomial.degrees()[len(self.variances) :] if self.atoms else ()
        return [atom for atom, degree in zip(self.atoms, degrees) if degree > 0]

    def is_polynomial(self, ratio: Ratio) -> bool:
        if ratio.bottom is not None and self.degree(ratio.bottom):
            return False
        return not self.atoms or all(
            atom.ball is not None for part in (ratio.top, ratio.below) for atom in self.atoms_in(part)
        )

    def degree(self, polynomial: fmpq_mpoly) -> int:
        """In the random variables."""
        if not self.atoms:
            return max(int(polynomial.total_degree()), 0)
        return int(max((sum(powers[: len(self.variances)]) for powers in polynomial.monoms()), default=0))

    def mean(self, ratio: Ratio) -> Entry:
        return self.at_origin(self._expected(ratio))

    def _expected(self, ratio: Ratio) -> Ratio:
        """Of a polynomial in normal variables: exp(Laplacian / 2) of it, at the origin."""
        total = part = ratio.top
        for order in range(1, self.degree(part) // 2 + 1):
            self.instance.spend(1 + len(part) // 8)
            curvatures = (part.derivative(at).derivative(at) * w for at, w in enumerate(self.variances))
            part = reduce(add, curvatures) / (2 * order)
            total = total + part
        if not self.atoms:
            return self.number(total[self._origin])
        return Ratio(total.subs(dict.fromkeys(range(len(self.variances)), 0)), ratio.bottom)

    def covariances(self, left: Sequence[Ratio], right: Sequence[Ratio]) -> list[Entry]:
        """Row by row."""
        if not self.atoms and all(self.degree(entry.top) <= 1 for entry in (*left, *right)):
            a, b = (fmpq_mat([self.slopes(entry.top) for entry in side]) for side in (left, right))
            return list((a * matrices.diagonal(self.variances) * b.transpose()).entries())
        means = [[self._expected(entry) for entry in side] for side in (left, right)]
        return [
            self.at_origin(self.reduced(self._expected(a * b) + -mean_a * mean_b))
            for a, mean_a in zip(left, means[0])
            for b, mean_b in zip(right, means[1])
        ]

    def slopes(self, polynomial: fmpq_mpoly) -> list[fmpq]:
        """The coefficients of the random variables."""
        self.instance.spend()
        return [polynomial.derivative(at)[self._origin] for at in range(len(self.variances))]

    def at_origin(self, ratio: Ratio) -> Entry:
        """The value where the random variables are zero."""
        if not self.atoms and ratio.bottom is None:
            return ratio.top[self._origin]
        top, bottom = map(self._number, (ratio.top, ratio.below))
        if not (bottom > 0 or bottom < 0):
            raise ZeroDivisionError
        return top / bottom

    def _number(self, polynomial: fmpq_mpoly) -> Any:
        count, total = len(self.variances), fmpq(0)
        for powers, product in polynomial.terms():
            if not any(powers[:count]):
                for atom, power in zip(self.atoms, powers[count:]):
                    product = (
                        atom.ball ** int(power) * product if power and atom.ball is not None else product
                    )
                total = product + total
        return total

    def reduced(self, ratio: Ratio) -> Ratio:
        """With each square of a root replaced by its radicand."""
        for at, atom in reversed([*enumerate(self.atoms, len(self.variances))]):
            if atom.radicand and max(ratio.top.degrees()[at], ratio.below.degrees()[at]) > 1:
                top, bottom = (self._folded(part, at, atom.radicand) for part in (ratio.top, ratio.below))
                ratio = top * bottom.inverse()
        return ratio

    def _folded(self, polynomial: fmpq_mpoly, at: int, radicand: Ratio) -> Ratio:
        self.instance.spend()
        high, low = divmod(polynomial, self._ring.gen(at) ** 2)
        return Ratio(low) + self._folded(high, at, radicand) * radicand if high else Ratio(low)

    # The operations on matrices.

    def number(self, value: Entry | int) -> Ratio:
        if isinstance(value, arb):
            return self._atom(Atom(value, None))
        return Ratio(self._ring.constant(value))

    def _atom(self, atom: Atom) -> Ratio:
        if len(self.variances) + len(self.atoms) >= self._ring.nvars():
            raise NotImplementedError
        self.atoms.append(atom)
        return Ratio(self._ring.gen(len(self.variances) + len(self.atoms) - 1))

    def _constant(self, value: Value) -> Grid:
        return Grid(map(self.number, row) for row in value.tolist())

    def filled(self, rows: int, columns: int, entry: int) -> Grid:
        return Grid([[self.number(entry)] * columns] * rows)

    def identity(self, size: int) -> Grid:
        return self._constant(matrices.identity(size))

    def take(self, a: Grid, rows: Sequence[int], columns: Sequence[int]) -> Grid:
        return Grid((a.rows[i][j] for j in columns) for i in rows)

    def negative(self, a: Grid) -> Grid:
        return Grid((-entry for entry in row) for row in a.rows)

    def transpose(self, a: Grid) -> Grid:
        return Grid(zip(*a.rows))

    def trace(self, a: Grid) -> Grid:
        return Grid([[reduce(add, (row[i] for i, row in enumerate(a.rows)))]])

    def vstack(self, blocks: Sequence[Grid]) -> Grid:
        return Grid(row for block in blocks for row in block.rows)

    def multiply(self, a: Grid, b: Grid) -> Grid:
        if len(a.rows[0]) != len(b.rows):
            factor, other = (a, b) if len(a.entries) == 1 else (b, a)
            return Grid((self._dot(factor.rows[0], [entry]) for entry in row) for row in other.rows)
        columns = [*zip(*b.rows)]
        return Grid((self._dot(row, column) for column in columns) for row in a.rows)

    def _dot(self, left: Sequence[Ratio], right: Sequence[Ratio]) -> Ratio:
        self.instance.spend(1 + len(left) // 3)
        products = [a * b for a, b in zip(left, right) if a.top and b.top]
        return reduce(add, products) if products else self.number(0)

    def inverse(self, a: Grid) -> Grid:
        """By Gauss-Jordan elimination."""
        size = len(a.rows)
        rows = [left + right for left, right in zip(a.rows, self.identity(size).rows)]
        for j in range(size):
            place = next((i for i in range(j, size) if self.reduced(rows[i][j]).top), j)
            rows[j], rows[place] = rows[place], rows[j]
            pivot = self.reduced(rows[j][j])
            if not self.degree(pivot.top) and self.is_polynomial(pivot):
                self.at_origin(pivot.inverse())  # Irrational numbers may cancel.
            scale = pivot.inverse()
            rows[j] = [self._dot([entry], [scale]) for entry in rows[j]]
            for i in range(size):
                if i != j:
                    factor = -rows[i][j]
                    rows[i] = [x + self._dot([factor], [y]) for x, y in zip(rows[i], rows[j])]
        return Grid(row[size:] for row in rows)

    def function(self, op: Op, a: Grid) -> Grid:
        if op != Op.SQRT:
            raise NotImplementedError
        radicand, ball = self.reduced(a.rows[0][0]), None
        if self.is_polynomial(radicand) and not self.degree(radicand.top):
            ball = self.instance.matrices.function(op, gathered(1, 1, [self.at_origin(radicand)]))[0, 0]
            if not isinstance(ball, arb):
                return Grid([[self.number(ball)]])
        for at, (_, other) in enumerate(self.atoms, len(self.variances)):
            if other and (other.top, other.below) == (radicand.top, radicand.below):
                return Grid([[Ratio(self._ring.gen(at))]])
        return Grid([[self._atom(Atom(ball, radicand))]])

    def det(self, a: Grid) -> Grid:
        raise NotImplementedError

    rank = pseudoinverse = det

    def pi(self) -> Grid:
        return Grid([[self.number(arb.pi())]])


_OPAQUE = (Op.LOG, Op.EXP, Op.DET, Op.RANK, Op.PINV)
