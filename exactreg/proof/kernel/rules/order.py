"""Rules for semidefinite matrices and positive scalars."""

from functools import reduce

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.kernel.steps import CertificateStep, Facts, Rules, field, product, require, sandwich, zero
from exactreg.proof.syntax.terms import SCALAR

RULES = Rules()


@RULES.add("symmetry", "a semidefinite matrix is symmetric")
def _symmetry(step: CertificateStep) -> Facts:
    (a,) = step.premises(SEMIDEFINITE)
    return zero(a.T - a)


@RULES.add("squares", "a sum of squares")
def _squares(step: CertificateStep) -> Facts:
    squares = []
    for term in step.records("terms"):
        side = step.matrix("side", term)
        square = sandwich(side, step.cite(term["core"], SEMIDEFINITE)) if "core" in term else side.T * side
        if "against" in term:
            square = product(square, step.cite(term["against"], SEMIDEFINITE)).trace()
        elif field(term, "trace", bool, False):
            square = square.trace()
        for number in field(term, "weights", list, []):
            weight = step.cite(number, SEMIDEFINITE)
            require(weight.shape == SCALAR, "a weight must be a scalar")
            square = weight * square
        multiple = step.matrix("times", term).constant() if "times" in term else 1
        require(multiple is not None and multiple >= 0, "'times' must be a number, and not negative")
        squares.append(square.times(multiple or 0))
    total = step.meaning.sum(step.fact.matrix.shape, squares)
    if total != step.fact.matrix:
        step.require_zero(step.record.get("equality"), step.fact.matrix - total)
    yield Fact(SEMIDEFINITE, step.fact.matrix)


@RULES.add("vanishing", "a square is zero only if its root is")
def _vanishing(step: CertificateStep) -> Facts:
    side = step.matrix("side")
    known, *cores = step.premises(ZERO, *[SEMIDEFINITE] * (len(step.sources) > 1))
    core = cores[0] if cores else step.meaning.identity(side.shape[0])
    square = sandwich(side, core)
    if known.ratio(square) or known.ratio(square.trace()):
        yield Fact(ZERO, core * side)


@RULES.add("antisymmetry", "it is both at least and at most zero")
def _antisymmetry(step: CertificateStep) -> Facts:
    a, b = step.premises(SEMIDEFINITE, SEMIDEFINITE)
    if a == -b:
        yield Fact(ZERO, a)


@RULES.add("definite", "B′PB is positive definite if P is and B has full column rank")
def _definite(step: CertificateStep) -> Facts:
    side, inverse = step.matrix("side"), step.matrix("inverse")
    _, *cores = step.premises(ZERO, *[SEMIDEFINITE, INVERTIBLE] * (len(step.sources) > 1))
    step.require_zero(step.sources[0], product(inverse, side).minus_identity())
    require(cores[:1] == cores[1:], "the premises are about different matrices")
    yield Fact(INVERTIBLE, sandwich(side, cores[0]) if cores else side.T * side)


@RULES.add("domination", "it is at least a positive definite matrix")
def _domination(step: CertificateStep) -> Facts:
    lower, invertible, excess = step.premises(SEMIDEFINITE, INVERTIBLE, SEMIDEFINITE)
    if lower == invertible:
        yield Fact(INVERTIBLE, lower + excess)


@RULES.add("reweighting", "a sum of squares stays invertible under a positive weight")
def _reweighting(step: CertificateStep) -> Facts:
    w, nonzero, a, b, plain = step.premises(SEMIDEFINITE, INVERTIBLE, SEMIDEFINITE, SEMIDEFINITE, INVERTIBLE)
    require(w.shape == SCALAR, "a weight must be a scalar")
    if w == nonzero and plain == a + b:
        yield Fact(INVERTIBLE, w * a + b)


@RULES.add("trace-sign", "a positive definite matrix, or a product of two, has a positive trace")
def _trace_sign(step: CertificateStep) -> Facts:
    premises = step.premises(*[SEMIDEFINITE, INVERTIBLE] * (1 + (len(step.sources) > 2)))
    require(premises[::2] == premises[1::2], "the premises are about different matrices")
    yield Fact(INVERTIBLE, reduce(product, premises[::2]).trace())


@RULES.add("trace-bound", "no eigenvalue of a semidefinite matrix exceeds its trace")
def _trace_bound(step: CertificateStep) -> Facts:
    (a,) = step.premises(SEMIDEFINITE)
    yield Fact(SEMIDEFINITE, a.trace() * step.meaning.identity(a.shape[0]) - a)


@RULES.add("whole-number", "a positive whole number is at least 1")
def _whole_number(step: CertificateStep) -> Facts:
    number, nonzero = step.premises(SEMIDEFINITE, INVERTIBLE)
    require(is_whole(number), "this is not known to be a whole number")
    if number == nonzero:
        yield Fact(SEMIDEFINITE, number.minus_identity())


def is_whole(number: Polynomial) -> bool:
    """Whether this is a polynomial in dimensions and ranks, with whole coefficients."""
    counts = all(
        number.algebra.letters[letter].kind in (LetterKind.DIMENSION, LetterKind.RANK)
        for letter in number.letters()
    )
    return number.shape == SCALAR and counts and all(c.denominator == 1 for c in number.terms.values())
