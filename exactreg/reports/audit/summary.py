"""The digits that floats keep, why they lose the rest, and what cures it."""

from collections.abc import Callable, Collection
from typing import cast

from exactreg.document import Block, Code, Document, Heading, Inline, Json, Number, Paragraph, Table
from exactreg.models.analyses.audit import Audit
from exactreg.models.analyses.audit.cures import MAX_PRECISION
from exactreg.models.analyses.audit.digits import FULL_DIGITS, fewest
from exactreg.models.analyses.audit.methods import METHODS, USUAL_METHODS
from exactreg.models.analyses.audit.runs import Run
from exactreg.models.estimators.fits import WithNormalEquations
from exactreg.reports.fits import notes
from exactreg.reports.symbols import RSS
from exactreg.reports.tables import filled_table
from exactreg.reports.values import figures

LABELS = {
    "normal_equations": "normal equations",
    "inverse": "explicit inverse",
    "cholesky": "Cholesky",
    "qr": "QR",
    "svd": "SVD",
}
_CAUSES = {"rounding": "rounding the data", "algorithm": "the algorithm", "truncation": "rank truncation"}
_CURES = {"scaled": "scaling", "centred": "centring", "orthogonal": "an orthogonal polynomial basis"}
_RUN_FIGURES = ("params", "bse", "rss", "failure", "cut")
_AMPLE, _ENOUGH = 10, 6  # Summaries print six digits.
_WORTHWHILE_GAIN = 1


def digits_sentence(result: Audit) -> str:
    kept = ", ".join(f"{LABELS[method]} {result.fewest_digits[method]:.1f}" for method in USUAL_METHODS)
    return f"Correct digits that float64 keeps: {kept}."


def audit(result: Audit, tables: Collection[str] = (), equations: bool = False) -> Document:
    """The finding, the digits by method and the cure, and then the `tables` that were asked for."""
    # A summary needs only `digits_sentence`, and should not wait for these.
    from exactreg.reports.audit import conditioning, grading, sensitivity

    sections: dict[str, Callable[[], list[Block]]] = {
        "digits": lambda: _digits_blocks(result),
        "causes": lambda: _causes_blocks(result),
        "conditioning": lambda: conditioning.conditioning_blocks(result),
        "cures": lambda: _cures_blocks(result),
        "sensitivity": lambda: [
            Heading("How far the data determine the answer"),
            *sensitivity.sensitivity_verdict(result.sensitivity),
            *sensitivity.sensitivity_blocks(result.sensitivity),
        ],
    }
    grade = result.grade
    # A fit that has no normal equations refuses, and says why.
    system = cast(WithNormalEquations, result.fit).normal_equations(show="numbers") if equations else None
    more: list[Inline] = ["More tables: ", Code("--table all"), " or ", Code('report("all")'), "."]
    blocks = [
        *(system.blocks if system else []),
        *([Paragraph(grading.grading_verdict(grade))] if grade else []),
        Paragraph(_finding(result), " ", conditioning.conditioning_verdict(result)),
        _methods_table(result),
        Paragraph(
            _cure(result), " ", _precision_sentence(result), " " * (not tables), [] if tables else more
        ),
        *(grading.grading_blocks(grade) if grade else []),
        *(block for name, section in sections.items() if name in tables for block in section()),
    ]

    def data() -> dict[str, Json]:
        return {
            "verdict": _verdict(result),
            "digits": result.digits,
            "condition_number": result.condition_number,
            "runs": {name: figures(run, _RUN_FIGURES) for name, run in result.runs.items()},
            "causes": {name: vars(each) for name, each in result.causes.items()},
            "cures": result.cures,
            "mpmath": {"reach": result.reach, "precision": result.precision},
            **conditioning.conditioning_data(result),
            "sensitivity": sensitivity.sensitivity_data(result.sensitivity),
            **({"normal_equations": system.figures()} if system else {}),
            **({"other": grading.grading_data(grade)} if grade else {}),
        }

    return Document(notes.title("Audit", result.fit.problem), blocks, data)


def _kept(result: Audit) -> dict[str, float]:
    return {method: result.fewest_digits[method] for method in METHODS}


def _finding(result: Audit) -> str:
    kept = _kept(result).values()
    if min(kept) >= _AMPLE:
        errors = min(fewest(result.runs[method].bse or ()) for method in METHODS)
        safe = f"every float64 method keeps {min(kept):.1f} or more of 15 digits in each"
        if errors >= _ENOUGH:
            return f"Floats are safe here: {safe} coefficient."
        return f"The coefficients are safe: {safe}. But a standard error keeps as few as {errors:.1f}."
    if min(kept) >= _ENOUGH:
        return "Floats lose digits here, but every float64 method keeps six of every coefficient."
    if max(kept) >= _ENOUGH:
        return "The method matters here: only some float64 methods keep six digits of every coefficient."
    return "Floats cannot be trusted here: no float64 method keeps six digits of every coefficient."


def _cure(result: Audit) -> str:
    """The change of basis that adds most to the best method, if any does."""
    kept = _kept(result)
    if min(kept.values()) >= _AMPLE:
        return "The coefficients need no cure."
    cured = [(digits, cure, method) for cure, row in result.cures.items() for method, digits in row.items()]
    digits, cure, method = max(cured, key=lambda each: each[0])
    if digits >= max(kept.values()) + _WORTHWHILE_GAIN:
        return f"The cure is {_CURES[cure]}, with which {digits:.1f} digits are kept ({LABELS[method]})."
    best = max(kept, key=kept.__getitem__)
    advice = f"The cure is to use the best method ({LABELS[best]}). " if kept[best] >= _ENOUGH else ""
    return f"{advice}No change of basis that was tried adds a whole digit to the best method."


