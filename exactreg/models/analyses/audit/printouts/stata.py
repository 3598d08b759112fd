"""The tables of coefficients in a Stata log."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from exactreg.models.analyses.audit.figures import BY_TERM
from exactreg.models.analyses.audit.printouts.printout import NUMBER, Printout, UnplacedError, without_repeats

_HEADER = re.compile(r"\| +(\S.{0,20}?) +std\. err\. +([tz]) +P>\|[tz]\|", re.IGNORECASE)
_FIGURE = re.compile(rf"{NUMBER}|\.")
_LEFT_OUT = re.compile(r"\((omitted|base|empty|dropped)\)")
_OPERATOR = r"--|[LD]\d*"


def read_stata(lines: Sequence[str]) -> list[Printout]:
    headers = [
        (i, found) for i, line in enumerate(lines) if "P>|" in line and (found := _HEADER.search(line))
    ]
    printouts, start = [], 0
    for i, header in headers:
        if header[1] in ("Coef.", "Coefficient"):
            # The statistics stand between the command and the table.
            start = max([start, *(k + 1 for k in range(start, i) if lines[k].lstrip().startswith(". "))])
            printouts.append(_printout(lines[start:i], lines[i + 1 :], header[2] == "z"))
        start = i
    if headers and not printouts:
        raise UnplacedError(f"its table has {headers[0][1][1]!r} in place of coefficients")
    return printouts


def _printout(above: Sequence[str], below: Sequence[str], has_z: bool) -> Printout:
    found, text = Printout("Stata"), "\n".join(above)
    found.read_statistics(above)
    if residual := re.search(rf"Residual \| +({NUMBER})", text):
        found["rss"] = residual[1]
    if "sum of wgt is" in text:
        found.pop("rss", None)
        found.pop("sigma", None)
        found.ungraded.append("the residual sum and Root MSE, since Stata rescales the weights")
    kind = above[-1].partition("|")[2].strip() if above else ""
    if "clusters in" in text:
        found.covariance = "cluster"
    elif "Instrumental" in text and has_z:
        found.covariance = "uncorrected for degrees of freedom"
    else:
        known = {
            "": "nonrobust",
            "OIM": "nonrobust",
            "EIM": "nonrobust",
            "Robust": "robust" if has_z else "HC1",
        }
        found.covariance = known.get(kind, kind.removeprefix("Robust ").replace("–", "-"))
    found.has_z, found.uses_hessian = has_z, kind != "EIM"
    found.ungraded.append("the confidence limits")
    rows = without_repeats(_rows(below))
    for j, part in enumerate(BY_TERM):
        found[part] = {name: figures[j] for name, figures in rows.items()}
    return found


def _rows(lines: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """A row without figures names the variables whose levels or lags follow."""
    group = carried = ""
    for line in lines:
        stub, bar, rest = line.rpartition("|")
        if not bar:
            if "-+-" not in line:
                return
            group = ""
            continue
        label, carried, figures = carried + stub.strip(), "", rest.split()
        if label.endswith("#") and not figures:  # A long interaction takes several lines.
            carried = label
        elif not figures:
            group = label
        elif not _LEFT_OUT.search(rest):
            if len(figures) < len(BY_TERM) or not all(map(_FIGURE.fullmatch, figures)):
                raise UnplacedError(f"the row {line.strip()!r} does not fit the titles of its table")
            yield _name("" if label == "_cons" else group, label), figures


def _name(group: str, label: str) -> str:
    """As patsy would spell it."""
    if not group:
        return _product(label.split("#"))
    if re.fullmatch(rf"({_OPERATOR})\.", label):
        return _product([label + group])
    variables = group.split("#")
    factors = [j for j, variable in enumerate(variables) if not re.match(r"c[LD\d]*\.", variable)]
    levels = [label] if len(factors) == 1 else label.split("#") if "#" in label else label.split()
    if len(levels) != len(factors):
        raise UnplacedError(f"the levels {label!r} do not fit the term {group!r}")
    for j, level in zip(factors, levels):
        variables[j] += f"[T.{level}]"
    return _product(variables)


def _product(variables: Sequence[str]) -> str:
    powers = Counter(map(_variable, variables))
    return ":".join(name if power == 1 else f"I({name}^{power})" for name, power in powers.items())


def _variable(text: str) -> str:
    if found := re.fullmatch(r"(\d+)(?:bn)?\.(.+)", text):
        return f"{found[2]}[T.{found[1]}]"
    if found := re.fullmatch(r"_I(.+)_(\d+)", text):  # A dummy that `xi` made.
        return f"{found[1]}[T.{found[2]}]"
    if found := re.fullmatch(r"c?([LD])(\d*)\.(.+)", text):
        return f"{found[1]}({found[3]}, {found[2] or 1})"
    return re.sub(r"^(c|--)\.", "", text)
