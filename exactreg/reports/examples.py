"""Bundled data sets, worked as on paper."""

from collections.abc import Iterator

from exactreg import datasets
from exactreg.document import Block, Code, Document, Paragraph, Table
from exactreg.models.estimators import ols, wls
from exactreg.models.fit import Fit
from exactreg.printable import Printable
from exactreg.reports.handouts import handout


def examples() -> Iterator[tuple[str, Document]]:
    """Each document, with the name of its file less the extension."""
    gauss, legendre, harbour = map(_fitted, ("gauss", "legendre", "harbour"))
    yield (
        "example-gauss",
        _example(
            "gauss",
            "Gauss's example",
            {
                "The normal equations": gauss.normal_equations("gauss"),
                "Gauss's reduction": gauss.worksheet("gauss"),
                "Doolittle's layout": gauss.worksheet("doolittle"),
            },
        ).styled(fractions=True),
    )
    yield (
        "example-legendre",
        _example(
            "legendre",
            "Legendre's example",
            {
                "The normal equations": legendre.normal_equations("legendre", places=3),
                "Elimination": legendre.worksheet("elimination"),
            },
        ).styled(digits=5),
    )
    yield (
        "example-harbour",
        _example(
            "harbour",
            "Harbour trials, on made-up data",
            {
                "The normal equations": harbour.normal_equations("modern"),
                "Fisher's multipliers, to four digits": harbour.worksheet("fisher", hand_digits=4),
                "Yule's partial correlations": harbour.worksheet("yule").styled(fractions=False),
            },
        ),
    )


def _fitted(name: str) -> Fit:
    about, data = datasets.describe(name), datasets.load(name)
    return wls(about.formula, data, about.weights) if about.weights else ols(about.formula, data)


def _example(name: str, title: str, sections: dict[str, Printable]) -> Document:
    about, data = datasets.describe(name), datasets.load(name)
    weighted = [", weighted by ", Code(about.weights)] if about.weights else []
    blocks: list[Block] = [
        Paragraph(f"{about.title}. {about.credit}. The model is ", Code(about.formula), *weighted, "."),
        Table(list(data), list(zip(*data.values()))),
    ]
    parts = (part for heading, section in sections.items() for part in (f"# {heading}", section))
    return handout(title, Document("", blocks), *parts)
