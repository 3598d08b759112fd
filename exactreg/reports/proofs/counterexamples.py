"""A counterexample: its sizes, the values that matter, and both sides evaluated."""

from collections.abc import Iterator

from exactreg import document as doc
from exactreg.document import Block, Inline, Json, Matrix, Operand, Paragraph, Relation, equals
from exactreg.proof.conclusions import law
from exactreg.proof.evidence.counterexample import Counterexample, Rows
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import MOMENTS, Op, Predicate
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.hypotheses import names_in, setting


def counterexample_data(example: Counterexample) -> dict[str, Json]:
    return {
        "dims": example.dims,
        "values": example.values,
        "statement": spell(example.statement),
        "sides": example.sides,
        "direction": example.direction,
    }


def counterexample(claim: Claim, example: Counterexample, formulas: Formulas) -> Iterator[Block]:
    sides = example.statement.sides
    moments = law(claim) if any(node.op in MOMENTS for node in claim.reachable(sides)) else []
    terms = [*sides, *(moment.sides[1] for moment in moments)]
    relevant = names_in(claim, terms)  # A reader needs their values, to evaluate the terms.
    if claim.random and not any(map(claim.is_random, terms)):
        relevant.discard(claim.random.name)
    hypotheses = [each for each in claim.hypotheses if names_in(claim, each.sides) & relevant]
    relevant |= names_in(claim, (side for each in hypotheses for side in each.sides))
    yield from setting(claim, formulas, [*hypotheses, *moments], terms, "Hypotheses:")
    sizes = listed([equals(formulas.symbols[name], size) for name, size in example.dims.items()])
    names = [name for name in claim.symbols if name in relevant]
    values = [equals(formulas.symbols[name], _value(example.values[name])) for name in names]
    if sizes or values:
        yield Paragraph("Take ", sizes, (", with" if sizes else "") if values else ".")
    if values:
        yield doc.Equation(doc.Commas(values))
    yield Paragraph("Every hypothesis holds, but" if hypotheses else "Then")
    evaluated = [
        equals(formulas.term(side), _value(rows))
        for side, rows in zip(sides, example.sides)
        if side.op not in (Op.NUMBER, Op.ZEROS)
    ]
    if evaluated:
        yield doc.Equation(doc.Commas(evaluated))
    yield Paragraph(_failure(example, formulas))


def _value(rows: Rows) -> Operand:
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else Matrix(rows)


def _failure(example: Counterexample, formulas: Formulas) -> Inline:
    statement = example.statement
    if statement.predicate == Predicate.EQUAL:
        return ["so the two sides differ."]
    is_ordering = statement.predicate in (Predicate.AT_LEAST, Predicate.GREATER)
    if not is_ordering or not isinstance(_value(example.sides[0]), Matrix):
        return ["so it is false that ", formulas.statement(statement), "."]
    if example.direction is None:
        return ["so their difference is not even symmetric."]
    left, right = example.sides
    entries = [entry for (entry,) in example.direction]
    numbered = list(enumerate(entries))
    form = sum(a * (left[i][j] - right[i][j]) * b for i, a in numbered for j, b in numbered)
    mark = formulas.lettering.transpose
    vector, difference = doc.Transpose(Matrix([entries]), mark), formulas.spare("Δ")
    letter = formulas.spare("v")
    product = doc.Product([doc.Transpose(letter, mark), difference, letter])
    return [
        ["so their difference ", difference, " is not positive "],
        "semidefinite: " if statement.predicate == Predicate.AT_LEAST else "definite: ",
        [equals(letter, vector), " gives ", Relation(equals(product, form), "<" if form else "≤", 0), "."],
    ]
