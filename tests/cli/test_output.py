import openpyxl
import pytest
import typer
from typer.testing import CliRunner

import threadwise
from threadwise.cli import app
from threadwise.errors import InputError


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def examples(tmp_path):
    threadwise.write(threadwise.example_streams(), path := tmp_path / "examples.jsonl")
    return path


def test_every_command_that_prints_data_can_write_a_file():
    commands = typer.main.get_command(app).commands
    for name in ("convert", "predict", "solutions", "export", "evaluate", "agreement", "search"):
        assert "output" in [option.name for option in commands[name].params]
    assert "output" in [option.name for option in commands["codebook"].commands["list"].params]


def test_the_file_holds_the_bytes_that_would_be_printed(examples, tmp_path):
    assert convert(examples, "--to", "xlsx", "--output", tmp_path / "a.xlsx").stdout == ""
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["Messages", "Sentences"]
    printed = convert(examples).stdout_bytes
    convert(examples, "-o", examples)
    assert examples.read_bytes() == printed


@pytest.mark.parametrize(
    ("arguments", "name", "start"),
    [
        (["convert"], "a.XLSX", b"PK"),
        (["convert", "--to", "jsonl"], "a.xlsx", b"{"),
        (["convert"], "a.txt", b"{"),
        (["export"], "a.graphml", b"<?xml"),
        (["solutions"], "a.html", b"<!doctype"),
    ],
)
def test_the_files_name_chooses_the_format(examples, project, tmp_path, arguments, name, start):
    source = ["--project", project.folder] if arguments == ["export"] else [examples]
    command = [*arguments, *source, "--output", tmp_path / name]
    CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    assert (tmp_path / name).read_bytes().lower().startswith(start.lower())


def test_a_failure_leaves_the_earlier_file(examples, tmp_path):
    before = examples.read_bytes()
    with pytest.raises(InputError):
        convert(tmp_path / "missing.csv", "--output", examples)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
