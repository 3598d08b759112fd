"""Files of notes to items. The notes written here are made up."""

import json
import random
import re
from pathlib import Path

import pytest

from exactreg.errors import ExactregError
from exactreg.proofreading.items import Declaration, Display, Heading, Prose, Unread
from exactreg.proofreading.reading.files import read_notes

SHARED = Path(__file__).parents[4] / "shared" / "data" / "notes"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, name="notes.tex", others=()):
        for file, content in {name: text, **dict(others)}.items():
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_notes(name)

    return read


def relations(items):
    return [relation for item in items if isinstance(item, Display) for relation in item.relations]


def steps(items):
    return [f"{r.line}:{r.left}{r.sign}{r.right}".replace(" ", "") for r in relations(items)]


def of_kind(kind, items):
    return [item for item in items if isinstance(item, kind)]


@pytest.mark.parametrize(
    ("definitions", "use", "expected"),
    [
        (r"\newcommand{\f}[2]{#2+#1}", r"\f a{bc}", "bc+a"),
        (r"\newcommand*\f[2][n]{#2_#1}", r"\f{a}\f[m]{b}", "a_nb_m"),
        (r"\def\f#1#2{#1/#2}\def\g{\f}", r"\g12", "1/2"),
        (r"\def\f(#1,#2){#1-#2}", r"\f(ab,c)", "ab-c"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr H", r"\operatorname{tr}H"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{a}", r"\left|a\right|"),
        (r"\let\old=\hat\renewcommand{\hat}[1]{\old{#1}'}", r"\hat b", r"\hat{b}'"),
        (r"\def\f{a}\let\g\f\def\f{b}\providecommand{\f}{c}", r"\g\f", "ab"),
        (r"\NewDocumentCommand{\f}{O{n} m}{#2_#1}", r"\f{a}", "a_n"),
        (r"\def\f#1{\def\g##1{#1##1}}\f a", r"\g b", "ab"),
        (r"\newcommand{\f}{\ensuremath{a}\xspace}", r"\f", "a"),
        (r"\def\f{\ifmmode a\else$a$\fi}", r"\f", "a"),
        (r"\def\f#1{\ifx#1a\else\f a\fi}", r"\f b", r"\fb"),
        (r"\def\f{a}\def\f@g{b}", r"\f", "a"),
    ],
)
def test_macros(read, definitions, use, expected):
    assert steps(read(f"{definitions}\n\\[y = {use}\\]")) == [f"2:y={expected}"]


@pytest.mark.parametrize(
    "text",
    [
        "\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\\def\\eq{&=&}\n\\be a \\eq b \\ee",
        "\\newenvironment{eq}{\\begin{align}}{\\end{align}}\n\\begin{eq} a &= b \\end{eq}",
        "\\def\\[#1\\]{\\begin{align}#1\\end{align}}\n\\[ a &= b \\]",
        "\\newcommand{\\eq}[1]{\\[#1\\]}\\eq{\na = b}",
        "$c$$d$ costs \\$5\n$$a = b$$",
        "% \\[c = d\\]\n\\[a = b % = c\n\\]",
        "\\verb|$$| \\url{x%y} \\begin{verbatim}\\[c = d\\]\\end{verbatim}\n\\[a = b\\]",
        "\\iffalse \\ifx ab \\fi \\[c = d\\] \\fi\n\\[a = b\\]\n\\end{document}\n\\[c = d\\]",
        "\\begin{comment}\\[c = d\\]\\end{comment} a\\\\[2ex]\n\\[a = b\\]",
    ],
)
def test_only_the_displays_are_steps(read, text):
    assert steps(read(text)) == ["2:a=b"]


@pytest.mark.parametrize(
    "text",
    [
        "```{r}\nx$$y = 1$$\n```\n\n$$a = b$$",
        "`$$c = d$$` and $5 or 5%\n<!--\n$$c = d$$\n-->\n$$a = b$$",
        "Code:\n\n    x <- '$$c = d$$'\n\n$$a = b$$ {#eq-one}",
        "- A list\n\n    $$\n    a\n    =\n\n    b\n    $$",
        "\n> $$\n> a\n>\n> = b\n> $$",
        "\n\n\n```math\na = b\n```",
        "\n\n```{math}\n:label: one\na = b\n```",
        "````{proof}\n```r\n$$c = d$$\n```\n\\[a = b\\]\n````",
        "---\nheader-includes:\n  - \\newcommand{\\f}{b}\n---\n$$a = \\f$$",
        '---\nheader-includes:\n  - "\\\\newcommand{\\\\f}{b}"\n---\n$$a = \\f$$',
        "---\nmath:\n  '\\f': '{#1}'\n---\n$$a = \\f b$$",
        "::: {.hidden}\n$$\\def\\f{b}$$\n:::\n\n$$a = \\f$$",
        '<div style="display:none">\n$\n\\newcommand{\\f}{b}\n$</div>\n$$a = \\f$$',
        "\n\n\n\\begin{equation}\na = b (\\#eq:one)\n\\end{equation}",
        "See \\[1\\].\n\n\n\n\\\\[a = b\\\\]",
        "\n\n\n\n$\\begin{aligned} a &= b \\end{aligned}$",
        "\n\n\n\n$$a = b % why$$",
        "$$a$$\n\nwith $$c$$ and \\\\(d\\\\) is\n\n$$&amp;= b$$",
    ],
)
def test_markdown(read, text):
    assert [re.sub("[{}]", "", step) for step in steps(read(text, "notes.qmd"))] == ["5:a=b"]


