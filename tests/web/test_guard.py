"""Private by default: loopback only, and nothing for other hosts or sites."""

import os
import subprocess
import sys

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.server import Server
from threadwise.site import SITE
from threadwise.store.project import open_project
from threadwise.web.server import ROUTES

PATHS = ["/", "/annotate", "/assets/icon.svg", "/_stcore/health", *(route.path for route in ROUTES)]


@pytest.fixture(scope="module", params=["threadwise serve", "streamlit run"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    server = Server(open_project(folder / "project", create=True).folder, log=folder / "log")
    if request.param == "streamlit run":
        server.command = [sys.executable, "-m", "streamlit", "run", str(SITE / "app.py")]
        server.command += ["--server.port", str(server.port)]
    environment = os.environ | {"THREADWISE_PROJECT": str(folder / "project")}
    server.start(cwd=folder, env=environment, stdin=subprocess.DEVNULL)
    yield server
    server.kill()


def test_it_listens_on_loopback_and_connects_to_nothing_else(server):
    assert "Who is working?" in server.client().get("/").text
    assert server.client("Ada").get("/").status_code == 200
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {end.ip for s in sockets for end in (s.laddr, s.raddr) if end} == {"127.0.0.1"}
    assert server.url in server.log.read_text()


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
    ids=str,
)
def test_foreign_requests_are_refused_on_every_route(server, header):
    client = server.client("Ada")
    for path in PATHS:
        for method in ("GET", "POST"):
            assert client.request(method, path, headers=header).status_code == 403, path


def test_the_websocket_takes_only_signed_in_pages_of_our_own(server):
    cookie = {"Cookie": "; ".join(f"{k}={v}" for k, v in server.client("Ada").cookies.items())}
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with connect(address, origin=server.url, additional_headers=cookie, proxy=None) as socket:
        assert socket.response.status_code == 101
    for origin, headers in [("https://elsewhere.example", cookie), (server.url, {})]:
        with (
            pytest.raises(InvalidStatus),
            connect(address, origin=origin, additional_headers=headers, proxy=None),
        ):
            pass


def test_a_name_is_text_and_sign_in_leads_back_to_this_server(server):
    form = {"name": "<b>Zoë</b>", "destination": "//elsewhere.example"}
    answer = server.client().post("/sign-in", data=form)
    assert answer.headers["location"] == "/elsewhere.example"
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))
    assert "&lt;b&gt;Zoë&lt;/b&gt;" in server.client().get("/").text
    assert server.client().post("/sign-in", data={"name": " "}).status_code == 400


def test_an_oversized_request_is_refused(server):
    assert server.client().post("/sign-in", content=b"x" * 5 * 2**20).status_code == 413
