"""Setting an exercise, or several variants of one."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast, overload

from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.errors import ExactregError, checks_flags, require_choice, whole_number
from exactreg.exercises.designs import Draws, made_up_columns
from exactreg.exercises.solution import QUESTIONS, Working, answers
from exactreg.numbers import Number

MAX_PREDICTORS = 4
MAX_ROWS = 30
MAX_VARIANTS = 500
MAX_VARIANTS_OF_THREE_ROWS = 100  # Few such data sets exist.
_REDRAWS = 200
MAX_SEED = 2**128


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

        return moodle_xml(self, kind=kind)


@dataclass(frozen=True, repr=False)
class Exercise(Paper):
    """A problem on made-up data. `leverage_row` counts from 1, and `variant` is None for a lone exercise."""

    columns: tuple[tuple[int, ...], ...]
    questions: tuple[str, ...]
    new_point: tuple[int, ...]
    leverage_row: int
    seed: int
    variant: int | None
    orthogonal: bool = False

    @property
    def data(self) -> dict[str, list[int]]:
        names = [*(f"x{j}" for j in range(1, len(self.columns))), "y"]
        return {name: list(column) for name, column in zip(names, self.columns)}

    @property
    def formula(self) -> str:
        return "y ~ " + " + ".join(list(self.data)[:-1])

    @cached_property
    def _working(self) -> Working:
        return Working(self.formula, self.data)

    @property
    def answers(self) -> dict[str, dict[str, Number]]:
        """Exact values, by question and then by label."""
        every = answers(self._working, self.new_point, self.leverage_row)
        return {question: every[question] for question in self.questions}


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
    questions: str | Iterable[str] = QUESTIONS,
) -> Exercise:
    """A regression to work by hand, with whole means, coefficients and residuals."""
    return next(_drawn([None], rows, predictors, seed, orthogonal, questions))


@checks_flags
def variants(
    count: int,
    rows: int = 8,
    predictors: int = 2,
    seed: int = 1,
    orthogonal: bool = False,
    questions: str | Iterable[str] = QUESTIONS,
) -> Variants:
    """Exercises that differ in their answers. Asking for more leaves the earlier ones as they were."""
    most = MAX_VARIANTS_OF_THREE_ROWS if rows == 3 else MAX_VARIANTS
    numbers = range(1, whole_number(f"The number of variants of {rows} rows", count, 1, most) + 1)
    return Variants(tuple(_drawn(numbers, rows, predictors, seed, orthogonal, questions)))


def _drawn(
    numbers: Iterable[int | None],
    rows: int,
    predictors: int,
    seed: int,
    orthogonal: bool,
    questions: str | Iterable[str],
) -> Iterator[Exercise]:
    predictors = whole_number("predictors", predictors, 1, MAX_PREDICTORS)
    why = f" With {predictors + 1} coefficients, fewer rows leave no residual, and more are not hand work."
    rows = whole_number("rows", rows, predictors + 2, MAX_ROWS, why)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    asked = _chosen(questions)
    draws = Draws(f"{rows}/{predictors}/{seed}")
    seen: set[tuple[int, ...]] = set()
    for number in numbers:
        for _ in range(_REDRAWS):
            columns = made_up_columns(draws, rows, predictors, orthogonal)
            y = columns[-1]
            right_sides = (sum(y), *(sum(map(operator.mul, column, y)) for column in columns))
            if right_sides not in seen:
                break
        else:
            raise ExactregError(f"Only {len(seen)} different problems were found. Ask for more rows.")
        seen.add(right_sides)
        steps = (draws.signs(predictors) * (1 + draws.below(2, predictors))).tolist()
        point = tuple(sum(column) // rows + step for column, step in zip(columns, steps))
        row = 1 + draws.index(rows)
        yield Exercise(tuple(map(tuple, columns)), asked, point, row, seed, number, bool(orthogonal))


def _chosen(questions: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(questions, str):
        questions = questions.replace(",", " ").split()
    names = list(questions) if isinstance(questions, Iterable) else [questions]
    for name in names:
        require_choice("question", name, QUESTIONS)
    if not names:
        raise ExactregError(f"Choose at least one question from: {', '.join(QUESTIONS)}.")
    return tuple(name for name in QUESTIONS if name in names)
