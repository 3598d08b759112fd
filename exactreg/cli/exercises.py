"""The command that sets exercises."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

import click
from click.core import ParameterSource

import exactreg
from exactreg.cli.options import OutputOptions, flag, named_pairs, spare_the_collector
from exactreg.cli.output import emit, output_options, require_not_input
from exactreg.cli.proofs import EXIT_CODES
from exactreg.errors import ExactregError, require

if TYPE_CHECKING:
    from exactreg.exercises.exercise import Paper
    from exactreg.exercises.options import Marks
    from exactreg.reports.exercises.proofs import ProofExercise

_EXPORTS = {".csv": "csv", ".xml": "moodle"}
_OF_DATA = "rows predictors variants orthogonal questions name story story_file signs csv moodle moodle_kind"
_MOST_STORY_BYTES = 100_000


class _ExerciseOptions(OutputOptions):
    rows: int
    predictors: int
    seed: int
    variants: int | None
    orthogonal: bool
    questions: tuple[str, ...]
    name: tuple[str, ...]
    story: str | None
    story_file: str | None
    signs: str | None
    marks: str | None
    gaps: int
    slips: int
    key: bool
    csv: bool
    moodle: bool
    moodle_kind: str | None


@click.command(short_help="Set problems to work by hand, with their keys.")
@click.argument("topic", required=False)
@click.option("--rows", default=8, show_default=True, help="From predictors + 2 to 30.")
@click.option("--predictors", default=2, show_default=True, help="From 1 to 4.")
@click.option("--seed", default=1, show_default=True, help="The same seed gives the same problems.")
@click.option("--variants", type=int, help="Set this many different problems.")
@click.option("--orthogonal", is_flag=True, help="Make the predictors uncorrelated.")
@click.option(
    "--questions",
    metavar="LIST",
    multiple=True,
    help="Any of equations, estimates, anova, tests, prediction, leverage (the default is these six), "
    "blanks and interpretation.",
)
@click.option(
    "--name", metavar="VARIABLE=NAME", multiple=True, help="A name for y, x1, x2, ..., as in y=price."
)
@click.option("--story", metavar="TEXT", help="Markdown with mathematics, to open the sheet.")
@click.option("--story-file", metavar="FILE", help="A file that holds the story.")
@click.option("--signs", metavar="SIGNS", help="The signs of the slopes, as in --signs=+-.")
@click.option("--marks", metavar="LIST", help="As in 5, or 4,6, or anova=4,tests=6, or none.")
@click.option("--gaps", default=0, help="Leave this many gaps in the derivation TOPIC.")
@click.option("--slips", default=0, help="Plant this many wrong lines in the derivation TOPIC.")
@click.option("--key", is_flag=True, help="Print the worked key instead of the questions.")
@click.option("--csv", is_flag=True, help="Print the data as CSV. Implied by -o FILE.csv.")
@click.option("--moodle", is_flag=True, help="Print Moodle XML. Implied by -o FILE.xml.")
@click.option("--moodle-kind", metavar="KIND", help="cloze (the default) or numerical.")
@output_options
def exercise(topic: str | None, **options: Unpack[_ExerciseOptions]) -> None:
    """Set regression problems that can be worked by hand, or a proof from a TOPIC or a derivation file.

    \b
    Examples:
      exactreg exercise --rows 8 --predictors 2 --variants 30 --seed 1 -o sheet.tex
      exactreg exercise --variants 30 --key -o key.pdf
      exactreg exercise --variants 30 --questions estimates,tests -o quiz.xml
      exactreg exercise --questions blanks,interpretation --name y=price --name x1=size
      exactreg exercise gauss-markov --gaps 3
    """
    product, sources = _product(options), [each for each in (topic, options["story_file"]) if each]
    if topic is not None:
        proof = _proof(topic, product, options)
        emit(proof.solution if product == "key" else proof.question, options, *sources)
        return
    paper = _paper(options)
    if product == "csv":
        _export(paper.to_csv(), options, sources)
    elif product == "moodle":
        styled = paper.styled(notation=options.get("notation"))
        _export(styled.to_moodle(options["moodle_kind"] or "cloze"), options, sources)
    else:
        emit(paper.solution if product == "key" else paper.question, options, *sources)


def _paper(options: _ExerciseOptions) -> Paper:
    from exactreg.exercises.solution import BY_HAND
    from exactreg.textfiles import read_text

    require(
        not (options["gaps"] or options["slips"]), "--gaps and --slips need a topic or a derivation file."
    )
    story, path = options["story"], options["story_file"]
    require(story is None or path is None, "Give either --story or --story-file.")
    count = options["variants"]
    return (exactreg.exercise if count is None else partial(exactreg.variants, count))(
        options["rows"],
        options["predictors"],
        options["seed"],
        options["orthogonal"],
        ",".join(options["questions"] or BY_HAND),
        names=named_pairs(options["name"], "--name", "y=price"),
        story=story or "" if path is None else read_text(path, _MOST_STORY_BYTES),
        marks=_marks(options["marks"]),
        signs=options["signs"],
    )


def _proof(topic: str, product: str | None, options: _ExerciseOptions) -> ProofExercise:
    from exactreg.derivation.checking import StepError

    source = click.get_current_context().get_parameter_source
    for key in _OF_DATA.split():
        require(
            source(key) == ParameterSource.DEFAULT,
            f"{flag(key)} is for an exercise on data, not for a proof.",
        )
    require(product in (None, "key"), "A proof has only a question sheet and a key.")
    marks = _marks(options["marks"])
    if not isinstance(marks, int):
        raise ExactregError("For a proof, --marks is one number, for each gap and each slip.")
    spare_the_collector()
    try:
        derived = exactreg.derive(topic)
    except StepError as error:
        click.echo(str(error), err=True)
        sys.exit(EXIT_CODES[error.verdict.status])
    return derived.exercise(options["gaps"], options["slips"], options["seed"], marks)


def _marks(text: str | None) -> Marks:
    if text is None or text == "none":
        return text is None
    items = text.split(",")
    try:
        if "=" in text:
            return {
                name: int(each) for name, each in named_pairs(items, "--marks", "anova=4,tests=6").items()
            }
        return [*map(int, items)] if items[1:] else int(text)
    except ValueError:
        raise ExactregError("Write --marks as in 5, or 4,6, or anova=4,tests=6, or none.") from None


def _product(options: _ExerciseOptions) -> str | None:
    """Which of the key, the data and the quiz is wanted, if any."""
    path = options["output"] or "-"
    implied = _EXPORTS.get(os.path.splitext(path)[1].lower())
    wanted = [name for name in ("key", "csv", "moodle") if options.get(name) or name == implied]
    if len(wanted) > 1:
        raise ExactregError(f"This asks for {' and '.join(wanted)} at once. Run the command once for each.")
    product = wanted[0] if wanted else None
    if options["moodle_kind"] and product != "moodle":
        raise ExactregError("--moodle-kind goes with --moodle.")
    if product in _EXPORTS.values():
        for name, is_given in (("format", options["format_"]), ("slides", options.get("slides"))):
            require(not is_given, f"--{name} is for the questions and the key, not for {product}.")
        if path != "-" and not implied:
            raise ExactregError(f"End the name '{path}' in .csv for the data, or in .xml for Moodle.")
    return product


def _export(text: str, options: OutputOptions, sources: Sequence[str]) -> None:
    from exactreg.document.files import write_whole

    if (path := options["output"]) is None or path == "-":
        click.echo(text.encode(), nl=False)
    else:
        require_not_input(path, options, sources)
        write_whole(path, text.encode())
