"""Training a ranker, from nothing or from one that exists: its lexicon, then pass by pass."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.extmath import randomized_svd

from threadwise.domain.stream import Message, Stream
from threadwise.errors import InputError
from threadwise.links.predictor import TOO_FEW, LinkQuery
from threadwise.links.ranker.decoding import DecisionRule, Ranking, runner_up_features
from threadwise.links.ranker.model import Ranker
from threadwise.links.ranker.network import (
    LISTS_AT_ONCE,
    CandidateLists,
    Network,
    softmax,
    trained,
    untrained,
)
from threadwise.links.ranker.posts import Posts, QueryStretch, batches, spellings, stretches
from threadwise.links.ranker.words import (
    BUCKETS,
    CUES,
    RECENT,
    TOKEN,
    Lexicon,
    hashes,
    parts_of,
    unit_rows,
)
from threadwise.progress import Progress


@dataclass(frozen=True)
class Schedule:
    """How many networks each pass has and how wide, and how they are trained."""

    passes: tuple[tuple[int, int], ...] = ((1, 32), (1, 64), (2, 64))
    quick_epochs: float = 3
    epochs: float = 5
    fewest_steps: int = 60
    rate: float = 3e-3
    decay: float = 0.1


class Trainee(NamedTuple):
    """One network to train."""

    start: Network | int  # One to carry on from, or the width of a new one.
    schedule: Schedule


FROM_SCRATCH = Schedule()
GENTLE = Schedule(epochs=3, fewest_steps=1, rate=5e-4, decay=0)
ENOUGH_LABELS = 300
MOST_ERRORS_AT_HOME = 0.4

FEWEST_WRITERS = 8
EVERYDAY_WRITERS = 150  # A name that so many people write, such as "will", is also a word.
FOLDS = 3
TOPICS = 64
PASSAGE = 3  # Successive messages by one author that count as one text about one topic.


def labelled_stretches(streams: Iterable[Stream]) -> Iterator[QueryStretch]:
    """Only the stretches that hold labels, so that cost follows the labels, not the streams."""
    for stream in streams:
        labelled = np.array(sorted(stream.links), dtype=int)
        gaps = np.flatnonzero(np.diff(labelled) > RECENT) + 1
        for run in np.split(labelled, gaps) if len(labelled) else ():
            yield from stretches(
                LinkQuery(stream, range(run[0], run[-1] + 1), stream.links), RECENT
            )


def fit_ranker(
    method: str,
    streams: Sequence[Stream],
    *,
    seed: int,
    progress: Progress,
    schedule: Schedule = FROM_SCRATCH,
    lexicon: Lexicon | None = None,
) -> Ranker:
    """A ranker from nothing. `lexicon` gives the words, if they were fitted on other texts."""
    progress(0, "Learning words")
    parts = list(labelled_stretches(streams))
    lexicon = lexicon or fit_words(
        [p.query.stream.messages[n] for p in parts for n in p.read], seed
    )
    posts = _read(method, parts, lexicon)
    lexicon = replace(lexicon, cues=fit_cues(posts))
    plan = [[Trainee(width, schedule)] * count for count, width in schedule.passes]
    return _train(Ranker(method, lexicon, (), DecisionRule(), {}), posts, plan, seed, progress)


def adapt_ranker(
    base: Ranker, streams: Sequence[Stream], *, seed: int, progress: Progress
) -> Ranker:
    """Carry on training `base`'s networks, gently: the fewer the labels, the less they move.

    Given enough labels, each closer pass also gains a network that knows only those, and the old
    ones move freely if they get much of this data wrong.
    """
    progress(0, "Reading messages")
    posts = _read(base.method, labelled_stretches(streams), base.lexicon)
    # A new network cannot learn when the first post is the parent from labels that hide it.
    complete = sum(np.sum(~_hides_first_post(batch)[batch.labelled]) for batch in posts)
    has_enough = complete >= ENOUGH_LABELS
    is_lost = has_enough and _error_rate(base, posts) > MOST_ERRORS_AT_HOME
    schedule = FROM_SCRATCH if is_lost else GENTLE
    plan = [[Trainee(network, schedule) for network in networks] for networks in base.passes]
    for number in range(1, len(plan)) if has_enough else ():
        plan[number].append(Trainee(len(base.passes[number][0].first_bias), FROM_SCRATCH))
    return _train(base, posts, plan, seed, progress)


def _error_rate(ranker: Ranker, posts: list[Posts]) -> float:
    hits = []
    for ranking in (ranker.rank(batch, informed=False) for batch in posts):
        rows, right = _right(ranking)
        hits.append(right[np.arange(len(rows)), ranking.chances[rows].argmax(axis=1)])
    return 1 - float(np.concatenate(hits).mean())


def _read(method: str, parts: Iterable[QueryStretch], lexicon: Lexicon) -> list[Posts]:
    read = [Posts(batch, lexicon, text_only=method == "text-only") for batch in batches(parts)]
    if not (labelled := [posts for posts in read if len(posts.labelled)]):
        raise InputError(TOO_FEW)
    return labelled


def _train(
    base: Ranker, posts: list[Posts], plan: list[list[Trainee]], seed: int, progress: Progress
) -> Ranker:
    """Train pass by pass, each on the graph that the passes before it predict."""
    random = np.random.default_rng(seed)
    rankings = [Ranking(batch, informed=False) for batch in posts]
    total, passes = sum(map(len, plan)), list[tuple[Network, ...]]()
    for number, members in enumerate(plan):
        for ranking in rankings if number else ():
            ranking.look_closer()
        names = list(rankings[0].features)
        if base.passes:
            names = list(base.importance)[: len(base.passes[number][0].mean)]
        lists = _examples(rankings, names)
        networks: list[Network] = []
        for start, schedule in members:
            done = sum(map(len, passes)) + len(networks)
            progress((done + 1) / (total + 2), f"Training network {done + 1} of {total}")
            epochs = schedule.epochs if number else schedule.quick_epochs
            steps = max(schedule.fewest_steps, math.ceil(epochs * len(lists.valid) / LISTS_AT_ONCE))
            if isinstance(start, int):
                start = untrained(lists, start, random)
            networks.append(
                trained(start, lists, random, steps=steps, rate=schedule.rate, decay=schedule.decay)
            )
        for ranking in rankings:
            ranking.score(networks, names)
        passes.append(tuple(networks))
    progress((total + 1) / (total + 2), "Weighing the clues")
    return replace(
        base,
        passes=tuple(passes),
        rule=base.rule._replace(second_parent=_second_parent(rankings, base.rule.second_parent)),
        importance=dict(zip(names, _importance(networks[0], lists, random), strict=True)),
    )


def _right(ranking: Ranking) -> tuple[np.ndarray, np.ndarray]:
    """The labelled messages' places in the ranking, and which of their candidates are right."""
    posts = ranking.posts
    rows = np.searchsorted(posts.ranked, posts.labelled)
    parent = ranking.parent[rows]
    return rows, (parent[..., None] == posts.known[posts.labelled, None]).any(axis=2) & (
        parent >= 0
    )


