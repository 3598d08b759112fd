"""Equations that work out a moment, a rank or a determinant."""

from collections.abc import Iterator
from os.path import commonprefix

from exactreg.proof.kernel.polynomials import CUT, Letter, LetterKind, Polynomial
from exactreg.proof.search import words
from exactreg.proof.search.inverses import inverse_on_left
from exactreg.proof.search.steps import applied, equation
from exactreg.proof.search.workspace import BRIEF, Workspace

_MOST_DETERMINANTS = 24


def _restated(
    space: Workspace, kind: LetterKind, old: tuple[Polynomial, ...], new: tuple[Polynomial, ...]
) -> bool:
    """Learn that a function of the old arguments is that of the new."""
    if old == new:
        return True
    premises = [space.equal(a, b, BRIEF) for a, b in zip(old, new)]
    if not all(premises):
        return False
    sides = [applied(space.meaning, kind, *operands) for operands in (old, new)]
    space.learn(equation(sides[0], sides[1], "congruence", *filter(None, premises)))
    return True


def work_out_moment(space: Workspace, letter: Letter) -> None:
    meaning, law = space.meaning, space.meaning.claim.random
    operands = tuple(_in_terms_of_vector(space, operand) for operand in letter.key)
    assert law and law.mean and law.cov  # The parser allows no moment without them.
    if not _restated(space, letter.kind, letter.key, operands):
        return
    y, mean, cov = meaning.named(law.name), meaning.value(law.mean), meaning.value(law.cov)
    moment = applied(meaning, letter.kind, *operands)
    if letter.kind != LetterKind.E:
        columns = [(words.split_by_vector(p, y)["column"], p.shape[0]) for p in (operands[0], operands[-1])]
        a, b = (words.column_coefficient(y, uses, rows) for uses, rows in columns)
        space.coefficients.append(a.T)
        space.learn(equation(moment, a * cov * b.T, "covariance", of=moment.term, left=a, right=b))
        return
    (argument,) = operands
    uses = words.split_by_vector(argument, y)
    changes = {"quadratic": cov + mean * mean.T - y * y.T, "column": mean - y, "row": (mean - y).T}
    shifts = ((m, c * d) for key in uses for c, context in uses[key] for m, d in context.around(changes[key]))
    contexts = {
        key: [{"context": (c, context, argument.shape), "transposed": key == "row"} for c, context in found]
        for key, found in uses.items()
    }
    result = argument + meaning.collect(argument.shape, shifts)
    linear = contexts["column"] + contexts["row"]
    quadratic = contexts["quadratic"]
    space.learn(equation(moment, result, "expectation", of=argument, linear=linear, quadratic=quadratic))


def _in_terms_of_vector(space: Workspace, operand: Polynomial) -> Polynomial:
    """The operand with no random abbreviation, as My or y'My if such a name fits."""
    meaning, law = space.meaning, space.meaning.claim.random
    letters = (meaning.letters[c] for c in operand.letters())
    if law is None or not any(letter.random and letter.kind != LetterKind.SYMBOL for letter in letters):
        return operand
    normal = space.normal(operand)
    y = meaning.named(law.name)
    factor = words.scalar_polynomial(meaning, *words.common_scalars(normal))
    for name, body in meaning.let.items() if len(normal.terms) > 1 else ():
        if body.shape == (y.shape[0], y.shape[0]) and not (matrix := meaning.named(name)).is_random:
            for form in (factor * matrix * y, factor * (y.T * matrix * y)):
                if ratio := normal.ratio(space.normal(form)):
                    return form.times(ratio)
    return normal


def work_out_rank(space: Workspace, letter: Letter) -> None:
    (a,) = letter.key
    for inverse, pairs in _generalised_inverses(space, a):
        if premise := space.equal(a * inverse * a, a, pairs):
            rank = applied(space.meaning, LetterKind.RANK, a)
            space.learn(equation(rank, (a * inverse).trace(), "rank", premise, of=a, inverse=inverse))
            return


def _generalised_inverses(space: Workspace, a: Polynomial) -> Iterator[tuple[Polynomial, int]]:
    meaning = space.meaning
    if a.is_square:
        identity = meaning.identity(a.shape[0])
        for scalar in words.common_scalars(space.normal(a)):
            identity *= space.inverse_of(words.scalar_polynomial(meaning, scalar)) or meaning.number(1)
        if space.numerics.may_be_zero(a * identity * a - a):
            yield identity, space.effort
    if found := inverse_on_left(space, a):
        yield found, 0
    if found := inverse_on_left(space, a.T):
        yield found.T, 0
    yield meaning.apply(LetterKind.PINV, a), BRIEF


