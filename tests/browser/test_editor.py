"""The Annotate page, by keyboard and mouse. The tests share a server and each takes a stream."""

import os
import signal
from dataclasses import replace
from http.client import HTTPConnection
from itertools import count
from select import select
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor, address
from tests.builders import stream_of
from tests.server import Server
from threadwise.domain.layers import Layer, in_layer
from threadwise.domain.scheme import Code, Scheme
from threadwise.domain.stream import Span
from threadwise.store.access import Visitor
from threadwise.store.activity import queue
from threadwise.store.assignments import Assignment, assign
from threadwise.store.codebook import revise, undo_revision
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import Person, Role, add_person
from threadwise.store.project import open_project
from threadwise.store.schema import decisions
from threadwise.store.streams import delete_stream, load_stream
from threadwise.web.editor.document import identity_of

THREAD = (
    {"author": "ann", "text": "Hello all. My printer jams. It is new."},
    {"author": "bob", "text": "> My printer jams.\n\nOpen the back tray. Pull the sheet out."},
    {"author": "ann", "text": "That worked."},
)
CHAT = [{"author": f"user{n % 7}", "text": f"line {n} of the chat"} for n in range(420)]
QUIET = """() => performance.now() - performance.getEntriesByType("resource")
  .findLast(({ name }) => name.includes("/api/editor/")).responseEnd > 500"""
names = (f"stream-{n}" for n in count())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    server = Server(folder / "project", log=folder / "server.log")
    server.project = open_project(folder / "project", create=True)
    add_person(server.project, "Owner")
    server.small_models = os.environ | {"THREADWISE_ENCODERS": str(folder / "none")}
    server.project.configure(learn_by_itself=False)
    server.start(env=server.small_models)
    yield server
    server.kill()
    server.project.database.engine.dispose()


@pytest.fixture
def edit(server, request):
    """Opens a new stream of these posts as Ada."""
    visit = request.getfixturevalue(getattr(request, "param", "visit"))

    def edit(*posts, before=lambda name: None, who="Ada", **place):
        name = next(names)
        # Without a mark of its own, a stream would be recognised as one already imported.
        stream = stream_of(*posts, f"The end of {name}.", id=name)
        add_streams(server.project, [stream])
        before(name)
        editor = Editor(visit(server, who, address(name, **place)))
        editor.stream = name
        editor.on_disk = lambda: in_layer(load_stream(server.project, name), Layer.of(who))
        editor.stored = lambda: editor.saved() and editor.on_disk()
        return editor

    return edit


in_both_browsers = pytest.mark.parametrize("edit", ["visit", "visit_in_firefox"], indirect=True)


def labels(message):
    return [span.label for span in message.sentences]


@in_both_browsers
def test_links_by_keyboard_with_undo_through_a_reload(edit):
    editor = edit(*CHAT[:12], message="4").work_on("Links")
    chip = "[data-position='4'] .chip.link"
    editor.shows(f"{chip}[data-source=suggested]").shows("[data-position='1'] .pick", "3")
    text = editor.page.evaluate(
        "(chip) => document.querySelector(chip).firstChild.textContent", chip
    )
    suggested = tuple(int(word[1:]) - 1 for word in text.split() if "#" in word)
    editor.press("Enter 3 0 1 ArrowUp Shift+Digit4 Enter 2 ArrowUp Backspace").is_at(8)
    editor.shows(f"{chip}[data-source=decided]")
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


