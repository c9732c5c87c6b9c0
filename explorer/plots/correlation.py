"""The correlation against queries spent, and against k."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.answers import DirectionCount
from explorer.offers import Optimum, offers
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, PINNED, SHADE, TRUTH, Panel, Spec
from explorer.result import Result

_SCORE = "correlation %{y:.3f}<extra></extra>"


def _optimum(result: Result) -> Optimum | None:
    options = result.options
    if options.restricted and options.among is None:  # no closed form is kept for a bound
        return None
    return offers(result.function).optimum(options.k, options.among)


def _truth(optimum: Optimum | None, ends: Sequence[float]) -> list[Spec]:
    if optimum is None:
        return []
    name = f"exact {optimum.value:.2f}" if optimum.exact else f"lower bound {optimum.value:.2f}"
    return [style.line(ends, [optimum.value] * 2, TRUTH, name, "dash")]


def _score_axis(lowest: float) -> Spec:
    return style.axis("correlation", range=[min(lowest, 0) - 0.04, 1.04], dtick=0.25)


def _with_interval(x: Any, scores: Any, intervals: Any, name: str, **look: Any) -> Spec:
    low, high = np.reshape(intervals, (-1, 2)).T
    colour, dash = look.pop("colour", INK), look.pop("dash", "solid")
    return style.markers(x, scores, colour, name, size=7, **look) | {
        "mode": "lines+markers",
        "line": {"color": colour, "dash": dash},
        "error_y": {"array": high - scores, "arrayminus": scores - low, "thickness": 1, "width": 3},
        "hovertemplate": _SCORE,
    }


@panel("correlation")
def correlation_panel(result: Result, pinned: Result | None = None) -> Panel:
    queries, scores, low, high = np.array([point[:4] for point in result.history]).T
    ends = [0, 1.03 * max(result.options.queries, pinned.queries if pinned else 0)]
    optimum = _optimum(result)
    band = style.line(np.r_[queries, queries[::-1]], np.r_[low, high[::-1]], SHADE, width=1)
    traces = [
        band | {"fill": "toself", "fillcolor": SHADE},
        style.markers(queries, scores, INK, "score, 95%", size=4)
        | {"mode": "lines+markers", "line": {"color": INK}, "hovertemplate": _SCORE},
        *_truth(optimum, ends),
        style.line(ends, [result.baseline] * 2, MUTED, "baseline", "dot"),
    ]
    if result.ceiling < 1:
        traces.append(style.line(ends, [result.ceiling] * 2, MUTED, "ceiling", "dashdot", 1))
    if pinned is not None:
        history = np.array([point[:2] for point in pinned.history]).T
        traces.append(
            style.markers(history[0], history[1], PINNED, "pinned", symbol="diamond", size=5)
        )
    layout: Spec = {
        "xaxis": style.axis("queries", range=ends, nticks=5, showgrid=False, tickformat="~s"),
        "yaxis": _score_axis(low.min()),
    }
    stages = [point.stage for point in result.history]
    if "polish" in stages:
        start = float(queries[stages.index("polish") - 1])
        traces.append(style.line([start, start], [-1, 1.04], MUTED, width=1))
        # The label takes the height that the curve stays farthest from.
        taken = [*scores[queries >= start], result.baseline, optimum.value if optimum else 0]
        height = max((0.15, 0.4, 0.65, 0.92), key=lambda y: abs(np.array(taken) - y).min())
        label = {"text": "polish →", "xanchor": "left", "showarrow": False}
        hint = "From here on, queries go where the fit is steep."
        layout["annotations"] = [label | {"x": start, "y": height, "hovertext": hint}]
    return Panel("Correlation on fresh points", "", traces, layout)


@panel("count", columns=2)
def count_panel(count: DirectionCount) -> Panel:
    first, ks = count.results[0], np.arange(len(count.results) + 1)
    scores = np.array([first.baseline, *count.correlations])
    intervals = [(first.baseline,) * 2, *(result.interval for result in count.results)]
    ends = [-0.3, ks[-1] + 0.3]
    traces = [
        _with_interval(ks, scores, intervals, "score, 95%"),
        style.line(ends, [count.target * first.ceiling] * 2, MUTED, "target", "dash"),
    ]
    if count.k is not None:
        ring = {"symbol": "circle-open", "size": 18, "line": {"width": 2}}
        traces.append(style.markers([count.k], [scores[count.k]], INK, "smallest k", **ring))
    layout = {
        "xaxis": style.axis("directions allowed, k (0 is the best constant)", range=ends, dtick=1),
        "yaxis": _score_axis(scores.min()),
    }
    return Panel("How many directions?", "", traces, layout)
