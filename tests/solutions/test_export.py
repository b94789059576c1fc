import csv
from dataclasses import replace
from html import escape
from io import BytesIO, StringIO

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from threadwise.solutions.card import Card, Outcome, Quotation, RankedReply
from threadwise.solutions.export import FORMATS

MARKUP = "![x](x.png) <img src=x> *a* `b` # 1. [c]"
CARD = Card(
    "s",
    "1",
    "=1+1",
    Outcome.SOLVED,
    problem=(Quotation(MARKUP, "1", 0, 1), Quotation("1. é\n- two", "1", 2, 3)),
    resolution=(
        Quotation("Wait.", "2", 0, 5),
        Quotation("```sh\nls\n\n``` <b>\n```", "3", 0, 9, code=True),
    ),
    failed=(Quotation("Reboot.", "2", 6, 13),),
    answers=(RankedReply("3", "cy", 0.8), RankedReply("2", "bo", 0.2)),
)


def written(name, card=CARD):
    FORMATS[name].write([card], file := BytesIO())
    return file.getvalue().decode("utf-8-sig")


def test_json_lines_hold_the_whole_card():
    assert msgspec.json.decode(written("jsonl"), type=Card) == CARD


def test_csv_has_a_row_for_each_card_and_no_formulas():
    [row] = csv.DictReader(StringIO(written("csv")))
    assert (row["title"], row["outcome"], row["failed"]) == ("'=1+1", "solved", "Reboot.")
    assert (row["resolution"], row["top_answer"]) == ("Wait.\nls\n\n``` <b>", "ls\n\n``` <b>")


def test_markdown_shows_users_text_as_it_stands():
    html = MarkdownIt().render(written("markdown"))
    assert "<p>![x](x.png) &lt;img src=x&gt; *a* <code>b</code> # 1. [c] 1. é - two</p>" in html
    assert "<pre><code>ls\n\n``` &lt;b&gt;\n</code></pre>" in html


@given(st.text(st.sampled_from("ab1 .)-+=#>*_[]()<!&;|~\\:"), min_size=1).filter(str.strip))
def test_no_sentence_becomes_markup_in_markdown(text):
    card = Card("s", "1", text, problem=(Quotation(text, "1", 0, 1),))
    html = MarkdownIt().render(written("markdown", card))
    shown = escape(" ".join(text.split()))
    assert f"<h2>{shown}</h2>" in html and f"<p>{shown}</p>" in html


def test_the_page_and_every_export_show_the_same_card():
    said = [("bo", "2", "Wait."), ("cy", "3", "Run the updater."), ("cy", "4", "Then restart it.")]
    card = replace(
        CARD,
        problem=tuple(Quotation(f"Symptom {n}.", "1", n, n) for n in range(200)),
        resolution=tuple(Quotation(text, post, 0, 1, who) for who, post, text in said),
        summary="Old firmware.",
        url="https://example.org/t/1",
    )
    for name in FORMATS:
        wanted = ("Symptom 199.", "Then restart it.", "Reboot.", card.summary, card.url)
        assert all(text in written(name, card) for text in wanted)
    [row] = csv.DictReader(StringIO(written("csv", card)))
    assert row["top_answer"] == "Run the updater.\nThen restart it."
    assert "<bdi>cy</bdi><b>Likeliest answer</b>" in written("html", card)
    steps = "*cy, likeliest answer:*\n\n1. Run the updater.\n\n2. Then restart it."
    assert f"*bo:*\n\nWait.\n\n{steps}" in written("markdown", card)


def test_an_unsure_outcome_reads_as_unsure():
    for name in ("html", "markdown"):
        assert "unsure)" not in written(name)
        assert "Solved (unsure)" in written(name, replace(CARD, confidence=0.5))


def test_a_card_with_no_problem_sentence_still_says_what_was_asked():
    card = Card("s", "1", "Help", opening="打印机无法打印")
    assert card.opening in written("markdown", card) and card.opening in written("csv", card)


def test_an_odd_address_cannot_smuggle_an_image_into_markdown():
    for address in ("http://a\x01", "http\u017f://a", "http://a\u202e"):
        for text in (f"{address}![x](http://example.org/x.png)", f"[see]({address}(x))"):
            markdown = written("markdown", Card("s", "1", "Title", opening=text))
            assert "<img" not in MarkdownIt().render(markdown) and f"<{address}" not in markdown
