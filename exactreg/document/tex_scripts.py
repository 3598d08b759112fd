"""Letters outside the Latin fonts, in a LaTeX file that every engine compiles.

pdfTeX sets Cyrillic and Greek. XeTeX and LuaTeX set any script for which the machine has a font.
What is left is spelt as its code point.
"""

import re
import unicodedata
from itertools import groupby

from exactreg.document.characters import has_right_to_left
from exactreg.document.tex_characters import latin_or_math

# The AMS's Cyrillic fonts are in every TeX. These are their letters by position, and their names there.
_AMS_FIRST = "ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя"
_AMS_FIRST_NAMES = (
    "Nj Lj Dzh Ze Iroman Ye Dj Tsoft nj lj dzh ze iroman ye dj tsoft "
    "Yu Zhe Ishort Yo Izhitsa Fita Zelo Ya yu zhe ishort yo izhitsa fita zelo ya"
)
_AMS_LATIN = "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ"
_AMS = {
    **dict(zip(_AMS_FIRST, enumerate(_AMS_FIRST_NAMES.split()), strict=True)),
    **{letter: (at, chr(at)) for at, letter in enumerate(_AMS_LATIN, 65)},
    **{letter: (at, chr(at)) for at, letter in enumerate(_AMS_LATIN.lower(), 97)},
    "Ь": (94, "Soft"),
    "Ъ": (95, "Hard"),
    "ь": (126, "soft"),
    "ъ": (127, "hard"),
}
_AMS_ACCENTS = {"\u0308": 32, "\u0306": 64, "\u0301": 38}
_AMS_LETTERS = {*_AMS, *"ЇїЎўЃѓЌќ"}
# The encodings that pdfTeX uses where they are installed, and the letters of each.
_ENCODINGS = {
    "Cyrillic": ("T2A", re.compile("[ЁЂЄ-ЋЎ-яёђє-ћўџҐґҒғҖҗҚқҢңҮ-ҳҶҷҺһӘәӨө]")),
    "Greek": ("LGR", re.compile("[ΆΈ-ώ\u1f00-\u1fbc\u1fc2-\u1fcc\u1fd0-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ffc]")),
}
_EAST_ASIAN = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "FULLWIDTH", "HALFWIDTH", "BOPOMOFO")
# These scripts need a font's rules for joining and ordering letters, which fontspec knows by these names.
_SHAPED = [
    "Arabic",
    "Bengali",
    "Devanagari",
    "Gujarati",
    "Gurmukhi",
    "Hebrew",
    "Kannada",
    "Khmer",
    "Lao",
    "Malayalam",
    "Myanmar",
    "Oriya",
    "Sinhala",
    "Syriac",
    "Tamil",
    "Telugu",
    "Thaana",
    "Thai",
    "Tibetan",
]
# Linux has the Noto fonts. The others come with macOS or Windows.
_FONTS = {
    "CJK": ["Noto {} CJK SC", "Noto Sans CJK SC", "Microsoft YaHei", "Songti SC"],
    "Hangul": ["Noto {} CJK KR", "Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo"],
    "Arabic": ["Noto Naskh Arabic", "Noto Sans Arabic"],
    **{script: ["CMU {}", "Noto {}"] for script in ("Cyrillic", "Greek", "Latin")},
}
_LAST_FONTS = ["Arial Unicode MS", "DejaVu Sans", "Times New Roman"]
# Letters, with the spaces and stops between the words of a phrase. A comment is left as it is.
_PHRASE = re.compile(r"(?m)^%.*|[^\0-\x7f]+(?:[ ,.-]{1,2}[^\0-\x7f]+)*")
_GREEK_ARTICLE = re.compile(r"\\ensuremath{(\\eta|o|\\mathrm{[HO]})}(?= [Ά-ώ])")
_ARTICLES = {r"\eta": "η", "o": "ο", r"\mathrm{H}": "Η", r"\mathrm{O}": "Ο"}

