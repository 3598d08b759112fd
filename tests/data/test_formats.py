"""Workbooks, Parquet and the layouts of other programs. All the data is made up."""

import datetime
import gzip
import json
import lzma
import re
import sys
import zipfile
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command import run

import exactreg as er
from exactreg.data import read_table

TRIAL = Path(__file__).parent / "workbooks" / "trial.csv"
LINE = [["x", "y"], [1, 0.1], [2, 0.3], [4, 0.7]]


@pytest.fixture
def workbook(tmp_path):
    def save(rows=None, edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, content in (sheets or {"Data": rows}).items():
            sheet = book.create_sheet(name)
            for row in content:
                sheet.append(row)
        if edit:
            edit(sheet)
        book.save(path := tmp_path / "data.xlsx")
        return path

    return save


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns), path := tmp_path / "data.parquet", row_group_size=2)
        return path

    return save


def slope(path, *options):
    result = run("fit", str(path), "y ~ x", "--format", "json", *options)
    assert result.exit_code == 0, result.output
    return Fraction(json.loads(result.output)["params"]["x"]["exact"])


def test_titles_and_margins_of_a_sheet(workbook):
    path = workbook([["Trial"], [], *([None, *row] for row in LINE)])
    assert er.ols("Y ~ X", path).params["x"] == slope(path) == Fraction(1, 5)


def test_stored_doubles_follow_the_rules_for_floats(workbook, entries):
    rows = [["typed", "computed", "mixed"], [1e-12, 0.1, "1,5"], [1.234, 1 / 3, 1.234], ["NA", None, "1/3"]]
    table = read_table(workbook(rows))
    assert entries(table.column("typed")) == [Fraction("1e-12"), Fraction("1.234"), None]
    assert entries(table.column("computed")) == [Fraction(0.1), Fraction(1 / 3), None]
    assert entries(table.column("mixed")) == [Fraction("1.5"), Fraction("1.234"), Fraction(1, 3)]


def test_floats_option(workbook, parquet):
    for path in workbook([["x", "y"], [0, 0], [1, 0.1]]), parquet(x=[0, 1], y=[0, 0.1]):
        assert slope(path) == Fraction(1, 10)
        assert slope(path, "--floats", "binary") == Fraction(0.1)


@pytest.mark.parametrize("style", ["0%", '"$"#,##0.00'])
def test_formats_do_not_change_numbers(workbook, style):
    def edit(sheet):
        for cell in sheet["B"]:
            cell.number_format = style

    assert slope(workbook(LINE, edit)) == Fraction(1, 5)


@pytest.mark.parametrize(
    "cell, cause",
    [
        ("#DIV/0!", "spreadsheet error"),
        ("#N/A", "spreadsheet error"),
        ("=A2*2", "no saved result"),
        (datetime.date(2020, 1, 2), "date or time"),
        (datetime.timedelta(hours=30), "date or time"),
        ("12%", "percent sign"),
        ("(3.5)", "negative"),
        (True, "not a number"),
    ],
)
def test_a_bad_cell_stops_only_the_models_that_use_it(workbook, cell, cause):
    path = workbook([["x", "y", "z"], [1, 0.1, 1], [2, 0.3, 5], [4, 0.7, cell]])
    assert er.ols("y ~ x", path).nobs == 3
    with pytest.raises(er.ExactregError, match=f"'z', line 4: .*{cause}"):
        er.ols("y ~ z", path)


def test_errors_can_be_declared_missing(workbook):
    assert slope(workbook([*LINE, [5, "#DIV/0!"]]), "--missing", "#DIV/0!") == Fraction(1, 5)


def test_totals_of_a_sheet(workbook):
    path = workbook([*(["a", *row] for row in LINE), ["Total", 7, 1.1]])
    with pytest.raises(er.ExactregError, match="Line 5 looks like a row of totals"):
        read_table(path)
    assert slope(path, "--totals", "drop") == Fraction(1, 5)


