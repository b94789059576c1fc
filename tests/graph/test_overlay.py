from tests.builders import stream_of
from threadwise.domain.item import Answer, Item
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Span
from threadwise.graph.overlay import Difference, differences, overlaid_links


def linked(*parents):
    return stream_of(*({"text": "x", "parents": p and tuple(p)} for p in parents))


def labelled(*labels):
    spans = tuple(Span(n, n + 1, label) for n, label in enumerate(labels))
    return stream_of({"text": "abc", "sentences": spans})


FIRST = linked((), "0", "01", "2", None, "3")
SECOND = linked((), "0", "10", "1", "3", ())


def test_order_of_parents_and_unreviewed_messages_are_no_difference():
    assert differences(FIRST, SECOND) == [
        Difference(3, None, (2,), (1,)),
        Difference(5, None, (3,), ()),
    ]


def test_every_link_of_either_gets_a_side():
    assert list(overlaid_links(FIRST, SECOND)) == [
        (1, 0, "shared"),
        (2, 0, "shared"),
        (2, 1, "shared"),
        (3, 1, "second"),
        (3, 2, "first"),
        (4, 3, "uncompared"),
        (5, 3, "first"),
    ]


def test_labels_differ_as_the_projects_label_set_shows_them():
    first = labelled("PROBLEM_QUERY", "IGNORE", None)
    second = labelled("PROBLEM", "RESOLUTION", "PROBLEM")
    assert differences(first, second) == [Difference(0, "b", "IGNORE", "RESOLUTION")]
    assert [found.sentence for found in differences(first, second, RICH)] == ["a", "b"]


def test_own_codes_differ_whatever_their_order():
    def coded(*names):
        return stream_of({"text": "x", "codes": {Item("message", scheme="act"): Answer(names)}})

    assert differences(coded("Ask", "Tell"), coded("Tell", "Ask")) == []
    assert differences(coded("Ask"), coded()) == [Difference(0, None, "act: Ask", "act: none")]
