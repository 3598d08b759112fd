"""Columns held in memory: numpy arrays, coded strings and lists of Python values."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from exactreg.arithmetic.columns import Scaled
from exactreg.arithmetic.denominators import from_fractions
from exactreg.arithmetic.listed import Listed
from exactreg.data import variables
from exactreg.data.memory.floats import read_floats
from exactreg.data.scaling import narrowed
from exactreg.data.text.cells import Cells
from exactreg.data.text.column import TextColumn, is_word
from exactreg.data.text.lookalikes import lookalike_complaint
from exactreg.data.text.notation import DEFAULT_MISSING, NumberNotation
from exactreg.data.variables import Categorical, Holding, Numeric, Origin, RawColumn, if_any
from exactreg.errors import ExactregError
from exactreg.numbers import Exact, Real
from exactreg.numbers.text import exact_number, plain_number, typed_limit

_NONE = type(None)
_FEW_TEXTS = 1_000
_SHORT_INTEGER = typed_limit(np.float64)  # Below this, an integer means the same as its float.


class SymbolsFoundError(ExactregError):
    """The data hold a sympy expression where a number is needed."""


def is_symbolic(value: object) -> bool:
    """Whether this is a sympy expression other than a plain number."""
    return getattr(value, "is_Number", None) is False and hasattr(value, "as_coeff_Mul")


def is_machine_float(dtype: np.dtype) -> bool:
    return dtype.kind == "f" and dtype.itemsize <= 8


@dataclass(frozen=True, eq=False)
class NumberArray:
    """Booleans, integers or machine floats. The values at missing rows are ignored."""

    values: np.ndarray
    missing: np.ndarray | None = None
    holds = "numbers"

    def __len__(self) -> int:
        return len(self.values)

    def read(self, origin: Origin, floats: str) -> Numeric:
        values, missing = self.values, if_any(self.missing)
        if missing is not None:
            values = values.copy()
            values[missing] = np.nan if values.dtype.kind == "f" else 0
            missing = missing.copy()
        if values.dtype.kind == "f":
            return read_floats(values[:, None], [origin], floats)[0]
        if values.dtype.kind == "b":
            return variables.logical(values.copy(), missing)
        return Numeric(Scaled(narrowed(values)), missing)

    def read_labels(self, origin: Origin) -> Categorical:
        masked = np.ma.array(self.values, mask=False if self.missing is None else self.missing)
        return Values(masked.tolist()).read_labels(origin)


@dataclass(frozen=True, eq=False)
class Levels:
    """A column declared as a factor by its frame. Code -1 is missing."""

    codes: np.ndarray
    labels: Sequence[str]
    sort: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    def read(self, origin: Origin, floats: str) -> Categorical:
        return self.read_labels(origin)

    def read_labels(self, origin: Origin) -> Categorical:
        return variables.factor(self.codes, self.labels, sort=self.sort)


@dataclass(frozen=True, eq=False)
class Strings:
    """The strings texts[codes], each of which is read only once. Code -1 is missing."""

    codes: np.ndarray
    texts: Sequence[str]
    holds = "text"

    def __len__(self) -> int:
        return len(self.codes)

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        if len(self.texts) <= _FEW_TEXTS and all(map(_is_plain_word, self.texts)):
            return variables.factor(self.codes, self.texts, sort=True)
        found = self._distinct().read(self._first_rows(origin), floats)
        if isinstance(found, Categorical):
            return self._spread(found)
        assert found.missing is not None
        rows = self.codes % (len(self.texts) + 1)
        return replace(found, column=found.column.take(rows), missing=if_any(found.missing[rows]))

    def read_labels(self, origin: Origin) -> Categorical:
        return self._spread(self._distinct().read_labels(self._first_rows(origin)))

    def _distinct(self) -> TextColumn:
        """One cell for each text, and an empty one at the end for code -1."""
        cells = Cells.from_texts([*self.texts, ""]).stripped()
        # Memory has its own marks for a gap, so "NA" is one only where it cannot be a level.
        if any(len(cells.equal_to(word)) for word in DEFAULT_MISSING):
            others = [text for text in map(str.strip, self.texts) if text and text not in DEFAULT_MISSING]
            if not others or any(map(is_word, others)):
                return TextColumn(cells, NumberNotation(missing=()))
        return TextColumn(cells, NumberNotation())

    def _first_rows(self, origin: Origin) -> Origin:
        return Origin(origin.name, lambda code: origin.place(int(np.argmax(self.codes == code))))

    def _spread(self, found: Categorical) -> Categorical:
        codes = found.codes[self.codes]
        return Categorical(codes, found.levels, if_any(codes < 0))


@dataclass(frozen=True, eq=False)
class Values:
    """Python objects of any types."""

    values: Sequence[object]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def holds(self) -> Holding:
        return "text" if any(issubclass(kind, str) for kind in set(map(type, self.values))) else "numbers"

    def read(self, origin: Origin, floats: str) -> Numeric | Categorical:
        if source := _of_one_kind(self.values):
            return source.read(origin, floats)
        values = [None if _is_missing(value) else plain_number(value) for value in self.values]
        # A Decimal is read as its text, whose length tells whether it was computed.
        values = [str(value) if isinstance(value, Decimal) else value for value in values]
        if source := _of_one_kind(values):
            return source.read(origin, floats)
        return _read_mixture(values, origin, floats)

    def read_labels(self, origin: Origin) -> Categorical:
        texts = ["" if _is_missing(value) else label(value) for value in self.values]
        return Strings(*variables.distinct(texts)).read_labels(origin)


def _is_plain_word(text: str) -> bool:
    """Whether a column of such texts is a factor of them as they stand, with nothing to ask or to clean."""
    is_clean = text[:1].isalpha() and text.isascii() and text.isprintable() and not text.endswith(" ")
    return is_clean and text not in DEFAULT_MISSING and is_word(text) and not lookalike_complaint(text)


def label(value: object) -> str:
    """A value of any type as the name of a level."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _is_missing(value: object) -> bool:
    if isinstance(value, Decimal):
        return value.is_nan()
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant", "NaN")


