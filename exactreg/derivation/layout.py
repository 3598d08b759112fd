"""The lines of a derivation, with the layout of LaTeX and of handwriting put into its own keywords."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactreg.derivation import markings, wording
from exactreg.proof.language.declarations import within
from exactreg.proof.syntax.limits import TYPED

_COMMENT = re.compile(r"(?:^|\s)#(?![#\d]).*")
_ALIGNED = r"(?:align|eqnarray|gather|multline)\*?|aligned|split"
_ROWS = re.compile(
    rf"(?P<open>\$\$|\\[(\[]|\\begin\{{equation\*?\}})?(?P<before>(?(open)\s*(?:\\label\{{[^{{}}]*\}}\s*)?))"
    rf"\\begin\{{(?P<name>{_ALIGNED})\}}(?P<rows>(?:(?!\\begin\{{(?P=name)\}}).)*?)\\end\{{(?P=name)\}}"
    r"(?(open)\s*(?:\$\$|\\[)\]]|\\end\{equation\*?\}))",
    re.DOTALL,
)
_ENVIRONMENT = r"(theorem|lemma|proposition|corollary)\*?"
# Each is applied to a line of the text.
_SPELLINGS = (
    (r"\\(?:begin|end)\{(?:equation\*?|displaymath)\}", "$$"),
    (r"^\\(?:sub)*section\*?\{(.*)\}$", r"## \1"),
    (r"^(?:\\title\{(.*)\}$|title:\s*)", r"title \1"),
    (r"^Use (?:the )?(standard|simple|oneway|twoway)(?: model)?\.?$", r"use \1"),
    (r"^(chain|given|let|hint|assumption):\s+(?=.*[=<>(])", r"\1 "),
    (rf"^\\begin\{{{_ENVIRONMENT}\}}(?:\[(.*?)\])?\s*(\\label\{{[^{{}}]*\}})?", r"\1 \2 \3:"),
    (rf"\\end\{{{_ENVIRONMENT}\}}$", ""),
    (r"\\qedhere\b", ""),
    (r"^\\begin\{proof\}", "proof:"),
    (r"^\\end\{proof\}$", "qed"),
)
_DOCUMENT_SPELLINGS = (
    (r"^\\paragraph\{([^{}]*)\}", r"\\textbf{\1}"),
    (r"^\\(?:noindent|(?:small|med|big)skip|maketitle|newpage)\b", ""),
    (r"^\\(?:(?:documentclass|usepackage|newtheorem)\b.*|(?:begin|end)\{(?:document|center)\})$", ""),
)
_ASIDE = r"(remark|definition|example|note|exercise)\*?"
_OPTION = r"(?:\[([^\[\]]*)\])?"
_LAYOUT = rf"\\(?:(begin|end)\{{(?:(itemize|enumerate)|{_ASIDE})\}}{_OPTION}|item\b{_OPTION})\s*"
_BEYOND_SIGN = r"\\(?:to|approx|propto|(?:x|long)?rightarrow)(?![a-zA-Z])"
_ENDING = re.compile(r"(.*[.$]) +(?:QED|Q\.E\.D\.|[∎□]|\$?\\(?:qed|blacksquare|square|Box)\$?)\.?")
_TEXT = r"\\(?:text|textrm|mbox|tag\*?)\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_WIDE = r"(?:&|\\q?quad)(?:&|\\q?quad|\s)*+"
# The ways to set a reason after its step without the word "because".
_REASONS = (
    rf"{_WIDE}\(?{_TEXT}(.*?)\)?",
    r"\s(?:--|—|//)\s+(.*)()",
    r"\s\s[(\[](.*)[)\]]()",
    r"\s[(\[]((?:by|since|using|from|as) .*|[A-Za-z ]+)[)\]]()",
    r"\s\s([A-Za-z][a-z]+(?:,?\s.*)?)()",
    r"\s((?:since|using|from|by|as) .*)()",
)
_NO_FACTOR = re.compile(
    r"[$=<>]|\\(?:eq)?ref|\b(?:since|using|from|of|the|is|and|[a-z]*(?:ing|ion|ity|ute|try|rule|ify))\b|"
    r"(?<![\\\w])(?!epsilon|betahat|sigmahat|\w*tilde)[A-Za-z][a-z]{6,}\b(?!\()|\b(?:expand|above|cancel)\b"
)
_HAS_MACROS = re.compile(r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator)\b")
_BREAK = "\x1e"  # Between lines that share a number. splitlines has left none in the text.


class Line(NamedTuple):
    number: int
    text: str
    indent: int


def lines_of(source: str) -> Iterator[Line]:
    is_latex = bool(re.search(r"(?m)^\s*\\(?:begin|(?:sub)*section\*?)\{", source))
    has_proof = bool(re.search(r"(?im)^\s*(?:\\begin\{)?proof\b", source))
    text = "\n".join(source.expandtabs(4).splitlines())
    rows = _ROWS.sub(_as_chains, _without_macros(text) if _HAS_MACROS.search(text) else text).split("\n")
    spellings = _SPELLINGS + _DOCUMENT_SPELLINGS * is_latex
    for number, raw in enumerate(_with_paragraphs(rows) if is_latex else rows, 1):
        if _COMMENT.fullmatch(raw.strip(" \xa0")) or (is_latex and raw.lstrip().startswith("%")):
            continue
        indent = len(raw) - len(raw.lstrip(" \xa0"))
        for text in _COMMENT.sub("", raw).split(_BREAK):
            text = text.strip()
            if number == 1:
                text = re.sub(r"^Title:?\s+", "title ", text)
            for pattern, replacement in spellings if "\\" in text or ":" in text or "Use" in text else ():
                text = re.sub(pattern, replacement, text)
            if has_proof and (found := _ENDING.fullmatch(text)):
                yield from (Line(number, found[1], indent), Line(number, "qed", indent))
            else:
                yield Line(number, text.strip(), indent)


def _with_paragraphs(rows: Sequence[str]) -> Iterator[str]:
    """Lists and remarks as paragraphs. The body of a theorem is indented, so that it may have several."""
    counts: list[int | None] = []  # The items so far in each open list, if it is numbered.

    def opening(found: re.Match[str]) -> str:
        edge, kind, aside, name, tag = found.groups()
        start = ""
        if kind and edge == "begin":
            counts.append(0 if kind == "enumerate" else None)
        elif kind:
            del counts[-1:]
        elif aside and edge == "begin":
            start = rf"\textbf{{{aside.capitalize()}{'' if name else '.'}}} " + (
                f"({name}). " if name else ""
            )
        elif not edge and not tag and counts and counts[-1] is not None:
            counts[-1] += 1
            start = f"{counts[-1]}. "
        elif not edge:
            start = f"- {tag} " if tag else "- "
        return _BREAK * 2 + start

    ends = [at for at, row in enumerate(rows) if re.search(rf"\\end\{{{_ENVIRONMENT}\}}", row)]
    end = -1
    for at, row in enumerate(rows):
        is_comment = row.lstrip().startswith(("%", "#"))
        yield "  " * (at <= end) + (row if is_comment else re.sub(_LAYOUT, opening, row))
        if re.match(rf"\s*\\begin\{{{_ENVIRONMENT}\}}", row):
            end = next((each for each in ends if each >= at), -1)


def _without_macros(source: str) -> str:
    """With the author's macros written out. A definition leaves a comment, so lines keep their numbers."""
    from exactreg.document.tex_macros import Macros  # Few derivations need it.

    macros, rows = Macros(), list[str]()
    lines = iter(source.split("\n"))
    for line in lines:
        if not line.lstrip().startswith(("#", "%")) or line.lstrip().startswith("##"):
            count = 0
            # An argument may run over several lines.
            while line.count("{") > line.count("}") and count < 20 and (more := next(lines, "")):
                line, count = f"{line} {more.strip()}", count + 1
            with within(f"Line {len(rows) + 1}"):
                written = macros.expanded(line)
            is_left = written.strip("$ ") or written == line
            rows += [written if is_left and not written.lstrip().startswith("%") else "#", *["#"] * count]
        else:
            rows.append(line)
    return "\n".join(rows)


