"""Proves distributions and independence, from the parts that a statistic is made of."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations, product
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.kernel.analysis import HIGHEST_DEGREE
from exactreg.proof.kernel.meaning import FactKind
from exactreg.proof.kernel.polynomials import LetterKind
from exactreg.proof.language import shapes
from exactreg.proof.language.terms import (
    LAWS,
    MOMENTS,
    ONE,
    SCALAR,
    Op,
    Predicate,
    Statement,
    Term,
    is_general,
)
from exactreg.proof.language.theory import Theory
from exactreg.proof.search import words
from exactreg.proof.search.chains import linked
from exactreg.proof.search.factoring import UNIT, Powers, added, joined
from exactreg.proof.search.forms import Form, Forms
from exactreg.proof.search.obligations import Prover, Use, difference, zero_like
from exactreg.proof.search.steps import ProofStep
from exactreg.proof.search.writing import Terms

_MOST_SCALE_FACTORS = 3


class _UnprovedError(Exception):
    pass


class Part(NamedTuple):
    """A linear column, or a term that equals a form in one."""

    column: Term
    form: Form | None = None
    equals: Term | None = None


class Variate(NamedTuple):
    """A step that gives a distribution, and ways to write its subject in parts."""

    step: ProofStep
    divisions: Sequence[Sequence[Part]]

    @property
    def term(self) -> Term:
        return self.step.statement.sides[0]


def by_laws(prover: Prover, statement: Statement) -> list[ProofStep] | None:
    if statement.predicate not in LAWS:
        return None
    laws = Laws(prover)
    with suppress(_UnprovedError):
        laws.learn_nonzero_factors()
        match statement.predicate:
            case Predicate.GAUSSIAN:
                return [laws.normal(*statement.sides).step]
            case Predicate.CHI_SQUARED:
                return [laws.chi_squared(*statement.sides).step]
            case Predicate.STUDENT:
                return [laws.student(statement)]
            case Predicate.FISHER | Predicate.BETA:
                return [laws.ratio(statement)]
            case Predicate.INDEPENDENT:
                left, right = statement.sides
                return [laws.independent(left, right, laws.divisions(left), laws.divisions(right))]
    return None


def missing_normality(claim: Theory, goal: Statement) -> str:
    """A sentence for a goal that was not proved, if it needs a normality that is not given."""
    moments = [node for node in claim.reachable(goal.sides) if node.op in MOMENTS]
    degrees = (sum(map(claim.degree, node.operands)) * (1 + (node.op == Op.VAR)) for node in moments)
    if goal.predicate not in LAWS and max(degrees, default=0) <= HIGHEST_DEGREE:
        return ""
    used = claim.names_in(goal.sides)
    names = [symbol.name for symbol in claim.randoms if symbol.name in used]
    joint = (claim.names_in(sides) for predicate, sides in claim.given if predicate == Predicate.NORMAL)
    if not names or any(each.issuperset(names) for each in joint):
        return ""
    return f" Means and covariances alone do not settle it: add the given normal({', '.join(names)})."


def _mean(term: Term) -> Term:
    return shapes.unary(Op.E, term)


def _found(step: ProofStep | None) -> ProofStep:
    if step is None:
        raise _UnprovedError
    return step


class Laws(Forms):
    """Each method raises `_UnprovedError` where it finds no proof."""

    def normal(self, column: Term, mean: Term, cov: Term) -> Variate:
        if self.claim.degree(column) > 1:
            raise _UnprovedError
        joint = self._joint([column])
        moments = self._shown((_mean(column), mean), (shapes.unary(Op.VAR, column), cov))
        statement = Statement(Predicate.GAUSSIAN, (column, mean, cov))
        return Variate(self.prover.step(statement, "normal", joint, *moments), self.divisions(column))

    def chi_squared(self, term: Term, df: Term) -> Variate:
        self._joint([term])
        if not self._may_equal(_mean(term), df):
            raise _UnprovedError
        statement = Statement(Predicate.CHI_SQUARED, (term, df))
        plain = self._by_name(term)
        summands = self.summands(plain)
        if summands[1:] and all(part.op != Op.NEG for part in summands):
            with suppress(_UnprovedError):
                return self._chi_squared_sum(statement, summands)
        for form in self.guesses(plain):
            if self._may_equal(term, form.term):
                with suppress(_UnprovedError):
                    return self._chi_squared_form(statement, form)
        raise _UnprovedError

    def _chi_squared_form(self, statement: Statement, form: Form) -> Variate:
        (term, df), w, a = statement.sides, form.column, form.matrix
        if (matrix := self.meaning.value(a)) != matrix.T:
            raise _UnprovedError
        mean, cov = zero_like(w), self._variance(form)
        if not self._may_equal(_mean(w), mean):
            mean = self._worked_out(_mean(w))
        scale, matrices = self.factored(cov)
        p = (form.scale * scale).times(joined([*form.middle, *matrices], w))
        if cov == self._inverse(form):
            p = joined([], w)
        centre = [] if mean == zero_like(w) else [(shapes.multiplied([a, mean]), zero_like(w))]
        equations = [
            (term, form.term),
            *centre,
            (form.scale.times(*form.middle, cov), p),
            (shapes.multiplied([p, p]), p),
            (shapes.unary(Op.TRACE, p), df),
        ]
        if not all(self._may_equal(*sides) for sides in equations):
            raise _UnprovedError
        premises = [self.normal(w, mean, cov).step, *self._shown(*equations)]
        step = self.prover.step(statement, "chi-squared", *premises, form=a, idempotent=p)
        plain = [self._named_part(term), *([[Part(w)]] if self._columns(term) == [w] else [])]
        return Variate(step, [*filter(None, plain), [Part(w, form, term)]])

    def _chi_squared_sum(self, statement: Statement, summands: list[Term]) -> Variate:
        terms = summands[0], added(summands[1:])
        dfs = [self._count(_mean(term)) for term in terms]
        first, second = map(self.chi_squared, terms, dfs)
        equations = self._shown((statement.sides[0], added(terms)), (statement.sides[1], added(dfs)))
        premises = first.step, second.step, self._apart(first, second), *equations
        step = self.prover.step(statement, "two-chi-squared", *premises, idea="chi-squared-sum")
        return Variate(step, self.divisions(statement.sides[0]))

    def student(self, statement: Statement) -> ProofStep:
        statistic, df = statement.sides
        whole = self.scalars(statistic)
        roots = whole.where(lambda term: term.op == Op.SQRT)
        z, square = (whole / roots).times(), self.squared(roots)
        squares = square.where(self.is_random) ** -1
        scaled = squares * self._scale(squares, df, square)
        q = self.chi_squared(self._by_name(scaled.times()), df)
        variance = (self.scalars(df) / square / scaled).times()
        numerator = self.normal(z, shapes.ZERO, variance)
        p = roots.times()
        sides = shapes.multiplied([shapes.power(p, 2), variance, q.term]), df
        unit = self._rearranged(*sides, self._renamed(q.term, scaled.times()))
        equations = self._shown((statistic, roots.times(z))) + ([unit] if unit else self._shown(sides))
        premises = self._apart(numerator, q), *equations, *self._nonzero(df)
        return self.prover.step(statement, "t", numerator.step, q.step, *premises, roots=p)

    def ratio(self, statement: Statement) -> ProofStep:
        """F or Beta. The scale that makes the second variable χ² settles that of the first."""
        statistic, *law = statement.sides
        whole, is_share = self.scalars(statistic), statement.predicate == Predicate.BETA
        bottom = whole.where(self.is_random).below
        top = whole * bottom
        m, n = (self._doubled(each) if is_share else each for each in law)
        if is_share:
            bottom = self.scalars(self.tidied(difference(bottom.times(), top.times())))
        else:
            top *= self.scalars(m) / self.scalars(n)
        scale = self._scale(bottom, n, whole)
        written = [(each * scale).times() for each in (top, bottom)]
        u, v = (self.chi_squared(self._by_name(term), df) for term, df in zip(written, (m, n)))
        if is_share:
            sides = shapes.multiplied([statistic, added([u.term, v.term])]), u.term
        else:
            sides = shapes.multiplied([statistic, m, v.term]), shapes.multiplied([n, u.term])
        using = [*self._renamed(u.term, written[0]), *self._renamed(v.term, written[1])]
        equation = self._rearranged(*sides, [*using, *self._scaled_inverses(statistic)])
        premises = self._apart(u, v), *([equation] if equation else self._shown(sides)), *self._nonzero(*law)
        idea = "beta-law" if is_share else "f-law"
        return self.prover.step(statement, "two-chi-squared", u.step, v.step, *premises, idea=idea)

    def _renamed(self, named: Term, written: Term) -> list[Use]:
        """That a named sum of squares is what the statistic has in its place."""
        name = self.scalars(named).where(self.is_random)
        if name.exponents == self.scalars(written).where(self.is_random).exponents:
            return []
        old, new = name.times(), (self.scalars(written) / self.scalars(named) * name).times()
        lost = [part.operands[0] for part in new.operands if new.op == Op.ADD and part.op == Op.NEG]
        kept = [part for part in new.operands if part.op != Op.NEG]
        sides = (added(kept), added([old, *lost])) if lost and kept else (old, new)  # As in tss = ess + rss.
        return [Use(step, old, new) for step in self._shown(sides)]

    def _scaled_inverses(self, term: Term) -> Iterator[Use]:
        """inv(A) = c inv(cA), for each inverse in the term that has a scalar in it."""
        for node in self.claim.reachable([term]):
            if node.op != Op.INV or node.shape == SCALAR or not (scale := self.scalars(node) ** -1):
                continue
            if matrices := self.factored(node).matrices:
                inverse, multiple = matrices[0], scale.times(node)
                (plain,), identity = inverse.operands, joined([], node)
                left, right = shapes.multiplied([multiple, plain]), shapes.multiplied([plain, inverse])
                whole = shapes.multiplied([node, *node.operands])
                unit = linked([_found(self._rearranged(left, whole)), self._inverts(whole, node.operands[0])])
                if not self.prover.nonzero(plain):
                    statement = Statement(Predicate.INVERTIBLE, (plain,))
                    self.prover.space.learn(
                        self.prover.step(statement, "one-sided-inverse", unit, inverse=multiple)
                    )
                lines = (
                    inverse,
                    shapes.multiplied([left, inverse]),
                    shapes.multiplied([multiple, right]),
                    multiple,
                )
                reasons = [Use(unit, left, identity)], [], [Use(self._inverts(right, plain), right, identity)]
                steps = map(self._rearranged, lines, lines[1:], reasons)
                yield Use(linked(list(map(_found, steps))), inverse, multiple)

    def _inverts(self, product: Term, matrix: Term) -> ProofStep:
        statement = Statement(Predicate.EQUAL, (product, joined([], matrix)))
        return self.prover.step(statement, "inverse", _found(self.prover.nonzero(matrix)))

    def _apart(self, first: Variate, second: Variate) -> ProofStep:
        return self.independent(first.term, second.term, first.divisions, second.divisions)

    def independent(
        self, left: Term, right: Term, lefts: Sequence[Sequence[Part]], rights: Sequence[Sequence[Part]]
    ) -> ProofStep:
        """Each side comes with the ways to write it in parts."""
        for ours, theirs in product(lefts, rights):
            with suppress(_UnprovedError):
                joint = self._joint([part.column for part in (*ours, *theirs)])
                equations = [(p.equals, p.form.term) for p in (*ours, *theirs) if p.form and p.equals]
                equations += [self._uncorrelated(*pair) for pair in product(ours, theirs)]
                sides = {
                    key: [{**p._asdict(), "form": p.form and p.form.matrix} for p in parts]
                    for key, parts in (("left", ours), ("right", theirs))
                }
                statement = Statement(Predicate.INDEPENDENT, (left, right))
                return self.prover.step(statement, "independence", joint, *self._shown(*equations), **sides)
        raise _UnprovedError

    def _uncorrelated(self, first: Part, second: Part) -> tuple[Term, Term]:
        cov = shapes.covariance(first.column, second.column)
        if any(part.form and part.form.middle for part in (first, second)):
            left, right = ([part.form.matrix] if part.form else [] for part in (first, second))
            cov = shapes.multiplied([*left, cov, *right])
        return cov, zero_like(cov)

    def divisions(self, term: Term) -> list[list[Part]]:
        """Ways to write a term in parts: by one name, its largest linear columns, or its quadratic forms."""
        found = [self._named_part(term), *(self._parts(term, with_forms) for with_forms in (False, True))]
        return [parts for at, parts in enumerate(found) if parts not in found[:at] and (parts or at)]

    def _named_part(self, term: Term) -> list[Part]:
        """The one linear abbreviation that holds all its randomness, such as b, if there is one."""
        names = {n for w in self._columns(term) for n in w.walk() if n.op == Op.NAME and self.is_random(n)}
        is_one = len(names) == 1 and all(n.value in self.claim.let and n.shape[1] == ONE for n in names)
        return list(map(Part, names)) if is_one else []

    def _columns(self, term: Term) -> list[Term]:
        return [part.column for part in self._parts(term, with_forms=False)]

    def _parts(self, term: Term, with_forms: bool) -> list[Part]:
        if not self.is_random(term):
            return []
        if term.shape[1] == ONE and not is_general(term):
            if (degree := self.claim.degree(term)) <= 1:
                return [Part(term)]
            if with_forms and degree == 2 and term.shape == SCALAR and (form := self._some_form(term)):
                is_plain = not form.middle and self._columns(term) == [form.column]
                return [Part(form.column) if is_plain else Part(form.column, form, term)]
        inner = (self.claim.let[term.value],) if term.op == Op.NAME else term.operands
        parts = {each[::2]: each for operand in inner for each in self._parts(operand, with_forms)}
        return list(parts.values())

    def _some_form(self, term: Term) -> Form | None:
        plain = self._by_name(term)
        summands = self.summands(plain)
        if summands[1:] and all(part.op != Op.NEG and self.written(part) for part in summands):
            return None
        return next((form for form in self.guesses(plain) if self._may_equal(term, form.term)), None)

    def learn_nonzero_factors(self) -> None:
        """A proviso that a product is not zero says so of each factor, and of each radicand's."""
        space = self.prover.space
        for proviso in [step for step in space.known(FactKind.INVERTIBLE) if step.rule == "proviso"]:
            (whole,) = proviso.statement.sides
            scalars, inverse = self.scalars(whole), shapes.unary(Op.INV, whole)
            if whole.shape != SCALAR:
                continue
            for powers, times in ((scalars, 1), (self.squared(scalars), 2)):
                for factor in powers.above.exponents:
                    statement = Statement(Predicate.INVERTIBLE, (factor,))
                    is_known = self.prover.known(self.meaning.facts(statement)[0])
                    if is_known or (not self.is_random(factor) and self.prover.nonzero(factor)):
                        continue
                    rest = (powers / Powers({factor: 1})).times(shapes.power(inverse, times))
                    if unit := self._rearranged(shapes.multiplied([rest, factor]), UNIT):
                        space.learn(self.prover.step(statement, "one-sided-inverse", unit, inverse=rest))

    def _joint(self, terms: Sequence[Term]) -> ProofStep:
        names = self.claim.names_in(terms) & {symbol.name for symbol in self.claim.randoms}
        steps = self.prover.space.known(FactKind.NORMAL)
        return _found(next((s for s in steps if names <= self.claim.names_in(s.statement.sides)), None))

    def _nonzero(self, *terms: Term) -> list[ProofStep]:
        return [
            _found(self.prover.nonzero(term)) for term in terms if not self.meaning.value(term).constant()
        ]

    def _shown(self, *equations: tuple[Term, Term]) -> list[ProofStep]:
        """Steps for those that are not evident."""
        needed = [(a, b) for a, b in equations if self.meaning.value(a) != self.meaning.value(b)]
        if not all(self._may_equal(*sides) for sides in needed):
            raise _UnprovedError
        return [_found(self._equal(*sides)) for sides in needed]

    def _equal(self, left: Term, right: Term) -> ProofStep | None:
        if known := self.prover.proved.get(statement := Statement(Predicate.EQUAL, (left, right))):
            return known[0]
        has_moment = any(node.op in MOMENTS for side in (left, right) for node in side.walk())
        if not has_moment and (step := self._rearranged(left, right)):
            self.prover.proved[statement] = [step]
        return self.prover.equal(left, right)

    def _rearranged(self, left: Term, right: Term, using: Sequence[Use] = ()) -> ProofStep | None:
        """An equation that only moves factors about, whatever the abbreviations in them stand for."""
        names = self.claim.names_in([left, right, *(use.new for use in using)]) & self.claim.let.keys()
        keep = {name for name in names if not self.is_open(name)} - {use.old.value for use in using}
        return self.prover.by_algebra(left, right, keep, using, idea="rearrange")

    def is_open(self, name: str) -> bool:
        """Whether factoring looks inside an abbreviation."""
        leaf = self.claim.leaves[name]
        scalars, matrices = self.factored(leaf)
        return leaf not in (*scalars.exponents, *matrices)

    def _may_equal(self, left: Term, right: Term) -> bool:
        """Whether no instance tells them apart."""
        statement = Statement(Predicate.EQUAL, (left, right))
        for instance in self.prover.space.numerics.instances:
            with suppress(ExactregError):
                if not instance.holds(statement):
                    return False
        return True

    def _noise(self) -> list[Powers]:
        """What a sum of squares is likely to be divided by."""
        covs = [symbol.cov for symbol in self.claim.randoms if symbol.cov]
        scales = [self.scalars(cov.operands[0] if cov.op == Op.SUM else cov) for cov in covs]
        return [*(scale.where(lambda term: not is_general(term)) ** -1 for scale in scales), Powers()]

    def _scale(self, squares: Powers, df: Term, statistic: Powers) -> Powers:
        """Fixed factors that give the sum of squares the mean of a χ² variable."""
        if self.claim.degree(squares.times()) != 2:
            raise _UnprovedError
        nearby = [statistic, self.scalars(df), *map(self.scalars, self.summands(squares.times()))]
        factors = dict.fromkeys(f for each in nearby for f in each.exponents if not self.is_random(f))
        mean = _mean(squares.times())
        for count in range(_MOST_SCALE_FACTORS + 1):
            for chosen, signs in product(combinations(factors, count), product((1, -1), repeat=count)):
                for noise in self._noise():
                    scale = Powers(dict(zip(chosen, signs))) * noise
                    if self._may_equal(scale.times(mean), df):
                        return scale
        raise _UnprovedError

    def _by_name(self, term: Term) -> Term:
        """The term as a named sum of squares over the variance, if it is one and is no plain form."""
        form = self.written(term)
        if not self.prover.space.numerics.instances or (form and form.column.op != Op.SUM):
            return term
        names = (self.claim.leaves[name] for name, body in self.claim.let.items() if body.shape == SCALAR)
        sums = [name for name in names if self.claim.degree(name) == 2 and not self.is_open(name.value)]
        own = self.claim.names_in([term])
        for name, noise in product(sorted(sums, key=lambda name: name.value not in own), self._noise()):
            if self.written(name) and self._may_equal(term, noise.times(name)):
                return noise.times(name)
        return term

    def _count(self, mean: Term) -> Term:
        """Degrees of freedom in terms of the sizes, such as n - k - 1."""
        return next((count for count in self._counts() if self._may_equal(mean, count)), mean)

    def _counts(self) -> Iterator[Term]:
        sizes = [self.claim.leaves[name] for name in self.claim.dims] + [UNIT, shapes.number(2)]
        for count in range(3 if self.prover.space.numerics.instances else 0):
            for whole, lost in product(sizes, combinations(sizes, count)):
                yield added([whole, *(shapes.unary(Op.NEG, size) for size in lost)])

    def _doubled(self, term: Term) -> Term:
        doubled = (self.scalars(term) * self.scalars(shapes.number(2))).times()
        return doubled if self.meaning.value(doubled) == self.meaning.value(term).times(2) else term

    def _variance(self, form: Form) -> Term:
        """Var(w) in closed form, if one is at hand. With full rank, it is the inverse of A."""
        variance, inverse = shapes.unary(Op.VAR, form.column), self._inverse(form)
        if inverse and self.prover.space.numerics.instances and self._may_equal(variance, inverse):
            return inverse
        if self.prover.space.numerics.instances and variance.shape != SCALAR and not self._has_sums(variance):
            leaves = (self.claim.leaves[name] for name in self.claim.let)
            names = [leaf for leaf in leaves if leaf.shape == variance.shape and not self.is_random(leaf)]
            gaps = (difference(*pair) for pair in permutations([joined([], variance), *names], 2))
            for matrix, noise in product([*names, *gaps], self._noise()):
                if self._may_equal(variance, named := (noise**-1).times(matrix)):
                    return named
        return self._worked_out(variance)

    def _inverse(self, form: Form) -> Term | None:
        middle = form.middle
        if not middle or (len(middle) == 1 and middle[0].op == Op.INV):
            return (form.scale**-1).times(middle[0].operands[0] if middle else joined([], form.column))
        return None

    def _has_sums(self, term: Term) -> bool:
        return any(node.op in (Op.SUM, Op.DIFF) for node in self.claim.reachable([term]))

    def _worked_out(self, moment: Term) -> Term:
        if symbol := self.claim.symbols.get(moment.operands[0].value):
            return (symbol.mean if moment.op == Op.E else symbol.cov) or moment
        if self._has_sums(moment):
            return moment
        self.prover.prepare([moment])
        value = self.prover.space.normal(self.meaning.value(moment))
        if any(self.meaning.letters[each].kind in (LetterKind.E, LetterKind.VAR) for each in value.letters()):
            return moment
        common, terms = words.common_scalars(value), Terms(self.meaning)
        scale = self.scalars(terms.polynomial(words.scalar_polynomial(self.meaning, *common)))
        return scale.times(terms.polynomial(words.divided(value, common)))
