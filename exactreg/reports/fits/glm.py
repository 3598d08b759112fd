"""Generalised linear models as documents."""

from exactreg.document import Block, Code, Document, Facts, Inline, Json, Number, Paragraph
from exactreg.models.estimators.glm.fit import GeneralisedFit, MeanPrediction
from exactreg.reports.fits.summary import likelihood_facts, summary
from exactreg.reports.phrases import confidence
from exactreg.reports.tables import row_table
from exactreg.reports.values import figures, in_bulk

_METHODS = {
    ("binomial", "logit"): "Logistic regression",
    ("binomial", "probit"): "Probit regression",
    ("binomial", "cloglog"): "Complementary log-log regression",
}
_FAMILIES = {
    "quasibinomial": "Quasi-binomial",
    "quasipoisson": "Quasi-Poisson",
    "inverse.gaussian": "Inverse Gaussian",
}


def _note(fit: GeneralisedFit) -> str:
    family = fit.likelihood.family
    dispersion = "Pearson's estimate" if family.has_dispersion else "1"
    note = f"The link is the {fit.link} and the dispersion is {dispersion}. "
    if not family.has_likelihood:
        note += "A quasi-likelihood has no AIC. "
    if fit.is_global_maximum:
        return note + "The maximum is certified in ball arithmetic."
    return note + (
        "A local maximum is certified in ball arithmetic. "
        "This likelihood is not concave, so a higher one is not ruled out."
    )


def generalised(fit: GeneralisedFit) -> Document:
    family = fit.likelihood.family
    facts = [
        *([("Dispersion", Number(fit.scale))] if family.has_dispersion else []),
        (f"Deviance ({fit.df_resid:,} df)", Number(fit.deviance)),
        (f"Null deviance ({fit.df_resid + fit.df_model:,} df)", Number(fit.null_deviance)),
        *(likelihood_facts(fit) if family.has_likelihood else []),
    ]
    levels = ("modelled_level", "reference_level") if family.is_binomial else ()
    opening: list[Block] = []
    if fit.modelled_level is not None and fit.reference_level is not None:
        event: list[Inline] = [Code(fit.problem.response_name), " is ", Code(fit.modelled_level)]
        other = Code(fit.reference_level)
        opening.append(Paragraph("The model is for the probability that ", *event, ", and not ", other, "."))

    def data() -> dict[str, Json]:
        shown = ("link", "family", "scale", "deviance", "null_deviance", "llf", "aic", "bic")
        return figures(fit, (*shown, "llnull", "prsquared", "is_global_maximum", *levels))

    name = _FAMILIES.get(fit.family, fit.family.capitalize())
    method = _METHODS.get((fit.family, fit.link), f"{name} regression")
    return summary(fit, method, [Facts(facts)], data, opening=opening, closing=[Paragraph(_note(fit))])


def prediction(result: MeanPrediction) -> Document:
    table = row_table(
        ["Mean", "Std. error", "Lower", "Upper"],
        len(result.mean),
        lambda i: [result.mean[i], result.se[i], result.lower[i], result.upper[i]],
    )
    blocks = [table, Paragraph(f"These are {confidence(result.alpha)} confidence intervals for the mean.")]
    named: dict[str, Json] = {}
    if result.modelled_level is not None:
        blocks.insert(0, Paragraph("Each mean is the probability of ", Code(result.modelled_level), "."))
        named["modelled_level"] = result.modelled_level
    parts = ("link", "mean", "se", "conf_int")
    return Document(
        "Predicted means", blocks, lambda: {n: in_bulk(getattr(result, n)) for n in parts} | named
    )
