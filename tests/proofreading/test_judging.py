"""The rules of proofreading, each on made-up notes."""

import re

import pytest

import exactreg as er

PROVED, WRONG, DOUBTFUL, DEFINITION, SKIPPED = "proved", "wrong", "doubtful", "definition", "skipped"
GOOD_CHAIN = r"\[ e'e = y'M'My = y'My \]"
BAD_CHAIN = r"\[ e'e = y'M'My = y'Hy \]"


@pytest.fixture
def read(tmp_path):
    def proofread(text, model="standard", **options):
        path = tmp_path / "notes.tex"
        path.write_text(text, encoding="utf-8")
        return er.proofread(path, model, **options)

    return proofread


@pytest.fixture
def statuses(read):
    return lambda text, model="standard": [step.status for step in read(text, model)]


def test_a_false_link_is_wrong_and_a_true_one_has_a_certificate(read):
    good, bad = read("Made-up notes.\n\\begin{align}\ne'e &= y'M'My \\\\\n&= y'Hy\n\\end{align}")
    assert (good.line, good.status, bad.line, bad.status) == (3, PROVED, 4, WRONG)
    assert er.check(good.verdict.certificate) and good.counterexample is None
    left, right = bad.counterexample.sides
    assert left != right and bad.read == "y'*M'*M*y = y'*H*y"


def test_one_bad_line_is_one_finding_and_two_are_two(read):
    one = read(r"\[ e'e = y'M'My = y'Hy = y'My \]")
    assert [[step.status for step in finding] for finding in one.findings] == [[WRONG, WRONG]]
    assert len(read(r"\[ e'e = y'M'My = y'Hy = y'y \]").findings) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ X'X\beta = X'y \]", [DOUBTFUL]),
        (r"\[ 0 = X'(y - X\beta) = X'y - X'X\beta \]", [DOUBTFUL, PROVED]),
        (r"\[ X'(y - X\beta) = X'y - X'X\beta = 0 \]", [PROVED, DOUBTFUL]),
        (r"\[ \beta = (X'X)^{-1}X'y = \hat\beta \]", [DOUBTFUL, PROVED]),
        (r"\[ X'X\beta = X'y = X'Hy \]", [DOUBTFUL, PROVED]),
        (r"\[ \hat\beta = (X'X)X'y = X'XX'y \]", [DOUBTFUL, PROVED]),
        (r"\[ X'e = X'(y - Xb) = Xy - X'Xb \]", [PROVED, DOUBTFUL]),
        (r"\[ \operatorname{tr}(C) = \operatorname{tr}(HC) = \operatorname{tr}(CH) \]", [DOUBTFUL, PROVED]),
        (r"Take any vector $b$. \[ y'y = b'X'Xb = (Xb)'(Xb) \]", [DOUBTFUL, PROVED]),
    ],
)
def test_what_may_be_innocent_is_only_doubtful(statuses, text, expected):
    assert statuses(text) == expected


def test_a_doubtful_equation_proves_nothing_but_excuses_what_follows_from_it(read):
    report = read(r"\[ X'X = I \] Hence \[ Xb = X(X'X)^{-1}X'y = XX'y \]")
    assert [step.status for step in report] == [DOUBTFUL, PROVED, DOUBTFUL]
    assert len(report.findings) == 1


def test_a_doubtful_formula_does_not_become_the_meaning_of_its_name(statuses):
    text = r"\[ \hat\beta_1 = S_{xy}/S_{yy} \] So \[ S_{yy}\hat\beta_1 = S_{xy} = \sum (x_i - \bar x) y_i \]"
    assert statuses(text, "simple") == [DOUBTFUL, DOUBTFUL, PROVED]


@pytest.mark.parametrize(
    "definition",
    [
        r"\[ c_i = \frac{x_i - \bar x}{S_{xx}} \]",
        r"\[ c_i := (x_i - \bar x)/S_{xx} \]",
        r"\[ c_i \equiv (x_i - \bar x)/S_{xx} \]",
        r"\[ (x_i - \bar x)/S_{xx} =: c_i \]",
        r"Let $c_i = (x_i - \bar x)/S_{xx}$.",
        "% exactreg: let c_i = (x_i - xbar)/Sxx\n",
    ],
)
def test_a_definition_is_taken_up(statuses, definition):
    *defined, first, second = statuses(
        definition + r" \[ \sum c_i y_i = \hat\beta_1 = \sum c_i^2 y_i \]", "simple"
    )
    assert set(defined) <= {DEFINITION} and (first, second) == (PROVED, WRONG)


def test_a_definition_that_the_model_has_is_proved(statuses):
    assert statuses(r"Define \[ H := X(X'X)^{-1}X' \]") == [PROVED]


