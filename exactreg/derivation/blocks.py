"""Splits the text of a derivation into blocks. The mathematics in them is still text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactreg.derivation import wording
from exactreg.derivation.layout import Line, cut_at_reason, lines_of, step_and_reason
from exactreg.derivation.mathematics import links_in
from exactreg.derivation.wording import BECAUSE, starts_with_sign
from exactreg.errors import ExactregError
from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.scope import NAME
from exactreg.proof.language.tokens import RELATION_MARKS

DECLARING = ("use", "dims", "let", "given", "symbol")
CHAINS = ("chain", "gradient")
THEOREMS = ("theorem", "lemma", "proposition", "corollary")
_PARAGRAPHS = ("prose", "assume", "cite", "assumption", "figure")
_IN_THEOREMS = ("prose", "assume", "cite", "assumption", "hint", *CHAINS, *DECLARING)
_THEOREM = rf"({'|'.join(THEOREMS)})(?![\w,;-])\s*(.*)"
_MARK = re.compile(r"(?i)(?:(?P<proof>proof)|q\.?e\.?d|[∎□]|end proof)(?:[.:]\s*(?P<rest>.*))?")
_FIGURE = re.compile(r"figure\s+([a-z]+\s*(?:\\label\{[^{}]*\}\s*)?(?::.*)?)")
_ASSUMPTION = re.compile(r"assumption\s*(?=[^.]*:|[^$]*[=<>~(]|\$)(.*)")
_KEYWORD = re.compile(r"(title|section|use|dims|let|given|hint|chain|gradient|worked|assume|cite)\s+(.*)")
_HEADING = re.compile(r"##+\s*(.*)")
_NAME = rf"(?:{NAME}|\\[A-Za-z]+)(?:_?\{{[^\s{{}}]+\}})?(?:_\w+)?"
_KIND = r"scalar\b|(?:data|random)(?=\s*(?:,|$|(?:with\s+)?mean\b))|[\w+* -]+?(?:\sx\s|×)|\w+x\w\b"
_SYMBOLS = re.compile(rf"(?>{_NAME})(?:\s*,\s*(?>{_NAME}))*\s*:\s*(?:{_KIND})[^$]*(?<!\.)")
_ITEM = re.compile(r"(?:[-*•]|\((?:[a-h]|[iv]+)\)|\d\.) ")


class WrittenStep(NamedTuple):
    line: int
    text: str  # The sign, the expression and any reason.
    hints: Sequence[tuple[int, str]] = ()

    def split(self) -> tuple[str, str]:
        return step_and_reason(self.text)


class Block(NamedTuple):
    kind: str
    line: int
    text: str
    steps: Sequence[WrittenStep] = ()
    body: Sequence["Block"] = ()  # Of a theorem.


def blocks_of_text(source: str) -> Iterator[Block]:
    return _Splitter(list(lines_of(source))).blocks()


class _Splitter:
    def __init__(self, lines: Sequence[Line], is_in_theorem: bool = False) -> None:
        self._lines = [*lines, Line(0, "", 0), Line(0, "", 0)]
        self._at = 0
        self._is_after_theorem = False
        self._is_in_theorem = is_in_theorem

    @property
    def _is_nested(self) -> bool:
        """Whether all of the text may be indented, so that only a deeper line goes on from a step."""
        return self._is_in_theorem or self._is_after_theorem

    def blocks(self) -> Iterator[Block]:
        while self._at < len(self._lines):
            first = self._lines[self._at]
            self._at += 1
            if first.text:
                yield from self._starting_with(first)

    def _starting_with(self, first: Line) -> Iterator[Block]:
        if starts_with_sign(first.text) and not first.text.startswith(wording.UNCHECKED_MARKS):
            raise ExactregError(
                f"Line {first.number}: This step is in no chain. Start one with 'chain EXPRESSION'."
            )
        if theorem := self._theorem(first):
            self._is_after_theorem = True
            yield theorem
            return
        if self._is_after_theorem and (mark := _MARK.fullmatch(first.text)):
            yield Block("proof" if mark["proof"] else "qed", first.number, "")
            if not mark["rest"]:
                return
            first = first._replace(text=mark["rest"])
        kind, text = _classified(first.text)
        if kind == "prose" and _starts_a_chain(text, self._lines[self._at].text):
            kind = "chain"
        if kind in CHAINS:
            yield self._chain(kind, text, first)
        else:
            yield Block(kind, first.number, self._paragraph(text) if kind in _PARAGRAPHS else text)

    def _paragraph(self, text: str) -> str:
        above = self._lines[self._at - 1]
        is_assumption = above.text.startswith("assumption")
        while (line := self._lines[self._at]).text:
            # An assumption runs on only where the next line is indented further.
            is_apart = (is_assumption and line.indent <= above.indent) or self._interrupts(text)
            if is_apart and not wording.is_open(text):
                break
            text += "\n" + line.text
            self._at += 1
        return text

    def _interrupts(self, paragraph: str) -> bool:
        """Whether the next line is no part of the paragraph. Mathematics must never pass as prose."""
        text, following = (line.text for line in self._lines[self._at : self._at + 2])
        kind, rest = _classified(text)
        if kind in ("heading", "symbol") or starts_with_sign(text, known=True):
            return True
        if kind == "prose" and _starts_a_chain(text, following):
            return True
        is_after_sentence = bool(re.search(r"(?:[.:;$]|\\\]|\})$", paragraph[-2:]))
        if is_after_sentence and (
            _ITEM.match(text) or re.fullmatch(r"use \w+|(?:given|let|hint) \$[^$]*\$", text)
        ):
            return True
        if self._is_after_theorem and (mark := _MARK.fullmatch(text)):
            return is_after_sentence or not (mark["rest"] or text.endswith("."))
        if kind in ("assumption", "figure") or re.match(_THEOREM, text):
            return is_after_sentence and (kind != "prose" or self._has_body(self._at))
        if kind == "chain" and starts_with_sign(following, known=True):
            return True
        if kind in _PARAGRAPHS or (
            "$" in rest and not (kind == "chain" and wording.states(wording.spans(rest)[0].text))
        ):
            return False
        return wording.states(rest) or (kind in CHAINS and starts_with_sign(following))

    def _has_body(self, at: int) -> bool:
        head, following = self._lines[at], self._lines[at + 1]
        return bool(following.text) and (
            following.indent > head.indent or following.text.startswith("assumption")
        )

    def _theorem(self, first: Line) -> Block | None:
        """Its body runs to a blank line, and on over any indented lines, but never into its proof."""
        if not (found := re.fullmatch(_THEOREM, first.text, re.IGNORECASE)):
            return None
        end = self._at
        name, statement = _split_heading(found[2])
        is_waiting = first.text[0].islower() and not statement and len(name.split()) < 7  # For its statement.
        for at in range(self._at, len(self._lines)):
            line = self._lines[at]
            is_inside = line.indent > first.indent or (
                at == end and self._lines[at - 1].indent <= first.indent
            )
            is_inside |= line.text.startswith("assumption") or (
                is_waiting and (end > self._at or not found[2].endswith("."))
            )
            if line.text and (not is_inside or _MARK.fullmatch(line.text) or _leaves_a_theorem(line, first)):
                break
            end = at + 1 if line.text else end
            is_waiting &= not line.text or _classified(line.text)[0] not in ("prose", "cite", *CHAINS)
        lines = self._lines[self._at : end]
        is_plain = first.text[0].islower() and (
            statement
            or not found[2]
            or (lines and "$" not in name and (self._has_body(self._at - 1) or len(name.split()) < 7))
        )
        after = next((line.text for line in self._lines[end:] if line.text), "")
        is_proved = (mark := _MARK.fullmatch(after)) and mark["proof"] and not re.match(r"[A-Z]?\.?\d", name)
        if not (is_plain or is_proved or any(line.text.startswith("assumption") for line in lines)):
            return None  # The word only starts a sentence.
        lines = [line._replace(text=re.sub("^Assumption", "assumption", line.text)) for line in lines]
        body = list(_Splitter([first._replace(text=statement), *lines], is_in_theorem=True).blocks())
        if stray := next((each for each in body if each.kind not in _IN_THEOREMS), None):
            raise ExactregError(f"Line {stray.line}: This cannot stand inside a theorem. Do not indent it.")
        if not any(each.kind in ("prose", "cite", *CHAINS) for each in body):
            raise ExactregError(f"Line {first.number}: This states nothing. Indent the statement below it.")
        self._at = end
        return Block(found[1].lower(), first.number, name, body=body)

    def _chain(self, kind: str, text: str, first: Line) -> Block:
        steps: list[WrittenStep] = []
        hints: list[tuple[int, str]] = []
        text = re.sub(r"^\$([^$]*)\$", r"\1", text)
        if kind == "chain" and len(links := links_in(cut_at_reason(text)[0])) > 1:
            steps.append(WrittenStep(first.number, text[text.index(links[1], len(links[0])) :]))
            text = links[0]
        while (line := self._lines[self._at]).text or self._skips_to_a_step():
            if not line.text:
                continue
            is_indented = line.indent > (first.indent if self._is_nested else 0)
            if steps and is_indented and wording.is_open(steps[-1].split()[1]):
                steps[-1] = _continued(steps[-1], line.text, " ")
            elif step := _step(line.text, line.number, text, steps):
                steps.append(WrittenStep(line.number, step, hints))
                hints = []
            elif (
                not is_indented
                or _is_another_chain(line.text, steps)
                or (self._is_after_theorem and _MARK.fullmatch(line.text))
            ):
                break
            elif line.text.startswith("hint "):
                hints.append((line.number, line.text.removeprefix("hint ")))
            elif steps:
                _require_continuation(line.text, line.number, steps[-1])
                steps[-1] = _continued(steps[-1], line.text, "\n")
            else:
                text += " " + line.text
            self._at += 1
        if not steps:
            raise ExactregError(
                f"Line {first.number}: Put each step on a line below, as in '= X*b because ...'."
            )
        return Block(kind, first.number, text, steps)

    def _skips_to_a_step(self) -> bool:
        """Pass over blank lines if a step follows them."""
        at = next((at for at in range(self._at, len(self._lines)) if self._lines[at].text), None)
        if at is None or not starts_with_sign(self._lines[at].text, known=True):
            return False
        self._at = at
        return True


def _split_heading(text: str) -> tuple[str, str]:
    """A theorem's name and label, and any statement that follows a colon on the same line."""
    found = re.fullmatch(r"((?:\([^()$]*\))?)\.(.*)", text) or re.fullmatch(
        r"((?:\\label\{[^{}]*\}|[^:$])*+):(.*)", text
    )
    return (found[1], found[2].strip()) if found else (text, "")


