"""The worked numbers that end a derivation: formula, substitution, result."""

from collections.abc import Iterable, Iterator, Sequence

from exactreg.derivation import moments
from exactreg.derivation.arranging import names_in
from exactreg.derivation.binding import bindings, predictors
from exactreg.derivation.evaluating import FitEvaluator, holds
from exactreg.derivation.parts import Declared, Part, Prose, Section, Worked
from exactreg.derivation.reading import Passage, terms_in
from exactreg.document import Code
from exactreg.errors import ExactregError
from exactreg.models.core.linear import LinearPredictor
from exactreg.models.estimators.fits import RestrictedFit
from exactreg.proof.conclusions import Checked
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.indices import entry_parts
from exactreg.proof.syntax.shapes import ZERO, at_least
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import (
    LAWS,
    MOMENTS,
    ONE,
    SCALAR,
    Op,
    Predicate,
    Statement,
    Term,
    dimension,
)

# A result with more rows of data than the first, or a square one with more than the second, is cut short.
MOST_ROWS, MOST_SQUARE = 16, 6
_ROWS = dimension("n")
_LEFT_OUT = ", so the lines that need it are left out."
_MEANINGS = {
    "X1": " is every column of the design but the last",
    "X2": " is the last column of the design",
    "u": " picks out the first row",
    "x0": " holds the regressors of the first row",
    "t_c": " is the critical value for 95% intervals",
}


def worked_example(
    proved: Iterable[tuple[Passage, Sequence[Checked]]], earlier: Sequence[Part], fit: LinearPredictor
) -> list[Part]:
    lines = [(p.part, p.scope, p, proofs) for p, proofs in proved if isinstance(p.part, Worked) and p.scope]
    if not lines:
        raise ExactregError("This derivation has no 'worked' line, so it has no use for data.")
    needed = dict.fromkeys(name for part, claim, *_ in lines for name in _needed(claim, part))
    wanted = [name for part, claim, _, proofs in lines for name in _tested(claim, part, proofs)]
    from_sums = moments.evaluator_for(fit, needed)
    is_grouped = any(claim.model == "oneway" for _, claim, *_ in lines)
    values = {} if from_sums else bindings(fit, needed, wanted, is_grouped)
    declared = (part for part in earlier if isinstance(part, Declared))
    told = {name: part.claim.let[name] for part in declared for name in part.definitions}
    parts: list[Part] = [
        Section("Worked numbers"),
        Declared(lines[0][1]),
        _introduction(fit, list(values or needed)),
    ]
    evaluator = None
    optional = {each for _, _, passage, _ in lines for each in passage.conditions}
    unmet: dict[Statement, Claim] = {}
    for part, claim, passage, proofs in lines:
        with within(f"In the worked line {passage.line}"):
            if evaluator is None or evaluator.claim is not claim:
                evaluator = from_sums(claim, fit, needed) if from_sums else FitEvaluator(claim, values)
                _require_givens(evaluator, [each for each in claim.hypotheses if each not in optional])
            if failed := [each for each in passage.conditions if not holds(each, evaluator)]:
                unmet |= dict.fromkeys(failed, claim)
                continue
            _require_givens(evaluator, [h for proof in proofs for h in proof.hypotheses if h in optional])
            _require_intercept(claim, part, fit)
            _require_no_intercept(claim, fit)
            _require_provisos(evaluator, part, proofs)
            _require_equal_sides(evaluator, part, proofs, fit)
            if (name := _symbol(part).value) in claim.let and claim.let[name] == part.formula:
                told[name] = claim.let[name]
            names = names_in(claim, part)
            new = {name: term for name, term in claim.let.items() if name in names and told.get(name) != term}
            told |= new
            parts.append(Declared(claim, definitions=list(new)))
            parts += _worked(part, evaluator)
    for condition, claim in unmet.items():
        parts += [Declared(claim), Prose(["These data do not have ", condition, _LEFT_OUT])]
    return parts


def _symbol(part: Worked) -> Term:
    assert isinstance(part.symbol, Term)
    return part.symbol


def _formula(part: Worked) -> Term:
    return part.formula or _symbol(part)


