"""Someone else's LaTeX as a table of MathML, which holds no link, style or script of theirs."""

from collections.abc import Sequence
from contextlib import suppress
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from exactreg.document.blocks import MarkedLine
from exactreg.document.characters import printable

_MOST_CHARACTERS = 5000
_ATTRIBUTES = {"accent", "fence", "form", "linethickness", "mathvariant", "movablelimits", "stretchy"}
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
    if 0 < len(latex) <= _MOST_CHARACTERS:
        # The library has no common class for its errors, and what it cannot read is shown as typed.
        with suppress(Exception):
            return f'<math displaystyle="true">{"".join(map(_markup, convert_to_element(latex)))}</math>'
    return f"<code>{escape(printable(latex.removeprefix('{}')))}</code>" if latex else ""


def _markup(element: Element) -> str:
    """The library's own serialiser would turn escaped text back into markup."""
    kept = "".join(f' {key}="{escape(value)}"' for key, value in element.items() if key in _ATTRIBUTES)
    text = escape(unescape(element.text or ""))
    if element.tag == "mi" and text[1:].isalpha():  # A command that the library lacks, such as \arg.
        text = text.removeprefix("\\")
    return f"<{element.tag}{kept}>{text}{''.join(map(_markup, element))}</{element.tag}>"
