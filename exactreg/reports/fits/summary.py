"""The summary of a fit."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from exactreg.document import Block, Document, Facts, Inline, Json, Number, Paragraph, Symbol, Table
from exactreg.models.core.estimates import Estimates
from exactreg.models.core.linear import LinearModel
from exactreg.models.estimators.fits import Auditable, LinearFit
from exactreg.numbers import Real, is_zero
from exactreg.numbers.precision import FIRST_RUNG
from exactreg.reports.audit.summary import digits_sentence
from exactreg.reports.fits import notes
from exactreg.reports.values import figures

if TYPE_CHECKING:
    from exactreg.models.estimators.symbols import SymbolicFit

# Up to this many entries of X, the float runs behind the last line take no time that anyone would notice.
SMALL_DATA = 50_000
STATISTICS = (
    "rss", "ess", "tss", "scale", "sigma", "rsquared", "rsquared_adj",
    "fvalue", "f_pvalue", "llf", "aic", "bic",
)  # fmt: skip


def linear_summary(fit: LinearFit) -> Document:
    if fit.is_perfect_to_rounding:
        # Any other figure would describe the rounding.
        facts = [
            ("Residual sum of squares", Number(fit.rss)),
            (notes.r_squared(fit.problem), Number(fit.rsquared)),
        ]
        return summary(fit, fit.method, [Facts(facts)], lambda: figures(fit, STATISTICS))
    blocks = [Facts([*residual_facts(fit), *f_facts(fit), *likelihood_facts(fit)])]
    closing = edge_notes(fit)
    design = fit.problem.design
    if isinstance(fit, Auditable) and design is not None and 0 < design.nrows * fit.rank <= SMALL_DATA:
        closing.append(Paragraph(digits_sentence(fit.audit())))
    return summary(fit, fit.method, blocks, lambda: figures(fit, STATISTICS), closing=closing)


def summary(
    fit: Estimates,
    method: str,
    blocks: Sequence[Block],
    data: Callable[[], dict[str, Json]],
    *,
    opening: Sequence[Block] = (),
    closing: Sequence[Block] = (),
) -> Document:
    """Any estimator's summary: the setting, `opening`, the coefficients, `blocks`, the rank, `closing`."""
    return Document(
        notes.title(method, fit.problem),
        [
            notes.setting(fit),
            *notes.sandwich_notes(fit),
            *opening,
            *notes.near_relation_notes(fit.problem),
            *notes.perfect_fit_notes(fit),
            coefficient_table(fit),
            *blocks,
            *notes.rank_notes(fit),
            *closing,
        ],
        lambda: {"method": method, **notes.problem_data(fit), **coefficient_data(fit), **data()},
    )


def coefficient_table(fit: Estimates) -> Block:
    if not len(fit.params):
        return Paragraph("The model has no terms.")
    rows = [
        [name, "aliased", "", "", ""] if estimate is None else [name, estimate, error, t, p]
        for (name, estimate), error, t, p in zip(fit.params.items(), fit.bse, fit.tvalues, fit.pvalues)
    ]
    statistic = Symbol("z" if fit.reference_df is None else "t")
    return Table(["Term", "Estimate", "Std. error", statistic, Symbol("p")], rows, "ldddd")


def coefficient_data(fit: Estimates) -> dict[str, Json]:
    return {
        **figures(fit, ("params", "bse", "tvalues", "pvalues")),
        "conf_int": fit.conf_int(),
        **({"min_norm_params": fit.min_norm_params} if fit.aliased else {}),
    }


def residual_facts(fit: LinearModel) -> list[tuple[Inline, Inline]]:
    return [
        ("Residual sum of squares", Number(fit.rss)),
        (f"Residual standard error ({fit.df_resid:,} df)", Number(fit.sigma)),
        (notes.r_squared(fit.problem), Number(fit.rsquared)),
        (["Adjusted ", notes.r_squared(fit.problem)], Number(fit.rsquared_adj)),
    ]


def f_facts(fit: LinearModel) -> list[tuple[Inline, Inline]]:
    return [
        ([Symbol("F"), f" ({fit.df_model:,} and {fit.reference_df:,} df)"], Number(fit.fvalue)),
        ([Symbol("p"), " of ", Symbol("F")], Number(fit.f_pvalue)),
    ]


def likelihood_facts(fit: Estimates) -> list[tuple[Inline, Inline]]:
    kind = " (classical)" if fit.sandwich else ""
    values = {"Log-likelihood": fit.llf, "AIC": fit.aic, "BIC": fit.bic}
    return [(label + kind, Number(value)) for label, value in values.items()]


def edge_notes(fit: "LinearModel | SymbolicFit") -> list[Block]:
    if not fit.df_resid:
        reason = "There are as many independent terms as rows, so the error variance cannot be estimated."
    elif is_zero(fit.tss):
        reason = "The response is constant, so there is no variation to explain."
    elif is_zero(fit.rss):
        reason = "The fit is perfect: every residual is exactly zero."
    elif isinstance(fit.rss, Real) and not fit.rss.ball(FIRST_RUNG) > 0 and str(fit.rss) == "undecided":
        reason = "The fit may be perfect: no precision that was tried tells the residuals from zero."
    elif fit.sandwich and fit.scale is not None and fit.df_model and fit.fvalue is None:
        reason = "The robust covariance of the slopes is singular, so they have no joint test."
    else:
        return []
    return [Paragraph(reason)]