# TeX says this once, with the cure, if it meets a letter that it cannot set.
LACKING = "exactreg: Some letters print as code points."
_WARNING = rf"\def\lacking#1{{\global\let\lacking\@gobble\@latex@warning@no@line{{{LACKING}^^J#1}}}}"
_UNICODE = r"""\def\orcode#1{\ifnum`#1<128 #1\else\iffontchar\font`#1 #1\else
  \lacking{Install a font for them, such as Noto}[U+\ifnum`#1<4096 0\fi\@nameuse{int_to_Hex:n}{`#1}]\fi\fi}
\def\letters#1{\@nameuse{str_map_function:nN}{#1}\orcode}
\ifdefined\XeTeXversion\TeXXeTstate=1 \def\leftward#1{\beginR#1\endR}\def\shaper{}
\else\def\leftward#1{{\textdir TRT #1}}\def\shaper{Renderer=HarfBuzz,}\fi
\def\tryfont#1#2#3{\ifcsname font#1\endcsname\else\ifdefined\fontspec\IfFontExistsTF{#3}
  {\expandafter\newfontfamily\csname font#1\endcsname{#3}[\shaper Scale=0.95,#2]}{}\fi\fi}"""
_UNICODE_USE = r"""\protected\def\inscript#1#2{{\leavevmode%
  \csname font#1\endcsname\ifcsname leftward#1\endcsname\expandafter\leftward\fi{\letters{#2}}}}"""
# A code point takes two rows, since the page was laid out for the width of its letter.
_PDF = r"""\def\pdfmark@#1{\ifnum\pdfoutput>0 \pdfliteral page{#1}\fi}
\def\copiedas#1#2{\leavevmode\pdfmark@{/Span<</ActualText#1>>BDC}#2\pdfmark@{EMC}}
\def\codepoint#1#2{\lacking{Compile with xelatex or lualatex}%
  \copiedas{([U+#1#2])}{\hbox to1em{\hss\normalfont\tiny
  \vrule\vbox{\offinterlineskip\hrule\kern.5pt\hbox{#1}\kern.5pt\hbox{#2}\kern.5pt\hrule}%
  \vrule\hss}}}
\def\setletter#1{\expandafter\def\csname u8:\detokenize{#1}\endcsname}
\protected\def\inscript#1#2{{\csname font#1\endcsname#2}}"""
_PDF_AMS = r"""\pdfgentounicode=1
\def\amsfont{\font\ams=wncy\if b\expandafter\@car\f@series\@nil b\else
  \if i\expandafter\@car\f@shape\@nil i\else
  \ifnum\pdfstrcmp{\f@family}{\sfdefault}=0 ss\else r\fi\fi\fi10 at\f@size pt\ams}
\def\amsletter#1#2#3#4{\setletter{#1}{{\leavevmode\amsfont\char#2\kern0pt}}%
  \@for\cut:=r,b,i,ss\do{\pdfglyphtounicode{tfm:wncy\cut10/#3}{#4}}}"""


def marked(body: str) -> str:
    """The body with each phrase of another script in \\inscript."""
    body = _GREEK_ARTICLE.sub(lambda article: _ARTICLES[article[1]], body)
    return _PHRASE.sub(lambda phrase: phrase[0] if phrase[0][0] == "%" else _marked(phrase[0]), body)


def packages(body: str) -> str:
    encodings = (
        rf"\IfFileExists{{{name.lower()}enc.def}}{{\usepackage[{name},T1]{{fontenc}}}}{{}}"
        for name in encodings_for(body)
    )
    return rf"\ifdefined\Umathcode\usepackage[no-math]{{fontspec}}\else{''.join(encodings)}\fi"


