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

RULES = logic.RULES | matrices.RULES | order.RULES | moments.RULES | determinants.RULES | sums.RULES
RULES |= distributions.RULES | calculus.RULES
