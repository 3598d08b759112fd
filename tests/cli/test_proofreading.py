"""The proofread command and its reports. The notes here are made up."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from command import run

import exactreg as er

RIGHT = r"\[ X'e = X'(y - Xb) = X'y - X'Xb \]"
SLIP = r"""\begin{align*}
e'e &= (y - Xb)'(y - Xb) \\
    &= y'y + 2 b'X'y + b'X'Xb \\
    &= y'y - b'X'y
\end{align*}"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def proofread(text, *options):
    Path("notes.tex").write_text(text, "utf-8")
    return run("proofread", "notes.tex", *options)


def test_one_bad_line_is_one_finding_and_comes_first():
    result = proofread(f"{RIGHT}\n{SLIP}", "--model", "standard")
    assert result.exit_code == 1
    first, *rest = result.stdout.splitlines()
    assert first.startswith("notes.tex:4: wrong")
    assert [line for line in rest if line.startswith("notes.tex")] == [
        "notes.tex: 5 steps: 2 wrong, 0 doubtful, 3 proved, 0 definitions, 0 skipped."
    ]
    assert all(words in result.stdout for words in ("Read as", "Take n =", "spoils the step on line 5"))


def test_what_was_not_checked_is_counted():
    result = proofread(RIGHT + "\n\\[ X'e = \\int f \\]\\input{absent}")
    assert result.exit_code == 0
    for words in ("1 skipped", "Not checked: line 2", "No model was given", "notes.tex:2: not read: absent"):
        assert words in result.stdout
    assert "notes.tex:2: skipped" in run("proofread", "notes.tex", "--all").stdout


def test_notes_without_equations_are_not_approved():
    assert "nothing was checked" in proofread("Only $a = b$.").stdout


def test_json_has_every_step():
    data = json.loads(proofread(SLIP, "--format", "json").stdout)
    assert [(step["line"], step["status"]) for step in data["steps"]] == [
        (2, "proved"),
        (3, "wrong"),
        (4, "wrong"),
    ]
    left, right = data["steps"][1]["counterexample"]["sides"]
    assert left != right
    assert data["counts"]["wrong"] == 2


def test_a_bad_file_does_not_cost_the_findings_of_another():
    result = proofread(SLIP, "absent.tex")
    assert result.exit_code == 2
    assert "notes.tex:3: wrong" in result.stdout
    assert "absent.tex" in result.stderr


@pytest.mark.parametrize("name", ["notes.tex", "macros.tex", "model.txt"])
def test_no_input_is_overwritten(name):
    texts = {"notes.tex": r"\input{macros}" + RIGHT, "macros.tex": r"\def\f{a}", "model.txt": "use standard"}
    for file, text in texts.items():
        Path(file).write_text(text)
    assert run("proofread", "notes.tex", "--model", "model.txt", "-o", name).exit_code == 2
    assert Path(name).read_text() == texts[name]


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.attributes = set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)
        self.attributes.update(name for name, _ in attrs)


def test_html_marks_each_step_and_keeps_text_as_text():
    odd = r"\[ a = b + \text{<script>x</script> &lt;img&gt;} + \hat{\frac} \]"
    odd += r"\[ c = \text{<u>} + \href{x}{d} \]"
    assert proofread(f"{SLIP}\n{odd}", "-o", "marked.html").exit_code == 1
    html = Path("marked.html").read_text("utf-8")
    assert (html.count(">proved</td>"), html.count(">wrong</td>")) == (1, 2)
    tags = Tags(html)
    assert "math" in tags.names
    assert not tags.names & {"script", "img", "u", "a", "link"}
    assert not tags.attributes & {"href", "src"}


def test_quoted_latex_is_never_passed_to_tex():
    proofread(r"\[ y = X\beta + \openin \]")
    assert r"\openin" not in er.proofread("notes.tex").to_latex()
