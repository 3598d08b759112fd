"""Puts checked passages in reading order, with each assumption, definition and proviso where it is due."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, takewhile

from exactreg.derivation.parts import (
    Apart,
    Assumption,
    Chain,
    Continued,
    Declared,
    Defined,
    Display,
    Line,
    Mark,
    Part,
    Prose,
    Section,
    Theorem,
    Unchecked,
    Worked,
)
from exactreg.derivation.reading import Passage, terms_in
from exactreg.errors import ExactregError
from exactreg.proof.conclusions import Checked, law, used_hypotheses
from exactreg.proof.language.claim import Claim, declare
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.provisos import forced_sizes, size_provisos
from exactreg.proof.simplifying import simplest
from exactreg.proof.syntax.canonical import read_term
from exactreg.proof.syntax.indices import free_indices, is_general
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import DISTRIBUTIONS, Op, Predicate, Statement, Term
from exactreg.proof.verification import extends

_LONGEST_SENTENCE = 12  # In passages, such as the items of a list.
_QED = Mark(is_end=True)


def arranged(
    passages: Sequence[Passage], proofs: Sequence[Sequence[Checked]], is_first: bool
) -> Iterator[Part]:
    """Worked lines are left out. Of a named model, only what the derivation uses is stated."""
    _require_one_reading(passages, proofs)
    return _Arrangement(passages, proofs).parts(_opening(passages, is_first))


def _opening(passages: Sequence[Passage], is_first: bool) -> int:
    """How many passages come before anything is declared. None of them has a check, which would need it."""
    for at, passage in enumerate(passages):
        if isinstance(passage.part, Theorem):
            return at
        if passage.checks or isinstance(passage.part, Assumption):
            break
    count = 0
    for at, passage in enumerate(passages if is_first else ()):
        if not (passage.part is None or isinstance(passage.part, Defined)):
            if passage.checks or not isinstance(passage.part, Prose) or _runs_on(passage.part):
                break
            count = at + 1
    return count


def _only_names_more(later: Claim, claim: Claim) -> bool:
    return extends(later, claim) and later.given == claim.given


def _runs_on(part: Part | None) -> bool:
    """Whether a paragraph ends in the middle of a sentence, which the next part completes."""
    pieces = [piece for piece in part.pieces if piece != ""] if isinstance(part, Prose) else []
    last = pieces[-1] if pieces else "."
    last = last.ending if isinstance(last, Display) else last
    return not isinstance(last, str) or not last.rstrip().endswith((".", "?", "!", ")"))


def _continues(part: Part | None) -> bool:
    """Whether a paragraph starts in the middle of a sentence, as "so b is unbiased" does."""
    first = part.pieces[0] if isinstance(part, Prose) and part.pieces else ""
    return isinstance(first, str) and first.lstrip()[:1].islower()


def _sentence_from(passages: Sequence[Passage], at: int) -> Iterator[Passage]:
    """The later passages over which this one's last sentence runs, and theirs in turn."""
    above, has_declared = passages[at].part, False
    for later in passages[at + 1 : at + _LONGEST_SENTENCE]:
        if later.part is None or isinstance(later.part, Defined):
            has_declared = True
            continue
        # Between "Stack the rows:" and a new sentence, the declarations themselves are what was announced.
        is_open = _runs_on(above) and not (has_declared and _opens_with_words(later.part))
        if not (is_open or _continues(later.part)) or type(later.part) not in (Chain, Prose):
            return
        yield later
        above, has_declared = later.part, False


def _opens_with_words(part: Part) -> bool:
    first = part.pieces[0] if isinstance(part, Prose) and part.pieces else ""
    return isinstance(first, str) and bool(first.strip())


