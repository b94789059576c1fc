"""Other inputs of the kinds that the cases stand for."""

import io
import json

import openpyxl
import pytest

from threadwise.text import split_sentences

TALK = {
    "cp1252": ["Grüße, das Café ist zu.", "Schön, danke für die Info.", "Señor, ¿qué pasó?"],
    "cp1251": ["Принтер не печатает.", "Перезагрузи его, пожалуйста.", "Спасибо, всё работает."],
    "gbk": ["打印机坏了，怎么办？", "请重新启动一下试试。", "谢谢，已经好了。"],
}


@pytest.mark.parametrize("encoding", TALK)
def test_a_legacy_encoding_is_recognised(seen, encoding):
    talk = TALK[encoding] * 2
    assert seen("".join(f"Ada: {x}\nBen: OK\n" for x in talk).encode(encoding), "text")[::2] == talk


@pytest.mark.parametrize(
    ("opening", "joint", "everyone", "direct"),
    [("Od", "do", "Wszyscy", "(Wiadomość bezpośrednia)"), ("从", "对", "所有人", "（私聊）")],
)
def test_zoom_in_an_unlisted_language(seen, opening, joint, everyone, direct):
    posts = [
        ("Ada Lin", everyone, "Hi"),
        ("Ada Lin", f"Ben{direct}", "Psst"),
        ("Ben", everyone, "Yo"),
    ]
    chat = "".join(f"09:00:00 {opening} {a} {joint} {b}:\n\t{text}\n" for a, b, text in posts)
    assert seen(chat, "author text") == [("Ada Lin", "Hi"), ("Ben", "Yo")]


def test_hidden_rows_and_columns_are_private_but_hidden_ids_still_link(load, report):
    book = openpyxl.Workbook()
    rows = [[1, None, "Why?", "Mira Holt"], [2, 1, "Psst", "Omar"], [3, 1, "So.", "Omar"]]
    for row in (["id", "parent", "text", "name"], *rows):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["D"].hidden = True
    book.active.column_dimensions.group("A", "B", hidden=True)
    book.save(file := io.BytesIO())

    def read(**options):
        [stream] = load(file.getvalue(), name="a.xlsx", **options)
        return [(m.text, m.parents, m.author, *m.extra) for m in stream.messages]

    assert read() == [("Why?", (), None), ("So.", ("1",), None)]
    assert report.left_out.keys() == {"hidden or filtered rows", "hidden columns"}
    assert read(private=True)[1] == ("Psst", ("1",), "Omar")
    assert read(columns={"author": "Name"})[0] == ("Why?", (), "Mira Holt")


@pytest.mark.parametrize(
    "opening",
    [
        "Dari: A <a@example.org>\nDikirim: 3 Juni 2024 09.00\nKepada: B\nSubjek: P",
        "De la: A\nTrimis: luni, 3 iunie 2024 09:00\nCătre: B\nSubiect: P",
        "จาก: A\nส่ง: 3 มิถุนายน 2567 9:00\nถึง: B\nชื่อเรื่อง: P",
        "प्रेषक: A\nभेजा गया: 3 जून 2024 09:00\nप्रति: B\nविषय: P",
        "From: A\n\nSent: Monday\n\nTo: B\n\nSubject: P",
        "Begin forwarded message:\n\nFrom: A\nSubject: P\nDate: 3 June\nTo: B",
        "Am 03.06.2024 um 09:00 schrieb Ada:",
        "On Mon, Jun 3, 2024 at 9:00 AM Ada Lin <\na@example.org> wrote:",
        '在 2024-06-03 09:00:00，"Ada" <a@example.org> 写道：',
        "Odesláno z iPhonu\n\nOn 3 June at 9:00, Ada wrote:",
    ],
)
def test_an_earlier_mail_is_not_the_writers(opening):
    assert len(split_sentences(f"Restart it.\n\n{opening}\n\nIt jams. Please help.")) == 1


@pytest.mark.parametrize(
    "middle",
    [
        "It costs approx. EUR 20 incl. VAT.",
        "See Sect. 4 on std. settings.",
        "Run chmod +x . && ./run.sh now.",
        "Use foo?.Bar here.",
        "TypeError: no 'x'\n    at Object.<anonymous> (/a/b.js:3:1)\n    at /a/c.js:4:2",
        "panic: index out of range\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:8 +0x1d",
    ],
)
def test_one_sentence(middle):
    text = f"It fails.\n{middle}\nWhy?"
    assert [text[x.start : x.end] for x in split_sentences(text)] == ["It fails.", middle, "Why?"]


def test_google_chats_edits_keep_their_place_and_quotes_find_their_original(seen):
    ada = {"creator": {"name": "Ada"}, "text": "Why?"}
    first = [{"created_date": "Monday, June 3, 2024 at 9:00:00 AM UTC"}]
    later = "Monday, June 3, 2024 at {}:00:00 PM UTC".format
    messages = [
        ada | {"message_id": "a", "updated_date": later(5), "previous_message_versions": first},
        {
            "message_id": "b",
            "created_date": later(1),
            "text": "So.",
            "quoted_message_metadata": ada,
        },
    ]
    assert seen({"messages": messages}, "time parents") == [
        ("2024-06-03T09:00:00Z", None),
        ("2024-06-03T13:00:00Z", ("a",)),
    ]


def test_zendesks_audits(seen):
    events = [{"author_id": 3, "body": x, "public": x == "Hi"} for x in ("Hi", "Psst")]
    audit = {"ticket_id": 5, "created_at": "2024-01-01T09:00:00Z", "events": events}
    assert seen({"audits": [audit]}, "time text") == [("2024-01-01T09:00:00Z", "Hi")]


