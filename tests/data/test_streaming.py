"""A file read in tiny chunks must give the output, or the refusal, of the same file read whole."""

import gzip
import os
import random
from fractions import Fraction

import pytest
from command import run

import exactreg as er
from exactreg import textfiles
from exactreg.arithmetic import cross
from exactreg.data.files import formats, layout
from exactreg.data.streaming import chunks
from exactreg.data.text.cells import Cells
from exactreg.data.text.decimals import plain_decimals
from exactreg.models.estimators.sufficient import sums
from exactreg.models.estimators.sufficient.sums import sums_of_file
from exactreg.reports.fits import summary

ROWS = 90


def lines(x=lambda i: f"{i * 7 % 23}.5", g=lambda i: "abc"[i % 3], sep=",", **late):
    """Made-up data. A keyword such as x80 replaces one cell."""
    rows = [
        [late.get(f"g{i}", g(i)), str(i * i % 31), late.get(f"x{i}", x(i)), late.get(f"n{i}", f"note {i}")]
        for i in range(ROWS)
    ]
    return "".join(sep.join(row) + "\n" for row in [["g", "y", "x", "n"], *rows])


def summed():
    rows = [(i % 7 + 1, i * i % 11) for i in range(ROWS)]
    return "y,x\n" + "".join(f"{y},{x}\n" for y, x in [*rows, map(sum, zip(*rows))])


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """The output of `fit`, after checking that chunks and standard input give the same."""
    monkeypatch.setattr(summary, "SMALL_DATA", 0)
    monkeypatch.setattr(layout, "_SAMPLE_ROWS", 10)
    monkeypatch.setattr(chunks, "_HEAD_LINES", 12)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def compared(content, *arguments, size=97, streams=True):
        path, raw = tmp_path / "data.csv", content if isinstance(content, bytes) else content.encode()
        path.write_bytes(raw)
        whole = run("fit", str(path), *arguments)
        with monkeypatch.context() as patch:
            patch.setattr(textfiles, "CHUNK_BYTES", size)
            if streams:
                patch.delattr(formats, "read_delimited")
            for source in (str(path), "-"):
                found = run("fit", source, *arguments, input=raw)
                expected = whole.output.replace(str(path), source)
                assert (found.exit_code, found.output.split()) == (whole.exit_code, expected.split())
        return " ".join(whole.output.split())

    return compared


def thousands(i):
    return f"{i % 9 + 1},{i * 37 % 900 + 100}"


FILES = {
    "plain": (lines(), "90 rows"),
    "longer decimal": (lines(x85="1.000000000000000000000000001"), "90 rows"),
    "fraction": (lines(x85="1/3"), "90 rows"),
    "new first level": (lines(g88="A"), "ga"),
    "gaps": (lines(x=lambda i: "NA" if 20 < i < 60 else str(i % 13)), "39"),
    "levels like truth values": (lines(g=lambda i: "F" if i < 60 else "M"), "gM"),
    "stray word": (lines(x80="oops"), "line 82"),
    "word before the numbers": (lines(x=lambda i: "none" if i < 50 else "1"), "line 2:"),
    "respelled level": (lines(g=lambda i: "north" if i < 70 else "North"), "line 72"),
    "units": (lines(g=lambda i: f"{i // 10} kg"), "with a unit"),
    "huge number": (lines(x70="1e999999999"), "line 72"),
    "UTF-8": (lines(g88="é"), "gé"),
    "Windows": (lines(g88="é").replace("\n", "\r\n").encode("cp1252"), "gé"),
    "UTF-16": (lines(g88="é", sep="\t").replace("\n", "\r").encode("utf-16"), "gé"),
    "Windows after UTF-8": (lines(g3="Ã©", g88="é").encode("cp1252"), "gÃ©"),
    "not text": (lines(n88="\0"), "is not text"),
    "no last line end": ("sep=;\n" + lines(sep=";").rstrip() + "\x1a", "90 rows"),
    "ragged after a word": (lines(x20="oops", n80="a,b"), "line 82 has 5"),
    "total": (lines(g60="Total"), "Line 62"),
    "mean": (lines(g89="Mean") + "\n" * 300, "Line 91"),
    "mean as a level": (lines(g3="Mean", g89="Mean"), "4 and 85 df"),
    "quoted line breaks": (
        lines(**{f"n{i}": '"a\n""b"",\n' + "1,2,3,4\n" * (i % 30) + '"' for i in range(15, 80, 3)}, x85="?"),
        "Column 'x'",
    ),
    "lone quote": (lines(n30='"open', n70='5" pipe'), "90 rows"),
    "late comma": (lines(thousands, sep=";", x85="0,5"), "90 rows"),
    "late point": (lines(thousands, sep=";", x85="0.5"), "90 rows"),
    "late comma after points": (
        lines(lambda i: thousands(i).replace(",", "."), sep="\t", x85="0,5"),
        "ambiguous",
    ),
    "never settled": (lines(thousands, sep=";"), "ambiguous"),
    "both marks": (lines(sep=";", x85="0,5"), "decimal comma"),
}


