"""A checked certificate as a proof that a student can follow."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from exactreg.document import Block, Chain, ChainStep, Emphasis, Inline, Operand, Paragraph
from exactreg.proof.conclusions import Checked, law
from exactreg.proof.language.canonical import read_statement, read_term
from exactreg.proof.language.claim import Claim
from exactreg.proof.language.spelling import spell
from exactreg.proof.language.terms import SCALAR, Op, Predicate, Term
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.formulas import Formulas
from exactreg.reports.proofs.reasons import idea_of, reason_of

# These are quoted where they are used. Any other step is a lemma with a number.
QUOTED_RULES = (
    "hypothesis",
    "definition",
    "proviso",
    "dimension",
    "inverse",
    "penrose",
    "ones",
    "blocks",
    "basis-vector",
    "diagonal",
    "symmetry",
    "suppose",
    "row",
    "count",
)
# Where only chains use them, these are the reason for a line.
LINE_RULES = ("congruence", "expectation", "covariance", "algebra")
_ONE = Term(Op.NUMBER, (), SCALAR, 1)


class Proof:
    """Steps are known by their numbers in the certificate."""

    def __init__(self, certificate: Mapping[str, Any], checked: Checked, formulas: Formulas) -> None:
        self.claim = checked.claim
        self.formulas = formulas
        self.steps: dict[int, Mapping[str, Any]] = dict(enumerate(certificate["steps"], 1))
        self.statements = {n: read_statement(step["statement"], self.claim) for n, step in self.steps.items()}
        self.cited = {number: _cited(step) for number, step in self.steps.items()}
        cancelling = {n for n in self.steps if self._is_cancelling(n)}
        chains = {n: step for n, step in self.steps.items() if step["rule"] == "chain"}
        self.lines = {n: lines_of(step, self.claim, cancelling) for n, step in chains.items()}
        self.supposed = self._suppositions()
        self.conclusions = self._conclusions()
        self.shown = self._shown()
        self.continued = {n: chain for n in self.shown if (chain := self._continued_chain(n))}
        lemmas = [n for n in self.shown if self._is_lemma(n) and n not in self.continued.values()]
        self.lemmas = {number: position for position, number in enumerate(lemmas, 1)}

    def terms(self) -> Iterator[Term]:
        """Everything that is printed."""
        for number in self.shown:
            yield from self.statements[number].sides
            yield from (line.term for line in self.lines.get(number, ()))

    def blocks(self) -> Iterator[Block]:
        yield from self._existence()
        for number in self.shown:
            statement = self._statement(number)
            if number in self.lemmas:
                cases = [self._statement(n) for n in sorted(self.supposed[number])]
                condition = ["If ", listed(cases), ", then "] if cases else ""
                label = Emphasis(f"Lemma {self.lemmas[number]}.")
                yield from self._argument(number, [label, " ", condition, statement, "."])
            elif number in self.conclusions:
                is_alone = self.claim.goals == (self.statements[number],)
                opening = [Emphasis("Proof.")] if is_alone else [Emphasis("Proof"), " that ", statement, "."]
                yield from self._argument(number, opening)

    def _conclusions(self) -> list[int]:
        """The steps that state the claim. A goal such as A > 0 is met in parts, by uncited steps."""
        last_stated = {statement: number for number, statement in self.statements.items()}
        found = {last_stated[goal] for goal in self.claim.goals if goal in last_stated}
        if len(found) < len(set(self.claim.goals)):
            cited = {number for numbers in self.cited.values() for number in numbers}
            found |= {n for n in self.steps if n not in cited and not self._is_existence(n)}
        return sorted({self._restated(number) for number in found or [len(self.steps)]})

    def _restated(self, number: int) -> int:
        """The step L - R >= 0, if this one only rewrites it as L >= R."""
        step = self.steps[number]
        if step["rule"] != "squares" or len(self.cited[number]) != 1 or len(step["terms"]) != 1:
            return number
        (square,) = step["terms"]
        side = read_term(square["side"], self.claim)
        is_plain = square.keys() == {"side", "core"} and (side.op == Op.IDENTITY or side == _ONE)
        return square["core"] if is_plain else number

    def _suppositions(self) -> dict[int, set[int]]:
        """For each step, the cases that it holds in."""
        supposed: dict[int, set[int]] = {}
        for number, step in self.steps.items():
            found = set().union(*(supposed[n] for n in self.cited[number]))
            if step["rule"] == "cases":
                scalar = read_term(step["of"], self.claim)
                found = {n for n in found if self.statements[n].sides[0] != scalar}
            supposed[number] = {number} if step["rule"] == "suppose" else found
        return supposed

    def _is_cancelling(self, number: int) -> bool:
        """Whether a step only says t/t = 1."""
        sides = self.statements[number].sides
        has_inverse = any(node.op == Op.INV and node.shape == SCALAR for node in self.claim.reachable(sides))
        return self.steps[number]["rule"] == "inverse" and sides[0].shape == SCALAR and not has_inverse

    def _is_existence(self, number: int) -> bool:
        """Whether a step only shows that an inverse or a quotient exists."""
        statement = self.statements[number]
        is_nonzero = statement.predicate in (Predicate.INVERTIBLE, Predicate.UNEQUAL)
        return is_nonzero and statement not in self.claim.goals

    def _is_lemma(self, number: int) -> bool:
        rule, users = self.steps[number]["rule"], self._users(number)
        if number in self.conclusions:
            return bool(users)
        if rule in LINE_RULES:
            return not all(user in self.lines for user in users)
        is_evident = rule == "squares" and not self.cited[number]
        return rule not in QUOTED_RULES and not is_evident

    def _users(self, number: int) -> list[int]:
        return [other for other in self.shown if number in self.cited[other]]

    def _shown(self) -> list[int]:
        """The steps that the conclusions rest on, apart from the arguments that inverses exist."""
        needed = set(self.conclusions)
        for number in reversed(self.steps):
            if number in needed:
                needed.update(n for n in self.cited[number] if not self._is_existence(n))
        return sorted(needed)

    def _continued_chain(self, number: int) -> int | None:
        """The chain that leads to this step's sum of squares, if it serves nothing else."""
        chain = self.steps[number].get("equality")
        if chain is None or self.steps[chain]["rule"] != "chain" or chain in self.conclusions:
            return None
        if self._users(chain) != [number]:
            return None
        if self._bound(number, chain) is None:
            self.lines[chain] = reversed_lines(self.lines[chain])
        return None if self._bound(number, chain) is None else chain

    def _bound(self, number: int, chain: int) -> Operand:
        """What a chain for L >= R is at least: R if it starts from L, and 0 if from L - R. Otherwise None."""
        if self.statements[number].predicate != Predicate.AT_LEAST:
            return None
        left, right = self.statements[number].sides
        start = self.lines[chain][0].term
        if start == left:
            return self.formulas.term(right)
        summands = left.operands if left.op == Op.ADD else (left,)
        subtracted = Term(Op.NEG, (right,), right.shape)
        is_difference = start.op == Op.ADD and start.operands in ((left, subtracted), (*summands, subtracted))
        return 0 if is_difference else None

    def _existence(self) -> Iterator[Block]:
        """One sentence for the inverses that follow from each set of hypotheses."""
        groups: dict[tuple[int, ...], list[Inline]] = {}
        roots: dict[int, set[int]] = {}
        for number, step in self.steps.items():
            is_assumed = step["rule"] in ("hypothesis", "proviso", "suppose")
            roots[number] = {number} if is_assumed else set().union(*(roots[n] for n in self.cited[number]))
            subject = self.statements[number].sides[0]
            is_inverse = subject.op == Op.INV or (subject.op == Op.DIV and subject.operands[0] == _ONE)
            is_obvious = is_inverse or not self.cited[number]  # Assumed, a dimension or a number.
            if self._is_existence(number) and not is_obvious and not self.supposed[number]:
                groups.setdefault(tuple(sorted(roots[number])), []).append(self._statement(number))
        sentences: list[Inline] = [
            [listed(facts), [", because ", listed([*map(self._statement, causes)])] if causes else "", "."]
            for causes, facts in groups.items()
        ]
        if sentences:
            yield Paragraph([[" " * bool(at), sentence] for at, sentence in enumerate(sentences)])

    def _argument(self, number: int, opening: Inline) -> Iterator[Block]:
        step = self.steps[number]
        if step["rule"] == "chain":
            yield Paragraph(opening)
            yield self._chain(number)
            if not self._ends_agree(number):
                yield Paragraph("Hence ", self._statement(number), ".")
        elif chain := self.continued.get(number):
            grounds = self._grounds(n for n in self.cited[number] if n != chain)
            reason: Inline = [reason_of(step), [", ", grounds] if grounds else ""]
            yield Paragraph(opening)
            yield self._chain(chain, ChainStep(self._bound(number, chain), reason, "≥"))
        else:
            grounds = self._grounds(self.cited[number])
            reason = reason_of(step)
            if step["rule"] == "cases":
                scalar = self.formulas.term(read_term(step["of"], self.claim))
                reason = ["it holds whether or not ", scalar, " is 0"]
            yield Paragraph(opening, " Reason: ", reason, ["; ", grounds] if grounds else "", ".")

    def _ends_agree(self, chain: int) -> bool:
        ends = {self.formulas.term(self.lines[chain][at].term) for at in (0, -1)}
        return ends == {self.formulas.term(side) for side in self.statements[chain].sides}

    def _chain(self, number: int, *ending: ChainStep) -> Chain:
        lines = self.lines[number]
        shown = [self.formulas.term(line.term) for line in lines]
        steps: list[ChainStep] = []
        previous: Inline = ""
        for at, line in enumerate(lines[1:], 1):
            if line.cited or shown[at] != shown[at - 1]:
                reasons = [each for each in (line.idea, self._grounds(line.cited)) if each]
                reason = listed(reasons, ", ") or algebra(lines[at - 1].term, line.term)
                # Two uses of one equation make one line, unless it has a sum, which is harder to follow.
                if reason == previous and not any(map(self._has_sum, line.cited)):
                    steps.pop()
                steps.append(ChainStep(shown[at], reason))
                previous = reason
        return Chain(shown[0], [*steps, *ending] or [ChainStep(shown[0], "the two sides are the same")])

    def _has_sum(self, number: int) -> bool:
        return any(side.op == Op.ADD for side in self.statements[number].sides)

    def _grounds(self, numbers: Iterable[int]) -> list[Inline]:
        """Cited steps as a phrase, such as "definition of H and M, Lemma 2, since X'X is invertible"."""
        defined, lemmas, quoted, rules = (list[Inline]() for _ in range(4))
        for number in sorted(set(numbers)):
            if number in self.lemmas:
                lemmas.append(str(self.lemmas[number]))
            elif self.steps[number]["rule"] == "definition":
                defined.append(self.formulas.term(self.statements[number].sides[0]))
            elif self.steps[number]["rule"] in LINE_RULES:
                rules.append(self._line_reason(number))
            else:
                quoted.append(self._statement(number))
        openings = ("definition of ", "by Lemmas " if len(lemmas) > 1 else "by Lemma ", "since ")
        phrases: list[Inline] = [
            [words, listed(items)] for words, items in zip(openings, (defined, lemmas, quoted)) if items
        ]
        return listed([*phrases, *rules], ", ")

    def _line_reason(self, number: int) -> Inline:
        rule = self.steps[number]["rule"]
        if rule == "algebra":
            used = self._grounds(use["step"] for use in self.steps[number].get("using", ()))
            idea = idea_of(self.steps[number])
            return listed([each for each in (idea, used) if each], ", ") or "algebra"
        if rule == "congruence":
            return self._grounds(self.cited[number]) or reason_of(self.steps[number])
        return moment_reason(self.statements[number].sides[0], self.claim, self.formulas)

    def _statement(self, number: int) -> Inline:
        return self.formulas.statement(self.statements[number])


