"""The example week of the `derivations` folder."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

from tests.tex import assert_compiles

FOLDER = Path(__file__).parents[2] / "derivations" / "week"
NAMES = ["notes.tex", "slides.tex", "homework.tex", "key.tex"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("week")
    shutil.copy(FOLDER / "book.toml", folder)
    runpy.run_path(shutil.copy(FOLDER / "build.py", folder))
    return {name: (folder / name).read_text("utf-8") for name in NAMES}


def without_pixels(latex):
    """They differ between versions of matplotlib."""
    return re.sub(r"(?s) BI /W .*? > EI", "", latex)


def test_it_is_not_stale(built):
    saved = {name: without_pixels((FOLDER / name).read_text("utf-8")) for name in NAMES}
    fresh = {name: without_pixels(latex) for name, latex in built.items()}
    assert saved == fresh, "Run: python derivations/week/build.py"


@pytest.mark.parametrize("name", NAMES)
def test_it_fits_the_page_in_one_notation(built, name):
    assert_compiles(built[name])
    assert r"\hat{\boldsymbol{\beta}}" in built[name]
    assert not re.findall(r"RSS|ESS|TSS|[Xy]\}?'|\bb_|n - k", re.sub(r"(?m)^%.*", "", built[name]))
