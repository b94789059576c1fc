import re

from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from tests.agreement.studies import annotated
from threadwise.agreement.report import NOTHING_SHARED
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record

ODD_NAME = "<img src=//example.org/x> ![](//example.org/y)"
LINKS = {"Ada": "01120113" * 5, "Bo": "01210113" * 5, ODD_NAME: "01120110" * 5}
LABELS = {"Ada": "pqsgipsi" * 5, "Bo": "ppsiissi" * 5}


def kappa_of(one, other):
    return f"{cohen_kappa_score(list(one), list(other)):.3f}"


def test_from_an_empty_study_to_figures_disagreements_and_the_report(project, serve, visit):
    add_streams(project, [annotated({"Ada": "011"}, id="alone")])
    server = serve(project)
    page = visit(server, "Ada", "/agreement")
    expect(page.get_by_text(NOTHING_SHARED)).to_be_visible()

    add_streams(project, [annotated(LINKS, LABELS)])
    page.reload()
    overview, found = page.locator(".overview"), page.locator(".st-key-disagreements")
    expect(overview).to_contain_text(kappa_of(LINKS["Ada"][1:], LINKS["Bo"][1:]))
    expect(overview).to_contain_text(ODD_NAME)

    page.locator(".heat tr", has_text="Ada").get_by_role("button").last.click()
    expect(found).to_contain_text("10 disagreements")
    page.locator("tr", has_text="One-to-one").click()
    expect(found).to_contain_text("They agree on every one of these")

    page.get_by_role("radio", name="Sentence labels").click()
    expect(overview).to_contain_text(kappa_of(*LABELS.values()))
    page.get_by_role("radio", name="Collapsed to three").click()
    expect(overview).to_contain_text(kappa_of("ppsiipsi", "ppsiissi"))
    expect(confused := page.locator(".confusion").get_by_role("button")).to_have_count(1)
    confused.click()
    expect(found).to_contain_text("Where Ada chose PROBLEM and Bo chose RESOLUTION")
    expect(found.locator(".disagreement")).to_have_count(5)

    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    assert "3 annotators on 40 messages" in download.value.path().read_text("utf-8")

    found.get_by_role("link", name="Open in s").first.click()
    expect(page).to_have_url(re.compile(r"/adjudicate\?stream=s&message=5&task=sentences&start=0"))
    record(project, "Bo", [Edit("s", "5", "sentence", "PROBLEM", 0, 7)])
    page.go_back()
    expect(found).to_contain_text("Where Ada chose PROBLEM and Bo chose RESOLUTION")
    expect(found.locator(".disagreement")).to_have_count(4)

    page.get_by_role("button", name="3 of 3 compared").click()
    page.get_by_test_id("stPopoverBody").get_by_test_id("stCheckbox").first.click()
    expect(page.get_by_text("Not compared")).to_be_visible()
    assert project.settings.compared == {ODD_NAME: False}
    page.keyboard.press("Escape")

    page.get_by_text("Compare the model").click()
    expect(overview).to_contain_text("Ada and Model")

    project.configure(opened=True)
    blind = visit(server, "Bo", "/agreement")
    expect(blind.locator(".overview")).to_be_visible()
    project.configure(opened=False)
    downloads = []
    blind.on("download", lambda download: downloads.append(download))
    with blind.expect_websocket():  # The server hangs up instead of answering.
        blind.get_by_role("button", name="Disagreements").click()
    blind.reload()
    assert downloads == []
    expect(blind.get_by_text("This page is closed to annotators")).to_be_visible()
    expect(blind.locator(".overview")).to_have_count(0)
