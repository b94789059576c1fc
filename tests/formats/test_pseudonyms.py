import io
import json
import re
from pathlib import Path

import pytest

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import InputError

CASES = Path(__file__).parent / "cases"


def disguised(*streams, key=None):
    formats.write(streams, file := io.BytesIO())
    file.seek(0)
    return list(formats.read(file, formats.ReadOptions(pseudonyms=True, pseudonym_key=key)))


def texts(*posts):
    [stream] = disguised(stream_of(*({"author": who, "text": text} for who, text in posts)))
    return [message.text for message in stream.messages]


def test_mentions_match_their_authors():
    assert texts(
        ("Ada Löwe", "|trey|: hi. Ask @stranger or ada.l@example.org, +44 20 7946 0958."),
        ("|trey|", "thanks ada! Ada Löwe wrote that Adam knows.\n-- TREY"),
    ) == [
        "user2: hi. Ask @user3 or user4@example.invalid, user5.",
        "thanks user1! user1 wrote that Adam knows.\n-- user2",
    ]


def test_ordinary_words_that_are_also_names_stay():
    assert texts(("Will Smith", "It will do."), ("the", "the: ask Will about the build")) == [
        "It will do.",
        "user2: ask user1 about the build",
    ]


def test_names_in_unspaced_scripts():
    assert texts(("田中", "はい"), ("Ben", "田中さん、ありがとう"))[1] == "user1さん、ありがとう"


def test_spans_notes_and_titles_follow():
    spans = (Span(0, 17, "PROBLEM"), Span(18, 24))
    by = {"A": Annotation(sentences=spans[:1], note="Bartholomew is right")}
    post = {
        "author": "Bartholomew",
        "text": "I am Bartholomew. Hello.",
        "sentences": spans,
        "by": by,
    }
    original = stream_of(
        post | {"extra": {"mail": "b@example.org"}}, id="Bartholomew", title="Bartholomew"
    )
    [stream] = disguised(original)
    [message] = stream.messages
    assert [message.text[s.start : s.end] for s in message.sentences] == ["I am user1.", "Hello."]
    assert message.by["A"].sentences == message.sentences[:1]
    assert "Barth" not in repr(stream)
    assert not message.extra


def test_a_key_keeps_pseudonyms_between_reads():
    ada, ben = ({"author": name, "text": "Hi"} for name in ("Ada", "Ben"))
    [first] = disguised(stream_of(ada), key=b"one")
    [later] = disguised(stream_of(ben, ada), key=b"one")
    [elsewhere] = disguised(stream_of(ada), key=b"another")
    assert first.messages[0].author == later.messages[1].author != elsewhere.messages[0].author


def test_a_pseudonymised_project_stays_so(run, tmp_path):
    project = ["--project", tmp_path / "p"]
    run(
        "import", "-", "--pseudonym-for", "Quilla", *project, input="Mira Holt: Ask Quilla.\nBo: OK"
    )
    run("import", "-", *project, input="Omar: mira holt and quilla know.\nBo: Fine")
    exported = run("export", *project).stdout
    assert not re.search("(?i)mira|holt|omar|quilla", exported)
    first, _, third, _ = map(json.loads, exported.splitlines())
    assert third["text"].startswith(f"{first['author']} and user")
    assert "New messages: 0" in run("import", "-", *project, input=exported).stdout
    assert b"mira" not in (tmp_path / "p/pseudonym-names.key").read_bytes().lower()


@pytest.mark.parametrize("path", sorted(CASES.glob("pseudonyms/*")), ids=lambda path: path.name)
def test_no_authors_name_is_left_in_streams_or_summary(path, report):
    streams = list(formats.read(path, formats.ReadOptions(pseudonyms=True), report))
    assert not re.search(
        "(?i)mira|holt|omar|reyes|jos[eé]|n[uú][nñ]ez", repr([streams, report.remarks()])
    )


@pytest.mark.parametrize(
    "written",
    [
        *("mira_holt", "MiraHolt", "mholt92", "Müller", "mueller", "HOLT"),
        *("07700 900123", "(555) 555-0123", "555-555-0123", "06 12 34 56 78", "030/1234567"),
        *("call me on 5550123", "zorba at example dot org", "zorba[at]example.org"),
        *(
            "https://example.org/u/zorba",
            "twitter.com/zorba",
            "github.com/zorba",
            "C:\\Users\\zorba",
        ),
    ],
)
def test_other_ways_to_name_or_reach_somebody(written):
    [text] = texts(("Mira Holt-Müller", f"so {written} then"))
    assert "user" in text.replace("Users", "")
    assert not re.search(r"(?i)mira|holt|ller|zorba|\d{3}|56", text)


