"""LaTeX source to tokens that know their lines. Comments and verbatim text are left out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

SPACE, PARAGRAPH = " ", "\n\n"
DECLARATION = "%exactreg:"  # It opens the token of a comment that declares something.
COMMENT_END = "\r"  # It ends a comment without starting a line.

_DECLARES = re.compile(r"[%\s]*exactreg\s*:(.*)")
_ENVIRONMENT = re.compile(r"\s*\{\s*([\w*]+)\s*\}")
_VERBATIM = re.compile(
    r"(?i)(\w*verbatim\w*|lstlisting|minted|comment|alltt|filecontents|S(in|out)put|\w*code)\*?"
)
_INLINE_VERBATIM = re.compile(r"\*?(?:\[[^]\n]{0,200}\])?(?:\{[^}\n]{0,2000}\}|(\S)[^\n]{0,2000}?\1)")
_INTERNAL_NAME = re.compile(r"\\[A-Za-z]*@[A-Za-z@]*")
_CONDITIONAL = re.compile(r"\\(if(?!f\b|thenelse)[a-z]*|else|fi)(?![A-Za-z])")
_SWEAVE_CHUNK = re.compile(r"<<[^\n]{0,500}>>=.*?(?:^@|\Z)", re.DOTALL | re.MULTILINE)


class Token(NamedTuple):
    text: str  # A character, a command, or a whole \begin{name} or \end{name}.
    file: str
    line: int
    depth: int = 0  # How many macros were expanded to give it.
    final: bool = False  # \let gave it the meaning that it has in LaTeX itself.


def tokenize(source: str, file: str, lines: Sequence[int] | None = None) -> list[Token]:
    """`lines` gives the line in the file of each line of the source, where the two differ."""
    starts = [0, *(match.end() for match in re.finditer("\n", source))]
    numbers = lines or range(1, len(starts) + 1)
    return [Token(text, file, numbers[bisect_right(starts, at) - 1]) for text, at in _scan(source)]


def _scan(source: str) -> Iterator[tuple[str, int]]:
    source += "\n"
    walker = LatexWalker(source, latex_context=LatexContextDb())
    state, end = walker.make_parsing_state(), 0
    while True:
        try:
            token = walker.get_token(end, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        start, end = token.pos, token.pos + token.len - len(token.post_space)
        text = source[start:end]
        if token.pre_space:
            yield SPACE, start
        if token.tok == "comment":
            if declared := _DECLARES.match(text):
                yield DECLARATION + declared[1].strip(), start
        elif text == "$$":  # It may also end one formula and begin the next.
            yield from [("$", start), ("$", start)]
        elif text == "<" and source[start - 1] == "\n" and (chunk := _SWEAVE_CHUNK.match(source, start)):
            end = chunk.end()
        elif token.tok == "macro":
            text, end = _command(source, start, end)
            if text in (r"\end{document}", r"\endinput") and source[start - 1] != "{":
                return
            yield text, start
        else:
            yield text, start


def _command(source: str, start: int, end: int) -> tuple[str, int]:
    """The command that starts here, and where it ends. One that hides its text becomes a space."""
    text = source[start:end]
    if text in (r"\begin", r"\end") and (name := _ENVIRONMENT.match(source, end)):
        if text == r"\begin" and _VERBATIM.fullmatch(name[1]):
            closing = rf"\end{{{name[1]}}}"
            found = source.find(closing, end)
            if found >= 0:
                return SPACE, found + len(closing)
        return f"{text}{{{name[1]}}}", name.end()
    if text in (r"\verb", r"\lstinline", r"\url", r"\href") and (code := _INLINE_VERBATIM.match(source, end)):
        return SPACE, code.end()
    if text == r"\iffalse" and not re.search(r"\\let\s*\\\w+[\s=]*\Z", source[max(start - 60, 0) : start]):
        depth = 0
        for mark in _CONDITIONAL.finditer(source, end):
            if depth == 0 and mark[1] in ("else", "fi"):
                return SPACE, mark.end()
            depth += {"fi": -1, "else": 0}.get(mark[1], 1)
        return SPACE, len(source)
    if internal := _INTERNAL_NAME.match(source, start):
        return internal[0], internal.end()
    return ("\\ " if text[1:].isspace() else text), end


def spell(texts: Iterable[str]) -> str:
    """Tokens as LaTeX, with single spaces."""
    written = [SPACE]
    for text in texts:
        last = written[-1]
        if text.isspace():
            if last != SPACE:
                written.append(SPACE)
            continue
        if text[0].isalpha() and last[0] == "\\" and last[-1].isalpha():
            written.append(SPACE)
        written.append(text)
    return "".join(written).strip()


class Unclosed(Exception):
    """An argument runs to the end of the notes."""


class Stream:
    """Tokens still to be read. More can be put in front of them.

    An argument that is never closed ends with the stream, or if it is `strict` is left unread, and raises.
    """

    def __init__(self, tokens: Sequence[Token], strict: bool = False) -> None:
        self._stack = list(reversed(tokens))
        self._strict = strict

    def __bool__(self) -> bool:
        return bool(self._stack)

    def pop(self) -> Token:
        return self._stack.pop()

    def push(self, tokens: Sequence[Token]) -> None:
        self._stack.extend(reversed(tokens))

    def peek(self) -> str:
        """The text of the next token that is not a space."""
        return next((token.text for token in reversed(self._stack) if token.text != SPACE), "")

    def adjoins(self, text: str) -> bool:
        """Whether this text comes next, with no space before it."""
        return bool(self._stack) and self._stack[-1].text == text

    def take(self, text: str) -> bool:
        """Reads past this text, if it comes next."""
        if self.peek() != text:
            return False
        while self.pop().text != text:
            pass
        return True

    def until(self, *closings: str) -> list[Token]:
        """The tokens before the first of `closings` outside braces, which is read too."""
        tokens, depth = list[Token](), 0
        while self:
            token = self.pop()
            if depth <= 0 and token.text in closings:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        if self._strict and SPACE not in closings:
            self.push(tokens)
            raise Unclosed
        return tokens

    def argument(self) -> list[Token]:
        if self.take("{"):
            return self.until("}")
        while self and self._stack[-1].text == SPACE:
            self.pop()
        return [self.pop()] if self and self.peek() != "}" else []

    def option(self, brackets: str = "[]") -> list[Token] | None:
        return self.until(brackets[1]) if self.take(brackets[0]) else None

    def word(self) -> str:
        """The next argument, as text."""
        return spell(token.text for token in self.argument())
