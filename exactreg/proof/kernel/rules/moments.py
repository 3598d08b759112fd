"""Rules for E, Var and Cov."""

from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.kernel.steps import CertificateStep, Facts, Rules, product, require, zero
from exactreg.proof.syntax.terms import Op

RULES = Rules()


def _law(step: CertificateStep) -> tuple[Polynomial, Polynomial, Polynomial]:
    """The random vector, its mean and its covariance."""
    require(step.scope.randoms, "there is no random vector")
    vector = step.scope.randoms[0]
    assert vector.mean and vector.cov
    return step.meaning.named(vector.name), step.meaning.value(vector.mean), step.meaning.value(vector.cov)


@RULES.add("expectation", "E is linear, and E(yy′) = Var(y) + E(y)E(y)′")
def _expectation(step: CertificateStep) -> Facts:
    y, mean, cov = _law(step)
    rest = argument = step.matrix("of")
    result = step.meaning.zero(argument.shape)
    for key, power, moment in (("linear", y, mean), ("quadratic", y * y.T, cov + mean * mean.T)):
        for context in step.records(key, []):
            rest -= step.placed(power, context)
            result += step.placed(moment, context)
            parts = [step.matrix(part, context) for part in ("left", "right", "times") if part in context]
            require(not any(part.is_random for part in parts), "a coefficient is random")
    require(not rest.is_random, "a random term is left over")
    return zero(step.meaning.apply(LetterKind.E, argument) - result - rest)


@RULES.add("covariance", "Cov(Ay + a, By + b) = A Var(y) B′")
def _covariance(step: CertificateStep) -> Facts:
    y, _, cov = _law(step)
    term, a, b = step.term("of"), step.matrix("left"), step.matrix("right")
    require(term.op in (Op.VAR, Op.COV), "'of' must be a variance or a covariance")
    for operand, coefficient in ((term.operands[0], a), (term.operands[-1], b)):
        rest = step.meaning.value(operand) - product(coefficient, y)
        require(not rest.is_random and not coefficient.is_random, "an argument is not of the form Ay + a")
    return zero(step.meaning.value(term) - a * cov * b.T)
