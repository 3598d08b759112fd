"""A text from lecture notes as plain text, with the habits of notes that have only one reading undone."""

import re

from exactreg.proof.language.guessing.dots import without_dots
from exactreg.proof.language.latex.translation import translated
from exactreg.proof.language.scope import Scope
from exactreg.proof.language.tokens import CALLED

_NAME = r"\w+(?:\{\w+\})?"
_SQUARE = r"\^(?:2|\{2\})"
_ESTIMATE = (
    r"(?<![A-Za-z])(?:\\operatorname\{)?(?:(?P<se>se|SE|s\.\s?e\.?|[Ss][Dd](?=_hat))|(?:[Vv]ar|V|[Cc]ov)(?=_hat))"
    rf"\}}?(?:_hat)?\s*[(\[]\s*(?P<name>{_NAME})\s*(?:\|\s*\w\s*)?[)\]]"
)
_BIAS = (
    r"(?:\\operatorname\{)?[Bb]ias\}?\s*[(\[]\s*"
    r"((?:b|β_hat|β_tilde)(?:_\{?(?:[A-Za-z]{2,}|[λR])\}?)?(_\{?[0-9ij]\}?|))\s*[)\]]"
)
_RANDOM = r"\(\s*((?:[beyYε]|\w_hat)\w*(?:\{\w+\})?)\s*\)"
_REWRITES = (
    # TeX takes one character as a script, so x_iy_i holds two names.
    (r"(\^T|_[ijnt0-9])(?=[^\W\d_])(?![ijkl]|[a-z]{2})", r"\1 "),
    (r"(?<!\w)Id(?![^\W_])", "I"),
    # Some books write a variance as σ²{b}, and its estimate as s²{b}.
    (rf"σ{_SQUARE}\s*{_RANDOM}", r"Var(\1)"),
    (rf"σ\s*\(\s*({_NAME})\s*,\s*({_NAME})\s*\)", r"Cov(\1, \2)"),
    (rf"(?<!\w)s{_SQUARE}\s*{_RANDOM}", r"Var_hat(\1)"),
    (rf"(?<!\w)s\s*{_RANDOM}", r"se(\1)"),
    # Deleted rows, and rows that are numbered above.
    (
        r"\^\{\s*\(\s*-\s*([ijl])\s*\)\s*\}|\^\{\s*-\s*([ijl])\s*\}|_\{\s*\[\s*-?([ijl])\s*\]\s*\}",
        r"_{(\1\2\3)}",
    ),
    (r"\^\{\s*(\(\s*[ijl]\s*\))\s*[T⊤]\s*\}", r"^{\1}'"),
    (r"(?<!\w)x_\{?([jl])\}?\^\{\s*\(\s*i\s*\)\s*\}", r"x_{i\1}"),
    (r"(?<!\w)([xyεew]|y_hat)\^\{\s*\(\s*([ijl])\s*\)\s*\}", r"\1_{\2}"),
    (r"(?<=\w)\^\{\s*\(\s*([ijl])\s*\)\s*\}", r"_{(\1)}"),
    (rf"(?<!\w)(s|S|σ_hat)_\{{\s*(?:\(-?([ijl])\)|-([ijl]))\s*\}}{_SQUARE}", r"\g<1>2_{(\2\3)}"),
    (r"(?<!\w)[xX]_\{\s*([ijl])[\s,]*[·.:]\s*\}", r"x_{\1}"),
    (r"(?<!\w)[xX]_\{\s*[·.:][\s,]*([ijl])\s*\}", r"X[:,\1]"),
    # What only reminds the reader: a shape, a domain, the value of a condition, the data of a likelihood.
    (r"(?<=[^\W\dIJ]|[)\]])_\{[^{}×]+×[^{}×]+\}", " "),
    (r"\\in\s*R(?:\^(?:\{[^{}]*\}|\w))?(?=\s*\})", ""),
    (rf"\|\s*({_NAME})\s*=\s*{_NAME}\s*(?=[)\]])", r"| \1"),
    (r"(?<![A-Za-z])(E|Var)_(?:\{[^{}]*\}|\w)(?=\s*[(\[])", r"\1"),
    (r"(?<!\w)([Ll])\s*\(([^()|;]*)[|;][^()]*\)", r"\1(\2)"),
    (r"∑\s*∑(?=_\{\s*[ijl]\s*≠\s*([ijl])\s*\})", r"∑_{\1} ∑"),
)


def tidied(text: str, scope: Scope) -> str:
    text = _plain(text, scope)
    if not scope.find("t"):
        text = re.sub(r"\^(?:t|\{\s*t\s*\})", "^{T}", text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if scope.model == "standard":  # All of X is fixed, so a row of it is too.
        text = re.sub(r"\|\s*[xX]_\{?[ijl]\}?\s*(?=[)\]])", "| X", text)
    if not scope.find("Bias") and not scope.find("bias"):
        text = re.sub(_BIAS, r"{E(\1) - β\2}", text)
    text = re.sub(_ESTIMATE, lambda found: _estimate(found, scope), text)
    return without_dots(text, "" if scope.ranges else scope.letters)


def _plain(text: str, scope: Scope) -> str:
    """Without LaTeX, but for the marks that keep an unknown word whole. In notes, ~ is a space."""
    if "\\sim" in text or not re.search(r"~\s*(?:N|t|F|chi2|Beta)\s*[(_]", text):
        text = text.replace("~", " ")
    translation = translated(text)

    def marked(found: re.Match[str]) -> str:
        end = translation.span(*found.span())[1]
        is_marked = end in translation.words or end in translation.operators
        is_known = found[0] in CALLED or (found[0][1:] and scope.find(found[0]))
        return f"\\operatorname{{{found[0]}}}" if is_marked and not is_known else found[0]

    plain = re.sub(r"(?<![\w\\])[A-Za-z]+", marked, translation.text) if translation.origins else text
    return " ".join(plain.split())


def _estimate(found: re.Match[str], scope: Scope) -> str:
    """A standard error or an estimated variance is a name, not a function."""
    if scope.definitions.get(found["se"] or ""):
        return found[0]
    return f" {'se' if found['se'] else 'Var_hat'}_{{{re.sub('[_{}]', '', found['name'])}}} "
