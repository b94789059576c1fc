import gzip

from playwright.sync_api import expect

from threadwise.store.streams import load_streams

TABLE = "wer,was,date\nAda Löwe,It fails.,01/02/2024\nBen,Ada: retry.,02/02/2024\n"


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )


def choose(page, field, column):
    page.get_by_role("combobox", name=field).click()
    page.get_by_role("option", name=column, exact=True).click()


def press_import(page):
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("New messages")).to_be_visible()


def test_a_table_is_mapped_dated_disguised_and_imported(project, serve, visit):
    page = visit(serve(project))
    upload(page, "forum.csv.gz", gzip.compress(TABLE.encode()))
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
    upload(page, "![x](y).jsonl", (good + '{"stream": "b", "id": "1"}\n').encode())
    expect(page.get_by_text("![x](y).jsonl, line 2")).to_be_visible()
    expect(page.get_by_role("button", name="Import")).to_be_hidden()
    page.get_by_text("Paste", exact=True).click()
    page.get_by_role("textbox", name="A chat").fill("It fails.\n\nRetry.")
    page.get_by_role("button", name="Preview").click()
    press_import(page)
    [stream] = load_streams(project)
    assert [message.text for message in stream.messages] == ["It fails.", "Retry."]
