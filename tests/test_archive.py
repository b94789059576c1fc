import os
import socket
import time
from itertools import count, islice

import pytest

from tests.builders import stream_of
from threadwise.errors import InputError, ThreadwiseError
from threadwise.models import archive


@pytest.fixture
def small_batches(monkeypatch):
    """Three streams a batch, and two batches a worker at a time."""
    monkeypatch.setattr(archive, "BATCH_CHARACTERS", 3 * archive.CHARACTERS_A_MESSAGE)
    monkeypatch.setattr(archive, "BATCHES_A_WORKER", 2)


@pytest.fixture
def job():
    def where_it_ran(streams):  # Local, so that it reaches workers by value.
        if any(stream.id == "7" for stream in streams):
            raise InputError("Seven is unlucky.")
        return [(stream.id, os.getpid()) for stream in streams]

    return where_it_ran


def streams(numbers):
    return (stream_of("hello", id=str(n)) for n in numbers)


def test_a_small_input_starts_no_workers(job):
    results = archive.run(job, streams(range(5)), jobs=2)
    assert [result.value for result in results] == [(str(n), os.getpid()) for n in range(5)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_order_is_kept_and_a_bad_stream_costs_only_itself(job, small_batches, jobs):
    results = list(archive.run(job, streams(range(100)), jobs=jobs))
    assert [result.stream for result in results] == [str(n) for n in range(100)]
    assert results.pop(7) == archive.StreamResult("7", 1, error="Seven is unlucky.")
    assert all(result.value[0] == result.stream for result in results)
    assert {result.value[1] == os.getpid() for result in results} == {jobs == 1}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("jobs", [1, 2])
def test_an_endless_input_is_read_only_a_little_ahead(job, small_batches, jobs):
    numbers = count()
    results = archive.run(job, streams(numbers), jobs=jobs)
    assert len(list(islice(results, 50))) == 50
    results.close()
    assert next(numbers) <= 50 + 2 * (2 * 2 * 3)


def test_a_reader_that_stops_kills_no_worker_midway(small_batches, tmp_path):
    def slow(streams):
        (tmp_path / streams[0].id).write_text("begun")
        time.sleep(0.2)
        (tmp_path / streams[0].id).write_text("ended")
        return streams

    results = archive.run(slow, streams(count()), jobs=2)
    assert len(list(islice(results, 7))) == 7
    results.close()
    assert {path.read_text() for path in tmp_path.iterdir()} == {"ended"}


def test_a_worker_that_dies_gives_a_message(small_batches):
    with pytest.raises(ThreadwiseError, match="worker process was stopped"):
        list(archive.run(lambda _: os._exit(1), streams(range(100)), jobs=2))


def test_a_scheduler_that_is_not_there_gives_a_message(job, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(archive, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match="Cannot reach"):
            list(archive.run(job, streams(range(2)), scheduler=address))
