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
            value = self.func(instance)
            # A value reached through `super()` is not the subclass's own, and must not be kept as that.
            if getattr(type(instance), self.attrname) is not self:
                return value
            return instance.__dict__.setdefault(self.attrname, value)
