"""The order in which work is offered, and how unsure the active models are of each stream."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean

from threadwise.domain.stream import Stream
from threadwise.jobs.runner import Job
from threadwise.models.prediction import Models, with_parents
from threadwise.progress import Progress, silent
from threadwise.store.activity import queue
from threadwise.store.assignments import Assignment
from threadwise.store.project import Project
from threadwise.store.streams import load_streams, revisions
from threadwise.store.versions import active_models, active_version

MESSAGES_SAMPLED = 300
_STREAMS_A_BATCH = 500


@dataclass(frozen=True)
class _Doubts:
    version: str = ""
    streams: dict[str, float] = field(default_factory=dict)


def ordered_queue(project: Project, annotator: str) -> list[Assignment]:
    """Blind work first, then, if the owner asks for it, whatever the models are least sure of."""
    parts = queue(project, annotator)
    if not project.settings.uncertain_first:
        return parts
    doubt = uncertainties(project, {part.stream for part in parts})
    return sorted(parts, key=lambda part: -2 if part.blind else -doubt.get(part.stream, 0))


def uncertainty_job(project: Project) -> Job:
    return Job(project, "uncertainty", score_streams)


def uncertainties(project: Project, stream_ids: Collection[str]) -> dict[str, float]:
    """The expected share of wrong suggestions in each stream, from 0 to 1. Cheap for a page.

    Streams that are new, and all of them after a change of model, are scored in the background.
    Until then they are missing from the result, or keep the last model's figure.
    """
    job, version = uncertainty_job(project), active_version(project)
    kept = job.result(_Doubts) or _Doubts()
    known = {name: kept.streams[name] for name in stream_ids if name in kept.streams}
    if stream_ids and (len(known) < len(stream_ids) or kept.version != version):
        job.start_quietly(cause=version)
    return known


def score_streams(project: Project, *, progress: Progress = silent) -> None:
    """Score the streams that the active models have not scored yet."""
    job, version = uncertainty_job(project), active_version(project)
    models = active_models(project)
    kept = job.result(_Doubts) or _Doubts()
    scored = kept.streams if kept.version == version else {}
    waiting = [name for name in revisions(project) if name not in scored]
    for start in range(0, len(waiting), _STREAMS_A_BATCH):
        progress(start / len(waiting), "Finding the most uncertain streams")
        streams = load_streams(project, waiting[start : start + _STREAMS_A_BATCH])
        scored.update(stream_uncertainties([_opening(stream) for stream in streams], models))
        job.save(_Doubts(version, scored))


def stream_uncertainties(streams: list[Stream], models: Models) -> Iterator[tuple[str, float]]:
    """One less the mean confidence of each stream's suggestions."""
    from threadwise.links import links_of

    links = list(models.links.predict_many(streams))
    graphs = list(map(with_parents, streams, map(links_of, links)))
    coded = (models.suggest(task, graphs) for task in models.tasks[1:])
    for stream, linked, *guesses in zip(streams, links, *coded, strict=True):
        replies = islice(zip(stream.messages, linked, strict=True), 1, None)
        confidences = [link.confidence for message, link in replies if not message.notice]
        confidences += [x[1] for task in guesses for found in task for x in found.values()]
        doubts = [1 - confidence for confidence in confidences if confidence is not None]
        yield stream.id, round(fmean(doubts or [0]), 4)


def _opening(stream: Stream) -> Stream:
    return replace(stream, messages=stream.messages[:MESSAGES_SAMPLED])
