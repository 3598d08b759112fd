"""A checked derivation as a document."""

import re
from collections.abc import Iterator

from exactreg import document as doc
from exactreg.derivation import parts
from exactreg.document import Block, Document, Emphasis, Inline, Operand, Paragraph, equals
from exactreg.proof.conclusions import law
from exactreg.proof.language.claim import Claim
from exactreg.proof.syntax.terms import Op, Statement, Term
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.formulas import SIGNS, Formulas
from exactreg.reports.proofs.hypotheses import hypothesis_words, size_words
from exactreg.reports.proofs.lettering import Lettering

_SIGNS = {**SIGNS, "~": "∼"}


def derivation(result: parts.Derivation, lettering: Lettering) -> Document:
    page = _Page(lettering)
    return Document(result.title, [block for part in result.parts for block in page.blocks(part)])


class _Page:
    formulas: Formulas  # Set by the Declared that comes before any Term.

    def __init__(self, lettering: Lettering) -> None:
        self.lettering = lettering
        self.keeps_names = not lettering.renamed and lettering.estimator != "betahat"

    def blocks(self, part: parts.Part) -> Iterator[Block]:
        match part:
            case parts.Section():
                yield doc.Heading(part.title)
            case parts.Prose():
                yield Paragraph(self._inline(part.pieces))
            case parts.Cited():
                yield Paragraph(
                    Emphasis(f"{part.theorem} (cited, not checked):"), " ", self._inline(part.pieces)
                )
            case parts.Chain():
                steps = [
                    doc.ChainStep(
                        self._expression(line.expression), self._inline(line.reason), _SIGNS[line.sign]
                    )
                    for line in part.lines
                ]
                yield doc.Chain(self._expression(part.start), steps)
            case parts.Worked():
                stages = (part.symbol, part.formula, part.substituted, part.result)
                first, *rest = (self._expression(stage) for stage in stages if stage is not None)
                yield doc.Equation(equals(first, *rest) if rest else first)
            case parts.Declared():
                yield from self._declared(part)

    def _formulas(self, claim: Claim) -> Formulas:
        """In sums, b0 and b1 follow a new name for b, and xbar follows one for x."""
        renamed = self.lettering.renamed
        if not renamed or not any(term.op == Op.SUM for term in claim.reachable(claim.let.values())):
            return Formulas(claim, self.lettering)
        for name in claim.leaves if "b" in renamed and "b" not in claim.leaves else ():
            if re.fullmatch("b[0-9]+", name):
                renamed.setdefault(name, renamed["b"] + name[1:])
        formulas = Formulas(claim, self.lettering)
        for name in claim.let.keys() - renamed.keys():
            if "bar" in name and (column := name.replace("bar", "")) in renamed and column in claim.symbols:
                formulas.symbols[name] = doc.Call(doc.Symbol("mean"), formulas.symbols[column])
        return formulas

    def _declared(self, part: parts.Declared) -> Iterator[Block]:
        formulas = self.formulas = self._formulas(part.claim)
        claim = part.claim
        if part.typed and self.keeps_names:  # With these, the page can be proofread.
            yield doc.Comments([f"exactreg: {line}" for line in part.typed])
        sizes = size_words(claim, formulas, set(part.symbols))
        sentences: list[Inline] = [sizes] if sizes else []
        laws = [each for each in part.hypotheses if each in law(claim)]
        stated = [h for h in part.hypotheses if h not in laws and not formulas.subscripts.is_hidden(h)]
        if hypotheses := [*(hypothesis_words(formulas, each) for each in stated), *formulas.laws(laws)]:
            label = Emphasis("Assumptions:" if hypotheses[1:] else "Assumption:")
            sentences.append([label, " ", listed(hypotheses), "."])
        if part.definitions:
            definitions = [formulas.definition(name) for name in part.definitions]
            sentences.append(["Write ", listed(definitions), "."])
        if sentences:
            yield Paragraph(sentences[0], [[" ", sentence] for sentence in sentences[1:]])

    def _inline(self, pieces: parts.Pieces) -> list[Inline]:
        return [self._piece(piece) for piece in pieces if piece != ""]

    def _piece(self, piece: object) -> Inline:
        if isinstance(piece, list):
            return listed(self._inline(piece))
        if isinstance(piece, Statement):
            return self.formulas.statement(piece)
        if isinstance(piece, parts.AsTyped) and isinstance(piece.item, Statement):
            return self._formulas(piece.claim).statement(piece.item)
        return piece if isinstance(piece, str) else self._expression(piece)

    def _expression(self, item: object) -> Operand:
        match item:
            case Term():
                return self.formulas.term(item)
            case parts.AsTyped(Term() as term, claim):
                return self._formulas(claim).term(term)
            case parts.Side():
                whole = self._piece(item.statement)
                assert isinstance(whole, doc.Relation)
                return whole.right if item.is_right else whole.left
        assert isinstance(item, parts.Chain)
        relation = self._expression(item.start)
        for line in item.lines:
            relation = doc.Relation(relation, _SIGNS[line.sign], self._expression(line.expression))
        return relation
