"""Assumptions as books state them: which hypotheses they stand for, and which of those are new."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from exactreg.derivation import wording
from exactreg.derivation.context import Context
from exactreg.derivation.mathematics import formulas_in
from exactreg.derivation.numbering import LABEL
from exactreg.errors import ExactregError
from exactreg.proof.conclusions import law
from exactreg.proof.language.abbreviations import typed_name
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.meaningful import as_hypothesis
from exactreg.proof.language.model import Model
from exactreg.proof.language.named import MODELS
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.splitting import comma_parts
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.indices import free_indices
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import MOMENTS, Op, Predicate, Statement, Term

_VERB = (
    r"(?:is|has|contains|includes)(?: an| of)? (full (?:column |row )?rank|positive (?:semi-?)?definite|"
    r"positive|invertible|nonsingular|symmetric|idempotent|orthogonal|diagonal|normal|intercept)"
)
_SYNONYMS = {"full_rank": "full_column_rank", "nonsingular": "invertible"}
_MOMENT = r"(E|Var|Cov)\s*[(\[]\s*(\w+(?:_\{\w+\})?)\s*(?:[|∣]\s*\w+\s*)?[)\]]\s*=(.*)"
_ROW = r"_(?:[ijk]{1,3}|\{[ijk]{1,3}\})$"
_OF_CHANCE = r"~|\\sim|\b(?:E|Var|Cov)\b"
# Most givens have none of these, and are spared a closer look.
_NOT_PLAIN = rf"intercept|\s(?:and|is|has)\s|\$|eps|ε|{_OF_CHANCE}"


def named(text: str) -> tuple[str, str]:
    """The name, which may be empty, and what is assumed."""
    text = LABEL.sub("", text).strip()
    found = re.fullmatch(r"([^:$\\=<>\[]*):(.*)", text, re.DOTALL)
    # The page numbers the assumptions, so a number is no name.
    return (re.sub(r"^\(?A?\d+\)?(?: |$)", "", found[1].strip()), found[2].strip()) if found else ("", text)


def has_words(text: str) -> bool:
    """Whether it is printed as typed. Otherwise it is a list of statements, as after `given`."""
    return len(wording.spans(text)) > 1 or not _is_statement(_as_called(text.rstrip(".")))


def formulas(text: str, line: int) -> list[str]:
    """What an assumption supposes, one statement at a time."""
    sources = [text.rstrip(".")]
    if has_words(text):
        spans = wording.spans(text)
        if any(wording.states(span.text) for span in spans[::2]):
            raise ExactregError(f"Line {line}: Put each relation of this assumption between dollars.")
        for at in range(1, len(spans) - 1, 2):  # As in "$X$ has full column rank".
            if found := re.match(rf" {_VERB}\b", spans[at + 1].text):
                spans[at] = spans[at]._replace(text=spans[at].text + found[0])
        sources = [span.text for span in spans if span.mark.startswith("$")]
    found_here = (_as_called(each) for source in sources for each in formulas_in(source))
    return [
        each
        for each in found_here
        if _is_statement(each) and not (has_words(text) and wording.is_beyond_claims(each))
    ]


def _is_statement(source: str) -> bool:
    return wording.states(source) or bool(re.search(r"\b(?:normal|intercept)\(", source))


def _as_called(source: str) -> str:
    """The words "X has full column rank" as full_column_rank(X)."""
    if not (found := re.fullmatch(rf"\$?([^\s$]+)\$? {_VERB}", source.strip())):
        return source
    words = re.sub("[ -]", "_", found[2].replace("semi-", "semi"))
    return f"{_SYNONYMS.get(words, words)}({found[1]})"


def _declare_moments(sources: Sequence[str], context: Context) -> None:
    """A symbol whose mean and covariance are both assumed is random, though its own line did not say so."""
    stated: dict[str, dict[str, str]] = {}
    for found in filter(
        None, (re.fullmatch(_MOMENT, plain(each).strip()) for each in sources if "=" in each)
    ):
        stated.setdefault(typed_name(found[2]), {})["mean" if found[1] == "E" else "cov"] = found[3]
    for name, moments in stated.items():
        spec = context.declarations.symbols.get(name)
        if spec and "shape" in spec and "random" not in spec and len(moments) == 2:
            context.make_random(name, **moments)


def give(text: str, line: int, context: Context) -> None:
    """A `given` line. What only repeats the model, such as E(eps) = 0, adds nothing to it."""
    if not re.search(_NOT_PLAIN, text):
        context.declare("given", text, line)
        return
    sources = [_as_called(each.strip("$ ")) for each in formulas_in(text.rstrip("."))]
    _declare_moments(sources, context)
    for source in sources:
        if not _repeats_the_model(source, line, context):
            context.declare("given", _as_hypothesis(source, line, context), line)


def _repeats_the_model(source: str, line: int, context: Context) -> bool:
    with suppress(ExactregError):
        scope = context.in_force(line)
        equations = [each for each in scope.statements(source) if each.predicate == Predicate.EQUAL]
        nodes = (node for each in equations for side in each.sides for node in side.walk())
        has_error = any(node.op == Op.NAME and node.value == "eps" for node in nodes)
        return (has_error or _has_moment(equations, scope)) and context.seems_true(source, line)
    return False


def _as_hypothesis(source: str, line: int, context: Context) -> str:
    """The claim language's own form of intercept(X), and of a normal distribution for each row."""
    if found := re.fullmatch(r"intercept\((.+)\)", source):
        scope, matrix = context.in_force(line), context.mathematics(found[1], line).shown
        if not isinstance(matrix, Term) or matrix.op != Op.NAME:
            raise ExactregError(f"Line {line}: Name one matrix, as in intercept(X).")
        rows, columns = map(spell_size, matrix.shape)
        name = "c_ones" if matrix.value == "X" else f"c_ones{matrix.value.replace('_', '')}"
        if name not in scope.symbols:
            context.declarations.model = scope.model
            context.declare("symbol", f"{name}: {columns} x 1", line)
        return f"{matrix.value}*{name} = ones({rows})"
    if found := re.fullmatch(r"\s*(\w+)(_\{?ij?k?\}?)\s*[~∼]\s*N\s*\((.*)\)\s*", plain(source)):
        row, moments = found[1] + found[2], comma_parts(found[3])
        if len(moments) != 2 or any(
            context.fails(f"{op}({row}) = {v}", line) for op, v in zip(("E", "Var"), moments)
        ):
            raise ExactregError(f"Line {line}: This is not the mean and the variance that were declared.")
        return f"normal({found[1]})"
    return source


