"""The normal form of sums and entries decides identities that are known from textbooks."""

from dataclasses import replace

import pytest

from exactreg.proof.budget import Budget
from exactreg.proof.kernel.meaning import Meaning
from exactreg.proof.kernel.rules.algebra import Entries
from exactreg.proof.syntax.canonical import Reader, read_statement, read_term
from exactreg.proof.syntax.spelling import spell
from exactreg.proof.syntax.terms import Predicate, dimension
from exactreg.proof.syntax.theory import Symbol, Theory


def theory(dims, symbols, let, law, axes=None):
    """From canonical text. A symbol is its rows, its columns and any properties."""
    axes = {dimension(whole): tuple(map(dimension, parts)) for whole, parts in (axes or {}).items()}
    made = Theory((), tuple(dims), {}, {}, (), axes=axes)
    for name, text in symbols.items():
        rows, columns, *assume = text.split()
        shape = tuple(Reader(size, made).whole(Reader.size) for size in (rows, columns))
        made = replace(
            made, symbols={**made.symbols, name: Symbol(name, shape, tuple(map(Predicate, assume)))}
        )
    for name, text in let.items():
        made = replace(made, let={**made.let, name: read_term(written(text), made)})
    mean, cov = (read_term(text, made) for text in law)
    return replace(made, symbols={**made.symbols, "y": made.symbols["y"]._replace(mean=mean, cov=cov)})


def written(text):
    for name in "xye":
        text = text.replace(f"{name}_i", f"(row(i:n)'*{name})").replace(f"{name}_j", f"(row(j:n)'*{name})")
    return text.replace("y_r", "(row(i:a,j:b,k:m)'*y)").replace("Z_", "(row(j:n)'*Z*row(i:k))")


SIMPLE = theory(
    "n",
    {"x": "n 1", "y": "n 1", "beta0": "1 1", "beta1": "1 1", "sigma": "1 1", "a": "1 1"},
    {
        "xbar": "sum(x_i,i:n)/n",
        "ybar": "sum(y_i,i:n)/n",
        "Sxx": "sum((x_i-xbar)^2,i:n)",
        "Sxy": "sum((x_i-xbar)*(y_i-ybar),i:n)",
        "Syy": "sum((y_i-ybar)^2,i:n)",
        "b1": "Sxy/Sxx",
        "b0": "ybar-b1*xbar",
        "e": "sum(row(i:n)*(y_i-b0-b1*x_i),i:n)",
        "rss": "sum(e_i^2,i:n)",
        "r": "Sxy/sqrt(Sxx*Syy)",
        "X": "hstack(ones(n),x)",
        "H": "X*inv(X'*X)*X'",
    },
    ["beta0*ones(n)+beta1*x", "sigma^2*I(n)"],
)
ONEWAY = theory(
    "nk",
    {"Z": "n k indicator", "mu": "k 1", "sigma": "1 1", "y": "n 1"},
    {
        "c": "sum(row(i:k)*sum(Z_,j:n),i:k)",
        "g": "sum(row(i:k)*sum(Z_*y_j,j:n)/(row(i:k)'*c),i:k)",
        "ybar": "sum(Z_*y_j,i:k,j:n)/n",
        "rss": "sum(Z_*(y_j-row(i:k)'*g)^2,i:k,j:n)",
        "w": "sum(Z_*row(j:n)*(y_j-row(i:k)'*g),i:k,j:n)/sigma",
    },
    ["Z*mu", "sigma^2*I(n)"],
)
TWOWAY = theory(
    "abmn",
    {"y": "n 1"},
    {
        "w": "sum(row(i:a,j:b,k:m)*(sum(y_r,k:m)/m-sum(y_r,j:b,k:m)/(b*m)"
        "-sum(y_r,i:a,k:m)/(a*m)+ones(n)'*y/n),i:a,j:b,k:m)"
    },
    ["zeros(n,1)", "I(n)"],
    {"n": "abm"},
)
CASES = [
    (SIMPLE, "sum(x_i*e_i,i:n)", "0"),
    (SIMPLE, "rss", "e'*e"),
    (SIMPLE, "rss", "Syy-Sxy^2/Sxx"),
    (SIMPLE, "1-rss/Syy", "r^2"),
    (SIMPLE, "sum((x_i-x_j)^2,i:n,j:n)", "2*n*Sxx"),
    (SIMPLE, "E(rss)", "(n-2)*sigma^2"),
    (SIMPLE, "Var(b0)", "sigma^2*(1/n+xbar^2/Sxx)"),
    (SIMPLE, "Var(rss)", "2*(n-2)*sigma^4"),
    (SIMPLE, "Var(e)", "sigma^2*(I(n)-H)"),
    (SIMPLE, "row(i@n)'*H*row(i@n)", "1/n+(row(i@n)'*x-xbar)^2/Sxx"),
    (SIMPLE, "inv(X'*X)*X'*y", "vstack(b0,b1)"),
    (SIMPLE, "diff(sum((y_i-a*x_i)^2,i:n),a)", "-2*sum(x_i*(y_i-a*x_i),i:n)"),
    (SIMPLE, "diff(log(a)*sqrt(a),a)", "(2+log(a))/(2*sqrt(a))"),
    (ONEWAY, "sum(Z_*(y_j-ybar)^2,i:k,j:n)", "rss+sum(row(i:k)'*c*(row(i:k)'*g-ybar)^2,i:k)"),
    (ONEWAY, "E(rss)", "(n-k)*sigma^2"),
    (ONEWAY, "Var(w)*Var(w)", "Var(w)"),
    (TWOWAY, "Var(w)*Var(w)", "Var(w)"),
    (TWOWAY, "tr(Var(w))", "(a-1)*(b-1)"),
]


def vanishes(model, text, normal=("y",)):
    meaning = Meaning(model, Budget(60))
    known = meaning.facts(read_statement(f"normal({','.join(normal)})", model)) if normal else []
    return Entries(meaning, {}, known=known).is_zero(read_term(written(text), model))


@pytest.mark.parametrize(("model", "left", "right"), CASES, ids=[case[1] for case in CASES])
def test_identities_hold_and_their_doubles_do_not(model, left, right):
    assert vanishes(model, f"{left}-({right})")
    assert not vanishes(model, f"{left}-2*({right})" if right != "0" else f"{left}-1")
    statement = read_statement(written(f"{left} = {right}"), model)
    assert read_statement(spell(statement), model) == statement


def test_fourth_moments_need_normality():
    assert not vanishes(SIMPLE, "Var(rss)-2*(n-2)*sigma^4", normal=())
