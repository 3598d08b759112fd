"""Building terms and statements whose shapes fit, with messages for people. The checker has `canonical`."""

from collections.abc import Collection, Mapping, Sequence

from exactreg.proof.syntax import terms
from exactreg.proof.syntax.limits import MAX_POWER, MAX_SIZE_CONSTANT, MAX_SIZE_DIMS
from exactreg.proof.syntax.spelling import spell_shape, spell_size
from exactreg.proof.syntax.terms import ONE, SCALAR, Index, Op, Predicate, Shape, Size, Statement, Term
from exactreg.proof.syntax.terms import at_least as at_least
from exactreg.refusals import ExactregError

ZERO = terms.NOUGHT
_OF_ANY_SHAPE = (Predicate.FULL_COLUMN_RANK, Predicate.FULL_ROW_RANK, Predicate.BINARY, Predicate.INDICATOR)
_SWAPPED = {"<=": Predicate.AT_LEAST, "<": Predicate.GREATER}


class ShapeError(ExactregError):
    """Shapes that do not fit. `needs` holds the pairs of sizes that would have to be equal."""

    def __init__(self, message: str, *needs: tuple[Size, Size]) -> None:
        super().__init__(message)
        self.needs = needs


def number(value: int) -> Term:
    return Term(Op.NUMBER, (), SCALAR, value)


def checked_size(size: Size) -> Size:
    counts = [count for _, count in size.multiples]
    if abs(size.constant) > MAX_SIZE_CONSTANT or sum(map(abs, counts)) > MAX_SIZE_DIMS:
        raise ShapeError(
            f"A size may hold a number up to {MAX_SIZE_CONSTANT} and up to {MAX_SIZE_DIMS} dimensions. "
            "Use a dimension such as n, which covers every size."
        )
    if all(count < 0 for count in counts) and size.constant + sum(counts) < 1:
        raise ShapeError(f"A size must be at least 1, and {spell_size(size)} never is.")
    return size


def constant(op: Op, rows: Size, columns: Size = ONE) -> Term:
    """I, zeros or ones."""
    return Term(op, (), (checked_size(rows), checked_size(rows if op == Op.IDENTITY else columns)))


def fitted(term: Term, shape: Shape, message: str) -> Term:
    """The term, which must have this shape. A bare 0 takes any. The message gets both shapes."""
    if term.shape == shape:
        return term
    if term == ZERO:
        return Term(Op.ZEROS, (), shape)
    raise ShapeError(message.format(spell_shape(shape), spell_shape(term.shape)), *zip(shape, term.shape))


def _require_square(term: Term, what: str) -> None:
    if term.shape[0] != term.shape[1]:
        raise ShapeError(f"{what} needs a square matrix, but this is {spell_shape(term.shape)}.", term.shape)


def _require_column(term: Term, what: str) -> None:
    if term.shape[1] != ONE:
        message = f"{what} needs a column, but this is {spell_shape(term.shape)}."
        raise ShapeError(message, (term.shape[1], ONE))


def common_shape(parts: Sequence[Term]) -> Shape:
    return next((term.shape for term in parts if term != ZERO), SCALAR)


def summand(term: Term, shape: Shape) -> Term:
    advice = " A scalar is not broadcast: multiply it by I or ones." if SCALAR in (shape, term.shape) else ""
    return fitted(term, shape, "Cannot add or subtract {} and {}." + advice)


def product_shape(left: Shape, right: Shape) -> Shape | None:
    if left == SCALAR:
        return right
    if right == SCALAR:
        return left
    return (left[0], right[1]) if left[1] == right[0] else None


def product_error(left: Shape, right: Shape) -> ShapeError:
    message = f"Cannot multiply {spell_shape(left)} and {spell_shape(right)}: the inner sizes differ."
    return ShapeError(message, (left[1], right[0]))


def quotient(top: Term, bottom: Term) -> Term:
    fitted(bottom, SCALAR, "Only a scalar can divide, but this is {1}. Use inv, or add brackets.")
    return Term(Op.DIV, (top, bottom), top.shape)


def power(base: Term, exponent: int) -> Term:
    if abs(exponent) > MAX_POWER:
        raise ShapeError(f"A power may be at most {MAX_POWER}.")
    if exponent < 0:
        base = unary(Op.INV, base)
    _require_square(base, "A power")
    return base if abs(exponent) == 1 else Term(Op.POWER, (base,), base.shape, abs(exponent))


def unary(op: Op, operand: Term) -> Term:
    rows, columns = shape = operand.shape
    match op:
        case Op.NEG | Op.E:
            pass
        case Op.TRANSPOSE | Op.PINV:
            shape = (columns, rows)
        case Op.INV:
            _require_square(operand, "An inverse")
        case Op.TRACE | Op.DET:
            _require_square(operand, op)
            shape = SCALAR
        case Op.RANK:
            shape = SCALAR
        case Op.VAR:
            _require_column(operand, op)
            shape = (rows, rows)
        case Op.SQRT | Op.LOG | Op.EXP:
            fitted(operand, SCALAR, f"{op} needs a scalar, but this is {{1}}.")
        case _:
            raise ValueError(f"{op} does not take one operand.")
    return Term(op, (operand,), shape)


def covariance(left: Term, right: Term) -> Term:
    _require_column(left, "Cov")
    _require_column(right, "Cov")
    return Term(Op.COV, (left, right), (left.shape[0], right.shape[0]))


