"""The summary of a two-stage fit: both stages, and the tests of the instruments."""

from exactreg.document import Block, Code, Document, Facts, Heading, Inline, Json, Number, Paragraph, Symbol
from exactreg.models.analyses.inference.significance import Test
from exactreg.models.estimators.iv import TwoStageFit
from exactreg.reports.analyses.significance import degrees, test_data, test_symbol
from exactreg.reports.audit.summary import digits_sentence
from exactreg.reports.fits import notes
from exactreg.reports.fits import summary as parts
from exactreg.reports.phrases import names
from exactreg.reports.tables import filled_table
from exactreg.reports.values import figures

WEAK_F = 10  # Staiger and Stock's rule of thumb.
_STATISTICS = ("rss", "tss", "scale", "sigma", "rsquared", "rsquared_adj", "fvalue", "f_pvalue", "endogenous")


def summary(fit: TwoStageFit) -> Document:
    tests = fit.diagnostics()
    opening: list[Block] = [_roles(fit)]
    for name, stage in fit.first_stages.items():
        opening += [
            Heading(["First stage: ", Code(name)]),
            *notes.sandwich_notes(stage),
            parts.coefficient_table(stage),
            Facts(parts.residual_facts(stage)),
        ]
    if fit.endogenous:
        opening.append(Heading(["Second stage: ", Code(fit.problem.response_name)]))
    (label, value), tail = parts.f_facts(fit)
    facts = Facts([*parts.residual_facts(fit), (["Wald ", label], value), tail])
    closing = [*parts.edge_notes(fit), *_diagnostics(fit, tests)]
    if 0 < fit.nobs * len(fit.projection.basis) <= parts.SMALL_DATA and fit.rank:
        closing.append(Paragraph(digits_sentence(fit.audit())))

    def data() -> dict[str, Json]:
        stages = {
            name: {**parts.coefficient_data(stage), "rsquared": stage.rsquared}
            for name, stage in fit.first_stages.items()
        }
        diagnostics = {name: test_data(test) for name, test in tests.items()}
        return {**figures(fit, _STATISTICS), "first_stages": stages, "diagnostics": diagnostics}

    return parts.summary(fit, fit.method, [facts], data, opening=opening, closing=closing)


def _roles(fit: TwoStageFit) -> Paragraph:
    if not fit.endogenous:
        return Paragraph("The instruments span every regressor, so this is the least-squares fit.")
    projection = fit.projection
    instruments = (projection.instruments.names[k] for k in projection.basis)
    text = ["Endogenous: ", names(fit.endogenous), ". Instruments: ", names(instruments), "."]
    if projection.redundant:
        text += [" Left out as dependent on earlier instruments: ", names(projection.redundant), "."]
    return Paragraph(*text)


def _diagnostics(fit: TwoStageFit, tests: dict[str, Test]) -> list[Block]:
    if not tests:
        return []
    rows: list[list[Inline]] = [
        [name, test_symbol(t), degrees(t), Number(t.statistic), Number(t.pvalue), t.covariance or ""]
        for name, t in tests.items()
    ]
    text: list[Inline] = []
    first_stages = zip(fit.endogenous, tests.values())
    if weak := [name for name, t in first_stages if t.statistic is not None and t.statistic < WEAK_F]:
        text += ["The instruments may be weak for ", names(weak), ": the first-stage ", Symbol("F")]
        text.append(f" is below {WEAK_F}. ")
    if not fit.overidentification:
        lacking = "Hansen" if fit.sandwich else "Sargan"
        text.append(f"The model is just identified, so there is no {lacking} test. ")
    if fit.sandwich and any(test.statistic is None for test in tests.values()):
        text.append(
            "A test is undefined where its covariance is singular, as with too few clusters or a perfect fit."
        )
    table = filled_table(["Test", "Law", "df", "Statistic", Symbol("p"), "Covariance"], rows, "llrddl")
    return [Heading("Tests of the instruments"), table, *([Paragraph(*text)] if text else [])]
