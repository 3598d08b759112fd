"""Theorems, numbered equations, and the line between what is checked and what is only typeset."""

import re
from pathlib import Path

import pytest

import exactreg as er
from exactreg.derivation.checking import StepError
from exactreg.reports.collection import booklet

DRAFTS = sorted(Path(__file__).with_name("first_drafts").glob("*.derivation"))
TRACE = r"""title Trace
Why it matters: see Theorem \ref{t}.

theorem Degrees of freedom \label{t}
  assumption Full rank: rank(X) = k \label{rank}
  $$tr(M) = n - k.$$ \label{result}
proof
chain tr(M)
  = n - tr(H)   because the trace is linear \label{linear}
  = n - k       because \eqref{rank}
So \eqref{linear} gives \eqref{result}.
qed
"""
SQUARE = "A, B: n x n\n"
STEP = "chain H*H\n  = H\n\n"


def flowing(source):
    return " ".join(str(er.derive(source) if isinstance(source, str) else source).split())


@pytest.mark.parametrize("path", DRAFTS, ids=lambda path: path.stem)
def test_a_first_draft_goes_through(path):
    text = flowing(path.read_text("utf-8"))
    assert "\\" not in text and "$" not in text and "(not checked)" not in text


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("unbiased", r"&= \beta +", r"&= \beta -"),
        ("intercept-variance", "= sigma^2/n +", "= sigma^2/n -"),
        ("intercept-variance", "Cov(ybar, b1) = 0", "Cov(ybar, b1) = 1"),
        ("sample-variance", r"(n-1)\sigma^2.", r"n\sigma^2."),
        ("sandwich", r"X' \Omega X", "X' X"),
        ("centring", "$z = Cy$", "$z = Jy$"),
        ("shrinkage", "(c - 1)^2", "c^2"),
        ("shift", r"= \hat\beta_1 .", r"= \hat\beta_0 ."),
        ("residuals", "M H = 0", "M H = M"),
        ("design", r"&\leq n,", r"&\leq n - 1,"),
        ("difference-in-means", "= n1 - n1^2/n", "= n1 + n1^2/n"),
        ("recursive", "(d - 1) y0/d", "(d + 1) y0/d"),
    ],
)
def test_a_slip_in_a_draft_is_found_on_its_line(name, right, wrong):
    source = DRAFTS[0].with_stem(name).read_text("utf-8")
    with pytest.raises(StepError, match="is wrong") as caught:
        er.derive(source.replace(right, wrong))
    assert abs(caught.value.line - source[: source.index(right)].count("\n") - 1) <= 1


def test_a_page_opens_with_its_words_and_refers_by_number():
    text = flowing(TRACE)
    assert text.startswith("Trace ===== Why it matters: see Theorem 1. Theorem 1 (Degrees of freedom) Let X")
    assert "(A1) Full rank. rank(X) = k." in text and "full column rank" not in text
    assert "tr(M) = n - k. (1)" in text and "by (A1) So (2) gives (1). □" in text


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "html"])
def test_numbers_run_on_in_a_handout_and_by_chapter_in_a_booklet(format):
    page = er.derive(TRACE)
    joined = er.handout("Week", page, er.handout("More", page), page.styled(digits=3)).render(format)
    assert re.findall(r"So \((\d)\) gives \((\d)\)", joined) == [("2", "1"), ("4", "3"), ("6", "5")]
    assert [joined.count(f"({number})") for number in range(1, 7)] == [2] * 6
    assert len(re.findall("Theorem[ ~\xa0]3", joined)) == 2
    chapters = booklet("All", [page, page]).render(format)
    assert "So (2.2) gives (2.1)" in chapters and chapters.count("exactreg proved") == 1


def test_the_booklet_has_page_numbers():
    text = booklet("All", [er.derive(TRACE)]).to_latex()
    assert r"\pageref{exactreg:chapter-1}" in text and r"\label{exactreg:chapter-1}" in text


@pytest.mark.parametrize(
    "source",
    [
        "theorem: $H = M$.\nproof\n" + STEP,
        SQUARE + "theorem: $A*B = B*A$.\nproof\ngiven A = I\nchain A*B\n  = B*A\nqed\n",
        SQUARE + "theorem: $A*B = B*A$.\n\ngiven A = I\nchain A*B\n  = B\n  = B*A\n",
        SQUARE + "theorem\n  assumption Unit: the matrix is the identity.\n  $A*B = B$\n",
        SQUARE + "theorem\n  assume $A = I$.\n\n  $A*B = B$\n",
        "theorem: $tr(H) = n - k$.\nproof\nlet H = M\nchain tr(H)\n  = n - k\n",
        "theorem: $n = tr(M)$.\nproof\nchain n\n  >= tr(M)\n",
        "theorem: $tr(M) >= n$.\nproof\nchain n\n  >= tr(M)\n",
        "theorem\n  assumption Mean: E(y) = 0\n  $H*H = H$\n",
        STEP + "figure projection: Here $y = yhat$.\n",
        STEP + "If the model has an intercept then $sum(e_i) = 1$.\n",
        STEP + "Let $H = M$.\n",
        STEP + "Take $i != j$. Now $M[i,j] = -h_ij$.\n",
        STEP + "For $i != j$, $M[i,j] = h_ij$.\n",
        STEP + "So it is, with $e = H*eps$.\n",
        "use simple\ntheorem\n  assumption Mean: E(y_i) = beta0\n  $Sxx > 0$\n",
        STEP + "So $H*H = H, M*M = H$.\n",
    ],
)
def test_a_statement_gets_no_assumption_that_it_does_not_show(source):
    with pytest.raises(StepError, match="is wrong"):
        er.derive(source)


