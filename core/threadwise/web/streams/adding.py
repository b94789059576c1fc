"""Getting streams into a project."""

import streamlit as st

from threadwise.examples import example_streams
from threadwise.store.access import Visitor
from threadwise.store.imports import add_streams
from threadwise.web.importing.form import import_form

STEPS = {
    "1. Load": "Drop a forum, mailing list or chat export below. It stays on this machine.",
    "2. Correct": "See who replies to whom, and what is problem or fix. One key accepts a guess.",
    "3. Use": "Measure agreement, search the solutions, retrain on your gold, and export.",
}


def welcome(me: Visitor) -> None:
    if not me.is_owner:
        st.info("There is nothing to annotate yet. The project's owner adds the streams.")
        return
    for column, (step, text) in zip(
        st.columns(len(STEPS), border=True), STEPS.items(), strict=True
    ):
        column.markdown(f"**{step}**  \n{text}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Try the example streams", type="primary", icon=":material/play_arrow:"):
            add_streams(me.project, example_streams())
            st.session_state["adding"] = False
            st.rerun()
        st.caption("Made-up support threads, a debate and a chat. You can delete them later.")


def add_button(me: Visitor) -> None:
    if me.is_owner:
        is_open = st.session_state.get("adding", False)
        st.button(
            "Done adding" if is_open else "Add streams",
            icon=":material/check:" if is_open else ":material/add:",
            on_click=st.session_state.update,
            kwargs={"adding": not is_open},
        )


def import_panel(me: Visitor, *, empty: bool) -> None:
    """Stays open after a first import, so that its summary can be read."""
    if me.is_owner and (empty or st.session_state.get("adding")):
        st.session_state["adding"] = True
        with st.container(border=True):
            import_form(me.project)
        if "import-upload" in st.session_state:
            st.stop()  # Or every choice about the files would redraw the list of streams too.