def _whole_sentences(part: Prose) -> tuple[Prose | None, Prose | None]:
    """The sentences of a paragraph that come before its first display or its unfinished end, and the rest."""
    pieces = part.pieces
    end = next((at for at, piece in enumerate(pieces) if isinstance(piece, Display)), len(pieces))
    if end == len(pieces) and not _runs_on(part):
        return part, None
    for at, words in reversed(list(enumerate(pieces[:end]))):
        if isinstance(words, str) and (stops := list(re.finditer(r"[.?!]\s+(?=[A-Z])", words))):
            cut = stops[-1]
            rest = Continued([words[cut.end() :], *pieces[at + 1 :]])
            return Prose([*pieces[:at], words[: cut.start() + 1]]), rest
    return (None, part) if _runs_on(part) else (part, None)


class _Arrangement:
    def __init__(self, passages: Sequence[Passage], proofs: Sequence[Sequence[Checked]]) -> None:
        self._passages, self._proofs = passages, proofs
        self._told: set[object] = set()
        self._assumptions: list[Assumption] = []
        # The latest theorem, with its unnamed hypotheses and the labels of its named ones.
        self._last: tuple[Theorem, list[Statement], list[str]] | None = None
        self._has_theorem = any(isinstance(passage.part, Theorem) for passage in passages)
        shown = [p for p in passages if not isinstance(p.part, Worked) and not self._has_theorem]
        # Without a theorem, all sizes are given together. With one, each is given where it is first needed.
        self._early = {name for p in shown if p.scope for name in names_in(p.scope, [p.part, _own_terms(p)])}
        self._used = self._used_from(0)

    def parts(self, opening: int) -> Iterator[Part]:
        held: list[Passage] = []  # Declarations that wait for their place.
        owed: list[Sequence[Checked]] = []  # Proofs whose provisos wait for the end of the sentence.
        shown = [p.part for p in self._passages if p.part and not isinstance(p.part, Defined | Worked)]
        # The words under a heading come first even if they need the declarations, which follow after "Here".
        leads = {id(part) for above, part in pairwise([Section(""), *shown]) if isinstance(above, Section)}
        for at, (passage, checks) in enumerate(zip(self._passages, self._proofs)):
            part, claim = passage.part, passage.scope
            if part is None or isinstance(part, Defined):
                held.append(passage)
                yield from [Declared(claim, typed=passage.typed)] if claim else []
            elif isinstance(part, Worked):
                continue
            elif at < opening or isinstance(part, Mark | Section):
                if isinstance(part, Mark) and part.is_end:
                    self._used = self._used_from(at)
                yield from [Declared(claim, typed=passage.typed), part] if claim else [part]
            elif isinstance(part, Theorem):
                assert claim
                self._used = self._used_from(at)
                yield Declared(claim, typed=passage.typed)
                yield self._theorem(part, claim, checks, [each.part for each in held if each.part])
                held = []
            else:
                if isinstance(part, Assumption):
                    self._name(self._assumptions_from(at))
                claim = claim or (held[-1].scope if held else None)
                lead: Part | None = None
                rest: Part | None = part
                if claim:
                    declared = self._declared(at, claim, held)
                    is_new = held or declared.symbols or declared.hypotheses or declared.definitions
                    if is_new and id(part) in leads and isinstance(part, Prose):
                        lead, rest = _whole_sentences(part)
                    if lead:
                        yield from (Declared(claim, typed=declared.typed), lead)
                    yield replace(declared, typed=(), is_after_use=True) if lead else declared
                yield from (each.part for each in held if each.part)
                held = []
                yield from [rest] if rest else []
                if claim:
                    owed.append(checks)
                    later = next(_sentence_from(self._passages, at), None)
                    if not (later and later.scope and extends(later.scope, claim)):
                        yield from self._provisos(claim, *owed)
                        owed = []

    def _used_from(self, start: int) -> list[Statement]:
        """The hypotheses that are used from here to the next theorem, or to the end of this one's proof."""
        rest = zip(self._passages[start + 1 :], self._proofs[start + 1 :])
        run = takewhile(lambda pair: not isinstance(pair[0].part, Theorem) and pair[0].part != _QED, rest)
        proofs = [*self._proofs[start : start + 1], *(checks for _, checks in run)]
        return [each for checks in proofs for checked in checks for each in used_hypotheses(checked)]

    def _assumptions_from(self, start: int) -> list[Assumption]:
        parts = (passage.part for passage in self._passages[start:] if passage.part)
        run = takewhile(lambda part: isinstance(part, Assumption), parts)
        return [part for part in run if isinstance(part, Assumption)]

    def _name(self, assumptions: Sequence[Assumption]) -> None:
        self._assumptions += [each for each in assumptions if each not in self._assumptions]
        self._told |= {hypothesis for each in assumptions for hypothesis in each.covered}

    def _hypotheses(self, claim: Claim) -> list[Statement]:
        unused = [each for each in _assumed_by(claim.model) if each not in self._used]
        return [each for each in dict.fromkeys((*claim.hypotheses, *law(claim))) if each not in unused]

    def _declared(self, at: int, claim: Claim, held: Sequence[Passage]) -> Declared:
        passage = self._passages[at]
        items: list[object] = [passage.part, [each.part for each in held]]
        items += [_own_terms(each) for each in held if not self._has_theorem]
        # Nothing may be declared in the middle of a sentence.
        for later in _sentence_from(self._passages, at):
            if not (later.scope and _only_names_more(later.scope, claim)):
                break
            claim = later.scope
            self._told |= {(name, claim.let[name]) for name in _self_defined(later.part, claim)}
            items.append(later.part)
        stated = [each for each in self._hypotheses(claim) if each not in self._told]
        self._told |= {(name, claim.let[name]) for name in _self_defined(passage.part, claim)}
        self._told.update(stated)
        names = names_in(claim, [items, stated])
        return Declared(
            claim, self._symbols(claim, names), stated, self._definitions(claim, names), passage.typed
        )

    def _symbols(self, claim: Claim, names: set[str]) -> list[str]:
        symbols = [name for name in claim.symbols if name in names | self._early and name not in self._told]
        self._told.update(symbols)
        return symbols

    def _definitions(self, claim: Claim, names: set[str]) -> list[str]:
        new = {(name, term) for name, term in claim.let.items() if name in names} - self._told
        self._told |= new
        return [name for name, term in claim.let.items() if (name, term) in new]

    def _theorem(
        self, theorem: Theorem, claim: Claim, checks: Sequence[Checked], functions: Sequence[Part]
    ) -> Theorem:
        """It shows every hypothesis that its statement was proved under, even one that the page has had."""
        recalled = [each.label for each in self._assumptions]
        own = [part for part in theorem.parts if isinstance(part, Assumption)]
        self._name(own)
        named = [hypothesis for each in self._assumptions for hypothesis in each.covered]
        stated = [each for each in self._hypotheses(claim) if each not in named]
        self._told.update(stated)
        follows = None
        # What an earlier theorem spelt out need not be spelt out again.
        if self._last and self._last[1] and set(self._last[1]) <= {*stated, *named}:
            follows, unnamed, labels = self._last
            recalled = [label for label in recalled if label not in labels]
            stated, everything = [each for each in stated if each not in unnamed], stated
        else:
            everything = stated
        self._last = (theorem, everything, [each.label for each in self._assumptions])
        self._told |= {
            (name, claim.let[name]) for part in theorem.parts for name in _self_defined(part, claim)
        }
        names = names_in(claim, [theorem, functions, stated])
        assumed = self._definitions(claim, names_in(claim, [stated, own]) if own else names)
        setting = Declared(
            claim, self._symbols(claim, names), stated, assumed, recalled=recalled, follows=follows
        )
        cut = max((at for at, part in enumerate(theorem.parts, 1) if isinstance(part, Assumption)), default=0)
        if any(len(checked.claim.namespace.fixed) > 1 for checked in checks):
            earlier = takewhile(lambda part: part is not theorem, (each.part for each in self._passages))
            functions = [*functions, *(p for p in earlier if isinstance(p, Apart) and p not in functions)]
        definitions = [Declared(claim, definitions=self._definitions(claim, names)), *functions]
        body = [setting, *theorem.parts[:cut], *definitions, *theorem.parts[cut:]]
        return theorem._replace(parts=[*body, *self._provisos(claim, checks)])

    def _provisos(self, claim: Claim, *proofs: Sequence[Checked]) -> Iterator[Prose]:
        """The sizes of the declarations are stated once. Any other proviso stands wherever it is needed."""
        if checks := [checked for each in proofs for checked in each]:
            standing = size_provisos(claim)
            stated = [size for size in standing if ("size", size) in self._told]
            yield from _provisos(checks, stated, "All this" if sum(map(bool, proofs)) > 1 else "This")
            self._told |= {("size", size) for size in standing}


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


