"""The grade of somebody else's answer."""

from collections import Counter
from collections.abc import Mapping

from exactreg.document import Block, Document, Heading, Inline, Json, Number, Paragraph, Table
from exactreg.models.analyses.audit import figures
from exactreg.models.analyses.audit.figures import BY_TERM, LAST_PLACE, LEADING, LEADING_DIGITS, OF_FIT
from exactreg.models.analyses.audit.grading import AS_READ, DOUBLES, Grade, Mark, Marks
from exactreg.models.analyses.audit.solutions import floored
from exactreg.models.core.values import TermValues
from exactreg.numbers.real import Exact, to_decimal
from exactreg.reports.tables import filled_table

_SHOWN_DIGITS = 15
_DOUBLE_DIGITS, _SINGLE_DIGITS = 17, 7
_DIGITS_BESIDE_BOUND = 3
_HEADER = ["Given", "Exact", "Digits", "Verdict"]
_VERDICTS = (figures.CORRECT, figures.BOUNDED, LAST_PLACE, LEADING, figures.WRONG)
_MEANINGS = {
    LAST_PLACE: "A figure is off in the last place if it is one unit from the correct rounding.",
    LEADING: f"A figure is {LEADING} if it is a program's unrounded output, and {LEADING_DIGITS} or more "
    "of them are right.",
}


def graded(grade: Grade) -> Document:
    return Document(_title(grade), [Paragraph(grading_verdict(grade)), *_marks(grade)], grading_data(grade))


def term_marks(marks: Marks) -> Document:
    given = [(name, mark) for name, mark in marks.items() if mark]
    block = _table("Term", given) if given else Paragraph("Nothing was graded.")
    return Document("", [block], lambda: _term_data(marks))


def one_mark(mark: Mark) -> Document:
    return Document("", [filled_table(_HEADER, [_cells(mark)], "rrrl")], lambda: _data(mark))


def shortfall(
    digits: TermValues[float],
    found: Mapping[int, Exact | None],
    exact: Mapping[int, Exact],
    wanted: float,
    is_single: bool,
) -> Document:
    """Why a solver failed `assert_digits`. The mappings hold the terms that are not aliased."""
    rows: list[list[Inline]] = []
    shown = max(_DOUBLE_DIGITS, int(wanted) + 2)
    for j, (name, kept) in enumerate(digits.items()):
        if kept is None:
            rows.append([name, "aliased", "", "", ""])
            continue
        # As text, since a column of numbers would give them all the same places.
        given, right = (
            "not finite" if x is None else f"{to_decimal(x, shown):g}" for x in (found[j], exact[j])
        )
        rows.append([name, floored(kept), "<" * (kept < wanted), given, right])
    short = [(kept, name) for name, kept in digits.items() if kept is not None and kept < wanted]
    opening = (
        f"Fewer than {wanted:g} correct digits in {len(short)} of {len(exact)} coefficients. "
        f"The worst is {min(short)[1]}, with {floored(min(short)[0])}."
    )
    notes = []
    if len(exact) < len(digits):
        notes.append(
            f"X has rank {len(exact)}, so the share of each aliased term was moved to the terms that it "
            "depends on. Every least-squares solution then has the same values."
        )
    if is_single and wanted > _SINGLE_DIGITS:
        notes.append(f"The coefficients are float32, which holds about {_SINGLE_DIGITS} digits.")
    table = Table(["Term", "Digits", "", "Given", "Exact"], rows, "lrlrr")
    return Document("", [Paragraph(opening), table, *map(Paragraph, notes)])


def grading_verdict(grade: Grade) -> str:
    """A sentence or two for the opening verdict."""
    sentences = []
    if counts := Counter(mark.verdict for mark in grade.marks if mark.verdict):
        tally = ", ".join(f"{counts[kind]} {kind}" for kind in _VERDICTS if counts[kind])
        sentences.append(f"The printed figures of {grade.source}: {tally}.")
    kept = []
    for part, marks in grade.by_term.items():
        if digits := [m.digits for m in marks if m and m.digits is not None and _is_counted(m)]:
            kept.append(f"{min(digits):.1f} in its worst {BY_TERM[part]}")
    for key, mark in grade.statistics.items():
        if _is_counted(mark):
            kept.append(f"{mark.digits:.1f} in the {OF_FIT[key]}")
    if kept:
        sentences.append(f"Correct digits that {grade.source} keeps: {', '.join(kept)}.")
    return " ".join([*sentences, *_reference(grade), *grade.notes])


