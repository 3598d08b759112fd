"""The scalar and matrix forms of least squares, for symbolic sizes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy

from exactreg import document as doc
from exactreg.document import Block, Document, Equation, Expression, Heading, Inline, Paragraph, Symbol
from exactreg.errors import ExactregError
from exactreg.reports import sympy_nodes
from exactreg.reports.phrases import listed
from exactreg.reports.proofs.lettering import Lettering, look
from exactreg.reports.proofs.roles import ESTIMATOR
from exactreg.reports.symbols import K, matrix

if TYPE_CHECKING:
    from exactreg.symbolic.matrices import MatrixModel
    from exactreg.symbolic.scalar import ScalarModel

# With more regressors, a system in S notation reads better than its determinants.
MOST_SOLVED = 2
_OBJECTIVE = Symbol("Q")
_PROPERTIES = {
    "full_column_rank": " has full column rank",
    "full_row_rank": " has full row rank",
    "diagonal": " is diagonal",
    "positive_definite": " is positive definite",
}


def _node(value: sympy.Basic) -> Expression:
    lettering = Lettering()
    columns = {each.name for each in value.atoms(sympy.IndexedBase)}
    names = {each.name for each in value.atoms(sympy.Symbol)} - columns
    lettering.roles = {name: "estimator" for name in names if ESTIMATOR.match(name)}
    lettering.roles |= dict.fromkeys([*names & {"X", "n", "sigma"}, "y", "ybar"])
    return sympy_nodes.expression(value, lettering)


def scalar_model(model: ScalarModel) -> Document:
    seen: dict[str, str] = {}
    for name in (*model.variables, *map(str, model.coefficients)):
        if (other := seen.setdefault(look(_node(sympy.Symbol(name))), name)) != name:
            raise ExactregError(f"{other} and {name} would be printed alike. Give one of them another name.")
    model = _with_true_letters(model)
    unknowns = [_node(b) for b in model.coefficients]
    columns = [None if column == 1 else _node(column) for column in model.columns]
    terms = [b if column is None else b * column for b, column in zip(unknowns, columns)]
    residual = doc.Sum([_node(model.response), *map(doc.Negative, terms)])
    i, n = _node(model.i), _node(model.n)
    sums = (doc.BigSum(residual if x is None else x * residual) for x in columns)
    partials = [doc.equals(doc.Partial(_OBJECTIVE, b), -2 * total) for b, total in zip(unknowns, sums)]
    blocks: list[Block] = [
        Paragraph("Every sum runs over the rows. The sum of squares is"),
        Equation(doc.equals(_OBJECTIVE, doc.BigSum(residual**2, doc.equals(i, 1), n))),
        Heading("Partial derivatives"),
        *map(Equation, partials),
        Heading("Normal equations"),
        _normal_equations(model, unknowns),
        Heading("Solution"),
    ]
    try:
        blocks += _solution(model, unknowns)
    except ExactregError as reason:
        blocks.append(Paragraph(str(reason)))
    return Document("Least squares in sums", blocks)


def _with_true_letters(model: ScalarModel) -> ScalarModel:
    """In y ~ log(x), x̄ would not be the mean of x, so the means and each S take a letter that is free."""
    stems = {name.removesuffix("bar").rstrip("0123456789_") for name in model.variables}
    free = (letter for letter in "uvwzrtpq" if letter not in stems)
    names = [str(each.base) if each.is_Indexed else "" for each in (*model.regressors, model.response)]
    plain = ["x"] if len(names) == 2 else [f"x{j}" for j in range(1, len(names))]
    x = "x" if "x" not in stems or names[:-1] == plain else next(free, "x")
    y = "y" if "y" not in stems or names[-1] == "y" else next(free, "y")
    return model if (x, y) == model.letters else replace(model, letters=(x, y))


def _normal_equations(model: ScalarModel, unknowns: list[Expression]) -> Block:
    def term(left: sympy.Expr, b: sympy.Symbol, unknown: Expression) -> Expression:
        factor = sympy.Add(*(part / b for part in sympy.Add.make_args(left) if part.has(b)))
        return _node(factor) * unknown if factor == model.n else unknown * _node(factor)

    equations = model.normal_equations
    rows = [[term(each.lhs, *pair) for pair in zip(model.coefficients, unknowns)] for each in equations]
    return doc.System(rows, [_node(each.rhs) for each in equations])


def _solution(model: ScalarModel, unknowns: list[Expression]) -> list[Block]:
    determinant = model.determinant
    if len(model.slopes) > MOST_SOLVED:
        blocks = _centred_system(model, unknowns)
    else:
        blocks = [Equation(doc.equals(_node(b), _node(model.solution[b]))) for b in model.slopes]
        condition = Paragraph("It is unique if ", doc.Relation(_node(determinant), "≠", 0), ".")
        blocks += [*_intercept(model), *[condition] * bool(model.slopes)]
        variance = _node(model.sigma**2)
        blocks += [Heading("Variances"), Paragraph("For uncorrelated errors of variance ", variance, ":")]
        blocks += [
            Equation(doc.equals(doc.Call(Symbol("Var"), _node(b)), _node(value)))
            for b, value in model.variances.items()
        ]
    return [*blocks, Heading("Notation"), *_notation(model)]


def _intercept(model: ScalarModel) -> list[Block]:
    if not model.intercept:
        return []
    *means, response = map(_node, model.means)
    terms = (-(_node(b) * mean) for b, mean in zip(model.slopes, means))
    return [Equation(doc.equals(_node(model.coefficients[0]), doc.Sum([response, *terms])))]


def _centred_system(model: ScalarModel, unknowns: list[Expression]) -> list[Block]:
    rows = [[_node(symbol) for symbol in row] for row in model.moments.tolist()[:-1]]
    system = doc.linear_system(
        [row[:-1] for row in rows], unknowns[model.intercept :], [row[-1] for row in rows]
    )
    covariance = _node(model.sigma**2) * matrix("S") ** -1
    text = "For uncorrelated errors of equal variance, the slopes have covariance "
    closing = Paragraph(text, covariance, ", where ", matrix("S"), " is the matrix of the system.")
    return [Paragraph("The slopes solve"), system, *_intercept(model), closing]


def _notation(model: ScalarModel) -> list[Block]:
    if len(model.slopes) <= MOST_SOLVED:
        shown = {s: value for s, value in model.definitions.items() if s != model.moments[-1, -1]}
        return [Equation(doc.equals(_node(symbol), _node(value))) for symbol, value in shown.items()]
    j, k, y = map(Symbol, ("j", "k", model.letters[1]))
    meanings: list[Inline] = [[str(number), " is ", _node(x)] for number, x in enumerate(model.regressors, 1)]
    about = "their means" if model.intercept else "zero"
    mean = Symbol(model.letters[0], accent="bar").sub(j)
    notation = Paragraph(
        [Symbol("S").sub(j * k), " is the sum of products of regressors ", j, " and ", k, f" about {about}"],
        [", and ", mean, " is the mean of regressor ", j] if model.intercept else [],
        [". The label ", y, " stands for the response. Regressor ", listed(meanings), "."],
    )
    return [notation]


def matrix_model(model: MatrixModel) -> Document:
    b, y = _matrix(model.b), _matrix(model.y)
    sizes: list[Inline] = [
        [_matrix(symbol), " is ", _matrix(symbol.rows), " by ", _matrix(symbol.cols)]
        for symbol in model.symbols.values()
        if symbol.is_Matrix
    ]
    facts: list[Inline] = [[_matrix(subject), _PROPERTIES[name]] for name, subject in model.properties]
    errors = doc.equals(doc.Call(Symbol("Var"), y), _matrix(sympy.MatMul(model.sigma**2, model.errors)))
    positive = [doc.Relation(_matrix(model.penalty), ">", 0)] if model.penalty else []
    shown = {
        "Objective": doc.equals(_OBJECTIVE, _matrix(model.objective)),
        "Gradient": doc.equals(doc.Partial(_OBJECTIVE, b), _matrix(model.gradient)),
        "Normal equations": doc.equals(*map(_matrix, model.normal_equations.args)),
        "Estimator": doc.equals(b, _matrix(model.estimator)),
        "Hat matrix": doc.equals(matrix("H"), _matrix(model.hat_matrix)),
        "Covariance": doc.equals(doc.Call(Symbol("Var"), b), _matrix(model.covariance)),
    }
    setting = Paragraph("Here ", listed(sizes), ". Assume that ", listed([*facts, *positive, errors]), ".")
    blocks: list[Block] = [block for name in shown for block in (Heading(name), Equation(shown[name]))]
    if hasattr(model, "constraint"):
        constraint = doc.equals(*map(_matrix, model.constraint.args))
        blocks.insert(1, Paragraph("The Lagrangian for the restrictions ", constraint, " is"))
    return Document(model.title, [setting, *blocks])


def _matrix(value: sympy.Basic) -> Expression:
    match value:
        case sympy.MatrixSymbol():
            shown = _node(sympy.Symbol(value.name))
            return replace(shown, matrix=True) if isinstance(shown, Symbol) else shown
        case sympy.Symbol() if value.name == "k":
            return K
        case sympy.Identity():
            return matrix("I")
        case sympy.ZeroMatrix():
            return doc.Number(0)
        case sympy.Transpose():
            return doc.Transpose(_matrix(value.arg))
        case sympy.Inverse():
            return doc.Script(_matrix(value.arg), upper=-1)
        case sympy.BlockMatrix():
            return doc.Matrix([list(map(_matrix, row)) for row in value.blocks.tolist()])
        case sympy.MatAdd():
            return doc.Sum([_matrix(term) for term in sorted(value.args, key=_place)])
        case sympy.MatMul():
            scalar, matrices = value.as_coeff_matrices()
            if scalar.could_extract_minus_sign():
                return doc.Negative(_matrix(sympy.MatMul(-scalar, *matrices)))
            return doc.Product([_matrix(factor) for factor in (scalar, *matrices) if factor != 1])
    return _node(value)


def _place(term: sympy.Basic) -> tuple[bool, bool]:
    """Added terms go before subtracted ones, and those of the data before a penalty or restriction."""
    has_data = any(symbol.name in "Xy" for symbol in term.atoms(sympy.MatrixSymbol))
    return not has_data, term.is_MatMul and term.as_coeff_matrices()[0].could_extract_minus_sign()