def test_choice_of_sheet(workbook):
    assert slope(workbook(Cover=[["Trial", 2024]], Data=LINE)) == Fraction(1, 5)
    path = workbook(First=LINE, Second=[["x", "y"], [0, 0], [1, 3]])
    assert slope(path, "--sheet", "second") == slope(path, "--sheet", "2") == 3
    with pytest.raises(er.ExactregError, match=r"'First', 'Second'.*--sheet"):
        read_table(path)
    with pytest.raises(er.ExactregError, match="no sheet 0"):
        read_table(path, sheet=0)


def test_merged_labels_cover_their_rows(workbook, entries):
    path = workbook([["g", "y"], ["a", 1], [None, 2], ["b", 4]], lambda sheet: sheet.merge_cells("A2:A3"))
    assert entries(read_table(path).column("g")) == ["a", "a", "b"]


@pytest.mark.parametrize("suffix", [".xls", ".xlsb", ".ods"])
def test_other_workbooks_read_as_their_csv(suffix):
    path, formula = TRIAL.with_suffix(suffix), "y ~ x + g + sown"
    assert dict(er.ols(formula, path).params.items()) == dict(er.ols(formula, TRIAL).params.items())
    for name, cause in {
        "ratio": "line 5: '#DIV/0!' is a spreadsheet error",
        "lookup": "line 6: '#N/A' is a spreadsheet error",
        "day": "line 4: .* is a date or time",
        "span": "line 4: .* is a date or time",
    }.items():
        with pytest.raises(er.ExactregError, match=cause):
            er.ols(f"y ~ {name}", path)
    gaps = [
        er.ols("y ~ ratio + lookup", read_table(each, missing=["#DIV/0!", "#N/A"])) for each in (path, TRIAL)
    ]
    assert gaps[0].nobs == 4
    assert gaps[0].rss == gaps[1].rss


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ('office:value-type="float" office:value="0"><text:p>#DIV/0!</text:p>', "error"),
        (">", "no saved result"),
    ],
)
def test_failed_formulas_of_other_ods_writers(tmp_path, stored, cause):
    path = tmp_path / "edited.ods"
    with zipfile.ZipFile(TRIAL.with_suffix(".ods")) as source, zipfile.ZipFile(path, "w") as target:
        xml = re.sub(r'(?<="of:=1/0" ).*?</text:p>', stored, source.read("content.xml").decode())
        assert stored in xml
        for name in source.namelist():
            target.writestr(name, xml if name == "content.xml" else source.read(name))
    with pytest.raises(er.ExactregError, match=f"'ratio', line 5: .*{cause}"):
        er.ols("y ~ ratio", path)


def test_parquet_is_exact(parquet, entries):
    long = "12345678901234567890.123456789"
    path = parquet(
        big=pa.array([2**64 - 1, None, 1], pa.uint64()),
        money=[Decimal(long), Decimal("0.1"), None],
        single=pa.array([0.1, None, 2.5], pa.float32()),
        word=["b", None, "a"],
        level=pa.DictionaryArray.from_arrays([1, None, 0], ["low", "high"], ordered=True),
        truth=[True, None, False],
        day=[datetime.date(2020, 1, 2)] * 3,
        nested=[[1], [], None],
    )
    table = read_table(path)
    assert entries(table.column("big")) == [2**64 - 1, None, 1]
    assert entries(table.column("money")) == [Fraction(long), Fraction(1, 10), None]
    assert entries(table.column("single")) == [Fraction(1, 10), None, Fraction(5, 2)]
    assert entries(table.column("word")) == ["b", None, "a"]
    assert entries(table.column("level")) == ["high", None, "low"]
    assert table.column("level").levels == ("low", "high")
    assert entries(table.column("truth")) == [1, None, 0]
    for name, cause in ("day", "date or time"), ("nested", "not a rational number"):
        with pytest.raises(er.ExactregError, match=cause):
            table.column(name)
    with pytest.raises(er.ExactregError, match="--skip"):
        read_table(path, skip=1)


def test_damaged_files(workbook, parquet):
    for path in workbook(LINE), parquet(x=[1, 2]):
        path.write_bytes(path.read_bytes()[:-40])
        with pytest.raises(er.ExactregError, match="Cannot read"):
            read_table(path)


