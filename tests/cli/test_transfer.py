import json

import pytest

import threadwise
from threadwise.store.log import Edit, record
from threadwise.store.people import holder_of
from threadwise.store.streams import load_streams


@pytest.fixture
def worked_on(project):
    streams = threadwise.demo_streams()
    threadwise.add_streams(project, streams)
    debate = next(stream for stream in streams if stream.links)
    first, second, third = (message.id for message in debate.messages[:3])
    edits = [
        Edit(debate.id, third, "parents", [first, second], suggestion=[first]),
        Edit(debate.id, second, "parents", [], adjudication=True),
        Edit(debate.id, first, "phrase", "PROBLEM", 0, 5),
        Edit(debate.id, first, "note", "=1+1 🧵"),
        Edit(debate.id, first, "flag", True),
    ]
    assert not record(project, "Ada", edits).refused
    return project


def test_an_export_imports_to_an_equal_project(worked_on, run, tmp_path):
    file = tmp_path / "export.jsonl"
    file.write_text(run("export", "--project", worked_on.folder).stdout, "utf-8")
    run("import", file, "--project", tmp_path / "copy")
    assert list(load_streams(threadwise.open_project(tmp_path / "copy"))) == list(
        load_streams(worked_on)
    )
    again = run("import", file, "--project", worked_on.folder).stdout
    assert again == "New streams: 0. New messages: 0. Already here: 105.\n"


def test_one_annotators_export_holds_nobody_elses_answers(worked_on, run):
    lines = run("export", "--project", worked_on.folder, "--annotator", "Ada").stdout.splitlines()
    records = list(map(json.loads, lines))
    assert {name for each in records for name in each.get("by", ())} == {"Ada"}
    assert sum("parents" in each for each in records) == 1
    assert (
        "Annotators: Ada"
        in run("export", "--project", worked_on.folder, "--annotator", "Al", check=False).stderr
    )


def test_a_bad_file_changes_nothing(project, run, tmp_path):
    (tmp_path / "good.csv").write_text("text\nhello\n")
    (tmp_path / "bad.jsonl").write_text('{"stream": "s", "id": "1", "text": "a"}\n{broken\n')
    files = tmp_path / "good.csv", tmp_path / "bad.jsonl"
    result = run("import", *files, "--project", project.folder, check=False)
    assert result.returncode == 1 and "bad.jsonl" in result.stderr
    assert list(load_streams(project)) == []


def test_a_mistyped_path_makes_no_project(run, tmp_path):
    result = run("import", tmp_path / "typo.mbox", "--project", tmp_path / "new", check=False)
    assert result.returncode == 1 and "typo.mbox" in result.stderr
    assert not (tmp_path / "new").exists()


def test_backup_and_restore_keep_work_and_invitations(worked_on, run, tmp_path):
    link = run("invite", "Ada", "--project", worked_on.folder).stdout.strip()
    run("backup", tmp_path / "backup", "--project", worked_on.folder)
    run("restore", tmp_path / "backup", "--project", tmp_path / "restored")
    restored = threadwise.open_project(tmp_path / "restored")
    assert list(load_streams(restored)) == list(load_streams(worked_on))
    assert holder_of(restored, link.partition("token=")[2]).name == "Ada"