@pytest.mark.parametrize(
    "text",
    [
        "mark the line and look at example.org",
        "On 04.03.2024 09:12 build 10.0.19045.3803 gave 0x80070005 at 192.168.100.200",
        "see github.com/python/cpython and @property",
    ],
)
def test_what_names_nobody_stays(text):
    assert texts(("Mark Hill", text)) == [text]


def test_likely_names_are_listed_and_can_be_added(seen, report):
    chat = "Ada: Priya said the Printer is down since Monday.\nBen: Thanks, Rose!"
    seen(chat, "text", pseudonyms=True)
    assert set(report.likely_names) == {"Priya", "Rose"}
    assert seen(chat, "text", pseudonyms=True, more_names=["priya"])[0].startswith("user3 said")


def test_threads_keep_their_roots():
    [chat] = formats.read(CASES / "private/zoom-de.txt", formats.ReadOptions(pseudonyms=True))
    assert chat.threads == {chat.messages[0].id: [0, 1]}


def test_no_address_of_a_mail_archive_is_left(shared):
    streams = formats.read(shared / "formats/mbox", formats.ReadOptions(pseudonyms=True))
    everything = repr(list(streams))
    assert "user1" in everything
    assert not [x for x in ("Grunwald", "Andy", "@example.org", "@example.com") if x in everything]


def test_a_shared_first_name_means_whoever_spoke_last():
    posts = [("Sam Roe", "A"), ("Ada", "Thanks Sam"), ("Sam Poe", "B"), ("Ada", "Thanks Sam")]
    assert texts(*posts)[1::2] == ["Thanks user1", "Thanks user3"]


@pytest.mark.parametrize(
    ("author", "text", "expected"),
    [
        ("Mira Holt", "Miras Rechner", "user1 Rechner"),
        ("Mira Holt", "#TeamMira2, MiraLaptop, Admiral", "#Teamuser1, user1Laptop, Admiral"),
        ("Zoë Müller", "x.org/?q=Zo%C3%AB+M%C3%BCller", "x.org/?q=user1+user1"),
        ("Иван Петров", "x.org/%D0%98%D0%B2%D0%B0%D0%BD", "x.org/user1"),
        ("Иван Петров", "спроси у Ивана", "спроси у user1"),
        ("王小明", "小明你好", "user1你好"),
        ("Zoë O'Neil", "gitlab.com/zoneil/x", "gitlab.com/user1/x"),
        ("Mark Young", "mark's idea, past the mark", "user1's idea, past the mark"),
        ("@mira:example.org", "mira, see x.org", "user1, see x.org"),
        ("Ada", "It is 555 123 4567", "It is user2"),
        ("Ada", "zed AT example DOT org", "user2@example.invalid"),
    ],
)
def test_other_forms_of_names_and_addresses(author, text, expected):
    assert texts((author, text)) == [expected]


def test_a_nickname_that_is_everybodys_word_is_replaced_only_where_it_addresses():
    talk = [(f"p{n}", "I run Ubuntu or ubuntu") for n in range(20)]
    found = texts(("Ubuntu", "help"), ("p0", "ubuntu: ask away"), *talk)
    assert found[1:3] == ["user1: ask away", "I run Ubuntu or ubuntu"]
    fans = [(f"p{n}", "I like priya") for n in range(40)]
    assert texts(("Priya Shah", "Hi"), *fans)[1] == "I like user1"
    marks = [(f"p{n}", "They mark it, like Mark") for n in range(40)]
    assert texts(("Mark", "Hi"), *marks)[1] == "They mark it, like user1"


def test_who_wrote_only_in_private_is_replaced_too(seen):
    chat = "09:00:00 From Ada to Everyone: ask quentin\n09:00:01 From Quentin to Ada(Privately): x"
    assert seen(chat, "text", pseudonyms=True) == ["ask user2"]


def test_neither_errors_nor_the_summary_quote_cells(load, report):
    load("Export by Priya Shah\nauthor,text\nAda,Hi\n", name="a.csv", pseudonyms=True)
    assert "Priya" not in "".join(report.remarks())
    line = json.dumps({"stream": "a", "id": "1", "text": "Hi", "parents": ["mira@example.org"]})
    with pytest.raises(InputError, match="line 1: the parent '…' is not"):
        load(line, name="a.jsonl", pseudonyms=True)
