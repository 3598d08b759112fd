"""A theory as the JSON data of a certificate."""

from functools import lru_cache

from exactreg.proof.syntax.spelling import spell, spell_size
from exactreg.proof.syntax.theory import Symbol, Theory

_definition = lru_cache(256)(spell)  # The steps of a derivation have the same abbreviations.


def theory_data(theory: Theory) -> dict[str, object]:
    axes = {spell_size(whole): list(map(spell_size, parts)) for whole, parts in theory.axes.items()}
    return {
        "claim": ", ".join(map(spell, theory.goals)),
        "dims": list(theory.dims),
        **({"axes": axes} if axes else {}),
        "symbols": {name: _symbol_data(symbol) for name, symbol in theory.symbols.items()},
        "let": {name: _definition(term) for name, term in theory.let.items()},
        "given": list(map(spell, theory.given)),
    }


def _symbol_data(symbol: Symbol) -> dict[str, object]:
    data: dict[str, object] = {
        "shape": [*map(spell_size, symbol.shape)],
        "assume": [*map(str, symbol.assume)],
    }
    if symbol.mean and symbol.cov:
        data["random"] = {"mean": spell(symbol.mean), "cov": spell(symbol.cov)}
    return data
