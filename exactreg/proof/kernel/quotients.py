"""Quotients, roots, logs and exponentials of polynomials in index notation. Each is one more factor."""

from collections import defaultdict
from collections.abc import Collection
from itertools import permutations

from exactreg.proof.kernel.indexed import Factor, Form, Head, Indexed, free_variables, number, scaled
from exactreg.proof.kernel.polynomials import quotient

# These take no negative power: a sum must be opened, and the others may be zero at the next row or point.
_KEPT_WHOLE = ("sum", "delta", "binary", "indicator", "unknown")
_MOST_PERMUTED = 3


class Quotients(Indexed):
    def slots(self, variables: Collection[int]) -> dict[int, int]:
        """A standard name for each variable, by its position."""
        slots = {v: self.variable(("slot", at), self.sizes[v]) for at, v in enumerate(variables)}
        self.slotted.update(slots.values())
        return slots

    def function(self, kind: str, argument: Form) -> Form:
        """A function of a scalar. Its head holds the argument, with slots for the free variables."""
        free = sorted(free_variables(argument))
        orders = permutations(free) if len(free) <= _MOST_PERMUTED else [tuple(free)]
        key, order = min((sorted(self.renamed(argument, self.slots(o)).items()), o) for o in orders)
        factor = self.factor(Head(kind, tuple(key), self.symbols(argument)), order)
        self.arguments[factor[0]] = dict(key), tuple(self.slots(order).values())
        return {((factor, 1),): 1}

    def argument(self, factor: Factor) -> Form:
        """A factor in a sum must be `opened` first, or a sum in the argument could capture its variables."""
        form, slots = self.arguments[factor[0]]
        return self.renamed(form, dict(zip(slots, factor[1]))) if slots else form

    def inverse(self, form: Form) -> Form:
        """One over a scalar that is not zero."""
        if len(form) != 1:
            lead = quotient(1, form[min(form)]) if form else 1
            return scaled(self.function("reciprocal", scaled(form, lead)), lead)
        ((monomial, coefficient),) = form.items()
        parts = [number(quotient(1, coefficient))]
        for factor, power in monomial:
            if self.kind(factor) == "reciprocal":
                parts += [self.argument(factor)] * power
            elif self.kind(factor) in _KEPT_WHOLE:
                parts += [self.function("reciprocal", {((factor, 1),): 1})] * power
            else:
                parts.append({((factor, -power),): 1})
        return self.product(parts)

    def cleared(self, form: Form) -> Form:
        """A non-zero multiple of the form, without quotients or squared roots outside its sums."""
        done: set[Factor] = set()
        while found := {f for m in form for f, _ in m if self.kind(f) in ("reciprocal", "sqrt")} - done:
            factor = max(found)  # Its argument holds only older heads.
            done.add(factor)
            by_power: dict[int, Form] = defaultdict(dict)
            for monomial, coefficient in form.items():
                rest = dict(monomial)
                by_power[rest.pop(factor, 0)][tuple(rest.items())] = coefficient
            argument, parts = self.argument(factor), []
            for power, part in by_power.items():
                if self.kind(factor) == "sqrt":
                    times, odd = divmod(power - min(*by_power, 0), 2)
                elif argument:
                    times, odd = max(by_power) - power, 0
                else:
                    return number(1)  # Nothing follows from dividing by zero.
                parts.append(
                    self.product([part, *[argument] * times, *[self.simplified([(factor, 1)])] * odd])
                )
            form = self.add(parts)
        return form
