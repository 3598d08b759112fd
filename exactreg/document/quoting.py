"""Someone else's LaTeX as a table of MathML, which holds no link, style or script of theirs."""

from collections.abc import Sequence
from contextlib import suppress
from html import escape

from exactreg.document.blocks import MarkedLine
from exactreg.document.characters import printable
from exactreg.document.tex_checking import MOST_CHARACTERS
from exactreg.document.tex_mathml import converted

_TINTS = {"good": "#2a43", "bad": "#e225", "warning": "#fa05", "plain": "#8882"}


def marked_table(groups: Sequence[Sequence[MarkedLine]]) -> str:
    """Each group is a table of its own, so that one wide equation does not push the others aside."""
    start = '<div class="wide"><table data-quarto-disable-processing="true">'
    return "\n".join(f"{start}{''.join(map(_row, group))}</table></div>" for group in groups)


def _row(line: MarkedLine) -> str:
    place, mark, note = (escape(printable(text)) for text in (line.place, line.mark, line.note))
    margin = f"min-width:5em;background:{_TINTS[line.tone]};text-align:center"
    row = (
        f'<tr><td style="min-width:2em;text-align:right;opacity:0.7">{place}</td>'
        f'<td style="{margin}" rowspan="{1 + bool(note)}">{mark}</td>'
        f'<td style="text-align:right;padding-right:0">{_mathml(line.left)}</td>'
        f'<td style="text-align:left;padding-left:0;width:100%">{_mathml("{}" + line.right)}</td></tr>\n'
    )
    remark = f'<tr><td></td><td colspan="2" style="text-align:left"><small>{note}</small></td></tr>\n'
    return row + remark * bool(note)


def _mathml(latex: str) -> str:
    if 0 < len(latex) <= MOST_CHARACTERS:
        # The library has no common class for its errors, and what it cannot read is shown as typed.
        with suppress(Exception):
            return f'<math displaystyle="true">{converted(latex).markup}</math>'
    return f"<code>{escape(printable(latex.removeprefix('{}')))}</code>" if latex else ""