def _as_chains(found: re.Match[str]) -> str:
    """The rows of an aligned display as chains, each on the line where it starts."""
    if (found["open"] or "") in wording.UNCHECKED_MARKS:
        return found[0]
    margin = re.match(r" *", found.string[found.string.rfind("\n", 0, found.start()) + 1 :])
    assert margin
    lines = [""] * (found[0].count("\n") + 1)
    rows, last = [], found.start("rows")
    for cut in re.finditer(
        r"\\begin\{(\w+)\}.*?\\end\{\1\}|\\\\(?:\[\d[\w.]*\])?|\Z", found["rows"], re.DOTALL
    ):
        if not cut[1]:
            rows.append((last, found.string[last : found.start("rows") + cut.start()]))
            last = found.start("rows") + cut.end()
    rows = [(start, row) for start, row in rows if row.strip()]
    chain: list[tuple[int, str, list[str]]] = []  # The line, the mathematics and the notes of each row.
    for place, (start, row) in enumerate(rows):
        at = found.string.count("\n", found.start(), start + len(row) - len(row.lstrip()))
        text = " ".join(re.sub(r"\\(?:nonumber|notag|qedhere)\b", "", row).split())
        text, notes = markings.without_notes(text)
        text = re.sub(r"(?<!quad)(?<!quad )\\tag(?=\*?\{[^{}]*[a-zA-Z]{2})", r"&& \\tag", text)
        text = re.sub(r"&\s*([=<>]|\\(?:[lg]eq?|neq?|sim))\s*&", r" \1 ", text).lstrip("& ")
        text += f" {found['before'].strip()}" * (place == len(rows) - 1)
        if re.match(r"[-+]|\\q?quad\s*[-+]", text) and place:  # A side that was too long for one row.
            at, above, earlier = chain.pop()
            text, notes = above + " " + re.sub(r"^\\q?quad", "", text), [*earlier, *notes]
        chain.append((at, text, notes))
    for at, text, notes in chain:
        lines[at] += _BREAK * bool(lines[at]) + _as_line(text, notes)
    shown = [f"{margin[0] * bool(at)}{line or '#'}" for at, line in enumerate(lines)]
    before = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
    after = re.match(r"[^\n]*", found.string[found.end() :])
    if before.strip():
        shown[0] = _BREAK + lines[0] if lines[0] else ""
    if after and after[0].strip():
        shown[-1] = f"{margin[0]}{lines[-1]}{_BREAK}"
    return "\n".join(shown)


