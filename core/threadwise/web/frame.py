"""What surrounds every page."""

import streamlit as st

from threadwise.store.access import Visitor
from threadwise.web.components import STATIC
from threadwise.web.hosting import hosting
from threadwise.web.session import visitor
from threadwise.web.widgets import plain


def page_frame() -> None:
    st.set_page_config(page_title="Threadwise", page_icon=STATIC / "icon.svg", layout="wide")
    st.logo(STATIC / "icon.svg", size="large")
    st.html(STATIC / "pages.css")
    if st.session_state.get("address") != st.context.url:
        st.session_state["address"] = st.context.url
        st.session_state["adding"] = False  # The import panel closes when its page is left.


def account_page(me: Visitor) -> st.Page:
    name = me.name if len(me.name) <= 16 else f"{me.name[:15]}…"
    return st.Page(_account, title=plain(name), icon=":material/person:", url_path="account")


def _account() -> None:
    me = visitor(lambda _: True)
    st.title(plain(me.name))
    st.text(f"You are signed in as this project's {me.person.role}.")
    action = "Sign out" if hosting().team else "Switch person"
    st.html(
        f'<form method="post" action="/sign-out"><button class="leave">{action}</button></form>'
    )
