import streamlit as st

from threadwise.web.agreement.explorer import explorer
from threadwise.web.agreement.heading import (
    downloads,
    how_to_begin,
    left_out_notice,
    model_switch,
    who_is_compared,
)
from threadwise.web.agreement.loading import current_study
from threadwise.web.session import visitor
from threadwise.web.widgets import errors_shown, stop_if_empty

me = visitor(lambda me: me.sees_everything)

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Agreement", anchor=False)
stop_if_empty(me.project)
with heading:
    with_model = model_switch()

with errors_shown():
    study = current_study(me.project, model=with_model)
    with heading:
        who_is_compared(me, study)
    left_out_notice(study)
    if study.topics:
        with heading:
            downloads(me, study)
        explorer(study)
    else:
        how_to_begin(me, study)
