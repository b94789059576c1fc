from math import log, sqrt

import pytest

from tests.builders import stream_of
from threadwise import links
from threadwise.links import wang
from threadwise.links.wang import WangMethod

# Every term is in two messages of two terms, so all weights are equal and a cosine is 0 or 1/2:
# W links 3-1 (a), 4-1 (b), 3-2 (c) and 5-2 (d). The root shares x with 4 and y with 5.
THREAD = stream_of("x y", "a b", "c d", "a c", "b x", "d y")


def parents(predictor, stream=THREAD, **options):
    return [suggestion.parents for suggestion in predictor.predict(stream, **options)]


def test_term_weights_follow_the_okapi_formula():
    vectors = wang.term_vectors(("cat cat dog", "Dog", "cats bird")).toarray()
    cat = 2 / (2 + 0.5 + 1.5 * 3 / 2) * log(3 / 1)
    dog = 1 / (1 + 0.5 + 1.5 * 3 / 2) * log(3 / 2)
    assert vectors[0] @ vectors[1] == pytest.approx(dog / sqrt(cat**2 + dog**2))
    assert vectors[0] @ vectors[2] == 0  # Terms are not stemmed.


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (("previous",), [(1,), (2,), (3,), (4,)]),
        (("similarity", 0.4), [(0,), (1, 2), (1,), (2,)]),
        (("similarity", 0.6), [(0,), (0,), (0,), (0,)]),
        (("fixed-window", 0.4, 2), [(0,), (2,), (0,), (0,)]),
        (("fixed-window", 0.4, 3), [(0,), (1, 2), (0,), (0,)]),
        (("dynamic-window", 0.4, 0.6), [(0,), (1, 2), (0,), (0,)]),  # Distance < 0.6 * 5.
        (("dynamic-window", 0.4, 0.61), [(0,), (1, 2), (1,), (2,)]),
        (("time-distance", 0.2), [(0,), (1, 2), (0,), (0,)]),  # 1/2 and 1/4 pass; 1/6 does not.
        (("time-distance", 0.3), [(0,), (2,), (0,), (0,)]),
    ],
)
def test_each_method_gives_the_links_worked_out_by_hand(settings, expected):
    assert parents(WangMethod(*settings)) == [(), (0,), *expected]


def test_a_notice_starts_a_conversation_and_is_nobodys_parent():
    stream = stream_of("a", {"text": "b has joined", "notice": True}, "c")
    assert parents(links.load("previous"), stream) == [(), (), (0,)]


def test_small_blocks_give_the_same_links(monkeypatch):
    whole = parents(WangMethod("similarity", 0.4))
    monkeypatch.setattr(wang, "CELLS_AT_ONCE", 1)
    assert parents(WangMethod("similarity", 0.4)) == whole