@in_both_browsers
def test_sentences_ranges_and_whole_messages(edit):
    editor = edit(*THREAD)
    editor.press("i Shift+ArrowDown p").is_at(0).press("0").is_at(1)
    editor.shows(".fold:not(:has(.words))").press("Shift+Q")
    editor.shows(".fold .words", "> My printer jams.")
    editor.press("r Enter").is_at(2)
    first, second, *_ = editor.stored().messages
    assert labels(first) == ["IGNORE", "PROBLEM", "PROBLEM"]
    assert labels(second)[0] == "RESOLUTION"
    assert labels(second)[1] and second.parents is not None
    editor.shows(".count", "2 of 4 reviewed")

    editor.press("Shift+F Shift+N").page.keyboard.type("Is it a fix?")
    editor.press("Enter Home Shift+G").is_at(2).press("Home Shift+U").is_at(2)
    noted = editor.stored().messages[2].by["Ada"]
    assert (noted.flagged, noted.note) == (True, "Is it a fix?")
    editor.press("Home Shift+L")
    editor.shows("[aria-current][data-standing=open]")
    for words in ("#flag", "#note", "a fix"):
        editor.press("Home Control+f").type(words).shows("[role=option]:only-child", "Note: Is it")
        editor.press("Enter").is_at(2)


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
    editor.page.mouse.dblclick(*editor.spot("roken"))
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
    expect(editor.current.locator(".tag")).to_have_text(["Problem✓", "Ignore✓"])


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
        part = Assignment("Ada", name, 1, 3, blind=True, tasks=("links",))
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
        assign(server.project, [Assignment("Ada", name, 0, 4, blind=True, tasks=("links",))])

    joined = {"text": "cy has joined", "notice": True}
    editor = edit(CHAT[0], joined, CHAT[1], joined, joined, before=hand_out).work_on("Links")
    editor.press("Shift+H 0 1")
    expect(editor.page.get_by_role("dialog")).to_contain_text("queue: 2 hidden notices")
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
        editor.press("1 " * count)

    type_edits(30)
    page.route("**/edits", lambda request: request.abort())
    type_edits(20)
    expect(page.locator(".saved")).to_contain_text("not saved")
    page.goto("about:blank")
    page.unroute("**/edits")
    with page.expect_response(lambda x: "/messages?" in x.url and "start=200" in x.url):
        page.go_back()  # It loads ahead, up to the end, for the outage to come.
    editor.ready().is_at(51)
    type_edits(20)
    page.context.set_offline(True)
    type_edits(30)
    page.context.set_offline(False)
    type_edits(30)
    server.kill()
    type_edits(70)
    server.start(env=server.small_models)

    assert editor.stored().links == {n: (n - 1,) for n in range(1, 201)}
    with server.project.database.reading() as connection:
        log = connection.execute(decisions.select().order_by(decisions.c.seq)).all()
    ours = [row.message for row in log if row.stream == log[-1].stream]
    assert ours == [str(n) for n in range(1, 201)]


def test_an_outage_is_a_banner_and_typing_stays_typing(edit, server):
    editor = edit(*THREAD, *CHAT[:5], message="7")
    server.kill()
    editor.press("/").type("pri").shows(".banner", "cannot be reached").type("nter 12")
    expect(editor.page.get_by_role("dialog")).to_have_count(0)
    field = editor.page.get_by_role("combobox", name="Find a message")
    field.blur()
    editor.press("Backspace Backspace").type("is new")
    expect(field).to_have_value("printer is new")
    editor.press("Enter Home Shift+J p r 0").is_at(1).shows(".banner", "5 edits, kept")
    server.start(env=server.small_models)

    stored = editor.stored()
    assert stored.links == {0: (), 7: (0,)}
    assert [labels(message) for message in stored.messages[:2]] == [
        ["PROBLEM", "RESOLUTION"],
        [None, None],
    ]
    expect(editor.page.locator(".warning, .banner p")).to_have_count(0)


def test_typing_in_a_field_that_loses_the_focus_decides_nothing(edit):
    editor = edit(*THREAD, message="1")
    picker = editor.page.get_by_role("combobox", name="Stream")
    picker.focus()
    picker.blur()
    editor.type("print 1").shows(".hint", "Click the transcript").press("Escape 0")
    stored = editor.stored()
    assert (stored.links, labels(stored.messages[1])) == ({1: ()}, [None, None])


@pytest.mark.skipif(os.name == "nt", reason="needs SIGSTOP")
def test_keys_do_not_wait_for_a_paused_server_and_another_tab_sends_them(edit, server):
    editor = edit(*CHAT[:4], message="4").work_on("Links")
    other = editor.page.context.new_page()
    other.goto("/account")
    expect(other.get_by_role("button", name="Switch person")).to_be_visible()
    editor.page.route("**/edits", lambda request: None)  # Else they would lie in its socket.
    server.process.send_signal(signal.SIGSTOP)
    try:
        editor.press("1 Shift+L Shift+C ArrowUp 2 ArrowUp ArrowUp 0").is_at(3)
        expect(editor.root.locator(".saved")).not_to_contain_text("Saved")
        editor.page.close()
    finally:
        server.process.send_signal(signal.SIGCONT)
    other.wait_for_function("() => !Object.keys(localStorage).join().includes('outbox')")
    assert editor.on_disk().links == {2: (), 3: (1,), 4: (3,)}


def test_keys_behind_a_jump_that_fails_are_dropped_and_search_goes_on(edit):
    editor = edit(*CHAT, *CHAT, message="800").work_on("Links")
    held = []
    editor.page.route("**/api/editor/**", lambda request: held.append(request))
    with editor.page.expect_request("**/messages?*"):
        editor.press("Home 0 1").shows(".saved", "Waiting")
    editor.page.route("**/api/editor/**", lambda request: request.abort())
    for request in held:
        request.abort()
    editor.shows(".warning", "2 keys").is_at(800).press("/").type("line 370 of").press("Enter")
    editor.is_at(801).page.unroute_all()
    assert editor.stored().links == {800: (790,)}