def _examples(rankings: list[Ranking], names: Sequence[str]) -> CandidateLists:
    found = []
    for ranking in rankings:
        posts, (rows, right) = ranking.posts, _right(ranking)
        parent = ranking.parent[rows]
        is_root = parent == posts.first_post[posts.labelled, None]
        valid = (parent >= 0) & ~(is_root & _hides_first_post(posts)[posts.labelled, None])
        useful = right.any(axis=1) & (valid & ~right).any(axis=1)
        inputs = np.ascontiguousarray(ranking.inputs(names, rows[useful]), np.float16)
        found.append((inputs, valid[useful] | right[useful], right[useful]))
    lists = CandidateLists(*map(np.concatenate, zip(*found, strict=True)))
    if not len(lists.valid):
        raise InputError(TOO_FEW)
    return lists


def _hides_first_post(posts: Posts) -> np.ndarray:
    """Whether each row's stream may leave replies to its first post unlabelled, as Discourse does.

    Its labels then say nothing on that post, and must not teach that it is never the parent.
    """
    parent, root = posts.known[:, 0], posts.first_post
    is_reply = posts.rows != root

    def anywhere(holds: np.ndarray) -> np.ndarray:
        return np.bincount(root, holds & is_reply)[root] > 0

    starts_or_answers_it = (parent == root) | (parent == posts.rows)
    return anywhere(posts.is_asked & (parent < 0)) & ~anywhere(starts_or_answers_it)


