"""Multiple linear regression in which nothing has to be taken on trust."""

from importlib import import_module

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Each name is imported when it is first used, so that a command loads only what it needs."""
    if name == "check":  # It loads the trusted base, and nothing else.
        return import_module("exactreg.proof.certificates").check
    return import_module("exactreg.public").load(name)


def __dir__() -> object:
    return __getattr__("__all__")
