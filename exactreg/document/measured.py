"""The sizes of typeset mathematics, which TeX and MathML share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from exactreg.document.boxes import EMPTY, PRODUCT, Box, column_widths
from exactreg.document.characters import letter_width, text_width
from exactreg.document.drawing import Drawing
from exactreg.document.expressions import Symbol

# Small type is cut wider than its size suggests.
SCRIPT_SCALE = 0.82
BOLD_SCALE = 1.2
MARK_WIDTHS = {"≈": 1.06, "∞": 1.0, "-": 0.78, "/": 0.5, "∂": 0.6}
OPERATOR_WIDTHS = {"+": 1.23, "-": 1.23, "·": 0.73, ",": 0.45, ";": 0.45, "⇒": 1.56}
# Anything higher than this many lines needs brackets that grow.
TALL = 1.3
# In ems. Hats stop growing, and over more than this would seem to mark one letter.
WIDEST_HAT = 6


class MeasuredDrawing(Drawing):
    """Subclasses give the markup of each construct, as a %-template in `forms` or by a method."""

    forms: Mapping[str, str]
    equation_gap = 1

    @abstractmethod
    def letters(self, letters: str, bold: bool) -> str: ...

    @abstractmethod
    def sign(self, character: str, spaced: bool) -> str: ...

    @abstractmethod
    def brackets(self, body: str, fences: str, tall: bool) -> str: ...

    @abstractmethod
    def array(self, rows: Sequence[Sequence[Box]], align: str) -> str: ...

    def digits(self, text: str) -> Box:
        return Box(self.forms["digits"] % text, 0.5 * len(text) - 0.22 * ("." in text))

    def power_of_ten(self, exponent: int) -> Box:
        power = self.join([self.mark("-")] * (exponent < 0) + [self.digits(str(abs(exponent)))])
        ten = self.script(self.digits("10"), None, power)
        return Box(self.forms["times"] + ten.markup, 0.78 + ten.width)

    def symbol(self, symbol: Symbol) -> Box:
        letters = symbol.letters
        markup = self.letters(letters, symbol.bold)
        width = letter_width(letters) if len(letters) == 1 else self.name(letters).width
        if symbol.accent:
            markup = self.forms[symbol.accent] % markup
        box = Box(markup, max(width, text_width("0")) * (BOLD_SCALE if symbol.bold else 1))
        return self.script(box, self.digits(symbol.index), None) if symbol.index else box

    def mark(self, character: str) -> Box:
        return Box(self.sign(character, False), MARK_WIDTHS.get(character, 0.4))

    def operator(self, character: str) -> Box:
        return Box(self.sign(character, True), OPERATOR_WIDTHS.get(character, 1.34))

    def space(self, width: float) -> Box:
        return Box(self.forms["space"] % width, width) if width else EMPTY

    def between_factors(self, are_letters: bool) -> Box:
        return EMPTY if are_letters else Box(self.forms["thin"], 0.17)

    def script(self, base: Box, lower: Box | None, upper: Box | None) -> Box:
        scripts = [script for script in (lower, upper) if script]
        if not scripts:
            return base
        form = self.forms["both" if lower and upper else "lower" if lower else "upper"]
        markup = form % (base.markup or self.forms["nothing"], *(script.markup for script in scripts))
        width = base.width + SCRIPT_SCALE * max(script.width for script in scripts) + 0.06
        return Box(markup, width, base.height + 0.1 * len(scripts))

    def transpose(self, base: Box, mark: str) -> Box:
        markup = self.forms[mark] % (base.markup or self.forms["nothing"])
        return Box(markup, base.width + (0.65 if mark == "T" else 0.3), base.height)

    def fraction(self, numerator: Box, denominator: Box) -> Box:
        markup = self.forms["fraction"] % (numerator.markup, denominator.markup)
        width = max(numerator.width, denominator.width) + 0.25
        return Box(markup, width, numerator.height + denominator.height, PRODUCT)

    def root(self, radicand: Box) -> Box:
        return Box(self.forms["root"] % radicand.markup, radicand.width + 1.06, radicand.height + 0.2)

    def wide_hat(self, body: Box) -> Box | None:
        if body.width > WIDEST_HAT:
            return None
        return Box(self.forms["wide hat"] % body.markup, body.width, body.height + 0.2)

    def fenced(self, body: Box, fences: str) -> Box:
        tall = body.height > TALL
        return Box(self.brackets(body.markup, fences, tall), body.width + (2.1 if tall else 0.8), body.height)

    def big_sum(self, lower: Box | None, upper: Box | None) -> Box:
        sign = Box(self.forms["sum"], 1.78, 1.5)
        if not (lower or upper):
            return sign
        markup = self.forms["limits"] % ((lower or EMPTY).markup, (upper or EMPTY).markup)
        # Within a line of text the limits stand beside the sign, which is the wider case.
        return Box(markup, self.script(sign, lower, upper).width, 3)

    def matrix(self, rows: Sequence[Sequence[Box]], align: str) -> Box:
        widths = column_widths(rows)
        height = sum(max(cell.height for cell in row) for row in rows)
        return Box(self.array(rows, align), sum(widths) + len(widths) + 1, height)

    def beneath(self, body: Box, note: Box) -> Box:
        markup = self.forms["beneath"].format(body=body.markup, note=note.markup)
        return Box(markup, max(body.width, SCRIPT_SCALE * note.width) + 0.34, body.height + note.height)
