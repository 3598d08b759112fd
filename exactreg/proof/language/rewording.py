"""The small edits that may turn a text from lecture notes into what its author meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from exactreg.errors import ExactregError
from exactreg.proof.language import customs
from exactreg.proof.language.abbreviations import split_indices
from exactreg.proof.language.faults import Fault
from exactreg.proof.language.limits import TYPED
from exactreg.proof.language.parser import Parser
from exactreg.proof.language.scope import Scope, Token
from exactreg.proof.language.tokens import CLOSERS, LETTER_NAME, RELATION_SIGNS, SQUARED, tokenize

_ENDS_TERM = ("+", "-", ",", "end", "~", "|", *RELATION_SIGNS, *CLOSERS.values())
_WORD = r"(?:\\operatorname\{{)?{}\}}?"
# What se(b), Var_hat(b), s_b and σ_b may mean.
_SPREADS = {
    **dict.fromkeys(("s", "S", "σ_hat"), ("sqrt(s2/sigma^2*Var({}))",)),
    "se": ("sqrt(s2/sigma^2*Var({}))", "SD({})"),
    "Var_hat": ("s2/sigma^2*Var({})",),
    "σ": ("SD({})",),
}
_SUBSCRIPT = r"(?<![∑∏I01])(?<!ones)(?<!χ)(?<!~ [tF])_(?:\{{\s*{0}\s*\}}|{0})"


class Edit(NamedTuple):
    text: str
    guess: str = ""
    is_sure: bool = True
    once: bool = False  # A second time would undo it.


def is_one_name(text: str, is_word: bool, scope: Scope) -> bool:
    """Rather than a product, as Xb and AY are."""
    if not re.fullmatch(r"[^\W\d_][\w\u0300-\u036f]*(?:(?<=_)\{?\(?-?[a-z]\)?\}?)?", text):
        return False
    stem = text.partition("_")[0]
    if re.search(r"_[ijl][^\W\d]_|_[0-9][^\W\dijl]", text):  # As in x_iy_i.
        return False
    if is_word or scope.find(text) or re.fullmatch(r".[0-9]*|SS\w*|MS\w*|[RET]SS|se|Var", stem):
        return True
    try:
        return len(tokenize(text, scope, TYPED)) == 2
    except ExactregError:
        return len(stem) > 2 and stem.isascii()


def mends(text: str, fault: Fault, scope: Scope) -> Iterator[Edit]:
    """Edits that may remove a fault, likeliest first."""
    if fault.kind == "name":
        yield from _renamed(text, fault, scope)
    if fault.kind == "index":
        yield from reindexed(text, fault.name, scope)
    if fault.kind in ("shapes", "notation"):
        yield from _turned(text, scope)
    if scope.model == "simple" and (
        fault.kind in ("shapes", "notation") or fault.name.startswith(("Var", "Cov", "xy", "XY"))
    ):
        yield from _of_a_line(text, scope)
    if fault.source != text:
        return
    before, marked, after = text[: fault.start], text[fault.start : fault.end], text[fault.end :]
    match fault.kind:
        case "size":
            yield from _sized(text, fault.start, scope)
        case "ones" if marked == "1":
            yield Edit(f"{before} ones{after}", "1 as ones")
        case "product" if fault.name:
            yield Edit(f"{before}{marked}*{after}")
        case "product":
            yield Edit(f"{before}*{marked}{after}", f"{marked} as a factor", is_sure=False)
        case "shapes":
            yield from _reshaped(text, fault, scope)
    if fault.kind in ("ones", "division") and marked not in "*/" and marked != "1":
        yield Edit(f"{before}*{marked}{after}", "a/b c as (a/b)*c" if fault.kind == "division" else "")
    if fault.kind in ("division", "reach", "list"):
        yield from _bracketed(text, fault, tokenize(text, scope, TYPED))


def _renamed(text: str, fault: Fault, scope: Scope) -> Iterator[Edit]:
    name, indices = fault.name, fault.indices
    word = f"{name}_{indices}" if indices else name
    if index := re.fullmatch(r".+_([ntk])", word):
        yield from reindexed(text, index[1], scope)
    if fault.source == text and (parts := _factors(text[fault.start : fault.end], word, scope)):
        yield Edit(f"{text[: fault.start]} {' '.join(parts)}{text[fault.end :]}")
        return
    stem, _, last = word.rpartition("_")
    spelled = rf"{_WORD.format(re.escape(stem))}_(?:{last}|\{{\s*{last}\s*\}})" if stem else re.escape(word)
    marked = spelled if stem else rf"\\operatorname\{{{spelled}\}}|{spelled}"
    alone = rf"(?<![^\W\d])(?:(?<!_\{{)|(?<=[I2tF}}]_\{{))(?<!~ )(?<!~)(?:{marked})(?![\w])"
    square = rf"{alone}\^(?:2|\{{\s*2\s*\}})"
    is_square = re.fullmatch(SQUARED, word) and not indices and re.search(square, text)
    if is_square and (meanings := customs.meanings(f"{word}2", "", scope)):
        for meaning in meanings:
            yield from _replaced(text, square, f"{word}^2", meaning)
        return
    for meaning in customs.meanings(name, indices.strip("()"), scope):
        if indices.startswith("("):
            pattern = rf"(?<![^\W\d]){re.escape(name)}(?=_\{{?[(-])"
            yield from _replaced(text, pattern, name, meaning._replace(text=meaning.text[:-2]))
        else:
            yield from _replaced(text, alone, word, meaning)
    if stem in ("I", "ones") and not indices:
        yield Edit(re.sub(alone, f" {stem}({last})", text))
    subject = re.sub("(?<=[^i])([ij])$", r"_\1", last)
    is_estimate = "hat" in last or re.fullmatch("b[0-9ij]?|[yY]bar", last)
    for form in _SPREADS.get(stem, ()) if is_estimate or stem in ("se", "Var_hat") else ():
        if scope.find("s2") or "s2" not in form:
            yield from _replaced(text, alone, word, customs.Meaning(form.format(subject)))
    if re.fullmatch("[A-Z]1", word) and scope.find(word[0]):
        yield Edit(re.sub(alone, f"{word[0]} ones", text), "1 as ones")
    if word in ("V", "D", "C") and scope.randoms:
        called = "Cov" if word == "C" else "Var"
        if (edited := re.sub(rf"{alone}(?=\s*[(\[])", called, text)) != text:
            yield Edit(edited, f"{word} as {called}")


def _factors(marked: str, word: str, scope: Scope) -> list[str]:
    """The names of a run such as XY, if the unknown word is one of them or each can be given a meaning."""
    parts = re.findall(LETTER_NAME, marked)
    if len(parts) < 2 or "".join(parts) != marked:
        return []
    names = [re.sub("[{}]", "", part) for part in parts]
    stems = [split_indices(name, scope.letters) for name in names]
    is_known = [each[0] == "E" or scope.find(each[0]) or customs.meanings(*each, scope) for each in stems]
    is_run = len(parts) == 2 and all(is_known) and not customs.meanings(*split_indices(word, "ijl"), scope)
    return parts if word in names or (is_run and marked[:2] not in ("SE", "SS", "se", "MS")) else []


def _replaced(text: str, pattern: str, word: str, meaning: customs.Meaning) -> Iterator[Edit]:
    """Brackets round a compound meaning are braces, which never look like an argument."""

    def replacement(found: re.Match[str]) -> str:
        if re.fullmatch(r"\w+", meaning.text):
            return meaning.text
        is_factor = re.search(
            r"[\w)\]}'](?<![a-z]{2})(?<!\bE)\s*$", text[max(0, found.start() - 9) : found.start()]
        )
        return f"{'*' if is_factor and not _follows_limits(text, found.start()) else ''}({meaning.text})"

    if (edited := re.sub(pattern, replacement, text)) != text:
        yield Edit(edited, f"{word} as {meaning.text}", meaning.is_sure)


def _follows_limits(text: str, at: int) -> bool:
    script = r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\w))"
    return bool(re.search(rf"(?:[∑∏Σ]{script}+|\{{\s*∂[^{{}}]*\}})\s*$", text[max(0, at - 60) : at]))


def reindexed(text: str, letter: str, scope: Scope) -> Iterator[Edit]:
    """Where n, t or k numbers the rows."""
    free = [each for each in scope.letters if not re.search(rf"_\{{?[a-z]?{each}", text)]
    if not free or scope.ranges:
        return
    edited = re.sub(rf"([∑∏Σ]_\{{?\s*){letter}(?=[\s=≠}}^])", rf"\g<1>{free[0]}", text)
    edited = re.sub(_SUBSCRIPT.format(letter), f"_{{{free[0]}}}", edited)
    edited = re.sub(rf"_\{{(?:([ijl]){letter}|{letter}([ijl]))\}}", rf"_{{\1{free[0]}\2}}", edited)
    if edited != text:
        yield Edit(edited, f"the index {letter} as {free[0]}", letter in "nt" or "∑" in text)


def _sized(text: str, at: int, scope: Scope) -> Iterator[Edit]:
    if bare := re.compile("I|ones|ι").match(text, at):
        name = "I" if bare[0] == "I" else "ones"
        for size in scope.dims[: 3 if name == "I" else 1]:
            edited = f"{text[:at]} {name}({size}){text[bare.end() :]}"
            yield Edit(edited, f"{name} as {name}({size})", is_sure=name == "ones")


def _reshaped(text: str, fault: Fault, scope: Scope) -> Iterator[Edit]:
    marked = text[fault.start : fault.end]
    rows, _, columns = fault.name.partition(",")
    if columns == "1" or (rows == columns and marked == "1"):
        unit = f"ones({rows})" if columns == "1" else f"I({rows})"
        start, end = _whole(text, fault.start, fault.end)
        yield Edit(f"{text[:end]}*{unit}{text[end:]}", f"{text[start:end].strip()} as a multiple of {unit}")
    if marked == "·":
        yield Edit(f"{text[: fault.start]}' {text[fault.end :]}", "a·b as a'b")
    if (by_row := re.sub(r"(\{\s*∂\s*\w+\s*)\}(?!\{)", r"\1'}", text)) != text:
        yield Edit(by_row, "a derivative as one by a row", is_sure=False)
    if marked == "|" and not text.count("|") % 2:
        yield Edit(text.replace("|", "‖"), "|v| as the length of v")
    tokens = tokenize(text, scope, TYPED)
    for first, second in pairwise(tokens):
        is_side = second.kind == "end" and "ones" in text and text[: first.start].rstrip().endswith("=")
        if first[:2] == ("number", "1") and (second.kind in ("name", "defined") or is_side):
            yield Edit(f"{text[: first.start]} ones {text[first.end :]}", "1 as ones")


def _of_a_line(text: str, scope: Scope) -> Iterator[Edit]:
    """Notes on a straight line write X for x, ∑xy without subscripts, and Var(x) for that of the sample."""
    moment = r"(?:[Vv]ar|[Cc]ov)(?:_hat)?\s*[(\[]\s*([xXyY])(?:_i)?\s*(?:,\s*([xXyY])(?:_i)?\s*)?[)\]]"
    sampled = re.sub(r"Var_hat_\{([xXyY])\}", r"Var(\1)", text)
    if any("x" in found[0].lower() for found in re.finditer(moment, sampled)):
        for count in ("(n - 1)", "n"):
            edited = re.sub(moment, partial(_sample_moment, count), sampled)
            yield Edit(edited, f"moments as those of the sample, over {count}", is_sure=False)
    column = r"(?<!\w)(?<!_\{)((?:[xy]{1,2}|[XY]{1,2}|e)(?:_hat)?)(?![\w'(]|\^\{?[T-])"
    if re.search("'|\\^\\{?T|stack", text):
        return
    if re.search("[∑Σ]", text) and not re.search(r"_\{?[ij]", text.replace("∑_", "")):
        edited = re.sub(column, _entries, text)
        yield Edit(edited, "the terms of a sum as entries")
    yield Edit(re.sub(r"(?<![^\W\d])(?<!_\{)(?<!_)X(?!\w)", "x", text), "X as x")


def _sample_moment(count: str, found: re.Match[str]) -> str:
    letters = sorted((found[1] + (found[2] or found[1])).lower())
    return f"{{S{''.join(letters)}/{count}}}"


def _entries(found: re.Match[str]) -> str:
    letters, _, accent = found[1].lower().partition("_")
    return " ".join(f"{letter}{accent}_i" for letter in letters)


def _turned(text: str, scope: Scope) -> Iterator[Edit]:
    """A declared row of a matrix may be meant as a column, or the reverse, and x_j as a column of it."""
    try:
        tokens = [each for each in tokenize(text, scope, TYPED) if each.kind == "defined"]
    except ExactregError:
        return
    for name in dict.fromkeys(token.text for token in tokens if len(token.indices) == 1):
        definition = scope.definition(name, "i")
        if not definition or [each.kind for each in definition.tokens[:5]] != [
            "name",
            "[",
            "index",
            ",",
            ":",
        ]:
            continue
        uses = [token for token in tokens if token.text == name and len(token.indices) == 1]
        for token in (token for token in uses if token.indices == "j"):
            column = f"{definition.tokens[0].text}[:,j]"
            yield Edit(f"{text[: token.start]} {column}{text[token.end :]}", f"{name}_j as {column}")
            break
        yield Edit(
            _inserted(text, [(token.end, "'") for token in uses]), f"{name}_i as its transpose", once=True
        )


def _whole(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, with the closing braces of a word that it cuts."""
    while text[start:end].count("{") > text[start:end].count("}") and end < len(text):
        end += 1
    return start, end + (text[:start].endswith("name{") and text[end : end + 1] == "}")


