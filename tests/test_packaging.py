"""The wheel works by itself, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.server import Server
from threadwise.site import SITE
from threadwise.store.project import open_project
from threadwise.store.streams import count_streams


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, SITE]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def test_it_holds_no_project_and_no_pickle(installed):
    annotations = installed / "threadwise" / "_site" / "annotations"
    assert [path.name for path in annotations.iterdir()] == ["examples"]
    assert not {path.suffix for path in installed.rglob("*")} & {".db", ".pkl", ".pickle", ".pyc"}


def test_predict_and_demo_work_from_it(installed, tmp_path, run):
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    where = [sys.executable, "-c", "from threadwise.site import SITE; print(SITE)"]
    assert str(installed) in subprocess.check_output(where, text=True, **away)

    (tmp_path / "thread.csv").write_text("author,text\nA,My printer jams.\nB,Clean the roller.\n")
    question, answer = map(json.loads, run("predict", "thread.csv", **away).stdout.splitlines())
    assert answer["parents"] == [question["id"]] and answer["sentences"][0]["label"]

    server = Server(tmp_path / "demo", log=tmp_path / "log")
    server.command[server.command.index("serve")] = "demo"
    server.start(**away)
    try:
        for path in ("/", "/assets/editor/outbox.js", "/graph/vis-network.js"):
            assert server.client("Ada").get(path).status_code == 200
    finally:
        server.kill()
    assert count_streams(open_project(tmp_path / "demo"))[0] == 10
