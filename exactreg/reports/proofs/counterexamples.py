"""A counterexample: its sizes, the values that matter, and both sides evaluated."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from exactreg import document as doc
from exactreg.document import Block, Inline, Json, Matrix, Operand, Paragraph, Relation, Table, equals
from exactreg.proof.conclusions import law
from exactreg.proof.evidence.counterexample import Counterexample, Rows
from exactreg.proof.evidence.evaluation import extent
from exactreg.proof.language.claim import Claim
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import COMPOUND, MOMENTS, ONE, OPTIMA, Op, Predicate, Size
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.flaws import flaw_words, optimum_words
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.hypotheses import names_in, setting
from exactreg.reports.proofs.subscripts import as_entry
from exactreg.reports.symbols import own


def counterexample_data(example: Counterexample) -> dict[str, Json]:
    data: dict[str, Json] = {
        "dims": example.dims,
        "values": {name: _data(rows) for name, rows in example.values.items()},
        "statement": spell(example.statement),
        "sides": [*map(_data, example.sides)],
        "direction": _data(example.direction) if example.direction else None,
    }
    extras: dict[str, Json] = {
        "indices": example.indices,
        "quantity": example.flaw and example.flaw.quantity,
        "points": [[*map(_data, point)] for point in example.points],
    }
    return data | {key: value for key, value in extras.items() if value}


def _data(rows: Rows) -> Json:
    return [[f"≈{entry}" if isinstance(entry, Decimal) else entry for entry in row] for row in rows]


def counterexample(claim: Claim, example: Counterexample, formulas: Formulas) -> Iterator[Block]:
    predicate, sides = example.statement
    is_law = predicate in COMPOUND and predicate not in OPTIMA
    relevant = names_in(claim, sides)
    uses_laws = is_law or any(node.op in MOMENTS for node in claim.reachable(sides))
    moments = [each for each in law(claim) if uses_laws and each.sides[0].operands[0].value in relevant]
    terms = [*sides, *(moment.sides[1] for moment in moments)]
    relevant = names_in(claim, terms)  # A reader needs their values, to evaluate the terms.
    valueless = {symbol.name for symbol in claim.randoms if is_law or not any(map(claim.is_random, terms))}
    hypotheses = [
        each
        for each in claim.hypotheses
        if (names := names_in(claim, each.sides)) & relevant or (example.indices and not names)
        if uses_laws or each.predicate != Predicate.NORMAL
    ]
    relevant |= names_in(claim, (side for each in hypotheses for side in each.sides))
    relevant -= valueless - names_in(
        claim, (s for h in hypotheses if h.predicate not in COMPOUND for s in h.sides)
    )
    if predicate in OPTIMA:
        relevant -= {variable.value for variable in sides[1 : 1 + len(sides) // 2]}
    hypotheses = [each for each in hypotheses if not formulas.subscripts.is_hidden(each)]
    formulas.write_out_inverses(terms)
    yield from setting(claim, formulas, [*hypotheses, *moments], terms, "Hypotheses:")
    yield from _instance(claim, example, formulas, [name for name in claim.symbols if name in relevant])
    opening = "Every hypothesis holds, but" if hypotheses else "Then"
    numbers = [*map(_value, example.sides)]
    if example.flaw:
        yield Paragraph(opening, " ", flaw_words(example.statement, example.flaw, numbers, formulas))
    elif example.points:
        yield Paragraph("The claimed point", " and another that is allowed are" if numbers else " is")
        for point in example.points:
            yield doc.Equation(
                doc.Commas([_equation(formulas.term(v), at) for v, at in zip(sides[1:], point)])
            )
        tied = bool(numbers) and example.sides[0] == example.sides[1]
        yield Paragraph(opening, " ", optimum_words(example.statement, numbers, tied))
    else:
        yield Paragraph(opening)
        shown = [pair for pair in zip(sides, example.sides) if pair[0].op not in (Op.NUMBER, Op.ZEROS)]
        if shown:
            yield doc.Equation(doc.Commas([_equation(formulas.term(side), rows) for side, rows in shown]))
        yield Paragraph(_failure(example, formulas))


def _instance(claim: Claim, example: Counterexample, formulas: Formulas, names: list[str]) -> Iterator[Block]:
    """The sizes, the rows that the indices stand for, and the values. Data are set out as a table."""
    indices, table = _tabled(claim, example, formulas, names)
    chosen = [equals(formulas.symbols[name], size) for name, size in example.dims.items()]
    sizes = listed([*chosen, *(equals(own(name), row) for name, row in indices.items())])
    values = [_equation(formulas.symbols[name], example.values[name]) for name in names]
    if sizes or values:
        yield Paragraph("Take ", sizes, (", with" if sizes else "") if values or table else ".")
    if values:
        yield doc.Equation(doc.Commas(values))
    if table:
        yield table


def _tabled(
    claim: Claim, example: Counterexample, formulas: Formulas, names: list[str]
) -> tuple[dict[str, int], Table | None]:
    """The indices as the table numbers them, and the table. Its symbols are taken out of `names`."""
    indices, layout = dict(example.indices), formulas.subscripts.layout
    picked = {node.shape[0] for node in claim.reachable(example.statement.sides) if node.op == Op.ROW}
    rows = layout.shape[0] if layout else Size(0, (("n", 1),))
    columns = [name for name in names if claim.symbols[name].shape == (rows, ONE)]
    groups: dict[tuple[int, ...], list[int]] = {}
    if layout:
        for at, row in enumerate(example.values[layout.value]):
            groups.setdefault((row.index(Fraction(1)) + 1,), []).append(at)
        for members in groups.values():
            if example.indices.get("j", 0) - 1 in members:
                indices["j"] = members.index(example.indices["j"] - 1) + 1
        groups, labels, subscript = dict(sorted(groups.items())), "i", "ij"
    elif columns and rows in claim.axes:
        _, across, depth = (extent(size, example.dims) for size in claim.axes[rows])
        for at in range(extent(rows, example.dims)):
            groups.setdefault((at // depth // across + 1, at // depth % across + 1), []).append(at)
        labels, subscript = "ij", "ijk"
    elif columns and rows in picked and all(claim.symbols[name].shape[1] == ONE for name in names):
        groups = {(at + 1,): [at] for at in range(extent(rows, example.dims))}
        labels = subscript = "i"
    else:
        return indices, None
    names[:] = [name for name in names if name not in columns and not (layout and name == layout.value)]
    lower = doc.Product([*map(doc.Symbol, subscript)])
    header: list[Inline] = [
        *map(doc.Symbol, labels),
        *([doc.Symbol("n").sub(doc.Symbol("i"))] if layout else []),
    ]
    header += [doc.Script(as_entry(formulas.symbols[name]), lower) for name in columns]
    body: list[list[Inline]] = [
        [
            *label,
            *([len(members)] if layout else []),
            *(doc.Commas([_number(example.values[name][at][0]) for at in members]) for name in columns),
        ]
        for label, members in groups.items()
    ]
    return indices, Table(header, body, align="r" * len(header))


def _number(entry: Fraction | Decimal) -> Operand:
    if isinstance(entry, Decimal):
        return doc.Number(Fraction(entry), digits=len(entry.as_tuple().digits))
    return entry


def _value(rows: Rows) -> Operand:
    if len(rows) == len(rows[0]) == 1:
        return _number(rows[0][0])
    return Matrix([[*map(_number, row)] for row in rows])


def _equation(subject: Operand, rows: Rows) -> Relation:
    return Relation(subject, "≈" if isinstance(rows[0][0], Decimal) else "=", _value(rows))


def _fractions(rows: Rows) -> Sequence[Sequence[Fraction]]:
    return [[Fraction(entry) for entry in row] for row in rows]


def _failure(example: Counterexample, formulas: Formulas) -> Inline:
    statement = example.statement
    if statement.predicate == Predicate.EQUAL:
        return ["so the two sides differ."]
    is_ordering = statement.predicate in (Predicate.AT_LEAST, Predicate.GREATER)
    rounded = any(isinstance(rows[0][0], Decimal) for rows in example.sides)
    if not is_ordering or rounded or len(example.sides[0]) == 1:
        return ["so it is false that ", formulas.statement(statement), "."]
    if example.direction is None:
        return ["so their difference is not even symmetric."]
    left, right = map(_fractions, example.sides)
    entries = [entry for (entry,) in _fractions(example.direction)]
    numbered = list(enumerate(entries))
    form = sum(a * (left[i][j] - right[i][j]) * b for i, a in numbered for j, b in numbered)
    vector, difference = doc.Transpose(Matrix([entries])), formulas.spare("Δ", matrix=True)
    letter = formulas.spare("v", matrix=True)
    product = doc.Product([doc.Transpose(letter), difference, letter])
    return [
        ["so their difference ", difference, " is not positive "],
        "semidefinite: " if statement.predicate == Predicate.AT_LEAST else "definite: ",
        [equals(letter, vector), " gives ", Relation(equals(product, form), "<" if form else "≤", 0), "."],
    ]
