"""One result of each kind that prints, for what must hold of them all."""

import exactreg as er

HALD = "y ~ x1 + x2"
MADE_UP = {"x": [1, 2, 3, 4, 5, 6], "z": [2, 1, 4, 3, 7, 5], "y": [0, 0, 1, 0, 1, 1]}


def hald():
    return er.datasets.load("hald")


def fit(**options):
    return er.ols(HALD, hald(), **options)


RESULTS = {
    "fit": fit,
    "float": lambda: fit(arithmetic="float"),
    "mpmath": lambda: fit(arithmetic="mpmath", digits=20),
    "logarithm": lambda: er.ols("log(y) ~ x1 + factor(x3 > 10)", hald()),
    "aliased": lambda: er.ols("y ~ x1 + x2 + I(x1 + x2/3)", hald()),
    "floats": lambda: er.ols("y ~ x", {"x": [k / 7 for k in range(6)], "y": [k**0.5 for k in range(6)]}),
    "equation": lambda: fit().equation(standard_errors=True),
    "normal equations": lambda: fit().normal_equations(),
    "worksheet": lambda: fit().worksheet("yule", hand_digits=4),
    "robust": lambda: fit().robust(),
    "restriction": lambda: fit().restrict("x1 = 2*x2"),
    "anova": lambda: fit().anova(),
    "prediction": lambda: fit().predict({"x1": [5], "x2": [40.5]}),
    "influence": lambda: fit().influence(),
    "vif": lambda: fit().vif(),
    "durbin-watson": lambda: fit().durbin_watson(),
    "breusch-pagan": lambda: fit().breusch_pagan(),
    "white": lambda: fit().white(),
    "reset": lambda: fit().reset(),
    "contrast": lambda: fit().estimate("x1 - x2"),
    "design matrix": lambda: fit().design_matrix(),
    "audit": lambda: fit().audit({"x1": "1.47"}),
    "audit with every table": lambda: fit().audit().report("all", equations=True),
    "gls": lambda: er.gls(HALD, hald(), covariance=er.ar1("1/2")),
    "iv": lambda: er.iv("y ~ x | z", MADE_UP),
    "glm": lambda: er.glm("y ~ x", MADE_UP, family="binomial"),
    "ridge": lambda: er.ridge(HALD, hald(), k="0.1"),
    "lasso": lambda: er.lasso_path(HALD, hald()),
    "subsets": lambda: er.best_subsets(HALD, hald()),
    "stepwise": lambda: er.stepwise(HALD, hald()),
    "proof": lambda: er.verify("tr(M) = n - k"),
    "counterexample": lambda: er.verify("H = I"),
    "derivation": lambda: er.derive("hat-matrix"),
    "key": lambda: er.exercise().solution,
}