@pytest.mark.parametrize("name", FILES)
def test_late_surprises(compare, name):
    content, expected = FILES[name]
    assert expected in compare(content, "y ~ x + g", "--fractions")


@pytest.mark.parametrize("size", [1, 2, 7, 64])
def test_any_edge(compare, size):
    text = lines(n40='"a\nb"', g50="é", x80="oops").replace("\n", "\r\n")
    assert "line 83" in compare(text, "y ~ x", size=size)


@pytest.mark.parametrize(
    ("content", "arguments", "expected"),
    [
        (summed(), ["y ~ x"], "Line 92"),
        (summed(), ["y ~ x", "--totals", "drop"], "90 rows"),
        (summed(), ["y ~ x", "--totals", "keep"], "91 rows"),
        (lines(g60="Total", x60="all"), ["y ~ x + g", "--totals", "drop"], "89 rows"),
        ("junk\n" * 50 + lines(x70="?"), ["y ~ x", "--skip", "50", "--drop", "122"], "89 rows"),
        (lines(), ["y ~ x", "--drop", "500"], "drop must"),
        (lines(x80="-9"), ["b ~ c", "--names", "a, b,c,d", "--missing", "-9"], "89 rows"),
        (lines(x=lambda i: str(i % 3), x80="other"), ["y ~ factor(x)"], "other"),
        (lines(x80="-1"), ["y ~ log(x)"], "line 82"),
        (lines(), ["y ~ log(x) + g"], "90 rows"),
        (lines(), ["y ~ z"], "no column"),
        (lines(x80="0"), ["y ~ g", "--weights", "x"], "Weighted"),
        (lines(), ["y ~ x + I(2*x)"], "aliased"),
        (lines(), ["y ~ x + g", "--format", "json"], "params"),
        (lines(), ["y ~ x + g", "--arithmetic", "float"], "90 rows"),
        (lines(), ["y ~ x * g", "--anova", "2", "--test", "x = 0", "--vif", "--equations"], "90 rows"),
        (lines(), ["y ~ x + g", "--anova", "1", "--restrict", "x = 1", "--partial-correlations"], "90 rows"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_options(compare, content, arguments, expected):
    assert expected in compare(content, *arguments)


@pytest.mark.parametrize("option", [["--robust", "HC3"], ["--compare", "y ~ x"], ["--ridge", "0"]])
def test_options_that_need_the_rows(compare, option):
    assert "90 rows" in compare(lines(), "y ~ x + g", *option, streams=False)


@pytest.fixture
def readings(monkeypatch):
    """The precisions at which chunks were summed. Even tiny chunks take the route of long ones."""
    monkeypatch.setattr(cross, "SHORT_SUM_ROWS", 0)
    monkeypatch.setattr(cross, "_DOUBLE_DOUBLE_FROM_ROWS", 0)
    found, sums_of = set(), sums.sums_of
    monkeypatch.setattr(sums, "sums_of", lambda *given: found.add(given[-1]) or sums_of(*given))
    return found


@pytest.mark.parametrize(
    ("arguments", "precisions"),
    [
        (["y ~ log(x) + g"], {96}),
        (["log(x) ~ I(1/x) + y", "--weights", "1/x", "--format", "json"], {96}),
        (["y ~ log(x) + g", "--digits", "40"], {96, 192}),
        (["y ~ g", "--weights", "x", "--digits", "100"], {96, 384}),
        (["x ~ I(2*x)", "--weights", "1/x"], {96, 192, 768}),
    ],
)
def test_a_file_is_read_again_only_for_undecided_digits(compare, readings, arguments, precisions):
    assert "Error" not in compare(lines(), *arguments, size=400)
    assert readings == precisions


@pytest.fixture
def long_file(tmp_path, monkeypatch):
    path = tmp_path / "data.csv"
    path.write_text(lines())
    monkeypatch.setattr(summary, "SMALL_DATA", 0)
    monkeypatch.setattr(textfiles, "CHUNK_BYTES", 400)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    return path


def test_an_exact_dependency_beside_a_logarithm(long_file, readings, monkeypatch):
    monkeypatch.delattr(formats, "read_delimited")
    result = run("fit", str(long_file), "y ~ log(x) + x + I(2*x)")
    assert "aliased" in result.stdout and "not proved" not in " ".join(result.stdout.split())
    assert readings == {96, 768}


def test_a_dependency_among_logarithms_goes_straight_to_the_rows(compare, readings):
    assert "not proved" in compare(lines(), "y ~ log(x) + log(3*x)", size=400, streams=False)
    assert readings == {96}


def test_a_file_that_changes_between_readings(long_file, monkeypatch):
    path, check = long_file, sums.Sums.seems_nearly_dependent
    monkeypatch.setattr(
        sums.Sums,
        "seems_nearly_dependent",
        lambda *given: path.write_text(lines(x3="123.5")) and check(*given),
    )
    result = run("fit", str(path), "y ~ log(x)", "--digits", "40")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "changed while" in result.stderr


@pytest.mark.parametrize("text", [lines().replace("7.5", "8.5"), "a,b\n1,2\n"], ids=["same size", "other"])
def test_a_file_replaced_under_its_old_date(long_file, monkeypatch, text):
    old, check = long_file.stat(), sums.Sums.seems_nearly_dependent

    def replace_then_check(*given):
        long_file.write_text(text)
        os.utime(long_file, ns=(old.st_atime_ns, old.st_mtime_ns))
        return check(*given)

    monkeypatch.setattr(sums.Sums, "seems_nearly_dependent", replace_then_check)
    assert "changed while" in run("fit", str(long_file), "y ~ log(x)", "--digits", "40").stderr


def test_no_complete_rows(compare):
    assert "column 'x' is missing" in compare(lines(x=lambda i: ""), "y ~ x", streams=False)


def test_cross_products_of_a_path(tmp_path, monkeypatch):
    path = tmp_path / "data.csv"
    path.write_text(lines(g88="A"))
    whole = er.ols("y ~ x + g", path)
    monkeypatch.setattr(textfiles, "CHUNK_BYTES", 100)
    monkeypatch.delattr(formats, "read_delimited")
    assert dict(er.ols(er.cross_products("y ~ x + g", path)).params.items()) == dict(whole.params.items())


def test_plain_decimals_agree_with_fractions():
    rng = random.Random(1)
    for _ in range(400):
        texts = []
        for _ in range(5):
            digits = "0" * rng.choice([0, 0, 6]) + str(rng.randrange(10 ** rng.randint(1, 17)))
            cut = rng.randint(0, len(digits))
            texts.append(rng.choice(["", "-"]) + digits[:cut] + rng.choice(["", "."]) + digits[cut:])
        mantissas, places = plain_decimals(Cells.from_texts(texts), ".")
        found = [Fraction(m, 10 ** max(p - 1, 0)) for m, p in zip(mantissas.tolist(), places.tolist())]
        assert found == list(map(Fraction, texts))


@pytest.mark.parametrize("text", ["-", ".", "-.", "1.2.3", "1-2", "--1", "1e5", "1,5", "1 2", "9" * 19, "1:"])
def test_plain_decimals_leave_the_rest(text):
    assert plain_decimals(Cells.from_texts(["1.5", text]), ".") is None


def test_columns_of_many_rows(read_text, entries):
    table = read_text("a,b\n" + "".join(f"{i},-{i}.25\n" for i in range(1500)))
    assert entries(table.column("b")) == [-i - Fraction(1, 4) for i in range(1500)]


@pytest.mark.parametrize(
    "subset",
    [
        'g != "a" & x > 5',
        "-c(6, 16, 90)",
        "20:70",
        "which(y > 3 & complete.cases(x, g))",
        "y > 3 & !is.na(x)",
        'n != "note 3"',
        'n %in% "x" | y > 3',
    ],
)
@pytest.mark.parametrize("content", [lines(x7=""), lines(x40="1/3", g=lambda i: "TFa"[i // 30])])
def test_a_subset_of_a_stream(compare, content, subset):
    assert "left out by the subset" in compare(content, "y ~ log(x) + g", "--subset", subset)


def test_subsets_that_only_the_whole_file_settles(compare):
    assert "row 91, but the data has 90" in compare(lines(), "y ~ x", "--subset", "80:91")
    assert "89 rows" in compare(summed(), "y ~ x", "--subset", "-90", "--totals", "drop")
    assert "every row" in compare(lines(), "y ~ x", "--subset", "y > 99", streams=False)
    assert "left out" in compare(lines(), "y ~ scale(x)", "--subset", "y > 3", streams=False)
    assert "left out" in compare(lines(), "y ~ x", "--subset", "x < max(x)", streams=False)
    compare(lines(), "y ~ x", "--subset", 'g != "absent"')
    compare(lines(x80="abc"), "y ~ g", "--subset", "x > 3")


def test_a_compressed_file_is_streamed(tmp_path, compare, monkeypatch):
    expected = compare(lines(), "y ~ x + g")
    (path := tmp_path / "data.csv.gz").write_bytes(packed := gzip.compress(lines().encode()))
    monkeypatch.setattr(textfiles, "CHUNK_BYTES", 97)
    monkeypatch.delattr(formats, "read_delimited")
    for source in (path, "-"):
        assert run("fit", source, "y ~ x + g", input=packed).output.split() == expected.split()
    assert er.cross_products("y ~ x", path, subset="1:50").nobs == 50


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize("line", ["some more words", "1,2,3,4", "5;6", 'a ""b""\t7'])
def test_a_quoted_cell_of_many_lines_at_the_top(tmp_path, monkeypatch, delimiter, line):
    cell = '"' + "\n".join(["Notes:", *[line] * 1500, "end"]) + '"'
    rows = [("x", "note", "y"), (1, cell, 1), (2, "b", 3), (4, "c", 4)]
    (path := tmp_path / "a.csv").write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))
    assert er.ols("y ~ x", path).params["x"] == Fraction(13, 14)
    monkeypatch.setattr(textfiles, "CHUNK_BYTES", 4000)
    assert er.ols(sums_of_file("y ~ x", path, None, None, "auto", False, 128)).params["x"] == Fraction(13, 14)
