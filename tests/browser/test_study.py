"""Setting a study up, and finding one's way, on the Streams and Project pages."""

from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.builders import stream_of
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Annotation
from threadwise.store.assignments import assignments_of
from threadwise.store.imports import add_streams
from threadwise.store.streams import count_streams

MARKUP = "![x](http://127.0.0.1:1/x.png) <b>b</b> :red[r] $x$ :smile: www.example.org"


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
    owner.get_by_role("button", name="Assign", exact=True).click()
    owner.get_by_test_id("stDataFrame").filter(visible=True).hover()
    expect(owner.get_by_role("button", name="Search").first).to_be_visible()
    expect(owner.get_by_role("button", name="Download as CSV")).to_have_count(0)
    shared = [
        {(p.stream, p.start) for p in assignments_of(project, n) if p.blind} for n in ("Bo", "Cy")
    ]
    assert shared[0] == shared[1] != set()

    owner.get_by_role("tab", name="Labels").click()
    owner.get_by_text("Rich set").click()
    owner.get_by_role("button", name="Use this set").click()
    expect(owner.get_by_role("button", name="Use this set")).to_be_disabled()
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

    page.get_by_role("button", name="Delete").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Decisions by 1 annotator on 1 message")
    assert count_streams(project)[0] == 2
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("1 stream, 1 message")).to_be_visible()
