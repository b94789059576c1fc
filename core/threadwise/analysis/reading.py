"""From streams or a project to a `Corpus`, with a model filling the gaps if that is asked for."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from threadwise.analysis.corpus import Corpus
from threadwise.domain.answers import codebook_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import PARENTS
from threadwise.domain.labels import PROBLEM
from threadwise.domain.layers import GOLD, Layer, in_layer
from threadwise.domain.stream import Stream
from threadwise.errors import NotFoundError
from threadwise.graph import shapes
from threadwise.graph.replies import coded_items, own_words
from threadwise.models.prediction import Models, predict_many
from threadwise.progress import Progress, silent
from threadwise.store.activity import annotators
from threadwise.store.project import Project
from threadwise.store.streams import list_streams, load_streams, revisions
from threadwise.store.versions import active_models, active_version, code_scores
from threadwise.text import with_sentences

TEXT_LENGTH = 200

_MESSAGE_COLUMNS = {
    **dict.fromkeys(["stream", "message", "author", "time", "text"], str),
    **dict.fromkeys(["notice", "known", "predicted", "question", "problem"], bool),
}
_LINK_COLUMNS = {"reply": int, "parent": int, "predicted": bool}
_CODE_COLUMNS = {"row": int, "parent": int, "first": bool, "scheme": str, "code": str}
_CODE_COLUMNS["predicted"] = bool


@dataclass(frozen=True, slots=True)
class _StreamRows:
    """What one stream adds to each table, by its own positions."""

    messages: list[tuple[Any, ...]] = field(default_factory=list)
    links: list[tuple[Any, ...]] = field(default_factory=list)
    codes: list[tuple[Any, ...]] = field(default_factory=list)
    columns: list[Mapping[str, Any]] = field(default_factory=list)


def read_corpus(
    source: Project | Iterable[Stream],
    *,
    annotator: str | None = None,
    predictions: bool | Collection[str] = False,
    project: Project | None = None,
    progress: Progress = silent,
) -> Corpus:
    """The gold of a project or of streams, or one annotator's decisions.

    With `predictions`, models answer whatever is unreviewed: for every task, or for those named.
    They are the shipped ones, unless `source` or `project` is a project. Streams that come from
    `predict` keep their predictions.
    """
    layer = Layer.of(annotator) if annotator else GOLD
    if isinstance(source, Project):
        _check(annotator, annotators(source) if annotator else ())
        reading = ProjectReading(source, layer, _tasks(predictions, active_models(source)))
        reading.predict(progress=progress)
        return reading.corpus()

    streams = list(source)
    _check(annotator, {name for stream in streams for name in stream.annotators})
    codebook = codebook_of(streams, project.settings.codebook if project else None)
    guessed = {x.id for x in streams if not annotator and any(m.predicted for m in x.messages)}
    models = active_models(project) if project else Models(labels=codebook.labels)
    tasks = _tasks(predictions, models)
    layered = (x if x.id in guessed else in_layer(x, layer, codebook.labels) for x in streams)
    split = map(with_sentences, layered)  # As an import does: a quoted question is no question.
    rows = [_rows(stream, codebook) for stream in _filled(split, models, tasks)]
    corpus = _corpus(rows, codebook, _title(layer, filled=bool(guessed or tasks)))
    return replace(corpus, accuracy=_accuracy(project)) if project and not guessed else corpus


class ProjectReading:
    """A project as it stands. Only the streams that changed since the last reading are read again.

    The `tasks` that have a model are predicted by `predict`, which may be stopped and called again.
    """

    def __init__(
        self, project: Project, layer: Layer, tasks: Sequence[str], without: Collection[str] = ()
    ) -> None:
        self.project, self.layer, self.codebook = project, layer, project.settings.codebook
        self.models = active_models(project)
        self.tasks = _tasks(tasks, self.models)
        current = revisions(project).items()
        self._stamps = {name: (name, stamp) for name, stamp in current if name not in without}
        plain = (project.folder, layer, self.codebook)
        predicting = (self.tasks, self.models, active_version(project))
        self._key = (*plain, *predicting) if self.tasks else plain
        self._accuracy = _accuracy(project) if self.tasks else {}
        self._plain, self._filled = _kept(plain), _kept(self._key)
        for kept in (self._plain, self._filled):
            for stamp in [stamp for stamp in list(kept) if stamp not in current]:
                kept.pop(stamp, None)

    @property
    def pending(self) -> list[str]:
        """The streams that are still to be predicted."""
        waiting = (name for name, stamp in self._stamps.items() if stamp not in self._filled)
        return list(waiting) if self.tasks else []

    @property
    def state(self) -> int:
        """Changes whenever `corpus` would."""
        stamps = tuple(self._stamps.values())
        return hash((self._key, stamps, len(self.pending), repr(self._accuracy)))

    def unread_after(self, most_messages: int) -> set[str]:
        """The streams that would still be unread after this many more messages."""
        kept = {*self._plain, *self._filled}
        ends = self._ends([name for name, stamp in self._stamps.items() if stamp not in kept])
        return {name for name, end in ends.items() if end > most_messages}

    def predict(self, most_messages: int | None = None, progress: Progress = silent) -> None:
        """Fill in the pending streams, or as many of the first as fit in `most_messages`."""
        if not (names := self.pending):
            return
        ends = self._ends(names)
        total = max(1, ends[names[-1]])
        wanted = [name for name in names if ends[name] <= (most_messages or total)]
        for stream in _filled(self._streams(wanted), self.models, self.tasks):
            self._filled[self._stamps[stream.id]] = _rows(stream, self.codebook)
            progress(ends[stream.id] / total, "Predicting what nobody has decided")

    def corpus(self) -> Corpus:
        """Pending streams are in it without predictions."""
        found = {
            name: self._filled.get(stamp) or self._plain.get(stamp)
            for name, stamp in self._stamps.items()
        }
        for stream in self._streams([name for name, rows in found.items() if rows is None]):
            found[stream.id] = self._plain[self._stamps[stream.id]] = _rows(stream, self.codebook)
        title = _title(self.layer, filled=bool(self.tasks))
        corpus = _corpus(list(filter(None, found.values())), self.codebook, title)
        return replace(corpus, accuracy=self._accuracy)

    def _ends(self, names: Sequence[str]) -> dict[str, int]:
        """How many messages there are up to the end of each of these streams."""
        sizes = {x.id: x.size for x in list_streams(self.project, limit=None)}
        return dict(zip(names, accumulate(sizes.get(name, 0) for name in names), strict=True))

    def _streams(self, names: Collection[str]) -> Iterator[Stream]:
        streams = load_streams(self.project, names)
        return (in_layer(stream, self.layer, self.codebook.labels) for stream in streams)


@cached(LRUCache(4), lock=threading.Lock())
def _kept(key: object) -> dict[tuple[str, int], _StreamRows]:
    """By id and revision, the rows of the streams that have been read in one way."""
    return {}


def _check(annotator: str | None, known: Collection[str]) -> None:
    if annotator and annotator not in known:
        names = ", ".join(sorted(known)) or "none yet"
        raise NotFoundError(f"{annotator!r} has no decisions here. Annotators: {names}.")


def _tasks(wanted: bool | Collection[str], models: Models) -> tuple[str, ...]:
    return tuple(x for x in models.tasks if (wanted if isinstance(wanted, bool) else x in wanted))


def _filled(streams: Iterable[Stream], models: Models, tasks: Sequence[str]) -> Iterable[Stream]:
    return predict_many(streams, models, only=tasks, keep=True) if tasks else streams


def _title(layer: Layer, *, filled: bool) -> str:
    whose = f"Annotator {layer.annotator}" if layer.annotator else "Gold"
    return f"{whose}, filled in with predictions" if filled else whose


def _accuracy(project: Project) -> dict[str, dict[str, tuple[float | None, float | None]]]:
    return {
        task: {code: (counts.precision, counts.recall) for code, counts in codes.items()}
        for task, codes in code_scores(project).items()
    }


def _rows(stream: Stream, codebook: Codebook) -> _StreamRows:
    rows = _StreamRows()
    positions = {message.id: n for n, message in enumerate(stream.messages)}
    for n, m in enumerate(stream.messages):
        guessed, problem = PARENTS in m.predicted, False
        for parent in m.parents or ():
            rows.links.append((n, positions[parent], guessed))
        for item, names in coded_items(m, codebook):
            about = positions[item.parent] if item.parent else -1
            for place, name in enumerate(names or [None]):
                rows.codes.append((n, about, not place, item.task, name, item in m.predicted))
            if not item.scheme and item not in m.predicted:
                problem |= codebook.labels.collapse(names[0]) == PROBLEM
        words = own_words(m)
        text = (stream.id, m.id, m.author or "", m.time, words[:TEXT_LENGTH])
        flags = (m.notice, m.parents is not None, guessed, shapes.asks(words), problem)
        rows.messages.append(text + flags)
        rows.columns.append(m.extra)
    return rows


def _corpus(parts: Sequence[_StreamRows], codebook: Codebook, title: str) -> Corpus:
    starts = np.cumsum([0, *(len(part.messages) for part in parts)])[:-1]

    def table(name: str, columns: Mapping[str, type]) -> tuple[pd.DataFrame, np.ndarray]:
        """One of the tables, and for each of its rows where that row's stream starts."""
        rows = [getattr(part, name) for part in parts]
        frame = pd.DataFrame(list(chain.from_iterable(rows)), columns=list(columns))
        return frame.astype(columns), starts.repeat(list(map(len, rows)))

    messages, _ = table("messages", _MESSAGE_COLUMNS)
    times = pd.to_datetime(messages["time"], format="ISO8601", utc=True, errors="coerce")
    messages["time"] = times.dt.tz_localize(None)
    links, start = table("links", _LINK_COLUMNS)
    links = links.assign(reply=links["reply"] + start, parent=links["parent"] + start)
    codes, start = table("codes", _CODE_COLUMNS)
    codes = codes.assign(
        row=codes["row"] + start,
        parent=(codes["parent"] + start).where(codes["parent"] >= 0, -1),
        item=codes.pop("first").cumsum(),
    )
    schemes = {scheme.task: scheme for scheme in codebook.schemes}
    return Corpus(
        title,
        messages.join(shapes.places(messages, links)),
        links,
        codes,
        _columns(list(chain.from_iterable(part.columns for part in parts))),
        np.ones(len(messages), dtype=bool),
        schemes,
    )


def _columns(extras: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """The keys that hold words, numbers or truth values. An empty cell is no value."""
    cells: dict[str, dict[int, str]] = {}
    for row, extra in enumerate(extras):
        for name, value in extra.items():
            if isinstance(value, str | int | float) and value != "":
                cells.setdefault(name, {})[row] = str(value)
    columns = {name: pd.Series(values, dtype=str) for name, values in cells.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(extras)))
