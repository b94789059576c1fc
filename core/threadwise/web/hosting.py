"""Which project this server holds, and whom it answers."""

import ipaddress
import os
import socket
from dataclasses import dataclass
from functools import cache, cached_property
from urllib.parse import urlsplit

import streamlit as st

from threadwise.store.project import Project, open_project

PROJECT, TEAM, PUBLIC_URL = "THREADWISE_PROJECT", "THREADWISE_TEAM", "THREADWISE_PUBLIC_URL"


@dataclass(frozen=True)
class Hosting:
    project: Project
    address: str
    team: bool  # Whether people need an invitation.
    public_url: str | None

    @cached_property
    def cookie(self) -> str:
        """Browsers share cookies between ports, so each project names its own."""
        return f"threadwise-{'team-' if self.team else ''}{self.project.settings.id}"

    @property
    def url(self) -> str:
        host = socket.gethostname() if self.address in ("", "0.0.0.0", "::") else self.address
        host = f"[{host}]" if ":" in host else host
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        return self.public_url or f"{scheme}://{host}:{st.get_option('server.port')}"

    def answers_to(self, host_header: str) -> bool:
        """A name that is not ours may be a web page that has pointed its own at this machine."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or not self.team:
            return is_loopback(name)
        return _ip_address(name) is not None or name == urlsplit(self.url).hostname


@cache
def hosting() -> Hosting:
    """Read once Streamlit knows its address, so that no way of starting can skip the sign-in."""
    address = st.get_option("server.address") or ""
    public_url = os.environ.get(PUBLIC_URL, "").rstrip("/") or None
    return Hosting(
        open_project(os.environ.get(PROJECT, "annotations"), create=True),
        address,
        team=bool(os.environ.get(TEAM) or public_url) or not is_loopback(address),
        public_url=public_url,
    )


def is_loopback(host: str) -> bool:
    address = _ip_address(host)
    return host == "localhost" if address is None else address.is_loopback


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
