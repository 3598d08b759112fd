"""Several models in one table, as journals print them."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, cast

from exactreg.data import NumberLike
from exactreg.document import (
    Block,
    Document,
    Fenced,
    Inline,
    Json,
    Number,
    Paragraph,
    Relation,
    Style,
    Symbol,
    Table,
    Value,
)
from exactreg.document.blocks import Reported, Rounded
from exactreg.document.document import unstyled
from exactreg.document.figures import LONGEST_DECIMAL
from exactreg.errors import ExactregError, UndecidedError, require_choice, suggestion, whole_number
from exactreg.models.core.estimates import Estimates
from exactreg.models.core.weighting import Weighting
from exactreg.models.estimators.fits import Fit, NumericFit
from exactreg.numbers.precision import MAX_DIGITS
from exactreg.numbers.text import exact_number
from exactreg.reports import phrases
from exactreg.reports.fits.notes import excluded_rows
from exactreg.reports.symbols import RSS, N
from exactreg.reports.values import printed

if TYPE_CHECKING:
    from exactreg.models.estimators.symbols import SymbolicFit

Names: TypeAlias = str | Iterable[str]
DIGITS = 4
USUAL_LEVELS = (0.1, 0.05, 0.01)
_MOST_STARS = 5
_R_SQUARED = Symbol("R") ** 2
_STATISTICS: dict[str, Inline] = {
    "nobs": N,
    "rsquared": _R_SQUARED,
    "rsquared_adj": ["Adjusted ", _R_SQUARED],
    "prsquared": ["Pseudo ", _R_SQUARED],
    "sigma": "Residual std. error",
    "rss": RSS,
    "fvalue": Symbol("F"),
    "deviance": "Deviance",
    "llf": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}
_SHORT_METHODS = {
    Weighting.method: "OLS",
    "Weighted least squares": "WLS",
    "Generalised least squares": "GLS",
    "Two-stage least squares": "2SLS",
    "Ridge regression": "Ridge",
    "Frisch-Waugh-Lovell regression": "FWL",
}


class _Model(NamedTuple):
    """One column. `stars` has the terms that were tested."""

    name: str
    fit: Fit
    stars: dict[str, int]


def table(
    *fits: Fit | Sequence[Fit] | Mapping[str, Fit],
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    keep: Names | None = None,
    drop: Names = (),
    order: Names = (),
    stars: bool | Sequence[NumberLike] = False,
    statistics: Names | None = None,
    digits: int = DIGITS,
    places: int | None = None,
    title: str = "",
) -> Document:
    """Models side by side, with each standard error in brackets beneath its coefficient.

    fits: the fits, a list of them, or a mapping from their names.
    names: the heading of each model, in place of (1), (2) and so on.
    labels: what to print for a term or a response, as {"educ": "Years of school"}.
    keep, drop, order: the terms to show, to leave out, and to put first. A factor means all its levels.
    stars: True for the levels 0.1, 0.05 and 0.01, or the levels themselves.
    statistics: the rows of the foot, by their names on a fit, such as "nobs", "rsquared" and "aic".
    digits, places: significant digits, or else a fixed number of decimal places.
    """
    if not isinstance(title, str):
        raise ExactregError(f"The title must be text, not {reprlib.repr(title)}.")
    places = None if places is None else whole_number("places", places, 0, MAX_DIGITS)
    levels, named = _levels(stars), _named(fits, names)
    every = [fit for _, fit in named]
    terms, hidden = _chosen_terms(every, keep, drop, order)
    renamed = _checked_labels(every, labels)
    models = [_Model(name, fit, _stars(fit, terms, levels)) for name, fit in named]
    keys = None if statistics is None else _listed(statistics, "statistics")
    for key in keys or ():
        require_choice("statistic", key, _STATISTICS)

    def blocks(shown: Sequence[_Model]) -> list[Block]:
        responses = [renamed.get(fit.problem.response_name, fit.problem.response_name) for fit in every]
        is_shared = len(set(responses)) == 1
        top: list[list[Inline]] = [] if is_shared else [["Response", *responses]]
        body = _term_rows(shown, terms, renamed, places)
        grid = Table(
            [f"Response: {responses[0]}" * is_shared, *(model.name for model in models)],
            [*top, *body, *_statistic_rows(shown, keys, places), *_setting_rows(every)],
            "l" + "c" * len(models),
            rules=[len(top), len(top) + len(body)],
        )
        return [grid, *_notes(models, levels, hidden)]

    # Forming long fractions is slow, and is of use only if they are asked for.
    quick = [
        model._replace(fit=model.fit.deferred) if model.fit._has_long_fractions else model for model in models
    ]
    content = [Rounded(blocks(quick), lambda: blocks(models))]

    def data() -> Json:
        return {"models": [_data(model, terms, keys) for model in models], "star_levels": levels}

    return Document(title, content, data, Style(DIGITS)).styled(digits)


def _named(given: Sequence[object], names: Sequence[str] | None) -> list[tuple[str, Fit]]:
    if len(given) == 1 and isinstance(given[0], Mapping):
        names, given = names or list(given[0]), list(given[0].values())
    elif len(given) == 1 and isinstance(given[0], list | tuple):
        given = given[0]
    fits = []
    for place, fit in enumerate(map(unstyled, given), 1):
        if not isinstance(fit, Fit):
            raise ExactregError(
                f"A table is made of exactreg's fits, but model {place} is a {type(fit).__name__}."
            )
        fits.append(fit)
    if not fits:
        raise ExactregError("A table needs at least one fit.")
    headings = [f"({j + 1})" for j in range(len(fits))] if names is None else _listed(names, "names")
    if len(headings) != len(fits):
        raise ExactregError(
            f"There are {phrases.count(len(fits), 'model')}, but {len(headings)} names for them."
        )
    return list(zip(headings, fits))


def _listed(names: object, what: str) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise ExactregError(f"{what} must be a list of texts, not {reprlib.repr(names)}.")
    return list(map(str, listed))


def _levels(stars: object) -> list[Fraction]:
    """From the level of one star downwards."""
    if isinstance(stars, bool):
        stars = USUAL_LEVELS if stars else ()
    if not isinstance(stars, list | tuple):
        raise ExactregError(f"stars must be True or False, or a list of levels, not {reprlib.repr(stars)}.")
    levels = sorted({exact_number(level, "The level of a star") for level in stars}, reverse=True)
    if len(levels) > _MOST_STARS or not all(0 < level < 1 for level in levels):
        raise ExactregError(f"Give up to {_MOST_STARS} levels for stars, each between 0 and 1, such as 0.05.")
    return levels


def _chosen_terms(
    fits: Sequence[Fit], keep: Names | None, drop: Names, order: Names
) -> tuple[list[str], list[str]]:
    """The columns to show, in order, and the terms or columns that are left out."""
    problems = [fit.problem for fit in fits]
    constants = {each.names[each.intercept] for each in problems if each.intercept is not None}
    columns = sorted(
        dict.fromkeys(name for each in problems for name in each.names), key=constants.__contains__
    )
    members: dict[str, dict[str, None]] = {}
    for each in problems:
        for term in each.terms:
            members.setdefault(term.label, {}).update(dict.fromkeys(each.names[j] for j in term.columns))
    known = {**{name: {name: None} for name in columns}, **members}

    def expanded(names: Names, what: str) -> dict[str, None]:
        listed = _listed(names, what)
        if unknown := [name for name in listed if name not in known]:
            raise ExactregError(
                f"No model has the term {unknown[0]!r} of {what}. {suggestion(unknown[0], known)}"
            )
        return dict.fromkeys(column for name in listed for column in known[name])

    kept = dict.fromkeys(columns) if keep is None else expanded(keep, "keep")
    dropped = expanded(drop, "drop")
    shown = [name for name in expanded(order, "order") | kept if name in kept and name not in dropped]
    hidden: list[str] = []
    for label, own in members.items():
        absent = [name for name in own if name not in shown]
        hidden += [label] if len(absent) == len(own) else absent
    return shown, list(dict.fromkeys(hidden))


def _checked_labels(fits: Sequence[Fit], labels: Mapping[str, str] | None) -> Mapping[str, str]:
    if labels is None:
        return {}
    if not isinstance(labels, Mapping):
        raise ExactregError('labels must map names to texts, as {"educ": "Years of school"} does.')
    _listed(labels.values(), "Each label")
    known = [name for fit in fits for name in (*fit.problem.names, fit.problem.response_name)]
    for name in labels:
        require_choice("term", name, dict.fromkeys(known))
    return dict(labels)


def _stars(fit: Fit, terms: Sequence[str], levels: Sequence[Fraction]) -> dict[str, int]:
    """Decided on the exact p-value, whatever the fit's arithmetic."""
    if not levels or not isinstance(fit, Estimates):
        return {}
    pvalues, stars = fit.in_exact_arithmetic().deferred.pvalues, {}
    for name, p in pvalues.items():
        if name in terms and p is not None:
            try:
                stars[name] = sum(p < level for level in levels)
            except UndecidedError:
                raise UndecidedError(
                    f"The p-value of {name} cannot be told from the level of a star. Choose other levels."
                ) from None
    return stars


