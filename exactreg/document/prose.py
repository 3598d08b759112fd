"""A user's Markdown, with TeX mathematics in it, as blocks. Raw HTML stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from exactreg.document import blocks
from exactreg.document.blocks import Block, Code, Emphasis, Equation, Link, Paragraph, Span, Strong
from exactreg.document.tex_macros import Macros
from exactreg.document.typed import formulas, paragraphs, tex
from exactreg.errors import ExactregError

# Beamer has no deeper lists. Deeper items follow each other at the last level.
DEEPEST_LIST = 3
# Markdown would read the stars, bars and lines of a formula, so meanwhile its number stands between two
# characters that Unicode keeps for such use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_PLACE = re.compile(f"{_OPEN}([0-9]+){_CLOSE}")
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MOST_NESTING = 40


def prose(text: str, macros: Macros | None = None) -> list[Block]:
    """Markdown as blocks. Its mathematics is typeset, and anything else between its dollars is refused.

    `macros` are those of the texts before it, and gain its own.
    """
    return _Prose(text, macros or Macros()).blocks


@cache
def _parser() -> MarkdownIt:
    # Text in a Python string is often indented, so indenting does not make code.
    options = {"html": False, "maxNesting": _MOST_NESTING}
    parser = MarkdownIt("commonmark", options).enable("table").disable("code")
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


class _Prose:
    def __init__(self, text: str, macros: Macros) -> None:
        text = re.sub(f"[{_OPEN}{_CLOSE}]", "\ufffd", text.replace("\r\n", "\n"))
        self.formulas: list[tuple[str, str, bool]] = []
        masked, start = [], 0
        for match, source, is_display in formulas(text, dollars=True, markdown=True):
            end = match.start() + len(source) if match.lastgroup == "definition" else match.end()
            if "\n" in source and text[text.rfind("\n", 0, match.start()) + 1 :].lstrip(" ").startswith(">"):
                source = re.sub(r"\n(?: *>)+", "\n", source)
            masked.append(text[start : match.start()])
            written = macros.expanded(source)
            if written.strip() or written == source:  # Definitions alone print nothing.
                masked.append(f"{_OPEN}{len(self.formulas)}{_CLOSE}")
                self.formulas.append((match[0], written, is_display))
            start = end
        tokens = _parser().parse("".join([*masked, text[start:]]))
        if any(token.level >= _MOST_NESTING - 1 for token in tokens):
            raise ExactregError("The text has lists or quotations nested too deeply.")
        self.blocks = self._blocks(SyntaxTreeNode(tokens), 0)

    def _typed(self, text: str) -> str:
        return _PLACE.sub(lambda place: self.formulas[int(place[1])][0], text)

    def _blocks(self, parent: SyntaxTreeNode, depth: int) -> list[Block]:
        return [block for node in parent.children for block in self._block(node, depth)]

    def _block(self, node: SyntaxTreeNode, depth: int) -> Sequence[Block]:
        match node.type:
            case "heading":
                return [blocks.Heading(self._line(node), int(node.tag[1]))]
            case "paragraph":
                return paragraphs(self._pieces(node))
            case "fence":
                return [blocks.Verbatim(self._typed(node.content).expandtabs(4).splitlines())]
            case "blockquote":
                inner = self._blocks(node, depth + 1)
                return [blocks.Quotation(inner)] if inner and depth < DEEPEST_LIST else inner
            case "bullet_list" | "ordered_list":
                return self._list(node, depth)
            case "table":
                header, *rows = (row.children for part in node.children for row in part.children)
                sides = (str(cell.attrs.get("style", ":l")).partition(":")[2][0] for cell in header)
                cells = [[self._line(cell) for cell in row] for row in (header, *rows)]
                return [blocks.Table(cells[0], cells[1:], "".join(sides))]
        return [blocks.Rule()]

    def _list(self, node: SyntaxTreeNode, depth: int) -> Sequence[Block]:
        items = [self._blocks(item, depth + 1) for item in node.children]
        first = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        if depth >= DEEPEST_LIST:
            return [block for item in items for block in item]
        lines = [item[0].content for item in items if len(item) == 1 and isinstance(item[0], Paragraph)]
        if len(lines) == len(items) and first in (None, 1):
            return [blocks.Items(lines, numbered=first is not None)]
        return [blocks.Outline(items, first)]

    def _line(self, node: SyntaxTreeNode) -> list[Span]:
        """The text of a heading or a cell, where nothing can be on display."""
        line: list[Span] = []
        for piece in self._pieces(node):
            if isinstance(piece, Equation):
                line.append(piece.expression)
            elif isinstance(piece, blocks.Picture):
                raise ExactregError("A picture cannot stand in a heading or a table. Give it a paragraph.")
            else:
                line.append(" " if isinstance(piece, Block) else piece)
        return line

    def _pieces(self, node: SyntaxTreeNode) -> Iterator[Span | Block]:
        inline = node.children[0].token
        return self._spans(inline.children or [] if inline else [])

    def _spans(self, tokens: Sequence[Token]) -> Iterator[Span | Block]:
        open_marks = {"em": 0, "strong": 0}
        remaining = iter(tokens)
        for token in remaining:
            if token.tag in open_marks:
                open_marks[token.tag] += token.nesting
            elif token.type == "link_open":
                label = list(takewhile(lambda each: each.type != "link_close", remaining))
                yield from _link(list(self._spans(label)), self._typed(str(token.attrs["href"])))
            elif token.type == "code_inline":
                yield Code(self._typed(token.content))
            elif token.type == "image":
                yield self._picture(token)
            elif token.type in ("softbreak", "hardbreak"):
                yield " " if token.type == "softbreak" else Paragraph()
            else:
                for place, text in enumerate(_PLACE.split(token.content)):
                    if place % 2:
                        _, source, is_display = self.formulas[int(text)]
                        yield Equation(tex(source)) if is_display else tex(source)
                    elif text and open_marks["strong"]:
                        yield Strong(text, italic=open_marks["em"] > 0)
                    elif text:
                        yield Emphasis(text) if open_marks["em"] else text

    def _picture(self, token: Token) -> Block:
        from exactreg.document.image_files import read_image

        image = read_image(unquote(self._typed(str(token.attrs["src"]))))
        caption = [span for span in self._spans(token.children or []) if not isinstance(span, Block)]
        return blocks.Picture(lambda: image, caption or "")


def _link(label: Sequence[Span | Block], address: str) -> Sequence[Span | Block]:
    if not _WEB_ADDRESS.match(address):
        # It would lead nowhere from a handout, so it is only named.
        return [*label, " (", Code(address), ")"] if address else label
    address = quote(address, safe="%/:=&?~#+!,;@", errors="replace")
    words = [getattr(span, "text", span) for span in label]
    if words and all(isinstance(word, str) for word in words):
        return [Link("".join(map(str, words)), address)]
    return [*label, " (", Link(address, address), ")"]
