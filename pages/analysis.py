import streamlit as st

from threadwise.web.analysis import choosing
from threadwise.web.analysis.codes import codes_view
from threadwise.web.analysis.conversations import conversations_view
from threadwise.web.analysis.people import people_view
from threadwise.web.frame import STATIC
from threadwise.web.session import visitor
from threadwise.web.widgets import stop_if_empty

me = visitor(lambda me: me.sees_everything)
blind = choosing.blind_streams(me)
st.html(STATIC / "analysis" / "page.css")

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Analysis", anchor=False, width="content")
stop_if_empty(me.project)
with heading:
    view = st.segmented_control(
        "View",
        ["People", "Conversations", "Codes"],
        default="People",
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
        width="content",
    )
    st.space("stretch")
    scheme = choosing.pick_scheme(me) if view == "Codes" else None
    subject = choosing.pick_subject(me, scheme, blind)

with (status := st.container(gap=None)):
    choosing.say_basis(subject, scheme, blind)

if not subject.corpus.chosen.any():
    st.info("No message passes these filters.")
elif view == "People":
    people_view(subject.corpus, subject.state)
elif view == "Conversations":
    conversations_view(subject.corpus, subject.state)
else:
    codes_view(subject.corpus, scheme)

with status:
    choosing.finish_reading(subject, blind)
