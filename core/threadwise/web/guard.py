"""The checks that every request passes before Streamlit or any route sees it."""

import logging
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from threadwise.errors import ProjectError
from threadwise.store.access import Visitor
from threadwise.web import sign_in
from threadwise.web.hosting import hosting

# These hold no project data.
OPEN_PATHS = {route.path for route in sign_in.ROUTES} | {"/_stcore/health"}
OPEN_FOLDERS = ("/assets/", "/static/")

SAFE_HEADERS = {
    # Even if someone's text did become markup, the browser could not reach another host.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "form-action 'self'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        try:
            await self._pass_on(scope, receive, send)
        except ProjectError as error:
            logging.getLogger(__name__).warning("%s", error)
            if scope["type"] == "http":
                await _unavailable(HTTPConnection(scope))(scope, receive, _with_safe_headers(send))
            else:
                await send({"type": "websocket.close", "code": 1013})

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        refusal = _foreign(connection) or await run_in_threadpool(_stranger, connection)
        if scope["type"] == "http":
            return await (refusal or self.app)(scope, receive, _with_safe_headers(send))
        if refusal:
            return await send({"type": "websocket.close", "code": 1008})
        # Given a proxy's Origin, Streamlit would ask an outside service for our address.
        del MutableHeaders(scope=scope)["origin"]
        return await self.app(scope, _while_signed_in(connection, receive, send), send)


def _unavailable(connection: HTTPConnection) -> Response:
    """The cause goes to the log alone, as whoever asks may not have signed in."""
    reason = "The project's database is not answering. Saved work is safe; try again in a moment."
    if "text/html" in connection.headers.get("accept", ""):
        return PlainTextResponse(reason, 503, {"Refresh": "5"})
    return JSONResponse({"error": reason}, 503)


def _foreign(connection: HTTPConnection) -> Response | None:
    host, headers = hosting(), connection.headers
    if not host.answers_to(headers.get("host", "")):
        reason = "Unknown host name. To serve under a name, start with --public-url."
    elif not host.team and ("x-forwarded-for" in headers or "forwarded" in headers):
        reason = "Behind a proxy, start with --team, so that people must sign in."
    elif "origin" in headers and not _is_own_origin(headers["origin"], headers["host"]):
        reason = "Requests from other sites are refused."
    else:
        return None
    return PlainTextResponse(reason, 403)


def _is_own_origin(origin: str, host_header: str) -> bool:
    public = urlsplit(hosting().public_url or f"http://{host_header}")
    own = (f"http://{host_header}", f"https://{host_header}", f"{public.scheme}://{public.netloc}")
    return origin.lower() in map(str.lower, own)


def _stranger(connection: HTTPConnection) -> Response | None:
    path = connection.scope["path"]
    if path in OPEN_PATHS or path.startswith(OPEN_FOLDERS):
        return None
    connection.state.person = sign_in.signed_in(connection.cookies)
    if connection.state.person:
        return None
    if "text/html" in connection.headers.get("accept", "") or path == "/":
        query = connection.url.query
        return sign_in.sign_in_page(f"{path}?{query}" if query else path)
    return JSONResponse({"error": "You are not signed in."}, 401)


def _while_signed_in(connection: HTTPConnection, receive: Receive, send: Send) -> Receive:
    """An open page outlives any change of who may see what, so each message is checked."""

    def standing() -> tuple[str, str, bool] | None:
        if not (person := sign_in.signed_in(connection.cookies)):
            return None
        me = Visitor(hosting().project, person)
        return me.first_name, person.role, me.sees_everything

    at_first = standing()

    async def checked() -> Message:
        message = await receive()
        if message["type"] == "websocket.receive" and await run_in_threadpool(standing) != at_first:
            await send({"type": "websocket.close", "code": 1008})
            return {"type": "websocket.disconnect", "code": 1008}
        return message

    return checked


def _with_safe_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            message.setdefault("headers", [])
            headers = MutableHeaders(scope=message)
            headers.update(SAFE_HEADERS)
            headers.setdefault("Cache-Control", "no-cache")  # Else old scripts outlive an upgrade.
        await send(message)

    return sending