def test_absent_extras_are_explained(workbook, parquet, monkeypatch):
    cases = (workbook(LINE), "python_calamine", "python-calamine"), (parquet(x=[1]), "pyarrow", "pyarrow")
    for path, module, library in cases:
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(er.ExactregError, match=f"pip install {library}"):
            read_table(path)


@pytest.mark.parametrize("mark", ["Data:", "#"])
@pytest.mark.parametrize("options", [["--skip", "2"], ["--skip", "3", "--names", "y,x"]])
def test_marked_header_over_aligned_columns(tmp_path, mark, options):
    path = tmp_path / "data.dat"
    path.write_text(f"Certified  1.5  2\n\n{mark}   y    x\n     .1    1\n     .3    2\n     .7    4\n")
    assert slope(path, *options) == Fraction(1, 5)


def test_spellings_of_a_label(read_text):
    table = read_text("cafe\u0301,site,gene,y\n\u00e9,north,AA,1\ne\u0301,North.,Aa,2\n")
    assert table.column("CAF\u00c9").levels == ("\u00e9",)
    assert table.column("gene").levels == ("AA", "Aa")
    assert table.column_or_words("site").levels == ("North.", "north")
    with pytest.raises(er.ExactregError, match=r"line 3: .* another spelling of 'north'"):
        table.column("site")


def test_a_comment_above_the_header_is_a_title(read_text):
    assert read_text("# my data\nx y\n1 2\n3 5\n").names == ("x", "y")


def test_a_title_with_a_number(workbook):
    assert slope(workbook([["Report", 2024], [], *LINE])) == Fraction(1, 5)


def test_notes_beside_the_table(workbook):
    assert slope(workbook([*LINE[:2], [*LINE[2], None, "slope", 3], LINE[3]])) == Fraction(1, 5)


@pytest.mark.parametrize("days", [2e9, 1e300, -1e12])
def test_a_huge_duration_in_an_unused_column(workbook, days):
    def edit(sheet):
        sheet["C1"], sheet["C2"] = "span", days
        sheet["C2"].number_format = "[h]:mm"

    assert slope(workbook(LINE, edit)) == Fraction(1, 5)


def edited(path, target, part, edit):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w") as copy:
        before = source.read(part).decode()
        assert edit(before) != before
        for name in source.namelist():
            copy.writestr(name, edit(before) if name == part else source.read(name))
    return target


def test_zeros_that_stand_for_unsaved_results(workbook, tmp_path):
    path = workbook([["x", "y"], [1, "=A2*2"], [2, "=A3*2"], [4, 7]])

    def saved(value):
        def edit(xml):
            return re.sub("<v ?/>|<v></v>", f"<v>{value}</v>", xml)

        return edited(path, tmp_path / "saved.xlsx", "xl/worksheets/sheet1.xml", edit)

    with pytest.raises(er.ExactregError, match=r"line 2: .*no saved result"):
        er.ols("y ~ x", saved(0))
    assert er.ols("y ~ x", saved(2)).nobs == 3


def test_merged_labels_of_an_ods_sheet(tmp_path, entries):
    def row(first, number):
        value = f'<table:table-cell office:value-type="float" office:value="{number}"/>'
        return f"<table:table-row>{first}{value}</table:table-row>"

    def word(text, span=""):
        return (
            f'<table:table-cell office:value-type="string"{span}><text:p>{text}</text:p></table:table-cell>'
        )

    rows = f"<table:table-row>{word('g')}{word('y')}</table:table-row>"
    rows += row(word("a", ' table:number-rows-spanned="2"'), 1)
    rows += row("<table:covered-table-cell/>", 2) + row(word("b"), 4)
    path = edited(
        TRIAL.with_suffix(".ods"),
        tmp_path / "merged.ods",
        "content.xml",
        lambda xml: re.sub("(?s)<table:table-row.*</table:table-row>", rows, xml),
    )
    assert entries(read_table(path).column("g")) == ["a", "a", "b"]


