import pytest

from threadwise.solutions.card import Card, Outcome, Part, Quotation
from threadwise.solutions.html import SHOWN, CardView
from threadwise.solutions.outline import pieces_of, sections_of


def quoted(texts, code_at=None):
    return tuple(Quotation(x, "1", n, n + 1, code=n == code_at) for n, x in enumerate(texts))


def folded(sentences, code_at=None, part="problem"):
    lines = quoted((f"Line {n}" for n in range(sentences)), code_at)
    return CardView(Card("s", "1", "Title", **{part: lines})).html()


def test_a_single_sentence_is_not_folded_away():
    assert "extra" not in folded(SHOWN[Part.PROBLEM] + 1)
    assert "Show 2 more" in folded(SHOWN[Part.PROBLEM] + 2)


def test_code_stays_with_the_sentence_that_introduces_it():
    assert "Show 3 more" in folded(SHOWN[Part.PROBLEM] + 4, code_at=SHOWN[Part.PROBLEM])


def test_the_fix_is_never_folded():
    assert "extra" not in folded(30, part="resolution")


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["The cache is stale.", "Open Settings.", "Then clear it."], [None, 1, 2]),
        (["Restart the spooler.", "It hangs after an update."], [None, None]),
        (["Use of the old API is the cause.", "Install version 4."], [None, None]),
        (["1. Cable out.", "2) Cable in."], [1, 2]),
    ],
)
def test_only_real_steps_are_numbered(texts, numbers):
    [section] = sections_of(Card("s", "1", "Title", Outcome.SOLVED, resolution=quoted(texts)))
    assert [line.number for line in section.lines] == numbers
    assert not any(line.text[0].isdigit() for line in section.lines)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `curl http://a.test` now", [("code", "curl http://a.test")]),
        ("(see https://a.test/x?y=1&z).", [("link", "https://a.test/x?y=1&z")]),
        ("https://a.test/Set_(maths), too", [("link", "https://a.test/Set_(maths)")]),
        ("[https://bank.test](https://other.test)", [("link", "https://other.test")]),
        ("[x](javascript:alert(1)) and a lone ` tick", []),
    ],
)
def test_code_and_addresses_are_set_apart(text, expected):
    assert [piece for piece in pieces_of(text) if piece.kind != "text"] == expected


def test_an_address_cannot_leave_its_link():
    text = 'https://a.test/\'onclick=x" onmouseover="y"><img src=z>'
    html = CardView(Card("s", "1", "Title", problem=quoted([text]))).html()
    assert 'href="https://a.test/&#39;onclick=x" target="_blank" rel="noopener noreferrer' in html
    assert "<img" not in html and 'onmouseover="' not in html


def test_a_suggestion_did_not_work_only_if_a_person_says_so():
    def heading(reviewed):
        failed = (Quotation("Reboot.", "2", 0, 7, reviewed=reviewed),)
        return sections_of(Card("s", "1", "Title", failed=failed))[0].heading

    assert (heading(True), heading(False)) == ("Did not work", "May not have worked")
