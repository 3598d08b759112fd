"""Restricted fits, analyses of variance, comparisons and predictions as documents."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from exactreg.document import Code, Document, Facts, Inline, Items, Json, Paragraph, Symbol, Table
from exactreg.models.analyses.inference.anova import SOURCE_FIGURES, Anova, Comparison, Source
from exactreg.models.analyses.inference.contrasts import Contrast
from exactreg.models.analyses.inference.prediction import Intervals, Prediction
from exactreg.models.analyses.inference.restricted import Restricted
from exactreg.models.core.linear import LinearModel
from exactreg.models.estimators.fits import RestrictedFit
from exactreg.reports.fits import notes
from exactreg.reports.fits.summary import STATISTICS, likelihood_facts, residual_facts, summary
from exactreg.reports.phrases import confidence
from exactreg.reports.symbols import RSS
from exactreg.reports.tables import row_table
from exactreg.reports.values import Reader, figures, in_bulk, reading

_TEST_HEADER: list[Inline] = [Symbol("F"), Symbol("p")]
ADJUSTED = {
    1: "Each term is adjusted for those above it.",
    2: "Each term is adjusted for all that do not contain it.",
    3: "Each term is adjusted for all others, with sum-to-zero contrasts.",
}


def restricted(fit: RestrictedFit) -> Document:
    lines = fit.restrictions.lines
    return summary(
        fit,
        fit.method,
        [Facts([*residual_facts(fit), *likelihood_facts(fit)])],
        lambda: {"restrictions": lines, **figures(fit, STATISTICS)},
        opening=[Paragraph("Subject to:"), Items([Code(line) for line in lines])],
    )


def _test_cells(source: Source) -> list[Inline]:
    return [source.fvalue, source.pvalue] if source.is_tested and source.df else ["", ""]


def anova(table: Anova) -> Document:
    rows = [[s.term, f"{s.df:,}", s.ss, s.mean_square if s.df else "", *_test_cells(s)] for s in table]
    header: list[Inline] = ["Term", "df", "Sum of squares", "Mean square", *_TEST_HEADER]
    remark = " A term with 0 df is aliased with those." if any(not s.df for s in table.values()[:-1]) else ""
    return Document(
        notes.title(f"Analysis of variance, type {'I' * table.type}", table.fit.problem),
        [notes.setting(table.fit), Table(header, rows, "lrdddd"), Paragraph(ADJUSTED[table.type] + remark)],
        lambda: {"type": table.type, "terms": {s.term: figures(s, SOURCE_FIGURES) for s in table}},
    )


def _model(fit: LinearModel) -> list[Inline]:
    name = Code(fit.formula or ", ".join(fit.problem.names))
    lines = fit.restrictions.lines if isinstance(fit, Restricted) else ()
    return [name, ", subject to ", Code(", ".join(lines))] if lines else [name]


def comparison(result: Comparison) -> Document:
    steps: list[list[Inline]] = [[""] * 4, *([f"{s.df:,}", s.ss, *_test_cells(s)] for s in result.steps)]
    rows = [[str(i + 1), f"{fit.df_resid:,}", fit.rss, *steps[i]] for i, fit in enumerate(result.fits)]
    blocks = [
        Items([_model(fit) for fit in result.fits], numbered=True),
        Table(["Model", "Resid. df", RSS, "df", "Sum of squares", *_TEST_HEADER], rows, "lrdrddd"),
        Paragraph("Each model is tested against the one above it, with the error variance of the last."),
    ]
    models = [figures(fit, ("formula", "df_resid", "rss")) for fit in result.fits]
    data = {"models": models, "steps": [figures(step, SOURCE_FIGURES) for step in result.steps]}
    return Document("Comparison of nested models", blocks, data)


def contrasts(results: Sequence[Contrast], as_list: bool = True) -> Document:
    """Of one fit, and at one level."""
    return results[0].fit.printed(lambda fit: _contrasts([replace(r, fit=fit) for r in results], as_list))


def _contrasts(results: Sequence[Contrast], as_list: bool) -> Document:
    fit = results[0].fit
    df, level = fit.reference_df, confidence(results[0].alpha)
    header: list[Inline] = ["Combination", "Estimate", "Std. error", Symbol("z" if df is None else "t")]
    rows = [[Code(r.text), r.value, r.se, r.tvalue, r.pvalue, *r.conf_int] for r in results]
    law = "the normal distribution" if df is None else f"t on {df:,} df"
    covariance = f", with the {fit.sandwich.name} covariance" if fit.sandwich else ""
    blocks = [
        Table([*header, Symbol("p"), "Lower", "Upper"], rows, "ldddddd"),
        Paragraph(f"Tests and {level} confidence intervals use {law}{covariance}."),
    ]
    names = ("value", "se", "tvalue", "pvalue", "conf_int", "alpha")
    data = [{"combination": r.text, **figures(r, names), "df": df} for r in results]
    return Document(notes.title("Estimated combinations", fit.problem), blocks, data if as_list else data[0])


def intervals(values: Intervals) -> Document:
    table = row_table(["Lower", "Upper"], len(values), lambda row: values[row])
    return Document("", [table], lambda: in_bulk(values))


def prediction(result: Prediction) -> Document:
    fit, weighting = result.fit, result.fit.problem.weighting
    header = ["Mean", "Std. error", "CI lower", "CI upper"]
    parts = {name: getattr(result, name) for name in result.parts}
    text = f"CI is the {confidence(result.alpha)} confidence interval for the mean."
    if result.lacks_weights:
        text += " A prediction interval needs the weights of the new rows: give them as weights=."
    elif weighting.is_diagonal:
        header += ["PI lower", "PI upper"]
        text += " PI is the prediction interval for one new response"
        if result.weights is not None:
            text += ", at its row's weight"
        text += ", and takes its variance from the classical estimate." if fit.sandwich else "."

    def cells(read: Reader, row: int) -> list[Inline]:
        mean, error, *pairs = (read(values, row) for values in parts.values())
        return [mean, error, *(end for pair in pairs for end in pair)]

    def data() -> dict[str, Json]:
        is_cheap = not fit._has_long_fractions
        return {"alpha": result.alpha, **{name: in_bulk(values, is_cheap) for name, values in parts.items()}}

    table = reading(lambda read: [row_table(header, result.rows.count, partial(cells, read))])
    blocks = [table, Paragraph(text), *notes.sandwich_notes(fit)]
    return Document(notes.title("Prediction", fit.problem), blocks, data)
