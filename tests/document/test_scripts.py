"""Names in other scripts, read back from the PDF."""

import shutil
import subprocess

import pytest
from tex import assert_compiles

import exactreg as er

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex or pdftotext is missing"
)


def page(response, predictor):
    fit = er.ols(f"{response} ~ {predictor}", {response: [1, 3, 2, 5], predictor: [1, 2, 3, 5]})
    return er.handout(response, fit.equation(), fit.params)


def printed(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8").stdout


def by_pdflatex(latex, folder):
    (folder / "a.tex").write_text(latex, encoding="utf-8")
    subprocess.run(
        ["pdflatex", "-interaction=batchmode", "a.tex"], cwd=folder, capture_output=True, check=True
    )
    return printed(folder / "a.pdf")


@pytest.mark.parametrize("slides", [False, True])
@pytest.mark.parametrize("names", [("цена", "Щётка_тс"), ("κόστος", "ύψος")])
def test_cyrillic_and_greek_are_typeset(names, slides, tmp_path):
    page(*names).save(tmp_path / "a.pdf", slides=slides)
    text = printed(tmp_path / "a.pdf")
    assert all(text.count(name) >= 2 for name in names) and "U+" not in text


def test_the_whole_russian_alphabet(tmp_path):
    alphabet = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
    text = by_pdflatex(er.handout(alphabet[:9], alphabet, alphabet.upper()).to_latex(True), tmp_path)
    assert alphabet in text and alphabet.upper() in text


def test_pdflatex_names_what_it_cannot_set(tmp_path):
    assert "[U+4FA1]" in by_pdflatex(page("価格", "цена").to_latex(standalone=True), tmp_path)


def test_long_names_fit_the_page():
    assert_compiles(page("цдлп" * 30, "ωψφχ" * 30).to_latex(standalone=True))


def test_a_fragment_needs_no_more_packages():
    assert_compiles(page("ціна_їжака", "μέγεθος").to_latex())


def test_another_engine_sets_other_scripts(tmp_path):
    listing = ["fc-list", "Noto Serif CJK SC"]
    if not (shutil.which("xelatex") and shutil.which("fc-list") and subprocess.check_output(listing)):
        pytest.skip("xelatex or a Chinese font is not installed")
    page("价格", "цена").save(tmp_path / "a.pdf")
    assert all(name in printed(tmp_path / "a.pdf") for name in ("价格", "цена"))


def test_pdflatex_without_its_language_packages(tmp_path):
    latex = page("їжакЇ", "κόστος").to_latex(standalone=True).replace("enc.def", "absent.def")
    text = by_pdflatex(latex, tmp_path).replace(" ", "")
    assert "їжак" in text and "κόστος" in text
