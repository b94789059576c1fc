"""The disagreements behind the chosen figure, each one click from its message."""

from math import ceil

import streamlit as st

from threadwise.agreement.disagreements import Disagreement, differing, disagreements
from threadwise.agreement.measures import MEASURES
from threadwise.agreement.study import Study
from threadwise.agreement.tables import Choice, rendered
from threadwise.domain.labels import LabelSet
from threadwise.store.access import Visitor
from threadwise.web.widgets import plain
from threadwise.words import counted

PAGE_SIZE = 6


def disagreement_list(study: Study, choice: Choice, me: Visitor) -> None:
    comparison = study.compare(choice.scope)
    indexes = differing(comparison, choice.measure, choice.labels)
    found = disagreements(comparison, indexes)
    words = f" on {counted(len(indexes), 'word')}" if choice.scope.topic == "phrases" else ""
    with st.container(key="disagreements", gap="xsmall"):
        st.header(counted(len(found), "disagreement") + words, anchor=False)
        st.caption(plain(_described(choice)) if found else "They agree on every one of these.")
        page = 1
        if (pages := ceil(len(found) / PAGE_SIZE)) > 1:
            # The place in the list outlives a visit to the editor.
            page = st.pagination(
                pages, key=f"page-{hash((choice, pages))}", persist_state="session"
            )
        with st.container(gap="xsmall"):
            for one in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
                with st.container(border=True, gap="xsmall"):
                    st.html(rendered("disagreement", topic=choice.scope.topic, found=one))
                    _links(one, me.adjudicates and _is_dispute(one, study, me.settings.labels))


def _described(choice: Choice) -> str:
    if len(choice.labels) == 2:
        said = zip(choice.scope.annotators, choice.labels, strict=True)
        return "Where " + " and ".join(f"{name} chose {label}" for name, label in said) + "."
    if choice.labels:
        return f"Where only one of them chose {choice.labels[0]}."
    if MEASURES[choice.measure].of_conversations:
        return "Those that put a message in different conversations."
    return f"Those behind {MEASURES[choice.measure].title}, in posting order."


def _is_dispute(found: Disagreement, study: Study, labels: LabelSet) -> bool:
    """A model has no vote, and labels that the project shows alike need no verdict."""
    votes = [answer for name, answer in found.answers.items() if name != study.model]
    return len({labels.show(vote) if isinstance(vote, str) else vote for vote in votes}) > 1


def _links(found: Disagreement, can_settle: bool) -> None:
    place = {"stream": found.stream.id, "message": found.message.id}
    if found.end:
        place["start"] = str(found.start)
    name = found.stream.title or found.stream.id
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.page_link(
            "pages/annotate.py",
            label=plain(f"Open in {name if len(name) <= 36 else name[:35] + '…'}"),
            icon=":material/forum:",
            query_params=place,
        )
        if can_settle:
            st.page_link(
                "pages/adjudicate.py",
                label="Adjudicate",
                icon=":material/gavel:",
                query_params=place,
            )
