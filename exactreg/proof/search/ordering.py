"""Which of two monomials is the simpler. Rewriting goes towards simpler ones."""

from typing import Any, assert_never

from exactreg.proof.kernel.meaning import Meaning
from exactreg.proof.kernel.polynomials import CUT, FIRST_LETTER, LOOP, LetterKind, Monomial, Polynomial
from exactreg.proof.language.terms import SCALAR, Op

_MATRIX = 1 << 24
_SCALAR = 1 << 10


class Ordering:
    """Monomials compare by the total weight of their letters. An abbreviation outweighs its definition.

    With `heavy_inverses`, an inverse is written in terms of simpler matrices wherever it can be. With
    `whole_blocks`, the blocks of a named stack are written in terms of the stack, and not the reverse.
    """

    def __init__(self, meaning: Meaning, heavy_inverses: bool = False, whole_blocks: bool = False) -> None:
        self.meaning = meaning
        self.heavy_inverses = heavy_inverses
        self._weights = {CUT: 0, LOOP: 0}
        self._keys: dict[Monomial, Any] = {}
        self._unmark: dict[int, int] = {}
        self._fixed: dict[str, int] = {}
        for name, body in meaning.let.items() if whole_blocks else ():
            if body.op == Op.HSTACK:
                self._fixed[name] = _MATRIX
                self._fixed.update({part.value: 3 * _MATRIX for part in body.operands if part.op == Op.NAME})

    def key(self, monomial: Monomial) -> tuple[Any, ...]:
        if monomial not in self._keys:
            word, scalars = monomial
            weight = sum(map(self._weight, word + "".join(scalars)))
            self._keys[monomial] = (
                weight,
                self._marks_last(word),
                sorted(map(self._strand, scalars)),
                monomial,
            )
        return self._keys[monomial]

    def heaviest(self, polynomial: Polynomial) -> int:
        return max((self.key(monomial)[0] for monomial in polynomial.terms), default=0)

    def _marks_last(self, word: str) -> tuple[str, str]:
        """Transposes break only the last ties, so that S' = S simplifies a scalar read either way."""
        return word.translate(self._unmark), word

    def _strand(self, scalar: str) -> tuple[str, str]:
        if scalar[0] == LOOP:
            return self._marks_last(scalar)
        return min(self._marks_last(scalar), self._marks_last(self.meaning.reversed(scalar)))

    def _weight(self, character: str) -> int:
        if character not in self._weights:
            code = ord(character) & ~1
            self._unmark[code + 1] = code
            self._weights[chr(code)] = self._weights[chr(code + 1)] = (
                self._own(chr(code)) + code - FIRST_LETTER + 1
            )
        return self._weights[character]

    def _own(self, character: str) -> int:
        kind, key, shape, _ = self.meaning.letters[character]
        if kind in (LetterKind.SYMBOL, LetterKind.LET) and key in self._fixed:
            return self._fixed[key]
        match kind:
            case LetterKind.SYMBOL | LetterKind.DIMENSION:
                return _SCALAR if shape == SCALAR else _MATRIX
            case LetterKind.LET:
                return self.heaviest(self.meaning.value(self.meaning.let[key]))
            case LetterKind.ONES:
                return _MATRIX * (2 * len(key.multiples) + 2 * (key.constant != 0) - 1)
            case LetterKind.SELECTOR:
                return _MATRIX // 8
            case LetterKind.INV | LetterKind.PINV:
                inner = self.heaviest(key[0])
                if self.heavy_inverses:
                    return inner * (8 + inner // _MATRIX).bit_length() ** 2
                return _SCALAR if inner < _MATRIX // 16 else _MATRIX
            case LetterKind.RANK | LetterKind.DET:
                return 64 * (_MATRIX + sum(map(self.heaviest, key)))
            case LetterKind.E | LetterKind.VAR | LetterKind.COV:
                law = self.meaning.claim.random
                moments = filter(None, (law.mean, law.cov)) if law else ()
                return 64 * (_MATRIX + sum(map(self.heaviest, [*key, *map(self.meaning.value, moments)])))
            case _:
                assert_never(kind)
