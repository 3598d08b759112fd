"""The summaries of ridge regression: at one k, at several, and with a symbol for k."""

from typing import TYPE_CHECKING, Any

from exactreg.arithmetic import EXACT
from exactreg.document import (
    Block,
    Code,
    Document,
    Equation,
    Expression,
    Facts,
    Name,
    Number,
    Paragraph,
    Symbol,
    Table,
)
from exactreg.models.fit import Fit
from exactreg.models.shrinkage.ridge import Ridge, RidgeTrace
from exactreg.models.shrinkage.ridge_penalty import GCV_DIGITS, RULES, Penalty
from exactreg.numbers.rational import to_fraction
from exactreg.reports.fits import notes
from exactreg.reports.fits.shrinkage import RSS, B, J, fit_data, intercept_sentence, over_terms
from exactreg.reports.phrases import count, names
from exactreg.reports.values import figures

if TYPE_CHECKING:
    from exactreg.models.shrinkage.ridge_symbolic import SymbolicRidge

K, S = Symbol("k"), Symbol("s").sub(J)
_STATISTICS = ("k", "params", "rss", "effective_df", "gcv")


def summary(fit: Ridge) -> Document:
    rows = [
        [name, "aliased", ""] if estimate is None else [name, estimate, error]
        for (name, estimate), error in zip(fit.params.items(), fit.bse)
    ]
    choices = [(rule, k) for rule, k in (("hkb", fit.k_hkb), ("lw", fit.k_lw)) if k is not None]
    facts = [
        (K, Number(fit.k)),
        ("Effective degrees of freedom", Number(fit.effective_df)),
        ("Residual sum of squares", Number(fit.rss)),
        ("Residual standard error", Number(fit.sigma)),
        (notes.r_squared(fit.problem), Number(fit.rsquared)),
        ("GCV", Number(fit.gcv)),
        *(([RULES[rule], " ", K], Number(k)) for rule, k in choices),
    ]
    blocks = [
        notes.setting(fit),
        *_objective(fit.penalty, K),
        Table(["Term", "Estimate", "Std. error"], rows, "ldd"),
        Facts(facts),
        Paragraph(*_notes(fit)),
    ]

    def data() -> dict[str, Any]:
        more = ("form", "rule", "bse", "aliased", "df_resid", "scale", "sigma", "rsquared", "k_hkb", "k_lw")
        return {**fit_data(fit, *_STATISTICS, *more, "scales"), **_intercept_data(fit.penalty)}

    return Document(notes.title(fit.method, fit.problem), blocks, data)


def _notes(fit: Ridge) -> list[Any]:
    parts: list[Any] = []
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


def _objective(penalty: Penalty, k: Any) -> list[Block]:
    parts: list[Any] = [intercept_sentence(penalty.problem.intercept, penalty.free is not None)]
    term: Expression = B**2
    if penalty.form == "standardized":
        term = S**2 * term
        spread = "mean square" if penalty.free is None else "variance"
        divisor = Symbol("n") if penalty.problem.weighting.is_identity else "the sum of the weights"
        parts += [" Here ", S**2, f" is the {spread} of column ", J, ", with divisor ", divisor, "."]
        parts.append(" Coefficients are in the units of the data.")
    return [
        Paragraph(f"In the {penalty.form} form, the coefficients minimise"),
        Equation(RSS + k * over_terms(term)),
        Paragraph(*parts),
    ]


def _intercept_data(penalty: Penalty) -> dict[str, Any]:
    return {"intercept_penalised": None if penalty.problem.intercept is None else penalty.free is None}


def trace_summary(trace: RidgeTrace) -> Document:
    first, problem = trace.fits[0], trace.penalty.problem
    blocks = [
        notes.setting(first),
        *_objective(trace.penalty, K),
        Table([K, "Effective df", RSS, "GCV"], [[f.k, f.effective_df, f.rss, f.gcv] for f in trace.fits]),
        Table([K, *problem.names], [[fit.k, *fit.params] for fit in trace.fits]),
    ]

    def data() -> dict[str, Any]:
        fits = [figures(fit, _STATISTICS) for fit in trace.fits]
        return {**fit_data(first, "form"), **_intercept_data(trace.penalty), "fits": fits}

    return Document(notes.title("Ridge trace", problem), blocks, data)


def symbolic_summary(fit: "SymbolicRidge") -> Document:
    functions, problem, k = fit.functions, fit.problem, Name(str(fit.k)) if str(fit.k) != "k" else K
    lead = functions.determinant.leading_coefficient()
    polynomials = [*functions.numerators, functions.determinant]
    powers = range(functions.determinant.degree() + 1)
    *tops, bottom = ([to_fraction(each[power] / lead) for power in powers] for each in polynomials)
    numerators = dict(zip((problem.names[j] for j in fit.penalty.columns), tops))
    rows = [*([name, *row] for name, row in numerators.items()), ["Denominator", *bottom]]
    blocks = [
        notes.setting(Fit(problem, EXACT)),
        *_objective(fit.penalty, k),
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