def _needed(claim: Claim, part: Worked) -> list[str]:
    """The formula's symbols. The data on its left side count too, as an assumption may be about them."""
    names = names_in(claim, _formula(part)) | (names_in(claim, part.symbol) & {"X", "y"})
    return [name for name in claim.symbols if name in names]


def _tested(claim: Claim, part: Worked, proofs: Sequence[Checked]) -> list[str]:
    """The symbols in the line, and in whatever its proof assumed."""
    names = names_in(claim, [part, [each.sides for proof in proofs for each in proof.hypotheses]])
    return [name for name in claim.symbols if name in names]


def _introduction(fit: LinearPredictor, needed: Sequence[str]) -> Prose:
    pieces: list[object] = ["The fit", *([" of ", Code(fit.formula)] if fit.formula else [])]
    pieces.append(f" has {fit.nobs:,} rows and the columns {', '.join(fit.problem.names)}.")
    for name in (name for name in _MEANINGS if name in needed):
        pieces += [" Here ", Term(Op.NAME, (), SCALAR, name), _MEANINGS[name], "."]
    if "R" in needed:
        stated = ", ".join(fit.restrictions.lines) if isinstance(fit, RestrictedFit) else ""
        pieces.append(f" The restrictions say that {stated or 'the last coefficient is zero'}.")
    if "phi" in needed:
        pieces.append(f" The covariance is {fit.sandwich.kind if fit.sandwich else 'HC0'}.")
    positions = predictors(fit, needed)
    meanings = {name: fit.problem.names[at] for name, at in positions.items() if name[0] == "x"}
    if meanings:
        meanings["y"] = fit.problem.response_name + " less the offset" * bool(fit.problem.offsets)
    for name, meaning in meanings.items():
        if name != meaning:
            pieces += [" Here ", Term(Op.NAME, (), SCALAR, name), f" stands for {meaning}."]
    return Prose([*pieces, " Each result comes from exact values, not the rounded ones." * bool(meanings)])


def _is_testable(statement: Statement, evaluator: FitEvaluator) -> bool:
    nodes = list(evaluator.claim.reachable(statement.sides))
    names = {node.value for node in nodes if node.op == Op.NAME}
    is_about_chance = statement.predicate in LAWS or any(node.op in MOMENTS for node in nodes)
    return names <= evaluator.names and not is_about_chance


def _require_givens(evaluator: FitEvaluator, givens: Iterable[Statement]) -> None:
    """What is assumed of the bound symbols must hold for the data."""
    worded = evaluator.claim.worded
    for statement in givens:
        with within(f"The assumption {worded(statement)} cannot be tested"):
            is_broken = _is_testable(statement, evaluator) and not holds(statement, evaluator)
        if is_broken:
            raise ExactregError(f"The data do not meet the assumption {worded(statement)}.")


def _require_provisos(evaluator: FitEvaluator, part: Worked, proofs: Sequence[Checked]) -> None:
    """Check the sizes of the left side, which is not evaluated, and the provisos of its proof."""
    for node in evaluator.claim.reachable([_symbol(part)]):
        if not all(at_least(size, ONE) for size in node.shape):
            evaluator.shape(node)
    worded = evaluator.claim.worded
    for proviso in (proviso for proof in proofs for proviso in proof.provisos):
        is_inverse, subject = proviso.predicate == Predicate.INVERTIBLE, worded(proviso.sides[0])
        if not _is_testable(proviso, evaluator):
            need = f"{subject} to have an inverse" if is_inverse else worded(proviso)
            raise ExactregError(f"It needs {need}, which the data cannot show.")
        if not holds(proviso, evaluator):
            fault = f"{subject} has no inverse" if is_inverse else f"{worded(proviso)} fails"
            raise ExactregError(f"For these data, {fault}.")


def _require_equal_sides(
    evaluator: FitEvaluator, part: Worked, proofs: Sequence[Checked], fit: LinearPredictor
) -> None:
    """Where the line rests on an assumption such as y = Xc, with c unknown, the line itself is tested."""
    untested = [each for proof in proofs for each in proof.hypotheses if not _is_testable(each, evaluator)]
    if fit.problem.intercept is not None:
        untested = [each for each in untested if not _is_intercept(each, evaluator)]
    untested = [each for each in untested if not _is_about_a_parameter(each, evaluator)]
    if not untested:
        return
    equation = Statement(Predicate.EQUAL, (_symbol(part), _formula(part)))
    assumed = " or ".join(map(evaluator.claim.worded, untested))
    if not _is_testable(equation, evaluator):
        raise ExactregError(f"The data can test neither the line nor its assumption {assumed}.")
    if not holds(equation, evaluator):
        raise ExactregError(f"Its two sides differ, so the data do not meet the assumption {assumed}.")


