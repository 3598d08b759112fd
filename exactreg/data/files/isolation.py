"""A call in a process of its own, for a library that damaged input can crash."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_CHILD = """
import pickle, sys
call = pickle.load(sys.stdin.buffer)
try:
    outcome = call(), None
except Exception as error:
    outcome = None, error
pickle.dump(outcome, sys.stdout.buffer)
"""
_PYTHON_ERROR = 1  # The exit code of a child that could not import the library, say.


class CrashError(Exception):
    """The call ended its process."""


def isolated(call: Callable[[], T]) -> T:
    """The result of a call that pickles. Where no other Python can make it, it is made in this one."""
    if not sys.executable or getattr(sys, "frozen", False):
        return call()
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _CHILD],
            input=pickle.dumps(call),
            capture_output=True,
            env=environment,
        )
    except OSError:
        return call()
    if child.returncode == _PYTHON_ERROR:
        return call()
    if child.returncode:
        raise CrashError("it is damaged, and crashed the reader")
    result, error = pickle.loads(child.stdout)
    if error is not None:
        raise error
    return result
