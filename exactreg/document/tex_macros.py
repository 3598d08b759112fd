"""A user's own macros, written out before any formula is read. TeX never sees their definitions."""

import re
from typing import NamedTuple

from exactreg.document.tex_checking import MOST_CHARACTERS, UnknownCommandError, checked
from exactreg.errors import ExactregError

DEFINING = r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator)(?![a-zA-Z])"
_HEAD = re.compile(
    rf"(?P<kind>{DEFINING})(?P<star>\*?)\s*(?P<brace>{{)?\s*(?P<name>\\[a-zA-Z]+)\s*(?(brace)}})"
    r"\s*(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^][]*)\])?)?"
)
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SPACES = re.compile(r"\s*")
_OPTION = re.compile(r"\s*\[([^][]*)\]")
_MOST_USES = 1000  # In one formula.


class _Macro(NamedTuple):
    count_of_arguments: int
    default: str | None
    body: str


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}

    def define(self, text: str, start: int) -> int:
        """Learn the definition that starts here, and give its end."""
        head, body, end = _definition(text, start)
        if re.search(DEFINING, body):
            raise ExactregError(f"The macro {head['name']} cannot define another.")
        if "Operator" in head["kind"]:
            body = rf"\operatorname{head['star']}{{{body}}}"
        body = re.sub(r"\\(?:ensuremath|xspace)(?![a-zA-Z])", "", " ".join(body.split()))
        # A body may be half of a formula, but a command such as \input is refused even if never used.
        try:
            checked(self.expanded(re.sub(r"#\d", " x", body)))
        except UnknownCommandError as error:
            raise ExactregError(f"In the macro {head['name']}: {error}") from None
        except ExactregError:
            pass
        if "provide" not in head["kind"] or head["name"] not in self._macros:
            self._macros[head["name"]] = _Macro(int(head["count"] or 0), head["default"], body)
        return end

    def expanded(self, text: str) -> str:
        """The text with each macro written out, and without any definitions, which hold from there on."""
        if not self._macros and not re.search(DEFINING, text):
            return text
        at, uses, longest = 0, 0, len(text) + MOST_CHARACTERS
        while token := _TOKEN.search(text, at):
            at = token.end()
            if re.match(DEFINING, token[0]):
                at, text = token.start(), text[: token.start()] + text[self.define(text, token.start()) :]
            elif macro := self._macros.get(token[0]):
                body, end = _called(macro, text, at, token[0])
                at, text = token.start(), _joined([text[: token.start()], body, text[end:]])
                if (uses := uses + 1) > _MOST_USES or len(text) > longest:
                    raise ExactregError(f"The macro {token[0]} uses itself, or grows too long.")
        return text


def definition_end(text: str, start: int) -> int:
    return _definition(text, start)[2]


def _definition(text: str, start: int) -> tuple[re.Match[str], str, int]:
    head = _HEAD.match(text, start)
    if not head or not text.startswith("{", _after_spaces(text, head.end())):
        raise ExactregError(r"Define a macro as in \newcommand{\norm}[1]{\lVert #1 \rVert}.")
    return head, *_argument(text, head.end(), head["name"])


def _called(macro: _Macro, text: str, at: int, name: str) -> tuple[str, int]:
    """The body with the arguments that start here, and their end."""
    arguments = []
    if macro.default is not None:
        option = _OPTION.match(text, at)
        arguments.append(option[1] if option else macro.default)
        at = option.end() if option else at
    while len(arguments) < macro.count_of_arguments:
        argument, at = _argument(text, at, name)
        arguments.append(argument)
    values = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    return _joined([values.get(piece, piece) for piece in re.split(r"(#\d)", macro.body)]), at


def _joined(pieces: list[str]) -> str:
    """A letter must not lengthen the command before it."""
    text = ""
    for piece in pieces:
        text += " " * bool(piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text[-50:])) + piece
    return text


def _after_spaces(text: str, at: int) -> int:
    spaces = _SPACES.match(text, at)
    return spaces.end() if spaces else at


def _argument(text: str, at: int, name: str) -> tuple[str, int]:
    """One token, or what a pair of braces holds, and its end."""
    start, depth = _after_spaces(text, at), 0
    for token in _TOKEN.finditer(text, start, start + MOST_CHARACTERS):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth < 0:
            break
        if not depth:
            is_group = token[0] == "}"
            return text[start + is_group : token.end() - is_group], token.end()
    raise ExactregError(f"The macro {name} lacks an argument, or a closing brace.")
