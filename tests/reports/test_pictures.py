"""The plots of a fit and of its projection, and pictures within documents."""

import base64
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from PIL import Image

import exactreg as er
from exactreg.document import Document
from exactreg.reports.sketches import BLUE, RED, SKETCHES, sketch
from tests.command import run
from tests.results import fit, hald
from tests.tex import assert_compiles

CEMENT = pd.DataFrame({name: np.asarray(column, float) for name, column in hald().items()})


def edges(band, x):
    corners = band.get_paths()[0].vertices
    return [(min(up), max(up)) for up in (corners[corners[:, 0] == at, 1] for at in x)]


@pytest.mark.parametrize(
    ("formula", "term", "held"),
    [("y ~ x2", None, {}), ("y ~ x2 + I(x2**2)", None, {}), ("y ~ x1 + x2", "x2", {"x1": 7})],
)
def test_the_line_and_its_bands_are_those_of_statsmodels(formula, term, held):
    (axes,) = er.ols(formula, hald()).plot("fit", term).axes
    x, line = axes.lines[0].get_data()
    theirs = smf.ols(formula, CEMENT).fit()
    expected = theirs.get_prediction(pd.DataFrame({"x2": x, **held}))
    prediction, confidence, points = axes.collections
    np.testing.assert_allclose(line, expected.predicted_mean)
    np.testing.assert_allclose(edges(confidence, x), expected.conf_int())
    np.testing.assert_allclose(edges(prediction, x), expected.conf_int(obs=True))
    moved = theirs.predict(CEMENT.assign(**held)) + theirs.resid
    np.testing.assert_allclose(points.get_offsets(), np.column_stack([CEMENT.x2, moved]))
    assert ["x1 = 7" in text.get_text() for text in axes.texts] == [True] * len(held)


def test_factors_and_incomplete_rows():
    made_up = {"x": [1, 2, 3, 9, 1, 2, 4], "g": [5, 5, 5, 5, 7, 7, 7], "y": [1, 2, 3, None, 5, 3, -1]}
    (axes,) = er.ols("y ~ x * factor(g)", made_up).plot("fit").axes
    ends = {line.get_label(): line.get_xydata()[[0, -1]].round(9).tolist() for line in axes.lines}
    assert ends == {"g = 5": [[1, 1], [3, 3]], "g = 7": [[1, 5], [4, -1]]}
    (axes,) = er.ols("y ~ factor(g)", made_up).plot("fit").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["5", "7"]
    assert [segment[0, 1] for segment in axes.collections[0].get_segments()] == pytest.approx([2, 7 / 3])


def test_a_band_that_the_fit_lacks_is_left_out():
    legend = er.wls("y ~ x2", hald(), "x1").plot("fit").legends[0]
    assert [text.get_text() for text in legend.texts] == ["Fit", "95% confidence band"]


def test_the_projection_is_to_scale_and_has_a_right_angle():
    theirs = smf.ols("y ~ x3", CEMENT).fit()
    figure = er.ols("y ~ x3", hald()).plot("projection")
    for axes, centre in zip(figure.axes, (0, CEMENT.y.mean()), strict=True):
        (origin, _), (foot, _) = (line.get_xydata() for line in axes.lines if line.get_color() in (BLUE, RED))
        top = axes.patches[-1].get_xy()[0]
        lengths = np.linalg.norm([theirs.fittedvalues - centre, theirs.resid], axis=1)
        assert axes.get_aspect() == 1
        assert (foot - origin) @ (top - foot) == 0
        assert np.hypot(*(foot - origin)) / np.hypot(*(top - foot)) == pytest.approx(lengths[0] / lengths[1])
        assert f"‖e‖ ≈ {lengths[1]:.4g}" in [text.get_text() for text in axes.texts]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: er.ols("y ~ 1", hald()).plot("fit"), "no predictor that varies"),
        (lambda: fit().plot("fit", "x3"), "no predictor 'x3'"),
        (lambda: er.ridge("y ~ x1", hald(), k=1).plot("projection"), "ridge regression"),
    ],
)
def test_refusals(draw, message):
    with pytest.raises(er.ExactregError, match=message):
        draw()


@pytest.mark.parametrize("kind", ["fit", "projection"])
def test_the_command_saves_them(kind, tmp_path):
    assert run("plot", "hald", "--kind", kind, "-o", tmp_path / "plot.svg").exit_code == 0
    assert "<svg" in (tmp_path / "plot.svg").read_text("utf-8")


@pytest.fixture(scope="module")
def handout():
    figure = Figure(figsize=(4, 3), label=r"Costs < $5 & \more")
    figure.add_axes((0, 0, 1, 1), title="Red").imshow([[(1.0, 0.0, 0.0)]], aspect="auto")
    made = er.handout("Week", figure, Document("", list(map(sketch, SKETCHES))))
    figure.clear()  # The handout has its own copy.
    return made


def redness(file):
    return (abs(np.asarray(Image.open(file).convert("RGB")) - (255, 0, 0)) < 60).all(axis=2).mean()


def test_text_and_json_have_the_caption(handout):
    assert r"[Picture: Red. Costs < $5 & \more]" in str(handout)
    assert json.loads(handout.to_json())["results"][0] == {"picture": "Red", "caption": r"Costs < $5 & \more"}


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_page_holds_its_pictures(handout, format):
    page = handout.render(format)
    first, *others = re.findall(r"data:image/[\w+]+;base64,([\w+/=]+)", page)
    assert redness(io.BytesIO(base64.b64decode(first))) > 0.9
    assert len(others) == len(SKETCHES)
    assert "Costs &lt;" in page


@pytest.mark.parametrize("slides", [False, True])
def test_latex_needs_no_other_file_or_package(handout, slides):
    assert_compiles(handout.to_latex(slides=slides))


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftoppm")), reason="needs TeX and poppler"
)
def test_the_pdf_shows_the_pixels(handout, tmp_path):
    handout.save(tmp_path / "week.pdf")
    assert [path.name for path in tmp_path.iterdir()] == ["week.pdf"]
    page = subprocess.run(["pdftoppm", "-r", "30", "-l", "1", tmp_path / "week.pdf"], capture_output=True)
    assert redness(io.BytesIO(page.stdout)) == pytest.approx(4 * 3 / (8.27 * 11.69), rel=0.1)


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_word_holds_the_pictures(handout, tmp_path):
    handout.save(tmp_path / "week.docx")
    names = zipfile.ZipFile(tmp_path / "week.docx").namelist()
    assert len([name for name in names if name.endswith(".png")]) == 1 + len(SKETCHES)


def test_a_figure_full_of_detail_stays_within_the_memory_of_tex():
    figure = Figure()
    figure.subplots().imshow(np.random.default_rng(1).random((700, 900, 3)))
    assert_compiles(er.handout("Noise", figure).to_latex(slides=True))


def test_sketches_need_no_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    page = Document("", list(map(sketch, SKETCHES)))
    assert page.to_latex().count(r"\begin{picture}") == len(SKETCHES)
    assert page.to_markdown().count("image/svg+xml") == page.to_html().count("image/svg+xml") == len(SKETCHES)


def test_a_sketch_takes_the_notation():
    page = Document("", [sketch("projection", "Caption")]).styled(notation=er.Notation(bold=True))
    assert r"\mathbf{X}" in page.to_latex()


def test_the_projection_takes_the_notation():
    figure = fit().styled(notation=er.Notation(names={"e": "u"})).plot("projection")
    assert "‖u‖ ≈ 7.609" in [text.get_text() for text in figure.axes[0].texts]
