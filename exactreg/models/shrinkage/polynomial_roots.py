"""The positive roots of a polynomial, by Descartes' rule of signs: far quicker than finding all its roots."""

from itertools import pairwise

from flint import fmpq, fmpq_poly

_BITS = 128


def positive_roots(polynomial: fmpq_poly) -> list[fmpq]:
    """Each distinct root above zero, to 128 bits."""
    if polynomial.degree() < 1:
        return []
    simple = polynomial // polynomial.gcd(polynomial.derivative())
    if not simple[0]:
        simple //= fmpq_poly([0, 1])
    coefficients = simple.numer().coeffs()
    roots = []
    pending = [(fmpq(2) ** -_bound_bits(coefficients[::-1]), fmpq(2) ** _bound_bits(coefficients))]
    while pending:
        low, high = pending.pop()
        changes = _sign_changes(simple, low, high)
        if changes == 1 and simple(low):
            roots.append(_bisected(simple, low, high))
        elif changes:
            middle = _middle(low, high)
            roots += [] if simple(middle) else [middle]
            pending += [(low, middle), (middle, high)]
    return roots


def _bound_bits(coefficients: list[int]) -> int:
    """Every root is below 2 to this power, by Fujiwara's bound."""
    lead, *rest = (c.bit_length() for c in reversed(coefficients))
    return 3 + max([0, *((bits - lead) // gap for gap, bits in enumerate(rest, 1))])


def _sign_changes(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """The number of roots strictly between the two, plus an even number."""
    on_unit_interval = polynomial(fmpq_poly([low, high - low])).numer()
    on_half_line = fmpq_poly(on_unit_interval.coeffs()[::-1])(fmpq_poly([1, 1])).numer()
    return sum(a != b for a, b in pairwise(c > 0 for c in on_half_line.coeffs() if c))


def _middle(low: fmpq, high: fmpq) -> fmpq:
    """Halfway in the exponent while that is the wider gap."""
    octaves = (high / low).floor().bit_length() - 1
    return low * 2 ** (octaves // 2) if octaves > 1 else (low + high) / 2


def _bisected(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> fmpq:
    is_positive = polynomial(low) > 0
    while (high - low) * 2**_BITS > low:
        middle = _middle(low, high)
        low, high = (middle, high) if (polynomial(middle) > 0) == is_positive else (low, middle)
    return high