def test_a_notebook_has_the_lines_of_its_file(read):
    cells = [
        {"cell_type": "markdown", "source": "$\\newcommand{\\f}{b}$"},
        {"cell_type": "code", "source": ["'$$c = d$$'"], "outputs": []},
        {"cell_type": "markdown", "source": ["So\n", "$$a = \\f\n", "= c$$"]},
    ]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    first = next(n for n, line in enumerate(text.split("\n"), 1) if "$$a" in line)
    assert steps(read(text, "notes.ipynb")) == [f"{first}:a=b", f"{first + 1}:b=c"]


@pytest.mark.parametrize(
    ("name", "comment"),
    [("notes.tex", "% exactreg: let u = y - X b"), ("notes.md", "<!-- exactreg: let u = y - X b -->")],
)
def test_declarations_and_prose(read, name, comment):
    heading = r"\section{Fit}" if name.endswith("tex") else "# Fit"
    items = read(f"{heading}\n{comment} \nLet $c = d$, so\n$$a = b$$", name)
    assert items[:2] == [Heading("Fit"), Declaration(name, 2, "let u = y - X b")]
    assert items[2].text.strip() == "Let $c = d$, so"
    assert [(r.left, r.right) for r in items[2].parts[1].relations] == [("c", "d")]
    assert steps(items) == ["4:a=b"]


def test_a_display_may_follow_a_declaration_on_its_line(read):
    assert steps(read("<!-- exactreg: c: scalar --> $$a = b$$\n$$c = d$$", "notes.md")) == ["1:a=b", "2:c=d"]


@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_files_as_people_save_them(read, name, encoding, ending):
    text = "Café – so\n\n$$a = b\n= c$$\n"
    assert read(text.replace("\n", ending).encode(encoding), name) == read(text, name)


def test_included_files(read):
    others = {
        "mine.sty": r"\def\f{b}",
        "parts/one.tex": "\n\\[a = \\f\\]\\input{parts/two}",
        "parts/two.tex": r"\def\g{d}",
    }
    items = read("\\usepackage{amsmath,mine}\\input{parts/one}\n\n\\[c = \\g\\]", others=others)
    assert steps(items) == ["2:a=b", "3:c=d"]
    assert [Path(each.file) for each in relations(items)] == [Path("parts/one.tex"), Path("notes.tex")]
    assert not of_kind(Unread, items)


def test_included_files_of_quarto(read):
    text = "---\ninclude-in-header: head.tex\n---\n{{< include _more.qmd >}}\n$$\\f = \\g$$"
    assert steps(read(text, "notes.qmd", {"head.tex": r"\def\f{a}", "_more.qmd": r"$\def\g{b}$"})) == [
        "5:a=b"
    ]


def test_nothing_is_read_from_outside_the_folder(read, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "link.tex").symlink_to(tmp_path / "other.tex")
    names = ["../other", (tmp_path / "other").as_posix(), "link", "notes", "absent"]
    items = read(
        "".join(rf"\input{{{name}}}" for name in names), "course/notes.tex", {"other.tex": r"\[a = b\]"}
    )
    assert not steps(items)
    reasons = [item.reason.removeprefix(name).split()[0] for name, item in zip(names, of_kind(Unread, items))]
    assert reasons == ["lies", "lies", "lies", "includes", "was"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\\begin{align} c = d\n\\section{Next}", "never closed"),
        ("\\newcommand{\\f}{c\n", "never closed"),
        ("\\[" + "{" * 500 + "}" * 500 + "\\]\n", "nested"),
        ("\\[\\only<1>{c = d}\\only<2>{e}\\]\n", "overlay"),
    ],
)
def test_what_is_left_out_is_named(read, text, reason):
    items = read(text + r"\[a = b\]")
    assert steps(items) == ["2:a=b"]
    assert [(item.line, reason in item.reason) for item in of_kind(Unread, items)] == [(1, True)]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (r"\def\f{\f}\f", "notes.tex", r"\\f expands too far"),
        (r"\def\f#1{\f{#1#1#1#1}}\f a", "notes.tex", "expands too far"),
        ("a" * 2_000_001, "notes.tex", "too large"),
        ("[1]", "notes.ipynb", "not a Jupyter notebook"),
        ("%PDF", "notes.pdf", r"give a \.tex"),
    ],
    ids=["recursion", "growth", "size", "notebook", "kind"],
)
def test_refusals(read, text, name, message):
    with pytest.raises(ExactregError, match=message):
        read(text, name)


def test_any_text_is_read_or_refused(read):
    pieces = r"""$ $$ \[ \] { } { } & \\ = = a b + , . < > ( ) [ ] % # _ ^ : \ \text \left \right \quad
        \def \f \let
        \newcommand \begin{align} \end{align} \begin{array} \end{array} \only \underbrace \overset \to \input
        \mathrm \mathbf \begin{aligned} \implies ``` <!-- --> \alt \forall \DeclareMathOperator""".split()  # noqa: SIM905
    generator = random.Random(1)
    for _ in range(300):
        text = " ".join(generator.choices([*pieces, "\n", "\n\n"], k=25))
        try:
            items = read(f"$$ {text} $$", generator.choice(["notes.tex", "notes.md"]))
        except ExactregError:
            continue
        assert all(1 <= each.line <= text.count("\n") + 1 for each in relations(items))
        assert all(item.parts for item in of_kind(Prose, items))


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared excerpts of lecture notes")
def test_every_step_of_public_notes_is_found():
    for notes in json.loads((SHARED / "index.json").read_text("utf-8")):
        found = [(each.line, each.nth, each.sign) for each in relations(read_notes(SHARED / notes["file"]))]
        assert found == [(step["line"], step["nth"], step["sign"]) for step in notes["steps"]], notes["name"]
