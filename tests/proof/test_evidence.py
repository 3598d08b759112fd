from itertools import combinations, product
from random import Random

import pytest
import sympy
from flint import fmpq, fmpq_mat
from proof.corpus import load, to_claim

from exactreg.proof.budget import Budget, ExhaustedError
from exactreg.proof.evidence.matrices import is_positive_semidefinite, negative_direction, pseudoinverse
from exactreg.proof.evidence.profiles import Profiles
from exactreg.proof.evidence.refuter import examine
from exactreg.proof.evidence.values import Instance, OversizedError, UndefinedError
from exactreg.proof.language.claim import declare


def claim_of(text, symbols, *given):
    """Symbols are written `A n n symmetric; t 1 1`."""
    declared = {
        name: {"shape": [rows, columns], "assume": assume}
        for name, rows, columns, *assume in map(str.split, symbols.split(";"))
    }
    dims = sorted({side for symbol in declared.values() for side in symbol["shape"] if side.isalpha()})
    return declare(text, dims=dims, symbols=declared, given=list(given))


def exact(rows):
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in rows])


def instance_of(claim, dims, values, seconds=60):
    return Instance(
        Profiles(claim), dims, {name: exact(rows) for name, rows in values.items()}, Budget(seconds)
    )


def refute(claim):
    found = examine(claim, Budget(60)).counterexample or examine(claim, Budget(60), True).counterexample
    assert found
    instance = instance_of(claim, found.dims, found.values)
    assert all(map(instance.holds, claim.hypotheses))
    assert not instance.holds(found.statement)
    assert [exact(side) for side in found.sides] == [instance.value(side) for side in found.statement.sides]
    return found


def low_rank(rng, rows, columns):
    rank = rng.randint(0, min(rows, columns))
    left, right = (
        fmpq_mat(a, b, rng.choices(range(-2, 3), k=a * b)) for a, b in ((rows, rank), (rank, columns))
    )
    return left * right


def test_the_standard_model_on_a_line_through_three_points():
    claim = declare("H*H = H")
    data = {"X": [[1, 0], [1, 1], [1, 2]], "y": [[1], [2], [4]], "beta": [[1], [1]], "sigma": [[2]]}
    instance = instance_of(claim, {"n": 3, "k": 2}, data)
    expected = {
        "6*b": [[5], [9]],
        "6*rss": [[1]],
        "28*R2": [[27]],
        "6*Var(b)": [[20, -12], [-12, 12]],
        "E(y'*y)": [[26]],
        "E(s2)": [[4]],
        "hstack(tr(H), rank(M), det(X'*X))": [[2, 1, 6]],
        "(X'*X)^3": [[126, 174], [174, 242]],
    }
    for text, rows in expected.items():
        assert instance.value(claim.term(text)) == fmpq_mat(rows), text
    for text in ("inv(H)", "1/(n - k - 1)", "0*inv(M)"):
        with pytest.raises(UndefinedError):
            instance.value(claim.term(text))


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_moments_equal_averages_over_a_discrete_law(rank):
    rng = Random(rank)
    root, mean, a = (fmpq_mat(3, width, rng.choices(range(-3, 4), k=3 * width)) for width in (rank, 1, 3))
    symbols = {
        "w": {"shape": ["n", "1"]},
        "V": {"shape": ["n", "n"]},
        "A": {"shape": ["n", "n"]},
        "y": {"shape": ["n", "1"], "random": {"mean": "w", "cov": "V"}},
    }
    claim = declare("E(y) = w", dims=["n"], symbols=symbols)
    values = {"w": mean, "V": root * root.transpose(), "A": a, "y": fmpq_mat(3, 1)}
    instance = Instance(Profiles(claim), {"n": 3}, values, Budget(60))
    outcomes = [mean + root * fmpq_mat(rank, 1, signs) for signs in product((1, -1), repeat=rank)]
    for moment, inside in [
        ("E(A*y*y' + (y'*A*y)*A)", "A*y*y' + (y'*A*y)*A"),
        ("Cov(A*y + w, y)", "A*(y - w)*(y - w)'"),
        ("E((y - E(y))'*(y - E(y)))", "(y - w)'*(y - w)"),
    ]:
        first, *others = (instance.replacing("y", y).value(claim.term(inside)) for y in outcomes)
        assert instance.value(claim.term(moment)) == sum(others, first) / len(outcomes)


