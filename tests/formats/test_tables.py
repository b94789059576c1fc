import io
from datetime import datetime

import openpyxl
import pytest

from threadwise import formats
from threadwise.errors import InputError
from threadwise.formats import ColumnsError

CLEAN = 'id,parent,author,text\n1,,Zoë,"It fails, again"\n2,1,Ben,Retry\n'
EXPECTED = [("1", (), "Zoë", "It fails, again"), ("2", ("1",), "Ben", "Retry")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        f"Forum export\n\n{CLEAN},,,\nTotal,,,\n",
        "sep=;\nID;Reply To;User Name;Body;\n1.0;0;Zoë;It fails, again;\n2.0;1.0;Ben;Retry;\n",
        "Message\tSender\tparent_id\tpost_id\nIt fails, again\tZoë\tNULL\t1\nRetry\tBen\t1\t2\n",
        [
            {"id": 1, "parent": None, "user": {"name": "Zoë"}, "body": "It fails, again"},
            {"id": 2, "parent": 1, "user": {"name": "Ben"}, "body": "Retry"},
        ],
        {
            "posts": [
                {"id": 1, "author": "Zoë", "text": "It fails, again"}
                | {"replies": [{"id": 2, "author": "Ben", "text": "Retry"}]}
            ]
        },
    ],
)
def test_a_table_as_people_save_it(seen, content):
    assert seen(content, "id parents author text") == EXPECTED


def test_a_workbook_with_a_notes_sheet_and_real_dates(seen):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    sheet.append(["ID", "Date", "Time", "Message"])
    sheet.append([7, datetime(2024, 2, 1), datetime(2024, 2, 1, 9, 30).time(), "Hi"])
    book.save(file := io.BytesIO())
    assert seen(file.getvalue(), "id time text") == [("7", "2024-02-01T09:30:00", "Hi")]


def test_unknown_columns_are_asked_for(seen, report):
    content = "wer,was\nAda,Hallo\n"
    with pytest.raises(ColumnsError, match=r"--text-column.*wer, was"):
        seen(content, "text", name="a.csv")
    assert [x.columns for x in report.layouts.values()] == [{"wer": ["Ada"], "was": ["Hallo"]}]
    assert seen(content, "author text", columns={"text": "was", "author": "wer"}) == [
        ("Ada", "Hallo")
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,text\n1,"open\n2,b\n', "line 2: a quotation mark"),
        ("id,text\n1,one, two\n", "row 2: 3 cells"),
        ("id,text\n4.55741E+17,a\n", "rounded the id"),
        ("id,text\n1,\n", "is empty"),
        ("id,text\n", "No messages"),
    ],
)
def test_a_damaged_table_names_the_cause(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content, name="a.csv")


def test_unquoted_tsv_keeps_its_quotation_marks(seen):
    assert seen('author\ttext\nAda\t"Hi" she said\n', "text") == ['"Hi" she said']


def test_newest_first_is_turned_round(seen):
    content = "time,text\n2024-01-02,c\n2024-01-01,b\n2024-01-01,a\n"
    assert seen(content, "text") == ["a", "b", "c"]


def test_empty_stream_cells(load):
    merged = load("topic,text\nA,1\n,2\nB,3\n,4\n")
    roots = load("id,thread_id,text\n1,,a\n2,,b\n3,1,c\n4,2,d\n5,1,e\n")
    assert [[m.text for m in s.messages] for s in merged + roots] == [
        *(["1", "2"], ["3", "4"]),
        *(["a", "c", "e"], ["b", "d"]),
    ]


def test_several_parents_and_optional_replies(seen):
    assert seen('id,parents,text\n101,,a\n102,,b\n103,"101,102",c\n', "parents")[2] == (
        "101",
        "102",
    )
    discourse = "id,post_number,reply_to_post_number,raw\n7,1,,a\n8,2,,b\n9,3,2,c\n"
    assert seen(discourse, "parents") == [None, None, ("2",)]


def test_namesakes_stay_apart(seen):
    content = "userid,userfullname,message\n1,Sam,a\n2,Sam,b\n1,Samuel,c\n"
    assert seen(content, "author") == ["Sam", "Sam (2)", "Sam"]


def test_canvas_gives_the_topic_and_html_becomes_text(seen):
    content = (
        "topic_id,topic_message,topic_author,post_id,post_parent_id,post_author,post_message\n"
        "5,<p>Discuss</p>,Tutor,1,,Ada,<p>Yes &amp; no</p>\n"
        "5,<p>Discuss</p>,Tutor,2,1,Ben,<p>Why?</p>\n"
    )
    assert seen(content, "author text parents") == [
        ("Tutor", "Discuss", ()),
        ("Ada", "Yes & no", ("topic",)),
        ("Ben", "Why?", ("1",)),
    ]


def test_a_german_sheet_keeps_its_replies(seen):
    table = "ID;Autor;Nachricht;Antwort auf\r\n1;Ada;Hilfe;\r\n2;Ben;Gern;1\r\n"
    assert seen(table, "parents") == [(), ("1",)]


def test_sheet_header_and_separator_can_be_stated(seen):
    options = {"header_row": 0, "separator": ":", "columns": {"text": "Column 2"}}
    assert seen("author:text\nAda:Hi, all\n", "text", **options) == ["text", "Hi, all"]


def test_nested_json_offers_its_lists_and_fields(seen, report):
    export = {
        "meta": [{"v": "1"}],
        "data": {"rows": [{"by": {"nom": "Ada"}, "dit": {"fr": "Salut"}}]},
    }
    with pytest.raises(ColumnsError, match=r"by\.nom, dit\.fr"):
        seen(export, "text")
    [layout] = report.layouts.values()
    assert layout.sheets[:2] == [".data.rows", ".meta"]
    assert seen(export, "author text", columns={"text": "dit.fr", "author": "by.nom"}) == [
        ("Ada", "Salut")
    ]
    assert seen(export, "text", sheet="meta", columns={"text": "v"}) == ["1"]


def test_a_text_column_that_most_rows_lack_is_not_guessed(load):
    records = [{"text": "Hello"}, *[{"said": "It jams on every page."}] * 4]
    with pytest.raises(ColumnsError, match="but under 'said'"):
        load(records)


def test_choices_for_one_file_serve_the_files_like_it(tmp_path):
    for name, content in {
        "a": "wer,was\nAda,1\n",
        "b": "wer,was\nBen,2\n",
        "c": "text\n3\n",
    }.items():
        (tmp_path / f"{name}.csv").write_text(content)
    own = {(tmp_path / "a.csv").as_posix(): formats.ReadOptions(columns={"text": "was"})}
    streams = formats.read(sorted(tmp_path.iterdir()), formats.ReadOptions(by_file=own))
    assert [stream.messages[0].text for stream in streams] == ["1", "2", "3"]


def test_names_hold_no_terminal_escapes_and_ids_fit_an_index(load):
    [stream] = load(f"thread,author,text\n{'é' * 3000},\x1b[2JAda,Hi\n")
    assert (stream.messages[0].author, stream.title) == ("[2JAda", "é" * 3000)
    assert len(stream.id) < 100


def test_private_replies_stay_out(seen):
    assert seen("userid,message,privatereplyto\n1,Hi,0\n2,Psst,1\n", "text") == ["Hi"]
