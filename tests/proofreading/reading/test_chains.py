"""Displays to relations. The notes here are made up."""

import pytest

from exactreg.proofreading.items import Display
from exactreg.proofreading.reading.files import read_notes


@pytest.fixture
def relations(tmp_path):
    def read(text):
        (tmp_path / "notes.tex").write_text(text, "utf-8")
        displays = [item for item in read_notes(tmp_path / "notes.tex") if isinstance(item, Display)]
        return [relation for display in displays for relation in display.relations]

    return read


def environment(name, body):
    return rf"\begin{{{name}}}{body}\end{{{name}}}"


def align(body):
    return environment("align*", body)


CASES = [
    (align(r"a &= b \\ &= c."), "a=b; b=c"),
    (align(r"a =& b \nonumber \\[2ex] =& c \label{x=y} \tag{1}"), "a=b; b=c"),
    (environment("eqnarray", r"a &=& b \\ & & + c \\ &=& d"), "a=b+c; b+c=d"),
    (environment("eqnarray", r"\lefteqn{a + b} \\ &=& c"), "a+b=c"),
    (environment("multline", r"a = b \\ - c = d"), "a=b-c; b-c=d"),
    (environment("gather", r"a = b \\ -c = d"), "a=b; -c=d"),
    (environment("equation", environment("split", r"a &= b \\ &\quad - c \\ &= d")), "a=b-c; b-c=d"),
    (environment("alignat*", r"{2} a &= b && \quad GX = I \\* &= c && \text{why}"), "a=b; GX=I; b=c"),
    (r"\[" + environment("array", r"{rcl} a &=& b \\ &=& c") + r"\]", "a=b; b=c"),
    (align(r"a &= b \\ -c &= d"), "a=b; -c=d"),
    (align(r"a &= b + \\ & c"), "a=b+c"),
    (align(r"a &= b + \\ & + c"), "a=b+c"),
    (align(r"a &= (b) \\ &\qquad (c)"), "a=(b)(c)"),
    (align(r"a &= b = \\ &= c"), "a=b; b=c"),
    (align(r"& a \\ =& b \\ & c \\ =& d"), "a=b; c=d"),
    (align(r"a &= b && \text{by symmetry} \\ &+ c"), "a=b+c"),
    (align(r"a &= \left(b \right. \\ & \left. + c\right)"), r"a=\left(b+c\right)"),
    (align(r"a &= (b \\ &= c) \\ &= d"), "a=(b; (b=c); c)=d"),
    (align(r"a &= b & c &= d \\ &= e & &= f"), "a=b; c=d; b=e; d=f"),
    (align(r"a &= b \quad \text{where } c = d \\ &= e"), "a=b; c=d; b=e"),
    (align(r"a &= b \intertext{and as $c = d$,} &= e"), "a=b; b=e"),
    (align(r"a &= b \\ \Rightarrow c &= d \\ &= e"), "a=b; c=d; d=e"),
    (align(r"a &= b \\ &\Rightarrow c = d \\ &= e"), "a=b; c=d; d=e"),
    (align(r"a &= b \quad (\because c = d) \\ &= e"), "a=b; b=e"),
    (align(r"a &= b && (3) \\ &= e"), "a=b; b=e"),
    (align(r"a &= b \\ & \text{(by symmetry)} \\ &= e"), "a=b; b=e"),
    (align(r"a &= b \\ &\phantom{=} + c"), "a=b+c"),
    (align(r"a &= b \\ [c] &= d"), "a=b; [c]=d"),
    (align(r"a &= b \\ \text{so } &= c"), "a=b; b=c"),
    (r"\[a = b, c = d; \quad e = f \qquad g = h\]", "a=b; c=d; e=f; g=h"),
    (r"\[a = b \;\; c = d\] \[e = f \;\; g\]", "a=b; c=d; e=fg"),
    (r"\[a = b \rightarrow c = d\] \[e \to f\]", r"a=b; c=d; e\tof"),
    (r"\[a = b\] Since this, \[= c\]", "a=b; b=c"),
    (r"$$a = $$ $$b + $$ $$c$$ $$+ d = e$$", "a=b+c+d; b+c+d=e"),
    (r"\[a + b\] is \[= c\]", "a+b=c"),
    (r"\[a = b\] and \[c\] is \[= d\]", "a=b; c=d"),
    (r"\[\sum_{i=1}^n P(a = b) = c_{i=j}\]", r"\sum_{i=1}^nP(a=b)=c_{i=j}"),
    (r"\[\left.f\right|_{b=0} = c\]", r"\left.f\right|_{b=0}=c"),
    (r"\[a \overset{(1)}{=} b \stackrel{\text{def}}{=} c := d \leq e\]", r"a=b; b:=c; c:=d; d\lee"),
    (r"\[a = \underbrace{b + c}_{=0} + \overbrace{d}^\text{bias}\]", "a=b+c+d"),
    (r"\[\boxed{a = \textcolor{red}{b} {\color{blue} + c}}\]", "a=b+c"),
    (r"\[a = \frac{b}{\color{red} c + d} \hat{\alert{e}}\]", r"a=\frac{b}{c+d}\hat{e}"),
    (r"\[\underset{n \times 1}{y} = \underset{b}{\arg\min} f\]", r"y=\arg\min_{b}f"),
    (r"\[\mathbf{X = QR}\]", r"\mathbf{X}=\mathbf{QR}"),
    (r"\[\text{Var}(a) = 2 \text{RSS} + \text{error}\]", r"\text{Var}(a)=2\text{RSS}+\text{error}"),
    (r"\[a = \sigma^2 \text{ tr}(H)\]", r"a=\sigma^2\text{tr}(H)"),
    (r"\[a = b \text{ since } c = d \text{ (why?)}\]", "a=b; c=d"),
    (r"\[a = b \quad \mathrm{and} \quad c = d\]", "a=b; c=d"),
    (r"\[a = b \quad and \quad c = d\]", "a=b; c=d"),
    (r"\[a = b_\text{OLS} c\]", r"a=b_\text{OLS}c"),
    (r"\[a = \mbox{\boldmath $\beta$} \mathop{\rm tr}\nolimits b\]", r"a={\boldsymbol{\beta}}{\rmtr}b"),
    (align(r"a &= b \\ &\ldots \\ &= c"), "a=b; b=c"),
    (r"\[\sum_{i}^{} a = b \text{ gives } c = d\]", r"\sum_{i}a=b; c=d"),
    (align(r"a &= b \\ & \text{because } c = d \\ &= e"), "a=b; c=d; b=e"),
    (align(r"a &= b \\ & (c = d) \\ &= e"), "a=b; b=e"),
    (align(r"a &= b \\ \text{and } c &= d \\ &= e"), "a=b; c=d; d=e"),
    (r"\[a = b \ \ (2.1)\] $$c = d \eqno(3)$$", "a=b; c=d"),
    (r"\[" + environment("array", r"{cccccc} a &=& B & c &+& d") + r"\]", "a=Bc+d"),
    (r"\[H_0: a = b\]", "a=b"),
    (r"\[<a, b> = c\]", r"\langlea,b\rangle=c"),
    (r"\[a, b = 1,000\]", "a,b=1,000"),
    (r"\[a = b, \; i = 1, \ldots, n\]", r"a=b; i=1,\ldots,n"),
    (r"\[a = b \in R^n\] \[c = d, \quad \forall x \in R\]", "a=b; c=d"),
    (r"\[a = b \; \perp \; c\]", "a=b"),
    (r"\[\left\{" + environment("array", r"{l} a = b \\ c = d") + r"\right.\]", "a=b; c=d"),
    (r"\[a = " + environment("cases", "1 & i = j") + r"\]", r"a=\begin{cases}1&i=j\end{cases}"),
    (align(r"y &\sim A \\ &\sim B"), r"y\simA; y\simB"),
    (align(r"a &= b \pause \\ \uncover<2->{&= c \\} \onslide<3->&= \alert<3>{d}"), "a=b; b=c; c=d"),
    (r"\[a = \only<1>{b}\only<2->{c} + \alt<1>{d}{e}\]", "a=c+e"),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_sides(relations, text, expected):
    found = [f"{each.left}{each.sign}{each.right}".replace(" ", "") for each in relations(text)]
    assert "; ".join(found) == expected


def test_a_relation_has_the_line_of_its_sign(relations):
    found = relations("\\[ a\n= b = c =\nd \\]\n\\[ e = f \\] \\[ g = h \\]")
    assert [(each.line, each.nth) for each in found] == [(2, 1), (2, 2), (2, 3), (4, 1), (4, 2)]
    assert [each.continues for each in found] == [False, True, True, False, False]


def test_arrows_and_words(relations):
    first, second, third = relations(r"\[a \overset{(2)}{=} b \implies c = d \quad\text{where } e = f\]")
    assert [each.implied for each in (first, second, third)] == [False, True, False]
    assert (first.remark, third.lead) == ("(2)", "where")


@pytest.mark.parametrize(
    ("text", "conditional", "is_condition"),
    [
        (r"\text{ for } i \neq j", True, True),
        (r", \quad i \neq j", True, True),
        (r"\quad \text{if } X'Z = 0", True, True),
        (r", \quad i = 1, \dots, n", False, True),
        (r"\text{ for } i = 1, \dots, n", False, True),
        (r"\text{ where } c = d", False, False),
    ],
)
def test_side_conditions(relations, text, conditional, is_condition):
    main, aside = relations(rf"\[a = b {text}\]")
    assert (main.conditional, main.is_condition, aside.is_condition) == (conditional, False, is_condition)


@pytest.mark.parametrize(
    "text", [r"(i \neq j)", r"\text{if $i \neq j$}", r"\text{for $i \neq j$}", r"\text{under } H_0"]
)
def test_a_condition_that_is_no_step(relations, text):
    (main,) = relations(rf"\[a = b \quad {text}\]")
    assert (main.right, main.conditional) == ("b", True)


def test_labels_under_braces(relations):
    (relation,) = relations(r"\[b = \underbrace{GX'}_{A} y\]")
    assert relation.braces == (("GX'", "A"),)