def _leaves_a_theorem(line: Line, first: Line) -> bool:
    is_new = _classified(line.text)[0] not in _IN_THEOREMS or line.text.startswith(("chain ", *THEOREMS))
    return is_new and line.indent <= first.indent


def _starts_a_chain(text: str, following: str) -> bool:
    """Whether a line of mathematics has steps below it, though the word chain is missing."""
    head = BECAUSE.split(text)[0]
    return (
        len(wording.spans(head)) == 1
        and not wording.has_words(head)
        and starts_with_sign(following, known=True)
    )


def _is_another_chain(text: str, steps: Sequence[WrittenStep]) -> bool:
    """Whether an indented line has a left side of its own, and cannot be the rest of a reason."""
    head, *reason = BECAUSE.split(text, maxsplit=1)
    has_left_side = (
        bool(steps) and "$" not in head and len(links_in(head)) > 1 and not wording.has_words(head)
    )
    return has_left_side and not text.startswith("hint ") and bool(reason or not steps[-1].split()[1])


def _continued(step: WrittenStep, text: str, joint: str) -> WrittenStep:
    return step._replace(text=step.text + joint + text)


def _step(text: str, line: int, start: str, steps: Sequence[WrittenStep]) -> str | None:
    """The line from its sign on, if it is a step. Before the sign may stand what the chain has reached."""
    if starts_with_sign(text):
        return text
    if (at := wording.sign_position(text)) is None:
        return None
    relations = [plain(step.split()[0]).strip() for step in steps]
    sides = [_tight(start), *(_tight(relation.lstrip(f"!{RELATION_MARKS}")) for relation in relations)]
    if (left := _tight(text[:at])) not in sides:
        return None
    latest = max(place for place, side in enumerate(sides) if side == left)
    if not all(relation.startswith("=") for relation in relations[latest:]):
        raise ExactregError(f"Line {line}: After an inequality, start a step with its sign, or a new chain.")
    return text[at:]


