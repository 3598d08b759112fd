"""Small pieces of running text."""

from collections.abc import Iterable, Sequence

from exactreg.document import Code, Inline


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def confidence(alpha: object) -> str:
    from exactreg.numbers.text import exact_number  # It brings in numpy, which proofs do without.

    return f"{float(100 * (1 - exact_number(alpha, 'alpha'))):.15g}%"


def listed(items: Sequence[Inline], last: str = " and ") -> list[Inline]:
    """a, b and c."""
    separators = [", "] * (len(items) - 2) + [last]
    return [*(part for pair in zip(items[:-1], separators) for part in pair), *items[-1:]]


def names(terms: Iterable[str], most: int = 12) -> list[Inline]:
    shown: list[Inline] = [Code(term) for term in terms]
    if len(shown) > most:
        shown[most - 1 :] = [count(len(shown) - most + 1, "other")]
    return listed(shown)
