"""A lesson on ill-conditioning. Every figure is exact or from mpmath, so it is the same on every machine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from exactreg import datasets, document
from exactreg.document import Block, Document, Heading, Inline, Number, Paragraph, Product, Symbol, Table
from exactreg.models.analyses.audit.conditioning import Conditioning
from exactreg.models.analyses.audit.digits import correct_digits
from exactreg.models.analyses.audit.textbook import by_gram_schmidt, by_normal_equations, rounded_data
from exactreg.models.estimators.fits import LeastSquaresFit
from exactreg.models.estimators.least_squares import ols
from exactreg.numbers.real import require_exact

_DOUBLE = 15  # mpmath's name for 53 bits.
_PRECISIONS = (_DOUBLE, 20, 25, 30, 35, 40)
_ALGORITHMS = {"normal": by_normal_equations, "QR": by_gram_schmidt}
_X, _KAPPA, _U = Symbol("X"), Symbol("κ"), Symbol("u")
_GRAM = Product((document.Transpose(_X), _X))
_Fits = dict[str, LeastSquaresFit]
_Row = tuple[Inline, Callable[[LeastSquaresFit], Inline]]  # A label, and its figure for a fit.
_RUNS: list[_Row] = [
    ("Digits by the normal equations", lambda fit: _run(fit, by_normal_equations)),
    ("Digits by QR", lambda fit: _run(fit, by_gram_schmidt)),
]


def lesson() -> Document:
    data = {name: datasets.load(name) for name in ("Longley", "Filip")}
    formulas = {name: datasets.describe(name).formula for name in data}
    fits = {name: ols(formulas[name], data[name]) for name in data}
    centred = {name: ols(formulas[name], _centred(data[name])) for name in data}
    blocks = [*_problems(fits), *_rounding(fits), *_algorithms(fits), *_cures(fits, centred)]
    return Document("Ill-conditioning: where the digits go", blocks)


def _problems(fits: _Fits) -> list[Block]:
    return [
        Paragraph(
            "Longley's data explain employment over 16 years by six economic series that mostly rise "
            "together. Filip's fit a polynomial of degree 10 to 82 points. Both are among NIST's "
            "Statistical Reference Datasets. Their coefficients are fractions that can be found exactly, so "
            "any other answer can be marked. Its correct digits are minus the common logarithm of its "
            "relative error, up to 15. Each count below is for the worst coefficient."
        ),
        Heading("The condition number"),
        Paragraph(
            ["The condition number ", _KAPPA, " of ", _X],
            " is its largest singular value over its smallest. ",
            "It is large when some combination of the columns nearly vanishes, for then very different ",
            "coefficients give nearly the same fitted values. Part of it comes only from the columns' ",
            "units, which do the methods below no harm, so it is also given with columns of length 1.",
        ),
        _table(
            fits,
            (["Condition number of ", _X], lambda fit: Number(Conditioning(fit).condition_number, 3)),
            (["Condition number of ", _GRAM], lambda fit: Number(Conditioning(fit).gram_condition_number, 3)),
            (["Of ", _X, " with scaled columns"], _scaled_condition),
        ),
    ]


def _rounding(fits: _Fits) -> list[Block]:
    return [
        Heading("The first loss: storing the data"),
        Paragraph(
            "A float64 has 53 bits, so storing a number changes it by a relative amount of up to ",
            document.equals(_U, document.Script(Number(2), None, Number(-53))),
            ". Solving the stored problem exactly shows what ",
            "that alone costs. No algorithm that starts from these floats can be counted on to do better.",
        ),
        _table(fits, ("Digits left by rounding the data", _after_rounding)),
    ]


def _algorithms(fits: _Fits) -> list[Block]:
    squared = Product((document.Script(_KAPPA, None, Number(2)), _U))
    r, s, b = map(Symbol, "rsb")
    share = document.Quotient(r, Product((s, b)))
    return [
        Heading("The second loss: the algorithm"),
        Paragraph(
            ["Forming ", _GRAM, " squares the condition number, "],
            "so the normal equations risk a relative error ",
            ["of about ", squared, ". A QR factorisation works on ", _X, " itself, and risks about"],
        ),
        document.Equation(document.Sum((Product((_KAPPA, _U)), Product((squared, share))))),
        Paragraph(
            ["where ", r, " and ", b, " are the lengths of the residual and coefficient vectors, and "],
            [s, " is the largest singular value. So QR loses half as many digits "],
            "when the fit is close, and gains less when it is poor. The runs use Gauss's elimination and ",
            "modified Gram-Schmidt, with every operation rounded to 53 bits. A library that adds in another ",
            "order, or factorises in another way, can differ from these by a few digits.",
        ),
        _table(fits, *_RUNS),
    ]


def _cures(fits: _Fits, centred: _Fits) -> list[Block]:
    methods = _ALGORITHMS.values()
    header = ["Working digits", *(f"{name}, {method}" for name in fits for method in _ALGORITHMS)]
    by_precision = [
        [str(digits), *(_run(fit, method, digits) for fit in fits.values() for method in methods)]
        for digits in _PRECISIONS
    ]
    return [
        Heading("One cure: centring"),
        Paragraph(
            "A variable that lies far from zero resembles the constant column, and its powers resemble each "
            "other. Subtracting each variable's mean, before taking powers or rounding, leaves the fitted "
            "values as they were. The same runs then find the coefficients of the centred model to these "
            "digits."
        ),
        _table(centred, (["Condition number of scaled ", _X], _scaled_condition), *_RUNS),
        Heading("Another: more precision"),
        Paragraph(
            "The number of digits lost hardly depends on the number carried. Once any are correct, each "
            "further working digit gives about one more, provided that the data too are stored at that "
            "precision."
        ),
        Table(header, by_precision, "rrrrr"),
        Paragraph(
            "Neither cure makes the data more informative: an error in a measurement is magnified just as a ",
            ["rounding error is, and is usually far larger. The command ", document.Code("exactreg audit")],
            " measures both for your own data, with the floating-point library of your own machine.",
        ),
    ]


def _table(fits: _Fits, *rows: _Row) -> Table:
    return Table(["", *fits], [[label, *map(figure, fits.values())] for label, figure in rows], "lrr")


def _centred(data: Mapping[str, Sequence[int | Fraction]]) -> dict[str, list[int | Fraction]]:
    means = {name: Fraction(sum(values), len(values)) for name, values in data.items() if name != "y"}
    return {name: [value - means.get(name, 0) for value in values] for name, values in data.items()}


def _scaled_condition(fit: LeastSquaresFit) -> Number:
    return Number(Conditioning(fit).scaled_condition_number, 3)


def _stored(fit: LeastSquaresFit, digits: int) -> np.ndarray:
    return rounded_data([*fit.kept_columns("a lesson"), fit.problem.rows("a lesson").response], digits)


def _fewest(found: Iterable[object], fit: LeastSquaresFit) -> str:
    exact = list(map(require_exact, fit.params))
    return f"{min(map(correct_digits, found, exact, exact)):.1f}"


def _run(fit: LeastSquaresFit, method: Callable[[np.ndarray], np.ndarray], digits: int = _DOUBLE) -> str:
    return _fewest(method(_stored(fit, digits)), fit)


def _after_rounding(fit: LeastSquaresFit) -> str:
    stored = _stored(fit, _DOUBLE).astype(float)
    return _fewest(ols(stored[:, -1], stored[:, :-1], floats="binary", literal_rank=True).params, fit)
