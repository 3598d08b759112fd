"""Rules for normal vectors, and the distributions that are made from them.

Each rule lists the facts that it needs. `from` cites them in any order, after any laws that it starts from.
"""

import math
from collections.abc import Sequence
from itertools import product as pairs

from exactreg.proof.kernel.meaning import INVERTIBLE, SEMIDEFINITE, ZERO, Fact, FactKind
from exactreg.proof.kernel.polynomials import LetterKind, Polynomial
from exactreg.proof.kernel.steps import Assumption, CertificateStep, Facts, Rules, product, require, sandwich
from exactreg.proof.syntax.terms import LAWS, ONE, Op, Term, is_general

RULES = Rules()
GAUSSIAN, CHI_SQUARED = FactKind.GAUSSIAN, FactKind.CHI_SQUARED
_PRODUCTS = (Op.NAME, Op.MUL, Op.DIV, Op.INV, Op.NEG, Op.POWER)
_NOT_RATIONAL = (Op.SQRT, Op.LOG, Op.EXP, Op.RANK, Op.PINV)  # 1 - rank(z) is non-zero at z = 0 alone.


def _cited(step: CertificateStep, kind: FactKind, *first: FactKind) -> list[Fact]:
    known = [step.theorem(number).fact for number in step.sources]
    step.premises(*first, *(fact.kind for fact in known[len(first) :]))
    require(step.fact.kind == kind, f"the rule gives {kind}")
    require(kind == FactKind.INDEPENDENT or not any(p.is_random for p in step.fact.others), "a law is random")
    return known


def _is_shown(matrix: Polynomial, known: list[Fact]) -> bool:
    return not matrix or any(fact.kind == ZERO and matrix.ratio(fact.matrix) for fact in known)


def _is_normal(step: CertificateStep, terms: Sequence[Term]) -> bool:
    """Whether one hypothesis makes all their random symbols jointly normal."""
    names = step.scope.names_in(terms) & {symbol.name for symbol in step.scope.randoms}
    joint = (each.source.sides for each in step.assumptions if each.fact.kind == FactKind.NORMAL)
    return any(names <= {side.value for side in sides} for sides in joint)


def _is_almost_sure(step: CertificateStep, assumption: Assumption, signs: set[Polynomial]) -> bool:
    """A rational function of a normal vector is zero always, or almost never.

    So is a product of such functions and their roots, if the radicands are among the non-negative `signs`.
    """
    role, fact, source = assumption
    if source.predicate in LAWS or not any(each.is_random for each in (fact.matrix, *fact.others)):
        return True
    value = step.meaning.value
    roots: dict[Term, float] = {}  # How deep the roots of a product are nested. Infinite for all else.
    for node in step.scope.reachable(source.sides):
        parts = step.scope.parts(node)
        depth = max((roots[part] for part in parts), default=0)
        if node.op == Op.SQRT and value(parts[0]) in signs:
            depth += 1
        elif node.op in _NOT_RATIONAL or (depth and node.op not in _PRODUCTS):
            depth = math.inf
        is_square = node.op == Op.POWER and node.value % 2 == 0
        roots[node] = max(depth - is_square, 0) if value(node).is_random else 0
    is_nonzero = role == "proviso" and fact.kind == INVERTIBLE
    return is_nonzero and max(roots.values()) < math.inf and _is_normal(step, source.sides)


def _given(step: CertificateStep, known: list[Fact], zeros: list[Polynomial], *facts: Fact) -> Facts:
    """The step's own fact, if these are cited and all that they rest on holds with probability 1."""
    require(all(_is_shown(matrix, known) for matrix in zeros), "an equation that is needed is not cited")
    require(all(fact in known or fact.is_evident for fact in facts), "a premise that is needed is not cited")
    signs: set[Polynomial] = set()
    for fact, assumptions, _ in step.earlier:
        if fact.kind == SEMIDEFINITE and fact.matrix.is_random:
            step.meaning.budget.check()
            if all(each.role != "supposition" and _is_almost_sure(step, each, signs) for each in assumptions):
                signs.add(fact.matrix)
    is_sure = all(_is_almost_sure(step, each, signs) for each in step.assumptions)
    require(is_sure, "a premise is known for just some values of the random vector")
    yield step.fact


def _require_affine(step: CertificateStep, columns: Sequence[Term]) -> None:
    require(all(step.scope.degree(column) <= 1 for column in columns), "a column is not of the form Ay + a")
    require(_is_normal(step, columns), "the random symbols are not known to be jointly normal")


def _require_form(matrix: Polynomial) -> Polynomial:
    require(matrix == matrix.T and not matrix.is_random, "the matrix of a form must be fixed and symmetric")
    return matrix


