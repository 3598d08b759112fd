"""Documents, and the printing methods that they share with every result."""

from __future__ import annotations

import copy
import functools
import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import MethodType
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar, cast

from exactreg.document.blocks import Block, Inline, Json, Styled, resolved
from exactreg.document.expressions import Node
from exactreg.document.figures import Style
from exactreg.errors import ExactregError, checks_flags, require_choice, whole_number
from exactreg.numbers.precision import MAX_DIGITS
from exactreg.progress import digits_progress

if TYPE_CHECKING:
    from exactreg.document.notation import Notation
    from exactreg.document.writer import Writer

_T = TypeVar("_T")
FORMATS = ("text", "json", "latex", "markdown", "html")
NotationSource: TypeAlias = "Notation | str | os.PathLike[str] | None"
# The notation of a styled result while it writes other documents, such as the questions in Moodle's XML.
_INHERITED: ContextVar[Notation | None] = ContextVar("notation", default=None)


class Printable:
    """Gives a result text, LaTeX, Markdown, HTML and JSON forms, and a display in notebooks."""

    __slots__ = ()

    def _document(self) -> Document:
        """The usual report. It is imported here, when it is first needed."""
        raise NotImplementedError

    @checks_flags
    def styled(
        self, digits: int | None = None, fractions: bool | None = None, notation: NotationSource = None
    ) -> StyledResult:
        """This with other significant digits, with every rational as a fraction, or in a book's notation."""
        return StyledResult(self, _settings(digits, fractions, notation))

    @checks_flags
    def render(self, format: str = "text", standalone: bool = False, slides: bool = False) -> str:
        """This as text, json, latex, markdown or html. `standalone` makes LaTeX and HTML whole files."""
        require_choice("format", format, FORMATS)
        return self._document()._write(format, standalone, slides)

    @checks_flags
    def save(self, path: str | os.PathLike[str], slides: bool = False) -> None:
        """Write a .txt, .json, .md, .html, .tex, .pdf or .docx file. The extension sets the format.

        With `slides`, a .tex or .pdf file holds beamer frames.
        """
        from exactreg.document.files import save

        save(path, lambda format: self._document()._write(format, True, slides))

    def to_latex(self, standalone: bool = False, slides: bool = False) -> str:
        """A fragment for `\\input`, or with `standalone` or `slides` a file that pdflatex compiles."""
        return self.render("latex", standalone, slides)

    def to_markdown(self) -> str:
        """Markdown with `$` mathematics, as Jupyter and Quarto read it."""
        return self.render("markdown")

    def to_html(self, standalone: bool = False) -> str:
        """HTML with MathML, which displays offline."""
        return self.render("html", standalone)

    def to_json(self) -> str:
        """The figures as JSON text."""
        return self.render("json")

    def __str__(self) -> str:
        return self.render()

    __repr__ = __str__
    _repr_html_ = to_html
    _repr_markdown_ = to_markdown


class Document(Printable, Node):
    """`data` is what JSON shows: nested dicts, lists, strings and numbers, or a function giving them."""

    _is_frozen = True
    title: Inline
    blocks: Sequence[Block]
    data: Json | Callable[[], Json] = None
    style: Style = Style()

    @checks_flags
    def styled(  # type: ignore[override]
        self, digits: int | None = None, fractions: bool | None = None, notation: NotationSource = None
    ) -> Self:
        """The same document with other significant digits, every rational as a fraction, or a notation."""
        changed = copy.copy(self)
        vars(changed)["style"] = self.style._replace(**_settings(digits, fractions, notation))
        return changed

    def in_notation(self) -> Document:
        """The document as it is printed, with its notation and those of its parts applied."""
        notation = self.style.notation or _INHERITED.get()
        blocks: Sequence[Block] = resolved(self.blocks, self.style)
        if notation is None and not any(isinstance(block, Styled) for block in blocks):
            return Document(self.title, blocks, self.data, self.style)
        from exactreg.document.renaming import rewritten

        title, blocks = rewritten(self.title, blocks, notation)
        return Document(title, blocks, self.data, self.style._replace(notation=None))

    def figures(self) -> Json:
        """What JSON shows: the data, or else the text."""
        data = self.data() if callable(self.data) else self.data
        return {"text": str(self)} if data is None else data

    def fields(self) -> dict[str, Json]:
        """The figures of a document whose data have names, for another document to add to."""
        figures = self.figures()
        if not isinstance(figures, Mapping):
            raise TypeError(f"The data of this document are a {type(figures).__name__}, without names")
        return dict(figures)

    def _document(self) -> Document:
        return self

    def _write(self, format: str, standalone: bool, slides: bool = False) -> str:
        if slides and format != "latex":
            raise ExactregError("Slides are made in LaTeX only. Save them as .tex or .pdf.")
        if format == "json":
            from exactreg.document.json_text import json_text  # Most commands start sooner without it.

            with _inheriting(self.style.notation), digits_progress(self.style.digits):
                return json_text(self.figures(), self.style)
        shown = self.in_notation()
        writer = _writer("slides" if slides else format)(shown.style, standalone)
        with digits_progress(shown.style.digits):
            return writer.write(shown.title, shown.blocks)


