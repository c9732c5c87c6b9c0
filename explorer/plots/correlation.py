"""The correlation against queries spent, and against k."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.core.metadata import Optimum, metadata
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, PINNED, SHADE, TRUTH, Panel, Spec
from explorer.questions.answers import DirectionCount
from explorer.questions.result import Result

_SCORE = "correlation %{y:.3f}<extra></extra>"
_BRACKET = "rgba(0,158,115,0.22)"  # TRUTH's colour, since the truth lies within it
_LOWEST = -0.08


def _optimum(result: Result) -> Optimum | None:
    options = result.options
    if options.restricted and options.among is None:  # no closed form is kept for a bound
        return None
    return metadata(result.function).optimum(options.k, options.among)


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


def _band(x: Any, low: Any, high: Any, colour: str, name: str = "") -> Spec:
    outline = style.line(np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, name, width=0)
    return outline | {"fill": "toself", "fillcolor": colour}


def _upper_side(x: Any, low: Any, upper: Any) -> list[Spec]:
    """The upper bound, and the bracket between it and the score's low end."""
    bound = style.markers(x, upper, INK, "upper bound", size=6, symbol="triangle-down")
    line = {"color": INK, "width": 1}
    hover = "no member scores more than %{y:.3f}<extra></extra>"
    return [
        _band(x, low, np.asarray(upper), _BRACKET, "optimum"),
        bound | {"mode": "lines+markers", "line": line, "hovertemplate": hover},
    ]


@panel("correlation")
def correlation_panel(result: Result, pinned: Result | None = None) -> Panel:
    """The layout stays the same throughout a run, which makes each redraw quick."""
    queries, scores, low, high = np.array([point[:4] for point in result.history]).T
    ends = [0, 1.03 * max(result.options.queries, pinned.queries if pinned else 0)]
    optimum = _optimum(result)
    traces = [
        *(_upper_side(queries, low, result.uppers) if result.uppers else []),
        _band(queries, low, high, SHADE),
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
    if result.options.polish:
        traces += _polish_mark(result, [result.baseline, optimum.value if optimum else 0])
    layout: Spec = {
        "xaxis": style.axis("queries", range=ends, nticks=5, showgrid=False, tickformat="~s"),
        "yaxis": _score_axis(_LOWEST),
    }
    title = "Bounds on the optimum" if result.uppers else "Correlation on fresh points"
    return Panel(title, "", traces, layout)


def _polish_mark(result: Result, levels: list[float]) -> list[Spec]:
    """Where the adaptive queries begin. Its traces are empty until then."""
    stages = [point.stage for point in result.history]
    starts = []
    if "polish" in stages:
        since = result.history[max(stages.index("polish") - 1, 0) :]
        starts, levels = [since[0].queries], [*levels, *(point.correlation for point in since)]
    # The label takes the height that the curves stay farthest from.
    taken = np.array([*levels, *result.uppers])
    height = max((0.15, 0.4, 0.65, 0.92), key=lambda y: abs(taken - y).min())
    label = style.markers(starts, [height] * len(starts), MUTED) | {
        "mode": "text",
        "text": [" polish →"] * len(starts),
        "textposition": "middle right",
        "hovertemplate": "From here on, queries go where the fit is in doubt.<extra></extra>",
    }
    return [style.line(starts * 2, [-1, 2][: 2 * len(starts)], MUTED, width=1), label]


@panel("count", columns=2)
def count_panel(count: DirectionCount) -> Panel:
    first, ks = count.results[0], np.arange(len(count.results) + 1)
    scores = np.array([first.baseline, *count.correlations])
    intervals = np.array([first.baseline_interval, *(result.interval for result in count.results)])
    ends, enough = [-0.3, ks[-1] + 0.3], [] if count.enough is None else [count.enough]
    uppers = [intervals[0, 1], *(result.upper for result in count.results)]
    ring = {"symbol": "circle-open", "size": 18, "line": {"width": 2}}
    ruled_out = count.ruled_out
    traces = [
        *(_upper_side(ks, intervals[:, 0], uppers) if first.uppers else []),
        _with_interval(ks, scores, intervals, "score, 95%"),
        style.line(ends, [count.level] * 2, MUTED, "target", "dash"),
        style.markers(enough, scores[enough], INK, "enough", **ring) | {"cliponaxis": False},
        style.markers(
            ruled_out, [count.level] * len(ruled_out), INK, "ruled out", symbol="x", size=9
        ),
    ]
    if first.ceiling < 1:
        traces.append(style.line(ends, [first.ceiling] * 2, MUTED, "ceiling", "dashdot", 1))
    layout = {
        "xaxis": style.axis("directions allowed, k (0 is the best constant)", range=ends, dtick=1),
        "yaxis": _score_axis(_LOWEST),
    }
    return Panel("How many directions?", "", traces, layout)
