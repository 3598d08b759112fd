"""What is declared at a place in a derivation, and the checks that the passage there asks for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from exactreg.derivation.checking import IN_PROSE
from exactreg.derivation.mathematics import Reading, read
from exactreg.derivation.parts import AsTyped, Chain, Defined, Line, Prose
from exactreg.errors import ExactregError
from exactreg.proof.language.abbreviations import head_of
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.scope import NAME
from exactreg.proof.language.sections import ClaimEntry, Declarations
from exactreg.proof.language.splitting import statement_parts
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import SCALAR, Op, Term

MAX_CHECKS = 1_000
_MOST_GUESSES = 30  # Of the shapes of a function's parameters.
_DISTINCT = re.compile(r"\s*([ijl])\s*(?:!=|≠)\s*([ijl])\s*")
_INTERCEPT = re.compile(r"intercept\((.+)\)")


class Context:
    def __init__(self, declarations: Declarations | None = None) -> None:
        self.declarations = declarations or Declarations()
        self.scope: Claim | None = None
        self.hints: list[tuple[int, str]] = []
        self.checks: list[ClaimEntry] = []
        self.count = 0
        self._defined: set[str] = set()
        self._typed = [] if declarations else ["section"]

    def start_afresh(self, line: int) -> None:
        self.declarations, self.scope = Declarations(f"line {line}"), None
        self._defined, self._typed = set(), ["section"]

    def declare(self, kind: str, text: str, line: int) -> None:
        if kind == "given" and "intercept(" in text:
            text = ", ".join(self._spelt_out(each, line) for each in statement_parts(text))
        with within(f"Line {line}"):
            self.declarations.add(kind, text, line)
        self._typed.append(text if kind == "symbol" else f"{kind} {text}")
        self.scope = None

    def _spelt_out(self, given: str, line: int) -> str:
        """intercept(X) says that some combination of the columns of X is the column of ones."""
        if not (found := _INTERCEPT.fullmatch(given)):
            return given
        scope = self.in_force(line)
        matrix = self.mathematics(found[1], line).shown
        if not isinstance(matrix, Term) or matrix.op != Op.NAME:
            raise ExactregError(f"Line {line}: Name one matrix, as in intercept(X).")
        rows, columns = map(spell_size, matrix.shape)
        name = "c_ones" if matrix.value == "X" else f"c_ones{matrix.value.replace('_', '')}"
        if name not in scope.symbols:
            self.declarations.model = scope.model
            self.declare("symbol", f"{name}: {columns} x 1", line)
        return f"{matrix.value}*{name} = ones({rows})"

    def newly_typed(self) -> list[str]:
        """The declarations since the last call. A section that names no model and no symbol is standard."""
        typed, self._typed = self._typed, []
        if typed[:1] == ["section"] and not (self.declarations.model or self.declarations.symbols):
            typed.insert(1, "use standard")
        return typed

    def own_names(self) -> list[str]:
        return [*self.declarations.symbols, *self.declarations.let]

    def in_force(self, line: int) -> Claim:
        self.scope = self.scope or self._entry("1 = 1", line).claim
        return self.scope

    def _entry(self, text: str, line: int, hints: Sequence[tuple[int, str]] = ()) -> ClaimEntry:
        """A given such as i != j holds for the steps that have both indices."""
        declarations = replace(self.declarations, hints=list(hints))
        if not (distinct := self._distinct()):
            return declarations.entry(text, line)
        others = [each for each in declarations.given if each not in distinct]
        entry = replace(declarations, given=others).entry(text, line)
        free = {index.name for index in entry.claim.namespace.fixed}
        due = [each for each, letters in distinct.items() if free.issuperset(letters)]
        return replace(declarations, given=[*others, *due]).entry(text, line) if due else entry

    def _distinct(self) -> dict[str, tuple[str, ...]]:
        declarations = self.declarations
        shapes = " ".join(str(each.get("shape")) for each in declarations.symbols.values())
        names = {*self.own_names(), *(declarations.dims or ()), *re.findall(NAME, shapes)}
        found = {
            each: _DISTINCT.fullmatch(plain(each)) for each in declarations.given if isinstance(each, str)
        }
        return {
            each: match.groups()
            for each, match in found.items()
            if match and names.isdisjoint(match.groups())
        }

    def definitions(self, line: int) -> Iterator[Prose]:
        """What is declared but leaves no name in a claim: functions, what is substituted, and i != j."""
        scope = self.in_force(line)
        definitions = []
        for name, body in self.declarations.let.items():
            head = head_of(name, scope.namespace.letters)
            alike = (each for group in scope.namespace.definitions.values() for each in group)
            is_substituted = any(each.name == name and not each.table for each in alike)
            if name not in self._defined and (head.parameters or is_substituted):
                self._defined.add(name)
                definitions.append(self._definition(name, body, head.parameters, line))
        if definitions:
            yield Defined(["Write ", definitions, "."])
        for text, letters in self._distinct().items():
            if text not in self._defined:
                self._defined.add(text)
                first, second = (Term(Op.NAME, (), SCALAR, letter) for letter in letters)
                yield Defined(["Assume ", Chain(first, [Line("!=", second, ())]), "."])

    def _definition(self, name: str, body: str, parameters: Sequence[str], line: int) -> object:
        """Parameters need no declaration, so the first shapes that fit serve to print them."""
        scope = self.in_force(line)
        unknown = [each for each in parameters if not scope.namespace.find(each)]
        kinds: list[dict[str, object]] = [{"scalar": True}]
        kinds += [{"shape": [dim, "1"]} for dim in scope.dims]
        for guess in islice(product(kinds, repeat=len(unknown)), _MOST_GUESSES):
            symbols = {**self.declarations.symbols, **dict(zip(unknown, guess))}
            wider = replace(self.declarations, standard=scope.standard, symbols=symbols, given=[], hints=[])
            with suppress(ExactregError):
                claim = wider.entry("1 = 1", line).claim if unknown else scope
                sides = [read(each, claim).shown for each in (name, body)]
                left, right = (AsTyped(s, claim) if isinstance(s, Term) else s for s in sides)
                assert isinstance(left, AsTyped) and isinstance(right, AsTyped)
                return Chain(left, [Line("=", right, ())])
        return f"{name} = {body}"

    def require(
        self, text: str, line: int, hints: Sequence[tuple[int, str]] = (), is_prose: bool = False
    ) -> None:
        self.count += 1
        if self.count > MAX_CHECKS:
            raise ExactregError(f"There are too many steps: the limit is {MAX_CHECKS:,}.")
        entry = self._entry(text, line, [*self.hints, *hints])
        self.checks.append(entry._replace(title=IN_PROSE) if is_prose else entry)

    def mathematics(self, text: str, line: int) -> Reading:
        scope = self.in_force(line)
        with within(f"Line {line}"):
            return read(text, scope)
