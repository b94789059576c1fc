import subprocess
import sys
import time

import pytest

from tests.retraining.forum import forum, thread
from threadwise.jobs import runner
from threadwise.jobs.runner import BusyError
from threadwise.models.prediction import predict
from threadwise.models.records import Recipe
from threadwise.models.tasks import LinkTask
from threadwise.queueing import uncertainties, uncertainty_job
from threadwise.retraining.attempts import last_attempt
from threadwise.retraining.retrain import retrain, training_job
from threadwise.store.imports import add_streams
from threadwise.store.versions import activate, active_models, active_version, list_versions

QUICK = Recipe(("links",), link_method="previous")


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def finished(job):
    until(lambda: job.status().state != "running")
    return job.status()


def test_one_run_at_a_time_then_a_cancel_then_a_result(trained):
    job, before = training_job(trained), list_versions(trained)
    job.start(Recipe())
    with pytest.raises(BusyError):
        job.start(Recipe())
    job.cancel()
    assert finished(job).state == "cancelled"
    assert list_versions(trained) == before

    job.start(QUICK)
    assert finished(job).state == "done"
    assert last_attempt(trained, LinkTask()).result.version.name == "links-2"


def test_the_command_and_the_page_share_one_turn(trained):
    with training_job(trained).running(), pytest.raises(BusyError):
        retrain(trained, QUICK)


def test_a_failure_is_kept_in_words(project):
    job = training_job(project)
    job.start(Recipe(link_method="magic"))
    assert finished(job).state == "failed"
    assert "no link method" in job.status().message


def test_a_killed_run_leaves_the_current_models_working(trained):
    job, stream = training_job(trained), thread(1000)
    before = predict(stream, active_models(trained))
    command = [sys.executable, "-m", "threadwise", "train", "--force", "--project", trained.folder]
    with subprocess.Popen(command) as process:
        until(lambda: list(trained.folder.glob("models/.training-*")))
        process.kill()
    assert "stopped" in finished(job).message
    assert active_version(trained) == "links-1+sentences-1"
    assert predict(stream, active_models(trained)) == before
    retrain(trained, QUICK)
    assert not list(trained.folder.glob("models/.training-*"))


def test_uncertainty_is_worked_out_in_the_background_and_kept(trained):
    odd = forum(1, first=500, size=30, marks={"IGNORE": "What about"})
    add_streams(trained, odd)
    names = ["thread-0", "thread-500"]
    assert uncertainties(trained, names) == {}
    until(lambda: uncertainty_job(trained).status().state == "done")
    last_run = uncertainty_job(trained).status()
    found = uncertainties(trained, names)
    assert 0 <= found["thread-0"] < found["thread-500"] <= 1
    assert uncertainty_job(trained).status() == last_run


def test_a_failed_job_is_not_started_again_until_the_models_change(trained, monkeypatch):
    spawned, spawn = [], runner._spawn
    monkeypatch.setattr(runner, "_spawn", lambda order: spawned.append(spawn(order)))
    for file in active_models(trained).link_folder.iterdir():
        file.write_bytes(b"")
    for _ in range(3):
        assert uncertainties(trained, ["thread-0"]) == {}
    spawned[0].wait()
    assert uncertainty_job(trained).status().state == "failed"
    uncertainties(trained, ["thread-0"])
    assert len(spawned) == 1
    activate(trained, "links-shipped")
    until(lambda: uncertainties(trained, ["thread-0"]))
