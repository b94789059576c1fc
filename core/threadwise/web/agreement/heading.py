"""What stands above the figures, or in their place."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from threadwise.agreement.export import disagreements_csv, figures_csv
from threadwise.agreement.report import NOTHING_SHARED, html_report
from threadwise.agreement.study import AgreementStudy
from threadwise.store.access import Visitor, require
from threadwise.web.widgets import plain
from threadwise.words import listed


def model_switch() -> bool:
    return st.toggle(
        "Compare the model",
        key="agreement-model",
        persist_state="session",
        help="Adds the active models as one more annotator, except on messages they trained on.",
    )


def who_is_compared(me: Visitor, study: AgreementStudy) -> None:
    """The owner's choice holds for everyone, and for `threadwise agreement --project`."""

    def choose(name: str, counts: bool) -> None:
        now = me.now()
        require(now.is_owner)
        now.project.configure(compared={**now.settings.compared, name: counts})

    if not me.is_owner or (len(study.compared) < 3 and not study.left_out):
        return
    count = sum(study.compared.values())
    with st.popover(f"{count} of {len(study.compared)} compared", icon=":material/group:"):
        for name, counts in study.compared.items():
            key = f"compared-{name}-{counts}"
            st.checkbox(plain(name), counts, key, on_change=choose, args=(name, not counts))
        st.caption(
            "Until you choose, an owner or adjudicator who has no assignment and only a few "
            "decisions is left out. Gold and disputes count everyone."
        )


def left_out_notice(study: AgreementStudy) -> None:
    if study.left_out:
        st.caption(plain(f"Not compared: {listed(study.left_out)}."))


def downloads(me: Visitor, study: AgreementStudy) -> None:
    """Each file is made only when it is asked for, if the person may still have it."""

    def made(write: Callable[[AgreementStudy], bytes | str]) -> bytes | str:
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


def how_to_begin(me: Visitor, study: AgreementStudy) -> None:
    if study.model:
        st.info("There are no decisions that the model has not trained on, so nothing to compare.")
    else:
        st.info(NOTHING_SHARED, icon=":material/group:")
    st.markdown(
        "Kappa appears here as soon as two people have decided the same links or codes. "
        "For figures to publish, assign streams with an overlap: those items come without "
        "suggestions. Working alone? Annotate a little, then switch on *Compare the model*."
    )
    with st.container(horizontal=True):
        if me.is_owner:
            st.page_link("pages/project.py", label="Assign work", icon=":material/assignment_ind:")
        st.page_link("pages/annotate.py", label="Annotate", icon=":material/edit:")
