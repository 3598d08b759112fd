"""Somebody else's answer, in any of its forms, matched to our terms. No other library is imported."""

import reprlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from exactreg.data.arguments.published import items, labels_of
from exactreg.data.memory.containers import is_sequence
from exactreg.design.schema import INTERCEPT
from exactreg.document import Document
from exactreg.errors import ExactregError, require_choice
from exactreg.models.analyses.audit.figures import BY_TERM, OF_FIT, UNGRADED, is_blank, key_of
from exactreg.models.analyses.audit.matching import (
    by_column,
    by_name,
    by_position,
    loose_spelling,
    without_indicators,
)
from exactreg.models.analyses.audit.printouts import read_printout
from exactreg.models.analyses.audit.printouts.frames import read_frame
from exactreg.models.analyses.audit.printouts.printout import Printout, UnplacedError
from exactreg.models.core.estimates import Model
from exactreg.models.core.problem import Problem

BY_NAME, BY_COLUMN, BY_POSITION = "name", "the values in their columns", "position"
_OBSERVED = "from the observed information"
_OF_COVARIANCE = ("bse", "tvalues", "pvalues", "fvalue", "f_pvalue")


@dataclass(frozen=True)
class Answer:
    """The figures as given, under their names on a fit. Those `by_term` are keyed by our term's position."""

    source: str
    matched_by: str
    by_term: Mapping[str, Mapping[int, object]]
    of_fit: Mapping[str, object] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    in_brackets: Mapping[int, object] = field(default_factory=dict)  # The text does not say what these are.


def answer_of(other: Any, fit: Model) -> Answer:
    problem = fit.problem
    if isinstance(other, Model):
        notes = _other_covariance(_kind(other), fit)
        errors = None if notes else getattr(other, "bse", None)
        parts = {"params": other.params, "bse": errors, "rss": getattr(other, "rss", None)}
        return replace(_from_parts(parts, problem), notes=tuple(notes))
    if isinstance(other, Document) or hasattr(other, "as_text") or (isinstance(other, str) and "\n" in other):
        other = read_printout(str(other), "the text")
    elif hasattr(other, "columns") and hasattr(other, "shape"):
        other = _from_frame(other)
    if isinstance(other, Printout):
        return _from_printout(other, fit)
    if hasattr(other, "keys") or is_sequence(other):
        # A model may have a term named "params", but its coefficient is one number.
        given = map(other.get, BY_TERM) if isinstance(other, Mapping) else ()
        nested = any(hasattr(part, "keys") or is_sequence(part) for part in given)
        return _from_parts(other if nested else {"params": other}, problem)
    if hasattr(other, "params") and hasattr(other, "model"):
        return _from_statsmodels(other, fit)
    if hasattr(other, "coef_"):
        return _from_scikit_learn(other, problem)
    if hasattr(other, "steps"):
        raise ExactregError(
            "A pipeline may change the columns, so its coefficients need not be this model's. "
            "If they are, grade its last step, pipeline[-1]."
        )
    if hasattr(other, "fit"):
        raise ExactregError(f"This {type(other).__name__} has no coefficients. Is it linear, and fitted?")
    raise ExactregError(
        "The answer to grade must be a statsmodels result, a scikit-learn estimator, a printed table, or a "
        f"frame, mapping or list of coefficients, not {reprlib.repr(other)}. "
        "For a file, use exactreg.read_answer(path)."
    )


def _kind(fit: Model) -> str:
    return fit.sandwich.kind if fit.sandwich else "nonrobust"


def _has_other_link(fit: Model) -> bool:
    """Only under a GLM's canonical link is the observed information the same as the expected one."""
    likelihood = getattr(fit, "likelihood", None)
    return likelihood is not None and not likelihood.is_canonical


def _other_covariance(theirs: str, fit: Model) -> list[str]:
    """A note, if standard errors of that kind cannot be compared with this fit's."""
    alike = [_kind(fit), *([fit.sandwich.name, "robust"] if fit.sandwich else [])]
    if theirs.casefold() in map(str.casefold, alike):
        return []
    return [f"Its standard errors are {theirs} and this fit's are {_kind(fit)}, so they are not graded."]


