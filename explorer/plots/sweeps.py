"""A sweep: curves against one keyword, or a map of two."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, NEGATIVE, PINNED, POSITIVE, TRUTH, Panel, Spec
from explorer.questions.registry import MARKS
from explorer.sweeps.table import Sweep

_LOGARITHMIC = 30  # positive values that span this ratio get a logarithmic axis
_LOOKS = [(INK, "circle"), (PINNED, "square"), (NEGATIVE, "diamond"), (POSITIVE, "x")]
# Each score's name, and the columns of its interval and its upper bound.
_SCORES = {
    "correlation": ("correlation", "low", "high", "upper"),
    "explained": ("share of variance", "explained", "explained", "explained_upper"),
}
_MOST_TICKS = 14  # more would overlap
_MOST_LABELLED = 100  # cells of a map


@panel("scaling", columns=2)  # its name in "Accuracy against n"
@panel("sweep", columns=2)
def sweep_panel(
    table: Sweep,
    measure: str | None = None,
    by: str | None = None,
    controls: Mapping[str, str] | None = None,
) -> Panel:
    """`controls` are the titles that the app has for the keywords."""
    measure = measure or table.measure
    varied = [name for name, values in table.keywords.items() if len(values) > 1 and name != by]
    varied = varied or [name for name in table.keywords if name != by][:1]
    if not 1 <= len(varied) <= (1 if by else 2):
        raise ValueError(f"A figure shows one or two keywords, not {varied}. Use to_pandas().")
    shown = [*varied, by] if by else varied
    axes = [list(table.keywords).index(name) for name in shown]

    def measured(name: str) -> np.ma.MaskedArray:
        """(first keyword, second keyword or 1, seed)"""
        values = table.measured(name)
        rest = [axis for axis in range(values.ndim) if axis not in axes]
        return values.transpose(*axes, *rest).reshape(values.shape[axes[0]], -1, len(table.seeds))

    if len(varied) == 2:
        return _map(table, varied, measure, _mean(measured(measure)))
    title = (controls or {}).get(varied[0], varied[0])
    return _curves(table, varied[0], title, by, measure, measured)


def placed(values: list[Any]) -> tuple[Array, Spec]:
    """Where `values` lie on an axis, and that axis. What is not a number gets even spacing."""
    numeric = all(isinstance(v, Real) and not isinstance(v, bool) and v < np.inf for v in values)
    places = np.array(values if numeric else range(len(values)), dtype=float)
    rising = np.unique(places)
    if rising[0] == 0 and 2 < len(rising) <= _MOST_TICKS and _LOGARITHMIC * rising[1] <= rising[-1]:
        places = rising.searchsorted(places).astype(float)  # 0 has no logarithm
    ticks = {"tickvals": places, "ticktext": [_label(value) for value in values]}
    axis: Spec = {} if numeric and len(values) > _MOST_TICKS else ticks
    logarithmic = 0 < _LOGARITHMIC * places.min() <= places.max()
    ends = np.log10([places.min(), places.max()]) if logarithmic else [places.min(), places.max()]
    margin = 0.04 * (ends[1] - ends[0]) or 1
    axis["range"] = [float(ends[0] - margin), float(ends[1] + margin)]
    return places, axis | {"type": "log" if logarithmic else "linear"}


def _label(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value):,.0f}" if abs(float(value)) >= 1000 else f"{float(value):.4g}"
    return style.literal(getattr(value, "__name__", value))


def _curve_name(keyword: str, value: Any) -> str:
    """A word speaks for itself in a legend, and a bare number does not."""
    prefix = f"{style.literal(keyword)} = " if isinstance(value, Real) else ""
    return prefix + _label(value)


def _mean(values: np.ma.MaskedArray) -> Array:
    return values.mean(axis=-1).filled(np.nan)


def _curves(
    table: Sweep,
    keyword: str,
    title: str,
    by: str | None,
    measure: str,
    measured: Callable[[str], Any],
) -> Panel:
    places, across = placed(table.keywords[keyword])
    order, scores = places.argsort(), measure in _SCORES
    label, low, high, upper = _SCORES.get(measure, (measure,) * 4)
    x, means = places[order], _mean(measured(measure))[order]
    lows = measured(low).min(axis=-1).filled(np.nan)[order]
    highs = measured(high).max(axis=-1).filled(np.nan)[order]
    uppers, exact = (_mean(measured(name))[order] for name in (upper, "exact"))
    traces, truths = [], []
    names = [_curve_name(by, value) for value in table.keywords[by]] if by else [label]
    for index, name in enumerate(names):
        colour, symbol = _LOOKS[index % len(_LOOKS)]
        done = np.isfinite(means[:, index])
        fill = MUTED if colour == INK else colour
        band = style.band(x[done], lows[done, index], highs[done, index], MUTED, fill)
        traces.append(band | {"opacity": 0.25})
        traces.append(style.curve(x, means[:, index], colour, name, symbol=symbol, size=7))
        if scores and np.isfinite(uppers[:, index]).any():
            traces.append(style.line(x, uppers[:, index], colour, "upper bound", "dot", 1.5))
        repeated = index > 0 and np.allclose(exact[:, index], exact[:, 0], equal_nan=True)
        if measure == table.measure and np.isfinite(exact[:, index]).any() and not repeated:
            known = style.line(x, exact[:, index], TRUTH, "known best", "dash")
            truths.append(known | {"mode": "lines+markers", "marker": {"color": TRUTH, "size": 4}})
    traces += truths
    if scores and by is None and len(table.seeds) == 1:
        traces.append(_verdicts(table, places))
    if measure == "queries":
        up: Spec = {"type": "log"}
    else:
        up = {"range": [np.nanmin([0, *lows.ravel()]) - 0.04, 1.14], "dtick": 0.25}
    layout = {
        "xaxis": style.axis(style.literal(title), **across),
        "yaxis": style.axis(label, **up),
    }
    spans = "95% intervals" if low != high else "values"
    note = f"The band spans the {spans} of {len(table.seeds)} seeds."
    return Panel(
        f"{label.capitalize()} against {title}", note if table.seeds[1:] else "", traces, layout
    )


def _verdicts(table: Sweep, places: Array) -> Spec:
    """A mark above each point with a verdict. Only the swept place of a trial passes 0."""
    marks = {
        max(trial): MARKS[run.verdict] for trial, run in list(table.outcomes.items()) if run.verdict
    }
    return style.texts(places[list(marks)], [1.08] * len(marks), list(marks.values()))


def _map(table: Sweep, keywords: list[str], measure: str, means: Array) -> Panel:
    cells = {
        "type": "heatmap",
        "z": means.T,
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": measure}},
        "texttemplate": "%{z:.2~s}" if measure == "queries" else "%{z:.2f}",
        "hovertemplate": f"{measure} %{{z:.4~g}}<extra></extra>",
    }
    if means.size > _MOST_LABELLED:
        del cells["texttemplate"]
    layout = {}
    for axis, keyword in zip(("xaxis", "yaxis"), keywords, strict=True):
        labels = [_label(value) for value in table.keywords[keyword]]
        ticks = {"tickvals": np.arange(len(labels)), "ticktext": labels, "showgrid": False}
        layout[axis] = style.axis(style.literal(keyword), **ticks)
    title = f"{_SCORES.get(measure, [measure])[0].capitalize()} against {' and '.join(keywords)}"
    return Panel(title, "Each cell is the mean over the seeds.", [cells], layout)
