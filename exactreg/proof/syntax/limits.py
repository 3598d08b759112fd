"""How large a claim may be."""

from typing import NamedTuple


class Limits(NamedTuple):
    characters: int
    depth: int  # Of brackets, and of the tree with its abbreviations opened.
    digits: int
    length: int  # In factors, with abbreviations and powers written out. It bounds the growth of values.


TYPED = Limits(characters=5_000, depth=60, digits=100, length=20_000)
CERTIFIED = Limits(characters=1_000_000, depth=100, digits=4_000, length=5_000_000)

MAX_POWER = 1_000
MAX_DECLARED = 2_000  # Names and givens in a certificate.
MAX_NAME = 40
MAX_DIMS = 12
MAX_SYMBOLS = 50
MAX_LETS = 200
MAX_GIVENS = 50
MAX_INFERRED = 30
MAX_SIZE_CONSTANT = 50
MAX_SIZE_DIMS = 20
MAX_FILE_BYTES = 5_000_000
MAX_FILE_CLAIMS = 5_000
MAX_BAD_LINES = 100
