from dataclasses import replace
from random import Random

import numpy as np
import pytest

from tests.builders import stream_of
from threadwise import links
from threadwise.links.ranker import decoding, training
from threadwise.links.ranker.network import CandidateLists, Network, softmax, untrained
from threadwise.links.ranker.training import labelled_stretches

WORDS = ["disk", "sound", "wifi", "screen", "fails", "works", "again", "try", "why", "update"]


def threads(count, parent_of, seed=0):
    """Threads of random words, in which only the position tells the parent."""
    random = Random(seed)

    def post(position):
        parent = parent_of(position) if position else ()
        text = " ".join(random.choices(WORDS, k=6))
        parents = parent and tuple(map(str, parent))
        return {"text": text, "author": f"user{position}", "parents": parents}

    return [stream_of(*map(post, range(10))) for _ in range(count)]


def two_back(position):
    return (max(position - 2, 0),)


def accuracy(predictor, streams):
    found = zip(streams, predictor.predict_many(streams), strict=True)
    return np.mean([s[n].parents == links for t, s in found for n, links in t.links.items()])


def test_a_new_habit_is_learnt_from_scratch():
    model = links.fit("learned", threads(20, two_back))
    assert accuracy(model, threads(5, two_back, seed=1)) > 0.95
    shares = [share for _, share in model.top_features(1_000)]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("method", links.LEARNED_METHODS)
def test_adapting_learns_a_new_habit_and_leaves_its_base_alone(method, tmp_path):
    base, unseen = links.load(method), threads(5, two_back, seed=1)
    before = accuracy(base, unseen)
    links.fit(method, threads(40, two_back), base=base).save(tmp_path)
    assert accuracy(links.load(method, tmp_path), unseen) > max(before + 0.2, 0.9)
    assert accuracy(base, unseen) == before


@pytest.mark.parametrize("adapt", [True, False])
def test_the_same_data_and_seed_give_the_same_file(adapt, tmp_path):
    def saved(seed):
        base = links.load() if adapt else None
        links.fit("learned", threads(20, two_back), base=base, seed=seed).save(tmp_path)
        return (tmp_path / "links-learned.npz").read_bytes()

    assert saved(1) == saved(1) != saved(2)


def test_unlabelled_replies_do_not_teach_that_the_first_post_is_never_a_parent(monkeypatch):
    def chance_of_first_post(model):
        suggestions = model.predict(threads(1, two_back, seed=1)[0])[2:]
        return np.mean(
            [sum(c.confidence for c in s.candidates if c.parent == 0) for s in suggestions]
        )

    discourse = threads(100, lambda position: (position - 1,) if position % 2 == 0 else None)
    adapted = links.fit("learned", discourse, base=links.load())
    monkeypatch.setattr(training, "_hides_first_post", lambda posts: posts.rows < 0)
    misled = links.fit("learned", discourse, base=links.load())
    assert chance_of_first_post(adapted) > 3 * chance_of_first_post(misled)


def test_adapting_never_shows_the_model_the_links_that_judge_it(monkeypatch):
    shown, graph = [], decoding.ChanceGraph
    monkeypatch.setattr(decoding, "ChanceGraph", lambda *x: shown.append(x[-1].max()) or graph(*x))
    links.fit("learned", threads(40, two_back), base=links.load())
    assert set(shown) == {-1}


def test_only_labelled_stretches_of_a_long_stream_are_read():
    messages = list(stream_of(*["hello"] * 20_000).messages)
    for position in (5_000, 5_010, 15_000):
        messages[position] = replace(messages[position], parents=())
    parts = list(labelled_stretches([replace(stream_of(), messages=tuple(messages))]))
    assert [part.asked for part in parts] == [range(5_000, 5_011), range(15_000, 15_001)]
    assert sum(len(part.read) for part in parts) < 1_000


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    valid = np.arange(4) < np.array([[4], [3], [2]])
    lists = CandidateLists(random.normal(size=(3, 4, 5)), valid, valid & (np.arange(4) % 2 == 1))
    network = Network(*(array.astype(float) + 0.01 for array in untrained(lists, 6, random)))

    def loss():
        chances = softmax(network.scores(lists.features, valid))
        return -np.log((chances * lists.right).sum(axis=1)).mean()

    for weights, gradient in zip(network[2:], network.gradients(lists), strict=True):
        for index in np.ndindex(weights.shape):
            before = loss()
            weights[index] += 1e-7
            assert gradient[index] == pytest.approx((loss() - before) / 1e-7, abs=1e-4)
