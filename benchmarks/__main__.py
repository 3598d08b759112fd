"""Run suites and print one Markdown table. The exit status is 1 if a target is missed."""

import compileall
import importlib
import pkgutil
import sys
from collections.abc import Iterable
from types import ModuleType

import click

import exactreg
from benchmarks import suites
from benchmarks.cases import Result, measure

_SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]
_HEADER = ["Work", "exactreg", "Peer", "Peer's time", "Ratio", "Target", "Result"]


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


def _cells(result: Result) -> list[str]:
    own = [result.case.work, _duration(result.seconds)]
    if peer := result.peer:
        comparison = [peer.name, _duration(result.peer_seconds), f"{result.ratio:.2f}x"]
        if peer.speedup is None:
            return [*own, *comparison, "none", "slower" if result.ratio < 1 else "faster"]
        comparison.append(f"{peer.speedup:.3g}x")
    else:
        comparison = ["", "", "", f"{result.case.limit:g} s"]
    return [*own, *comparison, "met" if result.met else "missed"]


def _print_row(cells: list[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def _results(suite: ModuleType) -> Iterable[Result]:
    """A suite lists its `CASES`, or gives `results` that sum up many timings."""
    if hasattr(suite, "results"):
        return suite.results()
    return (result for case in suite.CASES for result in measure(case))


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(_SUITES))
def main(names: tuple[str, ...]) -> None:
    """Time the named suites, or all of them."""
    # An installed package has its bytecode, as the peers do here. A checkout may not.
    compileall.compile_dir(exactreg.__path__[0], quiet=1)
    _print_row(_HEADER)
    _print_row(["---"] * len(_HEADER))
    all_met = True
    for name in names or _SUITES:
        for result in _results(importlib.import_module(f"{suites.__name__}.{name}")):
            _print_row(_cells(result))
            all_met &= result.met
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
