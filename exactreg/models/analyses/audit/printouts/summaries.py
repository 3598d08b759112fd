"""Coefficients in titled columns, as R, statsmodels, pandas and exactreg print them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from exactreg.models.analyses.audit.figures import OF_FIT, key_of
from exactreg.models.analyses.audit.printouts.printout import (
    MISSING,
    NUMBER,
    Printout,
    UnplacedError,
    without_repeats,
)

# A tibble shortens its titles with an ellipsis.
_TITLES = {
    "params": r"estimate|estim\w*…\S*|coef\.?|coefficient|value",
    "bse": r"std[. _]{0,2}err(?:or)?\.?|std\.\w*…\S*|s\.?e\.?",
    "pvalues": r"pr\(>\|[tz]\|\)|p>\|[tz]\||p[ ._-]?value|prob\.?|p",
    "tvalues": r"[tz](?:[ ._-]?(?:value|statistic|stat|ratio))?|statistic|stat\w*…\S*",
    "limits": r"\[0\.\d+|0\.\d+\]|conf\.(?:low|high|\w*…\S*)|[\d.]+ ?%",
    "df": r"df",
}
_TITLE = re.compile("|".join(rf"(?P<{key}>{each})(?: +|$)" for key, each in _TITLES.items()), re.IGNORECASE)
_STUB = re.compile(r"(?:term|variable) +", re.IGNORECASE)
_FIGURE = re.compile(rf"<?{NUMBER}|{MISSING}|undefined|-?∞")
_R_PLACES = 3
_STARS = ("*", "**", "***", ".")
_TYPES = re.compile(r"\s*(<\w+>\s*)+")  # A tibble's second line.
_RULE = re.compile(r"[-=\s]*")


@dataclass
class _Table:
    start: int
    end: int = 0
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    has_z: bool = False


def read_summaries(lines: Sequence[str]) -> list[Printout]:
    tables: list[_Table] = []
    for i, line in enumerate(lines):
        if not (parts := _header(line)):
            continue
        if "params" in parts:
            tables.append(_Table(i))
        elif not tables or i > tables[-1].end + 1:  # Only a table that was too wide goes on without them.
            continue
        _fill(tables[-1], parts, lines, i)
    tables = [table for table in tables if table.columns["params"]]
    ends, starts = [0, *(each.end for each in tables)], [*(each.start for each in tables), len(lines)]
    return [
        _printout(table, lines[ends[k] : table.start], lines[table.end : starts[k + 1]])
        for k, table in enumerate(tables)
    ]


def _header(line: str) -> list[str]:
    """The part that each title stands for, if the line holds nothing else."""
    line = line.replace('"', "").strip(" \\")
    place, parts = stub.end() if (stub := _STUB.match(line)) else 0, []
    while place < len(line):
        if not (title := _TITLE.match(line, place)):
            return []
        parts.append(str(title.lastgroup))
        place = title.end()
    return parts


def _fill(table: _Table, parts: Sequence[str], lines: Sequence[str], header: int) -> None:
    table.has_z |= bool(re.search(r"\bz\b", lines[header]))
    is_numbered = lines[header].split()[0].strip('"') == "term"
    rows: list[tuple[str, list[str]]] = []
    table.end = header + 1
    while table.end < len(lines):
        line = re.sub(r'^"([^"]*)"', r"\1", lines[table.end])
        words = re.sub(r"(?<=<) (?=\d)|(?<=\de[-+]) (?=\d)", "", line).split()
        if words and words[-1] in _STARS:
            words.pop()
        label, figures = words[: -len(parts)], words[-len(parts) :]
        if label and all(map(_FIGURE.fullmatch, figures)):
            rows.append((" ".join(label[is_numbered and label[0].isdigit() :]), figures))
        elif words[-1:] == ["aliased"]:
            pass
        elif rows or not (_RULE.fullmatch(line) or _TYPES.fullmatch(line)):
            if sum(bool(_FIGURE.fullmatch(word)) for word in words[-2:]) == 2 and not _header(line):
                raise UnplacedError(f"the row {line.strip()!r} does not fit the titles of its table")
            break
        table.end += 1
    for j, part in enumerate(parts):
        if part in table.columns and part != "limits":
            raise UnplacedError("two columns have the same title, as if there were several models")
        table.columns[part] = without_repeats((label, figures[j]) for label, figures in rows)


def _printout(table: _Table, before: Sequence[str], after: Sequence[str]) -> Printout:
    """statsmodels prints a model's statistics above its coefficients, and R below them."""
    above, below = "\n".join(before), "\n".join(after)
    if "Df Residuals:" in above:
        found = Printout("statsmodels")
        found.read_statistics(before)
        found.uses_hessian = "Pseudo R-squ" in above and "IRLS" not in above
        kind = re.search(r"Covariance Type: +(\S+)", above) or re.search(r"robust\s+\((\w+)\)", below)
        found.covariance = kind[1] if kind else None
    elif "Coefficients:" in above or "test of coefficients:" in above:
        found = Printout("R")
        if "Coefficients:" in above:
            found.read_statistics(after)
            found.covariance = "nonrobust" if re.search(r"(?m)^g?lm\(", above) else None
    else:
        found = Printout()
        for line in after:
            label, _, figure = re.sub(r"\([^()]*(df|uncentred)\)", "", line).strip().rpartition(" ")
            if (key := key_of(label, OF_FIT)) and _FIGURE.fullmatch(figure):
                found.setdefault(key, figure)
    if found.source == "R" and "tvalues" in table.columns:
        table.columns["tvalues"] = {label: _unpadded(t) for label, t in table.columns["tvalues"].items()}
    found.has_z = table.has_z
    found.ungraded += ["the confidence limits"] * ("limits" in table.columns)
    left_out = {label for label, figure in table.columns["params"].items() if figure == "NA"}
    for part, column in table.columns.items():
        if part not in ("limits", "df"):
            found[part] = {label: figure for label, figure in column.items() if label not in left_out}
    return found


def _unpadded(t: str) -> str:
    """R rounds t to three places, and with an exponent then adds zeros: 0.8683 becomes 8.680e-01."""
    found = re.fullmatch(r"(-?\d\.)(\d+)e([-+]\d{1,3})", t)
    if not found:
        return t
    kept = max(len(found[2].rstrip("0")), _R_PLACES + int(found[3]))
    return f"{found[1]}{found[2][:kept]}e{found[3]}"


def read_vector(lines: Sequence[str]) -> list[Printout]:
    """What R prints for a model or its `coef`: each name ends above the end of its figure."""
    if not any("(Intercept)" in line or line.strip() == "Coefficients:" for line in lines):
        return []
    pairs = []
    for names, line in pairwise(lines):
        figures = list(re.finditer(r"\S+", line))
        if figures and all(_FIGURE.fullmatch(each[0]) for each in figures):
            ends = [0, *(each.end() for each in figures)]
            labels = [names[start:end] for start, end in pairwise(ends)]
            if len(names.rstrip()) != ends[-1] or any(label[-1:].isspace() for label in labels):
                return []
            pairs += [(label.strip(), each[0]) for label, each in zip(labels, figures) if each[0] != "NA"]
    found = Printout("R")
    found["params"] = without_repeats(pairs)
    return [found] if pairs else []
