"""The score against queries spent, and against k."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.core.metadata import Optimum, metadata
from explorer.core.words import percent
from explorer.plots import style
from explorer.plots.arrows import RING
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, NEGATIVE, PINNED, POSITIVE, SHADE, TRUTH, Panel, Spec
from explorer.questions.answers import DirectionCount
from explorer.questions.result import Result, known_optimum
from explorer.questions.scores import Score
from explorer.questions.sentences import correlations, digits, limits
from explorer.questions.verdict import Verdict

_BOUNDS = "rgba(0,158,115,0.22)"  # TRUTH's colour, since the truth lies between them


def _truth(optimum: Optimum | None, ends: Sequence[float]) -> list[Spec]:
    if optimum is None:
        return []
    name = f"known best: {'' if optimum.exact else '≥ '}{optimum.value:.2f}"
    return [style.line(ends, [optimum.value] * 2, TRUTH, name, "dash")]


def _score_axis(score: Score, **more: Any) -> Spec:
    return style.axis(score.name, **more, range=[-0.12, 1.1], dtick=0.25)


def _bounds(x: Any, lower: Any, upper: Any) -> Spec:
    return style.band(x, lower, np.asarray(upper), TRUTH, _BOUNDS, "bounds on the best")


def _history(result: Result) -> Any:
    """The checkpoints' queries, scores, low and high ends, and upper bounds."""
    rows = [(q, score.value, *score.interval, score.upper) for q, _, score in result.history]
    return np.array(rows, dtype=float).T


@panel("correlation")
def correlation_panel(
    result: Result,
    pinned: Result | None = None,
    verdict: Verdict | None = None,
    near: float = 0,
    far: float = 0,
) -> Panel:
    """The layout stays the same throughout a run, which makes each redraw quick."""
    queries, scores, low, high, uppers = _history(result)
    (constant, ceiling), signs = limits(result), correlations(result)
    ends = [0, 1.03 * max(result.options.queries, pinned.queries if pinned else 0)]
    traces = [
        _bounds(queries, low, uppers)
        if result.score.upper is not None
        else style.band(queries, low, high, MUTED, SHADE, "95% confidence"),
        style.curve(queries, scores, INK, "witness", size=4),
        *_truth(known_optimum(result), ends),
        style.line(ends, [constant] * 2, MUTED, "best constant", "dot"),
    ]
    if verdict is not None:
        for name, distance, colour in (("near", near, POSITIVE), ("far", far, NEGATIVE)):
            level = 1 - distance if result.amounts else (1 - 2 * distance) * ceiling
            label = f"{name} = {distance:g}, at {level:.2f}"
            traces.append(style.line(ends, [level] * 2, colour, label, width=1.5))
    if ceiling < 1:
        traces.append(style.line(ends, [ceiling] * 2, MUTED, "ceiling", "dashdot", 1))
    if pinned is not None:
        history = _history(pinned)
        traces.append(
            style.markers(history[0], history[1], PINNED, "pinned", symbol="diamond", size=5)
        )
    layout: Spec = {
        "xaxis": style.axis("queries", range=ends, nticks=5, showgrid=False, tickformat="~s"),
        "yaxis": _score_axis(result.score),
    }
    first, last = (f"{score:z.{digits(result)}f}" for score in scores[[0, -1]])
    caption = (
        f"Its {result.score.name} {'is' if first == last else f'went from {first} to'} {last}."
    )
    if verdict is not None and ceiling == 1:
        caption += (
            f" A distance d is a {result.score.name} of 1 − {'d' if result.amounts else '2d'}."
        )
    elif result.amounts and result.correlation is not None:
        caption += f" Its sign has a correlation of {result.correlation:z.2f} with f."
    elif signs and np.isclose(2 * signs.agreement, 1 + scores[-1]):  # both give labels
        caption += f" That is {percent(signs.agreement)} agreement."
    return Panel("Score it on fresh points", caption, traces, layout)


def _against_k(scores: Sequence[Score], optima: Sequence[Optimum | None]) -> list[Spec]:
    """What was reached and the most that is possible, from k = 0. `optima` start at k = 1."""
    ks, values = np.arange(len(scores)), np.array([score.value for score in scores])
    low, high = np.array([score.interval for score in scores]).T
    uppers = np.array([score.upper for score in scores], dtype=float)
    bounded, bars = np.isfinite(uppers), {"array": high - values, "arrayminus": values - low}
    known = np.array([best.value if best and best.exact else np.nan for best in optima])
    errors = {"error_y": bars | {"thickness": 1, "width": 3}}
    traces = [style.curve(ks, values, INK, "reached", size=7) | errors]
    if bounded[1:].any():
        traces.append(style.line(ks, uppers, TRUTH, "the most that is possible", "dot"))
        traces.insert(0, style.band(ks[bounded], low[bounded], uppers[bounded], TRUTH, _BOUNDS))
    if np.isfinite(known).any():
        traces.append(style.markers(ks[1:], known, TRUTH, "known best", symbol="diamond"))
    return traces


@panel("count", columns=2)
def count_panel(count: DirectionCount) -> Panel:
    """The score against k. Where that is a correlation, the share of variance stands beside it."""
    results, scores, first = count.results, count.scores, count.results[0]
    ends, enough = [-0.3, len(results) + 0.3], [] if count.enough is None else [count.enough]
    ring, ruled_out = RING | {"size": 18}, count.ruled_out
    traces = [
        *_against_k(scores, [known_optimum(result) for result in results]),
        style.line(ends, [count.level] * 2, MUTED, "target", "dash"),
        style.markers(enough, [scores[k].value for k in enough], INK, "enough", **ring),
        style.markers(ruled_out, [-0.06] * len(ruled_out), INK, "ruled out", symbol="x", size=9),
    ]
    if (ceiling := limits(first)[1]) < 1:
        traces.append(style.line(ends, [ceiling] * 2, MUTED, "ceiling", "dashdot", 1))
    across = style.axis("directions allowed, k (0 is a constant)", range=ends, dtick=1)
    layout = {"xaxis": across, "yaxis": _score_axis(first.score)}
    if not first.amounts and not first.options.restricted:
        shares = [Score(0, (0, 0), 0, 0), *(result.variance for result in results)]
        optima = [metadata(first.function).variance_optimum(r.options.k) for r in results]
        traces += style.on("2", [t | {"showlegend": False} for t in _against_k(shares, optima)])
        layout["xaxis2"] = across | {"anchor": "y2"}
        layout["yaxis2"] = _score_axis(first.variance, anchor="x2")
        style.side_by_side(layout, 2, gap=0.14)
    reached = f"first reaches the target at k = {count.enough}"
    caption = f"The {first.score.name} {reached if enough else 'stays under the target'}."
    return Panel("How many directions?", caption, traces, layout)