def test_the_pseudoinverse_meets_the_penrose_equations():
    rng = Random(0)
    for _ in range(100):
        a = low_rank(rng, rng.randint(1, 4), rng.randint(1, 4))
        g = pseudoinverse(a)
        assert (a * g * a, g * a * g, (a * g).transpose(), (g * a).transpose()) == (a, g, a * g, g * a)


def test_semidefiniteness_agrees_with_principal_minors():
    rng = Random(0)
    subsets = [list(subset) for size in range(1, 5) for subset in combinations(range(4), size)]
    for _ in range(60):
        plus, minus = low_rank(rng, 4, 4), low_rank(rng, 4, 1)
        a = plus * plus.transpose() * 9 - minus * minus.transpose()
        reference = sympy.Matrix(4, 4, [int(entry) for entry in a.entries()])
        expected = all(reference.extract(subset, subset).det() >= 0 for subset in subsets)
        assert is_positive_semidefinite(a) == expected
        v = negative_direction(a)
        assert v is None if expected else (v.transpose() * a * v)[0, 0] < 0
    assert not is_positive_semidefinite(fmpq_mat([[1, 1], [0, 1]]))


@pytest.mark.parametrize("record", load(truth=False), ids=lambda record: record["id"])
def test_false_claims_are_refuted(record):
    refute(to_claim(record))


def test_the_quick_pass_refutes_the_reference_corpus_with_small_sizes():
    for record in load("claims", "traps", truth=False):
        found = examine(to_claim(record), Budget(60)).counterexample
        assert found and max(found.dims.values()) <= 5, record["id"]


@pytest.mark.parametrize("record", load(truth=True), ids=lambda record: record["id"])
def test_true_claims_have_instances(record):
    evidence = examine(to_claim(record), Budget(60))
    assert evidence.counterexample is None
    assert len(evidence.instances) >= 5


PROJECTOR = "n n symmetric idempotent"
DESIGN = "X n k full_column_rank"


# Each claim is false, but only in an instance of the givens that is not the trivial one.
@pytest.mark.parametrize(
    "case",
    [
        ("P = I(n)", f"P {PROJECTOR}; {DESIGN}", "P*X = X", "tr(P) = k", "k > 1"),
        ("tr(P)*tr(Q) = 0", f"P {PROJECTOR}; Q {PROJECTOR}", "P*Q = 0"),
        ("tr(Q)*(P - Q)*(n - tr(P)) = 0", f"P {PROJECTOR}; Q {PROJECTOR}", "P*Q = Q"),
        ("X*X' = I(n)", "X n k", "X'*X = I(k)", "k > 1"),
        ("A'*B = B*A'", "A n n; B n n", "A*B = B*A"),
        ("A' = A", "A n n", "A*A = A"),
        ("A*(I(n) - A') = 0", "A n n; x n 1", "A*A = A", "A*x = x", "x'*x > 0"),
        ("A = 0", "A n n", "A*A = 0"),
        ("Q' = Q", "Q n n orthogonal", "Q*ones(n) = ones(n)"),
        ("(Q - I(n))*tr(Q + I(n)) = 0", "Q n n orthogonal symmetric"),
        ("tr(D)*(I(n) - D) = 0", "D n n diagonal idempotent"),
        ("A*A >= B*B", "A n n positive_definite; B n n positive_definite", "A >= B"),
        ("L*L' = inv(V)", "V n n positive_definite; L n n", "L'*L = inv(V)"),
        ("L'*L = V", "V n n positive_definite; L n n", "L*L' = V"),
        ("V = I(n)", f"{DESIGN}; V n n positive_definite", "V*X = X"),
        ("V*tr(B) = tr(B)^2/k*I(n)", f"{DESIGN}; V n n positive_definite; B k k", "V*X = X*B", "k > 1"),
        ("X'*X = I(k)", DESIGN, "diagonal(X'*X)", "k > 2"),
        ("A*B = 0", "A n n; B n n", "symmetric(A*B)", "n > 2"),
        ("A = -B", "A n n; B n n", "positive_definite(A + B)", "n > 3"),
        ("X = 0", "X n k", "rank(X) = k - 1"),
        ("X = 0", "X n k", "n = 2*k + 3"),
        ("X = 0", "X n k", "n >= 12", "n != k"),
        ("x = 0", "x n 1", "x'*x = 1", "ones(n)'*x = 0"),
        ("t*t >= t", "t 1 1", "t > 0", "1 > t"),
        ("t + t^2 >= 1/50", "t 1 1 positive"),
        ("pinv(x)*x = 1", "x n 1"),
        ("x'*x > 0", "x n 1"),
        ("x'*z != 0", "x n 1 full_column_rank; z n 1 full_column_rank"),
        ("4 >= rank(X)", DESIGN),
        ("invertible(A + B)", "A n n invertible; B n n invertible"),
    ],
    ids=str,
)
def test_hypotheses_are_met_in_general_position(case):
    refute(claim_of(*case))


