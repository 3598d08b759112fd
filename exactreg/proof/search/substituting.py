"""Putting terms in the place of others, through abbreviations."""

from collections.abc import Mapping

from exactreg.errors import require
from exactreg.proof.syntax.limits import TYPED
from exactreg.proof.syntax.terms import MOMENTS, Op, Term
from exactreg.proof.syntax.theory import Theory


def replaced(term: Term, values: Mapping[Term, Term], theory: Theory) -> Term:
    """The term with others in the place of some of its nodes. An abbreviation that holds one is opened."""
    found, let, lengths = dict(values), theory.let, dict[Term, int]()
    for node in theory.reachable([term]):
        lengths[node] = 1 + sum(map(lengths.__getitem__, node.operands))
        if node.op == Op.NAME and node.value in let and found[let[node.value]] != let[node.value]:
            found.setdefault(node, found[let[node.value]])
            lengths[node] = lengths[let[node.value]]
        require(lengths[node] <= TYPED.length, "a term is too long with its abbreviations written out")
        new = found.setdefault(node, node._replace(operands=tuple(map(found.__getitem__, node.operands))))
        is_bound = node.op == Op.DIFF or (node.op in MOMENTS and any(map(theory.is_random, values.values())))
        require(new == node or node in values or not is_bound, "a moment or a derivative is in the way")
    return found[term]
