import streamlit as st

from threadwise.web.models.comparing import compare_tab
from threadwise.web.models.encoders import download_offer, encoder_tab
from threadwise.web.models.history import models_in_use, versions_tab
from threadwise.web.models.insights import checkup_tab, features_tab
from threadwise.web.models.retraining import retrain_tab
from threadwise.web.models.sliders import sliders_tab
from threadwise.web.session import visitor
from threadwise.web.widgets import errors_shown

TABS = {
    "Retrain": retrain_tab,
    "Versions": versions_tab,
    "Check-up": checkup_tab,
    "Features": features_tab,
    "Encoder": encoder_tab,
    "Compare methods": compare_tab,
    "Wang's parameters": sliders_tab,
}

me = visitor(lambda me: me.is_owner)

st.title("Models")
with errors_shown():
    models_in_use(me.project)
    download_offer(me.project)

# Only the open tab runs, so that opening the page loads no model and no stream.
for tab, show in zip(st.tabs(list(TABS), key="tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab, errors_shown():
            show(me.project)
