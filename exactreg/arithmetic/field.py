"""Rational functions of the symbols in some data, to and from sympy.

An atom such as sqrt(2) or sin(t) is one more variable. That is right for every sum, product and quotient, but
hides relations such as sqrt(2)^2 = 2, so `Field.vanishes` asks about the atoms' true values.
"""

import operator
import random
from collections import deque
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import TypeVar

import sympy
from flint import fmpq_mpoly, fmpq_mpoly_ctx
from sympy.core.evalf import PrecisionExhausted

from exactreg.arithmetic.polynomials import expression_of, factorised, product_of, rational
from exactreg.arithmetic.quotients import Quotient
from exactreg.caching import cached_property
from exactreg.errors import ExactregError, UndecidedError
from exactreg.numbers.rational import to_fmpq

MAX_ATOMS = 100
MAX_DEGREE = 400
MAX_PRODUCT = 4_000_000  # Pairs of terms in one product of polynomials.
MAX_RESULT_TERMS = 20_000
_SIMPLIFIED_TERMS = 200  # sympy is slow on more.
_PROBES = 6

T = TypeVar("T")
Factored = tuple[sympy.Rational, list[tuple[sympy.Expr, int]]]


def too_large(cause: str) -> ExactregError:
    return ExactregError(f"Too large for symbols in the data: {cause}. Put numbers in place of some symbols.")


