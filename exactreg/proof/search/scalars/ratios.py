"""Rational functions whose variables are terms, and the neatest way to write one."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from exactreg.caching import cached_property
from exactreg.proof.budget import Budget, ExhaustedError
from exactreg.proof.search import building
from exactreg.proof.search.building import NOUGHT, added, fraction, negated, over, raised
from exactreg.proof.syntax.terms import MOMENTS, Op, Term
from exactreg.proof.syntax.theory import Theory

_RING = fmpq_mpoly_ctx.get(("v", 96), "lex")
_MOST_PRODUCTS = 20_000
_MOST_DEGREE = 64
_MOST_REGROUPED = 10  # Terms in a polynomial for which other layouts are tried.


@dataclass(frozen=True)
class Ratio:
    """It is in lowest terms, and `bottom` is monic."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return ratio(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return ratio(top, _product(self.bottom, other.bottom))

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return ratio(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: Ratio) -> Ratio:
        return ratio(_product(self.top, other.bottom), _product(self.bottom, other.top))

    def __pow__(self, power: int) -> Ratio:
        whole = product([self] * abs(power))
        return whole if power >= 0 else constant(1) / whole

    @property
    def number(self) -> Fraction | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return _fraction(self.top.leading_coefficient()) if self else Fraction(0)

    @cached_property
    def places(self) -> list[int]:
        """The numbers of its variables."""
        return sorted({int(at) for at in re.findall(r"v(\d+)", self.text)})

    @cached_property
    def text(self) -> str:
        return f"({self.top})/({self.bottom})"

    def factored(self) -> tuple[Fraction, list[tuple[Ratio, int]]]:
        """A number, and irreducible polynomials with their powers, which are negative underneath."""
        (a, above), (b, below) = _factored(self.top), _factored(self.bottom)
        powers = [(ratio(p), int(k)) for p, k in above] + [(ratio(p), -int(k)) for p, k in below]
        return _fraction(a / b), powers

    def terms(self) -> list[Ratio]:
        return [ratio(_RING.term(c, powers), self.bottom) for powers, c in self.top.terms()]


