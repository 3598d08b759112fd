"""The bundled sets."""

import pytest

from exactreg import datasets
from exactreg.data import read_table
from exactreg.errors import ExactregError


@pytest.mark.parametrize("name", datasets.names())
def test_a_set_reads_the_same_as_a_file(name, entries):
    table = read_table(datasets.describe(name).path)
    assert {title: entries(table.column(title)) for title in table.names} == datasets.load(name)


def test_an_unknown_set_gets_a_suggestion():
    with pytest.raises(ExactregError, match="Did you mean 'longley'"):
        datasets.load("longly")