def _inserted(text: str, insertions: Sequence[tuple[int, str]]) -> str:
    for place, piece in sorted(insertions, reverse=True):
        text = text[:place] + piece + text[place:]
    return text


def _term_end(tokens: Sequence[Token], at: int) -> int:
    """The token that ends the product which holds token `at`."""
    depth = 0
    while tokens[at].kind != "end" and (depth or tokens[at].kind not in _ENDS_TERM):
        depth += (tokens[at].kind in CLOSERS) - (tokens[at].kind in CLOSERS.values())
        at += 1
    return at


def _opener(tokens: Sequence[Token], at: int, kinds: Sequence[str]) -> int | None:
    """The nearest token of these kinds before `at`, outside any brackets that close before it."""
    depth = 0
    for place in range(at - 1, -1, -1):
        if not depth and tokens[place].kind in kinds:
            return place
        depth += (tokens[place].kind in CLOSERS.values()) - (tokens[place].kind in CLOSERS)
    return None


def _start(text: str, token: Token) -> int:
    """Where a token starts, with the command that marks it as a word."""
    return token.start - len("\\operatorname{") * text[: token.start].endswith("\\operatorname{")


def _bracketed(text: str, fault: Fault, tokens: Sequence[Token]) -> Iterator[Edit]:
    at = next((place for place, token in enumerate(tokens) if token.start == fault.start), None)
    if at is None:
        return
    if fault.kind == "list":
        opener = _opener(tokens, at, tuple(CLOSERS))
        if opener is not None and (
            not opener or tokens[opener - 1].kind not in ("name", "defined", "call", "bare")
        ):
            for stack, shape in (("hstack", "row"), ("vstack", "column")):
                yield Edit(_inserted(text, [(tokens[opener].start, f" {stack}")]), f"a list as a {shape}")
        return
    first = at if fault.kind == "reach" else _opener(tokens, at, ("/",))
    if first is not None:
        ends = _start(text, tokens[first + 1]), _start(text, tokens[_term_end(tokens, at)])
        guess = f"{tokens[first].text} as reaching to the end of its term"
        yield Edit(_inserted(text, list(zip(ends, "()"))), guess)


