"""Refusing a vacuous proof. The kernel cannot tell that hypotheses contradict each other."""

from exactreg.proof.budget import Budget
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.kernel.checker import Accepted, rejected
from exactreg.proof.language.claim import as_claim


def require_instance(accepted: Accepted, stored: object, budget: Budget) -> None:
    claim = as_claim(accepted.theory)
    evidence = examine(claim, budget)
    if not evidence.instances and not evidence.counterexample:
        evidence = examine(claim, budget, thorough=True)
    if evidence.counterexample:
        raise rejected("its claim has an exact counterexample")
    if not evidence.instances:
        raise rejected(f"nothing was found that meets its hypotheses and provisos. {evidence.obstacle}")
