"""Learning a lexicon: which words are common, which go together, and what wording signals."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from threadwise.domain.stream import Message
from threadwise.links.lexicon import BUCKETS, CUES, Lexicon, unit_rows
from threadwise.links.people import spellings
from threadwise.links.posts import Posts
from threadwise.links.wording import TOKEN, hashes, parts_of

FEWEST_WRITERS = 8
EVERYDAY_WRITERS = 150  # A name that so many people write, such as "will", is also a word.
FOLDS = 3
TOPICS = 32
PASSAGE = 3  # Successive messages by one author that count as one text about one topic.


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
