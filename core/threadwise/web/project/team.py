"""People, their roles and their invitations."""

import streamlit as st

from threadwise.store import people
from threadwise.store.access import Visitor
from threadwise.store.people import Person, Role
from threadwise.web.hosting import hosting
from threadwise.web.widgets import errors_shown, plain

ROLES: list[Role] = list(Role)


def team_list(me: Visitor) -> None:
    rows = st.container()
    with st.form("person", clear_on_submit=True, border=False), st.container(horizontal=True):
        name = st.text_input("Name", placeholder="Name", label_visibility="collapsed")
        role = st.selectbox("Role", ROLES, label_visibility="collapsed", width=150)
        added = st.form_submit_button("Add person", icon=":material/person_add:")
    if added:
        with errors_shown():
            person = people.add_person(me.project, name, role)
            if hosting().team and not person.invited:
                _invite(me, person)
    with rows:
        for person in people.list_people(me.project):
            _row(me, person)
    if invitation := st.session_state.pop("invitation", None):
        st.success(f"Send this link to {plain(invitation[0])} alone. It is shown only once.")
        st.code(invitation[1], language=None, wrap_lines=True)
    st.caption(
        "Annotators see only their own work. Adjudicators see everyone's and settle disputes. "
        + (
            "An invitation works until you revoke it."
            if hosting().team
            else "On this machine, people sign in by picking their name. For invitation links, "
            "start the server with `--host` or `--team`."
        )
    )


def _row(me: Visitor, person: Person) -> None:
    is_me = person.name == me.name  # Nobody can lock themselves out.
    key = f"role-{person.name}-{person.role}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"{person.name} (you)" if is_me else person.name, width="stretch")
        st.selectbox(
            f"Role of {plain(person.name)}",
            ROLES,
            ROLES.index(person.role),
            key=key,
            on_change=lambda: people.set_role(me.project, person.name, st.session_state[key]),
            disabled=is_me,
            label_visibility="collapsed",
            width=150,
        )
        if hosting().team:
            st.button(
                "Revoke" if person.invited else "Invite",
                key=f"invite-{person.name}-{person.invited}",
                on_click=_revoke if person.invited else _invite,
                args=(me, person),
                disabled=is_me,
                width=90,
            )


def _invite(me: Visitor, person: Person) -> None:
    link = people.invitation_link(me.project, person.name, hosting().url)
    st.session_state["invitation"] = (person.name, link)


def _revoke(me: Visitor, person: Person) -> None:
    people.revoke(me.project, person.name)