def alternatives(text: str, parser: Parser, scope: Scope) -> Iterator[Edit]:
    """What else may be meant by a text that reads."""
    tokens = parser.tokens
    yield from _longer_moments(text, tokens)
    yield from _longer_sums(text, parser)
    for token in tokens:
        if token.kind == "Σ" and "≠" in token.indices and (other := token.indices[-1]) in parser.indices.free:
            edited = _inserted(text, [(token.start, f"∑_{{{other}}} ")])
            yield Edit(edited, f"a sum over {token.indices} as one over both")
    if re.search(r"\bM\^(?:0|\{0\})", text) and scope.find("C"):
        yield Edit(re.sub(r"\bM\^(?:0|\{0\})", "C ", text), "M^0 as C", is_sure=False)
    named = [token for token in tokens if token.kind in ("name", "defined")]
    for name in dict.fromkeys(token.text for token in named):
        other = customs.otherwise(name, scope)
        if other and all(scope.find(each) for each in re.findall("[a-z]{3}$", other)):
            edited = text
            for token in reversed([token for token in named if token.text == name]):
                subscript = f"_{token.indices}" if token.indices else ""
                edited = f"{edited[: token.start]} {other}{subscript} {edited[token.end :]}"
            yield Edit(edited, f"{name} as {other}", is_sure=False, once=True)


