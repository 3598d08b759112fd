"""Sums, means and products over indices."""

from __future__ import annotations

from collections.abc import Sequence

from exactreg.proof.language import calls
from exactreg.proof.language.faults import Fault
from exactreg.proof.language.indices import Slot, size_term
from exactreg.proof.language.scope import Definition, Token, Typed
from exactreg.proof.language.substitutions import Substitutions
from exactreg.proof.language.tokens import tokenize
from exactreg.proof.syntax import shapes
from exactreg.proof.syntax.indices import free_indices
from exactreg.proof.syntax.shapes import ShapeError
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import SCALAR, Op, Term


class Sums(Substitutions):
    def _summation(self, token: Token) -> Term:
        """sum(...) holds what is in its brackets. Σ runs to the next plus or minus."""
        letters, _, excluded = token.indices.partition("≠")
        indices, is_named = self.indices, bool(letters)
        if self.scope.axes and not is_named:
            raise ShapeError("In a two-way layout a sum names its indices, as in sum_ijk(y_ijk).")
        if len(set(letters + excluded)) < len(letters + excluded):
            raise ShapeError("A sum runs over different indices.")
        divides = self._next > 1 and self.tokens[self._next - 2].kind == "/"
        upper = self._take() if self._peek() == "upper" else None
        other = indices.slots(excluded)
        outside, free_uses = (indices.bound, indices.depth), indices.free_uses
        slots = indices.bind(letters or "i")
        if token.kind == "sum":
            [body] = self._arguments(token, 1)
            if self._peek() == "(":
                raise ShapeError(
                    "It is unclear whether the next bracket is in the sum. Put * before it if not."
                )
        else:
            with self._deeper():
                body = self._product(lambda: self._ends_sum(token, divides))
        self._blamed = token
        if not (is_named or slots[0].used) and (body.shape != SCALAR or indices.free_uses > free_uses):
            raise ShapeError(
                f"This {token.text} is over i, which its term does not hold. Write the entries, as in "
                f"{token.text}(x_i), or name the index, as in {token.text}_j(x_j)."
            )
        if upper:
            self._check_upper(upper, slots)
        if other:
            differ = shapes.number(1), shapes.unary(Op.NEG, indices.same(slots[0], other[0]))
            body = shapes.multiplied([Term(Op.ADD, differ, SCALAR), body])
        if token.text == "prod":
            self.scope.measure(body, self.limits)
            term = self._multiplied(shapes.fitted(body, SCALAR, "∏ needs a scalar, but this is {1}."), slots)
        else:
            term = indices.summed(body, slots)
        if token.text == "mean":
            term = shapes.quotient(term, self._count(slots))
            self.scope.measure(term, self.limits)
            self.scope.typed[term] = Typed("mean", "", (body,))
        indices.bound, indices.depth = outside
        return term

    def _multiplied(self, body: Term, slots: Sequence[Slot]) -> Term:
        """A product over indices, such as a likelihood. Only exponentials may depend on them."""
        if body.op == Op.EXP:
            return shapes.unary(Op.EXP, self.indices.summed(body.operands[0], slots))
        if not {index.name for index in free_indices(body, {})} & {slot.name for slot in slots}:
            self.indices.summed(body, slots)  # It settles their ranges.
            return calls.raised(body, self._count(slots), self.scope)
        if body.op in (Op.MUL, Op.DIV) and all(each.shape == SCALAR for each in body.operands):
            return body._replace(operands=tuple(self._multiplied(each, slots) for each in body.operands))
        raise ShapeError("A product over an index is read only where the index is inside exp(...).")

    def _ends_sum(self, token: Token, divides: bool) -> bool:
        """In Σx_i Σy_i, the first sum may as well end at the second."""
        has_sign = self._peek() in ("*", "/")
        if divides and has_sign:
            message = "It is unclear how much divides here. Put the sum in brackets."
            raise self._error(message, self.tokens[self._next], Fault("division"))
        following = self.tokens[self._next + has_sign]
        return following.kind == "Σ" and following.indices == token.indices

    def _check_upper(self, upper: Token, slots: Sequence[Slot]) -> None:
        self._blamed = upper
        for slot in slots:
            if self.indices.is_member(slot):
                if upper.text != f"n_{(slot.group or self.indices.slot('i')).name}":
                    raise ShapeError("A sum over j runs to the size of its group, such as n_i.")
            else:
                definition = Definition("", "", (), upper.text, tokenize(upper.text, self.scope, self.limits))
                size = self.scope.size(self._substituted(definition, upper, [], []))
                if slot.size not in (None, size):
                    raise ShapeError(
                        f"A sum covers the whole range of its index, 1 to {spell_size(slot.size or size)}."
                    )
                self.indices.index(slot, shapes.checked_size(size))

    def _count(self, slots: Sequence[Slot]) -> Term:
        """The number of terms of a sum."""
        factors = []
        for slot in slots:
            if slot.group and slot.group not in slots:
                sizes = self.scope.definition("n", "i")
                one = self.indices.summed(shapes.number(1), [slot])
                factors.append(
                    self.indices.entry(sizes.table, [slot.group]) if sizes and sizes.table else one
                )
            elif not any(each.group is slot for each in slots):
                factors.append(size_term(self.indices.index(slot).size))
        return shapes.multiplied(factors)
