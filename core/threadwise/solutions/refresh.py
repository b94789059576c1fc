"""Keep a project's card index in step with its streams, its gold and its models."""

import hashlib
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

from threadwise import __version__
from threadwise.models import archive
from threadwise.progress import Progress, silent
from threadwise.solutions.extract import card_job
from threadwise.solutions.index import CardIndex, StreamCards, open_index
from threadwise.store.project import Project
from threadwise.store.streams import list_streams, load_streams, revisions
from threadwise.store.versions import active_models, active_version
from threadwise.words import counted

INDEX_FILE = "solutions-1.cache"  # A new layout takes a new number.
STREAMS_A_COMMIT = 100
# What can be done while someone waits for a page.
QUICK_STREAMS = 100
QUICK_MESSAGES = 600
FIRST_STREAMS = 10


def project_index(project: Project) -> AbstractContextManager[CardIndex]:
    return open_index(project.folder / INDEX_FILE)


def refresh(
    project: Project, *, progress: Progress = silent, jobs: int = -1, scheduler: str | None = None
) -> None:
    """Bring every card up to date. Work that is done survives an interruption."""
    with project_index(project) as index:
        backlog = Backlog(project, index)
        backlog.work_off(list(backlog.stamps), progress, jobs=jobs, scheduler=scheduler)


def refresh_quickly(project: Project) -> int:
    """Redo a few stale streams, corrected ones first, and say how many are left for `refresh`."""
    with project_index(project) as index:
        backlog = Backlog(project, index)
        # A new project shows a few cards at once, as the background takes seconds to start.
        first_few = [] if any(index.counts().values()) else list(backlog.stamps)[:FIRST_STREAMS]
        for names in (list(backlog.stamps), backlog.corrected, first_few):
            if 0 < len(names) <= QUICK_STREAMS and _messages(project, names) <= QUICK_MESSAGES:
                backlog.work_off(names, silent, jobs=1)
                return len(backlog.stamps) - len(names)
        return len(backlog.stamps)


def drop_cards(project: Project, stream_id: str) -> None:
    """Remove a deleted stream's cards now, and not only when cards are next used."""
    with project_index(project) as index:
        index.update(remove=[stream_id])


class Backlog:
    """The streams whose cards are missing or stale. Deleted streams lose theirs at once.

    Stamps are read before the models and the streams are. So if anything changes meanwhile, or a
    slower process writes older cards over newer ones, the stamp is stale and the work is redone.
    """

    def __init__(self, project: Project, index: CardIndex) -> None:
        self._project, self._index = project, index
        stored, recipe = index.stamps(), _recipe(project)
        current = {name: f"{revision} {recipe}" for name, revision in revisions(project).items()}
        if deleted := stored.keys() - current.keys():
            index.update(remove=deleted)
        self.stamps = {name: stamp for name, stamp in current.items() if stored.get(name) != stamp}
        self.corrected = [
            name
            for name, stamp in self.stamps.items()
            if name in stored and stored[name].split()[0] != stamp.split()[0]
        ]

    def work_off(self, names: list[str], progress: Progress, **workers: Any) -> None:
        if not names:
            return
        progress(0, f"Making cards for {counted(len(names), 'stream')}")
        job = card_job(active_models(self._project))
        results = archive.run(job, load_streams(self._project, names), **workers)
        done = 0
        while batch := list(islice(results, STREAMS_A_COMMIT)):
            self._index.update(
                [
                    StreamCards(x.stream, self.stamps[x.stream], x.value or (), x.error)
                    for x in batch
                ]
            )
            done += len(batch)
            progress(done / len(names), f"Making cards: {done:,} of {len(names):,} streams")


def _recipe(project: Project) -> str:
    """A digest of everything but the stream that a card depends on."""
    settings = project.settings
    parts = (__version__, active_version(project), settings.labels, settings.glossary)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _messages(project: Project, names: list[str]) -> int:
    return sum(stream.size for stream in list_streams(project, ids=names, limit=None))