def _from_frame(frame: Any) -> Printout:
    """Of pandas or polars."""
    header = list(map(str, frame.columns))
    rows = [list(row) for row in (frame.itertuples(False) if hasattr(frame, "index") else frame.rows())]
    if labels := labels_of(dict.fromkeys(getattr(frame, "index", ()))):
        if len(labels) < len(rows):
            raise ExactregError("The frame names a term twice, as if it had several models.")
        header, rows = ["", *header], [[label, *row] for label, row in zip(labels, rows)]
    try:
        return read_frame(header, rows)
    except UnplacedError as error:
        raise ExactregError(f"Cannot read an answer from the frame: {error}.") from None


def _from_printout(printout: Printout, fit: Model) -> Answer:
    problem, notes, parts = fit.problem, [], dict(printout)
    if printout.nobs not in (None, fit.nobs):
        notes.append(f"It was fitted to {printout.nobs:,} rows, and this model to {fit.nobs:,}.")
    in_brackets = printout.in_brackets
    covariance = _OBSERVED if printout.uses_hessian and _has_other_link(fit) else printout.covariance
    if covariance and (unlike := _other_covariance(covariance, fit)):
        parts = {key: each for key, each in parts.items() if key not in _OF_COVARIANCE}
        notes, in_brackets = [*notes, *unlike, "Nor are its tests."], {}
    elif printout.has_z and getattr(fit, "reference_df", None) and parts.pop("pvalues", None):
        notes.append(
            "Its p-values are from the normal distribution and this fit's from t, so they are not graded."
        )
    known = set(map(loose_spelling, problem.names))
    terms = {label: each for label, each in printout.doubtful.items() if loose_spelling(label) in known}
    if isinstance(params := parts.get("params"), dict):
        parts["params"] = terms | params
    if ungraded := [*(label for label in printout.doubtful if label not in terms), *printout.ungraded]:
        notes.append(f"Not graded: {', '.join(ungraded)}.")
    for part, column in parts.items():
        if isinstance(column, dict):
            parts[part] = {without_indicators(label, known, problem): each for label, each in column.items()}
    answer = _from_parts(parts, problem)
    placed = _placed(in_brackets, problem, [], ()) if in_brackets else {}
    return replace(answer, source=printout.source, notes=(*notes, *answer.notes), in_brackets=placed)


def _placed(values: Any, problem: Problem, order: list[int], foot: Collection[str]) -> dict[int, object]:
    """The figures by term. Labels are matched by name, and the labels of the table's `foot` are skipped.

    Figures without labels are taken in this `order`, or else in that of our terms.
    """
    if labels_of(values):
        entries = [(label, entry) for label, entry in values.items() if label not in foot]
        places = by_name([label for label, _ in entries], problem.names)
        return {j: entry for j, (_, entry) in zip(places, entries)}
    if isinstance(values, Mapping):
        raise ExactregError(f"A mapping to grade needs terms' names as its keys: {reprlib.repr(values)}.")
    listed = items(values, "the figures to grade")
    listed = [next(iter(each)) if is_sequence(each) and len(each) == 1 else each for each in listed]
    places = order if order and len(order) == len(listed) else by_position(len(listed), problem)
    return dict(zip(places, listed))


def _from_parts(parts: Mapping[str, Any], problem: Problem) -> Answer:
    for name in parts:
        require_choice("part of an answer", name, (*BY_TERM, *OF_FIT))
    columns = {part: parts[part] for part in BY_TERM if parts.get(part) is not None}
    first = next(iter(columns.values()))
    labels = labels_of(first) or []
    terms = set(map(loose_spelling, problem.names))
    others = [label for label in labels if loose_spelling(label) not in terms]
    foot = {label: key for label in others if (key := key_of(label, [*OF_FIT, UNGRADED]))}
    if foot:  # A list as long as the first column has its rows, foot and all.
        for part, values in columns.items():
            if is_sequence(values) and not labels_of(values) and len(values) == len(labels):
                columns[part] = dict(zip(labels, items(values, "the figures to grade")))
    by_term: dict[str, dict[int, object]] = {}
    for part, values in columns.items():
        order = list(next(iter(by_term.values()), ()))
        by_term[part] = _placed(values, problem, order, foot)
    ungraded = [label for label, key in foot.items() if key not in OF_FIT]
    notes = (f"Not terms of this model, and so not graded: {', '.join(ungraded)}.",) if ungraded else ()
    matched_by = BY_NAME if labels else BY_POSITION
    return Answer("the other answer", matched_by, by_term, _statistics(parts, columns, foot), notes)


