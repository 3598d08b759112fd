"""The ready-made documents of the `derivations` folder: each topic, and bundled data worked as on paper."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, TypedDict, Unpack

from exactreg import datasets
from exactreg.derivation.catalogue import titles
from exactreg.derivation.deriving import derive
from exactreg.document import (
    Block,
    Code,
    Contents,
    Document,
    Heading,
    Inline,
    Paragraph,
    Printable,
    Styled,
    Table,
)
from exactreg.document.labels import in_chapter
from exactreg.models.estimators.fits import LeastSquaresFit
from exactreg.models.estimators.least_squares import ols, wls
from exactreg.reports.audit.lesson import lesson
from exactreg.reports.handouts import handout
from exactreg.reports.proofs.derivations import Derived, what_was_checked


class TopicArguments(TypedDict, total=False):
    """The arguments of `derive` that every topic takes."""

    transpose: Literal["prime", "T"]
    bold: bool
    names: Mapping[str, str]
    estimator: str | None
    timeout: float


def documents(**notation: Unpack[TopicArguments]) -> Iterator[tuple[str, Document]]:
    """Each document, with the name of its file less the extension."""
    topics = {name: derive(name, **notation) for name in titles()}
    yield from topics.items()
    yield "booklet", booklet("Linear regression, derived", list(topics.values()))
    yield from examples()
    yield "ill-conditioning", lesson()


def booklet(title: str, chapters: Sequence[Derived]) -> Document:
    """Numbered chapters, after a list of them. The note on what was checked stands once, for all."""
    entries = [Heading(each.title, anchor=f"chapter-{number}") for number, each in enumerate(chapters, 1)]
    blocks: list[Block] = [Heading("Contents"), Contents(entries), what_was_checked("in this booklet")]
    for number, (entry, chapter) in enumerate(zip(entries, chapters), 1):
        heading = Heading([f"{number}. ", entry.content], 1, new_page=number == 1, anchor=entry.anchor)
        lowered = (
            replace(b, level=b.level + 1) if isinstance(b, Heading) else b for b in chapter.blocks[:-1]
        )
        blocks.append(Styled([heading, *in_chapter(list(lowered), number)], chapter.style))
    return Document(title, blocks)


def examples() -> Iterator[tuple[str, Document]]:
    """Each document, with the name of its file less the extension."""
    gauss, legendre, harbour = map(_fitted, ("gauss", "legendre", "harbour"))
    sections: dict[str, Printable] = {
        "The normal equations": gauss.normal_equations("gauss"),
        "Gauss's reduction": gauss.worksheet("gauss"),
        "Doolittle's layout": gauss.worksheet("doolittle"),
    }
    yield "example-gauss", _example("gauss", "Gauss's example", sections).styled(fractions=True)
    sections = {
        "The normal equations": legendre.normal_equations("legendre", places=3),
        "Elimination": legendre.worksheet("elimination"),
    }
    yield "example-legendre", _example("legendre", "Legendre's example", sections).styled(digits=5)
    sections = {
        "The normal equations": harbour.normal_equations("modern"),
        "Fisher's multipliers, to four digits": harbour.worksheet("fisher", hand_digits=4),
        "Yule's partial correlations": harbour.worksheet("yule").styled(fractions=False),
    }
    yield "example-harbour", _example("harbour", "Harbour trials, on made-up data", sections)


def _fitted(name: str) -> LeastSquaresFit:
    about, data = datasets.describe(name), datasets.load(name)
    return wls(about.formula, data, about.weights) if about.weights else ols(about.formula, data)


def _example(name: str, title: str, sections: dict[str, Printable]) -> Document:
    about, data = datasets.describe(name), datasets.load(name)
    weighted: list[Inline] = [", weighted by ", Code(about.weights)] if about.weights else []
    blocks: list[Block] = [
        Paragraph(f"{about.title}. {about.credit}. The model is ", Code(about.formula), *weighted, "."),
        Table(list(data), list(zip(*data.values()))),
    ]
    parts = (part for heading, section in sections.items() for part in (f"# {heading}", section))
    return handout(title, Document("", blocks), *parts)
