"""Small files with the traits of real exports, each against its right result."""

from pathlib import Path

import pytest

from threadwise import formats
from threadwise.formats import ColumnsError, DateOrderError, ReadOptions
from threadwise.text import with_sentences

CASES = Path(__file__).parent / "cases"
JAMS = ["It jams.", "Which model?", "The X200.", "Update the firmware; that fixes it."]
SAID = [
    "My printer will not connect since the update.",
    "Have you tried reinstalling the driver?",
    "Yes, that fixed it.",
]
FIELDS = {
    "clock": lambda m: m.time and m.time[11:16],
    "thread": lambda m: m.thread,
    "accepted": lambda m: m.extra.get("accepted", False),
}


@pytest.fixture
def case(report):
    def case(name, **options):
        [path] = CASES.glob(f"*/{name}")
        return list(formats.read(path, ReadOptions(**options), report))

    return case


def values(streams, field):
    value = FIELDS.get(field, lambda m: getattr(m, field))
    return [value(message) for stream in streams for message in stream.messages]


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("github-discussion.json", "text", JAMS),
        ("github-discussion.json", "accepted", [False, False, False, True]),
        ("github-graphql-envelope.json", "text", JAMS),
        ("github-timeline", "text", ["It jams.", "Restart."]),
        ("github-reviews", "clock", ["09:00", "09:05"]),
        (
            "slack-shared.zip",
            "text",
            [
                "Anyone seen this?\n\n> The deploy fails with error 13.",
                "New request\n\nMy laptop will not boot.",
                "My screen flickers.",
            ],
        ),
        ("slackdump-thread-replies.json", "thread", [*["1709543520.000100"] * 2, None]),
        ("slack-two-threads.zip", "thread", ["1710407100.000100", "1710407120.000100"] * 4),
        ("slack-mention-first.zip", "text", ["@Guest Gil can you look?", "Restart it"]),
        ("slack-mention-first.zip", "author", ["Ada", "Guest Gil"]),
        ("slack-grid.zip", "text", ["Printer jams, @Ben?", "Restart"]),
        ("slack-grid.zip", "author", ["Ada", "Ben"]),
        ("slack-null-channels", "text", ["It is offline."]),
        (
            "discord-forward.json",
            "text",
            [
                "The deploy fails with error 13.",
                "Problem: My laptop will not boot.",
                "@Ada welcome\n\nTicket\nVPN drops each hour.",
            ],
        ),
        (
            "discord-thread-starter.json",
            "text",
            ["The printer drops off the network every night.", "Turn off deep sleep."],
        ),
        ("discord-thread-starter.json", "notice", [False, False]),
        ("discord.csv", "notice", [False, True, True]),
        ("dot-names", "author", ["Ada", "Ben", "Cy", "Dee"]),
        ("telegram-topics.json", "thread", ["topic 1", "topic 2"] * 2),
        ("telegram-poll.json", "text", ["Printer jams", "Best fix 🙂"]),
        ("mail-irt-address.mbox", "parents", [(), ("a@example.org",)]),
        ("mail-same-name.mbox", "author", ["Sam", "Sam (2)"]),
        ("mail-dmarc.mbox", "author", ["Ada Lin"] * 3),
        ("mail-latin1.eml", "text", ["It doesn’t print – “offline”, costs 5 €."]),
        ("mail-gbk-header.eml", "author", ["王喆"]),
        (
            "mail-flowed.eml",
            "text",
            [
                "The printer on the second floor has been jamming since the last firmware "
                "update and Ben Wright could not open the tray at all.\n>not a quote"
            ],
        ),
        ("mail-apple.emlx", "text", ["It jams."]),
        ("mail-apple.emlx", "author", ["Ada Lin"]),
        ("zoom-name-with-to.txt", "author", ["Mai To Nguyen", "Le Van an Bui"]),
        ("whatsapp-admin-in-name.txt", "author", ["Ada", "Cy Moss school admin", "Ada"]),
        ("kummerfeld-room", "notice", [False, True, True, False, False]),
        ("reddit-rawjson.json", "text", ["Details: model X200.", "Restart.\n\nThen wait."]),
        ("reddit-morechildren.json", "text", ["Restart."]),
        ("whatsapp-de-12h.txt", "clock", ["19:05", "19:10", "09:10", "12:30", "01:10", "06:10"]),
        ("whatsapp-ar.txt", "clock", ["09:05", "14:10"]),
        ("whatsapp-tr.txt", "clock", ["09:05", "14:10"]),
        ("whatsapp-zh-tw.txt", "clock", ["09:05", "14:10", "20:30", "00:15"]),
        ("whatsapp-pt-12h.txt", "clock", ["09:05", "14:10", "20:10"]),
        ("whatsapp-fr-ca.txt", "clock", ["09:05", "14:10", "14:12"]),
        ("hour-only.csv", "clock", ["21:00", "22:00"]),
        ("dates-ist.csv", "author", ["Ada", "Ben"]),
        ("convokit-offsets", "timestamp", [0, 25000, 30000]),
        ("facebook-messenger.json", "author", ["Zoë", "Omar", "Zoë"]),
        (
            "facebook-messenger.json",
            "text",
            ["The printer doesn’t wake up.", "Turn off deep sleep.", "That worked, thanks 👍"],
        ),
        ("mattermost-bulk.jsonl", "clock", ["09:12", "09:13", "10:52"]),
        ("google-chat.json", "author", ["Mira", "Omar", "Mira"]),
        ("google-chat.json", "clock", ["09:12", "15:15", "15:20"]),
        (
            "hn-entities.json",
            "text",
            ["It doesn't wake up.", "Don't use deep sleep.\n\nIt's buggy."],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_messages(case, name, field, expected):
    assert values(case(name), field) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mail-reply-prefixes.mbox", ["Printer"]),
        ("mail-gbk-header.eml", ["印表機離線"]),
        ("slack-unflagged-names.zip", ["質問-büro"]),
        ("mattermost-bulk.jsonl", ["help"]),
        ("bugzilla-two-bugs.json", ["11", "12"]),
    ],
)
def test_streams(case, name, expected):
    assert [stream.title or stream.id for stream in case(name)] == expected


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("discourse-mega.json", "has 2 of 12,000"),
        ("dates-ist.csv", "times in IST"),
        ("molweni-relations.json", "Left out: entries of the list 'relations'"),
    ],
)
def test_the_summary_says_what_is_missing(case, report, name, said):
    case(name)
    assert said in " ".join(report.remarks())


