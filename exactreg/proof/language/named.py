"""The named models, in the form of any other declarations."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class NamedModel(NamedTuple):
    """`tables` are abbreviations such as ybar_i, whose name without the subscript means something else."""

    dims: list[str]
    symbols: Mapping[str, Mapping[str, object]]
    let: Mapping[str, str]
    given: list[str]
    tables: tuple[str, ...] = ()
    ranges: Mapping[str, str] = MappingProxyType({})  # Of each index.
    axes: tuple[str, ...] = ()  # The dimensions whose product is n.


SQUARES = ("s2", "R2", "R2adj", "sigma2")
# Spellings that mean the same in every book, in lower case and without underscores.
ALIASES = {
    **dict.fromkeys(("ssres", "ssresid", "ssresidual", "sserr", "sserror"), "rss"),
    **dict.fromkeys(("ssreg", "ssregression", "regss", "ssmodel"), "ess"),
    **dict.fromkeys(("sstot", "sstotal", "ssto"), "tss"),
    **dict.fromkeys(("msres", "mserror"), "s2"),
    **{f"ss{pair}": f"S{pair}" for pair in ("xx", "xy", "yy")},
    **{
        spelling: f"b{digit}"
        for digit in ("", "0", "1")
        for stem in ("b", "bhat", "betahat")
        for label in ("ols", "ls")
        for spelling in (stem + label + digit, stem + digit + label)
    },
}
_SIGMA = {"scalar": True, "assume": ["positive"]}
_SUMS_OF_SQUARES = {
    **dict.fromkeys(("sse", "RSS", "SSE"), "rss"),
    **dict.fromkeys(("sst", "TSS", "SST"), "tss"),
    "ESS": "ess",
}

_STANDARD = NamedModel(
    dims=["n", "k"],
    symbols={
        "sigma": _SIGMA,
        "X": {"shape": ["n", "k"], "assume": ["full_column_rank"]},
        "c_ones": {"shape": ["k", "1"]},
        "beta": {"shape": ["k", "1"]},
        "y": {"shape": ["n", "1"], "random": {"mean": "X*beta", "cov": "sigma^2*I(n)"}},
    },
    let={
        "G": "inv(X'*X)",
        "b": "G*X'*y",
        "H": "X*G*X'",
        "M": "I(n) - H",
        "yhat": "X*b",
        "e": "y - X*b",
        "eps": "y - X*beta",
        "ybar": "ones(n)'*y/n",
        "J": "ones(n)*ones(n)'/n",
        "C": "I(n) - J",
        "rss": "e'*e",
        "ess": "(yhat - ybar*ones(n))'*(yhat - ybar*ones(n))",
        "tss": "(y - ybar*ones(n))'*(y - ybar*ones(n))",
        "s2": "e'*e/(n - k)",
        "R2": "1 - rss/tss",
        "R2adj": "1 - s2/(tss/(n - 1))",
        "sigma2": "sigma^2",
        "P": "H",
        **dict.fromkeys(("betahat", "bhat"), "b"),
        **dict.fromkeys(("ehat", "epshat"), "e"),
        **_SUMS_OF_SQUARES,
    },
    given=["X*c_ones = ones(n)", "n > k"],
)

_SIMPLE = NamedModel(
    dims=["n"],
    symbols={
        "sigma": _SIGMA,
        "beta0": {"scalar": True},
        "beta1": {"scalar": True},
        "x_i": {"data": True},
        "y_i": {"random": {"mean": "beta0 + beta1*x_i", "var": "sigma^2"}},
    },
    let={
        "eps_i": "y_i - beta0 - beta1*x_i",
        "xbar": "mean(x_i)",
        "ybar": "mean(y_i)",
        "Sxx": "sum((x_i - xbar)^2)",
        "Sxy": "sum((x_i - xbar)*(y_i - ybar))",
        "Syy": "sum((y_i - ybar)^2)",
        "b1": "Sxy/Sxx",
        "b0": "ybar - b1*xbar",
        "yhat_i": "b0 + b1*x_i",
        "e_i": "y_i - yhat_i",
        "rss": "sum(e_i^2)",
        "ess": "sum((yhat_i - ybar)^2)",
        "tss": "Syy",
        "s2": "rss/(n - 2)",
        "R2": "1 - rss/tss",
        "r": "Sxy/sqrt(Sxx*Syy)",
        "X": "hstack(ones(n), x)",
        "H": "X*inv(X'*X)*X'",
        "M": "I(n) - H",
        "R2adj": "1 - s2/(tss/(n - 1))",
        "sigma2": "sigma^2",
        "P": "H",
        **dict.fromkeys(("betahat0", "beta0hat"), "b0"),
        **dict.fromkeys(("betahat1", "beta1hat"), "b1"),
        **dict.fromkeys(("ehat", "epshat"), "e"),
        "SXX": "Sxx",
        "SXY": "Sxy",
        "SYY": "Syy",
        "MSE": "s2",
        **_SUMS_OF_SQUARES,
    },
    given=["n > 2", "Sxx > 0"],
)

# Z puts each row in its group. A sum over j carries the factor Z[j,i], so it runs within group i.
_ONEWAY = NamedModel(
    dims=["n", "k"],
    symbols={
        "sigma": _SIGMA,
        "Z": {"shape": ["n", "k"], "assume": ["indicator"]},
        "mu_i": {"data": True},
        "y": {"shape": ["n", "1"], "random": {"mean": "Z*mu", "cov": "sigma^2*I(n)"}},
    },
    let={
        "n_i": "sum_j(1)",
        "ybar_i": "sum_j(y_ij)/n_i",
        "ybar": "sum_ij(y_ij)/n",
        "rss": "sum_ij((y_ij - ybar_i)^2)",
        "ess": "sum_i(n_i*(ybar_i - ybar)^2)",
        "tss": "sum_ij((y_ij - ybar)^2)",
        "s2": "rss/(n - k)",
        "R2": "1 - rss/tss",
        "e_ij": "y_ij - ybar_i",
        "eps_ij": "y_ij - mu_i",
        "sigma2": "sigma^2",
        "MSE": "s2",
        **_SUMS_OF_SQUARES,
    },
    given=["n > k"],
    tables=("n_i", "ybar_i"),
    ranges={"i": "k", "j": "n", "l": "k"},
)

_TWOWAY = NamedModel(
    dims=["a", "b", "m", "n"],
    symbols={
        "sigma": _SIGMA,
        "mu": {"scalar": True},
        "alpha_i": {"data": True},
        "beta_j": {"data": True},
        "gamma_ij": {"data": True},
        "y_ijk": {"random": {"mean": "mu + alpha_i + beta_j + gamma_ij", "var": "sigma^2"}},
    },
    let={
        "ybar_ij": "sum_k(y_ijk)/m",
        "ybar_i": "sum_jk(y_ijk)/(b*m)",
        "ybar_j": "sum_ik(y_ijk)/(a*m)",
        "ybar": "sum_ijk(y_ijk)/n",
        "rss": "sum_ijk((y_ijk - ybar_ij)^2)",
        "ess": "sum_ijk((ybar_ij - ybar)^2)",
        "tss": "sum_ijk((y_ijk - ybar)^2)",
        "s2": "rss/(n - a*b)",
        "e_ijk": "y_ijk - ybar_ij",
        "eps_ijk": "y_ijk - mu - alpha_i - beta_j - gamma_ij",
        "sigma2": "sigma^2",
        "MSE": "s2",
        **_SUMS_OF_SQUARES,
    },
    given=["m >= 2", "sum_i(alpha_i) = 0", "sum_j(beta_j) = 0", "sum_i(gamma_ij) = 0", "sum_j(gamma_ij) = 0"],
    tables=("ybar_ij", "ybar_i", "ybar_j"),
    ranges={"i": "a", "j": "b", "k": "m"},
    axes=("a", "b", "m"),
)

MODELS = {"standard": _STANDARD, "simple": _SIMPLE, "oneway": _ONEWAY, "twoway": _TWOWAY}
