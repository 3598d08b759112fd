"""The theory that a certificate is about, from its JSON."""

import re
from dataclasses import replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from exactreg.proof.syntax.canonical import NAME, Reader, depth_of, fitted, read_statement, read_term
from exactreg.proof.syntax.records import Record, field, require_only
from exactreg.proof.syntax.terms import ONE, PROPERTIES, Op, Predicate, Term, dimension
from exactreg.proof.syntax.theory import Symbol, Theory
from exactreg.refusals import ExactregError, require

MOST_DECLARED = 2_000  # Names and givens.


def read_theory(certificate: object) -> Theory:
    """The abbreviations of the proof join those of the claim."""
    dims, specs = field(certificate, "dims", list), field(certificate, "symbols", dict)
    let, coined = field(certificate, "let", dict), field(certificate, "abbreviations", dict, {})
    given, axes = field(certificate, "given", list), field(certificate, "axes", dict, {})
    names = [*dims, *specs, *let, *coined]
    require(len(names) + len(given) <= MOST_DECLARED, "it declares too much")
    require(all(isinstance(name, str) and re.fullmatch(NAME, name) for name in names), "a name is malformed")
    require(len(set(names)) == len(names), "a name is declared twice")
    for whole in axes:
        parts = field(axes, whole, list)
        is_product = len(parts) > 1 and all(part in dims and part not in axes for part in parts)
        require(whole in dims and is_product and [*axes.values()].count(parts) == 1, "the axes are malformed")
    products = tuple((dimension(whole), tuple(map(dimension, parts))) for whole, parts in axes.items())
    plain = tuple(_symbol(name, spec, Theory((), tuple(dims), {}, {}, ())) for name, spec in specs.items())
    texts = tuple((name, field(group, name, str)) for group in (let, coined) for name in group)
    theory, depths = _defined(tuple(dims), products, plain, texts)
    symbols = {name: _with_law(theory.symbols[name], spec, theory) for name, spec in specs.items()}
    goals = Reader(field(certificate, "claim", str), theory).whole(lambda each: each.listed(each.statement))
    givens = tuple(read_statement(text, theory) for text in given)
    theory = replace(theory, goals=tuple(goals), symbols=symbols, let=dict(theory.let), given=givens)
    for term in theory.stated:
        depth_of(term, depths)
    require(coined.keys().isdisjoint(theory.names_in(theory.stated)), "the claim uses a name of the proof")
    theory.validate()
    return theory


def _symbol(name: str, spec: Record, theory: Theory) -> Symbol:
    sizes, assume = field(spec, "shape", list), field(spec, "assume", list, [])
    require_only(spec, ("shape", "assume", "random"))
    require(len(sizes) == 2 and all(each in PROPERTIES for each in assume), f"{name} is malformed")
    rows, columns = (Reader(size, theory).whole(Reader.size) for size in sizes)
    for each in assume:
        fitted([Term(Op.NAME, (), (rows, columns), name)], Predicate(each).signature)
    return Symbol(name, (rows, columns), tuple(map(Predicate, dict.fromkeys(assume))))


@lru_cache(8)  # The steps of a derivation have the same abbreviations.
def _defined(*declared: tuple[Any, ...]) -> tuple[Theory, dict[str, int]]:
    """Each abbreviation comes after those that it uses, since JSON keeps no order. With their depths."""
    dims, axes, symbols, let = declared
    theory = Theory((), dims, {symbol.name: symbol for symbol in symbols}, {}, (), axes=dict(axes))
    readers, depths = {name: Reader(text, theory) for name, text in let}, dict[str, int]()
    try:
        for name in TopologicalSorter({name: r.names(readers) for name, r in readers.items()}).static_order():
            term = theory.let[name] = readers[name].whole(Reader.term)
            theory.leaves[name], depths[name] = Term(Op.NAME, (), term.shape, name), depth_of(term, depths)
    except CycleError:
        raise ExactregError("the abbreviations are circular") from None
    return theory, depths


def _with_law(symbol: Symbol, spec: Record, theory: Theory) -> Symbol:
    if "random" not in spec:
        return symbol
    law, rows = field(spec, "random", dict), symbol.shape[0]
    require_only(law, ("mean", "cov"))
    mean, cov = (read_term(field(law, key, str), theory) for key in ("mean", "cov"))
    require(symbol.shape == mean.shape == (rows, ONE) and cov.shape == (rows, rows), "a law does not fit")
    return symbol._replace(mean=mean, cov=cov)
