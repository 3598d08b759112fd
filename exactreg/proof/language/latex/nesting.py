r"""The part of translating LaTeX that follows its nesting: groups, arguments, scripts and matrices.

A name keeps its accents and word superscripts: \hat{\beta}_1^{OLS} becomes β_hat_OLS_1. Plain text passes
through unchanged, and so does an unknown command, which the tokenizer then refuses.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from exactreg.proof.language.latex import commands

# A character, and the start and end of its source.
Cell = tuple[str, int, int]

_MAX_DEPTH = 130
_TRANSPOSE = r"(?:[T⊤⊺']|tr|\\T|\\transpose)"
_MARKS = {"*": "star", "∗": "star", "**": "star_star", "∗∗": "star_star", "⊥": "perp"}
# After these, a subscript is a list and braces hold an argument.
_TAKES_LIST = r"(?:min|max|sum|mean|ones|[FOΣ])$"
_TAKES_BRACES = r"(?:log|ln|exp|abs|norm|sqrt|det|tr|trace|rank|[Vv]ar|[Cc]o(?:v|rr?)|SD|sd|diff|√)\s*$"


class TooDeepError(Exception):
    pass


@dataclass
class _Atom:
    """What scripts attach to. A script starts with its ^ or _, unless it is a prime."""

    cells: list[Cell]
    is_name: bool = False
    scripts: list[list[Cell]] = field(default_factory=list)

    @property
    def is_space(self) -> bool:
        return not self.scripts and not _text(self.cells).strip()


def _text(cells: Iterable[Cell]) -> str:
    return "".join(cell[0] for cell in cells)


def _made(text: str, start: int, end: int) -> list[Cell]:
    return [(character, start, end) for character in text]


def _like(text: str, cells: Sequence[Cell]) -> list[Cell]:
    return _made(text, min(cell[1] for cell in cells), max(cell[2] for cell in cells))


def _content(script: Sequence[Cell]) -> str:
    return re.sub(r"[\s{}]", "", _text(script[1:]))


def _solid(atoms: Iterable[_Atom]) -> list[_Atom]:
    return [atom for atom in atoms if not atom.is_space]


def _label(base: str, superscript: str) -> str | None:
    """What a superscript adds to a name, if it is no exponent."""
    if re.fullmatch(r"\([0-9]\)", superscript):
        return f"sup{superscript[1]}"
    is_word = re.fullmatch(
        "[A-Za-z]{3,}[0-9]?|(?!T)[A-Z]{2}[0-9]?|ls|_[a-z]{2}", superscript
    ) and not re.search("(?<![a-z])e$", base)
    return superscript.lstrip("_") if is_word else _MARKS.get(superscript)


def _subscript(script: list[Cell], before: str) -> list[Cell]:
    """That of a name. One that holds names, as in M_{X_1}, becomes a single word."""
    content = _content(script)
    if re.fullmatch(r"([ijl]),?(?:\(-?\1\)|-\1|\[-?\1\])", content):  # Row i, from a fit without it.
        return _like(f"_loo_{{{content[0]}}}", script)
    if content in _MARKS:
        return _like(f"_{_MARKS[content]} ", script)
    if script[1][0] != "{" or not re.fullmatch(r"[^\W_][\w,]*", content):
        return script
    if "," in content and re.search(_TAKES_LIST, before):
        return script
    return _like(f"_{{{re.sub('[_,]', '', content)}}}", script)


def _superscript(script: list[Cell]) -> list[Cell]:
    content = _content(script) if script[0][0] == "^" else ""
    if re.fullmatch(_TRANSPOSE, content) and len(script) > 2:
        return _like("^{T}", script)
    if re.fullmatch(rf"{_TRANSPOSE}\^?-1|-1\^?{_TRANSPOSE}|-{_TRANSPOSE}", content):
        return _like("^{-T}", script)
    return script


def _written(atoms: Iterable[_Atom]) -> list[Cell]:
    cells: list[Cell] = []
    is_closed = False  # Whether a name from a command has just ended, which no letter may continue.
    for atom in atoms:
        cells += _like(" ", cells[-1:]) if is_closed and atom.cells[0][0].isalpha() else []
        is_closed = atom.is_name and len(atom.cells) > 1 and not atom.scripts
        cells += atom.cells
        scripts = list(map(_superscript, atom.scripts))
        cells += _name_scripts(scripts, _text(cells[-6:])) if atom.is_name else _joined(scripts)
    return cells


def _joined(parts: Iterable[list[Cell]]) -> list[Cell]:
    return [cell for part in parts for cell in part]


def _name_scripts(scripts: Sequence[list[Cell]], before: str) -> list[Cell]:
    """Labels, then the subscript, then powers and primes."""
    labels, lower, upper = (list[list[Cell]]() for _ in range(3))
    for script in scripts:
        is_limit = re.search("(?:sum|Σ)$", before)
        if script[0][0] == "_":
            lower.append(_subscript(script, before))
            # G^{-1}_{jj} has two readings, and is left to be refused.
            if upper and before[-1:].isupper() and re.fullmatch("[ijl],?[ijl]", _content(script)):
                return _joined(scripts)
        elif script[0][0] == "^" and not is_limit and (label := _label(before[-2:], _content(script))):
            labels.append(_like(f"_{label}", script))
        else:
            upper.append(script)
    cells = _joined([*labels, *lower, *upper])
    return cells + _like(" ", cells[-1:]) if labels else cells


class Reader:
    """`words` and `operators` gather the places where a word, or a letter that is set as a function, ends."""

    def __init__(self, source: str) -> None:
        self.source, self.at, self.depth = source, 0, 0
        self.words: set[int] = set()
        self.operators: set[int] = set()

    def cells(self) -> list[Cell]:
        return _written(self._sequence("$^"))

    def _match(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.source, self.at)

    def _skip(self, pattern: str) -> re.Match[str] | None:
        if found := self._match(pattern):
            self.at = found.end()
        return found

    def _sequence(self, stop: str) -> list[_Atom]:
        atoms: list[_Atom] = []
        top: list[_Atom] | None = None
        start, end = self.at, re.compile(stop)
        while self.at < len(self.source) and not end.match(self.source, self.at):
            if top is None and self._skip(r"\\over(?![A-Za-z])"):
                top, atoms = atoms, []
            elif not self._attach(atoms):
                atoms += self._atoms(stop, _text(_joined(atom.cells[-9:] for atom in atoms[-4:])))
        return atoms if top is None else [self._fraction(top, atoms, start)]

    def _attach(self, atoms: list[_Atom]) -> bool:
        """Give the script that comes next to the last atom."""
        start = self.at
        if self.source[start] not in "^_'":
            return False
        last = len(atoms) - 1
        while last >= 0 and atoms[last].is_space:
            last -= 1
        if last < 0:
            return False
        script = _made(self.source[start], start, start + 1)
        self.at += 1
        if script[0][0] != "'":
            if self._skip(r"\s*\{\s*\}"):  # An empty script only ends the one before it.
                atoms.append(_Atom(_like(" ", script)))
                return True
            if self._match(r"\s*(?:\{|\\[A-Za-z])"):
                inner = _written(self._argument() or [])
                if script[0][0] == "^" and atoms[last].is_name and self._is_short_word(inner):
                    inner = [*_like("_", script), *inner]  # It is a label, and no product in an exponent.
                script += [*_like("{", script), *inner, *_made("}", self.at - 1, self.at)]
            elif self._skip(r"\s*(?:[^\W_]|\*)"):
                script += _made(self.source[self.at - 1], self.at - 1, self.at)
            else:
                self.at = start
                return False
        del atoms[last + 1 :]
        atoms[last].scripts.append(script)
        return True

    def _is_short_word(self, cells: Sequence[Cell]) -> bool:
        r"""Two small letters that are set as a word, as in \text{iv}."""
        letters = [cell for cell in cells if cell[0].strip()]
        return bool(re.fullmatch("(?!tr)[a-z]{2}", _text(letters))) and letters[-1][2] in self.words

    def _argument(self) -> list[_Atom] | None:
        """A group, a command or a character."""
        if not self._skip(r"\s*(?=[{\\]|[^\W_])"):
            return None
        if not self._skip(r"\{"):
            return self._atoms(r"\}", "")
        atoms = self._deeper(r"\}")
        if not self._skip(r"\}"):
            atoms.append(_Atom(_made("{", self.at - 1, self.at)))  # It stays unbalanced, and is refused.
        return atoms

    def _deeper(self, stop: str) -> list[_Atom]:
        self._enter()
        atoms = self._sequence(stop)
        self.depth -= 1
        return atoms

    def _enter(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise TooDeepError

    def _atoms(self, stop: str, before: str) -> list[_Atom]:
        start = self.at
        if command := self._skip(r"(?s)\\(top|[A-Za-z]+|.)"):
            self._enter()
            atoms = self._command(command[1], start, stop)
            self.depth -= 1
            return atoms
        self.at += 1
        character = self.source[start]
        if character == "{":
            return self._group(start, before)
        return [_Atom([(character, start, self.at)], character.isalpha())]

    def _group(self, start: int, before: str) -> list[_Atom]:
        """Braces are brackets, unless they only bound a font or hold one name."""
        switch = self._match(r"\s*\\([A-Za-z]+)")
        atoms = self._deeper(r"\}")
        closer = _made("}", self.at - 1, self.at) if self._skip(r"\}") else []
        solid = _solid(atoms)
        if closer and not re.search(_TAKES_BRACES, before):
            if switch and switch[1] in commands.SWITCHES:
                return atoms
            if not solid:
                return [_Atom(_like(" ", closer))]
            is_name = len(solid) == 1 and solid[0].is_name
            if is_name and all(script[0][0] == "_" for script in solid[0].scripts):
                return [_Atom(_made(" ", start, start + 1)), *solid]
        return [_Atom([("{", start, start + 1), *_written(atoms), *closer])]

    def _command(self, name: str, start: int, stop: str) -> list[_Atom]:
        def made(text: str) -> list[Cell]:
            return _made(text, start, start + len(name) + 1)

        if name in commands.LETTERS:
            return [_Atom(made(" " + commands.LETTERS[name]), True)]
        if name in commands.SIGNS:
            return [_Atom(made(" " + commands.SIGNS[name]))]
        if name in commands.OPERATORS:
            return [_Atom(made(f" {name}")), _Atom(made(" "))]
        if name in commands.SIZES or name in commands.SPACES:
            self._skip(r"\s*\." if name in ("left", "right") else "")
            return [_Atom(made(" "))]
        after = self.at
        if (atoms := self._with_arguments(name, start, stop)) is not None:
            return atoms
        # What follows is refused with the command, so it is not read a second time.
        rest = [(character, at, at + 1) for at, character in enumerate(self.source[after : self.at], after)]
        return [_Atom(made(f"\\{name}") + rest), *([_Atom(made(" "))] if name.isalpha() and not rest else [])]

    def _with_arguments(self, name: str, start: int, stop: str) -> list[_Atom] | None:
        if name in commands.FONTS:
            self._skip(r"\*" if name == "operatorname" else "")
            atoms = self._deeper(stop) if name in commands.SWITCHES else self._argument()
            return None if atoms is None else self._in_font(name, atoms, start)
        if name == "begin":
            return self._matrix(start)
        if name == "sqrt":
            atoms = self._argument()
            inner = [] if atoms is None else self._wrapped("{", atoms, "}", start)
            return [_Atom(_made(" √", start, start + 5) + inner)]
        takes_two = name in commands.FRACTIONS or name == "underset"
        if not (takes_two or name in commands.ACCENTS or name in commands.FENCES or name == "substack"):
            return None
        first = self._argument()
        if not first or not _solid(first):
            return None
        if name in commands.ACCENTS:
            return self._accented(commands.ACCENTS[name], _solid(first), start)
        if name in commands.FENCES:
            fence = commands.FENCES[name]
            return [_Atom(self._wrapped(f" {fence}", first, fence, start))]
        if name == "substack":
            return [_Atom(_like(",", each.cells)) if _text(each.cells) == "\\\\" else each for each in first]
        if not (second := self._argument()):
            return None
        if name != "underset":
            return [self._fraction(first, second, start)]
        is_optimum = re.fullmatch(r"\s*arg\s*m(?:in|ax)\s*", _text(_written(second)))
        return [_Atom(_written(second) + self._wrapped("_{", first, "}", start))] if is_optimum else None

    def _wrapped(self, opener: str, atoms: Iterable[_Atom], closer: str, start: int) -> list[Cell]:
        return [*_made(opener, start, start + 1), *_written(atoms), *_made(closer, self.at - 1, self.at)]

    def _in_font(self, font: str, atoms: list[_Atom], start: int) -> list[_Atom]:
        atoms = [atom for atom in atoms if _text(atom.cells) != "$" or atom.scripts]
        space, solid = _Atom(_made(" ", start, start + 1)), _solid(atoms)
        if not solid:
            return [space]
        letters = _text(_joined(atom.cells for atom in solid))
        if font in commands.BOLD and letters in ("1", "11"):
            return [_Atom(_like(" ones", atom.cells), False, atom.scripts) for atom in solid]
        if font in ("operatorname", "mathrm") and letters.isalpha():
            atoms = solid
        end = solid[-1].cells[-1][2]
        if len(letters) > 1 and letters.isalpha() and font in commands.WORDS:
            self.words.add(end)
        is_operator = font == "operatorname" or (font == "mathbb" and letters in "CNPRV")
        if len(letters) == 1 and is_operator and self._match(r"\s*(?:\\left)?[(\[]"):
            self.operators.add(end)
        return [space, *atoms, *([space] if self._match(r"[^\W\d_]") else [])]

    def _accented(self, accent: str, atoms: list[_Atom], start: int) -> list[_Atom] | None:
        *first, last = atoms
        contents = [_text(script[:1]) + _content(script) for atom in atoms for script in atom.scripts]
        if not all(atom.is_name for atom in atoms):
            return None
        if accent == "bar" and (first or "^2" in contents) and len(atoms) <= 3:  # The mean of a product.
            letters = _text(_joined(atom.cells for atom in atoms))
            is_power = all(re.fullmatch(r"\^[0-9]", each) for each in contents)
            if is_power and re.fullmatch("[xyzXYZuew]+", letters) and letters != "R":
                index = _made("_i", start, self.at)
                cells = _joined([*a.cells, *index, *_joined(a.scripts), *_like(" ", index)] for a in atoms)
                return [_Atom([*_like(" mean(", index), *cells, *_like(")", index)])]
        if any(atom.scripts for atom in first):
            return None
        name = _text(_joined(atom.cells for atom in atoms)).replace(" ", "")
        if first:
            self.words.add(self.at)
        return [_Atom(_made(f" {name}_{accent}", start, self.at), True, last.scripts)]

    def _fraction(self, top: list[_Atom], bottom: list[_Atom], start: int) -> _Atom:
        """In dQ/da each d is a differential, which the tokenizer takes back if a d is declared."""
        above, below = _solid(top), _solid(bottom)
        has_ds = above and below[1:] and all(_text(each[0].cells) == "d" for each in (above, below))
        if has_ds and not below[0].scripts and all(script[0][0] == "^" for script in above[0].scripts):
            sign = " ⅆ" if above[1:] else " ∂"
            for atom in (above[0], *(each for each in below if _text(each.cells) == "d")):
                atom.cells, atom.is_name = _like(sign, atom.cells), False
        return _Atom(self._wrapped(" \\frac{", top, "}", start) + self._wrapped("{", bottom, "}", start))

    def _matrix(self, start: int) -> list[_Atom] | None:
        opening = self._skip(r"\s*\{(\w+)\*?\}")
        if not opening or opening[1] not in commands.MATRICES:
            return None
        self._skip(r"\s*\{(?:[^{}]|\{[^{}]*\})*\}" if opening[1] == "array" else r"(?:\[[lcr]\])?")
        rows: list[list[list[Cell]]] = [[]]
        while True:
            rows[-1].append(_written(self._deeper(r"&|\\\\|\\cr(?![a-z])|\\end(?![a-z])")))
            if self._skip(r"\\\\(?:\[[-\d. ]+[a-z]{2}\])?|\\cr"):
                rows.append([])
            elif not self._skip("&"):
                break
        if not self._skip(rf"\\end\s*\{{{opening[1]}\*?\}}"):
            return None
        rows = [row for row in rows if row[1:] or _text(row[0]).strip()]
        if not rows:
            return None

        def call(name: str, parts: Sequence[list[Cell]]) -> list[Cell]:
            listed = _joined([*_made(",", start, start + 1), *part] for part in parts)[1:]
            return [*_made(f" {name}(", start, opening.end()), *listed, *_made(")", self.at - 1, self.at)]

        lines = [call("hstack", row) if row[1:] or not rows[1:] else row[0] for row in rows]
        cells = call("vstack", lines) if lines[1:] else lines[0]
        return [_Atom(call("det", [cells]) if opening[1] == "vmatrix" else cells)]
