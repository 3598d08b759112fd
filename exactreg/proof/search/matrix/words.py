"""Finding one monomial inside another, and taking monomials apart."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations
from operator import and_
from typing import NamedTuple

from exactreg.proof.kernel import polynomials
from exactreg.proof.kernel.polynomials import (
    CUT,
    LOOP,
    Algebra,
    Letter,
    Monomial,
    Named,
    Polynomial,
    Rational,
)
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Shape, Size

Scalars = tuple[str, ...]


class Context(NamedTuple):
    """The place of f in `scalars * left f right`, or else in `scalars * outer * tr(left f right)`."""

    left: str = ""
    right: str = ""
    scalars: Scalars = ()
    outer: str | None = None

    def around(self, inner: Polynomial) -> Iterator[tuple[Monomial, Rational]]:
        algebra = inner.algebra
        for (word, scalars), coefficient in inner.terms.items():
            placed = algebra.monomial(self.left + word + self.right, scalars + self.scalars)
            if self.outer is None:
                yield placed, coefficient
            else:
                for (_, closed), count in algebra.traced(placed, inner.shape[0]):
                    yield (self.outer, closed), coefficient * count


def without(scalars: Scalars, removed: Iterable[str]) -> Scalars | None:
    rest = list(scalars)
    for scalar in removed:
        if scalar not in rest:
            return None
        rest.remove(scalar)
    return tuple(rest)


def places(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def matches(algebra: Algebra, pattern: Monomial, monomial: Monomial) -> Iterator[Context]:
    """Every context that turns the pattern into the monomial."""
    part, word = pattern[0], monomial[0]
    scalars = without(monomial[1], pattern[1]) if pattern[1] else monomial[1]
    if scalars is None:
        return
    if part == CUT:
        yield Context("", "", scalars, word)
        return

    def within(host: str, rest: Scalars, outer: str | None) -> Iterator[Context]:
        return (Context(host[:at], host[at + len(part) :], rest, outer) for at in places(host, part))

    def ways(strand: str) -> Iterable[str]:
        return dict.fromkeys((strand, algebra.reversed(strand)))

    yield from within(word, scalars, None)
    spans_cut = CUT in part[1:-1]
    for index, scalar in enumerate(scalars):
        rest = scalars[:index] + scalars[index + 1 :]
        looped = scalar[0] == LOOP
        for way in ways(scalar.lstrip(LOOP)):
            if looped or spans_cut:
                cycle = way if looped else way + CUT
                for at in places(cycle * 2, part):
                    if at < len(cycle) >= len(part):
                        yield Context("", (cycle * 2)[at + len(part) : at + len(cycle)], rest, word)
            else:
                yield from within(CUT + way + CUT, rest, word)
            if spans_cut and not looped and CUT in word:
                yield from within(word.replace(CUT, CUT + way + CUT), rest, None)
    if spans_cut:
        for pair in combinations([scalar for scalar in scalars if scalar[0] != LOOP], 2):
            for first, second in (pair, pair[::-1]):
                for host in (CUT + a + CUT + b + CUT for a in ways(first) for b in ways(second)):
                    yield from within(host, without(scalars, pair) or (), word)


def letter_of(algebra: Algebra, character: str) -> Letter:
    return algebra.letters[chr(ord(character) & ~1)]


def holds_abbreviation(algebra: Algebra, letters: Iterable[str]) -> bool:
    return any(letter_of(algebra, character).kind == Named.LET for character in letters)


def shape_of(algebra: Algebra, word: str) -> Shape:
    """The shape of a word that is not empty."""

    def side(character: str, which: int) -> Size:
        return ONE if character == CUT else letter_of(algebra, character).shape[which ^ (ord(character) & 1)]

    return side(word[0], 0), side(word[-1], 1)


def as_polynomial(algebra: Algebra, word: str, scalars: Scalars = (), size: Size = ONE) -> Polynomial:
    """`size` is that of the identity, for an empty word."""
    word = word or CUT * (size == ONE)
    shape = shape_of(algebra, word) if word else (size, size)
    return Polynomial(algebra, shape, {algebra.monomial(word, scalars): 1})


def letter_polynomial(algebra: Algebra, run: str) -> Polynomial:
    """A letter, or the product of a run of letters that nowhere passes through size 1."""
    rows, columns = shape = shape_of(algebra, run)
    word = CUT * (rows == ONE) + run + CUT * (columns == ONE)
    return Polynomial(algebra, shape, {algebra.monomial(word, ()): 1})


def letters_of_kind(algebra: Algebra, *kinds: Named | Op) -> list[tuple[Polynomial, Letter]]:
    """The letters so far of these kinds, or else all of them."""
    return [
        (letter_polynomial(algebra, character), letter)
        for character, letter in algebra.letters.items()
        if not kinds or letter.kind in kinds
    ]


def rotations(word: str) -> list[str]:
    return list(dict.fromkeys(word[at:] + word[:at] for at in range(len(word))))


def by_word(polynomial: Polynomial) -> dict[str, Polynomial]:
    """The scalar that multiplies each product of matrices."""
    groups: dict[str, dict[Monomial, Rational]] = {}
    for (word, scalars), coefficient in polynomial.terms.items():
        groups.setdefault(word, {})[CUT, scalars] = coefficient
    return {word: Polynomial(polynomial.algebra, SCALAR, terms) for word, terms in groups.items()}


def single_letter(polynomial: Polynomial, *kinds: Named | Op) -> Letter | None:
    """The untransposed letter that the polynomial is, if it is no more, and is of any kinds named."""
    if len(polynomial.terms) == 1 and len(letters := polynomial.letters()) == 1:
        (character,) = letters
        if polynomial == letter_polynomial(polynomial.algebra, character):
            letter = polynomial.algebra.letters[character]
            return letter if not kinds or letter.kind in kinds else None
    return None


def substituted(polynomial: Polynomial, old: Polynomial, new: Polynomial) -> Polynomial:
    """With one letter for another of the same shape."""
    algebra = polynomial.algebra
    (before,), (after,) = old.letters(), new.letters()
    table = {ord(algebra.reversed(before)): algebra.reversed(after), ord(before): after}
    terms = []
    for (word, scalars), coefficient in polynomial.terms.items():
        term = as_polynomial(algebra, word.translate(table), size=polynomial.shape[0])
        for scalar in scalars:
            letters = scalar.translate(table)
            term *= as_polynomial(algebra, letters[1:] if scalar[0] == LOOP else CUT + letters + CUT).trace()
        terms.append(term.times(coefficient))
    return algebra.sum(polynomial.shape, terms)


def common_scalars(polynomial: Polynomial) -> Scalars:
    counts = [Counter(scalars) for _, scalars in polynomial.terms]
    return tuple(sorted(reduce(and_, counts).elements())) if counts else ()


def divided(polynomial: Polynomial, scalars: Scalars) -> Polynomial:
    """The polynomial without scalars that are in every term."""
    terms = {(word, without(own, scalars) or ()): c for (word, own), c in polynomial.terms.items()}
    return Polynomial(polynomial.algebra, polynomial.shape, terms)


def scalar_polynomial(algebra: Algebra, *scalars: str) -> Polynomial:
    return Polynomial(algebra, SCALAR, {(CUT, tuple(sorted(scalars))): 1})


def square_factors(algebra: Algebra, word: str) -> list[Polynomial]:
    """A square word, cut wherever the product so far is square."""
    factors, start = [], 0
    for end in range(1, len(word) + 1):
        if CUT not in (word[end - 1], word[end : end + 1]):
            rows, columns = shape_of(algebra, word[start:end])
            if rows == columns:
                factors.append(as_polynomial(algebra, word[start:end]))
                start = end
    return factors


def split_by_vector(polynomial: Polynomial, vector: Polynomial) -> dict[str, list[tuple[Rational, Context]]]:
    """The terms as contexts of v v', of v, or of v', under the keys "quadratic", "column" and "row"."""
    algebra = polynomial.algebra
    patterns = {"quadratic": vector * vector.T, "column": vector, "row": vector.T}
    found: dict[str, list[tuple[Rational, Context]]] = {key: [] for key in patterns}
    for monomial, coefficient in polynomial.terms.items():
        for key, pattern in patterns.items():
            if context := next(matches(algebra, next(iter(pattern.terms)), monomial), None):
                found[key].append((coefficient, context))
                break
    return found


def column_coefficient(vector: Polynomial, uses: list[tuple[Rational, Context]], rows: Size) -> Polynomial:
    """A in the column A v, given the contexts of v."""
    algebra = vector.algebra
    terms = ((algebra.monomial((at.outer or "") + at.left, at.scalars), c) for c, at in uses)
    return algebra.collect((rows, vector.shape[0]), terms)


def form_coefficient(vector: Polynomial, uses: list[tuple[Rational, Context]]) -> Polynomial:
    """The symmetric W in the scalar v'Wv, given the contexts of v v'."""
    algebra, size = vector.algebra, vector.shape[0]
    terms = ((algebra.monomial(at.right + at.left, at.scalars), polynomials.quotient(c, 2)) for c, at in uses)
    half = algebra.collect((size, size), terms)
    return half + half.T


def factor_of_sizes(matrix: Polynomial) -> tuple[Polynomial, Polynomial] | None:
    """A sum in the dimensions alone, such as 1/(n - k) - 1/n, and what it multiplies to give the matrix."""
    algebra = matrix.algebra

    def is_size(scalar: str) -> bool:
        kind, key, *_ = letter_of(algebra, scalar)
        return all(map(is_size, key[0].letters())) if kind == Op.INV else kind == Named.DIMENSION

    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for (word, scalars), coefficient in matrix.terms.items():
        sizes = tuple(scalar for scalar in scalars if len(scalar) == 1 and is_size(scalar))
        groups.setdefault((word, without(scalars, sizes) or ()), {})[CUT, sizes] = coefficient
    sums = [Polynomial(algebra, SCALAR, terms) for terms in groups.values()]
    ratios = [each.ratio(sums[0]) or 0 for each in sums]
    if len(sums) < 2 or len(sums[0].terms) < 2 or not all(ratios):
        return None
    return sums[0], Polynomial(algebra, matrix.shape, dict(zip(groups, ratios)))


def after(first: Polynomial, product: Polynomial) -> Polynomial | None:
    """B, if the product is written as this letter times B."""
    if not (single_letter(first) or single_letter(first.T)) or first.shape[0] != product.shape[0]:
        return None
    letter = next(iter(first.terms))[0]
    if CUT in letter or not all(word.startswith(letter) for word, _ in product.terms):
        return None
    terms = (((word[1:], scalars), c) for (word, scalars), c in product.terms.items())
    return first.algebra.collect((first.shape[1], product.shape[1]), terms)
