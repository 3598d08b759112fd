"""Rules for entries and sums."""

from exactreg.proof.kernel.analysis import Analysis
from exactreg.proof.kernel.meaning import INVERTIBLE, Fact, FactKind
from exactreg.proof.kernel.steps import Assumption, CertificateStep, Facts, Rules, field, require
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import Op, Predicate, Statement, Term

RULES = Rules()


@RULES.add("algebra", "multiplying out and collecting terms")
def _algebra(step: CertificateStep) -> Facts:
    """`from` cites what is non-zero, non-negative or normal. Each of `using` replaces a term by its equal."""
    meaning = step.meaning
    require(step.statement.predicate == Predicate.EQUAL, "the rule gives an equation")
    replace = {}
    for use in step.records("using", []):
        old, new = step.term("replace", use), step.term("by", use)
        step.require_zero(use.get("step"), meaning.value(old) - meaning.value(new))
        replace[old] = new
    about_values = any(
        each.fact.matrix.is_random and each.fact.kind != FactKind.NORMAL for each in step.assumptions
    )
    known = [step.theorem(number).fact for number in step.sources]
    for number, fact in zip(step.sources, known):
        step.cite(number, fact.kind)
    normal = next(([fact.matrix, *fact.others] for fact in known if fact.kind == FactKind.NORMAL), [])
    names = [symbol.name for symbol in meaning.claim.randoms if meaning.named(symbol.name) in normal]
    working = Analysis(meaning, replace, field(step.record, "keep", list, []), names)
    left, right = step.statement.sides
    difference = Term(Op.ADD, (left, Term(Op.NEG, (right,), left.shape)), left.shape)
    require(working.is_zero(difference), "the two sides do not multiply out alike")
    require(not (working.takes_moments and about_values), "an equation is known for just some random values")
    for kind, term in working.needs:
        matrix = meaning.value(term)
        evident = (constant := matrix.constant()) and (kind == INVERTIBLE or constant > 0)
        require(evident or Fact(kind, matrix) in known, f"no premise shows that {spell(term)} is {kind}")
    for predicate, name in working.used:
        source = Statement(Predicate(predicate), (meaning.claim.leaves[name],))
        step.assumptions.add(Assumption("hypothesis", meaning.facts(source)[0], source))
    yield step.fact
