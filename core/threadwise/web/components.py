"""Puts one of the browser modules under `/assets` on a page."""

import time
from typing import Any

import streamlit as st

# Streamlit imports this anew for each change of data, and imports that are under way together
# finish in any order. Without the serial number, older data could be shown last, and stay.
_LOADER = """
const loading = import(new URL("/assets/PATH", location.href).href);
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
    loader = _LOADER.replace("PATH", path)
    component = st.components.v2.component(key, js=loader, isolate_styles=isolated)
    return component(key=key, data=data | {"serial": serial}, **options)
