"""The indices that are free in a term. The checker needs only `terms.general_indices`."""

from collections.abc import Mapping

from exactreg.proof.syntax.terms import INDEXED, Index, Op, Term, general_indices, reachable


def free_indices(term: Term, let: Mapping[str, Term]) -> frozenset[Index]:
    """The indices that no sum binds. An abbreviation may hold fixed ones."""
    found: dict[Term, frozenset[Index]] = {}
    for node in reachable([term], let):
        parts = [let[node.value]] if node.op == Op.NAME and node.value in let else node.operands
        inner = frozenset[Index]().union(*(found[part] for part in parts))
        own = frozenset(node.value if node.op in INDEXED else ())
        found[node] = inner - own if node.op == Op.SUM else inner | own
    return found[term]


def is_general(term: Term) -> bool:
    return bool(general_indices(term))
