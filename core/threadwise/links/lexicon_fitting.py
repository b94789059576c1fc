"""Learning a lexicon: which words are common, which go together, and what wording signals."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from threadwise.links.lexicon import BUCKETS, CUES, Lexicon, unit_rows
from threadwise.links.people import spellings
from threadwise.links.posts import Posts
from threadwise.links.wording import TOKEN, hashes, parts_of
from threadwise.stream import Message

FEWEST_WRITERS = 8
FOLDS = 3
TOPICS = 32
PASSAGE = 3  # Successive messages by one author that count as one text about one topic.


def fit_words(messages: Sequence[Message], seed: int) -> Lexicon:
    """A lexicon without cues. It leaves out names, and any word that few people use."""
    uses, as_name = Counter[str](), Counter[str]()
    vocabularies: dict[str, set[str]] = {}
    passages: dict[str, list[set[str]]] = {}
    last_heard: dict[str, int] = {}
    for number, message in enumerate(m for m in messages if not m.notice):
        writer = message.author or str(number)
        whole, parts = spellings(message.author or "")
        last_heard |= dict.fromkeys([whole, *parts], number)
        words = set(TOKEN.findall(parts_of(message.text).own))
        uses.update(words)
        as_name.update(w for w in words if number - last_heard.get(w, -99) < 30)
        vocabularies.setdefault(writer, set()).update(words)
        passages.setdefault(writer, []).append(words)
    writers = Counter(word for words in vocabularies.values() for word in words)
    common = [w for w, n in writers.items() if n >= FEWEST_WRITERS and as_name[w] < 0.25 * uses[w]]
    by_hash = dict(zip(hashes(sorted(common)).tolist(), sorted(common), strict=True))
    common = [by_hash[key] for key in sorted(by_hash)]
    total = sum(map(len, passages.values()))
    rarity = np.log((total + 1) / np.array([*(uses[word] for word in common), 1])).clip(max=10)
    texts = [
        set().union(*own[n : n + PASSAGE])
        for own in passages.values()
        for n in range(0, len(own), PASSAGE)
    ]
    topics = _topics(texts, common, seed)
    return Lexicon(
        hashes(common),
        rarity.astype(np.float32),
        topics,
        np.zeros((BUCKETS, len(CUES)), np.float32),
    )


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
    read = (part.stream.messages[position] for part in posts.batch for position in part.read)
    return hashes([*(message.id for message in read if not message.notice), ""]) // 7 % FOLDS


def _roles(posts: Posts, rows: np.ndarray) -> np.ndarray:
    """The CUES that hold for each row, less their stream's mean, which would only name the site."""
    parent, author = posts.links[:, 0], posts.author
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
    _, stream, sizes = np.unique(posts.root[rows], return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(stream, role) for role in roles.T]) / sizes[:, None]
    return roles - means[stream].astype(np.float32)