def stack(op: Op, blocks: Sequence[Term]) -> Term:
    shared = 0 if op == Op.HSTACK else 1
    common = blocks[0].shape[shared]
    for block in blocks:
        if block.shape[shared] != common:
            raise ShapeError(
                f"{op} needs blocks with equally many {('rows', 'columns')[shared]}, but these are "
                f"{spell_shape(blocks[0].shape)} and {spell_shape(block.shape)}.",
                (common, block.shape[shared]),
            )
    joined = checked_size(terms.total(block.shape[1 - shared] for block in blocks))
    shape = (joined, common) if shared else (common, joined)
    return Term(op, tuple(blocks), shape) if len(blocks) > 1 else blocks[0]


def relation(sign: str, left: Term, right: Term) -> Statement:
    shape = common_shape((left, right))
    message = "The sides differ in shape: the left is {} and the right is {}."
    sides = fitted(left, shape, message), fitted(right, shape, message)
    if sign == "!=":
        fitted(sides[0], SCALAR, "!= compares scalars, but the sides are {1}.")
    elif sign != "=":
        _require_square(sides[0], f"{sign} means that the difference is positive (semi)definite. It")
    return Statement(_SWAPPED[sign], sides[::-1]) if sign in _SWAPPED else Statement(Predicate(sign), sides)


def having(predicate: Predicate, term: Term) -> Statement:
    """The statement that the term has a property."""
    if predicate in terms.COMPOUND:
        return compound(predicate, [term])
    if predicate == Predicate.POSITIVE:
        fitted(term, SCALAR, "positive needs a scalar, but this is {1}. Use positive_definite.")
    elif predicate == Predicate.BASIS_VECTOR:
        _require_column(term, predicate)
    elif predicate not in _OF_ANY_SHAPE:
        _require_square(term, predicate)
    return Statement(predicate, (term,))


def compound(predicate: Predicate, sides: Sequence[Term]) -> Statement:
    """Normality, independence, a distribution or an optimum."""
    first, *rest = sides
    message = f"In {predicate}, something that must be {{}} is {{}}."
    if predicate == Predicate.NORMAL:
        if any(side.op != Op.NAME for side in sides):
            raise ShapeError("normal takes the names of random symbols.")
        return Statement(predicate, tuple(sides))
    if predicate in terms.OPTIMA:
        variables = rest[: len(rest) // 2]
        if not variables or len({each for each in variables if each.op == Op.NAME}) < len(variables):
            raise ShapeError(f"{predicate} takes the names of different variables.")
        needed = [SCALAR, *(variable.shape for variable in variables * 2)]
    elif predicate == Predicate.INDEPENDENT:
        needed = [(first.shape[0], ONE), (sides[-1].shape[0], ONE)]
    elif predicate == Predicate.GAUSSIAN:
        needed = [(first.shape[0], ONE)] * 2 + [(first.shape[0], first.shape[0])]
    else:
        needed = [SCALAR] * (2 if predicate in (Predicate.CHI_SQUARED, Predicate.STUDENT) else 3)
    if len(sides) != len(needed):
        raise ShapeError(f"{predicate} has the wrong number of arguments.")
    return Statement(predicate, tuple(fitted(side, shape, message) for side, shape in zip(sides, needed)))


def multiplied(factors: Sequence[Term]) -> Term:
    shape = factors[0].shape
    for factor in factors[1:]:
        if (joined := product_shape(shape, factor.shape)) is None:
            raise product_error(shape, factor.shape)
        shape = joined
    return Term(Op.MUL, tuple(factors), shape) if len(factors) > 1 else factors[0]


def row(indices: Sequence[Index], axes: Mapping[Size, tuple[Size, ...]]) -> Term:
    """The basis vector at one index, or at one index for each axis of a size."""
    sizes = tuple(index.size for index in indices)
    whole = sizes[0] if len(sizes) == 1 else next((size for size in axes if axes[size] == sizes), None)
    if whole is None or sizes[0] in axes or ONE in sizes:
        raise ShapeError("These indices do not number the rows of any size.")
    return Term(Op.ROW, (), (whole, ONE), tuple(indices))


def without(index: Index) -> Term:
    return Term(Op.WITHOUT, (), (index.size, checked_size(terms.total([index.size, Size(-1)]))), (index,))


def span(before: Size, size: Size, after: Size) -> Term:
    for each in (size, terms.total([before, ONE]), terms.total([after, ONE])):
        checked_size(each)
    return Term(Op.SPAN, (), (terms.total([before, size, after]), size), (before, size, after))


def summed(term: Term, indices: Sequence[Index]) -> Term:
    if any(index.fixed for index in indices) or len(set(indices)) < len(indices):
        raise ShapeError("A sum runs over different indices, and none of them is fixed.")
    return Term(Op.SUM, (term,), term.shape, tuple(indices))


def derivative(term: Term, variable: Term) -> Term:
    fitted(term, SCALAR, "diff needs a scalar, but this is {1}.")
    if variable.op != Op.NAME:
        raise ShapeError("A derivative is taken by a declared symbol.")
    return Term(Op.DIFF, (term, variable), variable.shape)


def as_size(term: Term, dims: Collection[str]) -> Size:
    if term.op == Op.NUMBER:
        return Size(term.value)
    if term.op == Op.NAME and term.value in dims:
        return terms.dimension(term.value)
    if term.op in (Op.ADD, Op.NEG, Op.MUL):
        sizes = [as_size(operand, dims) for operand in term.operands]
        if term.op != Op.MUL:
            return terms.total(sizes).times(-1 if term.op == Op.NEG else 1)
        if len(sizes) == 2 and not (sizes[0].multiples and sizes[1].multiples):
            factor, size = sorted(sizes, key=lambda each: len(each.multiples))
            return size.times(factor.constant)
    raise ShapeError("A size is a sum of dimensions and whole numbers, such as n, 2*k or k+1.")
