"""What the graph's browser code asks the server for."""

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from threadwise.web.graph.style import drawing_style, vis_network_file


def _library(request: Request) -> Response:
    return FileResponse(vis_network_file(), media_type="text/javascript")


def _options(request: Request) -> Response:
    return JSONResponse(drawing_style())


ROUTES = [Route("/graph/vis-network.js", _library), Route("/graph/options.json", _options)]
