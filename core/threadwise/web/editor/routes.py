"""The editor's routes."""

from threadwise.web.editor.document import About, Between, messages
from threadwise.web.editor.finding import Around, Search, conversation, doubts, search
from threadwise.web.editor.opening import Opened, opening
from threadwise.web.editor.queueing import following
from threadwise.web.editor.saving import Outbox, save
from threadwise.web.editor.standing import pulse, standing
from threadwise.web.editor.suggesting import Wanted, suggestions
from threadwise.web.routing import route

ROUTES = [
    route("/api/editor/opening", opening, Opened),
    route("/api/editor/messages", messages, Between),
    route("/api/editor/standing", standing, About),
    route("/api/editor/pulse", pulse, About),
    route("/api/editor/suggestions", suggestions, Wanted, one_at_a_time=True),
    route("/api/editor/search", search, Search),
    route("/api/editor/doubts", doubts, Around, one_at_a_time=True),
    route("/api/editor/conversation", conversation, Around, one_at_a_time=True),
    route("/api/editor/following", following, About),
    route("/api/editor/edits", save, Outbox, "POST"),
]
