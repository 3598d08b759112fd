"""The manual names the whole API and all its own pages, and its notebook runs."""

import inspect
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import exactreg

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
ENTRIES = re.findall(r"(?m)^\| `(\w+)(?:\((.*?)\))?` \|", (DOCS / "api.md").read_text("utf-8"))


def test_the_reference_lists_the_public_names():
    assert sorted(name for name, _ in ENTRIES) == sorted(exactreg.__all__)


def test_the_reference_has_the_real_arguments():
    for name, arguments in ENTRIES:
        if arguments:
            actual = inspect.signature(getattr(exactreg, name)).parameters.values()
            for written, parameter in zip(arguments.split(", "), actual):
                word, _, default = written.lstrip("*").partition("=")
                assert word == parameter.name, name
                assert default.replace('"', "'") in ("", repr(parameter.default)), name


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme]


def test_the_notebook_is_stored_bare_and_displays_its_results(tmp_path):
    notebook = nbformat.read(DOCS / "tour.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path)
    for cell in cells:
        (output,) = cell.outputs
        assert {"text/html", "text/markdown", "text/latex"} & set(output.data), cell.source


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    return [
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        for title in re.findall(r"(?m)^#+ (.*)", prose)
    ]


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *DOCS.glob("*.md"), ROOT / "derivations" / "README.md"]:
        prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
