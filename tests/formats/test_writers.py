import csv
import io
from dataclasses import replace
from functools import partial

import networkx as nx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise import formats, message_frame, sentence_frame
from threadwise.domain.carrying import on_one_cut
from threadwise.domain.item import PARENTS, Answer, Item
from threadwise.domain.layers import GOLD, in_layer, with_predictions
from threadwise.domain.stream import Annotation, Message, Span, Stream

characters = st.characters(codec="utf-8", exclude_characters="\0")
texts = st.text(characters | st.sampled_from("='\"\r\n\t,;- "), max_size=12)
names = texts.filter(str.strip)
times = st.datetimes().map(lambda moment: moment.isoformat() + "Z")


@st.composite
def streams(draw, id):
    messages = []
    for message_id in draw(st.lists(names, min_size=1, max_size=4, unique=True)):
        text = draw(texts)
        earlier = (
            st.lists(st.sampled_from([m.id for m in messages]), unique=True)
            if messages
            else st.just([])
        )
        parents = st.none() | earlier.map(tuple)
        spans = (
            st.tuples(st.builds(Span, st.just(0), st.integers(1, len(text)), names))
            if text
            else st.just(())
        )
        answers = st.builds(Annotation, parents, spans, spans, st.booleans(), texts, st.booleans())
        message = st.builds(
            Message,
            *(st.just(message_id), st.just(text), st.none() | names, st.none() | times),
            *(st.booleans(), parents, st.none() | spans, spans),
            by=st.dictionaries(names, answers, max_size=2),
            adjudicated=st.none() | answers,
            extra=st.dictionaries(
                st.just("more"), st.lists(texts | st.integers(-9, 9), max_size=2)
            ),
        )
        messages.append(draw(message))
    return Stream(id, tuple(messages), draw(st.none() | names))


projects = st.lists(names, min_size=1, max_size=2, unique=True).flatmap(
    lambda ids: st.tuples(*map(streams, ids)).map(list)
)


def written(streams, format):
    warnings = formats.write(streams, file := io.BytesIO(), format)
    file.seek(0)
    return file, warnings


@given(projects)
def test_json_lines_read_back_exactly(streams):
    streams = [replace(x, messages=tuple(map(on_one_cut, x.messages))) for x in streams]
    assert list(formats.read(written(streams, "jsonl")[0])) == streams


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@given(projects)
def test_tables_read_back_with_their_top_level_answers(format, streams):
    def answers(streams):
        bare = partial(replace, by={}, adjudicated=None, extra={})
        return [replace(x, messages=tuple(map(bare, x.messages))) for x in streams]

    assert answers(formats.read(written(streams, format)[0])) == answers(streams)


def test_cells_never_become_formulas():
    streams = [
        stream_of({"author": "@a", "text": "=1+1", "sentences": (Span(0, 4, "-X"),)}, id="+s")
    ]
    for format in ("csv", "sentences-csv"):
        rows = csv.reader(io.TextIOWrapper(written(streams, format)[0], "utf-8-sig"))
        cells = [cell for row in rows for cell in row]
        assert "'=1+1" in cells
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    book = openpyxl.load_workbook(written(streams, "xlsx")[0])
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}


DEBATE = stream_of(
    {"text": "It \x03fails?", "parents": (), "sentences": (Span(0, 10, "PROBLEM"),)},
    {"text": "Unknown."},
    {"text": "Both.", "parents": ("0", "1"), "sentences": (Span(0, 5, "RESOLUTION"),)},
)


def test_convokit_says_when_a_second_parent_is_lost():
    file, [warning] = written([DEBATE], "convokit")
    assert "second parents" in warning
    assert [stream.links for stream in formats.read(file)] == [DEBATE.links]


def test_kummerfeld_links():
    assert written([DEBATE], "kummerfeld")[0].read().decode().splitlines() == [
        f"s.annotation.txt:{link} -" for link in ("0 0", "2 0", "2 1")
    ]


def test_graphml_keeps_streams_apart():
    graph = nx.read_graphml(written([DEBATE, replace(DEBATE, id="t")], "graphml")[0])
    assert len(graph) == 6
    assert set(graph.successors("t/2")) == {"t/0", "t/1"}


def test_graphml_leaves_out_the_built_in_scheme_when_it_is_off():
    off = replace(DEBATE, codebook=DEBATE.codebook.retiring("sentences"))
    node = nx.read_graphml(written([off], "graphml")[0]).nodes["0"]
    assert node.keys() & {"text", "problem", "resolution"} == {"text"}


def test_mallet_has_labelled_sentences_only():
    file, [warning] = written([DEBATE], "mallet")
    assert file.read().decode() == (
        "it fails ? MESSAGE=0 SENTENCE=0 PROBLEM\nboth MESSAGE=2 SENTENCE=0 RESOLUTION\n\n"
    )
    assert "no label: 1" in warning


CODED = b"""\
{"stream": "s", "id": "0", "text": "Why? Help.", "role": "guest", "codes": {"act": ["Ask", "a;b"]},\
 "sentences": [{"start": 0, "end": 4, "codes": {"part": ["Claim"]}}, {"start": 5, "end": 10}]}
{"stream": "s", "id": "1", "text": "So.", "parents": ["0"], "codes": {"act": []},\
 "link_codes": {"0": {"stance": ["For"]}}}
"""


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx"])
def test_codes_and_own_columns_read_back(format):
    streams = list(formats.read(io.BytesIO(CODED)))
    assert [len(message.codes) for message in streams[0].messages] == [2, 2]
    assert list(formats.read(written(streams, format)[0])) == streams


def test_tables_and_graphs_tell_a_person_from_the_file_and_from_a_model():
    [stream] = formats.read(io.BytesIO(CODED))
    first, reply = stream.messages
    decided = Annotation(note="Unsure", codes={Item("message", scheme="act"): Answer(("Tell",))})
    stream = in_layer(replace(stream, messages=(replace(first, by={"Ada": decided}), reply)), GOLD)
    guessed = with_predictions(reply, {PARENTS: (("0",), 0.75)})
    streams = [replace(stream, messages=(stream.messages[0], guessed))]
    rows = list(csv.DictReader(io.TextIOWrapper(written(streams, "sentences-csv")[0], "utf-8-sig")))
    wanted = {"act": "Tell", "act: source": "person", "part": "Claim", "part: source": "file"}
    assert rows[0].items() >= (wanted | {"notes": "Ada: Unsure", "role": "guest"}).items()
    assert [rows[-1][f"parent{x}"] for x in ("", ": source", ": confidence")] == [
        "0",
        "model",
        "0.75",
    ]
    edge = nx.read_graphml(written(streams, "graphml")[0]).edges["1", "0"]
    assert (edge["link: source"], edge["stance"], edge["stance: source"]) == (
        "model",
        "For",
        "file",
    )


def test_frames_have_a_column_for_each_scheme():
    streams = list(formats.read(io.BytesIO(CODED)))
    messages = message_frame(streams)
    assert list(messages["act"]) == [("Ask", "a;b"), ()]
    assert messages["stance"][1] == {"0": ("For",)}
    assert sentence_frame(streams)["part"][0] == ("Claim",)