@pytest.mark.parametrize("opener", ["/", "Shift+N"])
def test_words_typed_for_a_field_behind_a_slow_jump_decide_nothing(edit, opener):
    editor = edit(*CHAT, message="420")
    held = []
    editor.page.route("**/messages?*", lambda request: held.append(request))
    with editor.page.expect_request("**/messages?*"):
        editor.press(f"Home ArrowDown {opener}").type("print 1").shows(".saved", "Waiting")
    editor.page.route("**/messages?*", lambda request: request.continue_())
    for request in held:
        request.continue_()
    editor.shows(".warning", "7 keys").is_at(1)
    assert not any(message.by for message in editor.stored().messages)


def test_work_that_becomes_blind_loses_its_suggestions_in_an_open_tab(edit, server):
    editor = edit(*THREAD, who="Di", message="1").shows("[aria-current] [data-source=suggested]")
    assign(server.project, [Assignment("Di", editor.stream, 1, 2, blind=True)])
    editor.page.evaluate("dispatchEvent(new Event('focus'))")
    editor.shows(".warning", "blind work").shows("[data-position='2'] [data-source=suggested]")
    expect(editor.current.locator("[data-source=suggested]")).to_have_count(0)
    assert not editor.press("1").stored().messages[1].by["Di"].assisted


def test_a_stream_is_not_called_complete_while_a_newer_scheme_is_wanted(edit, server):
    def hand_out(name, task="links"):
        assign(server.project, [Assignment("Ed", name, 1, 2, blind=True, tasks=(task,))])

    editor = edit(*THREAD, before=hand_out, who="Ed").is_at(1)
    tone = Scheme("Tone", (Code("Warm"),), "message")
    revise(server.project, "Add Tone", lambda book: book.adding(tone))
    hand_out(editor.stream, "Tone")
    editor.press("1").shows(".warning", "The codebook has changed")
    expect(editor.page.get_by_role("dialog")).to_have_count(0)
    undo_revision(server.project)


def test_any_page_sends_and_mentions_what_the_first_release_left_waiting(edit, server):
    editor = edit(*THREAD)
    page, identity = (
        editor.page,
        identity_of(Visitor(server.project, Person("Ada", Role.ANNOTATOR))),
    )
    changes = [("2", "parents", ["0"]), ("2", "sentence:0-12", "IGNORE"), ("9", "parents", [])]
    for number, (message, item, after) in enumerate(changes, 1):
        change = {"message": message, "item": item, "before": None, "after": after, "shown": None}
        left = {"stream": editor.stream, "task": "annotate", "step": "do", "changes": [change]}
        page.evaluate(
            "([key, edit]) => localStorage.setItem(key, JSON.stringify(edit))",
            [
                f"threadwise.outbox.{identity}.1-1.{number}",
                left | {"client": "1-1", "number": number},
            ],
        )
    page.route("**/edits", lambda request: request.abort())
    page.goto("/account")
    editor.shows(".banner", "3 edits").page.unroute("**/edits")
    editor.shows(".banner", "message 9 of").shows(".banner", "was not applied")
    message = editor.on_disk().messages[2]
    assert (message.parents, labels(message)) == (("0",), ["IGNORE"])


def test_a_tab_on_a_deleted_stream_says_so(edit, server):
    editor = edit(*THREAD, message="1")
    editor.page.evaluate("performance.setResourceTimingBufferSize(1e5)")
    delete_stream(server.project, editor.stream)
    editor.press("1").shows(".saved", "Stream deleted").shows(".notices", "has been deleted")
    # Nor does the request that failed set off another, without end.
    editor.page.wait_for_function(QUIET)


def test_a_colleagues_join_costs_only_what_no_longer_fits(edit, server):
    def hand_out(name):
        assign(server.project, [Assignment("Cy", name, 1, 2, blind=True)])

    editor = edit(*THREAD, before=hand_out, who="Cy").is_at(1).work_on("Links").press("1")
    editor.shows("dialog", "also asks for: Sentence labels").press("Enter").shows(".with-sentences")
    editor.press("r").saved()
    record(server.project, "Bo", [Edit(editor.stream, "1", "boundaries", [[20, 59]])])
    editor.press("i").shows(".warning", "joined its sentence").shows("dialog", "0 of 1 reviewed")
    assert editor.on_disk().links == {1: (0,)}
    expect(editor.current.locator(".sentence")).to_have_count(1)
    editor.press("Enter").shows(".editor:not(:has(dialog))").press("r")
    editor.shows("dialog", "You have finished your queue")


@in_both_browsers
def test_dragging_labels_what_was_dragged_over(edit):
    editor = edit(*THREAD).work_on("Sentences")
    editor.drag("back tray", to="sheet").press("r").is_at(2)
    editor.drag("printer", to="worked").press("i").shows(".hint", "one message").press("Escape")
    editor.drag("printer", to="jams").shows(".picked", "printer").press("p")
    stored = editor.stored().messages
    assert [labels(message) for message in stored[:3]] == [[None] * 3, ["RESOLUTION"] * 2, [None]]
    assert [span.label for span in stored[0].phrases] == ["PROBLEM"]