def test_mattermosts_posts_far_below_its_roles(seen):
    post = {"channel": "help", "user": "ada", "message": "Hi", "create_at": 1700000000000}
    roles = [{"type": "role", "role": {"name": "x" * 300}}] * 1000
    lines = [{"type": "version"}, *roles, {"type": "post", "post": post}]
    assert seen("\n".join(map(json.dumps, lines)), "author text") == [("ada", "Hi")]


def test_a_writers_own_labelled_lines_are_no_mail():
    form = "Contact: help@example.org\nWhen: 2024-06-03 09:00\nWhere: Here\nWhat: A jam"
    assert len(split_sentences(f"Hi.\n\n{form}\n\nPlease help.")) == 6


def test_telegrams_private_groups_and_channels_stay_out_of_an_account(seen):
    kinds = ("private_group", "private_channel", "public_supergroup")
    chats = [
        {"id": x, "type": x, "messages": [{"id": 1, "from_id": "a", "text": x}]} for x in kinds
    ]
    assert seen({"about": "", "chats": {"list": chats}}, "text") == ["public_supergroup"]


def test_a_service_desks_internal_comment_stays_out(seen):
    note = {"body": "Psst", "properties": [{"value": {"internal": True}}]}
    issue = {"key": "A-1", "fields": {"summary": "Why?", "comment": {"comments": [note]}}}
    assert seen(issue, "text") == ["Why?"]


def test_a_matrix_sync(load):
    event = {"sender": "@a:x", "origin_server_ts": 1700000000000, "content": {"body": "Hi"}}
    rooms = {id: {"timeline": {"events": [event]}} for id in ("!a", "!b")}
    assert [x.id for x in load({"rooms": {"join": rooms}})] == ["matrix-!a", "matrix-!b"]


def test_direct_rooms_stay_out_of_a_matrix_sync(load, report):
    event = {"sender": "@a:x", "origin_server_ts": 1700000000000, "content": {"body": "Hi"}}
    rooms = {id: {"timeline": {"events": [event]}} for id in ("!a", "!b")}
    account = {"events": [{"type": "m.direct", "content": {"@b:x": ["!b"]}}]}
    streams = load({"rooms": {"join": rooms}, "account_data": account})
    assert ([x.id for x in streams], report.private) == (["matrix-!a"], 1)


def test_a_mattermost_channel_is_private_wherever_its_line_stands(seen):
    post = {"team": "t", "user": "ada", "create_at": 1700000000000}
    lines = [{"post": post | {"channel": x, "message": x}} for x in ("help", "board")]
    lines.append({"channel": {"team": "t", "name": "board", "type": "P"}})
    assert seen("\n".join(map(json.dumps, lines)), "text") == ["help"]


def in_slack(**fields):
    return [{"user": "U1", "ts": "1700000000.000100", "text": "See", **fields}]


def in_matrix(content):
    return [{"type": "poll", "sender": "@a:x", "origin_server_ts": 1, "content": content}]


def in_telegram(**fields):
    return {"messages": [{"id": 1, "from_id": "a", "text": "", **fields}]}


def in_jira(**fields):
    return {"key": "A-1", "fields": {"summary": "See", **fields}}


def poll(say):
    return {"question": say("Lunch"), "answers": [{"id": "1", **say("Soup")}]}


LINK = {"type": "text", "text": "Lunch", "marks": [{"attrs": {"href": "https://x.org/Soup"}}]}
WORDS_BESIDE_THE_TEXT = {
    "a mail in Slack": in_slack(files=[{"subject": "Lunch", "plain_text": "Soup"}]),
    "a snippet in Slack": in_slack(files=[{"preview": "Lunch\nSoup"}]),
    "a footer in Slack": in_slack(attachments=[{"text": "Lunch", "footer": "Soup"}]),
    "a poll in Matrix": in_matrix({"m.poll": poll(lambda x: {"m.text": [{"body": x}]})}),
    "an older poll in Matrix": in_matrix(
        {"org.matrix.msc3381.poll.start": poll(lambda x: {"org.matrix.msc1767.text": x})}
    ),
    "a checklist in Telegram": in_telegram(todo_list={"title": "Lunch", "answers": ["Soup"]}),
    "a place in Telegram": in_telegram(place_name="Lunch", address="Soup"),
    "an environment in Jira": in_jira(description="Lunch", environment="Soup"),
    "a link in Jira": in_jira(description={"type": "doc", "content": [LINK]}),
    "a fold in Jira": in_jira(description={"attrs": {"title": "Lunch"}, "content": ["Soup"]}),
}


@pytest.mark.parametrize("export", WORDS_BESIDE_THE_TEXT.values(), ids=WORDS_BESIDE_THE_TEXT)
def test_words_beside_the_text_are_kept(seen, export):
    [(text, is_notice)] = seen(export, "text notice")
    assert ("Lunch" in text, "Soup" in text, is_notice) == (True, True, False)


@pytest.mark.parametrize("opening", [{"top": {"said": "Why?"}}, {"teaser": "It jams every day."}])
def test_words_around_a_list_of_messages_are_counted(seen, report, opening):
    export = [{"id": "t", "title": "A jam in tray two", **opening, "posts": [{"said": "Retry."}]}]
    assert seen(export, "text", name="x.json", columns={"text": "said"}) == ["Retry."]
    assert list(report.left_out) == ["texts of the objects around the messages"]
