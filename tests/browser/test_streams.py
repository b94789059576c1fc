"""What the Streams page tells an owner about a study under way."""

from playwright.sync_api import expect

from tests.agreement.studies import annotated
from threadwise.store.imports import add_streams


def test_an_owner_sees_who_worked_and_is_told_of_open_disputes(project, serve, visit):
    add_streams(project, [annotated({"Ada": "01..", "Bo": "0011", "Cy": "0..."})])
    server = serve(project)
    page = visit(server)
    expect(page.get_by_text("3 · you 50%")).to_be_visible()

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
    expect(annotator.get_by_text("25%")).to_be_visible()
    expect(annotator.get_by_text("Annotators")).to_have_count(0)
    annotator.get_by_role("button", name="Export").click()
    expect(annotator.get_by_role("button", name="Prepare the file")).to_be_visible()
    expect(annotator.get_by_role("dialog")).not_to_contain_text("Disputes")
