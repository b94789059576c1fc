import json
import tracemalloc

import pytest

from threadwise import formats
from threadwise.errors import InputError


def lines(*records):
    return "".join(json.dumps({"stream": "s", "text": "Hi."} | record) + "\n" for record in records)


def test_interleaved_streams_come_out_whole_and_in_order(load):
    text = lines({"id": "1"}, {"stream": "t", "id": "1"}, {"id": "2", "parents": ["1"]})
    assert [(s.id, len(s.messages)) for s in load(text)] == [("s", 2), ("t", 1)]


def test_only_the_current_stream_is_in_memory(tmp_path):
    path = tmp_path / "big.jsonl"
    path.write_text(
        lines(*({"stream": str(n), "id": "1", "text": "x" * 20_000} for n in range(600)))
    )
    tracemalloc.start()
    count = sum(1 for _ in formats.read(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 600
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"id": "1"}, "used twice"),
        ({"id": None}, '"id" is missing'),
        ({"stream": ["s"]}, "must be a string"),
        ({"text": 5}, "must be a string"),
        ({"text": "a\0"}, "NUL"),
        ({"text": "\ud83d"}, "surrogate"),
        ({"text": "x" * 1_000_001}, "limit"),
        ({"time": "yesterday"}, "ISO 8601"),
        ({"notice": "no"}, "true or false"),
        ({"parents": "1"}, "list of ids"),
        ({"parents": ["2"]}, "not an earlier message"),
        ({"by": {"Ada": {"parents": ["9"]}}}, "under 'Ada', the parent '9'"),
        ({"adjudicated": {"sentences": [{"start": 0, "end": 9}]}}, "not within"),
        ({"sentences": [{"start": 0, "end": 2}, {"start": 1, "end": 3}]}, "before the previous"),
        ({"sentences": [{"start": 0.5, "end": 2}]}, "whole numbers"),
        ({"deep": json.loads("[" * 150 + "]" * 150)}, "nests deeper"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(load, record, cause):
    with pytest.raises(InputError, match=f"export.txt, line 2: .*{cause}"):
        load(lines({"id": "1"}, {"id": "2"} | record))


def test_bad_streams_can_be_reported_and_skipped(load, report):
    cut_short = '{"stream": "cut", "id": "2", "te\n'
    text = lines({"id": "1", "parents": ["0"]}, {"stream": "cut", "id": "1"}) + cut_short
    streams = load(text + lines({"stream": "good", "id": "1"}), skip_bad=True)
    assert [stream.id for stream in streams] == ["good"]
    assert len(report.skipped) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(seen, encoding):
    text = '{"stream": 1, "id": 1, "text": "café"}\r\n\r\n'
    assert seen(text.encode(encoding), "id text") == [("1", "café")]


def test_one_array_keeps_the_decisions(load):
    [stream] = load([{"stream": "s", "id": "1", "text": "", "by": {"Ada": {"parents": []}}}])
    assert stream.annotators == ["Ada"]


def test_two_files_with_the_same_ids_stay_apart(load):
    files = {"a.jsonl": lines({"id": "1"}), "b.jsonl": lines({"id": "1", "text": "Other."})}
    assert [s.id for s in load(files | {"c.jsonl": files["a.jsonl"]})] == ["s", "s (2)"]


def test_a_file_that_adds_only_verdicts_is_no_repeat(load):
    judged = lines({"id": "1", "adjudicated": {"parents": []}})
    streams = load({"a.jsonl": lines({"id": "1"}), "b.jsonl": judged})
    assert streams[-1].messages[0].adjudicated.parents == ()
