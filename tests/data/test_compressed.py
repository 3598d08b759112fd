"""Compressed files, and rows too long to read. The data are made up."""

import gzip
import zipfile

import pandas as pd
import pytest

import exactreg as er
from exactreg import unpacking
from exactreg.data.files import grid

FRAME = pd.DataFrame({"y": [1.5, 3, 4], "x": [1, 2, 4]})
TEXT = FRAME.to_csv(index=False)


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.bz2", "a.csv.xz", "a.csv.zip", "a.dta.gz"])
def test_each_compression_whole_and_cut_short(tmp_path, name):
    (FRAME.to_stata if "dta" in name else FRAME.to_csv)(path := tmp_path / name)
    assert er.ols("y ~ x", path).params == er.ols("y ~ x", FRAME).params
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(er.ExactregError, match=f"Cannot unpack .*{name}"):
        er.read_table(path)


def test_an_archive_must_hold_one_file(tmp_path):
    from_a_mac = {"data/": "", "data/a.csv": TEXT, "__MACOSX/data/._a.csv": "\0", "data/.DS_Store": "\0"}
    assert er.read_table(zipped(tmp_path / "a.zip", **from_a_mac)).nrows == 3
    with pytest.raises(er.ExactregError, match="archive of 2 files"):
        er.read_table(zipped(tmp_path / "a.zip", a=TEXT, b=TEXT))
    with pytest.raises(er.ExactregError, match="compressed twice"):
        er.read_table(zipped(tmp_path / "a.zip", a=gzip.compress(TEXT.encode())))


def test_a_file_that_grows_too_much_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(b"y,x\n" + b"1,2\n" * 50_000))
    assert er.read_table(path, totals="keep").nrows == 50_000
    monkeypatch.setattr(unpacking, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(er.ExactregError, match="over 100 times its size"):
        er.read_table(path)


@pytest.mark.parametrize("cell", ["a" * 2000, '"' + "ab\n" * 700 + '"'])
def test_a_long_row_is_refused(read_text, monkeypatch, cell):
    text = "y,x,note\n" + "1,2,a\n" * 200 + f"3,4,{cell}\n"
    assert read_text(text).nrows == 201
    monkeypatch.setattr(grid, "MAX_ROW_BYTES", 1000)
    with pytest.raises(er.ExactregError, match="row at line 202 is longer"):
        read_text(text)


def test_long_runs_of_blanks_and_of_empty_fields(read_text, entries):
    rows = [f"{i},{' ' * (3**i)}{i}{' ' * (2**i)}{',' * (3**i)}\n" for i in range(11)]
    assert entries(read_text("y,x\n" + "".join(rows) + "1,  \t \n", delimiter=",").column("x")) == [
        *range(11),
        None,
    ]
    with pytest.raises(er.ExactregError, match="line 3 has"):
        read_text("y,x\n1,2\n3,4" + "," * 5000 + "5\n5,6\n7,8\n")
