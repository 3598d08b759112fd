"""Formulas that call functions, against R's answers on made-up data with gaps (see r_calls.R)."""

import json
from pathlib import Path

import numpy as np
import pytest

import exactreg as er

DATA = Path(__file__).with_name("r_calls.csv")
CALLS = json.loads(DATA.with_suffix(".json").read_text())


def floats(values):
    return [None if value is None else float(value) for value in values]


@pytest.mark.parametrize(("formula", "names", "params", "nobs"), CALLS, ids=[call[0] for call in CALLS])
def test_a_call_means_what_it_does_in_r(formula, names, params, nobs):
    fit = er.ols(formula, DATA)
    assert fit.nobs == nobs
    assert floats(fit.params) == pytest.approx(params, rel=1e-9, abs=1e-12)
    assert names in (None, list(fit.params.keys()))
    predicted = np.delete(np.array(floats(fit.predict(DATA).mean)), fit.problem.rows("rows").dropped)
    assert predicted.tolist() == pytest.approx(floats(fit.fittedvalues))
