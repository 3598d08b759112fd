"""Other names for the functions of a formula, and the functions that are refused by name."""

from collections.abc import Iterable

from exactreg.design.syntax import Node
from exactreg.errors import error_at

_AS_IN_R = ("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sin", "cos", "tan", "sign")
_NUMPY = {name: name for name in (*_AS_IN_R, "floor", "trunc", "round", "power", "square")} | {
    "absolute": "abs",
    "fabs": "abs",
    "arcsin": "asin",
    "arctan": "atan",
    "arcsinh": "asinh",
    "ceil": "ceiling",
    "maximum": "pmax",
    "minimum": "pmin",
    "where": "ifelse",
    "isnan": "is.na",
}
# On a column of a frame, numpy's statistics skip what is missing, so they stay apart from R's.
_NUMPY |= {name: f"np.{name}" for name in ("mean", "std", "var", "median", "min", "max", "sum")}
SPELLINGS = {
    **{f"{module}.{name}": usual for module in ("np", "numpy") for name, usual in _NUMPY.items()},
    **dict.fromkeys(["dplyr::lag", "plm::lag"], "lag"),
    **dict.fromkeys(["dplyr::lead", "plm::lead"], "lead"),
    **dict.fromkeys(["if_else", "dplyr::if_else"], "ifelse"),
    **dict.fromkeys(["D", "d"], "diff"),
    **dict.fromkeys(["as.double", "unclass"], "as.numeric"),
    "droplevels": "factor",
    "logit": "qlogis",
    "as.ordered": "ordered",
    **dict.fromkeys(["polym", "stats::poly"], "poly"),
    "stats::relevel": "relevel",
}

MIXED_MODELS = (
    "Mixed models, with random effects such as (1 | g), are not supported. For a fixed effect of each group, "
    "add factor(g). For 'a or b', write I(a | b)."
)
_SPLINES = "Splines are not supported. Use poly(x, 3), or a piecewise line such as x + pmax(x - 10, 0)."
_TIME_SERIES = (
    "A column has no calendar, as R's time series have. For a trend write seq_along(y), and for quarters "
    "factor(seq_along(y) %% 4)."
)
_OUT_OF_SCOPE = {
    **dict.fromkeys(["bs", "ns", "nsk", "s", "te", "cr", "cc", "rcs", "lspline", "pspline"], _SPLINES),
    **dict.fromkeys(["splines::bs", "splines::ns"], _SPLINES),
    **dict.fromkeys(["Error", "re"], MIXED_MODELS),
    **dict.fromkeys(["absorb", "fe"], "Absorbed fixed effects are not supported: add factor(g) as a term."),
    **dict.fromkeys(["emmeans", "lsmeans"], "Marginal means are not supported."),
    **dict.fromkeys(["cycle", "season", "time", "trend"], _TIME_SERIES),
    "stats::lag": "stats::lag() does not move the values of a column. For the row before, write lag(x).",
}
_SYNONYMS = {"ln": "log", "absolute": "abs", "fabs": "abs", "ceil": "ceiling", "std": "sd"}


def refuse_out_of_scope(call: Node, source: str) -> None:
    if call.text in _OUT_OF_SCOPE:
        raise error_at(_OUT_OF_SCOPE[call.text], source, call.start, call.end)


def unsupported(name: str, known: Iterable[str]) -> str:
    """A function with a similar name would be another model, so only the same one is offered."""
    known = [each for each in known if not each.startswith(("np.", "["))]
    bare = name.rpartition(".")[2].rpartition(":")[2].lower()
    if same := [each for each in known if each.lower() in (name.lower(), _SYNONYMS.get(bare, bare))]:
        return f"There is no function {name!r}. Did you mean {same[0]!r}?"
    return (
        f"The function {name!r} is not supported. Work it out as a column of the data, and name that column. "
        f"The functions are: {', '.join(known)}."
    )
