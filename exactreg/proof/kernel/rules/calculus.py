"""Rules for roots, logarithms and optima. A root or a logarithm is known only where its argument allows."""

from collections.abc import Mapping
from functools import reduce

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact, Meaning
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.kernel.steps import CertificateStep, Facts, Rules, product, require, sandwich, zero
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.limits import MAX_POWER, TYPED
from exactreg.proof.syntax.records import Record, field
from exactreg.proof.syntax.terms import MOMENTS, OPTIMA, SCALAR, Op, Predicate, Term, is_general
from exactreg.proof.syntax.theory import Theory

RULES = Rules()


def _positive(step: CertificateStep, key: str, record: Record, scalar: bool = False) -> Polynomial:
    """The matrix that two cited steps show to be semidefinite and invertible."""
    numbers = field(record, key, list)
    require(len(numbers) == 2, f"{key!r} must cite two steps")
    a, b = map(step.cite, numbers, (SEMIDEFINITE, INVERTIBLE))
    require(a == b and (a.shape == SCALAR or not scalar), f"{key!r} does not show that one thing is positive")
    return a


@RULES.add("function", "roots are not negative, and exponentials and π are positive")
def _function(step: CertificateStep) -> Facts:
    term = step.term("of")
    value = step.meaning.value(term)
    if term.op == Op.SQRT:
        known = step.premises(*(SEMIDEFINITE, INVERTIBLE)[: max(len(step.sources), 1)])
        require(set(known) == {step.meaning.value(term.operands[0])}, "a premise is not about the radicand")
        yield from (Fact(ZERO, value * value - known[0]), Fact(SEMIDEFINITE, value))
    if term.op in (Op.EXP, Op.PI) or (term.op == Op.SQRT and step.sources[1:]):
        yield from (Fact(SEMIDEFINITE, value), Fact(INVERTIBLE, value))


@RULES.add("square-roots", "numbers that are not negative compare as their squares do")
def _square_roots(step: CertificateStep) -> Facts:
    a, b, kind = step.matrix("left"), step.matrix("right"), step.fact.kind
    require(a.shape == b.shape == SCALAR and kind in (ZERO, SEMIDEFINITE), "the rule compares scalars")
    roots = [a, b] if kind == ZERO else [a]
    if step.premises(kind, *[SEMIDEFINITE] * len(roots)) == [a * a - b * b, *roots]:
        yield Fact(kind, a - b)


@RULES.add("logarithms", "the logarithm of a product is the sum of the logarithms")
def _logarithms(step: CertificateStep) -> Facts:
    """Two products of powers are equal just when their logarithms are. Either equation gives the other."""
    meaning, products, logs = step.meaning, [], []
    for side in ("left", "right"):
        products.append(meaning.number(1))
        logs.append(meaning.number(0))
        for factor in step.records(side):
            if "exp" in factor:
                log = meaning.value(shapes.fitted(step.term("exp", factor), SCALAR, "'exp' must be {}"))
                base = meaning.apply(LetterKind.EXP, log)
            else:
                log = meaning.apply(LetterKind.LOG, base := _positive(step, "of", factor, scalar=True))
            require(abs(power := field(factor, "power", int)) <= MAX_POWER, "a power is too high")
            base = meaning.apply(LetterKind.INV, base) if power < 0 else base
            products[-1] = reduce(product, [base] * abs(power), products[-1])
            logs[-1] += log.times(power)
    known = step.premises(ZERO)[0] if step.sources else meaning.number(0)
    gaps = [products[0] - products[1], logs[0] - logs[1]]
    return zero(*(other for gap, other in (gaps, gaps[::-1]) if gap.ratio(known)))


@RULES.add("determinant-scale", "det(cA) = cⁿ det(A)")
def _determinant_scale(step: CertificateStep) -> Facts:
    meaning, c, a = step.meaning, _positive(step, "scale", step.record, scalar=True), step.matrix("of")
    power = meaning.apply(LetterKind.EXP, meaning.size(a.shape[0]) * meaning.apply(LetterKind.LOG, c))
    return zero(meaning.apply(LetterKind.DET, c * a) - power * meaning.apply(LetterKind.DET, a))


def divergence(meaning: Meaning, a: Polynomial, b: Polynomial) -> Polynomial:
    """The sum of t - 1 - log t over the eigenvalues t of inv(B)A. It is positive, unless A = B."""
    first, second = (
        meaning.number(0) if det.constant() == 1 else meaning.apply(LetterKind.LOG, det)
        for det in (meaning.apply(LetterKind.DET, a), meaning.apply(LetterKind.DET, b))
    )
    return product(meaning.apply(LetterKind.INV, b), a).minus_identity().trace() - first + second


