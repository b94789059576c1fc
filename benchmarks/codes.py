"""How well and how fast the learner picks up three people-labelled schemes. Takes some minutes.

Three folds by thread. Labels are given for whole messages, drawn at random from the other folds.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from benchmarks.common import corpora_folder, corpus, cpu_seconds
from benchmarks.links import percent
from threadwise import codes, encoder, links
from threadwise.codes.cases import CaseSource
from threadwise.domain.answers import codebook_of
from threadwise.domain.conversation import conversations
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.evaluation.code_scores import code_scores
from threadwise.metrics.scores import Average, Scores, score
from threadwise.models.prediction import with_parents

FOLDS, SEEDS = 3, (0, 1, 2)
SHORT = 20  # Characters. A shorter message may well be written twice.


def folds(streams: Sequence[Stream]) -> Iterator[tuple[list[Stream], list[Stream]]]:
    """Threads that share a message stay together: Molweni cuts many dialogues from one chat."""
    holders = defaultdict(list)
    for number, stream in enumerate(streams):
        for message in (m for m in stream.messages if len(m.text) > SHORT):
            holders[message.author, message.text].append(number)
    shared = defaultdict(set)
    for first, *others in holders.values():
        shared[first].update(others)
    groups = conversations({n: tuple(others) for n, others in shared.items()}, len(streams))
    for fold in range(FOLDS):
        held = {number for group in groups[fold::FOLDS] for number in group}
        yield (
            [x for n, x in enumerate(streams) if n not in held],
            [streams[n] for n in sorted(held)],
        )


def with_only(streams: Sequence[Stream], labels: int | None, seed: int) -> list[Stream]:
    """The streams that keep the codes of random messages, until there are so many."""
    if labels is None:
        return list(streams)
    kept, messages = set(), [message for stream in streams for message in stream.messages]
    for message in Random(seed).sample(messages, len(messages)):
        if labels > 0 and message.codes:
            kept.add(id(message))
            labels -= len(message.codes)
    return [
        replace(x, messages=tuple(m if id(m) in kept else replace(m, codes={}) for m in x.messages))
        for x in streams
        if not kept.isdisjoint(map(id, x.messages))
    ]


def tfidf_scores(train: Sequence[Stream], test: Sequence[Stream], scheme: Scheme) -> Scores:
    """The yardstick: TF-IDF of words and letters, and a balanced logistic regression a code."""

    def labelled(streams: Sequence[Stream]) -> tuple[list[str], list[tuple[str, ...]]]:
        cases = [x for s in streams for x in CaseSource(s, scheme).cases(answered_only=True)]
        answers = [x.own.source.messages[x.position].codes[x.item].value for x in cases]
        return [x.own.text for x in cases], answers

    (texts, answers), (unseen, wanted) = labelled(train), labelled(test)
    tfidf = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True),
    )
    rows, unseen_rows = tfidf.fit_transform(texts), tfidf.transform(unseen)
    names, regression = (
        np.unique(list(chain(*answers))),
        LogisticRegression(class_weight="balanced"),
    )
    found = [regression.fit(rows, [x in y for y in answers]).predict(unseen_rows) for x in names]
    return score(wanted, (names[row].tolist() for row in np.transpose(found)))


def held_out(method: str, streams: Sequence[Stream], labels: int | None, seed: int) -> Scores:
    [scheme], total = codebook_of(streams).own, Scores()
    for train, test in folds(streams):
        train = with_only(train, labels, seed)
        if method == "TF-IDF":
            total += tfidf_scores(train, test, scheme)
        else:
            total += code_scores(codes.fit(method, train, scheme=scheme), test, scheme)
    return total


def curve(
    method: str, streams: Sequence[Stream], sizes: Sequence[int | None], average: Average
) -> None:
    figures = []
    for size in sizes:
        runs = [held_out(method, streams, size, seed) for seed in (SEEDS if size else SEEDS[:1])]
        figures.append(f"{size or 'all'}: {percent(mean(x.f1(average) or 0 for x in runs))}")
    print(f"  {method}, {average} F1 after", ", ".join(figures), flush=True)
    by_size = sorted(runs[0].by_code.items(), key=lambda item: -item[1].gold)
    print("   ", "; ".join(f"{code} {percent(x.f1)} ({x.gold})" for code, x in by_size))


def typed_links(method: str, streams: Sequence[Stream]) -> None:
    """Both models learn from two folds, and the third gets predicted links and then their codes."""
    [scheme], both, given = codebook_of(streams).own, Scores(), Scores()
    for train, test in folds(streams):
        ranker, coder = (
            links.fit("learned", train, base=links.load()),
            codes.fit(method, train, scheme=scheme),
        )
        linked = list(map(with_parents, test, map(links.links_of, ranker.predict_many(test))))
        found = chain.from_iterable(coder.predict_many(linked, scheme))
        wanted = (message.codes for stream in test for message in stream.messages)
        both += score(
            *([[(item, x[0]) for item, x in m.items()] for m in ms] for ms in (wanted, found))
        )
        given += code_scores(coder, test, scheme)
    print(
        f"  {method}: link and type, F1 {percent(both.f1())}, type alone {percent(given.accuracy)}"
    )


def speed(streams: Sequence[Stream]) -> None:
    [scheme] = codebook_of(streams).own
    for size in (500, 5_000):
        fit = partial(codes.fit, "learned", with_only(streams, size, 0), scheme=scheme)
        fit()  # Fills the cache.
        print(f"  retraining on {size:,} cached items: {cpu_seconds(fit):.1f} s")


if __name__ == "__main__":
    folder = corpora_folder(__doc__)
    issues, mails, chats = (
        corpus(folder, f"schemes/{x}") for x in ("issue-discussions", "mail-acts", "molweni")
    )
    with TemporaryDirectory() as cache, encoder.cached_in(Path(cache)):
        print("issue-discussions")
        for name in ("learned", "words"):
            curve(name, issues, (100, 300, 1_000, None), "weighted")
        print("mail-acts")
        for name in ("learned", "words", "TF-IDF"):
            curve(name, mails, (300, 1_000), "macro")
        speed(mails)
        print("molweni")
        for name in ("learned", "words"):
            typed_links(name, chats)
