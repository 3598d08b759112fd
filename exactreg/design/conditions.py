"""The rows that a condition or a list of positions picks from a table."""

import numpy as np

from exactreg.data import Table
from exactreg.design.aggregates import dense_ranks
from exactreg.design.constants import is_vector
from exactreg.design.formula import bind, column_names
from exactreg.design.learning import EXTREMES, Learner
from exactreg.design.limits import MAX_POSITIONS
from exactreg.design.parser import parse
from exactreg.design.syntax import Node

_FARTHEST = 2**62


def selection(text: str, table: Table) -> np.ndarray:
    """For a condition, whether it holds in each row; a missing value fails it. Else the positions as typed.

    >>> from exactreg.data import as_table
    >>> table = as_table({"x": [1, None, 3]})
    >>> selection("x < max(x, na.rm=TRUE)", table).tolist(), selection("-(1:2)", table).tolist()
    ([True, False, False], [-1, -2])
    """
    is_name = table.resolve(text) is not None
    tree = bind(Node("name", text, 0, len(text)) if is_name else parse(text), text, table)
    learner = Learner(table, [tree])
    learner.source = text
    if tree.is_call("which"):
        return _holds(learner, learner.argument(tree))
    if (tree.kind, tree.text) == ("prefix", "-") and tree.args[0].is_call("which"):
        if not (found := _holds(learner, learner.argument(tree.args[0]))).any():
            raise learner.error(
                "The condition holds in no row, and R would then keep none. Leave it out.", tree
            )
        return ~found
    if (
        is_vector(tree)
        or any(node.is_call(*EXTREMES) for node in (tree, *tree.args))
        or (tree.kind in ("number", "prefix") and not column_names([tree]))
    ):
        return _positions(learner, tree)
    return _holds(learner, tree)


def _holds(learner: Learner, condition: Node) -> np.ndarray:
    return learner.condition(condition) == 1


def _extreme_row(learner: Learner, call: Node) -> int:
    """The position of the first largest or smallest value, from 1."""
    node = learner.settled(learner.argument(call))
    ranks, gaps = dense_ranks(learner.present(node).column(node)), learner.evaluator(node).gaps(node)
    found = int(ranks.argmax() if call.is_call("which.max") else ranks.argmin())
    return 1 + (found if gaps is None else int(np.flatnonzero(~gaps)[found]))


def _positions(learner: Learner, node: Node) -> np.ndarray:
    """A range may be as long as a file, so it is not written out in fractions."""
    if node.kind == "brackets" or (node.kind, node.text) == ("prefix", "-"):
        return _positions(learner, node.args[0]) * (-1 if node.text else 1)
    if node.is_call(*EXTREMES):
        return np.array([_extreme_row(learner, node)])
    if node.is_call("c") and node.args:
        found = []
        for arg in node.args:
            found.append(_positions(learner, arg))
            _check_count(learner, sum(map(len, found)), node)
        return np.concatenate(found)
    if node.is_chain(":") and len(node.args) == 2:
        first, last = (learner.whole(arg, 0, -_FARTHEST, _FARTHEST) for arg in node.args)
        _check_count(learner, abs(last - first), node)
        step = 1 if last >= first else -1
        return np.arange(first, last + step, step, dtype=np.int64)
    return np.array([max(-_FARTHEST, min(each, _FARTHEST)) for each in learner.wholes(node)], np.int64)


def _check_count(learner: Learner, count: int, node: Node) -> None:
    if count > MAX_POSITIONS:
        raise learner.error(f"These are more than {MAX_POSITIONS:,} positions, the limit.", node)
