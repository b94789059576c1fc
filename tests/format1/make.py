"""Makes `project.zip` and `answers.json`. It runs on release 0.1.0 (commit fa1a96f) only:

    PYTHONPATH=CHECKOUT/core python tests/format1/make.py

The streams are the project's made-up examples, and this script makes the decisions.
"""

import json
import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from threadwise.labels import IGNORE, PROBLEM, RESOLUTION, RICH, Label, LabelSet
from threadwise.prediction import predict
from threadwise.training import exchange, versions
from threadwise.training.records import Recipe
from threadwise.training.retrain import retrain

from threadwise import examples, exports, formats, links, sentences
from threadwise.store import assignments, imports, log, people, streams
from threadwise.store.project import open_project

HERE = Path(__file__).parent
OWN = LabelSet(
    "custom",
    (
        Label("Trouble", "t", PROBLEM, "What is wrong."),
        Label("Fix", "f", RESOLUTION, "What mends it."),
        Label("Thanks", "h", IGNORE, "Gratitude."),
        Label("Other", "o", IGNORE),
    ),
)


def decide(project):
    """Work under three label sets in turn, with a dispute, its verdict, an undo and two mends."""
    first, second, third = list(streams.load_streams(project))[:3]
    numbers = iter(range(1, 10_000))

    def record(who, stream, message, kind, value, span=None, **more):
        place = (span.start, span.end) if span else ()
        edit = log.Edit(stream.id, message.id, kind, value, *place, number=next(numbers), **more)
        receipt = log.record(project, who, [edit], client=f"tab-{who}")
        assert not receipt.refused and bool(receipt.stale) == ("previous" in more)

    def review(who, stream, labels, *, assisted):
        for n, message in enumerate(stream.messages):
            parents = [stream.messages[n - 1].id] if n else []
            record(who, stream, message, "parents", parents, suggestion=[] if assisted else None)
            for k, span in enumerate(message.sentences):
                label, shown = labels[(n + k) % len(labels)], labels[0] if assisted else None
                record(who, stream, message, "sentence", label, span, suggestion=shown)

    for who in ("coder-1", "coder-2"):
        review(who, first, [PROBLEM, RESOLUTION, IGNORE], assisted=False)
    project.configure(labels=RICH)
    review("coder-1", second, ["PROBLEM_QUERY", "RESOLUTION_STEP", "GREETING"], assisted=True)
    project.configure(labels=OWN)
    review("coder-2", third, OWN.names, assisted=True)

    opening, reply, later = first.messages[:3]
    record("coder-2", first, later, "parents", [opening.id])
    record("judge", first, later, "parents", [opening.id, reply.id], adjudication=True)
    record("coder-2", first, reply, "sentence", "Thanks", reply.sentences[0])
    record("judge", first, reply, "sentence", "Fix", reply.sentences[0], adjudication=True)
    record("coder-2", first, later, "sentence", "Thanks", later.sentences[0])  # Left in dispute.
    record("coder-1", first, opening, "note", "Two questions in one: café ☕")
    record("coder-1", first, opening, "flag", True)
    record("coder-1", first, opening, "phrase", "Trouble", type(reply.sentences[0])(0, 5))
    record("coder-1", first, reply, "parents", [], previous=["nothing"])  # From a stale tab.
    for step, value in (("do", []), ("undo", None), ("redo", []), ("undo", None)):
        record("coder-1", third, third.messages[1], "parents", value, step=step)

    message = next(m for m in third.messages if len(m.sentences) > 1)
    one, two, *rest = ([span.start, span.end] for span in message.sentences)
    record("coder-2", third, message, "boundaries", [[one[0], two[1]], *rest])
    message = second.messages[0]
    (start, end), *rest = ([span.start, span.end] for span in message.sentences)
    gap = message.text.index(" ", start)
    record("coder-1", second, message, "boundaries", [[start, gap], [gap + 1, end], *rest])
    return first, second, third


def train(project, small):
    """A version of each kind. Those that adapt start from small models, to keep the zip small."""
    retrain(project, Recipe(start="scratch"))
    for task in ("links", "sentences"):
        shutil.copytree(project.folder / f"models/{task}-1/model", small, dirs_exist_ok=True)
    retrain(project, Recipe(link_method="fixed-window", sentence_method="paper", start="scratch"))
    retrain(project, Recipe(("links",), link_method="text-only", start="scratch"))
    shutil.copy(project.folder / "models/links-3/model/links-text-only.npz", small)
    shutil.copytree(project.folder / "models/sentences-2/model", small, dirs_exist_ok=True)
    links.SHIPPED = sentences.SHIPPED = small
    links.load.cache_clear()
    sentences.load.cache_clear()
    retrain(project, Recipe(("sentences",), sentence_method="paper"))
    retrain(project, Recipe(), force=True)


def lines(found):
    formats.write(found, file := BytesIO(), labels=OWN)
    return [json.loads(line) for line in file.getvalue().splitlines()]


def predictions(project, version):
    """What a version says of each example message. Labellers read the examples' own links."""
    folder = versions.version_folder(project, version)
    models = versions.with_version(versions.active_models(project), version, folder)
    found = (predict(stream, models, only=version.task) for stream in examples.example_streams())
    return [
        list(m.parents) if version.task == "links" else [span.label for span in m.sentences]
        for stream in found
        for m in stream.messages
    ]


def main(scratch):
    project = open_project(scratch / "project", create=True)
    imports.add_streams(project, examples.demo_streams()[:2] + examples.example_streams()[2:])
    people.add_person(project, "owner")
    people.add_person(project, "judge", people.Role.ADJUDICATOR)
    for who in ("coder-1", "coder-2", "coder-3"):
        people.add_person(project, who)
    tokens = {who: people.invite(project, who) for who in ("coder-1", "coder-3")}
    people.revoke(project, "coder-3")
    project.configure(guidelines="Read the whole thread first.", glossary=("router", "driver"))
    parts = [(stream.id, range(len(stream.messages))) for stream in decide(project)]
    plan = assignments.plan(parts, ["coder-1", "coder-2"], overlap=0.3)
    assignments.assign(project, plan)
    train(project, scratch / "small")

    with (project.folder / "exported-version.zip").open("wb") as file:
        exchange.export_version(project, "sentences-2", file)
    answers = {
        "tokens": tokens,
        "people": {x.name: x.role for x in people.list_people(project)},
        "assignments": [vars(part) for part in plan],
        "gold": lines(exports.gold_streams(project)),
        "annotators": {
            who: lines(exports.annotator_streams(project, who)) for who in ("coder-1", "coder-2")
        },
        "active": versions.active_names(project),
        "examples": lines(examples.example_streams()),
        "predictions": {x.name: predictions(project, x) for x in versions.list_versions(project)},
    }
    (HERE / "answers.json").write_text(json.dumps(answers) + "\n")
    project.database.engine.dispose()
    shutil.make_archive(str(HERE / "project"), "zip", project.folder)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
