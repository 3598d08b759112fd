"""The recorded variables of a design, and the derivatives of its columns by each of them."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Self

import numpy as np

from exactreg.arithmetic.columns import Column
from exactreg.data import Categorical, Numeric
from exactreg.design import Design, values
from exactreg.design.evaluation import Evaluator
from exactreg.design.formula import column_names
from exactreg.design.functions import FUNCTIONS
from exactreg.design.inputs import Input
from exactreg.design.parser import parse
from exactreg.design.regressors import Regressors, regressors_of
from exactreg.design.rows import taken
from exactreg.design.schema import Schema
from exactreg.design.statistics import Orthogonal
from exactreg.design.syntax import Node
from exactreg.design.values import Value
from exactreg.numbers import Exact

Derivative = Column | Exact
_ZERO, _ONE = Value(Fraction(0)), Value(Fraction(1))


@dataclass
class Derivatives:
    """By one variable: the derivatives that are not zero, of y less any offset and of X and Z by position.

    `labels` are the variables of the formula that hold it. `curved` says if any is not linear in it.
    """

    target: Derivative | None = None
    regressors: dict[int, Derivative] = field(default_factory=dict)
    instruments: dict[int, Derivative] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)
    curved: bool = False

    def all(self) -> list[Derivative]:
        target = [] if self.target is None else [self.target]
        return [*target, *self.regressors.values(), *self.instruments.values()]


class RecordedData:
    """The data's own columns, on the complete rows. With arrays, these are y and the columns of X."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.sides = [each for each in (design.regressors, design.instruments) if each and each.schema]
        self.inputs = self._formula_inputs() if self.sides else self._array_inputs()

    @property
    def _response(self) -> Node:
        """That of the formula, unless this is a first stage."""
        schema, name = self.design.regressors.schema, self.design.response_name
        return schema.side.response if schema and str(schema.side.response) == name else parse(name)

    def _array_inputs(self) -> dict[str, Input]:
        X = self.design.regressors
        inputs: dict[str, Input] = {"(response)" if "y" in X.names else "y": Numeric(self.design.response)}
        return inputs | {name: Numeric(X.columns[j]) for j, name in enumerate(X.names) if j != X.intercept}

    def _formula_inputs(self) -> dict[str, Input]:
        design = self.design
        assert design.snapshot is not None
        nodes = [node for each in self.sides if each.schema for node in each.schema.side.nodes()]
        inputs = {n: design.snapshot.inputs[n] for n in column_names([self._response, *nodes])}
        if not len(design.dropped):
            return inputs
        return {name: taken(each, design.positions) for name, each in inputs.items()}

    @property
    def columns(self) -> dict[str, Column]:
        return {name: each.column for name, each in self.inputs.items() if isinstance(each, Numeric)}

    def derivatives(self, name: str, shifts: Mapping[str, Fraction] | None = None) -> Derivatives:
        """At the data, or with its variables shifted. Raises `Fault` or `ExactregError` if there are none."""
        design = self.design
        if not self.sides:
            names = design.regressors.names
            if name in names:
                return Derivatives(regressors={names.index(name): _ONE.data})
            return Derivatives(_ONE.data)
        by = _Differentiator(self, name, shifts or {})
        assert design.regressors.schema is not None
        offsets = [by.derivative(node.args[0]) for node in design.regressors.schema.side.offsets]
        target = _total(by.derivative(self._response), *map(_negative, offsets))
        found = Derivatives()
        if target is not None:
            found.target, found.curved = target.data, isinstance(target.data, Column)
        for side, derivatives in zip(self.sides, (found.regressors, found.instruments)):
            derivatives.update(by.columns(side, found))
        return found

    def multiplies(self, labels: set[str]) -> bool:
        """Whether some term is a product of two of these variables of the formula."""
        return any(len(term.variables & labels) > 1 for side in self.sides for term in side.terms)


def _negative(value: Value | None) -> Value | None:
    return value and values.negative(value)


def _total(*parts: Value | None) -> Value | None:
    present = [part for part in parts if part is not None]
    return values.balanced(values.add, present) if present else None


def _product(*factors: Value | None) -> Value | None:
    present = [factor for factor in factors if factor is not None]
    return reduce(values.multiply, present) if len(present) == len(factors) else None


