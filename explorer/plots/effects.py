"""What each direction of an explanation does to the answer, alone and with another."""

from textwrap import wrap

import numpy as np

from explorer.core.checks import Array
from explorer.inputs.base import KINDS
from explorer.models.explain.explanation import Explanation
from explorer.plots import style
from explorer.plots.explanation import span
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, POSITIVE, Panel, Spec

_SHOWN = 6  # directions; more would not fit side by side
_BINS, _ROWS_IN_A_BIN = 12, 10
_CHARACTERS = 100  # in a line of all the axes' titles together
_GRID, _BACKGROUND = 30, 40  # a map's cells each way, and the rows that each cell averages over


@panel("effects", columns=3)
def effects_panel(found: Explanation) -> Panel:
    """The mean answer of the held-out rows in each stretch of a coordinate."""
    coordinates = _coordinates(found)
    count = min(found.used, coordinates.shape[1], _SHOWN)
    traces: list[Spec] = []
    layout: Spec = {}
    sides = [_side(found, direction) for direction in range(count)]
    for direction, index in enumerate(style.subplot_indices(count)):
        along, rows = coordinates[:, direction], slice(len(coordinates))
        theirs, title = found.target.heights(found.scored.answers[rows], sides[direction])
        ours, _ = found.target.heights(found.scored.predicted[rows], sides[direction])
        across, their_means, our_means = _binned(along, theirs, ours)
        if direction == 0 or len(set(sides)) > 1:
            up = style.axis(style.literal(title), anchor=f"x{index}", automargin=True)
        else:
            up = style.axis("", anchor=f"x{index}", showticklabels=False)
        if len(set(sides)) == 1 and direction:
            up["matches"] = "y"
        # The rows get a strip of their own beneath the curves.
        strip = f"{_SHOWN + direction + 1}"
        rug = style.markers(along[:300], np.zeros(300), MUTED, "your rows", symbol="line-ns-open")
        drawn = [
            *style.on(index, [style.markers(across, their_means, POSITIVE, "the model", size=8)]),
            *style.on(index, [style.line(across, our_means, INK, "the explanation")]),
            rug | {"xaxis": f"x{index}", "yaxis": f"y{strip}", "hoverinfo": "skip"},
        ]
        traces += [trace | {"showlegend": direction == 0} for trace in drawn]
        name = _title(found, direction, _CHARACTERS // count)
        layout[f"xaxis{index}"] = style.axis(
            name, anchor=f"y{strip}", range=span(along), automargin=True, nticks=4
        )
        layout[f"yaxis{index}"] = up | {"domain": [0.1, 1]}
        layout[f"yaxis{strip}"] = {"domain": [0, 0.08], "visible": False, "anchor": f"x{index}"}
    style.side_by_side(layout, count, gap=0.03 if len(set(sides)) == 1 else 0.07)
    hidden = f" It shows {count} of the {found.used} directions." if count < found.used else ""
    caption = f"The mean answer of the {found.scored_on}, along each direction.{hidden}"
    return Panel("What each direction does", caption, traces, layout)


@panel("interactions")
def interactions_panel(found: Explanation) -> Panel | None:
    """The explanation's mean answer over the plane of the pair that interacts most."""
    if not found.interactions:
        return None
    pair, coordinates = list(found.interactions[0][:2]), _coordinates(found)
    across, up = (np.interp(range(_GRID), [0, _GRID - 1], span(coordinates[:, j])) for j in pair)
    points = np.tile(coordinates[:_BACKGROUND], (_GRID, _GRID, 1, 1))
    points[..., pair] = np.stack(np.meshgrid(across, up), axis=-1)[:, :, None]
    scores = found.junta.link(((points - found.shifts) / found.scales).reshape(-1, found.k))
    heights, title = found.target.heights(found.junta.target.predict(scores), _side(found, pair[0]))
    picture = {
        "type": "heatmap",
        "x": across,
        "y": up,
        "z": heights.reshape(_GRID, _GRID, -1).mean(axis=2),
        "colorscale": style.signed_scale(1),
        "colorbar": {"title": {"text": style.literal(title), "side": "right"}, "thickness": 10},
        "hovertemplate": "%{z:.3g}<extra></extra>",
    }
    x, y = coordinates[:300, pair].T
    rows = style.markers(x, y, INK, "your rows", size=2.5) | {"hoverinfo": "skip"}
    layout = {
        name: style.axis(_title(found, j, 40), range=span(coordinates[:, j]), automargin=True)
        for name, j in zip(("xaxis", "yaxis"), pair, strict=True)
    }
    title = f"Directions {pair[0] + 1} and {pair[1] + 1} interact"
    caption = "The explanation's mean answer. Away from your rows, it is untested."
    return Panel(title, caption, [picture, rows], layout)


def _coordinates(found: Explanation) -> Array:
    """Of the held-out rows, as `transform` gives them."""
    count = found.scored.coordinates.shape[1]
    return found.scored.coordinates * found.scales[:count] + found.shifts[:count]


def _side(found: Explanation, direction: int) -> int:
    """Two classes share one axis. Of more, a direction shows the one that it moves most."""
    many = len(found.target.sides) > 2 and direction < len(found.effects)
    return found.effects[direction].side if many else len(found.target.sides) - 1


def _binned(along: Array, *heights: Array) -> list[Array]:
    """The median of `along`, and the mean of each of `heights`, in bins of about equal counts."""
    count = np.clip(len(along) // _ROWS_IN_A_BIN, 2, _BINS)
    # The outer bins are halved, since a model often acts in a tail.
    shares = np.r_[0.5, 1:count, count - 0.5] / count
    distinct = np.unique(along)
    few = len(distinct) <= _BINS
    bins = np.searchsorted(distinct if few else np.quantile(along, shares), along)
    members = [bins == place for place in np.unique(bins)]
    middles = np.array([np.median(along[rows]) for rows in members])
    return [middles, *(np.array([values[rows].mean() for rows in members]) for values in heights)]


def _title(found: Explanation, direction: int, width: int) -> str:
    """The direction's number, and as much of its formula as two lines hold."""
    if not KINDS[found.kind].readable:
        return f"direction {direction + 1}"
    text = f"{direction + 1}: {found.formulas[direction]}"
    return "<br>".join(map(style.literal, wrap(text, width, max_lines=2, placeholder=" …")))
