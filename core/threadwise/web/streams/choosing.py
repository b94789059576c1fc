"""Which streams the list shows, and in what order."""

from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

from threadwise.agreement.disputes import disputes_in_order
from threadwise.domain.stream import Stream
from threadwise.queueing import uncertainties
from threadwise.store import activity
from threadwise.store.access import Visitor
from threadwise.store.assignments import assignments_of
from threadwise.store.streams import StreamSummary, list_streams
from threadwise.web.widgets import search_input
from threadwise.words import counted

Ids = set[str]
SortKey = Callable[[StreamSummary], Any]


def chosen_streams(me: Visitor) -> tuple[list[StreamSummary], int]:
    """The streams, and a number that changes with the choices: a new list starts on page one."""
    filters = {name: keep for name, (allowed, keep) in FILTERS.items() if allowed(me)}
    with st.container(horizontal=True, vertical_alignment="center"):
        search = search_input(
            "Search streams",
            "Search titles and first lines",
            key="streams-search",
            persist_state="session",
        )
        shown, order = _choice("Show", filters), _choice("Sort by", ORDERS)
    streams = list_streams(me.project, search=search, limit=None)
    ids = filters[shown](me, {stream.id for stream in streams})
    streams = [stream for stream in streams if stream.id in ids]
    streams.sort(key=ORDERS[order](me, [stream.id for stream in streams]))
    return streams, hash((search, shown, order))


def whose_work(me: Visitor) -> str | None:
    """The annotator whose progress the list shows. None is everyone."""
    return None if me.sees_everything else me.name


def _choice(label: str, options: Collection[str]) -> str:
    return st.selectbox(
        label,
        list(options),
        label_visibility="collapsed",
        width=200,
        key=f"streams-{label}-{len(options)}",
        persist_state="session",
    )


def _percents(me: Visitor, ids: Collection[str]) -> dict[str, int]:
    progress = activity.stream_progress(me.project, ids, whose_work(me))
    return {name: found.overall.percent for name, found in progress.items()}


def _started(me: Visitor, ids: Ids) -> Ids:
    return activity.begun_streams(me.project, whose_work(me), ids)


def _finished(me: Visitor, ids: Ids) -> Ids:
    return {name for name, percent in _percents(me, ids).items() if percent == 100}


def _assigned(me: Visitor, name: str | None) -> Ids:
    return {part.stream for part in assignments_of(me.project, name)}


def _disputed(me: Visitor, ids: Ids) -> Ids:
    def has_dispute(_: None, stream: Stream) -> bool:
        return any(disputes_in_order(stream))

    found = activity.derived(me.project, dict.fromkeys(_started(me, ids)), has_dispute, "disputed")
    return {name for name in found if found[name]}


def _remarked(me: Visitor, ids: Ids) -> Ids:
    return ids & {remark.stream for remark in activity.remarks(me.project, whose_work(me))}


def _everyone(me: Visitor) -> bool:
    return True


FILTERS: dict[str, tuple[Callable[[Visitor], bool], Callable[[Visitor, Ids], Ids]]] = {
    "All streams": (_everyone, lambda me, ids: ids),
    "Assigned to me": (_everyone, lambda me, ids: ids & _assigned(me, me.name)),
    "Assigned to nobody": (lambda me: me.is_owner, lambda me, ids: ids - _assigned(me, None)),
    "Not started": (_everyone, lambda me, ids: ids - _started(me, ids)),
    "In progress": (_everyone, lambda me, ids: _started(me, ids) - _finished(me, ids)),
    "Finished": (_everyone, _finished),
    "With open disputes": (lambda me: me.sees_everything, _disputed),
    "With flags or notes": (_everyone, _remarked),
}


def _most_first(values: dict[str, Any]) -> SortKey:
    return lambda stream: -values.get(stream.id, 0)


def _least_done(me: Visitor, ids: Collection[str]) -> SortKey:
    percents = _percents(me, ids)
    return lambda stream: percents[stream.id]


def _least_certain(me: Visitor, ids: Collection[str]) -> SortKey:
    """Streams that the person has begun come last: they have been looked at."""
    doubt = uncertainties(me.project, ids)
    if waiting := len(ids) - len(doubt):
        with st.container(horizontal=True, vertical_alignment="center"):
            left = f"The models have {counted(waiting, 'stream')} left to read."
            st.caption(left, width="content")
            st.button("Refresh", type="tertiary", icon=":material/refresh:")
    return _most_first(doubt | dict.fromkeys(activity.begun_streams(me.project, me.name), -1))


ORDERS: dict[str, Callable[[Visitor, list[str]], SortKey]] = {
    "First added": lambda me, ids: lambda stream: 0,
    "Last added": lambda me, ids: _most_first({name: n for n, name in enumerate(ids)}),
    "By title": lambda me, ids: lambda stream: stream.name.casefold(),
    "Longest first": lambda me, ids: lambda stream: -stream.size,
    "Shortest first": lambda me, ids: lambda stream: stream.size,
    "Last worked on": lambda me, _: _most_first(
        activity.latest_activity(me.project, whose_work(me))
    ),
    "Least done": _least_done,
    "Most done": lambda me, ids: _most_first(_percents(me, ids)),
    "Least certain": _least_certain,
}
