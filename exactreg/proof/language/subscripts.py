"""Subscripts in square brackets: entries, rows, columns, slices and deleted rows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from exactreg.proof.language.cursor import Cursor
from exactreg.proof.language.indices import picked
from exactreg.proof.language.scope import Token
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.shapes import ShapeError
from exactreg.proof.syntax.spelling import spell_shape, spell_size
from exactreg.proof.syntax.terms import (
    ONE,
    SCALAR,
    Size,
    Term,
    total,
)

_IN_A_SUBSCRIPT = ("index", "number", "+", "-", "*", ",", ":", "(", ")")


class Subscripts(Cursor):
    def _is_subscript(self, term: Term) -> bool:
        """Whether square brackets follow that hold only indices, sizes and colons."""
        if self._peek() != "[" or term.shape == SCALAR or self.tokens[self._next - 1].kind == "bare":
            return False
        at = self._next + 1
        while (token := self.tokens[at]).kind in _IN_A_SUBSCRIPT or self._is_dimension(token):
            at += 1
        # After a power, as in A^2[n - 1], brackets may be a factor.
        is_marked = any(each.kind in ("index", ",", ":") for each in self.tokens[self._next : at])
        return token.kind == "]" and (is_marked or self.tokens[self._next - 1].kind != "power")

    def _is_dimension(self, token: Token) -> bool:
        return token.kind == "name" and token.text in (*self.scope.dims, *self.scope.sizes)

    def _subscripted(self, term: Term, bracket: Token) -> Term:
        listed = self.tokens[self._next : self._next + 6]
        for length in (1, 2, 3):  # Indices alone mean what they do after an underscore.
            if [each.kind for each in listed[: 2 * length]] == [*["index", ","] * (length - 1), "index", "]"]:
                self._next += 2 * length
                letters = "".join(each.text for each in listed[: 2 * length : 2])
                return self.indices.entry(term, self.indices.slots(letters))
        is_row, deletes = term.shape[0] == ONE, self._peek() == "-"
        if is_row and not any(each.kind == "," for each in self._until_closed()):
            rows, columns = None, self._selector(term.shape[1], bracket)
        else:
            rows, columns = self._selector(term.shape[0], bracket), None
            if self._skip(","):
                columns = self._selector(term.shape[1], bracket)
            elif term.shape[1] != ONE and not deletes:
                raise ShapeError(
                    f"This is {spell_shape(term.shape)}, so its subscript needs two parts, as in X[1,:]."
                )
        self._expect("]", "the end of the subscript")
        return picked(term, rows, columns)

    def _until_closed(self) -> Iterator[Token]:
        return takewhile(lambda token: token.kind != "]", islice(self.tokens, self._next, None))

    def _selector(self, size: Size, bracket: Token) -> Term | None:
        """The columns of an identity that one part of a subscript picks. None is all of them."""
        if self._skip(":"):
            return None
        if self._peek() == "index":
            return self.indices.row(self.indices.slots(self._take().text), size)
        if self._skip("-"):
            letter = self._expect("index", "an index in this subscript, as in X[-i]").text
            if size in self.scope.axes:
                raise ShapeError("No row can be deleted from a balanced layout.")
            return shapes.without(self.indices.index(self.indices.slots(letter)[0], size))
        first = self._position()
        last = self._position() if self._skip(":") else first
        self._blamed = bracket
        before = total([first, Size(-1)])
        try:
            span = shapes.span(before, total([last, before.times(-1)]), total([size, last.times(-1)]))
        except ShapeError as error:
            raise ShapeError(
                f"This subscript must lie from 1 to {spell_size(size)}, and a slice includes both "
                f"ends. {error}"
            ) from None
        return None if size == ONE == span.shape[1] else span

    def _position(self) -> Size:
        with self._deeper():
            term = self._sum()
        self.scope.measure(term, self.limits)
        return self.scope.size(term)
