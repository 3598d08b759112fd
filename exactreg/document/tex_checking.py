"""Typed TeX, read by a strict grammar and written again, so that only mathematics that compiles gets out.

TeX is never handed the source itself. Words inside it come out apart, for each format to escape.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, NoReturn

from exactreg.document import tex_vocabulary as known
from exactreg.document.characters import printable
from exactreg.document.tex_characters import mathematics
from exactreg.errors import ExactregError

MOST_CHARACTERS = 5000
DEEPEST = 16
# amsmath's matrices have no more.
_MOST_COLUMNS = 10
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\s+|.[\u0300-\u036f]*", re.DOTALL)
_ENDS = frozenset(["", "}", "&", "\\\\", r"\end", r"\right"])
_LENGTH = r"\s*-?\s*[\d.]+\s*(?:pt|em|ex|mm|cm|in|mu)\s*"
# What is left of \alpha, \beta, \times and their like in a Python string that is not raw.
SWALLOWED = re.compile("[\a\b\f\v][a-z]|\t(?:imes|op|ext|heta|ilde|au|frac)|\r(?:ho|ight|angle)")
_HINTS = {
    "%": r"% starts a comment in TeX. Write \% for the sign",
    "#": r"write \# for the sign #",
    "$": r"write \$ for a dollar sign inside mathematics",
    "}": "a } closes nothing",
    "&": r"a & stands inside braces or \left ... \right",
    "\\\\": r"a \\ stands inside braces or \left ... \right",
    r"\end": r"an \end has no \begin",
    r"\right": r"a \right has no \left",
    "": "it ends too soon",
}


class UnknownCommandError(ExactregError):
    """A command that is not mathematics."""


class Checked(NamedTuple):
    """Mathematics in which \\0 stands for each of `words`: a command such as \\textbf, and its text."""

    markup: str
    words: tuple[tuple[str, str], ...]

    def filled(self, draw: Callable[[str, str], str]) -> str:
        words = iter(self.words)
        return re.sub("\0", lambda _: draw(*next(words)), self.markup)


@lru_cache(maxsize=1024)
def checked(source: str, basic: bool = False) -> Checked:
    """The source as typed, where that is safe. `basic` is for converters, which know less than TeX does."""
    return _Reader(source, basic).whole()


class _Reader:
    def __init__(self, source: str, basic: bool) -> None:
        self.source, self.basic = source, basic
        if len(source) > MOST_CHARACTERS:
            self.refuse(f"it has more than {MOST_CHARACTERS} characters")
        if "^^" in source:
            self.refuse("^^ is TeX's escape for a character")
        if SWALLOWED.search(source):
            self.refuse('Python has taken a backslash for an escape. Write the text as a raw string, r"..."')
        # Reversed, so that the next token is the last.
        self.tokens = _TOKEN.findall(unicodedata.normalize("NFC", source))[::-1]
        self.words: list[tuple[str, str]] = []
        self.depth = 0
        self.is_bold = False

    def refuse(self, cause: str, kind: type[ExactregError] = ExactregError) -> NoReturn:
        shown = printable(" ".join(self.source.split()))
        raise kind(f"Cannot typeset '{shown[:60]}{'...' * (len(shown) > 60)}': {cause}.")

    def whole(self) -> Checked:
        markup = self._display(self._rows())
        if self.tokens:
            self.refuse(_HINTS[self._peek()])
        return Checked(markup or "{}", tuple(self.words))

    def _peek(self) -> str:
        while self.tokens and self.tokens[-1] in known.ALIASES:
            self.tokens += _TOKEN.findall(known.ALIASES[self.tokens.pop()])[::-1]
        return self.tokens[-1] if self.tokens else ""

    def _ahead(self) -> str:
        """The next token that is not a space."""
        while self._peek().isspace():
            self.tokens.pop()
        return self._peek()

    def _take(self, token: str) -> bool:
        return self._ahead() == token and bool(self.tokens.pop())

    def _expect(self, token: str, cause: str) -> None:
        if not self._take(token):
            self.refuse(_HINTS[self._peek()] if self._peek() in ("&", "\\\\") else cause)

    def _raw(self) -> str:
        """An argument as it was typed."""
        if not self._take("{"):
            return self.tokens.pop() if self._peek() not in _ENDS else self.refuse("an argument is missing")
        text, depth = "", 1
        while self.tokens:
            token = self.tokens.pop()
            if not (depth := depth + (token == "{") - (token == "}")):
                return text
            text += token
        self.refuse("a { is never closed")

    def _skip(self, pattern: str) -> None:
        """Pass over a short option, such as the [2pt] after a row."""
        if option := re.match(pattern, "".join(self.tokens[:-20:-1])):
            del self.tokens[-len(_TOKEN.findall(option[0])) :]

    def _run(self, closer: str = "") -> str:
        """Atoms with their scripts, up to the end of a group or a cell."""
        self.depth += 1
        if self.depth > DEEPEST:
            self.refuse(f"it is nested more than {DEEPEST} deep")
        markup, scripts, is_operator = "", "", False
        while (token := self._peek()) not in _ENDS and token != closer:
            self.tokens.pop()
            if token.isspace():
                piece = " " * (not markup.endswith(" "))
            elif token in ("^", "_", "'"):
                mark = token.replace("'", "^")
                follows_prime = mark == "^" and markup.endswith("'")
                if mark in scripts and token != "'" and "'" not in scripts:
                    self.refuse(f"one symbol has two of {token}. Put braces around the first part")
                needs_base = not markup.strip() or (mark in scripts and not follows_prime)
                piece = "{}" * needs_base + token + ("" if token == "'" else self._argument())
                scripts = scripts * (not needs_base) + mark + token
            elif token in (r"\limits", r"\nolimits"):
                piece = token * (is_operator and not scripts and not self.basic)
            elif token in known.INFIXES:
                markup, piece = "", f"{known.INFIXES[token]}{{{markup}}}{{{self._run(closer)}}}"
            elif token == "%" and markup[-1:].isdigit():
                piece, scripts = r"\%", ""
            elif piece := self._atom(token, closer):
                scripts, is_operator = "", token in known.OPERATORS
            # A letter must not lengthen the command before it.
            markup += " " * bool(piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", markup[-25:])) + piece
        self.depth -= 1
        markup = markup.strip()
        # TeX takes the braces off a lone accent, whose script would then clash with the next one.
        is_accent = scripts and self.depth and re.match(r"[{ ]*\\(?!sum|frac)[a-z]+ ?[{\\a-zA-Z]", markup)
        after = "".join(self.tokens[:-6:-1])
        return markup + "{}" * bool(is_accent and not self.basic and re.match(r"[}\s]+([_^'′’]|$)", after))

    def _group(self) -> str:
        inner = self._run()
        self._expect("}", "a { is never closed")
        return f"{{{inner}}}"

    def _argument(self) -> str:
        if (token := self._ahead()) in _ENDS or token in ("^", "_"):
            self.refuse("an argument is missing")
        if self._take("{"):
            return self._group()
        self.tokens.pop()
        self.depth += 1
        if self.depth > DEEPEST:
            self.refuse(f"it is nested more than {DEEPEST} deep")
        markup = r"\prime" if token == "'" else self._atom(token)
        self.depth -= 1
        is_simple = token in known.SIMPLE or (token.isascii() and token.isalnum())
        return markup if is_simple and not self.basic else f"{{{markup}}}"

    def _atom(self, token: str, closer: str = "") -> str:
        if token == "{":
            return self._group()
        if token == r"\dots" and self._ahead() == r"\boldsymbol":
            return r"\ldots"  # amsmath looks inside the next symbol, and trips over braces there.
        if self.basic and token.endswith("style") and token in known.SYMBOLS:
            return ""
        if self.basic and token == r"\bmod":
            return self._word(r"\text", " mod ")
        if self.basic and token in known.NAMED_OPERATORS:
            return self._word(r"\operatorname" + "*" * (token in known.WITH_LIMITS), token[1:])
        if (
            token in known.SYMBOLS
            or token in known.OPERATORS
            or re.fullmatch(r"[a-zA-Z0-9+*=<>,;:!?-]", token)
        ):
            return token
        if token in known.ARGUMENTS:
            return self._command(token)
        if token in known.TEXTS:
            return self._text(known.TEXTS[token], self._raw())
        if token in known.SWITCHES:
            self.tokens.append("{")
            return self._alphabet(
                known.SWITCHES[token], lambda: f"{{{self._take('{') and self._run(closer)}}}"
            )
        if token in known.SIZES or token == r"\middle":
            delimiter = self._delimiter(token)
            size = r"\big" if token == r"\middle" else token
            return "" if delimiter == "." else f"{size * (not self.basic)}{delimiter}"
        if token in known.TRANSPARENT:
            return f"{{{self._argument()}}}"
        if token in known.IGNORED:
            return ""
        if token[0] == "\\":
            return self._special(token, closer)
        if token in _HINTS:
            self.refuse(_HINTS[token])
        if markup := mathematics(token):
            return markup if re.fullmatch(r"\\[a-zA-Z]+", markup) else f"{{{markup}}}"
        while (
            token[0].isalpha()
            and self._peek().isalpha()
            and not (self._peek().isascii() or mathematics(self._peek()))
        ):
            token += self.tokens.pop()
        return self._word(r"\text", token)

    def _special(self, token: str, closer: str) -> str:
        match token[1:]:
            case space if space.isspace():
                return r"\;"
            case "$":
                return self._word(r"\text", "$")
            case "begin":
                return self._environment()
            case "left":
                left, inner = self._delimiter(token), self._run()
                self._expect(r"\right", r"a \left has no \right")
                right = self._delimiter(r"\right")
                if self.basic and {left, right} & {"/", r"\backslash"}:
                    return f"{{{left.strip('.')} {inner}{right.strip('.')}}}"
                return rf"\left{left}{' ' * left[-1].isalpha()}{inner}\right{right}"
            case "not" if self._ahead() in known.NEGATIONS:
                return known.NEGATIONS[self.tokens.pop()]
            case "eqref" | "ref":
                self.refuse(r"equations have no labels here. Number one with \tag{3}, and refer to it as (3)")
            case "operatorname":
                star = "*" * self._take("*")
                name = re.sub(r"\\(?:mathrm|text|rm)\b|[{}\s]", "", typed := self._raw())
                if not re.fullmatch(r"(?:[a-zA-Z0-9.-]|\\[,;])+", name):
                    return self._text(r"\text", typed)
                if self.basic:
                    return self._word(token + star, re.sub(r"\\[,;]", " ", name))
                return rf"\operatorname{star}{{{name}}}"
            case "mathop":
                return f"{{{self._argument()}}}" if self.basic else rf"\mathop{{{self._argument()}}}"
            case "substack":
                self._expect("{", "an argument is missing")
                rows = self._rows(1)
                self._expect("}", "a { is never closed")
                return _within("array", rows, "c") if self.basic else rf"\substack{{{_joined(rows)}}}"
            case "tag":
                self._take("*")
                return r"\qquad" + self._text(r"\text", f"({self._raw()})")
            case "hspace":
                self._take("*")
                return "" if "-" in self._raw() else r"\quad"
            case "color" | "textcolor":
                if (colour := self._raw().strip()) not in known.COLOURS:
                    self.refuse(f"the colours are {', '.join(sorted(known.COLOURS))}")
                inner = self._run(closer) if token == r"\color" else self._argument()
                return f"{{{inner}}}" if self.basic else rf"{{\color{{{colour}}}{{{inner}}}}}"
            case _ if token in known.DROPPED:
                self._raw()
                return ""
        self._unknown(token)

    def _unknown(self, command: str) -> NoReturn:
        self.refuse(
            f"{printable(command)} is not one of the commands of mathematics that pass through. "
            r"If it is a macro of your own, define it above with \newcommand",
            UnknownCommandError,
        )

    def _command(self, command: str) -> str:
        if command in known.ALPHABETS:
            return self._alphabet(command, self._argument)
        markup = command
        if command in known.WITH_OPTION and self._take("["):
            option = self._run("]")
            self._expect("]", "a [ is never closed")
            markup += f"[{option}]" if option.isalnum() else f"[{{{option}}}]"
        for _ in range(known.ARGUMENTS[command]):
            argument = self._argument()
            is_bare = argument[0] == "\\" and known.ARGUMENTS[command] == 1
            markup += argument if argument[0] == "{" or is_bare else f"{{{argument}}}"
        return markup

    def _alphabet(self, command: str, read: Callable[[], str]) -> str:
        # Each \boldsymbol within another would make TeX do four times the work.
        was_bold, self.is_bold = self.is_bold, self.is_bold or command == r"\boldsymbol"
        argument = read()
        self.is_bold = was_bold
        argument = argument if argument[0] == "{" else f"{{{argument}}}"
        if was_bold and command == r"\boldsymbol":
            return argument
        # These fonts have only capitals, and other signs in the places of small letters and digits.
        if command in (r"\mathbb", r"\mathcal", r"\mathscr") and re.fullmatch(r"{[a-z0-9]+}", argument):
            command = r"\mathbf" if command == r"\mathbb" else r"\mathit"
        return command + argument

    def _delimiter(self, command: str) -> str:
        token = {"<": r"\langle", ">": r"\rangle"}.get(self._ahead(), self._peek())
        if token not in known.DELIMITERS:
            self.refuse(f"{command} needs a bracket after it")
        self.tokens.pop()
        return token

    def _word(self, command: str, text: str) -> str:
        self.words += [(command, text)] * bool(text)
        return "\0" * bool(text)

    def _text(self, command: str, typed: str) -> str:
        """Words, among which there may be mathematics again."""
        markup = text = ""
        outer, self.tokens = self.tokens, _TOKEN.findall(typed)[::-1]
        while self.tokens:
            token = self.tokens.pop()
            if token in ("$", r"\("):
                closer = "$" if token == "$" else r"\)"
                markup += self._word(command, text) + f"{{{self._run(closer)}}}"
                self._expect(closer, f"a {token} is never closed")
                text = ""
            elif token.isspace() or re.fullmatch(r"~|\\(?:[\s,;:]|q?quad)", token):
                text += " "
            elif re.fullmatch(r"\\[#$%&_{}]|[^\\{}].*", token):
                text += token.removeprefix("\\")
            elif token in (r"\dots", r"\ldots"):
                text += "…"
            elif token in known.TEXTS or token in known.SWITCHES or token in known.IGNORED:
                self._ahead()
            elif token[0] == "\\":
                self._unknown(token)
        self.tokens = outer
        markup += self._word(command, text)
        return markup if len(markup) == 1 else f"{{{markup}}}"

    def _rows(self, most_columns: int = MOST_CHARACTERS, has_rules: bool = False) -> list[list[str]]:
        rows: list[list[str]] = []
        while True:
            rule = ""
            while has_rules and self._take(r"\hline"):
                rule = r"\hline " * (not self.basic)
            row = [self._run()]
            while self._take("&"):
                row.append(self._run())
            if len(row) > most_columns:
                self.refuse(f"a row has {len(row)} columns, where there is room for {most_columns}")
            # TeX would read these as options of the row before.
            row[0] = (
                rule + "{}" * (bool(self.depth or rows or len(row) > 1) and row[0][:1] in ("[", "*")) + row[0]
            )
            rows.append(row)
            if not self._take("\\\\"):
                return rows[:-1] if len(rows) > 1 and row == [""] else rows
            self._skip(rf"\*?\[{_LENGTH}\]")

    def _environment(self) -> str:
        name = self._raw().strip()
        kind = name.removesuffix("*")
        if kind not in known.ENVIRONMENTS:
            self.refuse(f"{printable(name)} is not one of the environments of mathematics that pass through")
        columns = ""
        if kind == "array" or kind.startswith("align") or name != kind:
            self._skip(r"\[[tbclr]\]" if kind != "align" else "$^")
        if kind in ("array", "alignat", "alignedat"):
            columns = re.sub(r"\s|@{[^{}]*}", "", self._raw())
        if kind == "array" and not re.fullmatch(r"\|*(?:[lcr]\|*){1,50}", columns):
            self.refuse("the columns of an array are l, c and r, with | between them")
        limits = {"array": len(columns.replace("|", "")), "cases": 2, "dcases": 2, "eqnarray": 3}
        self.depth += 1
        rows = self._rows(limits.get(kind, 50), kind == "array" or kind in known.MATRICES)
        self.depth -= 1
        if not (self._take(r"\end") and self._raw().strip() == name):
            self.refuse(rf"\begin{{{name}}} has no \end{{{name}}}")
        count = max(map(len, rows))
        if kind in known.DISPLAYS:
            return self._display(
                [[row[0], " ".join(row[1:])] for row in rows] if kind == "eqnarray" else rows
            )
        if kind == "array":
            return _within("array", rows, columns.replace("|", "") if self.basic else columns)
        if kind in known.MATRICES and (count > _MOST_COLUMNS or self.basic or r"\hline" in _joined(rows)):
            (left, right), array = known.MATRICES[kind], _within("array", rows, "c" * count)
            return rf"\left{left}{array}\right{right}" if left else array
        return _within(kind.removeprefix("d"), rows)

    def _display(self, rows: list[list[str]]) -> str:
        count = max(map(len, rows))
        if count == len(rows) == 1:
            return rows[0][0]
        rows[0][0] = "{}" * rows[0][0].startswith("[") + rows[0][0]
        if self.basic:
            # An empty group keeps the space before a sign that starts a cell.
            rows = [[*row, *[""] * (count - len(row))] for row in rows]
            rows = [[row[0] or "{}", *("{}" + cell for cell in row[1:])] for row in rows]
            return _within("array", rows, ("rl" * count)[:count] if count > 1 else "c")
        return _within("aligned" if count > 1 else "gathered", rows)


def _joined(rows: list[list[str]]) -> str:
    return r" \\ ".join(" & ".join(row) for row in rows)


def _within(name: str, rows: list[list[str]], columns: str = "") -> str:
    return rf"\begin{{{name}}}{f'{{{columns}}}' * bool(columns)} {_joined(rows) or '{}'} \end{{{name}}}"
