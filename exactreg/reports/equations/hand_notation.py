"""The letters and brackets of the hand computers, for equations and worksheets alike."""

from collections.abc import Sequence
from string import ascii_letters

from exactreg.document import Call, Expression, Fenced, Name, Product, Script, Sum, Symbol
from exactreg.reports.symbols import own

# Neither row holds n, p or s, which Gauss's layout keeps for the constant, the weight and the check.
_UNKNOWNS = "xyzwvutrq"
_COEFFICIENTS = "abcdefghk"
GAUSS_CONSTANT, GAUSS_WEIGHT, GAUSS_CHECK = own("n"), own("p"), own("s")


def gauss_unknowns(names: Sequence[str]) -> list[Expression]:
    """The columns' own names if those are free letters; else x, y, z, w, ..., or x1, x2, ... for many."""
    free = set(ascii_letters) - {*_COEFFICIENTS[: len(names)], "n", "s"}
    if free.issuperset(names):
        return [own(name) for name in names]
    return _lettered(_UNKNOWNS, len(names))


def gauss_letters(count: int) -> list[Expression]:
    """The coefficients of `count` unknowns in an observation: a, b, c, ..., or a1, a2, ... for many."""
    return _lettered(_COEFFICIENTS, count)


def bracket(first: Expression, second: Expression, stage: int = 0, weighted: bool = False) -> Fenced:
    """[ab], with weights [pab], and [bc,1] once `stage` unknowns are eliminated."""
    marks = [Symbol(character) for character in f",{stage}"] if stage else []
    return Fenced(_touching([*[GAUSS_WEIGHT] * weighted, first, second, *marks]), "[]")


def yule_symbol(letter: str, primary: Sequence[int], given: Sequence[int] = (), variables: int = 0) -> Script:
    """r12.3, σ1.23 or b12.3. Variable 1 is the response. Ten `variables` or more need commas."""
    comma = "," if max(variables, *primary, *given) > 9 else ""
    groups = (comma.join(map(str, group)) for group in (primary, given) if group)
    return own(letter).sub(Name(".".join(groups)))


def fisher_sum(first: Expression, second: Expression, weighted: bool = False) -> Call:
    """S(x1x2) or S(x1²), and with weights S(wx1x2)."""
    factors = [first**2] if first == second else [first, second]
    return Call(Symbol("S"), _touching([*[Symbol("w")] * weighted, *factors]))


def doubly_indexed(letter: str, first: int | str, second: int | str, largest: int = 0) -> Script:
    """S12, S1y or Fisher's multiplier c12, with a comma if the `largest` index has two digits."""
    return own(letter).sub(Name(f"{first}{',' * (largest > 9)}{second}"))


def times_total(unknown: Expression, total: Expression) -> Product:
    """n b0, but b1 Σx1."""
    return total * unknown if isinstance(total, Symbol) else unknown * total


def _lettered(letters: str, count: int) -> list[Expression]:
    if count <= len(letters):
        return [own(letter) for letter in letters[:count]]
    return [own(letters[0]).sub(i + 1) for i in range(count)]


def _touching(factors: Sequence[Expression]) -> Product:
    # A sum of one term is set as that term, with no space beside it.
    return Product([Sum([factor]) for factor in factors])