def _cell(value: Value, places: int | None, stars: int = 0, bracketed: bool = False) -> Inline:
    shown = printed(value)
    if hasattr(value, "as_expr") and not isinstance(shown, Fraction):
        return Fenced(shown) if bracketed else shown
    return Reported(cast(Value, shown), places, stars, bracketed)


def _term_rows(
    models: Sequence[_Model], terms: Sequence[str], labels: Mapping[str, str], places: int | None
) -> list[list[Inline]]:
    """Terms with the same label share a row, as the same variable under two names should."""
    rows: dict[str, tuple[list[Inline], list[Inline]]] = {}
    for name in terms:
        label = labels.get(name, name)
        upper, lower = rows.setdefault(label, ([label, *[""] * len(models)], [""] * (1 + len(models))))
        for j, (heading, fit, stars) in enumerate(models, 1):
            if name not in fit.problem.names:
                continue
            if upper[j] != "":
                raise ExactregError(f"Two terms of model {heading} would both be labelled {label!r}.")
            estimate = fit.params[name]
            upper[j] = "aliased" if estimate is None else _cell(estimate, places, stars.get(name, 0))
            if estimate is not None and (errors := getattr(fit, "bse", None)) is not None:
                lower[j] = _cell(errors[name], places, bracketed=True)
    return [row for pair in rows.values() for row in pair if any(cell != "" for cell in row)]


