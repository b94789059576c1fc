"""`serve` and `demo`: the web app."""

import os
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, ProjectFolder
from threadwise.errors import InputError

Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")
]
Browser = Annotated[bool, typer.Option(help="Open the app, when run from a terminal.")]


def serve(
    project: ProjectFolder = DEFAULT_PROJECT,
    port: Port = None,
    host: Annotated[str, typer.Option(help="Any but loopback requires sign-in.")] = "127.0.0.1",
    team: Annotated[bool, typer.Option("--team", help="Require sign-in, behind a proxy.")] = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where people reach it. Implies --team.")
    ] = None,
    database: DatabaseUrl = None,
    browser: Browser = True,
) -> None:
    """Run the web app."""
    from threadwise.store.project import open_project
    from threadwise.web import hosting, server

    if public_url is not None:
        parts = urlsplit(public_url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise InputError("--public-url takes an address with no path: https://example.org")
        os.environ[hosting.PUBLIC_URL] = public_url
    os.environ[hosting.PROJECT] = str(open_project(project, database=database, create=True).folder)
    if team:
        os.environ[hosting.TEAM] = "1"
    if browser:
        os.environ[server.OPEN_BROWSER] = "1"
    server.run(host, port)


def demo(
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default in your application data.")
    ] = None,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Run the web app on a separate example project."""
    from threadwise.examples import demo_streams
    from threadwise.store.imports import add_streams
    from threadwise.store.project import open_project

    folder = project or Path(typer.get_app_dir("threadwise")) / "demo"
    add_streams(open_project(folder, create=True), demo_streams())
    serve(folder, port, browser=browser)
