import csv

from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.solutions.threads import ASKS, FIXES, SOLVED, thread
from threadwise.solutions.refresh import QUICK_STREAMS
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record

MARKUP = '<img src=x onerror="document.title=1"> ![x](x.png) :smile: scanner'


def test_from_a_new_problem_to_its_fix_and_a_correction(project, serve, visit):
    odd = thread((MARKUP, ("PROBLEM", MARKUP)), id='a/"b" #1', title=MARKUP)
    add_streams(project, [thread(*SOLVED, id="printer", title="Error 49"), odd])
    server = serve(project)
    page = visit(server, "Ada", "/solutions")
    cards = page.locator(".card")
    expect(cards.locator("h3")).to_have_text(["Error 49", MARKUP])
    expect(cards.locator("img")).to_have_count(0)
    expect(cards.first.locator(".failed li")).to_have_text(["Try restarting the spooler."])

    page.get_by_role("radio", name="Open").click()
    expect(cards.locator("h3")).to_have_text([MARKUP])
    page.get_by_role("radio", name="All").click()
    page.get_by_label("Search").fill("PDFs")
    expect(cards.locator("mark")).to_have_text(["PDF"])
    expect(cards).to_have_count(1)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["stream"] for row in rows] == ["printer"]
    page.keyboard.press("Escape")

    step = FIXES[1][1]
    cards.get_by_role("link", name=step).click()
    page.wait_for_url("**/annotate?stream=printer&message=3*")
    record(project, "Ada", [Edit("printer", "3", "sentence", "IGNORE", 0, len(step))])
    page.go_back()
    expect(cards.locator(".resolution li")).to_have_text([FIXES[2][1]])
    expect(page.get_by_label("Search")).to_have_value("PDFs")
    cards.get_by_role("link", name=FIXES[2][1]).click()
    Editor(page)
    page.get_by_role("link", name="Solutions").click()
    expect(page.get_by_label("Search")).to_have_value("PDFs")

    annotators_page = visit(server, "Bo", "/solutions")
    expect(annotators_page.get_by_text("This page is closed")).to_be_visible()
    expect(annotators_page.locator(".card")).to_have_count(0)

    count = QUICK_STREAMS + 1
    asks = (("ann", ("PROBLEM", f"Fan {n} hums."), ASKS[3]) for n in range(count))
    add_streams(project, (thread(post, id=f"fan{n}") for n, post in enumerate(asks)))
    page.goto("/solutions")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text(f"{count + 2} cards")).to_be_visible()
    expect(cards).to_have_count(20)
