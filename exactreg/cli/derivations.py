"""The command that checks and prints derivations."""

from __future__ import annotations

import os
import sys
from functools import partial
from typing import TYPE_CHECKING, Unpack

import click

from exactreg.cli.estimators import ESTIMATORS, fitted, model_options
from exactreg.cli.inputs import reading_options
from exactreg.cli.options import ModelOptions, ProofOptions, flag, named_pairs, spare_the_collector
from exactreg.cli.output import emit, emit_titles, number_options, output_options
from exactreg.cli.proofs import EXIT_CODES, lettering_options
from exactreg.errors import ExactregError

if TYPE_CHECKING:
    from exactreg.reports.collection import TopicArguments


class _DeriveOptions(ModelOptions, ProofOptions):
    estimator: str | None
    degree: int | None
    all_: str | None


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
def derive(topic: str | None, **options: Unpack[_DeriveOptions]) -> None:
    """Check and print the derivation of a TOPIC, or your own from a file (- is standard input).

    With DATA and a FORMULA it ends with the worked numbers. The exit code is 1 if a step is wrong, 3 if
    one is neither proved nor refuted, and 2 for bad input.

    \b
    Examples:
      exactreg derive gauss-markov -o gauss-markov.pdf
      exactreg derive normal-equations hald "y ~ x1 + x2" --transpose T --bold
      exactreg derive lecture.derivation
    """
    spare_the_collector()
    from exactreg.derivation import catalogue

    if options["list_"]:
        emit_titles(catalogue.titles(), options)
        return
    settings: TopicArguments = {
        "transpose": options["transpose"],
        "bold": options["bold"],
        "estimator": options["estimator"],
        "timeout": options["timeout"],
        "names": named_pairs(options["rename"], "--rename", "y=price"),
    }
    if (topic is None) == (options["all_"] is None):
        raise ExactregError("Give either a topic from --list, a derivation file, or --all DIRECTORY.")
    data = options["data"]
    if data and options["formula"] is None and not os.path.exists(data) and data in catalogue.titles():
        raise ExactregError("Give one topic at a time. --all DIRECTORY writes them all, and a booklet.")
    if topic is not None:
        _print_one(topic, settings, options)
    elif options["all_"] is not None:
        _write_all(options["all_"], settings, options)


def _print_one(topic: str, settings: TopicArguments, options: _DeriveOptions) -> None:
    from exactreg.derivation import deriving
    from exactreg.derivation.checking import StepError

    fit = None
    if options["data"] is not None:
        fit = fitted(options)
    elif used := next((key for key in (*ESTIMATORS, "subset") if options.get(key) is not None), None):
        raise ExactregError(f"{flag(used)} goes with data and a formula.")
    derived = partial(deriving.derive, topic, fit=fit, **settings)
    try:
        document = derived() if options["degree"] is None else derived(degree=options["degree"])
    except StepError as error:
        click.echo(str(error), err=True)
        sys.exit(EXIT_CODES[error.verdict.status])
    emit(document, options, topic)


def _write_all(directory: str, settings: TopicArguments, options: _DeriveOptions) -> None:
    from exactreg.reports.collection import documents

    try:
        os.makedirs(directory, exist_ok=True)
    except OSError as error:
        raise ExactregError(f"Cannot make the directory '{directory}': {error.strerror}.") from None
    for name, document in documents(**settings):
        document.styled(notation=options.get("notation")).save(
            os.path.join(directory, f"{name}.tex"), options.get("slides", False)
        )
