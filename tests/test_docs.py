"""The manual stays true: its commands and examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import threadwise
from threadwise.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "reference.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """Holds the file and the project that the manual's examples name."""
    monkeypatch.chdir(tmp_path)
    threadwise.write(threadwise.demo_streams(), "export.jsonl")
    project = threadwise.open_project("annotations", create=True)
    threadwise.add_streams(project, threadwise.demo_streams())


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, readers_folder):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names.keys() > {"__builtins__"}


def test_the_readmes_commands_run(readers_folder, run):
    lines = [line for block in blocks(PAGES[0], "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines]
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.M)
    assert {command[1] for command in commands if command[0] == "make"} <= set(targets)
    finite = [c[1:] for c in commands if c[0] == "threadwise" and c[1] not in ("serve", "demo")]
    assert finite
    for arguments in finite:
        assert run(*arguments).stdout, arguments


def test_the_reference_names_every_command_and_function():
    text = REFERENCE.read_text("utf-8")
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", text)] == []
    for name in threadwise.__all__:
        assert getattr(threadwise, name) and re.search(rf"`{name}\b", text), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_heading(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
