"""The screen in floats never loses the cheapest set, found here by trying every one in fractions."""

import itertools

import numpy as np
import pytest
from flint import arb_mat, fmpq, fmpq_mat

import exactreg as er
from exactreg.models.estimators.selection import screening
from exactreg.numbers.precision import working


def cheapest(V, b, groups, containing):
    best = {}
    for size in range(1, len(groups) + 1):
        for lost in map(set, itertools.combinations(range(len(groups)), size)):
            if all(containing[k] <= lost for k in lost):
                out = [i for k in lost for i in groups[k]]
                part = fmpq_mat([[b[i, 0]] for i in out])
                cost = (part.transpose() * fmpq_mat([[V[i, j] for j in out] for i in out]).solve(part))[0, 0]
                best[size] = min(best.get(size, (cost, lost)), (cost, lost), key=lambda each: each[0])
    return [lost for _, lost in best.values()]


def screened(V, b, groups, containing):
    steps = []
    with working(384):
        found = screening.contenders(arb_mat(V), arb_mat(b), groups, containing, steps.append)
    assert sum(steps) == (0 if found is None else 2 ** len(groups))
    return found


@pytest.mark.parametrize("seed", range(12))
def test_cut_branches_hold_no_winner(monkeypatch, seed):
    monkeypatch.setattr(screening, "_BEAM", 1)
    monkeypatch.setattr(screening, "_STACK_ENTRIES", 200)
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (40, 11)) + seed % 3 * rng.integers(-9, 10, (40, 1))
    V, b = fmpq_mat((X.T @ X).tolist()), fmpq_mat(rng.integers(-30 + 50 * (seed % 2), 30, (11, 1)).tolist())
    groups = [[0], [1, 2], [3], [4], [5, 6], [7], [8], [9], [10]]
    containing = [{8}, {8, 7}, {7}, *[set()] * 6] if seed < 6 else [set()] * 9
    assert sorted(screened(V, b, groups, containing), key=len) == cheapest(V, b, groups, containing)


@pytest.mark.parametrize("seed", range(8))
def test_leads_below_the_rounding_are_kept(seed):
    """All sets of a size tie but for 1e-25, and floats add their costs in different orders."""
    rng = np.random.default_rng(seed)
    V = fmpq_mat([[fmpq(1, 3) + (i == j) for j in range(6)] for i in range(6)])
    b = fmpq_mat([[1 + fmpq(int(k), 10**25)] for k in rng.permutation(6)])
    V, b = V + fmpq_mat(np.diag(rng.integers(0, 4, 6)).tolist()) / 2**53, b * 7
    groups, containing = [[i] for i in range(6)], [set()] * 6
    found = screened(V, b, groups, containing)
    assert all(lost in found for lost in cheapest(V, b, groups, containing))


def test_many_ties_are_left_to_the_exact_search():
    V, b = fmpq_mat(np.eye(12, dtype=int).tolist()), fmpq_mat([[1]] * 12)
    assert screened(V, b, [[i] for i in range(12)], [set()] * 12) is None


def test_thirty_orthogonal_terms_enter_by_their_effects():
    signs = np.array([[(-1) ** (i & j).bit_count() for j in range(1, 32)] for i in range(32)])
    effects = 100 + np.random.default_rng(0).permutation(30)
    data = {"y": signs @ [*effects, 1], **{f"x{j}": signs[:, j] for j in range(30)}}
    for row in er.best_subsets("y ~ .", data):
        assert set(row.terms) == {f"x{j}" for j in np.argsort(-effects)[: row.size]}


def test_nearly_dependent_terms_against_refitting():
    rng = np.random.default_rng(4)
    data = {name: rng.normal(size=30).round(3) for name in "yabcdef"}
    data["f"] = (data["a"] + data["b"] + 1e-6 * rng.normal(size=30)).round(9)
    for row in er.best_subsets("y ~ .", data, literal_rank=True):
        formulas = ("y ~ " + " + ".join(terms) for terms in itertools.combinations("abcdef", row.size))
        assert row.rss == min(er.ols(formula, data, literal_rank=True).rss for formula in formulas)
