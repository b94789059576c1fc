"""From every pair's kappa, to one comparison's figures, to the disagreements behind one figure."""

import json

import streamlit as st

from threadwise.agreement.comparison import Scope
from threadwise.agreement.measures import measures_of
from threadwise.agreement.ratings import UNITS, Topic
from threadwise.agreement.study import Study
from threadwise.agreement.tables import TEMPLATES, Choice, rendered
from threadwise.agreement.wording import TOPIC_TITLES, which, who
from threadwise.web.agreement.listing import disagreement_list
from threadwise.web.frame import STATIC
from threadwise.web.session import visitor
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

PAIRS_A_PAGE = 6

_PICK, _NO_PICK = "agreement-pick", json.dumps(Choice(Scope("links", (), "blind")))
_SCRIPT = (STATIC / "agreement/picks.js").read_text("utf-8")


@st.fragment
def explorer(study: Study) -> None:
    """A fragment, so that the figures hold still under a reader's clicks while others work."""
    me = visitor(lambda me: me.sees_everything)  # The page's own check does not run again.
    st.html(TEMPLATES / "tables.css")
    st.html(STATIC / "agreement/page.css")
    _listen_for_clicks()
    choice = _choice(study, *_topic_and_level(study))
    scope = choice.scope

    pairs = study.pairs(scope.topic)
    overview = st.container()
    skipped = page_offset(len(pairs), PAIRS_A_PAGE, "pairs")
    with overview:
        _tables("overview", study, choice, pairs=pairs[skipped : skipped + PAIRS_A_PAGE])

    figures, disagreements = st.columns([4, 3], gap="large")
    with figures, st.container(gap="xsmall"):
        comparison = study.compare(scope)
        same = comparison.differs.count(False)
        shared = counted(len(comparison.items), UNITS[scope.topic])
        st.header(plain(who(scope.annotators)), anchor=False)
        st.caption(
            f"The same answer on {same:,} of {shared} ({which(scope, study.rich)}). "
            "Click a figure for its disagreements."
        )
        _tables("details", study, choice)
    with disagreements:
        disagreement_list(study, choice, me)


def _topic_and_level(study: Study) -> tuple[Topic, bool]:
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        topic = st.segmented_control(
            "Decisions on",
            study.topics,
            default=study.topics[0],
            format_func=TOPIC_TITLES.__getitem__,
            required=True,
            key="agreement-topic",
            persist_state="session",
            label_visibility="collapsed",
        )
        levels = study.label_levels(topic)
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
        st.caption("Kappa is 1 for full agreement and 0 for chance. Bars show 95% intervals.")
    return topic, collapsed


def _choice(study: Study, topic: Topic, collapsed: bool) -> Choice:
    """As much of the last click as still applies."""
    (_, names, kind, _), measure, labels = json.loads(st.session_state.get(_PICK, _NO_PICK))
    offered = [*study.pairs(topic), study.group(topic)]
    annotators = tuple(names) if names and tuple(names) in offered else offered[0]
    scope = Scope(topic, annotators, kind, collapsed)
    if kind not in study.decisions(topic) or not study.compare(scope).items:
        scope = scope._replace(decisions=study.decisions(topic, annotators)[0])
    comparison = study.compare(scope)
    measures = measures_of(comparison)
    return Choice(
        scope,
        measure if measure in measures else measures[0],
        tuple(labels) if set(labels) <= set(comparison.labels) else (),
    )


def _tables(template: str, study: Study, choice: Choice, **values: object) -> None:
    tables = rendered(template, study=study, scope=choice.scope, choice=choice, **values)
    st.html(f'<div class="agreement">{tables}</div>')


def _listen_for_clicks() -> None:
    def remember() -> None:
        if pick := st.session_state["clicks"].pick:
            st.session_state[_PICK] = pick

    listener = st.components.v2.component("agreement_clicks", js=_SCRIPT)
    listener(key="clicks", on_pick_change=remember)
