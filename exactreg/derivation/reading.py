"""Reads the blocks of a derivation into parts, each with the claims that must be proved for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple, get_args

from exactreg.derivation import wording
from exactreg.derivation.blocks import CHAINS, DECLARING, Block
from exactreg.derivation.parts import Chain, Cited, Gradient, Line, Part, Prose, Section, Sign, Worked
from exactreg.errors import ExactregError
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import NAME
from exactreg.proof.language.sections import ClaimEntry, Declarations
from exactreg.proof.language.spelling import spell, spell_size
from exactreg.proof.language.terms import MOMENTS, ONE, PROPERTIES, SCALAR, Op, Statement, Term

MAX_CHECKS = 1_000
_SIGNS: dict[str, Sign] = {sign: sign for sign in get_args(Sign)}
_UNCHECKED = " (not checked)"
_REMARK = re.compile(rf"{NAME}\s*[=<>≤≥]\s*[-0-9.,]+")
_GRADIENT = re.compile(rf"({NAME})\s+of\s+(.+)")


class Passage(NamedTuple):
    """A part in its scope. Declarations make a passage with no part, and a heading has no scope."""

    part: Part | None
    line: int
    scope: Claim | None
    checks: Sequence[ClaimEntry] = ()
    declared: Sequence[str] = ()


class Reader:
    def __init__(self, declarations: Declarations | None = None) -> None:
        self.title = ""
        self._declarations = declarations or Declarations()
        self._scope: Claim | None = None
        self._hints: list[tuple[int, str]] = []
        self._checks: list[ClaimEntry] = []
        self._count = 0

    def sections(self, blocks: Iterable[Block]) -> list[list[Passage]]:
        """The passages, in runs that share their declarations."""
        sections: list[list[Passage]] = [[]]
        # Declarations in a row may refer to one another, so they are read together.
        pending = 1 if self._own_names() or self._declarations.given else 0
        for block in blocks:
            if block.kind == "title":
                self.title = block.text
            elif block.kind == "hint":
                self._hints.append((block.line, block.text))
            elif block.kind in DECLARING:
                with within(f"Line {block.line}"):
                    self._declarations.add(block.kind, block.text, block.line)
                self._scope, pending = None, block.line
            else:
                if pending:
                    scope = self._in_force(pending)
                    sections[-1].append(Passage(None, pending, scope, (), self._own_names()))
                    pending = 0
                if block.kind == "section":
                    self._declarations, self._scope = Declarations(f"line {block.line}"), None
                    sections.append([])
                sections[-1].append(self._passage(block))
        if unused := pending or (self._hints and self._hints[0][0]):
            raise ExactregError(
                f"Line {unused}: Nothing follows this line. Put it above the step that needs it."
            )
        if not self._count:
            raise ExactregError("The derivation has no step to check. Start one with 'chain EXPRESSION'.")
        return sections

    def _own_names(self) -> list[str]:
        return [*self._declarations.symbols, *self._declarations.let]

    def _in_force(self, line: int) -> Claim:
        self._scope = self._scope or self._declarations.entry("1 = 1", line).claim
        return self._scope

    def _passage(self, block: Block) -> Passage:
        if block.kind in ("heading", "section"):
            return Passage(Section(block.text), block.line, None)
        self._checks = []
        part: Part
        if block.kind in CHAINS:
            part = self._chain(block)
        elif block.kind == "worked":
            part = self._worked(block)
        elif block.kind == "cite":
            theorem, colon, text = block.text.partition(":")
            if not colon:
                raise ExactregError(f"Line {block.line}: Write a citation as 'cite THEOREM: what follows'.")
            part = Cited(" ".join(theorem.split()), self._pieces(text.strip(), block.line, checked=False))
        elif block.kind == "assume":
            part = Prose(self._pieces(f"Assume {block.text}", block.line, checked=False))
        else:
            part = Prose(self._pieces(block.text, block.line))
        if self._checks:
            self._hints = []
        return Passage(part, block.line, self._scope, self._checks)

    def _require(
        self, text: str, line: int, hints: Sequence[tuple[int, str]] = (), **symbols: dict[str, object]
    ) -> None:
        self._count += 1
        if self._count > MAX_CHECKS:
            raise ExactregError(f"There are too many steps: the limit is {MAX_CHECKS:,}.")
        declarations = replace(
            self._declarations,
            standard=self._in_force(line).standard,
            symbols={**self._declarations.symbols, **symbols},
            hints=[*self._hints, *hints],
        )
        self._checks.append(declarations.entry(text, line))

    def _mathematics(self, text: str, line: int) -> Term | Statement | Chain:
        """A Term, a property's Statement, or a Chain of relations in the order written."""
        namespace = self._in_force(line).namespace
        with within(f"Line {line}"):
            parser = Parser(text, namespace)
            signs = [_SIGNS[token.kind] for token in parser.tokens if token.kind in _SIGNS]
            if parser.tokens[0].kind == "call" and parser.tokens[0].text in PROPERTIES:
                return parser.statements()[0]
            if not signs:
                return parser.term()
            links = [s.sides[:: -1 if "<" in sign else 1] for s, sign in zip(parser.statements(), signs)]
        return Chain(links[0][0], [Line(sign, right, ()) for sign, (_, right) in zip(signs, links)])

    def _pieces(self, text: str, line: int, checked: bool = True, is_reason: bool = False) -> list[object]:
        if wording.is_open(text):
            raise ExactregError(rf"Line {line}: A $ is not closed. For a dollar sign, write \$.")
        if checked:
            text = self._marked_up(text, line, is_reason)
        pieces: list[object] = []
        texts = wording.split_at_dollars(text)
        for at, each in enumerate(texts):
            flowing = each.replace("\n", " ").replace(r"\$", "$")
            pieces.append(self._inline(flowing, line, checked) if at % 2 else flowing)
            line += each.count("\n")
        return [*pieces, _UNCHECKED] if checked and any(map(wording.states, texts[::2])) else pieces

    def _marked_up(self, text: str, line: int, is_reason: bool) -> str:
        """Each line that is only a statement gets its dollars, and so is checked."""
        rows = text.split("\n")
        is_open = False
        for at, row in enumerate(rows):
            # A wrapped sentence may leave a remark such as n = 13 on a line of its own.
            is_wrapped = not is_reason and at > 0 and rows[at - 1][-1:].isalpha()
            if not is_open and not (is_wrapped and _REMARK.fullmatch(row)):
                rows[at] = self._with_dollars(row, line + at, is_wrapped or (is_reason and not at))
            is_open ^= wording.is_open(row)
        return "\n".join(rows)

    def _with_dollars(self, row: str, line: int, may_be_words: bool) -> str:
        if not (found := wording.bare_statement(row)):
            return row
        lead, statement, rest = found
        namespace = self._in_force(line).namespace
        try:
            self._mathematics(statement, line)
        except ExactregError:
            if may_be_words or lead or wording.has_words(statement, namespace.find):
                return row
            raise
        return f"{lead}${statement}${rest}"

    def _inline(self, text: str, line: int, checked: bool) -> Term | Statement | Chain:
        self._in_force(line)
        try:
            piece = self._mathematics(text, line)
        except ExactregError:
            if not re.fullmatch(NAME, text):
                raise
            return Term(Op.NAME, (), SCALAR, text)  # A letter that is only spoken of, such as i or F.
        if checked and not isinstance(piece, Term):
            self._require(text, line)
        return piece

    def _link(self, text: str, line: int) -> Chain:
        link = self._mathematics(text, line)
        if not isinstance(link, Chain) or len(link.lines) > 1:
            raise ExactregError(
                f"Line {line}: Write one relation a line, and start a chain with an expression."
            )
        return link

    def _chain(self, block: Block) -> Chain:
        start: Term | Gradient | None = None
        previous, function = block.text, None
        if block.kind == "gradient":
            if not (match := _GRADIENT.fullmatch(block.text)) or block.steps[0].split()[0][:1] != "=":
                raise ExactregError(f"Line {block.line}: Write 'gradient a of EXPRESSION', and then '= ...'.")
            previous, function = match[1], self._mathematics(match[2], block.line)
        lines: list[Line] = []
        for step in block.steps:
            relation, reason = step.split()
            link = self._link(f"{previous} {relation}", step.line)
            (left, value), first = _sides(link), len(self._checks)
            pieces = self._pieces(reason, step.line, is_reason=True)
            if function and not lines:
                scope = self._in_force(step.line)
                with within(f"Line {block.line}"):
                    if not isinstance(function, Term):
                        raise ExactregError("A gradient is of an expression, not of a statement.")
                    start = Gradient(function, left)
                    text, symbols = central_difference(scope, start, value)
                self._require(text, step.line, step.hints, **symbols)
            else:
                start = start or left
                self._require(f"{previous} {relation}", step.line, step.hints)
            # The step is judged before its reason, so that a counterexample is to the step itself.
            self._checks.insert(first, self._checks.pop())
            lines.append(replace(link.lines[0], reason=pieces))
            previous = spell(value)
        assert start  # A chain has a step.
        return Chain(start, lines)

    def _worked(self, block: Block) -> Worked:
        read = self._mathematics(block.text, block.line)
        if isinstance(read, Term):
            return Worked(read, self._in_force(block.line).let.get(read.value), None, None)
        link = self._link(block.text, block.line)
        if link.lines[0].sign != "=":
            raise ExactregError(f"Line {block.line}: Write 'worked NAME = FORMULA'.")
        self._require(block.text, block.line)
        return Worked(link.start, link.lines[0].expression, None, None)


