"""Certificates of false claims, written by hand. The checker once accepted each, or ran past its time."""

import pytest
from proof.corpus import matrix

import exactreg as er
from exactreg.proof.kernel import checker

SCALAR = matrix("1", "1")


class Forgery:
    """A certificate in the making. Each method adds a step, and gives its number."""

    def __init__(self, claim, symbols, **fields):
        blank = {"dims": [], "let": {}, "given": [], "provisos": [], "steps": []}
        self.data = {"format": checker.FORMAT, "version": 2, "claim": claim, "symbols": symbols}
        self.data |= blank | fields

    def step(self, statement, rule, *sources, **witness):
        self.data["steps"].append({"statement": statement, "rule": rule, "from": list(sources), **witness})
        return len(self.data["steps"])

    def given(self, statement):
        self.data["given"].append(statement)
        return self.step(statement, "hypothesis", hypothesis=statement)

    def proviso(self, statement):
        self.data["provisos"].append(statement)
        return self.step(statement, "proviso")

    def is_refused(self, reason):
        for check in (checker.check, er.check):
            with pytest.raises(er.ExactregError, match=reason):
                check(self.data)


@pytest.mark.parametrize(("one", "other"), [("row(i@n)", "row(j@n)"), ("span(0,1,1)", "row(j@2)")])
def test_a_quotient_stays_at_its_row_inside_another(one, other):
    """Only d_j is known not to be zero. Clearing 1/d_i would show that every binary d_i is 1."""
    same, d_i, d_j = f"{one}'*{other}", f"({one}'*d)", f"({other}'*d)"
    inner, size = f"(1 + {same}/{d_j})", other[-2]
    claim = f"{d_i} + (1/(1/{inner}) - 1)*{d_i} - {same} = 1"
    forgery = Forgery(claim, {"d": matrix(size, "1", "binary")}, dims=["n"])
    forgery.step(claim, "algebra", *(forgery.given(f"{each} != 0") for each in (d_j, inner, f"1/{inner}")))
    forgery.is_refused("multiply out alike")


@pytest.mark.parametrize("jump", ["1 - rank(a)", "1 - a*pinv(a)"])
def test_what_jumps_does_not_cancel_under_a_derivative(jump):
    """The quotient has a value at a = 0 alone, so there is no derivative."""
    root = f"sqrt({jump})"
    claim = f"diff(a*({root}/{root}),a) = 1"
    forgery = Forgery(claim, {"a": SCALAR}, instance={"dims": {}, "rows": {}, "values": {"a": ["0"]}})
    signs = [forgery.given(each) for each in (f"{jump} >= 0", f"{jump} != 0", f"{root} != 0")]
    forgery.step(claim, "algebra", *signs)
    forgery.is_refused("multiply out alike")


def test_a_proviso_that_holds_with_probability_zero_gives_no_law():
    """1 - rank(z) is zero unless z is, and then 7z² and z² agree."""
    z = {**SCALAR, "random": {"mean": "0", "cov": "1"}}
    claim, g = "chi2(7*z^2 + 0/(1 - rank(z)),1)", "(1 - rank(z))"
    forgery = Forgery(claim, {"z": z}, instance={"dims": {}, "rows": {}, "values": {"z": ["0"]}})
    step, normal = forgery.step, forgery.given("normal(z)")
    law = step("N(z,0,1)", "normal", normal, step("E(z) = 0", "algebra"), step("Var(z) = 1", "algebra"))
    nonzero = forgery.proviso(f"invertible({g})")
    rank = step(
        "rank(z) = z*pinv(z)", "rank", step("z*pinv(z)*z = z", "penrose", of="z"), of="z", inverse="pinv(z)"
    )
    by = [{"step": rank, "times": "-z"}, {"step": rank - 1, "times": "-1"}]
    zero = step(f"z*{g} = 0", "chain", start=f"z*{g}", links=[{"to": "0", "by": by}])
    one = step(f"inv({g})*{g} = 1", "inverse", nonzero)
    by = [{"step": zero, "times": f"6*z*inv({g})"}, {"step": one, "times": "-6*z^2"}]
    same = step("7*z^2 = z^2", "chain", start="7*z^2", links=[{"to": "z^2", "by": by}])
    step(claim, "chi-squared", law, same, form="1", idempotent="1")
    forgery.is_refused("just some values")


def test_abbreviations_that_double_are_not_written_out_in_an_optimum():
    let = {"q0": "a", **{f"q{at + 1}": f"q{at} + q{at}" for at in range(40)}}
    claim = "argmin(q40,a,0)"
    forgery = Forgery(claim, {"a": SCALAR}, let=let)
    forgery.step(claim, "optimum", parts=[])
    forgery.is_refused("written out")
