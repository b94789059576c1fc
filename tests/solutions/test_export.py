import csv
from io import BytesIO, StringIO

import msgspec
from markdown_it import MarkdownIt

from threadwise.solutions.card import Card, Outcome, Passage, RankedReply
from threadwise.solutions.export import FORMATS

MARKUP = "![x](x.png) <img src=x> *a* `b` # 1. [c]"
CARD = Card(
    "s",
    "1",
    "=1+1",
    Outcome.SOLVED,
    problem=(Passage(MARKUP, "1", 0, 1), Passage("1. é\n- two", "1", 2, 3)),
    resolution=(
        Passage("Wait.", "2", 0, 5),
        Passage("```sh\nls\n\n``` <b>\n```", "3", 0, 9, code=True),
    ),
    failed=(Passage("Reboot.", "2", 6, 13),),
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
    assert f"<li>{MARKUP.replace('<', '&lt;').replace('>', '&gt;')}</li>" in html
    assert "<li>1. é - two</li>" in html
    assert "<ol>\n<li>Wait.</li>\n<li>\n<pre><code>ls\n\n``` &lt;b&gt;\n</code></pre>" in html


def test_a_card_with_no_problem_sentence_still_says_what_was_asked():
    card = Card("s", "1", "Help", opening="打印机无法打印")
    assert card.opening in written("markdown", card) and card.opening in written("csv", card)
