"""A real server on loopback, for tests and benchmarks."""

import socket
import subprocess
import sys
import time

import httpx


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder, options=(), *, log):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        self.command = [sys.executable, "-m", "threadwise", "serve", "--project", str(folder)]
        self.command += ["--port", str(self.port), *options]

    def start(self, **options):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **options)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                httpx.get(f"{self.url}/_stcore/health", trust_env=False, verify=False)
                return
            except httpx.TransportError:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        """As a power cut would: with no time to tidy up."""
        self.process.kill()
        self.process.wait()

    def client(self, name=None, token=None):
        """An HTTP client, signed in by name or by invitation."""
        client = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=60)
        if name:
            client.post("/sign-in", data={"name": name})
        if token:
            client.get("/join", params={"token": token})
        return client
