"""The system's Firefox, over WebDriver BiDi: Playwright drives only its own patched build.

`Tab` has the few methods of a Playwright page that the tests for both browsers use.
"""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

from websockets.sync.client import connect

FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
KEYS = {
    **{"Backspace": "\ue003", "Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009"},
    **{"Escape": "\ue00c", "Space": " ", "End": "\ue010", "Home": "\ue011"},
    **{"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"},
    **{f"Digit{digit}": str(digit) for digit in range(10)},
}
SIGN_IN = """(name) =>
  fetch("/sign-in", { method: "POST", body: new URLSearchParams({ name }), redirect: "manual" })"""
WAIT = """async () => {
  for (const end = Date.now() + 30_000; !(CONDITION); await new Promise(requestAnimationFrame))
    if (Date.now() > end) throw new Error("Timed out.");
}"""


@contextmanager
def firefox(profile):
    """Yields a function that sends one command and returns its result."""
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    try:
        address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))[0]
        with connect(f"{address}/session", proxy=None) as socket:
            numbers = count()

            def send(method, **params):
                socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
                answer = json.loads(socket.recv(timeout=120))
                assert answer["type"] == "success", answer
                return answer["result"]

            send("session.new", capabilities={})
            yield send
    finally:
        process.terminate()
        process.wait()


class Tab:
    """In a profile of its own, signed in by name."""

    def __init__(self, send, server, name):
        self._send, self._url = send, server.url
        self._profile = send("browser.createUserContext")["userContext"]
        self._id = send("browsingContext.create", type="tab", userContext=self._profile)["context"]
        self._here("browsingContext.setViewport", viewport={"width": 1280, "height": 800})
        self.goto("/")
        self.evaluate(SIGN_IN, name)
        self.keyboard = SimpleNamespace(press=self._press, type=self._type)
        self.mouse = SimpleNamespace(
            move=lambda x, y: self._point({"type": "pointerMove", "x": round(x), "y": round(y)}),
            down=lambda: self._point({"type": "pointerDown", "button": 0}),
            up=lambda: self._point({"type": "pointerUp", "button": 0}),
        )

    def goto(self, path):
        self._here("browsingContext.navigate", url=self._url + path, wait="interactive")

    def evaluate(self, function, argument=None):
        call = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        target = {"context": self._id}
        answer = self._send("script.evaluate", expression=call, target=target, awaitPromise=True)
        assert answer["type"] == "success", (answer["exceptionDetails"]["text"], function, argument)
        return json.loads(answer["result"]["value"])

    def wait_for_function(self, function, *, arg=None):
        self.evaluate(WAIT.replace("CONDITION", f"({function})({json.dumps(arg)})"))

    def close(self):
        self._send("browser.removeUserContext", userContext=self._profile)

    def _press(self, chord):
        keys = [KEYS.get(name, name) for name in chord.split("+")]
        moves = [("keyDown", key) for key in keys] + [("keyUp", key) for key in reversed(keys)]
        actions = [{"type": move, "value": key} for move, key in moves]
        self._here("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def _type(self, text):
        for character in text:
            self._press(character)

    def _point(self, action):
        source = {"type": "pointer", "id": "p", "actions": [action]}
        self._here("input.performActions", actions=[source])

    def _here(self, method, **params):
        return self._send(method, context=self._id, **params)
