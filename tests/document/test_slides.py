"""Beamer slides: everything fits, nothing is lost, and each reason stays beside its step."""

import re
from fractions import Fraction

import pytest

import exactreg as er
from exactreg import document as doc
from tests.command import run
from tests.results import RESULTS, fit
from tests.tex import assert_compiles, assert_fits_slides

X = doc.Symbol("x")


def frames(*blocks):
    latex = doc.Document("", [doc.Heading("Head"), *blocks]).to_latex(slides=True)
    return re.findall(r"(?s)\\begin\{frame\}.*?\\end\{frame\}", latex)


def test_every_kind_of_result_fits():
    results = [make() for name, make in RESULTS.items() if name != "derivation"]
    proof = er.verify("tr(M) = n - k").proof()
    assert_fits_slides(er.handout("Results", *results, proof, fit().hat_matrix(), er.exercise().question))


def test_what_cannot_be_divided_shrinks():
    title = "A heading that goes on " * 12
    blocks = [doc.Heading(title), doc.Items(["word " * 900]), doc.Heading("W" * 24 + " " + "W" * 24)]
    blocks += [doc.Theorem("Theorem", [doc.Paragraph("word " * 900), doc.Items(["word " * 900])])]
    assert "shrinks from" in assert_compiles(doc.Document(title * 3, blocks).to_latex(slides=True))


def test_a_long_chain_continues_with_each_reason_beside_its_step():
    wide = doc.Sum([X.sub(j) for j in range(16)])
    steps = [doc.ChainStep(wide + (100 + n), f"reason{n}") for n in range(20)]
    found = frames(doc.Chain(doc.Symbol("z"), steps))
    assert len(found) > 2
    assert ["(continued)" in frame for frame in found] == [False, *[True] * (len(found) - 1)]
    for n in range(20):
        (frame,) = [frame for frame in found if f"{{reason{n}}}" in frame]
        assert re.search(rf"= x_\{{0\}}.*\{{reason{n}\}}.*\n(.*\\hspace.*\n)?.*\+ {100 + n}\b", frame)
    assert all("\nz & = " in frame for frame in found)


def test_the_left_side_is_not_repeated_after_an_inequality():
    steps = [doc.ChainStep(X + n, "why", "=" if n else "≥") for n in range(30)]
    first, *rest = frames(doc.Chain(doc.Symbol("z"), steps))
    assert "\nz & " in first
    assert rest
    assert all("\n\\cdots & = " in frame for frame in rest)


def test_typed_text_and_mathematics_continue_and_fit():
    rows = (rf"a_{{{n}}} &= \begin{{pmatrix}} {n} \\ x \end{{pmatrix}}" for n in range(20))
    display = r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"
    code = "```\n" + "\\end{frame} # 100%\n" * 40 + "```"
    lists = "1. one\n   - two\n     - three\n       - [four]\n" * 8
    handout = er.handout("Talk", r"# Цена in $\mathbb{R}$", display, code, lists, "> quoted\n>\n" * 30)
    assert re.findall(r"a_\{(\d+)\}", handout.to_latex(slides=True)) == [str(n) for n in range(20)]
    assert_fits_slides(handout)


def test_a_long_table_repeats_its_header_and_its_note_on_rounding():
    table = doc.Table(["Name", "Value"], [[f"row{n}", Fraction(n, 1234567891)] for n in range(1, 41)])
    latex = doc.Document("Table", [table]).to_latex(slides=True)
    assert re.findall(r"row(\d+)", latex) == [str(n) for n in range(1, 41)]
    assert latex.count("Name & Value") == latex.count("are rounded") == latex.count(r"\frametitle{") > 2


def test_words_stay_with_what_they_introduce():
    for count in range(8, 13):
        table = doc.Table(["Head"], [[n] for n in range(6)])
        found = frames(*[doc.Paragraph("Text.")] * count, doc.Paragraph("As follows:"), table)
        assert ["As follows:" in frame for frame in found] == ["tabular" in frame for frame in found]


def test_a_list_keeps_its_numbers():
    first, second = frames(doc.Items([f"item{n}" for n in range(20)], numbered=True))
    assert re.findall(r"(\d+)\.\]\{\}item(\d+)", first + second) == [(str(n + 1), str(n)) for n in range(20)]


def test_the_command_writes_slides(tmp_path):
    printed = run("fit", "hald", "--slides")
    assert printed.output.startswith(r"\documentclass[10pt,aspectratio=169]{beamer}")
    assert run("fit", "hald", "--slides", "-o", tmp_path / "fit.tex").exit_code == 0
    assert (tmp_path / "fit.tex").read_text("utf-8") == printed.output


@pytest.mark.parametrize("name", ["talk.html", "talk.md", "talk.json", "talk.docx"])
def test_other_formats_have_no_slides(name, tmp_path):
    with pytest.raises(er.ExactregError, match=r"\.tex or \.pdf"):
        fit().save(tmp_path / name, slides=True)
    assert not list(tmp_path.iterdir())
