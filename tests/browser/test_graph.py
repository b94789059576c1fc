import os
from xml.etree import ElementTree

import networkx as nx
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.widgets import choose
from tests.builders import stream_of
from tests.server import Server
from threadwise.domain.item import Answer, Item
from threadwise.domain.stream import Annotation
from threadwise.examples import demo_streams
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person
from threadwise.store.project import open_project
from threadwise.store.streams import load_stream
from threadwise.web.graph.layers import PART

CHAT = "example-linux-help-chat"
MARKUP = (
    "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'> "
    '<a href="x">$title</a> ![x](x.png) <!--'
)

# Hovers over the canvas until its tooltip names the message, as a reader would.
FIND = """(stage, words) => {
  const box = stage.getBoundingClientRect();
  for (let y = 4; y < box.height; y += 12)
    for (let x = 4; x < box.width; x += 24) {
      const place = {clientX: box.x + x, clientY: box.y + y};
      stage.dispatchEvent(new PointerEvent("pointermove", place));
      if (stage.title.includes(words)) return {x: x + 2, y: y + 2};
    }
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    project = open_project(folder / "project", create=True)
    marked_up = stream_of(
        {"text": MARKUP, "author": MARKUP, "parents": ()},
        {"text": "A reply 🙂", "parents": ("0",), "by": {MARKUP[:40]: Annotation(())}},
        id="markup",
        title=MARKUP,
    )
    codes = {
        Item("message", scheme="act"): Answer(("=Reply",)),
        Item("link", parent="0", scheme="stance"): Answer(("Object",)),
    }
    coded = stream_of(
        "Tea is best.", {"text": "No.", "parents": ("0",), "codes": codes}, id="coded"
    )
    long = stream_of(*({"text": f"Line {n}."} for n in range(PART + 400)), id="long")
    add_streams(project, [*demo_streams(), marked_up, coded, long])
    add_person(project, "Ada")
    project.configure(learn_by_itself=False)
    server = Server(project.folder, log=folder / "server.log")
    server.start(env=os.environ | {"THREADWISE_ENCODERS": str(folder)})  # None, which is quicker.
    yield project, server
    server.kill()
    project.database.engine.dispose()


def opened(visit, site, query):
    page = visit(site[1], "Ada", f"/graph?{query}", width=1500, height=950)
    expect(page.locator(".threadwise-graph")).to_have_attribute("aria-busy", "false")
    return page


def click(page, words, **options):
    stage = page.locator(".stage")
    stage.click(position=stage.evaluate(FIND, words) or pytest.fail(f"no {words}"), **options)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def svg_words(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def test_clicks_select_and_link_and_a_stale_tab_is_told(visit, site):
    project, stream = site[0], "example-car-free-high-street"
    page = opened(visit, site, f"stream={stream}")
    panel, status = page.locator("aside"), page.locator(".status")

    def decided():
        return load_stream(project, stream).messages[3].by.get("Ada", Annotation()).parents

    click(page, "The traffic will not vanish")
    expect(panel).to_contain_text("right past the school")
    expect(panel.get_by_role("link")).to_have_attribute(
        "href", f"/annotate?stream={stream}&message=4"
    )
    click(page, "I run the hardware shop", modifiers=["Shift"])
    expect(status).to_have_text("Saved")
    assert decided() == ("2",)

    press(page, "Add parent")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(status).to_have_text("Saved")
    assert decided() == ("2", "3")
    press(page, "Undo")
    expect(status).to_have_text("Saved")
    assert decided() == ("2",)

    click(page, "Please remember those", modifiers=["Shift"])
    expect(status).to_contain_text("only reply to an earlier one")

    record(project, "Ada", [Edit(stream, "4", "parents", ["3"])])
    press(page, "No parent")
    expect(status).to_contain_text("not applied")
    expect(panel).to_contain_text("#3 counting_crane")
    assert decided() == ("3",)


def test_the_figures_follow_every_edit(visit, site):
    stream = "example-car-free-high-street"
    page = opened(visit, site, f"stream={stream}&message=6")
    conversations = page.get_by_test_id("stMetric").nth(1).get_by_test_id("stMetricValue")
    before = int(conversations.inner_text())
    for action, count in (("No parent", before + 1), ("Undo", before), ("No parent", before + 1)):
        press(page, action)
        expect(conversations).to_have_text(str(count))

    # Another tab links the message again, so this one's undo is refused.
    record(site[0], "Ada", [Edit(stream, "6", "parents", ["1"])])
    press(page, "Undo")
    expect(conversations).to_have_text(str(before))
    record(site[0], "Ada", [Edit(stream, "6", "parents", [])])
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(conversations).to_have_text(str(before + 1))
    expect(page.locator("aside")).to_contain_text("starts a conversation")


def test_codes_are_named_in_the_legend_the_panel_and_the_files(visit, site, tmp_path):
    page = opened(visit, site, "stream=coded&message=1")
    for name in ("=Reply", "Object"):
        expect(page.locator(".legend")).to_contain_text(name)
    expect(page.locator("aside")).to_contain_text("Link to #1: Object")
    figure = downloaded(page, "SVG", tmp_path)
    colour = site[0].settings.codebook.scheme("stance").code("Object").colour
    assert "↑Object" in svg_words(figure)
    assert f'stroke="{colour}" stroke-opacity="1" stroke-width="2"' in figure.read_text("utf-8")
    assert "\"'=Reply" in downloaded(page, "CSV", tmp_path).read_text("utf-8")


def test_a_long_stream_draws_a_first_screen_then_its_part_and_fits(visit, site):
    page = visit(site[1], "Ada", "/graph/options.json", width=1500, height=950)
    held = []
    page.route(
        lambda url: "/graph/network" in url and "around" not in url,
        lambda x: held.append(x),
        times=1,
    )
    with page.expect_response("**/graph/network*") as first:
        page.goto(f"/graph?stream=long&message={PART + 200}")
    assert len(first.value.json()["nodes"]) < 130
    expect(page.locator("aside")).to_contain_text(f"Line {PART + 200}.")
    expect(page.get_by_role("button", name="SVG")).to_be_disabled()
    while not held:
        page.evaluate("new Promise(requestAnimationFrame)")
    held[0].continue_()
    expect(page.get_by_text("These figures are of this part")).to_be_visible()
    expect(page.get_by_role("button", name="SVG")).to_be_enabled()
    stage = page.locator(".stage")
    assert not stage.evaluate(FIND, "Line 501")
    press(page, "Fit")
    assert stage.evaluate(FIND, "Line 501") and stage.evaluate(FIND, "Line 538")


def test_overlay_overview_and_downloads(visit, site, tmp_path):
    page = opened(visit, site, f"stream={CHAT}&message=12")
    panel = page.locator("aside")
    expect(panel).to_contain_text("filling my disk")
    choose(page, "Compare with", "Annotator model-labelled-b")
    expect(page.locator(".legend")).to_contain_text("only Annotator model-labelled-b")
    choose(page, "Show", "Annotator model-labelled-a")
    expect(page.locator(".legend")).to_contain_text("only Annotator model-labelled-a")
    expect(page.get_by_test_id("stMetric").nth(1)).to_contain_text("6")
    expect(page.locator(".legend")).to_contain_text("parents or codes differ")
    press(page, "Next difference")
    expect(panel).to_contain_text("model-labelled-a: RESOLUTION")
    expect(panel).to_contain_text("model-labelled-b: IGNORE")

    press(page, "Overview")
    click(page, "meetup on thursday")
    expect(panel.locator("h2")).to_have_text("quiet_gecko")

    figure = svg_words(downloaded(page, "SVG", tmp_path))
    assert all(words in figure for words in ("Linux help", "messages: 4", "mossy_toad", "both"))
    picture = Image.open(downloaded(page, "PNG", tmp_path))
    assert picture.height > picture.width > 1500
    assert len(picture.getcolors(2**24)) > 100
    page.get_by_role("button", name="Download").first.click()
    graph = nx.read_graphml(downloaded(page, "GraphML", tmp_path))
    assert (len(graph), set(graph.successors("31"))) == (46, {"25", "28"})


def test_markup_stays_text_on_the_page_and_in_the_offline_file(visit, site, tmp_path):
    page = opened(visit, site, "stream=markup")
    choose(page, "Compare with", f"Annotator {MARKUP[:40]}")
    expect(page.locator(".legend")).to_contain_text(MARKUP[:40])
    page.get_by_role("button", name="Download").first.click()
    file = downloaded(page, "HTML that opens offline", tmp_path)
    page.keyboard.press("Escape")

    offline = page.context.new_page()
    requests = []
    offline.on("request", lambda request: requests.append(request.url))
    offline.goto(file.as_uri())
    expect(offline.locator("h1")).to_have_text(MARKUP)
    for each in (offline, page):
        each.bring_to_front()
        press(each, "Fit")
        click(each, "onerror")
        expect(each.locator("aside h2")).to_have_text(MARKUP)
        expect(each.locator("aside .text")).to_have_text(MARKUP)
        assert each.evaluate("window.ran") is None
        assert each.locator("img[src^=x]").count() == 0
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]


def test_the_route_refuses_layers_that_an_annotator_may_not_see(site):
    client = site[1].client("Ben")
    for layer in ("gold", "by:model-labelled-a"):
        for asked in ({"layer": layer}, {"layer": "working", "overlay": layer}):
            assert client.get("/graph/network", params={"stream": CHAT} | asked).status_code == 404
    own = client.get("/graph/network", params={"stream": CHAT, "layer": "working"})
    assert {edge["kind"] for edge in own.json()["edges"]} == {"suggested"}
    assert "model-labelled" not in own.text


OVERLAPS = """async () => {
  const { timeline, tree } = await import("/assets/graph/scenes.js");
  const { overview } = await import("/assets/graph/overview.js");
  const { rowScene } = await import("/assets/graph/rows.js");
  let seed = 1;
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width
    && a.y < b.y + b.height && b.y < a.y + a.height;
  const faults = [];
  for (let trial = 0; trial < 40; trial++) {
    const nodes = Array.from({ length: 1 + random(120) }, (_, id) => ({ id, state: "decided" }));
    const edges = nodes.slice(1).flatMap(({ id }) =>
      Array.from({ length: [0, 1, 1, 1, 1, 2][random(6)] },
        () => ({ from: id, to: id - 1 - random(Math.min(id, 1 + trial)) })));
    const room = { width: 350 + random(1300), height: 600 };
    const cursor = random(nodes.length);
    const pane = (layout) => (graph) =>
      rowScene(graph, { ...room, layout, cursor, scrolled: 0, before: new Map() });
    for (const scene of [timeline, tree, overview, pane("timeline"), pane("tree")]) {
      const { labels, bands, lines } = scene({ nodes, edges }, room);
      const bunched = (a, b) => a.track && a.to !== b.to && Math.abs(a.track - b.track) < 3
        && a.to.y < b.from.y && b.to.y < a.from.y;
      if (lines.some((a) => lines.some((b) => bunched(a, b)))) faults.push(`bunched in ${trial}`);
      for (const boxes of [labels, bands].map((items) => items.map((item) => item.box)))
        if (boxes.some((a, n) => boxes.slice(n + 1).some((b) => meet(a, b))))
          faults.push(`overlap in ${scene.name} ${trial}`);
      const shown = new Set(labels.map((label) => label.node.id));
      const parents = edges.filter((edge) => edge.from === cursor).map((edge) => edge.to);
      if (scene !== overview && ![cursor, ...parents].every((id) => shown.has(id)))
        faults.push(`cursor or parent missing in ${scene.name} ${trial}`);
    }
  }
  return faults;
}"""


def test_no_layout_overlaps_or_loses_the_cursors_parents(visit, site):
    assert visit(site[1], "Ada", "/graph/options.json").evaluate(OVERLAPS) == []
