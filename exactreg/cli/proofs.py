"""The commands that prove claims and check certificates."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from exactreg.cli.options import (
    OutputOptions,
    ProofOptions,
    each_once,
    named_pairs,
    spare_the_collector,
    stacked,
)
from exactreg.cli.output import emit, emit_titles, output_options
from exactreg.errors import ExactregError, suggestion

if TYPE_CHECKING:
    from exactreg.document import Json, Printable
    from exactreg.proof.language.files import Page
    from exactreg.proof.language.sections import ClaimEntry

EXIT_CODES = {"proved": 0, "refuted": 1, "unknown": 3}
DECLARING = ("symbol", "let", "given", "hint", "standard", "model")
# Every claim has a relation or a property's bracket, so this can only be meant for a file or a result.
_NAME_LIKE = re.compile(r"[\w./\\~:-]{4,}")

lettering_options = stacked(
    click.option(
        "--transpose", type=click.Choice(["prime", "T"]), default="prime", help="How to print a transpose."
    ),
    click.option("--bold", is_flag=True, help="Set matrices and vectors in bold."),
    click.option("--rename", multiple=True, metavar="OLD=NEW", help="Print another name, as in b=betahat."),
)
_full_option = click.option("--full", is_flag=True, help="Print every step, citing no classical result.")


class _VerifyOptions(ProofOptions):
    symbol: tuple[str, ...]
    standard: bool
    model: str | None
    let: tuple[str, ...]
    given: tuple[str, ...]
    hint: tuple[str, ...]
    proofs: bool
    full: bool
    catalogue: bool


@click.command(short_help="Prove or refute claims.")
@click.argument("claims", nargs=-1)
@click.option(
    "--model",
    type=click.Choice(["standard", "simple", "oneway", "twoway"]),
    help="The model that a claim is about. Declarations add to it.",
)
@click.option(
    "--symbol",
    multiple=True,
    metavar="TEXT",
    help='Such as "A: n x n, symmetric". Replaces the standard model.',
)
@click.option("--standard", is_flag=True, help="Keep the standard model beside --symbol.")
@click.option("--let", multiple=True, metavar="NAME=TEXT", help="An abbreviation.")
@click.option("--given", multiple=True, metavar="TEXT", help="A hypothesis.")
@click.option("--hint", multiple=True, metavar="TEXT", help="A statement to prove first, and then use.")
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds for each claim.")
@click.option("--proofs", is_flag=True, help="Print each of several verdicts in full.")
@_full_option
@click.option("--certificate", metavar="FILE", help="Save the proof of one claim as JSON.")
@click.option("--list", "list_", is_flag=True, help="List the catalogue of classical results.")
@click.option("--catalogue", is_flag=True, help="Prove the whole catalogue.")
@lettering_options
@output_options
def verify(claims: tuple[str, ...], **options: Unpack[_VerifyOptions]) -> None:
    """Prove or refute CLAIMS: claims, claim files (- is standard input) or names from the catalogue.

    Without --symbol or --model a claim is about the standard linear model, with X, y, beta, sigma, b, e, H,
    M and more. The exit code is 0 if all are proved, 1 if any is refuted, 3 if any other is unknown, and 2
    for bad input, even in one line of a file. Put -- before a claim that starts with a minus sign.

    \b
    Examples:
      exactreg verify "tr(M) = n - k"
      exactreg verify "Var(b) = sigma^2 (X'X)^-1" -o proof.tex
      exactreg verify "sum(x_i*e_i) = 0" --model simple
      exactreg verify "tr(AB) = tr(BA)" --symbol "A: n x k" --symbol "B: k x n"
      exactreg verify "E(Ay) = beta" --standard --symbol "A: k x n" --given "AX = I"
      exactreg verify gauss-markov --proofs
      exactreg verify homework.claims
    """
    spare_the_collector()
    from exactreg.proof import catalogue
    from exactreg.proof.verdict import BadLinesError
    from exactreg.proof.verification import verify_pages

    if options["list_"]:
        emit_titles(catalogue.titles(), options)
        return
    sources = [*claims, *(catalogue.titles() if options["catalogue"] else ())]
    if not sources:
        raise ExactregError('Give a claim such as "H*H = H", a claim file, or a name from --list.')
    pages = [_page(source, options) for source in sources]
    if options["certificate"] and sum(len(page.entries) for page in pages) > 1:
        raise ExactregError("--certificate saves the proof of one claim. For several, use --format json.")
    files = [source for source in sources if os.path.isfile(source)]
    names = named_pairs(options["rename"], "--rename", "b=betahat")
    lettering = options["transpose"], options["bold"], names, options["full"]
    with_proofs = options["proofs"] or options["full"]
    try:
        verdicts = verify_pages(pages, options["timeout"])
    except BadLinesError as error:
        if len(error.verdicts):
            emit(error.verdicts.proofs(*lettering) if with_proofs else error.verdicts, options, *files)
        raise
    if len(verdicts) == 1:
        shown: Printable = verdicts[0].lettered(*lettering)
        if options["certificate"]:
            _save_certificate(verdicts[0].certificate, options["certificate"], files)
    else:
        shown = verdicts.proofs(*lettering) if with_proofs else verdicts
    emit(shown, options, *files)
    sys.exit(EXIT_CODES[verdicts.status])


def _page(source: str, options: _VerifyOptions) -> Page:
    from exactreg.proof import catalogue
    from exactreg.proof.language.files import Page, read_claims

    is_file = source == "-" or os.path.isfile(source)
    if not is_file and source not in catalogue.titles():
        if not _NAME_LIKE.fullmatch(source):
            return Page([_typed(source, options)])
        advice = "" if re.search(r"[./\\]", source) else " " + suggestion(source, catalogue.titles())
        raise ExactregError(f"'{source}' is not a claim, a file or a name from the catalogue.{advice}")
    if used := next((option for option in DECLARING if options.get(option)), None):
        raise ExactregError(
            f"--{used} is for claims typed on the command line, and '{source}' declares its own."
        )
    return read_claims(source) if is_file else catalogue.page(source)


def _typed(text: str, options: _VerifyOptions) -> ClaimEntry:
    from exactreg.proof.language.claim import declare
    from exactreg.proof.language.sections import ClaimEntry, parse_declaration
    from exactreg.proof.verification import parse_hints

    symbols = each_once([parse_declaration(declaration) for declaration in options["symbol"]], "--symbol")
    let = named_pairs(options["let"], "--let", '"G = inv(X\'X)"')
    model = options["model"] or (None if symbols and not options["standard"] else "standard")
    try:
        claim = declare(
            text, None, symbols, let, options["given"], standard=options["standard"] or None, model=model
        )
    except ExactregError as error:
        if model or "Unknown name" not in str(error):
            raise
        raise ExactregError(f"{error}\nTo add symbols to the standard model, pass --standard.") from None
    return ClaimEntry(claim.text, None, 0, claim, parse_hints(claim, options["hint"]))


def _save_certificate(certificate: Json, path: str, sources: list[str]) -> None:
    from exactreg.document import Document

    if not path.lower().endswith(".json"):
        raise ExactregError(f"A certificate is JSON, so end the name '{path}' in .json.")
    if certificate is None:
        click.echo(f"There is no proof, so '{path}' was not written.", err=True)
    else:
        emit(Document("", (), certificate), {"output": path, "format_": None}, *sources)


@click.command(short_help="Check a saved proof certificate.")
@click.argument("file", metavar="CERTIFICATE")
@click.option("--timeout", type=float, default=60, show_default=True, help="Seconds allowed.")
@_full_option
@output_options
def check(file: str, timeout: float, full: bool, **options: Unpack[OutputOptions]) -> None:
    """Check every step of a saved CERTIFICATE (- is standard input), without the search.

    It prints the claim, hypotheses and proof that the certificate holds. The exit code is 0 if it is
    valid, and 2 if it is not.

    \b
    Example:
      exactreg verify "H*H = H" --certificate proof.json
      exactreg check proof.json
    """
    from exactreg.proof import certificates, reviewing
    from exactreg.proof.budget import budget_of
    from exactreg.reports.proofs.certificates import valid_certificate

    data = certificates.load(sys.stdin.buffer.read() if file == "-" else Path(file))
    emit(valid_certificate(reviewing.checked(data, budget_of(timeout)), full), options, file)
