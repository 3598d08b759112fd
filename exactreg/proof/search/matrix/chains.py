"""Chains of equalities, grown from both ends with one reason a line until the ends meet."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce

from exactreg.proof.kernel.meaning import ZERO, Fact
from exactreg.proof.kernel.polynomials import Monomial, Rational
from exactreg.proof.search.matrix.rewriting import Rewrite, Rewriter, Rule, SortKey
from exactreg.proof.search.matrix.words import Context, holds_abbreviation
from exactreg.proof.search.steps import ProofStep, Shown, Side, equation, holds_polynomial, shown
from exactreg.proof.syntax.terms import Op, Predicate, Shape, Statement, Term

Use = tuple[Rational, Rule, Context]
Link = tuple[list[Use], Shown]


class End:
    """A side of an equation, and the lines that it has been rewritten to."""

    def __init__(self, start: Side) -> None:
        self.start = shown(start)
        self.links: list[Link] = []

    @property
    def last(self) -> Shown:
        return self.links[-1][1] if self.links else self.start

    def multiply_out(self) -> None:
        if not _is_flat(self.last.term):
            self.links.append(([], shown(self.last.value)))

    def rewrite(self, moves: dict[Monomial, Rewrite]) -> None:
        line = self.last.value
        kept = [item for item in line.terms.items() if item[0] not in moves]
        new = [(m, line.terms[old] * c) for old, move in moves.items() for m, c in move.result]
        uses = [(line.terms[old], move.rule, move.context) for old, move in moves.items()]
        self.multiply_out()
        self.links.append((uses, shown(line.algebra.collect(line.shape, kept + new))))


def _is_flat(term: Term, inside: bool = False) -> bool:
    """Whether a term is already a sum of plain products, so that multiplying out would show nothing."""
    match term.op:
        case Op.ADD | Op.NEG:
            return not inside and all(_is_flat(part, part.op != Op.NEG) for part in term.operands)
        case Op.MUL | Op.TRACE:
            return all(_is_flat(part, True) for part in term.operands)
        case Op.DIV:
            return _is_flat(term.operands[0], True)
        case Op.TRANSPOSE | Op.POWER:
            base = term.operands[0]
            return base.op in (Op.NAME, Op.ONES, Op.INV, Op.PINV) and not holds_polynomial(base)
        case Op.NAME if holds_polynomial(term):
            return not inside or len(term.value.terms) == 1
    return term.op not in (Op.HSTACK, Op.VSTACK)


def differing(left: End, right: End) -> list[tuple[End, list[Monomial]]]:
    """Each end with its monomials that the other does not match."""
    difference = (left.last.value - right.last.value).terms
    return [(end, [m for m in end.last.value.terms if m in difference]) for end in (left, right)]


def advance(left: End, right: End, rewriter: Rewriter, move_of: Callable[[Monomial], Rewrite | None]) -> bool:
    """Apply one rule throughout one end. Any rule goes before opening an abbreviation."""
    options = [
        (end, moves)
        for end, monomials in differing(left, right)
        if (moves := {m: move for m in monomials if (move := move_of(m))})
    ]
    if not options:
        return False
    key = rewriter.ordering.key

    def urgency(monomial: Monomial, rule: Rule) -> tuple[bool, bool, SortKey]:
        return (False, _renames(rule), key(rule.lead)) if rule.unfolds else (True, False, key(monomial))

    choices = [(end, moves, m) for end, moves in options for m in moves]
    end, moves, first = max(choices, key=lambda choice: urgency(choice[2], choice[1][choice[2]].rule))
    end.rewrite({m: move for m, move in moves.items() if move.rule.step is moves[first].rule.step})
    return True


def _renames(rule: Rule) -> bool:
    """Whether a definition is one product of other names, as yhat = Xb is. Opening it costs nothing."""
    return len(rule.tail.terms) == 1 and holds_abbreviation(rule.tail.algebra, rule.tail.letters())


def joined(first: End, second: End) -> list[Link]:
    """From one start to the other, through the polynomial that both ends hold, shown once if that will do."""
    if first.links and holds_polynomial(first.last.term) and _is_flat(second.last.term):
        links = [*first.links[:-1], (first.links[-1][0], second.last)]
    elif second.links and holds_polynomial(second.last.term) and _is_flat(first.last.term):
        links = first.links
    else:
        links = [*first.links, ([], second.last)]
    return links + backwards(second)


def _without_detours(start: Shown, links: list[Link]) -> list[Link]:
    if links and links[-1][1].value == start.value:  # As in H' = H, the detour is the argument.
        return links
    kept: list[Link] = []
    for uses, line in links:
        values = [start.value, *(earlier.value for _, earlier in kept)]
        if uses and line.value in values:
            kept[values.index(line.value) :] = [([], line)]
        else:
            kept.append((uses, line))
    return kept


def backwards(end: End) -> list[Link]:
    lines = [end.start, *(line for _, line in end.links)]
    pairs = zip(reversed(end.links), reversed(lines[:-1]))
    return [([(-c, rule, context) for c, rule, context in uses], line) for (uses, _), line in pairs]


def chain_step(left: Side, right: Side, start: Shown, links: list[Link]) -> ProofStep:
    written = [
        {"to": line.term, "by": [_citation(*use, start.value.shape) for use in uses]}
        for uses, line in _without_detours(start, links)
    ]
    return equation(left, right, "chain", start=start.term, links=written)


def linked(steps: Sequence[ProofStep]) -> ProofStep:
    """a = z, from steps that state a = b, b = c and so on. It prints as one chain, with a line for each."""
    if len(steps) == 1:
        return steps[0]
    start, end = steps[0].statement.sides[0], steps[-1].statement.sides[1]
    links = [{"to": step.statement.sides[1], "by": [{"step": step}]} for step in steps]
    fact = Fact(ZERO, reduce(operator.add, (step.fact.matrix for step in steps)))
    return ProofStep(
        Statement(Predicate.EQUAL, (start, end)), fact, "chain", (), {"start": start, "links": links}
    )


def _citation(coefficient: Rational, rule: Rule, context: Context, shape: Shape) -> dict[str, object]:
    step = rule.step()
    direct = rule.polynomial.ratio(step.fact.matrix)
    scale = direct or rule.polynomial.ratio(step.fact.matrix.T)
    assert scale
    return {"step": step, "transposed": not direct, "context": (coefficient * scale, context, shape)}
