"""The summaries of ridge regression and the lasso, at one penalty or along a path."""

from typing import TYPE_CHECKING, cast

from exactreg import document as doc
from exactreg.document import Block, Code, Document, Facts, Inline, Json, Number, Paragraph, Symbol, Table
from exactreg.models.core.values import RowValues
from exactreg.models.estimators.shrinkage.lasso import Lasso, LassoPath
from exactreg.models.estimators.shrinkage.penalised import Means, PenalisedPredictor
from exactreg.models.estimators.shrinkage.ridge import Ridge, RidgeTrace
from exactreg.models.estimators.shrinkage.ridge_penalty import GCV_DIGITS, RULES, Penalty
from exactreg.numbers.rational import to_fraction
from exactreg.reports import symbols
from exactreg.reports.fits import notes
from exactreg.reports.phrases import count, names
from exactreg.reports.symbols import RSS, N, own
from exactreg.reports.tables import filled_table
from exactreg.reports.values import figures, in_bulk

if TYPE_CHECKING:
    from exactreg.models.estimators.shrinkage.ridge_symbolic import SymbolicRidge

J = Symbol("j")
B = symbols.B.sub(J)
K, S = own("k"), own("s").sub(J)
LAMBDA = Symbol("λ")
_RIDGE_STATISTICS = ("k", "params", "rss", "effective_df", "gcv")
_SHOWN_TERMS = 12


def _intercept_sentence(intercept: int | None, is_free: bool) -> str:
    if intercept is None:
        return "There is no intercept."
    return "The intercept is not penalised." if is_free else "The intercept is penalised too."


def _fit_data(fit: PenalisedPredictor, *statistics: str) -> dict[str, Json]:
    """The JSON form, with these attributes."""
    return {"method": fit.method, **notes.setting_data(fit), **figures(fit, statistics)}


def means(prediction: Means) -> Document:
    mean, table = prediction.mean, prediction.mean._document()
    is_by_row = type(mean) is RowValues
    return Document(
        "Predicted means",
        table.blocks,
        lambda: {"mean": in_bulk(cast(RowValues, mean)) if is_by_row else table.figures()},
    )


def ridge_summary(fit: Ridge) -> Document:
    rows = [
        [name, "aliased", ""] if estimate is None else [name, estimate, error]
        for (name, estimate), error in zip(fit.params.items(), fit.bse)
    ]
    choices = [(rule, k) for rule, k in (("hkb", fit.k_hkb), ("lw", fit.k_lw)) if k is not None]
    facts: list[tuple[Inline, Inline]] = [
        (K, Number(fit.k)),
        ("Effective degrees of freedom", Number(fit.effective_df)),
        ("Residual sum of squares", Number(fit.rss)),
        ("Residual standard error", Number(fit.sigma)),
        (notes.r_squared(fit.problem), Number(fit.rsquared)),
        ("GCV", Number(fit.gcv)),
    ]
    facts += [([RULES[rule], " ", K], Number(k)) for rule, k in choices]
    blocks = [
        notes.setting(fit),
        *_ridge_objective(fit.penalty, K),
        *notes.perfect_fit_notes(fit),
        Table(["Term", "Estimate", "Std. error"], rows, "ldd"),
        Facts(facts),
        Paragraph(*_ridge_notes(fit)),
    ]

    def data() -> dict[str, Json]:
        more = ("form", "rule", "bse", "aliased", "df_resid", "scale", "sigma", "rsquared", "k_hkb", "k_lw")
        return {**_fit_data(fit, *_RIDGE_STATISTICS, *more, "scales"), **_intercept_data(fit.penalty)}

    return Document(notes.title(fit.method, fit.problem), blocks, data)


def _ridge_notes(fit: Ridge) -> list[Inline]:
    parts: list[Inline] = []
    if fit.rule:
        parts += [K, f" was chosen by the {RULES[fit.rule]} rule"]
        if fit.rule == "gcv":
            parts.append(f", to {GCV_DIGITS} digits")
            if fit.penalty.interpolates and fit.penalty.uncounted:
                parts.append(", with the intercept counted in the trace, since the columns can fit every row")
        parts.append(". ")
    if fit.rank < len(fit.params):
        parts.append(f"The rank is {fit.rank}, with {count(len(fit.params), 'term')}. ")
        if fit.aliased:
            parts += ["Left out as dependent on earlier terms: ", names(fit.aliased), ". "]
        else:
            parts.append("Only the penalty makes the coefficients unique. ")
    return [*parts, "Standard errors take ", K, " as fixed and leave out the bias, so there are no p-values."]


def _ridge_objective(penalty: Penalty, k: doc.Expression) -> list[Block]:
    parts: list[Inline] = [_intercept_sentence(penalty.problem.intercept, penalty.free is not None)]
    term: doc.Expression = B**2
    if penalty.form == "standardized":
        term = S**2 * term
        spread = "mean square" if penalty.free is None else "variance"
        divisor = Symbol("n") if penalty.problem.weighting.is_identity else "the sum of the weights"
        parts += [" Here ", S**2, f" is the {spread} of column ", J, ", with divisor ", divisor, "."]
        parts.append(" Coefficients are in the units of the data.")
    return [
        Paragraph(f"In the {penalty.form} form, the coefficients minimise"),
        doc.Equation(RSS + k * doc.BigSum(term, J)),
        Paragraph(*parts),
    ]


def _intercept_data(penalty: Penalty) -> dict[str, Json]:
    return {"intercept_penalised": None if penalty.problem.intercept is None else penalty.free is None}


