"""Keep a project's card index in step with its streams, its gold and its models."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from threadwise import __version__, encoder
from threadwise.domain.stream import Stream
from threadwise.encoder import Encoder
from threadwise.models import archive
from threadwise.models.prediction import Models
from threadwise.progress import Progress, silent
from threadwise.solutions.card import Card
from threadwise.solutions.exchanges import Exchange, exchanges_of
from threadwise.solutions.extract import card_of
from threadwise.solutions.index import CardIndex, IndexedCard, StreamCards, open_index
from threadwise.solutions.judge import Judge, OutcomeWeights, shipped_judge
from threadwise.solutions.meaning import card_vector, digest_of, gist_of
from threadwise.solutions.posts import posts_of
from threadwise.store.project import Project
from threadwise.store.streams import list_streams, load_streams, revisions
from threadwise.store.versions import active_models
from threadwise.words import counted

INDEX_FILE = "solutions-2.cache"  # A new layout takes a new number.
STREAMS_A_COMMIT = 100
# What can be done while someone waits for a page.
QUICK_STREAMS = 100
QUICK_MESSAGES = 300
FIRST_STREAMS = 10
# The judge learns once this many outcomes are set, and again whenever there are half as many more.
FIRST_LESSON, MOST_LESSONS = 10, 500


def project_index(project: Project) -> AbstractContextManager[CardIndex]:
    return open_index(project.folder / INDEX_FILE)


def project_encoder(project: Project) -> Encoder | None:
    """What gives cards their meaning: the project's own encoder, else the stock one, if present."""
    names = filter(None, (project.settings.encoder, encoder.STOCK))
    return next((encoder.load(name) for name in names if encoder.is_downloaded(name)), None)


def project_judge(index: CardIndex) -> Judge:
    """The shipped judge, with what the project's corrections have taught it."""
    learned = msgspec.json.decode(index.fact("learned") or "{}", type=OutcomeWeights)
    return replace(shipped_judge(), learned=learned)


def refresh(
    project: Project, *, progress: Progress = silent, jobs: int = -1, scheduler: str | None = None
) -> None:
    """Bring every card up to date. Work that is done survives an interruption."""
    with project_index(project) as index:
        while True:
            backlog = Backlog(project, index)
            backlog.work_off(list(backlog.stamps), progress, jobs=jobs, scheduler=scheduler)
            _drop_deleted(project, index)
            if not (backlog.left() or _learn_outcomes(project, index)):
                return


def refresh_quickly(project: Project) -> int:
    """Redo a few stale streams, corrected ones first, and say how many are left for `refresh`."""
    with project_index(project) as index:
        backlog = Backlog(project, index)
        # A new project shows a few cards at once, as the background takes seconds to start.
        first_few = [] if index.size() else list(backlog.stamps)[:FIRST_STREAMS]
        for names in (list(backlog.stamps), backlog.corrected, first_few):
            if 0 < len(names) <= QUICK_STREAMS and _messages(project, names) <= QUICK_MESSAGES:
                backlog.work_off(names, silent, jobs=1)
                break
        return backlog.left() or (len(index.stamps()) if _learn_outcomes(project, index) else 0)


def drop_cards(project: Project) -> None:
    """Remove deleted streams' cards now, and not only when cards are next used."""
    with project_index(project) as index:
        _drop_deleted(project, index)


def indexed(
    card: Card, exchange: Exchange | None, index: CardIndex, reader: Encoder | None
) -> IndexedCard:
    """The card with its vector, which is worked out only if its main sentences have changed."""
    if reader is None or card.empty:
        return IndexedCard(card, exchange)
    digest = digest_of(gist := gist_of(card), reader)
    vector = index.vector(digest) or card_vector(gist, reader).astype(np.float16).tobytes()
    return IndexedCard(card, exchange, digest, vector)


