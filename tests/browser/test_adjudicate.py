"""The Adjudicate page."""

from playwright.sync_api import expect

from tests.browser.editor import Editor, address
from tests.builders import stream_of
from threadwise.domain.layers import GOLD, in_layer
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person
from threadwise.store.streams import load_stream

ANSWERS = {
    "Quentin": {"1": ["0"], "2": [], "3": ["2"], "4": ["3"], "5": ["4"], "6": ["5"]},
    "Xiomara": {"1": [], "2": [], "3": ["1"], "4": ["3"], "5": ["4"], "6": ["5"]},
}


def test_one_key_settles_a_dispute(project, serve, visit, no_encoder):
    add_person(project, "Judge")
    add_streams(project, [stream_of(*(f"Message {n}" for n in range(7)))])
    for (name, links), label in zip(ANSWERS.items(), ("PROBLEM", "IGNORE"), strict=True):
        edits = [Edit("s", message, "parents", ids) for message, ids in links.items()]
        record(project, name, [*edits, Edit("s", "6", "sentence", label, 0, 9)])
    page = visit(serve(project), "Judge", "/adjudicate")
    editor = Editor(page).is_at(3)  # Four messages hang on it.
    expect(editor.root).to_contain_text("0 of 3 settled")
    expect(page.locator(".card")).to_contain_text(["3 later", "3 later"])
    assert not any(name in page.content() for name in ANSWERS)

    key = page.locator(".card", has_text="Message 1").get_attribute("data-key")
    editor.press(key).is_at(1).press("0").is_at(6).press("r")
    expect(page.get_by_role("dialog")).to_contain_text("3 of 3 settled")
    editor.saved()
    gold = in_layer(load_stream(project, "s"), GOLD)
    assert (gold.links[3], gold.links[1]) == ((1,), ())
    assert gold.messages[6].sentences[0].label == "RESOLUTION"
    editor.press("Escape Control+z").saved()
    expect(editor.root).to_contain_text("2 of 3 settled")

    record(project, "Quentin", [Edit("s", "3", "parents", ["0"])])
    page.goto("/adjudicate")
    expect(editor.ready().is_at(3).root).to_contain_text("changed this after the verdict")
    editor.press("Enter").is_at(6).saved().page.reload()
    expect(editor.root).to_contain_text("2 of 3 settled")

    # A link to a dispute shows it, and the halves of a disputed sentence are disputes too.
    record(project, "Xiomara", [Edit("s", "6", "flag", True), Edit("s", "6", "note", "A joke?")])
    page.goto(address("s", "adjudicate", message="6", task="sentences"))
    editor.ready().shows(".heading", "Annotators differ on Sentence labels")
    expect(editor.current).to_contain_text("A joke?")
    expect(editor.current.get_by_role("img", name="Flagged by 1 annotator")).to_be_visible()
    editor.press("ArrowLeft Shift+B").shows(".count", "2 of 4 settled")
    editor.press("p").shows(".count", "3 of 4 settled").press("r")
    editor.shows("dialog", "Stream complete").shows("dialog", "1 flagged")
    page.goto("/adjudicate")
    page.get_by_role("link", name="on 1 message").click()
    editor.is_at(6)
