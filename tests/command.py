"""Runs the command line in this process."""

from click.testing import CliRunner

from exactreg.cli import main


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
