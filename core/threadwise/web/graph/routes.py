"""What the graph's browser code asks the server for."""

from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from threadwise.store.access import Visitor
from threadwise.web.graph.layers import Layers
from threadwise.web.graph.network import network_data
from threadwise.web.graph.style import drawing_style, vis_network_file
from threadwise.web.routing import route

FIRST_SCREEN = 100  # Messages.


@dataclass(frozen=True)
class Drawing:
    stream: str
    layer: str
    overlay: str = ""
    start: int = 0  # Of the part to draw.


@dataclass(frozen=True)
class AskedDrawing(Drawing):
    around: int | None = None  # Asks only for a first screen at this position, which is quick.


def network_of(layers: Layers, drawing: Drawing) -> dict[str, Any]:
    overlay = layers[drawing.overlay] if drawing.overlay else None
    return network_data(layers[drawing.layer], overlay)


def _network(visitor: Visitor, asked: AskedDrawing) -> dict[str, Any]:
    view = visitor.view(asked.stream)
    if asked.around is None:
        return network_of(Layers(view, asked.start), asked)
    screen = Layers(view, max(asked.start, asked.around - FIRST_SCREEN // 4), FIRST_SCREEN)
    # An edit here could be overtaken by the answer for the whole part.
    return network_of(screen, asked) | {"editable": False}


def _library(request: Request) -> Response:
    return FileResponse(vis_network_file(), media_type="text/javascript")


def _options(request: Request) -> Response:
    return JSONResponse(drawing_style())


ROUTES = [
    route("/graph/network", _network, AskedDrawing),
    Route("/graph/vis-network.js", _library),
    Route("/graph/options.json", _options),
]
