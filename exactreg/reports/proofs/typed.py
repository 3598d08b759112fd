"""Finds the form in which a term was typed, whatever its indices are now called."""

from exactreg.proof.language.claim import Claim
from exactreg.proof.language.scope import Typed
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import INDEXED, Index, Term


class TypedForms:
    def __init__(self, claim: Claim) -> None:
        typed = {term: form for term, form in claim.typed.items() if isinstance(term, Term)}
        self._kinds = {(term.op, len(term.operands)) for term in typed}
        self._forms = {_pattern(term)[0]: (form, _pattern(term)[1]) for term, form in typed.items()}
        self._forms |= {spell(term): (form, []) for term, form in typed.items()}

    def of(self, term: Term) -> Typed | None:
        if (term.op, len(term.operands)) not in self._kinds:
            return None
        if exact := self._forms.get(spell(term)):
            return exact[0]
        text, indices = _pattern(term)
        if text not in self._forms:
            return None
        form, typed_indices = self._forms[text]
        names = dict(zip(typed_indices, indices))
        inside = (index for each in form.arguments for index in _indices(each))
        if any(index not in names for index in inside):
            return None
        return form._replace(arguments=tuple(_renamed(each, names) for each in form.arguments))


def _pattern(term: Term) -> tuple[str, list[Index]]:
    """The text of the term with its indices numbered in order, and those indices."""
    indices = _indices(term)
    return spell(
        _renamed(term, {each: Index(f"#{at}", each.size) for at, each in enumerate(indices)})
    ), indices


def _indices(term: Term) -> list[Index]:
    return list(dict.fromkeys(index for node in term.walk() if node.op in INDEXED for index in node.value))


def _renamed(term: Term, names: dict[Index, Index]) -> Term:
    """With other names for bound indices too."""
    value = tuple(names[index] for index in term.value) if term.op in INDEXED else term.value
    return Term(term.op, tuple(_renamed(each, names) for each in term.operands), term.shape, value)
