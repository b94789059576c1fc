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
        role = st.selectbox(
            "Role", ROLES, ROLES.index(Role.ANNOTATOR), label_visibility="collapsed", width=150
        )
        added = st.form_submit_button("Add person", icon=":material/person_add:")
    if added:
        with errors_shown():
            person = people.add_person(me.project, name, role, exist_ok=False)
            if hosting().team:
                _invite(me, person)
    with rows:
        for person in people.list_people(me.project):
            _row(me, person)
    if invitation := st.session_state.pop("invitation", None):
        st.success(f"Send this link to {plain(invitation[0])} alone. It is shown only once.")
        st.code(invitation[1], language=None, wrap_lines=True)
    st.caption(
        "Annotators see only their own work. Adjudicators see everyone's and settle disputes. "
        + ("Readers only search and read solutions. " if me.settings.codebook.labels_on else "")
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
        label = f"Rename or remove {plain(person.name)}"
        if st.button("", icon=":material/edit:", type="tertiary", help=label, key=f"edit-{key}"):
            _edit(me, person)


@st.dialog("Rename or remove")
def _edit(me: Visitor, person: Person) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", person.name, max_chars=people.MAX_NAME_LENGTH)
        st.caption("Their decisions, queue and sign-in move to the new name.")
        renamed = st.form_submit_button("Rename", type="primary")
    removed = False
    if person.name != me.name:
        st.divider()
        st.caption(
            "Removing ends their access, and their unfinished work can be shared out again. "
            "Their decisions stay, and still count for agreement and gold."
        )
        removed = st.button("Remove from the project", icon=":material/person_remove:")
    with errors_shown():
        if renamed:
            people.rename_person(me.project, person.name, name)
            st.rerun()
        if removed:
            people.remove_person(me.project, person.name)
            st.rerun()


def _invite(me: Visitor, person: Person) -> None:
    link = people.invitation_link(me.project, person.name, hosting().url)
    st.session_state["invitation"] = (person.name, link)


def _revoke(me: Visitor, person: Person) -> None:
    people.revoke(me.project, person.name)
