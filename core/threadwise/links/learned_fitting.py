"""Training the ranker, from nothing or from a ranker that already exists."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.links.excerpts import Excerpt, batches, excerpts
from threadwise.links.explaining import runner_up_features
from threadwise.links.learned import Ranker
from threadwise.links.lexicon import Lexicon
from threadwise.links.lexicon_fitting import fit_cues, fit_words
from threadwise.links.network import LISTS_AT_ONCE, Lists, Network, softmax, trained, untrained
from threadwise.links.overlap import RECENT
from threadwise.links.posts import Posts
from threadwise.links.predictor import TOO_FEW
from threadwise.links.ranking import Ranking
from threadwise.progress import Progress


@dataclass(frozen=True)
class Recipe:
    """How many networks each pass has and how wide, and how they are trained."""

    passes: tuple[tuple[int, int], ...] = ((1, 32), (1, 64), (2, 64))
    quick_epochs: float = 3
    epochs: float = 5
    fewest_steps: int = 60
    rate: float = 3e-3
    decay: float = 0.1


class Member(NamedTuple):
    """One network to train."""

    start: Network | int  # One to carry on from, or the width of a new one.
    recipe: Recipe


FROM_SCRATCH = Recipe()
GENTLE = Recipe(epochs=3, fewest_steps=1, rate=5e-4, decay=0)
ENOUGH_LABELS = 300
MOST_ERRORS_AT_HOME = 0.4
NO_SECOND_PARENT = np.zeros(0)


def labelled_excerpts(streams: Sequence[Stream]) -> Iterator[Excerpt]:
    """Only the stretches that hold labels, so that cost follows the labels, not the streams."""
    for stream in streams:
        labelled = np.array(sorted(stream.links), dtype=int)
        gaps = np.flatnonzero(np.diff(labelled) > RECENT) + 1
        for run in np.split(labelled, gaps) if len(labelled) else ():
            yield from excerpts(stream, range(run[0], run[-1] + 1), stream.links, RECENT)


def fit_ranker(
    method: str,
    streams: Sequence[Stream],
    *,
    seed: int,
    progress: Progress,
    recipe: Recipe = FROM_SCRATCH,
    lexicon: Lexicon | None = None,
) -> Ranker:
    """A ranker from nothing. `lexicon` gives the words, if they were fitted on other texts."""
    progress(0, "Learning words")
    parts = list(labelled_excerpts(streams))
    lexicon = lexicon or fit_words([p.stream.messages[n] for p in parts for n in p.read], seed)
    posts = _read(method, parts, lexicon)
    lexicon = replace(lexicon, cues=fit_cues(posts))
    plan = [[Member(width, recipe)] * count for count, width in recipe.passes]
    return _train(Ranker(method, lexicon, (), NO_SECOND_PARENT, {}), posts, plan, seed, progress)


def adapt_ranker(
    base: Ranker, streams: Sequence[Stream], *, seed: int, progress: Progress
) -> Ranker:
    """Carry on training `base`'s networks, gently: the fewer the labels, the less they move.

    Given enough labels, each closer pass also gains a network that knows only those, and the old
    ones move freely if they get much of this data wrong.
    """
    progress(0, "Reading messages")
    posts = _read(base.method, labelled_excerpts(streams), base.lexicon)
    # A new network cannot learn when the first post is the parent from labels that hide it.
    complete = sum(np.sum(~_hides_first_post(batch)[batch.labelled]) for batch in posts)
    has_enough = complete >= ENOUGH_LABELS
    is_lost = has_enough and _error_rate(base, posts) > MOST_ERRORS_AT_HOME
    recipe = FROM_SCRATCH if is_lost else GENTLE
    plan = [[Member(network, recipe) for network in networks] for networks in base.passes]
    for number in range(1, len(plan)) if has_enough else ():
        plan[number].append(Member(len(base.passes[number][0].first_bias), FROM_SCRATCH))
    return _train(base, posts, plan, seed, progress)


def _error_rate(ranker: Ranker, posts: list[Posts]) -> float:
    hits = []
    for ranking in map(ranker.rank, posts):
        rows, right = _right(ranking)
        hits.append(right[np.arange(len(rows)), ranking.chances[rows].argmax(axis=1)])
    return 1 - float(np.concatenate(hits).mean())


def _read(method: str, parts: Iterable[Excerpt], lexicon: Lexicon) -> list[Posts]:
    read = [Posts(batch, lexicon, text_only=method == "text-only") for batch in batches(parts)]
    if not (labelled := [posts for posts in read if len(posts.labelled)]):
        raise InputError(TOO_FEW)
    return labelled


def _train(
    base: Ranker, posts: list[Posts], plan: list[list[Member]], seed: int, progress: Progress
) -> Ranker:
    """Train pass by pass, each on the graph that the passes before it predict."""
    random = np.random.default_rng(seed)
    rankings = [Ranking(batch) for batch in posts]
    total, passes = sum(map(len, plan)), list[tuple[Network, ...]]()
    for number, members in enumerate(plan):
        for ranking in rankings if number else ():
            ranking.look_closer()
        lists = _examples(rankings)
        networks: list[Network] = []
        for start, recipe in members:
            done = sum(map(len, passes)) + len(networks)
            progress((done + 1) / (total + 2), f"Training network {done + 1} of {total}")
            epochs = recipe.epochs if number else recipe.quick_epochs
            steps = max(recipe.fewest_steps, math.ceil(epochs * len(lists.valid) / LISTS_AT_ONCE))
            if isinstance(start, int):
                start = untrained(lists, start, random)
            networks.append(
                trained(start, lists, random, steps=steps, rate=recipe.rate, decay=recipe.decay)
            )
        for ranking in rankings:
            ranking.score(networks)
        passes.append(tuple(networks))
    progress((total + 1) / (total + 2), "Weighing the clues")
    return replace(
        base,
        passes=tuple(passes),
        second_parent=_second_parent(rankings, base.second_parent),
        importance=dict(
            zip(rankings[0].features, _importance(networks[0], lists, random), strict=True)
        ),
    )


def _right(ranking: Ranking) -> tuple[np.ndarray, np.ndarray]:
    """The labelled messages' places in the ranking, and which of their candidates are right."""
    posts = ranking.posts
    rows = np.searchsorted(posts.ranked, posts.labelled)
    parent = ranking.parent[rows]
    return rows, (parent[..., None] == posts.links[posts.labelled, None]).any(axis=2) & (
        parent >= 0
    )


