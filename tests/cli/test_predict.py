import json
import re
import subprocess
import sys

import pytest

from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import RICH

THREAD = [
    {"author": "ann", "text": "Hello. My laptop will not wake from sleep. What can I do?"},
    {"author": "bob", "text": "ann: update the graphics driver, then reboot.", "mood": "kind"},
    {"author": "ann", "text": "Thanks, that worked!", "parents": []},
]


def lines(count):
    return [
        json.dumps({**post, "stream": f"t{n}", "id": str(position), "text": f"{post['text']} #{n}"})
        for n in range(count)
        for position, post in enumerate(THREAD)
    ]


def saved(folder, lines):
    (folder / "in.jsonl").write_text("\n".join(lines), "utf-8")
    return folder / "in.jsonl"


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def one(tmp_path):
    return saved(tmp_path, lines(1))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough to start workers, and cheap to predict: most of it is quoted."""
    padded = [x.replace('"Thanks', '"> ' + "quoted " * 3000 + r"\nThanks") for x in lines(150)]
    return saved(tmp_path_factory.mktemp("large"), padded)


def test_every_message_gets_parents_and_labels_and_keeps_its_other_keys(run, one):
    first, second, third = records(run("predict", one))
    assert [first["parents"], second["parents"], third["parents"]] == [[], ["0"], ["1"]]
    assert first["sentences"][1]["label"] == "PROBLEM"
    assert (second["sentences"][0]["label"], second["mood"]) == ("RESOLUTION", "kind")


def test_only_one_half_by_a_named_method(run, one):
    linked = records(run("predict", one, "--only", "links", "--link-method", "previous"))
    assert [(x["parents"], x.get("sentences")) for x in linked[1:]] == [
        (["0"], None),
        (["1"], None),
    ]
    labelled = records(run("predict", one, "--only", "sentences", "--sentence-method", "paper"))
    assert [x.get("parents") for x in labelled] == [None, None, []]
    assert all(span["label"] for x in labelled for span in x["sentences"])


def test_a_project_lends_its_label_set(run, one, project):
    project.configure(codebook=Codebook(RICH))
    first = records(run("predict", one, "--project", project.folder))[0]
    assert first["sentences"][0]["label"] == "GREETING"


def test_an_unknown_method_is_one_error(run, one):
    result = run("predict", one, "--link-method", "magic", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("magic") == 1 and "time-distance" in result.stderr


def test_a_bad_stream_is_named_and_the_rest_predicted(run, tmp_path):
    spoilt = lines(3)
    spoilt[4] = json.dumps({"stream": "t1", "id": "1", "text": "x", "parents": ["2"]})
    result = run("predict", saved(tmp_path, spoilt), check=False)
    assert [x["stream"] for x in records(result)[::3]] == ["t0", "t2"]
    assert result.returncode == 1 and "line 5" in result.stderr


def test_a_closed_pipe_ends_the_run_quietly(large):
    command = [sys.executable, "-m", "threadwise", "predict", large, "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["stream"] == "t0"
        process.stdout.close()
        complaints = process.stderr.read().decode()
    assert not re.search("Error|Warning|pipe|Traceback", complaints), complaints


def test_one_core_two_cores_and_a_cluster_print_the_same(run, large):
    distributed = pytest.importorskip("distributed")
    alone = run("predict", large, "--jobs", 1).stdout
    assert len(alone.splitlines()) == 450
    assert run("predict", large, "--jobs", 2).stdout == alone
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        assert run("predict", large, "--scheduler", cluster.scheduler_address).stdout == alone
        assert cluster.scheduler.n_tasks > 10
