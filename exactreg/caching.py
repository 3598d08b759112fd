"""A `cached_property` that takes no lock, as in Python 3.12.

That of Python 3.11 has one lock for all instances. With the lock on FLINT's precision, two threads could
wait for each other for ever. Without it they may both compute a value, and they get the same one.
"""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            if self.attrname not in instance.__dict__:
                instance.__dict__.setdefault(self.attrname, self.func(instance))
            return instance.__dict__[self.attrname]
