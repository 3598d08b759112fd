"""The arguments that name data and a formula, and the options for reading a file."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from exactreg.cli.options import DataOptions, stacked
from exactreg.errors import ExactregError, require_choice
from exactreg.textfiles import FilePath, read_text

if TYPE_CHECKING:
    from exactreg.data.files.delimited import GivenOptions
    from exactreg.data.table import Table
    from exactreg.models.estimators.fits import Fit

reading_options = stacked(
    click.option(
        "--subset",
        metavar="ROWS",
        help='A condition such as "year <= 1996", or positions such as "-c(6, 16)".',
    ),
    click.option("--sheet", help="The sheet of a workbook: its name, or its position from 1."),
    click.option(
        "--floats",
        type=click.Choice(["auto", "decimal", "binary"]),
        default="auto",
        help="Read the floats of a workbook, Parquet, Stata or SPSS file as they print, or bit for bit.",
    ),
    click.option("--delimiter", help='One character, "tab" or "space".'),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--skip", type=click.IntRange(0), default=0, help="Lines to ignore at the top of the file."),
    click.option("--names", help="Column names, separated by commas."),
    click.option("--missing", multiple=True, help="A text that means missing, in place of NA and NaN."),
    click.option("--drop", type=int, multiple=True, metavar="LINE", help="A line that is not data."),
    click.option(
        "--totals",
        type=click.Choice(["refuse", "drop", "keep"]),
        default="refuse",
        help="What to do with rows of totals, means and other summaries.",
    ),
    click.option(
        "--literal-rank",
        is_flag=True,
        help="Take the rounding of the data as real, in the rank and in the residuals.",
    ),
)
data_options = stacked(click.argument("data"), click.argument("formula", required=False), reading_options)


def is_summary(path: str) -> bool:
    return path.lower().endswith(".toml")


def read_summary(path: str) -> Callable[..., Fit]:
    """`from_sums` or `from_correlations`, with the arguments that a TOML file gives it."""
    import inspect
    import tomllib

    from exactreg.models.estimators.sufficient.summaries import from_correlations, from_sums

    try:
        # Decimals stay text, so that no digit is lost to a float.
        given = tomllib.loads(read_text(path, 10**7), parse_float=lambda text: text.replace("_", ""))
    except (ValueError, RecursionError) as error:
        raise ExactregError(f'{path} is not valid TOML: {error}. Quote names and fractions: "1/3".') from None
    is_correlations = given.keys() & {"means", "sds", "correlations"}
    function: Callable[..., Fit] = from_correlations if is_correlations else from_sums
    parameters = inspect.signature(function).parameters
    for key in given:
        require_choice("key", key, (name for name in parameters if name not in ("arithmetic", "digits")))
    if absent := [key for key, each in parameters.items() if each.default is each.empty and key not in given]:
        raise ExactregError(f"{path} does not give {', '.join(absent)}.")
    return partial(function, **given)


def text_options(options: DataOptions) -> GivenOptions:
    """The arguments of `read_table` for a text file."""
    names = options["names"]
    return {
        "names": None if names is None else names.split(","),
        "missing": options["missing"] or None,
        "delimiter": options["delimiter"],
        "decimal": options["decimal"],
        "skip": options["skip"],
        "drop": options["drop"],
        "totals": options["totals"],
    }


def table_of(path: FilePath, options: DataOptions) -> Table:
    from exactreg.data import read_table

    return read_table(path, sheet=options["sheet"], **text_options(options)).with_floats(options["floats"])


def read_input(options: DataOptions) -> tuple[str, Table, str | None]:
    """The formula and the table, and the weights that go with a bundled set's own formula."""
    from exactreg import datasets

    path, formula, weights = options["data"], options["formula"], None
    source: FilePath = path
    if is_summary(path):
        raise ExactregError(f"This needs rows of data, but '{path}' is taken to hold sums or correlations.")
    if path != "-" and not os.path.isfile(path) and path.isalnum():
        try:
            bundled = datasets.describe(path)
        except ExactregError as error:
            raise ExactregError(f"There is no file '{path}'. {error}") from None
        source = bundled.path
        if formula is None:
            formula, weights = bundled.formula, bundled.weights
    if formula is None:
        raise ExactregError('Give a formula after the data, such as "y ~ x1 + x2".')
    if "~" in options["data"] and "~" not in formula and not os.path.exists(source):
        raise ExactregError("Give the data first, and then the formula.")
    return formula, table_of(source, options), weights
