"""The `exactreg` command. Its commands import the library only when they run, to start quickly."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from exactreg import __version__
from exactreg.errors import ExactregError

# As shells report these signals. Click would exit with 1, which here means "refuted".
_INTERRUPTED, _PIPE_CLOSED = 130, 141
_INTERNAL_ERROR = 70  # EX_SOFTWARE in sysexits.h


class _Refusal(click.ClickException):
    exit_code = 2


@contextmanager
def _exit_codes() -> Iterator[None]:
    """Give each failure an exit code that differs from those of the verdicts."""
    try:
        yield
    except (click.UsageError, click.exceptions.Exit):
        raise
    except (ExactregError, click.ClickException) as error:
        raise _Refusal(str(error)) from None
    except MemoryError:
        raise _Refusal("There is not enough memory for this. Use fewer terms, rows or digits.") from None
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        sys.exit(_INTERRUPTED)
    except OSError as error:
        # Python would fail again on flushing the rest at exit.
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
        if isinstance(error, BrokenPipeError):
            sys.exit(_PIPE_CLOSED)
        raise _Refusal(f"Input or output failed: {error}.") from None
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        click.echo("Error: exactreg itself failed, so there is no result.", err=True)
        sys.exit(_INTERNAL_ERROR)


def _commands() -> Iterator[click.Command]:
    """Every command. A module is imported only if the search reaches it, to keep the start quick."""
    from exactreg.cli.proofs import check, verify

    yield from (verify, check)
    from exactreg.cli.derivations import derive

    yield derive
    from exactreg.cli.proofreading import proofread

    yield proofread
    from exactreg.cli.regression import audit, fit, path, plot, subsets

    yield from (fit, audit, subsets, path, plot)
    from exactreg.cli.table import table

    yield table
    from exactreg.cli.by_hand import equations, worksheet
    from exactreg.cli.exercises import exercise

    yield from (equations, worksheet, exercise)


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # After a search that fails, click finds all the names here for its suggestion.
        for command in _commands():
            self.add_command(command)
            if command.name == cmd_name:
                return command
        return None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(str(command.name) for command in _commands())

    def main(self, *arguments: Any, **options: Any) -> Any:
        # No narrower encoding has the signs of the output, and a substitute for ≈ or − would mislead.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_codes():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _exit_codes():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Multiple linear regression in which nothing has to be taken on trust.

    \b
    Examples:
      exactreg fit longley --equations
      exactreg fit trial.csv "yield ~ dose + factor(plot)" -o fit.tex
      exactreg verify "tr(M) = n - k"
      exactreg proofread notes.tex --model simple
    """