def _is_about_a_parameter(statement: Statement, evaluator: FitEvaluator) -> bool:
    """Whether it says only that an unknown scalar, such as sigma, is positive. No data contradict that."""
    subject, *others = statement.sides
    is_sign = statement.predicate == Predicate.POSITIVE or (
        statement.predicate == Predicate.GREATER and others == [ZERO]
    )
    return is_sign and subject.shape == SCALAR and subject.value in evaluator.claim.symbols


def _is_intercept(statement: Statement, evaluator: FitEvaluator) -> bool:
    """Whether it says only that some combination of the columns is ones."""
    unknowns = evaluator.claim.symbols.keys() - evaluator.names
    return spell(statement) in {f"X*{name} = ones(n)" for name in unknowns}


def _require_intercept(claim: Claim, part: Worked, fit: LinearPredictor) -> None:
    nodes = claim.reachable(list(terms_in(part)))
    centres = any(n.op == Op.ONES or (n in claim.typed and claim.typed[n].kind == "mean") for n in nodes)
    if centres and fit.problem.intercept is None:
        raise ExactregError("It measures from the mean, which needs a model with an intercept.")


def _require_no_intercept(claim: Claim, fit: LinearPredictor) -> None:
    """A mean that is one multiple of x is a line through the origin."""
    nodes = list(claim.reachable([each.mean for each in claim.randoms if each.name == "y" and each.mean]))
    is_proportional = "x" in names_in(claim, nodes) and all(node.op != Op.ADD for node in nodes)
    if is_proportional and fit.problem.intercept is not None:
        raise ExactregError(
            "Its line goes through the origin, so fit one with no intercept, as in y ~ 0 + x."
        )


def _worked(part: Worked, evaluator: FitEvaluator) -> Iterator[Part]:
    formula = _formula(part)
    value = evaluator.value(formula)
    most = MOST_SQUARE if formula.shape == (_ROWS, _ROWS) else MOST_ROWS
    kept = [min(count, most) if size == _ROWS else count for size, count in zip(formula.shape, value.shape)]
    result = Term(Op.NUMBER, (), formula.shape, value.take(range(kept[0]), range(kept[1])).tolist())
    if tuple(kept) != value.shape:
        sides = " and ".join(word for word, size in zip(("rows", "columns"), formula.shape) if size == _ROWS)
        defined = [" = ", part.formula] if part.formula else []
        yield Prose([f"The first {most} {sides} of ", part.symbol, *defined, " are"])
        yield Worked(None, None, None, result)
    else:
        substituted = _substituted(formula, evaluator)
        yield Worked(part.symbol, part.formula, substituted if substituted.operands else None, result)


def _substituted(term: Term, evaluator: FitEvaluator) -> Term:
    """The term with numbers for its parts. Sums over the rows, such as X'X, are taken whole."""
    operands = _runs(term) if term.op == Op.MUL else term.operands
    if term.op == Op.NUMBER:
        return term
    is_whole = term.op in (Op.SUM, Op.DIFF) or entry_parts(term)
    if is_whole or not operands or any(_ROWS in operand.shape for operand in operands):
        return Term(Op.NUMBER, (), term.shape, evaluator.value(term).tolist())
    return term._replace(operands=tuple(_substituted(operand, evaluator) for operand in operands))


def _runs(product: Term) -> Sequence[Term]:
    """The factors, with each run that sums over the rows made one."""
    runs: list[Term] = []
    run: list[Term] = []
    for factor in product.operands:
        run.append(factor)
        if factor.shape[1] != _ROWS and (len(run) == 1 or factor.shape != SCALAR):
            runs.append(Term(Op.MUL, tuple(run), (run[0].shape[0], factor.shape[1])) if run[1:] else factor)
            run = []
    return () if run or len(runs) == 1 else runs