def definitions(body: str, sans: bool) -> str:
    """What \\inscript does in each engine. These lines can also stand inside a document."""
    scripts = _letters(body)
    unicode = [_WARNING, _UNICODE]
    pdf = [_WARNING, _PDF, *[_PDF_AMS] * ("Cyrillic" in scripts)]
    for script, letters in scripts.items():
        fonts = _FONTS.get(script, [f"Noto {{}} {script}", f"Noto Sans {script}"])
        names = (
            font.format("Sans" if sans else "Serif").replace("CMU Sans", "CMU Sans Serif") for font in fonts
        )
        option = f"Script={script}" * (script in _SHAPED)
        unicode += [
            rf"\tryfont{{{script}}}{{{option}}}{{{name}}}" for name in dict.fromkeys([*names, *_LAST_FONTS])
        ]
        unicode += [rf"\@namedef{{leftward{script}}}{{}}"] * has_right_to_left("".join(letters))
        name, own = _ENCODINGS.get(script, ("", re.compile("$^")))
        if name in encodings_for(body):
            pdf.append(rf"\ifcsname T@{name}\endcsname")
            font = rf"\fontencoding{{{name}}}\fontfamily{{cm{'ss' if sans else 'r'}}}\selectfont"
            pdf.append(rf"\@namedef{{font{script}}}{{{font}}}\else")
            pdf += [*(_stand_in(letter) for letter in letters if own.match(letter)), r"\fi"]
            letters = [letter for letter in letters if not own.match(letter)]
        pdf += map(_stand_in, letters)
    # Each branch is an argument, since TeX would count the \if and \fi of one that it skips.
    choice = r"\makeatletter\ifdefined\Umathcode\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi"
    branches = ("{" + "\n".join(lines) + "}" for lines in ([*unicode, _UNICODE_USE], pdf))
    return "\n".join([choice, *branches, r"\makeatother"])


def encodings_for(body: str) -> list[str]:
    """Those that pdfTeX would do better with."""
    return [
        _ENCODINGS[script][0]
        for script, letters in _letters(body).items()
        if script in _ENCODINGS and not set(letters) <= _AMS_LETTERS
    ]


def is_beyond_pdftex(body: str) -> bool:
    return any(
        script not in _ENCODINGS or not all(map(_ENCODINGS[script][1].match, set(letters) - _AMS_LETTERS))
        for script, letters in _letters(body).items()
    )


def _letters(body: str) -> dict[str, list[str]]:
    scripts: dict[str, set[str]] = {}
    for script, phrase in re.findall(r"\\inscript{(\w+)}{([^}]*)}", body):
        scripts.setdefault(script, set()).update(letter for letter in phrase if not letter.isascii())
    return {script: sorted(scripts[script]) for script in sorted(scripts)}


def _marked(phrase: str) -> str:
    scripts = ["Latin"]
    for character in phrase:
        follows = character.isascii() or unicodedata.category(character) in ("Mn", "Mc", "Cf", "Lm")
        scripts.append(scripts[-1] if follows and len(scripts) > 1 else _script(character))
    runs = groupby(zip(scripts[1:], phrase), lambda pair: pair[0])
    return "".join(rf"\inscript{{{script}}}{{{''.join(each for _, each in run)}}}" for script, run in runs)


def _script(character: str) -> str:
    first = re.split("[ -]", unicodedata.name(character, "LATIN"))[0]
    return "CJK" if first in _EAST_ASIAN or "\u3000" <= character <= "\u303f" else first.title()


def _stand_in(letter: str) -> str:
    """A letter for pdfTeX without the encoding that has it."""
    if letter in _AMS:
        return rf"\amsletter{{{letter}}}{{{_AMS[letter][0]}}}{{{_AMS[letter][1]}}}{{{ord(letter):04X}}}"
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base in _AMS and len(accents) == 1 and accents[0] in _AMS_ACCENTS:
        drawn = rf"{{\amsfont\accent{_AMS_ACCENTS[accents[0]]} \char{61 if base == 'і' else _AMS[base][0]}}}"
    elif not (drawn := latin_or_math(letter)):
        return rf"\setletter{{{letter}}}{{\codepoint{{{ord(letter) >> 8:02X}}}{{{ord(letter) & 255:02X}}}}}"
    return rf"\setletter{{{letter}}}{{\copiedas{{<FEFF{ord(letter):04X}>}}{{{drawn}}}}}"
