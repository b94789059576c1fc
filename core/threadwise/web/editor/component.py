"""Puts the editor on a page."""

import re
from dataclasses import asdict

import streamlit as st

from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.store.access import Visitor
from threadwise.web.editor.document import Task
from threadwise.web.editor.saving import identity_of

# Easiest for the left hand first. Commands take Shift with the letters that are left out.
CHOICE_KEYS = "asdwetzxvyokpr-=[];"
CHOICES = 6

# Streamlit runs this from a blob, against which no path resolves by itself.
_LOADER = """export default async (component) =>
  (await import(`${location.origin}/assets/editor/mount.js`)).mount(component);"""


def editor(me: Visitor, stream_id: str, task: Task) -> None:
    """Fill the rest of the window with the editor, at the address's `message` and `start`."""
    labels, start = me.settings.labels, st.query_params.get("start", "")
    setup = {
        "identity": identity_of(me),
        "stream": stream_id,
        "task": task,
        "message": st.query_params.get("message"),
        "start": int(start) if re.fullmatch("[0-9]{1,9}", start) else None,
        "labels": [asdict(label) for label in labels.labels],
        "aliases": {name: labels.show(name) for name in (*THREE.names, *RICH.names)},
        "choiceKeys": choice_keys(labels),
        "guidelines": me.settings.guidelines,
    }
    mount = st.components.v2.component("editor", js=_LOADER, isolate_styles=False)
    mount(key=task, data=setup, on_open_change=lambda: _open(st.session_state[task].open))


def choice_keys(labels: LabelSet) -> list[str]:
    """Keys for ranked alternatives, none of which picks a label."""
    taken = {label.key for label in labels.labels}
    return [key for key in CHOICE_KEYS if key not in taken][:CHOICES]


def _open(stream_id: str) -> None:
    st.query_params.from_dict({"stream": stream_id})
