r"""Tokens to terms.

sum     = product ((+|-) product)*
product = (+|-)? factor ((*|/|nothing) factor)*
factor  = (+|-)* atom (' | power | [subscript])*
atom    = number | name | name_ij | constant | (sum) | |sum| | function(sum, ...) | \frac{sum}{sum}
        | sum_ij(sum) | Σ product | ∂ product / ∂ name
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, takewhile

from exactreg.errors import ExactregError
from exactreg.proof.language import calls, shapes
from exactreg.proof.language.cursor import CLOSERS, Cursor
from exactreg.proof.language.indices import Indices, Slot, picked, size_term
from exactreg.proof.language.limits import TYPED, Limits
from exactreg.proof.language.lookalikes import require_product
from exactreg.proof.language.scope import Definition, Scope, Token, Typed, too_deep
from exactreg.proof.language.shapes import ZERO, ShapeError, as_size
from exactreg.proof.language.spelling import spell_shape, spell_size
from exactreg.proof.language.terms import (
    CONSTANTS,
    ONE,
    SCALAR,
    Op,
    Shape,
    Size,
    Term,
    free_indices,
    total,
)
from exactreg.proof.language.tokens import CHANCE, STATEMENTS, tokenize
from exactreg.proof.language.unknowns import Unknowns

_STARTS = ("name", "defined", "number", "call", "bare", "fraction", "pi", "sum", "Σ", *CLOSERS)
# The most arguments that a function takes. The others take one.
_ARGUMENTS = {"zeros": 2, "ones": 2, "Cov": 2, "Corr": 2, "diff": 2, "hstack": None, "vstack": None}
_IN_A_SUBSCRIPT = ("index", "number", "+", "-", "*", ",", ":", "(", ")")
_ONES = " For a column of ones, write ones."
# The tokens and factors that functions may bring into one text, as a multiple of its limit of length.
_EXPANSION = 3


@dataclass
class _Run:
    """Factors that multiply from the left."""

    factors: list[Term]
    shape: Shape
    token: Token

    def term(self) -> Term:
        return Term(Op.MUL, tuple(self.factors), self.shape) if len(self.factors) > 1 else self.factors[0]


class Expressions(Cursor):
    def __init__(self, source: str, tokens: list[Token], scope: Scope, limits: Limits) -> None:
        super().__init__(source, tokens)
        self.scope, self.limits = scope, limits
        self._unknowns = Unknowns()
        self._expanded = 0
        self._restart(source, tokens, Indices(scope, False, ""))

    def _restart(self, source: str, tokens: list[Token], indices: Indices) -> None:
        self.source, self.tokens, self.indices = source, tokens, indices
        self._next = self._nesting = self._inferred = 0
        self._bars = 0  # Not 0 where a bar would end an expression.
        self._norms = 0
        self._parameters: dict[str, Term] = {}
        self._origin: Token | None = None  # The use of the definition that is being read.

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._nesting += 1
        if self._nesting > self.limits.depth:
            raise too_deep(self.limits)
        yield
        self._nesting -= 1

    def _unknown(self, token: Token) -> Size:
        self._inferred += 1
        return self._unknowns.size((self._origin or token).start, self._inferred)

    def _starts_factor(self) -> bool:
        kind = self._peek()
        return kind in _STARTS or (kind == "|" and not self._bars) or (kind == "‖" and not self._norms)

    def _sum(self) -> Term:
        signs = [self._take() if self._peek() in ("+", "-") else self.tokens[self._next]]
        terms = [self._product()]
        while self._peek() in ("+", "-"):
            signs.append(self._take())
            terms.append(self._product())
        shape = shapes.common_shape(terms)
        for i, sign in enumerate(signs):
            self._blamed = sign
            term = terms[i] if terms[i].shape == shape else shapes.summand(terms[i], shape)
            terms[i] = Term(Op.NEG, (term,), shape) if sign.kind == "-" else term
        return Term(Op.ADD, tuple(terms), shape) if len(terms) > 1 else terms[0]

    def _product(self, ends: Callable[[], bool] = bool) -> Term:
        """Parse a product. A row that does not conform starts an inner scalar product, as u'*v in A*u'*v."""
        token, factor = self.tokens[self._next], self._factor()
        runs, divided = [_Run([factor], factor.shape, token)], False
        while (token := self.tokens[self._next]).kind in ("*", "/") or self._starts_factor():
            if ends():
                break
            if token.kind in ("*", "/"):
                self._next += 1
            elif divided:
                raise self._error("It is unclear how much divides here. Write (a/b)*c or a/(b*c).", token)
            elif token.kind == "number":
                raise self._error("A number after a factor needs a sign, such as * or ^." + _ONES, token)
            elif self.limits is TYPED:  # However a certificate's own lines are read, the kernel checks them.
                require_product(self.source, self.tokens, self._next, factor, self.scope, self._leaf)
            factor, run, divided = self._factor(), runs[-1], token.kind == "/"
            self._blamed = token
            if divided:
                run.factors = [shapes.quotient(run.term(), factor)]
            elif shape := shapes.product_shape(run.shape, factor.shape):
                run.factors.append(factor)
                run.shape = shape
                if shape == SCALAR and len(runs) > 1:
                    runs[-2].factors.append(run.term())
                    runs.pop()
            elif factor.shape[0] == ONE:
                runs.append(_Run([factor], factor.shape, token))
            else:
                raise shapes.product_error(run.shape, factor.shape)
        if len(runs) > 1:
            self._blamed = runs[1].token
            raise shapes.product_error(runs[0].shape, runs[1].shape)
        return runs[0].term()

    def _factor(self) -> Term:
        negative = False
        while (first := self._take()).kind in ("+", "-"):
            negative ^= first.kind == "-"
        term = self._leaf(first.text) if first.kind == "name" else self._atom(first)
        raised = False
        while self._peek() in ("'", "power", "^") or self._is_subscript(term):
            token = self._blamed = self._take()
            if token.kind == "[":
                term = self._subscripted(term, token)
            elif token.kind == "'" or token.text in ("T", "-T"):
                if first.kind == "number":
                    raise self._error("A number has no transpose." + _ONES, first)
                term = shapes.unary(Op.TRANSPOSE, shapes.unary(Op.INV, term) if token.text == "-T" else term)
            elif token.text == "+":
                term = shapes.unary(Op.PINV, term)
            elif raised:
                raise self._error("A power of a power needs brackets, as in (A^2)^3.", token)
            elif token.kind == "^":
                term, raised = self._raised(term, token), True
            elif first.kind == "‖" and token.text == "2" and term.op == Op.SQRT:
                term, raised = term.operands[0], True
            else:
                term, raised = shapes.power(term, int(token.text)), True
        return shapes.unary(Op.NEG, term) if negative else term

    def _leaf(self, name: str) -> Term:
        return self._parameters.get(name) or self.scope.leaves[name]

    def _raised(self, base: Term, caret: Token) -> Term:
        if base.shape != SCALAR:
            raise ShapeError(calls.NO_ROOTS)
        negative, token = self._skip("-"), self._take()
        if token.kind not in ("name", "(", "{"):
            raise self._error("Put this exponent in brackets, as in a^(2/n).", caret)
        exponent = self._leaf(token.text) if token.kind == "name" else self._atom(token)
        self.scope.measure(exponent, self.limits)
        self._blamed = caret
        return calls.raised(base, shapes.unary(Op.NEG, exponent) if negative else exponent, self.scope)

    def _atom(self, token: Token) -> Term:
        self._blamed = token
        match token.kind:
            case "number":
                if "." not in token.text:
                    return shapes.number(int(token.text))
                top, bottom = map(shapes.number, Fraction(token.text).as_integer_ratio())
                return top if bottom.value == 1 else shapes.quotient(top, bottom)
            case "bare":
                rows = self._unknown(token)
                return shapes.constant(
                    Op(token.text), rows, self._unknown(token) if token.text == Op.ZEROS else ONE
                )
            case "pi":
                return Term(Op.PI, (), SCALAR)
            case "call":
                return self._call(token)
            case "defined":
                return self._defined(token)
            case "sum" | "Σ":
                return self._summation(token)
            case "|" | "‖":
                return self._between_bars(token)
            case "∂":
                return self._derivative(token, as_fraction=False)
            case "fraction" if (self._peek(), self._peek(1)) == ("{", "∂"):
                self._next += 2
                return self._derivative(token, as_fraction=True)
            case "fraction":
                return shapes.quotient(self._braced(token), self._braced(token))
            case "index":
                raise self._error(f"Unknown name {token.text!r}. An index can only be a subscript.", token)
            case "(" | "[" | "{":
                self._next -= 1
                return self._arguments(token, 1)[0]
        raise self._unexpected(token, "a name, a number or a bracket")

    def _braced(self, fraction: Token) -> Term:
        if self._peek() != "{":
            raise self._error(r"Put both parts of a fraction in braces, as in \frac{1}{2}.", fraction)
        return self._arguments(fraction, 1)[0]

    def _arguments(self, token: Token, most: int | None) -> list[Term]:
        return self._conditional_arguments(token, most, False)[0]

    def _conditional_arguments(
        self, token: Token, most: int | None, has_condition: bool
    ) -> tuple[list[Term], tuple[Term, ...]]:
        closer = CLOSERS[self._take().kind]
        outside, self._bars, self._norms = (self._bars, self._norms), int(has_condition), 0
        with self._deeper():
            terms = [self._sum()]
            while len(terms) != most and self._skip(","):
                terms.append(self._sum())
            condition = self._condition() if has_condition else ()
        self._expect(closer)
        self._bars, self._norms = outside
        self._blamed = token
        return terms, condition

    def _condition(self) -> tuple[Term, ...]:
        terms: list[Term] = []
        while self._skip("," if terms else "|"):
            token, term = self.tokens[self._next], self._factor()
            is_named = token.kind in ("name", "defined")
            if not is_named or self.scope.measure(term, self.limits).degree:
                raise self._error("A condition lists fixed symbols. It cannot hold anything random.", token)
            terms.append(term)
        return tuple(terms)

    def _between_bars(self, bar: Token) -> Term:
        outside = self._bars, self._norms
        self._bars, self._norms = int(bar.kind == "|"), int(bar.kind == "‖")
        with self._deeper():
            term = self._sum()
        self._expect(bar.kind)
        self._bars, self._norms = outside
        self._blamed = bar
        if bar.kind == "|" and term.shape[0] == term.shape[1] != ONE:
            return shapes.unary(Op.DET, term)
        self.scope.measure(term, self.limits)
        return calls.expanded("abs" if bar.kind == "|" else "norm", [term], self.scope)

    def _call(self, token: Token) -> Term:
        name = token.text
        if name in STATEMENTS:
            raise self._error(
                f"{name}(...) is a whole statement, and cannot be part of an expression.", token
            )
        if self._peek() in CLOSERS:
            terms, condition = self._conditional_arguments(token, _ARGUMENTS.get(name, 1), name in CHANCE)
        else:  # As in log x.
            with self._deeper():
                terms, condition = [self._factor()], ()
            if self._starts_factor() or (self._peek() == "/" and name != Op.SQRT):
                raise self._error(f"It is unclear how much {name} applies to. Add brackets.", token)
            self._blamed = token
        if name in CHANCE:
            self._check_degree(token, terms)
        term = self._applied(token, terms)
        if condition and term.op in (Op.E, Op.VAR, Op.COV):
            self.scope.typed[term] = Typed("conditional", "", condition)
        return term

    def _applied(self, token: Token, terms: list[Term]) -> Term:
        if token.text in ("abs", "norm", "SD", "Corr", *CONSTANTS):
            for term in terms:
                self.scope.measure(term, self.limits)
            if token.text not in CONSTANTS:
                return calls.expanded(token.text, terms, self.scope)
        op = Op(token.text)
        if op in CONSTANTS:
            return shapes.constant(op, *(as_size(term, self.scope.dims) for term in terms))
        if op in (Op.HSTACK, Op.VSTACK):
            return shapes.stack(op, self._blocks(token, terms))
        if op == Op.COV:
            return shapes.covariance(*terms) if len(terms) == 2 else shapes.unary(Op.VAR, terms[0])
        if op == Op.DIFF:
            if len(terms) != 2:
                raise ShapeError("Write diff(EXPRESSION, SYMBOL).")
            return self._differentiated(*terms)
        return shapes.unary(op, terms[0])

    def _differentiated(self, body: Term, variable: Term) -> Term:
        if any(node is each for node in variable.walk() for each in self._parameters.values()):
            raise ShapeError("A derivative is taken by a declared symbol, not by a function's parameter.")
        return calls.derivative(body, variable, self.scope)

    def _derivative(self, token: Token, as_fraction: bool) -> Term:
        """What follows the first ∂. Without a numerator, it applies to the product after it."""
        between = ("}", "{", "∂") if as_fraction else ("/", "∂")
        with self._deeper():
            is_operator = self._peek() == between[0]
            body = ZERO if is_operator else self._product(lambda: self._peek(1) == "∂")
            for kind in between:
                self._expect(kind, "a derivative such as ∂Q/∂a")
            variable = self._factor()
            if as_fraction:
                self._expect("}")
            body = self._product() if is_operator else body
        self._blamed = token
        return self._differentiated(body, variable)

    def _is_subscript(self, term: Term) -> bool:
        """Whether square brackets follow that hold only indices, sizes and colons."""
        if (
            self._peek() != "["
            or term.shape == SCALAR
            or self.tokens[self._next - 1].kind in ("bare", "power")
        ):
            return False
        at = self._next + 1
        while (token := self.tokens[at]).kind in _IN_A_SUBSCRIPT or self._is_dimension(token):
            at += 1
        return token.kind == "]"

    def _is_dimension(self, token: Token) -> bool:
        return token.kind == "name" and token.text in self.scope.dims

    def _subscripted(self, term: Term, bracket: Token) -> Term:
        listed = self.tokens[self._next : self._next + 6]
        for length in (1, 2, 3):  # Indices alone mean what they do after an underscore.
            if [each.kind for each in listed[: 2 * length]] == [*["index", ","] * (length - 1), "index", "]"]:
                self._next += 2 * length
                letters = "".join(each.text for each in listed[: 2 * length : 2])
                return self.indices.entry(term, self.indices.slots(letters))
        is_row, deletes = term.shape[0] == ONE, self._peek() == "-"
        if is_row and not any(each.kind == "," for each in self._until_closed()):
            rows, columns = None, self._selector(term.shape[1], bracket)
        else:
            rows, columns = self._selector(term.shape[0], bracket), None
            if self._skip(","):
                columns = self._selector(term.shape[1], bracket)
            elif term.shape[1] != ONE and not deletes:
                raise ShapeError(
                    f"This is {spell_shape(term.shape)}, so its subscript needs two parts, as in X[1,:]."
                )
        self._expect("]", "the end of the subscript")
        return picked(term, rows, columns)

    def _until_closed(self) -> Iterator[Token]:
        return takewhile(lambda token: token.kind != "]", islice(self.tokens, self._next, None))

    def _selector(self, size: Size, bracket: Token) -> Term | None:
        """The columns of an identity that one part of a subscript picks. None is all of them."""
        if self._skip(":"):
            return None
        if self._peek() == "index":
            return self.indices.row(self.indices.slots(self._take().text), size)
        if self._skip("-"):
            letter = self._expect("index", "an index in this subscript, as in X[-i]").text
            if size in self.scope.axes:
                raise ShapeError("No row can be deleted from a balanced layout.")
            return shapes.without(self.indices.index(self.indices.slots(letter)[0], size))
        first = self._position()
        last = self._position() if self._skip(":") else first
        self._blamed = bracket
        before = total([first, Size(-1)])
        try:
            span = shapes.span(before, total([last, before.times(-1)]), total([size, last.times(-1)]))
        except ShapeError as error:
            raise ShapeError(
                f"This subscript must lie from 1 to {spell_size(size)}, and a slice includes both "
                f"ends. {error}"
            ) from None
        return None if size == ONE == span.shape[1] else span

    def _position(self) -> Size:
        with self._deeper():
            term = self._sum()
        self.scope.measure(term, self.limits)
        return as_size(term, self.scope.dims)

    def _summation(self, token: Token) -> Term:
        """sum(...) holds what is in its brackets. Σ runs to the next plus or minus."""
        letters, _, excluded = token.indices.partition("≠")
        indices, is_named = self.indices, bool(letters)
        if self.scope.axes and not is_named:
            raise ShapeError("In a two-way layout a sum names its indices, as in sum_ijk(y_ijk).")
        if len(set(letters + excluded)) < len(letters + excluded):
            raise ShapeError("A sum runs over different indices.")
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
                body = self._product(lambda: self._meets_sum_over(token))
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
        term = indices.summed(body, slots)
        if token.text == "mean":
            term = shapes.quotient(term, self._count(slots))
            self.scope.measure(term, self.limits)
            self.scope.typed[term] = Typed("mean", "", (body,))
        indices.bound, indices.depth = outside
        return term

    def _meets_sum_over(self, token: Token) -> bool:
        """In Σx_i Σy_i, the first sum may as well end at the second."""
        following = self.tokens[self._next + (self._peek() in ("*", "/"))]
        return following.kind == "Σ" and following.indices == token.indices

    def _check_upper(self, upper: Token, slots: Sequence[Slot]) -> None:
        self._blamed = upper
        for slot in slots:
            if self.indices.is_member(slot):
                if upper.text != f"n_{(slot.group or self.indices.slot('i')).name}":
                    raise ShapeError("A sum over j runs to the size of its group, such as n_i.")
            else:
                definition = Definition("", "", (), upper.text, tokenize(upper.text, self.scope, self.limits))
                size = as_size(self._substituted(definition, upper, [], []), self.scope.dims)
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

    def _defined(self, token: Token) -> Term:
        """A name with indices, a function, or an abbreviation that is substituted."""
        name, letters = token.text, token.indices.strip("()")
        definition = None if name in self._parameters else self.scope.definition(name, token.indices)
        slots = self.indices.slots(letters)
        arguments: list[Term] = []
        if definition and not definition.table:
            arguments = self._passed(definition, token)
            term = self._substituted(definition, token, slots, arguments)
        else:
            term = self._entry(token, definition, slots)
            if calls.is_entry(term) and self._leaf_of(term) == name and not any(slot.group for slot in slots):
                return term
        self._remember(term, token, slots, arguments)
        return term

    @staticmethod
    def _leaf_of(entry: Term) -> object:
        return next(part.value for part in entry.operands if part.op == Op.NAME)

    def _entry(self, token: Token, definition: Definition | None, slots: list[Slot]) -> Term:
        name = token.text
        if definition and definition.table:
            return self.indices.entry(definition.table, slots)
        if token.indices.startswith("("):
            symbol = self.scope.symbols.get(name)
            if (
                not symbol
                or name in self._parameters
                or spell_size(symbol.shape[0]) != "n"
                or self.scope.ranges
            ):
                raise ShapeError(f"Books differ on this subscript. Define it, as in: let {name}_(i) = ...")
            return picked(self._leaf(name), shapes.without(self.indices.index(slots[0], symbol.shape[0])))
        is_declared = name in self._parameters or name in self.scope.leaves
        if matrix := None if is_declared else self.scope.matrix_of(name, token.indices):
            return self.indices.entry(self._leaf(matrix), slots * (2 // len(slots)))
        if not is_declared:
            raise ShapeError(f"{name} is not defined with this subscript.")
        return self.indices.entry(self._leaf(name), slots)

    def _remember(self, term: Term, token: Token, slots: Sequence[Slot], arguments: Sequence[Term]) -> None:
        """Note how an expansion was typed, unless printing that could mislead or never end."""
        if self._origin or not term.operands or not all(slot.size for slot in slots):
            return
        if not arguments:
            rows = tuple(self.indices.row([slot]) for slot in slots)
            name = f"{token.text}_{token.indices}" if token.indices.startswith("(") else token.text
            self.scope.typed[term] = Typed("indexed", name, () if name != token.text else rows)
        elif not slots and {*arguments} <= {node for part in term.operands for node in part.walk()}:
            self.scope.typed[term] = Typed("call", token.text, tuple(arguments))

    def _passed(self, function: Definition, token: Token) -> list[Term]:
        names = function.parameters
        if not names:
            return []
        if self._peek() in ("(", "["):
            arguments = self._arguments(token, None)
        else:  # As in ∂Q/∂a.
            arguments = [self._leaf(name) for name in names if name in self.scope.symbols]
        if len(arguments) != len(names):
            raise ShapeError(f"{token.text} is a function: write {token.text}({', '.join(names)}).")
        return arguments

    def _substituted(
        self, definition: Definition, token: Token, slots: Sequence[Slot], arguments: Sequence[Term]
    ) -> Term:
        """Read a definition's own tokens, with its parameters and indices standing for those of this use."""
        indices = self.indices
        for argument in arguments:
            self._charge(self.scope.measure(argument, self.limits).length)
        self._charge(len(definition.tokens))
        outside = (
            self.source,
            self.tokens,
            self._next,
            self._parameters,
            self._origin,
            self._bars,
            self._norms,
        )
        binding = indices.bound, indices.protected
        indices.bound = {**indices.bound, **dict(zip(definition.indices.strip("()"), slots))}
        indices.protected |= {i.name for each in arguments for i in free_indices(each, {}) if not i.fixed}
        self.source, self.tokens, self._next = definition.source, definition.tokens, 0
        self._parameters, self._origin = dict(zip(definition.parameters, arguments)), self._origin or token
        self._bars = self._norms = 0
        with self._deeper():
            term = self._sum()
        self._expect("end", "an operator or the end")
        self.source, self.tokens, self._next, self._parameters, self._origin, self._bars, self._norms = (
            outside
        )
        indices.bound, indices.protected = binding
        self._charge(self.scope.measure(term, self.limits).length)
        self._blamed = token
        return term

    def _charge(self, amount: int) -> None:
        self._expanded += amount
        if self._expanded > _EXPANSION * self.limits.length:
            raise ExactregError("The expression is too large with its functions written out.")

    def _blocks(self, token: Token, terms: list[Term]) -> list[Term]:
        """A 0 beside a matrix is a block, whose other size must be inferred."""
        rows, columns = shapes.common_shape(terms)
        across = token.text == Op.HSTACK
        for i, term in enumerate(terms):
            if term == ZERO and (rows if across else columns) != ONE:
                free = self._unknown(token)
                terms[i] = shapes.constant(Op.ZEROS, *((rows, free) if across else (free, columns)))
        return terms

    def _require_chance(self, token: Token) -> None:
        if not self.scope.randoms:
            raise self._error(f"{token.text} needs a random vector or scalar, and none is declared.", token)

    def _check_degree(self, token: Token, terms: list[Term]) -> None:
        """Whether the symbols are normal is known only once the givens are read."""
        self._require_chance(token)
        degree, randoms = calls.moment_degree(token.text, terms, self.scope, self.limits)
        if degree > calls.DEGREE:
            error = self._error(calls.too_high(token.text, randoms), token)
            if degree > calls.NORMAL_DEGREE:
                raise error
            self.scope.unless_normal.setdefault(randoms, str(error))
