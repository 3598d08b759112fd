"""Drawing instances that satisfy a claim's hypotheses: first the dimensions, then one symbol at a time."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import fmpq_mat

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.evidence.draws import SMALL, Draws, Style
from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.evidence.solving import Equation, Solutions
from exactreg.proof.evidence.values import Instance, UndefinedError
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.shapes import at_least
from exactreg.proof.language.spelling import spell_size
from exactreg.proof.language.terms import ONE, SCALAR, Op, Predicate, Size, Statement, Term, dimension
from exactreg.proof.sizes import excess

_TRIES = 8  # Values proposed for one symbol before the whole draw is given up.
_CURVED_TRIES = 24
_AS_PROPERTY = {
    Predicate.AT_LEAST: Predicate.POSITIVE_SEMIDEFINITE,
    Predicate.GREATER: Predicate.POSITIVE_DEFINITE,
}
_USUALLY_TRUE = (Predicate.FULL_COLUMN_RANK, Predicate.FULL_ROW_RANK, Predicate.INVERTIBLE, Predicate.UNEQUAL)
_CURVED = (Predicate.IDEMPOTENT, Predicate.ORTHOGONAL)  # Their equations are not affine.
_REPAIRS = 80


class UnmetError(ExactregError):
    """A draw failed a hypothesis, after meeting `progress` others, for want of a value of `symbol`."""

    def __init__(self, hypothesis: Statement, progress: int, symbol: str | None = None) -> None:
        super().__init__("A hypothesis does not hold.")
        self.hypothesis = hypothesis
        self.progress = progress
        self.symbol = symbol


class Condition(NamedTuple):
    """A hypothesis, recast for solving: `term` is zero, or else has `property`."""

    hypothesis: Statement
    term: Term
    property: Predicate | None
    symbols: frozenset[str]


class Sampler:
    def __init__(self, claim: Claim, budget: Budget, seed: int) -> None:
        self.claim = claim
        self.budget = budget
        self.rng = Random(seed)
        self.scope = Profiles(claim)
        self.hypotheses = claim.conditions
        self.sizes = Sizes(Instance(self.scope, {}, {}, budget), self.hypotheses)
        self._terms = {name: Term(Op.NAME, (), symbol.shape, name) for name, symbol in claim.symbols.items()}
        self._properties: dict[str, set[Predicate]] = {name: set() for name in claim.symbols}
        self._conditions = []
        for hypothesis in self.hypotheses:
            term, wanted = _recast(hypothesis)
            profiles = map(self.scope.profile, hypothesis.sides)
            symbols = frozenset(name for profile in profiles for name in profile.degrees)
            subject = hypothesis.sides[0] if len(hypothesis.sides) == 1 else term
            is_symbol = subject.op == Op.NAME and subject.value in claim.symbols
            if is_symbol and hypothesis.predicate != Predicate.EQUAL:
                term, wanted = subject, _AS_PROPERTY.get(hypothesis.predicate, hypothesis.predicate)
                self._properties[subject.value].add(wanted)
            self._conditions.append(Condition(hypothesis, term, wanted, symbols))
        self._coupled = any(len(c.symbols) > 1 and c.property not in _USUALLY_TRUE for c in self._conditions)
        self._order = list(claim.symbols)
        self._support = _support(claim)

    def draw(self, dims: dict[str, int], style: Style, explore: bool) -> Instance:
        """An instance of the hypotheses. With `explore`, the symbols are drawn in a random order."""
        self.sizes.require_positive(dims)
        instance = self._draw_hypotheses(dims, style, explore)
        if self._can_occur(instance):
            return instance
        assert self._support is not None and self.claim.random is not None
        name = self.claim.random.name
        due = [condition for condition in self._conditions if name in condition.symbols]
        due.append(Condition(self._support, *_recast(self._support), frozenset([name])))
        return self._extend(instance, name, due, Draws(self.rng, style), len(self._conditions))

    def _can_occur(self, instance: Instance) -> bool:
        """Whether some distribution with the declared moments gives the random vector this value."""
        if self._support is None:
            return True
        assert self.claim.random is not None and self.claim.random.cov is not None
        return bool(instance.value(self.claim.random.cov).det()) or instance.holds(self._support)

    def _draw_hypotheses(self, dims: dict[str, int], style: Style, explore: bool) -> Instance:
        if not self._coupled:
            return self._draw_in_order(self._order, dims, style)
        order = self.rng.sample(self._order, len(self._order)) if explore else self._order
        try:
            return self._draw_in_order(order, dims, style)
        except UnmetError as error:
            if error.symbol is None:
                raise
            # X*c = ones(n) has no solution in c for most X, but one in X for most c.
            order = [error.symbol, *(name for name in order if name != error.symbol)]
        instance = self._draw_in_order(order, dims, style)
        if not explore:
            self._order = order
        return instance

    def _draw_in_order(self, order: Sequence[str], dims: dict[str, int], style: Style) -> Instance:
        instance = Instance(self.scope, dims, {}, self.budget)
        met = [condition for condition in self._conditions if not condition.symbols]
        for progress, condition in enumerate(met):
            if not instance.holds(condition.hypothesis):
                raise UnmetError(condition.hypothesis, progress)
        draws, progress = Draws(self.rng, style), len(met)
        for name in order:
            known = {name, *instance.values}
            due = [c for c in self._conditions if name in c.symbols and c.symbols <= known]
            instance = self._extend(instance, name, due, draws, progress)
            progress += len(due)
        return instance

    def failing_goal(self, instance: Instance) -> Statement | None:
        """The first goal that is false. Raises UndefinedError unless all of them have a meaning."""
        if self.claim.random and self.claim.random.mean:
            instance.value(self.claim.random.mean)
        failing = [goal for goal in self.claim.goals if not instance.holds(goal)]
        return failing[0] if failing else None

    def refutes(self, instance: Instance) -> bool:
        try:
            possible = all(map(instance.holds, self.hypotheses)) and self._can_occur(instance)
            return possible and self.failing_goal(instance) is not None
        except UndefinedError:
            return False

    def _extend(
        self, instance: Instance, name: str, due: Sequence[Condition], draws: Draws, progress: int
    ) -> Instance:
        unmet: UnmetError | None = None
        undefined: UndefinedError | None = None
        for value in self._proposals(instance, name, due, draws):
            self.budget.check()
            candidate = instance.replacing(name, value)
            try:
                place = next((i for i, c in enumerate(due) if not candidate.holds(c.hypothesis)), None)
            except UndefinedError as error:
                undefined = error
                continue
            if place is None:
                return candidate
            if unmet is None or progress + place > unmet.progress:
                unmet = UnmetError(due[place].hypothesis, progress + place, name)
        failure = undefined or unmet
        assert failure is not None
        raise failure

    def _proposals(
        self, instance: Instance, name: str, due: Sequence[Condition], draws: Draws
    ) -> Iterator[fmpq_mat]:
        symbol, properties, rng = self._terms[name], self._properties[name], self.rng
        shape = instance.shape(symbol)
        binding = [c for c in due if c.property not in _USUALLY_TRUE and c.term != symbol]
        affine = [c for c in binding if self.scope.degree(c.term, name) <= 1]
        curved = any(c.property in (None, *_CURVED) for c in binding if c not in affine)
        loose = [c for c in affine if c.property]
        equations = [(c.term, fmpq_mat(*instance.shape(c.term))) for c in affine if not c.property]
        if any(c.term == symbol and not c.property for c in due):
            yield fmpq_mat(*shape)
        solutions = Solutions(instance, symbol, properties, equations) if equations else None
        if solutions and not solutions.exist:
            yield draws.matrix(*shape, properties)  # To learn which hypothesis fails.
            return
        for attempt in range(_CURVED_TRIES if curved else _TRIES):
            if attempt == 3 and draws.style.degenerate:
                draws = Draws(rng, SMALL)
            if loose and attempt % 2:
                aimed = [*equations, _aim(instance, rng.choice(loose), draws)]
                if (narrower := Solutions(instance, symbol, properties, aimed)).exist:
                    yield narrower.propose(draws, properties)
            elif curved and (solutions is None or attempt % 2):
                yield draws.curved(*shape, properties)
            elif solutions:
                guess = {rng.choice(_CURVED)} if curved and shape[0] == shape[1] else set()
                yield solutions.propose(draws, properties | guess)
                if solutions.unique:
                    return
            else:
                yield draws.matrix(*shape, properties)


def _support(claim: Claim) -> Statement | None:
    """That the random vector less its mean is in the range of its covariance, if its value matters."""
    random = claim.random
    sides = (side for statement in (*claim.goals, *claim.hypotheses) for side in statement.sides)
    if not (random and random.mean and random.cov and any(map(claim.is_random, sides))):
        return None
    deviation = _minus(Term(Op.NAME, (), random.shape, random.name), random.mean)
    inverse = Term(Op.PINV, (random.cov,), random.cov.shape)
    projected = Term(Op.MUL, (random.cov, inverse, deviation), random.shape)
    return Statement(Predicate.EQUAL, (projected, deviation))


def _aim(instance: Instance, condition: Condition, draws: Draws) -> Equation:
    """An equation that implies the condition: its term equals some matrix with the property."""
    assert condition.property
    return condition.term, draws.matrix(*instance.shape(condition.term), {condition.property})


def _recast(hypothesis: Statement) -> tuple[Term, Predicate | None]:
    predicate, sides = hypothesis
    left, right = sides[0], sides[-1]
    if predicate == Predicate.SYMMETRIC:
        return _minus(left, Term(Op.TRANSPOSE, (left,), left.shape)), None
    if len(sides) == 1:
        return left, predicate
    if predicate != Predicate.EQUAL:
        return _minus(left, right), _AS_PROPERTY.get(predicate, predicate)
    for inverse, other in ((left, right), (right, left)):
        if inverse.op == Op.INV and other.op != Op.INV:  # P'*P = inv(V) is not affine in V, but this is.
            product = Term(Op.MUL, (inverse.operands[0], other), other.shape)
            return _minus(product, Term(Op.IDENTITY, (), other.shape)), None
    return _minus(left, right), None


def _minus(left: Term, right: Term) -> Term:
    if right.op == Op.ZEROS or (right.op == Op.NUMBER and right.value == 0):
        return left
    return Term(Op.ADD, (left, Term(Op.NEG, (right,), right.shape)), left.shape)


class Sizes:
    """What the hypotheses ask of the dimensions, as sizes that must not be negative."""

    def __init__(self, blank: Instance, hypotheses: Sequence[Statement]) -> None:
        claim = blank.scope.claim
        self.names = claim.dims
        self._uncertain = sorted(size for size in claim.sizes if not at_least(size, ONE))
        self._required = [excess(size, ONE) for size in self._uncertain]
        gaps = []  # Those that are positive in a typical regression.
        for statement in hypotheses:
            rows, columns = statement.sides[0].shape
            if statement.predicate == Predicate.FULL_COLUMN_RANK:
                gaps.append(excess(rows, columns))
            elif statement.predicate == Predicate.FULL_ROW_RANK:
                gaps.append(excess(columns, rows))
            elif statement.predicate in (Predicate.EQUAL, *_AS_PROPERTY) and (rows, columns) == SCALAR:
                self._required += _bounds(blank, statement)
        self._required += gaps
        if "n" in self.names:
            gaps += [excess(dimension("n"), dimension(name)) for name in self.names if name != "n"]
        self._gaps = [gap for gap in dict.fromkeys(gaps) if gap.multiples]

    def choose(self, rng: Random, low: int, high: int, margin: int = 0) -> dict[str, int]:
        """Sizes from low to high, moved as far as the hypotheses need. A margin keeps n above k."""
        start = {name: rng.randint(low, high) for name in self.names}
        wanted = [excess(gap, Size(margin)) for gap in self._gaps] if margin else []
        return _repair(start, self._required + wanted, rng) or _repair(start, self._required, rng) or start

    def require_positive(self, dims: dict[str, int]) -> None:
        """Refuse sizes that give an empty matrix, which `choose` cannot always avoid."""
        for size in self._uncertain:
            if extent(size, dims) < 1:
                message = f"No instance was found in which the size {spell_size(size)} is at least 1."
                raise UndefinedError(Term(Op.IDENTITY, (), (size, size)), message)

    def oddness(self, dims: dict[str, int], margin: int = 1) -> int:
        """How far the sizes are from the usual n > k >= 2."""
        return sum(size < 2 for size in dims.values()) + sum(extent(gap, dims) < margin for gap in self._gaps)


def _repair(start: dict[str, int], bounds: list[Size], rng: Random) -> dict[str, int] | None:
    dims = dict(start)
    for _ in range(_REPAIRS):
        broken = next((bound for bound in bounds if extent(bound, dims) < 0), None)
        if broken is None:
            return dims
        if raised := [(name, count) for name, count in broken.multiples if count > 0]:
            name, count = rng.choice(raised)
            dims[name] -= extent(broken, dims) // count
        elif lowered := [name for name, _ in broken.multiples if dims[name] > 1]:
            dims[rng.choice(lowered)] -= 1
        else:
            break
    return None


def _bounds(blank: Instance, statement: Statement) -> list[Size]:
    """The bounds in a relation between dimensions alone, if it seems linear."""
    if any(blank.scope.profile(side).degrees for side in statement.sides):
        return []
    names = sorted(blank.scope.claim.dims)

    def difference(steps: dict[str, int]) -> int:
        dims = {name: 1 + steps.get(name, 0) for name in names}
        left, right = map(Instance(blank.scope, dims, {}, blank.budget).value, statement.sides)
        return int((left - right)[0, 0].floor())

    try:
        base = difference({})
        slopes = {name: difference({name: 1}) - base for name in names}
        if difference(dict.fromkeys(names, 3)) != base + 3 * sum(slopes.values()):
            return []
    except UndefinedError:
        return []
    bound = Size(base - sum(slopes.values()), tuple(item for item in slopes.items() if item[1]))
    if statement.predicate == Predicate.EQUAL:
        return [bound, bound.times(-1)]
    return [excess(bound, Size(int(statement.predicate == Predicate.GREATER)))]
