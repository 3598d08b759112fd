"""Statistical tests as documents."""

from exactreg.document import Code, Document, Expression, Facts, Items, Json, Number, Paragraph, Symbol
from exactreg.models.analyses.inference.significance import Test
from exactreg.reports.values import figures


def test(result: Test) -> Document:
    symbol = test_symbol(result)
    df = "" if result.df is None else f" ({degrees(result)} df)"
    facts = Facts([([symbol, df], Number(result.statistic)), (Symbol("p"), Number(result.pvalue))])
    null = [Paragraph("The null hypothesis:"), Items([Code(line) for line in result.null])]
    return Document(result.name, [*null, facts] if result.null else [facts], lambda: test_data(result))


def test_symbol(result: Test) -> Expression:
    return Symbol("χ") ** 2 if result.symbol == "χ²" else Symbol(result.symbol)


def degrees(result: Test) -> str:
    parts = result.df if isinstance(result.df, tuple) else () if result.df is None else (result.df,)
    return " and ".join(f"{part:,}" for part in parts)


def test_data(result: Test) -> dict[str, Json]:
    return figures(result, ("name", "null", "statistic", "df", "pvalue"))
