"""The packages that only some documents need, told from the commands in them.

Users' text cannot call for one, since its backslashes are escaped.
"""

import re
from collections.abc import Iterable

from exactreg.document.tex_vocabulary import AMS_SYMBOLS

_PACKAGES = {
    "amssymb": AMS_SYMBOLS | {r"\mathbb", r"\mathfrak"},
    "mathrsfs": {r"\mathscr"},
    "graphicx": {r"\resizebox"},
    "xcolor": {r"\color"},
}
# A fragment does without a package for these.
_STAND_INS = {r"\resizebox": "[3]{#3}", r"\square": r"{\hbox{\fboxsep=0.3em\raise0.3em\hbox{\fbox{}}}}"}


def packages_for(body: str, provided: Iterable[str] = ()) -> list[str]:
    commands = set(re.findall(r"\\[a-zA-Z]+", body)).difference(provided)
    names = [name for name, own in _PACKAGES.items() if not commands.isdisjoint(own)]
    return [rf"\usepackage{{{','.join(names)}}}"] * bool(names)


def whole_file(preamble: str, body: str) -> str:
    """A document, with the packages that this body needs after the usual preamble."""
    needed = packages_for(body)
    if not body.isascii():
        from exactreg.document import tex_scripts

        if (marked := tex_scripts.marked(body)) != body:
            body = marked
            needed += [tex_scripts.packages(body), tex_scripts.definitions(body, sans="{beamer}" in preamble)]
    return "\n".join([preamble, *needed, r"\begin{document}", body, r"\end{document}"])


def fragment(packages: str, settings: str, body: str) -> str:
    """A group for another document, after a comment that names the packages that it needs."""
    needed = [packages, *packages_for(body, _STAND_INS)]
    settings += "".join(
        rf"\providecommand{{{name}}}{text}" for name, text in _STAND_INS.items() if name in body
    )
    if not body.isascii():
        from exactreg.document import tex_scripts

        body = tex_scripts.marked(body)
        needed.append(tex_scripts.packages(body))
        settings += "\n" + tex_scripts.definitions(body, sans=False)
    return f"% Needs {' '.join(needed)}\n\\par{settings}\n\n{body}\n\n\\endgroup"