def work_out_determinants(space: Workspace) -> None:
    """Relate each determinant to those of its factors and blocks, and those in turn to theirs."""
    done: list[Letter] = []
    while len(done) < _MOST_DETERMINANTS:
        letters = space.meaning.letters.values()
        waiting = [letter for letter in letters if letter.kind == LetterKind.DET and letter not in done]
        if not waiting:
            return
        done.append(waiting[0])
        (a,) = waiting[0].key
        if not _restated(space, LetterKind.DET, (a,), (space.normal(a),)) or space.normal(a) == a:
            _expand_determinant(space, a)
        elif len(a.terms) == 1:
            _split_product(space, a)


def _learn_product(space: Workspace, a: Polynomial, b: Polynomial) -> None:
    whole = applied(space.meaning, LetterKind.DET, a * b)
    product = space.meaning.apply(LetterKind.DET, a) * space.meaning.apply(LetterKind.DET, b)
    space.learn(equation(whole, product, "determinant-product", left=a, right=b))


def _split_product(space: Workspace, a: Polynomial) -> None:
    meaning = space.meaning
    (word, scalars), coefficient = next(iter(a.terms.items()))
    factors = words.square_factors(meaning, word)
    if len(factors) > 1:
        rest = words.as_polynomial(meaning, word[len(next(iter(factors[0].terms))[0]) :], scalars)
        _learn_product(space, factors[0], rest.times(coefficient))
    elif len(word) == 1 and (inverse := inverse_on_left(space, a)):
        _learn_product(space, inverse, a)


def _expand_determinant(space: Workspace, a: Polynomial) -> None:
    meaning = space.meaning
    identity = meaning.identity(a.shape[0])
    for partition in space.partitions:
        if len(partition) == 2 and partition[0].shape[0] == a.shape[0]:
            _expand_by_blocks(space, a, *partition)
            _expand_by_blocks(space, a, *partition[::-1])
    if len(a.terms) == 1:
        _split_product(space, a)
    elif a.terms.get(("", ())) == 1:
        _rotate(space, a - identity)
    else:
        for monomial, coefficient in a.terms.items():
            part = Polynomial(meaning, a.shape, {monomial: coefficient})
            if monomial[0] and (inverse := inverse_on_left(space, part)):
                rest = identity + inverse * (a - part)
                if _restated(space, LetterKind.DET, (a,), (part * rest,)):
                    _learn_product(space, part, rest)


def _rotate(space: Workspace, rest: Polynomial) -> None:
    """det(I + AB) = det(I + BA), for each A that every term starts with. Best of all is a column."""
    meaning = space.meaning
    for matrix in dict.fromkeys((rest, rest.T)):
        shared = commonprefix([word for word, _ in matrix.terms])  # noqa: RUF071 (words, not paths)
        for length in [shared.index(CUT)] if CUT in shared else range(1, len(shared) + 1):
            a = words.as_polynomial(meaning, shared[:length] + CUT * (CUT in shared))
            terms = (((word[length:], scalars), c) for (word, scalars), c in matrix.terms.items())
            b = meaning.collect((a.shape[1], a.shape[0]), terms)
            sums = [meaning.identity(x.shape[0]) + x * y for x, y in ((a, b), (b, a))]
            first, second = (applied(space.meaning, LetterKind.DET, p) for p in sums)
            space.learn(equation(first, second, "determinant-sylvester", left=a, right=b))


def _expand_by_blocks(space: Workspace, a: Polynomial, i: Polynomial, j: Polynomial) -> None:
    meaning = space.meaning
    block = i.T * a * i
    inverse = inverse_on_left(space, space.normal(block))
    if inverse and (premise := space.equal(inverse * block, meaning.identity(i.shape[1]), BRIEF)):
        complement = j.T * (a - a * i * inverse * i.T * a) * j
        product = meaning.apply(LetterKind.DET, block) * meaning.apply(LetterKind.DET, complement)
        whole = applied(space.meaning, LetterKind.DET, a)
        space.learn(
            equation(whole, product, "determinant-schur", premise, of=a, pivot=i, other=j, inverse=inverse)
        )
