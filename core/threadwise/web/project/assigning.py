"""Sharing streams or ranges out among annotators."""

from collections import Counter

import streamlit as st

from threadwise.store.assignments import assign, plan, unassign
from threadwise.store.people import Role, list_people
from threadwise.store.project import Project
from threadwise.store.streams import list_streams
from threadwise.web.widgets import PICKER_SIZE
from threadwise.words import counted


def assignment_form(project: Project) -> None:
    if not list_streams(project, limit=1):
        st.info("Add streams first, then share them out here.")
        return
    everyone = list_people(project)
    names = st.multiselect(
        "Annotators",
        [person.name for person in everyone],
        [person.name for person in everyone if person.role is Role.ANNOTATOR],
        placeholder="Add people first",
    )
    parts = _chosen_parts(project)
    overlap = st.slider(
        "Overlap", 0, 100, 30, 5, "%d%%", help="The share that everyone annotates, for agreement."
    )
    blind = not st.checkbox(
        "Show suggestions on the overlap too", help="Shared suggestions inflate kappa."
    )
    planned = plan(parts, names, overlap=overlap / 100, blind=blind) if names else []
    load = Counter[str]()
    for part in planned:
        load[part.annotator] += part.stop - part.start
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Assign", type="primary", disabled=not planned):
            assign(project, planned)
            st.toast("Assigned. Everyone finds their queue on the Streams page.")
        with st.popover("Clear all"):
            st.button("Empty every queue; keep the decisions", on_click=unassign, args=(project,))
        if load:
            most = max(load.values())
            shared = (load.total() - sum(len(span) for _, span in parts)) // max(1, len(names) - 1)
            st.caption(f"Up to {counted(most, 'message')} each, {shared:,} of them shared.")


def _chosen_parts(project: Project) -> list[tuple[str, range]]:
    """Every stream, the chosen ones, or a range of one."""
    search = ""
    if list_streams(project, offset=PICKER_SIZE, limit=1):
        search = st.text_input("Only streams that match", placeholder="Any")
    matching = {stream.id: stream for stream in list_streams(project, search=search, limit=None)}
    chosen = st.multiselect(
        "Streams",
        list(matching)[:PICKER_SIZE],
        format_func=lambda name: matching[name].name,
        placeholder=f"All streams ({len(matching):,})",
    )
    parts = [(name, range(matching[name].size)) for name in chosen or matching]
    if len(parts) != 1:
        return parts
    [(name, whole)] = parts
    left, right = st.columns(2)
    first = left.number_input("From message", 1, len(whole), 1)
    last = right.number_input("To message", 1, len(whole), len(whole))
    return [(name, whole[first - 1 : last])]
