"""Putting the server together, and starting it."""

import asyncio
import gc
import os
import runpy
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from threadpoolctl import threadpool_limits

from threadwise.errors import ThreadwiseError
from threadwise.examples import example_streams
from threadwise.models.prediction import predict
from threadwise.retraining.learning import keep_learning
from threadwise.site import SITE
from threadwise.store.people import Role, add_person, invitation_link, list_people
from threadwise.store.versions import active_models
from threadwise.web import sign_in
from threadwise.web.components import asset_mounts
from threadwise.web.editor.routes import ROUTES as EDITOR_ROUTES
from threadwise.web.graph.routes import ROUTES as GRAPH_ROUTES
from threadwise.web.guard import Guard
from threadwise.web.hosting import hosting
from threadwise.web.solutions.routes import ROUTES as SOLUTION_ROUTES
from threadwise.web.widgets import plain

OPEN_BROWSER = "THREADWISE_OPEN_BROWSER"
# A save needs the interpreter anew after each query. While a page computes, it waits this long.
SECONDS_A_TURN = 0.001

ROUTES = [*sign_in.ROUTES, *EDITOR_ROUTES, *GRAPH_ROUTES, *SOLUTION_ROUTES]


def options() -> dict[str, Any]:
    """What `st.App` needs beside the pages."""
    return {
        "routes": [*ROUTES, *asset_mounts()],
        "middleware": [Middleware(Guard)],
        "lifespan": _lifespan,
        "on_script_error": _show_error,
    }


def run(host: str, port: int | None) -> None:
    """Serve until stopped, with the settings that `streamlit run app.py` finds by itself."""
    settings = tomllib.loads((SITE / ".streamlit" / "config.toml").read_text("utf-8"))
    config = dict(_dotted(settings)) | {"server.address": host}
    if port is not None:
        config["server.port"] = port
    runpy.run_path(str(SITE / "app.py"))["app"].run(config=config)


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    sys.setswitchinterval(SECONDS_A_TURN)
    host = hosting()
    print(f"Threadwise is at {host.url} (project: {host.project.folder})", flush=True)
    link = host.url
    owners = [person for person in list_people(host.project) if person.role is Role.OWNER]
    if host.team and not any(owner.invited for owner in owners):
        owner = owners[0] if owners else add_person(host.project, "owner")
        link = invitation_link(host.project, owner.name, host.url)
        print(f"Sign in as {owner.name}: {link}", flush=True)
    if os.environ.get(OPEN_BROWSER) and sys.stdout.isatty():
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, link)
    threading.Thread(target=_warm_up, daemon=True).start()
    stopped = threading.Event()
    threading.Thread(target=keep_learning, args=(host.project, stopped), daemon=True).start()
    yield
    stopped.set()


def _warm_up() -> None:
    """Load what the pages need while the first person is still signing in."""
    with suppress(ThreadwiseError):  # The page that needs a damaged model says so.
        predict(example_streams()[0], active_models(hosting().project))
    threadpool_limits(1)  # Spare threads gain nothing here, and spin on the core that saves need.
    for library in ("pandas", "networkx", "altair", "pyvis.network"):
        import_module(library)
    gc.freeze()  # All this stays for good, so later collections need not walk it.


def _show_error(error: Exception) -> bool:
    if isinstance(error, ThreadwiseError):
        st.error(plain(str(error)))
    else:
        st.error("This page failed. Saved work is safe; the server's log has the details.")
    return True