@RULES.add("log-bound", "log t ≤ t − 1")
def _log_bound(step: CertificateStep) -> Facts:
    a, b = (_positive(step, key, step.record) for key in ("above", "below"))
    yield Fact(SEMIDEFINITE, divergence(step.meaning, a, b))


def replaced(term: Term, values: Mapping[Term, Term], theory: Theory) -> Term:
    """The term with others in the place of some of its nodes. An abbreviation that holds one is opened."""
    found, let, lengths = dict(values), theory.let, dict[Term, int]()
    for node in theory.reachable([term]):
        lengths[node] = 1 + sum(map(lengths.__getitem__, node.operands))
        if node.op == Op.NAME and node.value in let and found[let[node.value]] != let[node.value]:
            found.setdefault(node, found[let[node.value]])
            lengths[node] = lengths[let[node.value]]
        require(lengths[node] <= TYPED.length, "a term is too long with its abbreviations written out")
        new = found.setdefault(node, node._replace(operands=tuple(map(found.__getitem__, node.operands))))
        is_bound = node.op == Op.DIFF or (node.op in MOMENTS and any(map(theory.is_random, values.values())))
        require(new == node or node in values or not is_bound, "a moment or a derivative is in the way")
    return found[term]


def _part(step: CertificateStep, part: Record) -> Polynomial:
    """A number that is positive unless the part's side is zero."""
    side = step.matrix("side", part)
    if "above" in part:
        a, b = (_positive(step, key, part) for key in ("above", "below"))
        require(side == a - b, "'side' is not the difference")
        return divergence(step.meaning, a, b)
    if "rows" in part:
        row = step.term("rows", part)
        require(row.op == Op.ROW and side.shape == row.shape, "'rows' does not pick the entries of 'side'")
        entry, total = step.meaning.value(row).T * side, step.term("sum", part)
        require(total.op == Op.SUM and total.value == row.value, "'sum' is not over those rows")
        square = _positive(step, "core", part, scalar=True) * entry * entry
        require(step.meaning.value(total.operands[0]) == square, "'sum' has other terms")
        return step.meaning.value(total)
    square = sandwich(side, _positive(step, "core", part)) if "core" in part else side.T * side
    return (product(square, _positive(step, "against", part)) if "against" in part else square).trace()


@RULES.add("optimum", "the difference is positive everywhere but at this point")
def _optimum(step: CertificateStep) -> Facts:
    """The objective differs from its value at the point by `parts`, which vanish together only there.

    That the point is in range is one of the claim's requirements.
    """
    value, theory, (predicate, (objective, *rest)) = step.meaning.value, step.scope, step.statement
    require(predicate in OPTIMA and step.statement in theory.goals, "this is not a claimed optimum")
    point = dict(zip(rest[: len(rest) // 2], rest[len(rest) // 2 :]))
    names = {variable.value for variable in point}
    laws = theory.moments if any(node.op in MOMENTS for node in theory.reachable([objective])) else []
    fixed = [*point.values(), *laws, *(side for given in theory.given for side in given.sides)]
    require(names.isdisjoint(theory.names_in(fixed)), "the point, a given or a law depends on a variable")
    require(not any(map(theory.is_random, point)), "a variable is random")
    if "positive" in step.record:
        require(_positive(step, "positive", step.record) == value(objective), "the objective is not positive")
        objective = shapes.unary(Op.LOG, objective)
    gap = value(objective) - value(replaced(objective, point, theory))
    gap, settled = gap if predicate == Predicate.ARGMIN else -gap, dict[Term, Term]()
    for part in step.records("parts"):
        weight = _positive(step, "weight", part, scalar=True) if "weight" in part else step.meaning.number(1)
        gap -= weight * _part(step, part)
        require(not is_general(term := step.term("side", part)), "'side' has an index for every row")
        # Where the part vanishes so does its side, and that may settle one more variable.
        side = value(replaced(term, settled, theory))
        for variable, a, b in ((each, value(each), value(point[each])) for each in point):
            is_positive = Predicate.POSITIVE in theory.symbols[variable.value].assume
            if side.ratio(a - b) or (is_positive and side.ratio(a * a - b * b)):
                settled[variable] = point[variable]
    require(len(settled) == len(point), "the parts may vanish elsewhere")
    if gap:
        require(gap.ratio(step.premises(ZERO)[0]), "the parts do not add up to the difference")
    require(not any(each.restricts(names, theory) for each in step.assumptions), "a variable is restricted")
    yield step.fact