FRAME = pd.DataFrame({"y": [1, 3, 2, 4, 9], "x": [1, 2, 3, 5, 4]}, index=[2, 3, 7, 11, 12])


@pytest.mark.parametrize("suffix", ["csv", "excel", "parquet"])
@pytest.mark.parametrize("index", [FRAME.index, pd.MultiIndex.from_arrays([[1, 1, 2, 2, 2], FRAME.index])])
def test_a_saved_index_is_no_column(tmp_path, suffix, index):
    getattr(FRAME.set_axis(index), f"to_{suffix}")(path := tmp_path / "data.xlsx")
    assert dict(er.ols("y ~ .", path).params.items()) == dict(er.ols("y ~ x", FRAME).params.items())


def test_an_index_that_was_saved_twice(tmp_path):
    FRAME.to_csv(path := tmp_path / "data.csv")
    pd.read_csv(path).to_csv(path)
    assert read_table(path).names == ("y", "x")
    assert read_table(path).column("Unnamed: 0").fraction(2) == 7


def test_a_named_index_in_parquet_is_used_only_by_name(tmp_path):
    FRAME.rename_axis("year").to_parquet(path := tmp_path / "data.parquet")
    assert list(er.ols("y ~ .", path).params.keys())[1:] == ["x"]
    assert list(er.ols("y ~ year", path).params.keys())[1:] == ["year"]


def test_categoricals_in_parquet(tmp_path, entries):
    path, words, order = (
        tmp_path / "data.parquet",
        ["low", "high", None, "mid"],
        ["mid", "low", "none", "high"],
    )
    frame = pd.DataFrame({"g": pd.Categorical(words, order), "dose": pd.Categorical([10, 2, None, 5])})
    frame.to_parquet(path, row_group_size=2)
    table = read_table(path)
    assert (table.column("g").levels, entries(table.column("g"))) == (("mid", "low", "high"), words)
    assert table.column("dose").levels == ("2", "5", "10")
    assert entries(table.column("dose")) == ["10", "2", None, "5"]
    kinds = {"enum": pl.Enum(order), "loose": pl.Categorical}
    pl.DataFrame(dict.fromkeys(kinds, words), kinds).write_parquet(path, row_group_size=2)
    assert read_table(path).column("enum").levels == ("mid", "low", "high")
    assert read_table(path).column("loose").levels == ("high", "low", "mid")


@pytest.mark.parametrize(
    ("name", "save", "called"),
    [
        ("a.csv.tar.gz", FRAME.to_csv, "tar archive"),
        ("a.csv.tar", FRAME.to_csv, "tar archive"),
        ("a.feather", FRAME.to_feather, "Feather"),
        ("a.pkl", FRAME.to_pickle, "pickle"),
        ("a.xpt", lambda path: path.write_bytes(b"HEADER RECORD*******LIBRARY" + bytes(99)), "SAS"),
        ("a.rds", lambda path: path.write_bytes(gzip.compress(b"X\n\0\0\0\3")), "R data"),
        ("a.RData", lambda path: path.write_bytes(lzma.compress(b"RDX3\nX\n")), "R data"),
    ],
)
def test_other_formats_are_named(tmp_path, name, save, called):
    save(tmp_path / name)
    with pytest.raises(er.ExactregError, match=f" is .*{called}"):
        read_table(tmp_path / name)


def test_summaries_below_a_sheet(workbook):
    rows = [[12.1, 3.2], [15.4, 4.9], [9.8, 2.4], [22.3, 7.7], [17.7, 5.1], [14.2, 4.4]]
    frame = pd.DataFrame(rows, columns=["y", "x"])
    path = workbook([["y", "x"], *rows, [], list(frame.mean()), list(frame.std())])
    with pytest.raises(er.ExactregError, match=r"Line 9 .* the mean of those above\. So does line 10"):
        read_table(path)
    assert slope(path, "--totals", "drop") == er.ols("y ~ x", frame).params["x"]


def test_text_in_parquet_is_missing_only_where_it_is_null(parquet, entries):
    assert entries(read_table(parquet(g=["NA", "EU", None])).column("g")) == ["NA", "EU", None]
