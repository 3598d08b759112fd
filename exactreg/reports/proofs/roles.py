"""What the names of a claim mean, as far as a notation must know: which b is the estimator, for one."""

import re
from collections import Counter
from collections.abc import Iterable

from exactreg.document.expressions import Role
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.named import MODELS
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Term, dimension

ESTIMATOR = re.compile(r"^b(?=$|[\d_])(?!_?(?:hat|bar|tilde))")
SUMS_OF_SQUARES: dict[str, Role] = {"rss": "rss", "ess": "ess", "tss": "tss"}
# A notation finds these by their letters, so that ŷ follows y.
_FAMILY = re.compile(r"(X|y|beta|β|eps|epsilon|ε|n|sigma|σ)(_?(hat|bar|tilde))?([0-9]*|_\w+)")
_DEFINED_FAMILY = re.compile(r"[HMe]([0-9]*|_\w+)|s2")
_HATTED = re.compile(r"(b|beta|β)[0-9]*_?hat")
_RESPONSE = re.compile(r"(S_?[a-z0-9]?)?[yY]")
_SPELT_MANY_WAYS = ("b", "b0", "b1", "H", "e", "s2", *SUMS_OF_SQUARES)


def roles(claim: Claim) -> dict[str, Role | None]:
    """The role of each name that a notation may change. None leaves it to the letters."""
    found: dict[str, Role | None] = {}
    spellings = aliases(claim)
    folded = Counter(name.lower() for name in claim.leaves if name not in spellings)
    for name, leaf in claim.leaves.items():
        if _FAMILY.fullmatch(name) or (name in claim.let and _DEFINED_FAMILY.fullmatch(name)):
            found[name] = None
        elif ESTIMATOR.match(name) and _is_estimated(claim, leaf):
            found[name] = "estimator"
        elif (stem := re.split("[0-9_]", name)[0].lower()) in SUMS_OF_SQUARES and leaf.shape == SCALAR:
            # An rss and an RSS that differ cannot both take the new name.
            found[name] = SUMS_OF_SQUARES[stem] if folded[name.lower()] == 1 else "own"
    k, leaves = dimension("k"), claim.leaves
    if ("X" in leaves and leaves["X"].shape[1] == k) or ("beta" in leaves and leaves["beta"].shape[0] == k):
        found["k"] = "columns"
    return found | {alias: role for alias, name in spellings.items() if (role := found.get(name))}


def aliases(claim: Claim) -> dict[str, str]:
    """The model's other spellings, such as SSE and betahat, with the name that each stands for."""
    spellings = MODELS[claim.model].let if claim.model in MODELS else {}
    return {
        alias: name
        for alias, name in spellings.items()
        if name in _SPELT_MANY_WAYS and alias in claim.let and claim.let[alias] == claim.leaves.get(name)
    }


def mentioned(terms: Iterable[Term]) -> set[str]:
    """The names that stand in the terms themselves."""
    return {node.value for term in terms for node in term.walk() if node.op == Op.NAME}


def _is_estimated(claim: Claim, name: Term) -> bool:
    """Whether the response determines it, or it gives the fit. The free b of an objective is no estimator."""
    sources = [name]
    if name.value not in claim.let:
        fits = [claim.let[each] for each in ("e", "yhat") if each in claim.let]
        if name.value in mentioned(fits) and not any(map(_HATTED.match, claim.leaves)):
            return True
        equations = [each.sides for each in claim.given if each.predicate == Predicate.EQUAL]
        sources = [side for sides in equations if name.value in mentioned(sides) for side in sides]
    randoms = {symbol.name for symbol in claim.randoms}
    names = (node.value for node in claim.reachable(sources) if node.op == Op.NAME and node != name)
    return any(each in randoms or _RESPONSE.match(each) for each in names)
