"""What each direction of an explanation does to the answer, alone and with another."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.models.explain.explanation import Explanation
from explorer.plots import style
from explorer.plots.explanation import FEW, direction_axis, span, ticked
from explorer.plots.function import heatmap
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, PINNED, POSITIVE, Panel, Spec

_SHOWN = 6  # directions; more would not fit side by side
_BINS, _ROWS_IN_A_BIN = 12, 10  # at most, and on average: more bins are finer, and noisier
_MARKED = 300  # rows; more would merge into a smear
_CHARACTERS = 100  # in all the axes' titles together
_GRID, _BACKGROUND = 30, 40  # a map's cells each way, and the rows that each cell averages over


@panel("effects", columns=3)
def effects_panel(found: Explanation, row: int | None = None) -> Panel:
    """The mean answer of the held-out rows in each stretch of a coordinate."""
    coordinates = _coordinates(found)
    count = min(found.used, coordinates.shape[1], _SHOWN)
    sides = [_side(found, direction) for direction in range(count)]
    answers = [each[: len(coordinates)] for each in (found.scored.answers, found.scored.predicted)]
    curves = [
        _binned(along, *(found.target.heights(each, side)[0] for each in answers))
        for along, side in zip(coordinates.T, sides, strict=False)
    ]
    heights = np.concatenate([means for _, *both in curves for means in both])
    low, spread = heights.min(), np.ptp(heights) or 1
    ends = [low - 0.2 * spread, low + 1.08 * spread]  # with room beneath for the rows

    traces: list[Spec] = []
    layout: Spec = {}
    for direction, index in enumerate(style.subplot_indices(count)):
        along, (across, theirs, ours) = coordinates[:, direction], curves[direction]
        marked = along[:_MARKED]
        beneath = np.full(len(marked), low - 0.14 * spread)
        drawn = [
            style.markers(across, theirs, POSITIVE, "the model", size=7),
            style.line(across, ours, INK, "the explanation", width=1.5),
            style.markers(marked, beneath, MUTED, "a row", symbol="line-ns-open")
            | {"hoverinfo": "skip"},
        ]
        if row is not None:
            drawn.append(style.line([along[row]] * 2, ends, PINNED, "this row"))
        traces += [trace | {"showlegend": direction == 0} for trace in style.on(index, drawn)]
        across_axis = direction_axis(found, direction, along, _CHARACTERS // count)
        layout[f"xaxis{index}"] = across_axis | {"anchor": f"y{index}"}
        own_title = direction == 0 or len(set(sides)) > 1
        title = style.literal(found.target.heights(answers[0], sides[direction])[1]) * own_title
        layout[f"yaxis{index}"] = style.axis(
            title, anchor=f"x{index}", showticklabels=direction == 0, **ticked(ends)
        )
    style.side_by_side(layout, count, gap=0.03 if len(set(sides)) == 1 else 0.05)
    hidden = f" It shows {count} of the {found.used} directions." if count < found.used else ""
    caption = f"Each dot is the mean answer of the rows at about that value of a direction.{hidden}"
    return Panel("What each direction does", caption, traces, layout)


@panel("interactions")
def interactions_panel(found: Explanation) -> Panel | None:
    """The explanation's mean answer over the plane of the pair that interacts most."""
    if not found.interactions:
        return None
    pair, coordinates = list(found.interactions[0][:2]), _coordinates(found)
    across, up = (_grid(coordinates[:, j]) for j in pair)
    points = np.tile(coordinates[:_BACKGROUND], (len(up), len(across), 1, 1))
    points[..., pair] = np.stack(np.meshgrid(across, up), axis=-1)[:, :, None]
    scores = found.junta.link(((points - found.shifts) / found.scales).reshape(-1, found.k))
    heights, what = found.target.heights(found.junta.target.predict(scores), _side(found, pair[0]))
    means = heights.reshape(len(up), len(across), -1).mean(axis=2)
    low, high = float(means.min()), float(means.max())
    x, y = coordinates[:_MARKED, pair].T
    traces = [
        heatmap(means, across, opacity=0.6) | {"y": up, "zmin": low, "zmax": high},
        *style.colour_key(*(f"{what}: {Notation(high - low).text(at, 3)}" for at in (low, high))),
        style.markers(x, y, INK, "a row", size=3) | {"hoverinfo": "skip"},
    ]
    layout = {
        name: direction_axis(found, j, coordinates[:, j]) | {"showgrid": False}
        for name, j in zip(("xaxis", "yaxis"), pair, strict=True)
    }
    title = f"Directions {pair[0] + 1} and {pair[1] + 1} interact"
    caption = "The explanation's mean answer. Far from the dots, it is a guess."
    return Panel(title, caption, traces, layout)


def _grid(along: Array) -> Array:
    """Where to evaluate the link: never between the values of a coordinate that has few."""
    distinct = np.unique(along)
    return (
        distinct if len(distinct) <= FEW else np.interp(range(_GRID), [0, _GRID - 1], span(along))
    )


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
    few = len(distinct) <= FEW
    bins = np.searchsorted(distinct if few else np.quantile(along, shares), along)
    members = [bins == place for place in np.unique(bins)]
    middles = np.array([np.median(along[rows]) for rows in members])
    return [middles, *(np.array([values[rows].mean() for rows in members]) for values in heights)]
