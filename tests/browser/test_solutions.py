import csv
import time

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.solutions.threads import ASKS, FIXES, SOLVED, thread
from threadwise.jobs.runner import Job
from threadwise.solutions.refresh import QUICK_STREAMS
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import Role, add_person

pytestmark = pytest.mark.usefixtures("no_encoder")

MARKUP = '<img src=x onerror="document.title=1"> ![x](x.png) :smile: scanner'


def download(page, kind):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name=kind).click()
    page.keyboard.press("Escape")
    return saved.value.path()


def test_from_a_new_problem_to_its_fix_and_back(project, serve, visit, tmp_path):
    odd = thread((MARKUP, ("PROBLEM", MARKUP)), id='a/"b" #1', title=MARKUP)
    add_streams(project, [thread(*SOLVED, id="printer", title="Error 49"), odd])
    server = serve(project)
    page = visit(server, "Ada", "/solutions")
    cards = page.locator(".card")
    expect(cards.locator("h3")).to_have_text(["Error 49", MARKUP])
    expect(cards.locator("img")).to_have_count(0)
    expect(cards.first.locator(".failed li")).to_have_text(["Try restarting the spooler."])
    offline = download(page, "web page").rename(tmp_path / "solutions.html")

    steps = page.evaluate("history.length")
    page.get_by_role("radio", name="Open").click()
    expect(cards.locator("h3")).to_have_text([MARKUP])
    page.get_by_role("radio", name="All").click()
    page.get_by_label("Search").fill("PDFs")
    expect(cards.locator("mark")).to_have_text(["PDF"])
    expect(cards).to_have_count(1)
    assert page.evaluate("history.length") == steps
    rows = csv.DictReader(download(page, "CSV").read_text("utf-8-sig").splitlines())
    assert [row["stream"] for row in rows] == ["printer"]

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

    count = QUICK_STREAMS + 1
    asks = (("ann", ("PROBLEM", f"Fan {n} hums."), ASKS[3]) for n in range(count))
    add_streams(project, (thread(post, id=f"fan{n:03}") for n, post in enumerate(asks)))
    page.goto("/solutions")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text(f"{count + 2} cards")).to_be_visible()
    page.get_by_role("button", name="Page 2").click()
    cards.get_by_role("link", name="Fan 30 hums.", exact=True).click()
    expect(cards.locator("h3")).to_have_text(["Fan 30 hums."])
    expect(page).to_have_title("Fan 30 hums.")
    page.go_back()
    expect(cards).to_have_count(20)
    expect(cards.get_by_role("link", name="Fan 30 hums.", exact=True)).to_be_in_viewport()

    page.goto(offline.as_uri())
    page.get_by_label("Search").fill("printers firmware")
    expect(cards.locator("h3:visible")).to_have_text(["Error 49"])


def test_a_card_is_corrected_on_the_card_and_a_reader_only_reads(project, serve, visit):
    add_streams(project, [thread(*SOLVED, id="printer", labelled=False)])
    server = serve(project)
    page = visit(server, "Ada", "/solutions")
    card, status = page.locator(".card"), page.locator(".card [role=status]")
    card.get_by_role("button", name="Correct").click()
    card.get_by_label("Title").fill(MARKUP)
    card.get_by_label("Summary").fill("Old firmware.")
    expect(card.locator("h3")).to_have_text(MARKUP)
    expect(card.get_by_label("Summary")).to_be_focused()
    card.get_by_role("radiogroup", name="Thanks, that fixed it").get_by_label("Off").check()
    expect(card.locator("section.confirmation")).to_have_count(0)
    expect(card.locator(".summary")).to_have_text("Old firmware.")

    page.route("**/api/solutions/correct", lambda route: route.abort(), times=1)
    card.get_by_role("combobox", name="Outcome").select_option("open")
    expect(status).to_contain_text("Not saved")
    expect(card.get_by_role("combobox", name="Outcome")).to_have_value("")
    card.get_by_role("combobox", name="Outcome").select_option("answered")
    card.get_by_role("button", name="Approve").click()
    expect(card.locator(".marks")).to_have_text("Approved Answered")

    add_person(project, "Rae", Role.READER)
    reader = visit(server, "Rae", card.locator("h3 a").get_attribute("href"))
    expect(reader.locator(".card .summary")).to_have_text("Old firmware.")
    expect(reader.get_by_role("dialog")).to_have_count(0)
    assert "/solutions?card=" in reader.url
    expect(reader.locator(".card :is(button, [href^='/annotate'])")).to_have_count(0)
    place = {"stream": "printer", "message": "0"}
    hide = place | {"request": "a" * 8, "correction": {"field": "hidden", "value": "yes"}}
    for name in ("Rae", "Bo"):
        assert server.client(name).get("/api/solutions/worksheet", params=place).status_code == 403
        assert server.client(name).post("/api/solutions/correct", json=hide).status_code == 403

    card.get_by_role("button", name="Hide").click()
    expect(card.locator(".marks")).to_contain_text("Hidden")
    reader.reload()
    expect(reader.get_by_text("This card has been hidden")).to_be_visible()
    reader.goto("/solutions?hidden=True")
    expect(reader.get_by_text("No cards")).to_be_visible()
    reader.goto("/solutions?outcome=open")
    expect(reader.get_by_text("No card passes these filters")).to_be_visible()
    reader.goto("/")
    expect(reader.get_by_label("Search")).to_be_visible()

    page.goto(card.locator("h3 a").get_attribute("href"))
    card.get_by_role("button", name="Correct").click()
    card.get_by_role("button", name="Undo").click()
    expect(card.locator(".marks")).to_have_text("Approved Answered")
    expect(visit(server, "Bo", "/solutions").get_by_text("This page is closed")).to_be_visible()


def until_cancelled(project, progress):
    for _ in range(1200):
        progress(0, "Making cards")
        time.sleep(0.05)


def test_an_export_says_when_cards_are_still_being_made(project, serve, visit):
    add_streams(project, (thread(*SOLVED, id=f"t{n}") for n in range(QUICK_STREAMS + 1)))
    server = serve(project)
    (job := Job(project, "solutions", until_cancelled)).start()
    page = visit(server, "Ada", "/solutions")
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("Not every card is up to date")).to_be_visible()
    job.cancel()
    expect(page.get_by_text(f"{QUICK_STREAMS + 1} cards")).to_be_visible()
    expect(page.get_by_text("Not every card is up to date")).to_have_count(0)
