"""Streamlit entry: navigation and sign-in."""

import streamlit as st

from threadwise.web import server
from threadwise.web.editor.component import banner
from threadwise.web.frame import account_page, page_frame
from threadwise.web.session import visitor


def main() -> None:
    page_frame()
    me = visitor(lambda _: True)
    if me.annotates:
        banner(me)
    pages = [
        ("Streams", "forum", me.annotates),
        ("Annotate", "edit_note", me.annotates),
        ("Graph", "account_tree", me.annotates),
        ("Analysis", "hub", me.sees_everything),
        ("Agreement", "handshake", me.sees_everything),
        ("Adjudicate", "gavel", me.adjudicates),
        ("Models", "model_training", me.is_owner),
        ("Solutions", "lightbulb", me.reads_solutions and me.settings.codebook.labels_on),
        ("Project", "tune", me.is_owner),
    ]
    menu = [
        st.Page(
            f"pages/{title.lower()}.py",
            title=title,
            icon=f":material/{icon}:",
            visibility="visible" if offered else "hidden",
            default=title == "Streams",
        )
        for title, icon, offered in pages
    ]
    page = st.navigation([*menu, account_page(me)], position="top")
    # Solutions cannot be a reader's default page, which would lose the path in cards' addresses.
    if not page.url_path and not me.annotates:
        st.switch_page("pages/solutions.py")
    page.run()


# A function, not a script: with a script, a deep link into pages/ would skip this file.
app = st.App(main, **server.options())
