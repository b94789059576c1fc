"""Whose answers, and which messages, the Analysis page is about."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from threadwise.analysis.corpus import Corpus
from threadwise.analysis.reading import ProjectReading
from threadwise.domain.item import LINKS
from threadwise.domain.layers import GOLD, Layer
from threadwise.store.access import Visitor
from threadwise.store.activity import annotators, queue
from threadwise.store.streams import list_streams, revisions
from threadwise.web.widgets import plain, progress_bar, stream_label
from threadwise.words import counted

# This many messages are read, or predicted, before anything is drawn, and the rest follow.
FIRST_READ, FIRST_LINKED, FIRST_CODED = 20_000, 2_000, 200
MOST_UNKNOWN = 0.1  # With more parents unknown, gold alone would cut conversations to pieces.
MOST_OPTIONS = 5_000
FINISHED = "analysis-finished"
CLEARINGS = "analysis-clearings"


@dataclass(frozen=True)
class Subject:
    corpus: Corpus
    state: str  # Changes whenever the corpus does.
    reading: ProjectReading
    unread: set[str]  # Streams that are left for after the first drawing.


def blind_streams(me: Visitor) -> set[str]:
    """The streams on which this person has blind work left. Annotators then see nothing at all."""
    blind = {part.stream for part in queue(me.project, me.name) if part.blind}
    if blind and not me.adjudicates:
        st.info("This page opens once you have finished your blind work.", icon=":material/lock:")
        st.stop()
    return blind


def pick_scheme(me: Visitor) -> str | None:
    """The project's own schemes come first."""
    titles = {scheme.task: scheme.title for scheme in me.settings.codebook.schemes}
    tasks = sorted(titles, key=lambda task: task == me.settings.codebook.labels.task)
    if len(tasks) < 2:
        return next(iter(tasks), None)
    return st.selectbox(
        "Scheme", tasks, format_func=titles.__getitem__, label_visibility="collapsed", width=180
    )


def pick_subject(me: Visitor, scheme: str | None, without: set[str]) -> Subject:
    """Draws the choice of answers and the filters. Predictions are for links and for `scheme`."""
    unread: set[str] = set()
    # Only on opening: later, a part of the corpus might lack what the filters have chosen.
    if "analysis-unlinked" not in st.session_state:
        unread = ProjectReading(me.project, GOLD, (), without).unread_after(FIRST_READ)
        if revisions(me.project).keys() <= without | unread:
            unread = set()
        gold = ProjectReading(me.project, GOLD, (), without | unread)
        messages = _corpus(gold, gold.state).messages
        unknown = ~messages["known"] & ~messages["notice"]
        st.session_state["analysis-unlinked"] = bool(unknown.mean() > MOST_UNKNOWN)
    choices = [(GOLD, False), (GOLD, True)]
    choices += [(Layer.of(name), False) for name in annotators(me.project)]
    layer, filled = st.selectbox(
        "Answers",
        choices,
        int(st.session_state["analysis-unlinked"]),
        _answers_title,
        key="analysis-answers",
        label_visibility="collapsed",
        width=250,
    )
    typed = [x.task for x in me.settings.codebook.schemes if x.unit == "link"]
    tasks = [LINKS, *([scheme] if scheme else typed)] if filled else []
    reading = ProjectReading(me.project, layer, tasks, without | unread)
    # What was just predicted is drawn, even if someone has edited since. Else it might never end.
    finished = st.session_state.pop(FINISHED, None)
    if finished and (finished.layer, finished.tasks) == (reading.layer, reading.tasks):
        reading = finished
    else:
        with st.spinner("Predicting…"):
            reading.predict(FIRST_CODED if scheme in reading.tasks else FIRST_LINKED)
    whole = _corpus(reading, state := reading.state)
    filters = _pick_filters(me, whole)
    key = f"{state} {hash(repr(filters))}"
    corpus = _narrowed(whole, filters, key)
    if corpus.filters:
        clearing = {CLEARINGS: st.session_state.get(CLEARINGS, 0) + 1}
        st.button(
            "Clear", icon=":material/close:", on_click=lambda: st.session_state.update(clearing)
        )
    return Subject(corpus, key, reading, unread)


def say_basis(subject: Subject, scheme: str | None, without: set[str]) -> None:
    notes = [subject.corpus.basis(scheme)]
    if subject.unread:
        notes.append(f"Still to be read: {counted(len(subject.unread), 'stream')}.")
    elif pending := subject.reading.pending:
        notes.append(f"Still to be predicted: {counted(len(pending), 'stream')}.")
    if scheme and subject.reading.tasks and scheme not in subject.reading.tasks:
        notes.append("This scheme has no model yet.")
    if without:
        notes.append(f"Left out until your blind work is done: {counted(len(without), 'stream')}.")
    st.caption(plain(" ".join(notes)))


def finish_reading(subject: Subject, without: set[str]) -> None:
    """Runs under a page that is already drawn. Any click stops it, and no finished work is lost."""
    if subject.unread:
        whole = ProjectReading(subject.reading.project, GOLD, (), without)
        _corpus(whole, whole.state)
        st.rerun()
    if subject.reading.pending:
        with progress_bar("Predicting what nobody has decided") as progress:
            subject.reading.predict(progress=progress)
        st.session_state[FINISHED] = subject.reading
        st.rerun()


@st.cache_resource(max_entries=3, show_spinner="Reading the streams…")
def _corpus(_reading: ProjectReading, state: int) -> Corpus:
    return _reading.corpus()


@st.cache_resource(max_entries=3, show_spinner=False)
def _narrowed(_corpus: Corpus, _filters: dict[str, Any], key: str) -> Corpus:
    return _corpus.where(**_filters)


def _answers_title(choice: tuple[Layer, bool]) -> str:
    layer, filled = choice
    if layer.annotator:
        return f"Annotator {layer.annotator}"
    return "Gold, filled in with predictions" if filled else "Gold"


def _pick_filters(me: Visitor, corpus: Corpus) -> dict[str, Any]:
    messages = corpus.messages
    with st.popover("Filter", icon=":material/filter_list:"), st.container(width=420):
        names = {x.id: stream_label(x) for x in list_streams(me.project, limit=MOST_OPTIONS)}
        streams = _pick_many("Streams", names, format_func=lambda id: names.get(id, id))
        authors = messages["author"].value_counts().index.drop("", errors="ignore")
        filters: dict[str, Any] = {"streams": streams}
        filters["authors"] = _pick_many("Authors", authors[:MOST_OPTIONS])
        if len(times := messages["time"].dropna()):
            days = {"min_value": times.min().date(), "max_value": times.max().date()}
            for name, place in zip(("since", "until"), st.columns(2), strict=True):
                filters[name] = place.date_input(
                    name.capitalize(), None, format="YYYY-MM-DD", key=_filter_key(name), **days
                )
        if corpus.group_columns:
            column = st.selectbox("Column", corpus.group_columns, key="analysis-column")
            values = sorted(corpus.column(column).dropna().unique())
            filters["columns"] = {column: _pick_many("Values", values, column)}
    return filters


def _filter_key(name: str) -> str:
    """New keys are what empties the filters."""
    return f"analysis-{name}-{st.session_state.get(CLEARINGS, 0)}"


def _pick_many(title: str, options: Any, column: str = "", **looks: Any) -> list[str]:
    """Where there are too many to list, the rest can be typed."""
    return st.multiselect(
        title,
        list(options),
        placeholder="All",
        key=_filter_key(title + column),
        accept_new_options=len(options) == MOST_OPTIONS,
        **looks,
    )
