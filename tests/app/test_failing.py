"""A model that fails in the app costs the user no run that was paid for."""

import csv
from contextlib import redirect_stdout
from io import StringIO

import numpy as np
import pytest
from pretending import Browser, controls, live, snapshot, touch, until

import explorer
from explorer import Explorer

INPUTS = {"a": (0, 1), "b": (0, 2), "c": (0, 1)}


class Simulator:
    """`fails` is given the number of runs so far, and the input a."""

    def __init__(self, fails=lambda runs, a: False):
        self.runs, self.fails = 0, fails

    def __call__(self, a, b, c):
        self.runs += np.size(a)
        if np.any(self.fails(self.runs, a)):
            raise OSError("no licence")
        return a * np.exp(b)


def sent_by(app, button):
    browser, sent = Browser(app), []
    browser.canvas.send = lambda message, buffers: sent.append(buffers[0].decode())
    browser.send(type="press", name=button)
    return sent[0]


def copied(app):
    """What the code of Copy as Python gives."""
    with redirect_stdout(StringIO()):
        exec(app.to_python(), scope := {})
    return list(scope.values())[-1]


@pytest.mark.parametrize("vectorized", [False, True])
@live
async def test_after_a_passing_failure_the_run_is_the_one_that_copied_code_gives(vectorized):
    simulator = Simulator(lambda runs, a: runs - np.size(a) < 30 <= runs)
    app = Explorer(simulator, INPUTS, k=1, queries=50, vectorized=vectorized)
    shown = await snapshot(app)
    cause, way_on, *_ = shown["error"].splitlines()
    assert cause == "The model raised OSError: no licence" and way_on.startswith("Play tries")
    assert shown["status"].startswith(f"Stopped after {len(app.runs.answers)} queries")
    controls(app)["Play"].click()
    assert len(app.result.runs.answers) == 50
    assert np.array_equal(copied(app).loadings.weights, app.result.loadings.weights)


@pytest.mark.parametrize("vectorized", [False, True])
@live
async def test_a_row_that_always_raises_can_be_skipped_or_the_runs_taken_out(vectorized):
    simulator = Simulator(lambda runs, a: (a > 0.3) & (a < 0.34))
    app = Explorer(simulator, INPUTS, k=1, queries=100, vectorized=vectorized)
    shown = await snapshot(app)
    assert "It fails on the row: a = 0.3" in shown["error"] and shown["offers"] == ["skip", "runs"]
    heading, *rows = csv.reader(StringIO(sent_by(app, "runs")))
    a, b, _, answers = np.array(rows, float).T
    assert heading == ["a", "b", "c", "answer"] and len(rows) == len(app.runs.answers) > 0
    assert answers == pytest.approx(a * np.exp(b))

    Browser(app).send(type="press", name="skip")
    found = app.result
    assert found.left_out == 100 - len(found.runs.answers) > 0
    assert f"{found.left_out} rows raised an error" in str(found)
    assert np.array_equal(copied(app).loadings.weights, found.loadings.weights)


@live
async def test_an_outage_is_blamed_on_no_row_and_is_not_skipped_to_the_end():
    app = Explorer(Simulator(lambda runs, a: runs > 20), INPUTS, queries=100, vectorized=False)
    assert "on the row" not in (await snapshot(app))["error"]
    Browser(app).send(type="press", name="skip")
    shown = await snapshot(app)
    assert "no licence" in shown["error"] and shown["status"].startswith("Stopped after 30")


def test_only_classes_of_exceptions_can_be_skipped():
    with pytest.raises(TypeError, match="skip holds 'OSError'"):
        explorer.explain(Simulator(), INPUTS, skip=(KeyError, "OSError"))


@pytest.mark.parametrize("X", [INPUTS, None])
@live
async def test_replay_shows_the_same_run_and_asks_nothing(X, monkeypatch):
    monkeypatch.setattr("explorer.app.playback._DWELL", 0.02)
    monkeypatch.setattr("explorer.app.explorer._REACTION", 0)
    simulator = Simulator()
    if X is None:
        app = Explorer(lambda points: simulator(*points.T) > 0, n=3, k=1, queries=2000)
    else:
        app = Explorer(simulator, X, k=1, queries=50)
    words, paid, browser = (await snapshot(app))["words"], simulator.runs, Browser(app)
    browser.see()
    await until(lambda: "Replay" in controls(app))
    controls(app)["Replay"].click()
    await until(lambda: browser.draw() or browser.snapshots and browser.snapshots[-1]["done"])
    assert len({tuple(shown["words"]) for shown in browser.snapshots}) > 1
    assert (browser.snapshots[-1]["words"], simulator.runs) == (words, paid)


@live
async def test_a_download_gives_the_finding_while_a_row_is_chosen():
    app = Explorer(Simulator(), INPUTS, k=1, queries=50)
    finding = (await snapshot(app))["words"][0]
    touch(app, "rows", "click", [0, 0])
    row = (await snapshot(app))["words"][0]
    page = app.to_html()
    assert row != finding and finding[:30] in page and row[:30] not in page
