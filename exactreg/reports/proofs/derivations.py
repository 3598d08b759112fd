"""A checked derivation as a document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field, replace
from itertools import groupby
from typing import TYPE_CHECKING, cast

from exactreg import document as doc
from exactreg.derivation import parts
from exactreg.derivation.reading import terms_in
from exactreg.document import Block, Document, Emphasis, Inline, Operand, Paragraph, equals
from exactreg.document.blocks import spans
from exactreg.document.labels import Label
from exactreg.proof.language.claim import Claim
from exactreg.proof.syntax.terms import Op, Statement, Term
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.formulas import SIGNS, Formulas
from exactreg.reports.proofs.lettering import Lettering
from exactreg.reports.proofs.premises import Premises

if TYPE_CHECKING:
    from exactreg.reports.exercises.proofs import ProofExercise

_SIGNS = {**SIGNS, "~": "∼"}
_DAGGER = "†"
_NOT_CHECKED = "(not checked)"
_END_OF_PROOF = "□"


class Derived(Document):
    """A document that keeps the derivation behind it."""

    derivation: parts.Derivation = field(kw_only=True)
    lettering: Lettering = field(kw_only=True)

    def exercise(
        self, gaps: int = 0, slips: int = 0, seed: int = 1, marks: bool | int = True
    ) -> "ProofExercise":
        """This with steps to supply, or with wrong lines to find. It has a `.question` and a `.solution`."""
        from exactreg.exercises.proofs import tasks
        from exactreg.reports.exercises.proofs import ProofExercise

        chosen = tasks(self.derivation.parts, gaps, slips, seed)
        return ProofExercise(self, chosen, marks, self._blocks_of, self._formulas_of)

    def _blocks_of(self, items: Sequence[parts.Part | Block]) -> list[Block]:
        """Other parts in this lettering. There is no note that all was checked: a slip would belie it."""
        other = replace(self.derivation, parts=cast(Sequence[parts.Part], items), says_checked=False)
        return _Page(other, self.lettering).whole()

    def _formulas_of(self, claim: Claim) -> Formulas:
        return _Page(self.derivation, self.lettering)._formulas(claim)


def derivation(result: parts.Derivation, lettering: Lettering) -> Derived:
    return Derived(result.title, _Page(result, lettering).whole(), derivation=result, lettering=lettering)


def what_was_checked(where: str, has_unchecked: bool = True, has_dagger: bool = True) -> Paragraph:
    note = f"exactreg proved every step and claim {where} from the assumptions shown"
    note += ", except those that are cited or marked" * has_unchecked + ". It does not check words."
    return Paragraph(note, f" {_DAGGER} marks a formula that is not checked." * has_dagger)


def _flattened(items: Iterable[parts.Part]) -> Iterator[parts.Part]:
    for part in items:
        yield from _flattened(part.parts) if isinstance(part, parts.Theorem) else [part]


class _Lead(Paragraph):
    """A sentence that only defines a few names. It opens the next paragraph, if there is one."""


class _Gloss(Paragraph):
    """Sentences that run on from the paragraph above, such as one that defines a few of its names."""


class _Page:
    formulas: Formulas  # Set by the Declared that comes before any Term.
    premises: Premises

    def __init__(self, result: parts.Derivation, lettering: Lettering) -> None:
        self.result, self.lettering = result, lettering
        self.has_dagger = self.has_unchecked = False
        self._entered: Claim | None = None
        everything = list(_flattened(result.parts))
        said = [part.pieces if isinstance(part, parts.Assumption) else part for part in everything]
        self.spoken_of = {node.value for term in terms_in(said) for node in term.walk() if node.op == Op.NAME}
        self.typed = set(self.spoken_of)
        for part in everything:
            if isinstance(part, parts.Declared):
                lettering.learn(part.claim)
                definitions = (node for name in part.definitions for node in part.claim.let[name].walk())
                self.spoken_of |= {node.value for node in definitions if node.op == Op.NAME}

    def whole(self) -> list[Block]:
        blocks: list[Block] = []
        start = None  # Of the proof that is open.
        for part in [*self.result.parts, parts.Section("")]:
            is_break = isinstance(part, parts.Mark | parts.Theorem | parts.Section)
            if start is not None and is_break and not self._is_within_proof(part):
                blocks[start:], start = _as_proof(blocks[start:]), None
            if isinstance(part, parts.Mark):
                start = None if part.is_end else len(blocks)
            elif not isinstance(part, parts.Section) or part.title:
                _extend(blocks, self.blocks(part))
        note = what_was_checked("above", self.has_unchecked, self.has_dagger)
        return self.lettering.applied("", [*blocks, note] if self.result.says_checked else blocks)[1]

    def _is_within_proof(self, part: parts.Part) -> bool:
        """A heading ends a proof, unless the author has marked an end further on."""
        everything = self.result.parts
        at = next((at for at, each in enumerate(everything) if each is part), len(everything))
        later = next((each for each in everything[at:] if isinstance(each, parts.Mark | parts.Theorem)), None)
        return isinstance(part, parts.Section) and isinstance(later, parts.Mark) and later.is_end

    def blocks(self, part: parts.Part | Block) -> Iterator[Block]:
        match part:
            case Block():
                yield part
            case parts.Section():
                yield doc.Heading(part.title)
            case parts.Prose([str(first), *rest]) if first.startswith(("- ", "* ", "• ")) and not any(
                isinstance(piece, parts.Display) for piece in rest
            ):
                yield doc.Items([self._inline([first[2:], *rest])])
            case parts.Continued():
                opening, *others = self._paragraphs(part.pieces)
                yield from [_Gloss(opening.content) if isinstance(opening, Paragraph) else opening, *others]
            case parts.Prose():
                yield from self._paragraphs(part.pieces)
            case parts.Cited():
                self.has_unchecked = True
                lead = Emphasis(f"{part.theorem} (cited, not checked):")
                yield from self._paragraphs([lead, " ", *part.pieces])
            case parts.Chain():
                steps = [
                    doc.ChainStep(
                        self._expression(line.expression),
                        self._inline(line.reason),
                        _SIGNS[line.sign],
                        line.label,
                    )
                    for line in part.lines
                ]
                steps[-1] = replace(steps[-1], ending=part.ending)
                yield doc.Chain(self._expression(part.start), steps)
            case parts.Worked():
                stages = (part.symbol, part.formula, part.substituted, part.result)
                left, *sides = (self._expression(stage) for stage in stages if stage is not None)
                yield doc.Equation(equals(left, *sides) if sides else left)
            case parts.Declared():
                yield from self._declared(part)
            case parts.Assumption():
                name = [Emphasis(f"{part.name}."), " "] if part.name else []
                yield from self._paragraphs([part.label, " ", *name, *self._assumed(part)])
            case parts.Theorem():
                yield from self._theorem(part)
            case parts.Figure():
                from exactreg.reports.sketches import sketch

                picture = sketch(part.name, self._inline(part.pieces))
                yield replace(picture, caption=["Figure ", part.label, ". ", picture.caption])

    def _theorem(self, theorem: parts.Theorem) -> Iterator[Block]:
        setting, *rest = theorem.parts
        assert isinstance(setting, parts.Declared)
        self._enter(setting.claim)
        opening = self.premises.of_theorem(
            setting, [each for each in rest if isinstance(each, parts.Assumption)]
        )
        body: list[Block] = [Paragraph(opening)] if opening else []
        _extend(body, (block for part in rest for block in self.blocks(part)))
        name = f" ({theorem.name})" if theorem.name else ""
        self.has_unchecked |= not theorem.is_checked
        remark = "" if theorem.is_checked else f" {_NOT_CHECKED}"
        yield doc.Theorem([theorem.kind.capitalize(), " ", theorem.label, name, remark], body)

    def _assumed(self, part: parts.Assumption) -> Sequence[object]:
        shown = (
            self.premises.hypothesis(each) if isinstance(each, Statement) else self._piece(each)
            for each in part.shown
        )
        first, *rest = [piece for piece in part.pieces if piece != ""] or spans(
            listed(list(shown)) if part.shown else ""
        )
        pieces = [first[:1].upper() + first[1:] if type(first) is str else first, *rest]
        return [*pieces, part.remark, "." * (bool(part.remark) or not isinstance(pieces[-1], parts.Display))]

    def _paragraphs(self, pieces: parts.Pieces) -> Iterator[Block]:
        for is_display, group in groupby(pieces, lambda piece: isinstance(piece, parts.Display)):
            run = list(group)
            if is_display:
                yield from (self._display(each) for each in run if isinstance(each, parts.Display))
            elif any(not isinstance(piece, str) or piece.strip() for piece in run):
                run[0] = run[0].lstrip() if type(run[0]) is str else run[0]
                run[-1] = run[-1].rstrip() if type(run[-1]) is str else run[-1]
                yield Paragraph(self._inline(run))

    def _display(self, display: parts.Display) -> Block:
        match display.items:
            case [parts.Unchecked(item, may_claim)]:
                self.has_unchecked |= may_claim
                tag = _marked(display.label) if may_claim else display.label
                return doc.Equation(self._operand(item), tag, display.ending)
        first, *rest = map(self._operand, display.items)
        return doc.Equation(doc.Commas([first, *rest]) if rest else first, display.label, display.ending)

    def _operand(self, item: object) -> Operand:
        """A property, such as that H is idempotent, has its words set within the display."""
        first, *rest = (span for span in spans(self._piece(item)) if isinstance(span, str | doc.Expression))
        return doc.Product([first, *rest]) if rest else first

    def _enter(self, claim: Claim) -> None:
        if claim is self._entered:
            return
        self._entered, self.formulas = claim, self._formulas(claim)
        if claim.model:  # The model's G is written out, unless the author uses it.
            own = claim.declared.get("let")
            kept = {*self.typed, *(claim.let.keys() - {"G"}), *(own if isinstance(own, dict) else ())}
            self.formulas.write_out_inverses([], typed=kept)
        root = claim.let.get("s")  # Beside s = sqrt(s2), s2 is still a square.
        is_root = root and root.op == Op.SQRT and root.operands[0].value == "s2"
        for name, stem in {**self.result.squares, **({"s2": "s"} if is_root else {})}.items():
            if name in claim.let and not isinstance(self.formulas.symbols.get(name), doc.Script):
                self.formulas.symbols[name] = self.lettering.symbol(stem) ** 2
        self.premises = Premises(claim, self.formulas, self.spoken_of)

    def _formulas(self, claim: Claim) -> Formulas:
        """In sums, b0 and b1 follow a new name for b, and xbar follows one for x."""
        renamed = self.lettering.renamed
        if not renamed or not any(term.op == Op.SUM for term in claim.reachable(claim.let.values())):
            return Formulas(claim, self.lettering, self.typed)
        for name in claim.leaves if "b" in renamed and "b" not in claim.leaves else ():
            if re.fullmatch("b[0-9]+", name):
                renamed.setdefault(name, renamed["b"] + name[1:])
        formulas = Formulas(claim, self.lettering, self.typed)
        for name in claim.let.keys() - renamed.keys():
            if "bar" in name and (column := name.replace("bar", "")) in renamed and column in claim.symbols:
                formulas.symbols[name] = doc.Call(doc.Symbol("mean"), formulas.symbols[column])
        return formulas

    def _declared(self, part: parts.Declared) -> Iterator[Block]:
        self._enter(part.claim)
        if (
            part.typed and not self.lettering.renamed and self.result.says_checked
        ):  # So that the page can be proofread.
            yield doc.Comments([f"exactreg: {line}" for line in part.typed])
        if sentences := self.premises.in_passing(part):
            is_brief = not part.hypotheses and len(part.symbols) < 3 and len(part.definitions) < 4
            kind = _Gloss if part.is_after_use else _Lead
            yield kind(sentences) if is_brief else Paragraph(sentences)

    def _inline(self, pieces: parts.Pieces) -> list[Inline]:
        return [self._piece(piece) for piece in pieces if piece != ""]

    def _piece(self, piece: object) -> Inline:
        if isinstance(piece, parts.Display):  # A reason or a caption has no room for one.
            return [listed(self._inline(piece.items)), piece.ending]
        if isinstance(piece, parts.Unchecked):
            self.has_unchecked |= piece.may_claim
            self.has_dagger |= piece.may_claim
            return [self._piece(piece.item), _DAGGER * piece.may_claim]
        if isinstance(piece, Emphasis | doc.Code):
            return piece
        if isinstance(piece, parts.Remark):
            self.has_unchecked = True
        if isinstance(piece, list):
            return listed(self._inline(piece))
        if isinstance(piece, Statement):
            return self.formulas.statement(piece)
        if isinstance(piece, parts.AsTyped) and isinstance(piece.item, Statement):
            return self._formulas(piece.claim).statement(piece.item)
        return piece if isinstance(piece, str) else self._expression(piece)

    def _expression(self, item: object) -> Operand:
        match item:
            case doc.Expression():
                return item
            case Term():
                return self.formulas.term(item)
            case parts.AsTyped(Term() as term, claim):
                return self._formulas(claim).term(term)
            case parts.Side():
                whole = self._piece(item.statement)
                assert isinstance(whole, doc.Relation)
                return whole.right if item.is_right else whole.left
        assert isinstance(item, parts.Chain)
        relation = self._expression(item.start)
        for line in item.lines:
            relation = doc.Relation(relation, _SIGNS[line.sign], self._expression(line.expression))
        return relation


def _extend(blocks: list[Block], more: Iterable[Block]) -> None:
    """Items that follow each other make one list, and a lead runs into its paragraph."""
    for block in more:
        if isinstance(block, doc.Items) and blocks and isinstance(last := blocks[-1], doc.Items):
            blocks[-1] = doc.Items([*last.items, *block.items])
        elif isinstance(block, _Gloss) and blocks and isinstance(above := blocks[-1], Paragraph):
            blocks[-1] = Paragraph(above.content, " ", block.content)
        elif (
            isinstance(block, Paragraph)
            and blocks
            and isinstance(lead := blocks[-1], _Lead)
            and not _is_item(block)
        ):
            blocks[-1] = type(block)(lead.content, " ", block.content)
        else:
            blocks.append(block)


def _is_item(paragraph: Paragraph) -> bool:
    """Whether it starts with a number or a formula, which must not follow another formula."""
    first = next(spans(paragraph.content), "")
    return not isinstance(first, str) or bool(re.match(r"\(|\d\.", first))


def _marked(label: str) -> str:
    """The tag of a display that is not checked."""
    if isinstance(label, Label):
        return Label(label.kind, label.number, f"{_NOT_CHECKED} {label.form}")
    return _NOT_CHECKED


def _as_proof(blocks: Sequence[Block]) -> list[Block]:
    """The blocks after the word Proof, and with the mark of its end."""
    comments = [block for block in blocks if isinstance(block, doc.Comments)]
    shown, lead = list(blocks), Emphasis("Proof.")
    at = next((at for at, block in enumerate(shown) if block not in comments), len(shown))
    if shown[at:] and isinstance(first := shown[at], Paragraph):
        shown[at] = Paragraph(lead, " ", first.content)
    else:
        shown.insert(at, Paragraph(lead))
    match shown[-1]:
        case Paragraph(content):
            shown[-1] = Paragraph(content, f" {_END_OF_PROOF}")
        case doc.Items([*items, final]):
            shown[-1] = doc.Items([*items, [final, f" {_END_OF_PROOF}"]])
        case doc.Chain(start, [*steps, last]) if not last.tag:
            shown[-1] = doc.Chain(start, [*steps, replace(last, tag=_END_OF_PROOF)])
        case doc.Equation(_, "") as equation:
            shown[-1] = replace(equation, tag=_END_OF_PROOF)
        case _:
            shown.append(Paragraph(_END_OF_PROOF))
    return shown