def test_a_theorem_shows_what_it_is_proved_under():
    assert "Assume that A = I." in flowing(SQUARE + "given A = I\ntheorem: $A*B = B$.\n")
    text = flowing("theorem: $sum(e_i) = 0$.\n")
    assert "X has an intercept" in text and "𝟏" not in text and " c " not in text
    text = flowing(SQUARE + "theorem: $inv(A)*A = I$.\nproof\nchain inv(A)*A\n  = I\n")
    assert text.index("provided that A is invertible") < text.index("Proof")
    assert "y is uncorrelated with u" in flowing(
        "use standard\nu: random, mean 0, var 1\ntheorem: $Cov(b, u) = 0$.\n"
    )
    rows = "use simple\ntheorem\n  assumption Spread: Var(y_i) = sigma^2\n  $Var(b1) = sigma^2/Sxx$\n"
    assert (
        flowing(rows).count("Var(y_i) = σ², with uncorrelated rows") == 1 == flowing(rows).count("Var(y_i)")
    )


@pytest.mark.parametrize(
    "form", ["For $i != j$, ${}$.", r"So ${}$ for $i \ne j$.", r"$${}, \quad i \neq j$$"]
)
def test_a_sentence_may_keep_two_indices_apart(form):
    text = flowing(form.format("M[i,j] = -h_ij") + "\n")
    assert "i ≠ j" in text and "†" not in text


def test_an_opening_may_use_what_is_declared_below_it():
    assert "Z = XA" in flowing("Take $Z = X*A$.\n\nuse standard\nA: k x k\nlet Z = X*A\nchain H*Z\n  = Z\n")
    with pytest.raises(er.ExactregError, match="Line 4: Unknown name 'q'"):
        er.derive("chain b1\n  = Sxy/Sxx\n\nSo $b0 = q$.\n")


def test_each_theorem_shows_that_two_indices_differ():
    theorem = "theorem: $M[i,j] = -h_ij$.\n\n"
    assert flowing(f"given i != j\n{theorem}{theorem}").count("Assume i ≠ j") == 2


def test_a_factor_is_never_taken_for_a_reason():
    assert "= 2 dimension" in flowing("let dimension = k\nchain 2*tr(H)\n  = 2  (dimension)\n")


def test_s_is_the_root_of_its_square():
    assert "s = √(s²)" in flowing("use simple\ngiven normal(y)\n$$(b1 - beta1)/(s/sqrt(Sxx)) ~ t(n - 2)$$\n")


def test_a_distribution_is_displayed_with_a_fraction():
    source = "use simple\ngiven normal(y)\n$$(b1 - beta1)/sqrt(s2/Sxx) ~ t(n - 2)$$\n"
    assert re.search(r"\\\[\n\\frac\{.*\\sim t\(n - 2\)", er.derive(source).to_latex())


@pytest.mark.parametrize(
    ("paragraph", "shown"),
    [
        (r"So \(H = M\).", "H = M†"),
        (r"So \(e \perp y\).", "y†"),
        (r"\[ H = M \]", "H = M (not checked)"),
        (r"\[ H = M \] \label{a}", "(not checked) (1)"),
        (r"So $b \to \beta$.", "β†"),
        ("This holds if $k = 1$.", "k = 1†"),
        ("It vanishes at $beta = b$.", "β = b†"),
        ("So $rsss = y'y$.", "y'y†"),
        ("chain (H*M)'\n  = M'H'  because $(AB)' = B'A'$", "†"),
        (r"theorem: \(H = M\)", "Theorem 1 (not checked)"),
    ],
)
def test_what_is_not_checked_is_marked(paragraph, shown):
    text = flowing(f"{STEP}{paragraph}\n")
    assert shown in text and "except those that are cited or marked" in text


def test_what_claims_nothing_is_not_marked():
    text = flowing(
        STEP + r"Here \(\hat\theta_j\) is new, $X$ is $n \times k$, and if $H*H = H$ all is well." + "\n"
    )
    assert "†" not in text and "except" not in text and "nk" not in text.replace("rank", "")


@pytest.mark.parametrize(
    ("paragraph", "message"),
    [
        (r"\(\input{secret}\)", "Line 4.*input"),
        (r"cite A: $\write18{x}$", "Line 4.*write"),
        (r"So \(H = M", r"Line 4: A \\\( is not closed"),
        ("So $tr(M) = n - q$.", "Unknown name 'q'"),
        (r"$H*H = H$ \label{one} by \eqref{ome}", "Line 4: Nothing has the label 'ome'"),
        (r"$H*H = H$ \label{a} $M*M = M$ \label{a}", "in use already"),
        ("assumption Rank: $X has full rank", "not closed"),
        (r"Words \label{a}", "Put .label after a formula"),
        ("theorem Empty\n  assumption Size: n > k", "states nothing"),
        ("figure projecton: A typo.", "projection"),
    ],
)
def test_bad_input(paragraph, message):
    with pytest.raises(er.ExactregError, match=message):
        er.derive(f"{STEP}{paragraph}\n")


@pytest.mark.parametrize(
    "paragraph",
    [
        "Theorem 3.2 of the book is the same.",
        "Theorem 3.2. The hat matrix is a projection. Proof. See above.",
        "theorem and proof are in the book.",
        "figure out the rest.",
        "figure 2: not here.",
        "Proof.",
        "assumption is a strong word.",
        r"See \eqref{book} in the book.",
    ],
)
def test_prose_that_only_starts_like_a_keyword_stays_prose(paragraph):
    assert paragraph in flowing(f"{STEP}{paragraph}\n")
