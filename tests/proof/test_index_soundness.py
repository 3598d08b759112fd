"""On seeded random terms, the normal form in index notation has the value that the evaluator gives."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from proof.corpus import matrix
from proof.soundness import mutants

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.conclusions import as_claim
from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import UndefinedError
from exactreg.proof.kernel.meaning import Meaning
from exactreg.proof.kernel.rules.algebra import Entries
from exactreg.proof.syntax.canonical import read_statement, read_term, read_theory
from exactreg.proof.syntax.indices import is_general
from exactreg.proof.syntax.terms import ONE

# Made up, with a symbol of each kind. The rows of size w are numbered by the axes k and m.
THEORY = read_theory(
    {
        "claim": "row(i@n)'*row(j@n) = row(j@n)'*row(i@n)",
        "dims": ["n", "k", "m", "w"],
        "axes": {"w": ["k", "m"]},
        "symbols": {
            "a": matrix("1", "1"),
            "u": matrix("n", "1"),
            "d": matrix("n", "1", "binary"),
            "A": matrix("n", "n"),
            "S": matrix("n", "n", "symmetric"),
            "D": matrix("n", "n", "diagonal"),
            "Z": matrix("n", "k", "indicator"),
            "g": matrix("k", "1"),
            "T": matrix("2", "2"),
            "W": matrix("w", "k"),
            "y": {**matrix("n", "1"), "random": {"mean": "a*u", "cov": "S*S"}},
            "z": {**matrix("1", "1"), "random": {"mean": "a", "cov": "2"}},
        },
        "let": {"s": "sum((row(i:n)'*u)^2,i:n)", "L": "A*S", "h": "A*u"},
        "given": ["normal(y,z)", "h = A*u"],
    }
)
LEAVES = {
    "11": ["a", "2", "n", "s", "w", "z", "(row(i:n)'*u)", "(row(i@n)'*d)", "(row(j:n)'*Z*row(i:k))"],
    "n1": ["u", "d", "y", "h", "ones(n)", "row(i:n)", "row(j:n)", "row(i@n)", "row(j@n)"],
    "k1": ["g", "ones(k)", "row(i:k)", "row(l:k)"],
    "21": ["ones(2)", "row(i:2)", "span(1,1,0)", "vstack(a,s)"],
    "w1": ["ones(w)", "row(i:k,j:m)", "row(l:k,j:m)"],
    "nn": ["A", "S", "D", "L", "I(n)"],
    "nk": ["Z"],
    "n2": ["hstack(u,d)"],
    "22": ["T", "I(2)"],
    "wk": ["W"],
}
PLAIN_SCALARS = ["a", "(a*s)", "(row(i@n)'*row(j@n))", "(row(j@n)'*d)"]
PLAIN_SCALARS += ["(row(i:n)'*u)", "(row(j:n)'*u)", "(row(i@n)'*u)", "(a*row(i:n)'*row(j@n))"]
INDICES = ["i:n", "j:n", "i:k", "l:k", "j:m", "i:2"]


def leaf(rng, rows, columns):
    if rows + columns in LEAVES:
        return rng.choice(LEAVES[rows + columns])
    if columns + rows in LEAVES:
        return f"({leaf(rng, columns, rows)})'"
    return f"({leaf(rng, rows, '1')}*{leaf(rng, '1', columns)})"


def random_text(rng, rows, columns, depth, extra=()):
    if not depth:
        return leaf(rng, rows, columns)

    def part(r=rows, c=columns):
        return f"({random_text(rng, r, c, rng.randrange(depth), extra)})"

    p, q = rng.choices("nnk12w", k=2)
    forms = [
        *[lambda: f"{part(rows, p)}*{part(p, columns)}"] * 3,
        lambda: f"{part()} {rng.choice('+-')} {part()}",
        lambda: f"{part('1', '1')}^2*{part()}",
        lambda: f"{part()}*tr({part(p, p)})",
        lambda: f"{part(columns, rows)}'",
        lambda: f"sum({part()},{rng.choice(INDICES)})",
        lambda: f"{part()}/{part('1', '1')}",
        lambda: f"{part(rows, '2')}*inv({part('2', '2')} + T)*{part('2', columns)}",
        lambda: (
            f"hstack({part(rows, 'k')},{part(rows, '1')})*vstack({part('1', columns)},{part('k', columns)})"
        ),
        lambda: f"E({part()})",
        lambda: f"Cov({part(rows, '1')},{part(columns, '1')})",
        lambda: f"{part(rows, 'n')}*diff({part('1', '1')},u)*{part('1', columns)}",
        lambda: f"diff({part('1', '1')},a)*{part()}",
        *(lambda name=name: f"{name}({part(q, q)})*{part()}" for name in extra),
    ]
    return rng.choice(forms)()


def with_functions(rng, depth):
    """A scalar with roots, logs and exponentials, whose arguments are positive at every instance."""

    def part():
        return f"({with_functions(rng, depth - 1)})" if depth else rng.choice(PLAIN_SCALARS)

    root = f"sqrt(1 + {part()}^2)"
    forms = [
        lambda: f"{root}^{rng.choice('123')}",
        lambda: f"{part()}/{root}",
        lambda: f"{part()}*log(2 + {part()}^2)",
        lambda: f"exp({rng.choice(PLAIN_SCALARS)}/9)*{part()}",
        lambda: f"{part()} - {root}",
        lambda: f"sum({part()}*{root},{rng.choice(INDICES[:2])})",
        lambda: f"diff({part()}*{root},a)",
        lambda: f"row(j@n)'*diff({part()}/{root},u)",
    ]
    return rng.choice(forms)()


def closed(text):
    """The text, summed over each index that is free in it."""
    for index in INDICES:
        others = ",".join(each for each in INDICES if each != index)
        if is_general(read_term(f"sum({text},{others})", THEORY)):
            text = f"sum({text},{index})"
    return text


def working(seconds=60):
    """Abbreviations are opened, kept and replaced."""
    equal = {read_term("h", THEORY): read_term("A*u", THEORY)}
    meaning = Meaning(THEORY, Budget(seconds))
    return Entries(meaning, equal, ["L"], meaning.facts(read_statement("normal(y,z)", THEORY)))


@pytest.fixture(scope="module")
def instances():
    theory = replace(THEORY, given=(*THEORY.given, read_statement("4 >= n", THEORY)))
    found = examine(as_claim(theory), Budget(600)).instances
    return [each for each in found if 1 < each.dims["w"] <= 6]


class OpaqueError(Exception):
    """The form holds an unknown, which has no value of its own."""


class Reading:
    """The value of a normal form at an instance, worked out factor by factor."""

    def __init__(self, algebra, instance):
        self.algebra, self.instance = algebra, instance

    def length(self, size):
        return extent(size, self.instance.dims)

    def positions(self, variables):
        ranges = (range(self.length(self.algebra.sizes[v])) if v >= 0 else [-v - 1] for v in variables)
        return (dict(zip(variables, each)) for each in product(*ranges))

    def number(self, place, at):
        """The last axis runs fastest."""
        row = 0
        for v in place:
            row = row * self.length(self.algebra.sizes[v]) + at[v] if v >= 0 else -v - 1
        return row

    def entry(self, name, row, column):
        return Fraction(str(self.instance.value(THEORY.leaves[name])[row, column]))

    def form(self, form, at):
        return sum(c * self.monomial(monomial, at) for monomial, c in form.items())

    def monomial(self, monomial, at):
        """Deltas come first. Where one is zero, the other factors need have no value."""
        value = Fraction(1)
        for factor, power in monomial:
            value = value and value * Fraction(self.factor(factor, at)) ** power
        return value

    def factor(self, factor, at):
        (kind, key, *_), variables = self.algebra.heads[factor[0]], factor[1]
        rows = [self.number((v,), at) for v in variables]
        match kind:
            case "delta":
                return rows[0] == rows[1]
            case "dimension":
                return self.instance.dims[key]
            case "sum":
                summand, own = self.algebra.summands[factor[0]]
                return sum(self.monomial(summand, at | each) for each in self.positions(own))
            case "reciprocal" | "sqrt" | "log" | "exp":
                argument, slots = self.algebra.arguments[factor[0]]
                value = self.form(argument, dict(zip(slots, rows)))
                return Fraction(1) / value if kind == "reciprocal" else getattr(math, kind)(value)
            case "count":
                return sum(self.entry(key[0], row, rows[0]) for row in range(self.length(key[1])))
            case "selector":
                return rows[0] == self.length(key[0]) + sum(rows[1:])
            case "diagonal":
                return self.entry(key, rows[0], rows[0])
            case "unknown":
                raise OpaqueError
        cut = len(variables) - (THEORY.leaves[key].shape[1] != ONE)
        return self.entry(key, self.number(variables[:cut], at), self.number(variables[cut:], at))


@pytest.mark.parametrize("seed", range(4))
def test_a_normal_form_has_the_value_of_its_term(seed, instances):
    rng, compared = random.Random(seed), 0
    for _ in range(60):
        text = closed(random_text(rng, *rng.choices("nk12w", k=2), 3))
        term, algebra, instance = read_term(text, THEORY), working(), rng.choice(instances)
        reading = Reading(algebra, instance)
        try:
            value = instance.value(term)
            for r, c in algebra.cells(term):
                form, at = algebra.at(term, r, c), rng.choice(list(reading.positions(r + c)))
                at |= {algebra.variable(i, i.size): row for i, row in instance.positions.items() if i.fixed}
                expected = Fraction(str(value[reading.number(r, at), reading.number(c, at)]))
                assert reading.form(form, at) == expected, text
        except (UndefinedError, OpaqueError):
            continue
        compared += 1
    assert compared >= 25


@pytest.mark.parametrize("seed", range(3))
def test_a_normal_form_with_roots_and_logs_has_the_value_of_its_term(seed, instances):
    """The form is read in floats. Less that value, it must still be zero once its roots are cleared."""
    rng, compared = random.Random(seed), 0
    for _ in range(30):
        text = closed(with_functions(rng, 1))
        term, algebra, instance = read_term(text, THEORY), working(), rng.choice(instances)
        try:
            expected = float(instance.enclosure(term)[0, 0])
        except UndefinedError:
            continue
        form, reading = algebra.at(term), Reading(algebra, instance)
        at = {algebra.variable(i, i.size): row for i, row in instance.positions.items() if i.fixed}
        for each, value in (
            (form, expected),
            (algebra.cleared(algebra.add([form, {(): -Fraction(expected)}])), 0),
        ):
            terms = [float(c * reading.monomial(monomial, at)) for monomial, c in each.items()]
            assert abs(math.fsum(terms) - value) <= 1e-9 * (1 + sum(map(abs, terms))), text
        compared += 1
    assert compared >= 20


@pytest.mark.parametrize("seed", range(4))
def test_terms_that_multiply_out_alike_are_equal(seed, instances):
    """Each term meets its near misses. These also hold unknowns, and have their quotients cleared."""
    rng, alike = random.Random(seed), 0
    for _ in range(40):
        text = closed(random_text(rng, *rng.choices("nk12w", k=2), 2, extra=("det", "rank")))
        others = mutants(text)
        for other in rng.sample(others, min(4, len(others))):
            try:
                difference = read_term(closed(f"{text} - ({other})"), THEORY)
                is_zero = working(seconds=1).is_zero(difference)  # A few are too large to multiply out.
                values = [each.value(difference) for each in instances[:3] if is_zero]
            except ExactregError:
                continue
            alike += bool(values)
            assert not any(values), (text, other)
    assert alike >= 5
