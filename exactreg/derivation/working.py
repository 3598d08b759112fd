"""The worked numbers that end a derivation: formula, substitution, result."""

from collections.abc import Iterator, Sequence

from exactreg.derivation.arranging import names_in
from exactreg.derivation.binding import bindings
from exactreg.derivation.evaluating import Evaluator
from exactreg.derivation.parts import Declared, Part, Prose, Section, Worked
from exactreg.derivation.reading import Passage, terms_in
from exactreg.errors import ExactregError
from exactreg.models.fit import Fit
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.declarations import within
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import SCALAR, Term, dimension

# A result with more rows of data than the first, or a square one with more than the second, is cut short.
MOST_ROWS, MOST_SQUARE = 16, 6
_ROWS = dimension("n")
_MEANINGS = {
    "X1": " is every column of the design but the last",
    "X2": " is the last column of the design",
    "u": " picks out the first row",
}


def worked_example(passages: Sequence[Passage], earlier: Sequence[Part], fit: Fit) -> list[Part]:
    lines = [(p.part, p.scope, p.line) for p in passages if isinstance(p.part, Worked) and p.scope]
    if not lines:
        raise ExactregError("This derivation has no 'worked' line, so it has no use for data.")
    needed = {
        n: None for part, claim, _ in lines for n in claim.symbols if n in names_in(claim, _formula(part))
    }
    values = bindings(fit, needed)
    told = {name for part in earlier if isinstance(part, Declared) for name in part.definitions}
    parts: list[Part] = [Section("Worked numbers"), Declared(lines[0][1]), _introduction(fit, list(needed))]
    evaluator = None
    for part, claim, line in lines:
        with within(f"In the worked line {line}"):
            if evaluator is None or evaluator.claim is not claim:
                evaluator = Evaluator(claim, values)
                _require_givens(evaluator, set(values))
            _require_intercept(claim, part, fit)
            told.add(part.symbol.value)
            names = names_in(claim, _formula(part)) - told
            told |= names
            parts.append(Declared(claim, definitions=[name for name in claim.let if name in names]))
            parts += _worked(part, evaluator)
    return parts


def _formula(part: Worked) -> Term:
    return part.formula or part.symbol


def _introduction(fit: Fit, needed: Sequence[str]) -> Prose:
    model = f" of {fit.formula}" if fit.formula else ""
    pieces: list[object] = [
        f"The fit{model} has {fit.nobs:,} rows and the columns {', '.join(fit.problem.names)}."
    ]
    for name in (name for name in _MEANINGS if name in needed):
        pieces += [" Here ", Term("name", (), SCALAR, name), _MEANINGS[name], "."]
    return Prose(pieces)


def _require_givens(evaluator: Evaluator, bound: set[str]) -> None:
    """The equations and inequalities assumed of the bound symbols must hold for the data."""
    claim = evaluator.claim
    for statement in claim.hypotheses:
        names = names_in(claim, statement) - claim.let.keys()
        if names <= bound | evaluator.dims.keys() and evaluator.refutes(statement):
            raise ExactregError(f"The data do not meet the assumption {spell(statement)}.")


def _require_intercept(claim: Claim, part: Worked, fit: Fit) -> None:
    centres = any(node.op == "ones" for node in claim.reachable(list(terms_in(part))))
    if centres and fit.problem.intercept is None:
        raise ExactregError("It measures from the mean, which needs a model with an intercept.")


def _worked(part: Worked, evaluator: Evaluator) -> Iterator[Part]:
    formula = _formula(part)
    value = evaluator.value(formula)
    most = MOST_SQUARE if formula.shape == (_ROWS, _ROWS) else MOST_ROWS
    kept = [min(count, most) if size == _ROWS else count for size, count in zip(formula.shape, value.shape)]
    result = Term("values", (), formula.shape, value.take(range(kept[0]), range(kept[1])).tolist())
    if tuple(kept) != value.shape:
        sides = " and ".join(word for word, size in zip(("rows", "columns"), formula.shape) if size == _ROWS)
        defined = [" = ", part.formula] if part.formula else []
        yield Prose([f"The first {most} {sides} of ", part.symbol, *defined, " are"])
        yield Worked(None, None, None, result)
    else:
        substituted = _substituted(formula, evaluator)
        yield Worked(part.symbol, part.formula, substituted if substituted.operands else None, result)


def _substituted(term: Term, evaluator: Evaluator) -> Term:
    """The term with numbers for its parts. Sums over the rows, such as X'X, are taken whole."""
    operands = _runs(term) if term.op == "mul" else term.operands
    if term.op == "number":
        return term
    if not operands or any(_ROWS in operand.shape for operand in operands):
        return Term("values", (), term.shape, evaluator.value(term).tolist())
    return term._replace(operands=tuple(_substituted(operand, evaluator) for operand in operands))


def _runs(product: Term) -> Sequence[Term]:
    """The factors, with each run that sums over the rows made one."""
    runs: list[Term] = []
    run: list[Term] = []
    for factor in product.operands:
        run.append(factor)
        if factor.shape[1] != _ROWS and (len(run) == 1 or factor.shape != SCALAR):
            runs.append(Term("mul", tuple(run), (run[0].shape[0], factor.shape[1])) if run[1:] else factor)
            run = []
    return () if run or len(runs) == 1 else runs
