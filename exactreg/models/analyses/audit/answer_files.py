"""Reads somebody else's answer from a small file, keeping each figure as it is printed."""

from collections.abc import Mapping

from exactreg.data import PathLike
from exactreg.errors import ExactregError, require_choice, suggestion, whole_number
from exactreg.models.analyses.audit.figures import BY_TERM
from exactreg.models.analyses.audit.printouts import MAX_BYTES, read_printout
from exactreg.models.analyses.audit.printouts.printout import Printout
from exactreg.textfiles import read_text

_IN_BRACKETS = {"se": "bse", "t": "tvalues", "p": "pvalues"}


def read_answer(
    path: PathLike,
    *,
    model: int | None = None,
    brackets: str | None = None,
    terms: Mapping[str, str] | None = None,
) -> Mapping[str, object] | list[object]:
    """The figures in a file, for `fit.audit`. Each is judged at its printed precision.

    The file holds what R, statsmodels or Stata printed, a journal's table, a frame as CSV, or JSON.

    model: which of several models to read, counting from 1.
    brackets: "se", "t" or "p", if a journal's table does not say what its brackets hold.
    terms: the model's name for any term that the file calls otherwise, as {"Schooling": "educ"}.
    """
    model = None if model is None else whole_number("model", model, 1, MAX_BYTES)
    answer = read_printout(read_text(path, MAX_BYTES), str(path), model)
    if brackets is not None:
        require_choice("kind of figure in brackets", brackets, _IN_BRACKETS)
        part = _IN_BRACKETS[brackets]
        if isinstance(answer, Printout) and answer.in_brackets:
            answer[part], answer.in_brackets = answer.in_brackets, {}
        elif part not in answer:
            raise ExactregError(f"{path} has no brackets, or says that they hold no {BY_TERM[part]}s.")
    if terms:
        _rename(answer, terms)
    return answer


def _rename(answer: dict[str, object] | list[object], terms: Mapping[str, str]) -> None:
    if not isinstance(terms, Mapping) or not all(isinstance(name, str) for name in terms.values()):
        raise ExactregError('terms must map labels to names, as {"Schooling": "educ"} does.')
    parts = [answer.get(part) for part in BY_TERM] if isinstance(answer, dict) else []
    parts += [answer.in_brackets, answer.doubtful] if isinstance(answer, Printout) else []
    columns = [each for each in (parts if any(parts) else [answer]) if isinstance(each, dict)]
    labels = dict.fromkeys(label for column in columns for label in column)
    if unknown := [label for label in terms if label not in labels]:
        raise ExactregError(f"The answer has no term {unknown[0]!r}. {suggestion(str(unknown[0]), labels)}")
    for column in columns:
        renamed = {terms.get(label, label): figure for label, figure in column.items()}
        if len(renamed) < len(column):
            raise ExactregError("Two terms of the answer would have the same name.")
        column.clear()
        column.update(renamed)
