"""The ranker's array routines, each against the plain way of working out the same thing."""

import gc

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.builders import stream_of
from threadwise import links
from threadwise.links.predictor import LinkQuery
from threadwise.links.ranker.posts import Posts, as_names, stretches
from threadwise.links.ranker.timeline import Timeline
from threadwise.links.ranker.words import TOKEN, Tokens, strongest

TEXTS = [
    "mira: it's /dev/sdb1, it's there",
    "",
    " \n",
    "请问 usb驱动？",
    "a\u00a0b\x1cc \ud83d",
    "!",
]


@pytest.mark.parametrize("kinds", [0, 1, 5, 300])
def test_a_timeline_finds_and_counts_rows(kinds):
    random = np.random.default_rng(kinds)
    keys = random.integers(-1, kinds, 200)
    asked = random.integers(-2, kinds + 70, 2_000)
    start, stop = np.sort(random.integers(0, len(keys) + 1, (2, len(asked))), axis=0)
    timeline = Timeline(keys)
    found = timeline.before(asked, start), timeline.after(asked, start)
    counts = timeline.count(asked, start, stop)
    for key, a, b, before, after, count in zip(asked, start, stop, *found, counts, strict=True):
        rows = np.flatnonzero((keys == key) & (keys >= 0))
        assert before == max(rows[rows < a], default=-1)
        assert after == min(rows[rows > a], default=-1)
        assert count == sum((a <= rows) & (rows < b))


@pytest.mark.parametrize("texts", [TEXTS, [""]])
def test_tokens_are_what_the_pattern_finds_in_each_text(texts):
    tokens = Tokens(texts)
    found = [[tokens.types[k] for k in tokens.kinds[tokens.rows == n]] for n in range(len(texts))]
    assert found == list(map(TOKEN.findall, texts))


def test_names_are_parted_by_some_punctuation_and_lose_the_rest():
    assert as_names("@j.r_åberg:小明，bo’s \ud83d") == ["jråberg", "小明", "bo", "s", "\ud83d"]


def test_the_strongest_far_columns_come_first_and_ties_go_to_the_earliest():
    matrix = np.zeros((6, 6), np.float32)
    matrix[5, :5], matrix[3, 0] = [1, 2, 2, 1, 9], 1
    assert strongest(csr_array(matrix), 3, 1)[3:].tolist() == [[0, -1, -1], [-1] * 3, [1, 2, 0]]


def test_prediction_scores_the_features_as_training_does():
    model = links.load()
    stream = stream_of(*({"text": x, "author": f"mira{n % 3}"} for n, x in enumerate(TEXTS * 9)))
    batch = list(stretches(LinkQuery(stream, range(len(stream.messages)))))
    ranking = model.rank(Posts(batch, model.lexicon, text_only=False), informed=False)
    inputs = ranking.inputs(list(model.importance), np.arange(len(ranking.parent)))
    scores = model.passes[-1][-1].scores(inputs, ranking.parent >= 0)
    assert ranking.scores[-1] == pytest.approx(scores, abs=1e-3)


def test_predicting_leaves_the_garbage_collector_as_it_was():
    before = gc.get_threshold()
    links.load().predict(stream_of("Why?", "Because."))
    assert gc.get_threshold() == before
