"""The command that checks and prints derivations."""

import atexit
import gc
import os
import sys
from typing import Any

import click

from exactreg.cli.estimators import ESTIMATORS, fitted, flag, model_options
from exactreg.cli.inputs import reading_options
from exactreg.cli.output import emit, emit_titles, number_options, output_options
from exactreg.cli.proofs import EXIT_CODES, lettering_options, named_pairs
from exactreg.errors import ExactregError


def _spare_the_collector() -> None:
    """sympy and the prover make many small lasting objects, and scanning them takes a tenth of the run."""
    usual = gc.get_threshold()

    def restore() -> None:
        # Thawing puts them in the oldest generation. Else the usual threshold would start a scan at once.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*usual)

    gc.set_threshold(300_000)
    click.get_current_context().call_on_close(restore)
    atexit.register(gc.freeze)


@click.command(short_help="Check and print a derivation.")
@click.argument("topic", required=False)
@click.argument("data", required=False)
@click.argument("formula", required=False)
@reading_options
@model_options
@lettering_options
@click.option("--estimator", type=click.Choice(["b", "betahat"]), help="How to print the estimator.")
@click.option("--degree", type=int, help="The degree, for the topic polynomial.")
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds for each step.")
@click.option("--list", "list_", is_flag=True, help="List the topics.")
@click.option("--all", "all_", metavar="DIRECTORY", help="Write every topic and example as .tex files.")
@number_options
@output_options
def derive(topic: str | None, **options: Any) -> None:
    """Check and print the derivation of a TOPIC, or your own from a file (- is standard input).

    With DATA and a FORMULA it ends with the worked numbers. The exit code is 1 if a step is wrong, 3 if
    one is neither proved nor refuted, and 2 for bad input.

    \b
    Examples:
      exactreg derive gauss-markov -o gauss-markov.pdf
      exactreg derive normal-equations hald "y ~ x1 + x2" --transpose T --bold
      exactreg derive lecture.derivation
    """
    _spare_the_collector()
    from exactreg.derivation import catalogue

    if options["list_"]:
        emit_titles(catalogue.titles(), options)
        return
    settings = {key: options[key] for key in ("transpose", "bold", "estimator", "timeout")}
    settings["names"] = named_pairs(options["rename"], "--rename", "y=price")
    if (topic is None) == (options["all_"] is None):
        raise ExactregError("Give either a topic from --list, a derivation file, or --all DIRECTORY.")
    data = options["data"]
    if data and options["formula"] is None and not os.path.exists(data) and data in catalogue.titles():
        raise ExactregError("Give one topic at a time. --all DIRECTORY writes them all, and a booklet.")
    if topic is None:
        _write_all(options["all_"], settings)
    else:
        _print_one(topic, settings, options)


def _print_one(topic: str, settings: dict[str, Any], options: dict[str, Any]) -> None:
    from exactreg.derivation import deriving
    from exactreg.derivation.checking import StepError

    if options["degree"] is not None:
        settings["degree"] = options["degree"]
    if options["data"] is not None:
        settings["fit"] = fitted(options)
    elif used := next((key for key in ESTIMATORS if options[key] is not None), None):
        raise ExactregError(f"{flag(used)} goes with data and a formula.")
    try:
        document = deriving.derive(topic, **settings)
    except StepError as error:
        click.echo(str(error), err=True)
        sys.exit(EXIT_CODES[error.verdict.status])
    emit(document, options, topic, options["data"] or topic)


def _write_all(directory: str, settings: dict[str, Any]) -> None:
    from exactreg.reports.collection import documents

    try:
        os.makedirs(directory, exist_ok=True)
    except OSError as error:
        raise ExactregError(f"Cannot make the directory '{directory}': {error.strerror}.") from None
    for name, document in documents(**settings):
        document.save(os.path.join(directory, f"{name}.tex"))


COMMANDS = (derive,)
