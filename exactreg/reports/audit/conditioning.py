"""The part of an audit on how near the design is to singular."""

import math

from exactreg import document
from exactreg.document import Block, Document, Heading, Inline, Json, Name, Number, Paragraph, Table
from exactreg.models.analyses.audit import Audit
from exactreg.models.analyses.audit.conditioning import HIGH_INDEX, MAX_DEPENDENCIES, Conditioning
from exactreg.models.core.linear import LinearSmoother
from exactreg.numbers.real import signed_root, to_decimal
from exactreg.reports.fits import notes
from exactreg.reports.phrases import count, listed
from exactreg.reports.symbols import X_MATRIX
from exactreg.reports.values import figures

SCALINGS = {"As given": False, "Columns scaled": True}
_OTHER_NUMBERS = ("gram_condition_number", "scaled_condition_number", "scaled_gram_condition_number")
_SHOWN_COMPONENTS = 5


def conditioning_verdict(audit: Audit) -> list[Inline]:
    raw, scaled = (signed_root(audit.conditioning.kept_square(each)) for each in SCALINGS.values())
    index = to_decimal(scaled, 3)
    state = "well conditioned" if index < HIGH_INDEX else "ill-conditioned"
    state = "moderately ill-conditioned" if HIGH_INDEX <= index < 1000 else state
    if index < HIGH_INDEX and to_decimal(raw, 3) >= 1000:
        state = "badly scaled, but otherwise well conditioned"
    subject = "Without its aliased terms, the design" if audit.fit.aliased else "The design"
    opening = f"{subject} is {state}: its condition number is "
    return [opening, Number(raw, 3), ", or ", Number(scaled, 3), " with columns scaled."]


def conditioning(result: Conditioning) -> Document:
    title = notes.title("Conditioning", result.fit.problem)
    blocks = [*_number_blocks(result), *_collinearity_blocks(result)]
    return Document(title, blocks, lambda: figures(result, ("condition_number", *_OTHER_NUMBERS)))


def conditioning_blocks(audit: Audit) -> list[Block]:
    result = audit.conditioning
    return [*_number_blocks(result), *_bound_blocks(audit), *_collinearity_blocks(result)]


def _number_blocks(conditioning: Conditioning) -> list[Block]:
    squares = {label: conditioning.kept_square(scaled) for label, scaled in SCALINGS.items()}
    rows: list[list[Inline]] = [
        [label, Number(signed_root(each), 4), Number(each, 4)] for label, each in squares.items()
    ]
    text = "These are in the 2-norm, and every digit is certified. Scaled columns have unit length."
    meaning = _meaning_of_x(conditioning.fit)
    return [
        Heading("Condition numbers"),
        Paragraph(text, meaning),
        Table(["", X_MATRIX, X_MATRIX.T * X_MATRIX], rows, "lrr"),
    ]


def _meaning_of_x(fit: LinearSmoother) -> str:
    text = "" if fit.problem.weighting.is_identity else " X is the design after weighting."
    if fit.projection:
        text += " X holds the first-stage fits, so this section covers the second stage alone."
    elif not fit.is_least_squares:
        text += " X has the rows of the ridge penalty beneath it, and they count in the residual."
    if fit.aliased:
        text += " With the aliased terms the condition numbers are infinite, so X here leaves them out."
    return text


def _bounds(audit: Audit) -> dict[str, dict[str, float]]:
    conditioning, found = audit.conditioning, audit.runs["qr"].attempt.coefficients.tolist()
    return {
        label: {
            "condition_term": bound.condition_term,
            "residual_term": bound.residual_term,
            "bound": bound.total,
            "observed": conditioning.relative_error(found, scaled),
        }
        for label, scaled in SCALINGS.items()
        if (bound := conditioning.error_bound(scaled))
    }


