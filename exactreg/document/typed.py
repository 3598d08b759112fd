"""Mathematics that a user typed in TeX: where it stands in a text, and the nodes that hold it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from exactreg.document.blocks import Block, Equation, Paragraph, Span
from exactreg.document.expressions import Tex
from exactreg.document.tex_checking import SWALLOWED, checked
from exactreg.document.tex_macros import DEFINING, definition_end
from exactreg.document.tex_vocabulary import ENVIRONMENTS

# A search for a closing mark stops at the next opening one, so that the time stays linear.
_BRACKETS = r"\\\((?P<inline>(?:\\[^()]|[^\\])*+)\\\)|\\\[(?P<display>(?:\\[^][]|[^\\])*+)\\\]"
_ENVIRONMENT = (
    rf"(?P<environment>\\begin{{(?P<name>(?:{'|'.join(sorted(ENVIRONMENTS))})\*?)}}"
    r"(?:(?!\\begin{(?P=name)}).)*?\\end{(?P=name)})"
)
_DOLLARS = (
    r"\$\$(?P<double>(?:\\.|[^\\$]|\$(?!\$))++)\$\$"
    r"|\$(?P<single>(?:\\(?:text|mbox){[^{}]*}|\\[^()]|[^\\$`\n]|\n(?![ \t]*\n))++)\$"
)
_DEFINITION = rf"(?P<definition>{DEFINING})(?=\*?\s*{{?\s*\\[a-zA-Z])"
# In a code span or a fenced block, dollars are only dollars.
_CODE = (
    r"^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?![ \t]*\n)){1,2000}?(?<!`)(?P=ticks)(?!`)"
)


def tex(source: str) -> Tex:
    """Mathematics to typeset. Anything but mathematics is refused with an ExactregError."""
    checked(source)
    return Tex(source)


def mixed(text: str, dollars: bool = True) -> list[Span | Equation]:
    """Plain text, and the mathematics in \\(...\\) and \\[...\\], and with `dollars` in $...$ and $$...$$."""
    pieces: list[Span | Equation] = []
    start = 0
    for match, source, is_display in formulas(text, dollars):
        pieces += [text[start : match.start()], Equation(tex(source)) if is_display else tex(source)]
        start = match.end()
    return [piece for piece in [*pieces, text[start:]] if piece != ""]


def paragraphs(pieces: Iterable[Span | Block]) -> list[Block]:
    """Running text as paragraphs, cut at the blocks that stand in it."""
    blocks: list[Block] = []
    run: list[Span] = []
    for piece in [*pieces, Block()]:
        if not isinstance(piece, Block):
            run.append(piece)
            continue
        if any(not isinstance(span, str) or span.strip() for span in run):
            run[0] = run[0].lstrip() if isinstance(run[0], str) else run[0]
            run[-1] = run[-1].rstrip() if isinstance(run[-1], str) else run[-1]
            blocks.append(Paragraph(*run))
        blocks.append(piece)
        run = []
    return [block for block in blocks[:-1] if not isinstance(block, Paragraph) or block.content]


def formulas(text: str, dollars: bool, markdown: bool = False) -> Iterator[tuple[re.Match[str], str, bool]]:
    """Each formula's place, its source, and whether it is on display. A macro's definition counts as one."""
    kinds = [_BRACKETS, *[_DOLLARS] * dollars, *[_ENVIRONMENT, _CODE, _DEFINITION] * markdown, r"\\."]
    pattern = re.compile("|".join(kinds), re.DOTALL | re.MULTILINE)
    start = 0
    while match := pattern.search(text, start):
        start = match.end()
        kind = match.lastgroup
        if kind == "single" and not _is_formula(
            text[match.start() - 1 : match.start()], match[kind], text[start : start + 1]
        ):
            start = match.start() + 1
        elif kind == "definition":
            start = definition_end(text, match.start())
            yield match, text[match.start() : start], False
        elif kind in ("inline", "single", "display", "double", "environment"):
            yield match, match[kind], kind not in ("inline", "single")


def _is_formula(before: str, inside: str, after: str) -> bool:
    """Whether two dollar signs enclose mathematics, rather than belong to prices or to R's data$column."""
    if SWALLOWED.search(inside) or re.match(rf"\s*{DEFINING}", inside):
        return True
    if inside != inside.strip():
        is_amount = re.match(r"\s*[\d.]", inside) and not (inside[0].isspace() and inside[-1].isspace())
        return not (is_amount or before.isalnum() or after.isalnum() or after == "\\") and bool(
            re.search(r"\\[a-zA-Z]|[_^=]|^ [a-zA-Z] $", inside)
        )
    if inside[0] in "\\^_" or re.fullmatch(r"[a-zA-Z]\S*[\\^]\S+", inside):
        return True
    is_price = inside[0].isdigit() and re.search(
        r"[(\[/*-]$|^[^\\^=]*\s[a-zA-Z]{3}|^\S+\s+(?:to|or|a|in|is|of)\s", inside
    )
    is_name = before.isascii() and before.isalpha() and after.isalpha()
    return not (after.isdigit() or before.isdigit() or is_name or (is_price and inside[-2:] != "^*"))
