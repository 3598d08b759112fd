"""One step of a certificate as a rule reads it, and the helpers in which rules are stated."""

from collections.abc import Callable, Iterator, Set
from typing import Literal, NamedTuple, TypeAlias

from exactreg.proof.kernel.meaning import ZERO, Fact, FactKind, Meaning
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.syntax.canonical import read_statement
from exactreg.proof.syntax.records import Record as Record
from exactreg.proof.syntax.records import field as field
from exactreg.proof.syntax.terms import LAWS, Statement, Term
from exactreg.proof.syntax.theory import Theory
from exactreg.refusals import ExactregError
from exactreg.refusals import require as require

Facts: TypeAlias = Iterator[Fact]


class Assumption(NamedTuple):
    """A hypothesis, a proviso, or what one case supposes. `fact` is the part of `source` that is used."""

    role: Literal["hypothesis", "proviso", "supposition"]
    fact: Fact
    source: Statement

    def restricts(self, names: Set[str], theory: Theory) -> bool:
        """Whether it says more of these symbols than their declarations do."""
        symbol = theory.symbols.get(self.source.sides[0].value)
        is_declared = symbol and self.source.predicate in symbol.assume
        return not is_declared and not names.isdisjoint(theory.names_in(self.source.sides))


class Theorem(NamedTuple):
    """A fact, with all that it rests on."""

    fact: Fact
    assumptions: frozenset[Assumption]
    statement: Statement


class CertificateStep:
    """One record of a certificate. Citing an earlier theorem adds its assumptions to those of the step."""

    def __init__(
        self,
        record: Record,
        meaning: Meaning,
        read: Callable[[str], Term],
        earlier: list[Theorem],
        provisos: list[Statement],
    ) -> None:
        self.record, self.meaning, self.scope, self.read = record, meaning, meaning.claim, read
        self.statement = read_statement(field(record, "statement", str), self.scope)
        facts = meaning.facts(self.statement)
        require(len(facts) == 1, "a step states one fact")
        self.fact, self.earlier, self.provisos = facts[0], earlier, provisos
        self.assumptions: set[Assumption] = set()

    def theorem(self, number: object) -> Theorem:
        self.meaning.budget.check()
        if type(number) is not int or not 0 < number <= len(self.earlier):
            raise ExactregError("only earlier steps can be cited")
        return self.earlier[number - 1]

    def cite(self, number: object, kind: FactKind) -> Polynomial:
        fact, assumptions, _ = self.theorem(number)
        require(fact.kind == kind, f"step {number} does not show that a matrix is {kind}")
        self.assumptions |= assumptions
        return fact.matrix

    @property
    def sources(self) -> list[object]:
        return field(self.record, "from", list, [])

    def premises(self, *kinds: FactKind) -> list[Polynomial]:
        require(len(self.sources) == len(kinds), f"the rule takes {len(kinds)} premises")
        return [self.cite(number, kind) for number, kind in zip(self.sources, kinds)]

    def require_zero(self, number: object, matrix: Polynomial) -> None:
        require(matrix.ratio(self.cite(number, ZERO)), f"step {number} is not the equation that is needed")

    def require_every_value(self) -> None:
        """Under a moment or a distribution, what is cited so far must hold for every random value."""
        for _, fact, source in self.assumptions:
            is_chance = source.predicate not in LAWS and any(m.is_random for m in (fact.matrix, *fact.others))
            require(not is_chance, "a premise is known for just some values of the random vector")

    def records(self, key: str, default: list[Record] | None = None) -> list[Record]:
        items = field(self.record, key, list, default)
        require(all(isinstance(item, dict) for item in items), f"{key!r} must hold JSON objects")
        return items

    def term(self, key: str, record: Record | None = None) -> Term:
        self.meaning.budget.check()
        return self.read(field(self.record if record is None else record, key, str))

    def matrix(self, key: str, record: Record | None = None) -> Polynomial:
        return self.meaning.value(self.term(key, record))

    def placed(self, middle: Polynomial, context: Record) -> Polynomial:
        """times * tr(left * middle * right), with any part left out. This is linear in `middle`."""
        if field(context, "transposed", bool, False):
            middle = middle.T
        if "left" in context:
            middle = self.matrix("left", context) * middle
        if "right" in context:
            middle = middle * self.matrix("right", context)
        if field(context, "trace", bool, False):
            middle = middle.trace()
        return self.matrix("times", context) * middle if "times" in context else middle


class InferenceRule(NamedTuple):
    reason: str
    conclusions: Callable[[CertificateStep], Facts]


class Rules(dict[str, InferenceRule]):
    def add(self, name: str, reason: str) -> Callable[[Callable[[CertificateStep], Facts]], None]:
        """A decorator. Certificates cite the name, and a refusal gives the reason."""
        return lambda conclusions: self.update({name: InferenceRule(reason, conclusions)})


def zero(*matrices: Polynomial) -> Facts:
    return (Fact(ZERO, matrix) for matrix in matrices)


def product(a: Polynomial, b: Polynomial) -> Polynomial:
    """A true matrix product, never a multiple."""
    require(a.shape[1] == b.shape[0], "the shapes do not fit")
    return a * b


def sandwich(side: Polynomial, core: Polynomial) -> Polynomial:
    return product(product(side.T, core), side)
