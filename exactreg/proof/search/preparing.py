"""The first steps of a proof: a claim's hypotheses, and what is known of its stacks, inverses and moments."""

from collections.abc import Callable, Iterable

from exactreg.proof.kernel.meaning import BASIS, DIAGONAL, INVERTIBLE, SEMIDEFINITE, ZERO, Fact, Meaning
from exactreg.proof.kernel.polynomials import Named
from exactreg.proof.search.blocks.selecting import learn_selections, relate_special_matrices
from exactreg.proof.search.matrix.equalities import learn_roots
from exactreg.proof.search.matrix.functions import work_out_rank
from exactreg.proof.search.matrix.inverses import establish, establish_term, learn_factors
from exactreg.proof.search.matrix.ranks import learn_full_ranks
from exactreg.proof.search.matrix.words import letters_of_kind, single_letter
from exactreg.proof.search.moments import work_out_moment
from exactreg.proof.search.steps import ProofStep, Shown, equation, stating
from exactreg.proof.search.workspace import Workspace
from exactreg.proof.syntax.terms import LAWS, MOMENTS, SCALAR, Op, Predicate, Statement, Term

_OWN_WORDS = (Predicate.EQUAL, Predicate.AT_LEAST, Predicate.BINARY, Predicate.INDICATOR, *LAWS)


def assume(space: Workspace, random: bool) -> None:
    """Learn the hypotheses that involve the random vector, or else those that do not."""
    meaning = space.meaning
    learned = []
    for hypothesis in meaning.hypotheses:
        for fact in meaning.facts(hypothesis):
            is_chance = fact.matrix.is_random and hypothesis.predicate not in LAWS
            if is_chance == random and (fact.matrix or fact.kind != ZERO):
                statement = _worded(meaning, hypothesis, fact)
                step = ProofStep(statement, fact, "hypothesis", (), {"hypothesis": hypothesis})
                learned.append(space.learn(step))
    for step in learned:
        kind, a, _ = step.fact
        if kind in (SEMIDEFINITE, DIAGONAL) and a != a.T:
            space.learn(equation(a.T, a, "symmetry" if kind == SEMIDEFINITE else "diagonal", step))
        learn_roots(space, step)
    learn_full_ranks(space)
    if not random:
        relate_special_matrices(space, space.known(BASIS) + space.known(DIAGONAL))


def _worded(meaning: Meaning, hypothesis: Statement, fact: Fact) -> Statement:
    """One fact of a hypothesis, as near to its own words as can be."""
    if hypothesis.predicate in _OWN_WORDS:
        return hypothesis
    if fact.kind != ZERO:
        return stating(fact, "hypothesis").statement
    subject = hypothesis.sides[0]
    left, right = property_sides(hypothesis, Shown(meaning.value(subject), subject), fact)
    return Statement(Predicate.EQUAL, (left.term, right.term))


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


def prepare(
    space: Workspace,
    terms: Iterable[Term],
    random: bool,
    require: Callable[[Statement], object] | None = None,
) -> None:
    """Inner terms come first. An inverse that does not follow is left to `require`."""
    meaning = space.meaning
    terms = list(terms)
    learn_selections(space, terms)
    waiting = [t for t in terms if t.op in (Op.INV, Op.DIV, Op.RANK, *MOMENTS) and t not in space.prepared]
    if not random:
        waiting = [t for t in waiting if not meaning.value(t.operands[-1] if t.op == Op.DIV else t).is_random]
    space.prepared.update(waiting)
    while waiting:
        remaining = [
            t for t in waiting if (require and _divides_by_sum(space, t)) or not _work_out(space, t, waiting)
        ]
        if len(remaining) == len(waiting):
            denominator = remaining.pop(0).operands[-1]
            matrix = meaning.value(denominator)
            if require:
                require(Statement(Predicate.INVERTIBLE, (denominator,)))
                space.inverse_of(matrix)
                learn_factors(space, denominator)
        waiting = remaining


def _divides_by_sum(space: Workspace, term: Term) -> bool:
    """The search for sums sees sooner than the matrix search whether such a divisor can be zero."""
    inner = space.meaning.claim.reachable(term.operands[-1:])
    return term.op == Op.DIV and any(node.op == Op.SUM for node in inner)


def _work_out(space: Workspace, term: Term, waiting: list[Term]) -> bool:
    meaning = space.meaning
    inner = set(meaning.claim.reachable(term.operands))
    divisors = (meaning.value(t.operands[-1]) for t in waiting if t in inner and t.op in (Op.INV, Op.DIV))
    if any(divisor not in space.inverses and not divisor.constant() for divisor in divisors):
        return False
    if term.op in (Op.INV, Op.DIV):
        matrix = meaning.value(term.operands[-1])
        fact = Fact(INVERTIBLE, matrix)
        is_of_layout = meaning.claim.axes and matrix.shape == SCALAR and fact not in space.facts
        if (is_of_layout and not fact.is_evident) or space.is_left_to_chance(fact):
            return False  # The matrix search would only lose time on these.
        return bool(establish_term(space, term.operands[-1]) and space.inverse_of(matrix))
    if letter := single_letter(meaning.value(term)):
        (work_out_rank if term.op == Op.RANK else work_out_moment)(space, letter)
    return True


def add_inverses(space: Workspace) -> None:
    """Inverses that the claim does not mention, though its proof may need them."""
    meaning = space.meaning
    for matrix, letter in letters_of_kind(meaning, Op.ONES, Named.SYMBOL):
        if letter.kind == Op.ONES:
            establish(space, meaning.size(letter.key))
        elif matrix.is_square and matrix.shape != SCALAR:
            establish(space, matrix)
    for step in space.known(INVERTIBLE):
        if not single_letter(step.fact.matrix, Op.INV):
            space.inverse_of(step.fact.matrix)
