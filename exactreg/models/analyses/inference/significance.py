"""The result of a statistical test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from exactreg.arithmetic.protocol import Arithmetic, Number
from exactreg.caching import cached_property
from exactreg.document import Document, Printable
from exactreg.models.core.undefined import mean_square, tail


@dataclass(frozen=True, repr=False, eq=False)
class Test(Printable):
    """`df` is a pair for F, one number for chi-squared, and None for a statistic with a law of its own."""

    __test__ = False  # Keeps pytest from collecting it.

    name: str
    null: tuple[str, ...]  # The hypotheses, as text.
    symbol: str
    statistic: Number | None
    df: tuple[int, int] | int | None
    find_pvalue: Callable[[], Number | None]
    covariance: str | None = None  # Its name, for a robust test of instruments.

    def _document(self) -> Document:
        from exactreg.reports.analyses.significance import test

        return test(self)

    @cached_property
    def pvalue(self) -> Number | None:
        return self.find_pvalue()


def f_test(
    name: str, null: tuple[str, ...], arithmetic: Arithmetic, statistic: Number | None, df: tuple[int, int]
) -> Test:
    return Test(name, null, "F", statistic, df, partial(tail, arithmetic, statistic, *df))


def chi_squared_test(
    name: str, null: tuple[str, ...], arithmetic: Arithmetic, statistic: Number | None, df: int
) -> Test:
    find_pvalue = partial(tail, arithmetic, mean_square(statistic, df), df, None)
    return Test(name, null, "χ²", statistic, df, find_pvalue)
