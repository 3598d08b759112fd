"""Rewrites a document in a notation. This is the one place where a notation takes effect."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from exactreg.document import expressions as ex
from exactreg.document.blocks import Block, Comments, Inline, Paragraph, Styled
from exactreg.document.expressions import Expression, Node, Operand, Script, Symbol
from exactreg.document.notation import USUAL, Notation

_T = TypeVar("_T")
_NAME_OF = {letters: name for name, letters in USUAL.items()}
_DEFAULT = Notation()._symbols()
# The words between the two sizes of a matrix.
_BY = (" by ", " × ")


def rewritten(
    title: Inline, blocks: Sequence[Block], notation: Notation | None, keeps_spellings: bool = False
) -> tuple[Inline, list[Block]]:
    """The title and the blocks in the notation. Each Styled part is judged for clashes on its own."""
    if notation is None:
        return title, [_part(block, None) if isinstance(block, Styled) else block for block in blocks]
    renaming = _Renaming(notation, list(dict.fromkeys(_uses((title, tuple(blocks))))), keeps_spellings)
    new = [renaming.applied(block) for block in blocks]
    return renaming.applied(title), [*new, *renaming.notes]


def _part(part: Styled, inherited: Notation | None) -> Styled:
    _, blocks = rewritten("", part.blocks, part.style.notation or inherited)
    return replace(part, blocks=blocks, style=part.style._replace(notation=None))


def _uses(item: object) -> Iterator[Symbol]:
    """Each symbol outside the Styled parts."""
    if isinstance(item, Symbol):
        yield item
    elif isinstance(item, ex.Call) and isinstance(item.function, Symbol) and item.function.role is None:
        yield from _uses(item.argument)  # Books let N(0, 1) stand beside N rows.
    elif isinstance(item, Node) and not isinstance(item, Styled):
        yield from _uses(tuple(vars(item).values()))
    elif isinstance(item, tuple | list):
        for each in item:
            yield from _uses(each)


def _name(symbol: Symbol) -> str | None:
    """The name by which a notation knows this symbol."""
    if symbol.role == "entry":
        return _NAME_OF.get(symbol.letters.upper())
    if symbol.role is not None:
        return None if symbol.role in ("own", "label") else symbol.role
    name = _NAME_OF.get(symbol.letters)
    # The ŷ and ȳ of y follow it, but an ê or an s₁ is something else.
    is_other = (name in ("e", "s2", "H", "M") and symbol.accent) or (name == "s2" and symbol.index)
    return None if is_other else name


def _stem(expression: Expression) -> tuple[Symbol, Operand]:
    if isinstance(expression, Script):
        return cast(Symbol, expression.base), expression.lower
    return cast(Symbol, expression), None


class _Renaming:
    """A notation as it applies to one part. A name whose new symbol is taken there keeps its old one."""

    def __init__(self, notation: Notation, symbols: Sequence[Symbol], keeps_spellings: bool) -> None:
        self.notation, self.notes = notation, list[Block]()
        self.extra_column = int("+" in notation.columns)
        self.symbols = notation._symbols()
        self.changed = {name for name, symbol in self.symbols.items() if symbol != _DEFAULT[name]}
        self.changed |= {"columns"} if self.extra_column else set()
        # A spelling such as SSE or β̂ for a name of the notation's follows it too.
        for symbol in () if keeps_spellings else symbols:
            if (
                symbol.role in _DEFAULT
                and replace(symbol, bold=False, matrix=False, role=None, index="") != (_DEFAULT[symbol.role])
            ):
                self.changed.add(symbol.role)
        while clash := self._clash(symbols):
            name, old, new = clash
            self.changed.remove(name)
            meaning = " for the number of columns" if name == "columns" else ""
            kept = [
                replace(each, role="own", index="", bold=notation.bold and each.matrix) for each in (old, new)
            ]
            self.notes.append(
                Paragraph("This keeps ", kept[0], meaning, ", as ", kept[1], " has another meaning here.")
            )

    def _clash(self, symbols: Sequence[Symbol]) -> tuple[str, Symbol, Symbol] | None:
        """A name whose renaming would make two symbols look alike, with its old symbol and its new one."""
        seen: dict[object, dict[Symbol, Operand]] = {}
        for symbol in symbols:
            # Books let p be a p-value beside p predictors.
            if symbol.role == "label" or symbol == Symbol("p"):
                continue
            new, label = _stem(self._renamed(symbol))
            # A β̂₁ would pass for an entry of β̂, but no p₁ is taken for the number p.
            is_size = Symbol(new.letters) in (self.symbols["columns"], self.symbols["n"])
            alike = seen.setdefault((new.letters, new.accent, new.index * is_size), {})
            for other, its_label in alike.items():
                names = _name(symbol), _name(other)
                is_same = names[0] == names[1] or (symbol.letters, symbol.accent) == (
                    other.letters,
                    other.accent,
                )
                if not is_same and (label == its_label or None in (label, its_label)):
                    old = symbol if names[0] in self.changed else other
                    if (name := _name(old)) in self.changed:
                        return name, old, replace(new, index="")
            alike[symbol] = label
        return None

    def _renamed(self, symbol: Symbol) -> Expression:
        """The symbol's new letters, apart from any algebra."""
        bold = symbol.bold or (self.notation.bold and symbol.matrix)
        if (name := _name(symbol)) not in self.changed:
            return replace(symbol, bold=bold)
        new, label = _stem(self.symbols[name])
        letters = new.letters.lower() if symbol.role == "entry" and symbol.matrix else new.letters
        accent = new.accent if name == "estimator" else new.accent or symbol.accent
        renamed = replace(symbol, letters=letters, bold=bold, accent=accent)
        return renamed if label is None else renamed.sub(label)

    def applied(self, item: _T) -> _T:
        return cast(_T, self._applied(item))

    def _applied(self, item: object) -> object:
        match item:
            case Styled():
                return _part(item, self.notation)
            case Comments() if self.changed:
                return Comments(())  # They declare the old names.
            case Symbol() if self._counts_columns(item):
                return ex.Sum([self._renamed(item), 1])
            case Symbol() if self._is_mean_square(item):
                return ex.Root(self._renamed(item))
            case Symbol():
                return self._renamed(item)
            case Script(Symbol() as base, lower, 2) if self._is_mean_square(base):
                return _scripted(self._renamed(base), self.applied(lower), None)
            case Script(Symbol() as base, lower, upper):
                return _scripted(self.applied(base), self.applied(lower), self.applied(upper))
            case ex.Transpose(base, _) if self.notation.transpose == "T":
                return ex.Transpose(self.applied(base), "T")
            case ex.Sum(terms):
                return self._sum(terms)
            case ex.Fenced(ex.Sum([_, _, *_]) as body, "()"):
                inner = self.applied(body)
                return inner if isinstance(inner, Symbol) else ex.Fenced(inner)
            case ex.Relation(ex.Relation() as start, sign, right):
                return ex.Relation(self._chained(start), sign, self.applied(right))
            # A size of k = 3 is p = 2. The value of a side is a Fraction, and stays that of p + 1.
            case ex.Relation(left, sign, right) if self._counts_columns(left) and type(_bare(right)) is int:
                return ex.Relation(self._renamed(_bare(left)), sign, cast(int, _bare(right)) - 1)
            case ex.Range(first, last):
                return ex.Range(self._enclosed(first), self._enclosed(last))
            case Node():
                return _mapped(item, self._applied)
            case tuple() | list() if not hasattr(item, "_fields"):
                beside = [isinstance(each, str) and each in _BY for each in ("", *item, "")]
                return tuple(
                    self._enclosed(each) if beside[at] or beside[at + 2] else self._applied(each)
                    for at, each in enumerate(item)
                )
        return item

    def _chained(self, start: Operand) -> Operand:
        """The earlier sides of a chain, each of which must keep its value."""
        if not isinstance(start, ex.Relation):
            return self.applied(start)
        return ex.Relation(self._chained(start.left), start.sign, self.applied(start.right))

    def _is_mean_square(self, symbol: Symbol) -> bool:
        """Whether this is s, where s² has a name such as MSE that is no square."""
        new = self.symbols["s2"]
        return _name(symbol) == "s2" and "s2" in self.changed and not (isinstance(new, Script) and new.upper)

    def _counts_columns(self, item: object) -> bool:
        """Whether this is k, and k is to be written as a sum."""
        item = _bare(item)
        is_wanted = self.extra_column and "columns" in self.changed
        return bool(is_wanted) and isinstance(item, Symbol) and item.role == "columns"

    def _enclosed(self, item: Operand) -> Operand:
        new = self.applied(item)
        return ex.Fenced(new) if isinstance(new, ex.Sum) and new.terms[1:] and new != item else new

    def _sum(self, terms: Sequence[Operand]) -> Operand:
        """n - k is n - p - 1, and k - 1 is p."""
        signed = [(-1, t.operand) if isinstance(t, ex.Negative) else (1, t) for t in terms]
        if not any(self._counts_columns(term) for _, term in signed):
            return ex.Sum([self.applied(term) for term in terms])
        kept: list[Operand] = []
        constant = place = 0
        for (sign, term), whole_term in zip(signed, terms):
            if self._counts_columns(term):
                letter = self._renamed(_bare(term))
                kept.append(letter if sign > 0 else -letter)
                constant, place = constant + sign, len(kept)
            elif (number := _whole(term)) is not None:
                constant, place = constant + sign * number, len(kept)
            else:
                kept.append(self.applied(whole_term))
        kept[place:place] = [constant] if constant else []
        return kept[0] if len(kept) == 1 else ex.Sum(kept)


def _bare(item: object) -> Symbol:
    """The only term of a sum, as a size is written."""
    return _bare(item.terms[0]) if isinstance(item, ex.Sum) and len(item.terms) == 1 else cast(Symbol, item)


def _whole(item: object) -> int | None:
    """The value of a term that is a whole number."""
    item = _bare(item)
    if isinstance(item, ex.Number) and item.digits is None and item.places is None:
        item = item.value
    return int(cast(int, item)) if getattr(item, "denominator", None) == 1 else None


def _scripted(base: Operand, lower: Operand, upper: Operand) -> Operand:
    """A new name's own subscript comes before any that the old one had."""
    if isinstance(base, Script) and base.upper is None:
        return Script(base.base, base.lower if lower is None else ex.Commas([base.lower, lower]), upper)
    return base if lower is None and upper is None else Script(base, lower, upper)


def _mapped(node: Node, change: Callable[[object], object]) -> Node:
    """A copy with each field changed. It serves every kind of node, whatever its constructor takes."""
    new = copy.copy(node)
    vars(new).update({key: change(value) for key, value in vars(node).items()})
    return new
