import shutil

import pytest

import exactreg as er
from exactreg.document import programs


@pytest.mark.parametrize(
    ("definition", "typed", "meant"),
    [
        (r"\newcommand{\bb}{\boldsymbol\beta}", r"\bb x", r"\boldsymbol\beta x"),
        (r"$\newcommand\T{^\top}$", r"X\T X", r"X^\top X"),
        (r"$$ \newcommand{\f}[2]{\frac{#1}{#2}} $$", r"\f{a+b}c", r"\frac{a+b}{c}"),
        (
            r"\newcommand{\s}[1][n]{\sum_{i=1}^{#1}}",
            r"\s x + \s[k] y",
            r"\sum_{i=1}^{n} x + \sum_{i=1}^{k} y",
        ),
        (r"\DeclareMathOperator*{\mse}{MSE}", r"\mse(b)", r"\operatorname*{MSE}(b)"),
        (r"\newcommand{\a}{\alpha}\newcommand{\b}[1]{\a#1}", r"\b{x}", r"\alpha x"),
        ("\\renewcommand{\\vec}[1]{\n  \\mathbf{#1}}", r"\vec x", r"\mathbf{x}"),
        (r"\newcommand{\a}{x} \providecommand{\a}{y}", r"\a", "x"),
    ],
)
def test_a_macro_is_written_out_in_later_texts(definition, typed, meant):
    assert (
        er.handout("", definition, f"So ${typed}$.").to_latex() == er.handout("", f"So ${meant}$.").to_latex()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\newcommand{\a}{\input{marks}}", r"In the macro \\a: .*\\input is not one"),
        (r"$\newcommand{\a}[1]{#1} \a{\input}$", r"\\input is not one"),
        (r"\newcommand{\a}{x} \renewcommand{\a}{\a\a} $\a$", "uses itself"),
        (r"\newcommand{\a}[1]{#1} $\a$", "lacks an argument"),
        (r"\newcommand{\a}{x", "closing brace"),
        (r"$\a$", r"define it above with \\newcommand"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(er.ExactregError, match=message):
        er.handout("", text)


def test_a_definition_in_code_or_in_words_is_text():
    text = r"Type `\newcommand{\a}{b}`, or any \newcommand you like."
    assert str(er.handout("", text)) == text.replace("`", "")


@pytest.mark.parametrize(("format", "tied"), [("latex", "Figure~1"), ("html", "Figure\xa01")])
def test_a_number_stays_with_its_word(format, tied):
    assert tied in er.handout("", "See Figure 1.").render(format)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_code_points_come_with_the_cure(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "_engine", lambda _: "pdflatex")
    with pytest.warns(UserWarning, match="Install xelatex or lualatex"):
        er.handout("", "回归").save(tmp_path / "page.pdf")
