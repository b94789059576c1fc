"""Sharing work out: the owner sees the plan, and then accepts it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from threadwise.store.access import Visitor, require
from threadwise.store.assignments import Assignment, assign
from threadwise.store.people import Role, list_people
from threadwise.store.project import Project
from threadwise.store.sharing import Sharing, plan
from threadwise.store.streams import list_streams
from threadwise.web.hosting import hosting
from threadwise.web.widgets import PICKER_SIZE, errors_shown, plain
from threadwise.words import counted

_SHOWN = "plan"  # What was asked for, and the plan that is on screen.


def assignment_form(me: Visitor, parts: Mapping[str, range] | None = None) -> None:
    """For these parts of streams, or else for those that the form asks for."""
    if not list_streams(me.project, limit=1):
        st.info("Add streams first, then share them out here.")
        return
    sharing = _asked_for(me, parts)
    ready = bool(sharing.annotators and sharing.tasks and sharing.parts)
    with errors_shown():
        if st.button("Show the plan", disabled=not ready):
            st.session_state[_SHOWN] = sharing, plan(me.project, sharing)
        asked, planned = st.session_state.get(_SHOWN, (None, []))
        if asked == sharing:
            _offer(me, sharing, planned)


def _asked_for(me: Visitor, parts: Mapping[str, range] | None) -> Sharing:
    can_sign_in = (x for x in list_people(me.project) if x.invited or not hosting().team)
    able = [person for person in can_sign_in if person.role is not Role.READER]
    names = st.multiselect(
        "Annotators",
        [person.name for person in able],
        [person.name for person in able if person.role is Role.ANNOTATOR],
        placeholder="Add people first" if len(able) < 2 else "Choose people",
    )
    codebook = me.settings.codebook
    tasks = st.pills(
        "Tasks",
        codebook.tasks,
        selection_mode="multi",
        default=codebook.tasks,
        format_func=lambda task: plain(codebook.title(task)),
    )
    if parts is None:
        parts = _chosen_parts(me.project)
    again = st.radio(
        "Share out",
        (False, True),
        format_func=lambda again: "A second opinion" if again else "What is new",
        horizontal=True,
        help="New work is in nobody's queue, and nobody has done it. For a second opinion, "
        "everyone chosen gets the same random sample of all the work, done or not.",
    )
    overlap = st.slider(
        *("Sample" if again else "Overlap", 0, 100, 30, 5, "%d%%"),
        help="The share that everyone annotates, for agreement.",
    )
    blind = not st.checkbox(
        "Show suggestions on shared work too", help="Shared suggestions inflate kappa."
    )
    return Sharing(names, tuple(tasks), parts, overlap / 100, blind, bool(again))


def _chosen_parts(project: Project) -> dict[str, range]:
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
    parts = {name: range(matching[name].size) for name in chosen or matching}
    if len(parts) != 1:
        return parts
    [(name, whole)] = parts.items()
    left, right = st.columns(2)
    first = left.number_input("From message", 1, len(whole), 1)
    last = right.number_input("To message", 1, len(whole), len(whole))
    return {name: whole[first - 1 : last]}


def _offer(me: Visitor, sharing: Sharing, planned: list[Assignment]) -> None:
    if not planned:
        st.info(
            "They have all of that already."
            if sharing.again
            else "Nothing here is new: it is all done, or in someone's queue. "
            "Ask for a second opinion, or take back someone's unfinished work."
        )
        return
    shown = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        accepted = st.button("Assign", type="primary")
        st.caption("This adds to their queues, and moves nobody's earlier work.")
    if accepted:
        require(me.now().is_owner)
        if (fresh := plan(me.project, sharing)) == planned:
            assign(me.project, planned)
            del st.session_state[_SHOWN]
            streams = counted(len({part.stream for part in planned}), "stream")
            st.toast(f"Assigned work in {streams}. It waits on everyone's Streams page.")
            st.rerun()
        st.session_state[_SHOWN], planned = (sharing, fresh), fresh
        shown.warning("The project has changed, so nothing was assigned. This is the new plan.")
    shown.dataframe(_plan_table(sharing.annotators, planned), hide_index=True)


def _plan_table(names: Sequence[str], planned: list[Assignment]) -> pd.DataFrame:
    copies = Counter((part.stream, part.positions) for part in planned)
    theirs = defaultdict(list)
    for part in planned:
        theirs[part.annotator].append(part)
    return pd.DataFrame(
        {
            "Annotator": name,
            "Streams": len({x.stream for x in theirs[name]}),
            "Messages": sum(len(x.positions) for x in theirs[name]),
            "Shared": sum(
                len(x.positions) for x in theirs[name] if copies[x.stream, x.positions] > 1
            ),
            "Blind": sum(len(x.positions) for x in theirs[name] if x.blind),
        }
        for name in names
    )