def _as_line(row: str, notes: Sequence[str]) -> str:
    if re.match(_BEYOND_SIGN, row):  # The chain ends above it, and it is marked as not checked.
        relation, reason = cut_at_reason(row)
        shown = rf"\[ {relation.replace('&', ' ')} \] " + "; ".join(filter(None, [*notes, reason]))
        return _BREAK + shown + _BREAK
    if notes:
        label = r"\\label\{[^{}]*\}"
        relation, reason = cut_at_reason(re.sub(label, "", row).strip())
        row = " ".join(
            [relation, "because", "; ".join(filter(None, [*notes, reason])), *re.findall(label, row)]
        )
    return row if wording.starts_with_sign(row) else f"chain {row}"


def step_and_reason(text: str) -> tuple[str, str]:
    """A step's sign and expression, and its reason."""
    relation, reason = cut_at_reason(text)
    # LaTeX's marks of alignment mean nothing, and nor does the punctuation of the sentence.
    relation = " ".join(relation.replace("$", " ").split()).lstrip("& ").removesuffix("\\\\")
    return re.sub(r"(?<!\\)[,;]$", "", relation.strip()).strip(), reason


def cut_at_reason(text: str) -> tuple[str, str]:
    """All that stands before the reason, as it was typed, and the reason."""
    relation, *rest = wording.BECAUSE.split(text, maxsplit=1)
    reason = "".join(rest)
    may_have_one = not rest or relation.count("{") > relation.count("}")
    for pattern in _REASONS if may_have_one and len(text) <= TYPED.characters else ():
        found = re.search(rf"{pattern}[\s.,\\]*$", text, re.DOTALL)
        if found and _ends_an_expression(text[: found.start()]) and _is_a_reason(found):
            # Words and mathematics by turns, as in \text{the } y_i \text{ are fixed}.
            pieces = [piece.strip() for piece in (found[1], *re.split(_TEXT, found[2].strip(" .,\\")))]
            reason = " ".join(f"${each}$" if at % 2 else each for at, each in enumerate(pieces) if each)
            reason = re.sub("^because ", "", re.sub(r"^\((.*)\)$", r"\1", reason))
            relation = text[: found.start()]
            break
    return relation, reason


def _ends_an_expression(text: str) -> bool:
    return bool(re.search(r"[\w)\]}'′ᵀ²¹|$,.]\s*$", text)) and not wording.is_open(text)


def _is_a_reason(found: re.Match[str]) -> bool:
    """Whether it cannot be a factor, as (n - k) or the product `by` may be."""
    return found.re.pattern.startswith(_WIDE) or bool(_NO_FACTOR.search(found[1]))
