"""A project of release 0.1.0 opens whole, and gives the answers that it gave then."""

import json

import threadwise as tw
from threadwise.retraining.exchange import import_version
from threadwise.store import versions
from threadwise.store.assignments import assignments_of
from threadwise.store.people import holder_of, list_people


def exported(project, streams):
    path = project.folder / "export.jsonl"
    tw.write(streams, path, labels=project.settings.labels)
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def assert_same_messages(now, then):
    """Later releases may add keys to a message."""
    assert len(now) == len(then)
    for new, old in zip(now, then, strict=True):
        assert {key: new.get(key) for key in old} == old


def test_gold_and_everyones_decisions_are_kept(old_project, answers):
    assert_same_messages(exported(old_project, tw.gold_streams(old_project)), answers["gold"])
    for name, then in answers["annotators"].items():
        assert_same_messages(exported(old_project, tw.annotator_streams(old_project, name)), then)


def test_people_invitations_assignments_and_settings_are_kept(old_project, answers):
    assert {person.name: person.role for person in list_people(old_project)} == answers["people"]
    assert holder_of(old_project, answers["tokens"]["coder-1"]).name == "coder-1"
    assert holder_of(old_project, answers["tokens"]["coder-3"]) is None
    parts = [part for name in answers["people"] for part in assignments_of(old_project, name)]
    fields = ("annotator", "stream", "start", "stop", "blind")
    assert sorted([getattr(part, x) for x in fields] for part in parts) == sorted(
        [part[x] for x in fields] for part in answers["assignments"]
    )
    settings = old_project.settings
    assert settings.labels.names == ("Trouble", "Fix", "Thanks", "Other")
    assert settings.glossary == ("router", "driver")
    assert settings.guidelines == "Read the whole thread first."


def test_every_model_version_predicts_as_it_did(old_project, answers, tmp_path):
    (path := tmp_path / "examples.jsonl").write_text(
        "\n".join(map(json.dumps, answers["examples"]))
    )
    examples = tw.read(path)
    assert answers["active"].items() <= versions.active_names(old_project).items()
    assert [x.name for x in versions.list_versions(old_project)] == list(answers["predictions"])
    for name, then in answers["predictions"].items():
        task = name.partition("-")[0]
        versions.activate(old_project, *answers["active"].values(), name)
        streams = tw.predict(examples, tw.active_models(old_project), only=task)
        now = [
            list(m.parents) if task == "links" else [span.label for span in m.sentences]
            for stream in streams
            for m in stream.messages
        ]
        assert now == then, name


def test_an_exported_version_imports(old_project, project):
    with (old_project.folder / "exported-version.zip").open("rb") as file:
        assert import_version(project, file).method == "paper"


def test_it_can_be_retrained(old_project):
    names = [outcome.version.name for outcome in tw.retrain(old_project)]
    assert names == ["links-5", "sentences-5"]