def _provisos(checks: Sequence[Checked], stated: Sequence[Statement], subject: str) -> Iterator[Prose]:
    inverses = list(dict.fromkeys(proviso for checked in checks for proviso in checked.provisos))
    sizes = [size for checked in checks for size in size_provisos(checked.claim) if size not in stated]
    forced = [
        Chain(read_term(spell_size(size), claim), (Line(sign, read_term(spell_size(bound), claim), ()),))
        for claim, provisos in ((checked.claim, checked.inverted) for checked in checks)
        for size, sign, bound in forced_sizes(claim, provisos)
    ]
    if len(inverses) == 1 and subject == "This" and _is_of_a_statistic(inverses[0], checks):
        nonzero: Sequence[object] = ["the denominator is not zero"]
    else:
        factors = (each for c in checks for each in simplest(c.claim, c.provisos, c.hypotheses))
        nonzero = min(list(dict.fromkeys(factors)), inverses, key=len)  # The two lists say the same.
    conditions = list(dict.fromkeys([*nonzero, *sizes]))
    if conditions:
        forces = [", which forces ", list(dict.fromkeys(forced))] if forced else []
        yield Prose([f"{subject} holds provided that ", conditions, *forces, "."])


def _is_of_a_statistic(proviso: Statement, checks: Sequence[Checked]) -> bool:
    """Whether it only asks that the one fraction whose distribution is stated has a value."""
    laws = (goal for each in checks for goal in each.claim.goals if goal.predicate in DISTRIBUTIONS)
    statistics = {goal.sides[0] for goal in laws}
    is_shown = len(statistics) == 1 and (statistic := statistics.pop()).op == Op.DIV
    return is_shown and proviso == Statement(Predicate.INVERTIBLE, statistic.operands[1:])