class _Differentiator(Evaluator):
    """The chain rule on a formula's expressions. None stands for 0, as for factors and comparisons.

    What was learned from the data, such as a mean, counts as fixed.
    """

    def __init__(self, recorded: RecordedData, name: str, shifts: Mapping[str, Fraction]) -> None:
        self.design, self.name, self.shifts = recorded.design, name, shifts
        super().__init__(self.design.formula or "", recorded.inputs, self.design.nrows, self.design.place)
        self.unshifted = Evaluator(self.source, self.inputs, self.nrows, self.place)

    def at(self, where: np.ndarray | None, node: Node) -> Self:
        part = super().at(where, node)
        part.unshifted = self.unshifted.at(where, node)
        return part

    def any_value(self, node: Node) -> Value | Categorical:
        if node.learned is not None and node.kind != "name" and not node.is_call("ifelse"):
            return self.unshifted.any_value(node)
        found = super().any_value(node)
        if node.kind == "name" and isinstance(found, Value) and self.shifts.get(node.text):
            return Value(found.data + self.shifts[node.text])
        return found

    def comparison(self, node: Node) -> Value:
        return self.unshifted.comparison(node)

    def truths(self, node: Node) -> np.ndarray:
        return self.unshifted.truths(node)

    def columns(self, side: Regressors, found: Derivatives) -> dict[int, Derivative]:
        """The product rule over the variables of each term."""
        schema, variables = side.schema, self.design.variables
        assert schema is not None
        derivatives: dict[int, list[Derivative]] = {}
        for label, node in schema.side.variables.items():
            if isinstance(variables[label], Categorical) or not (own := self._variable_derivatives(node)):
                continue
            found.labels.add(label)
            found.curved |= any(isinstance(each.data, Column) for each in own)
            for parts, term in zip(schema.terms, side.terms):
                if label not in term.variables:
                    continue
                columns = [each.data for each in own]
                if len(parts) > 1:
                    factors = {other: self._factor(other, schema) for other in term.variables - {label}}
                    factors[label] = tuple(each.column(self.nrows) for each in own)
                    columns = list(regressors_of(Schema(schema.side, (parts,)), factors, self.nrows).columns)
                for j, column in zip(term.columns, columns):
                    derivatives.setdefault(j, []).append(column)
        return {j: reduce(operator.add, parts) for j, parts in derivatives.items()}

    def _factor(self, label: str, schema: Schema) -> Categorical | tuple[Column, ...]:
        known = self.design.variables[label]
        if isinstance(known, Categorical) or not self.shifts:
            return known
        return self.variable(schema.side.variables[label])

    def _variable_derivatives(self, node: Node) -> list[Value]:
        if not node.is_call("poly"):
            found = [self.derivative(each) for each in (node.args if node.is_call("columns") else [node])]
            return [each or _ZERO for each in found] if any(found) else []
        variable, degree, _ = self.polynomial_of(node)
        if (inner := self.derivative(variable)) is None:
            return []
        if isinstance(node.learned, Orthogonal):
            return [Value(each * inner.data) for each in node.learned.derivatives(self.column(variable))]
        base = self.number(variable).data
        return [inner, *(Value(base**k * (k + 1) * inner.data) for k in range(1, degree))]

    def derivative(self, node: Node) -> Value | None:
        if self.name not in column_names([node]):
            return None
        if node.kind == "name":
            return _ONE
        if node.kind == "brackets" or node.is_call("I") or (node.kind == "prefix" and node.text == "+"):
            return self.derivative(node.args[0])
        if node.kind == "prefix" and node.text == "-":
            return _product(values.negative(_ONE), self.derivative(node.args[0]))
        if node.is_call(*FUNCTIONS):
            inner, outer = self.derivative(node.args[0]), FUNCTIONS[node.text].derivative
            return inner and values.multiply(inner, outer(self.number(node.args[0])))
        if node.is_chain("+", "-"):
            signed = zip(("+", *node.operators), map(self.derivative, node.args))
            return _total(*(_negative(s) if sign == "-" else s for sign, s in signed))
        if node.is_chain("*", "/"):
            return self._product_derivative(node)
        if node.is_chain("%%"):
            quotient = values.floor(values.divide(*map(self.number, node.args)))
            above, below = map(self.derivative, node.args)
            return _total(above, _negative(_product(below, quotient)))
        if node.is_call("ifelse", "pmin", "pmax"):
            return self._chosen_derivative(node)
        return self._power_derivative(node) if node.is_chain("^") else None

    def _chosen_derivative(self, node: Node) -> Value | None:
        """In each row, that of the branch which gives the value there."""
        if node.is_call("ifelse"):
            branches, taken_by = node.args[1:], 1 - self.truths(node.args[0])
        else:
            branches, floats = node.args, np.array([self.unshifted.column(a).floats() for a in node.args])
            taken_by = floats.argmax(axis=0) if node.is_call("pmax") else floats.argmin(axis=0)
        parts = []
        for j, branch in enumerate(branches):
            if (where := taken_by == j).any() and (found := self.at(where, branch).derivative(branch)):
                parts.append(values.chosen(where, values.spread(found, where), _ZERO))
        return _total(*parts)

    def _product_derivative(self, node: Node) -> Value | None:
        value, derivative = self.number(node.args[0]), self.derivative(node.args[0])
        for sign, arg in zip(node.operators, node.args[1:]):
            factor, change = self.number(arg), self.derivative(arg)
            if sign == "/":
                factor = values.divide(_ONE, factor)
                change = _product(change, values.negative(factor), factor)
            derivative = _total(_product(derivative, factor), _product(value, change))
            value = values.multiply(value, factor)
        return derivative

    def _power_derivative(self, node: Node) -> Value | None:
        base, exponent = map(self.number, node.args)
        of_base, of_exponent = map(self.derivative, node.args)
        lowered = values.add(exponent, values.negative(_ONE))
        return _total(
            of_base and _product(of_base, exponent, values.power(base, lowered)),
            of_exponent and _product(of_exponent, self.number(node), FUNCTIONS["log"].value(base)),
        )
