"""Goes through the notes once, and sorts them into prose, formulas and declarations."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from exactreg.errors import require
from exactreg.proofreading.items import Declaration, Display, Heading, Inline, Item, Prose, Unread
from exactreg.proofreading.reading.chains import Chains
from exactreg.proofreading.reading.layout import (
    ALIGNMENT,
    MOST_NESTING,
    SIGNS,
    Formula,
    Node,
    TooDeep,
    commands,
    latex,
    words,
)
from exactreg.proofreading.reading.macros import Macros
from exactreg.proofreading.reading.sources import NotIncluded, Sources
from exactreg.proofreading.reading.tokens import DECLARATION, PARAGRAPH, SPACE, Stream, Token, Unclosed, spell
from exactreg.textfiles import FilePath

_MOST_UNCLOSED = 10
_HEADINGS = commands("part chapter section subsection subsubsection frametitle") | {r"\begin{frame}"}
_INCLUDES = commands("input include subfile import subimport")
_UNSPOKEN = commands(
    "label ref eqref cref cite citep citet includegraphics documentclass vspace hspace color textcolor"
)
_BREAKS = commands("item par") | {PARAGRAPH}
_INLINE = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_AFTER_FORMULA = _HEADINGS | {r"\end{frame}", r"\item", r"\["}  # No formula runs on past one of these.


def read_notes(path: FilePath) -> list[Item]:
    """What a file of notes holds, with the files that it includes."""
    return _Reader(Sources(path)).read()


def files_of(path: FilePath) -> list[str]:
    """The file, and those that it includes."""
    sources = Sources(path)
    _Reader(sources).read()
    return sources.files


class _Reader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._stream = Stream(sources.first(), strict=True)
        self._macros = Macros()
        self._chains = Chains()
        self._items: list[Item] = []
        self._prose: list[str | Inline] = []
        self._letters: list[str] = []
        self._adjoins = False
        self._unclosed = 0

    def read(self) -> list[Item]:
        while token := self._next():
            if token.text.isalnum() or token.text == SPACE:
                self._letters.append(token.text)
                continue
            with self._closed(token):
                self._take(token)
        self._end_prose()
        relations = iter(self._chains.relations())
        return [
            replace(item, relations=tuple(next(relations))) if isinstance(item, Display) else item
            for item in self._items
        ]

    def _next(self) -> Token | None:
        """The next token that stands for itself."""
        while self._stream:
            token = self._stream.pop()
            if token.text.startswith(DECLARATION):
                self._add(Declaration(token.file, token.line, token.text.removeprefix(DECLARATION)))
            elif token.text[0] != "\\":
                return token
            else:
                with self._closed(token):
                    if token.text in _INCLUDES:
                        self._include(token)
                    elif token.text in (r"\usepackage", r"\RequirePackage"):
                        self._use_packages(token)
                    elif not self._macros.act(token, self._stream):
                        return token
        return None

    @contextmanager
    def _closed(self, command: Token) -> Iterator[None]:
        """A missing brace must not swallow the rest of the notes in silence."""
        try:
            yield
        except Unclosed:
            reason = f"an argument of {command.text} is never closed"
            self._unclosed += 1
            require(self._unclosed <= _MOST_UNCLOSED, f"{command.file}:{command.line}: {reason}.")
            self._add(Unread(command.file, command.line, reason))

    def _take(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text == "$" and stream.adjoins("$"):
            stream.pop()
            self._formula(token, "$$", displayed=True)
        elif text == r"\[":
            self._formula(token, r"\]", displayed=True)
        elif ALIGNMENT.match(text):
            self._formula(token, text.replace("begin", "end", 1), displayed=True)
        elif text in _INLINE:
            self._formula(token, _INLINE[text], displayed=False)
        elif text == r"\ensuremath":
            stream.push([token._replace(text=r"\("), *stream.argument(), token._replace(text=r"\)")])
        elif text in _HEADINGS:
            stream.take("*"), stream.option("<>"), stream.option()
            self._add(Heading(words(stream.word()) if stream.peek() == "{" else ""))
        elif text in _UNSPOKEN:
            stream.take("*"), stream.option("<>"), stream.option(), stream.argument()
        elif text in _BREAKS:
            self._letters.append(PARAGRAPH)
        elif text in (r"\%", r"\$", r"\&") or (len(text) == 1 and text not in "{}~"):
            self._letters.append(text[-1])
        elif text not in "{}":
            self._letters.append(SPACE)

    def _include(self, token: Token) -> None:
        stream = self._stream
        if stream.peek() == "{":
            name = stream.word() + (stream.word() if "import" in token.text else "")
        else:
            name = spell(each.text for each in stream.argument() + stream.until(SPACE, PARAGRAPH))
        try:
            stream.push(self._sources.included(name.strip('"'), token.file, ".tex"))
        except NotIncluded as reason:
            self._add(Unread(token.file, token.line, str(reason)))

    def _use_packages(self, token: Token) -> None:
        """Most packages are LaTeX's own, but one beside the notes holds the author's macros."""
        self._stream.option()
        for name in reversed(self._stream.word().split(",")):
            with suppress(NotIncluded):
                self._stream.push(self._sources.included(name.strip(), token.file, ".sty"))

    def _formula(self, opening: Token, closing: str, displayed: bool) -> None:
        tokens = self._enclosed(closing)
        if tokens is None:
            if displayed:
                self._add(Unread(opening.file, opening.line, "a display is opened here and never closed"))
            return
        formula = Formula([opening, *tokens] if ALIGNMENT.match(opening.text) else tokens)
        try:
            nodes = formula.nodes()
        except TooDeep:
            self._add(
                Unread(opening.file, opening.line, f"a formula is nested more than {MOST_NESTING} deep")
            )
            return
        if displayed or any(ALIGNMENT.match(node.text) for node in nodes):
            self._display(opening, nodes, formula.hidden)
        elif written := latex(nodes):
            chains = Chains()
            chains.add(nodes)
            self._end_words()
            self._prose.append(Inline(opening.file, opening.line, written, tuple(chains.relations()[0])))

    def _enclosed(self, closing: str) -> list[Token] | None:
        """The tokens of a formula, or None if it is not closed."""
        tokens: list[Token] = []
        depth = 0
        while token := self._next():
            text = token.text
            if closing == "$$" and text == "$" and depth <= 0 and self._stream.adjoins("$"):
                self._stream.pop()
                return tokens
            if text == closing and (text != "$" or depth <= 0):
                return tokens
            if text in _AFTER_FORMULA or (text == PARAGRAPH and closing in ("$", r"\)")):
                self._stream.push([token])
                break
            depth += (text == "{") - (text == "}")
            tokens.append(token)
        return None

    def _display(self, opening: Token, nodes: list[Node], hidden: list[Token]) -> None:
        if latex(nodes):
            self._end_prose()
            self._chains.add(nodes, self._adjoins)
            self._items.append(Display(opening.file, opening.line, ()))
            self._adjoins = True
        for line in sorted({token.line for token in hidden if token.text in SIGNS}):
            self._add(Unread(opening.file, line, "an overlay hides this step on the display's last slide"))

    def _add(self, item: Item) -> None:
        self._end_prose()
        self._items.append(item)

    def _end_words(self) -> None:
        text = re.sub(r"\s+", lambda gap: PARAGRAPH if "\n" in gap[0] else SPACE, "".join(self._letters))
        self._prose += [text] if text else []
        self._letters = []

    def _end_prose(self) -> None:
        self._end_words()
        if any(not isinstance(part, str) or part.strip() for part in self._prose):
            self._items.append(Prose(tuple(self._prose)))
            self._adjoins = False
        self._prose = []
