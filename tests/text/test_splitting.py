from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.stream import Span
from threadwise.text import regions, split_phrases, split_sentences, with_sentences

OUTLOOK = "From: Ann\nSent: Monday\nTo: Bo\n\nIt fails. Why?"
WRAPPED = "I installed the new driver yesterday and ever since then the\nscreen stays black."
FENCED = "```py\nx = 1. Y = 2\n\n> not a quote\n```"


def sentences(text):
    return [text[span.start : span.end] for span in split_sentences(text)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It broke 😀. Use e.g. v1.2 now.", ["It broke 😀.", "Use e.g. v1.2 now."]),
        (f"Hi,\n{WRAPPED} Why?", ["Hi,", WRAPPED, "Why?"]),
        ("Steps:\n1. Open it\n2. Close it", ["Steps:", "1. Open it", "2. Close it"]),
        (f"Run this:\n{FENCED}\nDone.", ["Run this:", FENCED, "Done."]),
        ("Try\nif (a) {\n  go\n\n}\nIt helps.", ["Try", "if (a) {\n  go\n\n}", "It helps."]),
        ("I ran\n> x <- f(1)\nand it hung.", ["I ran", "> x <- f(1)", "and it hung."]),
        ("On 1 May, Ann\n<a@b.org> wrote:\n> Why?\n\nNo idea.\n> How?\nSo.", ["No idea.", "So."]),
        ("a@b.org (Ann) writes:\n: Why?\n: How?\n\nReboot.", ["Reboot."]),
        ("Reboot.\n\n1 мая Анна пишет:\n> Почему?", ["Reboot."]),
        ('[quote="ann"]\nWhy?\n[/quote]\nReboot.', ["Reboot."]),
        (f"Reboot.\n\n{'_' * 32}\n{OUTLOOK}", ["Reboot."]),
        (OUTLOOK, ["It fails.", "Why?"]),
        ("Reboot.\n\n在 3月4日，Ann 写道：\n> Why?", ["Reboot."]),
        ("It sent\nFrom: a@b.org\nDate: Monday\nWhy?", ["It sent", "Why?"]),
        (f"My answers are inline.\n\n{OUTLOOK}", ["My answers are inline.", "It fails.", "Why?"]),
        ("I use R. It fails.Then I ask J. Doe.", ["I use R.", "It fails.", "Then I ask J. Doe."]),
        ("Reboot.\n-- \nAnn Lee\nHelp desk", ["Reboot."]),
        ("Reboot.\n\nSent from my phone", ["Reboot."]),
        ("| a | b |\n| 1 | 2 |", ["| a | b |", "| 1 | 2 |"]),
        ("> 5 GB is too much", ["> 5 GB is too much"]),
        (":)", [":)"]),
        (" \n ", []),
    ],
)
def test_sentences_are_the_writers_own_words(text, expected, newline):
    assert sentences(text.replace("\n", newline)) == [x.replace("\n", newline) for x in expected]


def test_regions_name_what_was_set_apart():
    text = "Ann wrote:\n> Why?\n\nRun\n```\nls\n```\n-- \nBo"
    assert [(r.kind, text[r.start : r.end]) for r in regions(text)] == [
        ("quote", "Ann wrote:\n> Why?"),
        ("code", "```\nls\n```"),
        ("signature", "-- \nBo"),
    ]


@pytest.mark.parametrize("before", ["Then run ", "Run:", "Not ```ls``` but ", ""])
@pytest.mark.parametrize("after", [" See the wiki.", "\nSee the wiki.", ""])
def test_a_chats_block_of_code_may_open_and_close_within_a_line(before, after):
    block = "```ipconfig /flushdns\nnetsh winsock reset```"
    expected = [part.strip() for part in (before, block, after) if part]
    assert sentences(before + block + after) == expected


def test_a_fence_that_is_only_talked_about_opens_no_block():
    assert sentences(f"Type ``` like so:\n{FENCED}") == ["Type ``` like so:", FENCED]


def test_a_long_text_under_two_dashes_is_no_signature():
    assert len(sentences("Intro\n--\n" + "A real point.\n" * 20)) == 21


PIECES = ["\n", "\r\n", " ", "> ", "```", "-- ", "A b. ", "😀", "\ud83d", "x();", "é, but ", "\x1c"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join))
def test_spans_are_ordered_trimmed_and_outside_quotes(text):
    spans = split_sentences(text)
    phrases = [phrase for span in spans for phrase in split_phrases(text, span)]
    apart = [region for region in regions(text) if region.kind != "code"]
    for units in (spans, phrases):
        assert all(text[s.start : s.end] == text[s.start : s.end].strip() != "" for s in units)
        ordered = sorted([*units, *apart], key=lambda span: span.start)
        assert all(left.end <= right.start for left, right in pairwise(ordered))


def test_phrases_break_at_clauses_and_keep_the_label():
    text = "Hi, the build fails on Linux, but it works when I use clang."
    phrases = split_phrases(text, Span(0, len(text), "PROBLEM"))
    assert [text[p.start : p.end] for p in phrases] == [
        "Hi, the build fails on Linux,",
        "but it works",
        "when I use clang.",
    ]
    assert {phrase.label for phrase in phrases} == {"PROBLEM"}


def test_given_boundaries_are_kept_and_notices_get_none():
    given_span = (Span(0, 3, "PROBLEM"),)
    stream = stream_of(
        {"text": "One. Two.", "sentences": given_span}, {"text": "joined", "notice": True}, "Hello."
    )
    assert [m.sentences for m in with_sentences(stream).messages] == [given_span, (), (Span(0, 6),)]


def test_boundaries_resemble_those_that_the_models_learn_from(corpora):
    streams = formats.read(corpora / "support-threads/dev.jsonl.gz")
    found = [
        Span(span.start, span.end) in own
        for stream in streams
        for message in stream.messages
        for own in [split_sentences(message.text)]
        for span in message.sentences
    ]
    assert sum(found) / len(found) > 0.8


def test_no_sentence_is_lost_where_a_long_line_is_read_in_windows():
    assert sentences("打印机坏了。" * 2000) == ["打印机坏了。"] * 2000
