"""The whole job in a browser: upload, correct, survive a crash, agree, retrain, export."""

import json
import re

import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

import threadwise
from tests.browser.editor import Editor, address
from tests.browser.widgets import upload
from tests.retraining.annotator import unanswered, work
from threadwise.domain.layers import Layer, in_layer, links_in
from threadwise.metrics.scores import score
from threadwise.store.activity import queue
from threadwise.store.exports import gold_streams
from threadwise.store.imports import add_streams
from threadwise.store.project import open_project
from threadwise.store.streams import load_stream

DISTANCES = {"Ada": [1, 1, 0, 2, 1, 3, 1, 0], "Bo": [1, 2, 0, 2, 1, 1, 1, 1]}
LABELS = {"Ada": "pppirri", "Bo": "ppiirrr"}
NAMES = {"p": "PROBLEM", "r": "RESOLUTION", "i": "IGNORE"}
FIRST = 20


@pytest.fixture(params=["corpora", "examples"])
def files(request, tmp_path):
    if request.param == "examples":
        threadwise.write(threadwise.example_streams(), tmp_path / "examples.jsonl")
        return [tmp_path / "examples.jsonl"]
    corpora = request.getfixturevalue("corpora")
    return [corpora / name / "dev.jsonl.gz" for name in ("ubuntu-irc", "support-threads")]


def bring_in(page, file):
    upload(page, file)
    page.get_by_role("button", name=re.compile("Import$")).click()
    expect(page.get_by_text(f"New streams: {len(threadwise.read(file))}.")).to_be_visible()
    # The used uploader stays until the page has been drawn to its end.
    expect(page.get_by_test_id("stFileUploader").filter(has_text=file.name)).to_have_count(0)


def test_the_whole_job(files, project, serve, visit, run, tmp_path, no_encoder):
    streams = [stream for file in files for stream in threadwise.read(file)]
    chat = max(streams, key=lambda stream: len(stream.messages))
    thread = next(s for s in streams if 3 < len(s.messages) < 20)
    # Beside the annotators of the corpus, the owner would count as a passer-by.
    project.configure(learn_by_itself=False, compared={"Ada": True})
    server = serve(project)

    owner = visit(server, None)
    owner.get_by_label("Your name").fill("Ada")
    owner.keyboard.press("Enter")
    for file in files:
        bring_in(owner, file)

    for name in DISTANCES:
        page = visit(server, name, address(chat.id, message=chat.messages[FIRST].id))
        editor = Editor(page).work_on("Links")
        for position, distance in enumerate(DISTANCES[name], FIRST):
            page.goto(address(chat.id, message=chat.messages[position].id))
            editor.ready().is_at(position).press(str(distance)).saved()
        page.goto(address(thread.id))
        editor.ready().work_on("Sentences").press(" ".join(LABELS[name])).saved()
        page.close()

    server.kill()
    server.start()

    for name in DISTANCES:
        links = links_in(load_stream(project, chat.id), Layer.of(name))
        assert [
            child - parents[0] if parents else 0 for child, parents in links.items()
        ] == DISTANCES[name]
        labels = threadwise.sentence_frame(
            [in_layer(load_stream(project, thread.id), Layer.of(name))]
        ).label
        assert labels.dropna().tolist() == [NAMES[key] for key in LABELS[name]]

    agreement = json.loads(run("agreement", "--project", project.folder, "--json").stdout)
    for topic, decisions in (("links", DISTANCES), ("sentences", LABELS)):
        [pair] = [row for row in agreement[topic] if row["annotators"] == ["Ada", "Bo"]]
        assert pair["kappa"] == pytest.approx(cohen_kappa_score(*map(list, decisions.values())))
    owner.goto("/agreement")
    expect(owner.get_by_text("Ada and Bo").first).to_be_visible()

    owner.get_by_role("link", name="Models").click()
    owner.get_by_role("button", name="Retrain").click()
    verdict = "The new model" if len(files) > 1 else "more"
    expect(owner.get_by_test_id("stAlert").filter(has_text=verdict).first).to_be_visible(
        timeout=120_000
    )

    owner.get_by_role("link", name="Streams").click()
    owner.get_by_role("button", name="Export").click()
    owner.get_by_role("button", name="Prepare the file").click()
    with owner.expect_download() as download:
        owner.get_by_role("button", name="Download", exact=True).click()
    copy = open_project(tmp_path / "copy", create=True)
    add_streams(copy, threadwise.read(download.value.path()))
    assert list(gold_streams(copy)) == list(gold_streams(project))


def labels_of(streams):
    return threadwise.sentence_frame(streams).label.tolist()


def test_correcting_only_what_is_wrong_does_no_harm(corpora, project, serve, visit, tmp_path):
    threads = threadwise.read(corpora / "support-threads/dev.jsonl.gz")
    ours, others = {stream.id: stream for stream in threads[::2]}, threads[1::2]

    def f1_on_others():
        found = threadwise.predict(map(unanswered, others), threadwise.active_models(project))
        scores = score(labels_of(others), labels_of(found))
        return [scores.by_code[label].f1 for label in ("PROBLEM", "RESOLUTION")]

    before = f1_on_others()
    threadwise.write(map(unanswered, ours.values()), file := tmp_path / "threads.jsonl")
    project.configure(learn_by_itself=False)
    page = visit(serve(project), "Ada")
    bring_in(page, file)

    # One correction is typed. The others go into the log as the editor sends them.
    first = next(iter(ours.values()))
    page.goto(address(first.id))
    Editor(page).work_on("Sentences").press("r").saved()
    assert load_stream(project, first.id).messages[0].by["Ada"].sentences[0].assisted
    assert work(project, list(ours.values())[1:25], "sentences", "corrections") > 30

    def retrained(verdict):
        page.goto("/models")
        page.get_by_role("button", name="Retrain").click()
        expect(page.get_by_text(verdict)).to_be_visible(timeout=180_000)

    retrained("Corrections show only where the model in use is wrong")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(0)

    page.get_by_role("button", name="Start a random check").click()
    page.wait_for_url("**/annotate?*")
    editor, check = Editor(page), [ours[part.stream] for part in queue(project, "Ada")]
    opened = ours[editor.root.get_attribute("data-stream")]
    editor.press(" ".join(label[0].lower() for label in labels_of([opened]))).saved()
    assert opened.id not in [part.stream for part in queue(project, "Ada")]
    page.goto("/models")
    expect(
        page.get_by_role("button", name=f"Go on with the check ({len(check) - 1} ")
    ).to_be_visible()
    work(project, [stream for stream in check if stream is not opened], "sentences", "blind")

    retrained("decided with no suggestion on screen")
    assert all(now > then - 0.01 for now, then in zip(f1_on_others(), before, strict=True))
