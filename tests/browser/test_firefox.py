"""The app in the system's Firefox, over WebDriver BiDi. Playwright drives only its own build."""

import json
import os
import re
import shutil
import subprocess
import time
from itertools import count

import pytest
import websocket

pytestmark = pytest.mark.slow
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
CONTROL, RIGHT = "\ue009", "\ue014"  # WebDriver's names for these keys
CANVAS = "document.querySelector('.junta-canvas')"
DRAWN = """[...document.querySelectorAll('.junta-plot')].map(plot =>
    [...plot.querySelectorAll('path, image')]
        .map(mark => mark.getAttribute('d') + mark.getAttribute('transform') + mark.href?.baseVal)
        .join())"""


def eventually(read):
    deadline = time.monotonic() + 120
    while not (value := read()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return value


class Firefox:
    def __init__(self, address):
        self._socket = websocket.create_connection(address, timeout=120, suppress_origin=True)
        self._numbers = count()
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        reply = next(reply for reply in map(json.loads, self._socket) if reply.get("id") == number)
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        reply = self._call("script.evaluate", target={"context": self._tab}, **script)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._tab, actions=[source])

    def click(self, xpath):
        found = f"document.evaluate({json.dumps(xpath)}, document, null, 9).singleNodeValue"
        self.evaluate(f"void {found}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{found}.getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def press(self, *keys):
        self._act(
            "key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys]
        )


@pytest.fixture
def firefox(tmp_path):
    if FIREFOX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No firefox on PATH.")
    (profile := tmp_path / "profile").mkdir()
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    downloads["browser.download.alwaysOpenPanel"] = False
    lines = [f"user_pref({json.dumps(pair)[1:-1]});" for pair in downloads.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with (log := tmp_path / "firefox.log").open("w") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
    try:
        address = eventually(lambda: re.search(r"(ws://\S+)\n", log.read_text()))[1]
        yield Firefox(f"{address}/session")
    finally:
        process.terminate()
        process.wait(60)


def test_firefox_draws_takes_keys_copies_and_downloads(lab, firefox, tmp_path):
    def finished(after=None):
        state = f"{CANVAS}?.dataset.done === 'true' && {CANVAS}.dataset.run"
        return eventually(lambda: (run := firefox.evaluate(state)) != after and run)

    firefox.goto(lab.address("explorer.ipynb"))
    run, before = finished(), firefox.evaluate(DRAWN)
    firefox.click("//label[.='Noise']/..//*[contains(@class, 'noUi-handle')]")
    firefox.press(RIGHT)
    run = finished(run)
    assert len(before) == 5 and not set(before) & set(firefox.evaluate(DRAWN))
    firefox.evaluate("document.querySelector('.junta-control select').focus()")
    firefox.press("m")
    finished(run)

    firefox.click("//button[contains(., 'More settings')]")
    eventually(lambda: firefox.evaluate("document.querySelector('.junta-rest').checkVisibility()"))
    firefox.click("//button[.='Download']")
    headline = firefox.evaluate("document.querySelector('.junta-headline').textContent")
    pages = lambda: [path.read_text() for path in tmp_path.glob("junta-majority-*.html")]  # noqa: E731
    eventually(lambda: any(headline in page and page.endswith("</html>") for page in pages()))

    firefox.click("//button[.='Copy link']")
    notice = "document.querySelector('.junta-notice').textContent"
    eventually(lambda: firefox.evaluate(notice).count("Copied."))
    firefox.evaluate("void jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    firefox.evaluate("document.body.appendChild(document.createElement('input')).focus()")
    firefox.press(CONTROL, "v")
    pasted = firefox.evaluate("document.activeElement.value")
    assert pasted.startswith(f"{lab.url}/lab/tree/explorer.ipynb?function=majority&")
