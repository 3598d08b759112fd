"""Writes sums over rows as matrix products, so that the matrix search can work with them."""

from exactreg.proof.kernel.polynomials import Polynomial
from exactreg.proof.language import shapes
from exactreg.proof.language.terms import MOMENTS, SCALAR, Index, Op, Predicate, Term
from exactreg.proof.search import building
from exactreg.proof.search.obligations import Prover, Use
from exactreg.proof.search.scalars.lines import kept
from exactreg.proof.search.words import common_scalars, divided, matches
from exactreg.proof.search.writing import Terms


def learn_products(prover: Prover, sums: list[Term]) -> None:
    space = prover.space
    for term in sums:
        if (
            key := ("bridged", term, prover.is_ready and any(n.op in MOMENTS for n in term.walk()))
        ) not in prover.notes:
            prover.notes[key] = True
            uses = _moments_worked_out(prover, term.operands[0])
            plain = building.replaced(term, {use.old: use.new for use in uses})
            if (
                product := as_product(prover, plain) or _with_weights(prover, plain)
            ) and prover.meaning.value(building.minus(term, product)):
                step = prover.by_algebra(
                    term, product, kept(prover, (), term, product), uses, idea="as-matrices"
                )
                if step := step or prover.by_algebra(term, product, (), uses, idea="as-matrices"):
                    space.learn(step)


def _moments_worked_out(prover: Prover, body: Term) -> list[Use]:
    uses = []
    for moment in dict.fromkeys(node for node in body.walk() if node.op in MOMENTS):
        value = Terms(prover.meaning).polynomial(prover.space.normal(prover.meaning.value(moment)))
        if value != moment and (step := prover.space.equal(prover.shown(moment), prover.shown(value))):
            uses.append(Use(step, moment, value))
    return uses


def as_product(prover: Prover, total: Term) -> Term | None:
    meaning, terms = prover.meaning, Terms(prover.meaning)
    (body,) = total.operands
    inner = {
        node: as_product(prover, node)
        for node in body.walk()
        if node.op == Op.SUM and building.varies(node, total.value)
    }
    body = building.replaced(body, {old: new for old, new in inner.items() if new})
    if meaning.claim.axes or not all(inner.values()):
        return None
    first, *others = building.factors(body)
    if len(total.value) == len(others) == 1 and body.shape == SCALAR:  # The brackets of Σa_i b_i stay.
        row = meaning.value(shapes.row(total.value, {}))
        columns = [_summed(prover, row * meaning.value(each), total.value[0]) for each in (first, *others)]
        if columns[0] and columns[1]:
            return shapes.multiplied(
                [shapes.unary(Op.TRANSPOSE, terms.polynomial(columns[0])), terms.polynomial(columns[1])]
            )
    value: Polynomial | None = meaning.value(body)
    for index in reversed(total.value):
        value = _summed(prover, value, index) if value is not None else None
    return None if value is None else terms.polynomial(value)


def _with_weights(prover: Prover, total: Term) -> Term | None:
    """Σ w_i x_i x_i' is X'WX, for the diagonal matrix W of positive data."""
    meaning, ((body,), (index, *others)) = prover.meaning, (total.operands, total.value)
    row = shapes.row([index], {})
    columns = (prover.claim.leaves[s.name] for s in prover.claim.symbols.values() if s.shape == row.shape)
    stated = [each.sides[0] for each in prover.claim.given if each.predicate == Predicate.GREATER]
    value = meaning.value(body)
    for column in columns if not others and not meaning.claim.axes else ():
        if not any(building.name_of(each) == column.value for each in stated):
            continue
        weight = building.entry(column, row)
        ((_, factor),) = meaning.value(weight).terms
        if factor[0] in common_scalars(value):
            diagonal = shapes.summed(building.times(weight, row, shapes.unary(Op.TRANSPOSE, row)), [index])
            found = _summed(prover, divided(value, factor), index, meaning.value(diagonal))
            if found is not None:
                return Terms(meaning).polynomial(found)
    return None


def _summed(
    prover: Prover, value: Polynomial, index: Index, weights: Polynomial | None = None
) -> Polynomial | None:
    """The basis vectors u add up to a column of ones, and their products uu' to the identity."""
    meaning, terms = prover.meaning, Terms(prover.meaning)
    row = meaning.value(shapes.row([index], {}))
    ones, parts = meaning.ones(index.size), []
    middle = weights or meaning.identity(index.size)
    replacements = [(row * row.T, middle), (row, middle * ones), (row.T, ones.T * middle)]
    for monomial, coefficient in value.terms.items():
        part = meaning.collect(value.shape, [(monomial, coefficient)])
        for old, new in replacements:
            if context := next(matches(meaning, next(iter(old.terms)), monomial), None):
                part = meaning.collect(value.shape, context.around(new)).times(coefficient)
                break
        else:
            part = (ones.T * weights * ones if weights else meaning.size(index.size)) * part
        if building.varies(terms.polynomial(part), [index]):
            return None
        parts.append(part)
    return meaning.sum(value.shape, parts)
