"""The usual fit of each bundled data set."""

import exactreg as er


def bundled(name):
    return er.ols(er.datasets.describe(name).formula, er.datasets.load(name))
