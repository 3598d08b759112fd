"""Fitting a long file or standard input in chunks, when nothing that is asked for needs the rows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from exactreg.cli.estimators import ESTIMATORS, chosen_arithmetic, fitted, has_instruments
from exactreg.cli.inputs import is_summary, text_options
from exactreg.textfiles import FilePath, is_long, is_pipe, rereadable

_NEED_ROWS = (
    *(key for key in ESTIMATORS if key != "weights"),
    "compare",
    "fwl",
    "influence",
    "durbin_watson",
    "breusch_pagan",
    "sheet",
)
_FOR_OTHER_ESTIMATORS = ("ridge_form", "criterion", "groups", "lags")
_MODEST_BYTES = 1 << 27  # A file up to this size is read whole if its sums would be slow.


@contextmanager
def fitted_at_any_length(options: dict[str, Any]) -> Iterator[Any]:
    """The fit. If the rows are read whole here, they are left in `options` for any further fit."""
    data = options["data"]
    if options["formula"] is None or is_summary(data) or not (is_pipe(data) or is_long(data)):
        yield fitted(options)
        return
    reading = text_options(options)
    with rereadable(data) as path:
        if is_long(path) and not _needs_rows(options):
            # Before numpy loads. The chunks have threads of their own, which those of BLAS would hold up.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            if fit := _streamed(path, reading, options):
                yield fit
                return
        from exactreg.data import as_table, read_table

        table = read_table(path, sheet=options["sheet"], **reading)
        options["table"] = as_table(table, floats=options["floats"])
        yield fitted(options)


def _needs_rows(options: dict[str, Any]) -> bool:
    given = (options[key] for key in (*_NEED_ROWS, *_FOR_OTHER_ESTIMATORS))
    return (
        any(value is not None and value is not False and value != () for value in given)
        or options["anova"] == 3
        or has_instruments(options["formula"])
    )


class _SlowSumsError(Exception):
    """Sums of logarithms or quotients are held to hundreds of digits, and rows are summed only as needed."""


def _has_slow_sums(formula: str, table: Any, weights: str | None) -> bool:
    from exactreg.arithmetic.columns import Scaled
    from exactreg.design.chunk import read_chunk

    chunk = read_chunk(formula, table, weights)
    found = chunk.evaluated
    columns = [*chunk.columns, found.response, found.offset, found.weights] if found else []
    return not all(isinstance(column, Scaled | None) for column in columns)


def _streamed(path: FilePath, reading: dict[str, Any], options: dict[str, Any]) -> Any:
    """The fit from sums, or None if the rows would give another output, or be far quicker."""
    from exactreg.arithmetic.totals import HELD_DIGITS
    from exactreg.data import Table
    from exactreg.data.files.formats import file_format
    from exactreg.data.streaming.adding import sum_over_chunks
    from exactreg.models.estimators import ols
    from exactreg.models.rowless.sums import Sums, cross_products
    from exactreg.reports.summary import SMALL_DATA

    if file_format(path) != "text":
        return None
    formula, weights = options["formula"], options["weights"] or None
    unchecked = os.path.getsize(os.path.expanduser(path)) <= _MODEST_BYTES

    def summed(table: Table) -> Sums:
        nonlocal unchecked
        if unchecked and _has_slow_sums(formula, table, weights):
            raise _SlowSumsError
        unchecked = False
        return cross_products(formula, table, weights, options["floats"], options["literal_rank"])

    try:
        sums = sum_over_chunks(path, summed, **reading)
    except _SlowSumsError:
        return None
    arithmetic = chosen_arithmetic(options)
    digits = max(options["digits"] or 0, arithmetic["digits"] or 0)
    is_exact = sums.totals.is_exact and sums.log_weights.is_exact
    # With no complete row, only the rows can say which column is to blame.
    if not sums.nobs or (not is_exact and 2 * digits > HELD_DIGITS):
        return None
    fit = ols(sums, **arithmetic)
    # A small fit's summary has an audit, and a dependency that holds to rounding is checked in each row.
    is_small = (sums.nobs + sums.dropped) * fit.rank <= SMALL_DATA
    is_unsure = any(each.holds != "exactly" for each in fit.problem.rank.dependencies)
    return None if is_small or is_unsure else fit
