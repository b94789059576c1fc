"""Spreadsheets that people have coded."""

import io
import json

import pytest

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.item import Answer, Item
from threadwise.domain.stream import Span
from threadwise.formats import CodeColumn, ColumnsError
from threadwise.store.imports import add_streams
from threadwise.store.streams import load_streams

ACT = Item("message", scheme="act")


def acts(answers):
    return answers.codes[ACT].value if ACT in answers.codes else None


def by_coder(streams):
    messages = [message for stream in streams for message in stream.messages]
    return [{name: acts(answers) for name, answers in m.by.items()} for m in messages]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Ask; Thank", "ask", "", "-"], [("Ask", "Thank"), ("Ask",), None, ()]),
        (["Ask, Thank", "Ask"], [("Ask", "Thank"), ("Ask",)]),
        (["Ask|Thank", "Yes, but"], [("Ask", "Thank"), ("Yes, but",)]),
        (["Yes, but", "Yes, but", "Yes"], [("Yes, but",), ("Yes, but",), ("Yes",)]),
        (["['Ask', 'Thank']", "[]"], [("Ask", "Thank"), ()]),
    ],
)
def test_a_column_of_codes_is_the_reference(load, cells, expected):
    table = "text,Topic\n" + "".join(f'm{n},"{cell}"\n' for n, cell in enumerate(cells))
    [stream] = load(table, name="a.csv", codes=[CodeColumn("topic", "act")])
    assert [acts(message) for message in stream.messages] == expected


def test_a_column_for_each_coder(load):
    codes = [CodeColumn(name, "act", name) for name in ("Ada", "Ben")]
    streams = load("id,text,Ada,Ben\n1,Why?,Ask,Ask;Moan\n2,So.,Tell,\n", codes=codes)
    assert by_coder(streams) == [{"Ada": ("Ask",), "Ben": ("Ask", "Moan")}, {"Ada": ("Tell",)}]


@pytest.mark.parametrize(
    "table",
    [
        "id,text,coder,act\n1,OK,Ada,Ask\n1,OK,Ben,Tell\n2,OK,Ada,Tell\n2,,Ada,Moan\n",
        "text,coder,act\nOK,Ada,Ask\nOK,Ada,Tell;Moan\nOK,Ben,Tell\n",
    ],
)
def test_a_row_for_each_coder(load, table):
    streams = load(table, codes=[CodeColumn("act", "act")])
    assert by_coder(streams) == [{"Ada": ("Ask",), "Ben": ("Tell",)}, {"Ada": ("Tell", "Moan")}]


def test_a_file_for_each_coder(load):
    files = {f"{x}.csv": f"thread,id,text,coder,act\nt,1,Why?,{x},{x[0]}\n" for x in ("Ada", "Ben")}
    streams = load(files, codes=[CodeColumn("act", "act")])
    assert by_coder(streams) == [{"Ada": ("A",), "Ben": ("B",)}]


def test_a_column_for_each_code(load):
    codes = [CodeColumn(name, "act") for name in ("Ask", "Thank")]
    [stream] = load("text,Ask,Thank\na,1,1\nb,0,x\nc,0,0\nd,,\n", name="a.csv", codes=codes)
    assert [acts(m) for m in stream.messages] == [("Ask", "Thank"), ("Thank",), (), None]


def test_free_text_is_refused_as_codes(load):
    table = "text,note\n" + "".join(f"a,remark {n}\n" for n in range(600))
    with pytest.raises(ColumnsError, match="at most 500 codes"):
        load(table, name="a.csv", codes=[CodeColumn("note", "note")])


def test_the_users_own_columns_are_kept(seen):
    table = "text,Week,thread ,accepted,URL\nHi,3,t,no,https://example.org/1\n"
    assert seen(table, "extra") == [
        {"Week": "3", "accepted (column)": "no", "url": "https://example.org/1"}
    ]


def test_agreement_on_an_imported_sheet(run, tmp_path):
    rows = "".join(f"m{n},{a},{b}\n" for n, (a, b) in enumerate(["qq", "qq", "aa", "aq"]))
    (path := tmp_path / "a.csv").write_text(f"text,First,Second\n{rows}")
    codes = ["--code-column", "First=act/Ada", "--code-column", "Second=act/Ben"]
    run("import", path, *codes, "--project", tmp_path / "p")
    result = json.loads(run("agreement", "--json", "--project", tmp_path / "p").stdout)
    [pair] = result["codes"]["act"]
    assert (pair["annotators"], pair["items"], pair["kappa"]) == (["Ada", "Ben"], 4, 0.5)


