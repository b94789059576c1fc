"""What the Streams page tells an owner about a study under way."""

from playwright.sync_api import expect

from tests.agreement.studies import annotated
from tests.browser.widgets import choose
from tests.builders import stream_of
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.streams import list_streams


def test_an_owner_sees_who_worked_and_is_told_of_open_disputes(project, serve, visit):
    add_streams(project, [annotated({"Ada": "01..", "Bo": "0011", "Cy": "0..."})])
    server = serve(project)
    page = visit(server)
    expect(page.get_by_text("3 · you 25%")).to_be_visible()

    page.get_by_role("button", name="Add streams").click()
    expect(page.get_by_role("button", name="Done adding")).to_be_visible()
    page.get_by_role("link", name="Project").click()
    expect(page.get_by_role("tab", name="Study")).to_be_visible()
    page.get_by_role("link", name="Streams").click()
    expect(page.get_by_role("button", name="Add streams")).to_be_visible()

    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Prepare the file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "threadwise-gold.jsonl"
    page.get_by_role("link", name="Settle them first").click()
    expect(page.get_by_text("0 of 1 settled")).to_be_visible()

    annotator = visit(server, "Cy")
    expect(annotator.get_by_text("25%", exact=True)).to_be_visible()
    expect(annotator.get_by_text("Annotators")).to_have_count(0)
    annotator.get_by_role("button", name="Export").click()
    expect(annotator.get_by_role("button", name="Prepare the file")).to_be_visible()
    expect(annotator.get_by_role("dialog")).not_to_contain_text("Disputes")


def test_streams_are_sorted_filtered_and_acted_on_together(project, serve, visit):
    coded = stream_of({"text": "Hi", "parents": ()}, id="coded")
    add_streams(project, [coded, *(stream_of(*[f"{n}."] * n, id=f"n{n}") for n in (2, 3, 4))])
    record(project, "Bo", [Edit("n2", "1", "note", "Is this **sarcasm**?")])
    server = serve(project)
    page = visit(server)
    rows = page.locator(".st-key-stream-rows").get_by_role("link")

    expect(page.get_by_title("100% came with the file")).to_have_text("in file")
    choose(page, "Sort by", "Longest first")
    expect(rows.first).to_contain_text("n4")
    page.get_by_test_id("stCheckbox").first.click()
    expect(page.get_by_text("4 streams selected")).to_be_visible()
    choose(page, "Show", "Not started")
    expect(rows).to_have_count(3)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete 3 streams").click()
    expect(page.get_by_text("No stream matches")).to_be_visible()
    assert [stream.id for stream in list_streams(project)] == ["n2"]

    page.get_by_role("tab", name="Flags and notes").click()
    expect(page.get_by_text("Is this **sarcasm**?")).to_be_visible()
    other = visit(server, "Cy")
    other.get_by_role("tab", name="Flags and notes").click()
    expect(other.get_by_text("are listed here")).to_be_visible()


def test_streams_and_notes_are_searched_by_title_as_one_types(project, serve, visit):
    add_streams(project, [stream_of("Hi", id=x[0], title=x) for x in ("Printers", "Wifi")])
    record(project, "Bo", [Edit(name, "0", "note", "Unsure") for name in "PW"])
    page = visit(serve(project))

    page.get_by_label("Search streams").fill("wifi")
    expect(page.get_by_text("1 stream, 1 message")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_text("2 streams, 2 messages")).to_be_visible()

    page.get_by_role("tab", name="Flags and notes").click()
    page.get_by_label("Search notes").fill("printers")
    expect(page.get_by_role("button", name="Download 1")).to_be_visible()
    page.get_by_label("Search notes").fill("scanners")
    expect(page.get_by_text("No flag or note matches")).to_be_visible()


def test_a_new_order_starts_on_the_first_page(project, serve, visit):
    add_streams(project, [stream_of(f"Number {n}.", id=f"n{n}") for n in range(20)])
    page = visit(serve(project))
    rows = page.locator(".st-key-stream-rows").get_by_role("link")
    page.get_by_role("button", name="Page 2").click()
    expect(rows).to_have_count(5)
    choose(page, "Sort by", "Last added")
    expect(rows.first).to_contain_text("n19")
