"""A formula's tokens as a tree, less what only changes its look: colours, boxes, labels and overlays."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from exactreg.proofreading.reading.tokens import SPACE, Stream, Token, spell

MOST_NESTING = 60
GAP, SMALL_GAP = r"\quad", r"\enspace"
ROW = "\\\\"


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: sign for sign, spellings in table.items() for spelling in [sign, *spellings.split()]}


SIGNS = _spellings(
    {
        "=": "",
        ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq ≔ ≜",
        "=:": r"\eqqcolon",
        r"\equiv": "≡",
        r"\sim": r"\thicksim ∼",
        r"\approx": r"\simeq \cong \approxeq \thickapprox \asymp ≈",
        r"\propto": "∝",
        r"\neq": r"\ne ≠",
        "<": r"\lt",
        ">": r"\gt",
        r"\le": r"\leq \leqslant \leqq ≤",
        r"\ge": r"\geq \geqslant \geqq ≥",
        r"\succeq": r"\succcurlyeq",
        r"\preceq": r"\preccurlyeq",
        r"\succ": "",
        r"\prec": "",
        r"\to": r"\rightarrow \longrightarrow \rightsquigarrow →",
    }
)
ARROWS = commands(
    "Rightarrow Longrightarrow implies iff Leftrightarrow Longleftrightarrow leftrightarrow "
    "longleftrightarrow Leftarrow Longleftarrow impliedby therefore leadsto"
) | {"⇒", "⇔", "⟹", "∴"}
TEXTS = commands("text mbox hbox textrm textnormal textit textbf textsf texttt textup emph")
ALIGNMENT = re.compile(
    r"\\begin\{(equation|displaymath|(fl|x|xx)?align(ed)?(at)?|gather(ed)?|multlined?"
    r"|split|(IEEE)?eqnarray|dmath|empheq)\*?\}"
)
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): r"\le", (">", "="): r"\ge", ("=", "="): "="}
_PAIRS |= {
    (r"\not", "="): r"\neq",
    ("=", ">"): r"\implies",
    (r"\vcentcolon", "="): ":=",
    (r"\le", ">"): r"\iff",
}
_DROPPED = commands(
    "nonumber notag displaystyle textstyle scriptstyle limits nolimits pause xspace allowbreak displaybreak "
    "qedhere qed square blacksquare Box checkmark relax protect strut mathstrut hline small footnotesize "
    "scriptsize tiny normalsize large Large LARGE huge Huge boldmath unboldmath centering noindent ! [ ] / fi"
)
_DROPPED_WITH_ARGUMENT = commands(
    "label tag vspace phantom hphantom vphantom color footnote noalign tikzmark"
)
# How many arguments come before the one that is shown.
_WRAPPERS = dict.fromkeys(
    commands(
        "boxed Aboxed fbox alert structure uncover visible onslide action ensuremath cancel bcancel xcancel "
        "smash mathclap mathllap mathrlap lefteqn shoveleft shoveright mathrel mathbin mathop mathord bbox"
    ),
    0,
) | dict.fromkeys(commands("textcolor mathcolor colorbox cancelto class cssId style"), 1)
_FONTS = commands("mathbf boldsymbol bm pmb mathit mathsf")
_SWITCHES = commands("rm bf it sf tt cal")
_BRACES = commands("underbrace overbrace underbracket overbracket")
_WIDTHS = {r"\,": 3, r"\:": 4, r"\;": 5, "\\ ": 6, "~": 6, r"\space": 6, r"\thinspace": 3, SMALL_GAP: 9}
_WIDTHS |= dict.fromkeys(commands("quad qquad hfill hspace eqno leqno"), 18)  # In eighteenths of a quad.


@dataclass(frozen=True)
class Node:
    """A token, or with children a group in braces or an environment."""

    text: str
    file: str
    line: int
    children: "list[Node] | None" = None
    note: str = ""  # What is written over a sign.
    brace: tuple[str, str] | None = None  # The part that starts here, and the label under it.


def latex(nodes: Iterable[Node]) -> str:
    return spell(_texts(nodes))


def _texts(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        yield SPACE if node.text == SMALL_GAP else node.text
        if node.children is not None:
            yield from _texts(node.children)
            yield "}" if node.text == "{" else node.text.replace("begin", "end", 1)


def words(written: str) -> str:
    """LaTeX without the commands that set words upright."""
    return " ".join(re.sub(r"\\(text\w*|[mh]box|mathrm|rm|emph|quad)\b|\\ |[{}~]", " ", written).split())


class TooDeep(Exception):
    pass


@dataclass
class Formula:
    """A formula with overlays is read as its last slide shows it."""

    tokens: list[Token]
    hidden: list[Token] = field(default_factory=list)  # What only earlier slides show.

    def nodes(self) -> list[Node]:
        specifications = re.findall(r"<([-\d,\s]+)>", "".join(token.text for token in self.tokens))
        self._slide = max(map(int, re.findall(r"\d{1,4}", " ".join(specifications))), default=1)
        return self._read(self.tokens, 0)

    def _read(self, tokens: list[Token], depth: int) -> list[Node]:
        if depth > MOST_NESTING:
            raise TooDeep
        stream, width = Stream(tokens), 0
        nodes: list[Node] = []
        while stream:
            token = stream.pop()
            if token.text in _WIDTHS:
                width += _WIDTHS[token.text]
                if token.text == r"\hspace":
                    stream.take("*")
                    width -= 18 * bool(re.match(r"-|0?\.[01]|[0-4](\.\d*)? ?(pt|mu)|1 ?mm", stream.word()))
                continue
            if width and not token.text.isspace():
                nodes.append(Node(GAP if width >= 18 else SMALL_GAP if width >= 9 else SPACE, *token[1:3]))
                width = 0
            for node in self._next(token, stream, nodes, depth + 1):
                _append(nodes, node)
        return nodes

    def _next(self, token: Token, stream: Stream, before: list[Node], depth: int) -> list[Node]:
        """What this token and its arguments show."""
        text, node = token.text, Node(token.text, token.file, token.line)
        if text.isspace():
            return [replace(node, text=SPACE)]
        if text == "{":
            inner = stream.until("}")
            children = self._read(inner, depth)
            if before and before[-1].text in _FONTS and has_sign(children) and _is_unbracketed(children):
                return _in_font(before.pop(), children)
            if not children and before and before[-1].text in "^_":  # As in \sum_{i}^{}.
                before.pop()
                return []
            styled = Stream(inner).peek() in (r"\color", r"\displaystyle")
            if (styled or has_sign(children)) and not _wants_argument(before):
                return children
            return [replace(node, children=children)] if children or _wants_argument(before) else []
        if text.startswith(r"\begin{"):
            return [self._environment(node, stream, depth)]
        if text in (ROW, r"\cr", r"\newline"):
            stream.take("*")
            if (skip := stream.option()) is not None and not _is_length(skip):
                stream.push([token._replace(text="["), *skip, token._replace(text="]")])
            return [replace(node, text=ROW)]
        if text in TEXTS:
            return self._text(node, stream.argument(), depth)
        if text in (r"\intertext", r"\shortintertext"):
            group = _as_typed(node, stream.argument())
            return [
                replace(node, text=ROW),
                replace(node, text=r"\intertext"),
                group,
                replace(node, text=ROW),
            ]
        if text in _DROPPED or text == "}":
            return []
        if text == "(" and stream.peek() == r"\#":  # bookdown's label
            stream.until(")")
            return []
        if text in _DROPPED_WITH_ARGUMENT:
            stream.take("*"), stream.option("<>"), stream.option(), stream.argument()
            return []
        if text in (r"\overset", r"\stackrel", r"\underset"):
            return self._stacked(node, stream, depth)
        if text in (r"\xrightarrow", r"\xlongequal"):
            stream.option()
            return [replace(node, text=r"\to" if "arrow" in text else "=", note=words(stream.word()))]
        if text in _BRACES:
            shown = self._braced(stream, depth)
        elif text in _WRAPPERS or text in (r"\only", r"\alt", r"\invisible", r"\temporal"):
            shown = self._read(self._shown(text, stream), depth)
        else:
            return [node]
        switches_font = any(each.text in _SWITCHES for each in shown) and not has_sign(shown)
        return (
            [replace(node, text="{", children=shown)] if switches_font or _wants_argument(before) else shown
        )

    def _text(self, node: Node, content: list[Token], depth: int) -> list[Node]:
        r"""Words, unless they hold only mathematics, as \mbox{\boldmath $\beta$} does."""
        dollars = [n for n, token in enumerate(content) if token.text == "$"]
        if len(dollars) == 2:
            first, last = dollars
            around = {token.text for token in content[:first] + content[last + 1 :]}
            if around <= {SPACE, "{", "}", r"\bf", *_DROPPED}:
                inner = self._read(content[first + 1 : last], depth)
                group = replace(node, text="{", children=inner)
                if r"\boldmath" in around:
                    return [replace(group, children=[replace(node, text=r"\boldsymbol"), group])]
                return inner if has_sign(inner) else [group]
        return [node, _as_typed(node, content)]

    def _environment(self, node: Node, stream: Stream, depth: int) -> Node:
        closing, inner, unclosed = node.text.replace("begin", "end", 1), [], 1
        if ALIGNMENT.match(node.text):
            if re.search(r"at\*?\}|IEEE|empheq", node.text):
                stream.option()
                stream.argument()
            elif "ed}" in node.text and (place := stream.option()) is not None and len(place) > 1:
                stream.push([place[0]._replace(text="["), *place, place[-1]._replace(text="]")])
        while stream:
            token = stream.pop()
            unclosed += (token.text == node.text) - (token.text == closing)
            if not unclosed:
                break
            inner.append(token)
        columns = []
        if node.text == r"\begin{array}":
            rest = Stream(inner)
            rest.option()
            columns = [_as_typed(node, rest.argument())]
            inner = rest.until()
        return replace(node, children=columns + self._read(inner, depth))

    def _shown(self, command: str, stream: Stream) -> list[Token]:
        slides = spell(token.text for token in stream.option("<>") or [])
        stream.option()
        for _ in range(_WRAPPERS.get(command, 0)):
            stream.argument()
        if command == r"\onslide" and stream.peek() != "{":
            return []
        if command in _WRAPPERS or command == r"\invisible":
            return [token for token in stream.argument() if token.text != "$"]
        if command == r"\temporal":
            stream.argument()
        during, otherwise = stream.argument(), [] if command == r"\only" else stream.argument()
        if not _includes(slides, self._slide):
            during, otherwise = otherwise, during
        self.hidden += otherwise
        return during

    def _braced(self, stream: Stream, depth: int) -> list[Node]:
        part = self._read(stream.argument(), depth)
        if not (stream.take("_") or stream.take("^")):
            return part
        label = stream.argument()
        if len(label) == 1 and label[0].text.startswith("\\") and stream.peek() == "{":
            label += [label[0]._replace(text="{"), *stream.argument(), label[0]._replace(text="}")]
        part = [node for n, node in enumerate(part) if n or node.text != SPACE]
        brace = latex(part), latex(self._read(label, depth))
        return [replace(node, brace=brace) for node in part[:1]] + part[1:]

    def _stacked(self, node: Node, stream: Stream, depth: int) -> list[Node]:
        note, base = self._read(stream.argument(), depth), self._read(stream.argument(), depth)
        marks = [each for each in base if each.text != SPACE]
        if len(marks) == 1 and (marks[0].text in SIGNS or marks[0].text in ARROWS):
            return [replace(marks[0], note=words(latex(note)))]
        if r"\times" in latex(note):  # A matrix with its shape.
            return base
        label = replace(node, text="{", children=note)
        if node.text == r"\underset" and re.search("min|max|lim|sup|inf", latex(base)):
            return [*base, replace(node, text="_"), label]
        return [node, label, replace(node, text="{", children=base)]


def _as_typed(at: Node, tokens: list[Token]) -> Node:
    return replace(at, text="{", children=[Node(token.text, token.file, token.line) for token in tokens])


def has_sign(nodes: list[Node]) -> bool:
    return any(node.text in SIGNS for node in nodes)


def _is_unbracketed(nodes: list[Node]) -> bool:
    """Whether the first sign stands outside brackets."""
    texts = [node.text for node in takewhile(lambda node: node.text not in SIGNS, nodes)]
    return sum(text in "([" for text in texts) == sum(text in ")]" for text in texts)


def _in_font(font: Node, nodes: list[Node]) -> list[Node]:
    r"""\mathbf{X = QR} as \mathbf{X} = \mathbf{QR}."""
    result: list[Node] = []
    for is_mark, run in groupby(nodes, lambda node: node.text in SIGNS or node.text in ("&", ROW)):
        part = list(run)
        result += part if is_mark or not latex(part) else [font, replace(font, text="{", children=part)]
    return result


def _append(nodes: list[Node], node: Node) -> None:
    """Joins a sign that is typed as two, such as `:=`."""
    if nodes and (pair := _PAIRS.get((nodes[-1].text, node.text))):
        nodes[-1] = replace(node, text=pair)
    elif node.text == "=" and [each.text for each in nodes[-2:]] in ([":", "&"], [":", SPACE]):
        nodes[-2:] = [nodes[-1], replace(node, text=":=")]
    elif node.text == r"\sim" and nodes and nodes[-1].text == r"\dot":
        nodes[-1] = replace(node, text=r"\approx")
    elif node.text != SPACE or not nodes or nodes[-1].text != SPACE:
        nodes.append(node)


_TAKES_ARGUMENT = re.compile(
    r"[_^]|\\(math.*|.*(hat|tilde|bar|line|frac|binom|dot|set)|bold.*|bm|pmb|vec|sqrt|op.*)"
)


def _wants_argument(before: list[Node]) -> bool:
    last = [node.text for node in before[-4:] if node.text != SPACE][-2:]
    if last and _TAKES_ARGUMENT.fullmatch(last[-1]):
        return True
    return len(last) == 2 and last[0].endswith(("frac", "binom"))


def _is_length(tokens: list[Token]) -> bool:
    return bool(
        re.fullmatch(r"[-+\d. ]*(pt|em|ex|mm|cm|in|\\\w+skip\w*|\\jot)", spell(t.text for t in tokens))
    )


def _includes(slides: str, slide: int) -> bool:
    """Whether an overlay such as `1,3-` shows on this slide. One that is not in numbers does."""
    spans = re.findall(r"(?=[-\d])(\d{0,4})(-?)(\d{0,4})", slides)
    if not re.fullmatch(r"[-\d,\s]+", slides):
        return True
    return any(int(low or 1) <= slide <= int(high or (slide if dash else low)) for low, dash, high in spans)
