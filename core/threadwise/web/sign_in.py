"""Who is asking: a picked name on this machine, or an invitation on a team server."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from threadwise.errors import InputError
from threadwise.store.people import Person, Role, add_person, find_person, holder_of, list_people
from threadwise.web.hosting import hosting
from threadwise.web.routing import read_body

COOKIE_SECONDS = 180 * 24 * 3600

_PAGE = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)


def signed_in(cookies: Mapping[str, str]) -> Person | None:
    host = hosting()
    if not (value := cookies.get(host.cookie)):
        return None
    return (
        holder_of(host.project, value) if host.team else find_person(host.project, unquote(value))
    )


def sign_in_page(destination: str = "/", problem: str = "") -> Response:
    host = hosting()
    people = [] if host.team else list_people(host.project)
    page = _PAGE.render(team=host.team, people=people, destination=destination, problem=problem)
    status = 401 if host.team else 400 if problem else 200
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


async def _pick_name(request: Request) -> Response:
    if request.method != "POST" or hosting().team:
        return await run_in_threadpool(sign_in_page)
    form = {
        key: values[0] for key, values in parse_qs(str(await read_body(request), "latin-1")).items()
    }
    # Whatever was sent, the browser stays on this server.
    destination = "/" + form.get("destination", "").lstrip("/\\")
    try:
        person = await run_in_threadpool(add_person, hosting().project, form.get("name", ""))
    except InputError as error:
        return sign_in_page(destination, str(error))
    return _admitted(request, quote(person.name), destination)


def _join(request: Request) -> Response:
    token = request.query_params.get("token", "")
    person = holder_of(hosting().project, token)
    if person is None:
        return sign_in_page(problem="This invitation has been revoked or replaced.")
    home = "/solutions" if person.role is Role.READER else "/"
    return _admitted(request, token if hosting().team else quote(person.name), home)


def _sign_out(request: Request) -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(hosting().cookie)
    return response


def _admitted(request: Request, value: str, destination: str) -> Response:
    response = RedirectResponse(destination, 303)
    over_tls = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    secure = over_tls or hosting().url.startswith("https:")
    response.set_cookie(
        hosting().cookie, value, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax"
    )
    return response


ROUTES = [
    Route("/sign-in", _pick_name, methods=["GET", "POST"]),
    Route("/sign-out", _sign_out, methods=["POST"]),
    Route("/join", _join),
]
