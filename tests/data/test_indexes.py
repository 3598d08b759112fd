"""Pandas objects are paired by label, or refused. The data is made up; R's lm gave the reference values."""

import numpy as np
import pandas as pd
import pytest
import sympy

import exactreg as er

COLUMNS = {
    "y": [3, 5, 4, 9, 8, 12, 11, 17, 13, 20],
    "x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    "z": [2, 7, 1, 8, 2, 8, 1, 9, 4, 5],
    "w": [1, 2, 3, 4, 5, 1, 2, 3, 4, 9],
    "g": list("aabbbccddd"),
    "one": [1] * 10,
}
ORDER = [3, 7, 0, 9, 1, 5, 2, 8, 6, 4]
INDEXES = {
    "numbered": pd.RangeIndex(10),
    "words": pd.Index(list("qwertyuiop")),
    "dates": pd.date_range("2020-01-01", periods=10),
    "two levels": pd.MultiIndex.from_product([["a", "b"], range(5)], names=["firm", "year"]),
}


@pytest.fixture(params=INDEXES)
def d(request):
    return pd.DataFrame(COLUMNS, index=INDEXES[request.param])


def mixed(values):
    return values.take(ORDER)


def covariance(d):
    steps = np.arange(10)
    return pd.DataFrame(np.minimum.outer(steps, steps) + 1, d.index, d.index)


def clustered(fit, groups):
    return fit.robust("cluster", groups=groups).cov_params()


# Each is called with the rows in order, and with `move` shuffling one argument.
USES = {
    "y": lambda d, move: er.ols(move(d.y), d[["one", "x"]]).resid,
    "y as a frame": lambda d, move: er.ols(move(d[["y"]]), d[["one", "x"]]).params,
    "X": lambda d, move: er.ols(d.y, move(d[["one", "x"]])).params,
    "X as a series": lambda d, move: er.ols(d.y, move(d.x)).params,
    "X as a dict": lambda d, move: er.ols(d.y, {"x": d.x, "z": move(d.z)}).params,
    "a dict": lambda d, move: er.ols("y ~ x + g", {"y": d.y, "x": d.x, "g": move(d.g)}).resid,
    "an offset": lambda d, move: er.ols("y ~ x + offset(z)", {"y": d.y, "x": d.x, "z": move(d.z)}).params,
    "wls": lambda d, move: er.wls("y ~ x", d, move(d.w)).params,
    "wls on arrays": lambda d, move: er.wls(d.y, d[["one", "x"]], move(d.w)).params,
    "ridge": lambda d, move: er.ridge("y ~ x", d, 1, weights=move(d.w)).params,
    "lasso": lambda d, move: er.lasso("y ~ x", d, 1, weights=move(d.w)).rss,
    "iv": lambda d, move: er.iv("y ~ x | z", d, weights=move(d.w)).params,
    "glm": lambda d, move: f"{er.glm('y ~ x', d, family='poisson', weights=move(d.w)).params[1]:.12f}",
    "stepwise": lambda d, move: str(er.stepwise("y ~ x + z", d, weights=move(d.w))),
    "subsets": lambda d, move: str(er.best_subsets("y ~ x + z", d, weights=move(d.w))),
    "sums": lambda d, move: er.ols(er.cross_products("y ~ x", d, move(d.w / 4))).params,
    "groups": lambda d, move: clustered(er.ols("y ~ x", d), move(d.g)),
    "groups on arrays": lambda d, move: clustered(er.ols(d.y, d[["one", "x"]]), move(d.g)),
    "groups by name": lambda d, move: clustered(er.ols("y ~ x", {"y": d.y, "x": d.x, "g": move(d.g)}), "g"),
    "covariance rows": lambda d, move: er.gls("y ~ x", d, move(covariance(d))).params,
    "covariance": lambda d, move: er.gls("y ~ x", d, move(move(covariance(d)).T)).params,
    "covariance on arrays": lambda d, move: er.gls(d.y, d[["x"]], move(covariance(d))).params,
    "new rows": lambda d, move: er.ols("y ~ x + z", d).predict({"x": d.x, "z": move(d.z)}).mean,
    "new weights": lambda d, move: str(er.ols("y ~ x", d).predict(d, weights=move(d.w))),
    "own weights": lambda d, move: str(er.ols("y ~ x", d).predict(weights=move(d.w))),
    "new weights on arrays": lambda d, move: str(er.ols(d.y, d[["x"]]).predict(d, weights=move(d.w))),
    "symbolic y": lambda d, move: er.ols(move(d.y * sympy.Symbol("a") + d.z), d[["one", "x"]]).params,
    "symbolic weights": lambda d, move: er.wls("y ~ x", d, move(d.w + d.z * sympy.Symbol("a"))).params,
}