class Stated(NamedTuple):
    """One formula of an assumption: how to print it, and the hypotheses that it stands for."""

    shown: object
    covered: Sequence[Statement]
    is_row_variance: bool = False  # Then the page must add that the rows are uncorrelated.


def assumed(supposed: Mapping[int, Sequence[str]], context: Context) -> dict[int, list[Stated]]:
    """Put the formulas of each line in force."""
    sources = [(line, source) for line, each in supposed.items() for source in each]
    _declare_moments([source for _, source in sources], context)
    # Nothing can be said of chance once a hypothesis restricts what is random, so that comes first.
    in_order = sorted(sources, key=lambda pair: not re.search(_OF_CHANCE, pair[1]))
    found = {(line, source): list(_in_force(source, line, context)) for line, source in in_order}
    return {line: [s for source in each for s in found[line, source]] for line, each in supposed.items()}


def _in_force(source: str, line: int, context: Context) -> Iterator[Stated]:
    if source.startswith("intercept("):
        source = _as_hypothesis(source, line, context)
    scope = context.in_force(line)
    statements: tuple[Statement, ...] = ()
    with suppress(ExactregError):  # Some hypotheses, such as normal(y), cannot be read until they are given.
        statements = scope.statements(source)
    moment = re.fullmatch(_MOMENT, plain(source).strip())
    if _has_moment(statements, scope) or _repeats_the_model(source, line, context):
        # Moments are declared with their symbol, so this must follow from that.
        if not _is_as_declared(source, statements, scope):
            context.require(source, line)
        covered = _moments_fixed_by(source, statements, scope)
        is_row_variance = bool(covered and moment and moment[1] != "E" and re.search(_ROW, moment[2]))
        yield Stated(context.mathematics(source, line).shown, covered, is_row_variance)
        return
    if moment and not scope.randoms and not statements:
        raise ExactregError(
            f"Line {line}: Give both the mean and the covariance, as in 'y: n x 1, mean X*beta, cov V'."
        )
    meanings = [_as_property(each) for each in statements]
    if not (meanings and all(each in scope.hypotheses for each in meanings)):
        is_reworded = len(meanings) == 1 and meanings[0] != statements[0]
        hypothesis = scope.worded(meanings[0]) if is_reworded else _as_hypothesis(source, line, context)
        context.declare("given", hypothesis, line)
        meanings = list(context.in_force(line).given[len(scope.given) :])
        if wording.is_about_chance(source):
            # A distribution is accepted only where it repeats the declared moments.
            moments = [each for each in law(scope) if each.sides[0].operands == meanings[0].sides]
            covered = [*meanings, *moments] if hypothesis == source else []
            yield Stated(context.mathematics(source, line).shown, covered)
            return
    if not meanings:  # Such as i != j, which holds only in the steps that have both.
        yield Stated(source.replace("!=", "≠"), [])
    is_about_rows = any(free_indices(side, {}) for each in meanings for side in each.sides)
    if statements and not is_about_rows and all(each.sides[-1].op != Op.ONES for each in meanings):
        yield Stated(context.mathematics(source, line).shown, meanings)
    else:
        yield from (Stated(each, [each]) for each in meanings)


