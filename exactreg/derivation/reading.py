"""Reads the blocks of a derivation into parts, each with the claims that must be proved for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactreg.derivation import assuming, parts
from exactreg.derivation.blocks import CHAINS, DECLARING, THEOREMS, Block, WrittenStep
from exactreg.derivation.context import Context
from exactreg.derivation.layout import cut_at_reason
from exactreg.derivation.mathematics import bare, links_in
from exactreg.derivation.numbering import LABEL, Numbers
from exactreg.derivation.paragraphs import Paragraphs
from exactreg.derivation.parts import Chain, Cited, Line, Part, Prose, Section, Theorem, Worked
from exactreg.derivation.wording import BECAUSE, ending
from exactreg.errors import ExactregError
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.language.scope import NAME
from exactreg.proof.language.sections import ClaimEntry, Declarations
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Statement, Term

_CONDITION = re.compile(r"\s+if\s+")
_GRADIENT = re.compile(rf"({NAME})\s+of\s+(.+)")


class Passage(NamedTuple):
    """A part in its scope. Declarations make a passage with no part, and a heading has no scope."""

    part: Part | None
    line: int
    scope: Claim | None
    checks: Sequence[ClaimEntry] = ()
    declared: Sequence[str] = ()
    conditions: Sequence[Statement] = ()  # Of a worked line that some data may leave out.
    typed: Sequence[str] = ()  # The declarations that are new here, as a claim file has them.


class Reader:
    def __init__(
        self, blocks: Iterable[Block], declarations: Declarations | None = None, model: str | None = None
    ) -> None:
        self.title = ""
        self.line = 0  # Of the latest block that prints.
        self._blocks = list(blocks)
        self._context = Context(declarations, model)
        self.squares = self._context.squares
        self._numbers = Numbers(self._blocks)
        self._pieces = Paragraphs(self._context, self._numbers).pieces
        # Declarations in a row may refer to one another, so they are read together. This is the last line.
        self._pending = 1 if self._context.own_names() or self._context.declarations.given else 0

    def sections(self) -> list[list[Passage]]:
        """The passages, in runs that share their declarations."""
        context = self._context
        sections: list[list[Passage]] = [[]]
        for block in self._blocks:
            if self._is_silent(block):
                continue
            context.checks, self.line = [], block.line
            if block.kind in (*THEOREMS, "assumption"):
                sections[-1] += self._statement(block)
                continue
            sections[-1] += self._declared()
            if block.kind == "section":
                context.start_afresh(block.line)
                sections.append([])
            sections[-1].append(self._passage(block))
        if unused := self._pending or (context.hints and context.hints[0][0]):
            raise ExactregError(
                f"Line {unused}: Nothing follows this line. Put it above the step that needs it."
            )
        if not context.has_checks:
            raise ExactregError("The derivation has no step to check. Start one with 'chain EXPRESSION'.")
        return sections

    def _is_silent(self, block: Block) -> bool:
        """Take in a block that prints nothing where it stands, and say whether this is one."""
        if block.kind == "title":
            self.title = block.text
        elif block.kind == "hint":
            self._context.hints.append((block.line, block.text))
        elif block.kind == "given":
            assuming.give(block.text, block.line, self._context)
            self._pending = block.line
        elif block.kind in DECLARING:
            self._context.declare(block.kind, block.text, block.line)
            self._pending = block.line
        return block.kind in ("title", "hint", *DECLARING)

    def _declared(self) -> list[Passage]:
        context, (line, self._pending) = self._context, (self._pending, 0)
        if not line:
            return []
        scope = context.in_force(line)
        first = Passage(None, line, scope, (), context.own_names(), typed=context.newly_typed())
        return [first, *(Passage(part, line, scope) for part in context.definitions(line))]

    def _statement(self, block: Block) -> list[Passage]:
        """A theorem, or an assumption by itself. All that it declares holds for all that it says."""
        context = self._context
        body = [each for each in block.body or [block] if not self._is_silent(each)]
        supposed = {
            each.line: assuming.formulas(assuming.named(each.text)[1], each.line)
            for each in body
            if each.kind == "assumption"
        }
        stated = assuming.assumed(supposed, context)
        self._pending = block.line
        declared = self._declared()
        said: list[Part] = []
        claims = 0
        for each in body:
            before = len(context.checks)
            if each.kind == "assumption":
                said.append(self._assumption(each, stated[each.line]))
            else:
                said.append(self._part(each))
            claims += len(context.checks) - before
        part = said[0]
        if block.kind in THEOREMS:
            name = LABEL.sub("", block.text).strip(" ().")
            part = Theorem(block.kind, self._numbers.of(block), name, said, bool(claims))
        context.hints = [] if context.checks else context.hints
        return [
            *declared,
            Passage(
                part, block.line, context.in_force(block.line), context.checks, typed=context.newly_typed()
            ),
        ]

    def _assumption(self, block: Block, stated: Sequence[assuming.Stated]) -> parts.Assumption:
        name, text = assuming.named(block.text)
        pieces = self._pieces(text.rstrip("."), block.line, checked=False) if assuming.has_words(text) else []
        needs_more = any(each.is_row_variance for each in stated) and not re.search(
            "(?i)uncorr|independent", text
        )
        covered = [hypothesis for each in stated for hypothesis in each.covered]
        remark = ", with uncorrelated rows" * needs_more
        return parts.Assumption(
            self._numbers.of(block), name, pieces, [each.shown for each in stated], covered, remark
        )

    def _passage(self, block: Block) -> Passage:
        if block.kind in ("heading", "section"):
            return Passage(Section(block.text), block.line, None)
        if block.kind in ("proof", "qed"):
            return Passage(parts.Mark(block.kind == "qed"), block.line, None)
        context = self._context
        part: Part
        conditions: Sequence[Statement] = ()
        if block.kind == "worked":
            text, *condition = _CONDITION.split(block.text, maxsplit=1)
            part, scope = self._worked(block._replace(text=text)), context.in_force(block.line)
            with within(f"Line {block.line}"):
                conditions = scope.statements(condition[0]) if condition else ()
        else:
            part = self._part(block)
        if context.checks:
            context.hints = []
        claim = context.in_force(block.line) if context.scope or context.checks else None
        typed = context.newly_typed() if claim else []
        return Passage(part, block.line, claim, context.checks, conditions=conditions, typed=typed)

    def _part(self, block: Block) -> Part:
        if block.kind in CHAINS:
            return self._chain(block)
        if block.kind == "assume":
            return Prose(self._pieces(f"Assume {block.text}", block.line, checked=False))
        head, colon, text = block.text.partition(":")
        if block.kind == "figure":
            caption = self._pieces(LABEL.sub("", text).strip(), block.line)
            return parts.Figure(LABEL.sub("", head).strip(), self._numbers.of(block), caption)
        if block.kind != "cite":
            return Prose(self._pieces(block.text, block.line))
        if not colon:
            raise ExactregError(f"Line {block.line}: Write a citation as 'cite THEOREM: what follows'.")
        return Cited(" ".join(head.split()), self._pieces(text.strip(), block.line, checked=False))

    def _link(self, text: str, line: int) -> tuple[Chain, str | None]:
        link, _, last = self._context.mathematics(text, line)
        if not isinstance(link, Chain) or len(link.lines) > 1:
            raise ExactregError(
                f"Line {line}: Write one relation a line, and start a chain with an expression."
            )
        return link, last

    def _chain(self, block: Block) -> Chain:
        previous = block.text
        if block.kind == "gradient":
            if not (match := _GRADIENT.fullmatch(block.text)):
                raise ExactregError(f"Line {block.line}: Write 'chain diff(EXPRESSION, a)'.")
            previous = f"diff({match[2]}, {match[1]})"
        links: list[Chain] = []
        lines: list[Line] = []
        for step in block.steps:
            relations, reason = self._step_and_reason(previous, step)
            # The word "because" is not printed, and a bare number would look like the step's own.
            reason = re.sub(r"^(?:of |(?=\\eqref))", "by ", reason)
            *first, final = links_in(relations)
            for place, relation in enumerate([*first, final]):
                # In ~ N(0, a) = N(0, b), the second is the same distribution again.
                restates = bool(links) and links[-1].lines[0].sign == "~" and relation.startswith("=")
                text = f"{previous} ~{relation[1:]}" if restates else f"{previous} {relation}"
                link, last = self._link(text, step.line)
                # The step is judged before its reason, so that a counterexample is to the step itself.
                self._context.require(text, step.line, step.hints)
                check, is_final = self._context.checks[-1], place == len(first)
                pieces = self._pieces(reason, step.line, is_reason=True) if is_final else ()
                label = LABEL.search(step.text) if is_final else None
                tag = self._numbers.tag(label[1]) if label else ""
                links.append(link)
                sign = "=" if restates else link.lines[0].sign
                lines.append(Line(sign, link.lines[0].expression, pieces, tag, check))
                previous = last or previous
        closing, _ = cut_at_reason(LABEL.sub("", block.steps[-1].text))
        return Chain(links[0].start, lines, ending(closing))

    def _step_and_reason(self, previous: str, step: WrittenStep) -> tuple[str, str]:
        """Without "because", what looks like a reason is a factor if it can be one."""
        text = LABEL.sub("", step.text).strip()
        relations, reason = step._replace(text=text).split()
        if reason and not BECAUSE.search(text):
            with suppress(ExactregError):
                self._context.mathematics(f"{previous} {' '.join(text.split())}", step.line)
                return " ".join(text.split()), ""
        return relations, reason

    def _worked(self, block: Block) -> Worked:
        symbol = bare(self._context.mathematics(block.text, block.line).shown)
        if isinstance(symbol, Term):
            match entry_parts(symbol):
                case (Term(op=Op.ROW), column, None) if column.shape[1] == ONE:
                    symbol = column  # e_i stands for every row.
            formula = (
                self._context.in_force(block.line).let.get(symbol.value) if symbol.op == Op.NAME else None
            )
            is_by_entries = formula and formula.op == Op.SUM and formula.shape != SCALAR
            return Worked(symbol, None if is_by_entries else formula, None, None)
        link, _ = self._link(block.text, block.line)
        left, right = bare(link.start), bare(link.lines[0].expression)
        if link.lines[0].sign != "=" or not (isinstance(left, Term) and isinstance(right, Term)):
            raise ExactregError(f"Line {block.line}: Write 'worked NAME = FORMULA'.")
        self._context.require(block.text, block.line)
        return Worked(left, right, None, None)


def terms_in(item: object) -> Iterator[Term]:
    """The Terms anywhere in a part."""
    if isinstance(item, Term):
        yield item
    elif isinstance(item, Line):
        yield from terms_in([item.expression, item.reason])
    elif isinstance(item, list | tuple):
        for each in item:
            yield from terms_in(each)
    elif isinstance(item, Prose | Cited | Chain | parts.AsTyped | parts.Side | Worked):
        yield from terms_in(list(vars(item).values()))
