"""Classic data sets, with their credits and usual models."""

import csv
import json
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from exactreg.errors import ExactregError, UnknownNameError, checks_flags, suggestion
from exactreg.numbers.text import parse_number

__all__ = ["Certified", "Dataset", "certified", "describe", "load", "names"]


@dataclass(frozen=True)
class Dataset:
    """What a bundled set is, where it comes from, and how it is usually fitted."""

    name: str
    title: str
    credit: str
    formula: str
    weights: str | None = None

    @property
    def path(self) -> Path:
        return Path(__file__).parent / "files" / f"{self.name}.csv"


@dataclass(frozen=True)
class Certified:
    """NIST's values for a set's usual formula, as NIST prints them, under the names that a fit has.

    `mean_square` is that of the regression, and `difficulty` is NIST's rating of the set.
    """

    difficulty: str
    nobs: int
    df_model: int
    df_resid: int
    params: dict[str, Decimal]
    bse: dict[str, Decimal]
    sigma: Decimal
    rsquared: Decimal
    ess: Decimal
    mean_square: Decimal
    rss: Decimal
    scale: Decimal
    fvalue: Decimal


def _polynomial(degree: int) -> str:
    return " + ".join(["y ~ x", *(f"I(x^{power})" for power in range(2, degree + 1))])


_NIST = "NIST Statistical Reference Datasets, linear least squares (public domain)"
_DATASETS = [
    Dataset("longley", "Longley's employment data", _NIST, "y ~ x1 + x2 + x3 + x4 + x5 + x6"),
    Dataset("norris", "Norris: a straight-line calibration", _NIST, "y ~ x"),
    Dataset("pontius", "Pontius: a quadratic calibration", _NIST, _polynomial(2)),
    Dataset("filip", "Filip: a polynomial of degree 10", _NIST, _polynomial(10)),
    *(Dataset(f"noint{i}", f"NoInt{i}: a line through the origin", _NIST, "y ~ 0 + x") for i in (1, 2)),
    *(
        Dataset(f"wampler{i}", f"Wampler{i}: a polynomial of degree 5", _NIST, _polynomial(5))
        for i in range(1, 6)
    ),
    Dataset(
        "hald",
        "Heat evolved by setting cement, against four ingredients",
        "Woods, Steinour and Starke (1932), as given by Hald (1952)",
        "y ~ x1 + x2 + x3 + x4",
    ),
    Dataset(
        "gauss",
        "Gauss's four observations of three unknowns",
        "Gauss, Theoria Motus (1809), article 184",
        "y ~ 0 + p + q + r",
        weights="w",
    ),
    Dataset(
        "legendre",
        "Legendre's comet example; y is the constant of each error with its sign changed",
        "Legendre (1805)",
        "y ~ 0 + z + u",
    ),
    Dataset(
        "harbour",
        "Made-up harbour trials: displacement (tonnes) on waterline length (metres) and load (tonnes)",
        "Made up for illustration; nobody measured these figures",
        "displacement ~ length + load",
    ),
    Dataset(
        "visitors",
        "Made-up visitors to a museum (thousands), as a quadratic in the year",
        "Made up for illustration; nobody measured these figures",
        "visitors ~ year + I(year^2)",
    ),
]
_ALIASES = {"cement": "hald"}


@checks_flags
def names(certified: bool = False) -> list[str]:
    """The names of the bundled sets, or of those that have `certified` values."""
    return [dataset.name for dataset in _DATASETS if dataset.credit == _NIST or not certified]


def describe(name: str) -> Dataset:
    """A set's title, credit, usual formula and file. Letter case does not matter."""
    key = str(name).casefold()
    for dataset in _DATASETS:
        if dataset.name == _ALIASES.get(key, key):
            return dataset
    raise UnknownNameError(f"There is no bundled data set {name!r}. {suggestion(key, names())}")


def load(name: str) -> dict[str, list[int] | list[Fraction]]:
    """A set's columns: integers where the whole column is, otherwise fractions.

    >>> load("gauss")["w"]
    [Fraction(1, 1), Fraction(1, 1), Fraction(1, 1), Fraction(1, 4)]
    """
    rows = csv.reader(describe(name).path.read_text("ascii").splitlines())
    return {title: _exact_column(cells) for title, *cells in zip(*rows)}


def certified(name: str) -> Certified:
    """NIST's certified values, to 15 digits. They are those of the data as decimals, not as doubles.

    >>> certified("longley").params["x1"]
    Decimal('15.0618722713733')
    """
    dataset = describe(name)
    if dataset.credit != _NIST:
        raise ExactregError(f"NIST certifies no values for {name}, only for {', '.join(names(True))}.")
    values = json.loads(dataset.path.with_name("certified.json").read_text("ascii"))[dataset.name]
    for key, value in values.items():
        if isinstance(value, dict):
            values[key] = {term: Decimal(text) for term, text in value.items()}
        elif isinstance(value, str) and key != "difficulty":
            values[key] = Decimal(value)
    return Certified(**values)


def _exact_column(cells: list[str]) -> list[int] | list[Fraction]:
    values = [parse_number(cell) for cell in cells]
    return [int(value) for value in values] if all(value.denominator == 1 for value in values) else values