def _bound_blocks(audit: Audit) -> list[Block]:
    if not (bounds := _bounds(audit)):
        return [Paragraph("Every coefficient is zero, so there is no relative error to bound.")]
    rows = [
        [label, *(Number(value, 2) if math.isfinite(value) else "none" for value in row.values())]
        for label, row in bounds.items()
    ]
    scaled = bounds["Columns scaled"]
    reading = "The residual term is the smaller, so κ alone gives the size of the bound."
    if math.isinf(scaled["bound"]):
        reading = "One rounding may make X singular, so there is no bound."
    elif scaled["residual_term"] > scaled["condition_term"]:
        reading = "The residual term is the larger, so even a stable method feels the square of κ."
    return [
        Heading("The error bound"),
        Paragraph(
            "If X and y each change by one float64 rounding u, the relative error of the coefficients is "
            "at most (2κu + κ(κ + 1)uρ) / (1 − κu). Here κ is the condition number, and ρ is the length "
            "of the residual over the norms of X and of the coefficients. QR makes several roundings, so it "
            "can exceed this a little."
        ),
        Table(["", "Condition term", "Residual term", "Bound", "Error of QR"], rows, "lrrrr"),
        Paragraph(f"{reading} QR keeps {audit.fewest_digits['qr']:.1f} digits of its worst coefficient."),
    ]


def _collinearity_blocks(conditioning: Conditioning) -> list[Block]:
    fit, heading = conditioning.fit, Heading("Where the trouble is")
    high = [each for each in conditioning.components if each.index >= HIGH_INDEX][::-1]
    if not high:
        largest = Number(conditioning.components[-1].index, 3)
        text = f", below the {HIGH_INDEX} that marks a near-dependency among the columns."
        return [heading, Paragraph("The largest condition index is ", largest, text)]
    shown = high[:_SHOWN_COMPONENTS]
    rows = [[fit.problem.names[j], *(f"{each.proportions[j]:.3f}" for each in shown)] for j in fit.kept]
    which = "" if shown == high else f"the {len(shown)} largest of "
    blocks = [
        heading,
        Paragraph(
            f"A condition index of {HIGH_INDEX} or more marks a near-dependency. The table has {which}"
            f"{count(len(high), 'such index', 'such indexes')}, and beneath each its share of the variance "
            "of every coefficient. Terms with shares above one half are the ones that it harms."
        ),
        Table(["Condition index", *(Number(each.index, 3) for each in shown)], rows, "l" + "r" * len(shown)),
    ]
    if exact := fit.problem.rank.dependencies[:MAX_DEPENDENCIES]:
        equations = [notes.dependency_equation(fit.problem, each) for each in exact]
        blocks.append(Paragraph("Some columns depend on others outright: ", listed(equations), "."))
    for place, dependency in enumerate(conditioning.near_dependencies):
        which = "Without that column, the next" if place else "The tightest near-dependency"
        remainder = Number(dependency.remainder, 2)
        blocks.append(Paragraph(f"{which} holds to ", remainder, " of the length of its left side:"))
        # Enough digits that the equation holds as well in print as it is said to.
        digits = 3 - to_decimal(dependency.remainder, 2).adjusted()
        terms = [
            (Number(value, digits), None if fit.problem.is_ones(j) else Name(fit.problem.names[j]))
            for j, value in dependency.coefficients.items()
        ]
        left, right = Name(fit.problem.names[dependency.column]), document.linear_combination(terms)
        blocks.append(document.Equation(document.Relation(left, "≈", right)))
    return blocks


def conditioning_data(audit: Audit) -> dict[str, Json]:
    conditioning, terms = audit.conditioning, audit.fit.problem.names
    return {
        **figures(conditioning, _OTHER_NUMBERS),
        "error_bound": {"scaled" if SCALINGS[label] else "raw": row for label, row in _bounds(audit).items()},
        "condition_indexes": [vars(component) for component in conditioning.components],
        "near_dependencies": [
            {
                "term": terms[each.column],
                "coefficients": {terms[j]: value for j, value in each.coefficients.items()},
                "remainder": each.remainder,
            }
            for each in conditioning.near_dependencies
        ],
    }