def trace_summary(trace: RidgeTrace) -> Document:
    first, problem = trace.fits[0], trace.penalty.problem
    blocks = [
        notes.setting(first),
        *_ridge_objective(trace.penalty, K),
        Table([K, "Effective df", RSS, "GCV"], [[f.k, f.effective_df, f.rss, f.gcv] for f in trace.fits]),
        Table([K, *problem.names], [[fit.k, *fit.params] for fit in trace.fits]),
    ]

    def data() -> dict[str, Json]:
        fits = [figures(fit, _RIDGE_STATISTICS) for fit in trace.fits]
        return {**_fit_data(first, "form"), **_intercept_data(trace.penalty), "fits": fits}

    return Document(notes.title("Ridge trace", problem), blocks, data)


def symbolic_summary(fit: "SymbolicRidge") -> Document:
    functions, problem, k = fit.functions, fit.problem, doc.Name(str(fit.k)) if str(fit.k) != "k" else K
    lead = functions.determinant.leading_coefficient()
    polynomials = [*functions.numerators, functions.determinant]
    powers = range(functions.determinant.degree() + 1)
    *tops, bottom = ([to_fraction(each[power] / lead) for power in powers] for each in polynomials)
    numerators = dict(zip((problem.names[j] for j in fit.penalty.columns), tops))
    rows: list[list[Inline]] = [[name, *row] for name, row in [*numerators.items(), ("Denominator", bottom)]]
    blocks = [
        notes.setting(fit),
        *_ridge_objective(fit.penalty, k),
        Paragraph("Each is the polynomial in its row, over the denominator. ", Code("params"), " has them."),
        Table(["Term", *(["1", k][p] if p < 2 else k**p for p in powers)], rows, rules=[len(tops)]),
    ]
    data = {
        "method": "Ridge regression",
        "formula": problem.formula,
        "form": fit.penalty.form,
        **_intercept_data(fit.penalty),
        "k": str(fit.k),
        "numerators": numerators,
        "denominator": bottom,
    }
    return Document(notes.title("Ridge regression", problem), blocks, data)


def lasso_summary(fit: Lasso) -> Document:
    facts: list[tuple[Inline, Inline]] = [
        (LAMBDA, Number(fit.lam)),
        (f"Non-zero slopes, of {len(fit.solutions.columns):,}", Number(len(fit.active))),
        ("Objective", Number(fit.objective)),
        ("Residual sum of squares", Number(fit.rss)),
        (notes.r_squared(fit.problem), Number(fit.rsquared)),
    ]
    blocks = [
        *_lasso_objective(fit),
        Table(["Term", "Estimate"], [list(item) for item in fit.params.items()], "ld"),
        Facts(facts),
        Paragraph(*_optimality_notes(fit, fit.not_unique, ""), " There are no standard errors or p-values."),
    ]
    statistics = ("lam", "params", "active", "unique", "not_unique", "objective", "rss", "rsquared")
    return Document(notes.title(fit.method, fit.problem), blocks, lambda: _fit_data(fit, *statistics))


def path_summary(path: LassoPath) -> Document:
    first, problem = path.fits[0], path.solutions.problem
    rows = [
        [str(i), fit.lam, names(entering, 3) or "", names(leaving, 3) or "", len(fit.active), fit.rss]
        for i, (fit, (entering, leaving)) in enumerate(zip(path.fits, path.changes), 1)
    ]
    blocks = [
        *_lasso_objective(first),
        filled_table(["Knot", LAMBDA, "Enters", "Leaves", "Non-zero", RSS], rows, "rdllrd"),
    ]
    if len(problem.names) <= _SHOWN_TERMS:
        values = [[str(i), *params] for i, params in enumerate(path.params, 1)]
        blocks.append(Table(["Knot", *problem.names], values))
    assurance = _optimality_notes(first, path.not_unique, " for positive penalties")
    blocks.append(
        Paragraph(f"The coefficients are linear between the {count(len(rows), 'knot')}. ", *assurance)
    )

    def data() -> dict[str, Json]:
        knots = [
            {"lam": fit.lam, "enters": entering, "leaves": leaving, "params": fit.params, "rss": fit.rss}
            for fit, (entering, leaving) in zip(path.fits, path.changes)
        ]
        return {**_fit_data(first), "unique": path.unique, "not_unique": path.not_unique, "knots": knots}

    return Document(notes.title("Lasso path", problem), blocks, data)


def _lasso_objective(fit: Lasso) -> list[Block]:
    is_weighted = not fit.problem.weighting.is_identity
    weighted: list[Inline] = [" Here ", N, " is the sum of the weights."] if is_weighted else []
    return [
        notes.setting(fit),
        Paragraph("The coefficients minimise"),
        doc.Equation(RSS / (2 * N) + LAMBDA * doc.BigSum(doc.Fenced(B, "||"), J)),
        Paragraph(_intercept_sentence(fit.problem.intercept, True), " Columns are not rescaled.", *weighted),
    ]


def _optimality_notes(fit: Lasso, not_unique: list[str], scope: str) -> list[Inline]:
    how = "exactly" if fit.solutions.is_rational else "in ball arithmetic"
    parts: list[Inline] = [f"The optimality conditions were verified {how}, so each zero is exact. "]
    if not_unique:
        parts += [
            "The solution is not unique: others have the same fitted values and differ in ",
            names(not_unique),
            ". The one shown has independent columns for its non-zero terms.",
        ]
    else:
        parts.append(f"The solution is unique{scope}.")
    if fit.solutions.independent_by_rounding:
        columns = names(fit.not_estimable)
        parts += [" The columns ", columns, " are dependent to within rounding, and are taken as exactly so."]
    return parts
