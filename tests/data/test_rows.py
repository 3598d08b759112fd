"""Rows that are not data, and rows that only look so. Made-up files, read whole and in chunks."""

import random
import statistics
import threading
from fractions import Fraction

import pandas as pd
import pytest

import exactreg as er
from exactreg import textfiles
from exactreg.data import read_table
from exactreg.data.files import computed_rows, layout
from exactreg.data.streaming import chunks
from exactreg.data.streaming.adding import sum_over_chunks

Y = [12.1, 15.4, 9.8, 22.3, 17.7, 14.2, 25.9, 11.6, 19.5, 16.3, 21.4, 13.8]
X = [3.2, 4.9, 2.4, 7.7, 5.1, 4.4, 8.6, 3.9, 6.8, 5.5, 6.1, 2.9]
NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lou"]
STATES = ["AL", "AK", "CA", "CO", "FL", "GA", "IA", "ME", "NY", "OH", "PA", "SC"]
STATISTICS = {
    "Sum": sum,
    "Mean": statistics.mean,
    "Median": statistics.median,
    "SD": statistics.stdev,
    "Std. Dev.": statistics.pstdev,
    "Variance": statistics.variance,
    "SE": lambda values: statistics.stdev(values) / len(values) ** 0.5,
    "Min": min,
    "Max": max,
    "N": len,
    "Range": lambda values: max(values) - min(values),
}


def text_of(*footer, labels=None):
    rows = [("id", "y", "x"), *zip(labels or NAMES, Y, X), *footer]
    return "".join(",".join(map(str, row if labels else row[1:])) + "\n" for row in rows)


def summary(name, label=None, places=2):
    return name if label is None else label, *(round(STATISTICS[name](each), places) for each in (Y, X))


@pytest.fixture
def outcome(tmp_path, monkeypatch):
    """The number of rows, or the refusal, which must be the same by either route."""
    monkeypatch.setattr(textfiles, "CHUNK_BYTES", 40)
    monkeypatch.setattr(layout, "_SAMPLE_ROWS", 6)
    monkeypatch.setattr(chunks, "_HEAD_LINES", 7)

    def rows(table):
        return min(len(table.column(name).column) for name in "yx")

    def of(text, **options):
        (path := tmp_path / "data.csv").write_text(text, encoding="utf-8")
        found = []
        for read in lambda: rows(read_table(path, **options)), lambda: sum_over_chunks(path, rows, **options):
            try:
                found.append(read())
            except er.ExactregError as error:
                found.append(str(error))
        assert found[0] == found[1]
        return found[0]

    return of


def assert_summaries(outcome, text, count=1):
    assert "Line 14 looks like a row of totals" in str(outcome(text))
    assert outcome(text, totals="drop") == 12
    assert outcome(text, totals="keep") == 12 + count


@pytest.mark.parametrize("labels", [NAMES, STATES, range(1, 13)], ids=["names", "states", "numbers"])
@pytest.mark.parametrize("name", STATISTICS)
def test_a_labelled_summary(outcome, name, labels):
    assert_summaries(outcome, text_of(summary(name), labels=labels))


@pytest.mark.parametrize("label", ["SD", "s.d.", "Standard error", "n", "STDEV.S", "Mittelwert", "1st Qu."])
def test_a_label_is_enough_where_it_is_unlike_the_others(outcome, label):
    assert_summaries(outcome, text_of((label, 3.3, 1.1), labels=NAMES))


@pytest.mark.parametrize("places", [1, 2, 14])
@pytest.mark.parametrize("labels", [None, NAMES], ids=["no labels", "blank label"])
@pytest.mark.parametrize("name", [name for name in STATISTICS if name not in ("Min", "Max")])
def test_an_unlabelled_summary(outcome, name, labels, places):
    assert_summaries(outcome, text_of(summary(name, "", places), labels=labels))


@pytest.mark.parametrize("label", [None, "", "?"], ids=["labelled", "blank", "unknown"])
@pytest.mark.parametrize("labels", [None, NAMES, range(1, 13)], ids=["none", "names", "numbers"])
@pytest.mark.parametrize("names", [list(STATISTICS), ["Min", "Max", "Mean"], ["N", "Mean", "SD"]], ids=str)
def test_stacked_summaries(outcome, names, labels, label):
    assert_summaries(outcome, text_of(*(summary(name, label) for name in names), labels=labels), len(names))


def test_a_frame_with_its_description_below(outcome):
    frame = pd.DataFrame({"y": Y, "x": X})
    for index in True, False:
        assert_summaries(outcome, pd.concat([frame, frame.describe()]).to_csv(index=index), 8)


def test_a_summary_of_more_rows_than_are_held(outcome, monkeypatch):
    monkeypatch.setattr(computed_rows, "_HELD_ROWS", 22)
    rows = [*zip(Y * 5, X * 5), *((f(Y * 5), f(X * 5)) for f in (statistics.mean, statistics.stdev, max))]
    assert outcome("y,x\n" + "".join(f"{y},{x}\n" for y, x in rows), totals="drop") == 60


