"""How each term of a claim depends on the symbols, worked out once for all its instances."""

from typing import NamedTuple

from exactreg.caching import cached_property
from exactreg.proof.evidence.derivatives import Derivatives
from exactreg.proof.syntax.terms import INDEXED, MOMENTS, Index, Op, Term, degree_of
from exactreg.proof.syntax.theory import Theory

_GROWTH_CAP = 100
_IRRATIONAL = (Op.SQRT, Op.LOG, Op.EXP, Op.PI)


class Profile(NamedTuple):
    term: Term  # The cache is keyed by id, so the term must be kept alive.
    degrees: dict[str, float]  # In each symbol involved; infinite where it is no polynomial.
    growth: int  # Roughly how many times longer its numbers are than the symbols', up to a cap.
    general: tuple[Index, ...] = ()  # Its free indices that are not fixed.
    irrational: bool = False  # Whether it may be.

    @property
    def watched(self) -> bool:
        return self.growth >= _GROWTH_CAP


class Profiles:
    """`work` counts the operations done on all instances. Unlike the time, it is the same in every run."""

    def __init__(self, claim: Theory, thorough: bool = False) -> None:
        self.claim = claim
        self.thorough = thorough  # Whether to look hard for a rival to an optimum.
        self.strict = False  # Whether an optimum outside its domain is false, and not just undefined.
        self.derivatives = Derivatives(claim)
        self.work = 0
        self._profiles: dict[int, Profile] = {}

    def profile(self, term: Term) -> Profile:
        profile = self._profiles.get(id(term))
        if profile is None:
            profile = self._profiles[id(term)] = self._analyse(term)
        return profile

    def degree(self, term: Term, name: str) -> float:
        return self.profile(term).degrees.get(name, 0)

    def is_random(self, term: Term) -> bool:
        return any(symbol.name in self.profile(term).degrees for symbol in self.claim.randoms)

    @cached_property
    def has_irrationals(self) -> bool:
        return any(self.profile(term).irrational for term in (*self.claim.stated, *self.claim.let.values()))

    @cached_property
    def fixed(self) -> list[Index]:
        """The indices that an instance gives a value."""
        nodes = self.claim.reachable([*self.claim.stated, *self.claim.let.values()])
        return sorted({index for node in nodes if node.op in INDEXED for index in node.value if index.fixed})

    def _analyse(self, term: Term) -> Profile:
        claim, op = self.claim, term.op
        if op == Op.NAME and term.value in claim.let:
            return self.profile(claim.let[term.value])._replace(term=term)
        if op == Op.NAME and term.value in claim.symbols:
            return Profile(term, {term.value: 1}, 1)
        if op == Op.NUMBER:
            return Profile(term, {}, 1 + term.value.bit_length() // 16)
        parts = [self.profile(operand) for operand in term.operands]
        growth = sum(part.growth for part in parts)
        names = dict.fromkeys(name for part in parts for name in part.degrees)
        degrees = {name: degree_of(term, [part.degrees.get(name, 0) for part in parts]) for name in names}
        irrational = op in _IRRATIONAL or any(part.irrational for part in parts)
        for random in claim.randoms if op in MOMENTS else ():
            if (order := degrees.pop(random.name, None)) is None:
                continue
            in_mean = order if op == Op.E or order > 2 else 0
            for moment, count in ((random.mean, in_mean), (random.cov, max(1, order / 2))):
                assert moment is not None
                profile = self.profile(moment)
                growth += profile.growth
                irrational |= profile.irrational
                for name, degree in profile.degrees.items():
                    degrees[name] = degrees.get(name, 0) + (degree * count if count and degree else 0)
        general = dict.fromkeys(index for part in parts for index in part.general)
        if op == Op.SUM:
            general = {index: None for index in general if index not in term.value}
        elif op in INDEXED:
            general = {index: None for index in term.value if not index.fixed}
        factor = term.value if op == Op.POWER else 4 if op in (Op.INV, Op.PINV, Op.DET, *MOMENTS) else 1
        return Profile(term, degrees, min(_GROWTH_CAP, max(1, growth * factor)), tuple(general), irrational)
