from exactreg.caching import cached_property


class Base:
    calls = 0

    @cached_property
    def value(self):
        self.calls += 1
        return 1


class Derived(Base):
    @cached_property
    def value(self):
        return super().value + 10


def test_a_value_is_computed_once():
    base = Base()
    assert (base.value, base.value, base.calls) == (1, 1, 1)


def test_a_subclass_keeps_its_own_value_and_not_the_one_that_it_builds_on():
    derived = Derived()
    assert (derived.value, derived.value, derived.calls) == (11, 11, 1)