def _usual_statistics(fit: Fit) -> list[str]:
    return ["nobs", "rsquared", "rsquared_adj"] if hasattr(fit, "rsquared") else ["nobs", "llf"]


def _statistic_rows(
    models: Sequence[_Model], keys: Sequence[str] | None, places: int | None
) -> list[list[Inline]]:
    """An R² about zero has a row of its own, since it cannot be compared with one about the mean."""
    rows: dict[tuple[str, bool], list[Inline]] = {}
    for j, (_, fit, _) in enumerate(models, 1):
        for key in _usual_statistics(fit) if keys is None else keys:
            if hasattr(fit, key):
                is_uncentred = key.startswith("rsquared") and fit.problem.intercept is None
                label = [_STATISTICS[key], " (uncentred)" * is_uncentred]
                row = rows.setdefault((key, is_uncentred), [label, *[""] * len(models)])
                row[j] = Number(fit.nobs) if key == "nobs" else _cell(getattr(fit, key), places)
    ranks = list(_STATISTICS if keys is None else keys)
    return [rows[key] for key in sorted(rows, key=lambda key: (ranks.index(key[0]), key[1]))]


def _method(fit: Fit) -> str:
    if (likelihood := getattr(fit, "likelihood", None)) is not None:
        return f"{likelihood.family.name}, {likelihood.link.name}"
    if hasattr(fit, "direction"):
        return "Stepwise"
    method: str = getattr(fit, "method", "")
    return "Restricted" if method.startswith("Restricted") else _SHORT_METHODS.get(method, method)


def _errors(fit: Fit) -> str:
    """The kind of standard errors."""
    if (sandwich := fit.sandwich) is None:
        return "classical" if hasattr(fit, "bse") else ""
    if sandwich.clusters:
        return f"clustered by {sandwich.groups_name}" if sandwich.groups_name else "clustered"
    return sandwich.name + ("" if sandwich.lags is None else f", {phrases.count(sandwich.lags, 'lag')}")


