"""Every public flag refuses a value that is not True or False."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest

import exactreg as er
from exactreg.document import Printable

FIT = er.ols("y ~ x1", er.datasets.load("hald"))


def results(kind):
    yield kind
    for subclass in kind.__subclasses__():
        yield from results(subclass)


def public_functions():
    """What `exactreg` and its modules export, and the methods of those classes and of every result."""
    for module in pkgutil.walk_packages(er.__path__, "exactreg."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    exported = [getattr(er, name) for name in er.__all__]
    for module in filter(inspect.ismodule, exported[:]):
        exported += [getattr(module, name) for name in getattr(module, "__all__", vars(module))]
    for each in [*exported, *results(Printable)]:
        for member in vars(each).values() if inspect.isclass(each) else [each]:
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and function.__module__.startswith("exactreg"):
                yield function


FLAGS = {
    f"{function.__qualname__}:{name}": (function, name)
    for function in public_functions()
    for name, parameter in inspect.signature(function).parameters.items()
    if not function.__name__.startswith("_")
    and name != "marks"  # It also takes numbers, so its refusal says more.
    and (isinstance(parameter.default, bool) or str(parameter.annotation) in ("bool", "bool | None"))
}


def test_the_walk_reaches_functions_and_methods():
    known = {"ols:literal_rank", "WithDiagnostics.breusch_pagan:studentize", "Printable.to_latex:standalone"}
    assert known <= set(FLAGS)


@pytest.mark.parametrize("flag", FLAGS)
def test_text_is_no_flag(flag):
    function, name = FLAGS[flag]
    # The check comes first, so any result may stand in for the other arguments.
    required = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    others = [FIT for p in required if p.kind is p.POSITIONAL_OR_KEYWORD]
    with pytest.raises(er.ExactregError, match=f"{name} must be True or False"):
        function(*others, **{name: "no"})


def test_flags_by_position_and_by_option():
    assert FIT.breusch_pagan(np.False_).name == FIT.breusch_pagan(studentize=False).name
    for call in (
        lambda: FIT.breusch_pagan("x1"),
        lambda: FIT.breusch_pagan(["x1"]),
        lambda: FIT.breusch_pagan(None),
        lambda: FIT.normal_equations(deviations="no"),
        lambda: FIT.worksheet(deviations="no"),
    ):
        with pytest.raises(er.ExactregError, match="True or False"):
            call()