def names_in(claim: Claim, items: object) -> set[str]:
    return {node.value for node in claim.reachable(list(terms_in(items))) if node.op == Op.NAME}


def _own_terms(passage: Passage) -> list[Term]:
    """What x_i declares is the column x."""
    leaves = passage.scope.leaves if passage.scope else {}
    names = (name if name in leaves else name.rpartition("_")[0] for name in passage.declared)
    return [leaves[name] for name in names if name in leaves]


def _self_defined(part: Part | None, claim: Claim) -> Iterator[str]:
    """The abbreviations whose definition a paragraph states itself."""
    pieces = part.pieces if isinstance(part, Prose) else ()
    for piece in (item for each in pieces for item in (each.items if isinstance(each, Display) else [each])):
        match piece.item if isinstance(piece, Unchecked) else piece:
            case Chain(Term(op=Op.NAME, value=name), [first, *_]) if claim.let.get(name) == first.expression:
                yield name
            case Chain(Term() as entry, [Line("=", Term() as value)]) if found := entry_parts(entry):
                row, column, _ = found
                body = claim.let.get(column.value) if column.op == Op.NAME else None
                if body and row and row.op == Op.ROW and _own_names(body) == _own_names(value):
                    yield column.value


def _own_names(term: Term) -> set[str]:
    return {node.value for node in term.walk() if node.op == Op.NAME}