def _longer_moments(text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    """Many books write E(a - b)^2 for the mean of a square, and E(a)(a)' likewise."""
    insertions = []
    for at, token in enumerate(tokens):
        if token[:2] == ("call", "E") and tokens[at + 1].kind == "(":
            close = at + 2
            while tokens[close := _term_end(tokens, close)].kind not in (")", "end"):
                close += 1
            is_followed = tokens[close].kind == ")" and tokens[close + 1].kind in ("power", "(", "'")
            end = _term_end(tokens, close + 1) if is_followed else 0
            if is_followed and not any(each.kind == "call" for each in tokens[close:end]):
                insertions += [(tokens[at + 1].start, "["), (_start(text, tokens[end]), "]")]
    if insertions:
        yield Edit(_inserted(text, insertions), "E as reaching to the end of its term")


def _longer_sums(text: str, parser: Parser) -> Iterator[Edit]:
    """Where an index is left over after a sum, its brackets were probably left out."""
    tokens, insertions = parser.tokens, []
    for at, token in enumerate(tokens):
        letter = token.indices or "i"
        if token.kind != "Σ" or letter not in parser.indices.free:
            continue
        first = at + 1 + (tokens[at + 1].kind == "upper")
        end = last = _term_end(tokens, first)
        while tokens[end].kind in ("+", "-"):
            start, end = end, _term_end(tokens, end + 1)
            if any(each.kind == "Σ" for each in tokens[start:end]):
                break
            last = end
        if any(letter in each.indices for each in tokens[_term_end(tokens, first) : last]):
            insertions += [(_start(text, tokens[first]), "("), (_start(text, tokens[last]), ")")]
    if insertions:
        yield Edit(_inserted(text, insertions), "a sum as reaching past + and -")
