"""Refusing claims that parse, but whose parts do not fit together."""

from collections.abc import Iterable, Sequence

from exactreg.errors import ExactregError
from exactreg.proof.language.model import Model
from exactreg.proof.language.scope import Scope
from exactreg.proof.language.wording import worded
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.terms import (
    DISTRIBUTIONS,
    MOMENTS,
    OPTIMA,
    Op,
    Predicate,
    Statement,
    Term,
    reachable,
)
from exactreg.proof.syntax.theory import Theory

_OF_CHANCE = (*DISTRIBUTIONS, Predicate.INDEPENDENT)


def as_hypothesis(statement: Statement, model: Model) -> Statement:
    """Of all that can be said of distributions, only that symbols are normal can be given."""
    predicate, sides = statement
    if predicate == Predicate.GAUSSIAN:
        symbol = model.symbols[_random_symbol(sides[0], model).value]
        is_error = sides[0].value != symbol.name and _is_error_term(sides[0], model)
        is_centred = sides[1].op == Op.ZEROS or sides[1] == shapes.ZERO
        if sides[2] == symbol.cov and (
            is_centred if is_error else (sides[0].value, sides[1]) == (symbol.name, symbol.mean)
        ):
            predicate, sides = Predicate.NORMAL, sides[:1]
    if predicate == Predicate.NORMAL:
        return Statement(predicate, tuple(dict.fromkeys(_random_symbol(side, model) for side in sides)))
    if predicate in _OF_CHANCE:
        raise ExactregError(
            "A distribution or an independence cannot be given. Declare the mean and the variance of each "
            "random symbol, and write: given normal(y)."
        )
    if predicate in OPTIMA:
        raise ExactregError("An optimum cannot be given. Give the equations that it meets.")
    return statement


def _random_symbol(term: Term, model: Model) -> Term:
    """The random symbol that a name is, or differs from by something fixed."""
    scope = model.scope
    if term.op == Op.NAME and term.value in scope.randoms:
        return term
    if term.op == Op.NAME and term.value in model.let:
        definition = model.let[term.value]
        if definition.op == Op.SUM and len(definition.value) == 1 and _is_row(definition):
            definition = definition.operands[0].operands[1]  # A column that is given by its entries.
        parts = [part for part in definition.operands if scope.is_random(part)]
        if definition.op == Op.ADD and len(parts) == 1:
            [part] = parts
            row = model.let[term.value].operands[0].operands[:1]
            if part.op == Op.MUL and len(part.operands) == 2 and part.operands[0].operands == row:
                part = part.operands[1]
            if part.op == Op.NAME and part.value in scope.randoms and part.shape == term.shape:
                return part
    raise ExactregError("Only random symbols can be given as normal, by their names, as in normal(y).")


def _is_row(column: Term) -> bool:
    first, *others = column.operands[0].operands or (column,)
    return (column.operands[0].op, first.op, first.value, len(others)) == (Op.MUL, Op.ROW, column.value, 1)


def _is_error_term(term: Term, model: Model) -> bool:
    symbol = model.symbols[_random_symbol(term, model).value]
    assert symbol.mean
    return model.let[term.value].operands == (
        model.scope.leaves[symbol.name],
        shapes.unary(Op.NEG, symbol.mean),
    )


def require_normality(scope: Scope, given: Sequence[Statement]) -> None:
    """Moments above the second are known only of symbols that are jointly normal."""
    joint = [{side.value for side in each.sides} for each in given if each.predicate == Predicate.NORMAL]
    needs, scope.unless_normal = scope.unless_normal, {}
    for randoms, message in needs.items():
        if not any(randoms <= each for each in joint):
            raise ExactregError(message)


def require_meaning(theory: Theory, scope: Scope, statements: Sequence[Statement]) -> None:
    """For goals or hints."""
    _refuse_conditioning(theory, scope, statements)
    for statement in statements:
        if statement.predicate == Predicate.NORMAL and not {s.value for s in statement.sides} <= {
            *scope.randoms
        }:
            raise ExactregError("normal takes random symbols. Otherwise write as in b ~ N(MEAN, COV).")
        if statement.predicate in OPTIMA:
            _check_optimum(theory, scope, statement)
    sides = [side for statement in (*statements, *theory.given) for side in statement.sides]
    for node in theory.reachable(sides):
        if node.op == Op.DIFF:
            _check_moments(theory, node.operands[0], node.operands[1:])


def _refuse_conditioning(theory: Theory, scope: Scope, statements: Sequence[Statement]) -> None:
    """Refuse chance beside a hypothesis on a random value, which would change its distribution."""
    for hypothesis in theory.hypotheses if scope.randoms else ():
        if hypothesis.predicate != Predicate.NORMAL and any(map(scope.is_random, hypothesis.sides)):
            sides = (side for statement in (*statements, *theory.given) for side in statement.sides)
            has_moments = any(node.op in MOMENTS for node in theory.reachable(sides))
            if has_moments or any(each.predicate in (*_OF_CHANCE, Predicate.NORMAL) for each in statements):
                raise ExactregError(
                    f"The hypothesis {worded(hypothesis, scope)} restricts the random vector, so it cannot "
                    "be combined with E, Var, Cov or a distribution. State it for fixed symbols, or as an "
                    "abbreviation."
                )


def _names(theory: Theory, terms: Iterable[Term]) -> set[str]:
    return {node.value for node in reachable(terms, theory.let) if node.op == Op.NAME}


def _check_optimum(theory: Theory, scope: Scope, optimum: Statement) -> None:
    objective, *rest = optimum.sides
    variables, point = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    names = {variable.value for variable in variables}
    if found := names & _names(theory, point):
        raise ExactregError(f"The optimum cannot depend on {min(found)}, which is one of the variables.")
    for given in theory.given:
        if found := names & _names(theory, given.sides):
            raise ExactregError(
                f"The given {worded(given, scope)} is about {min(found)}, which {optimum.predicate} varies "
                "over all that its declaration allows. Use another variable, or substitute the constraint."
            )
    _check_moments(theory, objective, variables)


def _check_moments(theory: Theory, body: Term, variables: Sequence[Term]) -> None:
    """A moment depends on what the means and covariances hold, though it does not show it."""
    laws = [
        term for each in theory.randoms for term in (theory.leaves[each.name], each.mean, each.cov) if term
    ]
    found = _names(theory, variables) & _names(theory, laws)
    if found and any(node.op in MOMENTS for node in theory.reachable([body])):
        raise ExactregError(
            f"A moment cannot be varied in {min(found)}, which the distribution holds. Write the moment out."
        )
