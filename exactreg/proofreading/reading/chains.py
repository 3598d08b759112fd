"""Decides where one chain of relations ends and the next begins, within a display and across displays."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from exactreg.proofreading.items import Relation
from exactreg.proofreading.reading.layout import SIGNS, SMALL_GAP, Node, commands, has_sign, latex
from exactreg.proofreading.reading.marks import OPERATORS, SEPARATORS, Kind, Mark, marks

_DOTS = commands("dots ldots cdots dotsc hdots") | {".", "…"}
_RESTRICTS = re.compile(
    r"(?i)\W*(if|when|whenever|for(?! (all|each|every|any))|under|provided|assuming|given"
    r"|unless|s\.t|subject to|such that)\b"
)
_OTHER_RELATIONS = commands("in notin perp subset subseteq ll gg mapsto")
_RANGE = re.compile(r"\d,.*(dots|\.\.|…)|^\d+( ?, ?\d+)+$")
_UNEQUAL = re.compile(r"\\neq?\b|[<>≠]")
_LABEL = re.compile(r"[(\[][\d.*]+[a-z]?[)\]]")
_INDEX = re.compile(r"[ijklmst]|\d")
_DEFINES = re.compile(r"(?i)def\w*\.?|\\(Delta|triangle)")
_SUPPOSES = re.compile(r"(?i)[!?]|set|want|H_? ?0|FOC")
_APPROXIMATES = re.compile(r"(?i)[ad.]|\\cdot|\\bullet|\\mathcal ?D|(appr|asy).*")


@dataclass(eq=False)
class _Chain:
    marks: list[Mark] = field(default_factory=list)
    lead: str = ""
    implied: bool = False
    is_aside: bool = False  # It follows another chain in its row.
    is_labelled: bool = False  # It follows a colon, as a hypothesis does.
    remarks: dict[int, str] = field(default_factory=dict)  # By the number of signs before them.
    asides: "list[_Chain]" = field(default_factory=list)
    signs: int = 0

    def remark(self, words: str) -> None:
        self.remarks[self.signs] = f"{self.remarks.get(self.signs, '')} {words}".strip()

    @property
    def is_open(self) -> bool:
        """Whether it stops in the middle of a side."""
        return bool(self.marks) and (self.marks[-1].kind == Kind.SIGN or self.marks[-1].text in OPERATORS)


class Chains:
    """Takes displays in their order. A later one can finish an earlier, so relations are given at the end."""

    def __init__(self) -> None:
        self._chains: list[_Chain] = []
        self._places: dict[Mark, tuple[int, int]] = {}  # Each sign's display, and its place among all signs.
        self._displays = 0
        self._main: _Chain | None = None  # The chain that a row continues if it opens with a sign.

    def add(self, nodes: list[Node], adjoins: bool = False) -> None:
        """`adjoins` says that no words stand between this display and the last."""
        run = marks(nodes)
        rows = [list(row) for ends, row in groupby(run, lambda mark: mark.kind == Kind.ROW) if not ends]
        rows = [row for row in rows if any(mark.text not in _DOTS for mark in _written(row))]
        self._columns: dict[int, _Chain] = {}
        self._is_multline = any("multline" in node.text for node in nodes)
        self._is_table = any(node.text == r"\begin{array}" for node in nodes)
        self._is_aligned = any(_is_aligned(row, n) for row in rows for n in range(len(row)))
        self._hangs = bool(rows) and rows[0][0].kind == Kind.TAB and not _signs(rows[0])
        self._lead, self._implied, self._ended = "", False, False
        for n, row in enumerate(rows):
            main, columns = self._main, dict(self._columns)
            is_remark = n > 0 and self._is_aligned and _is_remark(row)
            self._row(row, not is_remark and self._resumes(row, is_first=n == 0, adjoins=adjoins))
            if is_remark and columns:  # The row after it goes on with the chain before it.
                self._main, self._columns = main, columns
        self._displays += 1

    def _resumes(self, row: list[Mark], is_first: bool, adjoins: bool) -> bool:
        """Whether this row goes on with the main chain."""
        first, signs = _written(row)[0], _signs(row)
        if self._main is None or first.kind in (Kind.ARROW, Kind.WORDS) or self._implied:
            return False
        if first.kind == Kind.SIGN:
            return True
        if self._main.is_open:
            return adjoins or not is_first or not signs
        if first.text in OPERATORS - {"-", "−"}:
            return adjoins or not is_first
        if is_first:
            return adjoins and first.text in OPERATORS and not signs
        if self._ended:
            return False
        is_indented = row[0].kind in (Kind.TAB, Kind.GAP)
        if signs:
            has_own = any(_is_aligned(row, n) for n in range(len(row)))
            is_term = first.text in OPERATORS and is_indented and self._is_aligned and not has_own
            return is_term or (self._is_multline and (first.text in OPERATORS or not self._main.signs))
        if first.text in OPERATORS or self._is_multline:
            return True
        return is_indented and not (self._hangs and row[1] is first and self._main.signs)

    def _row(self, row: list[Mark], resumes: bool) -> None:
        chain = self._main if resumes else None
        head = chain  # The chain that the row's remarks and side conditions are about.
        column, labelled = 0, False
        pending: list[Mark] = []
        last_sign = max((n for n, mark in enumerate(row) if mark.kind == Kind.SIGN), default=-1)
        for n, mark in enumerate(row):
            if mark.kind in SEPARATORS:
                column += mark.kind == Kind.TAB
                pending.append(mark)
                continue
            if mark.kind == Kind.WORDS:
                self._lead = f"{self._lead} {mark.words}".strip()
                if head:
                    head.remark(mark.words)
                chain = None
            elif mark.kind == Kind.ARROW:
                chain, head, self._implied = None, None, True
            elif mark.kind == Kind.COLON:
                if chain and not chain.signs:
                    self._lead, labelled = _side(chain.marks) + ":", True
                chain, head = None, head if head and head.signs else None
            else:
                if (
                    mark.kind == Kind.SIGN
                    and not self._implied
                    and (n == len(pending) or not (chain or head))
                ):
                    chain = head = self._columns.get(column, self._main)
                elif chain and pending and n > len(pending):
                    chain = self._after(chain, pending, row, n, column, sign_follows=n < last_sign)
                if chain is None:
                    chain = self._start(head, labelled)
                    if head is None or not (head.signs or chain.lead):
                        head = self._main = chain
                        chain.is_aside = False
                self._extend(chain, mark, column, is_head=chain is head)
            pending = []
        self._ended = any(mark.kind == Kind.COMMA for mark in pending) or _written(row)[-1].text == "."
        if head:
            self._lead = self._lead if re.search(r"(?i)\b(where|with|and|for|if)$", self._lead) else ""

    def _after(
        self, chain: _Chain, between: list[Mark], row: list[Mark], n: int, column: int, sign_follows: bool
    ) -> _Chain | None:
        """The chain that goes on after some separators, if any does."""
        if row[n].kind == Kind.SIGN and _tabs(between) > 1 and chain.signs:
            return self._columns.get(column, chain)
        is_cell = self._is_table and len(between) == _tabs(between) == 1 and row[n].text not in "(["
        if (sign_follows or not is_cell) and _separates(chain, between, row, n, sign_follows):
            return None
        chain.marks += [each for each in between if each.kind == Kind.COMMA]
        return chain

    def _start(self, head: _Chain | None, labelled: bool) -> _Chain:
        chain = _Chain(
            lead=self._lead, implied=self._implied, is_aside=head is not None, is_labelled=labelled
        )
        self._lead, self._implied = "", False
        self._chains.append(chain)
        if head:
            head.asides.append(chain)
        else:
            self._columns.clear()
        return chain

    def _extend(self, chain: _Chain, mark: Mark, column: int, is_head: bool) -> None:
        last = chain.marks[-1] if chain.marks else None
        # Some authors write a sign or a plus both before a break and after it.
        if last and last.text == mark.text and (mark.kind == Kind.SIGN or mark.text == "+"):
            chain.marks.pop()
            chain.signs -= mark.kind == Kind.SIGN
        chain.marks.append(mark)
        if mark.kind == Kind.SIGN:
            chain.signs += 1
            self._places[mark] = self._displays, len(self._places)
            if is_head or self._columns.get(column) is not self._main:
                self._columns[column] = chain

    def relations(self) -> list[list[Relation]]:
        """Those of each display, in the order of their signs."""
        found = {sign: fields for chain in self._chains for sign, fields in _links(chain)}
        displays: list[list[Relation]] = [[] for _ in range(self._displays)]
        counts: Counter[tuple[str, int]] = Counter()
        for sign, (display, _) in self._places.items():
            if relation := found.get(sign):
                counts[relation.file, relation.line] += 1
                displays[display].append(replace(relation, nth=counts[relation.file, relation.line]))
        return displays


def _written(row: list[Mark]) -> list[Mark]:
    return [mark for mark in row if mark.kind not in SEPARATORS]


def _signs(row: list[Mark]) -> list[Mark]:
    return [mark for mark in row if mark.kind == Kind.SIGN]


def _tabs(run: list[Mark]) -> int:
    return sum(mark.kind == Kind.TAB for mark in run)


def _is_aligned(row: list[Mark], n: int) -> bool:
    return row[n].kind == Kind.SIGN and _tabs(row[max(n - 1, 0) : n + 2]) > 0


def _is_remark(row: list[Mark]) -> bool:
    """Whether the row holds words or an aside in brackets, and no aligned sign."""
    first, *rest = _written(row)
    if any(_is_aligned(row, n) for n in range(len(row))) or (rest and rest[0].kind == Kind.SIGN):
        return False
    is_aside = has_sign(first.nodes) or any(node.text == r"\because" for node in first.nodes)
    return first.kind == Kind.WORDS or (first.text == "(" and is_aside and not rest)


def _separates(chain: _Chain, between: list[Mark], row: list[Mark], n: int, sign_follows: bool) -> bool:
    """Whether the separators before `row[n]` end the chain."""
    mark, last = row[n], chain.marks[-1]
    kinds = {each.kind for each in between}
    if mark.kind == Kind.SIGN or chain.is_open:
        return False
    if Kind.COMMA in kinds:
        if last.text in _DOTS or mark.text in _DOTS:
            return False
        if len(kinds) > 1:
            return True
        is_list = last.text.isdigit() and mark.text.isdigit()
        return bool(chain.signs) and not (is_list and (not sign_follows or row[n + 1].kind == Kind.COMMA))
    if not chain.signs:
        return any(each.kind == Kind.GAP and each.text != SMALL_GAP for each in between) and (
            mark.text not in OPERATORS
        )
    if mark.text in OPERATORS:
        is_cell = n + 1 < len(row) and row[n + 1].kind == Kind.TAB
        return mark.text == "-" and sign_follows and not is_cell and Kind.TAB in kinds
    is_label = bool(_LABEL.fullmatch(latex(mark.nodes)))
    return sign_follows or is_label or any(each.text != SMALL_GAP for each in between)


def _side(run: list[Mark]) -> str:
    written = latex(node for mark in run for node in mark.nodes)
    written = re.sub(r"\\right ?\.(.{0,12}?)\\left ?\.", r"\1", written)  # Brackets over a break.
    return written if re.search(r"(\\right ?|\.\.)\.$", written) else written.rstrip(" .,;")


def _links(chain: _Chain) -> Iterator[tuple[Mark, Relation]]:
    signs, runs = _signs(chain.marks), [list[Mark]()]
    for mark in chain.marks:
        if mark.kind == Kind.SIGN:
            runs.append([])
        else:
            runs[-1].append(mark)
    # In "y = Xb \in R^n" the side ends before the set.
    runs[1:] = [list(takewhile(lambda mark: mark.text not in _OTHER_RELATIONS, run)) for run in runs[1:]]
    sides = [_side(run) for run in runs]
    conditional = any(_restricts(aside) for aside in chain.asides) or any(
        map(_is_proviso, chain.remarks.values())
    )
    is_condition = chain.is_labelled or _restricts(chain) or _is_range(chain)
    for n, sign in enumerate(signs):
        node = sign.nodes[0]
        if n and SIGNS[sign.text] == SIGNS[signs[n - 1].text] == r"\sim":
            sides[n] = sides[n - 1]  # Both distributions are those of the first side.
        yield (
            sign,
            Relation(
                node.file,
                node.line,
                nth=0,
                sign=_sign(node),
                left=sides[n],
                right=sides[n + 1],
                continues=n > 0,
                implied=chain.implied,
                lead=chain.lead,
                remark=f"{node.note} {chain.remarks.get(n + 1, '')}".strip(),
                conditional=conditional,
                is_condition=is_condition or bool(_SUPPOSES.fullmatch(node.note)),
                braces=tuple(
                    each.brace for mark in runs[n] + runs[n + 1] for each in mark.nodes if each.brace
                ),
            ),
        )


def _sign(node: Node) -> str:
    sign = SIGNS[node.text]
    if sign == "=" and _DEFINES.fullmatch(node.note):
        return ":="
    return r"\approx" if sign in ("=", r"\sim") and _APPROXIMATES.fullmatch(node.note) else sign


def _is_range(chain: _Chain) -> bool:
    written = _side(chain.marks)
    if chain.is_aside and re.fullmatch(r"[01] ?(\\leq?|<) ?[a-z] ?(\\leq?|<) ?[A-Za-z]", written):
        return True
    return bool(
        re.match(r"[a-z]( ?, ?[a-z])* ?=", written) and _RANGE.search(written.partition("=")[2].strip())
    )


def _is_proviso(words: str) -> bool:
    r"""Whether a remark such as "under H_0" or "for $i \neq j$" limits its chain."""
    return bool(_RESTRICTS.match(words) and (not words.lower().startswith("for") or _UNEQUAL.search(words)))


def _restricts(chain: _Chain) -> bool:
    r"""Whether this is a side condition, such as "for i \neq j"."""
    if not chain.signs:
        return chain.is_aside and bool(_UNEQUAL.search(_side(chain.marks)))
    if _is_range(chain):
        return False
    compares_indices = all(_INDEX.fullmatch(mark.text) for mark in chain.marks if mark.kind == Kind.MATH)
    return bool(_RESTRICTS.match(chain.lead)) or (chain.is_aside and compares_indices)
