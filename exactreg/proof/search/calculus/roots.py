"""The signs of roots and exponentials, and equations between roots."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, Fact
from exactreg.proof.kernel.polynomials import Named
from exactreg.proof.search.building import minus, negated, product_of
from exactreg.proof.search.calculus.powers import (
    Powers,
    combined,
    has_root_factor,
    in_common_factors,
    powers_of,
    squared,
    without_squared_roots,
)
from exactreg.proof.search.matrix.routes import by_matrices
from exactreg.proof.search.matrix.words import scalar_polynomial, single_letter
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.replacing import by_replacing, carry_divisors, joined
from exactreg.proof.search.steps import ProofStep, equation, invertible
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Statement, Term

_MOST_BASIC_ROOTS = 5
_MOST_TRIES = 4


def positive(prover: Prover, term: Term) -> list[ProofStep] | None:
    """The two steps that show a scalar to be positive, or a matrix positive definite."""
    sign = prover.nonnegative(term)
    nonzero = sign and prover.nonzero(term)
    return [sign, nonzero] if sign and nonzero else None


def learn_signs(prover: Prover, nodes: Iterable[Term]) -> None:
    for node in nodes:
        if node.op in (Op.SQRT, Op.EXP, Op.PI):
            _learn_sign(prover, node)


def _learn_sign(prover: Prover, node: Term) -> None:
    space, value = prover.space, prover.meaning.value(node)
    sign, nonzero = shapes.relation(">=", node, shapes.ZERO), Statement(Predicate.INVERTIBLE, (node,))
    if node.op != Op.SQRT:
        for statement in (sign, nonzero):
            space.learn(prover.step(statement, "function", exponent=next(iter(node.operands), None)))
        return
    (radicand,) = node.operands
    is_new = Fact(SEMIDEFINITE, value) not in space.facts
    for relation in (">=", ">") if is_new and not prover.is_ready else ():
        if (need := shapes.relation(relation, radicand, shapes.ZERO)) in prover.claim.requirements:
            prover.require(need)
    if not (premise := prover.nonnegative(radicand)):
        return
    square = equation(prover.shown(shapes.power(node, 2)), prover.shown(radicand), "function", premise)
    if is_new:
        space.learn(prover.step(sign, "function", premise))
        space.learn(square)
    if known := space.facts.get(Fact(INVERTIBLE, value)):
        twice = invertible(value * value, "factors", known, known)
        space.learn(prover.step(Statement(Predicate.INVERTIBLE, (radicand,)), "substitution", twice, square))
        learn_factors(prover, radicand)
    elif is_new and (inner := _nonzero(prover, radicand)):
        space.learn(prover.step(nonzero, "function", premise, inner))


def _nonzero(prover: Prover, radicand: Term) -> ProofStep | None:
    """A radicand that is random, or holds a correlation, can nearly always be zero. It gets no search."""
    value = prover.meaning.value(radicand)
    is_hopeless = value.is_random or without_squared_roots(prover, radicand) != radicand
    return prover.known(Fact(INVERTIBLE, value)) if is_hopeless else prover.nonzero(radicand)


def learn_factors(prover: Prover, term: Term) -> None:
    """The factors of a product that is not zero are not zero."""
    space, value = prover.space, prover.meaning.value(term)
    if len(value.terms) != 1 or Fact(INVERTIBLE, value) not in space.facts:
        return
    if term.op == Op.NAME and (body := prover.claim.let.get(term.value)):
        definition = equation(prover.shown(term), prover.shown(body), "definition")
        known = space.facts[Fact(INVERTIBLE, value)]
        if definition.fact.matrix:
            space.learn(
                prover.step(Statement(Predicate.INVERTIBLE, (body,)), "substitution", known, definition)
            )
        learn_factors(prover, body)
    (((_, scalars), coefficient),) = value.terms.items()
    for at, scalar in enumerate(scalars):
        factor = scalar_polynomial(prover.meaning, scalar)
        if Fact(INVERTIBLE, factor) not in space.facts and (whole := space.inverse_of(value)):
            inverse = whole * scalar_polynomial(prover.meaning, *scalars[:at], *scalars[at + 1 :]).times(
                coefficient
            )
            if premise := space.equal(inverse * factor, prover.meaning.number(1)):
                space.learn(invertible(factor, "one-sided-inverse", premise, inverse=inverse))
                if letter := single_letter(factor, Named.LET):
                    learn_factors(prover, prover.claim.leaves[letter.key])


def by_equal_squares(prover: Prover, left: Term, right: Term) -> ProofStep | None:
    """Two numbers that are not negative are equal if their squares are."""
    signs = [prover.nonnegative(side) for side in (left, right)]
    if not all(signs):
        return None
    squares = [shapes.power(side, 2) for side in (left, right)]
    plain = [without_squared_roots(prover, squared(side, prover.claim.let)) for side in (left, right)]
    statement = Statement(Predicate.EQUAL, tuple(plain))
    carry_divisors(
        prover, [left, right], partial(without_squared_roots, prover), partial(by_replacing, prover)
    )
    if plain == squares:  # Any other route would come back here, with fourth powers.
        premise = next(iter(by_matrices(prover, statement) or ()), None)
    elif not (premise := by_replacing(prover, squares[0], squares[1])) and (inner := prover.equal(*plain)):
        premise = joined(prover, [squares[0], *plain, squares[1]], inner)
    return premise and prover.step(
        Statement(Predicate.EQUAL, (left, right)),
        "square-roots",
        premise,
        *filter(None, signs),
        left=left,
        right=right,
    )


def root_relations(prover: Prover, nodes: list[Term], by_values: bool) -> Iterator[Use]:
    """Each root that is a product of simpler ones and of something rational."""
    let = prover.claim.let
    roots = [node for node in nodes if node.op == Op.SQRT]
    # A root that holds another comes later, so that no root is written in terms of itself.
    roots.sort(
        key=lambda root: (sum(n.op == Op.SQRT for n in prover.claim.reachable([root])), len(spell(root)))
    )
    others = [
        node
        for node in nodes
        if by_values and roots and node.shape == SCALAR and node.op in (Op.NAME, Op.ADD)
    ]
    products = [powers_of(term, let) for term in (*roots, shapes.number(2), *others)]
    nested = set(prover.claim.reachable(root.operands[0] for root in roots))
    basic: list[tuple[Term, Powers]] = []
    for root, powers in zip(roots, in_common_factors(prover, products, by_values)):
        learn_signs(prover, [root])
        is_waiting = not by_values and root in nested  # The root around it has the first turn.
        for new in _products(prover, powers, basic[:_MOST_BASIC_ROOTS]) if not is_waiting else ():
            if step := by_equal_squares(prover, root, new):
                _carry_nonzero(prover, Use(step, root, new))
                yield Use(step, root, new)
                break
        else:
            basic.append((root, powers))


def _carry_nonzero(prover: Prover, use: Use) -> None:
    """What takes the place of a divisor must be known not to be zero."""
    if known := prover.known(Fact(INVERTIBLE, prover.meaning.value(use.old))):
        statement = Statement(Predicate.INVERTIBLE, (use.new,))
        prover.space.learn(prover.step(statement, "substitution", known, use.step))
        learn_factors(prover, use.new)
        learn_signs(prover, use.new.walk())


def _products(prover: Prover, powers: Powers, basic: list[tuple[Term, Powers]]) -> Iterator[Term]:
    options = []
    for signs in product((0, 1, -1), repeat=len(basic)):
        rest = combined([(powers, 1), *((each, -sign) for (_, each), sign in zip(basic, signs))])
        if all(power.denominator == 1 for power in rest.values()):
            options.append(
                {**{root: Fraction(sign) for (root, _), sign in zip(basic, signs) if sign}, **rest}
            )
    for option in sorted(options, key=lambda each: sum(map(abs, each.values())))[:_MOST_TRIES]:
        factors = [(_unsigned(prover, base, int(power)), int(power)) for base, power in option.items()]
        if all(base and (power > 0 or prover.nonzero(base)) for base, power in factors):
            yield product_of((base, power) for base, power in factors if base)


def _unsigned(prover: Prover, base: Term, power: int) -> Term | None:
    """The base or its negative, whichever has a power that is not negative."""
    if power % 2 == 0:
        return base
    may_be, value = prover.space.numerics.may_be_semidefinite, prover.meaning.value
    return next((t for t in (base, negated(base)) if may_be(value(t)) and prover.nonnegative(t)), None)


def by_greater_square(prover: Prover, left: Term, right: Term) -> ProofStep | None:
    """A number that is not negative is at least any that has a smaller square."""
    let = prover.claim.let
    if shapes.ZERO in (left, right) or not any(has_root_factor(side, let) for side in (left, right)):
        return None
    for a, b in ((left, right), (negated(right), negated(left))):
        if _unsigned(prover, a, 1) != a:
            continue
        squares = [shapes.power(side, 2) for side in (a, b)]
        plain = [without_squared_roots(prover, squared(side, let)) for side in (a, b)]
        known = prover.prove(Statement(Predicate.AT_LEAST, tuple(plain)))
        same = known and by_replacing(prover, minus(*squares), minus(*plain))
        if known and same and (sign := prover.nonnegative(a)):
            premise = prover.step(
                Statement(Predicate.AT_LEAST, tuple(squares)), "substitution", known[0], same
            )
            goal = Statement(Predicate.AT_LEAST, (left, right))
            return prover.step(goal, "square-roots", premise, sign, left=a, right=b)
    return None