class Backlog:
    """The streams whose cards are missing or stale. Deleted streams lose theirs at once.

    Stamps are read before the models and the streams are. So if anything changes meanwhile, the
    stamp is stale and the work is redone.
    """

    def __init__(self, project: Project, index: CardIndex) -> None:
        self._project, self._index = project, index
        _drop_deleted(project, index)
        self._stored = stored = index.stamps()
        recipe = _recipe(project, index)
        current = {name: f"{revision} {recipe}" for name, revision in revisions(project).items()}
        self.stamps = {name: stamp for name, stamp in current.items() if stored.get(name) != stamp}
        self.corrected = [
            name
            for name, stamp in self.stamps.items()
            if name in stored and stored[name].split()[0] != stamp.split()[0]
        ]

    def left(self) -> int:
        """How many of them are not done yet, or have been corrected since."""
        return len(self.stamps.items() - self._index.stamps().items()) if self.stamps else 0

    def work_off(self, names: list[str], progress: Progress, **workers: Any) -> None:
        if not names:
            return
        progress(0, f"Making cards for {counted(len(names), 'stream')}")
        project, models = self._project, _card_models(self._project)
        _ = models.links, models.sentences  # A damaged model is one error, not one in every stream.
        job = partial(
            _indexed_cards,
            models=models,
            judge=project_judge(self._index),
            reader=project_encoder(project),
            # SQLite cannot be shared between machines, so a cluster works every vector out anew.
            path=Path(":memory:") if workers.get("scheduler") else project.folder / INDEX_FILE,
        )
        results = archive.run(job, load_streams(project, names), **workers)
        done = 0
        while batch := list(islice(results, STREAMS_A_COMMIT)):
            self._index.update(
                [
                    StreamCards(x.stream, self.stamps[x.stream], x.value or (), x.error)
                    for x in batch
                ],
                over=self._stored,
            )
            done += len(batch)
            progress(done / len(names), f"Making cards: {done:,} of {len(names):,} streams")


def _indexed_cards(
    streams: Sequence[Stream], *, models: Models, judge: Judge, reader: Encoder | None, path: Path
) -> Iterator[list[IndexedCard]]:
    with open_index(path) as index:
        for stream, exchanges in exchanges_of(streams, models):
            yield [
                indexed(card_of(exchange, stream, models.labels, judge), exchange, index, reader)
                for exchange in exchanges
            ]


def _learn_outcomes(project: Project, index: CardIndex) -> bool:
    """Teach the judge the outcomes that people have set, when due. Says whether it changed."""
    count = index.outcomes_set()
    stage = 1 + int(math.log(count / FIRST_LESSON, 1.5)) if count >= FIRST_LESSON else 0
    basis = f"{stage} {_card_models(project)}" if stage else ""
    if basis == index.fact("taught"):
        return False
    from threadwise.solutions.teaching import Lesson, taught

    places = index.sample(outcome_is_set=True, limit=MOST_LESSONS)
    places += index.sample(outcome_is_set=False, limit=MOST_LESSONS)
    by_stream = {name: list(run) for name, run in groupby(sorted(places), lambda place: place[0])}
    lessons = [
        Lesson(posts_of(x, stream, None), x.ending, card.outcome if card.outcome_is_set else None)
        for stream in load_streams(project, by_stream if stage else ())
        for card, x in (index.find(*place) for place in by_stream[stream.id])
    ]
    learned = taught(shipped_judge(), lessons).learned if lessons else {}
    before = index.fact("learned")
    index.note("learned", msgspec.json.encode(learned).decode() if learned else "")
    index.note("taught", basis)
    return index.fact("learned") != before


def _card_models(project: Project) -> Models:
    """Without the models of the project's own schemes, whose retraining changes no card."""
    return replace(active_models(project), schemes=())


def _recipe(project: Project, index: CardIndex) -> str:
    """A digest of everything but the stream that a card depends on."""
    reader = project_encoder(project)
    parts = (
        __version__,
        _card_models(project),
        reader and reader.fingerprint,
        project_judge(index),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _drop_deleted(project: Project, index: CardIndex) -> None:
    """An index of the older layout goes whole, as it would keep their text."""
    for file in project.folder.glob("solutions-1.cache*"):
        file.unlink(missing_ok=True)
    if deleted := index.stamps().keys() - revisions(project).keys():
        index.purge(deleted)


def _messages(project: Project, names: list[str]) -> int:
    return sum(stream.size for stream in list_streams(project, ids=names, limit=None))
