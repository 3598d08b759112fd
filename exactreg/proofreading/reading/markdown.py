"""Markdown, Quarto and R Markdown as LaTeX with the same lines. Code and comments are blanked."""

import html
import re
from bisect import bisect_right

from markdown_it import MarkdownIt

from exactreg.proofreading.reading.tokens import COMMENT_END

# Fenced blocks of bookdown, MyST and pandoc that hold prose or LaTeX instead of code.
_PROSE_FENCE = re.compile(
    r"\{\s*(=latex|=tex|=html|prf:\w+|block2?|asis|theorem|lemma|corollary|proposition|conjecture|definition"
    r"|example|exercise|hypothesis|proof|remark|solution|admonition|note|tip|hint|important|warning|dropdown"
    r"|margin)\b"
)
_MATH_FENCE = re.compile(r"math$|\{math\}")
_CHILD = re.compile(r"""\bchild\s*=\s*["']([^"']+)""")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#]).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADER_FILE = re.compile(r"[\w./-]+\.(?:tex|sty)\b")
_QUOTED_DEFINITION = re.compile(r"\\\\(?:(?:re)?newcommand|def|DeclareMathOperator)")
# A macro in MathJax's settings, such as  norm: ["\\|#1\\|", 1],  or in MyST's front matter.
_SETTING = re.compile(r"""["']?\\*\b([A-Za-z]+)["']?\s*:\s*\[?\s*(["'])([{\\].*?)\2(?:\s*,\s*(\d)\s*\])?""")
_LINE = r"(?:(?!\n[ \t]*\n)[^$\\]|\\.)"
_MARK = re.compile(
    rf"""(?P<comment><!--) | (?P<code><(?P<tag>script|pre|code|style)\b)
    | (?<!`)(?P<ticks>`{{1,5}}+)(?:(?!\n[ \t]*\n).){{1,2000}}?(?P=ticks)
    | ^[ \t]*%+[ \t]*(?P<declared>exactreg\s*:[^\n]*)
    | ^\#{{1,6}}[ \t]+(?P<heading>[^\n]*)
    | \{{\{{<\s*include\s+["']?(?P<included>[^\s"'>]+)["']?\s*>\}}\}}
    | (?P<display>\$\$ | \\\\\[ | \\\[) | \\begin\{{(?P<environment>[A-Za-z]+\*?)\}}
    | \$(?P<inline>(?!\s){_LINE}{{1,5000}}?(?<!\s) | [ ]{_LINE}{{1,5000}}?[ ]
        | (?=\s*\\){_LINE}{{1,20000}}?)\$(?!\d)
    | \\(?P<escaped>\\[()]) | (?P<special>[%$]) | \\[^\n]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_CLOSINGS = {"$$": "$$", r"\[": r"\]", r"\\[": r"\\]"}
_MATH = re.compile(r"equation|\w*align|gather|multline|eqnarray|displaymath")
_PARSER = MarkdownIt("commonmark").disable(["inline", "lheading", "html_block"])


def as_latex(source: str) -> str:
    front = _FRONT_MATTER.match(source)
    end = front.end() if front else 0
    return "\n".join(map(_front_matter, source[:end].split("\n"))) + _body(source[end:])


def _front_matter(line: str) -> str:
    if line.lstrip().startswith("#"):
        return ""
    if _QUOTED_DEFINITION.search(line):
        return line.replace("\\\\", "\\")
    if "\\" in line:
        return _settings(line) or _body(line.strip())
    return "".join(rf"\usepackage{{{name}}}" for name in _HEADER_FILE.findall(line))


def _settings(text: str) -> str:
    definitions = []
    for name, _, body, count in _SETTING.findall(text):
        if re.match(r"\\(\w*command|def|Declare|usepackage|input)", body):
            continue
        body = body.replace("\\\\", "\\")
        count = count or max(re.findall(r"#(\d)", body), default="0")
        definitions.append(rf"\newcommand{{\{name}}}[{count}]{{{body}}}")
    return "".join(definitions)


def _body(source: str) -> str:
    lines = source.split("\n")
    indented = _blank_fences(lines)
    source = "\n".join(lines)
    starts = [0, *(match.end() for match in re.finditer("\n", source))]
    written, at, absent = [], 0, set[str]()
    while mark := _MARK.search(source, at):
        written.append(source[at : mark.start()])
        # Mathematics is often indented, so an indented line is code only if no formula runs into it.
        if bisect_right(starts, mark.start()) - 1 in indented:
            latex, at = "", mark.start() + 1
        else:
            latex, at = _convert(mark, source, absent)
        written.append(latex + "\n" * (source.count("\n", mark.start(), at) - latex.count("\n")))
    return "".join(written) + source[at:]


def _blank_fences(lines: list[str], depth: int = 0) -> set[int]:
    """Blanks fenced code and the marks of quotations, in place. Gives the lines of indented code."""
    indented: set[int] = set()
    for block in _PARSER.parse("\n".join(lines)):
        start, end = block.map or (0, 0)
        if block.type == "code_block" and not re.match(r"\s*(\$\$|\\[A-Za-z[])", block.content):
            indented.update(range(start, end))
        elif block.type == "blockquote_open":
            lines[start:end] = [re.sub(r"^[ \t]*> ?", "", line) for line in lines[start:end]]
        elif block.type == "fence":
            info, inner = block.info.strip(), block.content.removesuffix("\n").split("\n")[: end - start - 1]
            if _MATH_FENCE.match(info):
                inner = [r"\[", *("" if re.match(r"\s*:\w+:", line) else line for line in inner)]
                inner[-1] += "\n\\]" if len(inner) < end - start else r"\]"
                inner = "\n".join(inner).split("\n")
            elif _PROSE_FENCE.match(info) and depth < 5:
                indented.update(start + 1 + line for line in _blank_fences(inner, depth + 1))
                inner = ["", *inner]
            else:
                inner = [rf"\input{{{name}}}" for name in _CHILD.findall(info)[:1]]
            lines[start:end] = inner + [""] * (end - start - len(inner))
    return indented


def _convert(mark: re.Match[str], source: str, absent: set[str]) -> tuple[str, int]:
    """The LaTeX of what starts here, and where that ends. `absent` has the closings sought in vain."""

    def enclosed(closing: str) -> tuple[str, int]:
        if closing in absent or (end := source.find(closing, mark.end())) < 0:
            absent.add(closing)
            return "", mark.end()
        return source[mark.end() : end], end + len(closing)

    if mark["comment"]:
        text, end = enclosed("-->")
        return _declarations(text), end
    if mark["code"]:
        text, end = enclosed(f"</{mark['tag']}>")
        return (_settings(text) if mark["tag"] == "script" else " "), end
    if mark["display"]:
        text, end = enclosed(_CLOSINGS[mark["display"]])
        if mark["display"] == r"\\[":
            text = text.replace("\\\\", "\\")
        if mark["display"] != "$$" and re.fullmatch(r"[\w\s,.]*", text):  # Brackets, escaped.
            return text, end
        if _is_in_sentence(source, mark.start(), text):
            return rf"\({_formula(text)} \)", end
        return (rf"\[{_formula(text)} \]" if end > mark.end() else r"\[\item "), end
    if mark["environment"] and _MATH.match(mark["environment"]):
        _, end = enclosed(rf"\end{{{mark['environment']}}}")
        return source[mark.start() : end], end
    if mark["inline"]:
        return rf"\({_formula(mark['inline'].strip('`'))} \)", mark.end()
    if mark["escaped"]:
        return mark["escaped"], mark.end()
    if mark["declared"]:
        return "%" + mark["declared"], mark.end()
    if mark["heading"]:
        return r"\section{" + re.sub(r"\{#.*|[{}%$\\]", "", mark["heading"]) + "}", mark.end()
    if mark["included"]:
        return rf"\input{{{mark['included']}}}", mark.end()
    return (" " if mark["ticks"] else "\\" + mark[0] if mark["special"] else mark[0]), mark.end()


def _is_in_sentence(source: str, start: int, formula: str) -> bool:
    """Jekyll's $$x$$ is inline. It is taken so where it follows a word, and cannot hold a step."""
    follows_word = re.search(r"\w,? \Z", source[max(start - 3, 0) : start])
    return bool(follows_word and re.fullmatch(r"[^=<>\s]{1,30}", formula) and "\\sim" not in formula)


def _formula(text: str) -> str:
    """Without the escapes that hide it from Markdown, or a last comment, which would hide its end."""
    text = re.sub(r"&(amp|lt|gt);", lambda entity: html.unescape(entity[0]), text)
    return re.sub(r"(?<!\\)(?:%[^\n]*\Z|\\(?=[_*]))", "", text)


def _declarations(comment: str) -> str:
    """Each line of a comment that opens with `exactreg:` declares something."""
    declared = re.match(r"(\s*)exactreg\s*:(.*)", comment, re.DOTALL)
    if not declared:
        return ""
    lines = ("\n" * declared[1].count("\n") + declared[2]).split("\n")
    texts = (re.sub(r"^exactreg\s*:", "", line.strip()).strip() for line in lines)
    return "\n".join(f"%exactreg:{text}{COMMENT_END}" if text else "" for text in texts)
