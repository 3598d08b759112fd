"""Exercises for other programs: the data as CSV, and the questions as Moodle XML."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from exactreg.document import Block, Document, Paragraph
from exactreg.errors import require_choice
from exactreg.exercises.exercise import Exercise, Paper, Variants, exercises_in
from exactreg.exercises.solution import QUESTIONS
from exactreg.numbers import Number, to_decimal
from exactreg.numbers.rounding import trimmed
from exactreg.reports.exercises.sheets import preamble, wording

RELATIVE_TOLERANCE = Fraction(1, 200)
_ADVICE = Paragraph(
    "Give whole numbers in full, and other answers in decimals to four significant digits. "
    "S(a, b) is the sum of products of a and b about their means."
)


def csv_text(subject: Paper) -> str:
    is_stacked, exercises = isinstance(subject, Variants), exercises_in(subject)
    rows: list[Sequence[object]] = [["variant"] * is_stacked + list(exercises[0].data)]
    rows += [[*[each.variant] * is_stacked, *row] for each in exercises for row in zip(*each.columns)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def moodle_xml(subject: Paper, kind: str) -> str:
    writers = {"cloze": _cloze, "numerical": _numerical}
    require_choice("kind of Moodle question", kind, writers)
    exercises = exercises_in(subject)
    quiz = Element("quiz")
    _text(SubElement(quiz, "question", type="category"), "category", _category(exercises[0], kind))
    for exercise in exercises:
        quiz.extend(list(writers[kind](exercise, f"Variant {exercise.variant or 1:03}")))
    ElementTree.indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(quiz, encoding="unicode")}\n'


def _category(exercise: Exercise, kind: str) -> str:
    """Moodle merges categories of one name, so the name holds every choice that changes the questions."""
    choices = [f"{len(exercise.columns[0])} rows", exercise.formula, f"seed {exercise.seed}"]
    choices += ["orthogonal"] * exercise.orthogonal
    choices += exercise.questions if exercise.questions != QUESTIONS else ()
    choices += [kind] * (kind != "cloze")
    return f"$course$/Regression ({', '.join(choices)})"


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _question(kind: str, name: str, html: str) -> Element:
    question = Element("question", type=kind)
    _text(question, "name", name)
    _text(question, "questiontext", html, format="html")
    return question


def _html(*blocks: Block) -> str:
    """Without the style sheet, whose braces mean something in a cloze question."""
    html = re.sub("<style>.*?</style>\n", "", Document("", blocks).to_html(), flags=re.DOTALL)
    return html.replace("<table ", '<table cellpadding="4" ')


def _value_and_tolerance(value: Number) -> tuple[str, str]:
    if isinstance(value, int):
        return str(value), "0"
    tolerance = to_decimal(abs(value) * RELATIVE_TOLERANCE, 2)
    return f"{trimmed(to_decimal(value, 8)):f}", f"{tolerance:f}"


def _cloze(exercise: Exercise, name: str) -> Iterator[Element]:
    parts = [_html(*preamble(exercise), _ADVICE)]
    for question, answers in exercise.answers.items():
        parts.append(_html(Paragraph(wording(exercise, question))))
        for label, answer in answers.items():
            value, tolerance = _value_and_tolerance(answer)
            parts.append(f"<p>{escape(label)}: {{1:NUMERICAL:={value}:{tolerance}}}</p>")
    yield _question("cloze", name, "\n".join(parts))


def _numerical(exercise: Exercise, name: str) -> Iterator[Element]:
    opening = _html(*preamble(exercise), _ADVICE)
    for question, answers in exercise.answers.items():
        task = _html(Paragraph(wording(exercise, question)))
        for label, answer in answers.items():
            value, tolerance = _value_and_tolerance(answer)
            html = f"{opening}\n{task}\n<p>Enter only this: {escape(label)}</p>"
            element = _question("numerical", f"{name}: {label}", html)
            SubElement(_text(element, "answer", value, fraction="100"), "tolerance").text = tolerance
            yield element
