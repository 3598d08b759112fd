"""In words, what shows that a statistic lacks a law, or that a point is not the one optimum."""

from collections.abc import Sequence

from exactreg import document as doc
from exactreg.document import Inline, Operand, Symbol
from exactreg.proof.evidence.laws import Flaw
from exactreg.proof.syntax.terms import SCALAR, Predicate, Statement
from exactreg.reports.proofs.formulas import Formulas

_OF_THE_STATISTIC = {
    "light tails": " is a polynomial in normal variables, so all its moments are finite. "
    "Those of the law are not.",
    "constant": " has a constant square, which the law has not.",
    "polynomial": " is a polynomial in normal variables, so it is constant or unbounded. The law is neither.",
    "one sign": " never changes sign, and the law takes both.",
}
_OF_THE_QUOTIENT = {
    "negative": "It takes negative values, which the law does not.",
    "bounded": "Its numerator is 0 wherever its denominator is, so it is bounded. The law is not.",
    "heavy tails": "Its denominator can be 0 where its numerator is not, "
    "so only some of its moments are finite. All those of the law are.",
}
_OF_A_PART = {
    ("bounded", "denominator"): _OF_THE_QUOTIENT["bounded"],
    ("bounded", "numerator"): "Its denominator is 0 wherever its numerator is, so it stays away from 0. "
    "The law does not.",
    ("light tails", "denominator"): "Its denominator stays away from 0, so all its moments are finite. "
    "Those of the law are not.",
    (
        "light tails",
        "numerator",
    ): "Its numerator stays away from 0, so all moments of its reciprocal are finite. "
    "Under the law they are not.",
}


def flaw_words(statement: Statement, flaw: Flaw, values: Sequence[Operand], formulas: Formulas) -> Inline:
    """It follows "Then". `values` has the quantity here, and under the law."""
    subject, quantity = formulas.term(statement.sides[0]), flaw.quantity
    if statement.predicate == Predicate.INDEPENDENT:
        return _dependence(statement, flaw, values, formulas)
    contrast: Inline = (
        [" is ", _said(values[0]), ", where the law needs ", _said(values[1]), "."] if values else ""
    )
    if not flaw.part and quantity in _OF_THE_STATISTIC:
        return [subject, _OF_THE_STATISTIC[quantity]]
    if not flaw.part and values:
        return [f"the {quantity} of ", subject, contrast]
    words: Inline
    if quantity == "rank":
        words = [f"The rank of its {flaw.part}", contrast]
    elif quantity == "tail":
        tested = "it" if flaw.part == "denominator" else "its reciprocal"
        t = formulas.spare("t")
        words = [
            "As ",
            t,
            " grows, the limit of ",
            t,
            f" times the chance that {tested} exceeds ",
            t,
            contrast,
        ]
    elif values:
        other = "denominator" if flaw.part == "numerator" else "numerator"
        words = [
            f"They are independent, and its {other} is a multiple of a chi-squared variable. ",
            f"With both scaled so that the {other} has mean 1, the {quantity} of the {flaw.part}",
            contrast,
        ]
    else:
        words = _OF_A_PART[quantity, flaw.part] if flaw.part else _OF_THE_QUOTIENT[quantity]
    return [
        _quotient(statement, formulas),
        " reduces to a quotient of quadratics in normal variables. ",
        words,
    ]


def _said(value: Operand) -> Inline:
    return ["about ", value] if isinstance(value, doc.Number) else value


def _quotient(statement: Statement, formulas: Formulas) -> Inline:
    """The function of the statistic that is tested, and its law."""
    subject, *parameters = map(formulas.term, statement.sides)
    if statement.predicate == Predicate.GAUSSIAN:
        return ["the square of ", subject]
    if statement.predicate == Predicate.STUDENT:
        return ["the square of ", subject, ", which should be ", _fisher(1, parameters[0]), ","]
    if statement.predicate == Predicate.BETA:
        a, b = parameters
        odds = doc.Quotient(subject, doc.Sum([1, doc.Negative(subject)]))
        law = _fisher(*(doc.Product([2, doc.Fenced(each)]) for each in parameters))
        return [odds, " times ", doc.Quotient(b, a), ", which should be ", law, ","]
    return subject


def _fisher(*freedoms: Operand) -> Operand:
    return doc.Call(Symbol("F"), doc.Commas(freedoms))


def _dependence(statement: Statement, flaw: Flaw, values: Sequence[Operand], formulas: Formulas) -> Inline:
    sides: list[Inline] = [
        [
            "the square of " if power == 2 else "",
            "" if side.shape == SCALAR else f"entry {entry + 1} of ",
            formulas.term(side),
        ]
        for side, entry, power in zip(statement.sides, flaw.entries, flaw.powers)
    ]
    if flaw.quantity == "covariance":
        return [
            "the covariance of ",
            sides[0],
            " and ",
            sides[1],
            " is ",
            _said(values[0]),
            ", so they are dependent.",
        ]
    quotient, quadratic = sides if flaw.quantity == "first quotient" else sides[::-1]
    u, v = formulas.spare("U"), formulas.spare("V")
    product, square = doc.Product([u, v]), v**2
    first, second = (
        doc.Quotient(doc.Call(Symbol("E"), top), doc.Call(Symbol("E"), bottom))
        for top, bottom in ((u, v), (product, square))
    )
    return [
        [
            "a function of ",
            quotient,
            " is ",
            doc.Quotient(u, v),
            ", where ",
            u,
            " is its numerator or denominator and ",
            v,
            " is ",
            quadratic,
            ". ",
        ],
        ["Under independence, ", first, " and ", second, " would both be its mean, but they are "],
        [values[0], " and ", values[1], "."],
    ]


def optimum_words(statement: Statement, objectives: Sequence[Operand], tied: bool) -> Inline:
    if not objectives:
        return "the claimed point lies outside the domain."
    kind = "minimum" if statement.predicate == Predicate.ARGMIN else "maximum"
    if tied:
        return [
            "the objective is ",
            _said(objectives[0]),
            f" at both, so there is no unique {kind} at the first.",
        ]
    claimed, other = map(_said, objectives)
    return [
        "the objective is ",
        claimed,
        " at the first and ",
        other,
        f" at the second, so the first is no {kind}.",
    ]
