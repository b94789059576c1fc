"""From every pair's kappa, to one comparison's figures, to the disagreements behind one figure."""

import json
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import streamlit as st

from threadwise.agreement.comparison import Scope
from threadwise.agreement.disputes import ALL_PHRASES, disputes_at
from threadwise.agreement.measures import (
    MEASURES,
    Disagreement,
    differing,
    disagreements,
    figures,
)
from threadwise.agreement.ratings import PHRASES, Spot, Topic
from threadwise.agreement.report import TEMPLATES, rendered, which, who
from threadwise.agreement.study import AgreementStudy
from threadwise.store.access import Visitor
from threadwise.web.frame import STATIC
from threadwise.web.session import visitor
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

PAGE_SIZE = 6  # Of pairs, and of disagreements.


class Clicked(NamedTuple):
    """The figure whose disagreements are on show."""

    scope: Scope
    measure: str = "kappa"
    labels: Sequence[str] = ()


_PICK, _NO_PICK = "agreement-pick", json.dumps(Clicked(Scope("links", (), "blind")))
_SCRIPT = (STATIC / "agreement/picks.js").read_text("utf-8")


@st.fragment
def explorer(study: AgreementStudy) -> None:
    """A fragment, so that the figures hold still under a reader's clicks while others work."""
    me = visitor(lambda me: me.sees_everything)  # The page's own check does not run again.
    st.html(TEMPLATES / "tables.css")
    st.html(STATIC / "agreement/page.css")
    _listen_for_clicks()
    topic, collapsed, pairs = _controls(study)
    choice = _choice(study, topic.key, collapsed)
    scope = choice.scope

    overview = st.container()
    skipped = page_offset(len(pairs), PAGE_SIZE, "pairs")
    with overview:
        _tables("overview", study, choice, pairs=pairs[skipped : skipped + PAGE_SIZE])

    details, listing = st.columns([4, 3], gap="large")
    with details, st.container(gap="xsmall"):
        compared = study.compare(scope)
        same, shared = compared.differs.count(False), counted(len(compared.spots), topic.unit)
        st.header(plain(who(scope.annotators)), anchor=False)
        st.caption(
            f"The same answer on {same:,} of {shared} ({which(study, scope)}). "
            "Click a figure for its disagreements."
        )
        _tables("details", study, choice)
    with listing:
        _disagreement_list(study, choice, me)


def _controls(study: AgreementStudy) -> tuple[Topic, bool, list[tuple[str, ...]]]:
    """The topic, whether its labels are collapsed, and the pairs to list."""
    topics = {topic.key: topic for topic in study.topics}
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        key = st.segmented_control(
            "Decisions on",
            list(topics),
            default=next(iter(topics)),
            format_func=lambda key: plain(topics[key].title),
            required=True,
            key=f"agreement-topic-{hash(tuple(topics))}",
            persist_state="session",
            label_visibility="collapsed",
        )
        levels = study.label_levels(key)
        collapsed = len(levels) > 1 and st.segmented_control(
            "Labels",
            levels,
            default=False,
            format_func=lambda collapsed: "Collapsed to three" if collapsed else "Rich",
            required=True,
            key="agreement-level",
            persist_state="session",
            label_visibility="collapsed",
        )
        pairs = study.pairs(key)
        if study.is_crowded(key):
            name = st.selectbox(
                "Pairs of",
                study.annotators(key),
                None,
                placeholder="One annotator's pairs",
                label_visibility="collapsed",
                width=220,
            )
            pairs = [pair for pair in pairs if name in pair]
        st.caption("Kappa is 1 for full agreement and 0 for chance. Bars show 95% intervals.")
    return topics[key], collapsed, pairs