def test_a_name_may_be_explained_after_its_use(statuses):
    assert statuses(r"\[ \hat\beta = Ay \] where $A = (X'X)^{-1}X'$.") == [PROVED]
    assert statuses(r"\[ \hat\beta = Cy, \quad \text{where } C = (X'X)^{-1}X' \]") == [PROVED, DEFINITION]


def test_a_redefinition_holds_from_there_on(statuses):
    text = r"\[ E(s^2) = \sigma^2 \] Now let \[ s^2 = e'e/n \] Then \[ E(s^2) = \sigma^2 \] \[ n s^2 = e'e \]"
    assert statuses(text) == [PROVED, DEFINITION, DOUBTFUL, PROVED]


def test_a_formula_in_new_symbols_redefines_its_name(statuses):
    text = "% exactreg: W: n x n, positive_definite\n" + (
        r"\[ \hat\beta = (X'WX)^{-1}X'Wy \] \[ X'WX\hat\beta = X'Wy \] \[ X'We = X'W(y - X\hat\beta) = 0 \]"
    )
    assert statuses(text) == [DEFINITION, PROVED, DOUBTFUL, PROVED]


def test_a_function_and_its_derivative(statuses):
    text = r"""\[ RSS(\beta) = (y - X\beta)'(y - X\beta) = y'y - 2\beta'X'y + \beta'X'X\beta \]
    \[ \frac{\partial RSS(\beta)}{\partial \beta} = -2X'(y - X\beta) = -2X'y - 2X'X\beta \]
    \[ RSS = e'e \]"""
    assert statuses(text) == [DEFINITION, PROVED, PROVED, WRONG, PROVED]


def test_an_estimate_is_free_where_it_is_differentiated_by(statuses):
    derivative = r"\[ \frac{\partial}{\partial b} (y - Xb)'(y - Xb) = "
    assert statuses(derivative + r"-2X'(y - Xb) = 2X'Xb - 2X'y = 0 \]") == [PROVED] * 3
    # Both of these slips vanish at the estimate.
    assert statuses(derivative + r"2X'(y - Xb) = 2X'Xb - 2X'y \]") == [WRONG, DOUBTFUL]


def test_the_model_equation_defines_its_error(statuses):
    assert statuses(r"\[ y = X\beta + u \] \[ b = \beta + (X'X)^{-1}X'u \]") == [DEFINITION, PROVED]
    assert statuses(r"\[ y = X\beta + e \] \[ b = \beta + (X'X)^{-1}X'e \]") == [DEFINITION, PROVED]


def test_a_stated_assumption_is_used_and_shown(read):
    [step] = read(r"Suppose that $X'X = I$. Then \[ (X'X)^{-1}X'y = X'y \]")
    assert step.status == PROVED and "X'*X = I(k)" in step.reason
    [step] = read(r"Suppose that $X'X = I$. \section{Later} \[ (X'X)^{-1}X'y = X'y \]")
    assert step.status == SKIPPED and step.declarations == ("given X'*X = I(k)",)


@pytest.mark.parametrize(
    ("words", "last"),
    [
        (r"Assume that $\int f = 1$.", DOUBTFUL),
        ("Assume that the predictors are orthogonal.", DOUBTFUL),
        ("Suppose that the moon is full.", DOUBTFUL),
        ("Assume that $X$ has full rank.", WRONG),
        (r"Assume that $\mathrm{Var}(\varepsilon) = \int f$.", WRONG),
        (r"Assume that $E(\varepsilon) = 0$ and $\operatorname{Var}(\varepsilon) = \sigma^2 I$.", WRONG),
    ],
)
def test_failures_are_doubtful_only_after_an_assumption_that_was_not_read(statuses, words, last):
    assert statuses(f"{BAD_CHAIN} {words} Then {BAD_CHAIN}") == [PROVED, WRONG, PROVED, last]


def test_normality_must_be_assumed_and_is_shown(read):
    law = r"\[ \hat\beta \sim N(\beta, \sigma^2 (X'X)^{-1}) \]"
    [step] = read(law)
    assert (step.status, step.declarations) == (SKIPPED, ("given normal(y)",))
    for words in r"\[ \varepsilon \sim N(0, \sigma^2 I) \]", "Assume that the errors are normal.":
        step = read(f"{words} Then {law}")[-1]
        assert step.status == PROVED and "normal(y)" in step.reason
    assert read(f"We do not assume that the errors are normal. {law}")[-1].status == SKIPPED


def test_a_side_condition_is_used_and_shown(read):
    step = read(r"\[ \operatorname{Cov}(y_i, y_j) = 0 \quad \text{for } i \neq j \]")[0]
    assert step.status == PROVED and r"i \neq j" in step.reason


