"""Operators and predicates are enums. mypy lets one be compared with any string, so a test looks for that."""

import ast
from pathlib import Path

import exactreg
from exactreg.proof.language.claim import declare
from exactreg.proof.syntax.terms import Op, Predicate

PACKAGE = Path(exactreg.__file__).parent


def _tests_of_members(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            subject, options = node.left, node.comparators
        elif isinstance(node, ast.Match):
            subject, options = node.subject, [case.pattern for case in node.cases]
        else:
            continue
        if ast.unparse(subject).endswith(("op", "predicate", "letter.kind", "fact.kind")):
            yield from options


def test_no_operator_is_compared_with_a_string():
    paths = [p for name in ("proof", "derivation", "reports/proofs") for p in (PACKAGE / name).rglob("*.py")]
    options = [(p, each) for p in paths for each in _tests_of_members(ast.parse(p.read_text("utf-8")))]
    assert len(options) > 100
    strings = [
        f"{path.name}:{node.lineno}"
        for path, option in options
        for node in ast.walk(option)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert not strings


def test_members_hash_as_quickly_as_strings():
    assert Op.__hash__ is Predicate.__hash__ is str.__hash__


def test_the_parser_gives_every_operator_as_a_member():
    claim = declare(
        "tr(pinv(hstack(X, ones(n)))*hstack(X, zeros(n,1))) + rank(vstack(X, X))/det(inv(X'X) - I(k))^2"
        " = E(y)'*(Var(y) + Cov(y, e))*y + 1"
        " + sum(e_i*y[-i]'*y[-i]) + b[1] + diff(sqrt(pi)*log(sigma)*exp(sigma), sigma)"
    )
    ops = [node.op for side in claim.goals[0].sides for node in side.walk()]
    assert set(ops) == set(Op) and all(type(op) is Op for op in ops)
