"""A named assumption: which hypotheses it states, and which of them are new."""

import re
from collections.abc import Iterator
from contextlib import suppress

from exactreg.derivation import wording
from exactreg.derivation.context import Context
from exactreg.derivation.mathematics import formulas_in
from exactreg.derivation.numbering import LABEL
from exactreg.errors import ExactregError
from exactreg.proof.conclusions import law
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.language.meaningful import as_hypothesis
from exactreg.proof.language.model import Model
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import MOMENTS, Op, Predicate, Statement, Term, free_indices


def named(text: str) -> tuple[str, str]:
    """The name, which may be empty, and what is assumed."""
    text = LABEL.sub("", text).strip()
    found = re.fullmatch(r"([^:$\\=<>\[]*):(.*)", text, re.DOTALL)
    return (found[1].strip(), found[2].strip()) if found else ("", text)


def has_words(text: str) -> bool:
    """Whether it is printed as typed. Otherwise it is a list of statements, as after `given`."""
    if len(wording.spans(text)) > 1:
        return True
    return not (wording.states(text) or "intercept(" in text or "normal(" in text)


def assumed(text: str, line: int, context: Context) -> tuple[list[Statement], list[Statement]]:
    """Put it in force. This gives its statements, and the hypotheses that need no other mention."""
    text = named(text)[1]
    sources = [text.rstrip(".")]
    if has_words(text):
        spans = wording.spans(text)
        if any(wording.states(span.text) for span in spans[::2]):
            raise ExactregError(f"Line {line}: Put each relation of this assumption between dollars.")
        sources = [span.text for span in spans if span.mark.startswith("$") and _is_statement(span.text)]
    shown: list[Statement] = []
    covered: list[Statement] = []
    for formula in (each for source in sources for each in formulas_in(source)):
        for statement, hypotheses in _in_force(formula, line, context):
            shown.append(statement)
            covered += hypotheses
    return shown, covered


def _is_statement(source: str) -> bool:
    return wording.states(source) or "normal(" in source


def _in_force(source: str, line: int, context: Context) -> Iterator[tuple[Statement, list[Statement]]]:
    scope = context.in_force(line)
    statements: tuple[Statement, ...] = ()
    with suppress(ExactregError):  # Some hypotheses, such as normal(y), cannot be read until they are given.
        statements = scope.statements(source)
    if any(node.op in MOMENTS for each in statements for node in scope.reachable(each.sides)):
        # Moments are declared with their symbol, so this must follow from that.
        if not scope.randoms:
            raise ExactregError(
                f"Line {line}: Declare what is random first, as in 'y: n x 1, mean X*beta, cov sigma^2*I(n)'."
            )
        context.require(source, line)
        yield from ((each, _moments_fixed_by(each, scope)) for each in statements)
        return
    meanings = [_as_property(each) for each in statements]
    if meanings and all(each in scope.hypotheses for each in meanings):
        yield from ((each, [meaning]) for each, meaning in zip(statements, meanings))
        return
    if len(meanings) == 1 and meanings[0] != statements[0]:
        source = scope.worded(meanings[0])
    context.declare("given", source, line)
    for given in context.in_force(line).given[len(scope.given) :]:
        if given.predicate == Predicate.NORMAL and wording.is_about_chance(source):
            # The reader has accepted the distribution only because it repeats the declared moments.
            (typed,) = context.in_force(line).statements(source)
            yield typed, [given, *(each for each in law(scope) if each.sides[0].operands == given.sides)]
        else:
            yield given, [given]


def _as_property(statement: Statement) -> Statement:
    """rank(X) = k is how books say that X has full column rank."""
    match statement:
        case Statement(Predicate.EQUAL, (Term(op=Op.RANK, operands=(matrix,)), Term(op=Op.NAME, value=size))):
            if matrix.shape[1].multiples == ((size, 1),) and not matrix.shape[1].constant:
                return Statement(Predicate.FULL_COLUMN_RANK, (matrix,))
    return statement


def _moments_fixed_by(statement: Statement, scope: Claim) -> list[Statement]:
    """The declared mean or covariance that an equation says in another form, as E(eps) = 0 does."""
    moment, value = statement.sides[0], statement.sides[-1]
    if statement.predicate != Predicate.EQUAL or moment.op not in (Op.E, Op.VAR):
        return []
    if any(node.op in MOMENTS for node in scope.reachable([value])):
        return []
    subject = moment.operands[0]
    if moment.op == Op.E and (entry := entry_parts(subject)) and len(free_indices(subject, {})) == 1:
        subject = entry[1] if entry[0] and entry[0].op == Op.ROW and not entry[2] else subject
    if subject.op != Op.NAME:
        return []
    with suppress(ExactregError):
        symbol = _random_symbol(subject, scope)
        return [each for each in law(scope) if each.sides[0] == shapes.unary(moment.op, symbol)]
    return []


def _random_symbol(name: Term, scope: Claim) -> Term:
    """The random symbol that a name is, or differs from by something fixed, as eps does from y."""
    model = Model(scope.namespace, dict(scope.let), [])
    return as_hypothesis(Statement(Predicate.NORMAL, (name,)), model).sides[0]