NOT_DETECTED = pytest.mark.xfail(reason="chardet rules out UTF-8 at one bad byte", strict=True)


@pytest.mark.parametrize("encoding", ["utf-8", pytest.param(None, marks=NOT_DETECTED)])
@pytest.mark.parametrize(
    ("name", "first", "spoilt", "line"),
    [
        ("utf8-one-latin1-line.log", "café closes at five", "d\ufffdj\ufffd vu", 31),
        ("utf8-onebad.csv", "It doesn’t print – café", "cut \ufffd", 4),
    ],
)
def test_one_bad_line_spoils_no_other(case, report, encoding, name, first, spoilt, line):
    texts = values(case(name, encoding=encoding), "text")
    assert (texts[0], [text for text in texts if "\ufffd" in text]) == (first, [spoilt])
    assert f"{name}, line {line}" in " ".join(report.remarks())


def test_a_later_zoom_reply_names_only_its_thread(case):
    [chat] = case("zoom-reply-to-reply.txt")
    assert chat.links == {1: (0,)}
    assert chat.threads == {chat.messages[0].id: [0, 1, 2]}


def test_a_year_that_may_come_first_is_asked_for(case):
    with pytest.raises(DateOrderError, match="year first or last"):
        case("two-digit-year-first.csv")
    [stream] = case("two-digit-year-first.csv", date_order="year-first")
    assert stream.messages[1].time == "2024-03-16T10:00:00"


@pytest.mark.parametrize(
    ("name", "public", "everything"),
    [
        ("slack-dms.zip", ["Printer jams"], 3),
        ("discourse-whisper.json", ["It jams.", "Clean the rollers."], 4),
        ("telegram-account.json", ["The printer jams."], 3),
        ("xlsx-hidden.xlsx", ["The printer jams."], 2),
        ("zoom-de.txt", ["Der Drucker klemmt auf jeder Seite", "Neu starten"], 3),
    ],
)
def test_private_parts_stay_out_unless_asked_for(case, report, name, public, everything):
    assert values(case(name), "text") == public
    assert "--private reads them" in " ".join(report.remarks())
    assert "--" not in " ".join(report.remarks(advice=False))
    assert len(values(case(name, private=True), "text")) == everything


@pytest.mark.parametrize(
    ("name", "offered", "text"),
    [
        ("cover-sheet.xlsx", "Said by, Logged on, What was said", "What was said"),
        ("key-sheet.xlsx", "Said by, Logged on, What was said", "What was said"),
        ("title-row.xlsx", "Said by, Logged on, What was said", "What was said"),
        ("day-and-hour.xlsx", "Said by, Day logged, Hour logged, What was said", "What was said"),
        ("no-header.csv", "Column 1, Column 2, Column 3", "Column 3"),
    ],
)
def test_a_tables_real_columns_are_offered_and_read(case, name, offered, text):
    with pytest.raises(ColumnsError, match=f"The columns are: {offered}.$"):
        case(name)
    streams = case(name, columns={"text": text})
    assert values(streams, "text") == SAID
    assert values(streams, "clock") == ["09:15", "09:40", "14:05"]


@pytest.mark.parametrize(
    ("name", "text", "authors"),
    [
        ("semicolons.csv", "Wortlaut", ["Anna", "Ben"] * 2),
        ("first-row-like-header.csv", "What was said", ["Ann", "Bob", "Cy"]),
    ],
)
def test_cells_are_not_taken_for_a_header(case, name, text, authors):
    with pytest.raises(ColumnsError, match=f"{text}.$"):
        case(name)
    assert values(case(name, columns={"text": text}), "author") == authors


def sentences(streams):
    [stream] = map(with_sentences, streams)
    message = stream.messages[len(stream.messages) > 1]
    return [message.text[span.start : span.end] for span in message.sentences]


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("dotted-names", ["My", "The"]),
        ("dot-slash", ["Run", "Then"]),
        ("url-with-capitals", ["See", "It"]),
        ("abbreviations", ["The", "Okafor"]),
        ("inch-marks", ["My", "I", "The", "Any"]),
        ("stray-apostrophes", ["The", "The", "Press"]),
        ("drive-letter", ["The", "Unplug"]),
        ("double-dots", ["It", "Nothing", "I", "It"]),
        ("inline-list", ["Do", "2.", "3."]),
        ("java-trace", ["It", "Exception", "Any"]),
        ("answer-under-original", ["Hi", "You"]),
        ("pasted-mail-headers", ["My", "But", "How"]),
    ],
)
def test_sentences(case, name, starts):
    assert [sentence.split()[0] for sentence in sentences(case(f"{name}.jsonl"))] == starts


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("quotes/*")))
def test_only_the_reply_is_the_writers_own(case, name):
    [sentence] = sentences(case(name))
    assert "urn off deep sleep" in sentence
