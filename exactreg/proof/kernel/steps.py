"""One step of a certificate, as a rule reads it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.kernel.meaning import ZERO, Fact, FactKind, Meaning
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.terms import Statement, Term


class Assumption(NamedTuple):
    """A hypothesis, a proviso, or what one case supposes."""

    role: str
    fact: Fact
    source: Statement | None = None


class Theorem(NamedTuple):
    """A fact, with all that it rests on."""

    fact: Fact
    assumptions: frozenset[Assumption]


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ExactregError(complaint)


def field(record: Any, key: str, kind: type, default: Any = None) -> Any:
    """A JSON object's member, which must be of this type."""
    require(isinstance(record, dict), "a JSON object is expected")
    value = record.get(key, default)
    require(type(value) is kind, f"{key!r} must be of type {kind.__name__}")
    return value


class CertificateStep:
    """Citing a theorem through this class is the only way to use it, and takes on its assumptions."""

    def __init__(
        self,
        record: Any,
        scope: Claim,
        meaning: Meaning,
        read: Callable[[str], Term],
        earlier: list[Theorem],
        provisos: list[Polynomial],
    ) -> None:
        self.record = record
        self.scope = scope
        self.meaning = meaning
        self.read = read
        self.statement = scope.statement(field(record, "statement", str))
        facts = meaning.facts(self.statement)
        require(len(facts) == 1, "a step states one fact")
        self.fact = facts[0]
        self.earlier = earlier
        self.provisos = provisos
        self.assumptions: set[Assumption] = set()

    def theorem(self, number: Any) -> Theorem:
        self.meaning.budget.check()
        require(type(number) is int and 0 < number <= len(self.earlier), "only earlier steps can be cited")
        return self.earlier[number - 1]

    def cite(self, number: Any, kind: FactKind) -> Polynomial:
        fact, assumptions = self.theorem(number)
        require(fact.kind == kind, f"step {number} does not show that a matrix is {kind}")
        self.assumptions |= assumptions
        return fact.matrix

    @property
    def sources(self) -> list[Any]:
        return field(self.record, "from", list, [])

    def premises(self, *kinds: FactKind) -> list[Polynomial]:
        require(len(self.sources) == len(kinds), f"the rule takes {len(kinds)} premises")
        return [self.cite(number, kind) for number, kind in zip(self.sources, kinds)]

    def require_zero(self, number: Any, matrix: Polynomial) -> None:
        require(matrix.ratio(self.cite(number, ZERO)), f"step {number} is not the equation that is needed")

    def records(self, key: str, default: list[Any] | None = None) -> list[dict[str, Any]]:
        items = field(self.record, key, list, default)
        require(all(isinstance(item, dict) for item in items), f"{key!r} must hold JSON objects")
        return items

    def term(self, key: str, record: Any = None) -> Term:
        self.meaning.budget.check()
        return self.read(field(self.record if record is None else record, key, str))

    def matrix(self, key: str, record: Any = None) -> Polynomial:
        return self.meaning.value(self.term(key, record))

    def placed(self, middle: Polynomial, context: Any) -> Polynomial:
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