def _choice(study: AgreementStudy, topic: str, collapsed: bool) -> Clicked:
    """As much of the last click as still applies."""
    (_, names, kind, _), measure, labels = json.loads(st.session_state.get(_PICK, _NO_PICK))
    offered = [*study.pairs(topic), study.group(topic)]
    usual = (study.is_crowded(topic) and offered[-1]) or offered[0]
    annotators = tuple(names) if names and tuple(names) in offered else usual
    scope = Scope(topic, annotators, kind, collapsed)
    if kind not in study.decisions(topic) or not study.compare(scope).spots:
        scope = scope._replace(decisions=study.decisions(topic, annotators)[0])
    compared = study.compare(scope)
    measures = [name for name, found in figures(compared).items() if found.items]
    applies = set(labels) <= set(compared.codes) and (len(labels) < 2 or compared.confusion)
    return Clicked(
        scope, measure if measure in measures else measures[0], tuple(labels) if applies else ()
    )


def _tables(template: str, study: AgreementStudy, choice: Clicked, **values: object) -> None:
    tables = rendered(template, study=study, scope=choice.scope, choice=choice, **values)
    st.html(f'<div class="agreement">{tables}</div>')


def _listen_for_clicks() -> None:
    def remember() -> None:
        if pick := st.session_state["clicks"].pick:
            st.session_state[_PICK] = pick

    listener = st.components.v2.component("agreement_clicks", js=_SCRIPT)
    listener(key="clicks", on_pick_change=remember)


def _disagreement_list(study: AgreementStudy, choice: Clicked, me: Visitor) -> None:
    compared = study.compare(choice.scope)
    indexes = differing(compared, choice.measure, choice.labels)
    found = disagreements(compared, indexes)
    words = f" on {counted(len(indexes), 'word')}" if choice.scope.topic == PHRASES else ""
    with st.container(key="disagreements", gap="xsmall"):
        st.header(counted(len(found), "disagreement") + words, anchor=False)
        st.caption(plain(_described(choice)) if found else "They agree on every one of these.")
        page = 1
        if (pages := ceil(len(found) / PAGE_SIZE)) > 1:
            # The place in the list outlives a visit to the editor.
            key = f"page-{hash((choice, pages))}"
            page = st.pagination(pages, key=key, persist_state="session")
        for one in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
            with st.container(border=True, gap="xsmall"):
                st.html(rendered("disagreement", topic=compared.topic, found=one))
                _link(one, compared.topic, me)


def _described(choice: Clicked) -> str:
    if len(choice.labels) == 2:
        said = zip(choice.scope.annotators, choice.labels, strict=True)
        return "Where " + " and ".join(f"{name} chose {label}" for name, label in said) + "."
    if choice.labels:
        some = "one" if len(choice.scope.annotators) == 2 else "some"
        return f"Where only {some} of them chose {choice.labels[0]}."
    if MEASURES[choice.measure].of_conversations:
        return "Those that put a message in different conversations."
    return f"Those behind {MEASURES[choice.measure].title}, in posting order."


def _link(found: Disagreement, topic: Topic, me: Visitor) -> None:
    """To the dispute, for those who can settle it. Else to the message, with their own answers."""
    spot, codebook = found.spot, me.settings.codebook
    settles = me.adjudicates and _is_dispute(spot, topic, me)
    place = {"stream": spot.stream.id, "message": spot.message.id}
    place["task"] = codebook.task_id(topic.task)
    if spot.item.end:
        place["start"] = str(spot.item.start)
    name = spot.stream.title or spot.stream.id
    st.page_link(
        "pages/adjudicate.py" if settles else "pages/annotate.py",
        label=plain(f"Open in {name if len(name) <= 48 else name[:47] + '…'}"),
        icon=":material/gavel:" if settles else ":material/forum:",
        query_params=place,
    )


def _is_dispute(spot: Spot, topic: Topic, me: Visitor) -> bool:
    """A model has no vote, and labels that the project shows alike need no verdict."""
    stream = me.view(spot.stream.id).unmasked
    items = [x.item for x in disputes_at(stream, stream.positions[spot.message.id])]
    if topic.of_links and topic.is_own:
        return any(item == spot.item or item.task == topic.task for item in items)
    return (ALL_PHRASES if spot.item.kind == "phrase" else spot.item) in items