def test_a_row_is_tried_as_a_row_and_as_a_column(statuses):
    assert statuses(r"\[ \hat y_i = x_i b \] \[ \hat y_i = x_i' b \]") == [PROVED, PROVED]


def test_a_shared_side_is_read_alike_in_both_links(statuses):
    chain = r"\[ \operatorname{tr}(H) = \operatorname{tr}(I) = "
    assert statuses(chain + r"k \]") == [PROVED, PROVED]
    assert statuses(chain + r"n \]")[1] in (WRONG, DOUBTFUL)


@pytest.mark.parametrize("left", [r"\hat\beta_1", "q"])
def test_a_denominator_that_is_always_zero_is_reported(read, left):
    [step] = read(rf"\[ {left} = \frac{{\sum (x_i - \bar x) y_i}}{{\sum (x_i - \bar x)}} \]", "simple")
    assert step.status == DOUBTFUL and "zero" in step.reason


def test_numbers_and_sample_variances_raise_no_alarm(statuses):
    text = r"\[ \hat\beta_1 = \frac{S_{xy}}{S_{xx}} = \frac{20}{30} = 0.67 \]"
    text += r"\[ \hat\beta_1 = Cov(x_i, y_i)/Var(x_i) \]"
    assert statuses(text, "simple") == [PROVED, SKIPPED, SKIPPED, SKIPPED]


def test_the_suggested_declarations_unlock_their_steps(read):
    text = r"\[ \sum w_i (x_i - \bar x) = \sum w_i x_i - \sum w_i \bar x = \sum w_i x_i - \bar x \sum w_i \]"
    report = read(text, "simple")
    assert report.suggestions == [("w_i: data", 2)] and "w_i: data" in report[0].reason
    report = read(f"{text}\n% exactreg: w_i: data\n{text}", "simple")
    assert [step.status for step in report] == [SKIPPED, SKIPPED, PROVED, PROVED]
    assert read(r"\[ A(y - X\beta) + \beta = Ay - (AX - I)\beta \]")[0].declarations == ("A: k x n",)


def test_a_shape_in_words_is_taken_up_and_shown(read):
    good, bad = read(
        r"Let $A$ be a $k \times n$ matrix. \[ \operatorname{Var}(Ay) = \sigma^2 AA' = \sigma AA' \]"
    )
    assert (good.status, bad.status) == (PROVED, DOUBTFUL) and "A: k x n" in good.reason
    [step] = read(r"Let $z$ be an $n \times 1$ vector. \[ \operatorname{Var}(2z) = 2\operatorname{Var}(z) \]")
    assert step.status == SKIPPED


def test_the_likelier_model_is_picked_and_named(read):
    line = read(r"\[ \hat\beta_0 = \bar y - \hat\beta_1 \bar x \]", None)
    assert (line.model, line.model_guessed, line[0].status) == ("simple", True, PROVED)
    assert read(GOOD_CHAIN, None).model == "standard"
    stated = read("% exactreg: use oneway\n" + r"\[ \sum_i n_i = n \]", None)
    assert (stated.model, stated.model_guessed, stated[0].status) == ("oneway", False, PROVED)


def test_a_file_of_declarations(read, tmp_path):
    path = tmp_path / "course.model"
    path.write_text("# Made up.\nA, B: m x m\nlet S = A + B\n")
    assert [step.status for step in read(r"\[ S'S = (A' + B')(A + B) = A'A + B'B \]", path)] == [
        PROVED,
        WRONG,
    ]


def test_a_section_comment_starts_afresh(statuses):
    use = r"\[ QQ = Q \]"
    assert statuses(rf"\[ Q = I - H \] {use}" + f"\n% exactreg: section\n{use}") == [
        DEFINITION,
        PROVED,
        SKIPPED,
    ]


def test_bad_models_are_refused_with_their_place(read, tmp_path):
    with pytest.raises(er.ExactregError, match="Did you mean 'simple'"):
        read(GOOD_CHAIN, "simpel")
    with pytest.raises(er.ExactregError, match="model must be"):
        read(GOOD_CHAIN, 3)
    with pytest.raises(er.ExactregError, match=r"notes\.tex:2: .*Unknown name"):
        read("Made up.\n% exactreg: let q = nothing\n")
    (path := tmp_path / "bad.model").write_text("use simple\nb1 = Sxy/Sxx\n")
    with pytest.raises(er.ExactregError, match=re.escape("bad.model:2: This is no declaration")):
        read(GOOD_CHAIN, path)


def test_steps_past_the_time_budget_are_skipped(read):
    report = read(GOOD_CHAIN, timeout=1e-9)
    assert len(report) == 2 and all(s.status == SKIPPED and "time budget" in s.reason for s in report)