def _second_parent(rankings: list[Ranking], otherwise: np.ndarray) -> np.ndarray:
    """Weights that say when the two best candidates are both right, given enough such cases."""
    features, both = [], []
    for ranking in rankings:
        rows, right = _right(ranking)
        order = np.argsort(-ranking.mean_scores, axis=1, kind="stable")[:, :2]
        features.append(runner_up_features(ranking, order)[rows])
        both.append(np.take_along_axis(right, order[rows], 1).all(axis=1))
    inputs, wanted = np.vstack(features), np.concatenate(both)
    possible = inputs.any(axis=1)
    if min(wanted[possible].sum(), (~wanted[possible]).sum()) < 100:
        return otherwise
    # Missing a parent counts for more than a needless one, or so rare a case is never suggested.
    model = LogisticRegression(C=10, fit_intercept=False, class_weight={0: 1, 1: 2}, max_iter=500)
    return model.fit(inputs[possible], wanted[possible]).coef_[0]


def _importance(
    network: Network, lists: CandidateLists, random: np.random.Generator
) -> list[float]:
    """Each feature's share in how far the chances move when one feature is set to its mean."""
    chosen = random.permutation(len(lists.valid))[:300]
    features, valid = lists.features[chosen].astype(np.float32), lists.valid[chosen]
    usual, moves = softmax(network.scores(features, valid)), []
    for number, mean in enumerate(network.mean):
        values, features[..., number] = features[..., number].copy(), mean
        moves.append(float(abs(softmax(network.scores(features, valid)) - usual).sum()))
        features[..., number] = values
    return [move / (sum(moves) or 1) for move in moves]


def fit_words(messages: Sequence[Message], seed: int) -> Lexicon:
    """A lexicon without cues. It leaves out names, and any word that few people use."""
    posts = [message for message in messages if not message.notice]
    bags = [set(TOKEN.findall(parts_of(post.text).own)) for post in posts]
    by_writer: dict[str | int, list[set[str]]] = {}
    for number, (post, bag) in enumerate(zip(posts, bags, strict=True)):
        by_writer.setdefault(post.author or number, []).append(bag)
    uses = Counter(chain.from_iterable(bags))
    writers = Counter(word for own in by_writer.values() for word in set().union(*own))
    names = _names(posts, bags, uses, writers)
    words = sorted(w for w, count in writers.items() if count >= FEWEST_WRITERS and w not in names)
    keys, first = np.unique(hashes(words), return_index=True)
    common = [words[number] for number in first]
    rarity = np.log((len(posts) + 1) / np.array([*(uses[word] for word in common), 1])).clip(max=10)
    passages = [
        set().union(*own[n : n + PASSAGE])
        for own in by_writer.values()
        for n in range(0, len(own), PASSAGE)
    ]
    no_cues = np.zeros((BUCKETS, len(CUES)), np.float32)
    return Lexicon(keys, rarity.astype(np.float32), _topics(passages, common, seed), no_cues)


def _names(
    posts: list[Message], bags: list[set[str]], uses: Counter[str], writers: Counter[str]
) -> set[str]:
    """Words that are used where someone of that name is about, and the parts of full names."""
    last_heard, near_namesake, personal = dict[str, int](), Counter[str](), set[str]()
    for number, (post, bag) in enumerate(zip(posts, bags, strict=True)):
        whole, parts = spellings(post.author or "")
        last_heard |= dict.fromkeys([whole, *parts], number)
        near_namesake.update(word for word in bag if number - last_heard.get(word, -99) < 30)
        if " " in (post.author or ""):
            personal.update(part for part in parts if writers[part] < EVERYDAY_WRITERS)
    return personal | {word for word, count in near_namesake.items() if count >= uses[word] / 4}


