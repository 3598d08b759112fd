"""Scalar sympy objects as a document's expressions."""

import re
from dataclasses import replace

import sympy

from exactreg import document as doc
from exactreg.document.expressions import Accent, RelationSign
from exactreg.errors import ExactregError
from exactreg.reports.proofs.lettering import SQUARES, Lettering, look
from exactreg.symbolic.layout import Factors, Over, Terms, arranged

_SIGNS: dict[str, RelationSign] = {"==": "=", "!=": "≠", ">=": "≥", ">": ">", "<=": "≤", "<": "<"}
_SPECIAL = {"ell": doc.Symbol("ℓ"), "sigmahat2": doc.Symbol("σ", accent="hat") ** 2}
_SPECIAL["ell_max"] = doc.Symbol("ℓ").sub(doc.Symbol("max"))
_ACCENTS: dict[str, Accent] = {"bar": "bar", "hat": "hat"}
_NAME = re.compile(r"([^\W\d_]+?)(bar|hat)?_?([0-9]*)")
_COLUMN = re.compile(r"[xy][0-9]*")
_SUM_OF_PRODUCTS = re.compile(r"S_([a-z]|[0-9]+?)(,?)([a-z]|[0-9]+)")


def expression(value: sympy.Basic, lettering: Lettering, squares: bool = False) -> doc.Expression:
    """A sum over all n rows is a bare Σ. Renaming b or x also renames b1, xbar and the x of S_xy.

    With `squares`, s2 is s². A user's own s2 is the second of a series.
    """

    def node(part: sympy.Basic) -> doc.Expression:
        if isinstance(part, sympy.Mul) and len(part.args) == 2 and part.args[0] == -1:
            return doc.Negative(node(part.args[1]))
        match part := arranged(part):
            case sympy.Mul():
                return node(part)
            case Terms():
                return doc.Sum([node(term) for term in part.args])
            case Factors():
                return doc.Product([node(factor) for factor in part.args])
            case Over():
                return doc.Quotient(*map(node, part.args))
            case sympy.Integer():
                return doc.Number(int(part))
            case sympy.Rational():
                size = doc.Quotient(abs(int(part.p)), int(part.q))
                return doc.Negative(size) if part < 0 else size
            case sympy.Symbol():
                return _named(part.name, lettering, squares)
            case sympy.Indexed():
                name = part.base.name
                variable = _named(name, lettering)
                if isinstance(variable, doc.Symbol) and not variable.index:
                    _reserve_series(name, variable, lettering)
                return _observation(variable, [node(index) for index in part.indices])
            case sympy.Pow() if part.exp == sympy.S.Half:
                return doc.Root(node(part.base))
            case sympy.Pow():
                return node(part.base) ** (int(part.exp) if part.exp.is_Integer else node(part.exp))
            case sympy.Sum():
                body = node(part.function)
                for index, first, last in part.limits:
                    is_plain = first == 1 and last.is_Symbol and last.name == "n"
                    limits = () if is_plain else (doc.equals(node(index), node(first)), node(last))
                    body = doc.BigSum(body, *limits)
                return body
            case sympy.Derivative():
                body = node(part.expr)
                for variable in part.variables:
                    body = doc.Partial(body, node(variable))
                return body
            case sympy.Abs():
                return doc.Fenced(node(part.args[0]), "||")
            case sympy.Function() | sympy.Max() | sympy.Min():
                name = {"log": "ln", "Max": "max", "Min": "min"}.get(part.func.__name__, part.func.__name__)
                lettering.reserve(f"the function {name}", name)
                return doc.Call(
                    doc.Symbol(name) if name.isalpha() else name,
                    doc.Commas([node(each) for each in part.args]),
                )
            case sympy.Rel():
                return doc.Relation(node(part.lhs), _SIGNS[part.rel_op], node(part.rhs))
            case sympy.MatrixBase():
                return doc.Matrix([[node(entry) for entry in row] for row in part.tolist()])
        if part is sympy.pi:
            return lettering.printing("the number pi", doc.Symbol("π"))
        raise ExactregError(f"{part} cannot be typeset.")

    return node(value)


def _named(name: str, lettering: Lettering, squares: bool = False) -> doc.Expression:
    if name in _SPECIAL and name not in lettering.renamed:
        return lettering.printing(name, _SPECIAL[name])
    if pair := _SUM_OF_PRODUCTS.fullmatch(name):
        letter = _named("S", lettering)
        return doc.Script(letter, _pair(pair.group(1, 3), bool(pair[2]), lettering))
    kin = _other_columns(name, lettering)
    if name not in lettering.renamed and (parts := _NAME.fullmatch(name)):
        stem, accent, index = parts[1], _ACCENTS.get(parts[2]), parts[3]
        if stem + index in lettering.renamed:
            symbol = _marked(lettering.symbol(stem + index, False), accent, "")
            return lettering.printing(name, symbol, stem + index, kin)
        if name not in SQUARES:
            base = lettering.symbol(stem, False)
            if index and not accent and isinstance(base, doc.Symbol):
                _reserve_series(stem, base, lettering)
            if lettering.shown(stem) != stem:
                return lettering.printing(name, _marked(base, accent, index), stem, kin)
    return lettering.printing(name, lettering.symbol(name, squares), kin=kin)


def _other_columns(name: str, lettering: Lettering) -> list[str]:
    """If the name is a column's or its mean's, the other columns that are renamed."""
    column = name.replace("bar", "")
    others = [other for other in lettering.renamed if other != column and _COLUMN.fullmatch(other)]
    return others if _COLUMN.fullmatch(column) else []


def _reserve_series(stem: str, letter: doc.Symbol, lettering: Lettering) -> None:
    """The observations x_i and the coefficients x₁ cannot share a letter."""
    lettering.reserve(stem, f"{look(letter)} with a subscript", stem if stem in lettering.renamed else None)


def _marked(base: doc.Expression, accent: Accent | None, index: str) -> doc.Expression:
    """A user's name with the accent and the number of the letter that it replaces."""
    if isinstance(base, doc.Symbol) and not (index and base.index):
        base, index = doc.Symbol(base.letters, False, base.accent, index or base.index), ""
        # An accent over a word would cover only its middle.
        if accent and len(base.letters) == 1 and not base.accent:
            return doc.Symbol(base.letters, False, accent, base.index)
    base = base.sub(int(index)) if index else base
    if accent == "bar":
        return doc.Call(doc.Symbol("mean"), base)
    return doc.Hat(base) if accent else base


def _pair(labels: tuple[str, ...], comma: bool, lettering: Lettering) -> doc.Operand:
    """The subscript of S_xy or S_12."""
    if not comma and all(label.isdigit() and len(label) == 1 for label in labels):
        return int("".join(labels))
    parts = [int(label) if label.isdigit() else _named(label, lettering) for label in labels]
    is_short = all(len(lettering.renamed.get(label, label)) == 1 for label in labels)
    return doc.Product(parts) if is_short and not comma else doc.Commas(parts)


def _observation(variable: doc.Expression, indices: list[doc.Operand]) -> doc.Expression:
    if isinstance(variable, doc.Symbol) and variable.index:
        plain = replace(variable, index="")
        return plain.sub(doc.Product([int(variable.index), *indices]))
    return doc.Script(variable, indices[0] if len(indices) == 1 else doc.Commas(indices))
