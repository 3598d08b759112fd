"""The values of the commands' options, as click passes them, and what several commands do with them."""

import atexit
import functools
import gc
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NotRequired, TypeAlias, TypedDict, TypeVar

import click

from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from exactreg.data.table import Table
    from exactreg.document.notation import Notation

T = TypeVar("T")
Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]


class OutputOptions(TypedDict):
    format_: str | None
    output: str | None
    notation: NotRequired["Notation | None"]
    slides: NotRequired[bool]
    digits: NotRequired[int | None]
    fractions: NotRequired[bool]
    plot: NotRequired[str | None]
    certificate: NotRequired[str | None]
    other: NotRequired[str | None]


class ProofOptions(OutputOptions):
    transpose: Literal["prime", "T"]
    bold: bool
    rename: tuple[str, ...]
    timeout: float
    list_: bool


class DataOptions(OutputOptions):
    """`table` is no option. It holds the rows of a stream, which cannot be read twice."""

    data: str
    formula: str | None
    table: NotRequired["Table"]
    subset: str | None
    sheet: str | None
    floats: str
    delimiter: str | None
    decimal: str | None
    skip: int
    names: str | None
    missing: tuple[str, ...]
    drop: tuple[int, ...]
    totals: str
    literal_rank: bool
    weights: str | None
    arithmetic: str
    precision: int | None


class ModelOptions(DataOptions):
    covariance: str | None
    ar1: str | None
    ridge: str | None
    ridge_form: str | None
    lasso: str | None
    family: str | None
    link: str | None
    stepwise: str | None
    criterion: str | None
    robust: str | None
    groups: str | None
    lags: int | None
    df: int | None


class FitOptions(ModelOptions):
    equations: bool
    test: tuple[str, ...]
    restrict: tuple[str, ...]
    compare: str | None
    anova: int | None
    predict: str | None
    alpha: str | None
    fwl: tuple[str, ...]
    estimate: tuple[str, ...]
    breusch_pagan_on: str | None
    reset_power: tuple[int, ...]


def stacked(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def choice_option(*names: str, choices: str, help: str | None = None) -> Decorator:
    """An option that takes one of the words in `choices`. The first is the default, and the help says so."""
    words = choices.split()
    return click.option(*names, type=click.Choice(words), default=words[0], show_default=True, help=help)


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def named_pairs(texts: Sequence[str], option: str, example: str) -> dict[str, str]:
    """The values of an option that is repeated as NAME=VALUE."""
    parts = [[part.strip() for part in text.partition("=")] for text in texts]
    if not all(map(all, parts)):
        raise ExactregError(f"Write it as in: {option} {example}")
    return each_once([(name, value) for name, _, value in parts], option)


def each_once(pairs: Sequence[tuple[str, T]], option: str) -> dict[str, T]:
    names = [name for name, _ in pairs]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise ExactregError(f"{option} names {repeated} twice.")
    return dict(pairs)


def spare_the_collector() -> None:
    """Imports and the prover make many small lasting objects, and scanning them takes a tenth of a run."""
    usual = gc.get_threshold()

    def restore() -> None:
        # Thawing puts them in the oldest generation. Else the usual threshold would start a scan at once.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*usual)

    gc.set_threshold(300_000)
    click.get_current_context().call_on_close(restore)
    atexit.register(gc.freeze)