def _topics(texts: list[set[str]], common: list[str], seed: int) -> np.ndarray:
    """A truncated SVD of the words' positive pointwise mutual information."""
    topics = np.zeros((len(common) + 1, TOPICS), np.float32)
    numbers = {word: number for number, word in enumerate(common)}
    bags = [sorted(numbers[word] for word in text if word in numbers) for text in texts]
    bags = [bag for bag in bags if len(bag) < 120]  # Longer texts cost much and say little.
    if len(common) <= TOPICS or not any(bags):
        return topics
    starts = np.cumsum([0, *map(len, bags)])
    columns = [number for bag in bags for number in bag]
    matrix = csr_array((np.ones(starts[-1], np.float32), columns, starts), (len(bags), len(common)))
    pairs = (matrix.T @ matrix).tocoo()
    totals = pairs.sum(axis=0)
    information = np.log(pairs.data * totals.sum() / totals[pairs.row] / totals[pairs.col])
    pairs.data = information.clip(min=0) * (pairs.data > 1) * (pairs.row != pairs.col)
    pairs.eliminate_zeros()
    vectors, strengths, _ = randomized_svd(pairs.tocsr(), TOPICS + 1, n_iter=4, random_state=seed)
    topics[:-1] = unit_rows(vectors[:, 1:] * np.sqrt(strengths[1:]))  # The first is frequency.
    return topics


def fit_cues(batches: Sequence[Posts]) -> np.ndarray:
    """Regress what each labelled message does in the reply graph on its wording.

    Each row's `cues` are set by the regression that did not see it, so that the ranker learns how
    far cues hold for new text. The mean of those regressions is returned.
    """
    wording = vstack([posts.phrasing[posts.labelled] for posts in batches], format="csr")
    wording.sum_duplicates()
    wording.eliminate_zeros()
    used = np.flatnonzero(np.bincount(wording.indices, minlength=1))
    wording = wording[:, used]
    roles = np.vstack([_roles(posts, posts.labelled) for posts in batches])
    folds = [_folds(posts) for posts in batches]
    fold_of = np.concatenate([f[posts.labelled] for f, posts in zip(folds, batches, strict=True)])
    weights = np.zeros((FOLDS, BUCKETS, len(CUES)), np.float32)
    for fold in range(FOLDS):
        if len(rows := np.flatnonzero(fold_of != fold)) and len(used):
            ridge = Ridge(alpha=15, fit_intercept=False, solver="sparse_cg", max_iter=15)
            weights[fold, used] = 4 * ridge.fit(wording[rows], roles[rows]).coef_.T
        for posts, of_rows in zip(batches, folds, strict=True):
            posts.cues[of_rows == fold] = posts.phrasing[of_rows == fold] @ weights[fold]
    return weights.mean(axis=0)


def _folds(posts: Posts) -> np.ndarray:
    """By id, so that a message and its altered copies are held out together."""
    return hashes(posts.ids) % FOLDS


def _roles(posts: Posts, rows: np.ndarray) -> np.ndarray:
    """The CUES that hold for each row, less their stream's mean, which would only name the site."""
    parent, author = posts.known[:, 0], posts.author
    starts = parent == posts.rows
    replies = (parent >= 0) & ~starts
    own = replies & (author[parent] == author)
    other, gap = replies & ~own, posts.rows - parent
    tokens = posts.tokens

    def received(links: np.ndarray) -> np.ndarray:
        return np.bincount(parent[links], minlength=posts.size)

    roles = np.column_stack(
        [
            starts,
            own,
            other & (gap == 1),
            replies & (gap > 8),
            other & starts[parent],
            other & (tokens.total(tokens.among("?")) > 0)[parent],
            other & (author[parent[parent]] == author),
            other & (tokens.lengths < 7)[parent],
            received(other) > 0,
            received(own) > 0,
            received(other & (gap <= 2)) > 0,
            received(replies) > 1,
        ]
    )[rows].astype(np.float32)
    _, stream, sizes = np.unique(posts.first_post[rows], return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(stream, role) for role in roles.T]) / sizes[:, None]
    return roles - means[stream].astype(np.float32)
