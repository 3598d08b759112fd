"""Finding one's way round the commands."""

import json

import pytest
from command import run


@pytest.mark.parametrize("command", ["derive", "verify"])
def test_a_list_follows_the_output_options(command, tmp_path):
    lines = run(command, "--list").output.splitlines()
    titles = json.loads(run(command, "--list", "--format", "json").output)
    assert list(titles) == [line.split()[0] for line in lines]
    run(command, "--list", "-o", str(tmp_path / "list.html"))
    assert "<table" in (tmp_path / "list.html").read_text(encoding="utf-8")


def test_a_second_topic_is_not_taken_for_data():
    result = run("derive", "gauss-markov", "normal-equations")
    assert result.exit_code == 2 and "one topic at a time" in result.output
