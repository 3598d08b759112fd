"""Rules for entries and sums. A fact with a general index holds for each of its values."""

from exactreg.proof.kernel.analysis import Analysis
from exactreg.proof.kernel.meaning import BASIS, INVERTIBLE, SEMIDEFINITE, ZERO, Fact, FactKind
from exactreg.proof.kernel.steps import Assumption, CertificateStep, Facts, Rules, field, product, require
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.canonical import Reader
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Predicate, Statement, Term, reindexed

RULES = Rules()


@RULES.add("algebra", "multiplying out and collecting terms")
def _algebra(step: CertificateStep) -> Facts:
    """`from` cites signs, normality and distinct rows. Each of `using` replaces a term by its equal."""
    meaning, replace = step.meaning, {}
    require(step.statement.predicate == Predicate.EQUAL, "the rule gives an equation")
    for use in step.records("using", []):
        old, new = step.term("replace", use), step.term("by", use)
        step.require_zero(use.get("step"), meaning.value(old) - meaning.value(new))
        replace[old] = new
    known = [step.theorem(number).fact for number in step.sources]
    normal = next(([fact.matrix, *fact.others] for fact in known if fact.kind == FactKind.NORMAL), [])
    names = [symbol.name for symbol in step.scope.randoms if meaning.named(symbol.name) in normal]
    working = Analysis(meaning, replace, field(step.record, "keep", list, []), names, known)
    left, right = step.statement.sides
    difference = Term(Op.ADD, (left, Term(Op.NEG, (right,), left.shape)), left.shape)
    for number in step.sources:  # A factor that is 1, as for a row that is in its group.
        predicate, sides = step.theorem(number).statement
        if predicate == Predicate.EQUAL and sides[1] == shapes.number(1):
            difference = shapes.multiplied([sides[0], difference])
    require(working.is_zero(difference), "the two sides do not multiply out alike")
    for declared, name in working.used:
        source = Statement(Predicate(declared), (step.scope.leaves[name],))
        step.assumptions.add(Assumption("hypothesis", meaning.facts(source)[0], source))
    if working.takes_moments:
        step.require_every_value()
    step.premises(*(fact.kind for fact in known))
    for kind, term in working.needs:
        if (need := Fact(kind, meaning.value(term))) not in known:
            require(need.is_evident, f"no premise shows that {spell(term)} is {kind}")
    yield step.fact


@RULES.add("instance", "it holds for every row")
def _instance(step: CertificateStep) -> Facts:
    indices = {}
    for pair in step.records("indices"):
        old, new = (Reader(pair.get(key), step.scope).whole(Reader.index) for key in ("replace", "by"))
        require(not old.fixed and old.size == new.size, "only a general index gives way, to one of its size")
        indices[old] = new
    step.premises(step.fact.kind)
    predicate, sides = step.theorem(step.sources[0]).statement
    yield from step.meaning.facts(Statement(predicate, tuple(reindexed(side, indices) for side in sides)))


@RULES.add("summation", "it holds term by term")
def _summation(step: CertificateStep) -> Facts:
    """Terms that are all zero, all semidefinite or all definite have such a sum."""
    total, kind = step.term("of"), step.fact.kind
    require(total.op == Op.SUM and kind in (ZERO, SEMIDEFINITE, INVERTIBLE), "the rule is about a sum")
    premises = step.premises(*[SEMIDEFINITE] * (kind == INVERTIBLE), kind)
    if all(premise == step.meaning.value(total.operands[0]) for premise in premises):
        yield Fact(kind, step.meaning.value(total))


@RULES.add("signs", "squares are not negative, and sums and products keep signs")
def _signs(step: CertificateStep) -> Facts:
    """`of` is read as it is written. `from` gives the signs of any of its parts."""
    known, both = [step.theorem(number).fact for number in step.sources], {SEMIDEFINITE, INVERTIBLE}
    step.premises(*(fact.kind for fact in known))

    def signs(term: Term) -> set[FactKind]:
        facts = (Fact(kind, step.meaning.value(term)) for kind in both)
        found = {fact.kind for fact in facts if fact in known or fact.is_evident}
        if any(operand.shape != SCALAR for operand in (term, *term.operands)):
            return found
        parts = list(map(signs, term.operands))
        common = both.intersection(*parts)
        if term.op == Op.SQRT or (term.op == Op.POWER and term.value % 2 == 0):
            found.add(SEMIDEFINITE)
        if term.op in (Op.MUL, Op.DIV, Op.POWER, Op.INV, Op.TRANSPOSE, Op.NEG):
            return found | (common - {SEMIDEFINITE} if term.op == Op.NEG else common)
        if term.op in (Op.ADD, Op.SUM, Op.SQRT) and SEMIDEFINITE in common:
            return found.union(*parts)
        return (
            both
            if term.op in (Op.EXP, Op.PI) or (term.op == Op.NAME and term.value in step.scope.dims)
            else found
        )

    if gap := step.fact.matrix - step.matrix("of"):
        step.require_zero(step.record.get("equality"), gap)
    yield from (Fact(kind, step.fact.matrix) for kind in signs(step.term("of")))


@RULES.add("row", "a column of an identity is a basis vector")
def _row(step: CertificateStep) -> Facts:
    column = step.statement.sides[0]
    if column.op == Op.ROW or (column.op == Op.SPAN and column.shape[1] == ONE):
        yield Fact(BASIS, step.meaning.value(column))


@RULES.add("count", "no group is empty")
def _count(step: CertificateStep) -> Facts:
    z, group = step.premises(FactKind.INDICATOR, BASIS)
    count = step.meaning.ones(z.shape[0]).T * product(z, group)
    yield from (
        Fact(SEMIDEFINITE, count.minus_identity()),
        Fact(SEMIDEFINITE, count),
        Fact(INVERTIBLE, count),
    )
