"""The codebook's schemes and codes. Every change says what it touches, and can be undone."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from threadwise.domain.codebook import Codebook
from threadwise.domain.item import SENTENCES
from threadwise.domain.labels import COLLAPSED, OWN_SET, RICH, THREE, LabelSet
from threadwise.domain.scheme import UNITS, Code, Scheme
from threadwise.domain.starters import STARTERS
from threadwise.formats.codebook_table import read_codes
from threadwise.store import codebook as store
from threadwise.store.project import Project
from threadwise.store.streams import revisions
from threadwise.web.frame import STATIC
from threadwise.web.widgets import errors_shown, page_offset, plain
from threadwise.words import counted

PAGE_SIZE = 30
SETS = {THREE.name: "Three labels", RICH.name: "Rich set", OWN_SET: "Your own"}

_OPEN = "open-scheme"  # The id of the task whose scheme is on show.


def codebook_editor(project: Project) -> None:
    st.html(STATIC / "codebook.css")
    codebook = project.settings.codebook
    schemes = {codebook.task_id(x.task): x for x in (codebook.labels, *codebook.own)}
    if st.session_state.get(_OPEN) not in schemes:
        st.session_state[_OPEN] = codebook.task_id(next(iter(codebook.tasks[1:]), SENTENCES))
    menu, panel = st.columns([1, 3], gap="large")
    with menu, st.container(gap="xsmall", key="schemes"):
        for id, scheme in schemes.items():
            st.button(
                plain(scheme.title) + ("" if scheme in codebook.schemes else " :gray[(off)]"),
                key=f"scheme-{id}",
                type="secondary" if id == st.session_state[_OPEN] else "tertiary",
                width="stretch",
                on_click=st.session_state.update,
                args=({_OPEN: id},),
            )
        if st.button("New scheme", icon=":material/add:", type="primary", width="stretch"):
            _new_scheme(project)
        _latest_change(project)
    with panel:
        _scheme_panel(project, codebook, schemes[st.session_state[_OPEN]])


def _revise(project: Project, what: str, change: Callable[[Codebook], Codebook]) -> None:
    """Make the change and draw the page again, or say here why nothing was changed."""
    with errors_shown():
        store.revise(project, what, change)
        st.rerun()


def _revise_codes(project: Project, scheme: Scheme, what: str, change: Callable[..., Any]) -> None:
    _revise(project, what, lambda codebook: codebook.changing(scheme.task, change))


def _latest_change(project: Project) -> None:
    def undo(number: int) -> None:
        with errors_shown():
            st.toast(plain(f"Undone: {store.undo_revision(project, number).what}"))

    if changes := store.revisions(project):
        st.space("small")
        st.caption(f"Latest change: {plain(changes[0].what)}")
        number = changes[0].number
        key = f"undo-{number}-{changes[0].time}"
        st.button("Undo", key, on_click=undo, args=(number,), icon=":material/undo:")


def _scheme_panel(project: Project, codebook: Codebook, scheme: Scheme) -> None:
    is_on, is_built_in = scheme in codebook.schemes, scheme is codebook.labels
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(plain(scheme.title), anchor=False)
        if not is_built_in and st.button("Rename", icon=":material/edit:"):
            _rename_scheme(project, scheme)
        if is_on and st.button("Turn off", icon=":material/visibility_off:"):
            _turn_off(project, scheme)
        turns_on = not is_on and st.button("Turn on", icon=":material/visibility:")
    if turns_on:
        _revise(
            project, f"Turn on {scheme.title}", lambda x: x.retiring(scheme.task, retired=False)
        )
    kind = "The built-in scheme. " if is_built_in else ""
    st.caption(f"{kind}{'Any number of codes' if scheme.several else 'One code'} a {scheme.unit}.")
    if not is_on:
        st.info("This scheme is off: nobody is asked for it. Any decisions on it are kept.")
        return
    if isinstance(scheme, LabelSet):
        _label_sets(project, scheme)
    _code_list(project, scheme)


def _label_sets(project: Project, labels: LabelSet) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.segmented_control(
            "Label set",
            list(SETS),
            default=labels.name,
            format_func=SETS.__getitem__,
            required=True,
            label_visibility="collapsed",
        )
        if name == labels.name:
            return
        chosen = st.button("Use this set", type="primary")
        st.caption(
            f"{_touched(project, labels)} will show as this set's labels. "
            "Each keeps the label that it was made with, so switching back restores them."
        )
    if chosen:
        what = f"Switch to the set “{SETS[name]}”"
        _revise(project, what, lambda x: replace(x, labels=x.labels.switched(name)))


def _code_list(project: Project, scheme: Scheme) -> None:
    rows = st.container(key="codes", gap=None)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Add codes", icon=":material/add:"):
            _add_codes(project, scheme)
        offset = page_offset(len(scheme.offered), PAGE_SIZE, f"codes-{scheme.id}")
    for code in scheme.offered[offset : offset + PAGE_SIZE]:
        with rows.container(horizontal=True, vertical_alignment="center"):
            counts_as = code.collapses_to if code.collapses_to != code.name else ""
            st.html(
                f'<div class="code"><i style="background: {code.colour}"></i>'
                f"<kbd>{code.key or '–'}</kbd><b>{escape(code.name)}</b>"
                f"<span>{escape(code.meaning)}</span><small>{counts_as}</small></div>"
            )
            if st.button("Edit", f"edit-{scheme.id}-{code.id}", type="tertiary"):
                _edit_code(project, scheme, code)
    if former := [code for code in scheme.codes if not code.offered]:
        with st.expander(f"Retired and merged ({len(former)})"):
            for code in former:
                _former_code(project, scheme, code)


def _former_code(project: Project, scheme: Scheme, code: Code) -> None:
    fate = f"merged into {scheme.standing(code).name}" if code.merged_into else "retired"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"{code.name}: {fate}", width="stretch")
        restored = st.button("Restore", f"restore-{scheme.id}-{code.id}", type="tertiary")
    if restored:
        _revise_codes(project, scheme, f"Restore {code.name}", lambda x: x.restoring(code.name))


@st.dialog("Edit a code", width="medium")
def _edit_code(project: Project, scheme: Scheme, code: Code) -> None:
    touched = _touched(project, scheme, code)
    change, merge, retire = st.tabs(["Change", "Merge", "Retire"])
    with change, st.form("code", border=False):
        fields = _code_fields(scheme, code)
        st.caption(f"{touched} will follow the change.")
        if st.form_submit_button("Save", type="primary"):
            changed = {name: x for name, x in fields.items() if x != getattr(code, name)}
            is_renamed = "name" in changed
            what = f"Rename {code.name} to {fields['name']}" if is_renamed else f"Edit {code.name}"
            _revise_codes(project, scheme, what, lambda x: x.changing(code.name, **changed))
    with merge:
        others = [name for name in scheme.names if name != code.name]
        into = st.selectbox(plain(f"Merge {code.name} into"), others, None)
        st.caption(f"{touched} will count as that code, until you undo this or restore this one.")
        if st.button("Merge", type="primary", disabled=not into):
            what = f"Merge {code.name} into {into}"
            _revise_codes(project, scheme, what, lambda x: x.merging(code.name, into))
    with retire:
        st.caption(f"Nobody can choose a retired code. {touched} will keep it.")
        if st.button(plain(f"Retire {code.name}"), type="primary"):
            _revise_codes(project, scheme, f"Retire {code.name}", lambda x: x.retiring(code.name))


def _code_fields(scheme: Scheme, code: Code | None = None) -> dict[str, Any]:
    """Inputs for a code. A new one gets its colour, and a key if it has none, from its scheme."""
    with st.container(horizontal=True):
        fields: dict[str, Any] = {
            "name": st.text_input("Name", code.name if code else "").strip(),
            "key": st.text_input("Key", code.key if code else "", max_chars=1, width=80),
        }
        if code:
            fields["colour"] = st.color_picker("Colour", code.colour)
    fields["meaning"] = st.text_area("Meaning", code.meaning if code else "").strip()
    if isinstance(scheme, LabelSet):
        index = COLLAPSED.index(code.collapses_to) if code else None
        why = "The models and Solutions work with these three."
        fields["collapses_to"] = st.selectbox("Collapses to", COLLAPSED, index, help=why) or ""
    return fields


@st.dialog("Add codes", width="medium")
def _add_codes(project: Project, scheme: Scheme) -> None:
    def add(codes: tuple[Code, ...]) -> None:
        what = f"Add {codes[0].name if len(codes) == 1 else counted(len(codes), 'code')}"
        _revise_codes(project, scheme, what, lambda x: reduce(type(x).adding, codes, x))

    one, many = st.tabs(["One code", "Paste or CSV"])
    with one, st.form("code", border=False):
        fields = _code_fields(scheme)
        if st.form_submit_button("Add", type="primary"):
            with errors_shown():
                add((Code(**fields),))
    with many:
        if codes := _given_codes(collapsing=isinstance(scheme, LabelSet)):
            _preview(codes)
            if st.button(f"Add {counted(len(codes), 'code')}", type="primary"):
                add(codes)


def _given_codes(*, collapsing: bool = False) -> tuple[Code, ...]:
    columns = f"name, key, colour, meaning{', collapses to' if collapsing else ''}"
    pasted = st.text_area(
        "Paste names, one a line, or rows from a spreadsheet",
        help=f"A first row may name the columns: {columns}.",
    )
    file = st.file_uploader("Or choose a CSV file", max_upload_size=1)
    with errors_shown():
        if file and pasted.strip():
            st.warning("Paste the codes or choose a file, but not both.")
        elif file or pasted.strip():
            return read_codes(file.getvalue() if file else pasted)
    return ()


def _preview(codes: tuple[Code, ...]) -> None:
    rows = ({"Code": x.name, "Key": x.key or None, "Meaning": x.meaning} for x in codes)
    st.dataframe(pd.DataFrame(rows), hide_index=True, placeholder="–")


@st.dialog("New scheme", width="medium")
def _new_scheme(project: Project) -> None:
    picked = st.pills("Start from", ["Your own codes", *STARTERS], default="Your own codes")
    starter = STARTERS.get(picked or "")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Scheme name", starter.name if starter else "").strip()
        unit = st.selectbox(
            "Codes go on",
            UNITS,
            UNITS.index(starter.unit) if starter else 0,
            format_func=lambda unit: f"{unit.capitalize()}s",
            width=150,
        )
    several = st.checkbox("An item can take several codes", bool(starter and starter.several))
    if codes := starter.codes if starter else _given_codes():
        _preview(codes)
    if st.button("Add the scheme", type="primary"):
        with errors_shown():
            if not codes:
                st.error("A scheme needs codes: paste some, or choose a file or a starter.")
                return
            scheme = Scheme(name, codes, unit, several)
            codebook = store.revise(project, f"Add {name}", lambda x: x.starting(scheme))
            st.session_state[_OPEN] = codebook.task_id(name)
            st.rerun()


@st.dialog("Rename the scheme")
def _rename_scheme(project: Project, scheme: Scheme) -> None:
    with st.form("scheme", border=False):
        name = st.text_input("Scheme name", scheme.name).strip()
        st.caption(f"{_touched(project, scheme)} will follow the change.")
        if st.form_submit_button("Save", type="primary"):
            _revise(
                project, f"Rename {scheme.name} to {name}", lambda x: x.renaming(scheme.task, name)
            )


@st.dialog("Turn this scheme off?")
def _turn_off(project: Project, scheme: Scheme) -> None:
    st.markdown(
        "It leaves the editor, the queues and the agreement figures"
        f"{', and Solutions leaves the menu' if isinstance(scheme, LabelSet) else ''}. "
        f"{_touched(project, scheme)} will be kept for when you turn it on again."
    )
    if st.button("Turn it off", type="primary"):
        _revise(project, f"Turn off {scheme.title}", lambda x: x.retiring(scheme.task))


def _touched(project: Project, scheme: Scheme, code: Code | None = None) -> str:
    """Such as "12 decisions and 3 answers from files"."""
    state = hash((project.settings.codebook, *revisions(project).values()))
    decided, imported = (x[code.name if code else None] for x in _uses(project, scheme.task, state))
    from_files = f" and {counted(imported, 'answer')} from files" if imported else ""
    return counted(decided, "decision") + from_files


@st.cache_resource(max_entries=8, show_spinner="Counting decisions…")
def _uses(_project: Project, task: str, state: int) -> store.Uses:
    return store.code_uses(_project, task)
