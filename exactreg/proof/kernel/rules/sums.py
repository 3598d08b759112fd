"""Rules for entries and sums. A fact with a general index holds for each of its values."""

from exactreg.proof.kernel.entries import Entries
from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact, refusal
from exactreg.proof.kernel.steps import Assumption, Facts, Step
from exactreg.proof.syntax.canonical import Reader
from exactreg.proof.syntax.records import field
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Statement, Term, reindexed
from exactreg.refusals import require

_SIGNS = frozenset({SEMIDEFINITE, INVERTIBLE})


class Rules(Step):
    def by_algebra(self) -> Facts:
        """`from` cites signs, normality and distinct rows. Each of `using` replaces a term by its equal."""
        require(self.statement.predicate == Predicate.EQUAL, "the rule gives an equation")
        meaning, replace, (left, right) = self.meaning, {}, self.statement.sides
        for use in self.records("using", []):
            old, new = self.term("replace", use), self.term("by", use)
            self.require_zero(use.get("step"), self.value(old) - self.value(new))
            replace[old] = new
        known = [self.theorem(number).fact for number in self.sources]
        normal = next(([fact.matrix, *fact.others] for fact in known if fact.kind == Predicate.NORMAL), [])
        names = [symbol.name for symbol in self.theory.randoms if meaning.named(symbol.name) in normal]
        working = Entries(meaning, replace, field(self.record, "keep", list, []), names, known)
        difference = Term(Op.ADD, (left, Term(Op.NEG, (right,), left.shape)), left.shape)
        for predicate, sides in (self.theorem(number).statement for number in self.sources):
            # A factor that is 1, as for a row that is in its group.
            if predicate == Predicate.EQUAL and sides[1] == Term(Op.NUMBER, (), SCALAR, 1):
                difference = Term(Op.MUL, (sides[0], difference), left.shape)
        require(working.is_zero(difference), "the two sides do not multiply out alike")
        self.assumptions |= {Assumption("hypothesis", meaning.facts(each)[0], each) for each in working.used}
        if working.takes_moments:
            self.require_every_value()
        self.cited()
        for kind, term in working.needs:
            if (need := Fact(kind, self.value(term))) not in known and not need.is_evident:
                raise refusal(f"no premise shows that {{}} is {kind}", term)
        yield self.fact

    def by_instance(self) -> Facts:
        """It holds for every row."""
        indices = {}
        for pair in self.records("indices"):
            old, new = (Reader(pair.get(key), self.theory).whole(Reader.index) for key in ("replace", "by"))
            require(not old.fixed and old.size == new.size, "only a general index gives way, to its own size")
            indices[old] = new
        self.premises(self.fact.kind)
        predicate, sides = self.theorem(self.sources[0]).statement
        return self.meaning.facts(Statement(predicate, tuple(reindexed(side, indices) for side in sides)))

    def by_summation(self) -> Facts:
        """Terms that are all zero, all semidefinite or all definite have such a sum."""
        total, kind = self.term("of"), self.fact.kind
        require(total.op == Op.SUM and kind in (ZERO, *_SIGNS), "the rule is about a sum")
        premises = self.premises(*[SEMIDEFINITE] * (kind == INVERTIBLE), kind)
        if set(premises) == {self.value(total.operands[0])}:
            yield Fact(kind, self.value(total))

    def by_signs(self) -> Facts:
        """`of` is read as it is written. `from` gives the signs of any of its parts."""
        self.require_equal(self.fact.matrix, self.matrix("of"))
        return (Fact(kind, self.fact.matrix) for kind in self.signs(self.term("of"), self.cited()))

    def signs(self, term: Term, known: list[Fact]) -> frozenset[Predicate]:
        """Squares are not negative, and sums and products keep signs."""
        facts = (Fact(kind, self.value(term)) for kind in _SIGNS)
        found = frozenset(fact.kind for fact in facts if fact in known or fact.is_evident)
        if any(operand.shape != SCALAR for operand in (term, *term.operands)):
            return found
        parts = [self.signs(operand, known) for operand in term.operands]
        common = _SIGNS.intersection(*parts)
        if term.op == Op.SQRT or (term.op == Op.POWER and term.value % 2 == 0):
            found |= {SEMIDEFINITE}
        if term.op in (Op.MUL, Op.DIV, Op.POWER, Op.INV, Op.TRANSPOSE, Op.NEG):
            return found | (common - {SEMIDEFINITE} if term.op == Op.NEG else common)
        if term.op in (Op.ADD, Op.SUM, Op.SQRT) and SEMIDEFINITE in common:
            return found.union(*parts)
        return _SIGNS if term.op in (Op.EXP, Op.PI) or term.value in self.theory.dims else found
