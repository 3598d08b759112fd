"""A fit as one equation."""

import operator
import re
from dataclasses import replace
from functools import reduce

from exactreg import document as doc
from exactreg.design.parser import parse
from exactreg.document import Document, Equation, Expression, Inline, Json, Name, Number, Paragraph, Symbol
from exactreg.errors import ExactregError
from exactreg.models.core.estimates import Model, WithCovariance
from exactreg.models.estimators.glm.fit import GeneralisedFit
from exactreg.reports.phrases import names
from exactreg.reports.symbols import own

_SYMBOL = re.compile(r"([A-Za-z])(0|[1-9][0-9]{0,5})?")
_POWER = re.compile(r"I\((\w+)\^([0-9]{1,4})\)")
_POLYNOMIAL = re.compile(r"poly\((\w+), [^()]*\braw = T[^()]*\)([0-9]{1,4})")
_QUOTED = re.compile(r"`(?:[^`\\]|\\[`\\])+`")


def fitted_equation(fit: Model, standard_errors: bool = False) -> Document:
    problem = fit.problem
    variables = [None if problem.is_ones(j) else _variable(problem.names[j]) for j in fit.kept]
    estimates = [Number(fit.params[j]) for j in fit.kept]
    data: dict[str, Json] = {"response": problem.response_name, "params": fit.params}
    if isinstance(fit, GeneralisedFit) and fit.modelled_level is not None:
        data["modelled_level"] = fit.modelled_level
    remarks: list[Inline] = []
    if standard_errors:
        if not isinstance(fit, WithCovariance) or (fit.kept and all(error is None for error in fit.bse)):
            raise ExactregError("This fit has no standard errors to show beneath its coefficients.")
        terms = zip(estimates, variables, (Number(fit.bse[j]) for j in fit.kept))
        relation = doc.annotated_equation(_fitted(fit), terms).expression
        assert isinstance(relation, doc.Relation)
        kind = ["Standard errors from the ", fit.sandwich.name, " covariance"] if fit.sandwich else []
        remarks += [*(kind or ["Standard errors"]), " are in parentheses."]
        data["bse"] = fit.bse
    else:
        relation = doc.equals(_fitted(fit), doc.linear_combination(zip(estimates, variables)))
    if fit.aliased:
        remarks += [" " * bool(remarks), "Left out as aliased: ", names(fit.aliased), "."]
    right = reduce(operator.add, map(Name, problem.offsets), relation.right)
    equation = Equation(doc.equals(relation.left, right))
    return Document("", [equation, Paragraph(*remarks)] if remarks else [equation], data)


def _variable(name: str) -> Expression:
    """x, x1 and powers are set as mathematics, and any other name as text, without its backticks."""
    if power := _POWER.fullmatch(name) or _POLYNOMIAL.fullmatch(name):
        base = _variable(power[1])
        return base if power[2] == "1" else base ** int(power[2])
    if symbol := _SYMBOL.fullmatch(name):
        return own(symbol[1]).sub(int(symbol[2])) if symbol[2] else own(name)
    return Name(parse(name).text if _QUOTED.fullmatch(name) else name)


def _fitted(fit: Model) -> Expression:
    name = fit.problem.response_name
    response = _variable(name)
    fitted: Expression = (
        replace(response, accent="hat") if isinstance(response, Symbol) else doc.Hat(response)
    )
    if not isinstance(fit, GeneralisedFit):
        return fitted
    if fit.modelled_level is not None:
        fitted = doc.Call(Symbol("P", accent="hat"), doc.equals(response, Name(fit.modelled_level)))
    return doc.Call(fit.likelihood.link.name, fitted)
