"""The summary of a lasso fit, and of its path."""

from typing import Any

from exactreg.document import Block, Document, Equation, Facts, Fenced, Number, Paragraph, Symbol, Table
from exactreg.models.shrinkage.lasso import Lasso, LassoPath
from exactreg.reports.fits import notes
from exactreg.reports.fits.shrinkage import RSS, B, fit_data, intercept_sentence, over_terms
from exactreg.reports.phrases import count, names
from exactreg.reports.tables import filled_table

LAMBDA, N = Symbol("λ"), Symbol("n")
_SHOWN_TERMS = 12


def summary(fit: Lasso) -> Document:
    facts = [
        (LAMBDA, Number(fit.lam)),
        (f"Non-zero slopes, of {len(fit.solutions.columns):,}", Number(len(fit.active))),
        ("Objective", Number(fit.objective)),
        ("Residual sum of squares", Number(fit.rss)),
        (notes.r_squared(fit.problem), Number(fit.rsquared)),
    ]
    blocks = [
        *_objective(fit),
        Table(["Term", "Estimate"], [list(item) for item in fit.params.items()], "ld"),
        Facts(facts),
        Paragraph(*_assurance(fit, fit.not_unique, ""), " There are no standard errors or p-values."),
    ]
    statistics = ("lam", "params", "active", "unique", "not_unique", "objective", "rss", "rsquared")
    return Document(notes.title(fit.method, fit.problem), blocks, lambda: fit_data(fit, *statistics))


def path_summary(path: LassoPath) -> Document:
    first, problem = path.fits[0], path.solutions.problem
    rows = [
        [str(i), fit.lam, names(entering, 3) or "", names(leaving, 3) or "", len(fit.active), fit.rss]
        for i, (fit, (entering, leaving)) in enumerate(zip(path.fits, path.changes), 1)
    ]
    blocks = [
        *_objective(first),
        filled_table(["Knot", LAMBDA, "Enters", "Leaves", "Non-zero", RSS], rows, "rdllrd"),
    ]
    if len(problem.names) <= _SHOWN_TERMS:
        values = [[str(i), *params] for i, params in enumerate(path.params, 1)]
        blocks.append(Table(["Knot", *problem.names], values))
    assurance = _assurance(first, path.not_unique, " for positive penalties")
    blocks.append(
        Paragraph(f"The coefficients are linear between the {count(len(rows), 'knot')}. ", *assurance)
    )

    def data() -> dict[str, Any]:
        knots = [
            {"lam": fit.lam, "enters": entering, "leaves": leaving, "params": fit.params, "rss": fit.rss}
            for fit, (entering, leaving) in zip(path.fits, path.changes)
        ]
        return {**fit_data(first), "unique": path.unique, "not_unique": path.not_unique, "knots": knots}

    return Document(notes.title("Lasso path", problem), blocks, data)


def _objective(fit: Lasso) -> list[Block]:
    weighted = [] if fit.problem.weighting.is_identity else [" Here ", N, " is the sum of the weights."]
    return [
        notes.setting(fit),
        Paragraph("The coefficients minimise"),
        Equation(RSS / (2 * N) + LAMBDA * over_terms(Fenced(B, "||"))),
        Paragraph(intercept_sentence(fit.problem.intercept, True), " Columns are not rescaled.", *weighted),
    ]


def _assurance(fit: Lasso, not_unique: list[str], scope: str) -> list[Any]:
    how = "exactly" if fit.solutions.is_rational else "in ball arithmetic"
    parts: list[Any] = [f"The optimality conditions were verified {how}, so each zero is exact. "]
    if not_unique:
        parts += [
            "The solution is not unique: others have the same fitted values and differ in ",
            names(not_unique),
            ". The one shown has independent columns for its non-zero terms.",
        ]
    else:
        parts.append(f"The solution is unique{scope}.")
    if fit.solutions.independent_by_rounding:
        parts += [
            " The columns ",
            names(fit.not_estimable),
            " are dependent to within rounding, and are taken as exactly so.",
        ]
    return parts
