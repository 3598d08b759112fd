"""What a reader must know about the data and the rank before trusting a table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from exactreg import document as doc
from exactreg.arithmetic.dependencies import AGREED_DIGITS, Dependency
from exactreg.document import Block, Code, Inline, Json, Name, Paragraph, Relation, Symbol, linear_combination
from exactreg.document.expressions import RelationSign
from exactreg.models.core.estimates import Estimates, Model
from exactreg.models.core.problem import Problem
from exactreg.numbers import is_zero
from exactreg.reports.phrases import count, names
from exactreg.reports.values import figures, printed

if TYPE_CHECKING:
    from exactreg.models.estimators.symbols import SymbolicFit

_SHOWN_DEPENDENCIES = 20
_LITERAL_RANK: Inline = [Code("literal_rank=True"), " or ", Code("--literal-rank")]
_R_SQUARED = Symbol("R") ** 2
_SANDWICH = ("kind", "lags", "groups_name", "clusters", "df")


def title(method: str, problem: Problem) -> Inline:
    return [method, ": ", Code(problem.formula)] if problem.formula else method


def r_squared(problem: Problem) -> list[Inline]:
    return [_R_SQUARED, " (uncentred)" if problem.intercept is None else ""]


def excluded_rows(problem: Problem) -> int:
    source = problem.design or problem.summed
    return source.excluded if source else 0


def setting(fit: Model) -> Paragraph:
    """The rows that were used, and how they were read."""
    problem, arithmetic = fit.problem, fit.arithmetic
    parts: list[Inline] = [count(fit.nobs, "row")]
    excluded = excluded_rows(problem)
    unused = {"left out by the subset": excluded, "with missing values dropped": problem.dropped - excluded}
    if reasons := [f"{count(rows, 'row')} {reason}" for reason, rows in unused.items() if rows]:
        parts.append(f" ({', '.join(reasons)})")
    summed = problem.summed.weightless if problem.summed else 0
    if unweighted := problem.design.nrows - fit.nobs if problem.design else summed:
        parts.append(f" ({count(unweighted, 'row')} of zero weight not counted)")
    if problem.weighting.description:
        how = ", weighted by " if problem.weighting.is_diagonal else ", with "
        parts += [how, Code(problem.weighting.description)]
    parts.append(
        {
            "mpmath": f". Arithmetic: mpmath at {arithmetic.digits} digits from exact sums, "
            "so the last may be wrong.",
            "float": ". Arithmetic: float64 from exact sums, so the last digits may be wrong. "
            "An ordinary float program can lose many more: audit() measures how many.",
        }.get(arithmetic.name, ". Exact arithmetic.")
    )
    for reading, how in (("decimal", "as the decimals that they print as"), ("binary", "bit for bit")):
        if columns := [name for name, read in problem.readings.items() if read == reading]:
            parts += [" The floats in ", names(columns, 6), f" were read {how}."]
    if columns := _fraction_columns(problem):
        parts += [" Text with a slash in ", names(columns, 6), " was read as fractions."]
    return Paragraph(*parts)


def _fraction_columns(problem: Problem) -> list[str]:
    return [name for name, read in problem.readings.items() if read == "fraction"]


def sandwich_notes(fit: Estimates) -> list[Block]:
    """Which covariance is behind the errors, if it is not the usual one."""
    sandwich = fit.sandwich
    if sandwich is None:
        return []
    parts: list[Inline] = [f"Standard errors, tests and intervals use the {sandwich.name} covariance"]
    if sandwich.clusters:
        by: list[Inline] = [" by ", Code(sandwich.groups_name)] if sandwich.groups_name else []
        parts += [f", with {count(sandwich.clusters, 'cluster')}", *by]
    elif sandwich.lags is not None:
        parts.append(f", with {count(sandwich.lags, 'lag')}")
    if sandwich.df is not None:
        parts.append(f", on {count(sandwich.df, 'degree')} of freedom")
    parts.append(".")
    if vanishing := [name for name, error in fit.bse.items() if is_zero(error)]:
        parts += [" It is exactly zero for ", names(vanishing, 6), ", so no test there can be trusted."]
    return [Paragraph(*parts)]


def dependency_equation(problem: Problem, dependency: Dependency) -> Relation:
    terms = [
        (printed(coefficient), None if problem.is_ones(j) else Name(problem.names[j]))
        for j, coefficient in dependency.coefficients.items()
    ]
    sign: RelationSign = "≈" if dependency.holds in ("to rounding", "to the last decimal") else "="
    return Relation(Name(problem.names[dependency.column]), sign, linear_combination(terms) if terms else 0)


def _equations(problem: Problem, relations: Sequence[Dependency]) -> list[Block]:
    return [doc.Equation(dependency_equation(problem, each)) for each in relations[:_SHOWN_DEPENDENCIES]]


def near_relation_notes(problem: Problem) -> list[Block]:
    """Relations that were not treated as dependencies, though the data's last decimal could explain them."""
    relations = problem.near_relations
    if not relations:
        return []
    return [
        Paragraph("These terms are related to within the last decimal of the data:"),
        *_equations(problem, relations),
        Paragraph(
            "All are fitted, but only that decimal tells them apart. If it is rounding, leave out ",
            names([problem.names[each.column] for each in relations]),
            ".",
        ),
    ]