def _tight(text: str) -> str:
    return re.sub(r"[\s&]", "", plain(text))


def _require_continuation(text: str, line: int, step: WrittenStep) -> None:
    """Refuse a mistyped step, which would otherwise be read as more words of the reason above."""
    head, *reason = BECAUSE.split(text, maxsplit=1)
    is_step = wording.starts_as_mathematics(text) or (
        reason and "$" not in head and not wording.has_words(head)
    )
    if BECAUSE.search(step.text) and is_step:
        raise ExactregError(
            f"Line {line}: This is neither a step nor the rest of a reason. Start a step with =, >=, >, <=, "
            "<, != or ~, and put the mathematics of a reason between dollars."
        )


def block_of_steps(items: Sequence[object]) -> Block:
    """A chain from a start and its steps, each a text or a pair (text, reason). The default sign is =."""
    if len(items) < 2 or not isinstance(items[0], str):
        raise ExactregError('A chain is a start and its steps, as in ["H*y", ("X*b", "a reason")].')
    steps = []
    for line, item in enumerate(items[1:], 2):
        texts = [item] if isinstance(item, str) else item
        if not (
            isinstance(texts, list | tuple) and 0 < len(texts) < 3 and all(isinstance(t, str) for t in texts)
        ):
            raise ExactregError(f"Line {line}: A step is a text, or a pair of texts (expression, reason).")
        text = " because ".join(texts).strip()
        steps.append(WrittenStep(line, text if starts_with_sign(text) else f"= {text}"))
    return Block("chain", 1, items[0], steps)


def _classified(text: str) -> tuple[str, str]:
    if heading := _HEADING.fullmatch(text):
        return "heading", heading[1]
    if keyword := _KEYWORD.fullmatch(text):
        return keyword[1], keyword[2]
    if found := _FIGURE.fullmatch(text) or _ASSUMPTION.fullmatch(text):
        return "figure" if found.re is _FIGURE else "assumption", found[1]
    return "symbol" if _SYMBOLS.fullmatch(text) else "prose", text
