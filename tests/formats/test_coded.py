"""Spreadsheets that people have coded."""

import json

import pytest

from threadwise.domain.item import Item
from threadwise.formats import CodeColumn, ColumnsError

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
