"""Puts checked passages in reading order, with each assumption, definition and proviso where it is due."""

from collections.abc import Iterator, Sequence
from functools import cache

from exactreg.derivation.parts import Chain, Declared, Line, Part, Prose, Worked
from exactreg.derivation.reading import Passage, terms_in
from exactreg.errors import ExactregError
from exactreg.proof.conclusions import Checked, law, used_hypotheses
from exactreg.proof.language.claim import Claim, declare
from exactreg.proof.provisos import forced_sizes, size_provisos
from exactreg.proof.syntax.canonical import read_term
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import Op, Statement, Term, free_indices, is_general


def arranged(passages: Sequence[Passage], proofs: Sequence[Sequence[Checked]]) -> Iterator[Part]:
    """Worked lines are left out. Of a named model, only what the derivation uses is stated."""
    _require_one_reading(passages, proofs)
    used = [each for checks in proofs for checked in checks for each in used_hypotheses(checked)]
    shown = [passage for passage in passages if not isinstance(passage.part, Worked)]
    mentioned = {name for p in shown if p.scope for name in names_in(p.scope, [p.part, _own_terms(p)])}
    told: set[object] = set()
    for passage, checks in zip(passages, proofs):
        part, claim = passage.part, passage.scope
        if isinstance(part, Worked):
            continue
        if claim:
            unused = [h for h in _assumed_by(claim.model) if h not in used]
            stated = [h for h in dict.fromkeys((*claim.hypotheses, *law(claim))) if h not in (*unused, *told)]
            names = names_in(claim, [part, stated, _own_terms(passage)])
            symbols = [name for name in claim.symbols if name in names | mentioned and name not in told]
            told |= {(name, claim.let[name]) for name in _self_defined(part, claim)}
            defined = [name for name, term in claim.let.items() if name in names and (name, term) not in told]
            told |= {*stated, *symbols, *((name, claim.let[name]) for name in defined)}
            yield Declared(claim, symbols, stated, defined, passage.typed)
        if part:
            yield part
        if claim and checks:
            # The sizes of the declarations are stated once. Any other proviso stands wherever it is needed.
            standing = size_provisos(claim)
            yield from _provisos(checks, [size for size in standing if ("size", size) in told])
            told |= {("size", size) for size in standing}


@cache
def _assumed_by(model: str | None) -> list[Statement]:
    claim = declare("1 = 1", standard=None if model else False, model=model)
    return [*claim.hypotheses, *law(claim)]


def _require_one_reading(passages: Sequence[Passage], proofs: Sequence[Sequence[Checked]]) -> None:
    """A given such as e_i = 0 is about one row in a step that has i, and about every row in any other."""
    checks = [(passage.line, checked) for passage, each in zip(passages, proofs) for checked in each]
    of_one_row = {
        checked.claim.worded(given)
        for _, checked in checks
        if checked.claim.namespace.fixed
        for given in checked.claim.given
        if any(index.fixed for side in given.sides for index in free_indices(side, {}))
    }
    for line, checked in checks if of_one_row else ():
        for given in checked.hypotheses:
            if any(map(is_general, given.sides)) and (text := checked.claim.worded(given)) in of_one_row:
                raise ExactregError(
                    f"Line {line}: This needs {text} in every row, but elsewhere it is about one row. "
                    "End the given with 'for all i'."
                )


def _provisos(checks: Sequence[Checked], stated: Sequence[Statement]) -> Iterator[Prose]:
    inverses = [proviso for checked in checks for proviso in checked.provisos]
    sizes = [size for checked in checks for size in size_provisos(checked.claim) if size not in stated]
    forced = [
        Chain(read_term(spell_size(size), claim), (Line(sign, read_term(spell_size(bound), claim), ()),))
        for claim, provisos in ((checked.claim, checked.inverted) for checked in checks)
        for size, sign, bound in forced_sizes(claim, provisos)
    ]
    if conditions := list(dict.fromkeys([*inverses, *sizes])):
        forces = [", which forces ", list(dict.fromkeys(forced))] if forced else []
        yield Prose(["This holds provided that ", conditions, *forces, "."])


def names_in(claim: Claim, items: object) -> set[str]:
    return {node.value for node in claim.reachable(list(terms_in(items))) if node.op == Op.NAME}


def _own_terms(passage: Passage) -> list[Term]:
    """What x_i declares is the column x."""
    leaves = passage.scope.leaves if passage.scope else {}
    names = (name if name in leaves else name.rpartition("_")[0] for name in passage.declared)
    return [leaves[name] for name in names if name in leaves]


def _self_defined(part: Part | None, claim: Claim) -> Iterator[str]:
    """The abbreviations whose definition a paragraph states itself."""
    for piece in part.pieces if isinstance(part, Prose) else ():
        match piece:
            case Chain(Term(op=Op.NAME, value=name), [first, *_]) if claim.let.get(name) == first.expression:
                yield name
