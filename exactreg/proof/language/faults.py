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
    | name | `name` is not declared with these `indices`. The line `declaration` may be what is missing. |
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
    declaration: str = ""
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


def undeclared(name: str, indices: str, following: str = "") -> Fault:
    """A likely declaration goes by the custom of books: capitals are matrices, and Greek letters scalars."""
    whole = f"{name}_{indices}" if indices else name
    if len(name) > 1 and not name[1:].isdigit() and not indices:
        line = f"let {name} = ..."
    elif following == "(" and not indices and name in "fgFLQSl":
        line = f"let {name}(...) = ..."
    elif indices:
        line = f"{whole}: data" if len(indices) == 1 and len(name) == 1 else f"let {whole} = ..."
    elif name[0].isupper():
        line = f"{name}: n x {'k' if name[0] in 'XZ' else '1' if name[0] == 'Y' else 'n'}"
    elif following == "'" or name[0] in "uvwxyzε":
        line = f"{name}: {'n' if name[0] in 'uvwxyzε' else 'k'} x 1"
    else:
        line = f"{name}: scalar"
    return Fault("name", name, indices, line)
