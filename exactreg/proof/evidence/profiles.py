"""How each term of a claim depends on the symbols, worked out once for all its instances."""

from typing import NamedTuple

from exactreg.proof.language.claim import Claim
from exactreg.proof.language.terms import MOMENTS, Op, Term, degree_of

GROWTH_CAP = 100


class Profile(NamedTuple):
    term: Term  # The cache is keyed by id, so the term must be kept alive.
    degrees: dict[str, float]  # In each symbol involved; infinite where it is no polynomial.
    growth: int  # Roughly how many times longer its numbers are than the symbols', up to GROWTH_CAP.


class Profiles:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._profiles: dict[int, Profile] = {}

    def profile(self, term: Term) -> Profile:
        profile = self._profiles.get(id(term))
        if profile is None:
            profile = self._profiles[id(term)] = self._analyse(term)
        return profile

    def degree(self, term: Term, name: str) -> float:
        return self.profile(term).degrees.get(name, 0)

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
        if op in MOMENTS and (random := claim.random) and (order := degrees.pop(random.name, 0)):
            for moment, count in ((random.mean, order if op == Op.E else 0), (random.cov, 1)):
                assert moment is not None
                profile = self.profile(moment)
                growth += profile.growth
                for name, degree in profile.degrees.items():
                    degrees[name] = degrees.get(name, 0) + (degree * count if count else 0)
        factor = term.value if op == Op.POWER else 4 if op in (Op.INV, Op.PINV, Op.DET, *MOMENTS) else 1
        return Profile(term, degrees, min(GROWTH_CAP, max(1, growth * factor)))
