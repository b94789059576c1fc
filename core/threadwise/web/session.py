"""Who is looking at a page."""

from collections.abc import Callable

import streamlit as st

from threadwise.store.access import Visitor
from threadwise.web.hosting import hosting
from threadwise.web.sign_in import signed_in


def visitor(allowed: Callable[[Visitor], bool] = lambda me: me.annotates) -> Visitor:
    """The signed-in person. The page ends here for anyone whom `allowed` turns away."""
    person = signed_in(st.context.cookies)
    if person is None:
        st.info("You are signed out. Reload the page to sign in.")
        st.stop()
    me = Visitor(hosting().project, person)
    if not allowed(me):
        why = (
            ", so that everyone's work stays independent. "
            "The project's owner can change roles, and open Agreement and Analysis to all."
            if me.annotates
            else ", who can search and read solutions."
        )
        st.info(f"This page is closed to {person.role}s{why}", icon=":material/lock:")
        st.stop()
    return me
