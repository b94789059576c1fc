import csv
import io
from dataclasses import replace

import networkx as nx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.carrying import on_one_cut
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
    expected = [
        replace(
            s, messages=tuple(replace(m, by={}, adjudicated=None, extra={}) for m in s.messages)
        )
        for s in streams
    ]
    assert list(formats.read(written(streams, format)[0])) == expected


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


def test_mallet_has_labelled_sentences_only():
    file, [warning] = written([DEBATE], "mallet")
    assert file.read().decode() == (
        "it fails ? MESSAGE=0 SENTENCE=0 PROBLEM\nboth MESSAGE=2 SENTENCE=0 RESOLUTION\n\n"
    )
    assert "no label: 1" in warning
