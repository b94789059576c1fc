from xml.etree import ElementTree

import networkx as nx
import pytest
from playwright.sync_api import expect

from tests.analysis.studies import post, seminar
from tests.browser.test_graph import MARKUP, choose, downloaded
from tests.builders import stream_of
from tests.server import Server
from threadwise.store.assignments import Assignment, assign
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person
from threadwise.store.project import open_project

# The middle of the first patch of a colour on the canvas, as a reader would find it.
DISC = """(canvas, colour) => {
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const is = (n) => colour.every((value, part) => data[4 * n + part] === value);
  for (let n = 0; n < data.length / 4; n++)
    if ([0, -6, 6, -6 * width, 6 * width].every((step) => is(n + step)))
      return { x: n % width, y: Math.floor(n / width) };
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis")
    project = open_project(folder / "project", create=True)
    marked_up = stream_of(post("ann"), post(MARKUP, 0, text=MARKUP, role=MARKUP[:20]), id="markup")
    add_streams(project, [*seminar(), marked_up])
    revise(project, "Labels off", lambda book: book.retiring("sentences"))
    project.configure(learn_by_itself=False)
    for name in ("Ada", "Ben"):
        add_person(project, name)
    server = Server(project.folder, log=folder / "server.log")
    server.start()
    yield project, server
    server.kill()
    project.database.engine.dispose()


def test_a_click_lists_exchanges_and_a_drag_reaches_the_figure(visit, site, tmp_path):
    page = visit(site[1], "Ada", "/analysis", width=1500, height=950)
    expect(page.get_by_text("12 messages in 3 streams; 8 links, none predicted")).to_be_visible()
    choose(page, "Colour", "role")
    expect(page.locator(".legend")).to_contain_text(MARKUP[:20])
    page.get_by_role("button", name="Download").first.click()
    before = downloaded(page, "SVG", tmp_path).read_text("utf-8")
    assert "tutor" in " ".join(ElementTree.fromstring(before).itertext())
    assert len(nx.read_gexf(downloaded(page, "GEXF", tmp_path))) == 7
    page.keyboard.press("Escape")

    canvas = page.locator(".people-network canvas")
    disc = canvas.evaluate(DISC, [0x4E, 0x79, 0xD6, 255])  # The first role's colour.
    canvas.hover(position=disc)
    expect(page.locator(".vis-tooltip")).to_contain_text(MARKUP)
    canvas.click(position=disc)
    expect(page.locator(".exchanges header b")).to_have_text(MARKUP)
    expect(page.locator(".exchanges a")).to_have_attribute("href", "/graph?stream=markup&message=1")
    assert page.evaluate("window.ran") is None
    assert page.locator("img[src^=x]").count() == 0

    canvas.drag_to(canvas, source_position=disc, target_position={"x": 400, "y": 40}, steps=5)
    choose(page, "Exchanges of", "eve")
    expect(page.locator(".exchanges a")).to_have_count(2)
    expect(page.locator(".exchanges a small").first).to_have_css("white-space", "nowrap")
    page.get_by_role("button", name="Download").first.click()
    assert downloaded(page, "SVG", tmp_path).read_text("utf-8") != before


def test_views_follow_filters_and_edits_and_speak_of_no_problems(visit, site):
    page = visit(site[1], "Ada", "/analysis?view=Conversations", width=1500, height=950)
    count = page.get_by_test_id("stMetricValue").first
    expect(count).to_have_text("4")
    record(site[0], "Ada", [Edit("two", "3", "parents", ["0"])])
    page.get_by_role("button", name="Filter").click()
    choose(page, "Authors", "fay")
    expect(page.get_by_text("1 of 12 messages in 1 stream; 1 link,")).to_be_visible()
    expect(count).to_have_text("1")
    page.mouse.click(700, 900)
    page.get_by_text("Codes", exact=True).click()
    expect(page.get_by_text("None of these messages has a code")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_text("Gold: 12 messages in 3 streams")).to_be_visible()

    page.goto("/analysis?view=Codes")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    expect(page.get_by_test_id("stVegaLiteChart").last).to_contain_text("tutor (3)")
    assert "problem" not in page.locator("body").inner_text().lower()


def test_annotators_see_nothing_while_results_are_closed_or_their_work_is_blind(visit, site):
    project, server = site
    page = visit(server, "Ben", "/analysis")
    expect(page.get_by_text("This page is closed")).to_be_visible()
    project.configure(opened=True)
    assign(project, [Assignment(name, "one", 0, 6, blind=True) for name in ("Ada", "Ben")])
    page.reload()
    expect(page.get_by_text("once you have finished your blind work")).to_be_visible()
    expect(page.locator(".exchanges")).to_have_count(0)
    owner = visit(server, "Ada", "/analysis")
    expect(owner.get_by_text("Left out until your blind work is done: 1 stream")).to_be_visible()
    expect(owner.locator(".exchanges")).not_to_contain_text("bob")
