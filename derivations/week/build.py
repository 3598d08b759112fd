"""One week of a course: notes, slides, homework and key, all in the notation of book.toml."""

from pathlib import Path

import exactreg as er

here = Path(__file__).parent
book = er.Notation.read(here / "book.toml")

cement = er.datasets.load("hald")
fit = er.ols("heat ~ silicate", {"heat": cement["y"], "silicate": cement["x2"]})
line = fit.plot("fit")
line.set_label("Both bands are narrowest at the mean of the predictor.")
triangle = fit.plot("projection")
triangle.set_label("On the right, the squared sides are SST, SSR and SSE.")

notes = er.handout(
    "Week 4: how precise is least squares?",
    r"""
# This week

Our model has $p$ predictors and an intercept:
$$\mathbf{y} = \mathbf{X}\boldsymbol{\beta} + \boldsymbol{\varepsilon},
\qquad \boldsymbol{\varepsilon} \sim N(\mathbf{0}, \sigma^2 \mathbf{I}).$$
Last week we found $\hat{\boldsymbol{\beta}}$. By the end of this week you should be able to:

1. say in what sense least squares is **best**, and which assumptions that needs;
2. tell a *confidence* interval from a *prediction* interval;
3. read a regression's output.

# The Gauss-Markov theorem
""",
    er.derive("gauss-markov"),
    """
# An example: the heat of setting cement

Woods, Steinour and Starke (1932) measured the heat that 13 cements gave off as they set. We fit a line in
one ingredient, the percentage of tricalcium silicate.
""",
    fit.equation(standard_errors=True).styled(digits=4),
    "## How much the line explains",
    fit.anova().styled(digits=4),
    """
## Two kinds of interval

The dark band is for the **mean** heat of all cements with a given recipe. The light band is for **one new
batch**, which has an error of its own.
""",
    line,
    r"""
## The same fit as geometry

The residuals are at right angles to the fitted values. By Pythagoras,
$\mathrm{SST} = \mathrm{SSR} + \mathrm{SSE}$.
""",
    triangle,
).styled(notation=book)
notes.save(here / "notes.tex")
notes.save(here / "slides.tex", slides=True)

flats = er.exercise(
    rows=8,
    predictors=2,
    seed=1,
    names={"y": "price", "x1": "size", "x2": "age"},
    story="An agent records the **price** of eight flats (in $10,000s), with their size (in tens of square "
    "metres) and their age (in years).",
    signs="+-",
    questions=["estimates", "blanks", "interpretation"],
)
proof = er.derive("covariance").exercise(gaps=2, seed=1)
for name, title, first, second in [
    ("homework", "Homework 4", flats.question, proof.question),
    ("key", "Homework 4: key", flats.solution, proof.solution),
]:
    sheet = er.handout(title, "# Part A: the price of flats", first, "# Part B: a proof", second)
    sheet.styled(notation=book).save(here / f"{name}.tex")
