"""Scalars as rational functions of sums of squares, sizes and other scalars, in lowest terms."""

from functools import reduce
from typing import NamedTuple

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import SCALAR, Op, Term
from exactreg.proof.syntax.theory import Theory

_ARITHMETIC = (Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POWER, Op.NUMBER)
# Past these, a term is left as it is.
_MOST_NODES = 200
_MOST_DEGREE = 24
_MOST_ATOMS = 8
_ONE = shapes.number(1)


class Factored(NamedTuple):
    """Factors with their exponents."""

    above: list[tuple[Term, int]]
    below: list[tuple[Term, int]]

    @property
    def term(self) -> Term:
        above = product_of(self.above)
        return shapes.quotient(above, product_of(self.below)) if self.below else above


VANISHING = Factored([(shapes.number(0), 1)], [])


class Ratios:
    def __init__(self, theory: Theory) -> None:
        self.let, self.dims = theory.let, theory.dims
        self.squares: dict[Term, Term] = {}  # The name of each sum of squares, by its formula.
        for name, body in self.let.items():
            is_sum = body.op == Op.SUM and body.operands[0].op == Op.POWER and body.shape == SCALAR
            if is_sum or root_of(body):
                self.squares.setdefault(body, theory.leaves[name])
        for node in theory.reachable(side for goal in theory.goals for side in goal.sides):
            if node.op == Op.NAME and self.formula(node) in self.squares:
                self.squares[self.formula(node)] = node  # The claim's own word for it.
        self.atoms: dict[Term, None] = {}
        self._nodes = 0

    def formula(self, term: Term) -> Term:
        while term.op == Op.NAME and term.value in self.let:
            term = self.let[term.value]
        return term

    def opened(self, term: Term) -> Term:
        """With each abbreviation for scalar arithmetic written out. What is left joins `atoms`."""
        self._nodes += 1
        formula = self.formula(term)
        if formula in self.squares or not _is_arithmetic(formula) or self._nodes > _MOST_NODES:
            atom = self.squares.get(formula, term)
            self.atoms[atom] = None
            return atom
        return formula._replace(operands=tuple(map(self.opened, formula.operands)))

    def factored(self, term: Term) -> Factored | None:
        """An opened term in lowest terms. None if it divides by zero, or is too large."""
        atoms = list(dict.fromkeys(_atoms(term))) or [_ONE]
        if len(atoms) > _MOST_ATOMS or _degree(term) > _MOST_DEGREE:
            return None
        ring = fmpz_mpoly_ctx.get(("x", len(atoms)), "lex")
        above, below = _fraction(term, dict(zip(atoms, ring.gens())), ring)
        if below.is_zero() or above.is_zero():
            return None if below.is_zero() else VANISHING
        common = above.gcd(below)
        sign, sides = 1, []
        for polynomial in (above / common, below / common):
            content, factors = polynomial.factor()
            sign *= 1 if content > 0 else -1
            side = [(shapes.number(abs(int(content))), 1)] * (abs(content) != 1)
            for factor, power in factors:
                written = _written(factor, atoms)
                if written.op == Op.ADD and self.looks_negative(written):
                    written, sign = _written(-factor, atoms), sign * (-1) ** int(power)
                side.append((written, int(power)))
            sides.append(sorted(side, key=lambda pair: (pair[0].op != Op.NUMBER, not self.is_size(pair[0]))))
        return Factored([(Term(Op.NEG, (_ONE,), SCALAR), 1)] * (sign < 0) + sides[0], sides[1])

    def looks_negative(self, factor: Term) -> bool:
        """Whether a sum is better written with the opposite sign."""
        return factor.operands[0].op == Op.NEG

    def is_size(self, term: Term) -> bool:
        atoms = _atoms(term)
        return bool(atoms) and all(atom.op == Op.NAME and atom.value in self.dims for atom in atoms)


def _is_arithmetic(term: Term) -> bool:
    return term.op in _ARITHMETIC and all(part.shape == SCALAR for part in term.operands)


def _atoms(term: Term) -> list[Term]:
    return [atom for part in term.operands for atom in _atoms(part)] if _is_arithmetic(term) else [term]


def _degree(term: Term) -> int:
    if not _is_arithmetic(term):
        return 1
    return sum(map(_degree, term.operands)) * (term.value if term.op == Op.POWER else 1)


def root_of(term: Term) -> Term | None:
    """v, if the term is v'v."""
    if term.op != Op.MUL or len(term.operands) != 2 or term.shape != SCALAR:
        return None
    row, column = term.operands
    return column if row.op == Op.TRANSPOSE and row.operands[0] == column else None


def _fraction(
    term: Term, atoms: dict[Term, fmpz_mpoly], ring: fmpz_mpoly_ctx
) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    if not _is_arithmetic(term):
        return atoms[term], ring.constant(1)
    parts = [_fraction(part, atoms, ring) for part in term.operands]
    match term.op:
        case Op.ADD:
            return reduce(lambda p, q: (p[0] * q[1] + q[0] * p[1], p[1] * q[1]), parts)
        case Op.MUL:
            return reduce(lambda p, q: (p[0] * q[0], p[1] * q[1]), parts)
        case Op.NEG:
            return -parts[0][0], parts[0][1]
        case Op.DIV:
            return parts[0][0] * parts[1][1], parts[0][1] * parts[1][0]
        case Op.POWER:
            return parts[0][0] ** term.value, parts[0][1] ** term.value
    return ring.constant(term.value), ring.constant(1)


def _written(polynomial: fmpz_mpoly, atoms: list[Term]) -> Term:
    summands = []
    for powers, coefficient in sorted(polynomial.terms(), key=lambda item: item[1] < 0):
        number = [(shapes.number(abs(int(coefficient))), 1)] * (abs(coefficient) != 1)
        size = product_of(number + [(atom, int(power)) for atom, power in zip(atoms, powers) if power])
        summands.append(size if coefficient > 0 else Term(Op.NEG, (size,), SCALAR))
    return Term(Op.ADD, tuple(summands), SCALAR) if summands[1:] else summands[0]


def product_of(factors: list[tuple[Term, int]]) -> Term:
    return shapes.multiplied([f if power == 1 else shapes.power(f, power) for f, power in factors] or [_ONE])
