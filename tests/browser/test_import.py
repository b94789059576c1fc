import gzip
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.widgets import choose, settled, upload
from tests.builders import stream_of
from threadwise.store.imports import add_streams
from threadwise.store.streams import load_streams

CASES = Path(__file__).parents[1] / "formats/cases"
TABLE = "wer,was,date\nAda Löwe,It fails.,01/02/2024\nBen,Ada: retry.,02/02/2024\n"


def upload_bytes(page, name, content):
    upload(page, {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def press_import(page):
    page.get_by_role("button", name=re.compile("Import$")).click()
    expect(page.get_by_text("New messages")).to_be_visible()


def test_a_table_is_mapped_dated_disguised_and_imported(project, serve, visit):
    page = visit(serve(project))
    upload_bytes(page, "forum.csv.gz", gzip.compress(TABLE.encode()))
    expect(page.get_by_text("Choose the columns")).to_be_visible()
    choose(page, "Text", "was")
    page.get_by_text("Day first").click()
    expect(page.get_by_text("other columns")).to_be_visible()
    choose(page, "Author", "wer")
    expect(page.get_by_text("other columns")).to_be_hidden()
    page.get_by_text("Replace names with pseudonyms").click()
    expect(page.get_by_text("authors were given pseudonyms")).to_be_visible()
    press_import(page)
    [stream] = load_streams(project)
    question, answer = stream.messages
    assert question.time == "2024-02-01T00:00:00"
    assert answer.text == f"{question.author}: retry."
    assert "Ada" not in repr(stream)


def test_a_bad_file_changes_nothing_and_pasted_text_imports(project, serve, visit):
    page = visit(serve(project))
    good = '{"stream": "a", "id": "1", "text": "Hi"}\n'
    upload_bytes(page, "![x](y).jsonl", (good + '{"stream": "b", "id": "1"}\n').encode())
    expect(page.get_by_text("![x](y).jsonl, line 2")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Import$"))).to_be_hidden()
    page.get_by_text("Paste", exact=True).click()
    page.get_by_role("textbox", name="A chat").fill("It fails.\n\nRetry.")
    page.get_by_role("button", name="Preview").click()
    press_import(page)
    [stream] = load_streams(project)
    assert [message.text for message in stream.messages] == ["It fails.", "Retry."]


def test_a_large_upload_is_asked_about_previewed_and_stored(project, serve, visit):
    rows = (f"Ada,Post {n} {'of many ' * 10},01/02/2024\n" for n in range(3_000))
    page = visit(serve(project))
    upload_bytes(page, "large.csv", ("author,text,date\n" + "".join(rows)).encode())
    page.get_by_text("Month first", exact=True).click()
    expect(page.get_by_text("Read 3,000 messages")).to_be_visible()
    press_import(page)
    [stream] = load_streams(project)
    assert (len(stream.messages), stream.messages[0].time) == (3_000, "2024-01-02T00:00:00")


def test_an_import_goes_on_when_its_page_is_left(project, serve, visit):
    rows = (f"Ada,Post {n} {'of many ' * 10},{n // 100}\n" for n in range(20_000))
    page = visit(serve(project))
    upload_bytes(page, "large.csv", ("author,text,thread\n" + "".join(rows)).encode())
    page.get_by_role("button", name=re.compile("Import$")).click()
    page.wait_for_function("document.body.innerText.includes('Storing')")
    page.get_by_role("link", name="Project").click()
    expect(page.get_by_role("heading", name="Project", exact=True)).to_be_visible()
    page.get_by_role("link", name="Streams").click()
    expect(page.get_by_text("New messages: 20,000")).to_be_visible()
    assert len(list(load_streams(project))) == 200


def add_case(page, *names):
    upload(page, [next(CASES.glob(f"*/{x}")) for x in names])


def test_each_table_gets_its_own_sheet_header_and_columns(project, serve, visit):
    page = visit(serve(project))
    add_case(page, "key-sheet.xlsx", "no-header.csv", "semicolons.csv", "day-and-hour.xlsx")
    texts = {
        "key-sheet.xlsx": "What was said",
        "day-and-hour.xlsx": "What was said",
        "no-header.csv": "Column 3: My printer will not connect since the up",
        "semicolons.csv": "Wortlaut",
    }
    for name, column in texts.items():
        expect(page.get_by_text(f"{name}: no column looks like")).to_be_visible()
        expect(page.get_by_text("--")).to_have_count(0)
        choose(page, "Text", column)
    expect(page.get_by_text("Read 13 messages")).to_be_visible()
    choose(page, "File", "key-sheet.xlsx")
    choose(page, "Sheet", "About")
    expect(page.get_by_text("Read 13 messages")).to_be_visible()
    expect(page.get_by_text("text = Description")).to_be_visible()
    choose(page, "Header", "None")
    expect(page.get_by_text("key-sheet.xlsx: no column looks like")).to_be_visible()
    choose(page, "Text", "Column 2: Description")
    expect(page.get_by_text("Read 14 messages")).to_be_visible()
    press_import(page)
    times = {s.id: s.messages[-1].time for s in load_streams(project)}
    assert times["day-and-hour"] == times["no-header"] == "2024-04-14T14:05:00"


def test_tables_below_a_cover_a_title_or_a_header_like_row(project, serve, visit):
    page = visit(serve(project))
    names = "first-row-like-header.csv", "cover-sheet.xlsx", "title-row.xlsx"
    add_case(page, *names)
    for name in names[:2]:  # The third has the second's header.
        expect(page.get_by_text(f"{name}: no column looks like")).to_be_visible()
        choose(page, "Text", "What was said")
    expect(page.get_by_text("Read 9 messages")).to_be_visible()
    press_import(page)
    # The two workbooks hold the same messages, so they are one stream.
    assert [len(stream.messages) for stream in load_streams(project)] == [3, 3]


def test_a_row_for_each_sentence(project, serve, visit):
    page = visit(serve(project))
    upload_bytes(page, "coded.csv", b"id,text,act\n1,Hi.,Greet\n1,Why?,Ask\n")
    choose(page, "Code columns", "act")
    page.keyboard.press("Escape")
    choose(page, "“act” codes", "The row, as a sentence")
    expect(page.get_by_text("Read 1 message,")).to_be_visible()
    press_import(page)
    [stream] = load_streams(project)
    codes = {(x.start, x.end): answer.value for x, answer in stream.messages[0].codes.items()}
    assert codes == {(0, 3): ("Greet",), (4, 8): ("Ask",)}


def test_a_column_for_each_coder_then_a_longer_export_and_its_undoing(project, serve, visit):
    page = visit(serve(project))
    table = "time,text,First,Second\n2024-01-01 09:00,Why?,Ask,Ask;Moan\n"
    upload_bytes(page, "coded.csv", table.encode())
    for column, coder in {"First": "Cy", "Second": "Dee"}.items():
        choose(page, "Code columns", column)
        page.keyboard.press("Escape")
        for label, value in {"Scheme": "act", "Coder": coder}.items():
            page.get_by_role("textbox", name=f"{label} of “{column}”").fill(value)
            page.keyboard.press("Enter")
            settled(page)
    expect(page.get_by_text("codes of the scheme 'act' (2; Ask, Moan)")).to_be_visible()
    press_import(page)
    [stream] = load_streams(project)
    given = {x: [a.value for a in y.codes.values()] for x, y in stream.messages[0].by.items()}
    assert given == {"Cy": [("Ask",)], "Dee": [("Ask", "Moan")]}

    upload_bytes(page, "coded.csv", f"{table}2024-01-01 09:05,So.,,\n".encode())
    expect(page.get_by_text("Streams that extend stored ones: 1")).to_be_visible()
    choose(page, "Stream “coded”", "Is a new stream")
    expect(page.get_by_text("Streams that extend stored ones: 0")).to_be_visible()
    press_import(page)
    assert len(list(load_streams(project))) == 2
    page.get_by_role("button", name="Undo the last import").click()
    page.get_by_role("button", name="Undo it").click()
    expect(page.get_by_text("New messages")).to_be_hidden()
    assert len(list(load_streams(project))) == 1


def test_private_channels_are_offered_and_pseudonyms_stay_on(project, serve, visit):
    page = visit(serve(project))
    add_case(page, "slack-dms.zip")
    expect(page.get_by_text("Left out: private messages")).to_be_visible()
    page.get_by_text("Include what is private").click()
    expect(page.get_by_text("Read 3 messages")).to_be_visible()
    page.get_by_text("Replace names with pseudonyms").click()
    expect(page.get_by_text("authors were given pseudonyms")).to_be_visible()
    press_import(page)
    upload_bytes(page, "chat.txt", b"Cy: Ask Priya about it.\nDee: Or ada.")
    expect(page.get_by_text("may be names remain (1; Priya)")).to_be_visible()
    choose(page, "More names to replace", "Priya")
    page.keyboard.press("Escape")
    expect(page.get_by_text("may be names remain")).to_be_hidden()
    press_import(page)
    assert not re.search("Priya|[Aa]da\\b|Dee", repr(list(load_streams(project))))


@pytest.mark.parametrize("rows", [2, 1_500], ids=["in the server", "apart"])
def test_a_click_too_late_to_stop_an_import_does_not_hide_it(project, serve, visit, rows):
    add_streams(project, [stream_of("Hello.")])
    table = "author,text\n" + "".join(f"Ada,Post {n} {'of many ' * 20}\n" for n in range(rows))
    page = visit(serve(project))
    page.get_by_role("link", name="Streams").click()
    page.get_by_role("button", name="Add streams").click()
    upload_bytes(page, "late.csv", table.encode())
    expect(page.get_by_text(f"Read {rows:,} messages")).to_be_visible()
    with project.database.writing():  # The import waits here for its last step.
        page.get_by_role("button", name=re.compile("Import$")).click()
        expect(page.get_by_text("Storing stream 1 of 1")).to_be_visible()
        page.get_by_role("button", name="Done adding").click()
        expect(page.get_by_role("button", name="Add streams")).to_be_visible()
    page.get_by_role("button", name="Add streams").click()
    expect(page.get_by_text(f"New messages: {rows:,}")).to_be_visible()