def _has_moment(statements: Sequence[Statement], scope: Claim) -> bool:
    return any(node.op in MOMENTS for each in statements for node in scope.reachable(each.sides))


def _as_property(statement: Statement) -> Statement:
    """rank(X) = k is how books say that X has full column rank."""
    match statement:
        case Statement(Predicate.EQUAL, (Term(op=Op.RANK, operands=(matrix,)), Term(op=Op.NAME, value=size))):
            if matrix.shape[1].multiples == ((size, 1),) and not matrix.shape[1].constant:
                return Statement(Predicate.FULL_COLUMN_RANK, (matrix,))
    return statement


def _moments_fixed_by(source: str, statements: Sequence[Statement], scope: Claim) -> list[Statement]:
    """The declared mean or covariance that a true equation says in another form, as E(eps) = 0 does."""
    found = re.fullmatch(_MOMENT, plain(source).strip())
    if not found or len(statements) != 1:
        return [each for each in statements if each in law(scope)]
    if any(node.op in MOMENTS for node in scope.reachable(statements[0].sides[1:])):
        return []
    name = re.sub(_ROW, "", found[2])
    with suppress(ExactregError):
        subject = Parser(name, scope.namespace.without()).term()
        # This is the random symbol that the name is, or differs from by something fixed.
        model = Model(scope.namespace, dict(scope.let), [])
        (symbol,) = as_hypothesis(Statement(Predicate.NORMAL, (subject,)), model).sides
        moment = shapes.unary(Op.E if found[1] == "E" else Op.VAR, symbol)
        fixed = [each for each in law(scope) if each.sides[0] == moment]
        # The variance of one row gives the covariance only if the rows are uncorrelated.
        is_partial = found[1] != "E" and name != found[2] and not _is_by_rows(symbol.value, scope)
        return [] if is_partial else fixed
    return []


def _is_as_declared(source: str, statements: Sequence[Statement], scope: Claim) -> bool:
    """Whether it reads as the very mean or variance that its symbol was declared with, and needs no proof."""
    found = re.fullmatch(_MOMENT, plain(source).strip())
    moments = _specs(scope).get(found[2], {}).get("random") if found and re.search(_ROW, found[2]) else None
    if not (found and isinstance(moments, Mapping)):
        return all(each in law(scope) for each in statements)
    value = moments.get("mean") if found[1] == "E" else moments.get("var", moments.get("cov"))
    with suppress(ExactregError):
        return scope.statements(f"{found[1]}({found[2]}) = {value}") == tuple(statements)
    return False


def _specs(scope: Claim) -> dict[str, Mapping[str, object]]:
    own = cast(Mapping[str, Mapping[str, object]], scope.declared["symbols"])
    return {**(MODELS[scope.model].symbols if scope.model else {}), **own}


def _is_by_rows(name: str, scope: Claim) -> bool:
    return scope.model == "oneway" or any(key != name == re.sub(_ROW, "", key) for key in _specs(scope))
