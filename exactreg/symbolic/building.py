"""A model in Σ notation from a count, a degree or a formula, with letters that do not clash."""

from collections.abc import Mapping, Sequence
from numbers import Integral

import sympy

from exactreg.errors import ExactregError, checks_flags, error_at, require_choice
from exactreg.symbolic.scalar import ScalarModel

MAX_TERMS = 50
MAX_EXPONENT = 100


@checks_flags
def model(
    predictors: int | None = None,
    *,
    degree: int | None = None,
    formula: str | None = None,
    intercept: bool = True,
    names: Sequence[str] | Mapping[str, str] = (),
) -> ScalarModel:
    """A model with so many `predictors`, a polynomial of some `degree`, or a `formula`; by default y ~ x.

    `names` lists the predictors' names, or maps old names to new, as {"y": "price", "b": "beta"}.
    """
    if sum(option is not None for option in (predictors, degree, formula)) > 1:
        raise ExactregError("Give only one of predictors, degree and formula.")
    if isinstance(predictors, str):
        formula = predictors
    if formula is None:
        powers = _powers(predictors, degree)
        typed = ["y", *dict.fromkeys(name for name, _ in powers)]
    else:
        typed = _variables_in(formula)
    shown, letter = _renamed(typed, names)
    variables = {name: sympy.IndexedBase(name, real=True) for name in shown}
    n, i = (sympy.Symbol(_unused(options, shown), integer=True, positive=True) for options in ("nNm", "ijt"))
    cells = {old: variables[new][i] for old, new in zip(typed, shown)}
    if formula is None:
        response, regressors, has_constant = cells["y"], [cells[name] ** p for name, p in powers], True
    else:
        response, regressors, has_constant = _read_terms(formula, cells)
    intercept = bool(intercept) and has_constant
    if not (regressors or intercept):
        raise ExactregError("This leaves no term and no intercept.")
    numbers = range(not intercept, len(regressors) + 1)
    numbered = [name.rstrip("0123456789") for name in shown if name[-1].isdigit()]
    letter = _unused([letter, "beta", "c"], numbered)
    coefficients = tuple(sympy.Symbol(f"{letter}{j}", real=True) for j in numbers)
    sigma = sympy.Symbol("sigma", positive=True)
    return ScalarModel(n, i, sigma, variables, response, tuple(regressors), intercept, coefficients)


def _require_few(count: int) -> None:
    if count > MAX_TERMS:
        raise ExactregError(
            f"The scalar form is limited to {MAX_TERMS} regressors. matrix_model() has any number."
        )


def _variables_in(formula: str) -> list[str]:
    """The names that a formula reads, the response's first."""
    # Formulas bring in numpy, which a derivation does not need.
    from exactreg.design.formula import column_names
    from exactreg.design.parser import parse

    tree = parse(formula)
    for node in tree.walk():
        if node.kind == "dot":
            raise error_at("Name the predictors: without data, a dot has no meaning.", formula, node.start)
    return [name for name in column_names([tree]) if name != "pi"]


def _read_terms(formula: str, cells: Mapping[str, sympy.Expr]) -> tuple[sympy.Expr, list[sympy.Expr], bool]:
    """The response less any offsets, the regressors, and whether there is an intercept."""
    from exactreg.data import as_table
    from exactreg.design.formula import read_formula
    from exactreg.design.schema import crossed
    from exactreg.design.sympy_reader import SympyReader

    read = read_formula(formula, as_table(dict.fromkeys(cells or ["y"], ())), instruments=False)
    (side,) = read.sides
    reader = SympyReader(
        formula, lambda node: [cells[node.text]] if node.kind == "name" else None, 1, MAX_EXPONENT
    )
    columns = {label: [value for (value,) in reader.columns(node)] for label, node in side.variables.items()}
    regressors = []
    for term in side.terms:
        for factors in crossed([columns[label] for label in term]):
            regressors.append(sympy.Mul(*factors))
            _require_few(len(regressors))
    offsets = [reader.values(reader.argument(node))[0] for node in side.offsets]
    return reader.values(read.response)[0] - sympy.Add(*offsets), regressors, side.intercept


def _powers(predictors: object, degree: object) -> list[tuple[str, int]]:
    """Each regressor as a variable and its exponent."""
    what, count = ("predictors", predictors) if degree is None else ("degree", degree)
    count = 1 if count is None else count
    if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 0:
        raise ExactregError(f"{what} must be a whole number of 0 or more, not {count!r}.")
    _require_few(int(count))
    numbers = range(1, int(count) + 1)
    return [(f"x{j}", 1) if degree is None and count != 1 else ("x", j) for j in numbers]


def _renamed(typed: list[str], names: object) -> tuple[list[str], str]:
    """The variables' names, and the coefficients' letter."""
    if not isinstance(names, Mapping):
        listed = list(names) if isinstance(names, list | tuple) else [] if names is None else [names]
        if listed and len(listed) != len(typed) - 1:
            raise ExactregError(f"names must have one name for each of: {', '.join(typed[1:])}.")
        names = dict(zip(typed[1:], listed))
    renamed: dict[str, str] = {}
    for old, new in names.items():
        require_choice("name", old, [*typed, "b"])
        if not isinstance(new, str) or not new:
            raise ExactregError(f"The name for {old} must be text, not {new!r}.")
        renamed[old] = new
    shown = [renamed.get(name, name) for name in typed]
    if len(set(shown)) < len(shown):
        raise ExactregError("Two variables cannot have the same name.")
    return shown, "b" if "b" in typed else renamed.get("b", "b")


def _unused(candidates: Sequence[str], taken: Sequence[str]) -> str:
    if free := [name for name in candidates if name not in taken]:
        return free[0]
    raise ExactregError(f"The model needs one of the letters {', '.join(candidates)}. Rename a variable.")
