"""Every topic: the generated files are current, they print, and a corrupted step is rejected."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import exactreg as er
from exactreg.derivation import catalogue, repeating
from exactreg.derivation.checking import StepError
from exactreg.reports.collection import documents
from tests.tex import assert_compiles, assert_fits_slides

FOLDER = Path(__file__).parents[2] / "derivations"


@pytest.fixture(scope="module")
def pages():
    return dict(documents())


def test_the_folder_is_not_stale(pages):
    saved = {path.stem: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.tex")}
    fresh = {name: page.to_latex(standalone=True) + "\n" for name, page in pages.items()}
    assert saved == fresh, "Run: exactreg derive --all derivations"


@pytest.mark.parametrize("name", [*catalogue.titles(), "booklet"])
def test_it_compiles_within_the_page(pages, name):
    assert_compiles(pages[name].to_latex(standalone=True))


def test_every_topic_fits_a_narrow_page(pages):
    assert_compiles(pages["booklet"].to_latex())


def test_every_topic_fits_on_slides(pages):
    assert_fits_slides(pages["booklet"])


def test_another_process_gives_the_same_bytes_without_sympy(pages):
    script = (
        "import sys, exactreg; print(exactreg.derive('ridge').to_latex()); assert 'sympy' not in sys.modules"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout == pages["ridge"].to_latex() + "\n"


@pytest.mark.parametrize("name", catalogue.written())
def test_a_corrupted_step_is_refuted(name):
    source = repeating.written_out(catalogue.source(name), 2)
    # Doubling spoils any step, except in a chain that comes to zero.
    step = re.search(r"(?m)^ += (?!0 )(.+?) +because.*\n(?!(?: .*\n)* += 0 )", source)
    with pytest.raises(StepError, match="is wrong") as caught:
        er.derive(f"{source[: step.start(1)]}2*({step[1]}){source[step.end(1) :]}")
    assert caught.value.line == source.count("\n", 0, step.start()) + 1
