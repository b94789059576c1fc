from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.retraining.forum import forum
from threadwise import formats
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.versions import active_version


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_an_owner_retrains_restores_checks_and_compares(
    project, serve, visit, tmp_path, no_encoder
):
    streams = forum(24)
    add_streams(project, streams)
    [span] = streams[5].messages[4].sentences
    wrong = "PROBLEM" if span.label != "PROBLEM" else "RESOLUTION"
    server = serve(project)
    page = visit(server, "Ada", "/models")
    expect(page.get_by_text("Nobody has reviewed anything yet.")).to_be_visible()
    assert not (project.folder / "models").exists()
    record(project, "Ada", [Edit("thread-5", "4", "sentence", wrong, span.start, span.end)])

    press(page, "Retrain")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.close()
    page = visit(server, "Ada", "/models")
    expect(page.get_by_text("links-1, is in use")).to_be_visible(timeout=120_000)
    # There are too few sentences to judge by, so the owner has the last word.
    expect(page.get_by_text("Review about")).to_be_visible()
    press(page, "Use it anyway")
    expect(page.get_by_text("sentences-1, is in use")).to_be_visible()

    open_tab(page, "Versions")
    page.locator(".st-key-restore-links-shipped button").click()
    expect(page.get_by_text("Reply links: the shipped model")).to_be_visible()
    expect(page.get_by_text("Sentence labels: your model sentences-1")).to_be_visible()
    assert active_version(project) == "links-shipped+sentences-1"
    with page.expect_download() as download:
        page.locator(".st-key-export-links-1 button").click()
    download.value.save_as(tmp_path / "model.zip")
    page.locator("input[type=file]").set_input_files(tmp_path / "model.zip")
    expect(page.get_by_text("already has that model")).to_be_visible()

    open_tab(page, "Features")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)

    open_tab(page, "Compare methods")
    page.get_by_text("A labelled file").click()
    with (tmp_path / "other.jsonl").open("wb") as file:
        formats.write(forum(3, first=100), file)
    page.locator("input[type=file]").set_input_files(file.name)
    press(page, "Compare")
    expect(page.get_by_text("Reply links, on 21 messages")).to_be_visible(timeout=120_000)

    # The sliders move while the graph's code is still on its way. It must show the last value.
    held = []
    page.route("**/assets/*/graph/page.js", lambda route: held.append(route))
    open_tab(page, "Wang's parameters")
    for threshold in ("0.130", "0.135", "0.140"):
        page.get_by_role("slider").first.press("ArrowRight")
        expect(page.get_by_text(f"Link F1 here, at {threshold}")).to_be_visible()
    with page.expect_response(lambda response: "layer=" in response.url) as drawn:
        held[0].continue_()
    assert "fixed-window%3A0.140" in drawn.value.url and drawn.value.ok

    open_tab(page, "Check-up")
    press(page, "Check the gold")
    page.get_by_role("link", name="Open in the editor").last.click(timeout=120_000)
    Editor(page).is_at(4)
