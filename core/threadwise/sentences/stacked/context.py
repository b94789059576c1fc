"""What the second stage sees: each sentence's word scores beside those of its surroundings."""

from collections.abc import Sequence

import numpy as np

from threadwise.sentences.batch import NONE, Batch, pick
from threadwise.sentences.structure import Columns
from threadwise.sentences.words import incidence, numbered, tokens_of


def score_columns(batch: Batch, scores: np.ndarray) -> Columns:
    """Blocks of one row a sentence and one column a label, from the first stage's `scores`."""
    asker, message = batch.by_asker, batch.message
    rows = np.arange(len(scores))
    is_last = batch.place == batch.size[message] - 1
    peak = np.maximum.reduceat(scores, batch.start)
    mean = np.add.reduceat(scores, batch.start) / batch.size[:, None]
    strong = peak**2  # Sums over many messages should count clear cases, not many faint ones.
    askers = batch.before_and_after(
        strong * (asker & (batch.number > batch.first))[:, None], batch.first
    )
    helpers = batch.before_and_after(strong * ~asker[:, None], batch.first)
    own = batch.before_and_after(strong, batch.first + batch.person)
    askers_next = batch.following(asker)
    openings = np.unique(batch.first)
    askers_last = np.maximum.reduceat(batch.number * asker, openings)[batch.discussion]
    around = {
        "its message, at most": peak,
        "its message, on average": mean,
        "the previous message": pick(peak, batch.preceding(batch.size > 0)),
        "the next message": pick(peak, batch.following(batch.size > 0)),
        "the message replied to": pick(peak, batch.parent),
        "the asker's replies to it": np.tanh(batch.replies(asker) @ peak),
        "helpers' replies to it": np.tanh(batch.replies(~asker) @ peak),
        "the asker's next message": pick(peak, askers_next),
        "the asker's last message": pick(peak, np.where(askers_next == NONE, NONE, askers_last)),
        "the asker's earlier messages": np.log1p(askers[0]),
        "the asker's later messages": np.log1p(askers[1]),
        "helpers' earlier messages": np.log1p(helpers[0]),
        "helpers' later messages": np.log1p(helpers[1]),
        "the writer's earlier messages": np.log1p(own[0]),
        "the writer's later messages": np.log1p(own[1]),
    }
    before, after = batch.before_and_after(scores, message)
    return {
        "the sentence": np.log(scores + 0.003) / 4,
        "the sentence, as a chance": scores,
        "the previous sentence": pick(scores, np.where(batch.place == 0, NONE, rows - 1)),
        "the next sentence": pick(scores, np.where(is_last, NONE, rows + 1)),
        "earlier in its message": before / (batch.place + 1)[:, None],
        "later in its message": after / (batch.size[message] - batch.place)[:, None],
    } | {name: values[message] for name, values in around.items()}


def overlap_columns(batch: Batch, rarity: dict[str, float]) -> Columns:
    """How much of each sentence's wording other parts of its discussion share.

    `rarity` weighs the common words. Any other word weighs 1.
    """
    discussion = batch.discussion[batch.message]
    keyed = [_keys(d, tokens) for d, tokens in zip(discussion.tolist(), batch.tokens, strict=True)]
    index = numbered(key for row in keyed for key in row)
    weights = np.array([rarity.get(word, 1.0) ** 2 for _, word in index])
    words = incidence(keyed, index)
    titles = (_keys(n, tokens_of(d.stream.title or "")) for n, d in enumerate(batch.discussions))
    sentence, word = words.nonzero()
    message = batch.message[sentence]
    total = words @ weights

    def share(is_shared: np.ndarray) -> np.ndarray:
        return np.bincount(sentence, weights[word] * is_shared, len(total)) / (total + 1)

    def latest(wanted: np.ndarray) -> np.ndarray:
        found = np.full(len(index), NONE)
        np.maximum.at(found, word[wanted[message]], message[wanted[message]])
        return found[word]

    earliest = np.full(len(index), len(batch.messages))
    np.minimum.at(earliest, word, message)
    is_new = earliest[word] == message
    pairs = message * len(index) + word

    def is_in(other: np.ndarray) -> np.ndarray:
        return np.isin(other[message] * len(index) + word, pairs)

    in_title = incidence(titles, index).sum(axis=0)[word] > 0
    return {
        "rare words": np.log1p(total) / 2,
        "words shared with the title": share(in_title),
        "words shared with the question": share(is_in(batch.first) & ~is_new),
        "words shared with the message replied to": share(is_in(batch.parent)),
        "words new to the discussion": share(is_new),
        "words in the asker's next message": share(is_in(batch.following(batch.by_asker))),
        "new words that the asker takes up": share(is_new & (latest(batch.by_asker) > message)),
        "new words that a helper takes up": share(is_new & (latest(~batch.by_asker) > message)),
        "words that the asker uses later": share(latest(batch.by_asker) > message),
    }


def _keys(discussion: int, tokens: Sequence[str]) -> list[tuple[int, str]]:
    return [(discussion, token.lower()) for token in tokens if token[0].isalnum()]
