"""One style for all the numbers of a table's column."""

from collections.abc import Mapping
from typing import NamedTuple

from exactreg.document.blocks import Reported
from exactreg.document.expressions import Number, Value
from exactreg.document.figures import (
    LONGEST_DECIMAL,
    SMALLEST_PLAIN_POWER,
    Figure,
    Style,
    equals_decimal,
    figure_of,
    from_decimal,
    is_floating,
    short_fraction,
    unlike_a_whole,
)
from exactreg.errors import UndecidedError
from exactreg.numbers import Real, known_rational, to_decimal
from exactreg.numbers.precision import MAX_DIGITS

# To share its places, a column gives its larger numbers up to this many more digits than were asked for.
# A rough figure of two or three digits gets fewer.
EXTRA_DIGITS = 9
# Of a floating-point number, extra digits stop this far short of its precision.
_DOUBTFUL_DIGITS = 5
_WRITTEN_OUT = 8  # The power of ten from which a journal's figure takes an exponent.


class Column(NamedTuple):
    """Figures by row, and the short exact forms of those that are set as decimals among rounded ones."""

    figures: dict[int, Figure]
    exact: dict[int, Figure]


def in_one_style(
    numbers: Mapping[int, Number | Value],
    figures: Mapping[int, Figure],
    style: Style,
    *,
    among_rounded: bool,
    alike: bool,
) -> Column:
    """The `figures` that the numbers would have alone, made all fractions, all decimals or all scientific.

    Fractions give way to decimals in a table that is `among_rounded` numbers anyway. Numbers that are not
    `alike`, such as a sum of squares above a p-value, keep their own digits.
    """
    shown = dict(figures)
    if not shown or (style.fractions and not alike):
        return Column(shown, {})
    # A number that was given its places keeps them.
    free = {
        i: number if isinstance(number, Number) else _Bare(number)
        for i, number in numbers.items()
        if shown[i].body[0].isdigit() and not (isinstance(number, Number) and number.places is not None)
    }
    if not any(shown[i].rounded for i in free):
        if any(shown[i].denominator for i in free):
            if (style.fractions or not among_rounded) and (fractions := _fractions(free, style)):
                return Column(shown | fractions, {})
        elif not alike:
            return Column(shown, {})
        elif all(shown[i].exponent is None for i in free):
            return Column(shown | _padded(free, shown), {})
    exact = {}
    for i, number in list(free.items()):
        figure = shown[i]
        if figure.rounded:
            continue
        if figure.body == "0" or not (figure.denominator or (alike and type(number.value) is not int)):
            del free[i]
            continue
        exact[i] = figure
        shown[i] = figure_of(Number(number.value, style.digits), style)
    if alike and len(free) > 1:
        shown |= _decimals({i: number for i, number in free.items() if shown[i].body != "0"}, shown, style)
    for i, number in free.items():
        if "." not in shown[i].body:
            shown[i] = unlike_a_whole(number.value, style, shown[i])
    if not any(figure.rounded for figure in shown.values()):
        return Column(shown, {})
    return Column(shown, {i: figure for i, figure in exact.items() if figure != shown[i]})


def reported(cell: Reported, style: Style) -> Figure:
    """Thousands and millions are written out, as journals write them."""
    if style.fractions and known_rational(cell.value) is not None:
        figure = figure_of(cell.value, style)
    else:
        figure = figure_of(Number(cell.value, style.digits, cell.places), style)
        if figure.rounded and cell.places is None and 0 < (figure.exponent or 0) < _WRITTEN_OUT:
            figure = figure_of(Number(cell.value, places=1), style)
        elif cell.places is None:
            figure = unlike_a_whole(cell.value, style, figure)
    return figure._replace(stars=cell.stars, bracketed=cell.bracketed)


class _Bare(NamedTuple):
    """A value read as a Number is, at a fraction of the cost of making one."""

    value: Value
    digits: int | None = None


def _fractions(numbers: Mapping[int, Number | _Bare], style: Style) -> dict[int, Figure]:
    """Every number as a fraction, or nothing if one would be too long."""
    figures = {}
    for i, number in numbers.items():
        value = known_rational(number.value)
        if value is None or (figure := short_fraction(value, style)) is None:
            return {}
        figures[i] = figure
    return figures


def _padded(numbers: Mapping[int, Number | _Bare], figures: Mapping[int, Figure]) -> dict[int, Figure]:
    """Exact decimals, with zeros up to the places of the longest. Counts stay whole."""
    parts = {i: figures[i].body.partition(".") for i in numbers if type(numbers[i].value) is not int}
    places = max([len(decimals) for _, _, decimals in parts.values()], default=0)
    return {
        i: Figure(f"{whole}.{decimals.ljust(places, '0')}", figures[i].negative)
        for i, (whole, _, decimals) in parts.items()
        if places
    }


def _decimals(
    numbers: Mapping[int, Number | _Bare], figures: Mapping[int, Figure], style: Style
) -> dict[int, Figure]:
    """The same places for all if their sizes allow it, and otherwise an exponent for each."""
    if not numbers:
        return {}
    powers = {i: _power(figures[i]) for i in numbers}
    asked = {i: number.digits or style.digits for i, number in numbers.items()}
    digits = max(asked.values())
    places = max(1, *[asked[i] - 1 - powers[i] for i in numbers])
    most = min(
        digits + min(EXTRA_DIGITS, 3 * digits // 2),
        *[_held_digits(number.value) for number in numbers.values()],
    )
    longest = max(powers.values()) + 1 + places
    is_plain = min(powers.values()) >= SMALLEST_PLAIN_POWER and longest <= max(digits, most)
    restyled = {}
    for i, number in numbers.items():
        figure, wanted = figures[i], powers[i] + 1 + places if is_plain else digits
        if figure.rounded and wanted == asked[i] and is_plain == (figure.exponent is None):
            continue
        try:
            decimal = to_decimal(number.value, wanted)
            if is_plain and decimal.adjusted() < powers[i]:
                # Fewer digits had carried it up to a power of ten.
                decimal = to_decimal(number.value, wanted - 1)
        except UndecidedError:
            continue
        exact = None if type(number.value) is Real else known_rational(number.value)
        rounded = exact is None or not equals_decimal(exact, decimal)
        if is_plain:
            restyled[i] = Figure(f"{decimal.copy_abs():.{places}f}", decimal.is_signed(), rounded)
        else:
            restyled[i] = from_decimal(decimal, rounded, is_plain=False)
    return restyled


def _power(figure: Figure) -> int:
    """The power of ten of a decimal's first digit."""
    if figure.exponent is not None:
        return figure.exponent
    whole, _, decimals = figure.body.partition(".")
    return len(whole) - 1 if whole != "0" else len(decimals.lstrip("0")) - len(decimals) - 1


def _held_digits(value: Value) -> int:
    """How many digits of the value may be shown unasked."""
    if not is_floating(value):
        return MAX_DIGITS
    return int(getattr(getattr(value, "context", None), "dps", LONGEST_DECIMAL)) - _DOUBTFUL_DIGITS
