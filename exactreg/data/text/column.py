"""A column of text becomes numbers, truth values or a factor, or is refused at the cell to blame."""

import re
import reprlib
import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.arithmetic.denominators import from_fractions
from exactreg.data.scaling import scaled_decimals
from exactreg.data.text import lookalikes
from exactreg.data.text.cells import Cells
from exactreg.data.text.decimals import Decimals, parse_decimals, plain_decimals
from exactreg.data.text.notation import NumberNotation, plain_spellings
from exactreg.data.variables import Categorical, Holding, Numeric, Origin, factor, if_any, logical
from exactreg.errors import ExactregError
from exactreg.numbers.text import decimal_parts, decimal_value, parse_number

_TRUTH = dict.fromkeys(["TRUE", "True", "true", "T"], True) | dict.fromkeys(
    ["FALSE", "False", "false", "F"], False
)
# Both are more than a factor may have levels, so such a column is refused in any case.
_MOST_WORDS_EXAMINED = 10_000
_MOST_WITNESS_WORDS = 2500


def is_word(text: str) -> bool:
    """Whether this is neither a number nor a truth value."""
    return text not in _TRUTH and not plain_spellings(text)


class _Classified(NamedTuple):
    """The plain decimals and what is missing. The other `rows` hold texts[codes]."""

    decimals: Decimals
    missing: np.ndarray
    rows: np.ndarray
    codes: np.ndarray
    texts: list[str | None]

    def first_row(self, text: str | None) -> int:
        return self.rows[np.argmax(self.codes == self.texts.index(text))]


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Stripped cells, and the conventions to read them by."""

    cells: Cells
    notation: NumberNotation

    def __len__(self) -> int:
        return len(self.cells)

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        return self.read_with_mark(origin)[0]

    @property
    def holds(self) -> Holding:
        cells = self.cells
        first = cells.buffer[cells.starts]
        if ((cells.lengths > 1) & (first <= ord("0"))).any() or not (found := plain_decimals(cells, ".")):
            return "cells"
        return "cells" if np.any(found[1]) else "plain integers"

    def marked_missing(self) -> np.ndarray:
        """Which cells are empty, or hold just a word that means missing."""
        missing = self.cells.lengths == 0
        for word in self.notation.missing:
            missing[self.cells.equal_to(word)] = True
        return missing

    def _classified(self) -> _Classified:
        decimals = parse_decimals(self.cells)
        missing = self.marked_missing()
        if missing.any():
            for field in decimals:
                field[missing] = 0

        # What is left is looked at in Python, once for each distinct text.
        rows = np.flatnonzero(~decimals.valid & ~missing)
        codes, texts = self._labels(self.cells.take(rows))
        missing[rows] = np.array([text is None for text in texts], bool)[codes]
        return _Classified(decimals, missing, rows, codes, texts)

    def read_with_mark(self, origin: Origin) -> tuple[Numeric | Categorical, str | None]:
        """The column, and its decimal mark if any number depends on one."""
        if plain := self._read_plain():
            return plain
        decimals, missing, rows, codes, texts = cells = self._classified()
        words = [
            text for text in texts if text is not None and (text[:1].isalpha() or not plain_spellings(text))
        ]
        fractions = [] if words else [text for text in texts if text and "/" in text]
        has_numbers = bool(decimals.valid.any()) or len(words or fractions) < len(texts) - texts.count(None)

        def refusal(text: str, complaint: str) -> ExactregError:
            return origin.refusal(cells.first_row(text), text, complaint)

        if not words:
            if not self.notation.fractions and (label := lookalikes.first_label(fractions, has_numbers)):
                advice = (
                    f"For labels, write factor({origin.name}). For numbers, give each part a column, "
                    "and divide them in the formula if that is meant."
                )
                raise refusal(label[0], f"{label[1]} {advice}")
            column, mark = self._numbers(cells, origin)
            return Numeric(column, if_any(missing), "fraction" if fractions else "exact"), mark

        words = words[:_MOST_WORDS_EXAMINED]
        if fault := lookalikes.first_lookalike(words, has_numbers):
            raise refusal(*fault)
        if has_numbers:
            raise refusal(words[0], self._stray_word_complaint(words[0], cells.first_row(words[0]), origin))
        all_codes = np.full(len(self), -1)
        all_codes[rows] = codes
        if all(word in _TRUTH for word in words):
            truths = np.array([_TRUTH.get(text or "", False) for text in [*texts, None]])
            return logical(truths[all_codes], missing), None
        if self.notation.delimiter and (pair := lookalikes.respelled(words)):
            advice = f"Spell them alike, or write factor({origin.name}) if they are different levels."
            raise refusal(pair[1], f"looks like another spelling of {pair[0]!r}. {advice}")
        return factor(all_codes, texts, sort=True), None

    def _read_plain(self) -> tuple[Numeric, str | None] | None:
        """The usual column, quickly. None if any cell, or the decimal mark, needs a closer look."""
        notation = self.notation
        mark = notation.decimal or ("," if notation.delimiter == ";" else ".")
        may_hide_gaps = any(map(str.isdigit, "".join(notation.missing)))
        if may_hide_gaps or not (found := plain_decimals(self.cells, mark)):
            return None
        mantissas, places = found
        has_mark = places > 0
        shown = notation.decimal or (mark if has_mark.any() else None)
        # With three decimals throughout, the mark might separate thousands.
        if shown and not notation.decimal and not (has_mark & (places != 4)).any():
            sizes = abs(mantissas[has_mark])
            if sizes.min() >= 10**3 and sizes.max() < 10**6:
                return None
        exponents = has_mark - places
        column = scaled_decimals(mantissas, exponents)
        return Numeric(column, if_any(self.cells.starts == self.cells.ends)), shown

    def witnesses(self) -> list[int]:
        """The first row of each word and sort of number. These are read or refused as the column is."""
        decimals, _, rows, codes, texts = self._classified()
        plain = np.flatnonzero(decimals.valid)
        sorts = decimals.marks[plain] * np.uint8(2) + decimals.doubtful[plain]
        found = {0, *plain[np.unique(sorts, return_index=True)[1]].tolist()}
        spelt: dict[Hashable, int] = {}
        words: dict[str, int] = {}
        denominators: dict[str, int] = {}
        for text, row in zip(texts, rows[np.unique(codes, return_index=True)[1]].tolist()):
            if text and (spellings := plain_spellings(text)):
                plainly = spellings.values()
                slash = lookalikes.slashed(text) if "/" in text else None
                sort = (*spellings, len(set(plainly)), *map(_is_refused, plainly), slash and slash[:2])
                spelt.setdefault(sort, row)
                if slash and len(denominators) < 2:
                    denominators.setdefault(slash.denominator, row)
            elif text:
                words.setdefault(text, row)
                if len(words) > _MOST_WITNESS_WORDS:
                    break
        return sorted({*found, *spelt.values(), *words.values(), *denominators.values()})

    def read_labels(self, origin: Origin) -> Categorical:
        codes, texts = self._labels(self.cells)
        for code, text in enumerate(texts):
            if text and text[0] in "#E" and re.fullmatch(lookalikes.SPREADSHEET_ERROR, text):
                complaint = lookalikes.lookalike_complaint(text) or ""
                raise origin.refusal(int(np.argmax(codes == code)), text, complaint)
        return factor(codes, texts, sort=True)

    def _labels(self, cells: Cells) -> tuple[np.ndarray, list[str | None]]:
        """Codes and distinct texts, with None for those that mean missing."""
        codes, texts = cells.distinct()
        quote = '""' if self.notation.delimiter else '"'
        labels = (unicodedata.normalize("NFC", text.strip().replace(quote, '"')) for text in texts)
        return codes, [None if not label or label in self.notation.missing else label for label in labels]

    def _stray_word_complaint(self, word: str, row: int, origin: Origin) -> str:
        advice = f"If the column is a factor, write factor({origin.name})."
        if self.notation.delimiter:
            advice += f" If the cell means missing, pass {self.notation.option('missing', word[:40])}."
            kind = "holds units" if row == 0 else "is not data"
            advice += f" If the line {kind}, leave it out with drop= (--drop)."
        return f"is not a number, but other cells of the column are. {advice}"

    def _numbers(self, cells: _Classified, origin: Origin) -> tuple[Column, str | None]:
        """The column and its decimal mark, where every text is a number."""
        (_, mantissas, exponents, marks, doubtful), missing, rows, codes, texts = cells
        spellings = [plain_spellings(text or "0") for text in texts]
        marks[rows] = np.array([ord(*each) if len(each) == 1 else 0 for each in spellings], np.uint8)[codes]
        for code, each in enumerate(spellings):
            # Such as 1,234 after a Unicode minus.
            if len(set(each.values())) > 1:
                marks[rows[codes == code]] = ord("." if "." in each["."] else ",")
                doubtful[rows[codes == code]] = True
        shown = self._decimal_mark(marks, doubtful, missing, origin)
        mark = shown or "."
        exponents[doubtful & (marks != ord(mark))] = 0

        parts, fractions = [], {}
        for code, each in enumerate(spellings):
            try:
                if (found := decimal_parts(each[mark])) is None:
                    fractions[code] = parse_number(each[mark])
            except ExactregError as error:
                text = texts[code]
                raise origin.refusal(cells.first_row(text), text, f"is refused. {error}") from None
            parts.append(found or (0, 0))
        if parts:
            if max(abs(mantissa) for mantissa, _ in parts) >= 2**63:
                mantissas = mantissas.astype(object)
            mantissas[rows], exponents[rows] = np.array(parts, mantissas.dtype)[codes].T
        if not fractions:
            return scaled_decimals(mantissas, exponents), shown
        values: list[Fraction] = list(map(decimal_value, mantissas.tolist(), exponents.tolist()))
        for row, code in zip(rows.tolist(), codes.tolist()):
            values[row] = fractions.get(code, values[row])
        return from_fractions(values), shown

    def _decimal_mark(
        self, marks: np.ndarray, doubtful: np.ndarray, missing: np.ndarray, origin: Origin
    ) -> str | None:
        """The one decimal mark that the column, the options and the rest of the file allow."""
        written = {mark: rows for mark in ".," if (rows := marks == ord(mark)).any()}
        certain = {mark: rows for mark in written if (rows := written[mark] & ~doubtful).any()}

        def refusal(rows: np.ndarray, complaint: str) -> ExactregError:
            row = int(rows.argmax())
            return origin.refusal(row, self.cells.text(row), complaint)

        if declared := self.notation.decimal:
            for mark in certain.keys() - {declared}:
                raise refusal(certain[mark], f"is not a number with the decimal mark {declared!r}.")
            return declared
        if len(certain) == 2:
            row = int(certain["."].argmax())
            other = f"{reprlib.repr(self.cells.text(row))} at {origin.place(row)}"
            raise refusal(certain[","], f"has a decimal comma, but {other} has a decimal point.")
        unsure = [mark for mark in written if mark not in certain]
        beside_whole = bool(((marks == 0) & ~missing).any())
        allowed = set(certain).union(*(self.notation.likely_marks(mark, beside_whole) for mark in unsure))
        if unsure and len(allowed) != 1:
            choices = " or ".join(self.notation.option("decimal", mark) for mark in ".,")
            advice = f"Name the decimal mark: {choices}." if self.notation.delimiter else "Write it plainly."
            raise refusal(
                written[unsure[-1]],
                f"is ambiguous: {unsure[-1]!r} could be the decimal mark or a thousands separator. {advice}",
            )
        return allowed.pop() if allowed else None


def _is_refused(spelling: str) -> bool:
    try:
        if decimal_parts(spelling) is None:
            parse_number(spelling)
    except ExactregError:
        return True
    return False
