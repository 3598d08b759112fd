"""A claim's hypotheses as first steps."""

from itertools import combinations

from exactreg.proof.kernel.meaning import BASIS, DIAGONAL, SEMIDEFINITE, ZERO, Fact, Meaning
from exactreg.proof.language.terms import Op, Predicate, Statement, Term
from exactreg.proof.search.equalities import learn_roots
from exactreg.proof.search.steps import ProofStep, Shown, equation, stating
from exactreg.proof.search.workspace import Workspace


def assume(space: Workspace, random: bool) -> None:
    """Learn the hypotheses that involve the random vector, or else those that do not."""
    meaning = space.meaning
    learned = []
    for hypothesis in meaning.hypotheses:
        for fact in meaning.facts(hypothesis):
            if fact.matrix.is_random == random and (fact.matrix or fact.kind != ZERO):
                statement = _worded(meaning, hypothesis, fact)
                learned.append(space.learn(ProofStep(statement, fact, "hypothesis", hypothesis=hypothesis)))
    for step in learned:
        kind, a = step.fact
        if kind in (SEMIDEFINITE, DIAGONAL) and a != a.T:
            space.learn(equation(a.T, a, "symmetry" if kind == SEMIDEFINITE else "diagonal", step))
        learn_roots(space, step)
    if not random:
        _relate_special_matrices(space)


def _worded(meaning: Meaning, hypothesis: Statement, fact: Fact) -> Statement:
    """One fact of a hypothesis, as near to its own words as can be."""
    if hypothesis.predicate in (Predicate.EQUAL, Predicate.AT_LEAST):
        return hypothesis
    if fact.kind != ZERO:
        return stating(fact, "hypothesis").statement
    subject = hypothesis.sides[0]
    left, right = property_sides(hypothesis, Shown(meaning.value(subject), subject), fact)
    return Statement(Predicate.EQUAL, (left.term, right.term))


def _relate_special_matrices(space: Workspace) -> None:
    meaning = space.meaning
    one = meaning.number(1)
    with_ones = any(term.op == Op.ONES for term in meaning.terms)
    for basis in space.known(BASIS):
        u = basis.fact.matrix
        for left in [u, meaning.ones(u.shape[0])] if with_ones else [u]:
            space.learn(equation(left.T * u, one, "basis-vector", basis))
        for diagonal in space.known(DIAGONAL):
            if (d := diagonal.fact.matrix).shape[0] == u.shape[0]:
                space.learn(equation(d * u, u.T * d * u * u, "diagonal", diagonal, basis))
    for kind, rule in ((BASIS, "basis-vector"), (DIAGONAL, "diagonal")):
        for first, second in combinations(space.known(kind), 2):
            a, b = first.fact.matrix, second.fact.matrix
            if a.shape == b.shape:
                left, right = (a.T * b * a, a.T * b * b) if kind == BASIS else (a * b, b * a)
                space.learn(equation(left, right, rule, first, second))


def property_sides(statement: Statement, side: Shown, fact: Fact) -> tuple[Shown, Shown]:
    """The equation that a property stands for."""
    value, term = side
    flipped = Term(Op.TRANSPOSE, (term,), term.shape[::-1])
    if statement.predicate == Predicate.SYMMETRIC:
        return Shown(value.T, flipped), side
    if statement.predicate == Predicate.IDEMPOTENT:
        return Shown(value * value, Term(Op.MUL, (term, term), term.shape)), side
    factors = (flipped, term) if fact.matrix == (value.T * value).minus_identity() else (term, flipped)
    identity = value.algebra.identity(fact.matrix.shape[0])
    product = Shown(fact.matrix + identity, Term(Op.MUL, factors, identity.shape))
    return product, Shown(identity, Term(Op.IDENTITY, (), identity.shape))
