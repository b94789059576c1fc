"""Correct a stream's reply links and sentence labels."""

from threadwise.store.history import latest_stream
from threadwise.web.editor.component import editor
from threadwise.web.session import visitor
from threadwise.web.widgets import pick_stream

me = visitor()
stream = pick_stream(me.project, default=latest_stream(me.project, me.name))
editor(me, stream.id, "annotate")
