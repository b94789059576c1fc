import pytest

from threadwise.domain.labels import RICH, THREE
from threadwise.domain.layers import GOLD, answers_in
from threadwise.domain.stream import Annotation, Message, Span


def gold_of(message, labels=THREE):
    return answers_in(message, GOLD, labels)


def voted(*votes, **fields):
    return Message("m", "text", by=dict(zip("ABC", votes, strict=False)), **fields)


def labelled(label, **fields):
    return Annotation(sentences=(Span(0, 4, label, **fields),))


@pytest.mark.parametrize(
    ("votes", "verdict", "gold"),
    [
        ([], None, ("reference",)),
        ([None], None, ("reference",)),
        ([()], None, ()),
        ([("a", "b"), ("b", "a"), None], None, ("a", "b")),
        ([("a",), ("a",), ("b",)], None, None),
        ([("a",), ("b",)], ("c",), ("c",)),
        ([("a",), ("a",)], (), ()),
    ],
)
def test_verdict_then_unanimity_then_reference(votes, verdict, gold):
    message = voted(
        *map(Annotation, votes), parents=("reference",), adjudicated=Annotation(verdict)
    )
    assert gold_of(message).parents == gold


def test_labels_agree_at_the_level_that_the_project_shows():
    votes = labelled("PROBLEM_QUERY"), labelled("PROBLEM_FOLLOWUP")
    message = voted(*votes, sentences=(Span(0, 4, "IGNORE"),))
    assert gold_of(message, THREE).sentences == (Span(0, 4, "PROBLEM"),)
    assert gold_of(message, RICH).sentences == ()


def test_one_blind_decision_makes_gold_blind():
    assisted = labelled("PROBLEM", assisted=True)
    assert gold_of(voted(assisted, sentences=(Span(0, 4),))).sentences[0].assisted
    both = voted(assisted, labelled("PROBLEM"), sentences=(Span(0, 4),))
    assert not gold_of(both).sentences[0].assisted


def test_a_new_phrase_hides_only_the_files_phrases_that_it_overlaps():
    first, second, mine = Span(0, 1, "PROBLEM"), Span(2, 4, "PROBLEM"), Span(3, 4, "RESOLUTION")
    message = voted(Annotation(phrases=(mine,)), phrases=(first, second))
    assert gold_of(message).phrases == (first, mine)
    disputed = voted(Annotation(phrases=(mine,)), Annotation(phrases=(second,)), phrases=(first,))
    assert gold_of(disputed).phrases == (first,)
