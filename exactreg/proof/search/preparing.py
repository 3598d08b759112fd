"""What there is to know of a claim's stacks, inverses, moments and ranks, before its proof starts."""

from collections.abc import Iterable

from exactreg.proof.kernel.meaning import INVERTIBLE, Fact
from exactreg.proof.kernel.polynomials import LetterKind
from exactreg.proof.language.terms import MOMENTS, SCALAR, Op, Predicate, Statement, Term
from exactreg.proof.search.functions import work_out_moment, work_out_rank
from exactreg.proof.search.inverses import establish
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.search.words import letters_of_kind, single_letter
from exactreg.proof.search.workspace import Workspace


def prepare(space: Workspace, terms: Iterable[Term], random: bool, provisos: bool) -> None:
    """Inner terms come first. With `provisos`, an inverse that does not follow is assumed to exist."""
    meaning = space.meaning
    terms = list(terms)
    for term in terms:
        if term.op in (Op.HSTACK, Op.VSTACK):
            sizes = [part.shape[term.op == Op.HSTACK] for part in term.operands]
            space.add_partition(sizes, any(other.op == Op.ONES for other in terms))
    waiting = [t for t in terms if t.op in (Op.INV, Op.DIV, Op.RANK, *MOMENTS) and t not in space.prepared]
    waiting = [
        t for t in waiting if random or not meaning.value(t.operands[-1] if t.op == Op.DIV else t).is_random
    ]
    space.prepared.update(waiting)
    while waiting:
        remaining = [term for term in waiting if not _work_out(space, term, waiting)]
        if len(remaining) == len(waiting):
            denominator = remaining.pop(0).operands[-1]
            matrix = meaning.value(denominator)
            if provisos:
                space.learn(
                    ProofStep(
                        Statement(Predicate.INVERTIBLE, (denominator,)), Fact(INVERTIBLE, matrix), "proviso"
                    )
                )
                space.inverse_of(matrix)
        waiting = remaining


def _work_out(space: Workspace, term: Term, waiting: list[Term]) -> bool:
    meaning = space.meaning
    inner = set(meaning.claim.reachable(term.operands))
    unresolved = [t for t in waiting if t in inner and t.op in (Op.INV, Op.DIV)]
    if any(
        meaning.value(t.operands[-1]) not in space.inverses and not meaning.value(t.operands[-1]).constant()
        for t in unresolved
    ):
        return False
    if term.op in (Op.INV, Op.DIV):
        matrix = meaning.value(term.operands[-1])
        return bool(establish(space, matrix) and space.inverse_of(matrix))
    if letter := single_letter(meaning.value(term)):
        (work_out_rank if term.op == Op.RANK else work_out_moment)(space, letter)
    return True


def add_inverses(space: Workspace) -> None:
    """Inverses that the claim does not mention, though its proof may need them."""
    meaning = space.meaning
    for matrix, letter in letters_of_kind(meaning, LetterKind.ONES, LetterKind.SYMBOL):
        if letter.kind == LetterKind.ONES:
            establish(space, meaning.size(letter.key))
        elif matrix.is_square and matrix.shape != SCALAR:
            establish(space, matrix)
    for step in space.known(INVERTIBLE):
        own = single_letter(step.fact.matrix)
        if not (own and own.kind == LetterKind.INV):
            space.inverse_of(step.fact.matrix)
