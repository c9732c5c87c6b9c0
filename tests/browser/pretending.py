"""Drive an explorer without a browser, through its widgets and its canvas's messages."""

import asyncio
import json
from contextlib import suppress
from functools import wraps

import pytest


def descendants(widget):
    """The widgets that a user can see."""
    if widget.layout.display != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from descendants(child)


def in_view(app):
    return {w.description: w for w in descendants(app) if getattr(w, "description", "")}


def controls(app):
    """Those in view, once More is open."""
    if more := in_view(app).get("More settings and buttons"):
        more.value = True
    return in_view(app)


class Browser:
    """Stands in for the page, through the canvas's comm. It draws when told to."""

    def __init__(self, app):
        self.canvas = next(widget for widget in descendants(app) if widget.has_trait("snapshot"))
        self.snapshots = []
        self.canvas.observe(lambda change: self.snapshots.append(change.new), "snapshot")

    def send(self, **content):
        data = {"method": "custom", "content": content}
        self.canvas.comm.handle_msg({"content": {"data": data}, "buffers": []})

    def see(self, visible=True):
        self.send(type="seen", view="tab", visible=visible)

    def draw(self):
        self.send(type="drawn", id=self.canvas.snapshot.get("id"))


def touch(app, panel, kind, *path, name=""):
    gesture = {"panel": panel, "kind": kind, "path": path, "name": name}
    Browser(app).send(type="gestures", gestures=[gesture])


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def live(test):
    """Run a test on an event loop, as a kernel would."""
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


async def snapshot(app):
    """What a browser is sent once the run, and any extra queries, have ended or failed."""
    with suppress(Exception):
        assert app.result
    browser = Browser(app)
    browser.see()
    await until(lambda: browser.draw() or browser.snapshots and browser.snapshots[-1]["done"])
    browser.see(False)
    sent = browser.snapshots[-1]
    return sent | {"panels": {name: spec and parsed(spec) for name, spec, _ in sent["panels"]}}


def parsed(text):
    """As a browser does, which knows no NaN."""
    return json.loads(text, parse_constant=pytest.fail)
