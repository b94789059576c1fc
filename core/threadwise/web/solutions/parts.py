"""The search box, the filters, the list of cards, a card alone, and the export."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from threadwise import encoder
from threadwise.errors import NotFoundError
from threadwise.solutions.card import Card, Outcome, Review
from threadwise.solutions.export import FORMATS, CardFormat
from threadwise.solutions.html import TEMPLATES, CardView
from threadwise.solutions.index import CardFilter
from threadwise.solutions.refresh import project_encoder, project_index
from threadwise.solutions.search import nothing_found
from threadwise.store.access import Visitor, require
from threadwise.store.project import Project
from threadwise.web.components import show_module
from threadwise.web.solutions.listing import Listing, card_address, view_of
from threadwise.web.widgets import plain, search_input

STYLES = (TEMPLATES / "cards.css", Path(__file__).parents[1] / "static/solutions/page.css")
PAGE_SIZE = 20
STREAMS_OFFERED = 300
QUERY_IN_ADDRESS = 500  # Characters. Servers refuse a very long address.

# Each control's key, which is also its name in the address: its default, and how it is read.
_CONTROLS: dict[str, tuple[Any, Callable[[str], Any]]] = {
    "q": ("", str),
    "outcome": ("all", lambda text: Outcome(text).value),
    "review": (None, lambda text: Review(text).value),
    "from": (None, str),
    "since": (None, date.fromisoformat),
    "until": (None, date.fromisoformat),
    "hidden": (False, bool),
    "page": (1, lambda text: max(1, int(text))),
}


def resume_search(me: Visitor) -> None:
    """Set the controls from the address or, back from a thread by the menu, as they were left."""
    if "q" in st.session_state:
        return
    given = st.query_params.to_dict()
    if not given and "stream" in st.session_state:
        given = _last_search(me.project.settings.id, me.name)
    for key, (default, read) in _CONTROLS.items():
        st.session_state[key] = default
        with suppress(KeyError, ValueError):
            st.session_state[key] = read(given[key])


@st.cache_resource(max_entries=1000, show_spinner=False)
def _last_search(project_id: str, name: str) -> dict[str, str]:
    """Outside the session, because a card's link starts a new one."""
    return {}


def search_box() -> str:
    return search_input(
        "Search",
        "Describe a problem, or paste an error message",
        key="q",
        on_change=_first_page,
    ).strip()


def filters(me: Visitor) -> CardFilter:
    outcome = st.segmented_control(
        "Outcome",
        ["all", *map(str, Outcome)],
        key="outcome",
        required=True,
        format_func=str.capitalize,
        label_visibility="collapsed",
        on_change=_first_page,
    )
    with project_index(me.project) as index:
        streams = index.streams(STREAMS_OFFERED)
    state = st.session_state
    in_use = sum(bool(state.get(key)) for key in ("review", "from", "since", "until", "hidden"))
    label = f"Filters ({in_use})" if in_use else "Filters"
    with st.popover(label, icon=":material/filter_list:", key="filters"):
        choice = partial(st.selectbox, index=None, placeholder="Any", on_change=_first_page)
        day = partial(st.date_input, value=None, min_value=date(1970, 1, 1), max_value=date.max)
        review = choice("Review", list(map(str, Review)), format_func=str.capitalize, key="review")
        offered = dict.fromkeys(filter(None, [*streams, state.get("from")]))
        stream = choice("Stream", list(offered), accept_new_options=True, key="from")
        since = day("Asked on or after", key="since", on_change=_first_page)
        until = day("Asked on or before", key="until", on_change=_first_page)
        hidden = me.adjudicates and st.checkbox(
            "Hidden and empty cards instead", key="hidden", on_change=_first_page
        )
    return CardFilter(
        outcomes=[x for x in Outcome if x == outcome],
        reviews=[x for x in Review if x == review],
        streams=[stream] if stream else [],
        since=since,
        until=until,
        hidden=hidden,
    )


def export_menu(
    me: Visitor, cards: Callable[[], Iterable[Card]], *, disabled: bool, unfinished: bool = False
) -> None:
    """Downloads of everything that is listed. A file is made only when it is asked for."""

    def contents(kind: CardFormat) -> bytes:
        require(me.now().sees_everything)
        kind.write(cards(), file := BytesIO())
        return file.getvalue()

    if not me.annotates:
        return
    with st.popover("Export", icon=":material/download:", disabled=disabled):
        if unfinished:
            st.warning("Not every card is up to date yet. Wait for a complete file.")
        for kind in FORMATS.values():
            st.download_button(
                kind.title,
                partial(contents, kind),
                f"solutions{kind.suffix}",
                kind.mime,
                on_click="ignore",
                type="tertiary",
            )


def show_listing(listing: Listing) -> None:
    """One page of cards. The address keeps the search, so that Back returns to the same place."""
    state, pages = st.session_state, max(1, ceil(listing.count / PAGE_SIZE))
    state["page"] = min(state.get("page", 1), pages)
    chosen = {key: state.get(key) for key, (x, _) in _CONTROLS.items() if state.get(key) != x}
    search = {key: str(value)[:QUERY_IN_ADDRESS] for key, value in chosen.items() if value}
    remembered = _last_search(listing.me.project.settings.id, listing.me.name)
    remembered.clear()
    remembered.update(search)

    with st.container():
        if listing.query and not listing.count:
            st.info(nothing_found(listing.only), icon=":material/search_off:")
        elif search and not listing.count:
            st.info("No card passes these filters.", icon=":material/filter_list_off:")
    views = listing.page((state["page"] - 1) * PAGE_SIZE, PAGE_SIZE)
    _show(views, f"?{urlencode(search)}" if search else "")
    if pages > 1:
        key = f"pager-{state['page']}"
        st.pagination(
            pages,
            default=state["page"],
            width="stretch",  # Sized by its content, it drops the other pages' numbers.
            key=key,
            on_change=lambda: state.update(page=state[key]),
        )


def show_card(me: Visitor, stream_id: str, message_id: str) -> None:
    """The page at a card's own address."""
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    toolbar.page_link("pages/solutions.py", label="All solutions", icon=":material/arrow_back:")
    toolbar.space("stretch")

    def card() -> Card:
        with project_index(me.project) as index:
            found, _ = index.find(stream_id, message_id)
        if found.hidden and not me.adjudicates:
            raise NotFoundError("This card has been hidden.")
        return found

    _show([view_of(shown := card(), me, unfolded=True)], card_address(shown))
    st.set_page_config(page_title=shown.title)  # For tabs and bookmarks.
    with toolbar:
        export_menu(me, lambda: [card()], disabled=False)


def show_notices(project: Project) -> None:
    with project_index(project) as index:
        errors = index.errors()
    if errors:
        stream, error = next(iter(errors.items()))
        st.warning(plain(f"Streams that gave no cards: {len(errors):,}. In {stream}: {error}"))
    if not project_encoder(project):
        st.caption(encoder.WITHOUT_IT)


def _first_page() -> None:
    st.session_state["page"] = 1


def _show(views: Sequence[CardView], address: str) -> None:
    shown = {"html": "".join(view.html() for view in views), "address": address}
    show_module("cards", "solutions/cards.js", shown, isolate_styles=False)