def _setting_rows(fits: Sequence[Fit]) -> list[list[Inline]]:
    """What sets a model apart from ordinary least squares in exact arithmetic."""
    clusters = [fit.sandwich.clusters if fit.sandwich else None for fit in fits]
    rows: list[list[Inline]] = [["Clusters", *(Number(count) if count else "" for count in clusters)]]
    rows *= any(clusters)
    penalties = [getattr(fit, "k", getattr(fit, "lam", None)) for fit in fits]
    if any(penalty is not None for penalty in penalties):
        rows.append(["Penalty", *("" if penalty is None else _cell(penalty, None) for penalty in penalties)])
    settings = [
        ("Method", list(map(_method, fits)), "OLS"),
        ("Weights", [_weights(fit) for fit in fits], ""),
        ("Arithmetic", [fit.arithmetic.name.replace("symbolic", "exact") for fit in fits], "exact"),
    ]
    if len(set(kinds := list(map(_errors, fits))) - {""}) > 1:
        settings.append(("Std. errors", kinds, ""))
    return rows + [[label, *cells] for label, cells, usual in settings if set(cells) != {usual}]


def _weights(fit: Fit) -> str:
    weighting = fit.problem.weighting
    return (weighting.description or "") if weighting.is_diagonal else ""


def _scopes(models: Sequence[_Model]) -> list[Inline]:
    """What the models are for, said once for all that share it."""
    sharing: dict[str, list[str]] = {}
    for name, fit, _ in models:
        if excluded_rows(fit.problem):
            sharing.setdefault("a subset of the rows", []).append(name)
        if level := getattr(fit, "modelled_level", None):
            sharing.setdefault(f"the probability that {fit.problem.response_name} is {level}", []).append(
                name
            )
    return [
        f"Models {', '.join(names[:-1])} and {names[-1]} are for {scope}. "
        if names[1:]
        else f"Model {names[0]} is for {scope}. "
        for scope, names in sharing.items()
    ]


def _notes(models: Sequence[_Model], levels: Sequence[Fraction], hidden: Sequence[str]) -> list[Block]:
    parts: list[Inline] = []
    if kinds := {_errors(model.fit) for model in models} - {""}:
        parts.append(f"Standard errors in brackets{f' ({min(kinds)})' * (len(kinds) == 1)}. ")
    if hidden:
        parts += ["Fitted but not shown: ", phrases.names(hidden), ". "]
    parts += _scopes(models)
    conditions: list[Block] = []
    for name, fit, _ in models:
        if levels and not isinstance(fit, Estimates):
            parts.append(f"Model {name} has no tests, and so no stars. ")
        if fit.arithmetic.name in ("float", "mpmath"):
            parts.append(f"Model {name} is not in exact arithmetic, so its last digits may be wrong. ")
        if levels and hasattr(fit, "direction"):
            parts.append(f"The stars of model {name} take no account of how its terms were chosen. ")
        if fit.aliased:
            parts += [f"In model {name}, the figures of ", phrases.names(fit.not_estimable)]
            parts.append(" depend on which is left out. ")
        if not isinstance(fit, NumericFit):
            from exactreg.reports.fits.symbols import condition_notes  # It loads sympy.

            conditions += [
                Paragraph(f"Model {name} has symbols in its data."),
                *condition_notes(cast("SymbolicFit", fit)),
            ]
    legend: list[Inline] = [
        ["*" * count, Relation(Symbol("p"), "<", Number(level, LONGEST_DECIMAL))]
        for count, level in enumerate(levels, 1)
    ]
    parts += [phrases.listed(legend, ", "), ", in two-sided tests."] * bool(legend)
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    return [Paragraph(*parts), *conditions] if parts else conditions


def _data(model: _Model, terms: Sequence[str], keys: Sequence[str] | None) -> Json:
    fit = model.fit
    shown = [name for name in terms if name in fit.problem.names]
    parts = [part for part in ("params", "bse", "pvalues") if hasattr(fit, part)]
    data = {
        "name": model.name,
        "formula": fit.formula,
        "response": fit.problem.response_name,
        "method": _method(fit),
        "arithmetic": fit.arithmetic.name,
        "errors": _errors(fit) or None,
        **{part: {name: getattr(fit, part)[name] for name in shown} for part in parts},
        "stars": model.stars,
        **{key: getattr(fit, key, None) for key in (_usual_statistics(fit) if keys is None else keys)},
    }
    if isinstance(fit, NumericFit):
        return data
    from exactreg.reports.fits.symbols import as_texts  # It loads sympy.

    return as_texts(data)
