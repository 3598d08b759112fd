"""Each fit has just the members that it can compute, and says why it lacks the others."""

import pickle

import pytest
import sympy

import exactreg as er

MADE_UP = {"x": [1, 2, 4, 5, 7], "z": [2, 1, 1, 3, 2], "y": [1, 3, 4, 4, 9]}
FITS = {
    "ridge": lambda: er.ridge("y ~ x + z", MADE_UP, k=1),
    "symbolic ridge": lambda: er.ridge("y ~ x + z", MADE_UP, k=sympy.Symbol("k")),
    "lasso": lambda: er.lasso("y ~ x + z", MADE_UP, lam="0.1"),
    "poisson": lambda: er.glm("y ~ x + z", MADE_UP, family="poisson"),
    "gaussian": lambda: er.glm("y ~ x + z", MADE_UP),
    "stepwise": lambda: er.stepwise("y ~ x + z", MADE_UP),
}


@pytest.mark.parametrize("kind", FITS)
def test_every_listed_member_can_be_read(kind):
    fit = FITS[kind]()
    assert isinstance(fit, er.Fit)
    assert [name for name in dir(fit) if not name.startswith("_") and not hasattr(fit, name)] == []
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)


@pytest.mark.parametrize(
    ("kind", "name", "reason"),
    [
        ("lasso", "pvalues", "the penalty biases"),
        ("lasso", "bse", "the penalty biases"),
        ("lasso", "audit", "the penalty biases"),
        ("ridge", "conf_int", "the penalty biases"),
        ("symbolic ridge", "tvalues", "the penalty biases"),
        ("symbolic ridge", "leverage", "Give k a number"),
        ("poisson", "rsquared", "maximum likelihood"),
    ],
)
def test_a_missing_member_says_why(kind, name, reason):
    fit = FITS[kind]()
    assert not hasattr(fit, name) and name not in dir(fit)
    with pytest.raises(er.ExactregError, match=reason):
        getattr(fit, name)


def test_predicted_means_have_no_intervals():
    means = FITS["lasso"]().predict()
    assert not hasattr(means, "pred_int")
    with pytest.raises(er.ExactregError, match="the penalty biases"):
        _ = means.se
