import io

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.stream import Annotation, Span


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


def test_a_projects_key_keeps_pseudonyms_between_imports(tmp_path):
    ada, ben = ({"author": name, "text": "Hi"} for name in ("Ada", "Ben"))
    [first] = disguised(stream_of(ada), key=formats.pseudonym_key(tmp_path))
    [later] = disguised(stream_of(ben, ada), key=formats.pseudonym_key(tmp_path))
    [elsewhere] = disguised(stream_of(ada), key=b"another")
    assert first.messages[0].author == later.messages[1].author != elsewhere.messages[0].author


def test_no_address_of_a_mail_archive_is_left(shared):
    streams = formats.read(shared / "formats/mbox", formats.ReadOptions(pseudonyms=True))
    everything = repr(list(streams))
    assert "user1" in everything
    assert not [x for x in ("Grunwald", "Andy", "@example.org", "@example.com") if x in everything]


def test_a_shared_first_name_means_whoever_spoke_last():
    posts = [("Sam Roe", "A"), ("Ada", "Thanks Sam"), ("Sam Poe", "B"), ("Ada", "Thanks Sam")]
    assert texts(*posts)[1::2] == ["Thanks user1", "Thanks user3"]