def product(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    if right.is_one():  # As most denominators are.
        return left
    if len(left) * len(right) > MAX_PRODUCT:
        raise too_large(f"a product of polynomials would pass the limit of {MAX_PRODUCT:,} pairs of terms")
    _check_degree(left.total_degree() + right.total_degree())
    return left * right


def _check_degree(degree: int) -> None:
    if degree > MAX_DEGREE:
        raise too_large(f"a polynomial would pass the limit of degree {MAX_DEGREE}")


def _operands(expression: sympy.Expr) -> tuple[sympy.Expr, ...]:
    """What a sum, product or whole power is made of; nothing for an atom or a number."""
    if expression.is_Pow and expression.exp.is_Integer:
        return (expression.base,)
    return expression.args if expression.is_Add or expression.is_Mul else ()


def _atoms(expression: sympy.Expr) -> set[sympy.Expr]:
    if operands := _operands(expression):
        return set().union(*map(_atoms, operands))
    return set() if expression.is_Rational else {expression}


class Field:
    """The rational functions of the atoms in these sympy expressions. `poles` are the data's divisors."""

    def __init__(self, expressions: Iterable[sympy.Expr]) -> None:
        distinct = set(expressions)
        self.atoms = list(sympy.ordered(set().union(*map(_atoms, distinct))))
        if len(self.atoms) > MAX_ATOMS:
            raise too_large(f"there are {len(self.atoms):,} symbols, and the limit is {MAX_ATOMS}")
        self.is_free = all(atom.is_Symbol for atom in self.atoms)
        self.ring = fmpq_mpoly_ctx.get(("v", max(1, len(self.atoms))), "lex")
        self.one = self.ring.constant(1)
        self.poles: list[fmpq_mpoly] = []
        self._read = {atom: Function(self, v, self.one) for atom, v in zip(self.atoms, self.ring.gens())}
        self._factored: deque[tuple[fmpq_mpoly, Factored]] = deque(maxlen=64)

    def constant(self, value: Fraction | int) -> "Function":
        return Function(self, self.ring.constant(to_fmpq(Fraction(value))), self.one)

    def read(self, expression: sympy.Expr) -> "Function":
        if expression not in self._read:
            self._read[expression] = self._built(expression)
        return self._read[expression]

    def _built(self, expression: sympy.Expr) -> "Function":
        if expression.is_Rational:
            return self.constant(Fraction(expression.p, expression.q))
        operands = [self.read(each) for each in _operands(expression)]
        if not expression.is_Pow:
            return reduce(operator.add if expression.is_Add else operator.mul, operands)
        base, power = operands[0], int(expression.exp)
        if power > 0:
            return base**power
        if base == 0:
            raise ExactregError(f"The data divide by {expression.base}, which is zero.")
        self.poles.append(base.top)
        return 1 / base**-power

    def factors(self, polynomial: fmpq_mpoly) -> Factored:
        """The constant, and the irreducible factors with their powers, in sympy."""
        if len(polynomial) > MAX_RESULT_TERMS:
            raise too_large(f"a result has {len(polynomial):,} terms, and the limit is {MAX_RESULT_TERMS:,}")
        # Most results share their denominator.
        for known, factored in self._factored:
            if known == polynomial:
                return factored
        constant, found = factorised(polynomial)
        factored = rational(constant), [(expression_of(f.terms(), self.atoms), int(k)) for f, k in found]
        self._factored.append((polynomial, factored))
        return factored

    def vanishes(self, polynomial: fmpq_mpoly) -> bool:
        """Whether it is zero for all values of the symbols."""
        if self.is_free or polynomial.is_constant():
            return polynomial.is_zero()
        return any(self._vanishes(factor) for factor, _ in self.factors(polynomial)[1])

    def _vanishes(self, expression: sympy.Expr) -> bool:
        if expression.is_Rational:
            return expression == 0
        if any(_is_apart_from_zero(expression.xreplace(point)) for point in self._points):
            return False
        if len(expression.args) <= _SIMPLIFIED_TERMS and sympy.simplify(expression) == 0:
            return True
        others = ", ".join(str(atom) for atom in self.atoms if not atom.is_Symbol)
        raise UndecidedError(
            f"It cannot be decided whether an expression in {others} is zero. Write a symbol for each."
        )

    @cached_property
    def _points(self) -> list[dict[sympy.Expr, sympy.Expr]]:
        """Values that the symbols, and functions without a definition, are allowed to take."""
        unknown = (sympy.Symbol, sympy.Indexed, sympy.core.function.AppliedUndef)
        symbols = list(sympy.ordered(set().union(*(atom.atoms(*unknown) for atom in self.atoms))))
        generator = random.Random(0)
        return [{symbol: _sample(symbol, generator) for symbol in symbols} for _ in range(_PROBES)]


def _sample(symbol: sympy.Expr, generator: random.Random) -> sympy.Expr:
    whole = generator.randrange(2, 200)
    for size in (sympy.Rational(whole, 211), sympy.Integer(whole), sympy.Integer(whole + 1)):
        for value in generator.sample([size, -size], 2):
            if all(getattr(value, f"is_{fact}") == holds for fact, holds in symbol.assumptions0.items()):
                return value
    return symbol


def _is_apart_from_zero(number: sympy.Expr) -> bool:
    try:
        value = number.evalf(15, strict=True)
    except PrecisionExhausted:
        return False
    if not (value.is_Float and value != 0):
        return False
    # Inside a function, evalf can take rounding noise for digits, but noise changes with the precision.
    return bool(abs(number.evalf(60) / value - 1) < 1e-10)


def _mixed(method: Callable[["Function", "Function"], T]) -> Callable[["Function", object], T]:
    """Takes plain numbers too. A sympy operand does the work itself, through `_sympy_`."""

    def operate(self: "Function", other: object) -> T:
        if isinstance(other, int | Fraction):
            other = self.field.constant(other)
        return method(self, other) if isinstance(other, Function) else NotImplemented

    return operate


def _ordering(op: Callable[..., object]) -> Callable[["Function", object], bool]:
    """As in sympy, a comparison that depends on the symbols raises TypeError."""
    return lambda self, other: bool(op(self.as_expr(), other))


class Function(Quotient):
    """A member of a Field."""

    def __init__(self, field: Field, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        super().__init__(top, bottom)
        self.field = field

    def _like(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> "Function":
        return Function(self.field, top, bottom)

    _times = staticmethod(product)
    __add__ = __radd__ = _mixed(Quotient.__add__)
    __mul__ = __rmul__ = _mixed(Quotient.__mul__)
    __sub__ = _mixed(Quotient.__sub__)
    __truediv__ = _mixed(Quotient.__truediv__)
    __rsub__ = _mixed(lambda self, other: other - self)
    __rtruediv__ = _mixed(lambda self, other: other / self)
    __eq__ = _mixed(lambda self, other: self.field.vanishes((self - other).top))

    def __pow__(self, power: int) -> "Function":
        _check_degree(power)
        return reduce(operator.mul, [self] * power, self.field.constant(1))

    def __abs__(self) -> sympy.Expr:
        return abs(self.as_expr())

    def __float__(self) -> float:
        return float(self.as_expr())

    __lt__, __le__, __gt__, __ge__ = map(_ordering, (operator.lt, operator.le, operator.gt, operator.ge))

    def as_expr(self) -> sympy.Expr:
        """In sympy, factored."""
        if self.field.vanishes(self.top):
            return sympy.S.Zero
        (above, tops), (below, bottoms) = self.field.factors(self.top), self.field.factors(self.bottom)
        powers = [*(f if k == 1 else f**k for f, k in tops), *(f**-k for f, k in bottoms)]
        if self.field.is_free:
            return product_of(above / below, powers)
        rest = sympy.Mul(*powers)
        if len(self.top) + len(self.bottom) <= _SIMPLIFIED_TERMS:
            return sympy.factor(above / below * rest)
        # Multiplying would spread the constant over a lone sum.
        is_kept_apart = rest.is_Add and abs(above / below) != 1
        return sympy.Mul(above / below, rest, evaluate=not is_kept_apart)

    _sympy_ = as_expr