def by_words(message, codes):
    return {message.text[item.start : item.end]: x.value for item, x in codes.items()}


@pytest.mark.parametrize(
    "table",
    [
        "message,sentence,act\n1,Hi all.,Greet\n1, Why? ,Ask\n2,So.,\n",
        "speaker,utterance,act\nAda,Hi all.,Greet\nAda,Why?,Ask\nBen,So.,\n",
    ],
)
def test_a_row_for_each_sentence(load, table):
    [stream] = load(table, name="a.csv", codes=[CodeColumn("act", "act", unit="sentence")])
    first, second = stream.messages
    assert (first.text, first.sentences) == ("Hi all. Why?", (Span(0, 7), Span(8, 12)))
    assert by_words(first, first.codes) == {"Hi all.": ("Greet",), "Why?": ("Ask",)}
    assert (second.text, second.codes) == ("So.", {})


def test_a_row_for_each_sentence_and_coder(load):
    rows = "1,No.,Ada,x\n1,No.,Ben,y\n1,No.,Ada,y\n1,No.,Ben,y\n"
    codes = [CodeColumn("act", "act", unit="sentence")]
    [stream] = load(f"id,text,coder,act\n{rows}", name="a.csv", codes=codes)
    [message] = stream.messages
    given = {name: [x.value for x in by.codes.values()] for name, by in message.by.items()}
    assert (message.text, given) == ("No. No.", {"Ada": [("x",), ("y",)], "Ben": [("y",), ("y",)]})


def test_codes_of_links(load, report):
    rows = (
        "1,A,,\n2,B,1,Agree\n3,C,1;2,Agree|Deny\n4,D,9,Deny\n5,E,,Deny\n6,F,1,Deny\n6,F,2,Agree\n"
    )
    codes = [CodeColumn("stance", "stance", "Ada", "link")]
    [stream] = load(f"id,text,parent,stance\n{rows}", name="a.csv", codes=codes)
    given = {
        (m.id, item.parent): answer.value[0]
        for m in stream.messages
        for by in m.by.values()
        for item, answer in by.codes.items()
        if item.parent in by.parents and item.parent in m.parents
    }
    assert given == {
        **dict.fromkeys([("2", "1"), ("3", "1"), ("6", "2")], "Agree"),
        **dict.fromkeys([("3", "2"), ("6", "1")], "Deny"),
    }
    assert report.left_out["codes of links that the stream lacks"].count == 2
    with pytest.raises(ColumnsError, match="need a parent column"):
        load("text,stance\nA,Agree\n", name="a.csv", codes=codes)


def exported_sentences():
    codes = {
        ACT: Answer(("Tell", "a;b")),
        Item("sentence", 8, 17, scheme="mood"): Answer(()),
        Item("link", parent="0", scheme="stance"): Answer(("Agree",)),
    }
    stream = stream_of(
        {"text": "Why?", "parents": (), "sentences": (Span(0, 4, "PROBLEM"),)},
        {
            "text": "> Why?\n\n- Reboot.\nOr not.",
            "parents": ("0",),
            "sentences": (Span(8, 17, "RESOLUTION"), Span(18, 25)),
            "codes": codes,
        },
        {"text": "Hm.", "sentences": (Span(0, 3),)},
    )
    formats.write([stream], file := io.BytesIO(), "sentences-csv")
    return stream, file.getvalue()


def test_the_exported_table_of_sentences_reads_back(load):
    stream, table = exported_sentences()
    [read] = load(table, name="a.csv")
    for old, new in zip(stream.messages, read.messages, strict=True):
        assert (new.id, new.answers, new.sentences) == (old.id, old.answers, old.sentences)
        assert not new.extra
    assert read.messages[1].text[8:] == "- Reboot. Or not."


def test_sentences_coded_elsewhere_return_to_their_stream(load, project):
    stream, table = exported_sentences()
    add_streams(project, [stream])
    header, *rows = table.decode("utf-8-sig").splitlines()
    coded = "\n".join([f"{header},mine", *(f"{row},Odd" for row in rows)])
    codes = [CodeColumn("mine", "mine", "Ada", "sentence")]
    add_streams(project, load(coded, name="a.csv", codes=codes))
    [stored] = load_streams(project)
    reply = stored.messages[1]
    assert reply.text == stream.messages[1].text
    assert by_words(reply, reply.by["Ada"].codes) == {"- Reboot.": ("Odd",), "Or not.": ("Odd",)}
