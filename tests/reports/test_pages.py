"""The pages of real fits: they compile, keep names as text, and are the same every time."""

import json
import os
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from tex import assert_compiles

import exactreg as er
from exactreg.document import Document
from exactreg.reports.fits.fitted_equation import fitted_equation
from tests.bundled import bundled

NAMES = ["cost_$", "50%", "a&b", "<b>", r"\input{x}", "größe", "βάρος"]
MADE_UP = {"y": [1, 0, 4, 9, 3], "x": [1, 2, 3, 4, 6], "z": [2, 4, 6, 8, 12], "sales": [1, 3, 2, 7, 5]}


def pages(fit):
    views = [fit.summary(), fit.normal_equations(), fitted_equation(fit, True)]
    views += [fit.cov_params()._document(), fit.hat_matrix()._document()]
    return Document(views[0].title, [block for view in views for block in view.blocks])


@pytest.fixture(scope="module")
def awkward():
    columns = {name: [(7 * i + 3) ** (j + 1) % 31 for i in range(12)] for j, name in enumerate(NAMES)}
    return pages(er.ols("`cost_$` ~ .", columns))


@pytest.mark.parametrize("name", ["hald", "longley", "filip"])
@pytest.mark.parametrize(("standalone", "fractions"), [(True, False), (False, False), (False, True)])
def test_reference_fits_compile_within_the_margins(name, standalone, fractions):
    page = pages(bundled(name))
    if fractions and name == "filip":
        # In fractions, its hat matrix has millions of digits.
        page = Document(page.title, page.blocks[:-1])
    latex = page.styled(fractions=fractions).to_latex(standalone)
    assert not re.search(r"\+\s*-", latex)
    assert_compiles(latex)


def test_awkward_names_stay_text(awkward):
    assert_compiles(awkward.to_latex())
    assert r"\input" not in awkward.to_latex()
    html = ElementTree.fromstring(awkward.to_html().replace("<wbr>", ""))
    assert "b" not in {element.tag for element in html.iter()}
    for text in (str(awkward), "".join(html.itertext())):
        assert all(name in text for name in NAMES)


def test_pandoc_reads_the_markdown(awkward):
    if shutil.which("pandoc") is None:
        pytest.skip("pandoc is not installed, so Markdown cannot be read back")
    command = ["pandoc", "--from=markdown", "--to=json"]
    tree = subprocess.run(command, input=awkward.to_markdown().encode(), capture_output=True, check=True)
    nodes = []
    json.loads(tree.stdout, object_hook=lambda node: nodes.append(node) or node)
    assert sum(node.get("t") == "DisplayMath" for node in nodes) == awkward.to_markdown().count("$$") / 2
    raw = {node["c"][1] for node in nodes if node.get("t") in ("RawInline", "RawBlock")}
    assert raw <= {"<code>", "</code>", "<span>", "</span>", "<!-- -->"}


def test_the_bytes_do_not_depend_on_the_hash_seed():
    script = (
        "import exactreg as er; fit = er.ols('y ~ .', er.datasets.load('hald'))\n"
        "for page in fit, fit.normal_equations(), er.symbolic.model(2), er.symbolic.matrix_model('ridge'):\n"
        "    print(page.to_latex(True), page.to_markdown(), page.to_html(True))"
    )
    environments = ({**os.environ, "PYTHONHASHSEED": seed, "PYTHONUTF8": "1"} for seed in "12")
    first, second = (subprocess.check_output([sys.executable, "-c", script], env=env) for env in environments)
    assert first == second


def test_standard_errors_stand_beneath_their_coefficients():
    # R's lm(y ~ x1 + x2) on Hald's data gives 52.57735 (2.28617), 1.46831 (0.12130), 0.66225 (0.04585).
    page = fitted_equation(er.ols("y ~ x1 + x2", er.datasets.load("hald")), True).styled(digits=4)
    shown = re.findall(r"\\underset\{\((.*?)\)\}\{(.*?)\}", page.to_latex())
    assert shown == [("2.286", "52.58"), ("0.1213", "1.468"), ("0.04585", "0.6623")]
    assert r"\hat{y} \approx" in page.to_latex()


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ([-1, 0, 1], "ŷ = -2 + x"),
        ([-1, -2, -3], "ŷ = -x"),
        ([0, 0, 0], "ŷ = 0"),
        ([1, -1, -3], "ŷ = 3 - 2 x"),
    ],
)
def test_signs_ones_and_zeros(response, expected):
    assert str(fitted_equation(er.ols("y ~ x", {"y": response, "x": [1, 2, 3]}))).strip() == expected


def test_the_equation_says_what_kind_of_fit_it_is():
    assert "aliased: z" in str(fitted_equation(er.ols("y ~ x + z", MADE_UP)))
    assert "+ offset(z)" in str(fitted_equation(er.ols("y ~ x + offset(z)", MADE_UP)))
    assert "HC3" in str(fitted_equation(er.ols("y ~ x", MADE_UP).robust("HC3"), True))
    assert "log(ŷ) ≈" in str(fitted_equation(er.glm("y ~ x", MADE_UP, family="poisson"), True))
    named = fitted_equation(er.ols("sales ~ x", MADE_UP))
    assert "fitted(sales)" in str(named)
    assert r"\widehat{\text{sales}}" in named.to_latex()


def test_terms_are_written_as_in_a_book():
    data = {"y": [3, 7, 13], "x1": [1, 2, 3], "a&b": [2, 6, 12]}
    for formula in ("y ~ x1 + I(x1^2)", "y ~ poly(x1, 2, raw=TRUE)"):
        assert str(fitted_equation(er.ols(formula, data))).strip() == "ŷ = 1 + x1 + x1²"
    assert str(fitted_equation(er.ols("y ~ `a&b`", data))).strip() == "ŷ = 1 + a&b"


def test_a_fit_without_standard_errors_refuses_to_show_them():
    for fit in (er.lasso("y ~ x", MADE_UP, lam=Fraction(1, 2)), er.ols("y ~ x", {"y": [1, 5], "x": [1, 2]})):
        assert "x" in str(fitted_equation(fit))
        with pytest.raises(er.ExactregError):
            fitted_equation(fit, True)