@pytest.mark.parametrize("line", [1, 6])
def test_a_summary_above_other_rows(outcome, line):
    lines = text_of(labels=NAMES).splitlines()
    lines.insert(line, "Mean,16.7,5.1")
    assert f"Line {line + 1} looks like" in outcome("\n".join(lines))
    assert outcome("\n".join(lines), totals="drop") == 12


def test_summaries_of_groups(outcome):
    block = "{0},1,2\n{0},4,3\n{0},2,7\n{1},7,12\n"
    subtotals = block.format("North", "North Total") + block.format("South", "South Total")
    assert outcome("g,y,x\n" + subtotals + "Grand Total,14,24\n", totals="drop") == 6
    assert outcome("id,y,x\n" + block.format(1, "Mean") + block.format(2, "Mean"), totals="drop") == 6


@pytest.mark.parametrize(
    ("labels", "last"),
    [
        (STATES, ("SD", 18.2, 4.1)),
        (NAMES, ("Max", 18.2, 4.1)),
        (list("ABCDEFGHIJKL"), ("N", 18.2, 4.1)),
        (["Q1", "Q2", "Q3", "Q4"] * 3, ("Q1", 18.2, 4.1)),
        (["min", "max"] * 6, ("min", 18.2, 4.1)),
        (None, ("", 25.9, 8.6)),  # A repeat of the largest observation.
        (None, ("", 16.7, 4.1)),
        (range(1, 13), (13, 16.7, 5.1)),
    ],
)
def test_observations_that_resemble_summaries(outcome, labels, last):
    assert outcome(text_of(last, labels=labels)) == 13


@pytest.mark.parametrize("values", [range(2), range(1, 6), range(100), [k / 10 for k in range(300)]], ids=len)
def test_random_observations_are_seldom_refused(read_text, values):
    draw, refused = random.Random(1), 0
    for _ in range(150):
        rows = (",".join(map(str, draw.choices(values, k=3))) for _ in range(draw.randint(5, 40)))
        try:
            read_text("y,x,z\n" + "\n".join(rows))
        except er.ExactregError:
            refused += 1
    assert refused <= 1


def test_a_level_that_is_called_n(outcome):
    assert outcome("g,y,x\n" + "".join(f"{'YN'[i > 9]},{i % 3},{i % 2}\n" for i in range(30))) == 30


def with_notes(notes, delimiter=",", position=2):
    rows = [["y", "x"], *([str(y), str(x)] for y, x in zip(Y, X))]
    for line, row in enumerate(rows, 1):
        row.insert(position, notes.get(line, "note"))
    return "".join(delimiter.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("quotes", [('"', '"'), ('"open', '5"')])
@pytest.mark.parametrize("lines", [(3, 4), (2, 13), (9, 12), (1, 5)], ids=str)
def test_stray_quotes_hide_no_rows(outcome, delimiter, position, quotes, lines):
    found = outcome(with_notes(dict(zip(lines, quotes)), delimiter, position))
    assert f"on line {lines[0]} and another on line {lines[1]}" in str(found)


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("cell", ['"two\nlines"', '"Flat 3\n12, High Street, Town"', '"\nbelow\n"', '"'])
def test_quotes_that_hide_nothing(outcome, cell, position):
    assert outcome(with_notes({9: cell}, position=position)) == 12


@pytest.mark.parametrize("delimiter", ["\t", ";", "|", " "])
@pytest.mark.parametrize("cells", [["1.200", "950", "2.300"], ["1.200"] * 20 + ["950"] * 20], ids=len)
def test_a_point_that_may_separate_thousands(outcome, cells, delimiter):
    text = f"y{delimiter}x\n" + "".join(f"{i * i % 17}{delimiter}{cell}\n" for i, cell in enumerate(cells))
    assert "ambiguous" in str(outcome(text))
    assert outcome(text, decimal=",") == len(cells)


@pytest.mark.parametrize("text", ["y\tx\n1\t1.200\n2\t2.345\n", "y\tx\n0.5\t1.200\n2\t950\n"])
def test_three_decimals_between_tabs(read_text, text):
    assert read_text(text).column("x").fraction(0) == Fraction(6, 5)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("y\tx z\tname\t\t\t", '{}   {}.   7\t"red one"'),
        ("y\tx\t\t", "{} {}"),
        ("y x\t\t", "{} {}\t"),
        ("y x\tname", "{}  {}\tred"),
        ("y\tx", "{}\t\t{}"),
        ("y\tx\tfull name", "{}\t{}\tSite 1"),
    ],
)
def test_tabs_and_spaces_that_line_up_columns(read_text, header, row):
    table = read_text("\n".join([header, *map(row.format, [1, 3, 2, 4], [1, 2, 3, 5])]))
    assert er.ols("y ~ x", table).params["x"] == Fraction(22, 35)


def test_chunks_need_no_threads(outcome, monkeypatch):
    def start(self):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", start)
    assert outcome(text_of()) == 12
