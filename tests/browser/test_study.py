"""Setting a study up, and finding one's way, on the Streams and Project pages."""

import re

from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.builders import stream_of
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Annotation
from threadwise.store.assignments import assignments_of
from threadwise.store.codebook import code_uses
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.streams import count_streams

PAPERS = re.compile("problem|resolution", re.I)
MARKUP = "![x](http://127.0.0.1:1/x.png) <b>b</b> :red[r] $x$ :smile: www.example.org <- -- >="


def test_from_an_empty_project_to_a_blind_queue(project, serve, visit):
    server = serve(project)
    owner = visit(server)
    owner.get_by_role("button", name="Try the example streams").click()
    expect(owner.get_by_text("10 streams")).to_be_visible()

    owner.get_by_role("link", name="Project").click()
    for name in ("Bo", "Cy"):
        owner.get_by_placeholder("Name").fill(name)
        owner.get_by_role("button", name="Add person").click()
        expect(owner.get_by_test_id("stMultiSelect").first).to_contain_text(name)
    owner.get_by_placeholder("Name").fill("bo")
    owner.get_by_role("button", name="Add person").click()
    expect(owner.get_by_text("Bo is in this project already")).to_be_visible()

    owner.get_by_role("button", name="Show the plan").click()
    owner.get_by_test_id("stDataFrame").filter(visible=True).hover()
    expect(owner.get_by_role("button", name="Search").first).to_be_visible()
    expect(owner.get_by_role("button", name="Download as CSV")).to_have_count(0)
    assert assignments_of(project) == []
    add_streams(project, [stream_of("Late news.", id="late")])
    owner.get_by_role("button", name="Assign", exact=True).click()
    expect(owner.get_by_role("button", name="Assign", exact=True)).to_have_count(0)
    assert assignments_of(project) == []  # That plan lacked a stream.
    owner.get_by_role("button", name="Show the plan").click()
    owner.get_by_role("button", name="Assign", exact=True).click()
    expect(owner.get_by_text("Who has what")).to_be_visible()
    shared = [
        {(p.stream, p.start) for p in assignments_of(project, n) if p.blind} for n in ("Bo", "Cy")
    ]
    assert shared[0] == shared[1] != set()

    owner.get_by_role("tab", name="Codebook").click()
    owner.get_by_text("Rich set").click()
    owner.get_by_role("button", name="Use this set").click()
    expect(owner.get_by_role("button", name="Undo")).to_be_visible()
    assert project.settings.labels == RICH

    annotator = visit(server, "Bo")
    annotator.get_by_role("button", name="Continue").click()
    expect(Editor(annotator).current).not_to_contain_text("%")


def test_titles_stay_text_and_deleting_decisions_asks_first(project, serve, visit):
    decided = {"text": "one", "by": {"A": Annotation(())}}
    add_streams(project, [stream_of(decided, title=MARKUP), stream_of("two", id="t")])
    page = visit(serve(project))
    title = page.get_by_test_id("stPageLink").locator("strong").first
    assert title.inner_text().replace("\u2060", "") == MARKUP
    expect(title.locator("a, img, b")).to_have_count(0)

    page.get_by_test_id("stCheckbox").nth(1).click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("decisions on 1 item, in 1 stream")
    assert count_streams(project)[0] == 2
    page.get_by_role("button", name="Delete 1 stream").click()
    expect(page.get_by_text("1 stream, 1 message")).to_be_visible()


def test_a_codebook_is_pasted_changed_with_its_counts_in_view_and_undone(project, serve, visit):
    add_streams(project, [stream_of("One.", "Two.")])
    page = visit(serve(project), path="/project")
    dialog, codes = page.get_by_role("dialog"), page.locator(".st-key-codes")

    def press(name, within=dialog):
        within.get_by_role("button", name=name).first.click()

    page.get_by_role("tab", name="Codebook").click()
    press("Add codes", page)
    dialog.get_by_role("textbox", name="Name", exact=True).fill("ASIDE")
    dialog.get_by_role("button", name="Add", exact=True).click()
    expect(dialog).to_contain_text("ASIDE must collapse to one of")
    press("Close")
    press("Turn off", page)
    press("Turn it off")
    expect(page.get_by_role("link", name="Solutions")).to_have_count(0)

    press("New scheme", page)
    dialog.get_by_label("Scheme name").fill("act")
    dialog.get_by_role("textbox", name="Paste names").fill("Ask\n<b>Tell</b>")
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_test_id("stDataFrame")).to_be_visible()
    press("Add the scheme")
    expect(codes).to_contain_text("<b>Tell</b>")
    record(project, "Bo", [Edit("s", n, "message", ["Ask"], scheme="act") for n in "01"])

    press("Edit", codes)
    expect(dialog).to_contain_text("2 decisions will follow")
    dialog.get_by_role("textbox", name="Name", exact=True).fill("Question")
    press("Save")
    expect(codes).to_contain_text("Question")
    press("Edit", codes)
    dialog.get_by_role("tab", name="Merge").click()
    dialog.get_by_role("combobox").click()
    page.get_by_role("option").click()
    press("Merge")
    expect(codes).not_to_contain_text("Question")
    press("Undo", page)
    expect(codes).to_contain_text("Question")
    assert code_uses(project, "act").decisions["Question"] == 2

    page.get_by_role("tab", name="Guidelines").click()
    expect(page.get_by_role("textbox").filter(visible=True)).not_to_have_value(PAPERS)
    expect(page.get_by_text(PAPERS)).to_have_count(0)
    page.goto("/solutions")
    expect(page.get_by_text("needs the built-in scheme")).to_be_visible()
    page.get_by_role("link", name="Streams").click()
    press("Export", page)
    dialog.get_by_role("combobox").last.click()
    expect(page.get_by_role("option").last).to_have_text("GraphML")
