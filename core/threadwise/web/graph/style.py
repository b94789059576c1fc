"""How vis-network draws. Shapes and dashes carry the meaning; the browser adds the colours."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

NODE_GROUPS = {
    "message": {"shape": "dot", "size": 4.5},
    "problem": {"shape": "diamond", "size": 6},
    "resolution": {"shape": "square", "size": 5},
    "notice": {"shape": "dot", "size": 2},
    "unseen": {"shape": "dot", "size": 0.1},
}

EDGE_KINDS = {
    "decided": {"width": 2},
    "suggested": {"width": 1.4, "dashes": [4, 4]},
    "shared": {"width": 1.2},
    "first": {"width": 3},
    "second": {"width": 3, "dashes": [7, 6]},
    "uncompared": {"width": 1, "dashes": [1, 4]},
}


class _NodeIds(set[int]):
    """pyvis looks every id up in a list, which takes quadratic time. This stands in for it.

    It has no public way around that, nor to its copy of vis-network, so its version is pinned.
    """

    append = set.add


def new_network() -> Any:
    """An empty pyvis network whose nodes stay where they are put."""
    from pyvis.network import Network  # It brings IPython with it, which is slow to load.

    network = Network(directed=True)
    network.node_ids = _NodeIds()
    network.toggle_physics(False)
    network.toggle_drag_nodes(False)
    network.inherit_edge_colors(False)
    network.set_edge_smooth("continuous")
    return network


def vis_network_file() -> Path:
    """The copy of vis-network that pyvis bundles, found without importing pyvis."""
    spec = find_spec("pyvis")
    assert spec and spec.origin
    return Path(spec.origin).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"


@cache
def drawing_style() -> dict[str, Any]:
    """vis-network's options, with physics off, and the look of each kind of edge."""
    options = msgspec.json.decode(new_network().get_network_data()[-1])
    options["interaction"] |= {"dragView": False, "zoomView": False, "selectable": False}
    options["edges"]["arrows"] = {"to": {"enabled": True, "scaleFactor": 0.35}}
    options |= {
        "autoResize": False,
        "layout": {"improvedLayout": False},
        "nodes": {"borderWidth": 1.6},
        "groups": NODE_GROUPS,
    }
    return {"options": options, "edgeKinds": EDGE_KINDS}
