"""The worked examples of the `derivations` folder."""

import pytest

from exactreg.reports.collection import examples
from tests.tex import assert_compiles

FIGURES = {
    "example-gauss": ["49154/19899", "1600/19899", "2211/41", "6074/6633"],
    "example-legendre": ["10.148", "5.098", "-0.4144", "-0.2796"],
    "example-harbour": ["Made up"],
}


@pytest.mark.parametrize("name", FIGURES)
def test_it_shows_the_known_figures_within_the_page(name):
    page = dict(examples())[name]
    assert [figure for figure in FIGURES[name] if figure not in str(page)] == []
    assert_compiles(page.to_latex(standalone=True))
