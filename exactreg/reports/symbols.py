"""The symbols that reports share, marked so that a notation can find them."""

from exactreg.document import Document, Paragraph, Symbol


def matrix(letter: str) -> Symbol:
    """A vector or a matrix, which a notation may set in bold."""
    return Symbol(letter, matrix=True)


def own(letters: str) -> Symbol:
    """A letter that no notation renames, such as a column of data or one of Gauss's."""
    return Symbol(letters, role="own")


def spelt(symbol: Symbol) -> str:
    """The symbol as plain text, for a plot. Within a method of a styled result, it is in that notation."""
    return str(Document("", [Paragraph(symbol)]))


B = Symbol("b", role="estimator")
B_VECTOR = Symbol("b", role="estimator", matrix=True)
K = Symbol("k", role="columns")  # It counts the intercept.
N = Symbol("n")
RSS, ESS, TSS = map(Symbol, ("RSS", "ESS", "TSS"))
X_MATRIX = matrix("X")
