"""Going through notes from top to bottom."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from exactreg.progress import progress
from exactreg.proof.budget import Budget, budget_of
from exactreg.proof.language.scope import plain
from exactreg.proofreading import cues
from exactreg.proofreading.asking import Asker
from exactreg.proofreading.assumptions import normality_of
from exactreg.proofreading.chains import Link, Part, Passage, parts_of
from exactreg.proofreading.cues import Cue, Sentence
from exactreg.proofreading.habits import follow_habits
from exactreg.proofreading.items import Declaration, Display, Heading, Unread
from exactreg.proofreading.judge import Judge
from exactreg.proofreading.models import gathered, keyword_of, likelier_model, model_lines
from exactreg.proofreading.reading.files import read_notes
from exactreg.proofreading.steps import Proofreading, Step
from exactreg.textfiles import FilePath

SECONDS = 120
_MOST_AHEAD = 12  # Sentences and displays that are searched for the definition of a name.


def proofread(path: FilePath, model: FilePath | None = None, timeout: float = SECONDS) -> Proofreading:
    """Check every step of the displayed equations in a file of LaTeX, Markdown, Quarto or a notebook.

    `model` is a model's name, or the path of a file of declarations. Without one, the likelier of "simple"
    and "standard" is taken. Steps that are not reached within `timeout` seconds are skipped.
    """
    budget = budget_of(timeout)
    lines = [] if model is None else model_lines(model)
    items = read_notes(path)
    relations = [each for item in items if isinstance(item, Display) for each in item.relations]
    if model is not None:
        found = gathered(lines)
        name, label = found.model or (None if found.symbols else "standard"), os.fspath(model)
    else:
        opening = next((item for item in items if isinstance(item, Display) or _chooses(item)), None)
        stated = gathered([opening]).model if isinstance(opening, Declaration) else None
        name = label = stated or likelier_model(f"{each.left} {each.right}" for each in relations)
        model = stated
    steps = []
    with progress("Proofreading", len(relations), "step") as advance:
        for step in _Walk(list(parts_of(items)), name, lines, budget).steps():
            steps.append(step)
            advance(1)
    unread = (item for item in items if isinstance(item, Unread))
    return Proofreading(os.fspath(path), label, steps, unread, model_guessed=model is None)


def _chooses(item: object) -> bool:
    return isinstance(item, Declaration) and keyword_of(item) == "use"


def _stays(line: Declaration) -> bool:
    return keyword_of(line) not in ("section", "use")


class _Walk:
    def __init__(
        self, parts: Sequence[Part], model: str | None, lines: list[Declaration], budget: Budget
    ) -> None:
        self.parts, self.model, self.lines, self.budget = parts, model, lines, budget
        self.at = 0
        links = [link for part in parts if isinstance(part, Passage) for link in part.links]
        self.texts = [side for link in links for side in (link.left * (not link.previous), link.right)]
        maths = (
            each
            for part in parts
            if isinstance(part, Passage) and part.sentence
            for each in part.sentence.maths
        )
        self.texts += [each.latex for each in maths if not each.relations]
        self._open: set[Link] = set()  # The links that are being judged.
        self._start(model)

    def _start(self, model: str | None) -> None:
        """Afresh, with the declarations of the model's file if they are for this model."""
        self.judge = Judge(Asker(model, self.budget, self._fetch))
        if model == self.model and self.lines:
            self.judge.meanings.declare(self.lines)
        follow_habits(self.judge.meanings, self.texts)

    def steps(self) -> Iterator[Step]:
        for are_declarations, group in groupby(
            enumerate(self.parts), lambda pair: isinstance(pair[1], Declaration)
        ):
            if are_declarations:
                self._declare([part for _, part in group if isinstance(part, Declaration)])
                continue
            for self.at, part in group:
                if isinstance(part, Heading):
                    self.judge.assumptions.end_section(self.judge.meanings.own_symbols)
                    self._read_title(part.title)
                elif isinstance(part, Passage) and part.sentence:
                    self._read_sentence(part.sentence, part.links)
                elif isinstance(part, Passage):
                    self._take_explanations(part)
                    yield from map(self._judged, part.links)
                    self.judge.assumptions.end_display()

    def _declare(self, lines: list[Declaration]) -> None:
        """`section` starts afresh, and so does the choice of another model."""
        pending: list[Declaration] = []
        for at, line in enumerate(lines):
            keyword = keyword_of(line)
            model = gathered([line]).model if keyword == "use" else self.model
            if keyword == "section" and gathered(list(takewhile(_stays, lines[at + 1 :]))).symbols:
                model = None  # As in a claim file, the symbols take the place of the model.
            if keyword == "section" or (keyword == "use" and model != self.judge.meanings.model.scope.model):
                self._start(model)
                pending = []
            else:
                pending.append(line)
        if pending:
            self.judge.assumptions.drop(self.judge.meanings.declare(pending))

    def _judged(self, link: Link) -> Step:
        self._open.add(link)
        try:
            return self.judge.judge(link)
        finally:
            self._open.discard(link)

    def _try_early(self, link: Link) -> bool:
        """Whether it defined a name. If it could not be read yet, it is judged again in its turn."""
        step = self._judged(link)
        if step.status == "skipped":
            del self.judge.steps[link]
        return step.status == "definition"

    def _take_explanations(self, display: Passage) -> None:
        """What "where A = ..." says holds for the equation before it."""
        links = list(display.links[1:])
        following = self.parts[self.at + 1] if self.at + 1 < len(self.parts) else None
        sentence = following.sentence if isinstance(following, Passage) else None
        if isinstance(following, Passage) and sentence and re.match(r"\W*(?:where|with)\b", sentence.words):
            links += following.links
        self._try_explanations(links)

    def _try_explanations(self, links: Sequence[Link]) -> None:
        for link in links:
            if link.explains and link not in self.judge.steps and self.judge.meanings.head(link.left):
                self._try_early(link)

    def _fetch(self, name: str) -> bool:
        """Take up a definition from the rest of this display, the words after it or the next display."""
        meanings = self.judge.meanings
        for at, part in enumerate(self.parts[self.at : self.at + _MOST_AHEAD]):
            if not isinstance(part, Passage) or len(self._open) > _MOST_AHEAD:
                return False
            for link in part.links:
                is_waiting = link not in self.judge.steps and link not in self._open
                if is_waiting and link.sign == "=" and (not link.previous or link.previous in self._open):
                    head = meanings.head(link.left)
                    if head and plain(name) in (plain(head.name), plain(head.stem)):
                        return self._try_early(link)
            if at and part.sentence:
                self._read_shapes(part.sentence, only=name)
            if at and part.display:
                break
        return False

    def _read_title(self, title: str) -> None:
        if cues.names_a_case(title):
            self.judge.assumptions.unread_here = f"The heading {title[:60]!r} may name a special case."

    def _read_shapes(self, sentence: Sentence, only: str | None = None) -> None:
        meanings = self.judge.meanings
        for shaped in cues.shaped(sentence.text) if sentence.maths else ():
            head = meanings.head(shaped.name)
            if head and (only is None or plain(head.name) == plain(only)):
                meanings.describe(shaped, sentence.maths[0].line)

    def _read_sentence(self, sentence: Sentence, links: Sequence[Link]) -> None:
        if self.budget.remaining <= 0:
            return
        meanings, assumptions = self.judge.meanings, self.judge.assumptions
        self._read_shapes(sentence)
        for latex, properties in cues.qualified(sentence.text) if sentence.maths else ():
            meanings.qualify(latex, properties, sentence.maths[0].line)
        for latex in cues.generic(sentence.text) if sentence.maths else ():
            meanings.generalise(latex)
        self._try_explanations(links[1:])
        for link in links:
            is_assumed = link.is_stated or link.cue == Cue.SOLVED
            is_naming = link.sign == "=" and not link.previous and meanings.head(link.left)
            if is_assumed or is_naming or link.sign == r"\sim" or link.relation.sign in (":=", "=:"):
                self._judged(link)
        following = self.parts[self.at + 1] if self.at + 1 < len(self.parts) else None
        line = following.display.line if isinstance(following, Passage) and following.display else None
        if not assumptions.normality and cues.says_normal(sentence.words):
            assumptions.normality = normality_of(meanings.model, self._line(sentence))
        for cue in (Cue.ASSUMED, Cue.SUPPOSED):
            for words, has_relation in sentence.clauses(cue):
                reason = f"The words {cues.quoted(words)} may assume more than the model does."
                is_open = line is not None and sentence.cue == cue  # The display may be what is assumed.
                if cue == Cue.SUPPOSED and cues.is_special(words):
                    assumptions.unread_here = reason
                elif cue == Cue.ASSUMED and (
                    cues.is_special(words) or not (has_relation or is_open or cues.is_harmless(words))
                ):
                    assumptions.unread = reason

    def _line(self, sentence: Sentence) -> int:
        """Words have no line of their own, so this is that of the nearest mathematics."""
        if sentence.maths:
            return sentence.maths[0].line
        displays = (part.display for part in self.parts[self.at :] if isinstance(part, Passage))
        return next((display.line for display in displays if display), 0)
