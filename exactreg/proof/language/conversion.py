"""Claims from sympy expressions. Importing this module loads sympy."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import sympy
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from exactreg.errors import ExactregError
from exactreg.proof.language.claim import Claim, declare
from exactreg.proof.language.export import RANK, MatrixFunction
from exactreg.proof.language.scope import INDICES, NAME, plain, too_deep
from exactreg.proof.syntax.limits import MAX_NAME, TYPED
from exactreg.proof.syntax.terms import PROPERTIES, Op

_SIGNS = {  # The strongest first.
    "zero": "{} = 0",
    "positive": "positive({})",
    "negative": "{} < 0",
    "nonnegative": "{} >= 0",
    "nonpositive": "{} <= 0",
    "nonzero": "{} != 0",
}
_PREDICATES = {
    **{name: name + "({})" for name in PROPERTIES},
    **_SIGNS,
    "unitary": "orthogonal({})",
    "singular": "det({}) = 0",
}
_CALLS = {
    sympy.Inverse: "inv({})",
    sympy.Trace: "tr({})",
    sympy.Determinant: "det({})",
    RANK: "rank({})",
    sympy.log: "log({})",
    sympy.exp: "exp({})",
    sympy.Abs: "abs({})",
}
_CONSTANTS = {sympy.pi: "π", sympy.E: "exp(1)"}
# A symbol does not take the name of a function that the text may call.
_RESERVED = ("log", "exp", "abs", "diff", "sum", "π")
_SPARE_INDICES = "tuvwpqrs"


@dataclass
class _Range:
    """Of an index, or of an axis of an IndexedBase. Its first value and its size may not be known yet."""

    start: sympy.Expr | None = None
    size: sympy.Expr | None = None
    letter: str = ""


def from_sympy(relation: object, given: object = None) -> Claim:
    """A claim from a sympy relation or predicate. A given is one of those too, or text. Symbols are real."""
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    givens = [part for item in items for part in (item.args if isinstance(item, sympy.And) else [item])]
    reader = _Reader([relation, *givens])
    text = reader.statement(relation)
    texts = [
        each if isinstance(each, str) else reader.statement(each) for each in givens if not _is_real(each)
    ]
    dims, symbols, signs = reader.declarations()
    return declare(text, dims, symbols, None, [*signs, *texts])


def _is_real(given: object) -> bool:
    return isinstance(given, sympy.AppliedPredicate) and given.function in (
        sympy.Q.real,
        sympy.Q.real_elements,
    )


class _Reader:
    """Writes sympy trees as text, so that one parser checks every claim."""

    def __init__(self, items: list[object]) -> None:
        self.names: dict[sympy.Basic, str] = {}
        self.shapes: dict[sympy.Basic, list[str]] = {}
        self.dims: set[sympy.Basic] = set()
        self.indices: dict[sympy.Basic, _Range] = {}
        self.axes: dict[sympy.Basic, list[_Range]] = {}
        self.letters: set[str] = set()
        # In x[n], n is a size and no index, even if that shows only later in the claim.
        pending = [item for item in items if isinstance(item, sympy.Basic)]
        seen = set()
        while pending:
            if id(node := pending.pop()) not in seen:
                seen.add(id(node))
                pending += [each for each in node.args if isinstance(each, sympy.Basic)]
                if isinstance(node, sympy.MatrixSymbol | sympy.IndexedBase):
                    self.dims.update(*(side.free_symbols for side in node.shape or ()))
                elif isinstance(node, sympy.Sum):
                    self.dims.update(*(limit[-1].free_symbols for limit in node.limits))

    def declarations(self) -> tuple[list[str], dict[str, object], list[str]]:
        dims, symbols, signs = [], dict[str, object](), []
        for base, axes in self.axes.items():
            self.shapes[base] = [*(self.text(axis.size or self._rows()) for axis in axes), "1"][:2]
            signs += self._entry_signs(base)
        for symbol, name in self.names.items():
            if symbol in self.shapes:
                symbols[name] = {"shape": self.shapes[symbol]}
                continue
            whole = symbol in self.dims or (symbol.is_integer and symbol.is_positive)
            # A counterexample could break an assumption that was dropped in silence.
            general = (
                sympy.Symbol("_", integer=True, positive=True) if whole else sympy.Symbol("_", real=True)
            )
            sign = next((each for each in _SIGNS if getattr(symbol, f"is_{each}")), None)
            if sign and not whole:
                general = sympy.Symbol("_", **{sign: True})
            if any(general.assumptions0.get(key) != value for key, value in symbol.assumptions0.items()):
                raise ExactregError(
                    f"The assumptions on {symbol} cannot be expressed. A symbol is real, perhaps with a "
                    "sign, or else a positive integer."
                )
            if whole:
                dims.append(name)
            else:
                symbols[name] = {"scalar": True, "assume": [sign] if sign == "positive" else []}
                signs += [_SIGNS[sign].format(name)] if sign and sign != "positive" else []
        return dims, symbols, signs

    def _rows(self) -> sympy.Basic:
        """The length of an IndexedBase that nothing else gives one."""
        n = next((each for each in self.dims if str(each) == "n"), sympy.Dummy("n"))
        self.dims.add(n)
        return n

    def _entry_signs(self, base: sympy.Basic) -> list[str]:
        sign = next((each for each in _SIGNS if base.assumptions0.get(each)), None)
        general = sympy.Symbol("_", **{sign or "real": True}).assumptions0
        letters = [letter for letter in INDICES if letter not in self.names.values()][: len(self.axes[base])]
        if any(general.get(key) != value for key, value in base.assumptions0.items()):
            raise ExactregError(
                f"The assumptions on {base} cannot be expressed. Its entries may have a sign."
            )
        listed = ",".join(letters)
        return [f"{_SIGNS[sign].format(f'{self.names[base]}[{listed}]')} for all {listed}"] if sign else []

    def _new_index(self, symbol: sympy.Basic, start: sympy.Expr | None, size: sympy.Expr | None) -> _Range:
        """One that is free, which has no size of its own, must be i, j or l."""
        choices = (*INDICES, *(_SPARE_INDICES if size is not None else ()))
        taken = {*self.names.values(), *(each.letter for key, each in self.indices.items() if key != symbol)}
        letter = next((c for c in chain([str(symbol)], choices) if c in choices and c not in taken), None)
        if not letter or (size is None and symbol in self.names):
            raise ExactregError(f"{symbol} cannot be an index: there are too many, or it is a number too.")
        self.letters.add(letter)
        self.indices[symbol] = _Range(start, size, letter)
        return self.indices[symbol]

    def _position(self, place: sympy.Expr, axis: _Range, depth: int) -> str:
        """A subscript. An index must start where its axis does, which for an IndexedBase is 1 or 0."""
        place = sympy.S(place)
        symbols = place.atoms(sympy.Idx) or place.free_symbols - (self.dims - set(self.indices))
        if not symbols:
            axis.start = sympy.S.One if axis.start is None else axis.start
            return self.text(place - axis.start + 1, depth)
        symbol = symbols.pop()
        if not (shift := place - symbol).is_Integer:
            raise ExactregError(f"The subscript {place} is neither an index nor a size.")
        index = self.indices.get(symbol) or self._new_index(symbol, None, None)
        if axis.start is None:
            axis.start = sympy.S.One if index.start is None else index.start + shift
        index.start = axis.start - shift if index.start is None else index.start
        if index.start + shift != axis.start or axis.start not in (0, 1):
            raise ExactregError(
                f"The subscript {place} must run over all the entries. A matrix counts from 0."
            )
        axis.size = axis.size or index.size
        return index.letter

    def _summed(
        self, body: sympy.Basic, limits: list[tuple[sympy.Expr, ...]], depth: int, form: str = "{}"
    ) -> str:
        """The outermost limit is last. `form` gets the summand, and then each index."""
        outside, signs, letters = {limit[0]: self.indices.get(limit[0]) for limit in limits}, "", []
        for symbol, first, last in reversed(limits):
            size = sympy.S(last - first + 1)
            self.dims.update(size.free_symbols)
            upper = self.text(size, depth)
            letters.append(self._new_index(symbol, first, size).letter)
            signs += f"sum_{{{letters[-1]}=1}}^{{{upper}}} "
        text = form.format(self.text(body, depth), *letters)
        for symbol, index in outside.items():
            del self.indices[symbol]
            self.indices.update({symbol: index} if index else {})
        return f"({signs}({text}))"

    def _indexed(self, node: sympy.Basic, depth: int) -> str | None:
        """Sums, entries and slices."""
        if isinstance(node, sympy.Sum):
            return self._summed(node.function, list(node.limits), depth)
        if isinstance(node, sympy.Indexed):
            base = node.base
            sizes = base.shape or [None] * node.rank
            axes = self.axes.setdefault(base, [_Range(size=size) for size in sizes])
            if len(axes) != node.rank or node.rank > 2:
                raise ExactregError(f"{base} must have one subscript throughout, or two.")
            name = self._name(base)
            return (
                f"{name}[{','.join(self._position(at, axis, depth) for at, axis in zip(node.indices, axes))}]"
            )
        if isinstance(node, MatrixElement | sympy.MatrixSlice):
            matrix = self.text(node.parent, depth)
            is_slice = isinstance(node, sympy.MatrixSlice)
            ranges = node.args[1:] if is_slice else [(at, at + 1, 1) for at in node.args[1:]]
            parts = [self._slice(each, size, depth) for each, size in zip(ranges, node.parent.shape)]
            return matrix if parts == [":", ":"] else f"({matrix})[{','.join(parts)}]"
        if isinstance(node, sympy.FunctionMatrix):
            sides = list(zip(node.lamda.variables, node.shape))
            body = node.lamda.expr.xreplace({each: sympy.S.Zero for each, size in sides if size == 1})
            units = [f"(I({self.text(sympy.S(size), depth)}))" for size in node.shape]
            left = f"{units[0]}[:,{{1}}]*" if node.rows != 1 else ""
            right = f"*{units[1]}[{{{1 + bool(left)}}},:]" if node.cols != 1 else ""
            limits = [(each, sympy.S.Zero, size - 1) for each, size in sides if size != 1]
            return self._summed(body, limits[::-1], depth, left + "({0})" + right)
        if isinstance(node, MatrixFunction) and node.args[0].name == Op.WITHOUT:
            index = self._position(node.args[3], _Range(sympy.S.Zero), depth)
            return f"(I({self.text(node.rows, depth)}))[:,-{index}]"
        return None

    def _slice(self, bounds: Sequence[sympy.Expr], size: sympy.Expr, depth: int) -> str:
        start, stop, step = bounds
        if step != 1:
            raise ExactregError("A slice cannot have a step.")
        if (start, stop) == (0, size):
            return ":"
        ends = (start,) if stop - start == 1 else (start, stop - 1)
        return ":".join(self._position(end, _Range(sympy.S.Zero), depth) for end in ends)

    def statement(self, item: object) -> str:
        if isinstance(item, Relational):
            return f"{self.text(item.lhs)} {item.rel_op.replace('==', '=')} {self.text(item.rhs)}"
        if isinstance(item, sympy.AppliedPredicate):
            name, operand = str(item.function.name), item.arguments[0]
            if name == "fullrank" and isinstance(operand, sympy.MatrixExpr):
                name = _full_rank(operand)
            if name not in _PREDICATES:
                raise ExactregError(f"The predicate Q.{name} is not part of the claim language.")
            return _PREDICATES[name].format(self.text(operand))
        if isinstance(item, bool | sympy.logic.boolalg.BooleanAtom):
            raise ExactregError(
                f"sympy has already reduced this to {item}. Write sympy.Eq(left, right, evaluate=False)."
            )
        raise ExactregError(f"Expected a relation such as sympy.Eq(left, right), not {type(item).__name__}.")

    def text(self, node: sympy.Basic, depth: int = 0) -> str:
        if depth > TYPED.depth:
            raise too_deep(TYPED)
        text = self._spelled(node, depth + 1)
        if len(text) > TYPED.characters:
            raise ExactregError(f"The expression is too long: the limit is {TYPED.characters:,} characters.")
        return text

    def _spelled(self, node: sympy.Basic, depth: int) -> str:
        def bound(part: sympy.Basic) -> str:
            text = self.text(part, depth)
            return text if re.fullmatch(rf"{NAME}'?|[0-9]+", text) else f"({text})"

        def sizes(count: int = 2) -> list[str]:
            self.dims.update(*(sympy.S(side).free_symbols for side in node.shape))
            return [self.text(sympy.S(side), depth) for side in node.shape[:count]]

        if node in self.indices or isinstance(node, sympy.Idx):
            raise ExactregError(f"The index {node} can only be a subscript.")
        if isinstance(node, sympy.NumberSymbol) and node in _CONSTANTS:
            return _CONSTANTS[node]
        if indexed := self._indexed(node, depth):
            return indexed
        if isinstance(node, sympy.Derivative) and sum(times for _, times in node.variable_count) in range(
            TYPED.depth
        ):
            variables = "".join(f", {self.text(each, depth)})" for each in node.variables)
            return "diff(" * len(node.variables) + self.text(node.expr, depth) + variables
        if isinstance(node, sympy.MatrixSymbol | sympy.Symbol):
            if isinstance(node, sympy.MatrixSymbol):
                self.shapes[node] = sizes()
            return self._name(node)
        if isinstance(node, sympy.Rational | sympy.Float):
            return _number(node)
        if isinstance(node, sympy.Identity):
            return f"I({sizes(1)[0]})"
        if isinstance(node, sympy.ZeroMatrix | sympy.OneMatrix):
            return f"{'zeros' if isinstance(node, sympy.ZeroMatrix) else 'ones'}({','.join(sizes())})"
        if isinstance(node, sympy.Transpose | sympy.Adjoint):
            return bound(node.arg) + "'"
        if type(node) in _CALLS and len(node.args) == 1:
            return _CALLS[type(node)].format(self.text(node.args[0], depth))
        if isinstance(node, MatrixFunction):
            return f"{node.args[0].name}({','.join(self.text(each, depth) for each in node.args[3:])})"
        if isinstance(node, sympy.Add | sympy.MatAdd):
            return " + ".join(self.text(each, depth) for each in node.args).replace("+ -", "- ")
        if isinstance(node, sympy.Mul | sympy.MatMul):
            negative = node.args[0] is sympy.S.NegativeOne and len(node.args) > 1
            return "-" * negative + "*".join(map(bound, node.args[negative:]))
        if isinstance(node, sympy.Pow | sympy.MatPow) and isinstance(node.exp, sympy.Integer):
            return f"{bound(node.base)}^({_number(node.exp)})"
        if isinstance(node, sympy.BlockMatrix | sympy.MatrixBase) and 0 not in node.shape:
            grid = (node.blocks if isinstance(node, sympy.BlockMatrix) else node).tolist()
            return _stacked(
                Op.VSTACK, [_stacked(Op.HSTACK, [self.text(b, depth) for b in row]) for row in grid]
            )
        if isinstance(node, sympy.MatPow):
            raise ExactregError("The exponent of a matrix must be an integer.")
        if isinstance(node, sympy.Pow):
            return f"{bound(node.base)}^({self.text(node.exp, depth)})"
        raise ExactregError(f"sympy's {type(node).__name__} is not part of the claim language.")

    def _name(self, symbol: sympy.Basic) -> str:
        """sympy allows any name, and one name for different symbols."""
        if symbol not in self.names:
            marked = str(symbol.name).replace("'", "prime").replace("*", "star")
            stem = "".join(c for c in marked if re.fullmatch(NAME, "a" + c))[: MAX_NAME - 6]
            stem = stem if re.fullmatch(NAME, stem) else "v" + stem
            taken = set(map(plain, (*self.names.values(), *self.letters, *_RESERVED)))
            choices = (stem, *(f"{stem}_{i}" for i in range(2, len(taken) + 2)))
            self.names[symbol] = next(name for name in choices if plain(name) not in taken)
        return self.names[symbol]


def _number(node: sympy.Basic) -> str:
    """A Float counts as the decimal that sympy prints."""
    small = not node or sympy.Rational(1, 10**TYPED.digits) < abs(node) < 10**TYPED.digits
    value = sympy.Rational(str(node)) if small and node.is_Float else node
    if not small or max(abs(value.p), value.q) >= 10**TYPED.digits:
        raise ExactregError(f"A number may have at most {TYPED.digits} digits.")
    return str(value)


def _stacked(op: Op, blocks: list[str]) -> str:
    return f"{op}({','.join(blocks)})" if len(blocks) > 1 else blocks[0]


def _full_rank(matrix: sympy.Basic) -> str:
    excess = sympy.S(matrix.rows - matrix.cols)
    excess = excess.subs({each: sympy.Dummy(positive=True) for each in excess.free_symbols})
    if excess.is_nonnegative or excess.is_negative:
        return "full_column_rank" if excess.is_nonnegative else "full_row_rank"
    raise ExactregError(
        "Q.fullrank does not say whether the rows or the columns are independent. "
        'Give it as text, such as "full_column_rank(X)", or as Q.invertible(X.T*X).'
    )
