"""The Annotate page, by keyboard and mouse. The tests share a server and each takes a stream."""

import time
from dataclasses import replace
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor, address
from tests.builders import stream_of
from tests.server import Server
from threadwise.domain.stream import Span
from threadwise.store.activity import queue
from threadwise.store.assignments import Assignment, assign
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.store.project import open_project
from threadwise.store.schema import decisions
from threadwise.store.streams import load_stream

THREAD = (
    {"author": "ann", "text": "Hello all. My printer jams. It is new."},
    {"author": "bob", "text": "> My printer jams.\n\nOpen the back tray. Pull the sheet out."},
    {"author": "ann", "text": "That worked."},
)
CHAT = [{"author": f"user{n % 7}", "text": f"line {n} of the chat"} for n in range(420)]
names = (f"stream-{n}" for n in count())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    server = Server(folder / "project", log=folder / "server.log")
    server.project = open_project(folder / "project", create=True)
    add_person(server.project, "Owner")
    server.start()
    yield server
    server.kill()
    server.project.database.engine.dispose()


@pytest.fixture
def edit(server, visit):
    """Opens a new stream of these posts as Ada."""

    def edit(*posts, before=lambda name: None, **place):
        name = next(names)
        # Without a mark of its own, a stream would be recognised as one already imported.
        stream = stream_of(*posts, f"The end of {name}.", id=name)
        add_streams(server.project, [stream])
        before(name)
        editor = Editor(visit(server, "Ada", address(name, **place)))
        editor.stream = name
        editor.stored = lambda: (
            editor.saved() and load_stream(server.project, name).answered_by("Ada")
        )
        return editor

    return edit


def labels(message):
    return [span.label for span in message.sentences]


def test_links_by_keyboard_with_undo_through_a_reload(edit):
    editor = edit(*CHAT[:12], message="4").work_on("Links")
    chip = editor.row(4).locator(".chip.link")
    expect(chip).to_have_attribute("data-source", "suggested")
    suggested = tuple(int(word[1:]) - 1 for word in chip.inner_text().split() if "#" in word)
    expect(editor.row(1).locator(".pick")).to_have_text("3")
    editor.press("Enter 3 0 1 ArrowUp Shift+Digit4 Enter 2 ArrowUp Backspace").is_at(8)
    expect(chip).to_have_attribute("data-source", "decided")
    assert editor.stored().links == {4: suggested, 5: (2,), 6: (), 7: (3, 6)}

    editor.press("Control+z Control+z Control+z").is_at(7).saved().page.goto(address(editor.stream))
    editor.ready().is_at(7)
    assert editor.stored().links[7] == (6,)
    editor.press("Control+Shift+z Control+y").is_at(8)
    assert [editor.stored().links[n] for n in (7, 8)] == [(3, 6), (6,)]
    editor.press("Control+z Control+z Control+z Control+z").is_at(6)
    assert editor.stored().links == {4: suggested, 5: (2,)}


def test_renewed_suggestions_spare_the_messages_under_the_fingers(edit):
    editor = edit(*CHAT[:20], message="10").work_on("Links")

    def all_reply_to_the_third(request):
        answer = request.fetch().json()
        for suggestion in answer["suggestions"]:
            suggestion["answers"]["parents"] = [2]
        request.fulfill(json=answer)

    chips = [editor.row(n).locator(".chip.link") for n in (11, 12, 13)]
    before = [chip.text_content() for chip in chips[:2]]
    editor.page.route("**/suggestions?*", all_reply_to_the_third)
    editor.press("9")
    expect(chips[2]).to_contain_text("#3")
    assert [chip.text_content() for chip in chips[:2]] == before

    editor.saved().page.get_by_role("link", name="Streams").click()
    expect(editor.root).to_have_count(0)
    editor.press("1").page.go_back()
    assert editor.ready().stored().links == {10: (1,)}