@pytest.mark.parametrize("use", USES)
def test_the_order_of_a_labelled_argument_does_not_matter(d, use):
    assert USES[use](d, mixed) == USES[use](d, lambda values: values)


@pytest.mark.parametrize("use", USES)
def test_other_labels_are_refused(use):
    d = pd.DataFrame(COLUMNS)
    with pytest.raises(er.ExactregError, match="pandas indexes"):
        USES[use](d, lambda values: values.set_axis(range(1, 11)))


def test_values_from_r(d):
    fit = er.ols(mixed(d).y, d[["one", "x", "z"]])
    assert np.asarray(fit.params, float) == pytest.approx(
        [-0.94191804211725, 1.63537279453614, 0.45688673875925]
    )
    fit = er.wls("y ~ x", mixed(d), d.w)
    assert np.asarray(fit.params, float) == pytest.approx([-0.17223650385605, 1.88380462724936])


def test_spare_labels_serve_filtered_rows(d):
    some = d[d.z > 1]
    assert er.wls("y ~ x", some, d.w).params == er.wls("y ~ x", some, "w").params
    assert clustered(er.ols("y ~ x", some), d.g) == clustered(er.ols("y ~ x", some), "g")
    kept = np.flatnonzero(d.z > 1)
    part = covariance(d).to_numpy()[np.ix_(kept, kept)]
    assert er.gls("y ~ x", some, covariance(d)).params == er.gls("y ~ x", some, part).params


def test_spare_labels_are_refused_where_rows_could_be_lost_or_renumbered():
    d = pd.DataFrame(COLUMNS)
    some = d[d.z > 1]
    with pytest.raises(er.ExactregError, match="label 2 is in y but not in X"):
        er.ols(d.y, some[["x"]])
    with pytest.raises(er.ExactregError, match="label 8 is in the weights"):
        er.wls("y ~ x", some.reset_index(drop=True), d.w)


def test_groups_need_not_cover_dropped_rows(d):
    d = d.assign(x=d.x.where(d.z > 1))
    fit = er.ols("y ~ x", d)
    assert clustered(fit, d.dropna().g[::-1]) == clustered(fit, mixed(d.g)) == clustered(fit, "g")


def test_repeated_labels_must_be_in_one_order():
    d = pd.DataFrame(COLUMNS, index=[*range(5), *range(5)])
    assert er.wls(d.y, d[["x"]], d.w).params.tolist() == er.wls("y ~ 0 + x", COLUMNS, "w").params.tolist()
    for weights in (mixed(d.w), d.w.reset_index(drop=True)):
        with pytest.raises(er.ExactregError, match="is repeated"):
            er.wls("y ~ x", d, weights)


def test_levels_of_an_index_are_matched_by_name():
    d = pd.DataFrame(COLUMNS, index=INDEXES["two levels"])
    assert er.wls("y ~ x", d, mixed(d.w).swaplevel()).params == er.wls("y ~ x", d, "w").params
    with pytest.raises(er.ExactregError, match="1 and 2 levels"):
        er.wls("y ~ x", d, d.w.droplevel(0))


def test_a_plain_array_goes_by_position_only_where_there_is_one_order(d):
    w = COLUMNS["w"]
    assert er.wls(d.y, d[["x"]], w).params == er.wls(d.y.to_numpy(), d[["x"]], d.w).params
    for ambiguous in (
        lambda: er.wls(mixed(d.y), d[["x"]], w),
        lambda: er.wls(d.y, d[["x"]].to_numpy(), mixed(d.w)),
        lambda: er.wls(d.y.to_numpy(), d[["x"]], mixed(d.w)),
        lambda: er.ols("y ~ x + w", {"y": d.y, "x": mixed(d.x), "w": w}),
        lambda: clustered(er.ols(mixed(d.y), d[["x"]]), w),
        lambda: er.gls(mixed(d.y), d[["x"]], covariance(d).to_numpy()),
    ):
        with pytest.raises(er.ExactregError, match="no pandas index"):
            ambiguous()


def test_an_unused_series_stops_nothing(d):
    data = {"other": pd.Series([1, 2], ["u", "v"]), "y": d.y, "x": d.x}
    assert er.ols("y ~ x", data).params == er.ols("y ~ x", d).params


