"""Analyses of deviance and comparisons of generalised linear models as documents."""

from collections.abc import Iterable

from exactreg.document import Code, Document, Inline, Items, Json, Number, Paragraph, Symbol, Table
from exactreg.models.estimators.glm.deviance import (
    FIGURES,
    AnalysisOfDeviance,
    DevianceComparison,
    DevianceDrop,
)
from exactreg.models.estimators.glm.model import GeneralisedModel
from exactreg.reports.analyses.inference import ADJUSTED
from exactreg.reports.fits import notes
from exactreg.reports.values import figures


def _test_header(fit: GeneralisedModel, test: str) -> list[Inline]:
    """With a dispersion of 1, the deviance is the statistic."""
    statistic: list[Inline] = [Symbol("F") if test == "F" else "Scaled deviance"]
    return [*(statistic if fit.likelihood.family.has_dispersion else []), Symbol("p")]


def _test_cells(step: DevianceDrop) -> list[Inline]:
    cells: list[Inline] = [step.statistic, step.pvalue] if step.df else ["", ""]
    return cells if step.fit.likelihood.family.has_dispersion else cells[1:]


def _method(fit: GeneralisedModel, test: str, steps: Iterable[DevianceDrop]) -> list[Inline]:
    family, link = fit.likelihood.family, fit.likelihood.link
    parts: list[Inline] = [f" The family is {family.name}, with the {link.name} link. "]
    parts.append(
        "The tests are F tests" if test == "F" else "The tests are likelihood-ratio chi-squared tests"
    )
    parts += [", with a dispersion of ", Number(fit.scale), "."] if family.has_dispersion else ["."]
    if not all(step.smaller.is_global_maximum and step.larger.is_global_maximum for step in steps):
        parts.append(" The likelihood is not concave, and some of these maxima are only proved to be local.")
    return parts


def analysis_of_deviance(table: AnalysisOfDeviance) -> Document:
    fit, is_sequential = table.fit, table.type == 1
    tests = _test_header(fit, table.test)
    header: list[Inline] = [
        "Term",
        "df",
        "Deviance",
        *["Resid. df", "Resid. deviance"] * is_sequential,
        *tests,
    ]
    rows: list[list[Inline]] = []
    if is_sequential:
        rows.append(
            ["(null)", "", "", f"{fit.df_resid + fit.df_model:,}", fit.null_deviance, *[""] * len(tests)]
        )
    for step in table:
        left: list[Inline] = [f"{step.df_resid:,}", step.resid_deviance] if is_sequential else []
        rows.append([step.term, f"{step.df:,}", step.deviance, *left, *_test_cells(step)])
    blocks = [
        notes.setting(fit),
        Table(header, rows, "lrd" + "rd" * is_sequential + "d" * len(tests)),
        Paragraph(ADJUSTED[table.type], *_method(fit, table.test, table)),
    ]

    def data() -> dict[str, Json]:
        return {
            "type": table.type,
            "test": table.test,
            "terms": {s.term: figures(s, FIGURES) for s in table},
        }

    return Document(notes.title(f"Analysis of deviance, type {'I' * table.type}", fit.problem), blocks, data)


def comparison(result: DevianceComparison) -> Document:
    largest = result.fits[-1]
    tests = _test_header(largest, result.test)
    steps: list[list[Inline]] = [[""] * (2 + len(tests))]
    steps += [[f"{step.df:,}", step.deviance, *_test_cells(step)] for step in result.steps]
    rows = [[str(i + 1), f"{fit.df_resid:,}", fit.deviance, *steps[i]] for i, fit in enumerate(result.fits)]
    header: list[Inline] = ["Model", "Resid. df", "Resid. deviance", "df", "Deviance", *tests]
    blocks = [
        Items([Code(fit.formula or ", ".join(fit.problem.names)) for fit in result.fits], numbered=True),
        Table(header, rows, "lrdrd" + "d" * len(tests)),
        Paragraph(
            "Each model is tested against the one above it.", *_method(largest, result.test, result.steps)
        ),
    ]
    models = [figures(fit, ("formula", "df_resid", "deviance")) for fit in result.fits]
    data = {
        "test": result.test,
        "models": models,
        "steps": [figures(step, FIGURES) for step in result.steps],
    }
    return Document("Comparison of nested models", blocks, data)
