"""The names that a text may use, and the ways to type them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.language.limits import MAX_NAME, Limits
from exactreg.proof.language.terms import MOMENTS, Op, Term, degree_of

# Not \w, which takes the superscripts in X² and Xᵀ for part of the name.
_LETTER = "A-Za-zµÀ-ÖØ-öø-ɏΑ-ϵЀ-ӿḀ-ỿ"
NAME = rf"[{_LETTER}][{_LETTER}0-9_\u0300-\u036f₀-₉ₐ-ₜ]*"
SUBSCRIPT = rf"\{{\s*[{_LETTER}0-9]+\s*\}}"  # The braced part of b_{0}.
_NAME = re.compile(NAME)
_BRACED = re.compile(rf"(?<=_){SUBSCRIPT}")
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "_": ""}
_SHORT_GREEK = re.compile(r"^(?:(lam)(?:b?da)?|(eps)(?:ilon)?)")


def unbraced(text: str) -> str:
    """b_{0} is the name b_0."""
    return _BRACED.sub(lambda found: found[0][1:-1].strip(), text)


def has_subscript(name: str) -> bool:
    return bool(re.search("_(?!hat|bar)|[₀-ₜ]", name))


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """The form that all spellings of a name share: β̂₁, beta_hat_1 and betahat1 have the same."""
    letters = []
    for letter in unicodedata.normalize("NFKD", name):
        words = unicodedata.name(letter, "").split()
        if words[:1] == ["GREEK"]:
            letter = words[-1].title() if "CAPITAL" in words else words[-1].lower()
        letters.append(_ACCENTS.get(letter, letter))
    return _SHORT_GREEK.sub(r"\1\2", "".join(letters).replace("Lamda", "Lambda"))


class Measure(NamedTuple):
    """Figures for a term with its abbreviations opened."""

    depth: int = 1
    length: int = 1
    degree: float = 0  # In the random vector. Infinite where the term is not a polynomial in it.


_LEAF = Measure()


class Scope:
    """Names are announced first and defined later, so abbreviations can come in any order."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.dims: tuple[str, ...] = ()
        self.random: str | None = None
        self.squares: set[str] = set()  # Names such as s2 whose digit is a power, and no subscript.
        self.leaves: dict[str, Term] = {}
        self.measures: dict[str, Measure] = {}
        self._spellings: dict[str, tuple[str, ...]] = {}

    def without(self, dropped: Collection[str] = ()) -> "Scope":
        """A copy, less some names."""
        other = Scope()
        other.dims, other.random = self.dims, self.random
        other.squares = self.squares - set(dropped)
        other.leaves = {name: leaf for name, leaf in self.leaves.items() if name not in dropped}
        other.measures = {name: each for name, each in self.measures.items() if name not in dropped}
        other.announce(other.leaves)
        return other

    def announce(self, names: Iterable[object]) -> None:
        for name in names:
            if not isinstance(name, str) or len(name) > MAX_NAME or not _NAME.fullmatch(name):
                shown = repr(name[: MAX_NAME + 1]) if isinstance(name, str) else f"A {type(name).__name__}"
                raise ExactregError(
                    f"{shown} cannot be a name. A name is a letter and then letters, digits or _, "
                    f"{MAX_NAME} at most."
                )
            if name in self.names:
                raise ExactregError(f"The name {name!r} is declared twice.")
            self.names.add(name)
            self._spellings[plain(name)] = (*self._spellings.get(plain(name), ()), name)

    def find(self, word: str) -> tuple[str, ...]:
        """The declared names that a word may stand for. The exact spelling wins."""
        if word in self.names:
            return (word,)
        names = self._spellings.get(plain(word), ())
        return tuple(name for name in names if not (name in self.squares and has_subscript(word)))

    def measure(self, term: Term, limits: Limits, level: int = 0) -> Measure:
        """Refuses a term that is too deep or too long."""
        op, operands, _, value = term
        if op == Op.NAME:
            return self.measures.get(value, _LEAF)
        if not operands:
            return Measure(length=1 + value.bit_length() // 16) if op == Op.NUMBER else _LEAF
        if level >= limits.depth:
            raise too_deep(limits)
        depths, lengths, degrees = zip(*[self.measure(each, limits, level + 1) for each in operands])
        length = sum(lengths)
        if op == Op.POWER:
            length *= max(value, 1)
        elif op == Op.DET:
            length *= 5  # A determinant multiplies as many entries as a sampled matrix has rows.
        if max(depths) >= limits.depth:
            raise too_deep(limits)
        if length > limits.length:
            raise ExactregError(
                f"The expression is too large: with its abbreviations and powers written out, it has more "
                f"than {limits.length:,} factors."
            )
        return Measure(1 + max(depths), length, 0 if op in MOMENTS else degree_of(term, degrees))


def too_deep(limits: Limits) -> ExactregError:
    return ExactregError(
        f"The expression is nested too deeply: the limit is {limits.depth} levels, abbreviations included."
    )
