"""The lemmas of a partitioned regression."""

from collections.abc import Iterator

from exactreg.proof.kernel.polynomials import Named, Polynomial
from exactreg.proof.search.blocks.book import Book
from exactreg.proof.search.blocks.selecting import blocks
from exactreg.proof.search.matrix import words
from exactreg.proof.syntax.terms import SCALAR, Op

_PARTIAL = 4.0  # The weight of the inverse in a regression on some of the blocks.


def add_partialling(book: Book) -> None:
    """Frisch, Waugh and Lovell: where T clears the other blocks, inv(TX2)T is the second block of GX'."""
    space, meaning = book.space, book.meaning
    stacks = [
        term
        for term in meaning.terms
        if term.op == Op.NAME and meaning.let.get(term.value, term).op in (Op.HSTACK, Op.VSTACK)
    ]
    fits = [
        (stack, selector, part, inverse, inverse * weighted.T)
        for name in stacks
        for stack, selector, part in blocks(meaning, name)
        for gram, inverse in space.inverses.items()
        if (weighted := words.after(stack.T, gram.T))
    ]
    for stack, _, part, _, fit in fits:
        book.add(stack * fit * part, part)
    is_zero = space.numerics.may_be_zero
    for stack, selector, part, inverse, fit in fits:
        for matrix, clearing in _partial_grams(book, part):
            if is_zero(clearing * stack - matrix * selector.T) and is_zero(clearing * stack * fit - clearing):
                book.heavy.update(dict.fromkeys(space.inverses[matrix].letters(), _PARTIAL))
                if name := words.single_letter(clearing.T, Named.LET):  # The block's residuals.
                    if maker := words.after(part.T, meaning.value(meaning.let[name.key]).T):
                        book.add(clearing.T * selector.T, maker.T * stack)
                    book.add(clearing * stack, matrix * selector.T)
                    book.add(stack * fit * clearing.T, clearing.T)
                book.add_solution(matrix, clearing, selector.T * fit)
                identity, corner = meaning.identity(matrix.shape[0]), selector.T * inverse * selector
                book.add_solution(matrix, identity, corner)


def _partial_grams(book: Book, part: Polynomial) -> Iterator[tuple[Polynomial, Polynomial]]:
    """Each inverted matrix that is written as T times one letter of the part's shape, with T."""
    lasts = [letter for letter, _ in words.letters_of_kind(book.meaning) if letter.shape == part.shape]
    for matrix in list(book.space.inverses):
        for last in lasts:
            if matrix.shape != (part.shape[1], part.shape[1]) or not last.letters() <= matrix.letters():
                continue
            if matrix.shape != SCALAR:
                rest = words.after(last.T, matrix.T)
            else:
                uses = words.split_by_vector(matrix, last)["quadratic"]
                rest = words.form_coefficient(last, uses) * last if len(uses) == len(matrix.terms) else None
            if rest:
                yield matrix, rest.T
