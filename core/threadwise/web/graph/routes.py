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


@dataclass(frozen=True)
class Drawing:
    stream: str
    layer: str
    overlay: str = ""


def network_of(layers: Layers, drawing: Drawing) -> dict[str, Any]:
    overlay = layers[drawing.overlay] if drawing.overlay else None
    return network_data(layers[drawing.layer], overlay, layers.view.visitor.settings.labels)


def _network(visitor: Visitor, drawing: Drawing) -> dict[str, Any]:
    return network_of(Layers(visitor.view(drawing.stream)), drawing)


def _library(request: Request) -> Response:
    return FileResponse(vis_network_file(), media_type="text/javascript")


def _options(request: Request) -> Response:
    return JSONResponse(drawing_style())


ROUTES = [
    route("/graph/network", _network, Drawing),
    Route("/graph/vis-network.js", _library),
    Route("/graph/options.json", _options),
]
