"""Routes as plain functions of who is asking and what they sent."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from threadwise.errors import ForbiddenError, NotFoundError, ProjectError, ThreadwiseError
from threadwise.store.access import Visitor, require
from threadwise.web.hosting import hosting

MAX_BODY_BYTES = 4 * 2**20
STATUS = {ForbiddenError: 403, NotFoundError: 404, ProjectError: 503}

Asked = TypeVar("Asked")


def route(
    path: str,
    handler: Callable[[Visitor, Asked], Any],
    asks: type[Asked],
    method: str = "GET",
    *,
    one_at_a_time: bool = False,
) -> Route:
    """A route that calls `handler` on a worker thread, and sends what it returns as JSON.

    `asks` is a dataclass, filled from the query of a GET or the JSON body of a POST. Readers are
    refused. With `one_at_a_time`, requests queue without holding threads that saves need.
    """
    turn = asyncio.Lock()

    def answer(request: Request, body: bytes) -> Response:
        try:
            if method == "GET":
                asked = msgspec.convert(dict(request.query_params), asks, strict=False)
            else:
                asked = msgspec.json.decode(body, type=asks)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return JSONResponse({"error": str(error)}, 400)
        try:
            visitor = Visitor(hosting().project, request.state.person)
            require(visitor.annotates)
            result = handler(visitor, asked)
        except ThreadwiseError as error:
            return JSONResponse({"error": str(error)}, STATUS.get(type(error), 400))
        if isinstance(result, Response):
            return result
        headers = {"Cache-Control": "no-store"}
        return Response(msgspec.json.encode(result), 200, headers, "application/json")

    async def endpoint(request: Request) -> Response:
        body = await read_body(request)
        if not one_at_a_time:
            return await run_in_threadpool(answer, request, body)
        async with turn:
            if await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(answer, request, body)

    return Route(path, endpoint, methods=[method])


async def read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may hold {MAX_BODY_BYTES // 2**20} MB at most.")
    return bytes(body)
