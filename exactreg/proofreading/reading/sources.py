"""The files of one set of notes, as tokens. Nothing is read from outside the folder of the first."""

import json
import json.scanner
import os
import re
from bisect import bisect_right
from pathlib import Path

from exactreg.errors import ExactregError
from exactreg.proofreading.reading.markdown import as_latex
from exactreg.proofreading.reading.tokens import PARAGRAPH, Token, tokenize
from exactreg.textfiles import FilePath, read_text

MOST_CHARACTERS = 2_000_000
MOST_NOTEBOOK_BYTES = 50_000_000  # Most of a notebook is pictures.
MOST_FILES = 500

_LATEX = (".tex", ".ltx", ".latex", ".rnw", ".sty")
_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".rmarkdown", ".myst", ".mdx", ".txt")


class NotIncluded(Exception):
    """Says why a file that the notes name is not read."""


class Sources:
    def __init__(self, path: FilePath) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ExactregError(f"The path must be a string or a Path, not {type(path).__name__}.")
        self._name = os.fspath(path)
        # Each file, and those through which it was reached.
        self._including: dict[str, tuple[Path, ...]] = {}
        self._characters = self._files = 0

    @property
    def files(self) -> list[str]:
        return list(self._including)

    def first(self) -> list[Token]:
        if self._name != "-" and Path(self._name).suffix.lower() not in (*_LATEX, *_MARKDOWN, ".ipynb"):
            raise ExactregError(
                f"Cannot proofread {self._name}: give a .tex, .md, .qmd, .Rmd or .ipynb file."
            )
        tokens = self._read(self._name)
        self._including[self._name] = (_real(self._name),)
        return tokens

    def included(self, name: str, by: str, suffix: str) -> list[Token]:
        """The file that `by` names. TeX looks beside the first file, and Quarto beside `by`."""
        folder = os.path.dirname(self._name)
        for base in (folder, os.path.dirname(by)):
            for ending in (suffix, ""):
                file = os.path.normpath(os.path.join(base, name + ending))
                real = _real(file)
                if not real.is_relative_to(_real(folder)):
                    raise NotIncluded(f"{name} lies outside the folder of the notes")
                if real in self._including[by]:
                    raise NotIncluded(f"{name} includes itself")
                if os.path.isfile(real):
                    self._including[file] = (*self._including[by], real)
                    return self._read(file if file != "-" else "./-")
        raise NotIncluded(f"{name} was not found")

    def _read(self, file: str) -> list[Token]:
        suffix = Path(file).suffix.lower()
        text = read_text(file, MOST_NOTEBOOK_BYTES if suffix == ".ipynb" else 4 * MOST_CHARACTERS)
        text = _line_feeds(text)
        cells = _cells(text, file) if suffix == ".ipynb" else [(text, [])]
        self._files += 1
        self._characters += sum(len(source) for source, _ in cells)
        if self._characters > MOST_CHARACTERS or self._files > MOST_FILES:
            raise ExactregError(
                f"{self._name} is too large: the limit is {MOST_CHARACTERS:,} characters "
                f"in {MOST_FILES} files."
            )
        is_markdown = suffix in (*_MARKDOWN, ".ipynb")
        tokens: list[Token] = []
        for source, lines in cells:
            tokens += tokenize(as_latex(source) if is_markdown else source, file, lines)
            if lines:
                tokens.append(Token(PARAGRAPH, file, lines[-1]))
        return tokens


def _real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _line_feeds(text: str) -> str:
    """A line feed for every kind of line end, and nothing on a blank line."""
    return re.sub(r"(?m)^[ \t]+$", "", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))


class _Located(str):
    """A JSON string that knows where it starts."""

    start: int


def _located(text: str, start: int, strict: bool) -> tuple[str, int]:
    value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
    located = _Located(value)
    located.start = start
    return located, end


def _cells(text: str, file: str) -> list[tuple[str, list[int]]]:
    """Each cell of text in a notebook, with the line in the file of each of its lines."""
    decoder = json.JSONDecoder()
    decoder.parse_string = _located  # type: ignore[attr-defined]
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    cells = []
    try:
        for cell in decoder.decode(text)["cells"]:
            parts: list[_Located] = (
                [cell["source"]] if isinstance(cell["source"], _Located) else cell["source"]
            )
            source = _line_feeds("".join(parts))
            if parts and (cell["cell_type"] != "code" or re.match(r"%%(latex|markdown)\b", source)):
                ends = [part for part in parts for _ in range(_line_feeds(part).count("\n"))]
                cells.append((source, [bisect_right(starts, part.start) for part in [*ends, parts[-1]]]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ExactregError(f"{file} is not a Jupyter notebook of format 4.") from None
    return cells