def _examples(rankings: list[Ranking]) -> Lists:
    found = []
    for ranking in rankings:
        posts, (rows, right) = ranking.posts, _right(ranking)
        parent = ranking.parent[rows]
        is_root = parent == posts.root[posts.labelled, None]
        valid = (parent >= 0) & ~(is_root & _hides_first_post(posts)[posts.labelled, None])
        useful = right.any(axis=1) & (valid & ~right).any(axis=1)
        inputs = np.ascontiguousarray(ranking.inputs(rows[useful]), np.float16)
        found.append((inputs, valid[useful] | right[useful], right[useful]))
    lists = Lists(*map(np.concatenate, zip(*found, strict=True)))
    if not len(lists.valid):
        raise InputError(TOO_FEW)
    return lists


def _hides_first_post(posts: Posts) -> np.ndarray:
    """Whether each row's stream may leave replies to its first post unlabelled, as Discourse does.

    Its labels then say nothing on that post, and must not teach that it is never the parent.
    """
    parent, root = posts.links[:, 0], posts.root
    is_reply = posts.rows != root

    def anywhere(holds: np.ndarray) -> np.ndarray:
        return np.bincount(root, holds & is_reply)[root] > 0

    starts_or_answers_it = (parent == root) | (parent == posts.rows)
    return anywhere(posts.asked & (parent < 0)) & ~anywhere(starts_or_answers_it)


def _second_parent(rankings: list[Ranking], otherwise: np.ndarray) -> np.ndarray:
    """Weights that say when the two best candidates are both right, given enough such cases."""
    features, both = [], []
    for ranking in rankings:
        rows, right = _right(ranking)
        order = np.argsort(-np.mean(ranking.scores, axis=0), axis=1, kind="stable")[:, :2]
        features.append(runner_up_features(ranking, order)[rows])
        both.append(np.take_along_axis(right, order[rows], 1).all(axis=1))
    inputs, wanted = np.vstack(features), np.concatenate(both)
    possible = inputs.any(axis=1)
    if min(wanted[possible].sum(), (~wanted[possible]).sum()) < 100:
        return otherwise
    # Missing a parent counts for more than a needless one, or so rare a case is never suggested.
    model = LogisticRegression(C=10, fit_intercept=False, class_weight={0: 1, 1: 2}, max_iter=500)
    return model.fit(inputs[possible], wanted[possible]).coef_[0]


def _importance(network: Network, lists: Lists, random: np.random.Generator) -> list[float]:
    """Each feature's share in how far the chances move when one feature is set to its mean."""
    chosen = random.permutation(len(lists.valid))[:300]
    features, valid = lists.features[chosen].astype(np.float32), lists.valid[chosen]
    usual, moves = softmax(network.scores(features, valid)), []
    for number, mean in enumerate(network.mean):
        values, features[..., number] = features[..., number].copy(), mean
        moves.append(float(abs(softmax(network.scores(features, valid)) - usual).sum()))
        features[..., number] = values
    return [move / (sum(moves) or 1) for move in moves]
