"""The encoder: an offer to download it, and a project's choice of another."""

import streamlit as st

from threadwise import encoder
from threadwise.retraining.encoder_choice import download_job
from threadwise.store.project import Project
from threadwise.web.models.running import job_status, start_button
from threadwise.web.widgets import plain
from threadwise.words import listed

MANY_LANGUAGES = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GAINS = [
    "more accurate sentence labels",
    "better suggestions for your own codes",
    "search by meaning",
]
PRIVACY = "A download contacts huggingface.co, and sends it nothing of your project."


def download_offer(project: Project) -> None:
    job = download_job(project)
    if not encoder.is_downloaded():
        gains = listed(GAINS) if project.settings.codebook.labels_on else GAINS[1]
        words, action = st.container(border=True).columns([6, 1], vertical_alignment="center")
        words.caption(f"The small models are in use. The encoder (91 MB) adds {gains}. {PRIVACY}")
        with action.container(horizontal_alignment="right"):
            start_button(job, "Download", lambda: None, icon="download", primary=False)
    job_status(job, done="The encoder is ready.", dated=not encoder.is_downloaded())


def encoder_tab(project: Project) -> None:
    chosen = project.settings.encoder or encoder.STOCK
    st.caption(
        "Suggestions for your own schemes draw on an encoder, which turns text into its meaning. "
        "The usual one reads English. For other languages, choose the multilingual one, or type "
        f"any ONNX sentence encoder's name on Hugging Face or its folder on the server. {PRIVACY}"
    )
    offered = list(dict.fromkeys([chosen, encoder.STOCK, MANY_LANGUAGES]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Encoder", offered, accept_new_options=True, width=560).strip()
        is_here = bool(name) and encoder.is_downloaded(name)
        start_button(
            download_job(project),
            "Use it" if is_here else "Download and use it",
            lambda: name,
            icon="check" if is_here else "download",
            ready=bool(name) and not (is_here and name == chosen),
        )
    if encoder.is_downloaded(chosen):
        st.markdown(f"Schemes learn with **{plain(chosen)}** when they are next retrained.")
    else:
        st.markdown(f"**{plain(chosen)}** is not on this computer yet.")
