"""What the names mean at one place in the notes, and how far each meaning can be trusted."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactreg.errors import ExactregError, require
from exactreg.proof.language.abbreviations import Head, head_of
from exactreg.proof.language.declarations import named_model
from exactreg.proof.language.guessing.guesses import name_of
from exactreg.proof.language.model import Model
from exactreg.proof.language.scope import plain
from exactreg.proof.language.wording import worded
from exactreg.proof.syntax.spelling import spell_shape
from exactreg.proof.syntax.terms import Op, Term
from exactreg.proofreading.advice import declaring
from exactreg.proofreading.checking import is_product, term_of
from exactreg.proofreading.cues import Shaped
from exactreg.proofreading.functions import as_pattern, takes_parameters, with_parameters
from exactreg.proofreading.items import Declaration
from exactreg.proofreading.models import aliases, declared_names, is_idle, names_in, with_lines, with_names

# The models' names that many books use for something else, and those of them that few use as the models do.
_CONTESTED = ("G", "C", "J", "r", "b", "e", "M", "P")
_RARE = ("G", "C", "J", "r")
_MOST_DIMS = 8
_CONSTANTS = ("I", "O", "π", "ones")
_PARAMETERS = ("beta", "beta0", "beta1")
_SIZES = {"N": "n", "K": "k", "p": "k"}


class Former(NamedTuple):
    """The model as it was before a name was redefined."""

    model: Model
    line: int
    lingers: bool  # Authors go on to use both meanings, as of RSS for any coefficients and for the best.


class Meanings:
    def __init__(self, model: str | None) -> None:
        self.model = self.base = named_model(model)
        self.own: set[str] = set()  # The abbreviations that the notes or their declarations define.
        self.used: set[str] = set()  # The names that a step has held.
        self.formers: dict[str, Former] = {}
        self.notes: dict[str, str] = {}  # How a name got its meaning, if not as it was written.
        self.doubts = {  # Why a name may mean something else.
            name: f"The notes may mean something else by {name} than the model does."
            for name in _RARE
            if name in self.base.let
        }
        self._shapes: dict[str, tuple[Shaped, int]] = {}  # Given in words, and declared once needed.
        self._described: set[str] = set()
        self._loose: set[str] = set()
        self._questioned: dict[str, int] = {}  # The line that put each in doubt.
        self.unread: dict[str, tuple[str, ...]] = {}  # Definitions that failed, and what each one lacks.
        self.laws: dict[tuple[str, str], str] = {}  # The moments that the notes have changed.
        self.error_terms: set[str] = set()
        self.latest = self.latest_body = ""  # The name that was last defined, and how its formula was read.
        self._functions: dict[str, str] = {}  # Patterns such as ∂Q, each with the head Q(a, b).
        self._calls: dict[str, str] = {}  # Patterns such as SE(b_1), each with the one name that it is.

    def declare(self, lines: Sequence[Declaration]) -> set[str]:
        """Declarations leave no doubt about their names, which are returned."""
        self.model, names = with_lines(self.model, lines), set[str]()
        for key in declared_names(lines):
            head = head_of(key, self.model.scope.letters)
            names.update(self.model.scope.find(head.name) or self.model.scope.find(head.stem))
        for name in names:
            self._forget(name)
        self.own |= names
        return names

    @property
    def own_symbols(self) -> set[str]:
        return self.model.symbols.keys() - self.base.symbols.keys()

    @property
    def unconfirmed(self) -> set[str]:
        """The rarer names of the model that no step has yet borne out."""
        return self.doubts.keys() & set(_RARE) - self.own

    def _forget(self, name: str) -> None:
        for record in (self.doubts, self.notes, self.formers):
            record.pop(name, None)
        self._described.discard(name)
        self._loose.discard(name)
        self._questioned.pop(name, None)

    def loosen(self, name: str, why: str) -> None:
        """The name has this meaning only until the notes give it another."""
        self._loose.add(name)
        self.doubts.setdefault(name, why)

    def unsettle(self, name: str, why: str, line: int = 0) -> None:
        if name not in self.doubts:
            self.doubts[name], self._questioned[name] = why, line

    def overlooked(self, terms: Iterable[Term]) -> list[str]:
        """Notes on the names that keep their meaning, though a line may have changed it."""
        lines = {name: self._questioned.get(name) for name in sorted(self.written(terms))}
        return [f"{name} means what it did before line {line}." for name, line in lines.items() if line]

    def reaffirm(self, name: str) -> None:
        """The notes have shown again what they mean by the name."""
        if name in self._questioned or name in self._loose:
            self._questioned.pop(name, None)
            self._loose.discard(name)
            self.doubts.pop(name, None)

    def generalise(self, latex: str) -> None:
        """The words let a name stand for anything, where the model has a formula for it."""
        head = self.head(latex)
        for name in self.model.scope.find(head.name) if head and not head.indices else ():
            if name in self.model.let and name not in self.own:
                self.unsettle(name, f"The notes let {name} be arbitrary.")

    def spelled(self, latex: str) -> str:
        for pattern, name in self._calls.items():
            latex = re.sub(pattern, f" {{{name}}} ", latex)
        for pattern, head in self._functions.items():
            latex = re.sub(pattern, r"\1 " + head.replace("\\", r"\\") + " ", latex)
        return latex.strip()

    def head(self, latex: str) -> Head | None:
        """The side as a name that could be defined."""
        head = name_of(latex, self.model.scope)
        if not head or head.name in (*(() if head.parameters else self.model.scope.letters), *_CONSTANTS):
            return None
        return None if is_product(head.name) and "{" + head.name not in latex.replace(" ", "") else head

    def named(self, latex: str, head: Head) -> str | None:
        """The declared name that a side is, or is an entry of. None if it has no meaning that is sure."""
        scope = self.model.scope
        if (definition := scope.definition(head.stem, head.indices)) and definition.parameters:
            return head.stem
        if head.parameters:
            return None
        try:
            reading, term = term_of(self.model, latex)
        except ExactregError:
            return None
        if not reading.is_sure:
            return None
        if names := scope.find(head.name) or scope.find(head.stem):
            return names[0]
        return next((node.value for node in term.walk() if node.op == Op.NAME), head.stem)

    def written(self, terms: Iterable[Term]) -> set[str]:
        """The names in the terms, and in the notes' own definitions of them."""
        return names_in(terms, {name: self.model.let[name] for name in self.own & self.model.let.keys()})

    def confirm(self, terms: Iterable[Term]) -> None:
        """A true step shows that the notes mean what the model does by its rarer names."""
        for name in names_in(terms, {}) & set(_RARE) - self.own:
            self.doubts.pop(name, None)

    def is_described(self, terms: Iterable[Term]) -> bool:
        return bool(self._described & names_in(terms, self.model.let))

    def is_unclaimed(self, name: str) -> bool:
        """Whether the notes have yet to show that they use this name as it is declared."""
        is_loose = name in self._loose or (name in self._described and is_idle(self.model, name))
        return is_loose or (name in _CONTESTED and name not in self.own and name not in self.used)

    def is_definable(self, name: str) -> bool:
        model = self.model
        return name not in model.scope.dims and (name not in model.symbols or is_idle(model, name))

    def brings_symbols(self, name: str, term: Term) -> bool:
        """Whether a new formula for a name holds symbols that are foreign to its old one, as weights are."""
        model = self.model
        if name not in model.let:
            return False
        familiar = names_in([model.let[name]], model.let) | self.base.symbols.keys()
        for given in model.given:
            if (tied := names_in(given.sides, model.let)) & familiar & model.symbols.keys():
                familiar |= tied
        return bool(names_in([term], model.let) & model.symbols.keys() - familiar - set(_PARAMETERS))

    def varies(self, name: str, term: Term) -> bool:
        """Whether this gives the residuals, or their sum of squares, for any coefficients."""
        nodes = list(term.walk())
        has_parameters = any(node.op == Op.NAME and node.value in _PARAMETERS for node in nodes)
        is_criterion = bool({"rss", "e"} & {*aliases(self.model, name)})
        estimates = {"b", "b0", "b1"} & names_in([term], self.model.let) & self.model.let.keys()
        return is_criterion and has_parameters and not estimates

    def define(self, latex: str, head: Head, body: str, line: int, lingers: bool = False) -> Term | None:
        """Gives the name its meaning, or raises an error and changes nothing. A function has no term."""
        before = self.model
        with suppress(ExactregError):  # If the body's index is renamed, so is the head's.
            head = name_of(latex, before.scope, term_of(before, body)[0].guesses) or head
        if head.parameters and takes_parameters(before, head, body):
            model = with_parameters(before, head, body)
            reading, term = term_of(model, body)
            model, name, lingers = with_names(model, {}, {head.key: reading.text}), head.stem, True
            for each in model.symbols.keys() - before.symbols.keys():
                self._described.add(each)
                self.doubts[each] = f"The shape of {each} is only a guess."
                self.notes[each] = f"{each} is {spell_shape(model.symbols[each].shape)}, to fit line {line}."
        else:
            reading, term = term_of(before, body)
            key = re.sub(r"[\W_]", "", "".join(map(plain, (head.name, *head.parameters))))
            model = with_names(before, {}, {key if head.parameters else head.key: reading.text})
            name = key if head.parameters else head.name if head.name in model.let else head.stem
            require(name in model.let or not name.endswith("2"), "Its formula has an index, which it lacks.")
            if head.parameters:
                self._calls[as_pattern(latex)] = key
        for guess in () if reading.is_sure else reading.guesses:
            require(
                plain(guess.partition(" as ")[0]) not in self.unread,
                "It rests on a definition that was not read.",
            )
        doubt = next((self.doubts[each] for each in sorted(self.written([term]) & self.doubts.keys())), None)
        self.model = model
        if head.parameters:
            stem = as_pattern(re.split(r"\\left\s*\(|\(", latex)[0])
            bare = rf"(\\partial(?:\s*\^\s*\{{?2\}}?)?)\s*{stem}(?!\s*(?:\\left\s*)?[(_^A-Za-z])"
            self._functions[bare] = latex if name == head.stem else f"{{{name}}}"
        olds = before.scope.find(name)
        for old in olds:
            self._forget(old)
            self._unsettle_dependants(before, old, line)
        if olds or lingers:
            self.formers[name] = Former(before, line, lingers)
        self.own.add(name)
        self.latest, self.latest_body = name, worded(term, model.scope)
        if reading.guesses:
            self.notes[name] = f"Line {line} is read with {' and '.join(reading.guesses)}."
        if doubt or not reading.is_sure:
            self.doubts[name] = doubt or f"Books differ on the names by which line {line} defines {name}."
        return None if head.parameters else term

    def _unsettle_dependants(self, before: Model, name: str, line: int) -> None:
        """After a new betahat, the model's residuals may no longer be those of the notes."""
        roots = set(aliases(before, name))
        if name in _CONTESTED and name not in self.used:
            return
        for other in self.model.let.keys() & before.let.keys() - {name}:
            if other in roots or roots & names_in([before.let[other]], before.let):
                self.doubts.setdefault(other, f"{other} rests on {name}, which line {line} redefines.")

    def describe(self, shaped: Shaped, line: int) -> None:
        """Note the shape that the words give a name. It may take over a name that is not yet spoken for."""
        if (head := self.head(shaped.name)) and not head.indices and not head.parameters:
            self._shapes[plain(head.name)] = shaped._replace(name=head.name), line
            for name in self.model.scope.find(head.name):
                if self.is_unclaimed(name):
                    self.declare_described(name)

    def qualify(self, latex: str, properties: Sequence[str], line: int) -> None:
        """Add properties to a name that only words have described."""
        if not (head := self.head(latex)):
            return
        if found := self._shapes.get(plain(head.name)):
            shaped = found[0]._replace(properties=(*found[0].properties, *properties))
            self._shapes[plain(head.name)] = shaped, found[1]
        for name in self._described.intersection(self.model.scope.find(head.name)):
            for each in properties:
                if model := declaring(self.model, [f"given {re.sub('[ -]', '_', each)}({name})"]):
                    self.model = model
                    self.notes[name] += f" Near line {line} it is {each}."

    def assume_moment(self, name: str, moment: str, term: Term, line: int) -> None:
        """Give a random symbol another "mean" or "cov"."""
        self.model = self.model.copy()
        symbol = self.model.symbols[name]
        self.model.symbols[name] = (
            symbol._replace(mean=term) if moment == "mean" else symbol._replace(cov=term)
        )
        text = f"{'E' if moment == 'mean' else 'Var'}({name}) = {worded(term, self.model.scope)}"
        self.laws[name, moment] = f"It assumes {text}, as line {line} does."

    def declare_described(self, name: str) -> bool:
        """Declare a name by the shape that the words gave it, if they did."""
        if not (found := self._shapes.pop(plain(name), None)):
            return False
        (name, sizes, properties), line = found
        dims = self.model.scope.dims
        if "k" in dims and "p" not in dims:
            sizes = tuple(size.replace("p+1", "k") for size in sizes)
        sizes = tuple(
            re.sub(
                r"\b[NKp]\b",
                lambda m: _SIZES[m[0]] if m[0] not in dims and _SIZES[m[0]] in dims else m[0],
                size,
            )
            for size in sizes
        )
        text = ", ".join([f"{name}: {' x '.join(sizes) or 'scalar'}", *properties])
        before, model = self.model, declaring(self.model, [text])
        model = model or declaring(before, [text := text.partition(",")[0]])  # A property may not fit.
        if not model or len(model.scope.dims) > _MOST_DIMS:
            return False
        if any(
            before.scope.leaves[old].shape == model.symbols[name].shape
            for old in before.scope.find(name)
            if old in before.let
        ):
            return False
        self.model = model
        self._forget(name)
        self._described.add(name)
        self.notes[name] = f"The words near line {line} are read as {text}." if line else f"It takes {text}."
        self.doubts[name] = f"Only words say what {name} is, and they may say more than was read."
        return True
