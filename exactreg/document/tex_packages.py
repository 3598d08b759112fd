"""The packages that only some documents need, told from the commands in them.

Users' text cannot call for one, since its backslashes are escaped.
"""

import re

from exactreg.document.tex_vocabulary import AMS_SYMBOLS

_PACKAGES = {
    "amssymb": AMS_SYMBOLS | {r"\mathbb", r"\mathfrak"},
    "mathrsfs": {r"\mathscr"},
    "graphicx": {r"\resizebox"},
    "xcolor": {r"\color"},
}


def packages_for(body: str) -> list[str]:
    commands = set(re.findall(r"\\[a-zA-Z]+", body))
    names = [name for name, own in _PACKAGES.items() if not commands.isdisjoint(own)]
    return [rf"\usepackage{{{','.join(names)}}}"] * bool(names)


def with_packages(preamble: str, body: str) -> str:
    """A preamble that ends in \\begin{document}, with what this body needs."""
    start, begin, rest = preamble.partition(r"\begin{document}")
    return start + "".join(line + "\n" for line in packages_for(body)) + begin + rest
