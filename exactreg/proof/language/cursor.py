"""A place in a list of tokens, and errors that point there."""

from exactreg.errors import ExactregError, error_at
from exactreg.proof.language.scope import Token

CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Cursor:
    def __init__(self, source: str, tokens: list[Token]) -> None:
        self.source, self.tokens = source, tokens
        self._next = 0
        self._blamed = tokens[0]  # Where a ShapeError points.

    def _error(self, message: str, token: Token) -> ExactregError:
        return error_at(message, self.source, token.start, token.end)

    def _take(self) -> Token:
        self._next += 1
        return self.tokens[self._next - 1]

    def _peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self._next + ahead, len(self.tokens) - 1)].kind

    def _skip(self, kind: str) -> bool:
        found = self._peek() == kind
        self._next += found
        return found

    def _expect(self, kind: str, what: str = "") -> Token:
        if (token := self._take()).kind != kind:
            raise self._unexpected(token, what or repr(kind))
        return token

    def _unexpected(self, token: Token, what: str) -> ExactregError:
        found = "the text ends" if token.kind == "end" else f"found {self.source[token.start : token.end]!r}"
        return self._error(f"Expected {what}, but {found}.", token)
