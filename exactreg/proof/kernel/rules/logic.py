"""Rules for assumptions and for equality."""

from exactreg.proof.kernel.meaning import INVERTIBLE, ZERO, Fact
from exactreg.proof.kernel.steps import Assumption, CertificateStep, Facts, Rules, field, require, zero
from exactreg.proof.syntax.canonical import read_statement
from exactreg.proof.syntax.terms import COMPOUND, MOMENTS, SCALAR, Op, is_general

RULES = Rules()
# Not a derivative, since an equation may hold at one point only.
_FUNCTIONS = (*MOMENTS, Op.DET, Op.RANK, Op.PINV, Op.INV, Op.SUM, Op.SQRT, Op.LOG, Op.EXP)


@RULES.add("hypothesis", "a hypothesis")
def _hypothesis(step: CertificateStep) -> Facts:
    quoted = step.meaning.facts(read_statement(field(step.record, "hypothesis", str), step.scope))
    for hypothesis in step.meaning.hypotheses:
        if step.meaning.facts(hypothesis) == quoted:
            step.assumptions.add(Assumption("hypothesis", step.fact, hypothesis))
            yield from quoted


@RULES.add("proviso", "a proviso")
def _proviso(step: CertificateStep) -> Facts:
    for proviso in step.provisos:
        if step.fact in step.meaning.facts(proviso):
            step.assumptions.add(Assumption("proviso", step.fact, proviso))
            yield step.fact


@RULES.add("suppose", "supposed for this case")
def _suppose(step: CertificateStep) -> Facts:
    require(not any(map(is_general, step.statement.sides)), "a case cannot be about every row")
    step.assumptions.add(Assumption("supposition", step.fact, step.statement))
    yield step.fact


@RULES.add("cases", "true whether or not the scalar is zero")
def _cases(step: CertificateStep) -> Facts:
    scalar = step.matrix("of")
    require(scalar.shape == SCALAR and len(step.sources) == 2, "the rule takes a scalar and two cases")
    for number, kind in zip(step.sources, (ZERO, INVERTIBLE)):
        fact, assumptions, _ = step.theorem(number)
        require(fact == step.fact, f"step {number} states something else")
        step.assumptions |= {each for each in assumptions if each[:2] != ("supposition", Fact(kind, scalar))}
    yield step.fact


@RULES.add("definition", "by definition")
def _definition(step: CertificateStep) -> Facts:
    name = step.statement.sides[0]
    require(name.op == Op.NAME and name.value in step.scope.let, "the left side is not an abbreviation")
    return zero(step.meaning.value(name) - step.meaning.value(step.scope.let[name.value]))


@RULES.add("chain", "a chain of equalities")
def _chain(step: CertificateStep) -> Facts:
    first = line = step.matrix("start")
    for count, link in enumerate(step.records("links"), 1):
        following = step.matrix("to", link)
        uses = field(link, "by", list)
        changes = [step.placed(step.cite(field(use, "step", int), ZERO), use) for use in uses]
        require(line - following == step.meaning.sum(line.shape, changes), f"link {count} does not follow")
        line = following
    return zero(first - line)


@RULES.add("substitution", "the two are equal")
def _substitution(step: CertificateStep) -> Facts:
    require(step.statement.predicate not in COMPOUND, "the rule is not for distributions or optima")
    known, _ = step.premises(step.fact.kind, ZERO)
    step.require_zero(step.sources[1], step.fact.matrix - known)
    yield step.fact


@RULES.add("congruence", "the arguments are equal")
def _congruence(step: CertificateStep) -> Facts:
    sides = step.statement.sides
    require(len(sides) == 2 and sides[0].op == sides[1].op, "both sides must apply one function")
    require(sides[0].op in _FUNCTIONS and sides[0].value == sides[1].value, "the rule lacks this function")
    require(len(step.sources) == len(sides[0].operands), "each argument needs an equation")
    value = step.meaning.value
    for number, a, b in zip(step.sources, sides[0].operands, sides[1].operands):
        step.require_zero(number, value(a) - value(b))
    if sides[0].op in MOMENTS:
        step.require_every_value()
    return zero(value(sides[0]) - value(sides[1]))
