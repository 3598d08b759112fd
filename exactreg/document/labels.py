"""The numbers of equations, theorems and figures, which run on when documents are joined."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, TypeAlias, TypeVar, cast

from exactreg.document.blocks import Block, Table
from exactreg.document.expressions import Expression, Node

Kind: TypeAlias = Literal["equation", "theorem", "figure"]
_T = TypeVar("_T")


class Label(str):
    """A number, where it is given and wherever the text refers to it. To a writer it is only text."""

    kind: Kind
    number: int
    form: str

    def __new__(cls, kind: Kind, number: int, form: str = "{}") -> Label:
        """`form` is what stands around the number, as in "({})"."""
        label = super().__new__(cls, form.format(number))
        label.kind, label.number, label.form = kind, number, form
        return label

    def __getnewargs__(self) -> tuple[Kind, int, str]:  # type: ignore[override]
        return self.kind, self.number, self.form


def continued(blocks: Sequence[Block], after: Sequence[Block]) -> Sequence[Block]:
    """The blocks, with each kind of number going on from the last in `after`."""
    if not any(_labels(blocks)):
        return blocks
    last = Counter[Kind]()
    for label in _labels(after):
        last[label.kind] = max(last[label.kind], label.number)
    return _changed(blocks, lambda label: Label(label.kind, label.number + last[label.kind], label.form))


def in_chapter(blocks: Sequence[Block], chapter: int) -> Sequence[Block]:
    """The blocks with numbers such as 3.1, which stay as they are in any larger document."""
    return _changed(blocks, lambda label: label.form.format(f"{chapter}.{label.number}"))


def _may_hold_labels(item: object) -> bool:
    return isinstance(item, Node) and not isinstance(item, Expression | Table)


def _labels(item: object) -> Iterator[Label]:
    if isinstance(item, Label):
        yield item
    elif isinstance(item, list | tuple) or _may_hold_labels(item):
        for each in item if isinstance(item, list | tuple) else vars(item).values():
            yield from _labels(each)


def _changed(item: _T, change: Callable[[Label], str]) -> _T:
    if isinstance(item, Label):
        return cast(_T, change(item))
    if isinstance(item, list | tuple) and not hasattr(item, "_fields"):
        return cast(_T, tuple(_changed(each, change) for each in item))
    if _may_hold_labels(item) and any(_labels(item)):
        item = copy.copy(item)
        vars(item).update({name: _changed(value, change) for name, value in vars(item).items()})
    return item
