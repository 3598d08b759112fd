"""A formula as one flat run of mathematics, relation signs, words and separators."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from exactreg.proofreading.reading.layout import (
    ALIGNMENT,
    ARROWS,
    GAP,
    ROW,
    SIGNS,
    SMALL_GAP,
    TEXTS,
    Node,
    commands,
    has_sign,
    latex,
    words,
)
from exactreg.proofreading.reading.tokens import SPACE

OPERATORS = commands("times cdot pm mp otimes div") | set("+-−*/×·")
_OPENING = commands("{ langle lVert lvert lbrace lbrack lfloor lceil") | set("([")
_CLOSING = commands("} rangle rVert rvert rbrace rbrack rfloor rceil") | set(")]")
_TABLE = re.compile(r"\\begin\{(array|matrix|[dr]?cases)\}")
_CONNECTIVE = re.compile(
    r"(?i)\W*(where|with|for|and|if|iff|since|because|so|by|as|i\.e|e\.g|hence|thus|therefore|then|or|when|whenever"
    r"|s\.t|subject to|such that|let|using|under|given|otherwise|provided|but"
    r"|now|also|note|recall|here|similarly|finally|from|assuming|i\.?i\.?d)\b"
)


class Kind(Enum):
    MATH = auto()
    SIGN = auto()
    ARROW = auto()
    WORDS = auto()
    ROW = auto()
    TAB = auto()
    GAP = auto()
    COMMA = auto()
    COLON = auto()


SEPARATORS = (Kind.ROW, Kind.TAB, Kind.GAP, Kind.COMMA)
_KINDS = {ROW: Kind.ROW, "&": Kind.TAB, GAP: Kind.GAP, SMALL_GAP: Kind.GAP, ",": Kind.COMMA, ";": Kind.COMMA}
_KINDS |= dict.fromkeys(SIGNS, Kind.SIGN) | dict.fromkeys(ARROWS, Kind.ARROW)
_KINDS |= dict.fromkeys([":", r"\colon"], Kind.COLON)
_SPOKEN = {r"\forall": "for all", r"\because": "because"}


@dataclass(eq=False)
class Mark:
    kind: Kind
    nodes: list[Node]  # Brackets are one mark, with all that they enclose. Spaces follow their mark.
    words: str = ""

    @property
    def text(self) -> str:
        return self.nodes[0].text


def marks(nodes: list[Node]) -> list[Mark]:
    nodes = _angle_brackets(_flattened(nodes))
    ends, result, at = _bracket_ends(nodes), list[Mark](), 0
    while at < len(nodes):
        node = nodes[at]
        end = ends.get(at, at + (node.text in TEXTS or node.text == r"\intertext")) + 1
        if result and (node.text == SPACE or result[-1].nodes[-1].text in ("^", "_")):
            result[-1].nodes += nodes[at:end]
        elif node.text in _SPOKEN:
            result.append(Mark(Kind.WORDS, [node], _SPOKEN[node.text]))
        elif node.text != SPACE:
            inner = [each for each in nodes[at + 1 : end] if each.text not in (ROW, "&", GAP)]
            result.append(Mark(_KINDS.get(node.text, Kind.MATH), [node, *inner]))
        at = end
    for n, mark in enumerate(result):
        before, after = result[max(n - 3, 0) : n], result[n + 1 : n + 4]
        if mark.text in TEXTS or mark.text in (r"\intertext", r"\mathrm"):
            _classify_text(mark, before, after)
        elif SIGNS.get(mark.text) == r"\to" and not mark.nodes[0].note and _implies(result, n):
            mark.kind = Kind.ARROW
    return [mark for mark in result if mark.text != r"\vdots" and (mark.kind != Kind.WORDS or mark.words)]


def _flattened(nodes: list[Node]) -> list[Node]:
    """Opens the environments that only align equations."""
    flat: list[Node] = []
    closing = 0  # How many nodes of the brace after a system are still to be dropped.
    for node in nodes:
        if closing and node.text != SPACE:
            closing = closing - 1 if closing == 1 or node.text == r"\right" else 0
            if closing or node.text in (".", r"\}", r"\rbrace"):
                continue
        inner = node.children or []
        if ALIGNMENT.match(node.text) or (_TABLE.match(node.text) and has_sign(inner)):
            written = [n for n in range(max(len(flat) - 8, 0), len(flat)) if flat[n].text not in (SPACE, GAP)]
            texts = [flat[n].text for n in written]
            is_system = texts[-2:] in ([r"\left", r"\{"], [r"\left", r"\lbrace"], [r"\left", "."])
            before = texts[:-2] if is_system else texts
            stands_alone = (
                not before or before[-1] in (ROW, "&", ",", ":", *ARROWS) or before[-2:-1] == [r"\text"]
            )
            if stands_alone or (ALIGNMENT.match(node.text) and not is_system):
                if is_system:
                    del flat[written[-2] :]
                    closing = 2
                flat += _flattened(inner[1:] if node.text == r"\begin{array}" else inner)
                flat += [replace(node, text=GAP, children=None)] if has_sign(inner) else []
                continue
        flat.append(node)
    return flat


def _angle_brackets(nodes: list[Node]) -> list[Node]:
    """An inner product that is typed as <a, b>."""
    opening, last, has_comma = None, "", False
    for n, node in enumerate(nodes):
        if node.text == "<" and (not last or last in OPERATORS or _KINDS.get(last) or last in _OPENING):
            opening, has_comma = n, False
        elif node.text == ">" and opening is not None and has_comma:
            nodes[opening], nodes[n] = (
                replace(nodes[opening], text=r"\langle"),
                replace(node, text=r"\rangle"),
            )
            opening = None
        elif node.text in SIGNS or node.text == ROW:
            opening = None
        has_comma |= node.text == ","
        last = last if node.text == SPACE else nodes[n].text
    return nodes


def _bracket_ends(nodes: list[Node]) -> dict[int, int]:
    """Where each bracket closes. One that is left open does not hide the signs after it."""
    written = [n for n, node in enumerate(nodes) if node.text != SPACE]
    texts = ["", *(nodes[n].text for n in written), ""]
    ends, unclosed = {}, list[int]()
    for place, n in enumerate(written):
        before, text, after = texts[place : place + 3]
        if text in SIGNS and (before in ("&", ROW) or after == "&"):
            unclosed.clear()
        elif before == r"\left" and text != ".":
            unclosed.append(written[place - 1])
        elif text in _OPENING and before != r"\right":
            unclosed.append(n)
        elif (text in _CLOSING or (before == r"\right" and text != ".")) and unclosed:
            ends[unclosed.pop()] = n
    return ends


def _classify_text(mark: Mark, before: list[Mark], after: list[Mark]) -> None:
    r"""Tells words, as in \text{by symmetry}, from a name, as in \text{Var}."""
    if mark.text == r"\mathrm":
        name = words(latex(after[0].nodes)) if after and after[0].text == "{" else ""
        if len(name) > 1 and name.islower() and _CONNECTIVE.match(name):
            mark.kind, mark.words, after[0].kind = Kind.WORDS, name, Kind.WORDS
        return
    said = words(latex(mark.nodes[1:]))
    last = next((each for each in reversed(before) if each.kind != Kind.TAB), None)
    following = next((each for each in after if each.kind != Kind.TAB), None)
    is_operand = last is not None and (last.kind == Kind.SIGN or last.text in OPERATORS)
    is_left_side = following is not None and (following.kind == Kind.SIGN or following.text in OPERATORS)
    # A space after a short word may set off an operator, as in \text{tr }H.
    is_spaced = re.search(r"\{ .* \}|\w{6} \}", latex(mark.nodes))
    is_applied = bool(after) and after[0].kind == Kind.MATH and not is_spaced
    is_attached = (
        bool(before) and before[-1].kind == Kind.MATH and mark.nodes[1:] and " " not in latex(mark.nodes)
    )
    if said in (",", ";", "."):
        mark.kind = Kind.COMMA
    elif mark.text == r"\intertext" or not said:
        mark.kind, mark.words = Kind.WORDS, said
    elif is_operand:
        return
    elif (
        (said[1:].islower() and _CONNECTIVE.match(said))
        or said[0] in "([,"
        or said.endswith((":", ","))
        or not (is_left_side or (" " not in said and (is_applied or is_attached)))
    ):
        mark.kind, mark.words = Kind.WORDS, said


def _implies(run: list[Mark], n: int) -> bool:
    """Whether a thin arrow stands between two equations, instead of before a limit."""

    def meets_sign(near: list[Mark]) -> bool:
        for mark in near:
            if mark.kind == Kind.SIGN:
                return SIGNS[mark.text] != r"\to"
            if mark.kind in (Kind.ROW, Kind.WORDS, Kind.COMMA) or mark.text in TEXTS:
                break
        return False

    earlier = [mark for mark in run[max(n - 200, 0) : n] if mark.kind not in (Kind.TAB, Kind.GAP)][::-1]
    opens_row = not earlier or earlier[0].kind == Kind.ROW
    return meets_sign(run[n + 1 : n + 200]) and (opens_row or meets_sign(earlier))
