"""The cells of a table in LaTeX, Markdown, HTML or delimited text, as plain text."""

import csv
import html
import re

from exactreg.models.analyses.audit.printouts.printout import NUMBER

_TABULAR = re.compile(
    r"\\begin{(?:tabular[x*]?|longtable)}(.*?)(?:\\end{(?:tabular|longtable)|\Z)", re.DOTALL
)
_GROUP = r"{(?:[^{}]|{[^{}]*})*}"
_LAYOUT = re.compile(
    r"\\(?:top|mid|bottom)rule|\\hline|\\end(?:first)?(?:head|foot)|\\addlinespace(?:\[[^]]*\])?|\\makebox(?:\[[^]]*\])*"
    rf"|\\(?:cmidrule|cline|[hv]space\*?|[hv]?phantom|noalign|label)(?:\([lr]+\))?{_GROUP}|\\sym\b"
)
_SPANNED = re.compile(rf"\s*\\multicolumn{{(\d\d?)}}{_GROUP}")
_DECORATED = re.compile(rf"[(\[]?{NUMBER}(/\d+)?[*†‡]*[)\]]?[*†‡]*")
_MARKDOWN_RULE = re.compile(r"(?m)^[ |]*:?-{3,}:? *\|[-:| ]*$")


def marked_up_cells(text: str) -> list[list[str]] | None:
    if tables := _TABULAR.findall(re.sub(r"(?<!\\)%.*", "", text)):
        rows = (
            row for table in tables for row in re.split(r"\\\\\*?(?:\s*\[[-.\d]+ ?[a-z]{2}\])?", _body(table))
        )
        return [_tex_cells(_LAYOUT.sub("", row)) for row in rows]
    if re.search(r"<table\b", text, re.IGNORECASE):
        rows = (re.split(r"(?i)<t[dh]\b[^>]*>", row)[1:] for row in re.split(r"(?i)<tr\b", text)[1:])
        return [list(map(_from_html, row)) for row in rows]
    if _MARKDOWN_RULE.search(text):
        lines = (line.strip() for line in text.splitlines() if "|" in line and not _MARKDOWN_RULE.match(line))
        return [list(map(_from_markdown, re.split(r"(?<!\\)\|", line.strip("|")))) for line in lines]
    return None


def delimited_cells(text: str) -> list[list[str]]:
    delimiter = next((mark for mark in "\t;" if mark in text.strip("\r\n").partition("\n")[0]), ",")
    rows = csv.reader(text.splitlines(), delimiter=delimiter, skipinitialspace=True)
    # Stata's esttab writes each cell as a formula, so that spreadsheets keep its brackets.
    cells = [
        [re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in row] for row in rows if "".join(row).strip()
    ]
    if delimiter == ";" and not re.search(r"\d\.\d", text) and re.search(r"\b0,\d|,\d{4}", text):
        return [
            [cell.replace(",", ".") if _DECORATED.fullmatch(cell) else cell for cell in row] for row in cells
        ]
    return cells


def _body(table: str) -> str:
    return re.sub(rf"^(?:\[\w\]|{{(?:[^{{}}]|{_GROUP})*}})*", "", table)


def _tex_cells(row: str) -> list[str]:
    cells = []
    for cell in re.split(r"(?<!\\)&", row):
        spanned = _SPANNED.match(cell)
        cells += (
            [_from_tex(cell[spanned.end() :]), *[""] * (int(spanned[1]) - 1)]
            if spanned
            else [_from_tex(cell)]
        )
    return cells


def _from_tex(cell: str) -> str:
    bare = re.sub(r"\\(?:num|textbf|mathbf|textsuperscript|[,;!()])|[${}^\s]", "", cell)
    bare = re.sub(r"\\(?:times|cdot)10", "e", bare).replace(r"\ast", "*").replace(r"\dagger", "†")
    if _DECORATED.fullmatch(bare):
        return bare
    if not re.search(r"[\\${}~`']|--", cell):
        return " ".join(cell.split())
    from pylatexenc.latex2text import LatexNodes2Text  # slow to import

    cell = re.sub(r"\\texttt\b|\\allowbreak", "", cell).replace(r"\textasciicircum", "^")
    return " ".join(LatexNodes2Text().latex_to_text(cell).split())


def _from_markdown(cell: str) -> str:
    cell = html.unescape(cell.replace("<!-- -->", "")).strip()
    return _from_tex(cell) if "$" in cell else re.sub(r"\\(?=\W|_)", "", cell.strip("`"))


def _from_html(cell: str) -> str:
    text = html.unescape(re.sub(r"<[^<>]*>", "", re.split(r"(?i)</t[dh]>", cell)[0]))
    bare = re.sub(r"×10(?:\((-?\d+)\)|(-?\d+))", r"e\1\2", re.sub(r"[\s^]", "", text).replace("−", "-"))
    bare = re.sub(r"\((\*+)\)", r"\1", bare)
    return bare if _DECORATED.fullmatch(bare) else " ".join(text.split())