@RULES.add("normal", "a linear function of a normal vector is normal")
def _normal(step: CertificateStep) -> Facts:
    known, (_, w, law) = _cited(step, GAUSSIAN), step.fact
    _require_affine(step, step.statement.sides[:1])
    moments = (step.meaning.apply(kind, w) for kind in (LetterKind.E, LetterKind.VAR))
    return _given(step, known, [moment - stated for moment, stated in zip(moments, law)])


@RULES.add("chi-squared", "w′Aw is χ² with tr(AV) degrees of freedom if AV is idempotent and A E(w) = 0")
def _chi_squared(step: CertificateStep) -> Facts:
    known = _cited(step, CHI_SQUARED, GAUSSIAN)
    (_, w, (mean, cov)), (_, q, (df,)) = known[0], step.fact
    a, p = _require_form(step.matrix("form")), step.matrix("idempotent")
    centre = mean if _is_shown(mean, known) else a * mean
    return _given(step, known, [q - sandwich(w, a), centre, a * cov - p, p * p - p, p.trace() - df])


@RULES.add("t", "a standard normal over the root of an independent χ² over its degrees of freedom")
def _student(step: CertificateStep) -> Facts:
    """T = zP, where P is a product of roots whose square is df/(Var(z) Q)."""
    known, roots = _cited(step, FactKind.STUDENT, GAUSSIAN, CHI_SQUARED), step.term("roots")
    (_, z, (mean, variance)), (_, q, (df,)), (_, t, (stated,)) = known[0], known[1], step.fact
    require(_is_root_product(roots), "'roots' must be a product or a quotient of roots")
    p = step.meaning.value(roots)
    zeros = [mean, df - stated, t - z * p, p * p * variance * q - df]
    return _given(step, known, zeros, Fact(FactKind.INDEPENDENT, z, (q,)), Fact(INVERTIBLE, stated))


def _is_root_product(term: Term) -> bool:
    is_product = term.op in (Op.MUL, Op.DIV) and all(map(_is_root_product, term.operands))
    return is_product or term.op in (Op.SQRT, Op.NUMBER)


@RULES.add("two-chi-squared", "by its definition from two independent χ² variables")
def _two_chi_squared(step: CertificateStep) -> Facts:
    """Their sum is χ², the ratio of their means F, and the share of the first Beta."""
    kind, x, law = step.fact
    require(kind in (CHI_SQUARED, FactKind.FISHER, FactKind.BETA), "the rule gives chi2, F or Beta")
    known = _cited(step, kind, CHI_SQUARED, CHI_SQUARED)
    (_, u, (m,)), (_, v, (n,)) = known[:2]
    independent = Fact(FactKind.INDEPENDENT, u, (v,))
    if kind == CHI_SQUARED:
        return _given(step, known, [x - u - v, law[0] - m - n], independent)
    times, equation = (1, x * v * m - u * n) if kind == FactKind.FISHER else (2, x * (u + v) - u)
    zeros = [equation, law[0].times(times) - m, law[1].times(times) - n]
    return _given(step, known, zeros, independent, *(Fact(INVERTIBLE, df) for df in law))


@RULES.add("independence", "uncorrelated normal vectors are independent, and so are functions of them")
def _independence(step: CertificateStep) -> Facts:
    """Each side is written in parts. A part is a column w, or equals w′Aw, which is a function of Aw."""
    known, meaning = _cited(step, FactKind.INDEPENDENT), step.meaning
    zeros, columns, sides = [], [], []
    for side, key in zip(step.statement.sides, ("left", "right")):
        parts, forms = set(), []
        for record in step.records(key):
            columns.append(step.term("column", record))
            w = part = meaning.value(columns[-1])
            a = meaning.identity(w.shape[0])
            if "form" in record:
                a, part = _require_form(step.matrix("form", record)), step.matrix("equals", record)
                zeros.append(part - sandwich(w, a))
            is_closed = not any(is_general(step.term(k, record)) for k in record)
            require(is_closed and w.shape[1] == ONE, "a part must be one column, at no general index")
            parts.add(part)
            forms.append((w, a))
        within: set[Term] = set()
        for node in step.scope.reachable([side]):
            inner = step.scope.parts(node)
            is_function = inner and node.op != Op.DIFF and within.issuperset(inner)
            if is_function or meaning.value(node) in parts or not meaning.value(node).is_random:
                within.add(node)
        require(side in within, "a side is not written in its parts alone")
        sides.append(forms)
    _require_affine(step, columns)
    for (w, a), (v, b) in pairs(*sides):
        cov = meaning.apply(LetterKind.COV, w, v)
        zeros.append(cov if _is_shown(cov, known) else product(product(a, cov), b))
    return _given(step, known, zeros)
