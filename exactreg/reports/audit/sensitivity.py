"""The part of an audit on how far the precision of the data determines the answer."""

from fractions import Fraction

from exactreg.document import Block, Code, Document, Inline, Json, Number, Paragraph
from exactreg.models.analyses.audit.digits import fewest
from exactreg.models.analyses.audit.sensitivity import Sensitivity
from exactreg.numbers.real import to_decimal
from exactreg.numbers.rounding import trimmed
from exactreg.reports.fits import notes
from exactreg.reports.phrases import listed, names
from exactreg.reports.tables import filled_table

_HALF_WIDTHS_LISTED = 8


def sensitivity_verdict(result: Sensitivity) -> list[Block]:
    if result.obstacle or not result.by_variable:
        return []
    opening = "If the data are good only to their last recorded digit,"
    if result.doubt:
        return [
            Paragraph(f"{opening} their rounding is too coarse for a first-order estimate of its effect.")
        ]
    digits = fewest(result.digits)
    kept = f"{digits:.1f} digits" if digits >= 0.05 else "no digit"
    return [Paragraph(f"{opening} they fix {kept} of the least certain coefficient, to first order.")]


def sensitivity(result: Sensitivity) -> Document:
    title = notes.title("Sensitivity to the data", result.fit.problem)
    return Document(title, sensitivity_blocks(result), lambda: sensitivity_data(result))


def sensitivity_blocks(result: Sensitivity) -> list[Block]:
    fit, bound = result.fit, result.bound
    if result.obstacle:
        return [Paragraph(f"There are no figures, because {result.obstacle}.")]
    if not result.by_variable:
        return [Paragraph("Every variable counts as exact, so no coefficient can move.")]
    parts = result.by_variable
    rows = [
        [
            fit.problem.names[j],
            Number(fit.params[j], 6),
            Number(result.movement[j], 2),
            "" if bound is None else _rounded_up(bound[j]),
            f"{result.digits[j]:.1f}" if result.movement[j] else "all",
            max(parts, key=lambda name: parts[name][j]) if result.movement[j] else "",
        ]
        for j in fit.kept
    ]
    header = ["Term", "Value", "First order", "Guaranteed", "Digits fixed", "Mostly from"]
    return [
        Paragraph(*_half_widths_text(result), " The table has the most that each coefficient can then move."),
        filled_table(header, rows, "lrrrrl"),
        Paragraph(*_standing(result)),
    ]


def _rounded_up(value: float) -> Number:
    """Round up to two digits, so that the printed figure is still a bound."""
    nearest = to_decimal(value, 2)
    above = float(nearest) + 10.0 ** (nearest.adjusted() - 1)
    return Number(value if Fraction(nearest) >= value else above, 2)


def _half_widths_text(result: Sensitivity) -> list[Inline]:
    groups: dict[Fraction, list[str]] = {}
    for name, width in result.half_widths.items():
        groups.setdefault(width, []).append(name)
    exact = groups.pop(Fraction(0), [])
    moves = [[f"{trimmed(to_decimal(width, 6)):g} in ", names(group)] for width, group in groups.items()]
    if len(moves) > _HALF_WIDTHS_LISTED:
        moves[_HALF_WIDTHS_LISTED:] = [["other amounts in the rest"]]
    fit = result.fit
    fixed = [] if fit.problem.weighting.is_identity else ["the weighting"]
    fixed += [] if fit.is_least_squares or fit.projection else ["the penalty"]
    fixed += ["the choice of aliased terms"] if fit.aliased else []
    still = [["the values of ", names(exact)]] if exact else []
    return [
        "Let each recorded value move by up to ",
        listed(moves, ", and by " if len(moves) < 3 else ", and "),
        ". Every term moves with its variables.",
        [" Held fixed: ", listed([*still, *fixed]), "."] if still or fixed else "",
    ]


def _standing(result: Sensitivity) -> list[Inline]:
    if result.bound is not None and not result.tilt:
        text = "The design does not move, so first order is exact: these movements are reached."
    elif result.bound is not None:
        text = "The guaranteed bound covers every order, and may be well above what can be reached."
    else:
        text = "These are first-order figures, not guaranteed bounds."
    if not result.doubt:
        return [text]
    parts = result.by_variable
    suspects = [name for name in parts if name != result.fit.problem.response_name] or list(parts)
    worst = max(suspects, key=lambda name: parts[name][result.fit.kept[-1]])
    example = Code(f"audit.sensitivity.within({{{worst!r}: 'exact'}})")
    advice = " If a variable is exact, as a year or a count may be, say so with "
    return [f"{text} First order cannot be trusted here: {result.doubt}.", advice, example, "."]


def sensitivity_data(result: Sensitivity) -> dict[str, Json]:
    return {
        "half_widths": result.half_widths,
        "first_order": result.movement,
        "guaranteed": result.bound,
        "digits": result.digits,
        "doubt": result.doubt,
    }
