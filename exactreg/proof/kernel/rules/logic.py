"""Rules for assumptions, for equality, and for a fact with a general index, which holds at each row."""

from exactreg.proof.kernel.meaning import INVERTIBLE, ZERO, Fact
from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.kernel.steps import Assumption, Facts, Step, zero
from exactreg.proof.syntax.canonical import Reader, read_statement
from exactreg.proof.syntax.terms import COMPOUND, MOMENTS, SCALAR, Op, Statement, general_indices, reindexed
from exactreg.refusals import Record, field, require

# Not a derivative, since an equation may hold at one point only.
_FUNCTIONS = (*MOMENTS, Op.DET, Op.RANK, Op.PINV, Op.INV, Op.SUM, Op.SQRT, Op.LOG, Op.EXP)


class Rules(Step):
    def by_hypothesis(self) -> Facts:
        quoted = self.meaning.facts(read_statement(field(self.record, "hypothesis", str), self.theory))
        for hypothesis in self.meaning.hypotheses:
            if self.meaning.facts(hypothesis) == quoted:
                self.assumptions.add(Assumption("hypothesis", self.fact, hypothesis))
                yield from quoted

    def by_proviso(self) -> Facts:
        for proviso in self.provisos:
            if self.fact in self.meaning.facts(proviso):
                self.assumptions.add(Assumption("proviso", self.fact, proviso))
                yield self.fact

    def by_suppose(self) -> Facts:
        require(not any(map(general_indices, self.statement.sides)), "a case cannot be about every row")
        self.assumptions.add(Assumption("supposition", self.fact, self.statement))
        yield self.fact

    def by_cases(self) -> Facts:
        """It is true whether or not the scalar is zero."""
        scalar = self.matrix("of")
        require(scalar.shape == SCALAR and len(self.sources) == 2, "the rule takes a scalar and two cases")
        for number, kind in zip(self.sources, (ZERO, INVERTIBLE)):
            require((case := self.theorem(number)).fact == self.fact, f"step {number} states something else")
            self.assumptions |= {a for a in case.assumptions if a[:2] != ("supposition", Fact(kind, scalar))}
        yield self.fact

    def by_definition(self) -> Facts:
        name = self.statement.sides[0]
        require(name.op == Op.NAME and name.value in self.theory.let, "the left side is not an abbreviation")
        return zero(self.value(name) - self.value(self.theory.let[name.value]))

    def by_chain(self) -> Facts:
        first = line = self.matrix("start")
        for at, link in enumerate(self.records("links"), 1):
            following, uses = self.matrix("to", link), field(link, "by", list)
            changes = [self.placed(self.cite(field(use, "step", int), ZERO), use) for use in uses]
            require(line == self.meaning.sum(line.shape, [following, *changes]), f"link {at} does not follow")
            line = following
        return zero(first - line)

    def placed(self, middle: Polynomial, context: Record) -> Polynomial:
        """times * tr(left * middle * right), with any part left out. This is linear in `middle`."""
        if field(context, "transposed", bool, False):
            middle = middle.T
        if "left" in context:
            middle = self.matrix("left", context) * middle
        if "right" in context:
            middle = middle * self.matrix("right", context)
        if field(context, "trace", bool, False):
            middle = middle.trace()
        return self.matrix("times", context) * middle if "times" in context else middle

    def by_substitution(self) -> Facts:
        require(self.statement.predicate not in COMPOUND, "the rule is not for distributions or optima")
        known, _ = self.premises(self.fact.kind, ZERO)
        self.require_zero(self.sources[1], self.fact.matrix - known)
        yield self.fact

    def by_congruence(self) -> Facts:
        sides = self.statement.sides
        require(len(sides) == 2 and sides[0].op == sides[1].op, "both sides must apply one function")
        require(sides[0].op in _FUNCTIONS and sides[0].value == sides[1].value, "it is not for this function")
        require(len(self.sources) == len(sides[0].operands), "each argument needs an equation")
        for number, a, b in zip(self.sources, sides[0].operands, sides[1].operands):
            self.require_zero(number, self.value(a) - self.value(b))
        if sides[0].op in MOMENTS:
            self.require_every_value()
        return zero(self.value(sides[0]) - self.value(sides[1]))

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
