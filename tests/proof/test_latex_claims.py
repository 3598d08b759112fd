"""Claims pasted from LaTeX notes."""

import pytest

import exactreg as er


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"$\hat{\beta} = (X^\top X)^{-1} X^\top y$.", "proved"),
        (r"\mathbb{E}\left[\hat{\boldsymbol{\beta}}\right] = \beta", "proved"),
        (r"\operatorname{Var}(\hat\beta) = \sigma^2 \, (\mathbf{X}^\mathsf{T}\mathbf{X})^{-1}", "proved"),
        (r"\hat{y}'\hat{y} \geq n \cdot \bar{y}^2", "proved"),
        (r"e = M\varepsilon.", "proved"),
        (r"\frac{e'e}{n-k} = s2", "proved"),
        (r"\bar{y} = \tfrac{1}{n} ones'y", "proved"),
        (r"\dfrac{rss}{\frac{n-k}{2}} = 2 s^2", "proved"),
        (r"\left(\frac{n}{k}\right)^2 = n^2\frac{1}{k^2}", "proved"),
        (r"1/\frac{n}{k} = \frac{1}{nk}", "refuted"),
        (r"\hat{\beta} = \beta", "refuted"),
        (r"\hat y = y", "refuted"),
    ],
)
def test_verdicts(claim, status):
    verdict = er.verify(claim)
    assert verdict.status == status
    assert status == "refuted" or er.check(verdict.certificate)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (r"\varphi'e = 0", "Unknown name 'φ'"),
        (r"\otimes e = 0", r"(?s)LaTeX cannot be read.*\n  \^{7}$"),
        (r"\tilde{\beta} = b", "Unknown name 'β_tilde'"),
        (r"\frac{H} = H", "in braces"),
        (r"\frac{H}{M} = H", "Only a scalar can divide"),
        (r"2\frac{1}{2} = 1", "a sum or a product"),
        (r"2 \frac {1} { 2 } = 1", "a sum or a product"),
        (r"tr(H) = k \quad (2)", "one claim a line"),
        (r"HH = H \qquad MM = M", "one claim a line"),
    ],
)
def test_what_is_refused(claim, message):
    with pytest.raises(er.ExactregError, match=message):
        er.verify(claim)
