"""A team server, walked as a stranger, a revoked person and each role."""

import re

import pytest
from playwright.sync_api import expect

from tests.builders import stream_of
from tests.server import Server
from threadwise.domain.stream import Annotation, Span
from threadwise.site import SITE
from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.assignments import Assignment, assign
from threadwise.store.imports import add_streams
from threadwise.store.people import Role
from threadwise.store.project import open_project
from threadwise.store.streams import load_stream
from threadwise.web import sign_in
from threadwise.web.editor.document import identity_of
from threadwise.web.server import ROUTES

PAGES = {page.stem for page in (SITE / "pages").glob("*.py")}
CLOSED = {
    "owner": set(),
    "adjudicator": {"models", "project"},
    "annotator": {"models", "project", "adjudicate", "agreement", "analysis", "solutions"},
    "reader": PAGES - {"solutions", "streams"},  # The first page leads them to Solutions.
}
GUARDED = [route for route in ROUTES if route not in sign_in.ROUTES]
QUERY = {"stream": "s", "start": 0, "stop": 3, "before": 3, "position": 1, "layer": "prediction"}
QUERY |= {"message": "0"}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    project = open_project(folder / "project", create=True)
    secret = (Span(0, 7, "SECRET"),)
    by = {"Secret name": Annotation((), secret, note="secret note"), "Other": Annotation(("0",))}
    answer = {"text": "Reboot.", "parents": ("0",), "sentences": secret, "by": by}
    add_streams(project, [stream_of("It hangs.", answer | {"extra": {"secret": 1}}, "Thanks.")])
    tokens = {}
    for name, role in [*((name, Role(name)) for name in CLOSED), ("revoked", Role.OWNER)]:
        tokens[name] = people.invite(project, people.add_person(project, name, role).name)
    assign(project, [Assignment("annotator", "s", 0, 3, blind=True)])
    server = Server(project.folder, ["--team"], log=folder / "log")
    server.start()
    yield project, server, tokens
    server.kill()


def test_strangers_and_revoked_people_get_nothing(team):
    project, server, tokens = team
    revoked = server.client(token=tokens["revoked"])
    assert revoked.get("/api/editor/messages", params=QUERY).status_code == 200
    people.revoke(project, "revoked")
    named = server.client("owner")
    named.cookies.set(f"threadwise-{project.settings.id}", "owner")
    others = ["/", "/media/file.csv", "/_stcore/upload_file/a/b", "/_stcore/metrics"]
    for client in (server.client(), named, revoked, server.client(token=tokens["revoked"])):
        for path in (*others, *(f"/{page}" for page in PAGES), *(route.path for route in GUARDED)):
            for method in ("GET", "POST", "PUT"):
                assert client.request(method, path, params=QUERY).status_code == 401, path


def test_no_route_tells_an_annotator_of_other_answers(team):
    _, server, tokens = team
    annotator, owner = (
        server.client(token=tokens["annotator"]),
        server.client(token=tokens["owner"]),
    )
    assert "SECRET" in owner.get("/api/editor/messages", params=QUERY).text
    layers = ["reference", "gold", "prediction", "paper:previous:0:0", "annotator:Other"]
    for route in (route for route in GUARDED if "GET" in route.methods):
        for more in [{"task": "adjudicate"}, *({"layer": layer} for layer in layers)]:
            answer = annotator.get(route.path, params=QUERY | more)
            assert answer.status_code < 500 and "secret" not in answer.text.lower(), route.path
            if "task" in more and route.path.startswith("/api/") and "pulse" not in route.path:
                assert answer.status_code == 403, route.path
    assert annotator.get("/api/editor/suggestions", params=QUERY).json()["suggestions"] == []


def test_no_route_answers_a_reader_even_once_the_results_are_open(team):
    project, server, tokens = team
    reader, owner = (server.client(token=tokens[name]) for name in ("reader", "owner"))
    project.configure(opened=True)
    answered = [x.path for x in GUARDED if reader.get(x.path, params=QUERY).status_code == 200]
    project.configure(opened=False)
    for path in answered:  # Only files that are the same whatever is asked.
        assert owner.get(path).content == reader.get(path, params=QUERY).content, path
    assert reader.get("/api/editor/messages", params=QUERY).status_code == 403


