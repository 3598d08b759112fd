"""What numpy makes of a result by row stays with its rows. The data are made up."""

import pickle

import numpy as np
import pandas as pd
import pytest

import exactreg as er

RNG = np.random.default_rng(1)
DATA = pd.DataFrame(RNG.integers(1, 99, (30, 3)), columns=["x", "z", "y"], index=RNG.permutation(30))
DATA["gappy"] = DATA.x.mask(DATA.index.isin([3, 7]))
SORTED = DATA.sort_index()


@pytest.fixture(params=["x", "gappy"])
def fit(request):
    return er.ols(f"y ~ {request.param}", DATA)


def params(data, **options):
    return er.ols("y ~ z", data, **options).params


def test_as_a_subset(fit):
    e = fit.resid.to_pandas()
    for data in (DATA, SORTED):
        assert params(data, subset=fit.resid > 0) == params(DATA.loc[e.index[e > 0]])
        assert params(data, subset=~(fit.resid > 0)) == params(DATA.loc[e.index[e <= 0]])
        both = (fit.resid > -30) & (SORTED.x > 20)
        assert params(data, subset=both) == params(DATA.loc[e.index[e > -30]].query("x > 20"))


def test_without_labels_it_skips_the_dropped_rows():
    data = {name: column.to_numpy() for name, column in DATA.items()}
    plain, labelled = (er.ols("y ~ gappy", each).resid > 0 for each in (data, DATA))
    assert params(data, subset=plain) == params(DATA, subset=labelled)


def test_as_data_and_weights(fit):
    above = fit.resid.to_pandas() > 0
    expected = er.ols("y ~ d", DATA.assign(d=above.astype(int))).params.values()
    for d in (fit.resid > 0, (fit.resid > 0).astype(int), 1 * (fit.resid > 0)):
        assert er.ols("y ~ d", {**SORTED, "d": d}).params.values() == expected
    weighted = er.wls("y ~ z", DATA.loc[above.index], 1 + above).params
    assert er.wls("y ~ z", SORTED, 1 + (fit.resid > 0)).params == weighted


def test_floats_as_weights(fit):
    floats = np.maximum(fit.fittedvalues.to_pandas(), 45)
    expected = er.wls("y ~ z", DATA.loc[floats.index], 1 / floats).params
    assert er.wls("y ~ z", SORTED, 1 / np.maximum(fit.fittedvalues, 45)).params == expected


def test_beside_the_results_of_another_fit():
    one, other = er.ols("y ~ x", DATA), er.ols("y ~ x", SORTED)
    assert not ((one.resid > 0) ^ (other.resid > 0)).any()
    assert min(other.resid[one.resid > 0]) > 0
    assert min((one.resid > 0) * other.resid) == 0
    errors = [one.robust("cluster", groups=each.resid > 0).cov_params() for each in (one, other)]
    assert errors[0] == errors[1]
    with pytest.raises(er.ExactregError, match="different rows"):
        _ = (one.resid > 0) | (er.ols("y ~ gappy", DATA).resid > 0)


def test_it_is_an_array_like_any_other():
    truths = er.ols("y ~ x", DATA).resid > 0
    plain = np.array(truths)
    assert repr(truths) == repr(plain)
    assert type(truths.sum()) is np.int64
    assert DATA[truths].equals(DATA[plain])
    assert DATA.assign(t=truths).groupby("t").y.sum().equals(DATA.assign(t=plain).groupby("t").y.sum())
    assert np.array_equal(truths[1:] & truths[:-1], plain[1:] & plain[:-1])
    assert np.array_equal(truths ^ truths[::-1], plain ^ plain[::-1])
    assert np.array_equal(pickle.loads(pickle.dumps(truths)), plain)
    assert np.sum(DATA.y.to_numpy(), where=truths) == DATA.y[plain].sum()
    truths &= DATA.x.to_numpy() > 20
    assert np.array_equal(truths, plain & (DATA.x > 20))
