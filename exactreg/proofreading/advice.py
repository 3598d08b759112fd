"""The declarations that would let a step be read. Shapes are found by trying the usual ones."""

import re
from collections.abc import Sequence
from itertools import islice, product

from exactreg.errors import ExactregError
from exactreg.proof.budget import Budget
from exactreg.proof.language.abbreviations import split_indices
from exactreg.proof.language.latex.translation import plain as without_latex
from exactreg.proof.language.model import Model
from exactreg.proof.language.scope import plain
from exactreg.proof.syntax.spelling import spell_size
from exactreg.proof.syntax.terms import MOMENTS, ONE
from exactreg.proofreading.checking import parsed
from exactreg.proofreading.items import Declaration
from exactreg.proofreading.models import names_in, with_lines

_MOST_NAMES = 4
_MOST_TRIALS = 60
# An estimate or a statistic is a formula in the data, and no free symbol.
_DERIVED = re.compile(r".(?:hat|bar|tilde|star)|^[A-Z]{2}|^[sS]_?[xyXY]")


def wanted(model: Model, text: str, first: str, earlier: dict[str, str], budget: Budget) -> dict[str, str]:
    """A declaration for `first`, the unknown name that stopped the reading, and for any others.

    `earlier` has the shapes that served other steps. They are tried first, and new ones are added.
    """
    options: dict[str, list[str]] = {}
    name: str | None = first
    while name and name not in options and len(options) < _MOST_NAMES:
        shapes = [earlier.get(name), *_shapes(name, text, model)]
        options[name] = list(dict.fromkeys(filter(None, shapes)))
        trial = declaring(model, [f"{shown(each, model)}: {found[0]}" for each, found in options.items()])
        name = parsed(trial, text).missing if trial else None
        name = None if name and parsed(model, f"{name} = {name}").claim else name  # A guess reads it.
    chosen, random = {name: found[0] for name, found in options.items()}, set[str]()
    likeliest = sorted(product(*(enumerate(each) for each in options.values())), key=_oddness)
    for choice in islice(likeliest, 0 if name else _MOST_TRIALS):
        if budget.remaining <= 0:
            break
        tried = {name: shape for name, (_, shape) in zip(options, choice)}
        trial = declaring(model, [f"{shown(name, model)}: {shape}" for name, shape in tried.items()])
        if trial and (claim := parsed(trial, text).claim):
            moments = (node for node in claim.reachable(claim.stated) if node.op in MOMENTS)
            fixed = [node for node in moments if not claim.is_random(node.operands[0])]
            chosen, random = tried, set(map(plain, names_in(fixed, {})))
            earlier.update(tried)
            break
    return {name: _line(shown(name, model), shape, plain(name) in random) for name, shape in chosen.items()}


def _line(name: str, shape: str, may_be_random: bool) -> str:
    if _DERIVED.search(name):
        return f"let {name} = ..."
    return f"{name}: {shape}{', mean ..., cov ...' * (may_be_random and shape.endswith('x 1'))}"


def declaring(model: Model, lines: list[str]) -> Model | None:
    try:
        return with_lines(model, [Declaration("", 0, line) for line in lines])
    except ExactregError:
        return None


def _oddness(choice: tuple[tuple[int, str], ...]) -> int:
    return sum(rank for rank, _ in choice)


def shown(name: str, model: Model) -> str:
    """In ASCII, which is easier to type."""
    stem, indices = split_indices(name, model.scope.letters)
    if name.isascii() and not re.search("_(?:hat|bar|tilde)", name):
        return name
    return f"{plain(stem)}_{indices}" if indices else plain(name)


def _shapes(name: str, text: str, model: Model) -> list[str]:
    """The likeliest first."""
    if split_indices(name, model.scope.letters)[1]:
        return ["data"]
    matrix = model.scope.leaves.get("X")
    n, k = map(spell_size, matrix.shape) if matrix and ONE not in matrix.shape else ("n", "k")
    columns = [f"{k} x 1", f"{n} x 1"]
    if model.scope.model != "simple" and (block := re.fullmatch(r"(X|beta)([12])", plain(name))):
        return [f"{n} x k{block[2]}" if block[1] == "X" else f"k{block[2]} x 1", "scalar"]
    if re.search(rf"(?<![a-z]){re.escape(name)}\W*(?:'|⊤|\^\W*T)\W*{re.escape(name)}", without_latex(text)):
        return [f"{n} x {k}", *columns] if name[0].isupper() else [*columns, "scalar"]
    if name[0].isupper():
        return [f"{n} x {n}", f"{k} x {k}", f"{k} x {n}", f"{n} x {k}", *columns, "scalar"]
    is_column = model.scope.model != "simple" and re.match(r"(?:[abduvwxz]|beta|theta)(?![a-z])", plain(name))
    return [*columns, "scalar"] if is_column else ["scalar", *columns]


def advised(declarations: Sequence[str]) -> str:
    return f"Declare: {'; '.join(declarations)}" if declarations else ""
