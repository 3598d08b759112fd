"""The rules of inference. Each gives the facts that a step may state, or refuses its premises."""

from collections.abc import Iterator

from exactreg.proof.kernel.steps import Rules


def subjects() -> Iterator[Rules]:
    """The rules by subject. The later ones are loaded only for a proof that cites a rule not yet found."""
    from exactreg.proof.kernel.rules import determinants, logic, matrices, order

    yield from (logic.RULES, matrices.RULES, order.RULES, determinants.RULES)
    from exactreg.proof.kernel.rules import sums

    yield sums.RULES
    from exactreg.proof.kernel.rules import calculus, distributions, moments

    yield from (calculus.RULES, distributions.RULES, moments.RULES)
