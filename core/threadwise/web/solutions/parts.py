"""The search box, the filter, the list of cards and its export."""

from functools import partial
from io import BytesIO
from pathlib import Path

import streamlit as st

from threadwise.solutions.card import Outcome
from threadwise.solutions.export import FORMATS, CardFormat
from threadwise.solutions.refresh import project_index
from threadwise.solutions.search import nothing_found
from threadwise.store.access import Visitor
from threadwise.store.project import Project
from threadwise.web.solutions.listing import Listing
from threadwise.web.widgets import page_offset, plain

STYLE = Path(__file__).with_name("cards.css")
PAGE_SIZE = 20
QUERY_IN_ADDRESS = 500  # Characters. Servers refuse a very long address.


def resume_search(me: Visitor) -> None:
    """Coming back from a thread through the menu finds the search as it was left."""
    from_thread = "stream" in st.session_state and "query" not in st.session_state
    if from_thread and not st.query_params:
        st.query_params.from_dict(_last_search(me.project.settings.id, me.name))


def remember_search(me: Visitor) -> None:
    search = _last_search(me.project.settings.id, me.name)
    search.clear()
    search.update(st.query_params.to_dict())


@st.cache_resource(max_entries=1000, show_spinner=False)
def _last_search(project_id: str, name: str) -> dict[str, str]:
    """Outside the session, because a card's link starts a new one."""
    return {}


def search_box() -> str:
    """The query, which the address keeps so that Back returns to the same results."""
    st.session_state.setdefault("query", st.query_params.get("q", ""))
    query = st.text_input(
        "Search",
        key="query",
        placeholder="Describe a problem, or paste an error message",
        icon=":material/search:",
        label_visibility="collapsed",
        autocomplete="off",
        live=True,
    ).strip()
    _keep_in_address("q", query[:QUERY_IN_ADDRESS])
    return query


def outcome_filter() -> list[Outcome]:
    choices, wanted = ["all", *map(str, Outcome)], st.query_params.get("outcome")
    st.session_state.setdefault("outcome", wanted if wanted in choices else "all")
    chosen = st.segmented_control(
        "Outcome",
        choices,
        key="outcome",
        required=True,
        format_func=str.capitalize,
        label_visibility="collapsed",
    )
    _keep_in_address("outcome", None if chosen == "all" else chosen)
    return [outcome for outcome in Outcome if outcome == chosen]


def export_menu(listing: Listing) -> None:
    """Downloads of everything that is listed. A file is made only when it is asked for."""

    def contents(kind: CardFormat) -> bytes:
        kind.write(listing.cards(), file := BytesIO())
        return file.getvalue()

    with st.popover("Export", icon=":material/download:", disabled=not listing.count):
        for kind in FORMATS.values():
            st.download_button(
                kind.title,
                partial(contents, kind),
                f"solutions{kind.suffix}",
                kind.mime,
                on_click="ignore",
                type="tertiary",
            )


def pager(listing: Listing) -> int:
    """How many cards to skip. Another query or filter starts again from the first page."""
    with st.container(width=330, horizontal=True, horizontal_alignment="right"):
        return page_offset(
            listing.count, PAGE_SIZE, f"cards-{hash((listing.query, *listing.outcomes))}"
        )


def show_cards(listing: Listing, offset: int) -> None:
    if listing.query and not listing.count:
        st.info(nothing_found(listing.outcomes), icon=":material/search_off:")
    cards = "".join(view.html() for view in listing.page(offset, PAGE_SIZE))
    if listing.count > offset + PAGE_SIZE:
        cards += '<a class="to-top" href="#solutions">Back to the top for the next page</a>'
    st.html(f'<div class="cards">{cards}</div>')


def show_failures(project: Project) -> None:
    with project_index(project) as index:
        errors = index.errors()
    if errors:
        stream, error = next(iter(errors.items()))
        st.warning(plain(f"Streams that gave no cards: {len(errors):,}. In {stream}: {error}"))


def _keep_in_address(name: str, value: str | None) -> None:
    if not value:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value
