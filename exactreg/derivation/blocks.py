"""Splits the text of a derivation into blocks. The mathematics in them is still text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactreg.derivation import wording
from exactreg.derivation.wording import BECAUSE, starts_with_sign
from exactreg.errors import ExactregError
from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.scope import NAME
from exactreg.proof.language.tokens import RELATION_MARKS

DECLARING = ("use", "dims", "let", "given", "symbol")
CHAINS = ("chain", "gradient")
_PARAGRAPHS = ("prose", "assume", "cite")
_KEYWORD = re.compile(r"(title|section|use|dims|let|given|hint|chain|gradient|worked|assume|cite)\s+(.*)")
_HEADING = re.compile(r"##+\s*(.*)")
_NAME = rf"(?:{NAME}|\\[A-Za-z]+)(?:_?\{{[^\s{{}}]+\}})?(?:_\w+)?"
_KIND = r"scalar\b|(?:data|random)(?=\s*(?:,|$|(?:with\s+)?mean\b))|[\w+* -]+?(?:\sx\s|×)|\w+x\w\b"
_SYMBOLS = re.compile(rf"(?>{_NAME})(?:\s*,\s*(?>{_NAME}))*\s*:\s*(?:{_KIND})[^$]*(?<!\.)")
_COMMENT = re.compile(r"(?:^|\s)#(?![#\d]).*")


class WrittenStep(NamedTuple):
    line: int
    text: str  # The sign, the expression and any reason.
    hints: Sequence[tuple[int, str]] = ()

    def split(self) -> tuple[str, str]:
        relation, *reason = BECAUSE.split(self.text, maxsplit=1)
        # LaTeX's marks of alignment mean nothing.
        return " ".join(relation.split()).lstrip("& ").removesuffix("\\\\").strip(), "".join(reason)


class Block(NamedTuple):
    kind: str
    line: int
    text: str
    steps: Sequence[WrittenStep] = ()


def blocks_of_text(source: str) -> Iterator[Block]:
    lines = [(n, raw) for n, raw in enumerate(source.splitlines(), 1) if not _COMMENT.fullmatch(raw.strip())]
    texts = [_COMMENT.sub("", raw).strip() for _, raw in lines] + [""]
    at = 0
    while at < len(lines):
        line, first = lines[at][0], texts[at]
        at += 1
        if not first:
            continue
        if starts_with_sign(first):
            raise ExactregError(f"Line {line}: This step is in no chain. Start one with 'chain EXPRESSION'.")
        kind, text = _classified(first)
        steps: list[WrittenStep] = []
        hints: list[tuple[int, str]] = []
        while kind in _PARAGRAPHS and texts[at]:
            if not wording.is_open(text) and _interrupts(*texts[at : at + 2]):
                break
            text += "\n" + texts[at]
            at += 1
        while kind in CHAINS and texts[at]:
            number, raw = lines[at]
            if steps and raw[0].isspace() and wording.is_open(steps[-1].split()[1]):
                steps[-1] = _continued(steps[-1], texts[at], " ")
            elif step := _step(texts[at], number, text, steps):
                steps.append(WrittenStep(number, step, hints))
                hints = []
            elif not raw[0].isspace():
                break
            elif texts[at].startswith("hint "):
                hints.append((number, texts[at].removeprefix("hint ")))
            elif steps:
                _require_continuation(texts[at], number, steps[-1])
                steps[-1] = _continued(steps[-1], texts[at], "\n")
            else:
                text += " " + texts[at]
            at += 1
        if kind in CHAINS and not steps:
            raise ExactregError(f"Line {line}: Put each step on a line below, as in '= X*b because ...'.")
        yield Block(kind, line, text, steps)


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
    return "symbol" if _SYMBOLS.fullmatch(text) else "prose", text


def _interrupts(text: str, following: str) -> bool:
    """Whether a line is no part of the paragraph above. Mathematics must never pass as unchecked prose."""
    kind, rest = _classified(text)
    if kind in ("heading", "symbol") or starts_with_sign(text, known=True):
        return True
    if kind in _PARAGRAPHS or "$" in rest:
        return False
    return wording.states(rest) or (kind in CHAINS and starts_with_sign(following))
