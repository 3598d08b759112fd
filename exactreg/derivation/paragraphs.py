"""Reads a paragraph or a reason into its words, its checked mathematics and its unchecked mathematics."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from exactreg.derivation import markings, wording
from exactreg.derivation.checking import TO_TYPESET
from exactreg.derivation.context import Context
from exactreg.derivation.mathematics import Reading, formulas_in, links_in
from exactreg.derivation.numbering import LABEL, Numbers
from exactreg.derivation.parts import Chain, Display, Line, Remark, Unchecked
from exactreg.document import Emphasis
from exactreg.errors import ExactregError
from exactreg.proof.language.declarations import within
from exactreg.proof.language.latex.translation import plain
from exactreg.proof.language.scope import NAME
from exactreg.proof.syntax.terms import SCALAR, Op, Predicate, Term

_UNCHECKED = Remark(" (not checked)")
_REMARK = re.compile(rf"{NAME}\s*[=<>≤≥]\s*[-0-9.,]+")
_SENTENCE_END = r"(?<=[.?!])(?=\s+[A-Z][a-z]*\s[a-z])"
_STRESSED = re.compile(
    r"(?<![\w*)'])\*\*?([^\W\d_][\w ,'-]+(?<! )[.:!?]?)\*\*?(?![\w*(])|\\(?:emph|textbf|textit)\{([^{}]*)\}"
)
_APART = (
    r"(?:^|(?:(?:,|\\q?quad|\\text\{\s*for\s*\}|\bfor\s)\s*+){1,4})\(?([ijl])\s*(?:!=|≠|\\neq?)\s*([ijl])\)?$"
)


def _indices_apart(spans: Sequence[wording.Span], at: int) -> str | None:
    """The condition of "for $i != j$, FORMULA" or "FORMULA for $i != j$"."""
    for other in (at - 2, at + 2):
        if 0 < other < len(spans) and (found := re.match(_APART, spans[other].text.strip())):
            between = spans[(at + other) // 2].text
            if re.fullmatch(r"[\s,:(]*(?:(?:for|if|when|whenever|all|any|we|have|then)[\s,:]+)*", between):
                return f"{found[1]} != {found[2]}"
    return None


class Paragraphs:
    def __init__(self, context: Context, numbers: Numbers) -> None:
        self._context, self._numbers = context, numbers

    def pieces(self, text: str, line: int, checked: bool = True, is_reason: bool = False) -> list[object]:
        if mark := wording.spans(text)[-1].mark:
            advice = r" For a dollar sign, write \$." if mark == "$" else ""
            raise ExactregError(f"Line {line}: A {mark} is not closed.{advice}")
        spans = wording.spans(self._marked_up(text, line, is_reason) if checked else text)
        # A name may be used before it is defined, as in "..., where z = Cy".
        for words, formula in zip(spans[::2], spans[1::2]) if checked else ():
            if formula.mark.startswith("$") and wording.is_defining(words.text):
                self._define(LABEL.sub("", formula.text), line)
        pieces: list[object] = []
        taken = 0  # Of the words after a display, what belongs to it.
        for at, (mark, each) in enumerate(spans):
            if not mark:
                pieces += self._words(each[taken:], line)
            else:
                after = re.match(rf"[\s.,;]*{LABEL.pattern}[.,;]?", spans[at + 1].text)
                label = LABEL.search(each) or after
                is_display = bool(label) or (mark in ("$$", r"\[") and not is_reason)
                after = after or (re.match("[.,;]", spans[at + 1].text) if is_display else None)
                taken = after.end() if after else 0
                source = LABEL.sub("", each).replace("\n", " ").strip()
                outside = LABEL.sub("", after[0]).strip()[:1] if after else ""
                ending = wording.ending(source) if is_display else ""
                source = source[: source.rindex(ending)].rstrip() if ending else source
                source = re.sub(r"\\[,; ]?$", "", source) if ending else source
                before = "".join("$" if span.mark else span.text for span in spans[max(0, at - 9) : at])
                # A rule may be quoted in letters of its own, as (AB)' = B'A' is.
                is_rule = is_reason or wording.quotes_a_rule(before, spans[at + 1].text)
                if mark in wording.UNCHECKED_MARKS or wording.is_a_shape(source):
                    items: list[object] = [self._typeset(source, line, checked)]
                elif checked and (apart := re.search(_APART, source)):
                    # As in "Cov(e_i, e_j) = ..., i != j". Those words are the condition, and no claim.
                    with self._context.supposing(f"{apart[1]} != {apart[2]}"):
                        claim = source[: apart.start()]
                        items = self._checked(claim, line, before, is_reason, is_rule) if claim else []
                    first, second = (Term(Op.NAME, (), SCALAR, letter) for letter in apart.groups())
                    items.append(Chain(first, [Line("!=", second, ())]))
                elif checked:
                    with self._context.supposing(_indices_apart(spans, at)):
                        items = self._checked(source.replace(":=", "="), line, before, is_reason, is_rule)
                else:
                    items = self._assumed(source, line)
                if is_display:
                    tag = self._numbers.tag(label[1]) if label else ""
                    pieces.append(Display(items, tag, ending or outside))
                else:
                    pieces += [piece for item in items for piece in (", ", item)][1:]
            line += each.count("\n")
        is_doubtful = checked and any(wording.states(self._bare(span.text)) for span in spans[::2])
        return self._with_remarks(pieces) if is_doubtful else pieces

    def _with_remarks(self, pieces: Sequence[object]) -> list[object]:
        """The mark of a relation among words ends its sentence, so that the reader sees what is meant."""
        marked: list[object] = []
        is_due = False
        for piece in pieces:
            sentences = re.split(_SENTENCE_END, piece) if type(piece) is str else [piece]
            for at, each in enumerate(sentences):
                if at and is_due:
                    marked.append(_UNCHECKED)
                is_due = (is_due and not at) or (type(each) is str and wording.states(each))
                marked.append(each)
        has_stress = any(isinstance(piece, Emphasis) for piece in pieces)  # It may split or hold a relation.
        if has_stress or not any(each is _UNCHECKED for each in marked):
            return [*pieces, _UNCHECKED]
        return [*marked, _UNCHECKED] if is_due else marked

    def _bare(self, words: str) -> str:
        return self._numbers.without_references(LABEL.sub("", words))

    def _words(self, text: str, line: int) -> Iterator[object]:
        if LABEL.search(text):
            raise ExactregError(rf"Line {line}: Put \label after a formula, a step, a theorem or a figure.")
        text = re.sub(r"\\([$%&])", r"\1", text.replace("\n", " "))
        if "--" in text or "``" in text:  # TeX's dashes and quotation marks. A label keeps its hyphens.
            text = re.sub(r"(?<!-)---(?!-)(?![^{}]*\})", "—", re.sub("``(.*?)''", r"“\1”", text))
            text = re.sub(r"(?<=\w)--(?=\w)(?![^{}]*\})", "–", text)
        for piece in self._numbers.referring(text, line):
            plain_words, *rest = _STRESSED.split(piece) if _STRESSED.search(piece) else [piece]
            yield plain_words
            for starred, braced, following in zip(rest[::3], rest[1::3], rest[2::3]):
                yield from (Emphasis(starred or braced), following)

    def _readings(self, source: str, line: int) -> list[Reading]:
        try:
            return [self._context.mathematics(each, line) for each in formulas_in(source)]
        except ExactregError:
            if not re.fullmatch(NAME, name := plain(source).strip()):
                raise
            return [Reading(Term(Op.NAME, (), SCALAR, name))]  # A letter that is only spoken of, such as F.

    def _assumed(self, source: str, line: int) -> list[object]:
        """What the claim language can read follows the page's notation. The rest is typeset as written."""
        self._context.in_force(line)
        try:
            return [reading.shown for reading in self._readings(source, line)]
        except ExactregError:
            return [self._typeset(wording.as_tex(source), line, False)]

    def _checked(self, source: str, line: int, before: str, is_reason: bool, is_rule: bool) -> list[object]:
        """Between dollars. What is evidently no claim is marked, and anything else must be proved."""
        context = self._context
        context.in_force(line)
        source = markings.unboxed(source)
        is_supposed = wording.is_supposed(before) or (
            wording.opens_a_case(before) and self._is_free(source, line)
        )
        try:
            readings = self._readings(source, line)
        except ExactregError as error:
            is_unknown = "Unknown name" in str(error)
            if is_unknown and not (is_supposed or is_reason) and self._define(source, line):
                shown = self._checked(source, line, before, is_reason, is_rule)
                # It may have been meant as a claim about a mistyped name.
                is_plain = wording.is_defining(before) or len(links_in(source)) > 2
                return [
                    each if is_plain or isinstance(each, Unchecked) else Unchecked(each, True)
                    for each in shown
                ]
            is_excused = is_supposed or (is_unknown and is_rule) or wording.is_beyond_claims(source)
            if wording.may_claim(source) and not is_excused:
                raise ExactregError(f"{error}\n{TO_TYPESET}") from None
            return [self._typeset(wording.as_tex(source), line, True)]
        shown = []
        for reading in readings:
            is_condition = is_supposed and any(context.fails(each, line) for each in reading.claims)
            for claim in () if is_condition else reading.claims:
                context.require(claim, line, is_prose=True)
            shown.append(Unchecked(reading.shown, True) if is_condition else reading.shown)
        return shown

    def _is_free(self, source: str, line: int) -> bool:
        """Whether a relation starts with a symbol that may take any value, so that it is no identity."""
        scope = self._context.in_force(line)
        for side in links_in(source)[:2]:
            with suppress(ExactregError):
                term = self._context.mathematics(plain(side).lstrip("=<>≤≥ "), line).shown
                if not isinstance(term, Term) or term.op != Op.NUMBER:  # In 0 < c < 1, the subject is second.
                    return isinstance(term, Term) and term.op == Op.NAME and term.value not in scope.let
        return False

    def _define(self, source: str, line: int) -> bool:
        """Take an equation for a name that has no meaning yet as its definition, and say if there was one."""
        before = self._context.declarations
        for formula in formulas_in(" ".join(source.split()).rstrip(".,;")):
            name, *rest = links_in(formula.replace(":=", "="))
            is_index = name in ("i", "j", "l")
            if rest and rest[0].startswith("=") and not is_index and not wording.is_beyond_claims(source):
                self._context.define(name, rest[0][1:], line)
        return self._context.declarations is not before

    def _typeset(self, source: str, line: int, is_marked: bool) -> Unchecked:
        from exactreg.document.typed import tex  # Few derivations need it.

        with within(f"Line {line}"):
            return Unchecked(tex(source), is_marked and wording.may_claim(source))

    def _marked_up(self, text: str, line: int, is_reason: bool) -> str:
        """Each line that is only a statement gets its dollars, and so is checked."""
        rows = text.split("\n")
        opening = ""  # The mark of any mathematics that runs on from the row above.
        for at, row in enumerate(rows):
            # A wrapped sentence may leave a remark such as n = 13 on a line of its own.
            is_wrapped = not is_reason and at > 0 and rows[at - 1][-1:].isalpha()
            if not opening and not (is_wrapped and _REMARK.fullmatch(row)):
                rows[at] = self._with_dollars(row, line + at, is_wrapped or (is_reason and not at))
                rows[at] = self._with_true_clauses(rows[at], line + at)
            opening = wording.spans(opening + row)[-1].mark
        return "\n".join(rows)

    def _with_true_clauses(self, row: str, line: int) -> str:
        """A clause that reads as an identity is checked. Any other may be a condition, and is only marked."""
        for clause in reversed(wording.clauses(row) if wording.states(row) else ()):
            with suppress(ExactregError):
                is_plain = not wording.is_about_chance(clause[0]) and not wording.has_words(clause[0])
                if is_plain and self._context.seems_true(clause[0], line):
                    row = f"{row[: clause.start()]}${clause[0]}${row[clause.end() :]}"
        return row

    def _with_dollars(self, row: str, line: int, may_be_words: bool) -> str:
        opening = re.fullmatch(r"(Let|Define) ([^$=]+=[^$=]+?)(\.?)", row)
        if opening and not wording.has_words(opening[2]) and self._define(opening[2], line):
            return f"{opening[1]} ${opening[2]}${opening[3]}"
        if not (found := wording.bare_statement(row)):
            return row
        lead, statement, rest = found
        if label := LABEL.search(statement):
            statement, rest = LABEL.sub("", statement).rstrip(".,; "), label[0] + rest
        scope = self._context.in_force(line)
        if wording.is_about_chance(statement) and not any(
            g.predicate == Predicate.NORMAL for g in scope.given
        ):
            return row  # Normality may be assumed in words alone. The line is marked as not checked.
        namespace = scope.namespace
        try:
            self._context.mathematics(statement, line)
        except ExactregError:
            if may_be_words or lead or wording.has_words(statement, namespace.find):
                return row
            raise
        return f"{lead}${statement}${rest}"