def _factored(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Most polynomials here are a monomial times something linear, which FLINT is slow to see."""
    monomial = polynomial.term_content() if polynomial else _RING.constant(1)
    rest = polynomial / monomial
    found = [(_RING.gen(int(at)), int(k or 1)) for at, k in re.findall(r"v(\d+)(?:\^(\d+))?", str(monomial))]
    if rest.is_constant():
        return rest.leading_coefficient() if rest else fmpq(0), found
    if rest.total_degree() == 1:
        content = fmpq(
            math.gcd(*(int(c.p) for c in rest.coeffs())), math.lcm(*(int(c.q) for c in rest.coeffs()))
        )
        return content, [*found, (rest / content, 1)]
    scale, others = rest.factor()
    return scale, [*found, *others]


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _product(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if len(a) * len(b) > _MOST_PRODUCTS or a.total_degree() + b.total_degree() > _MOST_DEGREE:
        raise ExhaustedError("A quotient grew too long to work with.")
    return a * b


def ratio(top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> Ratio:
    if bottom is None or bottom.is_one():
        return Ratio(top, _RING.constant(1))
    if bottom.is_zero():
        raise ExhaustedError("A divisor is zero.")
    common = top.gcd(bottom)
    common *= bottom.leading_coefficient() / common.leading_coefficient()
    return Ratio(top / common, bottom / common)


def constant(value: Fraction | int) -> Ratio:
    return ratio(_RING.constant(fmpq(value.numerator, value.denominator)))


def product(parts: Iterable[Ratio]) -> Ratio:
    return reduce(operator.mul, parts, constant(1))


def total(parts: Iterable[Ratio]) -> Ratio:
    return reduce(operator.add, parts, constant(0))


class Ratios:
    """Gives each atom its variable. An atom is a scalar term that arithmetic does not take apart."""

    def __init__(self, theory: Theory, budget: Budget) -> None:
        self.theory, self.budget = theory, budget
        self._places: dict[Term, int] = {}
        self._atoms: list[Term] = []
        self._written: dict[tuple[str, int], Term] = {}
        self._names = {name: at for at, name in enumerate([*theory.symbols, *theory.let])}

    def atom(self, term: Term) -> Ratio:
        if term not in self._places:
            if len(self._atoms) == _RING.nvars():
                raise ExhaustedError("There are too many different sums to work with.")
            self._places[term] = len(self._atoms)
            self._atoms.append(term)
        return ratio(_RING.gen(self._places[term]))

    def of(self, term: Term, whole: Callable[[Term], bool] | None = None) -> Ratio:
        """Brackets for which `whole` holds are atoms too."""
        self.budget.check()
        if not building.is_arithmetic(term) or (whole and term.op == Op.ADD and whole(term)):
            body = self.theory.let.get(term.value) if term.op == Op.NAME else None
            if body and body.op == Op.NAME:
                return self.of(body)
            return constant(0) if term.op == Op.ZEROS else self.atom(term)
        parts = [self.of(operand, whole) for operand in term.operands]
        match term.op:
            case Op.NUMBER:
                return constant(term.value)
            case Op.ADD:
                return total(parts)
            case Op.NEG:
                return -parts[0]
            case Op.DIV:
                return parts[0] / parts[1]
            case Op.POWER | Op.INV:
                return parts[0] ** (-1 if term.op == Op.INV else term.value)
        return product(parts)

    def atoms(self, value: Ratio) -> list[Term]:
        return [self._atoms[at] for at in value.places]

    def powers(self, value: Ratio, atom: Term) -> list[Ratio] | None:
        """The coefficients of the atom's powers, from the constant up. None if it is in the denominator."""
        self.atom(atom)
        at, rest, found = self._places[atom], value.top, []
        if at in ratio(value.bottom).places:
            return None
        while not rest.is_zero():
            lowest = rest.subs({at: 0})
            found.append(ratio(lowest, value.bottom))
            rest = (rest - lowest) / _RING.gen(at)
        return found

    def slope(self, value: Ratio, atom: Term) -> Ratio | None:
        """The atom's coefficient, if the value is linear in it."""
        powers = self.powers(value, atom)
        return powers[1] if powers and len(powers) == 2 else None

    def substituted(self, value: Ratio, new: Mapping[Term, Ratio]) -> Ratio:
        for atom in self.atoms(value):
            if atom in new:
                top, bottom = (
                    total(c * new[atom] ** k for k, c in enumerate(self.powers(ratio(side), atom) or ()))
                    for side in (value.top, value.bottom)
                )
                value = top / bottom
        return value

    def rootless(self, value: Ratio) -> Ratio:
        """With each square of a root replaced by its radicand."""
        for root in (atom for atom in self.atoms(value) if atom.op == Op.SQRT):
            inside = self.of(root.operands[0])
            top, bottom = (
                total(
                    c * inside ** (k // 2) * self.atom(root) ** (k % 2)
                    for k, c in enumerate(self.powers(ratio(side), root) or ())
                )
                for side in (value.top, value.bottom)
            )
            value = top / bottom
        return value

    def gathered(self, value: Ratio, is_chosen: Callable[[Term], bool]) -> list[tuple[Ratio, Ratio]]:
        """The value as a sum of coefficient * part, where only the parts hold the chosen atoms."""
        chosen = [self._places[atom] for atom in self.atoms(value) if is_chosen(atom)]
        _, powers = ratio(value.bottom).factored()
        moving = product(p**k for p, k in powers if any(at in chosen for at in p.places))
        groups: dict[tuple[int, ...], fmpq_mpoly] = {}
        for exponents, coefficient in value.top.terms():
            key = tuple(int(exponents[at]) for at in chosen)
            groups[key] = _RING.term(coefficient, exponents) + groups.get(key, 0)
        found = []
        for key, group in groups.items():
            part = product(ratio(_RING.gen(at)) ** k for at, k in zip(chosen, key)) / moving
            found.append((ratio(group, value.bottom) / part, part))
        return found

    def written(self, value: Ratio, regroup: int = 2) -> Term:
        """The shortest of a few layouts: in factors, or as a sum by the powers of one atom."""
        if (key := (value.text, regroup)) not in self._written:
            self._written[key] = self._shortest(value, regroup) if value else NOUGHT
        return self._written[key]

    def _shortest(self, value: Ratio, regroup: int) -> Term:
        self.budget.check()
        choices = [self._in_factors(value, regroup)]
        if regroup and 1 < len(value.top) <= _MOST_REGROUPED:
            _, powers = value.factored()
            outside = product(p**k for p, k in powers if k > 0 and len(p.top) == 1)
            if outside.number is None and len(rest := (value / outside).top) > 1 and len(rest) < 6:
                choices.append(fraction(self.written(outside), self.written(value / outside, regroup)))
            for atom in (
                self.atoms(ratio(value.top)) if sum(len(p.top) > 1 for p, k in powers if k > 0) < 2 else ()
            ):
                groups = self.gathered(value, atom.__eq__)
                if len(groups) > 1 and all(k < 2 or len(p.top) == 1 for p, k in powers):
                    parts = [
                        self.written(c * part, regroup - 1 if len(value.top) < 5 else 0)
                        for c, part in reversed(groups)
                    ]
                    choices.append(added(each for part in parts for each in self._summands(part)))
        return min(choices, key=building.length)

    def _summands(self, term: Term) -> tuple[Term, ...]:
        return term.operands if term.op == Op.ADD and term not in self._places else (term,)

    def _in_factors(self, value: Ratio, regroup: int) -> Term:
        scale, powers = value.factored()
        parts = []
        for factor, power in powers:
            if self._monomials(factor)[0].op == Op.NEG:
                factor, scale = -factor, scale * (-1) ** abs(power)
            parts.append((factor, power))
        mixed = (at for at, (p, k) in enumerate(parts) if k % 2 and min(p.top.coeffs()) < 0)
        at = next((at for at in mixed if len(parts) == 1 or not self._is_size(parts[at][0])), None)
        if scale < 0 and at is not None:
            parts[at], scale = (-parts[at][0], parts[at][1]), -scale
        parts.sort(key=lambda part: max(map(self._rank, self.atoms(part[0]))))
        laid = [(added(self._monomials(p)), k) for p, k in parts]
        above = fraction(
            building.multiple(Fraction(abs(scale.numerator)), building.UNIT),
            *(raised(t, k) for t, k in laid if k > 0),
        )
        below = fraction(
            building.multiple(Fraction(scale.denominator), building.UNIT),
            *(raised(t, -k) for t, k in laid if k < 0),
        )
        return negated(over(above, below)) if scale < 0 else over(above, below)

    def _is_size(self, value: Ratio) -> bool:
        return all(atom.value in self.theory.dims for atom in self.atoms(value))

    def _monomials(self, polynomial: Ratio) -> list[Term]:
        """Its terms, with those in entries and sums first, and the number last."""
        found = []
        for exponents, coefficient in polynomial.top.terms():
            powers = sorted(
                ((self._atoms[at], int(exponents[at])) for at in polynomial.places if exponents[at]),
                key=lambda p: self._rank(p[0]),
            )
            term = fraction(
                building.multiple(_fraction(coefficient), building.UNIT), *(raised(a, k) for a, k in powers)
            )
            found.append(([self._rank(a) for a, k in reversed(powers) for _ in range(k)], term))
        return [term for _, term in sorted(found, key=lambda item: item[0], reverse=True)]

    def _rank(self, atom: Term) -> tuple[int, int]:
        """Sizes come first in a product, then symbols, abbreviations, entries, sums and moments."""
        name = building.name_of(atom)
        if name in self.theory.dims:
            return 0, (name == "n") - self.theory.dims.index(str(name)) * (name != "n")
        if name is not None:
            indices = parts[1] if (parts := building.entry_parts(atom)) else ()
            depth = len(indices) + any(index.name == "j" for index in indices) * (name in self.theory.symbols)
            return 1 + depth, self._names[name]
        return 8 + (atom.op in MOMENTS), self._places[atom] * (1 if atom.op == Op.ADD else -1)