def _statistics(
    parts: Mapping[str, object], columns: Mapping[str, Any], foot: Mapping[str, str]
) -> dict[str, object]:
    """The statistics of the whole fit, given by name or in the `foot` of the first column.

    F may also stand in the column of t values, with its p-value in the column of p-values.
    """
    given = [(key, parts.get(key)) for key in OF_FIT]
    for place, (part, values) in enumerate(columns.items()):
        for label in labels_of(values) or []:
            key = foot.get(label)
            if key == "fvalue" and part in ("tvalues", "pvalues"):
                given.append(("f_pvalue" if part == "pvalues" else key, values[label]))
            elif key in OF_FIT and not place:
                given.append((key, values[label]))
    found: dict[str, object] = {}
    for key, value in given:
        if is_blank(value):
            continue
        if key in found:
            raise ExactregError(f"The other answer gives the {OF_FIT[key]} twice.")
        found[key] = value
    return found


def _from_statsmodels(result: Any, fit: Model) -> Answer:
    problem, params, design = fit.problem, np.asarray(result.params), getattr(result.model, "exog", None)
    if params.ndim != 1:
        raise ExactregError("This statsmodels result has several responses. Grade one at a time.")
    notes = []
    # The names x1, x2, ... that statsmodels gives to an array's columns say nothing, so columns come first.
    if design is not None and (places := by_column(np.asarray(design), problem)):
        matched_by = BY_COLUMN
    elif labels := labels_of(result.params):
        matched_by, places = BY_NAME, by_name(labels, problem.names)
        if design is not None:
            notes.append("Its design matrix is not this one: it was fitted to other rows, columns or values.")
    elif design is None:
        matched_by, places = BY_POSITION, by_position(len(params), problem)
    else:
        raise ExactregError(
            f"The columns of this statsmodels result ({len(design):,} by {len(params)}) have no names, and "
            "are not this model's columns. To grade it all the same, give its coefficients as a list."
        )
    with np.errstate(all="ignore"):
        bse = dict(zip(places, np.asarray(getattr(result, "bse", ()))))
    is_observed = _has_other_link(fit) and getattr(result, "method", "") != "IRLS"
    theirs = _OBSERVED if is_observed else getattr(result, "cov_type", "nonrobust")
    if bse and (unlike := _other_covariance(theirs, fit)):
        bse = {}
        notes += unlike
    by_term = {"params": dict(zip(places, params)), "bse": bse}
    return Answer("statsmodels", matched_by, by_term, {"rss": getattr(result, "ssr", None)}, tuple(notes))


def _from_scikit_learn(estimator: Any, problem: Problem) -> Answer:
    slopes, one = np.atleast_2d(estimator.coef_), problem.intercept
    if len(slopes) != 1:
        raise ExactregError("This scikit-learn estimator has several responses. Grade one at a time.")
    constant = np.ravel(getattr(estimator, "intercept_", 0))[0]
    has_constant = getattr(estimator, "fit_intercept", bool(constant))
    labels = list(getattr(estimator, "feature_names_in_", ()))
    if labels:
        places = by_name(labels, problem.names)
    elif has_constant and one is not None and slopes.size == len(problem.names) - 1:
        places = [j for j in range(len(problem.names)) if j != one]
    else:
        places = by_position(slopes.size, problem)
    params = dict(zip(places, slopes[0]))
    if has_constant:
        if one is None:
            raise ExactregError(f"This scikit-learn estimator has an {INTERCEPT}, which this model lacks.")
        # A constant column among the features shares the intercept with `intercept_`.
        level = problem.rows("an audit").regressors.columns[one].floats()[0]
        params[one] = params.get(one, 0) + constant / level
    return Answer("scikit-learn", BY_NAME if labels else BY_POSITION, {"params": params})