def test_a_parent_far_up_is_reached_by_search_and_by_keys(edit):
    editor = edit(*CHAT, message="400").work_on("Links")
    editor.press("/").page.keyboard.type("line 100 of")
    editor.press("Enter").is_at(401).press("/" + " PageUp" * 20)
    expect(editor.page.get_by_role("option", selected=True)).to_contain_text("line 100 of")
    expect(editor.current).to_be_in_viewport()
    editor.press("Enter").is_at(402).press("ArrowUp")
    expect(editor.current.locator(".quotes")).to_be_visible()
    expect(editor.current.locator(".quotes")).to_contain_text("line 100 of the chat")
    assert editor.stored().links == {400: (100,), 401: (100,)}

    editor.press("ArrowDown 0 ArrowUp ArrowUp Shift+C").is_at(401)
    expect(editor.row(402)).to_have_count(0)
    expect(editor.row(400)).to_be_visible()
    editor.press("Escape Home").is_at(0)
    for position in range(20, 160, 10):
        editor.row(position).scroll_into_view_if_needed()
    expect(editor.row(150)).to_be_in_viewport()
    assert editor.page.locator("article").count() < 100


def test_sentences_ranges_and_whole_messages(edit):
    editor = edit(*THREAD)
    editor.press("i Shift+ArrowDown p").is_at(0).press("0").is_at(1)
    expect(editor.current.get_by_text("> My printer jams.")).to_have_count(0)
    editor.press("Shift+Q")
    expect(editor.current.get_by_text("> My printer jams.")).to_be_visible()
    editor.press("r Enter").is_at(2)
    first, second, *_ = editor.stored().messages
    assert labels(first) == ["IGNORE", "PROBLEM", "PROBLEM"]
    assert labels(second)[0] == "RESOLUTION"
    assert labels(second)[1] and second.parents is not None
    expect(editor.root).to_contain_text("2 of 4 reviewed")

    editor.press("Shift+F Shift+N").page.keyboard.type("Is it a fix?")
    editor.press("Enter Home Shift+G").is_at(2).press("Home Shift+U").is_at(2)
    noted = editor.stored().messages[2].by["Ada"]
    assert (noted.flagged, noted.note) == (True, "Is it a fix?")
    editor.press("Home Shift+L")
    expect(editor.current).to_have_attribute("data-standing", "open")


def test_the_mouse_alone_links_and_labels(edit):
    editor = edit(*THREAD)
    editor.row(2).get_by_text("That worked.").click()
    editor.is_at(2).row(0).get_by_role("button", name="Reply to #1").click()
    editor.page.get_by_role("button", name="Add as a further parent").first.click()
    assert editor.stored().links == {2: (0, 1)}
    editor.page.get_by_role("button", name="Remove this parent").first.click()
    editor.page.get_by_role("button", name="Resolution").click()
    message = editor.stored().messages[2]
    assert (len(message.parents), labels(message)) == (1, ["RESOLUTION"])


def test_phrases_and_boundaries_count_code_points(edit):
    text = "💥💥 first\r\nbroken 𝒳 driver here"
    editor = edit({"text": text, "sentences": (Span(0, len(text)),)}).work_on("Sentences")
    editor.press("ArrowLeft ArrowLeft Shift+ArrowLeft p")
    box = editor.current.locator(".phrase").evaluate(
        """(phrase) => {
          const range = new Range(), node = phrase.previousSibling.firstChild;
          range.setStart(node, node.data.indexOf("broken") + 1);
          range.setEnd(node, node.data.indexOf("broken") + 2);
          return range.getBoundingClientRect().toJSON();
        }"""
    )
    editor.page.mouse.dblclick(box["x"], box["y"] + 5)
    expect(editor.current.locator(".picked")).to_have_text("broken")
    editor.press("r")
    phrases = editor.stored().messages[0].phrases
    assert [text[span.start : span.end] for span in phrases] == ["broken", "𝒳 driver"]

    def sentences():
        return [(text[s.start : s.end], s.label) for s in editor.stored().messages[0].sentences]

    editor.press("i ArrowUp" + " ArrowRight" * 4 + " Shift+B p")
    assert sentences() == [("💥💥 first", "PROBLEM"), ("broken 𝒳 driver here", "IGNORE")]
    editor.press("ArrowUp Shift+J")
    assert sentences() == [(text, None)]
    editor.press("Control+z")
    assert [label for _, label in sentences()] == ["PROBLEM", "IGNORE"]


