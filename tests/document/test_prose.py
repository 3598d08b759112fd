"""A handout's Markdown, in each format and in Word."""

import re
import zipfile

import pytest
from markdown_it import MarkdownIt
from PIL import Image
from tex import assert_compiles

import exactreg as er

TEXT = r"""
    # The model $y = X\beta$

    Errors are **normal**, *we hope*, for $5 and $6. See [the site](https://example.org/a_b?c=1&d).
    $$
    a = b
    + c
    $$
    Use `df$x + df$y`.

    3. One
       - two
         - three
           - four
    4. Five

    > Quoted \[ z^2 \]

    | Term | $|t|$ |
    |:--|--:|
    | $a*b*c$ | 3.5 |

    ```r
    x$a <- y$b  # \end{verbatim}
    ```
"""
PAGE = er.handout("Week $3$", TEXT)


def test_html_has_the_structure():
    markup = PAGE.to_html()
    for piece in (
        "<strong>normal</strong>",
        "<em>we hope</em>",
        "for $5 and $6.",
        '<a href="https://example.org/a_b?c=1&amp;d">the site</a>',
        "<code>df$x + df$y</code>",
        '<ol start="3">',
        "<blockquote",
        "<code>x$a &lt;- y$b  # \\end{verbatim}</code>",
    ):
        assert piece in markup
    assert (markup.count("<math"), markup.count("<ul>"), markup.count("<th ")) == (6, 2, 2)


def test_markdown_reads_back_with_the_same_structure():
    def tags(markdown):
        return re.findall(r"<(ol|ul|blockquote|td|pre|strong|em|a)\b", parser.render(markdown))

    parser = MarkdownIt().enable("table")
    found = tags(PAGE.to_markdown().replace("$a*b*c$", ""))
    assert found == ["strong", "em", "a", "ol", "ul", "ul", "blockquote", "td", "td", "pre"]


@pytest.mark.parametrize("options", [{}, {"standalone": True}, {"slides": True}])
def test_it_compiles(options):
    latex = PAGE.to_latex(**options)
    assert "a = b + c" in latex and r"\$5 and \$6" in latex
    assert_compiles(latex)


def test_html_and_scripts_stay_text():
    page = er.handout(
        "", r"<script>a</script> [b](javascript:c) <javascript:d> [e](&#106;avascript:f) \input{g}"
    )
    for markup in (page.to_html(), MarkdownIt().render(page.to_markdown())):
        assert "<script" not in markup and "href" not in markup and "&lt;script&gt;" in markup
    assert r"\input" not in page.to_latex()


def test_a_name_in_the_data_stays_text():
    fit = er.ols("y ~ `$a$ *b*`", {"y": [1, 3, 2], "$a$ *b*": [1, 2, 4]})
    assert "$a$ *b*" in er.handout("", fit.params).to_html()


def test_word_has_equations_tables_and_pictures(tmp_path, pandoc):
    Image.new("RGBA", (40, 20), "red").save(tmp_path / "a b.png")
    fit = er.ols("y ~ x1", er.datasets.load("hald"))
    picture = f"![Red $x$](<{tmp_path}/a b.png>)"
    er.handout("Цена", TEXT, picture, fit, er.derive("gauss-markov")).save(tmp_path / "a.docx")
    xml = pandoc(tmp_path / "a.docx")
    for piece in ("<m:oMath>", "<m:sSup>", "<w:tbl>", "<pic:pic", "Цена", "1.86875", "df$x + df$y"):
        assert piece in xml
    assert "\\beta" not in xml
    with zipfile.ZipFile(tmp_path / "a.docx") as file:
        assert any(name.endswith(".png") for name in file.namelist())


def test_without_pandoc_the_old_file_stays(tmp_path, monkeypatch):
    (tmp_path / "a.docx").write_text("old")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(er.ExactregError, match="needs pandoc"):
        PAGE.save(tmp_path / "a.docx")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"$\input{a}$", r"In part 2: .*\\input"),
        ("$\theta$", "raw string"),
        ("$\rho$", "raw string"),
        ("![](absent.png)", "no picture"),
        ("![](https://example.org/a.png)", "file on this machine"),
        (f"![](<{__file__}>)", "as a PNG, JPEG or GIF"),
        (">" * 99 + " a", "too deeply"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(er.ExactregError, match=cause):
        er.handout("", "First.", text)


def test_a_link_does_not_become_a_picture():
    markdown = er.handout("", r"Look\![here](https://example.org)").to_markdown()
    assert 'Look!<a href="https://example.org">here</a>' in MarkdownIt().render(markdown)


def test_a_fence_ends_only_at_a_bare_one():
    markup = er.handout("", "```\n$a$\n```r\n$b$\n```\n$c$").to_html()
    assert "$a$\n```r\n$b$" in markup and markup.count("<math") == 1
