"""Why a text could not be read, in a form that a program can act on."""

from typing import Literal, NamedTuple, TypeAlias

from exactreg.errors import ExactregError, error_at

Kind: TypeAlias = Literal[
    "name", "shapes", "variable", "size", "index", "ones", "product", "division", "reach", "list", "notation"
]


class Fault(NamedTuple):
    """It lies from `start` to `end` of `source`.

    | kind | What is wrong |
    |---|---|
    | name | `name` is not declared with these `indices`. |
    | shapes | They do not fit. If a scalar is added to a matrix, `name` is the shape of that, as in `n,1`. |
    | variable | A derivative is by `name`, which is no symbol. |
    | size | That of an I, a ones or a 0 cannot be inferred. |
    | index | A sum runs over `name`, which means something else. |
    | ones | A number may stand for a column. |
    | product | A factor may be something else, such as an argument. |
    | division | It is unclear how much divides. |
    | reach | It is unclear how much a function applies to. |
    | list | Brackets hold several values. |
    | notation | Anything else. `name` may hold the construct, such as `\\int`. |
    """

    kind: Kind = "notation"
    name: str = ""
    indices: str = ""
    source: str = ""
    start: int = 0
    end: int = 0


class ReadingError(ExactregError):
    def __init__(self, message: str, fault: Fault | None = None) -> None:
        super().__init__(message)
        self.fault = fault or Fault()


def misread(message: str, source: str, start: int, end: int, fault: Fault | None = None) -> ReadingError:
    """An error with a mark beneath the place at fault."""
    placed = (fault or Fault())._replace(source=source, start=start, end=end)
    return ReadingError(str(error_at(message, source, start, end)), placed)


def fault_of(error: BaseException | None) -> Fault:
    """The fault behind an error, even one that was raised again with the name of its declaration."""
    while error and not isinstance(error, ReadingError):
        error = error.__context__
    return error.fault if isinstance(error, ReadingError) else Fault()
