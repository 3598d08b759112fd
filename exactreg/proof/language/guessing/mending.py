"""The small edits that may remove a fault from a text of lecture notes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from exactreg.errors import ExactregError
from exactreg.proof.language.faults import Fault
from exactreg.proof.language.guessing.edits import Edit, inserted, opener_of, start_of, term_end
from exactreg.proof.language.guessing.renaming import reindexed, renamed
from exactreg.proof.language.scope import NAME, Scope, Token
from exactreg.proof.language.tokens import CLOSERS, tokenize
from exactreg.proof.syntax.limits import TYPED
from exactreg.proof.syntax.terms import ONE, dimension


def mends(text: str, fault: Fault, scope: Scope) -> Iterator[Edit]:
    """Edits that may remove a fault, likeliest first."""
    if fault.kind == "name":
        yield from renamed(text, fault, scope)
    if fault.kind == "index":
        yield from reindexed(text, fault.name, scope)
    if fault.kind in ("shapes", "notation"):
        yield from _turned(text, scope)
        yield from _whole_columns(text, scope)
    if scope.model == "simple" and (
        fault.kind in ("shapes", "notation") or fault.name.startswith(("Var", "Cov", "Sd", "xy", "XY"))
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
        case "product" if not re.search(r"(?:[A-Z]{3}|[ret]ss|s2)\s*$", before):  # RSS(b) is no product.
            yield Edit(f"{before}*{marked}{after}", f"{marked} as a factor", is_sure=False)
        case "notation" if marked == "∇" and not after.startswith("^"):
            for name in _parameters(after, scope):
                yield Edit(f"{before}∇_{{{name}}} {after}", f"∇ as the gradient by {name}")
        case "shapes":
            yield from _reshaped(text, fault, scope)
    if fault.kind in ("ones", "division") and marked not in "*/" and marked != "1":
        yield Edit(f"{before}*{marked}{after}", "a/b c as (a/b)*c" if fault.kind == "division" else "")
    if fault.kind in ("division", "reach", "list"):
        yield from _bracketed(text, fault, tokenize(text, scope, TYPED))


def _parameters(text: str, scope: Scope) -> list[str]:
    """The fixed columns in a text, other than data."""
    symbols = (scope.symbols.get(name) for word in re.findall(NAME, text) for name in scope.find(word))
    columns = {each.name: each.shape for each in symbols if each and each.name not in scope.randoms}
    return [
        name for name, (rows, width) in columns.items() if width == ONE and rows not in (ONE, dimension("n"))
    ]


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
    sampled = re.sub(r"(?<!\w)[Ss][Dd]\s*\(\s*([xXyY])\s*\)", r"sqrt(Var(\1))", sampled)
    sampled = re.sub(r"(?<!\w)[Cc]orr?\s*\(\s*(?:[xX]\s*,\s*[yY]|[yY]\s*,\s*[xX])\s*\)", " r ", sampled)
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
            inserted(text, [(token.end, "'") for token in uses]), f"{name}_i as its transpose", once=True
        )


def _whole_columns(text: str, scope: Scope) -> Iterator[Edit]:
    """Where e_i(b) is defined, e(b) is the column of its values."""

    def column(found: re.Match[str]) -> str:
        definition = scope.definition(found[1], "i")
        if not definition or not definition.parameters or scope.definition(found[1], ""):
            return found[0]
        return f"{{∑_i {{(I(n))[:,i]*{found[1]}_i{found[2]}}}}}"

    if (edited := re.sub(r"(?<!\w)(\w+)\s*(\([^()]*\))", column, text)) != text:
        yield Edit(edited, "a function without its index as the column of its values")


def _whole(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, with the closing braces of a word that it cuts."""
    while text[start:end].count("{") > text[start:end].count("}") and end < len(text):
        end += 1
    return start, end + (text[:start].endswith("name{") and text[end : end + 1] == "}")


def _bracketed(text: str, fault: Fault, tokens: Sequence[Token]) -> Iterator[Edit]:
    at = next((place for place, token in enumerate(tokens) if token.start == fault.start), None)
    if at is None:
        return
    if fault.kind == "list":
        opener = opener_of(tokens, at, tuple(CLOSERS))
        if opener is not None and (
            not opener or tokens[opener - 1].kind not in ("name", "defined", "call", "bare")
        ):
            for stack, shape in (("hstack", "row"), ("vstack", "column")):
                yield Edit(inserted(text, [(tokens[opener].start, f" {stack}")]), f"a list as a {shape}")
        return
    first = at if fault.kind == "reach" else opener_of(tokens, at, ("/",))
    if first is not None:
        ends = start_of(text, tokens[first + 1]), start_of(text, tokens[term_end(tokens, at)])
        guess = f"{tokens[first].text} as reaching to the end of its term"
        yield Edit(inserted(text, list(zip(ends, "()"))), guess)
