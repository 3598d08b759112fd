"""Whatever a result holds can be printed. The data are made up."""

import inspect
from collections.abc import Mapping
from contextlib import suppress

import pytest
import sympy

import exactreg as er
from exactreg.document import Printable

DATA = {"y": [3, 5, 4, 9, 8, 12], "x": [1, 2, 3, 4, 5, 7], "z": [2, 1, 4, 3, 7, 5], "g": list("ababba")}
PAPER = {"params": {"x": "1.47"}, "rsquared": "0.9", "pvalues": {"x": "<0.1"}}
RESULTS = {
    "ols": lambda: er.ols("y ~ x + I(2*x) + z", DATA),
    "audit": lambda: er.ols("y ~ x", DATA).audit(PAPER),
    "iv": lambda: er.iv("y ~ x | z + g", DATA).robust("HC1"),
    "glm": lambda: er.glm("g ~ x", DATA, "binomial"),
    "ridge": lambda: er.ridge_trace("y ~ x + z", DATA),
    "lasso": lambda: er.lasso_path("y ~ x + z", DATA),
    "subsets": lambda: er.best_subsets("y ~ x + z", DATA),
    "symbols": lambda: er.ols("y ~ x", {"x": [1, 2, 4], "y": [1, sympy.Symbol("a"), 3]}),
    "symbolic ridge": lambda: er.ridge("y ~ x", DATA, k=sympy.Symbol("k")),
}


def held(result):
    """Its attributes, and what its methods give without arguments, apart from those that are refused."""
    for name in dir(result):
        if not name.startswith("_") and not hasattr(Printable, name) and name != "plot":
            with suppress(er.ExactregError):
                value = getattr(result, name)
                if not inspect.ismethod(value):
                    yield value
                elif all(p.default is not p.empty for p in inspect.signature(value).parameters.values()):
                    yield value()


@pytest.mark.parametrize("name", RESULTS)
def test_every_attribute_prints(name):
    waiting, opened = [RESULTS[name]()], set()
    while waiting:
        result = waiting.pop()
        if isinstance(result, Mapping | list | tuple):
            waiting += list(result.values() if isinstance(result, Mapping) else result)[:1]
        if isinstance(result, Printable):
            assert str(result) and result.to_json() and result.to_latex() and result.to_html()
            if type(result) not in opened:
                opened.add(type(result))
                waiting += held(result)
    assert opened


def test_a_slice_of_an_analysis_of_variance_prints():
    assert "Residuals" not in str(er.ols("y ~ x + z", DATA).anova()[:2])
