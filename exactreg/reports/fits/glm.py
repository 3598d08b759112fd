"""Generalised linear models as documents."""

from exactreg.document import Block, Code, Document, Facts, Inline, Json, Number, Paragraph
from exactreg.models.estimators.glm.fit import GeneralisedFit, MeanPrediction
from exactreg.reports.fits.summary import likelihood_facts, summary
from exactreg.reports.phrases import confidence
from exactreg.reports.tables import row_table
from exactreg.reports.values import figures

_METHODS = {"binomial": "Logistic regression", "poisson": "Poisson regression"}


def generalised(fit: GeneralisedFit) -> Document:
    link = fit.likelihood.link.name
    facts = [
        (f"Deviance ({fit.df_resid:,} df)", Number(fit.deviance)),
        (f"Null deviance ({fit.df_resid + fit.df_model:,} df)", Number(fit.null_deviance)),
        *likelihood_facts(fit),
    ]
    note = f"The link is the {link} and the dispersion is 1. The maximum is certified in ball arithmetic."
    levels = ("modelled_level", "reference_level") if fit.family == "binomial" else ()
    opening: list[Block] = []
    if fit.modelled_level is not None and fit.reference_level is not None:
        event: list[Inline] = [Code(fit.problem.response_name), " is ", Code(fit.modelled_level)]
        other = Code(fit.reference_level)
        opening.append(Paragraph("The model is for the probability that ", *event, ", and not ", other, "."))

    def data() -> dict[str, Json]:
        shown = ("family", "deviance", "null_deviance", "llf", "aic", "bic", *levels)
        return {"link": link, **figures(fit, shown)}

    method = _METHODS[fit.family]
    return summary(fit, method, [Facts(facts)], data, opening=opening, closing=[Paragraph(note)])


def prediction(result: MeanPrediction) -> Document:
    table = row_table(
        ["Mean", "Std. error", "Lower", "Upper"],
        len(result.mean),
        lambda i: [result.mean[i], result.se[i], result.lower[i], result.upper[i]],
    )
    blocks = [table, Paragraph(f"These are {confidence(result.alpha)} confidence intervals for the mean.")]
    names = ["link", "mean", "se", "conf_int"]
    if result.modelled_level is not None:
        blocks.insert(0, Paragraph("Each mean is the probability of ", Code(result.modelled_level), "."))
        names.append("modelled_level")
    return Document("Predicted means", blocks, lambda: figures(result, names))
