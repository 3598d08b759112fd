"""A worksheet as a document: its sections, in order."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from exactreg import document as doc
from exactreg.document import Block, Code, Document, Heading, Inline, Json, Paragraph, Symbol, Table, Value
from exactreg.models.analyses.worksheets import Worksheet
from exactreg.models.analyses.worksheets.desk import Line
from exactreg.reports.equations import hand_notation
from exactreg.reports.fits import notes
from exactreg.reports.phrases import count
from exactreg.reports.symbols import RSS
from exactreg.reports.values import figures
from exactreg.reports.worksheets import reduction, routes, sums
from exactreg.reports.worksheets.letters import Letters
from exactreg.reports.worksheets.operations import arithmetic, checks, lines, named, worked

_SHORT_DENOMINATOR = 100_000
_RESULTS = ("params", "bse", "rss", "inverse")
_LAYOUTS = {
    "elimination": ("Worksheet by elimination", reduction.by_stage),
    "gauss": ("Worksheet in the manner of Gauss", reduction.gauss),
    "doolittle": ("Worksheet in the manner of Doolittle", reduction.doolittle),
    "yule": ("Worksheet in the manner of Yule", routes.yule),
    "fisher": ("Worksheet in the manner of Fisher", reduction.by_stage),
    "cramer": ("Worksheet by Cramer's rule", routes.cramer),
}


def worksheet(sheet: Worksheet) -> Document:
    title = notes.title(_LAYOUTS[sheet.method][0], sheet.fit.problem)
    document = Document(title, _blocks(sheet), partial(_data, sheet))
    return document.styled(fractions=_has_short_fractions(sheet))


def _has_short_fractions(sheet: Worksheet) -> bool:
    """Whether the sums are whole, and the work is easier to follow in fractions throughout."""
    is_whole = all(isinstance(v, Fraction) and v.denominator == 1 for row in sheet.raw_sums for v in row)
    if sheet.hand_digits or not is_whole:
        return False
    rows = (step.entries if isinstance(step, Line) else [step.value] for step in sheet.steps)
    return all(v.denominator < _SHORT_DENOMINATOR for row in rows for v in row if isinstance(v, Fraction))


def _blocks(sheet: Worksheet) -> list[Block]:
    letters = Letters(sheet)
    blocks: list[Block] = [notes.setting(sheet.fit), sums.legend(letters)]
    if sheet.hand_digits:
        text = (
            "The raw sums are exact. From there on the work is by hand: each sum, and the result of every "
            f"operation, is rounded to {count(sheet.hand_digits, 'significant digit')}."
        )
        blocks.append(Paragraph(text))
    blocks += [
        *reduction.aliased(sheet),
        *sums.products_and_sums(sheet, letters),
        *sums.equations(sheet, letters),
        *_LAYOUTS[sheet.method][1](sheet, letters),
    ]
    if sheet.breakdown:
        blocks += reduction.breakdown(sheet, sheet.breakdown, letters)
    else:
        solution, inverse = _solution(sheet, letters), _inverse(sheet, letters)
        blocks += inverse + solution if sheet.method == "fisher" else solution + inverse
        blocks += _errors(sheet, letters)
    return [*blocks, *_result(sheet, letters)]


def _solution(sheet: Worksheet, letters: Letters) -> list[Block]:
    title, text = {
        "yule": ("Coefficients", "Each slope is a partial correlation times a ratio of deviations."),
        "fisher": (
            "Coefficients",
            "Each is a row of multipliers times the sums of products with the response.",
        ),
        "cramer": ("Coefficients", "Each is its own determinant over that of the equations."),
    }.get(sheet.method, ("Back solution", "The divided rows give the unknowns, from the last to the first."))
    blocks: list[Block] = [
        Heading(title),
        Paragraph(text),
        *lines(sheet, "coefficient", lambda i: letters.unknowns[letters.solved[i]]),
        *routes.yule_slopes(sheet, letters),
        Paragraph("As a check, the sum of all the equations should leave zero:"),
        *checks(sheet, "solution check"),
    ]
    if sheet.deviations and letters.one is not None:
        intercept = letters.unknowns[letters.one]
        blocks += [Paragraph("The intercept, from the means:"), *lines(sheet, "intercept", lambda: intercept)]
    return blocks + (routes.yule_equation(sheet, letters) if sheet.method == "yule" else [])


def _inverse(sheet: Worksheet, letters: Letters) -> list[Block]:
    solved, one, c = letters.solved, letters.one, partial(letters.indexed, "c")
    text = {
        "yule": "Each entry is minus the correlation of two predictors, or 1 on the diagonal, over the "
        "total weight times their standard deviations, each with all the other predictors held fixed.",
        "fisher": "The back solution for each unit column gives one column of multipliers.",
        "cramer": "Each entry is a cofactor over the determinant.",
    }.get(
        sheet.method,
        "The back solution is repeated for each column, from the last. A diagonal entry starts from the "
        "reciprocal of its pivot, and the entries below it are known by symmetry.",
    )
    blocks: list[Block] = [
        Heading("Multipliers" if sheet.method == "fisher" else "Inverse"),
        Paragraph(text),
        *lines(sheet, "inverse", lambda i, j: c(solved[i], solved[j])),
    ]
    if proofs := checks(sheet, "inverse check"):
        blocks += [Paragraph("As a check, each row of sums times its column should give 1:"), *proofs]
    if sheet.deviations and one is not None:
        blocks += [
            Paragraph("The entries for the intercept, from the means and the total weight:"),
            *lines(sheet, "border", lambda j: c(one, solved[j])),
            *lines(sheet, "corner", lambda: c(one, one)),
        ]
    rows: list[list[Inline]] = [[unknown, *row] for unknown, row in zip(letters.unknowns, sheet.inverse)]
    return [*blocks, Table([Symbol("c"), *letters.unknowns], rows)]


def _errors(sheet: Worksheet, letters: Letters) -> list[Block]:
    (rss,), s = named(sheet, "rss"), Symbol("s")
    working, n = arithmetic(rss), letters.variables[-1]
    if sheet.method == "gauss":
        # Gauss's s is the check column, and m the mean error.
        working, s = hand_notation.bracket(n, n, len(letters.solved) - 1, letters.weighted), Symbol("m")
    blocks: list[Block] = [
        Heading("Residual sum and standard errors"),
        worked(RSS, working, rss.value),
    ]
    if not sheet.fit.df_resid:
        return [*blocks, Paragraph("No degrees of freedom are left, so there are no standard errors.")]
    blocks += lines(sheet, "variance", lambda: s**2)
    blocks += [worked(s, doc.Root(*step.operands), step.value) for step in named(sheet, "s")]
    for step in named(sheet, "error"):
        (i,), (spread, multiplier) = step.indices, step.operands
        label = doc.Call("se", letters.unknowns[i])
        blocks.append(worked(label, doc.Product([spread, doc.Root(multiplier)], dot=True), step.value))
    if any(sheet.bse[j] is None for j in sheet.fit.kept):
        blocks.append(
            Paragraph("Rounding has made a variance negative, and it has no root. Carry more digits.")
        )
    return blocks


def _result(sheet: Worksheet, letters: Letters) -> list[Block]:
    sheets = [sheet, sheet.exact] if sheet.hand_digits else [sheet]

    def beside(values: list[Value]) -> Sequence[Inline]:
        if not sheet.hand_digits:
            return values
        return ["" if values[0] is None else values[0], doc.Number(values[1], max(6, sheet.hand_digits + 2))]

    rows: list[list[Inline]] = [
        [Code(name), *beside([each.params[j] for each in sheets]), *beside([each.bse[j] for each in sheets])]
        for name, j in zip(letters.names, sheet.fit.kept)
    ]
    header = ["Term", "Estimate", "Std. error"]
    if sheet.hand_digits:
        header = ["Term", "By hand", "Exact", "Std. error by hand", "Exact"]
    rows.append(["Residual sum", *beside([each.rss for each in sheets])])
    return [Heading("Result"), Table(header, rows, rules=[len(rows) - 1])]


def _data(sheet: Worksheet) -> dict[str, Json]:
    return {
        **notes.problem_data(sheet.fit),
        "method": sheet.method,
        "hand_digits": sheet.hand_digits,
        "deviations": sheet.deviations,
        "sums": sheet.sums,
        **figures(sheet, _RESULTS),
        **({"exact": figures(sheet.exact, _RESULTS)} if sheet.hand_digits else {}),
        "breakdown": sheet.breakdown and sheet.breakdown._asdict(),
        "steps": [step._asdict() for step in sheet.steps],
    }
