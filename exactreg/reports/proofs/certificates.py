"""What a checked certificate shows, and how."""

from collections.abc import Iterator, Sequence

from exactreg.document import Block, Document, Equation, Inline, Paragraph, Relation, Script, Symbol
from exactreg.proof.conclusions import (
    Checked,
    hypothesis_texts,
    listed_provisos,
    proviso_texts,
    used_hypotheses,
)
from exactreg.proof.language.claim import Claim
from exactreg.proof.provisos import forced_sizes
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.blocks import Blocks
from exactreg.reports.proofs.formulas import SIGNS, Formulas
from exactreg.reports.proofs.hypotheses import setting
from exactreg.reports.proofs.lettering import Lettering
from exactreg.reports.proofs.steps import Proof

# A longer claim is displayed beneath the title.
LONGEST_IN_TITLE = 44


def valid_certificate(checked: Checked, full: bool = False) -> Document:
    formulas = Formulas(checked.claim, Lettering())
    title, blocks = opening("Valid certificate", checked.claim, checked, formulas)
    data = {
        "valid": True,
        "claim": checked.claim.text,
        "understood": checked.claim.understood,
        "provisos": proviso_texts(checked),
        "hypotheses": hypothesis_texts(checked),
    }
    return Document(title, [*blocks, *argument(checked, formulas, full)], data)


def opening(
    word: str, claim: Claim, checked: Checked | None, formulas: Formulas
) -> tuple[Inline, list[Block]]:
    """The title, which has the verdict and any provisos, and the claim if it does not fit there."""
    goals = [formulas.statement(goal) for goal in claim.goals]
    conditions = provisos(checked, formulas) if checked else ()
    if not conditions and len(claim.text) <= LONGEST_IN_TITLE:
        return [word, ": ", listed(goals)], []
    return [word, conditions], [
        Equation(goal) if isinstance(goal, Relation) else Paragraph(goal) for goal in goals
    ]


def provisos(checked: Checked, formulas: Formulas) -> Sequence[Inline]:
    conditions = [formulas.assumption(each) for each in listed_provisos(checked)]
    forced = [
        Relation(formulas.size(each.size), SIGNS[each.sign], formulas.size(each.bound))
        for each in forced_sizes(checked.claim, checked.inverted)
    ]
    if not conditions:
        return ()
    return [", provided that ", listed(conditions), [", which forces ", listed(forced)] if forced else ""]


def argument(checked: Checked, formulas: Formulas, full: bool) -> Iterator[Block]:
    """The hypotheses, the definitions and the proof."""
    parts = formulas.subscripts.blocks = Blocks(checked.claim, checked.certificate.get("abbreviations", ()))
    proof = Proof(checked, formulas, full)
    formulas.write_out_inverses(proof.terms())
    blocks = list(proof.blocks())
    yield from setting(
        checked.claim,
        formulas,
        used_hypotheses(checked),
        proof.terms(),
        "Hypotheses used:",
        formulas.functions(),
    )
    if basis := formulas.subscripts.basis:
        yield Paragraph(
            "The column ", Script(basis, Symbol("i")), " has 1 in row ", Symbol("i"), " and 0 elsewhere."
        )
    if parts.are_numbered:
        yield Paragraph("A subscript in square brackets picks a block of rows, or of rows and columns.")
    yield from blocks
