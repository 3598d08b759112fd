"""The model that notes are read in: choosing it, and making changed copies as they go on."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from exactreg.errors import ExactregError, require, suggestion
from exactreg.proof.language.abbreviations import head_of
from exactreg.proof.language.declarations import assume, extended
from exactreg.proof.language.files import classified
from exactreg.proof.language.model import DeclarationError, Model, within
from exactreg.proof.language.named import MODELS
from exactreg.proof.language.scope import plain
from exactreg.proof.language.sections import Declarations
from exactreg.proof.syntax.limits import MAX_FILE_BYTES, TYPED
from exactreg.proof.syntax.terms import Op, Term, reachable
from exactreg.proof.syntax.theory import Symbol
from exactreg.proofreading.items import Declaration
from exactreg.textfiles import FilePath, read_text

_OF_A_LINE = re.compile(
    r"\\(?:bar|overline)\s*\{?\s*[xX]|S_\{?(?:xx|xy|XX|XY)|(?:\\beta|\bb)\W{0,3}_\{?0"
    r"|(?:\\beta|\bb)\W{0,3}_\{?1\W{0,6}[xX]_\{?[int]"
)
_OF_MATRICES = re.compile(r"[A-Z][\s}]*(?:'|\^\W{0,3}(?:T|top|prime|intercal|math[a-z]{2}\W{1,2}T))")


def likelier_model(texts: Iterable[str]) -> str:
    """`simple` if more of the mathematics is written as for a line than with transposed matrices."""
    lead = sum(bool(_OF_A_LINE.search(text)) - bool(_OF_MATRICES.search(text)) for text in texts)
    return "simple" if lead > 0 else "standard"


def model_lines(model: FilePath) -> list[Declaration]:
    """The declarations of a model that is given by its name, or by the path of a file."""
    if not isinstance(model, str | os.PathLike):
        raise ExactregError(
            f"model must be a model's name or the path of a file, not {type(model).__name__}."
        )
    if isinstance(model, str) and model in MODELS:
        return [Declaration("", 0, f"use {model}")]
    path = os.fspath(model)
    if not os.path.exists(os.path.expanduser(path)):
        raise ExactregError(f"{path!r} is neither a model nor a file. {suggestion(path, MODELS)}")
    lines = read_text(path, MAX_FILE_BYTES).removeprefix("\ufeff").splitlines()
    return [Declaration(path, number, text) for number, text in enumerate(lines, 1)]


def keyword_of(declaration: Declaration) -> str | None:
    text = declaration.text.partition("#")[0].strip()
    return classified(text)[0] if text else None


def gathered(lines: Sequence[Declaration]) -> Declarations:
    """Declarations as a claim file has them."""
    found = Declarations()
    for each in lines:
        with within(f"{each.file}:{each.line}"):
            require(len(each.text) <= TYPED.characters, "The declaration is too long.")
            if keyword_of(each) not in (None, "version"):
                keyword, rest = classified(each.text.partition("#")[0].strip())
                require(
                    keyword not in ("claim", "hint", "section"),
                    "This is no declaration. Write as in 'let u_i = eps_i', 'A: k x n' or 'given A X = I'.",
                )
                found.add(keyword, rest, each.line)
    return found


def declared_names(lines: Sequence[Declaration]) -> list[str]:
    found = gathered(lines)
    return [*found.symbols, *found.let]


def with_lines(model: Model, lines: Sequence[Declaration]) -> Model:
    found = gathered(lines)
    try:
        model = with_names(model, found.symbols, found.let, found.dims)
        assume(model, found.given)
    except ExactregError as error:
        line = found.lines.get(error.subject if isinstance(error, DeclarationError) else None, lines[0].line)
        raise ExactregError(f"{lines[0].file}:{line}: {error}") from None
    return model


def with_names(
    model: Model,
    symbols: Mapping[str, Mapping[str, object]],
    let: Mapping[str, str],
    dims: Sequence[str] | None = None,
) -> Model:
    """With more names. Each replaces an abbreviation, a function or a symbol that nothing else rests on."""
    model = model.copy()
    scope = model.scope
    for key in (*symbols, *let):
        head = head_of(key, scope.letters)
        if definitions := scope.definitions.get(plain(head.stem)):
            kept = (each for each in definitions if each.table or not scope.fits(head.indices, each.indices))
            scope.definitions[plain(head.stem)] = tuple(kept)
        for name in scope.find(head.stem if key in symbols else head.name):
            if name not in scope.leaves or is_idle(model, name):
                scope.forget(name)
                if scope.symbols.pop(name, None):
                    scope.definitions.pop(plain(name), None)
    return extended(model, dims, symbols, let)


def is_idle(model: Model, name: str) -> bool:
    """Whether this is a fixed symbol that no abbreviation, hypothesis or moment holds."""
    if name not in model.symbols or name in model.scope.randoms:
        return False
    moments = [term for each in model.symbols.values() for term in (each.mean, each.cov) if term]
    terms = [*model.let.values(), *moments, *(side for given in model.given for side in given.sides)]
    definitions = (each for found in model.scope.definitions.values() for each in found)
    tokens = (token for each in definitions if name not in each.parameters for token in each.tokens)
    return name not in names_in(terms, {}) and all(token.text != name for token in tokens)


def names_in(terms: Iterable[Term], let: Mapping[str, Term]) -> set[str]:
    """The names that the terms hold, also within these abbreviations."""
    return {node.value for node in reachable(terms, let) if node.op == Op.NAME}


def aliases(model: Model, name: str) -> Iterator[str]:
    """The name, and then each abbreviation that it merely stands for: betahat, b."""
    while name in model.let:
        yield name
        name = model.let[name].value if model.let[name].op == Op.NAME else ""


def with_variables(model: Model, names: Iterable[str]) -> Model:
    """With some abbreviations as free symbols. What was defined by them now varies with them."""
    model = model.copy()
    pending = list(names)
    if model.scope.model == "simple" and any({"b0", "b1"} & {*aliases(model, each)} for each in pending):
        pending += ["b0", "b1"]  # Otherwise the intercept would move with the slope.
    for name in pending:
        chain = list(aliases(model, name))
        if chain and model.let[chain[-1]].op != Op.NAME:
            leaf = model.scope.leaves[name]
            model.let.update(dict.fromkeys(chain, leaf))
            del model.let[name]
            model.scope.measures.pop(name, None)
            model.symbols[name] = Symbol(name, leaf.shape)
    return model


def is_response(model: Model, name: str) -> bool:
    """Whether this is a random symbol, or merely stands for one."""
    terms = (model.let[each] for each in aliases(model, name))
    return name in model.scope.randoms or any(term.value in model.scope.randoms for term in terms)
