import json

import pytest

from tests.solutions.threads import ASKS, FIXES, SOLVED, thread
from threadwise import formats
from threadwise.store.imports import add_streams

pytestmark = pytest.mark.usefixtures("no_encoder")

STREAMS = [
    thread(*SOLVED, id="printer", title="Error 49"),
    thread(("di", ("PROBLEM", "The scanner \x1b[2Jshows an error.")), id="scanner"),
]


@pytest.fixture
def path(tmp_path):
    with (tmp_path / "in.jsonl").open("wb") as file:
        formats.write(STREAMS, file)
    return tmp_path / "in.jsonl"


def test_a_file_and_a_project_of_it_give_the_same_cards(run, path, project):
    printed = run("solutions", path).stdout
    cards = [json.loads(line) for line in printed.splitlines()]
    assert [(x["stream"], x["outcome"]) for x in cards] == [
        ("printer", "solved"),
        ("scanner", "open"),
    ]
    assert run("solutions", "-", input=path.read_text("utf-8")).stdout == printed
    add_streams(project, STREAMS)
    assert run("solutions", "--project", project.folder).stdout == printed


def test_cards_of_one_outcome_in_another_format(run, path):
    printed = run("solutions", path, "--to", "markdown", "--outcome", "solved").stdout
    assert printed.startswith("## Error 49") and "scanner" not in printed


def test_one_streams_cards_as_a_web_page(run, path):
    printed = run("solutions", path, "--to", "html", "--stream", "printer").stdout
    assert printed.startswith("<!doctype html>") and printed.count("<article") == 1


def test_it_needs_something_to_read(run):
    result = run("solutions", check=False)
    assert result.returncode == 1 and "PATH" in result.stderr


def test_the_input_format_is_not_taken_for_the_output(run, project):
    result = run("solutions", "--project", project.folder, "--format", "csv", check=False)
    assert result.returncode == 1 and "--to" in result.stderr


def test_search_prints_the_closest_problem_with_its_fix(run, project):
    add_streams(project, STREAMS)
    first, second = run("search", "pdf error", "--project", project.folder).stdout.split("\n\n")[:2]
    assert first.startswith("1. Error 49") and ASKS[2][1] in first and FIXES[1][1] in first
    assert "stream scanner" in second and "\x1b" not in second

    options = ("--project", project.folder, "--json", "--outcome", "open")
    hit = json.loads(run("search", "-", *options, input="pdf error").stdout)
    assert hit["stream"] == "scanner" and 0 < hit["score"] <= 1

    nothing = run("search", "zebra", "--project", project.folder)
    assert nothing.stdout == "" and "No card" in nothing.stderr