def _sides(link: Chain) -> tuple[Term, Term]:
    left, right = link.start, link.lines[0].expression
    assert isinstance(left, Term) and isinstance(right, Term)
    return left, right


def terms_in(item: object) -> Iterator[Term]:
    """The Terms anywhere in a part."""
    if isinstance(item, Term):
        yield item
    elif isinstance(item, list | tuple):
        for each in item:
            yield from terms_in(each)
    elif isinstance(item, Prose | Cited | Chain | Line | Gradient | Worked):
        yield from terms_in(list(vars(item).values()))


def central_difference(
    claim: Claim, gradient: Gradient, value: Term
) -> tuple[str, dict[str, dict[str, object]]]:
    """f(a + d) - f(a - d) = 2 g'd, and the declaration of d. For a quadratic f, only its gradient fits."""
    function, variable = gradient.function, gradient.variable
    if variable.value not in claim.symbols or variable.shape[1] != ONE or function.shape != SCALAR:
        raise ExactregError("A gradient is of a scalar, with respect to a declared column or scalar.")
    scope = Profiles(claim)
    has_moment = any(node.op in MOMENTS for node in claim.reachable([function]))
    if scope.degree(function, variable.value) > 2 or has_moment:
        raise ExactregError(
            f"A gradient needs a polynomial of degree at most 2 in {variable.value}, without E, Var or Cov."
        )
    name = next(n for n in chain("dh", (f"d{i}" for i in count(1))) if not claim.namespace.find(n))
    step = Term(Op.NAME, (), variable.shape, name)

    def moved(term: Term, by: Term) -> Term:
        if term == variable:
            return Term(Op.ADD, (term, by), term.shape)
        if term.op == Op.NAME and scope.degree(term, variable.value):
            return moved(claim.let[term.value], by)
        return term._replace(operands=tuple(moved(operand, by) for operand in term.operands))

    ahead, behind = (spell(moved(function, by)) for by in (step, Term(Op.NEG, (step,), step.shape)))
    slope = spell(Term(Op.TRANSPOSE, (value,), value.shape[::-1]))
    return f"({ahead}) - ({behind}) = 2*{slope}*{name}", {name: {"shape": list(map(spell_size, step.shape))}}