def test_markup_stays_text(edit):
    markup = '<img src=x onerror="window.ran=1"> ![a](http://127.0.0.1:9/a.png) <a href="x">y</a>'
    editor = edit({"author": markup, "text": markup}, {"text": f"<script>ran=1</script> {markup}"})
    editor.press("End").is_at(2).press("/")
    expect(editor.page.get_by_role("option").last).to_contain_text(markup)
    expect(editor.row(0).locator("header > .author")).to_have_text(markup)
    assert editor.root.locator("img, a, script").count() == 0
    assert editor.page.evaluate("window.ran") is None


def test_blind_work_shows_no_suggestion_and_leads_to_the_next_in_the_queue(edit, server):
    add_streams(server.project, [stream_of("Next in the queue.", id="queued")])

    def hand_out(name):
        part = Assignment("Ada", name, 1, 3, blind=True)
        assign(server.project, [part, replace(part, stream="queued", start=0, stop=1)])

    editor = edit(*THREAD, before=hand_out).work_on("Links").is_at(1)
    expect(editor.current.locator("[data-source=suggested]")).to_have_count(0)
    editor.press("Enter")
    expect(editor.root).to_contain_text("No suggestion")
    editor.press("1 1")
    assert not any(m.by["Ada"].assisted for m in editor.stored().messages[1:3])
    expect(editor.page.get_by_role("button", name="Open queued")).to_be_focused()
    editor.press("Enter")
    expect(editor.root).to_have_attribute("data-stream", "queued")


def test_hidden_notices_do_not_keep_a_queue_open(edit, server):
    def hand_out(name):
        assign(server.project, [Assignment("Ada", name, 0, 4, blind=True)])

    joined = {"text": "cy has joined", "notice": True}
    editor = edit(CHAT[0], joined, CHAT[1], joined, joined, before=hand_out).work_on("Links")
    editor.press("Shift+H 0 1")
    expect(editor.page.get_by_role("dialog")).to_contain_text("still in your queue: 2")
    editor.press("Enter")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Stream complete")
    assert editor.stored().links == {0: (), 1: (), 2: (0,), 3: ()}
    assert editor.stream not in [part.stream for part in queue(server.project, "Ada")]


def test_a_stale_tab_is_told_and_overwrites_nothing(edit):
    editor = edit(*THREAD, message="2").work_on("Links")
    page = editor.page.context.new_page()
    page.goto(editor.page.url)
    stale = Editor(page)
    editor.press("2").saved()
    stale.press("1")
    expect(page.locator(".warning")).to_contain_text("#3 was not applied")
    expect(stale.row(2).locator(".chip.link")).to_have_accessible_name("Replies to #1: decided")
    assert editor.stored().links == {2: (0,)}
    stale.press("ArrowUp 1").saved()
    assert editor.stored().links == {2: (1,)}


def test_200_fast_edits_survive_a_reload_a_lost_connection_and_a_killed_server(edit, server):
    editor = edit(*CHAT[:250]).work_on("Links").press("ArrowDown").is_at(1)
    page = editor.page

    def type_edits(count):
        for _ in range(count):
            editor.press("1")
            time.sleep(0.05)

    type_edits(30)
    page.route("**/edits", lambda request: request.abort())
    type_edits(20)
    expect(page.locator(".saved")).to_contain_text("not saved")
    page.goto("about:blank")
    page.unroute("**/edits")
    page.go_back()
    editor.ready().is_at(51)
    type_edits(20)
    page.context.set_offline(True)
    type_edits(30)
    page.context.set_offline(False)
    type_edits(30)
    server.kill()
    type_edits(70)
    server.start()

    assert editor.stored().links == {n: (n - 1,) for n in range(1, 201)}
    with server.project.database.reading() as connection:
        log = connection.execute(decisions.select().order_by(decisions.c.seq)).all()
    ours = [row.message for row in log if row.stream == log[-1].stream]
    assert ours == [str(n) for n in range(1, 201)]
