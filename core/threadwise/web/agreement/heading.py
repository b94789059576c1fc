"""What stands above the figures, or in their place."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from threadwise.agreement.report import html_report
from threadwise.agreement.study import Study
from threadwise.agreement.summary import disagreements_csv, figures_csv
from threadwise.agreement.wording import NOTHING_SHARED
from threadwise.store.access import Visitor, require


def model_switch() -> bool:
    return st.toggle(
        "Compare the model",
        key="agreement-model",
        persist_state="session",
        help="Adds the active models as one more annotator, except on messages they trained on.",
    )


def downloads(me: Visitor, study: Study) -> None:
    """Each file is made only when it is asked for, if the person may still have it."""

    def made(write: Callable[[Study], bytes | str]) -> bytes | str:
        require(me.now().sees_everything)
        return write(study)

    button = partial(st.download_button, icon=":material/download:", on_click="ignore")
    button("Figures", partial(made, figures_csv), "agreement-figures.csv", "text/csv")
    button("Disagreements", partial(made, disagreements_csv), "disagreements.csv", "text/csv")
    button(
        *("Report", partial(made, html_report), "agreement-report.html", "text/html"),
        type="primary",
        help="A methods paragraph and every table. It quotes no message.",
    )


def how_to_begin(me: Visitor, study: Study) -> None:
    if study.model:
        st.info("There are no decisions that the model has not trained on, so nothing to compare.")
    else:
        st.info(NOTHING_SHARED, icon=":material/group:")
    st.markdown(
        "Kappa appears here as soon as two people have decided the same links or labels. "
        "For figures to publish, assign streams with an overlap: those items come without "
        "suggestions. Working alone? Annotate a little, then switch on *Compare the model*."
    )
    with st.container(horizontal=True):
        if me.is_owner:
            st.page_link("pages/project.py", label="Assign work", icon=":material/assignment_ind:")
        st.page_link("pages/annotate.py", label="Annotate", icon=":material/edit:")
