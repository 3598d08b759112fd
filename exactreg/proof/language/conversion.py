"""Claims from sympy expressions. Importing this module loads sympy."""

from __future__ import annotations

import re

import sympy
from sympy.core.relational import Relational

from exactreg.errors import ExactregError
from exactreg.proof.language.claim import Claim, declare
from exactreg.proof.language.export import RANK, MatrixFunction
from exactreg.proof.language.limits import MAX_NAME, TYPED
from exactreg.proof.language.scope import NAME, plain, too_deep
from exactreg.proof.language.terms import PROPERTIES, Op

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
}


def from_sympy(relation: object, given: object = None) -> Claim:
    """A claim from a sympy relation or predicate. A given is one of those too, or text. Symbols are real."""
    reader = _Reader()
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    givens = [part for item in items for part in (item.args if isinstance(item, sympy.And) else [item])]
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

    def __init__(self) -> None:
        self.names: dict[sympy.Basic, str] = {}
        self.shapes: dict[sympy.Basic, list[str]] = {}
        self.dims: set[sympy.Basic] = set()

    def declarations(self) -> tuple[list[str], dict[str, object], list[str]]:
        dims, symbols, signs = [], dict[str, object](), []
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
        if type(node) in _CALLS:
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
        if isinstance(node, sympy.matrices.expressions.matexpr.MatrixElement) and node.parent.shape == (1, 1):
            return self.text(node.parent, depth)
        if isinstance(node, sympy.Pow | sympy.MatPow):
            raise ExactregError("An exponent must be an integer. There are no roots or symbolic powers.")
        raise ExactregError(f"sympy's {type(node).__name__} is not part of the claim language.")

    def _name(self, symbol: sympy.Basic) -> str:
        """sympy allows any name, and one name for different symbols."""
        if symbol not in self.names:
            marked = str(symbol.name).replace("'", "prime").replace("*", "star")
            stem = "".join(c for c in marked if re.fullmatch(NAME, "a" + c))[: MAX_NAME - 6]
            stem = stem if re.fullmatch(NAME, stem) else "v" + stem
            taken = set(map(plain, self.names.values()))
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
