"""The commands' work for notebooks: lists of streams in, pandas frames out."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from threadwise import formats
from threadwise.domain.labels import THREE, LabelSet
from threadwise.domain.stream import Stream
from threadwise.evaluation import evaluation, tables
from threadwise.formats.draft import ReadContext
from threadwise.formats.privacy.pseudonyms import with_pseudonyms
from threadwise.formats.suffixes import format_for
from threadwise.garbage import rare_collections
from threadwise.models import prediction
from threadwise.models.prediction import Models, Task
from threadwise.retraining.comparison import own_models
from threadwise.solutions.card import Outcome
from threadwise.solutions.export import CARD_COLUMNS, card_row
from threadwise.solutions.extract import cards_of
from threadwise.solutions.index import CardFilter
from threadwise.solutions.refresh import project_encoder, project_index, refresh
from threadwise.solutions.search import closest
from threadwise.store import imports
from threadwise.store.project import Project
from threadwise.store.pseudonyms import Secret


@rare_collections()
def read(path: str | Path, **options: Any) -> list[Stream]:
    """The streams of any supported export. `options` are the fields of `formats.ReadOptions`."""
    return list(formats.read(path, formats.ReadOptions(**options)))


def write(
    streams: Iterable[Stream],
    path: str | Path,
    format: str | None = None,
    *,
    labels: LabelSet | None = None,
) -> list[str]:
    """Write the streams' top-level answers. Returns a warning for whatever the format loses.

    By default the format is the one that the file's name says, else JSON Lines.
    """
    with Path(path).open("wb") as file:
        return formats.write(streams, file, format or format_for(Path(path)), labels=labels)


def add_streams(
    project: Project, streams: Iterable[Stream], *, pseudonyms: bool | None = None, **options: Any
) -> imports.ImportSummary:
    """Import streams, by default with pseudonyms if an earlier import had them."""
    secret = Secret(project.folder)
    if secret.is_in_use(project) if pseudonyms is None else pseudonyms:
        context = ReadContext(
            secret.applied(formats.ReadOptions(pseudonyms=True)), formats.Report()
        )
        streams = list(with_pseudonyms(list(streams), context))
        secret.save(context.report)
    return imports.add_streams(project, streams, **options)


def predict(
    streams: Iterable[Stream], models: Models | None = None, *, only: Task | None = None
) -> list[Stream]:
    """The streams with predicted links and labels, by default from the shipped models."""
    return list(prediction.predict_many(streams, models or Models(), only=only))


def message_frame(streams: Iterable[Stream]) -> pd.DataFrame:
    """One row a message, with a column for each scheme on messages or links."""
    columns = ["stream", "id", "author", "time", "notice", "parents", "text"]
    rows, codes = [], []
    for stream in streams:
        for m in stream.messages:
            rows.append((stream.id, m.id, m.author, m.time, m.notice, m.parents, m.text))
            own: dict[str, Any] = {}
            for item, (value, _) in m.codes.items():
                if item.kind == "message":
                    own[item.scheme] = value
                elif item.kind == "link":
                    own.setdefault(item.scheme, {})[item.parent] = value
            codes.append(own)
    return pd.DataFrame(rows, columns=columns).join(pd.DataFrame(codes), suffixes=("", " (codes)"))


def sentence_frame(streams: Iterable[Stream], labels: LabelSet = THREE) -> pd.DataFrame:
    """One row a sentence, with its label as `labels` shows it and a column for each scheme."""
    columns = ["stream", "message", "start", "end", "label", "text"]
    rows, codes = [], []
    for stream in streams:
        shown = labels if labels.is_own else stream.codebook.labels.switched(labels.name)
        for m in stream.messages:
            own: dict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
            for item, (value, _) in m.codes.items():
                if item.kind == "sentence":
                    own[item.start, item.end][item.scheme] = value
            for s in m.sentences or ():
                label = s.label and shown.show(s.label)
                rows.append((stream.id, m.id, s.start, s.end, label, m.text[s.start : s.end]))
                codes.append(own[s.start, s.end])
    return pd.DataFrame(rows, columns=columns).join(pd.DataFrame(codes), suffixes=("", " (codes)"))


def cards(streams: Iterable[Stream], models: Models | None = None) -> pd.DataFrame:
    """One problem and resolution card a conversation, less the hidden ones."""
    found = (
        card
        for batch in prediction.batches(streams)
        for of_stream in cards_of(batch, models or Models())
        for card in of_stream
        if not card.hidden
    )
    return pd.DataFrame(map(card_row, found), columns=CARD_COLUMNS)


def search(
    project: Project, query: str, *, outcomes: Collection[str] = (), limit: int = 10
) -> pd.DataFrame:
    """The project's closest cards, best first."""
    refresh(project)
    with project_index(project) as index:
        only = CardFilter(outcomes=list(map(Outcome, outcomes)))
        hits = closest(index, query, only=only, limit=limit, encoder=project_encoder(project))
    rows = ([hit.score, *card_row(hit.card)] for hit in hits)
    return pd.DataFrame(rows, columns=["score", *CARD_COLUMNS])


def evaluate(
    streams: Iterable[Stream], *, project: Project | None = None, **options: Any
) -> pd.DataFrame:
    """Each method's scores, 0 to 100. `options` are those of `evaluation.evaluation.evaluate`.

    With `project`, its active models compete too.
    """
    scores = evaluation.evaluate(streams, own=own_models(project) if project else None, **options)
    found = [tables.link_table(scores.links)] if scores.links else []
    found += tables.labeller_tables(scores.sentences) + tables.scheme_tables(scores.codes)[::2]
    frames = {t.title: pd.DataFrame(t.rows, columns=t.header).set_index("Method") for t in found}
    return pd.concat(frames, names=["Task"]) if frames else pd.DataFrame()
