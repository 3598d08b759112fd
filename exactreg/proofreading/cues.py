"""What the words around mathematics say of it. Only English is understood."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from exactreg.proof.language.latex.translation import plain
from exactreg.proofreading.items import Inline, Prose

_MATH = "\ue000"  # Stands for inline mathematics among the words.
_SENTENCE_END = re.compile(
    r"(?<!\b[ie]\.[eg])(?<!\bi\.i\.d)(?<!Assumption)(?<!Assumptions)[.!?](?=\s|$)|\n\s*\n"
)
_CONSEQUENCE = (
    r"then|thus|hence|therefore|so|since|because|gives?|yields?|follows|impl(?:y|ies)|becomes?|note|recall"
    r"|(?<!uppose )(?<!ssume )(?<!that )(?<!if )(?:we|one|you) (?:have|has|gets?|obtains?|finds?|sees?|can)"
)


class Cue(Enum):
    """The last of these words before some mathematics says what it is."""

    NONE = auto()
    ASSUMED = auto()
    SUPPOSED = auto()  # For the sake of one remark.
    SOLVED = auto()
    LET = auto()
    DEFINED = auto()  # Authors also say this of a name that has its usual meaning.
    EXPLAINED = auto()  # As after "where", which may also restate what is known.


_CUES = re.compile(
    rf"""\b(?:(?P<ASSUMED>assum(?:e|es|ed|ing)|suppos(?:e|ing)|assumptions?(?=\s*[:.]|\s+(?:is|that))|impose)
    |(?P<SUPPOSED>if|when|whenever|under|provided|(?<!this\s)(?<!that\s)(?<!our\s)case|hypothes[ie]s|subject\sto|such\sthat|constraints?)
    |(?P<SOLVED>solv(?:e|es|ing)|setting|equating|conditions?|requir(?:e|es|ing)|must|need)
    |(?P<LET>let(?!'|\sus)|letting|redefin(?:e|ing)|(?:write|put|set)(?=\s*(?:{_MATH}|$)))
    |(?P<DEFINED>defin(?:e|ing)|denot(?:e|ing)|introduce)
    |(?P<EXPLAINED>where|with|defined|writing)
    |(?P<NONE>{_CONSEQUENCE.replace(" ", "[ ]")}))\b""",
    re.VERBOSE | re.IGNORECASE,
)
# What every model has, or has no use for.
_USUAL = re.compile(
    r"full.{0,9}rank|invertible|non-?singular|exists?|uncorrelated|independent"
    r"|i\.?i\.?d|homos[ck]edastic|fixed"
    r"|(?:constant|equal|common|same) variance|mean zero|zero mean|linear|regression"
    r"|normal|gaussian|known|observ|data|sample|intercept|positive|familiar|not all|gauss.markov",
    re.IGNORECASE,
)
_SPECIAL = re.compile(
    r"ortho(?:gonal|normal)|cent(?:e?red)|standardi[sz]ed|demeaned|\bnull\b"
    r"|(?:no|without(?: an)?) intercept|origin\b|balanced"
    r"|heteros[ck]edastic|(?<!un)correlated"
    r"|(?:regressors|predictors|columns|covariates) (?:are|have)"
    r" (?:un|mean|zero)|(?:is|are) (?:zero|symmetric|idempotent|diagonal|square|random|binary)|sums? to",
    re.IGNORECASE,
)
_CASE = re.compile(
    r"ortho(?:gonal|normal) (?:design|regressors|predictors|columns|case)|cent(?:e?red|e?ring)"
    r"|standardi[sz]ed|(?:no|without(?: an)?) intercept|origin\b"
    r"|heteros[ck]edastic|correlated errors|special case",
    re.IGNORECASE,
)
_NORMAL = re.compile(
    r"(?:errors?|noise|disturbances?)[^.]{0,40}\b(?:normal|gaussian)"
    r"|(?:normal|gaussian)\S* (?:\S+ )?(?:err|noi|disturb)|normality",
    re.IGNORECASE,
)
_CLOSED = re.compile(r"(?:assuming|if|when\w*|under|provided|case)\b.{3,},", re.IGNORECASE | re.DOTALL)
_NAMED_ITEM = r"\(A\d+\) +([A-Z][a-z ,-]{2,40})\. "
_NAMED_LIST = re.compile(
    rf"\bAssume(?: also)?:\s+(?P<items>(?:{_NAMED_ITEM}[^\n]*(?:\n\s*\n|\s*\Z))+)(?!\(A\d)"
)
_DENIED = re.compile(r"\b(?:not|no|never|without|neither)\b|n't", re.IGNORECASE)


class Sentence(NamedTuple):
    words: str  # With a mark for each piece of mathematics.
    maths: tuple[Inline, ...]

    @property
    def text(self) -> str:
        pieces = iter(self.maths)
        return " ".join(re.sub(_MATH, lambda _: f"${next(pieces).latex}$", self.words).split())

    @property
    def cue(self) -> Cue:
        """For a display that ends the sentence."""
        return cue_of(self.words)

    def cued(self) -> Iterator[tuple[Inline, Cue]]:
        for inline, mark in zip(self.maths, re.finditer(_MATH, self.words)):
            yield inline, cue_of(self.words, mark.start())

    def clauses(self, cue: Cue) -> Iterator[tuple[str, bool]]:
        """The words that follow each cue of this kind, and whether a relation stands among them."""
        ends = [found for found in _CUES.finditer(self.words) if found.lastgroup in (cue.name, "NONE")]
        for found, end in zip(ends, [*(each.start() for each in ends[1:]), len(self.words)]):
            if found.lastgroup == cue.name and not _DENIED.search(self.words[: found.start()][-15:]):
                first, last = self.words.count(_MATH, 0, found.start()), self.words.count(_MATH, 0, end)
                yield self.words[found.start() : end], any(each.relations for each in self.maths[first:last])


def sentences(prose: Prose) -> list[Sentence]:
    """The last one runs into the next display, and may be empty."""
    words = "".join(part.replace(_MATH, "") if isinstance(part, str) else _MATH for part in prose.parts)
    words = _NAMED_LIST.sub(_by_their_names, words)
    maths = iter(part for part in prose.parts if isinstance(part, Inline))
    return [
        Sentence(each, tuple(next(maths) for _ in range(each.count(_MATH))))
        for each in _SENTENCE_END.split(words.rstrip())
    ]


def _by_their_names(found: re.Match[str]) -> str:
    """A bare "Assume:" above "(A1) Full rank. ..." assumes what the items are named for."""
    names = re.findall(_NAMED_ITEM, found["items"])
    return "".join(f"Assume {name}. " for name in names) + found["items"]


def cue_of(words: str, end: int | None = None) -> Cue:
    """A "with" within an assumption belongs to the assumption."""
    clause = ""
    cue, end = Cue.NONE, len(words) if end is None else end
    for found in _CUES.finditer(words, max(0, end - 400), end + 1):
        new = Cue[str(found.lastgroup)]
        if not (new == Cue.EXPLAINED and cue in (Cue.ASSUMED, Cue.SUPPOSED) and found[0] != "where"):
            cue, clause = new, words[found.start() : end]
    # In "Assuming full rank, ...", the comma ends what is assumed.
    if cue in (Cue.ASSUMED, Cue.SUPPOSED) and _CLOSED.fullmatch(clause.rstrip()):
        is_list = clause.rstrip(", \n").endswith(_MATH) and end < len(words)
        return cue if is_list else Cue.NONE
    return cue


def quoted(words: str) -> str:
    text = " ".join(words.replace(_MATH, "...").split())
    return f'"{text[:60].rstrip(" ,:")}{"..." * (len(text) > 60)}"'


def is_special(words: str) -> bool:
    """Whether the words name a case in which more holds than in the model."""
    return bool(_SPECIAL.search(words))


def names_a_case(title: str) -> bool:
    return bool(_CASE.search(title))


def is_harmless(words: str) -> bool:
    """Whether an assumption in words is one of the usual ones, or only sets the scene."""
    is_scene = re.match(r"\w+ (?:now )?(?:that )?(?:we|you|one|I)\b", words)
    return bool(is_scene or _USUAL.search(words)) and not is_special(words)


def says_normal(words: str) -> bool:
    return bool(_NORMAL.search(words)) and not _DENIED.search(words)


_NAMES = r"(?P<names>\$[^$]+\$(?:(?:, | and |, and )\$[^$]+\$){0,6})"
_SIZE = r"[\w{}+\-() ]+"
_SHAPE = rf"\$\(?(?P<rows>{_SIZE}?)(?:\\times|\$ by \$)(?P<columns>{_SIZE})\$"
_WORDS = r"(?:[a-z-]+,? ){0,4}?"
_SHAPED = [
    re.compile(pattern)
    for pattern in (
        rf"{_NAMES}(?:,| is| are| be| denotes?) (?P<before>{_WORDS}){_SHAPE}"
        r"(?P<after>(?: [a-z-]+){0,5})",
        rf"(?P<before>(?:[a-z-]+ )?){_SHAPE} (?P<after>{_WORDS})(?:matrix|vector|matrices|vectors) {_NAMES}",
        rf"(?P<names>\$[^$=]+?)\\in\s*\\math\w+\s*\{{?\s*R\s*\}}?\s*\^\s*(?P<rows>{_SIZE}?)"
        rf"(?:\\times(?P<columns>{_SIZE}))?\$",
        rf"{_NAMES} (?:is|are|be) (?P<before>{_WORDS})"
        r"(?:scalars?|constants?|real numbers?)\b(?! (?:mat|vec))",
        r"(?P<names>\$\\(?:lambda|tau|kappa))\s*(?:(?P<positive>>)|\\geq?)\s*0\$",
        r"\b(?:parameter|multiplier|penalty) (?P<names>\$\\lambda\$)",
        rf"(?P<names>\$\\lambda\$) is {_WORDS}(?:parameter|multiplier)",
        rf"\b(?:any|a|some|every) (?:scalar|constant|real number) {_NAMES}",
    )
]
_PROPERTY = re.compile(
    r"symmetric|idempotent|diagonal|positive(?:.(?:semi)?definite)?(?!.semi)|invertible|full column rank"
    r"|column of the identity"
)
_QUALIFIED = re.compile(rf"{_NAMES} (?:is|are|has|have|be) (?P<words>(?:[a-z-]+,? ?){{1,7}})")
_GENERIC = re.compile(
    rf"\b(?:any|every|arbitrary|candidate) (?:[a-z]+ ){{0,2}}{_NAMES}"
    r"|\$(?P<name>[^$]+)\$ (?:be|is|denotes?) (?:any|an arbitrary|a candidate|some)\b"
)


class Shaped(NamedTuple):
    """A name whose shape the words give. A scalar has no sizes."""

    name: str
    sizes: tuple[str, ...]
    properties: tuple[str, ...]


def shaped(text: str) -> Iterator[Shaped]:
    """As in "$A$ is a symmetric $n \\times n$ matrix". Of something random, the words never say enough."""
    for pattern in _SHAPED:
        for found in pattern.finditer(text):
            parts = found.groupdict()
            words = f"{parts.get('before') or ''} {parts.get('after') or ''}"
            if re.search(r"random|error|noise|\bnot\b|\bnon", words):
                continue
            sizes = [parts["rows"], parts["columns"] or "1"] if "rows" in parts else []
            properties = ["positive"] if parts.get("positive") else _properties(words)
            for name in parts["names"].split("$")[1::2]:
                yield Shaped(name, tuple(re.sub(r"[\s{}()]", "", plain(s)) for s in sizes), tuple(properties))


def _properties(words: str) -> list[str]:
    own = re.split(r"\b(?:or|whose|with|if|not|so|but|then|because|the(?! identity))\b", words)[0]
    return [each.replace("column of the identity", "basis vector") for each in _PROPERTY.findall(own)]


def qualified(text: str) -> Iterator[tuple[str, list[str]]]:
    """As in "$W$ is diagonal", but not after "if"."""
    for found in _QUALIFIED.finditer(text):
        if (properties := _properties(found["words"])) and cue_of(text, found.start()) != Cue.SUPPOSED:
            yield from ((name, properties) for name in found["names"].split("$")[1::2])


def generic(text: str) -> Iterator[str]:
    """The names that are said to stand for anything."""
    for found in _GENERIC.finditer(text):
        yield from [found["name"]] if found["name"] else found["names"].split("$")[1::2]
