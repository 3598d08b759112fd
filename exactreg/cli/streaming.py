"""Fitting a long file or standard input in chunks, when nothing that is asked for needs the rows."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from exactreg.cli.estimators import ESTIMATORS, GOES_WITH, chosen_arithmetic, fitted
from exactreg.cli.inputs import is_summary, table_of, text_options
from exactreg.cli.options import FitOptions, spare_the_collector
from exactreg.errors import ExactregError
from exactreg.textfiles import FilePath, is_long, is_pipe, rereadable
from exactreg.unpacking import compression, unpacked

if TYPE_CHECKING:
    from exactreg.arithmetic.totals import Totals
    from exactreg.models.estimators.fits import Fit
    from exactreg.models.estimators.sufficient.sums import Sums

_ROW_ANALYSES = (
    *("compare", "fwl", "influence", "durbin_watson"),
    *("breusch_pagan", "breusch_pagan_on", "white", "white_fitted", "reset"),
)
_NEED_ROWS = {*ESTIMATORS, *GOES_WITH, *_ROW_ANALYSES, "sheet"} - {"weights"}


@contextmanager
def fitted_at_any_length(options: FitOptions) -> Iterator[Fit]:
    """The fit. If the rows are read whole here, they are left in `options` for any further fit."""
    data, formula = options["data"], options["formula"]
    if formula is None or is_summary(data) or not (is_pipe(data) or is_long(data) or compression(data)):
        # Not for long files, whose large arrays should be freed promptly.
        spare_the_collector()
        yield fitted(options)
        return
    with rereadable(data) as stored, unpacked(stored) as path:
        if is_long(path) and not _needs_rows(options):
            # Set before numpy loads: BLAS's threads would compete with those that read the chunks.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            if fit := _streamed(path, formula, options):
                yield fit
                return
        options["table"] = table_of(path, options)
        yield fitted(options)


def _needs_rows(options: FitOptions) -> bool:
    given = (options.get(key) for key in _NEED_ROWS)
    return options["anova"] == 3 or any(
        value is not None and value is not False and value != () for value in given
    )


def _streamed(path: FilePath, formula: str, options: FitOptions) -> Fit | None:
    """The fit from sums, or None if the rows would give another output."""
    from exactreg.arithmetic.totals import HELD_DIGITS
    from exactreg.data.files.signatures import file_format
    from exactreg.design.learning import needs_all_rows
    from exactreg.design.parser import has_instruments
    from exactreg.design.subsets import looks_beyond_rows
    from exactreg.models.estimators.least_squares import ols
    from exactreg.reports.fits.summary import SMALL_DATA

    if has_instruments(formula) or file_format(path) != "text":
        return None
    if any(needs_all_rows(text) for text in (formula, options["weights"]) if text):
        return None
    if looks_beyond_rows(options["subset"] or ""):
        return None
    sums = _refinable_sums(path, formula, options)
    arithmetic = chosen_arithmetic(options)
    digits = max(options["digits"] or 0, arithmetic["digits"] or 0)
    is_exact = sums.totals.is_exact and sums.log_weights.is_exact
    # With no complete row, only the rows can say which column is to blame.
    if not sums.nobs:
        return None
    # Confirming a near dependency from the file would take as long as the fit from rows that then follows.
    if not is_exact and (2 * digits > HELD_DIGITS or sums.seems_nearly_dependent()):
        return None
    fit = ols(sums, **arithmetic)
    # A small fit's summary has an audit, and a dependency that holds to rounding is checked in each row.
    is_small = (sums.nobs + sums.dropped) * fit.rank <= SMALL_DATA
    is_unsure = any(each.holds != "exactly" for each in fit.problem.rank.dependencies)
    return None if is_small or is_unsure else fit


def _refinable_sums(path: FilePath, formula: str, options: FitOptions) -> Sums:
    """The file's sums, which read it again when they are asked for more digits."""
    from exactreg.data.streaming.refining import Refinable
    from exactreg.models.estimators.sufficient.sums import sums_of_file
    from exactreg.numbers.precision import FIRST_RUNG

    version = _version(path)

    def require_unchanged() -> None:
        if _version(path) != version:
            raise ExactregError(f"{path} changed while it was being read.")

    @cache
    def at(bits: int) -> Sums:
        require_unchanged()
        sums = sums_of_file(
            formula,
            path,
            options["weights"] or None,
            options["subset"],
            options["floats"],
            options["literal_rank"],
            bits,
            # Whatever asks for more digits holds FLINT's lock, so other threads would wait for ever.
            threaded=bits == FIRST_RUNG,
            **text_options(options),
        )
        require_unchanged()
        return sums

    def unweighted(bits: int) -> Totals:
        totals = at(bits).unweighted
        assert totals is not None
        return totals

    first = at(FIRST_RUNG)
    return replace(
        first,
        totals=Refinable.of(lambda bits: at(bits).totals),
        unweighted=first.unweighted and Refinable.of(unweighted),
        log_weights=Refinable.of(lambda bits: at(bits).log_weights),
    )


def _version(path: FilePath) -> tuple[int, ...] | None:
    """None if the file is gone. A copy over it can keep the time of modification, but not that of change."""
    try:
        status = os.stat(os.path.expanduser(path))
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
