"""Reads the blocks of a derivation into parts, each with the claims that must be proved for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from exactreg.derivation import wording
from exactreg.derivation.blocks import CHAINS, DECLARING, Block
from exactreg.derivation.mathematics import Reading, bare, read
from exactreg.derivation.parts import AsTyped, Chain, Cited, Line, Part, Prose, Section, Side, Worked
from exactreg.errors import ExactregError
from exactreg.proof.language.abbreviations import head_of
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.scope import NAME
from exactreg.proof.language.sections import ClaimEntry, Declarations
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Predicate, Statement, Term

MAX_CHECKS = 1_000
_MOST_GUESSES = 30  # Of the shapes of a function's parameters.
_UNCHECKED = " (not checked)"
_REMARK = re.compile(rf"{NAME}\s*[=<>≤≥]\s*[-0-9.,]+")
_DISTINCT = re.compile(r"\s*([ijl])\s*(?:!=|≠)\s*([ijl])\s*")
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
    def __init__(self, declarations: Declarations | None = None) -> None:
        self.title = ""
        self._declarations = declarations or Declarations()
        self._scope: Claim | None = None
        self._hints: list[tuple[int, str]] = []
        self._checks: list[ClaimEntry] = []
        self._count = 0
        self._defined: set[str] = set()
        self._typed = [] if declarations else ["section"]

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
                self._typed.append(block.text if block.kind == "symbol" else f"{block.kind} {block.text}")
                self._scope, pending = None, block.line
            else:
                if pending:
                    scope = self._in_force(pending)
                    sections[-1].append(
                        Passage(None, pending, scope, (), self._own_names(), typed=self._new())
                    )
                    sections[-1] += self._definitions(pending)
                    pending = 0
                if block.kind == "section":
                    self._declarations, self._scope = Declarations(f"line {block.line}"), None
                    self._defined, self._typed = set(), ["section"]
                    sections.append([])
                sections[-1].append(self._passage(block))
        if unused := pending or (self._hints and self._hints[0][0]):
            raise ExactregError(
                f"Line {unused}: Nothing follows this line. Put it above the step that needs it."
            )
        if not self._count:
            raise ExactregError("The derivation has no step to check. Start one with 'chain EXPRESSION'.")
        return sections

    def _new(self) -> list[str]:
        """The declarations since the last call. A section that names no model and no symbol is standard."""
        typed, self._typed = self._typed, []
        if typed[:1] == ["section"] and not (self._declarations.model or self._declarations.symbols):
            typed.insert(1, "use standard")
        return typed

    def _own_names(self) -> list[str]:
        return [*self._declarations.symbols, *self._declarations.let]

    def _in_force(self, line: int) -> Claim:
        self._scope = self._scope or self._entry("1 = 1", line).claim
        return self._scope

    def _entry(self, text: str, line: int, hints: Sequence[tuple[int, str]] = ()) -> ClaimEntry:
        """A given such as i != j holds for the steps that have both indices."""
        declarations = replace(self._declarations, hints=list(hints))
        if not (distinct := self._distinct()):
            return declarations.entry(text, line)
        others = [each for each in declarations.given if each not in distinct]
        entry = replace(declarations, given=others).entry(text, line)
        free = {index.name for index in entry.claim.namespace.fixed}
        due = [each for each, letters in distinct.items() if free.issuperset(letters)]
        return replace(declarations, given=[*others, *due]).entry(text, line) if due else entry

    def _distinct(self) -> dict[str, tuple[str, ...]]:
        declarations = self._declarations
        shapes = " ".join(str(each.get("shape")) for each in declarations.symbols.values())
        names = {*self._own_names(), *(declarations.dims or ()), *re.findall(NAME, shapes)}
        found = {
            each: _DISTINCT.fullmatch(plain(each)) for each in declarations.given if isinstance(each, str)
        }
        return {
            each: match.groups()
            for each, match in found.items()
            if match and names.isdisjoint(match.groups())
        }

    def _definitions(self, line: int) -> Iterator[Passage]:
        """What is declared but leaves no name in a claim: functions, what is substituted, and i != j."""
        scope = self._in_force(line)
        definitions = []
        for name, body in self._declarations.let.items():
            head = head_of(name, scope.namespace.letters)
            alike = (each for group in scope.namespace.definitions.values() for each in group)
            is_substituted = any(each.name == name and not each.table for each in alike)
            if name not in self._defined and (head.parameters or is_substituted):
                self._defined.add(name)
                definitions.append(self._definition(name, body, head.parameters, line))
        if definitions:
            yield Passage(Prose(["Write ", definitions, "."]), line, scope)
        for text, letters in self._distinct().items():
            if text not in self._defined:
                self._defined.add(text)
                first, second = (Term(Op.NAME, (), SCALAR, letter) for letter in letters)
                yield Passage(Prose(["Assume ", Chain(first, [Line("!=", second, ())]), "."]), line, scope)

    def _definition(self, name: str, body: str, parameters: Sequence[str], line: int) -> object:
        """Parameters need no declaration, so the first shapes that fit serve to print them."""
        scope = self._in_force(line)
        unknown = [each for each in parameters if not scope.namespace.find(each)]
        kinds: list[dict[str, object]] = [{"scalar": True}]
        kinds += [{"shape": [dim, "1"]} for dim in scope.dims]
        for guess in islice(product(kinds, repeat=len(unknown)), _MOST_GUESSES):
            symbols = {**self._declarations.symbols, **dict(zip(unknown, guess))}
            wider = replace(self._declarations, standard=scope.standard, symbols=symbols, given=[], hints=[])
            with suppress(ExactregError):
                claim = wider.entry("1 = 1", line).claim if unknown else scope
                sides = [read(each, claim).shown for each in (name, body)]
                left, right = (AsTyped(s, claim) if isinstance(s, Term) else s for s in sides)
                assert isinstance(left, AsTyped) and isinstance(right, AsTyped)
                return Chain(left, [Line("=", right, ())])
        return f"{name} = {body}"

    def _passage(self, block: Block) -> Passage:
        if block.kind in ("heading", "section"):
            return Passage(Section(block.text), block.line, None)
        self._checks = []
        part: Part
        conditions: Sequence[Statement] = ()
        if block.kind in CHAINS:
            part = self._chain(block)
        elif block.kind == "worked":
            text, *condition = _CONDITION.split(block.text, maxsplit=1)
            part, scope = self._worked(block._replace(text=text)), self._in_force(block.line)
            with within(f"Line {block.line}"):
                conditions = scope.statements(condition[0]) if condition else ()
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
        typed = self._new() if self._scope else []
        return Passage(part, block.line, self._scope, self._checks, conditions=conditions, typed=typed)

    def _require(self, text: str, line: int, hints: Sequence[tuple[int, str]] = ()) -> None:
        self._count += 1
        if self._count > MAX_CHECKS:
            raise ExactregError(f"There are too many steps: the limit is {MAX_CHECKS:,}.")
        self._checks.append(self._entry(text, line, [*self._hints, *hints]))

    def _mathematics(self, text: str, line: int) -> Reading:
        scope = self._in_force(line)
        with within(f"Line {line}"):
            return read(text, scope)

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
        scope = self._in_force(line)
        if wording.is_about_chance(statement) and not any(
            g.predicate == Predicate.NORMAL for g in scope.given
        ):
            return row  # Normality may be assumed in words alone. The line is marked as not checked.
        namespace = scope.namespace
        try:
            self._mathematics(statement, line)
        except ExactregError:
            if may_be_words or lead or wording.has_words(statement, namespace.find):
                return row
            raise
        return f"{lead}${statement}${rest}"

    def _inline(self, text: str, line: int, checked: bool) -> object:
        self._in_force(line)
        try:
            piece = self._mathematics(text, line)
        except ExactregError:
            if not re.fullmatch(NAME, name := plain(text).strip()):
                raise
            return Term(Op.NAME, (), SCALAR, name)  # A letter that is only spoken of, such as i or F.
        for claim in piece.claims if checked else ():
            self._require(claim, line)
        return piece.shown

    def _link(self, text: str, line: int) -> tuple[Chain, str | None]:
        link, _, last = self._mathematics(text, line)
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
            relation, reason = step.split()
            # In ~ N(0, a) = N(0, b), the second is the same distribution again.
            restates = bool(links) and links[-1].lines[0].sign == "~" and relation.startswith("=")
            text = f"{previous} ~{relation[1:]}" if restates else f"{previous} {relation}"
            link, last = self._link(text, step.line)
            # The step is judged before its reason, so that a counterexample is to the step itself.
            self._require(text, step.line, step.hints)
            pieces = self._pieces(reason, step.line, is_reason=True)
            links.append(link)
            lines.append(Line("=" if restates else link.lines[0].sign, link.lines[0].expression, pieces))
            previous = last or previous
        return Chain(links[0].start, lines)

    def _worked(self, block: Block) -> Worked:
        symbol = bare(self._mathematics(block.text, block.line).shown)
        if isinstance(symbol, Term):
            match entry_parts(symbol):
                case (Term(op=Op.ROW), column, None) if column.shape[1] == ONE:
                    symbol = column  # e_i stands for every row.
            formula = self._in_force(block.line).let.get(symbol.value) if symbol.op == Op.NAME else None
            is_by_entries = formula and formula.op == Op.SUM and formula.shape != SCALAR
            return Worked(symbol, None if is_by_entries else formula, None, None)
        link, _ = self._link(block.text, block.line)
        left, right = bare(link.start), bare(link.lines[0].expression)
        if link.lines[0].sign != "=" or not (isinstance(left, Term) and isinstance(right, Term)):
            raise ExactregError(f"Line {block.line}: Write 'worked NAME = FORMULA'.")
        self._require(block.text, block.line)
        return Worked(left, right, None, None)


def terms_in(item: object) -> Iterator[Term]:
    """The Terms anywhere in a part."""
    if isinstance(item, Term):
        yield item
    elif isinstance(item, list | tuple):
        for each in item:
            yield from terms_in(each)
    elif isinstance(item, Prose | Cited | Chain | Line | AsTyped | Side | Worked):
        yield from terms_in(list(vars(item).values()))
