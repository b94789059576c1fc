import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise import links
from threadwise.evaluation.wang_study import study
from threadwise.links.wang import grid
from threadwise.metrics.scores import score_links, scored_links

TEXTS = ("x y", "a b", "c d", "a c", "b x", "d y")  # Cosines of 1/2 at 3-1, 3-2, 4-1 and 5-2.


def thread(*parents, texts=TEXTS):
    given = [(), *(p if p is None else tuple(map(str, p)) for p in parents)]
    return stream_of(*({"text": t, "parents": p} for t, p in zip(texts, given, strict=True)))


SIMILAR = thread([0], [0], [1, 2], [1], [2])
FLAT = thread([0], [0], [0], [0], [0])


@given(
    st.sampled_from(links.PAPER_METHODS),
    st.lists(st.text("abcd ", max_size=9), min_size=7, max_size=7),
)
def test_the_grid_counts_what_each_setting_predicts(method, texts):
    stream = thread([0], None, [1, 2], [], [2], [0, 5], texts=texts)
    table = grid(method, [stream])
    for setting, row in list(zip(table.settings, table.counts[0], strict=True))[::11]:
        counts = score_links(scored_links(stream), links.links_of(setting.predict(stream))).pooled
        assert list(row) == [counts.correct, counts.gold, counts.predicted]


def test_fitting_finds_a_setting_that_fits():
    assert links.fit("similarity", [SIMILAR]).threshold < 0.5
    assert links.fit("similarity", [FLAT]).threshold >= 0.5
    assert links.fit("fixed-window", [SIMILAR]).window == 4


def test_a_thread_is_scored_with_the_setting_that_the_others_chose():
    result = study([SIMILAR, FLAT])
    held_out = {score.method: score.f for score in result.held_out}
    best = {score.method: score.f for score in result.best}
    assert held_out["similarity"] == pytest.approx(4 / 11)  # Each gets 2 right, of 5 and 6 links.
    assert best["similarity"] == pytest.approx((1 + 4 / 11) / 2)
    assert held_out["previous"] == pytest.approx((4 / 11 + 1 / 5) / 2)


def test_scores_are_grouped_by_length():
    short = thread([0], texts=["word " * 100, "word " * 120])
    result = study([FLAT, short])
    assert [(g.length, g.f) for g in result.by_thread_length if g.method == "previous"] == [
        ("2-5", 1),
        ("6-13", 0.2),
    ]
    assert [(g.length, g.f) for g in result.by_message_length if g.method == "previous"] == [
        ("up to 40", 0.2),
        ("86-120", 1),
    ]


def test_one_thread_has_curves_but_nothing_held_out():
    result = study([SIMILAR])
    assert {score.method for score in result.curves} == set(links.PAPER_METHODS)
    assert result.held_out == []
