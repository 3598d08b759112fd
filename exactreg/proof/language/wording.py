"""Terms and statements in the notation that people type: x_i, H[i,j], sum_i(...).

The forgiving reader reads it back to the same term. For what has no indices, it is the canonical text.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from string import ascii_lowercase

from exactreg.proof.language.indices import GROUPS, MEMBER, PICKERS, entry_parts
from exactreg.proof.language.scope import Scope, Typed
from exactreg.proof.syntax.shapes import ZERO, number
from exactreg.proof.syntax.spelling import spell, spell_size
from exactreg.proof.syntax.terms import (
    DISTRIBUTIONS,
    ONE,
    OPTIMA,
    RELATIONS,
    SCALAR,
    Index,
    Op,
    Predicate,
    Size,
    Statement,
    Term,
    dimension,
    total,
)

_CLOSED = (Op.NAME, Op.INV, Op.PINV, Op.E, Op.VAR, Op.COV, Op.HSTACK, Op.VSTACK)
_SPELLED = (Op.NUMBER, Op.NAME, Op.IDENTITY, Op.ZEROS, Op.ONES)


def worded(item: Term | Statement, scope: Scope) -> str:
    """Anything may be worded in the scope of its claim, which is `claim.namespace`."""
    writer = _Writer(scope, {}, {})
    for statement in scope.memberships:
        writer.groups.update(writer.membership(statement.sides[0]) or ())
    return writer.text(item) if isinstance(item, Term) else writer.statement(item)


def _atom(text: str, like: Term) -> Term:
    """Finished text, which `spell` treats as a name."""
    return Term(Op.NAME, (), like.shape, text)


class _Writer:
    """`letters` holds the indices that are written with another letter, and `groups` each row's group."""

    def __init__(self, scope: Scope, letters: Mapping[Index, str], groups: Mapping[Index, Index]) -> None:
        self.scope, self.letters, self.groups = scope, dict(letters), dict(groups)

    def statement(self, statement: Statement) -> str:
        predicate, sides = statement
        if (
            predicate == Predicate.EQUAL
            and (pair := self._compared(sides[0]))
            and sides[1] in (ZERO, number(1))
        ):
            return f"{pair[0]} {'!=' if sides[1] == ZERO else '='} {pair[1]}"
        if predicate == Predicate.EQUAL and sides[1] == number(1) and (found := self.membership(sides[0])):
            return "{} is in group {}".format(*map(self._letter, found[0]))
        if all(side.op == Op.MUL and len(side.operands) == 2 for side in sides) and predicate in RELATIONS:
            left, right = (side.operands for side in sides)
            if left[0] == right[0] and (found := self.membership(left[0])):
                self.groups.update(found)
                sides = left[1], right[1]
        texts = list(map(self.text, sides))
        if predicate in RELATIONS:
            return f" {predicate} ".join(texts)
        if predicate in DISTRIBUTIONS:
            condition = self._condition(self.scope.typed.get(statement))
            return f"{texts[0]}{condition} ~ {predicate}({', '.join(texts[1:])})"
        if predicate in OPTIMA:
            cut = len(texts) // 2 + 1
            point = f"({', '.join(texts[cut:])})" if cut > 2 else texts[cut]
            return f"{predicate}({', '.join(texts[:cut])}) = {point}"
        return f"{predicate}({', '.join(texts)})"

    def text(self, term: Term) -> str:
        return spell(self._written(term))

    def _list(self, terms: Sequence[Term]) -> str:
        return ", ".join(map(self.text, terms))

    def _condition(self, typed: Typed | None) -> str:
        return f" | {self._list(typed.arguments)}" if typed and typed.kind == "conditional" else ""

    def _bracketed(self, term: Term) -> str:
        written = self._written(term)
        return spell(written) if written.op in _CLOSED else f"({spell(written)})"

    def _written(self, term: Term) -> Term:
        """The term with each part that has a notation of its own replaced by its text."""
        if term.op in _SPELLED:
            return term
        if (typed := self.scope.typed.get(term)) and typed.kind == "power":
            base, exponent = typed.arguments
            return Term(Op.POWER, (self._written(base),), SCALAR, f"({self.text(exponent)})")
        text = self._as_typed(term) or self._special(term)
        return _atom(text, term) if text else term._replace(operands=tuple(map(self._written, term.operands)))

    def _as_typed(self, term: Term) -> str | None:
        typed = self.scope.typed.get(term)
        if not typed:
            return None
        kind, name, arguments = typed
        match kind:
            case "call":
                return f"{name}({self._list(arguments)})"
            case "conditional":
                return f"{term.op}({self._list(term.operands)}{self._condition(typed)})"
            case "mean":
                return self._sum(term.operands[0], "mean")
        if any(row.value[0] in self.letters for row in arguments) or (self.letters and not arguments):
            return None
        if self.scope.is_grouped and entry_parts(term):  # Its group is that of its sum.
            return None
        return f"{name}_{''.join(row.value[0].name for row in arguments)}" if arguments else name

    def _special(self, term: Term) -> str | None:
        op, operands = term.op, term.operands
        if op == Op.PI:
            return "π" if self.scope.find("pi") or self.scope.find("i") else "pi"
        if op == Op.SUM:
            return self._sum(term, "sum")
        if op in PICKERS:
            return f"(I({spell_size(term.shape[0])}))[:,{self._selector(term)}]"
        if op == Op.DIFF:
            return f"diff({self._list(operands)})"
        entry = entry_parts(term)
        return self._entry(*entry) if entry else None

    def _entry(self, rows: Term | None, base: Term, columns: Term | None) -> str:
        name, is_column = self._bracketed(base), base.shape[1] == ONE
        if base.op == Op.NAME and rows and rows.op == Op.ROW:
            letters = self._selector(rows).replace(",", "")
            if base.value not in self.scope.names and "_" in name:  # A table, such as ybar_ij.
                if is_column or (columns and columns.op == Op.ROW):
                    return f"{name.rpartition('_')[0]}_{letters}{self._selector(columns) if columns else ''}"
            elif is_column and self._reads_as_entry(name, letters):
                return f"{name}_{letters}"
            elif self.scope.axes and columns and columns.op == Op.ROW and self._reads_as_entry(name, "ij"):
                return f"{name}_{letters}{self._selector(columns)}"
        first = self._selector(rows) if rows else ":"
        if is_column or (rows and rows.op == Op.WITHOUT and not columns):
            return f"{name}[{first}]"
        return f"{name}[{first},{self._selector(columns) if columns else ':'}]"

    def _reads_as_entry(self, name: str, letters: str) -> bool:
        definition = self.scope.definition(name, letters)
        is_shadowed = definition and not (definition.table and definition.table.value == name)
        return not is_shadowed and not self.scope.find(f"{name}_{letters}")

    def _letter(self, index: Index) -> str:
        return self.letters.get(index, index.name)

    def _selector(self, picker: Term) -> str:
        if picker.op == Op.SPAN:
            before, size, _ = picker.value
            first, last = spell_size(total([before, ONE])), spell_size(total([before, size]))
            return first if size == ONE else f"{first}:{last}"
        indices = picker.value
        if self.scope.is_grouped and indices[0].name[0] == MEMBER:
            indices = (self.groups.get(indices[0], Index("i", ONE)), *indices)
        return "-" * (picker.op == Op.WITHOUT) + ",".join(map(self._letter, indices))

    def _compared(self, term: Term) -> tuple[str, str] | None:
        entry = entry_parts(term)
        if entry and entry[0] and entry[0].op == entry[1].op == Op.ROW:
            return self._selector(entry[0]), self._selector(entry[1])
        return None

    def membership(self, term: Term) -> list[tuple[Index, Index]] | None:
        """The row and the group, if this is the factor that puts one in the other."""
        rows, base, columns = (self.scope.is_grouped and entry_parts(term)) or (None, term, None)
        if rows and columns and base.value == GROUPS and rows.op == columns.op == Op.ROW:
            return [(rows.value[0], columns.value[0])]
        return None

    def _sum(self, term: Term, word: str) -> str:
        inner, [body] = _Writer(self.scope, self.letters, self.groups), term.operands
        names = {each.name for node in term.walk() if node.op in (Op.ROW, Op.WITHOUT) for each in node.value}
        for index in term.value:
            inner.letters.pop(index, None)
            others = (node.value for node in body.walk() if node.op in (Op.ROW, Op.WITHOUT))
            hides = any(
                self._letter(each) == index.name and each != index for each in chain(*others) if each.fixed
            )
            if len(index.name) > 1 or hides:
                inner.letters[index] = self._spare(index, names | set(inner.letters.values()))
        letters, upper = "".join(map(inner._letter, term.value)), self._upper(term)
        if body.op == Op.MUL and len(body.operands) == 2:
            first, rest = body.operands
            if (found := self.membership(first)) and found[0][0] in term.value:
                inner.groups.update(found)
                body = rest
            elif (
                first.op == Op.ADD and first.operands[:-1] == (number(1),) and first.operands[1].op == Op.NEG
            ):
                pair = inner._compared(first.operands[1].operands[0])
                if pair and pair[0] == letters and word == "sum":
                    return f"sum_{{{letters}!={pair[1]}}}({inner.text(rest)})"
        if upper:
            return f"(sum_{{{letters}=1}}^{{{spell_size(upper)}}} ({inner.text(body)}))"
        return f"{word}_{letters}({inner.text(body)})"

    def _spare(self, index: Index, taken: set[str]) -> str:
        ranges = self.scope.ranges
        choices = [each for each in ranges if ranges[each] == index.size] or chain(
            "ijl", reversed(ascii_lowercase)
        )
        return next((each for each in choices if each not in taken and not self.scope.find(each)), index.name)

    def _upper(self, term: Term) -> Size | None:
        """The range of a sum, where nothing else says it."""
        index, *others = term.value
        used = any(
            node.op in (Op.ROW, Op.WITHOUT) and index in node.value for node in term.operands[0].walk()
        )
        return None if used or others or self.scope.ranges or index.size == dimension("n") else index.size
