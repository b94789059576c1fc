"""Puts one of the browser modules under `/assets` on a page."""

import hashlib
import time
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

STATIC = Path(__file__).parent / "static"

# Streamlit imports this anew for each change of data, and imports that are under way together
# finish in any order. Without the serial number, older data could be shown last, and stay.
_LOADER = """
const loading = import(new URL("PATH", location.href).href);
const newest = new WeakMap();
export default (component) => {
  const { parentElement, data } = component;
  if (data.serial >= (newest.get(parentElement) ?? 0)) {
    newest.set(parentElement, data.serial);
    loading.then((module) => module.show(component));
  }
  return () => loading.then((module) => module.leave(component));
};
"""


def show_module(key: str, path: str, data: dict[str, Any], **options: Any) -> Any:
    """Has the module's `show` called with each new `data`, in order, and its `leave` after each.

    `options` are `isolate_styles` and the component's callbacks. Returns its state.
    """
    last, serial = st.session_state.get(f"{key}-shown", (None, 0))
    if data != last:
        serial = max(serial + 1, time.time_ns() // 10**6)  # It also grows across a restart.
        st.session_state[f"{key}-shown"] = data, serial
    isolated = options.pop("isolate_styles", True)
    loader = _LOADER.replace("PATH", f"{_lasting_address()}/{path}")
    component = st.components.v2.component(key, js=loader, isolate_styles=isolated)
    return component(key=key, data=data | {"serial": serial}, **options)


def asset_mounts() -> list[Mount]:
    """Modules load from an address that changes with them, so browsers never ask for one twice."""
    return [
        Mount(_lasting_address(), _LastingFiles(directory=STATIC)),
        Mount("/assets", StaticFiles(directory=STATIC)),
    ]


class _LastingFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


@cache
def _lasting_address() -> str:
    contents = b"".join(file.read_bytes() for file in sorted(STATIC.rglob("*.*")))
    return f"/assets/{hashlib.sha256(contents).hexdigest()[:12]}"