def test_repeated_and_stray_clicks_do_what_was_meant(edit):
    phrases = (Span(0, 5, "IGNORE"), Span(14, 21, "IGNORE"))
    editor = edit(THREAD[0] | {"phrases": phrases}, *THREAD[1:], who="Owner")
    page = editor.page
    page.mouse.dblclick(*editor.spot("rinter"))
    editor.press("p")
    expect(editor.row(0).locator(".phrase")).to_have_text(["Hello", "printer"])
    page.mouse.click(*editor.spot("heet"), click_count=3)
    editor.press("r Shift+N").type("Which tray?").page.mouse.click(5, 400)
    editor.shows(".notes p", "Which tray?").press("ArrowDown ArrowDown").is_at(2).ready()
    page.get_by_role("button", name="Accept").dblclick()
    stored = editor.is_at(3).stored()
    assert labels(stored.messages[1]) == [None, "RESOLUTION"]
    assert (stored.messages[1].phrases, stored.messages[1].by["Owner"].note) == ((), "Which tray?")
    assert list(stored.links) == [2]


def test_keys_work_on_other_layouts_and_leave_input_methods_alone(edit):
    editor = edit(*CHAT[:12], message="8")

    def press(key, code, **more):
        event = {"key": key, "code": code, "bubbles": True, "cancelable": True} | more
        editor.page.evaluate(
            "(init) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', init))",
            event,
        )

    press("3", "Digit3", shiftKey=True)  # AZERTY
    press("é", "Digit2", altKey=True)
    press("/", "Digit7", shiftKey=True)  # German
    press("А", "KeyF", shiftKey=True)
    press("з", "KeyP")
    editor.is_at(9).press("Shift+P")
    press("Enter", "Enter", keyCode=229)  # Safari, at the end of a composition
    stored = editor.press("Escape").stored()
    assert stored.links == {8: (1, 5, 6)}
    assert (labels(stored.messages[8]), stored.messages[8].by["Ada"].flagged) == (["PROBLEM"], True)


def test_full_storage_breaks_nothing_and_an_old_browser_is_told(edit):
    editor = edit(*THREAD, message="1")
    editor.page.evaluate(
        """() => { for (const storage of [localStorage, sessionStorage]) {
          storage.clear();
          for (let size = 2 ** 23; size >= 1; size /= 2)
            try { storage.setItem(size, "x".repeat(size)); } catch {}
        } }"""
    )
    assert editor.work_on("Links").press("Shift+Q 1").is_at(2).stored().links == {1: (0,)}
    editor.page.add_init_script("delete Map.groupBy")
    editor.page.reload()
    editor.shows(".failure", "Firefox 125")


def test_a_huge_message_is_drawn_and_accepted_a_page_at_a_time(edit):
    editor = edit(" ".join(f"This is number {n}." for n in range(900))).work_on("Sentences")
    expect(editor.current.locator(".sentence")).to_have_count(200)
    editor.press("Enter").shows(".focus", "number 200.").shows(".more", "200 earlier sentences")
    assert sum(map(bool, labels(editor.stored().messages[0]))) == 200


def test_a_save_overtakes_a_crowd_of_requests_for_suggestions(edit, server):
    editor = edit(*CHAT[:100], message="1")
    query = urlencode({"stream": editor.stream, "start": 0, "stop": 100})
    cookies = "; ".join(map("=".join, server.client("Bo").cookies.items()))
    crowd = [HTTPConnection("127.0.0.1", server.port) for _ in range(100)]
    for each in crowd:
        each.request("GET", f"/api/editor/suggestions?{query}", headers={"Cookie": cookies})
    editor.press("1").saved()
    answered, _, _ = select([each.sock for each in crowd], [], [], 0)
    for each in crowd:
        each.close()
    assert len(answered) < 50


CONTRASTS = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const luminance = (...layers) => {
    for (const colour of layers) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const { data } = pen.getImageData(0, 0, 1, 1);
    const [r, g, b] = [...data].map((x) => ((x / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  return [...document.querySelectorAll(".chip[data-source=suggested]")].map((chip) => {
    const ratio = luminance(...behind(chip)) / luminance(getComputedStyle(chip).color);
    return Math.max(ratio, 1 / ratio);
  });
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_chat_is_legible_in_a_small_window(server, visit, scheme):
    add_streams(server.project, [stream_of(*CHAT[:20], scheme, id=scheme)])
    page = visit(server, "Ada", address(scheme, message="3"), width=1024, scheme=scheme)
    assert Editor(page).current.locator(".words").bounding_box()["width"] > 340
    assert min(page.evaluate(CONTRASTS)) >= 4.5
