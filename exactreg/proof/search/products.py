"""The sign of a product from those of its factors, and the inverse of a multiple of a matrix."""

from collections.abc import Callable, Sequence

from exactreg.proof.search.building import is_arithmetic, scalar_factors, times, zero_like
from exactreg.proof.search.matrix.chains import linked
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.steps import ProofStep, equation
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Statement, Term


def by_factors(prover: Prover, statement: Statement) -> list[ProofStep] | None:
    """Multiplied out, such a product is much harder for the matrix search than any of its factors."""
    subject = statement.sides[0]
    if statement.predicate == Predicate.INVERTIBLE:
        has_log = any(node.op == Op.LOG for node in prover.meaning.terms)
        step = _of_scalars(prover, statement) if has_log and subject.shape == SCALAR else None
        return [step] if step else None
    if statement.predicate != Predicate.AT_LEAST or statement.sides[1] != zero_like(subject):
        return None
    if not any(node.op in (Op.SQRT, Op.LOG) for node in prover.meaning.terms):
        return None
    if subject.op == Op.DET:
        inner = prover.nonnegative(subject.operands[0])
        return [prover.step(statement, "determinant-sign", inner)] if inner else None
    step = (_of_scalars if subject.shape == SCALAR else _of_multiple)(prover, statement)
    return [step] if step else None


def _of_scalars(prover: Prover, statement: Statement) -> ProofStep | None:
    subject = statement.sides[0]
    form = prover.claim.let.get(subject.value, subject) if subject.op == Op.NAME else subject
    if form.op not in (Op.MUL, Op.DIV) or not is_arithmetic(form):
        return None
    if is_nonzero := statement.predicate == Predicate.INVERTIBLE:
        signs = [prover.nonzero(each) for each in form.operands if each.op != Op.PI]
    else:
        factors = [each for each in form.operands if each.op != Op.POWER or each.value % 2]
        if not all(_may_be_nonnegative(prover, each) for each in factors):
            return None
        signs = list(map(prover.nonnegative, factors))
    if not all(signs):
        if not is_nonzero and statement not in prover.claim.goals:
            prover.hopeless.add(statement)
        return None
    equality = equation(prover.shown(subject), prover.shown(form), "definition") if form != subject else None
    return prover.step(statement, "signs", *filter(None, signs), of=form, equality=equality)


def _may_be_nonnegative(prover: Prover, term: Term) -> bool:
    return not any(value[0, 0] < 0 for value in prover.space.numerics.term_values(term))


def _of_multiple(prover: Prover, statement: Statement) -> ProofStep | None:
    subject = statement.sides[0]
    scalars, matrices = scalar_factors(subject)
    if not scalars or len(matrices) != 1 or not _may_be_nonnegative(prover, times(*scalars)):
        return None
    weight, core = prover.nonnegative(times(*scalars)), prover.nonnegative(matrices[0])
    square = {"side": prover.meaning.identity(subject.shape[0]), "core": core, "weights": [weight]}
    return prover.step(statement, "squares", terms=[square]) if weight and core else None


def inverse_of_part(
    prover: Prover,
    inverse: Term,
    whole: Term,
    multiple: Term,
    rearranged: Callable[[Term, Term, Sequence[Use]], ProofStep | None],
) -> ProofStep | None:
    """inv(A) = c inv(cA). The terms are inv(A), inv(cA) and that multiple of it."""
    (plain,), (scaled,) = inverse.operands, whole.operands
    identity = shapes.constant(Op.IDENTITY, plain.shape[0])

    def inverts(product: Term, matrix: Term) -> ProofStep | None:
        premise = prover.nonzero(matrix)
        return premise and prover.step(Statement(Predicate.EQUAL, (product, identity)), "inverse", premise)

    left, right, middle = times(multiple, plain), times(plain, inverse), times(whole, scaled)
    if not (moved := rearranged(left, middle, ())) or not (cancelled := inverts(middle, scaled)):
        return None
    unit = linked([moved, cancelled])
    if not prover.nonzero(plain):
        statement = Statement(Predicate.INVERTIBLE, (plain,))
        prover.space.learn(prover.step(statement, "one-sided-inverse", unit, inverse=multiple))
    if not (last := inverts(right, plain)):
        return None
    lines = inverse, times(left, inverse), times(multiple, right), multiple
    reasons: list[list[Use]] = [[Use(unit, left, identity)], [], [Use(last, right, identity)]]
    steps = list(map(rearranged, lines, lines[1:], reasons))
    if not all(steps):
        return None
    lemma = linked(list(filter(None, steps)))
    lemma.witness["idea"] = "scaled-inverse"
    return lemma