def _is_counted(mark: Mark) -> bool:
    """The digits of a figure that was rounded for a reader would measure only that rounding."""
    return mark.figure.is_raw or mark.verdict == LEADING


def _reference(grade: Grade) -> list[str]:
    if not grade.fewest_digits:
        return []
    as_read, doubles = (f"{grade.fewest_digits[name]:.1f}" for name in (AS_READ, DOUBLES))
    if grade.reference == DOUBLES:
        return [
            "It is graded on the columns as doubles, as a float program is given them. On the decimals "
            f"that the floats print as, its worst coefficient keeps {as_read}."
        ]
    other = (
        f"On the columns as doubles, as a float program is given them, its worst coefficient keeps {doubles}."
    )
    return [] if as_read == doubles else ["It is graded on the exact data.", other]


def grading_blocks(grade: Grade) -> list[Block]:
    return [Heading(_title(grade)), *_marks(grade)]


def _title(grade: Grade) -> str:
    return f"Grading {grade.source}"


def _marks(grade: Grade) -> list[Block]:
    blocks: list[Block] = [Paragraph(f"Its figures were matched to the terms by {grade.matched_by}.")]
    tables = {BY_TERM[part]: marks.items() for part, marks in grade.by_term.items()}
    tables["statistic"] = [(_opening(OF_FIT[key]), mark) for key, mark in grade.statistics.items()]
    for title, marks in tables.items():
        if given := [(name, mark) for name, mark in marks if mark]:
            blocks.append(_table(_opening(title), given))
    verdicts = {mark.verdict for mark in grade.marks}
    return blocks + [Paragraph(text) for verdict, text in _MEANINGS.items() if verdict in verdicts]


def _opening(words: str) -> str:
    """Capitalise the words, unless they start with the symbol t or p."""
    return words if words.startswith(("t ", "p-")) else words[0].upper() + words[1:]


def _table(title: str, marks: list[tuple[str, Mark]]) -> Table:
    return filled_table([title, *_HEADER], [[name, *_cells(mark)] for name, mark in marks], "lrrrl")


def _cells(mark: Mark) -> list[Inline]:
    return [*_figures(mark), "" if mark.digits is None else f"{mark.digits:.1f}", mark.verdict or ""]


def _figures(mark: Mark) -> list[Inline]:
    """The given and exact values, to enough digits to show where they part."""
    figure = mark.figure
    if mark.digits is None:
        return [figure.text, Number(mark.exact, _DIGITS_BESIDE_BOUND)]
    if figure.value is None:
        return [figure.text or "not finite", Number(mark.exact)]
    if figure.text is None or figure.unit is None:
        digits = min(_SHOWN_DIGITS, max(6, int(mark.digits) + 3))
        return [figure.text or Number(figure.value, digits), Number(mark.exact, digits)]
    printed = to_decimal(figure.value / figure.unit, _SHOWN_DIGITS).adjusted() + 1
    return [figure.text, Number(mark.exact, printed + 2)]


def grading_data(grade: Grade) -> dict[str, Json]:
    return {
        **{name: getattr(grade, name) for name in ("source", "matched_by", "reference", "fewest_digits")},
        **{part: _term_data(marks) for part, marks in grade.by_term.items()},
        **{key: _data(grade.statistics.get(key)) for key in OF_FIT},
        "notes": grade.notes,
    }


def _term_data(marks: Marks) -> dict[str, Json]:
    return {name: _data(mark) for name, mark in marks.items()}


def _data(mark: Mark | None) -> dict[str, Json] | None:
    if mark is None:
        return None
    given = mark.figure.text or mark.figure.value
    return {"given": given, "exact": mark.exact, "digits": mark.digits, "verdict": mark.verdict}
