"""The options that every estimator takes. A new one is added here, and nowhere else."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import ParamSpec, TypedDict, TypeVar, get_args

from exactreg.arithmetic import arithmetic_named
from exactreg.arithmetic.protocol import Arithmetic
from exactreg.data import ColumnLike
from exactreg.design import Design, build, from_arrays
from exactreg.errors import ExactregError, checks_flags, suggestion
from exactreg.models.core.problem import Problem, pose
from exactreg.models.core.weighting import Weighting

P = ParamSpec("P")
R = TypeVar("R")


class ArithmeticKeywords(TypedDict, total=False):
    """The options of an estimator that reads no rows."""

    arithmetic: str
    digits: int | None


class Keywords(ArithmeticKeywords, total=False):
    """The fields of `Options` as keywords, which editors complete and type checkers check."""

    subset: str | ColumnLike | None
    floats: str
    literal_rank: bool


class UnknownKeywordError(ExactregError, TypeError):
    """A keyword argument that the function does not take."""


class Summed(ABC):
    """What stands in for a formula and its rows. Other fits need not load the code behind it."""

    @abstractmethod
    def problem(self, literal_rank: bool) -> Problem: ...


_HELP = {
    "arithmetic": '"exact", "mpmath" or "float". The last two also start from exact sums.',
    "digits": "the working precision of mpmath.",
    "subset": 'the rows to use: a condition such as "x > 0", positions from 1 such as "1:4", or booleans.',
    "floats": 'read float columns as the "decimal" numbers that they print as, or as "binary", bit for bit.',
    "literal_rank": "take rounding errors in the data as real, in the rank and in the residuals.",
}


@dataclass(frozen=True)
class Options:
    """How data are read and figures computed. `working` is the arithmetic that the options name."""

    arithmetic: str = "exact"
    digits: int | None = None
    subset: str | ColumnLike | None = None
    floats: str = "auto"
    literal_rank: bool = False
    working: Arithmetic = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "working", arithmetic_named(self.arithmetic, self.digits))

    def design(
        self,
        model: object,
        data: object,
        weights: object = None,
        *,
        instruments: bool = False,
        binary_response: bool = False,
    ) -> Design:
        """The design of a formula and its data, or of y and X."""
        if isinstance(model, Summed):
            raise ExactregError("Only er.ols fits sums. For weights, give weights= to er.cross_products.")
        if data is None:
            raise ExactregError("Give a formula and its data, or the response y and the matrix X.")
        if not isinstance(model, str):
            return from_arrays(model, data, floats=self.floats, weights=weights, subset=self.subset)
        return build(
            model,
            data,
            floats=self.floats,
            weights=weights,
            subset=self.subset,
            instruments=instruments,
            binary_response=binary_response,
        )

    def pose(self, design: Design, weighting: Weighting | None = None) -> Problem:
        return pose(design, weighting, self.literal_rank)

    def problem(self, model: object, data: object, weights: object = None) -> Problem:
        return self.pose(self.design(model, data, weights))


def takes_options(function: Callable[P, R]) -> Callable[P, R]:
    """Spell out a function's `**keywords: Unpack[...]` in its signature and help, and refuse all others."""
    signature = inspect.signature(function)
    *own, keywords = signature.parameters.values()
    taken = get_args(keywords.annotation)[0].__annotations__
    shared = [
        inspect.Parameter(each.name, keywords.KEYWORD_ONLY, default=each.default, annotation=each.type)
        for each in fields(Options)
        if each.name in taken
    ]
    known = [parameter.name for parameter in (*own, *shared)]

    @functools.wraps(function)
    def estimator(*args: P.args, **given: P.kwargs) -> R:
        for name in given:
            if name not in known:
                raise UnknownKeywordError(
                    f"{function.__name__} has no argument {name!r}. {suggestion(name, known)}"
                )
        return function(*args, **given)

    vars(estimator)["__signature__"] = signature.replace(parameters=[*own, *shared])
    described = "\n".join(f"{each.name}: {_HELP[each.name]}" for each in shared)
    estimator.__doc__ = f"{inspect.getdoc(function)}\n\n{described}"
    return checks_flags(estimator)
