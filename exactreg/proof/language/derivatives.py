"""Derivatives as books print them: ∂Q/∂a, ∇Q(a), and those by a row or by σ²."""

from __future__ import annotations

from exactreg.proof.language import calls
from exactreg.proof.language.faults import Fault
from exactreg.proof.language.indices import entry_parts, picked, transposed
from exactreg.proof.language.scope import Token
from exactreg.proof.language.substitutions import Substitutions
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.shapes import ZERO, ShapeError
from exactreg.proof.syntax.terms import ONE, SCALAR, Op, Predicate, Term


class Derivatives(Substitutions):
    def _differentiated(self, body: Term, variable: Term) -> Term:
        if any(node is each for node in variable.walk() for each in self._parameters.values()):
            raise ShapeError("A derivative is taken by a declared symbol, not by a function's parameter.")
        if variable.op == Op.TRANSPOSE:
            return self._jacobian(body, variable.operands[0])
        if body.shape[0] == ONE != body.shape[1]:  # A row, by a column.
            return transposed(self._jacobian(transposed(body), variable))
        symbol = (entry_parts(variable) or (None, variable))[1]
        if symbol.op == Op.NAME and symbol.value not in self.scope.symbols:
            message = "A derivative is taken by a declared symbol, not by an abbreviation or a dimension."
            raise self._error(message, self._blamed, Fault("variable", symbol.value))
        return calls.derivative(body, variable, self.scope)

    def _jacobian(self, body: Term, variable: Term) -> Term:
        """The derivative of a column by a row. Row i is the gradient of entry i."""
        shapes.fitted(body, (body.shape[0], ONE), "Only a column has a derivative by a row, not {1}.")
        self.scope.measure(variable, self.limits)
        if body.shape == SCALAR:
            return transposed(self._differentiated(body, variable))
        indices = self.indices
        outside = indices.bound, indices.depth
        slots = indices.bind("r")
        unit = indices.row(slots, body.shape[0])
        gradient = self._differentiated(picked(body, unit), variable)
        term = indices.summed(shapes.multiplied([unit, transposed(gradient)]), slots)
        indices.bound, indices.depth = outside
        return term

    def _gradient(self, token: Token) -> Term:
        """∇Q(a), by its one argument. With a subscript, ∇ is translated as ∂/∂."""
        is_second = self.tokens[self._next][:2] == ("power", "2") and self._skip("power")
        function = self.tokens[self._next]
        definition = self.scope.definition(function.text, "") if function.kind == "defined" else None
        if not definition or len(definition.parameters) != 1:
            raise self._error(r"Say what the gradient is by, as in \nabla_{a} or diff(EXPR, a).", token)
        [variable] = self._passed(definition, self._take())
        body = self._substituted(definition, function, [], [variable])
        self._blamed = token
        gradient = self._differentiated(body, variable)
        return self._jacobian(gradient, variable) if is_second else gradient

    def _derivative(self, token: Token, as_fraction: bool) -> Term:
        """What follows the first ∂. Without a numerator, it applies to the product after it."""
        between = ("}", "{", "∂") if as_fraction else ("/", "∂")
        with self._deeper():
            order = int(self._expect("power").text == "2") * 2 if self._peek() == "power" else 1
            is_operator = self._peek() == between[0]
            body = ZERO if is_operator else self._product(lambda: self._peek(1) == "∂")
            for kind in between:
                self._expect(kind, "a derivative such as ∂Q/∂a")
            variables = self._variables()
            if as_fraction:
                self._expect("}")
            body = self._product() if is_operator else body
        self._blamed = token
        if order == 1 and len(variables) == 2 and variables[0] is variables[1]:
            return self._by_square(body, variables[0])
        if len(variables) == 2 and variables[0] == variables[1] and variables[0].shape != SCALAR:
            variables[1] = transposed(variables[1])
        if len(variables) != order:
            raise ShapeError("The order of a derivative must be 1 or 2, and the same above and below.")
        # The last is taken first, but that by a row needs the gradient.
        for variable in variables if variables[-1].op == Op.TRANSPOSE else variables[::-1]:
            body = self._differentiated(body, variable)
        return body

    def _variables(self) -> list[Term]:
        """Those after the ∂ of a denominator. A square gives its base twice."""
        name, after = self.tokens[self._next], self.tokens[min(self._next + 1, len(self.tokens) - 1)]
        if name.kind == "name" and after[:2] == ("power", "2"):
            self._next += 2
            return [self._leaf(name.text)] * 2
        first = self._factor()
        if (first.op, first.value) == (Op.POWER, 2):
            return [*first.operands] * 2
        return [first, self._factor()] if self._skip("∂") else [first]

    def _by_square(self, body: Term, variable: Term) -> Term:
        """The derivative by σ², from the chain rule."""
        symbol = self.scope.symbols.get(variable.value) if variable.op == Op.NAME else None
        if not symbol or Predicate.POSITIVE not in symbol.assume:
            raise ShapeError("The order of a derivative must be the same above and below.")
        twice = shapes.multiplied([shapes.number(2), variable])
        return shapes.quotient(self._differentiated(body, variable), twice)