def _precision_sentence(result: Audit) -> str:
    if result.precision is None:
        return f"No mpmath precision up to {MAX_PRECISION:,} gives {result.reach} correct digits."
    return f"In mpmath, {result.precision} working digits give {result.reach} correct ones."


def _verdict(result: Audit) -> str:
    """The first screen in words."""
    kept = _kept(result)
    if min(kept.values()) >= _AMPLE:
        return _finding(result)
    sentences = [_finding(result), digits_sentence(result)]
    if kept[best := max(kept, key=kept.__getitem__)]:
        cause = _CAUSES[result.causes[best].chief]
        sentences.append(f"The best ({LABELS[best]}) keeps {kept[best]:.1f}, limited chiefly by {cause}.")
    return " ".join([*sentences, _cure(result)])


def _methods_table(result: Audit) -> Table:
    rows: list[list[Inline]] = []
    for method in METHODS:
        run = result.runs[method]
        loss = _outcome(run) or (_CAUSES[result.causes[method].chief] if run.fewest < FULL_DIGITS else "")
        kept = run.fewest, result.runs[f"{method}_float32"].fewest
        rows.append([LABELS[method], *(Number(digits, places=1) for digits in kept), loss])
    return filled_table(["Correct digits of 15", "float64", "float32", "Chief loss in float64"], rows, "lrrl")


def _figure(digits: float | None, places: int = 1) -> str:
    return "" if digits is None else f"{digits:.{places}f}"


def _outcome(run: Run) -> str:
    if run.failure:
        return f"fails: {run.failure}"
    return "rank cut to {} of {}".format(*run.cut) if run.cut else ""


def _by_run(result: Audit, header: list[Inline], cells: list[list[str]], align: str) -> Table:
    rows = [[LABELS[run.method], run.precision, *row] for run, row in zip(result.runs.values(), cells)]
    return filled_table(["Method", "Type", *header], rows, "ll" + align, rules=[len(METHODS)], stub=2)


def _digits_blocks(result: Audit) -> list[Block]:
    fit, runs = result.fit, result.runs
    cells = [
        [*map(_figure, (run.fewest, None if run.bse is None else fewest(run.bse), run.rss)), _outcome(run)]
        for run in runs.values()
    ]
    text = (
        "Digits are minus the base-10 logarithm of the relative error, from 0 to 15, for the worst term. "
        "An error in an exact zero is relative to the length of the response over that of the column, "
        "or for the residual sum to the response's sum of squares."
    )
    if fit.sandwich:
        text += " The standard errors audited are the classical ones, not the robust ones."
    if fit.is_perfect_to_rounding:
        text += " The fit is perfect to rounding, so the residual sum, and any coefficient that is only"
        text += " rounding, are measured in that way too."
    text += " Aliased terms are left out of every run." if fit.aliased else ""
    text += " The fit has no standard errors." if fit.scale is None else ""
    table = _by_run(result, ["Coef.", "S.e.", RSS, "Note"], cells, "rrrl")
    blocks = [Heading("Correct digits"), table, Paragraph(text)]
    for title, part in (("Each coefficient", "params"), ("Each standard error", "bse")):
        if getattr(runs["qr"], part) is not None:
            rows = [
                [fit.problem.names[j], *(_both_precisions(result, method, part, j) for method in METHODS)]
                for j in fit.kept
            ]
            header = ["Term", "Normal eq.", "Inverse", "Cholesky", "QR", "SVD"]
            blocks += [Heading(f"{title}, in float64 / float32", 2), Table(header, rows, "lrrrrr")]
    return blocks


def _both_precisions(result: Audit, method: str, part: str, term: int) -> str:
    runs = [run for run in result.runs.values() if run.method == method]
    return " / ".join(f"{getattr(run, part)[term]:.1f}" for run in runs)


def _causes_blocks(result: Audit) -> list[Block]:
    causes = result.causes.values()
    cells = [[*(_figure(digits, 2) for digits in vars(each).values()), each.chief] for each in causes]
    is_cut = any(each.truncation is not None for each in causes)
    unsolvable = any(each.algorithm is None for each in causes)
    return [
        Heading("Where the digits go"),
        _by_run(result, ["Rounding", "Algorithm", "Truncation", "Chief"], cells, "rrrl"),
        Paragraph(
            "Each figure is the digits that one cause alone leaves. Rounding: the data as the solver gets "
            "them, after any weighting, solved exactly. Algorithm: the run, with no rank cut, against that "
            "solution.",
            " Truncation: the run against the same run with no cut." if is_cut else "",
            " Where the algorithm is blank, the rounded data overflow or are singular." if unsolvable else "",
        ),
    ]


def _cures_blocks(result: Audit) -> list[Block]:
    measured = {"nothing": result.fewest_digits, **{_CURES[cure]: row for cure, row in result.cures.items()}}
    rows = [[cure, *(_figure(row[method]) for method in USUAL_METHODS)] for cure, row in measured.items()]
    reached = f"{result.reach} correct digits in every coefficient"
    return [
        Heading("What cures it"),
        Table(["Cure", *(LABELS[method] for method in USUAL_METHODS)], rows, "lrrr"),
        Paragraph(
            "Each cure is carried out in float64, and judged by the worst of the original coefficients after "
            "converting back. Scaling is by powers of two.",
            " The orthogonal basis is Chebyshev's." if "orthogonal" in result.cures else "",
            "" if "centred" in result.cures else " Centring needs an intercept and another term.",
        ),
        Paragraph(
            f"With mpmath arithmetic, which starts from the exact sums, a working precision of "
            f"{result.precision} gives {reached}."
            if result.precision
            else f"No mpmath precision up to {MAX_PRECISION:,} gives {reached}."
        ),
    ]
