"""A claimed gradient, restated as an identity that the prover can decide."""

from itertools import chain, count
from typing import Any

from exactreg.derivation.parts import Gradient
from exactreg.errors import ExactregError
from exactreg.proof.evidence.scope import Profiles
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell, spell_size
from exactreg.proof.language.terms import MOMENTS, ONE, SCALAR, Op, Term


def central_difference(claim: Claim, gradient: Gradient, value: Term) -> tuple[str, dict[str, Any]]:
    """f(a + d) - f(a - d) = 2 g'd, and the declaration of d. For a quadratic f, only its gradient fits."""
    function, variable = gradient.function, gradient.variable
    if variable.value not in claim.symbols or variable.shape[1] != ONE or function.shape != SCALAR:
        raise ExactregError("A gradient is of a scalar, with respect to a declared column or scalar.")
    scope = Profiles(claim)
    if scope.degree(function, variable.value) > 2 or any(
        n.op in MOMENTS for n in claim.reachable([function])
    ):
        raise ExactregError(
            f"A gradient needs a polynomial of degree at most 2 in {variable.value}, without E, Var or Cov."
        )
    name = next(n for n in chain("dh", (f"d{i}" for i in count(1))) if not claim.namespace.find(n))
    step = Term(Op.NAME, (), variable.shape, name)

    def moved(term: Term, by: Term) -> Term:
        if term == variable:
            return Term(Op.ADD, (term, by), term.shape)
        if term.op == Op.NAME and scope.degree(term, variable.value):
            return moved(claim.let[term.value], by)
        return term._replace(operands=tuple(moved(operand, by) for operand in term.operands))

    ahead, behind = (spell(moved(function, by)) for by in (step, Term(Op.NEG, (step,), step.shape)))
    slope = spell(Term(Op.TRANSPOSE, (value,), value.shape[::-1]))
    return f"({ahead}) - ({behind}) = 2*{slope}*{name}", {name: {"shape": list(map(spell_size, step.shape))}}