def test_a_counterexample_is_small_and_repeats():
    found = refute(declare("H >= M"))
    assert found == refute(declare("H >= M"))
    assert found.dims == {"n": 3, "k": 2}
    assert {entry for rows in found.values.values() for row in rows for entry in row} <= {-1, 0, 1, 2}
    v, difference = exact(found.direction), exact(found.sides[0]) - exact(found.sides[1])
    assert (v.transpose() * difference * v)[0, 0] < 0


def test_the_failing_link_of_a_chain_is_named():
    claim = declare("0 <= R2 <= 1/2")
    assert refute(claim).statement == claim.goals[1]


def test_the_first_instance_is_large_and_generic():
    first = examine(declare("H*H = H"), Budget(60)).instances[0]
    assert first.dims["n"] > first.dims["k"] + 1 > 3


def test_a_covariance_is_semidefinite_without_being_declared_so():
    symbols = {
        "V": {"shape": ["n", "n"]},
        "y": {"shape": ["n", "1"], "random": {"mean": "ones(n)", "cov": "V"}},
    }
    evidence = examine(declare("Var(y) >= 0", dims=["n"], symbols=symbols), Budget(60))
    assert evidence.instances and not evidence.counterexample


def test_an_inverse_that_cannot_exist_is_explained():
    evidence = examine(declare("inv(X'*X)*X' = X'*inv(X*X')"), Budget(60))
    assert evidence.missing_inverse and not evidence.instances and not evidence.counterexample
    assert "X*X' is n by n but its rank is at most k < n" in evidence.obstacle


def test_an_unused_abbreviation_need_not_exist():
    assert examine(declare("H*H = H", let={"W": "inv(X*X')"}), Budget(60)).instances


def test_contradictory_hypotheses_give_no_instance():
    evidence = examine(claim_of("A = 0", "A n n invertible", "A*A = 0"), Budget(60))
    assert not evidence.instances and not evidence.counterexample and not evidence.missing_inverse
    assert "A*A = " in evidence.obstacle


def test_numbers_are_not_allowed_to_grow_without_bound():
    claim = claim_of("A = A", "A n n")
    instance = instance_of(claim, {"n": 2}, {"A": [[2, 1], [1, 3]]})
    with pytest.raises(OversizedError):
        instance.value(claim.term("(A^1000)^1000"))


def test_a_spent_budget_stops_the_work():
    claim = declare("H*H = M")
    assert "time ran out" in examine(claim, Budget(-1)).obstacle
    with pytest.raises(ExhaustedError):
        instance_of(claim, {"n": 1, "k": 1}, {"X": [[1]]}, seconds=-1).value(claim.term("H"))
