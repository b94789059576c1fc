"""A graph as one HTML file that needs no server and can reach none.

pyvis's own page would load scripts from the web, and turns messages that hold "href" into markup.
"""

from base64 import b64encode
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from threadwise.web.graph.style import drawing_style, vis_network_file

SCRIPTS = Path(__file__).parents[1] / "static" / "graph"


def offline_html(network: dict[str, Any]) -> str:
    """The Graph page's own viewer around the result of `network_data`."""
    # A module in a data address has no folder, so its neighbours get names in an import map.
    modules = {
        f"graph/{path.name}": _address(path.read_bytes().replace(b'from "./', b'from "graph/'))
        for path in sorted(SCRIPTS.glob("*.js"))
    }
    data = {
        "network": network | {"editable": False},
        "style": drawing_style(),
        "css": (SCRIPTS / "graph.css").read_text("utf-8"),
    }
    return Template(Path(__file__).with_name("offline.html").read_text("utf-8")).substitute(
        title=escape(network["title"]),
        library=_address(vis_network_file().read_bytes()),
        imports=_script_json({"imports": modules}),
        data=_script_json(data),
    )


def _address(script: bytes) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(script).decode()}"


def _script_json(value: object) -> str:
    """JSON with no "<", so that nothing in it can end its script element."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")
