"""A derivative as a term without it, by the product and chain rules."""

from collections.abc import Callable, Mapping

from exactreg.proof.evidence.undefined import OversizedError, UnsupportedError
from exactreg.proof.syntax.shapes import multiplied, number, quotient, unary
from exactreg.proof.syntax.terms import MOMENTS, ONE, Index, Op, Term, reachable
from exactreg.proof.syntax.theory import Theory

_MAX_NODES = 5_000  # Each derivative of a derivative is several times longer.
_MAX_ORDER = 4


class Derivatives:
    def __init__(self, claim: Theory) -> None:
        self._claim = claim
        self._written: dict[int, tuple[Term, Term]] = {}
        self._gradients: dict[tuple[int, str], Term] = {}
        self._indices = 0

    def gradient(self, body: Term, variable: Term) -> Term:
        term = Term(Op.DIFF, (body, variable), variable.shape)
        return self._gradients.setdefault((id(body), variable.value), term)

    def written_out(self, term: Term) -> Term:
        """A DIFF as a sum, over the entries of its variable, of the slopes along each."""
        if id(term) not in self._written:
            body, variable = term.operands
            orders: dict[Term, int] = {}
            for node in self._claim.reachable([term]):
                named = node.op == Op.NAME and node.value in self._claim.let
                parts = [self._claim.let[node.value]] if named else node.operands
                orders[node] = max((orders[part] for part in parts), default=0) + (node.op == Op.DIFF)
            if orders[term] > _MAX_ORDER:
                raise UnsupportedError(term, f"Derivatives are evaluated up to order {_MAX_ORDER}.")
            self._indices += 1
            indices = [Index(f"{axis} {self._indices}", size) for axis, size in zip("rc", variable.shape)]
            row, column = (
                number(1) if index.size == ONE else Term(Op.ROW, (), (index.size, ONE), (index,))
                for index in indices
            )
            step = row if variable.shape[1] == ONE else multiplied([row, unary(Op.TRANSPOSE, column)])
            slope = _Slopes(self._claim, variable, step, self.written_out).of(body) or number(0)
            total = Term(Op.SUM, (multiplied([step, slope]),), term.shape, tuple(indices))
            # The derivative has no value where the function has none.
            needed = multiplied([body, Term(Op.ZEROS, (), term.shape)])
            self._written[id(term)] = term, _added(term, [total, needed])
        return self._written[id(term)][1]


class _Slopes:
    """Derivatives in one direction. None stands for zero."""

    def __init__(self, claim: Theory, variable: Term, step: Term, opened: Callable[[Term], Term]) -> None:
        self._let: Mapping[str, Term] = claim.let
        self._variable, self._step, self._opened = variable, step, opened
        laws = [each for symbol in claim.randoms for each in (symbol.mean, symbol.cov) if each]
        randoms = [claim.leaves[symbol.name] for symbol in claim.randoms]
        self._moves_law = variable in (*randoms, *reachable(laws, claim.let))
        self._known: dict[int, Term | None] = {}

    def of(self, term: Term) -> Term | None:
        if id(term) not in self._known:
            if len(self._known) > _MAX_NODES:
                raise OversizedError(term)
            self._known[id(term)] = self._differentiate(term)
        return self._known[id(term)]

    def _differentiate(self, term: Term) -> Term | None:
        op, operands = term.op, term.operands
        if op == Op.NAME and term.value in self._let:
            return self.of(self._let[term.value])
        if op == Op.NAME:
            return self._step if term == self._variable else None
        if op == Op.DIFF:
            return self.of(self._opened(term))
        if op in MOMENTS and self._moves_law:
            raise UnsupportedError(term, "A moment cannot be differentiated by a parameter of the law.")
        slopes = [self.of(operand) for operand in operands]
        changes = [(at, slope) for at, slope in enumerate(slopes) if slope]
        if not changes:
            return None
        first, slope = operands[0], changes[-1][1]
        match op:
            case Op.ADD:
                return _added(term, [each for _, each in changes])
            case Op.NEG | Op.TRANSPOSE | Op.TRACE | Op.SUM | Op.E:
                return term._replace(operands=(slope,))
            case Op.HSTACK | Op.VSTACK:
                blocks = (each or Term(Op.ZEROS, (), old.shape) for each, old in zip(slopes, operands))
                return term._replace(operands=tuple(blocks))
            case Op.MUL | Op.COV:
                products = [(*operands[:at], each, *operands[at + 1 :]) for at, each in changes]
                return _added(term, [term._replace(operands=each) for each in products])
            case Op.VAR:
                pairs = (slope, first), (first, slope)
                return _added(term, [Term(Op.COV, pair, term.shape) for pair in pairs])
            case Op.POWER:
                powers = [term._replace(value=exponent) for exponent in range(term.value)]
                parts = [multiplied([left, slope, right]) for left, right in zip(powers, powers[::-1])]
                return _added(term, parts) if parts else None
            case Op.DIV:
                parts = [unary(Op.NEG, multiplied([term, each])) if at else each for at, each in changes]
                return quotient(_added(term, parts), operands[1])
            case Op.INV:
                return unary(Op.NEG, multiplied([term, slope, term]))
            case Op.DET:
                return multiplied([term, unary(Op.TRACE, multiplied([unary(Op.INV, first), slope]))])
            case Op.SQRT:
                return quotient(slope, multiplied([number(2), term]))
            case Op.LOG:
                return quotient(slope, first)
            case Op.EXP:
                return multiplied([term, slope])
            case _:
                raise UnsupportedError(term, f"The derivative of {op} cannot be evaluated.")


def _added(like: Term, parts: list[Term]) -> Term:
    return Term(Op.ADD, tuple(parts), like.shape) if parts[1:] else parts[0]
