"""Setting an exercise, or several variants of one."""

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, overload

from exactreg.caching import cached_property
from exactreg.design.syntax import quoted
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, checks_flags, whole_number
from exactreg.exercises.designs import made_up_columns
from exactreg.exercises.draws import Draws
from exactreg.exercises.interpretation import Interpretation
from exactreg.exercises.options import Marks, Options, checked
from exactreg.exercises.output import Output
from exactreg.exercises.solution import BY_HAND, Working, answers
from exactreg.numbers import Number

MAX_VARIANTS = 500
MAX_VARIANTS_OF_THREE_ROWS = 100  # Few such data sets exist.
_REDRAWS = 200


class Paper(Printable):
    """What one exercise and a set of variants share. Each prints as its question sheet."""

    def _document(self) -> Document:
        from exactreg.reports.exercises.sheets import question_sheet

        return question_sheet(self)

    @property
    def question(self) -> Document:
        """The question sheet, which holds no answer in any format."""
        return self._document()

    @property
    def solution(self) -> Document:
        """The worked key."""
        from exactreg.reports.exercises.keys import key

        return key(self)

    def to_csv(self) -> str:
        """The data. Variants are stacked, with their numbers in a first column."""
        from exactreg.reports.exercises.exports import csv_text

        return csv_text(self)

    def to_moodle(self, kind: str = "cloze") -> str:
        """Moodle XML: a "cloze" question for each variant, or a "numerical" one for each answer."""
        from exactreg.reports.exercises.exports import moodle_xml

        return moodle_xml(self, kind)

    @checks_flags
    def save(self, path: str | os.PathLike[str], slides: bool = False) -> None:
        """Write the question sheet as any document is saved, the data as .csv, or a Moodle bank as .xml."""
        from exactreg.document.files import write_whole

        exports = {".csv": self.to_csv, ".xml": self.to_moodle}
        if slides or not (export := exports.get(Path(path).suffix.lower())):
            return super().save(path, slides)
        return write_whole(path, export().encode())


@dataclass(frozen=True, repr=False)
class Exercise(Paper):
    """A problem on made-up data. `leverage_row` counts from 1, and `variant` is None for a lone exercise."""

    columns: tuple[tuple[int, ...], ...]
    new_point: tuple[int, ...]
    leverage_row: int
    variant: int | None
    options: Options

    @property
    def questions(self) -> tuple[str, ...]:
        return self.options.questions

    @property
    def seed(self) -> int:
        return self.options.seed

    @property
    def data(self) -> dict[str, list[int]]:
        return {name: list(column) for name, column in zip(self.options.names, self.columns)}

    @property
    def formula(self) -> str:
        *predictors, response = map(quoted, self.options.names)
        return f"{response} ~ {' + '.join(predictors)}"

    @property
    def answers(self) -> dict[str, dict[str, Number]]:
        """Exact values, by question and then by label. The answer yes is True."""
        every = answers(self._working, self.new_point, self.leverage_row) if self.options.by_hand else {}
        if "blanks" in self.questions:
            every["blanks"] = self._output.answers
        if "interpretation" in self.questions:
            every["interpretation"] = self._interpretation.answers
        return {question: every[question] for question in self.questions}

    @property
    def marks(self) -> dict[str, int]:
        """By question. One that the lecturer did not weigh has a mark for each answer."""
        given = dict(self.options.marks or ())
        return {question: given.get(question, len(each)) for question, each in self.answers.items()}

    def _draws(self, purpose: str) -> Draws:
        """Each purpose has its own, so that the choice of questions does not change the data."""
        return Draws(f"{purpose}/{self.seed}/{self.columns}")

    @cached_property
    def _working(self) -> Working:
        return Working(self.columns)

    @cached_property
    def _output(self) -> Output:
        """Beside questions on the data it is that of a second sample, or it would print their answers."""
        work, options = self._working, self.options
        if options.has_second_sample:
            signs = [1 if slope > 0 else -1 for slope in work.slopes]
            shape = work.rows, work.predictors, options.orthogonal
            draws = self._draws("second sample")
            while (other := Working(made_up_columns(draws, *shape, signs))).sums == work.sums:
                pass
            work = other
        return Output(work, self._draws("blanks") if "blanks" in self.questions else None)

    @cached_property
    def _interpretation(self) -> Interpretation:
        work = self._output.work if self.options.has_output else self._working
        return Interpretation(work, self._draws("interpretation"))


@dataclass(frozen=True, repr=False)
class Variants(Paper, Sequence[Exercise]):
    """A sequence of exercises that print as one document."""

    exercises: tuple[Exercise, ...]

    def __len__(self) -> int:
        return len(self.exercises)

    @overload
    def __getitem__(self, index: int) -> Exercise: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Exercise]: ...
    def __getitem__(self, index: int | slice) -> Exercise | Sequence[Exercise]:
        return self.exercises[index]


def exercises_in(paper: Paper) -> Sequence[Exercise]:
    return [paper] if isinstance(paper, Exercise) else cast(Variants, paper)


@checks_flags
def exercise(
    rows: int = 8,
    predictors: int = 2,
    seed: int = 1,
    orthogonal: bool = False,
    questions: str | Iterable[str] = BY_HAND,
    *,
    names: Mapping[str, str] | None = None,
    story: str = "",
    marks: Marks = True,
    signs: str | None = None,
) -> Exercise:
    """A regression to work by hand, with whole means, coefficients and residuals.

    questions: of equations, estimates, anova, tests, prediction, leverage, blanks and interpretation.
    names: for y, x1, x2 and so on. story: Markdown with mathematics, which opens the sheet.
    marks: by question, as a dict or a list, or False for none. signs: of the slopes, such as "+-".
    """
    options = checked(rows, predictors, seed, orthogonal, questions, names, story, marks, signs)
    return next(_drawn([None], options))


@checks_flags
def variants(
    count: int,
    rows: int = 8,
    predictors: int = 2,
    seed: int = 1,
    orthogonal: bool = False,
    questions: str | Iterable[str] = BY_HAND,
    *,
    names: Mapping[str, str] | None = None,
    story: str = "",
    marks: Marks = True,
    signs: str | None = None,
) -> Variants:
    """Exercises that differ in their answers. Asking for more leaves the earlier ones as they were."""
    most = MAX_VARIANTS_OF_THREE_ROWS if rows == 3 else MAX_VARIANTS
    numbers = range(1, whole_number(f"The number of variants of {rows} rows", count, 1, most) + 1)
    options = checked(rows, predictors, seed, orthogonal, questions, names, story, marks, signs)
    return Variants(tuple(_drawn(numbers, options)))


def _drawn(numbers: Iterable[int | None], options: Options) -> Iterator[Exercise]:
    rows, predictors = options.rows, options.predictors
    draws = Draws(f"{rows}/{predictors}/{options.seed}")
    seen: set[tuple[int, ...]] = set()
    for number in numbers:
        for _ in range(_REDRAWS):
            columns = made_up_columns(draws, rows, predictors, options.orthogonal, options.signs)
            y = columns[-1]
            right_sides = (sum(y), *(sum(map(operator.mul, column, y)) for column in columns))
            if right_sides not in seen:
                break
        else:
            raise ExactregError(f"Only {len(seen)} different problems were found. Ask for more rows.")
        seen.add(right_sides)
        steps = (draws.signs(predictors) * (1 + draws.below(2, predictors))).tolist()
        point = tuple(sum(column) // rows + step for column, step in zip(columns, steps))
        yield Exercise(tuple(map(tuple, columns)), point, 1 + draws.index(rows), number, options)