def _cited(step: Mapping[str, Any]) -> list[int]:
    in_links = (use["step"] for link in step.get("links", ()) for use in link["by"])
    in_squares = (
        number
        for term in step.get("terms", ())
        for number in (term.get("core"), term.get("against"), *term.get("weights", ()))
    )
    numbers = [
        *step.get("from", ()),
        *in_links,
        *in_squares,
        *(use["step"] for use in step.get("using", ())),
        step.get("equality"),
    ]
    return [number for number in dict.fromkeys(numbers) if number]


def moment_reason(moment: Term, claim: Claim, formulas: Formulas) -> Inline:
    degrees = [claim.degree(argument) for argument in moment.operands]
    if not all(degrees):
        return "a constant does not vary"
    if max(degrees) > 1:
        return "the mean of a quadratic form"
    wanted = Op.E if moment.op == Op.E else Op.VAR
    stated = [formulas.statement(known) for known in law(claim) if known.sides[0].op == wanted]
    return ["linearity", [", and ", *stated] if stated else ""]


class ChainLine(NamedTuple):
    """`cited` has the steps that lead here from the line before."""

    term: Term
    cited: frozenset[int] = frozenset()
    idea: str | None = None


def lines_of(step: Mapping[str, Any], claim: Claim, cancelling: Container[int]) -> list[ChainLine]:
    """Links that only move brackets, or cite `cancelling` steps such as n/n = 1, join a neighbour."""
    lines = [ChainLine(read_term(step["start"], claim))]
    is_passing = False
    for link in step["links"]:
        uses = [use["step"] for use in link["by"]]
        line = ChainLine(
            read_term(link["to"], claim), frozenset(n for n in uses if n not in cancelling), idea_of(link)
        )
        last = lines[-1]
        is_slight = (
            not line.cited and not line.idea and (bool(uses) or _differ_in_brackets(last.term, line.term))
        )
        is_longer = len(spell(line.term)) > len(spell(last.term))
        if len(lines) > 1 and (is_passing or (is_slight and not is_longer)):
            lines[-1] = ChainLine(line.term, last.cited | line.cited, last.idea or line.idea)
            is_passing = is_passing and is_slight
        else:
            lines.append(line)
            is_passing = is_slight and is_longer
    return lines


def reversed_lines(lines: list[ChainLine]) -> list[ChainLine]:
    reasons = [lines[0], *reversed(lines[1:])]
    return [reason._replace(term=line.term) for line, reason in zip(reversed(lines), reasons)]


def algebra(before: Term, after: Term) -> str:
    """The reason for a line that cites nothing."""
    were, are = _bracketed_sums(before), _bracketed_sums(after)
    if were != are:
        return "multiplying out" if were > are else "factoring"
    return "transposing" if _transposes_product(before) != _transposes_product(after) else "algebra"


def _bracketed_sums(term: Term) -> int:
    inside = (
        node.operands[:1] if node.op == Op.DIV else node.operands for node in term.walk() if node.op != Op.ADD
    )
    return sum(operand.op == Op.ADD for operands in inside for operand in operands)


def _transposes_product(term: Term) -> bool:
    return any(node.op == Op.TRANSPOSE and node.operands[0].op == Op.MUL for node in term.walk())


def _differ_in_brackets(first: Term, second: Term) -> bool:
    a, b = ([node.value or node.op for node in term.walk() if node.op != Op.MUL] for term in (first, second))
    return a == b and _bracketed_sums(first) == _bracketed_sums(second) and not _transposes_product(first)
