"""A book's notation: what can be chosen, and how the choices are read."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import update_wrapper
from types import MappingProxyType
from typing import Literal, cast

from exactreg.document.expressions import Accent, Expression, Script, Symbol
from exactreg.errors import ExactregError, require_choice, suggestion

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon eps zeta eta theta iota kappa lambda lam mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεεζηθικλλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", strict=True))
# What `names` can rename, with the letters that are printed by default.
USUAL = {
    **{name: name.upper() for name in ("rss", "ess", "tss")},
    **{name: GREEK.get(name, name) for name in ("X", "y", "beta", "eps", "e", "H", "M", "n", "sigma")},
    "s2": "s",
}
# These carry accents or powers of their own, as in ŷ and σ², so only another letter can stand for them.
_PLAIN = ("X", "y", "beta", "n", "sigma")
_RESERVED = {"I": "the identity matrix", "E": "a mean", "F": "the F statistic", "t": "the t statistic"}
_NAME = re.compile(r"([^\W\d_]+?)(?:_?(hat|bar|tilde))?(?:_([^\W_]+))?(\^?2|²)?")
_ACCENTS = str.maketrans({"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"})
_COLUMNS = re.compile(r"([A-Za-z])(\+1)?")
_LONGEST_NAME = 30
_LARGEST_FILE = 100_000


@dataclass(frozen=True)
class Notation:
    """How a course writes regression. Any result takes it in `styled(notation=...)`.

    transpose: "prime" or "T".
    bold: whether vectors and matrices are bold.
    estimator: "b" or "betahat".
    columns: the number of columns of X, as a letter such as "k", or a letter plus one such as "p+1".
    names: new names for rss, ess, tss, s2, X, y, beta, eps, e, H, M, n and sigma.
    """

    transpose: Literal["prime", "T"] = "prime"
    bold: bool = False
    estimator: Literal["b", "betahat"] = "b"
    columns: str = "k"
    names: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        require_choice("transpose", self.transpose, ("prime", "T"))
        require_choice("estimator", self.estimator, ("b", "betahat"))
        if not isinstance(self.bold, bool):
            raise ExactregError(f"bold is true or false, not {self.bold!r}.")
        if not isinstance(self.columns, str) or not _COLUMNS.fullmatch(self.columns.replace(" ", "")):
            raise ExactregError(
                f'columns is a letter, or a letter plus one, as in "k" or "p+1", not {self.columns!r}.'
            )
        if not isinstance(self.names, Mapping):
            raise ExactregError(
                f'names maps a name to what is printed, as in {{"rss": "SSE"}}, not {self.names!r}.'
            )
        object.__setattr__(self, "names", MappingProxyType(_checked_names(self.names)))
        self._require_distinct()

    def __new__(cls, *values: object, **settings: object) -> Notation:
        keys = [each.name for each in fields(cls)]
        for key in settings:
            if key not in keys:
                raise ExactregError(f"A notation has no key {key!r}. Its keys are {', '.join(keys)}.")
        return super().__new__(cls)

    def __reduce__(self) -> tuple[object, ...]:
        return Notation, (self.transpose, self.bold, self.estimator, self.columns, dict(self.names))

    def __repr__(self) -> str:
        settings = vars(self) | {"names": dict(self.names)}
        return f"Notation({', '.join(f'{key}={value!r}' for key, value in settings.items())})"

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Notation:
        """The notation in a TOML file, whose keys are the arguments of this class."""
        import tomllib

        from exactreg.textfiles import read_text

        text = read_text(path, _LARGEST_FILE)
        try:
            return cls(**tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ExactregError(f"The notation '{path}' is not valid TOML: {error}.") from None
        except ExactregError as error:
            raise ExactregError(f"In the notation '{path}': {error}") from None

    def _symbols(self) -> dict[str, Expression]:
        """What is printed for each name, for the estimator and for the letter in the number of columns."""
        symbols = {
            name: _symbol(self.names.get(name, name if name == "s2" else USUAL[name])) for name in USUAL
        }
        beta = cast(Symbol, symbols["beta"]).letters
        estimator = Symbol(beta, accent="hat") if self.estimator == "betahat" else Symbol("b")
        return symbols | {"estimator": estimator, "columns": Symbol(self.columns.strip()[0])}

    def _require_distinct(self) -> None:
        meanings: dict[object, str] = {Symbol(letter): meaning for letter, meaning in _RESERVED.items()}
        for name, symbol in self._symbols().items():
            stem = symbol.base if isinstance(symbol, Script) and symbol.lower is None else symbol
            if (other := meanings.setdefault(stem, name)) != name:
                shown = self.names.get(name) or self.names.get(other) or getattr(self, name)
                raise ExactregError(
                    f"This notation has a clash: {shown} would stand for both {other} and {name}. "
                    "Choose another name, or rename both."
                )


update_wrapper(Notation.__new__, Notation.__init__)  # So that help() shows the keys.


def _checked_names(given: Mapping[str, str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for key, text in given.items():
        name = key.lower() if key in ("RSS", "ESS", "TSS") else "eps" if key == "epsilon" else key
        if name not in USUAL:
            setting = {"b": "estimator", "k": "columns"}.get(name, name)
            is_setting = setting in (each.name for each in fields(Notation))
            advice = f"Set {setting} outside names." if is_setting else suggestion(str(key), USUAL)
            raise ExactregError(f"names cannot rename {key!r}. {advice}")
        if name in names:
            raise ExactregError(f"names gives {name} twice.")
        if isinstance(text, str):  # A û is a uhat.
            text = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_ACCENTS))
        is_short = isinstance(text, str) and len(text) <= _LONGEST_NAME
        if not is_short or not (parts := _NAME.fullmatch(text.strip())) or (parts[4] and name != "s2"):
            raise ExactregError(
                f"{key} cannot be named {text!r}. Give a letter or a word, as in P, SSE, uhat or SS_res."
            )
        symbol = _symbol(text.strip())
        is_letter = isinstance(symbol, Symbol) and len(symbol.letters) == 1 and not symbol.accent
        if name in _PLAIN and not is_letter:
            raise ExactregError(f"{key} can only be named by one Latin or Greek letter, not {text!r}.")
        names[name] = text.strip()
    return names


def _symbol(text: str) -> Expression:
    parts = _NAME.fullmatch(text)
    assert parts is not None
    letters, accent, label, square = parts.groups()
    symbol: Expression = Symbol(GREEK.get(letters, letters), accent=cast(Accent | None, accent))
    symbol = symbol.sub(Symbol(GREEK.get(label, label))) if label else symbol
    return symbol**2 if square else symbol


def notation_of(given: object) -> Notation:
    """A notation as `styled` takes it: itself, or the path of its file."""
    if isinstance(given, str | os.PathLike):
        return Notation.read(given)
    if not isinstance(given, Notation):
        raise ExactregError(
            f"notation is an er.Notation or the path of a TOML file, not {type(given).__name__}."
        )
    return given