def test_a_series_is_a_new_row_by_its_labels(d):
    X = d[["one", "x", "z"]]
    want = er.ols("y ~ x + z", d).fittedvalues[1]
    sums = er.from_sums(X.T @ X, (X.T @ d.y)[::-1], int(d.y @ d.y), 10)
    for fit in (er.ols("y ~ x + z", d), er.ols(d.y, X), sums, er.ols(er.cross_products("y ~ x + z", d))):
        assert fit.predict(X.iloc[1][::-1]).mean == [want]
        assert fit.predict([d.iloc[1][::-1], d.iloc[1]]).mean == [want, want]
        with pytest.raises(er.ExactregError, match="no column"):
            fit.predict(pd.Series({"one": 1, "x": 2, "zz": 7}))


def test_new_values_for_a_frame_go_by_name(d):
    fit = er.ols(d.y, d[["x"]])
    assert fit.predict(d.x).mean == fit.predict(d.to_dict("records")).mean == fit.fittedvalues
    with pytest.raises(er.ExactregError, match="no column 'x'"):
        fit.predict(d.z)


def test_labels_need_not_be_sortable():
    d = pd.DataFrame(COLUMNS, index=[*"abcde", *range(5)])
    assert er.wls("y ~ x", d[1:], d.w).params == er.wls("y ~ x", d[1:], "w").params


def test_rows_given_as_series_are_paired_by_label(d):
    rows = [row[:: 1 if i % 2 == 0 else -1] for i, (_, row) in enumerate(d[["x", "z"]].iterrows())]
    assert er.ols(d.y, rows).rss == er.ols(d.y, d[["x", "z"]]).rss


def test_names_of_terms_in_another_order_are_refused_for_a_bare_matrix():
    fit = er.ols(COLUMNS["y"], np.column_stack([COLUMNS["x"], COLUMNS["z"]]))
    assert fit.predict({"x1": 2, "x2": 7}).mean == [fit.fittedvalues[1]]
    with pytest.raises(er.ExactregError, match="order of the terms"):
        fit.predict({"x2": 7, "x1": 2})


def test_sums_are_paired_by_label():
    d = pd.DataFrame(COLUMNS)
    X = d[["one", "x", "z"]]
    XtX, Xty, want = X.T @ X, X.T @ d.y, er.ols(d.y, X).params.tolist()
    for right in (Xty[::-1], Xty[::-1].to_frame(), Xty[::-1].to_frame("y")):
        assert er.from_sums(XtX[::-1], right, int(d.y @ d.y), 10).params.tolist() == want
    with pytest.raises(er.ExactregError, match="neither names nor"):
        er.from_sums(XtX.to_numpy(), Xty.reset_index(drop=True)[::-1], int(d.y @ d.y), 10)


def test_correlations_are_paired_by_label():
    means, sds = pd.Series({"y": 10, "a": 4, "b": 1}), pd.Series({"y": 3, "a": 2, "b": 5})
    r = pd.DataFrame([[1, 0.5, 0.2], [0.5, 1, 0.1], [0.2, 0.1, 1]], means.index, means.index)
    want = er.from_correlations(means, sds, r, 20).params
    assert er.from_correlations(means, sds[::-1], r.iloc[[1, 2, 0], ::-1], 20).params == want
    assert er.from_correlations(means, sds, r.iloc[::-1, ::-1].set_axis(range(3), axis=1), 20).params == want


@pytest.mark.parametrize(
    "fit",
    [
        lambda: er.ols("y ~ log(x) + g", COLUMNS),
        lambda: er.ols("y ~ x", COLUMNS, arithmetic="float"),
        lambda: er.wls("y ~ x", COLUMNS, "1/x"),
        lambda: er.ols(COLUMNS["y"], {"x": COLUMNS["x"]}),
        lambda: er.ols(er.cross_products("y ~ x", COLUMNS, "1/x")),
        lambda: er.from_sums([[3, 7], [21]], [8, 23], 26, 3, names=["x"]),
        lambda: er.ridge("y ~ x", COLUMNS, 1),
        lambda: er.ridge("y ~ x", COLUMNS, sympy.Symbol("k")),
        lambda: er.glm("y ~ x", COLUMNS, family="poisson"),
    ],
)
def test_a_new_row_with_a_gap_keeps_its_place(fit):
    found = fit().predict({"x": [None, 2, None, 12], "g": ["new", "a", "b", "c"]})
    want = fit().predict({"x": [2, 12], "g": ["a", "c"]})
    assert found.mean[0] is found.mean[2] is None
    assert [str(found.mean[i]) for i in (1, 3)] == list(map(str, want.mean))
    if not hasattr(fit(), "gcv"):
        ends = np.array([[np.nan if end is None else float(end) for end in pair] for pair in found.conf_int])
        assert np.isnan(ends[::2]).all()
        assert ends[1::2].tolist() == [list(map(float, pair)) for pair in want.conf_int]
    assert str(found) != str(want)