def _of_one_kind(values: Sequence[object]) -> RawColumn | None:
    """The source for values that, apart from None, are all strings, floats, integers or truth values."""
    types = set(map(type, values))
    kinds = types - {_NONE}
    if all(issubclass(kind, str) for kind in kinds):
        codes, texts = variables.distinct(values)
        return Strings(codes, [text or "" for text in texts])
    if kinds == {int, float} and all(abs(v) < _SHORT_INTEGER for v in values if type(v) is int):
        kinds = {float}
    if kinds <= {float, np.float64} or kinds in ({np.float32}, {np.float16}):
        return NumberArray(np.array(values, kinds.pop()))
    truths = kinds <= {bool, np.bool_}
    if not truths and kinds != {int}:
        return None
    missing = np.array([value is None for value in values]) if _NONE in types else None
    filled = values if missing is None else [value or 0 for value in values]
    return NumberArray(np.array(filled, bool if truths else object), missing)


def _read_mixture(values: list[object], origin: Origin, floats: str) -> Numeric:
    """Numbers of several types. The floats of one type are read together, and so are the strings."""
    exact: list[Exact] = [Fraction(0)] * len(values)
    missing = np.array([value is None for value in values])
    groups: dict[type, list[int]] = {}
    for row, value in enumerate(values):
        if isinstance(value, str | float | np.float32 | np.float16):
            kind = next(t for t in (str, float, type(value)) if isinstance(value, t))
            groups.setdefault(kind, []).append(row)
        elif value is not None:
            exact[row] = _exact_value(value, row, origin)

    result = Numeric(Scaled(missing))
    for rows in groups.values():
        within = Origin(origin.name, lambda i, rows=rows: origin.place(rows[i]))  # type: ignore[misc]
        group = [values[row] for row in rows]
        # With one number among them, the strings are refused as they would be in a numeric column.
        part = Values([*group, "0"] if isinstance(group[0], str) else group).read(within, floats)
        assert isinstance(part, Numeric)
        for i, row in enumerate(rows):
            exact[row] = part.fraction(i)
            missing[row] = part.missing is not None and part.missing[i]
        if result.reading != "binary" and part.reading != "exact":
            result = part
    fractions = [value for value in exact if isinstance(value, Fraction)]
    column = from_fractions(fractions) if len(fractions) == len(exact) else Listed(exact)
    return Numeric(column, if_any(missing), result.reading)


def _exact_value(value: object, row: int, origin: Origin) -> Exact:
    if isinstance(value, Real):
        return value
    if is_symbolic(value):
        reason = "is not a rational number. Only ols and wls, in exact arithmetic, take sympy expressions."
        raise SymbolsFoundError(*origin.refusal(row, value, reason).args)
    is_date = hasattr(value, "isoformat") or hasattr(value, "days")
    if is_date or isinstance(value, np.datetime64 | np.timedelta64):
        raise origin.refusal(row, str(value), "is a date or time. Turn it into a number, or use factor().")
    if isinstance(value, numbers.Rational | np.floating) and not isinstance(value, bool):
        return exact_number(value, f"Column {origin.name!r}, {origin.place(row)}")
    raise origin.refusal(row, value, f"is not a rational number. For a factor, write factor({origin.name}).")
