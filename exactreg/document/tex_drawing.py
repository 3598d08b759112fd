"""Mathematics in TeX's language, for LaTeX and for Markdown."""

from collections.abc import Sequence
from types import MappingProxyType

from exactreg.document.boxes import Box
from exactreg.document.characters import text_width
from exactreg.document.displays import Display
from exactreg.document.measured import TALL, MeasuredDrawing
from exactreg.document.tex_characters import MATH, escaped, spelt

FORMS = {
    "digits": "%s",
    "times": r"{\times}",
    "hat": r"\hat{%s}",
    "wide hat": r"\widehat{%s}",
    "bar": r"\bar{%s}",
    "tilde": r"\tilde{%s}",
    "space": r"\hspace{%gem}",
    "thin": r"\,",
    "nothing": "{}",
    "lower": "%s_{%s}",
    "upper": "%s^{%s}",
    "both": "%s_{%s}^{%s}",
    "prime": "%s'",
    "T": r"%s^{\mathsf{T}}",
    "fraction": r"\frac{%s}{%s}",
    "root": r"\sqrt{%s}",
    "sum": r"\sum ",
    "limits": r"\sum_{%s}^{%s}",
    "beneath": r"\underset{{{note}}}{{{body}}}",
}
# A group of rows no higher than this stays on one page.
KEPT_LINES = 8


class TexDrawing(MeasuredDrawing):
    forms = MappingProxyType(FORMS)
    page_height = 30
    no_page_break = "*"

    def name(self, text: str) -> Box:
        text = spelt(text)
        return Box(rf"\text{{{escaped(text)}}}", text_width(text))

    def tex(self, source: str, display: bool, room: float) -> Box:
        from exactreg.document.tex_mathml import typeset  # slow to import

        size = typeset(source)
        return Box(self.typed(source, display, size.width, room), min(size.width, room), size.height)

    def typed(self, source: str, display: bool, width: float, room: float) -> str:
        """A display that may be too wide is measured by TeX, and shrunk if it is."""
        from exactreg.document.tex_checking import checked

        markup = checked(source).filled(self.words)
        if not (display and 0.75 * room < width < 5 * room):
            return markup
        fitted = rf"\ifdim\width>{room:.1f}em {room:.1f}em\else\width\fi"
        return rf"\resizebox{{{fitted}}}{{!}}{{$\displaystyle {markup}$}}"

    def words(self, command: str, text: str) -> str:
        """Text within typed mathematics, under a command such as \\textbf."""
        return self.name(text).markup.replace(r"\text{", command + "{")

    def letters(self, letters: str, bold: bool) -> str:
        if letters in MATH:
            return rf"\boldsymbol{{{MATH[letters]}}}" if bold else f"{{{MATH[letters]}}}"
        if not (letters.isascii() and letters.isalnum()):
            return f"{{{self.name(letters).markup}}}"
        if bold:
            return rf"\mathbf{{{letters}}}"
        return letters if len(letters) == 1 else rf"\mathrm{{{letters}}}"

    def sign(self, character: str, spaced: bool) -> str:
        command = r"\vert" if character == "|" else MATH.get(character, character)
        if spaced:
            return f"{command} " if character in ",;" else f" {command} "
        return command if command == character else command + " "

    def brackets(self, body: str, fences: str, tall: bool) -> str:
        left, right = (r"\lvert ", r"\rvert ") if fences == "||" else (fences[0], fences[1])
        return rf"\left{left}{body}\right{right}" if tall else left + body + right

    def array(self, rows: Sequence[Sequence[Box]], align: str) -> str:
        # bmatrix stops at ten columns and cannot align them right.
        body = _stacked([[cell.markup for cell in row] for row in rows], [_gap(row) for row in rows])
        return f"\\left[\\!\\begin{{array}}{{{align * len(rows[0])}}}\n{body}\n\\end{{array}}\\!\\right]"

    def tag(self, text: str) -> str:
        return rf" \tag*{{{escaped(spelt(text))}}}" if text else ""

    def alignment(self, display: Display, environment: str) -> str:
        """A display in an amsmath environment, whose columns are right and left by turns."""
        places: list[int] = []
        for side in display.align:
            place = places[-1] + 1 if places else 0
            places.append(place + (place % 2 != (side == "l")))
        rows, gaps = [], []
        for group in display.groups:
            is_kept = sum(max(cell.height for cell in row) for row in group) <= KEPT_LINES
            for row in group:
                cells = {place: _cell(cell.markup) for place, cell in zip(places, row) if cell.markup}
                rows.append([cells.get(place, "") for place in range(max(cells, default=0) + 1)])
                gaps.append(self.no_page_break * is_kept + _gap(row))
            gaps[-1] = "[2ex]"
        for line, tag in zip(rows, display.tags):
            line[-1] += self.tag(tag)
        pairs = places[-1] // 2 + 1
        return f"\\begin{{{environment}}}{{{pairs}}}\n{_stacked(rows, gaps)}\n\\end{{{environment}}}"


def standing_alone(markup: str) -> str:
    """TeX spaces an operator by its neighbours, so one at an edge is given an empty neighbour."""
    return "{}" * markup.startswith(" ") + markup.strip() + "{}" * markup.endswith(" ")


def _cell(markup: str) -> str:
    # amsmath gives a cell a neighbour on the left, which would make a minus sign binary.
    return standing_alone("{-}" + markup[1:] if markup.startswith("-") else markup.lstrip())


def _gap(row: Sequence[Box]) -> str:
    return "[0.6ex]" if any(cell.height > TALL for cell in row) else ""


def _stacked(rows: Sequence[Sequence[str]], gaps: Sequence[str]) -> str:
    # A bracket after \\ would be read as a length.
    lines = [" & ".join(row).strip() or "{}" for row in rows]
    lines = ["{}" + line if line.startswith("[") else line for line in lines]
    return "".join(f"{line} \\\\{gap}\n" for line, gap in zip(lines[:-1], gaps)) + lines[-1]