class StyledResult(Printable):
    """Stands for a result, with all its members. Whatever they give that prints has the same style."""

    def __init__(self, result: Printable, settings: Mapping[str, Any]) -> None:
        if isinstance(result, StyledResult):
            result, settings = result._result, {**result._settings, **settings}
        self._result: Any = result
        self._settings: Mapping[str, Any] = settings

    def _document(self) -> Document:
        document: Document = self._result._document()
        return document.styled(**self._settings)

    @checks_flags
    def save(self, path: str | os.PathLike[str], slides: bool = False) -> None:
        """As the result's own, which may know more formats than a document does."""
        from exactreg.document.files import EXTENSIONS

        is_document = os.path.splitext(path)[1].lower() in EXTENSIONS
        (super().save if is_document else self.__getattr__("save"))(path, slides)

    def _passed_on(self, value: object) -> Any:
        return value.styled(**self._settings) if isinstance(value, Printable) else value

    def __getattr__(self, name: str) -> Any:
        if name == "__array__":
            return self._result.__array__
        if name.startswith("__") or "_result" not in vars(self):
            raise AttributeError(name)
        if name in ("blocks", "figures", "fields", "style", "title") and not hasattr(self._result, name):
            return getattr(self._document(), name)
        member = getattr(self._result, name)
        if not isinstance(member, MethodType):
            return self._passed_on(member)

        @functools.wraps(member)
        def method(*arguments: object, **options: object) -> object:
            with _inheriting(self._settings.get("notation")):
                value = member(*map(unstyled, arguments), **options)
            # What the call itself asks for, as in summary(digits=3), stands.
            asked = inspect.signature(member).bind(*arguments, **options).arguments
            settings = {key: each for key, each in self._settings.items() if asked.get(key) is None}
            return value.styled(**settings) if isinstance(value, Printable) else value

        return method

    def __dir__(self) -> Iterable[str]:
        return dir(self._result)

    def __bool__(self) -> bool:
        return bool(self._result)

    def __len__(self) -> int:
        return len(self._result)

    def __contains__(self, item: object) -> bool:
        return unstyled(item) in self._result

    def __iter__(self) -> Iterator[Any]:
        return map(self._passed_on, self._result)

    def __getitem__(self, key: object) -> Any:
        found = self._result[key]
        is_slice = isinstance(key, slice) and type(found) in (tuple, list)
        return type(found)(map(self._passed_on, found)) if is_slice else self._passed_on(found)


def unstyled(value: _T) -> _T:
    return cast(_T, value._result) if isinstance(value, StyledResult) else value


def in_style_of(results: Iterable[object], value: _T) -> _T:
    """What a function made from these results, in the style of the first that has one."""
    styled = next((each for each in results if isinstance(each, StyledResult)), None)
    return cast(_T, styled._passed_on(value)) if styled is not None else value


def _settings(digits: int | None, fractions: bool | None, notation: NotationSource) -> dict[str, Any]:
    """The fields of a Style that were given, checked."""
    settings: dict[str, Any] = {} if fractions is None else {"fractions": fractions}
    if digits is not None:
        settings["digits"] = whole_number("digits", digits, 1, MAX_DIGITS)
    if notation is not None:
        from exactreg.document.notation import notation_of

        settings["notation"] = notation_of(notation)
    return settings


@contextmanager
def _inheriting(notation: Notation | None) -> Iterator[None]:
    token = _INHERITED.set(notation or _INHERITED.get())
    try:
        yield
    finally:
        _INHERITED.reset(token)


def _writer(format: str) -> type[Writer]:
    """Each writer is imported on first use, to keep the command's start quick."""
    if format == "text":
        from exactreg.document.text import TextWriter

        return TextWriter
    if format == "latex":
        from exactreg.document.latex import LatexWriter

        return LatexWriter
    if format == "slides":
        from exactreg.document.slides import SlideWriter

        return SlideWriter
    if format == "word":
        from exactreg.document.word import WordWriter

        return WordWriter
    if format == "markdown":
        from exactreg.document.markdown import MarkdownWriter

        return MarkdownWriter
    from exactreg.document.html import HtmlWriter

    return HtmlWriter
