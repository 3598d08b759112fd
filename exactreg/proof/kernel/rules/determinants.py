"""Rules for determinants."""

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.kernel.steps import CertificateStep, Facts, Rules, product, require, sandwich, zero

RULES = Rules()


def _det(matrix: Polynomial, step: CertificateStep) -> Polynomial:
    return step.meaning.apply(LetterKind.DET, matrix)


@RULES.add("determinant-product", "det(AB) = det(A) det(B)")
def _determinant_product(step: CertificateStep) -> Facts:
    a, b = step.matrix("left"), step.matrix("right")
    return zero(_det(product(a, b), step) - _det(a, step) * _det(b, step))


@RULES.add("determinant-sylvester", "det(I + AB) = det(I + BA)")
def _determinant_sylvester(step: CertificateStep) -> Facts:
    a, b = step.matrix("left"), step.matrix("right")
    first, second = (-(-product(*pair)).minus_identity() for pair in ((a, b), (b, a)))
    return zero(_det(first, step) - _det(second, step))


@RULES.add("determinant-schur", "a block's determinant times that of its Schur complement")
def _determinant_schur(step: CertificateStep) -> Facts:
    a, i, j, inverse = (step.matrix(key) for key in ("of", "pivot", "other", "inverse"))
    sizes = [i.shape[1], j.shape[1]]
    selectors = step.meaning.selectors
    require([i, j] == selectors(sizes) or [j, i] == selectors(sizes[::-1]), "these are not two blocks")
    block = sandwich(i, a)
    step.premises(ZERO)
    step.require_zero(step.sources[0], product(inverse, block).minus_identity())
    complement = sandwich(j, a - a * i * inverse * i.T * a)
    return zero(_det(a, step) - _det(block, step) * _det(complement, step))


@RULES.add("determinant-sign", "the determinant is the product of the eigenvalues")
def _determinant_sign(step: CertificateStep) -> Facts:
    kind, a, _ = step.fact
    require(kind in (SEMIDEFINITE, INVERTIBLE), "the rule gives a sign")
    (known,) = step.premises(kind)
    if a == _det(known, step) or (kind == INVERTIBLE and known == _det(a, step)):
        yield step.fact


@RULES.add("determinant-order", "of two semidefinite matrices, the greater has the greater determinant")
def _determinant_order(step: CertificateStep) -> Facts:
    lower, excess = step.premises(SEMIDEFINITE, SEMIDEFINITE)
    yield Fact(SEMIDEFINITE, _det(lower + excess, step) - _det(lower, step))
