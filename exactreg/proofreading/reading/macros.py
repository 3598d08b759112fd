"""The author's macros: their definitions are taken up, and their uses expanded, within limits."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from exactreg.errors import ExactregError
from exactreg.proofreading.reading.tokens import SPACE, Stream, Token, spell, tokenize

MOST_DEPTH = 100
MOST_TOKENS = 1_000_000

# A body that computes cannot be expanded without running TeX.
_PROGRAM = re.compile(r"\\(if(?!f$).*|If.*|.*@.*|csname|expandafter|futurelet|loop)")


@dataclass(frozen=True)
class _Parameter:
    default: list[Token] | None = None  # An optional one has a default.
    closing: str = ""  # \def can end an argument with any token.


@dataclass(frozen=True)
class _Macro:
    body: list[Token]
    parameters: tuple[_Parameter, ...] = ()
    opening: tuple[str, ...] = ()  # Tokens that may follow the name, and are dropped.


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}
        self._produced = 0

    def act(self, token: Token, stream: Stream) -> bool:
        """Takes up the definition, or expands the macro, that starts here. False if it is neither."""
        if token.text in self._macros and not token.final:
            self._expand(token, stream)
        elif token.text in _DEFINERS:
            stream.take("*")
            _DEFINERS[token.text](self, stream)
        else:
            return False
        return True

    def _expand(self, call: Token, stream: Stream) -> None:
        macro = self._macros[call.text]
        for text in macro.opening:
            stream.take(text)
        arguments = {str(n): _argument(each, call, stream) for n, each in enumerate(macro.parameters, 1)}
        result: list[Token] = []
        body = iter(_placed(macro.body, call))
        for token in body:
            if token.text == "#":
                token = next(body, token)
                result += arguments.get(token.text, [token])
            else:
                result.append(token)
            if call.depth >= MOST_DEPTH or self._produced + len(result) > MOST_TOKENS:
                raise ExactregError(
                    f"{call.file}:{call.line}: the macro {call.text} expands too far. Macros may nest "
                    f"{MOST_DEPTH} deep, and give {MOST_TOKENS:,} tokens in all."
                )
        self._produced += len(result) + 1
        stream.push(result)

    def _define(self, name: str, macro: _Macro) -> None:
        texts = [token.text for token in macro.body]
        if texts[:1] == [r"\ifmmode"] and r"\else" in texts:
            macro = _Macro(macro.body[1 : texts.index(r"\else")], macro.parameters, macro.opening)
        if not name.startswith("\\") or any(_PROGRAM.fullmatch(token.text) for token in macro.body):
            self._macros.pop(name, None)
        else:
            self._macros[name] = macro

    def _command(self, stream: Stream) -> None:
        stream.option("<>")
        name, parameters = stream.word(), _counted(stream)
        self._define(name, _Macro(stream.argument(), parameters))

    def _provided(self, stream: Stream) -> None:
        name, parameters, body = stream.word(), _counted(stream), stream.argument()
        if name not in self._macros:
            self._define(name, _Macro(body, parameters))

    def _environment(self, stream: Stream) -> None:
        stream.option("<>")
        name, parameters = stream.word(), _counted(stream)
        self._define(rf"\begin{{{name}}}", _Macro(stream.argument(), parameters))
        self._define(rf"\end{{{name}}}", _Macro(stream.argument()))

    def _document_command(self, stream: Stream) -> None:
        name, kinds, body = stream.word(), Stream(stream.argument()), stream.argument()
        parameters = []
        while kinds.peek():
            kind = kinds.word()
            if kind not in ("m", "O"):
                return
            parameters.append(_Parameter(kinds.argument() if kind == "O" else None))
        self._define(name, _Macro(body, tuple(parameters)))

    def _def(self, stream: Stream) -> None:
        name = stream.word()
        opening, *rest = spell(token.text for token in stream.until("{")).split("#")
        parameters = tuple(_Parameter(closing="".join(_texts(each[1:])[:1])) for each in rest)
        self._define(name, _Macro(stream.until("}"), parameters, _texts(opening)))

    def _let(self, stream: Stream) -> None:
        name = stream.word()
        stream.take("=")
        for meaning in stream.argument()[:1]:
            if meaning.text in (r"\relax", r"\undefined"):
                self._macros.pop(name, None)
            else:
                self._define(name, self._macros.get(meaning.text, _Macro([meaning._replace(final=True)])))

    def _operator(self, stream: Stream) -> None:
        name = stream.word()
        self._define(name, _Macro([*_written(r"\operatorname{"), *stream.argument(), *_written("}")]))

    def _delimiters(self, stream: Stream) -> None:
        name, left, right = stream.word(), stream.word(), stream.word()
        body = _written(rf"\left{left} #2 \right{right}")
        self._define(name, _Macro(body, (_Parameter(default=[]), _Parameter()), opening=("*",)))


_DEFINERS: dict[str, Callable[[Macros, Stream], None]] = {
    **dict.fromkeys([r"\newcommand", r"\renewcommand", r"\DeclareRobustCommand"], Macros._command),
    **dict.fromkeys([r"\def", r"\gdef", r"\edef", r"\xdef"], Macros._def),
    **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], Macros._environment),
    **dict.fromkeys([r"\NewDocumentCommand", r"\DeclareDocumentCommand"], Macros._document_command),
    r"\providecommand": Macros._provided,
    r"\let": Macros._let,
    r"\DeclareMathOperator": Macros._operator,
    r"\DeclarePairedDelimiter": Macros._delimiters,
}


def _counted(stream: Stream) -> tuple[_Parameter, ...]:
    """The parameters that `[2][default]` declares."""
    count = spell(token.text for token in stream.option() or [])
    if not re.fullmatch("[1-9]", count):
        return ()
    return (_Parameter(stream.option()), *[_Parameter()] * (int(count) - 1))


def _argument(parameter: _Parameter, call: Token, stream: Stream) -> list[Token]:
    if parameter.default is None:
        return stream.until(parameter.closing) if parameter.closing else stream.argument()
    given = stream.option()
    return _placed(parameter.default, call) if given is None else given


def _placed(tokens: list[Token], call: Token) -> list[Token]:
    """A macro's own tokens stand on the line that uses it."""
    return [Token(token.text, call.file, call.line, call.depth + 1, token.final) for token in tokens]


def _written(latex: str) -> list[Token]:
    return tokenize(latex, "")


def _texts(latex: str) -> tuple[str, ...]:
    return tuple(token.text for token in _written(latex) if token.text != SPACE) if latex else ()