def test_a_chain_that_resumes_after_words_is_never_wrong(statuses):
    start = r"\[ e'e = y'M'My \] Now \[ H'H = H \] and so \[ = "
    assert statuses(start + r"y'My \]")[-1] == PROVED
    assert statuses(start + r"M \]")[-1] == DOUBTFUL


def test_e_is_the_error_where_the_model_equation_or_a_hat_says_so(statuses):
    moment = r"\[ E[ee'] = \sigma^2 I \]"
    assert statuses(moment) == [DOUBTFUL]
    assert statuses(rf"\[ y_i = x_i'\beta + e_i \] {moment}")[-1] == PROVED
    assert statuses(rf"{moment} \[ \hat e = Me \]") == [PROVED, PROVED]


def test_conditions_that_are_being_solved_are_one_finding_and_a_slip_in_them_is_another(read):
    text = r"\[ \sum (y_i - \beta_0 - \beta_1 x_i) = 0 \] \[ \sum x_i (y_i - \beta_0 - \beta_1 x_i) = 0 \]"
    report = read(text + r"\[ n\beta_0 - \beta_1 \sum x_i = \sum y_i \]", "simple")
    assert [len(finding) for finding in report.findings] == [2, 1]


def test_a_function_may_be_differentiated_without_its_arguments(statuses):
    text = r"\[ f(a_0, a_1) = \sum (y_i - a_0 - a_1 x_i)^2 \]"
    text += r"\[ \frac{\partial f}{\partial a_0} = -2 \sum (y_i - a_0 - a_1 x_i) \]"
    assert statuses(text, "simple") == [DEFINITION, PROVED]


def test_an_assumed_covariance_replaces_the_models_and_is_shown(read):
    text = r"Suppose that $\operatorname{Var}(\varepsilon) = \sigma^2 V$. Then"
    new, old = read(text + r"\[ \operatorname{Var}(X'y) = \sigma^2 X'VX = \sigma^2 X'X \]")
    assert (new.status, old.status) == (PROVED, DOUBTFUL) and "Var(y) = sigma^2*V" in new.reason


def test_a_conclusion_after_an_assumption_is_not_assumed(statuses):
    for words in "Assuming full rank, $X'e = X'y$.", "Suppose that $b = (X'X)X'y$.":
        assert PROVED not in statuses(words + r" So \[ X'e = X'y \] \[ b = X'XX'y \]")


def test_no_guess_stands_in_for_a_definition_that_was_not_read(statuses):
    use = r"\[ b = \beta + (X'X)^{-1}X'u \]"
    assert statuses(use) == [PROVED]
    assert statuses(r"Let \[ u = \int f \] Then " + use) == [SKIPPED, SKIPPED]


def test_a_sentence_may_explain_its_own_names(statuses):
    text = r"Let $\tilde\beta = Cy$, with $C = (X'X)^{-1}X' + D$, where $D$ is a $k \times n$ matrix."
    text += r" We require $DX = 0$. Then \[ E(\tilde\beta) = CX\beta = \beta \]"
    assert statuses(text) == [PROVED, PROVED]


def test_p_counts_the_same_columns_throughout(statuses):
    right, slip = r"\[ \operatorname{tr}(M) = n - p \]", r"\[ \operatorname{tr}(M) = n - p - 1 \]"
    assert statuses(right + slip + right) == [PROVED, DOUBTFUL, PROVED]
    assert statuses(slip + r"\[ \operatorname{tr}(H) = p + 1 \]" + right) == [PROVED, PROVED, DOUBTFUL]


def test_a_label_under_a_brace_names_its_part(statuses):
    assert statuses(r"\[ b = \underbrace{(X'X)^{-1}X'}_{A} y = Ay \]") == [PROVED, PROVED]


def test_a_line_has_a_new_point(read):
    [step] = read(r"\[ b_0 + b_1 x_0 = \bar y + b_1 (x_0 - \bar x) \]", "simple")
    assert step.status == PROVED and "x_0: scalar" in step.reason


def test_a_proof_says_if_it_overlooks_a_possible_redefinition(read):
    *_, step = read(r"\[ H = \int f \] \[ HH = H \]")
    assert step.status == PROVED and "before line 1" in step.reason


def test_an_entry_in_brackets_keeps_its_meaning(statuses):
    text = r"\[ f(\varepsilon_i) = \varepsilon_i^2 \] \[ \sum f(\varepsilon_i) = \sum \varepsilon_i^2 = "
    assert statuses(text + r"(y - X\beta)'(y - X\beta) \]") == [DEFINITION, PROVED, PROVED]


def test_a_proviso_is_shown(read, tmp_path):
    (path := tmp_path / "any.model").write_text("A: n x k\n")
    [step] = read(r"\[ (A'A)^{-1}A'A = I \]", path)
    assert step.status == PROVED and "provided that A'*A is invertible" in step.reason
