"""Definitions with brackets, such as RSS(b). Some are functions, and others, such as se(b_1), only names."""

import re
from contextlib import suppress
from itertools import pairwise

from exactreg.errors import ExactregError
from exactreg.proof.language.abbreviations import Head, split_indices
from exactreg.proof.language.model import Model
from exactreg.proof.language.scope import Scope, Token
from exactreg.proof.language.tokens import tokenize
from exactreg.proof.syntax.limits import TYPED
from exactreg.proofreading.advice import declaring
from exactreg.proofreading.checking import term_of
from exactreg.proofreading.models import aliases, names_in


def takes_parameters(model: Model, head: Head, body: str) -> bool:
    """Whether the body holds each parameter, and holds it only where it is written."""
    scope = model.scope
    if any(split_indices(each, scope.letters)[1] for each in head.parameters):
        return False  # As in the density f(y_i).
    known = {name for each in head.parameters for name in scope.find(each)}
    with suppress(ExactregError):
        reading, _ = term_of(model, body)
        tokens = tokenize(reading.text, scope, TYPED)
        written = {token.text for token, after in pairwise(tokens) if not _is_call(token, after, scope)}
        hidden = names_in([model.let[each] for each in written - known if each in model.let], model.let)
        roots = {root for name in known for root in (name, *aliases(model, name))}
        return len(known) < len(head.parameters) or (known <= written and not roots & hidden)
    return True


def with_parameters(model: Model, head: Head, body: str) -> Model:
    """The model with a function's new parameters as symbols, of a shape under which the body is read."""
    new = [each for each in head.parameters if not model.scope.find(each)]
    errors = []
    shapes = ["scalar", *(f"{size} x 1" for size in reversed(model.scope.dims))]
    for shape in shapes if new else ():
        if trial := declaring(model, [f"{each}: {shape}" for each in new]):
            try:
                term_of(trial, body)
            except ExactregError as error:
                errors.append(error)
            else:
                return trial
    if errors:
        raise errors[0]
    return model


def _is_call(token: Token, after: Token, scope: Scope) -> bool:
    definition = scope.definition(token.text, token.indices) if token.kind == "defined" else None
    return bool(definition and definition.parameters and after.kind == "(")


def as_pattern(latex: str) -> str:
    """Matches this LaTeX however it is spaced, and whatever the size of its brackets."""
    pieces = re.findall(r"\\[A-Za-z]+|\S", re.sub(r"\\(?:left|right)(?![a-z])", "", latex))
    return r"(?<![A-Za-z\\])" + r"\s*(?:\\(?:left|right)\s*)?".join(map(re.escape, pieces))
