"""The ready-made documents of the `derivations` folder."""

from collections.abc import Iterator
from typing import Any

from exactreg.derivation.catalogue import titles
from exactreg.derivation.deriving import derive
from exactreg.document import Document
from exactreg.reports.audit.lesson import lesson
from exactreg.reports.examples import examples
from exactreg.reports.handouts import booklet


def documents(**notation: Any) -> Iterator[tuple[str, Document]]:
    """Each document, with the name of its file less the extension."""
    topics = {name: derive(name, **notation) for name in titles()}
    yield from topics.items()
    yield "booklet", booklet("Linear regression, derived", list(topics.values()))
    yield from examples()
    yield "ill-conditioning", lesson()
