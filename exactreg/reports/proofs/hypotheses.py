"""What a verdict takes for granted: sizes, hypotheses and definitions."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from exactreg.document import Block, Inline, Paragraph, Relation, Symbol
from exactreg.proof.conclusions import law
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import named_model
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Predicate, Shape, Statement, Term
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.formulas import Formulas


def names_in(claim: Claim, terms: Iterable[Term]) -> set[str]:
    return {node.value for node in claim.reachable(list(terms)) if node.op == Op.NAME}


def _is_intercept(statement: Statement) -> bool:
    """Whether it reads X*c = ones(n)."""
    product, ones = statement.sides[0], statement.sides[-1]
    is_product = product.op == Op.MUL and [factor.op for factor in product.operands] == [Op.NAME, Op.NAME]
    equals_ones = statement.predicate == Predicate.EQUAL and ones.op == Op.ONES
    return equals_ones and is_product and product.operands[0].shape[1] != ONE


def setting(
    claim: Claim,
    formulas: Formulas,
    hypotheses: Sequence[Statement],
    terms: Iterable[Term],
    label: str,
    functions: Sequence[Relation] = (),
) -> Iterator[Block]:
    """The hypotheses, and the sizes and definitions of every name in them or in `terms`."""
    laws = [each for each in hypotheses if each in law(claim)]
    stated = [each for each in hypotheses if each not in laws and not formulas.subscripts.is_hidden(each)]
    names = names_in(claim, [*terms, *(side for statement in hypotheses for side in statement.sides)])
    sentences: list[Inline] = [sizes] if (sizes := size_words(claim, formulas, names)) else []
    if words := [*(hypothesis_words(formulas, statement) for statement in stated), *formulas.laws(laws)]:
        sentences.append([label, " ", words[0], [["; ", each] for each in words[1:]], "."])
    if sentences:
        yield Paragraph(sentences[0], [[" ", sentence] for sentence in sentences[1:]])
    names = {name for name in names if formulas.is_named(claim.leaves[name])}
    counts = [name for name in claim.let if name in names and counts_rows(claim, name)]
    sentences = [[group_size(formulas, name), "."] for name in counts]
    others = [formulas.definition(name) for name in claim.let if name in names and name not in counts]
    if defined := [*others, *functions]:
        sentences.append(["By definition, ", listed(defined), "."])
    if sentences:
        yield Paragraph(sentences[0], [[" ", sentence] for sentence in sentences[1:]])


def counts_rows(claim: Claim, name: str) -> bool:
    """Whether it is the n_i of the one-way model, which is defined as a sum of ones."""
    return claim.model == "oneway" and name == "n_i" and claim.let[name] == _group_sizes()


@cache
def _group_sizes() -> Term:
    return named_model("oneway").let["n_i"]


def group_size(formulas: Formulas, name: str) -> Inline:
    return ["Group ", Symbol("i", role="label"), " has ", formulas.definition(name).left, " observations"]


def hypothesis_words(formulas: Formulas, statement: Statement, subject_first: bool = True) -> Inline:
    shown = formulas.assumption(statement, subject_first)
    return ["the model has an intercept: ", shown] if _is_intercept(statement) else shown


def size_words(claim: Claim, formulas: Formulas, names: set[str]) -> list[Inline]:
    by_shape: dict[Shape, list[Inline]] = {}
    for name, symbol in claim.symbols.items():
        if name in names and not (formulas.subscripts.layout or claim.axes):  # A layout's subscripts say all.
            by_shape.setdefault(symbol.shape, []).append(formulas.symbols[name])
    clauses = []
    for shape, symbols in by_shape.items():
        verb, scalars = (" is ", "a scalar") if len(symbols) == 1 else (" are ", "scalars")
        size = scalars if shape == SCALAR else [formulas.size(shape[0]), " by ", formulas.size(shape[1])]
        clauses.append([listed(symbols), verb, size])
    return ["Here ", listed(clauses, ", and " if len(clauses) > 1 else ""), "."] if clauses else []
