"""Lists, remarks, braces and boxes as lecture notes have them. What they hold is still checked."""

import pytest

import exactreg as er
from exactreg.derivation.checking import StepError

STEP = "chain H*H\n  = H\n\n"


def flowing(source):
    return " ".join(str(er.derive(source)).split())


def aligned(*rows):
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"


def within(name, text):
    return f"\\begin{{{name}}}\n{text}\n\\end{{{name}}}\n"


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        (
            within("itemize", "\\item $H' = H$\n\\item $tr(M) = n - k$") + "So far.",
            "- H' = H - tr(M) = n - k So",
        ),
        (within("enumerate", "\\item $H' = H$\n\\item $tr(M) = n - k$"), "1. H' = H 2. tr(M) = n - k"),
        (within("remark", "Here $tr(M) = n - k$."), "Remark. Here tr(M) = n - k."),
        ("\\begin{example}[Trace] $tr(M) = n - k$. \\end{example}\n", "Example (Trace). tr(M) = n - k."),
        (within("document", "\\paragraph{Trace.}\n\\noindent $tr(M) = n - k$."), "Trace."),
        ("**Step 1.** So $tr(M) = n - k$.\n", "Step 1. So"),
        ("So $$\\boxed{tr(M) = n - k}.$$\n", "tr(M) = n - k."),
        (aligned(r"tr(M) &= \boxed{n - k}."), "tr(M) = n - k."),
        (aligned(r"tr(M) &\overset{\text{linearity}}{=} n - k"), "n - k linearity"),
        (
            aligned(r"tr(M) &= n - tr(H)", r"\intertext{so that,} &= n - k && \text{a projection}"),
            "so that; a pro",
        ),
        (aligned(r"2 tr(M) &= 2 \underbrace{tr(M)}_{= n - k}"), "tr(M) = n - k"),
        (aligned(r"2 tr(M) &= 2 \overbrace{tr(M)}^{n - k}"), "tr(M) = n - k"),
        (aligned(r"1 + tr(M) &\stackrel{(a)}{=} 1", r"&\quad + n - k"), "1 + n - k (a)"),
        (aligned(r"tr(M) &= n - k", r"&\to \infty"), "n - k → ∞ (not checked)"),
    ],
)
def test_it_is_read_and_checked(source, printed):
    text = flowing(source)
    assert printed in text and "\\" not in text
    with pytest.raises(StepError, match="is wrong") as caught:
        er.derive(source.replace("n - k", "n + k"))
    assert abs(caught.value.line - source[: source.index("n - k")].count("\n") - 1) <= 1


@pytest.mark.parametrize("end", ["\n\\end{theorem}", " \\end{theorem}"])
def test_a_theorem_runs_to_the_end_of_its_environment(end):
    source = "\\begin{theorem}\nFirst $HX = X$.\n\nSecond $MX = 0$." + end + "\nThird $HM = 0$.\n"
    lines = str(er.derive(source)).splitlines()
    assert "  Second MX = 0." in lines and any(line.startswith("Third") for line in lines)


@pytest.mark.parametrize(
    "rows",
    [
        (r"tr(M) &\overset{d}{=} n - k",),
        (r"tr(M) &= n - k", r"&\approx n", r"&= n - k"),
        (r"tr(M) &= 2 \boxed{n - k} - n + k",),
    ],
)
def test_what_could_be_misread_is_refused(rows):
    with pytest.raises(er.ExactregError):
        er.derive(aligned(*rows))


def test_the_punctuation_of_tex():
    text = flowing(STEP + "Gauss--Markov --- the ``best'' one --- of Q\\&A, as --list shows.\n")
    assert "Gauss–Markov — the “best” one — of Q&A, as --list shows." in text