@pytest.mark.parametrize("name", CLOSED)
def test_only_adjudicating_roles_store_a_verdict_and_only_under_their_own_name(team, name):
    project, server, tokens = team

    def send(signer, task):
        note = {"message": "2", "item": "note", "before": None, "after": "seen"}
        edit = {"client": task, "number": 1, "stream": "s", "task": task, "changes": [note]}
        identity = identity_of(Visitor(project, people.find_person(project, signer)))
        outbox = {"identity": identity, "edits": [edit]}
        return server.client(token=tokens[name]).post("/api/editor/edits", json=outbox)

    stored = send(name, "adjudicate").json().get("refusals") == [None]
    assert stored == (name in ("owner", "adjudicator"))
    assert send("revoked", "annotate").status_code == 403
    assert "revoked" not in load_stream(project, "s").annotators


@pytest.mark.parametrize("name", CLOSED)
def test_each_role_reaches_only_its_pages_by_deep_link(team, visit, name):
    _, server, tokens = team
    page = visit(server, None, f"/join?token={tokens[name]}")
    for path in sorted(PAGES):
        page.goto(f"/{'' if path == 'streams' else path}?stream=s")
        if (name, path) == ("reader", "streams"):
            page.wait_for_url("**/solutions*")
        expect(page.get_by_test_id("stMain")).not_to_be_empty()
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        expect(page.get_by_text("This page is closed")).to_have_count(int(path in CLOSED[name]))
        expect(page.get_by_text("This page failed")).to_have_count(0)
        if name == "annotator":
            expect(page.get_by_text(re.compile("secret", re.I))).to_have_count(0)


def test_the_owner_invites_and_revokes(team, visit):
    _, server, tokens = team
    owner = visit(server, None, f"/join?token={tokens['owner']}")
    owner.get_by_role("link", name="Project").click()
    owner.get_by_placeholder("Name").fill("Zoë")
    owner.get_by_role("button", name="Add person").click()
    link = owner.get_by_test_id("stCode").inner_text().strip()

    guest = visit(server, None, link)
    guest.reload()
    expect(guest.get_by_role("link", name="It hangs.")).to_be_visible()
    assert "threadwise" not in guest.evaluate("document.cookie")
    row = owner.get_by_test_id("stHorizontalBlock").filter(has_text="Zoë").last
    row.get_by_role("button", name="Revoke").click()
    expect(row.get_by_role("button", name="Invite")).to_be_visible()
    guest.reload()
    expect(guest.get_by_text("You need an invitation")).to_be_visible()
    expect(guest.get_by_text("threadwise invite")).to_be_visible()
    expect(owner.get_by_test_id("stMultiSelect").first).not_to_contain_text("Zoë")

    row.get_by_role("button").last.click()
    owner.get_by_role("dialog").get_by_role("textbox").fill("Zoe")
    owner.get_by_role("dialog").get_by_role("button", name="Rename").click()
    expect(owner.get_by_text("Zoe", exact=True)).to_be_visible()


def test_any_address_but_loopback_requires_an_invitation(project, serve):
    server = serve(project, "--host", "0.0.0.0")
    assert server.client("Ada").get("/").status_code == 401
    [token] = re.findall(r"token=(\S+)", server.log.read_text())
    assert server.client(token=token).get("/").status_code == 200


def test_behind_a_proxy_it_answers_to_its_public_name_with_a_secure_cookie(project, serve):
    server = serve(project, "--public-url", "https://threads.example.org")
    [token] = re.findall(r"https://threads.example.org/join\?token=(\S+)", server.log.read_text())
    proxied = {"Host": "threads.example.org", "Origin": "https://threads.example.org"}
    joined = server.client().get("/join", params={"token": token}, headers=proxied)
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(joined.headers["set-cookie"].split("; "))
    assert server.client().get("/", headers={"Host": "other.example.org"}).status_code == 403
