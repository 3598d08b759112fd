"""From a derivation in the language of claims, as text or as a list of steps, to its proved parts."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from itertools import chain, product, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from exactreg.derivation import catalogue
from exactreg.derivation.arranging import arranged
from exactreg.derivation.blocks import Block
from exactreg.derivation.deciding import Steps
from exactreg.derivation.parts import Derivation, Part
from exactreg.derivation.reading import Passage, Reader
from exactreg.errors import ExactregError, checks_flags, suggestion
from exactreg.proof.language.claim import declare
from exactreg.proof.language.declarations import SymbolSpecs, Texts, listed, mapped
from exactreg.proof.language.sections import Declarations
from exactreg.proof.syntax.limits import MAX_DIMS, MAX_FILE_BYTES, MAX_GIVENS, MAX_LETS, MAX_SYMBOLS
from exactreg.textfiles import read_text

if TYPE_CHECKING:
    from exactreg.models.core.linear import LinearPredictor


@checks_flags
def declared(
    dims: Texts | None = None,
    symbols: SymbolSpecs | None = None,
    let: Mapping[str, str] | None = None,
    given: Texts | None = None,
    hints: Texts | None = None,
    standard: bool = False,
    model: str | None = None,
) -> tuple[Declarations, list[Block]]:
    declarations = Declarations(
        standard=standard,
        dims=listed(dims, "dims", MAX_DIMS) or None,
        symbols=mapped(symbols, "symbols", MAX_SYMBOLS),
        let=mapped(let, "let", MAX_LETS),
        given=listed(given, "given", MAX_GIVENS),
    )
    if model is not None:
        declarations.model = declare("1 = 1", standard=standard or None, model=model).model
    return declarations, [Block("hint", 1, hint) for hint in listed(hints, "hints", MAX_GIVENS)]


def text_of(source: object) -> str:
    if not isinstance(source, str | os.PathLike):
        raise ExactregError(f"Give a topic, a path, a text or a list of steps, not {type(source).__name__}.")
    if isinstance(source, str):
        if "\n" in source:
            return source
        if source != "-" and not os.path.isfile(os.path.expanduser(source)) and not Path(source).suffix:
            raise ExactregError(
                f"{source[:80]!r} is no topic or file. {suggestion(source, catalogue.titles())}"
            )
    return read_text(source, MAX_FILE_BYTES)


def _read(blocks: Sequence[Block], declarations: Declarations | None) -> tuple[Reader, list[list[Passage]]]:
    """A text with an unknown name gets the other readings in turn. The page states what it was read in."""
    reader = Reader(blocks, declarations)
    try:
        return reader, reader.sections()
    except ExactregError as error:
        if declarations or "Unknown name" not in str(error):
            raise
        # An opening paragraph may use what is declared just below it, and a model may go unnamed.
        orders = [blocks, _declarations_first(blocks)]
        models = [None] if any(block.kind == "use" for block in blocks) else [None, "standard", "simple"]
        failures = [(reader.line, error)]
    for model, order in list(product(models, orders))[1:]:
        reader = Reader(order, model=model)
        try:
            return reader, reader.sections()
        except ExactregError as error:
            failures.append((reader.line, error))
    # The reading that got furthest is the one that was meant.
    raise max(failures, key=lambda failure: failure[0])[1]


def _declarations_first(blocks: Sequence[Block]) -> list[Block]:
    """With the opening's symbols and abbreviations above its paragraphs. A given stays where it is."""
    names = ("use", "dims", "symbol", "let")
    opening = list(
        takewhile(lambda block: block.kind in (*names, "given", "title", "heading", "prose"), blocks)
    )
    return [*sorted(opening, key=lambda block: block.kind not in names), *blocks[len(opening) :]]


def proved(
    blocks: Sequence[Block], declarations: Declarations | None, fit: LinearPredictor | None, timeout: float
) -> Derivation:
    reader, sections = _read(blocks, declarations)
    proofs = [Steps(timeout).proofs(passages) for passages in sections]
    parts: list[Part] = [
        part for at, each in enumerate(zip(sections, proofs)) for part in arranged(*each, is_first=not at)
    ]
    if fit is not None:
        from exactreg.derivation.worked import worked_example

        parts += worked_example(zip(chain(*sections), chain(*proofs)), parts, fit)
    return Derivation(reader.title or "Derivation", parts, squares=reader.squares)