def perfect_fit_notes(fit: Model) -> list[Block]:
    if not getattr(fit, "is_perfect_to_rounding", False):
        return []
    note = (
        "The fit is perfect to rounding: the residuals are no more than the rounding of the data, "
        "so there are no standard errors or tests. To treat them as errors, use "
    )
    return [Paragraph(note, _LITERAL_RANK, ".")]


def rank_notes(fit: Model) -> list[Block]:
    problem = fit.problem
    dependencies = problem.rank.dependencies
    if not dependencies:
        return []
    are, have = ("is", "has") if len(dependencies) == 1 else ("are", "have")
    rank = f"The rank is {fit.rank}, with {count(len(problem.names), 'term')}. "
    aliased = [names(fit.aliased), f" {are} aliased with earlier terms and {have} no coefficient:"]
    parts: list[Inline] = []
    if len(dependencies) > _SHOWN_DEPENDENCIES:
        parts.append(f"Only the first {_SHOWN_DEPENDENCIES} dependencies are shown. ")
    kinds = {each.holds for each in dependencies}
    if "to rounding" in kinds:
        parts += [
            "A relation marked ≈ holds to within the rounding of its columns, "
            "and is treated as a dependency. To keep such a column, use ",
            _LITERAL_RANK,
            ". ",
        ]
    if "to many digits" in kinds:
        parts.append(
            f"A relation among irrational columns was checked to {AGREED_DIGITS} digits, not proved. "
        )
    parts += [
        "Not separately estimable: ",
        names(fit.not_estimable),
        ". Their figures depend on which term is left out. The Moore-Penrose solution is ",
        Code("min_norm_params"),
        ".",
    ]
    return [Paragraph(rank, *aliased), *_equations(problem, dependencies), Paragraph(*parts)]


def setting_data(fit: Model) -> dict[str, Json]:
    """The entries of the JSON form that every model shares."""
    problem = fit.problem
    return {
        "formula": problem.formula,
        "arithmetic": fit.arithmetic.name,
        "nobs": fit.nobs,
        "dropped_rows": problem.dropped - excluded_rows(problem),
        **({"excluded_rows": excluded_rows(problem)} if excluded_rows(problem) else {}),
        "float_columns": {name: read for name, read in problem.readings.items() if read != "fraction"},
        "fraction_columns": _fraction_columns(problem),
        "rank": fit.rank,
    }


def problem_data(fit: "Estimates | SymbolicFit") -> dict[str, Json]:
    """The setting, with what a fit without a penalty adds to it."""
    problem = fit.problem
    return {
        **setting_data(fit),
        **({"covariance": figures(fit.sandwich, _SANDWICH)} if fit.sandwich else {}),
        "df_resid": fit.df_resid,
        "aliased": fit.aliased,
        "not_estimable": fit.not_estimable,
        "dependencies": [_relation_data(problem, each) for each in problem.rank.dependencies],
        "near_relations": [_relation_data(problem, each) for each in problem.near_relations],
        "perfect_to_rounding": getattr(fit, "is_perfect_to_rounding", False),
    }


def _relation_data(problem: Problem, relation: Dependency) -> dict[str, Json]:
    return {
        "term": problem.names[relation.column],
        "equals": {problem.names[j]: value for j, value in relation.coefficients.items()},
        "holds": relation.holds,
    }
