from threadwise.solutions.card import Card, Passage
from threadwise.web.solutions.cards import PROBLEM_SHOWN, CardView


def folded(sentences, code_at=None):
    problem = (Passage(f"Line {n}", "1", n, n + 1, code=n == code_at) for n in range(sentences))
    return CardView(Card("s", "1", "Title", problem=tuple(problem))).html()


def test_a_single_sentence_is_not_folded_away():
    assert "extra" not in folded(PROBLEM_SHOWN + 1)
    assert "Show 2 more" in folded(PROBLEM_SHOWN + 2)


def test_code_stays_with_the_sentence_that_introduces_it():
    assert "Show 3 more" in folded(PROBLEM_SHOWN + 4, code_at=PROBLEM_SHOWN)
