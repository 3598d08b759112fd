"""The rules of inference. Each gives the facts that a step may state, or refuses its premises."""

from exactreg.proof.kernel.rules import (
    calculus,
    determinants,
    distributions,
    logic,
    matrices,
    moments,
    order,
    sums,
)

_SUBJECTS = (logic, matrices, order, determinants, sums, calculus, distributions, moments)
RULES = {name: rule for subject in _SUBJECTS for name, rule in subject.RULES.items()}
