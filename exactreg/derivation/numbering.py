"""Gives numbers to what a derivation labels, and finds them for the text that refers to it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from exactreg.derivation.blocks import THEOREMS, Block
from exactreg.document.labels import Kind, Label
from exactreg.errors import ExactregError, suggestion

LABEL = re.compile(r"\\label\{([^{}]*)\}")
_REFERENCE = re.compile(r"~?\\(eq)?ref\{([^{}]*)\}")


class Numbers:
    """All are given at the start, so that a text may refer to what comes later."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._counts = Counter[str]()
        self._by_label: dict[str, str] = {}
        self._by_line: dict[tuple[int, str], str] = {}
        for block in (each for outer in blocks for each in (outer, *outer.body)):
            number = None
            if block.kind in (*THEOREMS, "figure", "assumption"):
                number = self._next("theorem" if block.kind in THEOREMS else block.kind)
                self._by_line[block.line, block.kind] = number
            for line, text in [(block.line, block.text), *((step.line, step.text) for step in block.steps)]:
                for label in LABEL.findall(text):
                    if label in self._by_label:
                        raise ExactregError(f"Line {line}: The label {label[:80]!r} is in use already.")
                    self._by_label[label] = number or self._next("equation")

    def _next(self, kind: str) -> str:
        self._counts[kind] += 1
        kinds: dict[str, Kind] = {"equation": "equation", "theorem": "theorem", "figure": "figure"}
        # An assumption belongs to its own derivation, so its number never runs on.
        return Label(kinds[kind], self._counts[kind]) if kind in kinds else f"A{self._counts[kind]}"

    def of(self, block: Block) -> str:
        number = self._by_line[block.line, block.kind]
        return _bracketed(number) if block.kind == "assumption" else number

    def tag(self, label: str) -> str:
        return _bracketed(self._by_label[label])

    def referring(self, words: str, line: int) -> Iterator[str]:
        """The words, with a number for each reference. A text that numbers nothing keeps them as typed."""
        done = 0
        for found in _REFERENCE.finditer(words) if self._counts else ():
            if found[2] not in self._by_label:
                hint = suggestion(found[2], list(self._by_label)) if self._by_label else ""
                raise ExactregError(f"Line {line}: Nothing has the label {found[2][:80]!r}. {hint}".strip())
            yield words[done : found.start()] + " " * found[0].startswith("~")
            yield self.tag(found[2]) if found[1] else self._by_label[found[2]]
            done = found.end()
        yield words[done:]

    def without_references(self, words: str) -> str:
        return _REFERENCE.sub(" ", words)


def _bracketed(number: str) -> str:
    return Label(number.kind, number.number, "({})") if isinstance(number, Label) else f"({number})"
