"""The lines of a certificate's chain that a reader needs."""

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import Op, Term


class Line(NamedTuple):
    """`cited` has the steps that lead here from the line before."""

    term: Term
    cited: frozenset[int] = frozenset()


def lines_of(step: Mapping[str, Any], claim: Claim, cancelling: Container[int]) -> list[Line]:
    """Links that only move brackets, or cite `cancelling` steps such as n/n = 1, join a neighbour."""
    lines = [Line(claim.term(step["start"]))]
    is_passing = False
    for link in step["links"]:
        uses = [use["step"] for use in link["by"]]
        line = Line(claim.term(link["to"]), frozenset(n for n in uses if n not in cancelling))
        last = lines[-1]
        is_slight = not line.cited and (bool(uses) or _differ_in_brackets(last.term, line.term))
        is_longer = len(spell(line.term)) > len(spell(last.term))
        if len(lines) > 1 and (is_passing or (is_slight and not is_longer)):
            lines[-1] = Line(line.term, last.cited | line.cited)
            is_passing = is_passing and is_slight
        else:
            lines.append(line)
            is_passing = is_slight and is_longer
    return lines


def reversed_lines(lines: list[Line]) -> list[Line]:
    reasons = [frozenset[int](), *(line.cited for line in reversed(lines[1:]))]
    return [Line(line.term, cited) for line, cited in zip(reversed(lines), reasons)]


def algebra(before: Term, after: Term) -> str:
    """The reason for a line that cites nothing."""
    were, are = _bracketed_sums(before), _bracketed_sums(after)
    if were != are:
        return "multiplying out" if were > are else "factoring"
    return "transposing" if _transposes_product(before) != _transposes_product(after) else "algebra"


def _bracketed_sums(term: Term) -> int:
    inside = (
        node.operands[:1] if node.op == Op.DIV else node.operands for node in term.walk() if node.op != Op.ADD
    )
    return sum(operand.op == Op.ADD for operands in inside for operand in operands)


def _transposes_product(term: Term) -> bool:
    return any(node.op == Op.TRANSPOSE and node.operands[0].op == Op.MUL for node in term.walk())


def _differ_in_brackets(first: Term, second: Term) -> bool:
    a, b = ([node.value or node.op for node in term.walk() if node.op != Op.MUL] for term in (first, second))
    return a == b and _bracketed_sums(first) == _bracketed_sums(second) and not _transposes_product(first)
