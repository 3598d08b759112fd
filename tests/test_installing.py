"""The project is not on PyPI, so to ask for it by name would fetch nothing, or a stranger's package."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
BY_NAME = re.compile(r"""exactreg\[|\b(?:install|add)[\s(]+(?:-\S+\s+)*[\\"']*exactreg(?![\w/-]|\.\w)""")


@pytest.mark.parametrize(
    ("text", "is_by_name"),
    [
        ('pip install "exactreg[plot]"', True),
        ("Run pip install -U exactreg.", True),
        ('micropip.install("exactreg")', True),
        ('pip install ".[plot]"', False),
        ("pip install exactreg-0.1.0-py3-none-any.whl", False),
    ],
)
def test_the_search_knows_an_install_by_name(text, is_by_name):
    assert bool(BY_NAME.search(text)) == is_by_name


def test_nothing_asks_for_the_project_by_name():
    nested = (path for top in ("exactreg", "docs", "benchmarks") for path in (ROOT / top).rglob("*"))
    texts = [path for path in (*ROOT.iterdir(), *nested) if path.suffix in (".py", ".md", ".ipynb", ".toml")]
    assert ROOT / "README.md" in texts
    assert not [str(path.relative_to(ROOT)) for path in texts if BY_NAME.search(path.read_text("utf-8"))]


def test_the_test_extra_covers_every_feature():
    extras = PROJECT["optional-dependencies"]
    assert {each for name in extras if name not in ("lint", "bench") for each in extras[name]} == set(
        extras["test"]
    )
