"""The lines of a chain of equalities, and what leads from each to the next."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from exactreg.proof.syntax.canonical import read_term
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import SCALAR, Op, Statement, Term
from exactreg.proof.syntax.theory import Theory
from exactreg.reports.proofs.reasons import IDEAS, idea_of


class ChainLine(NamedTuple):
    """`cited` has the steps that lead here from the line before."""

    term: Term
    cited: frozenset[int] = frozenset()
    idea: str | None = None


def lines_of(
    step: Mapping[str, Any], claim: Theory, statements: Mapping[int, Statement], cancelling: Container[int]
) -> list[ChainLine]:
    """Links that only move brackets, or cite `cancelling` steps such as n/n = 1, join a neighbour."""
    lines = [ChainLine(read_term(step["start"], claim))]
    is_passing = False
    for link in step["links"]:
        uses = [use["step"] for use in link["by"]]
        cited = frozenset(n for n in uses if n not in cancelling)
        line, last = ChainLine(read_term(link["to"], claim), cited, idea_of(link)), lines[-1]
        is_plain = not line.cited and not line.idea
        is_slight = is_plain and (bool(uses) or _differ_in_brackets(last.term, line.term))
        is_longer = len(spell(line.term)) > len(spell(last.term))
        if len(lines) > 1 and (is_passing or (is_slight and not is_longer)):
            lines[-1] = ChainLine(line.term, last.cited | line.cited, last.idea or line.idea)
            is_passing = is_passing and is_slight
        else:
            traced = [statements[use["step"]] for use in link["by"] if use.get("trace")]
            lines += _cycled(last.term, line, traced[0]) if traced else [line]
            is_passing = is_slight and is_longer
    return lines


def _cycled(before: Term, line: ChainLine, used: Statement) -> list[ChainLine]:
    """The line, with another before it if a trace must be cycled to bring the factors of `used` together."""
    words = [_word(side) for side in used.sides if side.op == Op.MUL]
    words += [[_flipped(factor) for factor in reversed(word)] for word in words]
    for term, other in ((before, line.term), (line.term, before)):
        unchanged = set(other.walk())
        turned = {
            node: rotation
            for node in term.walk()
            if node.op == Op.TRACE and node not in unchanged and (rotation := _rotation(node, words))
        }
        if turned and term is before:
            return [ChainLine(_replaced(term, turned), idea=IDEAS["cycle"]), line]
        if turned:
            return [line._replace(term=_replaced(term, turned)), ChainLine(term, idea=IDEAS["cycle"])]
    return [line]


def _word(term: Term) -> list[Term]:
    return list(term.operands) if term.op == Op.MUL else [term]


def _flipped(term: Term) -> Term:
    return term.operands[0] if term.op == Op.TRANSPOSE else Term(Op.TRANSPOSE, (term,), term.shape[::-1])


def _rotation(trace: Term, words: Sequence[list[Term]]) -> Term | None:
    """The trace cycled to begin with one of the words, unless it shows one as it stands."""
    factors = _word(trace.operands[0])
    rotations = [factors[at:] + factors[:at] for at in range(len(factors))]
    is_cycle = all(each[0].shape[0] == each[-1].shape[1] for each in rotations)
    if not is_cycle or any(factors[at : at + len(w)] == w for w in words for at in range(len(factors))):
        return None
    found: Iterator[list[Term]] = (each for w in words for each in rotations if each[: len(w)] == w)
    if (turned := next(found, None)) is None:
        return None
    return Term(Op.TRACE, (Term(Op.MUL, tuple(turned), (turned[0].shape[0],) * 2),), SCALAR)


def _replaced(term: Term, changes: Mapping[Term, Term]) -> Term:
    return changes.get(term) or term._replace(operands=tuple(_replaced(t, changes) for t in term.operands))


def transposed(term: Term, is_symmetric: Callable[[Term], bool]) -> Term:
    """The transpose, taken inside sums and products. A scalar factor stays in front."""
    parts, shape = term.operands, term.shape[::-1]
    if term.shape == SCALAR or term.op == Op.ZEROS:
        return term._replace(shape=shape)
    if term.op in (Op.ADD, Op.NEG, Op.DIV):
        return Term(term.op, tuple(transposed(part, is_symmetric) for part in parts), shape)
    matrices = [part for part in parts if part.shape != SCALAR]
    if term.op == Op.MUL and all(a.shape[1] == b.shape[0] for a, b in pairwise(matrices)):
        turned = (transposed(part, is_symmetric) for part in reversed(matrices))
        return Term(Op.MUL, (*(part for part in parts if part.shape == SCALAR), *turned), shape)
    return term if is_symmetric(term) else _flipped(term)


def count_transposes(terms: Sequence[Term]) -> int:
    return sum(node.op == Op.TRANSPOSE for term in terms for node in term.walk())


def reversed_lines(lines: list[ChainLine]) -> list[ChainLine]:
    reasons = [lines[0], *reversed(lines[1:])]
    return [reason._replace(term=line.term) for line, reason in zip(reversed(lines), reasons)]


def without_detours(lines: list[ChainLine]) -> list[ChainLine]:
    """Where a chain comes back to a line, what lies between is left out. H' = ... = H' does not count."""
    kept: list[ChainLine] = []
    for line in lines:
        at = next((at for at, earlier in enumerate(kept) if earlier.term == line.term), len(kept))
        kept[at:] = kept[at : at + 1] or [line]
    return kept if kept[1:] else lines


def algebra(before: Term, after: Term) -> str:
    """The reason for a line that cites nothing."""
    were, are = _bracketed_sums(before), _bracketed_sums(after)
    traced = [
        sum(t.op == Op.TRACE and t.operands[0].op == Op.ADD for t in term.walk()) for term in (before, after)
    ]
    if traced[0] != traced[1]:
        return "the trace is linear"
    if were != are:
        return IDEAS["expand" if were > are else "factor"]
    stacks = [sum(node.op in (Op.HSTACK, Op.VSTACK) for node in term.walk()) for term in (before, after)]
    if stacks[0] != stacks[1]:
        return "putting each block in its place"
    if _transposes_product(before) != _transposes_product(after):
        return "transposing"
    traces = [{node for node in term.walk() if node.op == Op.TRACE} for term in (before, after)]
    lost, gained = (
        [sorted(map(spell, _word(t.operands[0]))) for t in a - b] for a, b in (traces, traces[::-1])
    )
    if lost or gained:
        is_cycled = sorted(lost) == sorted(gained)
        return IDEAS["cycle"] if is_cycled else "the trace is linear, and can be cycled"
    return "algebra"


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
