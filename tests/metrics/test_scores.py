import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import f1_score, mutual_info_score, precision_recall_fscore_support
from sklearn.metrics.cluster import contingency_matrix

from tests.builders import stream_of
from threadwise import formats
from threadwise.metrics.calibration import calibration_error
from threadwise.metrics.conversations import ConversationCounts, conversation_counts
from threadwise.metrics.counts import Counts
from threadwise.metrics.scores import as_links, f1_of, score, score_links, scored_links


def chained(groups):
    """Links that join each message to the last one of its group."""
    last, links = {}, {}
    for position, group in enumerate(groups):
        links[position] = (last[group],) if group in last else ()
        last[group] = position
    return links


def test_the_published_previous_message_row_is_reproduced(corpora):
    links, threads = Counts(), ConversationCounts()
    for stream in formats.read(corpora / "ubuntu-irc/test.jsonl.gz"):
        previous = chained(n if m.notice else None for n, m in enumerate(stream.messages))
        links += score_links(stream.links, previous).pooled
        threads += conversation_counts(stream.links, previous)
    scores = links.f1, threads.vi, threads.one_to_one, threads.exact_match
    assert [round(100 * score, 1) for score in scores] == [35.0, 66.1, 27.6, 0.0]


def test_a_start_is_a_link_and_only_gold_messages_count():
    gold = {1: (), 2: (0, 1), 3: ()}
    counts = score_links(gold, {0: (), 1: (), 2: (1,), 4: (3,)}).pooled
    assert counts == Counts(correct=2, gold=4, predicted=2)
    assert (counts.precision, counts.recall, counts.f1) == (1, 0.5, 2 / 3)


def test_scores_of_nothing_are_undefined():
    links, threads = score_links({}, {0: ()}).pooled, conversation_counts({}, {0: ()})
    assert links.precision is links.recall is links.f1 is None
    assert threads.vi is threads.one_to_one is threads.exact_match is None
    assert calibration_error([], []) is None


def test_exact_match_leaves_lone_messages_out():
    counts = conversation_counts(chained("aabbbcd"), chained("aabbxcd"))
    assert counts.exact == Counts(correct=1, gold=2, predicted=2)


def test_an_unlabelled_parent_still_joins_its_replies():
    assert conversation_counts({1: (0,), 2: (0,)}, {1: (), 2: (1,)}).exact_match == 1


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=40))
def test_conversation_scores_match_dense_computations_in_both_directions(pairs):
    left, right = zip(*pairs, strict=True)
    table = contingency_matrix(left, right)
    entropies = mutual_info_score(left, left) + mutual_info_score(right, right)
    vi = 1 - (entropies - 2 * mutual_info_score(left, right)) / math.log(len(pairs))
    for counts in (
        conversation_counts(chained(left), chained(right)),
        conversation_counts(chained(right), chained(left)),
    ):
        assert counts.matched == table[linear_sum_assignment(table, maximize=True)].sum()
        assert counts.vi == pytest.approx(vi)


def test_pairing_in_batches_finds_the_best_pairing():
    noise = np.random.default_rng(0).integers(0, 4, (2, 6000))
    left, right = (noise + np.arange(6000) // 30 * 4).tolist()
    table = contingency_matrix(left, right)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    assert conversation_counts(chained(left), chained(right)).matched == best


def test_label_scores_match_scikit_learn_and_skip_unlabelled_items():
    gold, predicted = list("aabbcca"), list("abbbcac")
    scores = score([*gold, None], [*predicted, "a"])
    counts = scores.by_code
    ours = [[getattr(counts[x], name) for x in "abc"] for name in ("precision", "recall", "f1")]
    assert np.allclose(ours, precision_recall_fscore_support(gold, predicted)[:3])
    assert counts["unused"].f1 is None
    assert (scores.confused("b", "b"), scores.items, scores.accuracy) == (2, 7, 4 / 7)


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_weighted_sets_of_codes_match_scikit_learn_however_they_are_pooled(average):
    random = np.random.default_rng(0)
    gold, found = random.random((2, 60, 4)) < [0.6, 0.3, 0.2, 0.1]
    weights = random.random(60)
    first, second = (
        score(*(map(np.flatnonzero, x[part]) for x in (gold, found)), weights=weights[part])
        for part in (slice(25), slice(25, None))
    )
    wanted = pytest.approx(f1_score(gold, found, average=average, sample_weight=weights))
    assert (first + second).f1(average) == wanted
    assert f1_of(first.row(range(4)) + second.row(range(4)), average) == wanted


def test_parents_score_alike_by_id_and_by_position():
    by_id = score(map(as_links, [(), ("a", "b")]), map(as_links, [(), ("b",)]))
    assert by_id.pooled == score_links({1: (), 2: (0, 1)}, {1: (), 2: (1,)}).pooled


def test_the_first_message_is_never_scored_and_notices_are_an_option():
    notice, post = {"text": "joined", "notice": True, "parents": ()}, {"text": "Hi", "parents": ()}
    stream = stream_of(notice, post, notice, post)
    assert list(scored_links(stream)) == [1, 2, 3]
    assert list(scored_links(stream, notices=False)) == [3]


def test_calibration_error_weighs_each_bin_by_its_items():
    error = calibration_error([1.0, 0.9, 0.9, 0.2], [True, True, False, False])
    assert error == pytest.approx((0.8 + 0.2) / 4)
