"""Telling a definition from a claim, and taking it up."""

import re
from contextlib import suppress

from exactreg.errors import ExactregError
from exactreg.proof.language.abbreviations import Head
from exactreg.proof.language.scope import plain
from exactreg.proof.syntax.terms import SCALAR, Op, Term
from exactreg.proofreading import failures
from exactreg.proofreading.advice import advised, shown
from exactreg.proofreading.asking import MOST_NAMES, Asker
from exactreg.proofreading.chains import Link
from exactreg.proofreading.checking import Kind, Outcome, check, parsed, term_of, unreadable
from exactreg.proofreading.cues import Cue
from exactreg.proofreading.functions import with_parameters
from exactreg.proofreading.models import is_response, names_in
from exactreg.proofreading.steps import Step

_NAMING = (Cue.LET, Cue.DEFINED, Cue.EXPLAINED)
_LONGEST_LABEL = 7  # A longer one is a word of explanation.
_ERROR_TERM = re.compile(r"(.+)\+([^+]+)", re.DOTALL)


class Definitions:
    """A method gives the step if the link is a definition of its kind, and otherwise None."""

    def __init__(self, ask: Asker) -> None:
        self.ask, self.meanings, self.assumptions = ask, ask.meanings, ask.assumptions

    def new_name(self, link: Link) -> Step | None:
        """A definition, if one side is a name that has no meaning yet."""
        left, right = self.ask.sides(link)
        if link.is_inline and (
            link.cue == Cue.SUPPOSED or (link.cue not in _NAMING and failures.is_number(right))
        ):
            return None
        (head, name), (other, other_name) = self.ask.head(left), self.ask.head(right)
        is_last = other and not other_name and (name or not head or link.relation.sign == "=:")
        if other and is_last and (link.relation.sign != "=" or not self._is_known(link, other)):
            step = self._defined(link, right, other, left)
            return step if step.status != "skipped" else None
        if head and not name:
            if (whole := parsed(self.meanings.model, self.ask.text(link))).claim and whole.is_sure:
                return None  # The name is a known one in another spelling.
            if other and not other_name:
                self.ask.supplied(other.name)
            return (
                self._error_term(link, None)
                if head.stem in ("Y", "y")
                else self._defined(link, left, head, right)
            )
        return None

    def take_labels(self, link: Link) -> None:
        """A new name under a brace is that of the part above it."""
        for part, label in link.relation.braces:
            head, name = self.ask.head(label)
            if head and not name and len(plain(head.stem)) < _LONGEST_LABEL and not head.parameters:
                with suppress(ExactregError):
                    self.meanings.define(label, head, self.meanings.spelled(part), link.line)
                    self.meanings.loosen(self.meanings.latest, f"Line {link.line} only labels a part.")

    def other_kind(self, link: Link, outcome: Outcome) -> Step | None:
        """A definition that shows only once the link has been tried as a claim."""
        if outcome.holds:
            return self._error_term(link, outcome) if outcome.guesses else None
        if outcome.kind == Kind.UNDECIDED:
            return None
        return self._error_term(link, outcome) or self._redefinition(link, outcome)

    def _is_known(self, link: Link, head: Head) -> bool:
        """Whether the name on the right is explained nearby, or has a usual sense."""
        return self.ask.supplied(head.name) or bool(parsed(self.ask.model(link), self.ask.text(link)).claim)

    def _defined(self, link: Link, side: str, head: Head, body: str, lingers: bool = False) -> Step:
        meanings, before = self.meanings, self.meanings.model
        for name in parsed(before, f"{body} = {body}").guessed:
            self.ask.supplied(name)
        for _ in range(MOST_NAMES):
            try:
                term = meanings.define(side, head, body, link.line, lingers)
                break
            except ExactregError as error:
                outcome = unreadable(error, meanings.model)
                if outcome.missing == head.name or not self.ask.supplied(outcome.missing):
                    return self._undefined(link, head, body, outcome)
        else:
            return self._undefined(link, head, body, outcome)
        name = meanings.latest
        if link.is_inline and link.cue not in _NAMING and link.relation.sign == "=":
            meanings.loosen(name, f"Line {link.line} may not define {name} for good.")
        olds = before.scope.find(name)
        self.assumptions.drop(olds)
        read = f"{head.key} = {meanings.latest_body}"
        if term and not link.is_inline and any(node.op in (Op.DIV, Op.INV) for node in term.walk()):
            budget = self.ask.glance()
            outcome = check(meanings.model if not olds else before, f"{body} = {body}", budget, prove=False)
            if outcome.kind == Kind.UNDEFINED and not failures.fixed_moments(outcome):
                return Step(link.relation, "doubtful", outcome.reason, read)
        notes = (meanings.notes[name],) if name in meanings.notes else ()
        reason = " ".join([f"It {'redefines' if olds else 'defines'} {head.key}.", *notes])
        return Step(link.relation, "definition", reason, read, notes=notes)

    def _undefined(self, link: Link, head: Head, body: str, outcome: Outcome) -> Step:
        """A definition that cannot be read. A later side of its chain may serve instead."""
        if outcome.kind == Kind.MISFIT and not failures.beside_the_point(link, outcome):
            return Step(link.relation, "doubtful", f"Its shapes do not fit. {outcome.reason}")
        for later in link.chain[1:] if not link.previous and not outcome.missing else ():
            if later.sign != "=":
                break
            try:
                self.meanings.define(link.left, head, self.ask.sides(later)[1], later.line)
            except ExactregError:
                continue
            self.meanings.loosen(self.meanings.latest, f"Line {link.line} could not be read.")
            self.meanings.notes[self.meanings.latest] = f"{head.key} is taken from line {later.line}."
            break
        declarations = self.ask.wanted(f"{body} = {body}", outcome) or (
            f"let {shown(head.key, self.meanings.model)} = ...",
        )
        if not link.is_inline or link.cue in _NAMING:
            self.meanings.unread[plain(head.name)] = declarations
        reason = f"It seems to define {head.key}. {outcome.reason} {advised(declarations)}"
        return Step(link.relation, "skipped", reason, declarations=declarations)

    def _error_term(self, link: Link, outcome: Outcome | None) -> Step | None:
        """y = X beta + u defines u."""
        left, right = self.ask.sides(link)
        meanings, model = self.meanings, self.meanings.model
        parts = _ERROR_TERM.fullmatch(right)
        if link.previous or not parts or not (response := self.ask.head(left)[1]):
            return None
        head, name = self.ask.head(parts[2].strip())
        if not head or head.parameters or not is_response(model, response):
            return None
        if name:
            try:
                mean = term_of(model, parts[1])[1]
            except ExactregError:
                return None
            is_error = (
                (name == "e" and name not in meanings.own)
                or meanings.is_unclaimed(name)
                or (plain(name) == "eps" and meanings.brings_symbols(name, mean))
            )
            if not (is_error and outcome and _needs_new_error(name, outcome)) or model.scope.is_random(mean):
                return None
        step = self._defined(link, parts[2].strip(), head, f"{left} - ({parts[1]})")
        if step.status != "definition":
            return None
        meanings.error_terms.add(meanings.latest)
        centred = check(meanings.model, f"E({parts[2]}) = 0", self.ask.glance(), prove=False)
        if centred.kind == Kind.FALSE:
            self.assumptions.other_law = f"Line {link.line} has another model for the response."
        return step

    def _redefinition(self, link: Link, outcome: Outcome) -> Step | None:
        """A false equation with a name on the left gives it a new meaning only if something says so."""
        left, right = self.ask.sides(link)
        meanings, sign = self.meanings, link.relation.sign
        if sign == "=:":
            left, right = right, left
        head, name = self.ask.head(left)
        if not (head and name and meanings.is_definable(name)) or (link.previous and sign != "=:"):
            return None
        if sign == "=" and link.cue in (Cue.ASSUMED, Cue.SUPPOSED, Cue.SOLVED):
            return None
        if sign == "=" and failures.is_number(right):
            return None
        try:
            term = term_of(with_parameters(meanings.model, head, right), right)[1]
        except ExactregError:
            return None
        lingers = meanings.varies(name, term)
        is_new = (
            sign != "="
            or link.cue == Cue.LET
            or (link.cue == Cue.DEFINED and (name in meanings.used or name in meanings.own))
            or (link.cue in _NAMING and name in meanings.model.symbols)
            or (meanings.is_unclaimed(name) and not self._resembles(name, term))
            or meanings.brings_symbols(name, term)
            or lingers
        )
        if not is_new or outcome.kind == Kind.UNDEFINED:
            return None
        step = self._defined(link, left, head, right, lingers)
        return step if step.status != "skipped" else None

    def _resembles(self, name: str, term: Term) -> bool:
        """A formula with the shape and the symbols of the model's own is more likely a slip."""
        model = self.meanings.model
        if name not in model.let or name in ("G", "C", "J"):
            return False
        leaf = model.scope.leaves[name]
        old, new = (names_in([each], model.let) & model.symbols.keys() for each in (leaf, term))
        return old == new and term.shape in (leaf.shape, SCALAR if name == "e" else None)


def _needs_new_error(name: str, outcome: Outcome) -> bool:
    """Whether a model equation is false, or holds only with its last term read as something else."""
    return outcome.kind == Kind.FALSE or any(
        re.match(rf"{name}(?:_\w)? as ", each) for each in outcome.guesses
    )
