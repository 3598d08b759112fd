"""Exercises for other programs: the data as CSV, and the questions as Moodle XML."""

import csv
import hashlib
import io
import math
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from exactreg.document import Block, Call, Document, Inline, Paragraph, Style
from exactreg.errors import require, require_choice
from exactreg.exercises.exercise import Exercise, Paper, Variants, exercises_in
from exactreg.exercises.solution import BY_HAND, default_names
from exactreg.numbers import Number, to_decimal
from exactreg.numbers.rounding import trimmed
from exactreg.reports.exercises import interpretations
from exactreg.reports.exercises.keys import key_blocks
from exactreg.reports.exercises.sheets import exhibits, preamble, wording
from exactreg.reports.exercises.symbols import b

RELATIVE_TOLERANCE = Fraction(1, 200)
_LAST_PLACE = Decimal("0.01")  # Another route to a blank may change its second decimal.
_ADVICE = (
    "Unless a question says otherwise, give whole numbers in full, and others to four significant digits."
)
_SUMS = "S(a, b) is the sum of products of a and b about their means."
_BLANK = "@@@"


def csv_text(subject: Paper) -> str:
    is_stacked, exercises = isinstance(subject, Variants), exercises_in(subject)
    names = exercises[0].options.names
    require(
        not is_stacked or "variant" not in names,
        "The first column is 'variant', so no variable may have that name.",
    )
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    # A spreadsheet would run a name that begins like a formula.
    writer.writerow(["variant"] * is_stacked + ["'" * (name[0] in "=+-@") + name for name in names])
    writer.writerows([*[each.variant] * is_stacked, *row] for each in exercises for row in zip(*each.columns))
    return text.getvalue()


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
    options = exercise.options
    *predictors, response = default_names(options.predictors)
    choices = [f"{options.rows} rows", f"{response} ~ {' + '.join(predictors)}", f"seed {options.seed}"]
    choices += ["orthogonal"] * options.orthogonal
    choices += options.questions if options.questions != BY_HAND else ()
    own = (options.names, options.story, options.marks, options.signs)
    # The lecturer's words could be long, and a slash in them would start a subcategory.
    choices.append(f"version {hashlib.sha256(ascii(own).encode()).hexdigest()[:6]}")
    choices += [kind] * (kind != "cloze")
    return f"$course$/Regression ({', '.join(choices)})"


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _question(kind: str, name: str, html: str, feedback: str) -> Element:
    question = Element("question", type=kind)
    _text(question, "name", name)
    _text(question, "questiontext", html, format="html")
    _text(question, "generalfeedback", feedback, format="html")
    return question


def _html(*blocks: Block) -> str:
    """Without the style sheet. A brace may open a blank of a cloze question, so each is an entity."""
    html = re.sub(
        "<style>.*?</style>\n",
        "",
        Document("", blocks, None, Style(fractions=True)).to_html(),
        flags=re.DOTALL,
    )
    html = re.sub('(<table [^>]*ruled[^>]*style=")', r"\1margin-bottom:1em;", html)
    return html.replace("<table ", '<table cellpadding="4" ').replace("{", "&#123;").replace("}", "&#125;")


def _value_and_tolerance(question: str, value: Number) -> tuple[str, str]:
    if isinstance(value, int):
        return str(value), "0"
    tolerance = _LAST_PLACE if question == "blanks" else to_decimal(abs(value) * RELATIVE_TOLERANCE, 2)
    return f"{trimmed(to_decimal(value, 8)):f}", f"{tolerance:f}"


def _opening(exercise: Exercise) -> list[Block]:
    advice = [_ADVICE] * (exercise.questions != ("blanks",))
    advice += [_SUMS] * ("equations" in exercise.questions)
    return preamble(exercise) + [Paragraph(" ".join(advice))] * bool(advice)


def _prompts(exercise: Exercise, question: str, labels: Iterable[str]) -> list[Inline]:
    """What stands before each blank. Estimates are symbols, so that they follow the notation."""
    if question == "interpretation":
        return interpretations.parts(exercise)
    every = range(exercise.options.predictors + 1)
    symbols: dict[str, Inline] = {f"b{j}": b(j) for j in every}
    symbols |= {f"{name}(b{j})": Call(name, b(j)) for name in ("se", "t") for j in every}
    return [[symbols.get(label, label), ":"] for label in labels]


def _cloze(exercise: Exercise, name: str) -> Iterator[Element]:
    every, marks = exercise.answers, exercise.marks
    # A blank's weight is a whole number, so the marks are kept in proportion.
    shares = {question: Fraction(marks[question], len(every[question])) for question in every}
    scale = math.lcm(*(share.denominator for share in shares.values()))
    blocks, blanks = _opening(exercise), []
    for number, (question, answers) in enumerate(every.items(), 1):
        blocks.append(Paragraph(f"{number}. ", wording(exercise, question, reasons=False)))
        blocks += exhibits(exercise, question)
        for prompt, answer in zip(_prompts(exercise, question, answers), answers.values()):
            blocks.append(Paragraph(prompt, f" {_BLANK}"))
            if isinstance(answer, bool):
                rest = "MULTICHOICE:=Yes~No" if answer else "MULTICHOICE:Yes~=No"
            else:
                rest = "NUMERICAL:=" + ":".join(_value_and_tolerance(question, answer))
            blanks.append(f"{{{shares[question] * scale}:{rest}}}")
    # The story comes before every blank, so it may hold the same mark.
    *pieces, last = _html(*blocks).rsplit(_BLANK, len(blanks))
    html = "".join(piece + blank for piece, blank in zip(pieces, blanks, strict=True)) + last
    yield _question("cloze", name, html, _html(*key_blocks(exercise)))


def _numerical(exercise: Exercise, name: str) -> Iterator[Element]:
    marks = exercise.marks
    for question, answers in exercise.answers.items():
        asked = Paragraph(wording(exercise, question, alone=True, reasons=False))
        shown = exhibits(exercise, "blanks" if question == "interpretation" else question)
        task = _html(*_opening(exercise), asked, *shown)
        feedback = _html(*key_blocks(exercise, question))
        for prompt, (label, answer) in zip(_prompts(exercise, question, answers), answers.items()):
            html = f"{task}\n{_html(Paragraph('Answer only this. ', prompt))}"
            kind = "multichoice" if isinstance(answer, bool) else "numerical"
            element = _question(kind, f"{name}: {label}", html, feedback)
            SubElement(element, "defaultgrade").text = f"{marks[question] / len(answers):.7g}"
            if isinstance(answer, bool):
                SubElement(element, "single").text = "true"
                _text(element, "answer", "Yes", fraction=str(100 * answer))
                _text(element, "answer", "No", fraction=str(100 * (not answer)))
            else:
                value, tolerance = _value_and_tolerance(question, answer)
                SubElement(_text(element, "answer", value, fraction="100"), "tolerance").text = tolerance
            yield element
