"""What the lecturer chose for an exercise, checked once for all its variants."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from exactreg.document import Block
from exactreg.errors import ExactregError, require, require_choice, whole_number
from exactreg.exercises.draws import MAX_SEED
from exactreg.exercises.solution import BY_HAND, QUESTIONS, default_names

MAX_PREDICTORS = 4
MAX_ROWS = 30
MAX_MARKS = 100
MAX_NAME = 60
Marks: TypeAlias = bool | int | Sequence[int] | Mapping[str, int]


class Options(NamedTuple):
    """`names` run over the predictors and then the response. `marks` is None where none are printed."""

    rows: int
    predictors: int
    seed: int
    orthogonal: bool
    questions: tuple[str, ...]
    names: tuple[str, ...]
    story: str
    marks: tuple[tuple[str, int], ...] | None
    signs: tuple[int, ...] | None

    @property
    def by_hand(self) -> bool:
        """Whether a question needs the data, which the sheet otherwise leaves out."""
        return any(question in BY_HAND for question in self.questions)

    @property
    def has_output(self) -> bool:
        return "blanks" in self.questions or not self.by_hand

    @property
    def has_second_sample(self) -> bool:
        return self.by_hand and self.has_output


def checked(
    rows: int,
    predictors: int,
    seed: int,
    orthogonal: bool,
    questions: str | Iterable[str],
    names: Mapping[str, str] | None,
    text: str | None,
    marks: Marks,
    signs: str | None,
) -> Options:
    predictors = whole_number("predictors", predictors, 1, MAX_PREDICTORS)
    why = f" With {predictors + 1} coefficients, fewer rows leave no residual, and more are not hand work."
    asked = _questions(questions)
    require(isinstance(text, str | None), f"The story must be text, not {type(text).__name__}.")
    story(text or "")  # What cannot be typeset is refused now, and not when it is printed.
    return Options(
        whole_number("rows", rows, predictors + 2, MAX_ROWS, why),
        predictors,
        whole_number("seed", seed, 0, MAX_SEED),
        bool(orthogonal),
        tuple(name for name in QUESTIONS if name in asked),
        _names({} if names is None else names, predictors),
        text or "",
        _marks(marks, asked),
        None if signs is None else _signs(signs, predictors),
    )


def story(text: str) -> list[Block]:
    if not text:
        return []
    from exactreg.document.prose import prose  # Its parser is slow to import.

    return prose(text)


def _questions(questions: str | Iterable[str]) -> list[str]:
    if isinstance(questions, str):
        questions = questions.replace(",", " ").split()
    names = list(questions) if isinstance(questions, Iterable) else [questions]
    for name in names:
        require_choice("question", name, QUESTIONS)
    require(names, f"Choose at least one question from: {', '.join(QUESTIONS)}.")
    return list(dict.fromkeys(names))


def _names(given: Mapping[str, str], predictors: int) -> tuple[str, ...]:
    require(isinstance(given, Mapping), 'Give the names as a dict, such as {"y": "price", "x1": "size"}.')
    variables = default_names(predictors)
    for variable, name in given.items():
        if variable not in variables:
            raise ExactregError(f"There is no variable {variable!r} to name, only {', '.join(variables)}.")
        require(
            isinstance(name, str) and name.strip() and len(name) <= MAX_NAME and _is_one_line(name),
            f"The name of {variable} must be one line of text, of up to {MAX_NAME} characters.",
        )
    names = tuple(given.get(variable, variable).strip() for variable in variables)
    for name in names:
        require(names.count(name) == 1, f"Two variables are named {name!r}.")
    return names


def _is_one_line(name: str) -> bool:
    return not any(letter < " " or "\x7f" <= letter <= "\x9f" or letter in "\u2028\u2029" for letter in name)


def _marks(marks: Marks, asked: Sequence[str]) -> tuple[tuple[str, int], ...] | None:
    """A list goes with the questions in the order that they were given."""
    if isinstance(marks, bool) or marks is None:
        return None if marks is False else ()
    if isinstance(marks, list | tuple):
        require(len(marks) == len(asked), f"Give one number of marks for each of: {', '.join(asked)}.")
        marks = dict(zip(asked, marks))
    weights = marks if isinstance(marks, Mapping) else dict.fromkeys(asked, marks)
    for question in weights:
        require(
            question in asked, f"There are marks for {question!r}, but the questions are: {', '.join(asked)}."
        )
    return tuple(
        (q, whole_number(f"The marks for {q}", weights[q], 1, MAX_MARKS)) for q in asked if q in weights
    )


def _signs(signs: str, predictors: int) -> tuple[int, ...]:
    require(
        isinstance(signs, str) and len(signs) == predictors and set(signs) <= set("+-"),
        f"Give a + or a - for each slope, such as {'+-+-'[:predictors]!r}.",
    )
    return tuple(1 if sign == "+" else -1 for sign in signs)
