"""The lines of a chain, each of which becomes one `algebra` step."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from exactreg.proof.kernel.rules.algebra import Entries
from exactreg.proof.search.building import length, minus
from exactreg.proof.search.matrix.chains import linked
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.syntax.terms import Op, Term


class Line(NamedTuple):
    """A term, and why it equals the one before. `opens` has the abbreviations that it needs, if known."""

    term: Term
    idea: str | None = None
    uses: Sequence[Use] = ()
    opens: Collection[str] | None = None


def backwards(start: Term, lines: Sequence[Line]) -> list[Line]:
    """The lines that lead from the last one back to the start."""
    terms = [start, *(line.term for line in lines)]
    return [line._replace(term=term) for line, term in reversed(list(zip(lines, terms)))]


def kept(prover: Prover, opens: Collection[str], *terms: Term) -> set[str]:
    """The other abbreviations in the terms. One that only renames another is never kept."""
    let = prover.claim.let
    names = (node.value for node in prover.claim.reachable(terms) if node.op == Op.NAME and node.value in let)
    return {name for name in names if name not in opens and let[name].op != Op.NAME}


def is_plain(prover: Prover, left: Term, right: Term, opens: Collection[str] = ()) -> bool:
    """Whether the terms multiply out alike with just these abbreviations opened."""
    return Entries(prover.meaning, {}, kept(prover, opens, left, right)).is_zero(minus(left, right))


def _merged(lines: Sequence[Line]) -> list[Line]:
    """Two lines in a row that collect terms, or that open definitions, make one."""
    found: list[Line] = []
    for line in lines:
        last = found[-1] if found else None
        if (
            last
            and last.idea == line.idea
            and line.idea in (None, "collect")
            and not (last.uses or line.uses)
        ):
            opens = None if last.opens is None or line.opens is None else {*last.opens, *line.opens}
            if line.idea or length(line.term) > length(last.term) < 12:
                found[-1] = line._replace(opens=opens)
                continue
        found.append(line)
    return found


def chain(prover: Prover, start: Term, lines: Sequence[Line]) -> ProofStep | None:
    steps, before = [], start
    for term, idea, uses, opens in _merged(lines):
        if term != before:
            keep = () if opens is None else kept(prover, opens, before, term, *(use.new for use in uses))
            step = prover.by_algebra(before, term, keep, uses, idea=idea)
            if not (step := step or (prover.by_algebra(before, term, (), uses, idea=idea) if keep else None)):
                return None
            steps.append(step)
            before = term
    return linked(steps) if steps else prover.by_algebra(start, start)
